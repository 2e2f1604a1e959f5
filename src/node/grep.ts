import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Failure } from '../archive/index.js';
import { GrafsError, type Source } from '../io/index.js';
import type { OpenOptions } from '../library/open.js';
import { isKeptVersion, openGame } from '../road/game.js';
import type { GrepOptions, Hit } from '../road/inspect.js';
import { DiskFolder } from './disk-folder.js';
import { PathSource } from './file-source.js';
import { Surroundings } from './game.js';
import { type InputFile, inputFiles, type Visited, visitArchives } from './inputs.js';
import { grepArchive } from './inspect.js';
import type { ThreadOptions } from './jobs/run.js';
import { type FileOptions, loadOptions } from './open.js';
import { fromSystem } from './system-errors.js';

export interface GrepFilesOptions extends FileOptions, ThreadOptions, Omit<GrepOptions, 'findFormat'> {}

export interface FileHits {
  /** In a loose file, the one hit's path is empty. */
  hits: Hit[];
  failures: Failure[];
  /** Set where the archive's list of entries broke off. */
  damage?: GrafsError;
}

/** Searches the entries of archives, and loose files. Folders are walked. */
export async function* grepFiles(
  text: string | Uint8Array,
  paths: readonly string[],
  options: GrepFilesOptions = {},
): AsyncGenerator<Visited<FileHits>> {
  const loaded = await loadOptions(options);
  const inputs = inputFiles(paths);
  const isFormatGiven = loaded.format !== undefined;
  const surroundings = new Surroundings(loaded);
  const searched = new Set<string>();
  try {
    for await (const visited of visitArchives(inputs, loaded, async (archive, { path, root }): Promise<FileHits> => {
      const { hits, failures } = await grepArchive(surroundings.treeOf(archive, path, root), text, options);
      const { folder } = archive.context;
      for (const part of folder instanceof DiskFolder ? folder.opened.keys() : [])
        searched.add(resolve(join((folder as DiskFolder).root, part)));
      return { hits, failures, damage: archive.directory.failure };
    })) {
      const isLoose = visited.error?.code === 'unknown-format' && !isFormatGiven;
      if (isLoose) continue;
      searched.add(resolve(visited.input.path));
      yield visited;
    }
    if (isFormatGiven) return;
    const isLeft = ({ path, isNamed }: InputFile): boolean =>
      !searched.has(resolve(path)) && (isNamed || !isKeptVersion(path, existsSync));
    yield* grepLooseFiles(text, inputs.filter(isLeft), surroundings, loaded, options);
  } finally {
    surroundings.close();
  }
}

/** Loose files are searched as the entries of one folder, so that they are converted and shared among threads as those are. */
async function* grepLooseFiles(
  text: string | Uint8Array,
  inputs: readonly InputFile[],
  surroundings: Surroundings,
  loaded: OpenOptions,
  options: GrepFilesOptions,
): AsyncGenerator<Visited<FileHits>> {
  const files: { input: InputFile; source: Source }[] = [];
  for (const input of inputs) {
    try {
      const { size, mtimeMs } = statSync(input.path);
      files.push({ input, source: new PathSource(input.path, size, mtimeMs) });
    } catch (error) {
      yield { input, error: fromSystem(error) as GrafsError };
    }
  }
  if (files.length === 0) return;
  const folder = await openGame(
    '',
    files.map(({ input, source }) => [input.relative, source]),
    loaded,
  );
  const [{ input: first }] = files;
  const tree = surroundings.treeOf(folder, first.path, first.root);
  const { hits, failures } = await grepArchive(tree, text, { ...options, recursive: false });
  const inputOf = new Map(folder.entries.map((entry, index) => [entry.path, files[index].input]));
  for (const { path, lines } of hits)
    yield { input: inputOf.get(path) ?? first, result: { hits: [{ path: '', nestedPath: [], lines }], failures: [] } };
  for (const { path, reason } of failures) {
    const input = inputOf.get(path) ?? first;
    yield { input, error: new GrafsError('system', reason, { file: input.path }) };
  }
}
