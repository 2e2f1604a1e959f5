import { indexOfBytes } from '#platform/bytes';
import { concatBytes, copyOf, NO_BYTES } from '../../io/index.js';

/** Looks for any of several byte strings in content that arrives in chunks. */
export class ByteSearch {
  isFound = false;
  private readonly needles: readonly Uint8Array[];
  private readonly overlap: number;
  private tail = NO_BYTES;

  constructor(needles: readonly Uint8Array[]) {
    this.needles = needles;
    this.overlap = Math.max(...needles.map((needle) => needle.length), 1) - 1;
  }

  add(chunk: Uint8Array): void {
    if (this.isFound) return;
    const seam = this.tail.length > 0 ? concatBytes([this.tail, chunk.subarray(0, this.overlap)]) : undefined;
    this.isFound = this.needles.some(
      (needle) => indexOfBytes(chunk, needle) >= 0 || (seam && indexOfBytes(seam, needle) >= 0),
    );
    const recent = seam && chunk.length < this.overlap ? seam : chunk;
    this.tail = copyOf(recent.subarray(Math.max(recent.length - this.overlap, 0)));
  }
}
