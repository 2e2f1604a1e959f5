import {
  type ChangeSummary,
  type EditOptions,
  type Entry,
  type Item,
  isEmptyChange,
  type Plan,
  planUpdate,
  uniquePaths,
  verifyPlan,
} from '../archive/index.js';
import { joinPath } from '../files/helpers.js';
import { type Content, folderOf, folderOfPath, GrafsError, type Source, toSource } from '../io/index.js';
import { NESTED_SUFFIX, type NestedPath, pathKey, type Tree } from './tree.js';

/** A change to an entry at any depth. `put` replaces the entry or adds it. A rename's `to` is in the same archive. */
export type NestedChange =
  | { operation: 'put'; path: NestedPath; content: Content }
  | { operation: 'remove'; path: NestedPath }
  | { operation: 'rename'; path: NestedPath; to: string };

/** What changes come to in one container, once the archives inside it have been laid out anew. */
export interface Level {
  put: Map<string, Source>;
  remove: Entry[];
  rename: [from: string, to: string][];
  repacked: Repacked[];
}

/** A nested archive that has been laid out, but not verified. */
export interface Repacked {
  tree: Tree;
  plan: Plan;
  /** Its files that change, by their paths in the container around it. */
  files: Map<string, Source>;
  /** By paths inside it, at any depth. */
  summary: Summary;
}

export interface Summary extends Required<ChangeSummary> {
  /** What the formats have to say of the changes. */
  notes: string[];
}

/** What a changed entry will be. A format may pad what it is given, or name an entry after its content. */
export interface Stored {
  content: Source;
  renamedTo?: string;
}

/** By `pathKey`. */
export type StoredContents = Map<string, Stored>;

export interface StagedArchive {
  /** Not verified yet, so that the written file is what gets verified. */
  plan: Plan;
  /** With the paths of nested entries as they lie in an extracted folder. */
  summary: Summary;
  stored: StoredContents;
}

/** Packs changes back through every level of an archive, from the innermost out, verifying each nested archive. */
export async function stageArchive(
  tree: Tree,
  changes: readonly NestedChange[],
  options: EditOptions = {},
  stored: StoredContents = new Map(),
): Promise<StagedArchive> {
  const { put, remove, rename, repacked } = await settle(tree, changes, options, stored);
  for (const { plan } of repacked) await verifyInMemory(plan, options);
  const plan = await planUpdate(tree.archive, { put, remove, rename }, options);
  const newPaths = pathsAfterContent(plan);
  for (const [path, content] of put) {
    const renamedTo = newPaths.get(path);
    stored.set(pathKey([...tree.path, path]), { content: plan.readBack.get(content) ?? content, renamedTo });
  }
  return { plan, summary: summarise(plan, repacked), stored };
}

/** The new paths of the entries whose new content gives them another name. */
function pathsAfterContent({ expected }: Plan): Map<string, string> {
  const isRenamed = ({ operation, entry, name }: Item): boolean => operation === 'replace' && name !== entry?.name;
  const paths = expected.some(isRenamed) ? uniquePaths(expected.map(({ name }) => name)) : [];
  return new Map(
    paths.flatMap((path, index) => (isRenamed(expected[index]) ? [[(expected[index].entry as Entry).path, path]] : [])),
  );
}

/** Sorts out a container's own changes, and lays out each archive in it that has changes of its own. */
export async function settle(
  tree: Tree,
  changes: readonly NestedChange[],
  options: EditOptions,
  stored: StoredContents,
): Promise<Level> {
  const { archive } = tree;
  const depth = tree.path.length;
  const level: Level = { put: new Map(), remove: [], rename: [], repacked: [] };
  const inside = new Map<string, NestedChange[]>();
  const pathOf = (given: string): string => archive.find(given)?.path ?? given;
  for (const change of changes) {
    const step = change.path[depth];
    if (change.path.length > depth + 1) {
      const path = pathOf(step);
      if (!inside.get(path)?.push(change)) inside.set(path, [change]);
    } else if (change.operation === 'put') level.put.set(pathOf(step), toSource(change.content, step));
    else if (change.operation === 'remove') level.remove.push(archive.get(step));
    else level.rename.push([step, change.to]);
  }
  const removed = new Set(level.remove.map(({ path }) => path));
  for (const [path, own] of inside) {
    if (removed.has(path) && !level.put.has(path)) continue;
    if (level.rename.some(([from]) => pathOf(from) === path)) {
      const hint = 'Rename it in an update of its own.';
      throw new GrafsError('refused', `"${path}" cannot be both renamed and edited`, {
        file: archive.source.name,
        hint,
      });
    }
    // Each archive sees what those before it have rewritten, as they may share a file.
    const inner = await tree.child(path, new Map(level.put));
    const { plan, summary } = await stageArchive(inner, own, options, stored);
    if (isEmptyChange(plan)) continue;
    const entry = archive.find(path);
    // Repacking would put a fresh checksum over damage that was there before.
    if (entry?.checksum && !level.put.has(path)) for await (const _ of archive.chunks(entry));
    const files = new Map<string, Source>();
    for (const [name, content] of plan.siblings) files.set(pathOf(joinPath(folderOfPath(path), name)), content);
    if (plan.archive !== inner.archive.source) files.set(path, plan.archive);
    for (const [name, content] of files) level.put.set(name, content);
    level.repacked.push({ tree: inner, plan, files, summary });
  }
  if ([...level.put.values()].some((content) => content.startsWith('UnityFS'))) {
    await (await import('./addressables/index.js')).updateCatalogs(archive, level.put);
  }
  return level;
}

export async function verifyInMemory(plan: Plan, options: EditOptions): Promise<void> {
  const { archive, siblings, original } = plan;
  const { fileName, folder } = original.context;
  await verifyPlan(plan, { archive, fileName, folder: folderOf([[fileName, archive], ...siblings], folder) }, options);
}

/** A container's own changes, then those inside the archives that it repacked. */
export function summarise(own: Summary, repacked: readonly Repacked[]): Summary {
  const { replaced, added, removed, renamed, notes } = own;
  const all = {
    replaced: [...replaced],
    added: [...added],
    removed: [...removed],
    renamed: [...renamed],
    notes: [...notes],
  };
  const changed = new Set(repacked.length > 0 ? [...replaced, ...added] : []);
  for (const { tree, files, summary } of repacked) {
    // The user's own version of an archive, with the edits inside it, may be just what is there already.
    if (![...files.keys()].some((path) => changed.has(path))) continue;
    const prefix = `${tree.path.at(-1)}${NESTED_SUFFIX}/`;
    for (const kind of ['replaced', 'added', 'removed'] as const) {
      for (const path of summary[kind]) all[kind].push(prefix + path);
    }
    for (const note of summary.notes) all.notes.push(`${tree.path.at(-1)}: ${note}`);
    for (const { from, to } of summary.renamed) all.renamed.push({ from: prefix + from, to: prefix + to });
  }
  return all;
}
