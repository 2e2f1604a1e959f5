import type { Region } from '../region.js';
import { range } from '../rows.js';

const LONGEST_ROW = 2200;
const MOST_ONSETS = 96;
const MOST_PERIODS = 4;
const LONGEST_SHORT_ROW = 40;

/**
 * The likeliest sizes of the rows that start near a place. A field begins after the zeros or spaces of the one before,
 * so the distances between such onsets repeat.
 */
export function measuredRowBytes(region: Region, start: number): number[] {
  const bytes = region.read(start, 8 * LONGEST_ROW);
  const isFiller = (at: number): boolean => bytes[at] === 0 || (bytes[at] === 0x20 && bytes[at - 1] === 0x20);
  const onsets: number[] = [];
  // Wide letters alternate with zeros, and are one field all the same.
  const continues = (at: number): boolean =>
    bytes[at - 2] >= 0x2e && bytes[at] >= 0x2e && bytes[at + 1] === 0 && bytes[at - 3] === 0;
  for (let at = 1; at < bytes.length && onsets.length < MOST_ONSETS; at++)
    if (isFiller(at - 1) && !isFiller(at) && !continues(at)) onsets.push(at);
  const isOnset = new Set(onsets);
  const votes = new Map<number, number>();
  for (const [index, from] of onsets.entries()) {
    for (const to of onsets.slice(index + 1)) {
      const period = to - from;
      if (period > LONGEST_ROW) break;
      // What lies first is the likeliest to be the table, and what follows it may have a rhythm of its own.
      if (period > 2 && isOnset.has(to + period)) votes.set(period, (votes.get(period) ?? 0) + 1 / (1 + index / 16));
    }
  }
  region.effort.spent += onsets.length ** 2;
  const ranked = [...votes].filter(([, count]) => count > 1).sort((a, b) => b[1] - a[1]);
  const periods = [shortPeriodOf(bytes)];
  for (const [period] of ranked)
    if (periods.length < MOST_PERIODS && !periods.slice(1).some((each) => each > 8 && period % each === 0))
      periods.push(period);
  return periods;
}

/** Short rows may have no zeros, but the high bytes of their numbers repeat. */
function shortPeriodOf(bytes: Uint8Array): number {
  const head = bytes.subarray(0, 200);
  const repeats = range(2, LONGEST_SHORT_ROW).map((lag) => head.filter((byte, at) => byte === bytes[at + lag]).length);
  return 2 + repeats.findIndex((count) => count >= Math.max(...repeats) * 0.9);
}
