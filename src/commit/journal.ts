import { type FileSystem, isPlainPath, joinPath, readJson, writeJson } from '../files/index.js';
import { folderOfPath, GrafsError } from '../io/index.js';
import { isVersion, type Version } from './version.js';

/** Present only while several files are being swapped. */
export const JOURNAL_NAME = '.grafs-commit.json';

/** The change of one file. `staged` and `undo` are paths in the workspace. */
export interface Step {
  path: string;
  before: Version;
  after: Version;
  /** The new content. Absent for a deletion. */
  staged?: string;
  /** A copy of the old content, in the workspace or as a backup. Absent for a new file. */
  undo?: string;
}

export interface Journal {
  version: 2;
  workspace: string;
  steps: Step[];
  /** Every file of the archives that change. Version 1 did not say. */
  concerns?: string[];
  /** The folders that the commit makes. */
  newFolders: string[];
  /** A step failed and the user was told so. The commit is to be undone, not finished. */
  isAbandoned?: boolean;
}

export interface Version1Journal {
  version: 1;
  workspace: string;
  /** `replaces` is `SIZE:INODE:MTIME` of the target, or null if there was no such file. */
  swaps: { staged: string; target: string; replaces: string | null }[];
  concerns?: undefined;
  isAbandoned?: undefined;
}

/** Lies in each subfolder that a commit changes, so that opening an archive there finds the journal. */
export interface Pointer {
  version: 2;
  levelsUp: number;
  workspace: string;
  concerns: string[];
}

/** Undefined if there is none, or none that grafs could have written. */
export async function readJournal(files: FileSystem): Promise<Journal | Version1Journal | undefined> {
  const journal = (await readJson(files, JOURNAL_NAME)) as Journal | Version1Journal | undefined;
  if (Number(journal?.version) > 2) {
    const context = { file: files.nameOf(JOURNAL_NAME), hint: 'Upgrade grafs, which will then finish it.' };
    throw new GrafsError('unsupported', 'a newer release of grafs left a change unfinished here', context);
  }
  if (!journal || !isPlainPath(journal.workspace)) return undefined;
  const isSound =
    journal.version === 1
      ? all(journal.swaps, (swap) => isPlainPath(swap?.staged) && isPlainPath(swap.target))
      : all(journal.steps, isSoundStep) && all(journal.newFolders, isPlainPath) && all(journal.concerns, isPlainPath);
  return isSound ? journal : undefined;
}

export async function readPointer(files: FileSystem): Promise<Pointer | undefined> {
  const pointer = (await readJson(files, JOURNAL_NAME)) as Pointer | undefined;
  return pointer && pointer.levelsUp > 0 && pointer.levelsUp < 256 && all(pointer.concerns, isPlainPath)
    ? pointer
    : undefined;
}

export async function writeJournal(files: FileSystem, journal: Journal): Promise<void> {
  await files.flushFolder?.(journal.workspace);
  await writeJson(files, JOURNAL_NAME, journal);
  await files.flushFolder?.('');
  for (const [folder, concerns] of subfoldersOf(journal)) {
    const pointer: Pointer = { version: 2, levelsUp: folder.split('/').length, workspace: journal.workspace, concerns };
    await writeJson(files, joinPath(folder, JOURNAL_NAME), pointer);
  }
}

export async function removeJournal(files: FileSystem, journal?: Journal): Promise<void> {
  for (const folder of journal ? subfoldersOf(journal).keys() : []) await files.remove(joinPath(folder, JOURNAL_NAME));
  await files.remove(JOURNAL_NAME);
}

/** The subfolders that held the game's files before the commit, each with the names in it that the commit concerns. */
function subfoldersOf({ concerns = [], newFolders }: Journal): Map<string, string[]> {
  const folders = new Map<string, string[]>();
  const skipped = new Set(['', ...newFolders]);
  for (const path of concerns) {
    const folder = folderOfPath(path);
    if (skipped.has(folder) || folder.startsWith('.grafs')) continue;
    if (!folders.has(folder)) folders.set(folder, []);
    folders.get(folder)?.push(path.slice(folder.length + 1));
  }
  return folders;
}

function all<Item>(list: Item[] | undefined, isSound: (item: Item) => boolean): boolean {
  return Array.isArray(list) && list.every((item) => isSound(item));
}

function isSoundStep(step: Step): boolean {
  const isOptionalPath = (path: string | undefined): boolean => path === undefined || isPlainPath(path);
  return (
    isPlainPath(step?.path) &&
    [step.before, step.after].every(isVersion) &&
    [step.staged, step.undo].every(isOptionalPath)
  );
}
