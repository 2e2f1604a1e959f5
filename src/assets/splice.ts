import { concatBytes, NO_BYTES, record, u32 } from '../io/index.js';

const Word = record({ value: u32 });

export function uint32Bytes(value: number): Uint8Array {
  return Word.encode({ value });
}

interface Patch {
  start: number;
  end: number;
  bytes: Uint8Array;
}

/** Edits a file in memory by replacing ranges that do not overlap. Every offset passed in is the old file's. */
export class Splicer {
  private readonly original: Uint8Array;
  private readonly patches: Patch[] = [];

  constructor(original: Uint8Array) {
    this.original = original;
  }

  replace(start: number, end: number, ...parts: Uint8Array[]): void {
    this.patches.push({ start, end, bytes: parts.length === 1 ? parts[0] : concatBytes(parts) });
  }

  insert(at: number, ...parts: Uint8Array[]): void {
    this.replace(at, at, ...parts);
  }

  setUint32(at: number, value: number): void {
    this.replace(at, at + Word.size, uint32Bytes(value));
  }

  /** Returns a function that says where an old offset lies after the edits made so far. */
  mover(): (offset: number) => number {
    const patches = this.sorted();
    const growth = [0];
    for (const { start, end, bytes } of patches) growth.push(growth[growth.length - 1] + bytes.length - (end - start));
    const ends = patches.map(({ end }) => end);
    return (offset) => offset + growth[countUpTo(ends, offset)];
  }

  finish(): Uint8Array {
    const parts: Uint8Array[] = [];
    let copied = 0;
    for (const { start, end, bytes } of this.sorted()) {
      parts.push(start > copied ? this.original.subarray(copied, start) : NO_BYTES, bytes);
      copied = Math.max(copied, end);
    }
    return concatBytes([...parts, this.original.subarray(copied)]);
  }

  private sorted(): Patch[] {
    return this.patches.sort((a, b) => a.start - b.start || a.end - b.end);
  }
}

/** How many of the rising `values` are at most `limit`. */
export function countUpTo(values: readonly number[], limit: number): number {
  let low = 0;
  for (let high = values.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
