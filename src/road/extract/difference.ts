import type { Entry, JobOptions } from '../../archive/index.js';
import type { TreeDifference, TreeEntry } from '../diff.js';
import { type Fingerprint, fingerprintOf } from '../fingerprint.js';
import { displayPath, NESTED_SUFFIX, type Tree } from '../tree.js';
import { describe, type Extracted } from './extract.js';
import { type Destination, Extractor } from './extractor.js';

const LANDMARKS = 32;

/**
 * Writes what the newer tree has changed, as if the older one had been extracted and then edited. So `update` takes
 * the folder like any other: it carries out the removals, and refuses where its target differs from the older tree.
 */
export async function extractDifference(
  older: Tree,
  newer: Tree,
  differences: readonly TreeDifference[],
  destination: Destination,
  { signal, onProgress }: JobOptions = {},
): Promise<Extracted> {
  const extractor = new Extractor(newer, destination, { signal, onProgress });
  const byTree = new Map<Tree, Entry[]>();
  const nested = new Map<string, string>();
  for (const { path, newer: after } of differences) {
    if (after && !byTree.get(after.tree)?.push(after.entry)) byTree.set(after.tree, [after.entry]);
    for (let depth = 1; depth < path.length; depth++) {
      const entry = displayPath(path.slice(0, depth));
      nested.set(entry + NESTED_SUFFIX, entry);
    }
  }
  for (const [tree, entries] of byTree) {
    // With their companions, such as the other lumps of a Doom map, `create` makes an archive that the game loads.
    await extractor.extract(tree, tree.archive.withCompanions(entries), undefined, displayPath([...tree.path, '']));
  }
  const extracted = describe(newer.archive, extractor);
  const { extraction } = extracted;
  const lines = new Map(extraction.files.map((line) => [line.path, line]));
  extraction.removals = [];
  for (const { kind, path, older: before } of differences) {
    const base = before && (await measure(before));
    const line = lines.get(displayPath(path));
    if (kind === 'removed') extraction.removals.push({ path: displayPath(path), ...(base as Fingerprint) });
    else if (line) Object.assign(line, { size: base?.size, hash: base?.hash, stamp: undefined });
  }
  const { entries } = older.archive;
  const step = Math.ceil(entries.length / LANDMARKS);
  extraction.landmarks = entries.filter((_, index) => index % step === 0).map(({ path }) => path);
  extraction.nested = Array.from(nested, ([folder, entry]) => ({ folder, entry }));
  extraction.archive = older.archive.context.fileName;
  extraction.options.variant = newer.archive.directory.overlayVariant ?? newer.archive.variant;
  if (older.archive.format.id !== newer.archive.format.id) extraction.options.format = undefined;
  return { ...extracted, texts: [] };
}

function measure({ tree, entry }: TreeEntry): Promise<Fingerprint> {
  return fingerprintOf(tree.archive.chunks(entry));
}
