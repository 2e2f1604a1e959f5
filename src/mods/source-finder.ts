import { type Entry, foldPath } from '../archive/index.js';
import { baseName, splitExtension } from '../io/index.js';
import type { TreeEntry } from '../road/diff.js';
import type { NestedPath, Tree } from '../road/tree.js';
import { containerAt } from './content.js';
import type { Difference } from './differences.js';

/** Below this, naming a source costs more than the content. */
const SMALLEST_BYTES = 64;
const TRIED_OF_EACH_KIND = 4;
const MOST_OF_ONE_SIZE = 256;
const COMPARED_BYTES = 1024;

export type Candidate = TreeEntry & { path: NestedPath };

/** Suggests the original's files that new content may have been made from: by a rename, a copy or a swap. */
export class SourceFinder {
  private readonly original: Tree;
  private readonly removedBySize = new Map<number, Candidate[]>();
  private readonly removedByName = new Map<string, Candidate[]>();
  private readonly removedByExtension = new Map<string, Candidate[]>();
  private readonly sizes = new Map<Tree, Map<number, Entry[]>>();
  private readonly heads = new Map<Entry, Uint8Array>();

  constructor(differences: readonly Difference[], original: Tree) {
    this.original = original;
    for (const { path, older, newer } of differences) {
      if (!older || newer) continue;
      const removed = { ...older, path };
      append(this.removedBySize, older.entry.size, removed);
      append(this.removedByName, nameOf(older.entry), removed);
      append(this.removedByExtension, extensionOf(older.entry), removed);
    }
  }

  /** The likeliest first. */
  async *candidates({ path, older, newer }: Difference): AsyncGenerator<Candidate> {
    if (!newer || newer.entry.size < SMALLEST_BYTES) return;
    const { entry } = newer;
    const tree = await containerAt(this.original, path.slice(0, -1));
    const beside = tree
      ? this.ofSize(tree, entry.size).map((other) => ({ tree, entry: other, path: [...tree.path, other.path] }))
      : [];
    const head = await newer.tree.archive.head(entry, COMPARED_BYTES);
    const ranked: [number, Candidate][] = [];
    for (const other of [...(this.removedBySize.get(entry.size) ?? []).slice(0, MOST_OF_ONE_SIZE), ...beside]) {
      if (other.entry === older?.entry || other.tree.archive.damage(other.entry)) continue;
      const otherHead = this.heads.get(other.entry) ?? (await other.tree.archive.head(other.entry, COMPARED_BYTES));
      this.heads.set(other.entry, otherHead);
      const equal = head.reduce((count, byte, at) => count + Number(byte === otherHead[at]), 0);
      if (equal > head.length / 2) ranked.push([equal, other]);
    }
    const kinds = [
      ranked.sort((a, b) => b[0] - a[0]).map(([, other]) => other),
      this.removedByName.get(nameOf(entry)) ?? [],
      this.removedByExtension.get(extensionOf(entry)) ?? [],
    ];
    yield* new Set(kinds.flatMap((kind) => kind.slice(0, TRIED_OF_EACH_KIND)));
  }

  private ofSize(tree: Tree, size: number): Entry[] {
    let bySize = this.sizes.get(tree);
    if (!bySize) {
      bySize = new Map();
      for (const entry of tree.archive.entries) append(bySize, entry.size, entry);
      this.sizes.set(tree, bySize);
    }
    return bySize.get(size)?.slice(0, MOST_OF_ONE_SIZE) ?? [];
  }
}

function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

function nameOf({ path }: Entry): string {
  return foldPath(baseName(path));
}

function extensionOf(entry: Entry): string {
  return splitExtension(nameOf(entry))[1];
}
