import { signal } from '@preact/signals';
import type { DroppedFile, GameState, JobOptions, ModResult } from 'grafs';
import { count } from '../format.js';
import { client } from './client.js';
import { type Explain, failedTo, inWords, type Notice, runJob, tell } from './jobs.js';
import { canWriteFolders, pickWritableFolder } from './pick.js';
import { gameFolder, openDialog, question, workspace } from './session.js';

/** The mods and backups of the game's folder. */
export const gameState = signal<(GameState & { folder: FileSystemDirectoryHandle }) | undefined>();
/** What the last action on the game came to. It is shown in the dialog, which would hide a notice. */
export const gameNews = signal<Notice | undefined>();

async function look(folder: FileSystemDirectoryHandle): Promise<boolean> {
  const work = (options: JobOptions): Promise<GameState> => client.finish('gameState', { folder }, options);
  const state = await runJob(`Reading ${folder.name}`, work, failedTo(`read ${folder.name}`));
  if (state) gameState.value = { ...state, folder };
  return state !== undefined;
}

export async function openGameDialog(isAnother = false): Promise<boolean> {
  const folder = (!isAnother && gameFolder.value) || (await pickWritableFolder('game'));
  if (!folder || !(await look(folder))) return false;
  gameNews.value = undefined;
  openDialog('game');
  return true;
}

async function change(
  title: string,
  work: (folder: FileSystemDirectoryHandle, options: JobOptions) => Promise<Omit<Notice, 'tone'>>,
  explain: Explain,
): Promise<void> {
  const folder = gameState.value?.folder as FileSystemDirectoryHandle;
  const failed: Explain = async (problem) => {
    gameNews.value = { tone: 'error', ...(await explain(problem)) };
    return gameNews.value;
  };
  const news = await runJob(title, (options) => work(folder, options), failed);
  tell(undefined);
  if (!news) return;
  const text = workspace.value && 'If you have these files open here, open them again to see the change.';
  gameNews.value = { tone: 'done', text, ...news };
  await look(folder);
}

function detailsOf({ merged, wiped, notes }: ModResult): string[] {
  return [...merged.map((path) => `Merged: ${path}`), ...wiped.map((path) => `Overwritten since: ${path}`), ...notes];
}

export function install(mod: DroppedFile, allowPrograms = false): Promise<void> {
  return change(
    `Installing ${mod.path}`,
    async (folder, options) => {
      const result = await client.finish('install', { folder, mod, allowPrograms }, options);
      return {
        title: `Installed ${result.name}: ${count(result.files.length, 'file')} changed`,
        details: detailsOf(result),
      };
    },
    (problem) => {
      if (problem.hint?.includes('--allow-programs')) {
        const [title, run] = ['Do you trust this mod’s author?', () => install(mod, true)];
        question.value = { title, text: inWords(problem), yes: 'Install', no: 'Do not install', run };
      }
      return failedTo(`install ${mod.path}`)(problem);
    },
  );
}

/** A browser opens its folder picker only after a click, so a dropped mod waits for one. */
export function offerToInstall(mod: DroppedFile): void {
  const title = `${mod.path} is a mod`;
  const run = async (): Promise<unknown> => (await openGameDialog()) && install(mod);
  if (canWriteFolders()) tell({ tone: 'done', title, actions: [{ label: 'Install it into a game…', run }] });
  else {
    const text = 'This browser cannot write to a game’s folder. Use Chrome, Edge, or the mod’s installer page.';
    tell({ tone: 'warning', title, text });
  }
}

export function uninstall(name: string): Promise<void> {
  return change(
    `Uninstalling ${name}`,
    async (folder, options) => {
      const result = await client.finish('uninstall', { folder, name }, options);
      return { title: `Uninstalled ${name}`, details: detailsOf(result) };
    },
    failedTo(`uninstall ${name}`),
  );
}

export function restore(archive: string): Promise<void> {
  return change(
    `Restoring ${archive}`,
    async (folder, options) => {
      const paths = await client.finish('restoreArchive', { folder, archive }, options);
      return { title: `Restored ${paths.join(', ') || archive}`, details: ['The edited version is kept beside it.'] };
    },
    failedTo(`restore ${archive}`),
  );
}
