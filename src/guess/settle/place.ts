import { alignUp } from '../../io/index.js';
import type { Draft } from '../layout.js';
import { best, type Column, range } from '../rows.js';
import type { Range } from '../subject.js';
import { chooseBase } from './base.js';
import { entriesOf, pieceAt, rangesOf } from './entries.js';

export interface Placed {
  draft: Draft;
  base: number;
  fitBits: number;
  ranges: Range[];
}

/** Finds the base. A row at either end that was only taken for one, such as a header's own pair of numbers, may have to go. */
export function place(rough: Draft): Placed | undefined {
  const found = withoutHeaderRows(withoutRowsInData(rough));
  const whole = placeAll(found);
  if (found.kind !== 'pairs' || found.count <= 2) return whole;
  const isEdgeTiny = (row: number): boolean =>
    (pieceAt(found, row)?.[1] ?? 0) < 256 && !endsAtAnother(found, row, Math.min(found.alignment, 16));
  if (whole && (whole.base === 0 || ![found.first, found.first + found.count - 1].some(isEdgeTiny))) return whole;
  const trimmed = [1, 0].flatMap(
    (front) => placeAll({ ...found, first: found.first + front, count: found.count - 1 }) ?? [],
  );
  return best(
    [...(whole ? [whole] : []), ...trimmed],
    (each) => each.fitBits + (each.base === 0 ? 7 : each === whole ? 6 : 0),
  );
}

/** Whether a row's entry ends where another starts, once that is rounded up. A header's numbers do not. */
function endsAtAnother(draft: Draft, row: number, alignment: number): boolean {
  const [offset, size] = pieceAt(draft, row) ?? [0, 0];
  const end = offset + alignUp(size, alignment);
  return (
    size >= 16 && range(draft.first, draft.first + draft.count).some((other) => pieceAt(draft, other)?.[0] === end)
  );
}

function placeAll(draft: Draft): Placed | undefined {
  const entries = entriesOf(draft);
  const ranges = rangesOf(entries);
  if (ranges.length === 0 || entries.sizes.some((size) => !Number.isFinite(size))) return undefined;
  const high = ranges.reduce((most, [, end]) => Math.max(most, end), 0);
  const base = chooseBase(draft, ranges, high);
  if (!base) return undefined;
  const moved = ranges.map(([start, end]): Range => [start + base.value, end + base.value]);
  const isZeroFree = base.value === 0 && draft.subject.isOneSpace && ranges[0][0] > draft.rows.head(draft.first);
  return { draft: { ...draft, isZeroFree }, base: base.value, fitBits: base.fitBits, ranges: moved };
}

/** The first entry's small numbers may pass for more rows. The table ends where the offsets before them say the data begins. */
function withoutRowsInData(draft: Draft): Draft {
  const { kind, subject, rows, first, count, offset } = draft;
  if (kind !== 'pairs' || !subject.isOneSpace || rows.coding) return draft;
  const half = first + (count >> 1);
  const starts = range(first, half).flatMap((row) => pieceAt(draft, row)?.[0] ?? []);
  const dataStart = starts.reduce(
    (least, start) => (start > rows.head(half) ? Math.min(least, start) : least),
    subject.data.size,
  );
  const end = Math.ceil((dataStart - rows.position(0, (offset as Column).at)) / rows.period);
  // Offsets from a base may lead into the table by chance, but then they start at 0.
  const isAbsolute = starts.filter((start) => start < dataStart).length <= 2 && !starts.includes(0);
  const extra = end >= first + count - 8 ? range(end, first + count) : [];
  const isLinked = extra.filter((row) => endsAtAnother(draft, row, draft.alignment)).length > extra.length / 2;
  return isAbsolute && extra.length > 0 && !isLinked ? { ...draft, count: end - first } : draft;
}

/** A header's small numbers may pass for the first rows. Their entries would lie in the header itself, apart from the rest. */
function withoutHeaderRows(draft: Draft): Draft {
  const { kind, subject, rows, first, count } = draft;
  if (kind !== 'pairs' || !subject.isOneSpace || count < 6) return draft;
  const tableEnd = rows.tail(first + count - 1);
  const startOf = (row: number): number => pieceAt(draft, row)?.[0] ?? tableEnd;
  const extra = range(0, 5).findIndex((index) => startOf(first + index) >= tableEnd);
  const isAbsolute = extra > 0 && startOf(first + extra) - tableEnd < 4 * rows.period && startOf(first) > 0;
  return isAbsolute ? { ...draft, first: first + extra, count: count - extra } : draft;
}
