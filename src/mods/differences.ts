import { type EditOptions, type Entry, sameChunks } from '../archive/index.js';
import { GrafsError, isBadInput, type Source } from '../io/index.js';
import { diffTrees, type TreeDifference, type TreeEntry } from '../road/diff.js';
import { openGame } from '../road/game.js';
import type { NestedChange } from '../road/stage.js';
import { stageGame } from '../road/stage-game.js';
import { type NestedPath, pathKey, Tree } from '../road/tree.js';
import { entryContent } from './content.js';
import { containersOf } from './manifest.js';

/** One file or entry that differs between the original game and the edited one. */
export interface Difference {
  path: NestedPath;
  older?: TreeEntry;
  newer?: TreeEntry;
}

/** A game with some of its files replaced, added or, with null, taken away. Its archives are read as `like`'s are. */
export async function gameWith(
  game: Tree,
  files: ReadonlyMap<string, Source | null>,
  like: Iterable<Tree> = [],
): Promise<Tree> {
  const { entries, source, context } = game.archive;
  const all = new Map<string, Source | null>([...entries.map(({ name, source }) => [name, source] as const), ...files]);
  const present = [...all].filter((file): file is [string, Source] => file[1] !== null);
  const options = { ...context, encoding: context.encoding.name, close: undefined };
  const result = new Tree(await openGame(source.name, present, options), game.options);
  for (const { path, archive } of like) {
    result.setReading(path, {
      format: archive.format,
      encoding: archive.context.encoding.name,
      names: archive.context.names,
    });
  }
  return result;
}

/** The archives that have to be opened to reach these paths. */
export async function treesAround(game: Tree, paths: readonly NestedPath[]): Promise<Tree[]> {
  const containers = new Map(paths.flatMap(containersOf).map((path) => [pathKey(path), path]));
  const trees: Tree[] = [];
  for (const path of containers.values()) trees.push(await game.open(path));
  return trees;
}

export async function stagedGame(game: Tree, changes: readonly NestedChange[], options: EditOptions): Promise<Tree> {
  const { writes, deletions } = await stageGame(game, changes, options);
  const files = new Map<string, Source | null>([...writes, ...deletions.map((path) => [path, null] as const)]);
  return gameWith(
    game,
    files,
    await treesAround(
      game,
      changes.map(({ path }) => path),
    ),
  );
}

/**
 * The differences, each as deep in its archives as installing can reproduce it. Where an archive cannot be written so,
 * as when it is read-only, the archive itself is the difference.
 */
export async function findDifferences(
  original: Tree,
  edited: Tree,
  options: EditOptions & { only?: readonly string[]; warn(note: string): void },
): Promise<Difference[]> {
  const byFile = new Map<string, Difference[]>();
  for (const difference of await diffTrees(original, edited, { ...options, recursive: true })) {
    const file = difference.path[0];
    if (!byFile.get(file)?.push(withStablePath(difference))) byFile.set(file, [withStablePath(difference)]);
  }
  const found: Difference[][] = [];
  const warnOfWhole = (file: string, why: string): void =>
    options.warn(`${file} is patched as a whole, so the mod fits only this version of it: ${why}`);
  for (let [file, own] of byFile) {
    const why = own[0].path.length === 1 && (await whyNotByEntry(own[0]));
    if (why) warnOfWhole(file, why);
    for (let depth = own.reduce((most, { path }) => Math.max(most, path.length), 0) - 1; depth > 0; depth--) {
      const obstacle = await obstacleTo(original, edited, own, options);
      if (!obstacle) break;
      if (depth === 1) warnOfWhole(file, obstacle);
      own = await noDeeperThan(depth, own, original, edited);
    }
    found.push(own);
  }
  const byPath = new Map(found.flat().map((difference) => [pathKey(difference.path), difference]));
  return [...byPath.values()];
}

/** For a changed file in which no entry was found to differ. Undefined for a loose file or a model. */
async function whyNotByEntry({ older, newer }: Difference): Promise<string | undefined> {
  if (!older || !newer) return undefined;
  try {
    const [before, after] = [await older.tree.recognise(older.entry), await newer.tree.recognise(newer.entry)];
    if (before && !after) return 'the edited one can no longer be read as an archive';
    const isSame = before && after && (await diffTrees(before, after)).length === 0;
    return isSame ? 'all its entries are the same, and only their packing differs' : undefined;
  } catch (error) {
    if (!isBadInput(error)) throw error;
    return [error.reason, error.hint].filter(Boolean).join('. ');
  }
}

/** Installing keeps Unity's catalogues of checksums right by itself. In a mod they would clash with every other mod's. */
export async function withoutCatalogs(all: Difference[], original: Tree, edited: Tree): Promise<Difference[]> {
  const { CATALOG_NAME, updateCatalogs } = await import('../road/addressables/index.js');
  const catalogs = new Set(all.map(({ path }) => path[0]).filter((file) => CATALOG_NAME.test(file)));
  if (catalogs.size === 0) return all;
  const put = new Map<string, Source>();
  for (const { path } of all) {
    const source = catalogs.has(path[0]) ? undefined : edited.archive.find(path[0])?.source;
    if (source) put.set(path[0], source);
  }
  await updateCatalogs(original.archive, put);
  for (const file of catalogs) {
    const [made, wanted] = [put.get(file), edited.archive.find(file)?.source];
    if (!made || !wanted || !(await sameChunks(made.chunks(), wanted.chunks()))) catalogs.delete(file);
  }
  return all.filter(({ path }) => !catalogs.has(path[0]));
}

async function changesOf(own: readonly Difference[]): Promise<NestedChange[]> {
  const changes: NestedChange[] = [];
  for (const { path, newer } of own) {
    changes.push(
      newer
        ? { operation: 'put', path, content: await entryContent(newer.tree, newer.entry) }
        : { operation: 'remove', path },
    );
  }
  return changes;
}

/** A WAD's `THINGS~2` is whichever comes second, and `E1M2/THINGS` is the same lump in every version. */
function withStablePath({ path, older, newer }: TreeDifference): Difference {
  const { tree, entry } = (older ?? newer) as TreeEntry;
  const alias = tree.archive.directory.aliasOf?.(entry);
  return { older, newer, path: alias && tree.archive.find(alias) === entry ? [...tree.path, alias] : path };
}

/** Tries the changes on the original, and says why they do not give the edited archive. */
async function obstacleTo(
  original: Tree,
  edited: Tree,
  own: Difference[],
  options: EditOptions,
): Promise<string | undefined> {
  try {
    const result = await stagedGame(original, await changesOf(own), options);
    if (own.every(({ older, newer }) => older && newer)) return undefined;
    const file = own[0].path[0];
    const [made, wanted] = [await result.child(file), await edited.child(file)];
    const places = ({ archive }: Tree): string =>
      archive.entries
        .flatMap((entry) => archive.directory.aliasOf?.(entry) ?? [])
        .sort()
        .join();
    const rest = await diffTrees(made, wanted, { ...options, recursive: true });
    const isWanted = new Set(own.map(({ path }) => pathKey(path)));
    // With `only`, other entries differ too.
    const isSame = rest.every(
      (difference) => 'only' in options && options.only && !isWanted.has(pathKey(difference.path)),
    );
    return isSame && (rest.length > 0 || places(made) === places(wanted))
      ? undefined
      : 'its entries cannot be put in place one by one';
  } catch (error) {
    if (error instanceof GrafsError && error.code !== 'system') return error.reason;
    throw error;
  }
}

async function noDeeperThan(depth: number, own: Difference[], original: Tree, edited: Tree): Promise<Difference[]> {
  const kept = own.filter(({ path }) => path.length <= depth);
  const archives = new Map(
    own
      .filter(({ path }) => path.length > depth)
      .map(({ path }) => [pathKey(path.slice(0, depth)), path.slice(0, depth)]),
  );
  for (const path of archives.values()) {
    const [before, after] = [await original.open(path), await edited.open(path)];
    const at = (inner: Tree, step: string): TreeEntry | undefined => {
      const tree = inner.parent as Tree;
      const entry: Entry | undefined = tree.archive.find(step);
      return entry && { tree, entry };
    };
    for (const step of new Set([path[depth - 1], ...before.parts, ...after.parts])) {
      kept.push({ path: [...path.slice(0, -1), step], older: at(before, step), newer: at(after, step) });
    }
  }
  return kept;
}
