import type { JobOptions } from '../archive/index.js';
import {
  bestEffort,
  copyFile,
  type FileSystem,
  isPlainPath,
  joinPath,
  parseTemporaryName,
  readJson,
  removeEmptyFolders,
  temporaryNameFor,
  writeJson,
} from '../files/index.js';
import { baseName, folderOfPath, GrafsError } from '../io/index.js';
import { type Journal, readJournal, readPointer } from './journal.js';
import { recover } from './swap.js';
import { TargetChecker } from './targets.js';

const WAIT_MS = 10 * 60_000;
/** A browser and a process cannot ask about each other. Work of the other that has rested this long counts as dead. */
const IDLE_MS = 60_000;
const REACH_NAME = 'folders.json';

/** A temporary folder for a commit's files. While it exists, no other grafs writes in the folder that holds it. */
export class Workspace {
  readonly files: FileSystem;
  readonly path: string;
  private readonly links = new Map<string, number>();
  private readonly subfolderLocks: string[] = [];
  private lastNumber = 0;

  constructor(files: FileSystem, path: string) {
    this.files = files;
    this.path = path;
  }

  newPath(): string {
    return joinPath(this.path, String(this.lastNumber++));
  }

  /** Locks subfolders too, and notes them with the folders about to be made, so that they are tidied after a kill. */
  async reachInto(subfolders: string[], newFolders: string[], job: JobOptions): Promise<void> {
    if (subfolders.length + newFolders.length === 0) return;
    await writeJson(this.files, joinPath(this.path, REACH_NAME), { subfolders, newFolders });
    // Always in the same order, so that two commits never wait for each other.
    for (const folder of subfolders.toSorted()) this.subfolderLocks.push(await lock(this.files, folder, job));
  }

  async releaseSubfolders(): Promise<void> {
    for (const path of this.subfolderLocks.splice(0)) await bestEffort(this.files.remove(path));
  }

  /** Keeps the content of a file that is about to be replaced. A hard link costs no time or space. */
  async duplicate(path: string, copy: string = this.newPath()): Promise<string> {
    const earlier = this.links.get(path) ?? 0;
    if (await this.files.link?.(path, copy, earlier)) this.links.set(path, earlier + 1);
    else await copyFile(this.files, path, copy);
    return copy;
  }
}

/** Runs `work` while no other grafs writes in the folder, after finishing or undoing a commit that was interrupted there. */
export async function withWorkspace<Result>(
  files: FileSystem,
  job: JobOptions,
  work: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  await followPointer(files, job);
  const path = await lock(files, '', job);
  try {
    return await work(new Workspace(files, path));
  } finally {
    // A commit that could be neither finished nor undone needs its files for the next attempt.
    if ((await readJournal(files))?.workspace !== path) await bestEffort(files.remove(path));
  }
}

/**
 * Call it before reading, so that a set of files is never seen half old and half new. With `path`, a commit that does
 * not concern that file is left for later.
 */
export async function finishInterrupted(files: FileSystem, path?: string, job: JobOptions = {}): Promise<void> {
  const interrupted: Pick<Journal, 'concerns'> | undefined = (await readPointer(files)) ?? (await readJournal(files));
  if (!interrupted) return;
  const { concerns } = interrupted;
  if (path !== undefined && concerns && !concerns.some((other) => other.toLowerCase() === path.toLowerCase())) return;
  await withWorkspace(files, job, async () => {});
}

/** The journal of a commit to a whole game lies in the game's folder, further up. */
async function followPointer(files: FileSystem, job: JobOptions): Promise<void> {
  const pointer = await readPointer(files);
  if (!pointer) return;
  let above: FileSystem | undefined = files;
  for (let level = 0; level < pointer.levelsUp; level++) above = above?.parent();
  if (above && (await readJournal(above))) await withWorkspace(above, job, async () => {});
  if ((await readPointer(files))?.workspace !== pointer.workspace) return;
  throw new GrafsError('conflict', 'a change to the whole game was interrupted, and its journal is not here', {
    file: files.nameOf(''),
    hint: 'Open the folder of the whole game, or put this folder back into it. To go on without, delete .grafs-commit.json.',
  });
}

/** Makes a workspace, and returns its path. Each process makes its own and then looks for others, so two never both go ahead. */
async function lock(files: FileSystem, folder: string, job: JobOptions): Promise<string> {
  for (const deadline = Date.now() + WAIT_MS; ; ) {
    const path = joinPath(folder, temporaryNameFor(files.owner, 'update'));
    await files.makeFolder(path);
    let rival: string | undefined;
    try {
      rival = await rivalOrTidy(files, path);
      if (!rival) return path;
    } catch (error) {
      await bestEffort(files.remove(path));
      throw error;
    }
    await files.remove(path);
    if (Date.now() > deadline) {
      const context = { file: files.nameOf(folder), hint: `If none is running, delete ${files.nameOf(rival)}.` };
      throw new GrafsError('conflict', 'another grafs is writing an archive in this folder', context);
    }
    job.onProgress?.({ phase: 'waiting for another grafs', done: 0, total: 0 });
    await new Promise((resume) => setTimeout(resume, 20 + Math.random() * 80));
    job.signal?.throwIfAborted();
  }
}

/** Returns a workspace in use beside `own`. If there is none, it recovers and clears what killed runs left. */
async function rivalOrTidy(files: FileSystem, own: string): Promise<string | undefined> {
  const folder = folderOfPath(own);
  const journal = await readJournal(files.at(folder));
  const abandoned: string[] = [];
  for (const { name } of await files.list(folder)) {
    const temporary = parseTemporaryName(name);
    if (!temporary || name === baseName(own)) continue;
    const path = joinPath(folder, name);
    const hasGivenUp = journal?.isAbandoned && journal.workspace === name;
    const isInUse = !hasGivenUp && ((await files.isRunning(temporary.owner, path)) ?? (await wasActive(files, path)));
    if (!isInUse) abandoned.push(path);
    else if (temporary.purpose === 'update') return path;
  }
  await recover(files.at(folder));
  for (const path of abandoned) {
    await bestEffort(tidySubfolders(files.at(folder), baseName(path)));
    await bestEffort(files.remove(path));
  }
  return undefined;
}

/** Removes the locks, temporary files and empty new folders of the run that left this workspace. */
async function tidySubfolders(files: FileSystem, workspace: string): Promise<void> {
  const reach = (await readJson(files, joinPath(workspace, REACH_NAME))) as Record<string, unknown> | undefined;
  const [subfolders, newFolders] = [reach?.subfolders, reach?.newFolders].map((list) =>
    [list].flat().filter(isPlainPath),
  );
  const owner = parseTemporaryName(workspace)?.owner;
  const checker = new TargetChecker(files);
  for (const folder of [...subfolders, ...newFolders]) await checker.checkFolder(folder);
  for (const folder of subfolders) {
    for (const { name } of await files.list(folder)) {
      if (parseTemporaryName(name)?.owner === owner) await files.remove(joinPath(folder, name));
    }
  }
  await removeEmptyFolders(files, newFolders);
}

async function wasActive(files: FileSystem, path: string): Promise<boolean> {
  const children = (await bestEffort(files.list(path))) ?? [];
  for (const name of ['', ...children.map((child) => child.name)]) {
    const modified = (await files.stat(joinPath(path, name)))?.modified ?? 0;
    if (Math.abs(Date.now() - modified) < IDLE_MS) return true;
  }
  return false;
}
