import { alignUp } from '../../io/index.js';
import type { Draft, Entries, Flag } from '../layout.js';
import { type Column, sampleOf, valueAt } from '../rows.js';
import type { Range } from '../subject.js';

export function hasFlag({ column: flags, mask, isSet }: Flag, row: number): boolean {
  return ((valueAt(flags, row) & mask) !== 0) === isSet;
}

export function isAllOnes({ type }: Column, value: number): boolean {
  return value === (type.mask || 2 ** (8 * type.bytes) - 1);
}

export function sizeAt(sizes: Column, plainSizes: Column | undefined, row: number): number {
  const size = valueAt(sizes, row);
  return plainSizes && (size === 0 || isAllOnes(sizes, size)) ? valueAt(plainSizes, row) : size;
}

/** Where a row of offsets and sizes puts its entry, before the base is added. Undefined for a row that is not in use. */
export function pieceAt(draft: Draft, row: number): [offset: number, size: number] | undefined {
  const [offsets, sizes] = [draft.offset as Column, draft.size as Column];
  const [offset, size] = [valueAt(offsets, row), sizeAt(sizes, draft.plainSize, row)];
  if (isAllOnes(offsets, offset) || (draft.skip && hasFlag(draft.skip, row))) return undefined;
  const start = offset * draft.offsetUnit;
  return [
    start,
    draft.sizeIsEnd ? (size + Number(draft.isEndInclusive)) * draft.offsetUnit - start : size * draft.sizeUnit,
  ];
}

/** The entries of a table, with no base. Where there are only offsets and no end row, the last entry is empty. */
export function entriesOf(draft: Draft): Entries {
  const { kind, first, count } = draft;
  const entries: Entries = { rows: [], offsets: [], sizes: [] };
  const add = (row: number, offset: number, size: number): void => {
    entries.rows.push(row);
    entries.offsets.push(offset);
    entries.sizes.push(size);
  };
  let next = 0;
  for (let row = first; row < first + count; row++) {
    if (kind === 'pairs') {
      const piece = pieceAt(draft, row);
      if (piece) add(row, piece[0], piece[1]);
    } else if (kind === 'sizes') {
      const size = valueAt(draft.size as Column, row);
      add(row, next, size);
      next += alignUp(size, draft.alignment);
    } else {
      const offset = valueAt(draft.offset as Column, row);
      const isHole = (offset === 0 && (row > first || draft.isZeroFree)) || isAllOnes(draft.offset as Column, offset);
      if (!isHole) add(row, offset * draft.offsetUnit, 0);
    }
  }
  if (kind !== 'offsets') return entries;
  const { offsets } = entries;
  const end = draft.hasEndRow ? valueAt(draft.offset as Column, first + count) * draft.offsetUnit : offsets.at(-1);
  return { ...entries, sizes: offsets.map((offset, index) => (offsets[index + 1] ?? end) - offset) };
}

export function shifted(entries: Entries, base: number): Entries {
  return { ...entries, offsets: entries.offsets.map((offset) => offset + base) };
}

/** The distinct ranges that entries take, in order. */
export function rangesOf({ offsets, sizes }: Entries): Range[] {
  const ranges = offsets.flatMap((offset, index): Range[] =>
    sizes[index] > 0 ? [[offset, offset + sizes[index]]] : [],
  );
  ranges.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return ranges.filter(([start, end], index) => start !== ranges[index - 1]?.[0] || end !== ranges[index - 1][1]);
}

/** The median length of a sample of some ranges. */
export function usualSizeOf(ranges: readonly Range[]): number {
  const sizes = sampleOf(ranges, 24).map(([start, end]) => end - start);
  return sizes.sort((a, b) => a - b)[sizes.length >> 1];
}

/** The index of the one among ordered ranges that reaches into another, or -1. */
export function overlapIn(ranges: readonly Range[], start: number, end: number): number {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ranges[middle][1] <= start) low = middle + 1;
    else high = middle;
  }
  return low < ranges.length && ranges[low][0] < end ? low : -1;
}

/** What ranges leave of a file. */
export function leftovers(ranges: readonly Range[], size: number): Range[] {
  const left: Range[] = [];
  let reached = 0;
  for (const [start, end] of [...ranges, [size, size]].sort((a, b) => a[0] - b[0])) {
    if (start > reached) left.push([reached, start]);
    reached = Math.max(reached, end);
  }
  return left;
}
