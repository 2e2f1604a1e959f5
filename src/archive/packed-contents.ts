import type { CodecSpec } from '../codecs/index.js';
import type { Scratch, Source } from '../io/index.js';
import { NOT_DONE, plainEntry, type Threads } from './chores.js';
import type { RawEntry } from './entry.js';
import type { Meter } from './progress.js';

/** In microseconds, for deflate. Threads are added by the clock where a codec is slower. */
const COST = { entry: 20, byte: 0.03 };

export interface Packing {
  codec: CodecSpec;
  contents: readonly Source[];
  /** The start of the stream that each replaces. */
  originalOf?(index: number): RawEntry;
}

/** Contents that were compressed together, on all threads. They are kept by the batch, as there may be millions. */
export class PackedContents {
  private readonly batches: Source[] = [];
  private readonly batchOf: Uint32Array;
  private readonly starts: Uint32Array;
  private readonly lengths: Int32Array;
  private readonly crcs: Uint32Array;

  static async of(packing: Packing, threads: Threads, scratch: Scratch, meter: Meter): Promise<PackedContents> {
    const { codec, contents, originalOf } = packing;
    const packed = new PackedContents(contents.length);
    await threads.run({
      chore: { chore: 'pack', codec, withOriginals: originalOf !== undefined },
      count: contents.length,
      costOf: (index) => COST.entry + contents[index].size * COST.byte,
      entriesOf: (index) => [plainEntry(contents[index]), ...(originalOf ? [originalOf(index)] : [])],
      collect(indices, { lengths, crcs, bytes }) {
        const batch = packed.batches.push(scratch.keep(bytes)) - 1;
        let start = 0;
        indices.forEach((index, at) => {
          packed.batchOf[index] = batch;
          packed.starts[index] = start;
          packed.lengths[index] = lengths[at];
          packed.crcs[index] = crcs[at];
          start += Math.max(lengths[at], 0);
        });
      },
      meter,
    });
    return packed;
  }

  private constructor(count: number) {
    this.batchOf = new Uint32Array(count);
    this.starts = new Uint32Array(count);
    this.lengths = new Int32Array(count).fill(NOT_DONE);
    this.crcs = new Uint32Array(count);
  }

  /** Undefined where it could not be packed. */
  get(index: number, name: string): Source | undefined {
    const length = this.lengths[index];
    return length === NOT_DONE ? undefined : this.batches[this.batchOf[index]].slice(this.starts[index], length, name);
  }

  /** The CRC-32 of the content. */
  crcOf(index: number): number | undefined {
    return this.lengths[index] === NOT_DONE ? undefined : this.crcs[index];
  }
}
