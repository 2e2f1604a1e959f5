import {
  type Archive,
  type Entry,
  hasOpenSize,
  type JobOptions,
  Meter,
  plainEntry,
  sameChunks,
  totalSize,
  unproved,
} from '../archive/index.js';
import { MemorySource, NO_BYTES } from '../io/index.js';
import { requireArchive } from './arguments.js';

/** Of comparing stored bytes, roughly, in microseconds. */
const COST = { entry: 2, byte: 0.0004 };

/** What an added entry is compared with. */
const NOTHING = plainEntry(new MemorySource(NO_BYTES));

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
  requireArchive(older, 'the older archive');
  requireArchive(newer, 'the newer archive');
  older.requireComplete();
  newer.requireComplete();
  const entries = await newer.select(options.only);
  const pairing = new Pairing(older, await older.select(options.only), entries);
  const meter = new Meter('comparing', totalSize(entries), options);
  const difference: Difference = { added: [], removed: [], changed: [] };
  const befores = entries.map((_, index) => pairing.take(index));
  const comparison = {
    chore: { chore: 'compare', decodes: false } as const,
    count: entries.length,
    costOf: (index: number) => COST.entry + (befores[index]?.storedSize ?? 0) * COST.byte,
    entriesOf: (index: number) => [entries[index], befores[index] ?? NOTHING],
    meter,
  };
  for (const index of await unproved(comparison, newer.context.threads)) {
    const [before, entry] = [befores[index], entries[index]];
    if (!before) continue;
    const mayBeEqual = before.size === entry.size || hasOpenSize(before) || hasOpenSize(entry);
    if (!mayBeEqual || !(await sameChunks(older.chunks(before), newer.chunks(entry), meter)))
      difference.changed.push(entry.path);
  }
  difference.added = entries.filter((_, index) => !befores[index]).map(({ path }) => path);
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
