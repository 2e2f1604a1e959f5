import type { RangeSet } from '../trace/range-set.js';

/** Ranges that lie closer than this are taken together, with the padding or the skipped fields between them. */
const WIDEST_GAP = 4096;

export interface Stretch {
  start: number;
  length: number;
}

/** The bytes of one file that some records or their data take up, as plain numbers. */
export class Coverage {
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];

  add(start: number, length: number): void {
    if (length === 0) return;
    const last = this.ends.length - 1;
    if (this.ends[last] === start) this.ends[last] += length;
    else {
      this.starts.push(start);
      this.ends.push(start + length);
    }
  }

  /** As few stretches as hold all the ranges. None bridges a gap in which something `known` lies. */
  stretches(known: RangeSet): Stretch[] {
    const [starts, ends] = [this.starts, this.ends].map((list) => Float64Array.from(list).sort());
    const stretches: Stretch[] = [];
    for (let first = 0, at = 0; at < starts.length; at++) {
      const gap = (starts[at + 1] ?? Number.POSITIVE_INFINITY) - ends[at];
      if (gap <= 0 || (gap <= WIDEST_GAP && !known.overlaps(ends[at], gap))) continue;
      stretches.push({ start: starts[first], length: ends[at] - starts[first] });
      first = at + 1;
    }
    return stretches;
  }
}
