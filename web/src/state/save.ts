import type { Creation, JobOptions, ProjectFiles, Saved } from 'grafs';
import { count } from '../format.js';
import { markSaved, pending } from './changes.js';
import { client } from './client.js';
import { download, failedTo, inTurn, runJob, tell } from './jobs.js';
import { unopened } from './navigate.js';
import { reload } from './open.js';
import { writableGameFolder } from './pick.js';
import { gameFolder, openDialog, typed, workspace } from './session.js';

async function deliver({ download: file, paths, notes }: Saved, text: string): Promise<void> {
  if (!file) return tell({ tone: 'done', title: 'Nothing to save', text: 'The new content is the same as the old.' });
  await download(file);
  const isSeveral = paths.length > 1;
  tell({
    tone: 'done',
    title: `Verified ${file.name} and sent it to your downloads`,
    text: isSeveral ? 'It holds these files. Copy all of them into the game’s folder together.' : text,
    details: [...(isSeveral ? paths : []), ...notes],
  });
}

/** What is being typed becomes a change when its field is left, and belongs in the review. */
export function review(): void {
  if (document.activeElement?.matches('textarea')) document.querySelector<HTMLElement>('.entries .scroller')?.focus();
  inTurn(() => openDialog(pending.value.length + typed.value.size > 0 ? 'review' : undefined));
}

export function save(): void {
  const work = async (options: JobOptions): Promise<void> => {
    const saved = await client.call('save', undefined, options);
    await deliver(saved, 'Every entry was read back and compared. Your original is untouched.');
    markSaved();
  };
  runJob('Building and verifying the new archive', work, failedTo('save'));
}

export function createArchive(creation: Creation): void {
  const work = async (options: JobOptions): Promise<void> =>
    deliver(await client.call('create', creation, options), 'Every entry was read back and compared.');
  runJob(`Creating ${creation.name}`, work, failedTo(`create ${creation.name}`));
}

export async function saveIntoGame(): Promise<void> {
  const folder = await writableGameFolder();
  if (!folder) return;
  const saved = await runJob(
    `Saving into ${folder.name}`,
    (options) => client.finish('saveIntoGame', { folder }, options),
    (problem) => {
      // It may have been the wrong folder, so the next attempt asks again.
      gameFolder.value = undefined;
      return failedTo('save into the game')(problem);
    },
  );
  if (!saved) return;
  markSaved();
  unopened.value = undefined;
  const { written, deleted, backups, notes } = saved;
  const stale = new Set([...deleted, ...written.map(({ path }) => path)]);
  const now = workspace.value as ProjectFiles;
  await reload({ ...now, files: [...now.files.filter(({ path }) => !stale.has(path)), ...written] }, 'discard');
  tell({
    tone: 'done',
    title: stale.size === 0 ? 'Nothing to save' : `Verified and saved ${count(stale.size, 'file')} in ${folder.name}`,
    text:
      stale.size === 0
        ? 'The new content is the same as the old.'
        : 'Mods and backups, in the menu, puts the originals back.',
    details: [...backups.map((backup) => `Backup: ${backup}`), ...notes],
  });
}

export function makeMod(name: string, description: string, isPage: boolean): void {
  const work = async (options: JobOptions): Promise<void> => {
    const template = isPage ? (await import('../../../dist/installer/installer.html?raw')).default : undefined;
    const request = { name, description: description || undefined, template };
    const { download: file, notes } = await client.call('makeMod', request, options);
    await download(file);
    const text = 'It holds only your changes, and is applied to a player’s own copy of the game.';
    tell({ tone: 'done', title: `Sent ${file.name} to your downloads`, text, details: notes });
  };
  runJob(`Making the mod ${name}`, work, failedTo('make the mod'));
}
