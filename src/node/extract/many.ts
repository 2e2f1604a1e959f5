import { existsSync, lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { foldPath, requireObject, uniquePaths } from '../../archive/index.js';
import { GrafsError } from '../../io/index.js';
import type { OpenOptions } from '../../library/open.js';
import { NESTED_SUFFIX, Tree } from '../../road/tree.js';
import { type InputFile, inputFiles, isFolder, type Visited, visitArchives } from '../inputs.js';
import { expectWorkOn } from '../jobs/run.js';
import { type FileOptions, loadOptions } from '../open.js';
import { expandWildcards } from '../wildcards.js';
import { type ExtractOptions, type ExtractResult, extractToFolder } from './index.js';
import { recordedIn } from './output.js';

export interface ExtractFilesOptions extends FileOptions, Omit<ExtractOptions, 'entries' | 'findFormat'> {
  /** For one archive, the output folder. For several, the folder that holds a subfolder for each. */
  output?: string;
}

/**
 * Extracts archives, and those found in folders. Each gets a folder `NAME.EXT_files` unless it is the only input.
 * With `convert`, loose assets are converted too, and with `onlyAssets` a folder's archives are left out.
 */
export async function* extractFiles(
  given: readonly string[],
  options: ExtractFilesOptions = {},
): AsyncGenerator<Visited<ExtractResult>> {
  requireObject(options, 'the options, such as { output },');
  const paths = expandWildcards(given);
  if (!options.only) await expectWorkOn(paths[0], options);
  const loaded = await loadOptions(options);
  const inputs = inputFiles(paths);
  const isAlone = paths.length === 1 && !isFolder(paths[0]);
  const root = options.output ?? (isAlone ? basename(paths[0]) + NESTED_SUFFIX : '.');
  const names = uniquePaths(inputs.map(({ relative }) => relative));
  const subfolders = new Map(inputs.map((input, index) => [input, names[index] + NESTED_SUFFIX]));
  const folderFor = (input: InputFile): string => (isAlone ? root : subfolder(root, subfolders.get(input) as string));

  const surroundings = options.convert ? new (await import('../game.js')).Surroundings(loaded) : undefined;
  try {
    const converted = new Set<InputFile>();
    if (surroundings && !options.format && !options.script) {
      const { convertLooseFiles } = await import('./loose.js');
      yield* convertLooseFiles(inputs, surroundings, (path) => subfolder(root, path), options, converted);
    }
    const rest = inputs.filter((input) => !converted.has(input));
    const remembered = new Map<InputFile, FileOptions>();
    const optionsFor = async (input: InputFile): Promise<OpenOptions> => {
      const earlier = rememberedOptions(folderFor(input), input, options);
      if (earlier) remembered.set(input, earlier);
      return earlier ? loadOptions({ ...options, ...earlier }) : loaded;
    };
    for await (const visited of visitArchives(rest, optionsFor, async (archive, input) => {
      if (options.onlyAssets && !input.isNamed && !archive.format.holdsAssets) return undefined;
      const tree = surroundings?.treeOf(archive, input.path, input.root) ?? new Tree(archive, loaded);
      return extractToFolder(tree, folderFor(input), { ...options, ...remembered.get(input) });
    })) {
      if (visited.error || visited.result) yield visited as Visited<ExtractResult>;
    }
  } finally {
    surroundings?.close();
  }
}

/** Extracting into a folder again must give entries the paths that they had the first time. */
function rememberedOptions(folder: string, { path }: InputFile, options: FileOptions): FileOptions | undefined {
  const earlier = recordedIn(folder).find(({ archive }) => foldPath(archive) === foldPath(basename(path)))?.options;
  const names = typeof earlier?.names === 'string' && !existsSync(earlier.names) ? undefined : earlier?.names;
  return earlier?.encoding || names
    ? { encoding: options.encoding ?? earlier?.encoding, names: options.names ?? names }
    : undefined;
}

/** The user chose `root`, which may be a link. Nothing below it may be one. */
function subfolder(root: string, path: string): string {
  let folder = root;
  for (const step of path.split('/').filter(Boolean)) {
    folder = join(folder, step);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new GrafsError('refused', 'it is a link, which extraction never follows', { file: folder });
    }
  }
  return folder;
}
