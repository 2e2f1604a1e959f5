import type { PendingChange } from 'grafs';
import { FolderInput, Puzzle, ShieldCheck, Undo2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { byteSize, count, grouped } from '../../format.js';
import { pending } from '../../state/changes.js';
import { revert } from '../../state/edit.js';
import { canWriteFolders } from '../../state/pick.js';
import { save, saveIntoGame } from '../../state/save.js';
import { openDialog, typed, workspace } from '../../state/session.js';
import { Button } from '../common/Button.js';
import { ChangeBadge } from '../common/ChangeBadge.js';
import { Dialog } from '../common/Dialog.js';

const MOST_SHOWN = 500;

function sizes({ sizeBefore, content }: PendingChange): string {
  return [sizeBefore, content?.size].flatMap((size) => (size === undefined ? [] : byteSize(size))).join(' → ');
}

export function ReviewDialog({ onClose }: { onClose(): void }): JSX.Element {
  const changes = pending.value;
  const isEmpty = changes.length === 0;
  const intoGame = (): void => {
    onClose();
    saveIntoGame();
  };
  return (
    <Dialog
      title={`Review ${count(changes.length, 'change')}`}
      wide
      onClose={onClose}
      onSubmit={save}
      actions={
        <>
          <Button label="Keep editing" onClick={onClose} />
          <span class="fill" />
          <Button label="Make a mod…" icon={Puzzle} disabled={isEmpty} onClick={() => openDialog('mod')} />
          {canWriteFolders() && (
            <Button label="Save into the game…" icon={FolderInput} disabled={isEmpty} onClick={intoGame} />
          )}
          <Button label="Verify and save" icon={ShieldCheck} tone="primary" submit autofocus disabled={isEmpty} />
        </>
      }
    >
      <p>
        grafs builds a new archive, reads every entry back, and then downloads it. Your original stays as it is.
        {canWriteFolders() && ' Saving into the game replaces the original instead, and keeps a backup of it.'}
      </p>
      {[...typed.value.keys()].map((key) => (
        <p key={key} class="banner">
          What you typed into {key.trim().replaceAll('\n', ' › ')} could not be applied, and is not among these.
        </p>
      ))}
      <ul class="changes">
        {changes.slice(0, MOST_SHOWN).map((change) => {
          const where = change.place.join(' › ') || workspace.value?.name;
          return (
            <li key={change.id}>
              <ChangeBadge change={change} />
              <div>
                <strong>{change.to ? `${change.path} → ${change.to}` : change.path}</strong>
                <small>{`In ${where}${change.origin ? ` · From ${change.origin}` : ''}`}</small>
              </div>
              <span class="number">{sizes(change)}</span>
              <Button
                label={`Take back ${change.path}`}
                icon={Undo2}
                text="icon"
                tone="quiet"
                onClick={() => revert([change])}
              />
            </li>
          );
        })}
        {changes.length > MOST_SHOWN && <li>and {grouped(changes.length - MOST_SHOWN)} more</li>}
      </ul>
    </Dialog>
  );
}
