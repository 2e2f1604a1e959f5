import { History, Puzzle } from 'lucide-preact';
import type { JSX } from 'preact';
import { count } from '../../format.js';
import { gameNews, gameState, install, openGameDialog, restore, uninstall } from '../../state/game.js';
import { pick } from '../../state/pick.js';
import { Button } from '../common/Button.js';
import { Dialog } from '../common/Dialog.js';

export function GameDialog({ onClose }: { onClose(): void }): JSX.Element {
  const { folder, mods = [], backups = [] } = gameState.value ?? {};
  const edited = [
    ...new Map(backups.filter(({ state }) => state === 'edited').map((each) => [each.archive, each])).values(),
  ];
  const news = gameNews.value;
  return (
    <Dialog
      title={`Mods and backups in ${folder?.name}`}
      wide
      onClose={onClose}
      actions={
        <>
          <Button label="Another folder…" onClick={() => openGameDialog(true)} />
          <span class="fill" />
          <Button label="Close" onClick={onClose} />
          <Button
            label="Install a mod…"
            icon={Puzzle}
            tone="primary"
            autofocus
            onClick={() => pick('file', ([mod]) => install(mod))}
          />
        </>
      }
    >
      <div role="status">
        {news && (
          <div class={`banner ${news.tone}`}>
            <strong>{news.title}</strong>
            {[news.text, ...(news.details ?? [])].map((line) => line && <p key={line}>{line}</p>)}
          </div>
        )}
      </div>
      {mods.length === 0 && <p>No mod is installed here.</p>}
      <ul class="changes">
        {mods.map(({ name, description, changes, wiped }) => (
          <li key={name}>
            <Puzzle size={18} aria-hidden />
            <div>
              <strong>{name}</strong>
              <small>
                {[description, count(changes, 'change'), wiped.length > 0 && `${wiped.length} overwritten since`]
                  .filter(Boolean)
                  .join(' · ')}
              </small>
            </div>
            <Button label="Uninstall" onClick={() => uninstall(name)} />
          </li>
        ))}
        {edited.map(({ archive, files }) => (
          <li key={`backup ${archive}`}>
            <History size={18} aria-hidden />
            <div>
              <strong>{archive}</strong>
              <small>
                {files.length > 0 ? `Edited. The original is kept as ${files.join(', ')}` : 'Added by an edit'}
              </small>
            </div>
            <Button label="Restore" onClick={() => restore(archive)} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
