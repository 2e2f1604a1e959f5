import {
  type Archive,
  type Entry,
  hasOpenSize,
  type JobOptions,
  Meter,
  StoredComparer,
  sameChunks,
  totalSize,
} from '../archive/index.js';

export interface SelectOptions extends JobOptions {
  /** Globs. Only the entries that match one are looked at. */
  only?: readonly string[];
}

export interface Difference {
  added: string[];
  removed: string[];
  changed: string[];
}

/** Compares two archives by path and content. They may be of different formats. */
export async function diffArchives(older: Archive, newer: Archive, options: SelectOptions = {}): Promise<Difference> {
  older.requireComplete();
  newer.requireComplete();
  const entries = await newer.select(options.only);
  const pairing = new Pairing(older, await older.select(options.only), entries);
  const meter = new Meter('comparing', totalSize(entries), options);
  const comparer = new StoredComparer();
  const difference: Difference = { added: [], removed: [], changed: [] };
  for (const [index, entry] of entries.entries()) {
    const before = pairing.take(index);
    if (!before) difference.added.push(entry.path);
    else if (!(await comparer.same(before, entry, meter))) {
      const mayBeEqual = before.size === entry.size || hasOpenSize(before) || hasOpenSize(entry);
      if (!mayBeEqual || !(await sameChunks(older.chunks(before), newer.chunks(entry), meter)))
        difference.changed.push(entry.path);
    }
  }
  difference.removed = Array.from(pairing.unmatched.keys());
  return difference;
}

/** Finds each new entry's old self. Two versions mostly start and end alike, so only the rest is indexed. */
class Pairing {
  /** The old entries, by path, that no new one has taken. */
  readonly unmatched: Map<string, Entry>;
  private readonly older: Archive;
  private readonly before: readonly Entry[];
  private readonly after: readonly Entry[];
  private readonly head: number;
  private readonly tail: number;
  private readonly newPaths: Set<string>;

  constructor(older: Archive, before: readonly Entry[], after: readonly Entry[]) {
    const shorter = Math.min(before.length, after.length);
    let head = 0;
    let tail = 0;
    while (head < shorter && before[head].path === after[head].path) head++;
    while (head + tail < shorter && before.at(-1 - tail)?.path === after.at(-1 - tail)?.path) tail++;
    this.unmatched = new Map(before.slice(head, before.length - tail).map((entry) => [entry.path, entry]));
    this.newPaths = new Set(after.slice(head, after.length - tail).map((entry) => entry.path));
    this.older = older;
    this.before = before;
    this.after = after;
    this.head = head;
    this.tail = tail;
  }

  take(index: number): Entry | undefined {
    const { before, after, unmatched } = this;
    if (index < this.head) return before[index];
    if (index >= after.length - this.tail) return before.at(index - after.length);
    const { path } = after[index];
    // A name derived from content, or in another letter case, can differ for what is still the same entry.
    const renamed = unmatched.has(path) ? undefined : this.older.findByIdentity(path)?.path;
    const oldPath = renamed !== undefined && !this.newPaths.has(renamed) ? renamed : path;
    const entry = unmatched.get(oldPath);
    unmatched.delete(oldPath);
    return entry;
  }
}
