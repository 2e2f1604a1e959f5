import { JoinedSource, lastAtOrBelow, MemorySource, type Source } from '../../../io/index.js';
import type { Scrambling } from '../../runtime/scrambling.js';
import { Rekeyed } from '../layout/assemble.js';
import { type AddressSpace, endOf, type Range } from '../trace/trace.js';

/** Leads from the offsets of some old bytes to where they were written. */
export class OffsetMap {
  private readonly olds: number[] = [];
  private readonly runs: { start: number; length: number }[] = [];

  /** From the old offset `from` on, `length` bytes were written at `start`. */
  add(from: number, start: number, length: number): void {
    this.olds.push(from);
    this.runs.push({ start, length });
  }

  /** A byte that is gone leads to where its run now ends. */
  at(offset: number): number {
    const index = Math.max(lastAtOrBelow(this.olds, offset), 0);
    const { start, length } = this.runs[index] ?? { start: 0, length: 0 };
    return start + Math.min(Math.max(offset - this.olds[index], 0) || 0, length);
  }
}

/** Writes a new file from front to back, out of ranges of the old one and new bytes. */
export class Splicer {
  size = 0;
  private readonly space: AddressSpace;
  private readonly pieces: Source[] = [];
  /** The ranges under a FileXor or FileRot key that stays in step with the file, in order. */
  private readonly keyed: Range[];
  private readonly keyedStarts: number[];

  constructor(space: AddressSpace, keyed: Range[]) {
    this.space = space;
    this.keyed = keyed;
    this.keyedStarts = keyed.map(({ start }) => start);
  }

  copy(from: number, to: number, map: OffsetMap): void {
    map.add(from, this.size, Math.max(to - from, 0));
    for (let at = from, index = Math.max(lastAtOrBelow(this.keyedStarts, from), 0); at < to; ) {
      const range = this.keyed[index];
      const isKeyed = range !== undefined && range.start <= at;
      const end = Math.min(isKeyed ? endOf(range) : (range?.start ?? to), to);
      if (isKeyed) index++;
      if (end <= at) continue;
      const slice = this.space.content.slice(at, end - at);
      const keys = isKeyed && at !== this.size ? (range.keys as Scrambling) : undefined;
      this.push(
        keys
          ? new Rekeyed(slice, [
              [keys, 'decrypt', at],
              [keys, 'encrypt', this.size],
            ])
          : slice,
      );
      at = end;
    }
  }

  /** Writes plain bytes in place of those at the old offset `at`, under the keys that were on there. */
  write(content: Source, at: number, keys: Scrambling | undefined): void {
    const range = this.keyed[lastAtOrBelow(this.keyedStarts, at)];
    const position = range && at < endOf(range) ? this.size : at;
    this.push(keys ? new Rekeyed(content, [[keys, 'encrypt', position]]) : content);
  }

  pad(length: number, filler = 0): void {
    if (length > 0) this.push(new MemorySource(new Uint8Array(length).fill(filler)));
  }

  finish(): Source {
    return new JoinedSource(this.space.content.name, this.pieces);
  }

  private push(content: Source): void {
    this.pieces.push(content);
    this.size += content.size;
  }
}
