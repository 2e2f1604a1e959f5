import { type Entry, foldPath, globMatcher } from '../archive/index.js';
import { HEAD_BYTES } from '../assets/index.js';
import { findConverter } from '../catalogue/index.js';
import { baseName, folderOfPath } from '../io/index.js';
import { diffArchives, type SelectOptions } from '../library/diff.js';
import { isGame } from './game.js';
import { displayPath, type NestedPath, type Tree } from './tree.js';

/** An archive's parts have names that start alike, as `pak01_dir.vpk` and `pak01_000.vpk` do. */
const SHARED_LETTERS = 3;

export interface TreeEntry {
  tree: Tree;
  entry: Entry;
}

export interface TreeDifference {
  kind: 'added' | 'removed' | 'changed';
  /** In the newer tree, or for a removed entry in the older. */
  path: NestedPath;
  older?: TreeEntry;
  newer?: TreeEntry;
}

export interface DiffOptions extends SelectOptions {
  /** Goes into every nested archive that differs. Without it, only into a game's own archives. */
  recursive?: boolean;
}

/**
 * Compares two games or two archives down to their entries. An archive that is in both is given as the entries that
 * differ in it, and as a changed file only if they do not explain the difference.
 */
export async function diffTrees(older: Tree, newer: Tree, options: DiffOptions = {}): Promise<TreeDifference[]> {
  const { only, ...rest } = options;
  if (!only?.length || !(options.recursive || isGame(newer.archive))) return compare(older, newer, options);
  const isWanted = await globMatcher(only);
  const isOnWantedPath = ({ path }: TreeDifference): boolean =>
    path.some((_, depth) => isWanted(displayPath(path.slice(0, depth + 1))));
  return (await compare(older, newer, rest)).filter(isOnWantedPath);
}

async function compare(older: Tree, newer: Tree, options: DiffOptions): Promise<TreeDifference[]> {
  const paths = await diffArchives(older.archive, newer.archive, options);
  const own = (['added', 'removed', 'changed'] as const).flatMap((kind) =>
    paths[kind].map((path): TreeDifference => {
      const before = kind === 'added' ? undefined : { tree: older, entry: older.archive.findByIdentity(path) as Entry };
      const after = kind === 'removed' ? undefined : { tree: newer, entry: newer.archive.get(path) };
      return { kind, path: [...newer.path, path], older: before, newer: after };
    }),
  );
  if (!options.recursive && !isGame(newer.archive)) return own;

  const inside: TreeDifference[] = [];
  const explained = new Set<string>();
  const changed = new Set(paths.changed);
  const tried = new Set<string>();
  const lookInto = async (entry: Entry): Promise<void> => {
    const old = older.archive.findByIdentity(entry.path);
    if (!old || tried.has(entry.path) || explained.has(entry.path)) return;
    tried.add(entry.path);
    const after = await openWhole(newer, entry);
    if (!after || ![entry.path, ...after.parts].some((path) => changed.has(path))) return;
    const before = await openWhole(older, old);
    const found = before ? await compare(before, after, options) : [];
    if (!before || found.length === 0) return;
    for (const difference of found) inside.push(difference);
    for (const path of [entry.path, ...after.parts, ...before.parts]) explained.add(path);
  };
  for (const path of changed) await lookInto(newer.archive.get(path));
  // A file that is no archive itself may be a part of one whose main file is the same.
  const starts = new Set([...changed].filter((path) => !explained.has(path)).map(nameStart));
  for (const entry of starts.size > 0 ? newer.archive.entries : [])
    if (starts.has(nameStart(entry.path))) await lookInto(entry);
  return [...own.filter(({ path }) => !explained.has(path.at(-1) as string)), ...inside];
}

function nameStart(path: string): string {
  return foldPath(`${folderOfPath(path)}/${baseName(path).split('.')[0].slice(0, SHARED_LETTERS)}`);
}

/** An entry as an archive that can be compared. A model stays one file, although its chunks can be listed. */
async function openWhole(tree: Tree, entry: Entry): Promise<Tree | undefined> {
  const inner = await tree.recogniseIfSound(entry);
  if (!inner || inner.archive.directory.isSecondary || inner.archive.directory.failure) return undefined;
  const { source } = inner.archive;
  return (await findConverter(source.head(HEAD_BYTES), { path: entry.path, size: source.size })) ? undefined : inner;
}
