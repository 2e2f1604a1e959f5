import { computed } from '@preact/signals';
import { baseName, type JobOptions } from 'grafs';
import { count } from '../format.js';
import type { Change, Drop, DroppedFile, Saved } from '../protocol.js';
import { changesAt, changesBelow, markSaved, pending, record } from './changes.js';
import { client } from './client.js';
import { download, failedTo, notice, runJob } from './jobs.js';
import { applySettings } from './open.js';
import { folder, type Row } from './rows.js';
import { select } from './selection.js';
import { level, levels, workspace } from './session.js';

/** An edit has to be packed back through every archive around it. */
export const isEditable = computed(
  () => levels.value.length > 1 && levels.value.slice(1).every(({ listing }) => listing.isWritable),
);

async function stage(drop: Pick<Drop, 'files' | 'onto' | 'into'>, what: string): Promise<void> {
  const place = level.value?.place ?? [];
  const earlier = new Map(changesAt(place).map(({ path, content }) => [path, content]));
  const staged = await runJob(
    `Reading ${count(drop.files.length, 'file')}`,
    (options) => client.call('stage', { ...drop, place, earlier }, options),
    failedTo(what),
  );
  if (!staged) return;
  const { changes, notes: details, needsEncoding: encoding } = staged;
  if (encoding) {
    // Reading the files again drops unsaved changes, and returns only as far as the outermost archive.
    if (pending.value.length > 0 || place.length > 1) {
      const text = `It was extracted with the encoding ${encoding}. Choose that in the reading options, and drop it again.`;
      notice.value = { tone: 'error', title: 'Could not add the folder', text };
      return;
    }
    await applySettings({ ...workspace.value?.settings, encoding });
    if (workspace.value?.settings.encoding === encoding && level.value?.place.length === 1) await stage(drop, what);
  } else if (changes.length === 0) {
    notice.value = { tone: 'done', title: 'Nothing changed', text: 'The archive already holds that content.', details };
  } else {
    record({ changes: changes.map(withKnownSteps) });
    select(changes[0].place[place.length]?.path ?? changes[0].path);
    if (details.length > 0) notice.value = { tone: 'warning', title: 'Not everything went in as it was', details };
  }
}

/** A nested archive that has unsaved changes already goes on being read as it was for those. */
function withKnownSteps(change: Change): Change {
  const place = change.place.map((step, depth) => {
    const known = changesBelow(change.place.slice(0, depth + 1))[0]?.place[depth];
    return known && known.content === step.content ? known : step;
  });
  return { ...change, place };
}

export function replace({ path }: Row, file: DroppedFile): Promise<void> {
  return stage({ files: [file], onto: path }, `replace ${baseName(path)}`);
}

/**
 * Adds files to the chosen folder. One with an entry's name replaces that entry, and a folder that the archive was
 * extracted to stands for the archive itself.
 */
export async function add(files: DroppedFile[]): Promise<void> {
  if (files.length > 0) await stage({ files, into: folder.value }, 'add the files');
}

export function remove(targets: Row[]): void {
  const place = level.value?.place ?? [];
  const reverts = targets.flatMap(({ change }) => (change?.kind === 'add' ? change : []));
  const changes = targets
    .filter(({ change }) => !change || change.kind === 'replace')
    .map(
      ({ path, size, change }): Change => ({
        place,
        kind: 'remove',
        path,
        sizeBefore: change?.sizeBefore ?? size,
        notes: [],
      }),
    );
  if (changes.length + reverts.length > 0) record({ changes, reverts });
}

export function revert(changes: Change[]): void {
  record({ reverts: changes });
}

export async function save(): Promise<void> {
  const work = (options: JobOptions): Promise<Saved> => client.call('save', pending.value, options);
  const saved = await runJob('Building and verifying the new archive', work, failedTo('save'));
  if (!saved) return;
  markSaved();
  if (!saved.download) {
    notice.value = { tone: 'done', title: 'Nothing to save', text: 'The new content is the same as the old.' };
    return;
  }
  download(saved.download);
  const isSeveral = saved.paths.length > 1;
  notice.value = {
    tone: 'done',
    title: `Verified ${saved.download.name} and sent it to your downloads`,
    text: isSeveral
      ? 'It holds these files. Copy all of them into the game’s folder together.'
      : 'Every entry was read back and compared. Your original is untouched.',
    details: isSeveral ? saved.paths : undefined,
  };
}
