import { lastAtOrBelow } from '../../../io/index.js';
import { byStart, endOf } from './trace.js';

/** A fixed set of byte ranges, which may overlap. */
export class RangeSet {
  private readonly starts: number[] = [];
  /** The furthest end of the ranges up to each index. */
  private readonly ends: number[] = [];

  constructor(ranges: readonly { start: number; length: number }[]) {
    for (const range of ranges.toSorted(byStart)) {
      if (range.length === 0) continue;
      this.starts.push(range.start);
      this.ends.push(Math.max(this.ends.at(-1) ?? 0, endOf(range)));
    }
  }

  overlaps(start: number, length: number): boolean {
    return this.ends[lastAtOrBelow(this.starts, start + length - 1)] > start;
  }

  contains(start: number, length: number): boolean {
    return this.ends[lastAtOrBelow(this.starts, start)] >= start + length;
  }

  /** How many bytes from `offset` on lie in no range, up to the offset `limit`. */
  freeAfter(offset: number, limit: number): number {
    if (this.overlaps(offset, 1)) return 0;
    return Math.max(Math.min(this.starts[lastAtOrBelow(this.starts, offset) + 1] ?? limit, limit) - offset, 0);
  }

  /** How many bytes right before `offset` lie in no range. */
  freeBefore(offset: number): number {
    return Math.max(offset - (this.ends[lastAtOrBelow(this.starts, offset - 1)] ?? 0), 0);
  }
}
