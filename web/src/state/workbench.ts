import { batch, signal } from '@preact/signals';
import { baseName, type EntryTarget, freshId, splitExtension } from 'grafs';
import { client } from './client.js';
import { draftFrom } from './drafts.js';
import { failedTo, runJob, tell } from './jobs.js';
import { activeRow } from './selection.js';
import { place, screen } from './session.js';

/** The file under study. */
export const subject = signal<EntryTarget | undefined>();

/** The archive on show, or among the dropped files the selected one. */
export function subjectAtHand(): EntryTarget | undefined {
  const here = place.value;
  if (here.length > 0) return { place: here.slice(0, -1), path: here[here.length - 1] };
  return activeRow.value && { place: here, path: activeRow.value.path };
}

export function openWorkbench(next: EntryTarget | undefined): void {
  batch(() => {
    subject.value = next;
    screen.value = 'workbench';
  });
}

/** Guesses a file's layout, and opens the script for it. */
export async function workOut(target: EntryTarget): Promise<void> {
  const name = baseName(target.path);
  const guess = await runJob(
    `Working out ${name}`,
    (options) => client.call('guess', target, options),
    failedTo('work it out'),
  );
  if (!guess) return;
  const { layout, seen } = guess;
  if (!layout) {
    const actions = [{ label: 'Open the workbench', run: () => openWorkbench(target) }];
    return tell({ tone: 'warning', title: `Found no table of files in ${name}`, details: seen, actions });
  }
  draftFrom({ id: freshId(), name: `${splitExtension(name)[0]}.bms`, bytes: new TextEncoder().encode(layout.script) });
  openWorkbench(target);
  const title = layout.confidence === 'sure' ? 'Found its layout' : 'Found a likely layout';
  tell({ tone: 'done', title, text: layout.summary });
}
