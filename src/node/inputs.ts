import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Archive } from '../archive/index.js';
import { GrafsError } from '../io/index.js';
import type { OpenOptions } from '../library/open.js';
import { isKeptVersion } from '../road/game.js';
import { DiskFolder } from './disk-folder.js';
import { openLoaded, recogniseFile } from './open.js';
import { fromSystem, ifPossible } from './system-errors.js';
import { expandWildcards } from './wildcards.js';

/** A file that the user named, or that lies in a folder that they named. */
export interface InputFile {
  path: string;
  /** Its path below the named folder, or else its own name. */
  relative: string;
  isNamed: boolean;
  /** The named folder that it lies in. */
  root?: string;
}

export function isFolder(path: string): boolean {
  return ifPossible(() => statSync(path))?.isDirectory() ?? false;
}

export function inputFiles(given: readonly string[]): InputFile[] {
  const paths = expandWildcards(given);
  return paths.flatMap((path): InputFile[] => {
    if (!isFolder(path)) return [{ path, relative: basename(path), isNamed: true }];
    const prefix = paths.length > 1 ? `${basename(resolve(path))}/` : '';
    return new DiskFolder(path)
      .list()
      .map((file) => ({ path: join(path, file), relative: prefix + file, isNamed: false, root: path }));
  });
}

export type Visited<Result> = { input: InputFile } & ({ result: Result; error?: undefined } | { error: GrafsError });

/**
 * Runs `work` on each archive among files and folders. A bad archive does not stop the rest, and a file that was
 * only found in a folder is passed over if it is no archive.
 */
export async function* visitArchives<Result>(
  inputs: readonly InputFile[],
  options: OpenOptions | ((input: InputFile) => Promise<OpenOptions>),
  work: (archive: Archive, input: InputFile) => Promise<Result>,
): AsyncGenerator<Visited<Result>> {
  for (const input of inputs) {
    if (!input.isNamed && isKeptVersion(input.path, existsSync)) continue;
    let archive: Archive | undefined;
    try {
      const own = typeof options === 'function' ? await options(input) : options;
      archive = input.isNamed ? await openLoaded(input.path, own) : await openIfArchive(input.path, own);
      if (archive && (input.isNamed || !archive.directory.isSecondary))
        yield { input, result: await work(archive, input) };
    } catch (thrown) {
      const error = fromSystem(thrown);
      if (!(error instanceof GrafsError) || error.code === 'usage') throw error;
      yield { input, error };
    } finally {
      archive?.close();
    }
  }
}

async function openIfArchive(path: string, options: OpenOptions): Promise<Archive | undefined> {
  // In a folder, naming a native format picks out the files of that format.
  const wanted = typeof options.format === 'string' ? options.format.toLowerCase() : undefined;
  const { format, archive, error } = await recogniseFile(
    path,
    wanted ? { ...options, format: undefined, findFormat: undefined } : options,
  );
  if (wanted && format?.id !== wanted) return void archive?.close();
  if (format && error && error.code !== 'unknown-format') throw error;
  return archive;
}
