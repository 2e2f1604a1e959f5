import { sameBytes } from '#platform/bytes';
import { CHUNK_BYTES, equalBytes, NO_BYTES } from '../io/index.js';
import { sameChecksum } from './algorithms.js';
import type { Extent, RawEntry } from './entry.js';
import type { Meter } from './progress.js';

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Whether two streams hold the same bytes, however they are cut. Equal ones are read to their ends. */
export async function sameChunks(left: Chunks, right: Chunks, meter?: Pick<Meter, 'add'>): Promise<boolean> {
  const others = Symbol.asyncIterator in right ? right[Symbol.asyncIterator]() : right[Symbol.iterator]();
  let pending = NO_BYTES;
  const refill = async (): Promise<boolean> => {
    while (pending.length === 0) {
      const next = await others.next();
      if (next.done) return false;
      pending = next.value;
    }
    return true;
  };
  try {
    for await (const chunk of left) {
      for (let at = 0; at < chunk.length; ) {
        if (!(await refill())) return false;
        const count = Math.min(chunk.length - at, pending.length);
        if (!sameBytes(chunk.subarray(at, at + count), pending.subarray(0, count))) return false;
        pending = pending.subarray(count);
        at += count;
      }
      await meter?.add(chunk.length);
    }
    return !(await refill());
  } finally {
    await others.return?.();
  }
}

/** Proves two entries equal without decoding them: the same recipe over the same stored bytes. */
export class StoredComparer {
  /** Small enough for both buffers to stay in the processor's cache. */
  private readonly left = new Uint8Array(CHUNK_BYTES / 4);
  private readonly right = new Uint8Array(CHUNK_BYTES / 4);
  private lastEqual?: [Extent, Extent];

  /** Like `same`, but only for a small entry in one piece, which waiting would cost as much as the rest. */
  sameAtOnce(left: RawEntry, right: RawEntry): boolean {
    left.locate?.();
    right.locate?.();
    if (left.parts || right.parts || left.window || left.storedSize > this.left.length) return false;
    const isAlike = left.damage === right.damage && sameRecipe(left, right) && sameSums(left, right);
    return isAlike && (left.storedSize === 0 || this.sameRun(left, right, 0, left.storedSize));
  }

  /** False means only that the entries must be decoded to tell. */
  async same(left: RawEntry, right: RawEntry, meter: Pick<Meter, 'add'>): Promise<boolean> {
    left.locate?.();
    right.locate?.();
    if (left.damage !== right.damage || !sameSums(left, right)) return false;
    const leftParts = left.parts ?? [left];
    const rightParts = right.parts ?? [right];
    if (leftParts.length !== rightParts.length) return false;
    for (let index = 0; index < leftParts.length; index++) {
      const one = leftParts[index];
      const other = rightParts[index];
      if (!sameRecipe(one, other)) return false;
      if (this.lastEqual && samePlace(this.lastEqual[0], one) && samePlace(this.lastEqual[1], other)) continue;
      for (let done = 0; done < one.storedSize; done += this.left.length) {
        const count = Math.min(this.left.length, one.storedSize - done);
        if (!this.sameRun(one, other, done, count)) return false;
        const pause = meter.add((count * one.size) / one.storedSize);
        if (pause) await pause;
      }
      if (one.window) this.lastEqual = [one, other];
    }
    return true;
  }

  private sameRun(one: Extent, other: Extent, start: number, count: number): boolean {
    if (!one.source.has(one.offset + start, count) || !other.source.has(other.offset + start, count)) return false;
    const left = this.left.subarray(0, count);
    const right = this.right.subarray(0, count);
    one.source.readInto(left, one.offset + start);
    other.source.readInto(right, other.offset + start);
    return sameBytes(left, right);
  }
}

function samePlace(one: Extent, other: Extent): boolean {
  return one.source === other.source && one.offset === other.offset && one.storedSize === other.storedSize;
}

function sameSums({ checksum: one }: RawEntry, { checksum: other }: RawEntry): boolean {
  return one && other ? sameChecksum(one.value, other.value) : one === other;
}

export function sameRecipe(one: Extent, other: Extent): boolean {
  return (
    one.size === other.size &&
    one.storedSize === other.storedSize &&
    sameFields(one.cipher, other.cipher) &&
    sameFields(one.codec, other.codec) &&
    sameFields(one.window, other.window)
  );
}

export function sameFields<Spec extends object>(one: Spec | undefined, other: Spec | undefined): boolean {
  if (one === other) return true;
  if (!one || !other) return false;
  return (Object.keys({ ...one, ...other }) as (keyof Spec)[]).every((key) => {
    const [left, right] = [one[key], other[key]];
    return left instanceof Uint8Array && right instanceof Uint8Array ? equalBytes(left, right) : left === right;
  });
}
