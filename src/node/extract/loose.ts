import { basename, dirname, relative, sep } from 'node:path';
import { type Entry, globMatcher } from '../../archive/index.js';
import { HEAD_BYTES } from '../../assets/index.js';
import { GrafsError } from '../../io/index.js';
import { converterFor } from '../../library/convert.js';
import { converterOf } from '../../road/entry-assets.js';
import type { Tree } from '../../road/tree.js';
import { FileSource } from '../file-source.js';
import type { Surroundings } from '../game.js';
import type { InputFile, Visited } from '../inputs.js';
import { fromSystem, ifPossible } from '../system-errors.js';
import { type ExtractOptions, type ExtractResult, extractToFolder } from './index.js';

/**
 * Converts those of the inputs that are assets themselves, and adds them to `taken`. The files of a named folder keep
 * their places in it. `outputFor` gives the output folder's subfolder at a path.
 */
export async function* convertLooseFiles(
  inputs: readonly InputFile[],
  surroundings: Surroundings,
  outputFor: (path: string) => string,
  options: ExtractOptions,
  taken: Set<InputFile>,
): AsyncGenerator<Visited<ExtractResult>> {
  const groups = new Map<string, InputFile[]>();
  for (const input of inputs) {
    const key = `${input.isNamed}:${input.root ?? dirname(input.path)}`;
    if (!groups.get(key)?.push(input)) groups.set(key, [input]);
  }
  const isWanted = options.only?.length ? await globMatcher(options.only) : undefined;
  for (const group of groups.values()) {
    const [first] = group;
    const root = first.root ?? dirname(first.path);
    const below = ({ path }: InputFile): string => relative(root, path).replaceAll(sep, '/');
    const input = first.isNamed && group.length === 1 ? first : { path: root, relative: basename(root), isNamed: true };
    try {
      // A named archive needs no look at the files beside it.
      if (first.isNamed && !(await hasAsset(group))) continue;
      const game = await surroundings.game(root, !first.isNamed);
      const entries: Entry[] = [];
      for (const file of group) {
        const entry = game.archive.find(below(file));
        if (!entry || !(await isAsset(game, entry))) continue;
        taken.add(file);
        if (isWanted?.(entry.path) !== false) entries.push(entry);
      }
      if (entries.length === 0) continue;
      const output = outputFor(first.relative.slice(0, -below(first).length));
      yield {
        input,
        result: await extractToFolder(game, output, { ...options, entries, onlyAssets: true, recursive: false }),
      };
    } catch (thrown) {
      const error = fromSystem(thrown);
      if (!(error instanceof GrafsError) || error.code === 'usage') throw error;
      yield { input, error };
    }
  }
}

async function hasAsset(files: readonly InputFile[]): Promise<boolean> {
  for (const { path } of files) {
    const file = ifPossible(() => new FileSource(path));
    try {
      if (file && (await converterFor(file))) return true;
    } finally {
      file?.close();
    }
  }
  return false;
}

async function isAsset(game: Tree, entry: Entry): Promise<boolean> {
  // A file that cannot be read is reported when it is tried as an archive.
  const head = ifPossible(() => entry.source.head(HEAD_BYTES));
  return head !== undefined && (await converterOf(game, entry, head)) !== undefined;
}
