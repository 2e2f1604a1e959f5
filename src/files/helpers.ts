import { folderOfPath, GrafsError, stepsInside } from '../io/index.js';
import type { Chunks, FileKind, FileSystem, OpenFile, OpenFolder } from './file-system.js';

export type Purpose = 'extract' | 'update' | 'file';

const TEMPORARY_NAME = /^\.grafs-(extract|update|file)-(\d+-[0-9a-z]+)-[0-9a-z]+\.tmp$/;

/** A name for unfinished work that says who owns it, so that a later run can clear what a killed one left. */
export function temporaryNameFor(owner: string, purpose: Purpose): string {
  return `.grafs-${purpose}-${owner}-${Math.random().toString(36).slice(2, 8)}0.tmp`;
}

export function parseTemporaryName(name: string): { purpose: Purpose; owner: string } | undefined {
  const match = TEMPORARY_NAME.exec(name);
  return match ? { purpose: match[1] as Purpose, owner: match[2] } : undefined;
}

export function joinPath(...parts: string[]): string {
  return parts.filter((part) => part !== '').join('/');
}

/** Whether a path from an untrusted file is relative, has only `/` between folders, and has no `.` or `..`. */
export function isPlainPath(path: unknown): path is string {
  return typeof path === 'string' && path !== '' && stepsInside(path)?.join('/') === path;
}

export async function withFile<Result>(
  files: FileSystem,
  path: string,
  work: (file: OpenFile) => Result | Promise<Result>,
): Promise<Result> {
  const file = await files.open(path);
  try {
    return await work(file);
  } finally {
    file.close();
  }
}

/** A whole file, or undefined if there is none. */
export async function readFile(files: FileSystem, path: string): Promise<Uint8Array | undefined> {
  return (await files.stat(path)) && withFile(files, path, (file) => file.read());
}

/** Undefined if the file is missing or is not JSON. */
export async function readJson(files: FileSystem, path: string): Promise<unknown> {
  const bytes = await readFile(files, path);
  try {
    return bytes && JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Writes a file whole or not at all. */
export async function writeWhole(files: FileSystem, path: string, content: Chunks): Promise<void> {
  await clearAbandonedFiles(files, folderOfPath(path));
  const temporary = joinPath(folderOfPath(path), temporaryNameFor(files.owner, 'file'));
  try {
    await (await files.write(temporary, content)).durable;
    await files.move(temporary, path);
  } catch (error) {
    await bestEffort(files.remove(temporary));
    throw error;
  }
}

/** Removes the temporary files of runs that were killed in `writeWhole`. */
async function clearAbandonedFiles(files: FileSystem, folder: string): Promise<void> {
  for (const { name } of await files.list(folder)) {
    const temporary = parseTemporaryName(name);
    const path = joinPath(folder, name);
    if (temporary?.purpose === 'file' && (await files.isRunning(temporary.owner, path)) === false) {
      await bestEffort(files.remove(path));
    }
  }
}

export function writeJson(files: FileSystem, path: string, value: unknown): Promise<void> {
  return writeWhole(files, path, [new TextEncoder().encode(JSON.stringify(value))]);
}

export async function copyFile(files: FileSystem, from: string, to: string): Promise<void> {
  await (await withFile(files, from, (file) => files.write(to, file.chunks()))).durable;
  await files.copyAccess?.(from, to);
}

/** For tidying up, where a failure of the system loses nothing. */
export async function bestEffort<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof GrafsError) return undefined;
    throw error;
  }
}

/** Removes those of the folders that are empty, deepest first. */
export async function removeEmptyFolders(files: FileSystem, folders: Iterable<string>): Promise<void> {
  for (const folder of [...folders].sort().reverse()) {
    if ((await files.stat(folder))?.kind !== 'folder') continue;
    if ((await files.list(folder)).length === 0) await bestEffort(files.remove(folder));
  }
}

/** Everything but folders, sorted, without grafs's own files. Links are not followed. `enter` can skip a folder. */
export async function* walkFiles(
  files: FileSystem,
  enter: (folder: string) => boolean = () => true,
  folder = '',
): AsyncGenerator<{ path: string; kind: FileKind }> {
  for (const { name, kind } of (await files.list(folder)).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (name.startsWith('.grafs')) continue;
    const path = joinPath(folder, name);
    if (kind !== 'folder') yield { path, kind };
    else if (enter(path)) yield* walkFiles(files, enter, path);
  }
}

/** An OpenFolder over files that are all known beforehand, for systems that cannot open a file synchronously. */
export function listedFolder(openers: ReadonlyMap<string, () => OpenFile>): OpenFolder {
  const byLowerCase = new Map([...openers.keys()].map((path) => [path.toLowerCase(), path]));
  const opened = new Map<string, OpenFile>();
  const locate = (path: string): string | undefined => {
    const clean = stepsInside(path)?.join('/') ?? '';
    return openers.has(clean) ? clean : byLowerCase.get(clean.toLowerCase());
  };
  return {
    opened,
    locate,
    open(path) {
      const found = locate(path);
      if (found === undefined) return undefined;
      if (!opened.has(found)) opened.set(found, (openers.get(found) as () => OpenFile)());
      return opened.get(found);
    },
    list: () => [...openers.keys()],
    close() {
      for (const file of opened.values()) file.close();
    },
  };
}

export function changedByAnother(file: string): GrafsError {
  return new GrafsError('conflict', 'another program changed it while grafs was reading it', {
    file,
    hint: 'Run the command again.',
  });
}
