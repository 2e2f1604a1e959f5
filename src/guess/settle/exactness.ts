import type { Draft } from '../layout.js';
import type { Range } from '../subject.js';
import { SNUG_BITS } from '../thresholds.js';
import { leftovers, usualSizeOf } from './entries.js';
import type { Extent } from './extent.js';

export const SHORT_HEADER_BYTES = 128;
const SHORT_FOOTER_BYTES = 32;

/** Whether something says where the rows end, and they and the ranges that are `taken` are the whole file. */
export function accountsForFile(
  draft: Draft,
  { range: table, stop }: Extent,
  fitBits: number,
  taken: Range[],
): boolean {
  const { subject, rows, count, offset, size } = draft;
  const fillsIndex = !subject.isOneSpace && table[0] <= 16 && subject.table.size - table[1] <= rows.period;
  // Many wide sizes that add up to the very byte need no count.
  const [dataStart, dataEnd] = [taken.find(([start]) => start >= table[1])?.[0], taken.at(-1)?.[1]];
  const addsUp = draft.kind === 'sizes' && count >= 12 && dataStart === table[1] && dataEnd === subject.data.size;
  const isBounded = (addsUp && size?.bytes === 4) || stop.bits >= 5 || stop.way.kind === 'first-data' || fillsIndex;
  // Narrow numbers fit any file roughly, so they must be many and fit to the byte.
  const isTelling = [offset, size].every((each) => !each || each.bytes >= 4) || (count >= 16 && fitBits > SNUG_BITS);
  return isBounded && isTelling && leavesNothing(draft, taken, table);
}

/** What that is worth. Many entries, and large ones, meet the file's bounds by chance less often. */
export function exactnessBits(ranges: readonly Range[], fitBits: number): number {
  return 7 + largenessBits(ranges) + (fitBits >= SNUG_BITS ? Math.min(ranges.length / 2, 8) : 0);
}

export function largenessBits(ranges: readonly Range[]): number {
  return Math.min(Math.max(Math.log2(usualSizeOf(ranges) / 1024), 0), 6);
}

/** Whether the entries leave nothing of the file but the table, a short header or footer, and padding. */
function leavesNothing(
  { subject, kind, alignment, count, hasEndRow, rows }: Draft,
  taken: Range[],
  table: Range,
): boolean {
  const { data } = subject;
  const isExplained = ([start, end]: Range): boolean => {
    if (start === 0 || (end === data.size && subject.isOneSpace))
      return (
        end - start <= (start === 0 ? SHORT_HEADER_BYTES : SHORT_FOOTER_BYTES) ||
        data.isFiller(start || SHORT_HEADER_BYTES, end)
      );
    // A count may come before the rows, and an end or free slots after them.
    return (
      (start === table[1] && data.isFiller(start + rows.period, end - 1)) ||
      end - start <= 8 + rows.period * Number(hasEndRow ?? false) ||
      (end - start < alignment + 8 + rows.period && data.isFiller(start + 4, end - 8))
    );
  };
  const gaps = leftovers(taken, data.size);
  const odd = gaps.filter(
    ([start, end]) => end - start >= alignment || (end - start >= 4 && !data.isFiller(start, end)),
  );
  return (kind !== 'offsets' || count >= 4) && odd.length <= 3 && odd.every(isExplained);
}
