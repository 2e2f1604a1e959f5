import { sameBytes } from '#platform/bytes';
import { type CodecSpec, codecs } from '../codecs/index.js';
import { concatBytes, GrafsError, NO_BYTES, type Source } from '../io/index.js';
import { checksumOfBytes, loadHasher } from './algorithms.js';
import { StoredComparer, sameChunks } from './compare.js';
import { ContentReader } from './content.js';
import type { RawEntry } from './entry.js';
import type { Meter } from './progress.js';

/**
 * A part of an update that any thread can do. It is plain data, so that it can be posted to one.
 * To `pack`, each item is an entry, and `withOriginals` it is followed by the start of the stream that it replaces.
 * To `compare`, each item is an entry of the new archive, followed by one with the content that it should have.
 * Unless it `decodes`, only the same recipe over the same stored bytes counts.
 */
export type Chore =
  { chore: 'pack'; codec: CodecSpec; withOriginals: boolean } | { chore: 'compare'; decodes: boolean };

/** An item that is not done is left to the caller, which can say what is wrong with it. */
export const NOT_DONE = -1;

export interface ChoreResult {
  /** For each item, how many of the `bytes` are its own, or NOT_DONE. */
  lengths: Int32Array;
  /** The CRC-32 of each packed item's content, which spares most formats reading it again. */
  crcs: Uint32Array;
  bytes: Uint8Array;
}

/** A chore for many items, whose entries are made only as they are needed. */
export interface Chores {
  chore: Chore;
  count: number;
  /** Roughly, in microseconds. */
  costOf(index: number): number;
  entriesOf(index: number): RawEntry[];
  collect(indices: Uint32Array, result: ChoreResult): void;
  meter: Meter;
}

/** The platform's threads, the calling one included. */
export interface Threads {
  count(): Promise<number>;
  run(chores: Chores): Promise<void>;
}

const ITEMS_AT_ONCE = 256;
/** In microseconds. An item that costs less than sending it to another thread is better done here. */
const SENDING_COST = 4;

export const ONE_THREAD: Threads = {
  count: async () => 1,
  async run({ chore, count, entriesOf, collect, meter }) {
    const doer = new ChoreDoer(meter);
    for (let first = 0; first < count; first += ITEMS_AT_ONCE) {
      const indices = Uint32Array.from({ length: Math.min(ITEMS_AT_ONCE, count - first) }, (_, at) => first + at);
      collect(indices, await doer.run(chore, entriesOfAll(indices, entriesOf)));
    }
  },
};

export function entriesOfAll(indices: Uint32Array, entriesOf: Chores['entriesOf']): RawEntry[] {
  const entries: RawEntry[] = [];
  for (const index of indices) for (const entry of entriesOf(index)) entries.push(entry);
  return entries;
}

/** An entry whose content is these bytes as they are. */
export function plainEntry(source: Source, offset = 0, size: number = source.size): RawEntry {
  return { name: '', source, offset, storedSize: size, size };
}

/** Runs a chore that compares, and returns in order the indices of the items that it did not prove the same. */
export async function unproved(chores: Omit<Chores, 'collect'>, threads: Threads = ONE_THREAD): Promise<number[]> {
  const left: number[] = [];
  let cost = 0;
  for (let index = 0; index < chores.count; index++) cost += chores.costOf(index);
  await (cost > chores.count * SENDING_COST ? threads : ONE_THREAD).run({
    ...chores,
    collect(indices, { lengths }) {
      for (let at = 0; at < indices.length; at++) if (lengths[at] === NOT_DONE) left.push(indices[at]);
    },
  });
  return left.sort((a, b) => a - b);
}

/** Does chores on the thread that it is on, and keeps its buffers from one batch to the next. */
export class ChoreDoer {
  private readonly meter: Pick<Meter, 'add'>;
  private readonly reader = new ContentReader();
  private readonly otherReader = new ContentReader();
  private readonly comparer = new StoredComparer();
  private packed = NO_BYTES;

  constructor(meter: Pick<Meter, 'add'>) {
    this.meter = meter;
  }

  run(chore: Chore, entries: readonly RawEntry[]): Promise<ChoreResult> {
    return chore.chore === 'pack'
      ? this.pack(chore.codec, chore.withOriginals, entries)
      : this.compare(chore.decodes, entries);
  }

  private async pack(spec: CodecSpec, withOriginals: boolean, entries: readonly RawEntry[]): Promise<ChoreResult> {
    // A codec that a program registered for itself is unknown on the other threads.
    const codec = codecs.find(spec.name) && (await codecs.load(spec.name));
    await Promise.all([codec?.loadEncoder?.(), loadHasher('crc32')]);
    const step = withOriginals ? 2 : 1;
    const lengths = new Int32Array(entries.length / step).fill(NOT_DONE);
    const crcs = new Uint32Array(lengths.length);
    let used = 0;
    for (let index = 0; codec?.encode && index < lengths.length; index++) {
      try {
        const content = this.reader.decode(entries[index * step]);
        const original = withOriginals ? this.otherReader.decode(entries[index * step + 1]) : undefined;
        const packed = codec.encode(content, spec, original?.length ? original : undefined);
        if (used + packed.length > this.packed.length)
          this.packed = concatBytes([this.packed.subarray(0, used), new Uint8Array(used + packed.length)]);
        this.packed.set(packed, used);
        used += packed.length;
        lengths[index] = packed.length;
        crcs[index] = checksumOfBytes(content, 'crc32') as number;
      } catch (error) {
        if (!(error instanceof GrafsError)) throw error;
      }
      const pause = this.meter.add(entries[index * step].size);
      if (pause) await pause;
    }
    return { lengths, crcs, bytes: this.packed.slice(0, used) };
  }

  private async compare(decodes: boolean, entries: readonly RawEntry[]): Promise<ChoreResult> {
    const lengths = new Int32Array(entries.length / 2).fill(NOT_DONE);
    for (let index = 0; index < lengths.length; index++) {
      const [entry, wanted] = [entries[index * 2], entries[index * 2 + 1]];
      try {
        const isSame = this.comparer.sameAtOnce(wanted, entry) || (decodes && this.sameAtOnce(entry, wanted));
        const pause = isSame && this.meter.add(entry.size);
        if (pause) await pause;
        if (isSame || (await this.same(entry, wanted, decodes))) lengths[index] = 0;
      } catch (error) {
        if (!(error instanceof GrafsError)) throw error;
      }
    }
    return { lengths, crcs: new Uint32Array(0), bytes: NO_BYTES };
  }

  /** For small new content. Waiting would cost it as much as the rest. */
  private sameAtOnce(entry: RawEntry, wanted: RawEntry): boolean {
    if (wanted.codec || wanted.cipher || wanted.parts) return false;
    const expected = this.otherReader.whole(wanted);
    const content = expected && this.reader.whole(entry);
    return content !== undefined && sameBytes(content, expected as Uint8Array);
  }

  private async same(entry: RawEntry, wanted: RawEntry, decodes: boolean): Promise<boolean> {
    if (await this.comparer.same(wanted, entry, this.meter)) return true;
    return decodes && sameChunks(this.reader.chunks(entry), this.otherReader.chunks(wanted), this.meter);
  }
}
