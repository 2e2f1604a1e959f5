import { History, SquareCode, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { count } from '../format.js';
import { type Draft, deleteDraft, draftScript, drafts, openDraft } from '../state/drafts.js';
import { tell } from '../state/jobs.js';
import { dropKept, type Kept, kept } from '../state/kept.js';
import { openExample, openFiles } from '../state/open.js';
import { pick } from '../state/pick.js';
import { giveScript } from '../state/scripts.js';
import { question } from '../state/session.js';
import { Button } from './common/Button.js';

function when(time?: number): string {
  return time ? `, ${new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}` : '';
}

function resume({ isExample, isFolder, name }: Kept): void {
  if (isExample) openExample(name);
  else pick(isFolder ? 'folder' : 'files', openFiles);
}

function takeUp(draft: Draft): void {
  openDraft(draft);
  giveScript(draftScript());
  tell({ tone: 'done', title: `Loaded ${draft.name}`, text: 'Now drop the archive that it reads.' });
}

function confirm(what: string, run: () => void): void {
  question.value = { title: `Delete ${what}?`, text: 'This cannot be undone.', yes: 'Delete', no: 'Keep', run };
}

/** The unsaved changes and the scripts that earlier visits have left. */
export function Unfinished(): JSX.Element | null {
  if (kept.value.length + drafts.value.length === 0) return null;
  return (
    <section>
      <h3>Go on where you left off</h3>
      <ul class="changes unfinished">
        {kept.value.map((each) => (
          <li key={each.id}>
            <History size={18} aria-hidden />
            <div>
              <strong>{each.name}</strong>
              <small>{`${count(each.count, 'unsaved change')}${when(each.time)}`}</small>
            </div>
            <Button label="Open it again" onClick={() => resume(each)} />
            <Button
              label={`Delete the changes to ${each.name}`}
              icon={Trash2}
              text="icon"
              tone="quiet"
              onClick={() => confirm(`the changes to ${each.name}`, () => dropKept(each))}
            />
          </li>
        ))}
        {drafts.value.map((draft) => (
          <li key={draft.key}>
            <SquareCode size={18} aria-hidden />
            <div>
              <strong>{draft.name}</strong>
              <small>{`A script of ${count(draft.text.trimEnd().split('\n').length, 'line')}${when(draft.time)}`}</small>
            </div>
            <Button label="Use it" onClick={() => takeUp(draft)} />
            <Button
              label={`Delete ${draft.name}`}
              icon={Trash2}
              text="icon"
              tone="quiet"
              onClick={() => confirm(draft.name, () => deleteDraft(draft))}
            />
          </li>
        ))}
      </ul>
    </section>
  );
}
