import type { Draft, Formula, Names, Stop } from '../layout.js';
import { findInlineNames, nameAt } from '../names.js';
import { type Column, range, sampleOf, slotsOf, spanOf, valueAt } from '../rows.js';
import { type Field, fieldsIn, type Range } from '../subject.js';
import { isUsualInName, nameBits, textAt } from '../text.js';
import { isAllOnes, overlapIn, pieceAt } from './entries.js';
import { type Explanation, explainStart, explainStop } from './explain.js';

/** Exactly which bytes are the table, and how a script finds them. */
export interface Extent {
  first: number;
  count: number;
  lead: number;
  range: Range;
  start: Explanation<Formula>;
  stop: Explanation<Stop>;
}

/** A count lies at most this far before the first row. */
const PRELUDE_BYTES = 24;
const NEAR_ROWS = 3;
const MOST_EXTRA_ROWS = 2 ** 16;

/** The fields that lie in neither the table nor an entry, and are stored as the table's numbers are. */
export function usableFields(draft: Draft, ranges: readonly Range[], [start, end]: Range): Field[] {
  const { subject } = draft;
  const { big } = ((draft.offset ?? draft.size) as Column).type;
  const usable: Field[] = [];
  for (const field of subject.fields) {
    const { region, at, type } = field;
    const isInData = subject.index === subject.data && (subject.isOneSpace || region === subject.index);
    const isInTable =
      (region === subject.table || subject.scrambling?.kind === 'xor') && at + type.bytes > start && at < end;
    if (isInTable || (isInData && overlapIn(ranges, at, at + type.bytes) >= 0)) continue;
    usable.push(type.big === big || type.bytes === 1 ? field : { ...field, doubt: field.doubt + 4 });
  }
  return usable;
}

/**
 * A search sees only the rows whose entries touch. This takes in the empty and lone ones at either end, and finds where a
 * row begins, by what the header's pointers and counts agree with.
 */
export function chooseExtent(draft: Draft, base: number, ranges: readonly Range[], namePointer?: Column): Extent {
  const { subject, rows, first: coreFirst, count: coreCount } = draft;
  const coreEnd = coreFirst + coreCount;
  const known = slotsOf(rows, [draft.offset, draft.size, draft.plainSize, draft.skip?.column, namePointer]);
  const [low, high] = spanOf(rows, known);
  const fields = usableFields(draft, ranges, [rows.start(coreFirst, low), rows.tail(coreEnd - 2) + high]);
  const isInTableSpace = ({ region }: Field): boolean => region === subject.table || subject.scrambling?.kind === 'xor';
  const pointers = fields
    .filter((field) => isInTableSpace(field) && field.type.bytes > 1 && field.value <= subject.table.size)
    .slice(0, 100);
  const [lowest, highest] = [-1, 1].map((step) => reach(draft, base, ranges, step));
  const names = rows.coding ? undefined : findInlineNames(rows, range(coreFirst, coreEnd), known);
  const counts = fields.filter(({ value }) => value > coreCount && value <= highest - lowest).slice(0, 6);
  const pointed = rows.coding
    ? []
    : pointers.map(({ value }) => Math.ceil((value - rows.position(0, low)) / rows.period));
  const firsts = [
    ...range(coreFirst - NEAR_ROWS, coreFirst + 2),
    ...pointed,
    lowest,
    ...counts.map(({ value }) => coreEnd - value),
    // Free slots may lie at both ends, between the count and the data.
    ...(rows.coding ? [] : counts.map(({ value }) => highest - value)),
  ];
  const isFlexible = draft.kind === 'pairs';
  const byValue = new Map<number, Field[]>();
  for (const field of fields) byValue.set(field.value, [...(byValue.get(field.value) ?? []), field]);

  // A further row whose entry fills a hole among the others belongs to them, whatever padding keeps it from touching.
  const fillsHole = (row: number): boolean => {
    const [offset, size] = (isFlexible && pieceAt(draft, row)) || [0, 0];
    const [start, end] = [offset + base, offset + base + size];
    const isNear = overlapIn(ranges, start - size / 2, end + size / 2) >= 0;
    const isInTable = subject.isOneSpace && start < rows.tail(coreEnd - 1) && end > rows.head(coreFirst);
    return size >= 64 && isNear && !isInTable && overlapIn(ranges, start, end) < 0;
  };
  const filledBits = (first: number, end: number): number =>
    5 * [...sampleOf(range(first, coreFirst), 4), ...sampleOf(range(coreEnd, end), 4)].filter(fillsHole).length;
  const isOfWords =
    !rows.coding && rows.period % 4 === 0 && known[0].bytes === 4 && rows.position(0, known[0].at) % 4 === 0;
  const misfits = edgeMisfits(draft, low, high);
  let chosen: (Extent & { merit: number }) | undefined;
  for (const first of [...new Set(firsts)]
    .filter((row) => row >= lowest && row <= coreFirst + Number(isFlexible))
    .slice(0, 12)) {
    const around: Range = [rows.start(first, high - rows.period) - PRELUDE_BYTES, rows.start(first, low)];
    const nearby = fieldsIn(subject.table, around, 'table', 0).filter(
      ({ value, type }) => value <= subject.table.size && type.big === (known[0] as Column).type.big,
    );
    const stated = [...counts, ...nearby.filter(({ type }) => type.bytes > 1)].map(({ value }) => first + value);
    const ends = [...new Set([...range(coreEnd - Number(isFlexible), coreEnd + NEAR_ROWS), highest, ...stated])]
      .filter((end) => end <= highest && end >= coreEnd - Number(isFlexible) && end - first >= 2)
      .slice(0, 10);
    for (let lead = low; lead >= high - rows.period; lead--) {
      const tableStart = rows.start(first, lead);
      if (tableStart < 0 || (subject.isOneSpace && overlapIn(ranges, tableStart, tableStart + 1) >= 0)) continue;
      const before = (field: Field): boolean => field.at + field.type.bytes <= tableStart;
      const start = explainStart(
        tableStart,
        // A count may happen to equal the header's length, and is then no pointer as well.
        pointers.filter((field) => (before(field) || field.from === 'end') && field.value !== coreCount),
        subject.table.size,
        base,
      );
      const prelude = nearby.filter((field) => before(field) && field.at >= tableStart - PRELUDE_BYTES);
      const fieldsWith = (value: number, tableEnd: number): Field[] => [
        ...(byValue.get(value) ?? []).filter(
          (field) => before(field) || (field.from === 'end' && field.at >= tableEnd) || field.region !== subject.table,
        ),
        ...prelude.filter((field) => field.value === value).map((field) => inPrelude(field, tableStart, start.way)),
      ];
      for (const end of ends) {
        const tableEnd = rows.end(end - 1, lead);
        if (!(tableEnd <= subject.table.size)) continue;
        if (subject.isOneSpace && overlapIn(ranges, tableEnd - 1, tableEnd) >= 0) continue;
        const tableRange: Range = [tableStart, tableEnd];
        const stop = stopOf(
          draft,
          base,
          ranges,
          { first, end, lead, tableRange, hasNames: names !== undefined },
          (value) => fieldsWith(value, tableEnd),
        );
        const merit =
          start.bits +
          stop.bits +
          meetingBits(draft, ranges, tableRange, names !== undefined) +
          edgeBits(draft, names, first, end, lead) +
          filledBits(first, end) +
          (lead === low ? 0.3 : 0) -
          misfits[low - lead] +
          (tableStart % 4 === 0 ? 0.2 : 0) -
          (isOfWords && (known[0].at - lead) % 4 !== 0 ? 4 : 0);
        if (!chosen || merit > chosen.merit)
          chosen = { first, count: end - first, lead, range: tableRange, start, stop, merit };
      }
    }
  }
  if (chosen) return chosen;
  const tableRange: Range = [rows.start(coreFirst, low), rows.end(coreEnd - 1, low)];
  const stop = stopOf(draft, base, ranges, { first: coreFirst, end: coreEnd, lead: low, tableRange }, () => []);
  const start = { ...explainStart(tableRange[0], [], 0), bits: -20 };
  return { first: coreFirst, count: coreCount, lead: low, range: tableRange, start, stop };
}

/** A field just before the table moves with it, unless the table itself is at a constant place. */
function inPrelude(field: Field, tableStart: number, start: Formula): Field {
  const distance = tableStart - field.at - field.type.bytes;
  const doubt = Math.log2(distance / 4 + 1) + Number(field.type.bytes === 2) + 3 * Number(field.type.bytes === 1);
  return {
    ...field,
    from: start.terms.length === 0 ? 'start' : 'table',
    doubt: doubt + (distance % 2) + (distance === 0 ? -2 : 0.1),
  };
}

/** The farthest row in one direction, or going forwards the one after it, up to which no row contradicts the entries. */
function reach(draft: Draft, base: number, ranges: readonly Range[], step: number): number {
  const { rows, subject } = draft;
  const edge = step < 0 ? draft.first : draft.first + draft.count;
  if (rows.coding ? draft.kind !== 'pairs' : draft.hasEndRow && step > 0) return edge;
  const placing = (draft.offset ?? draft.size) as Column;
  const keepsOrder = (row: number): boolean => {
    const [place, nearer] = [row, row - step].map((each) => valueAt(placing, each) * draft.offsetUnit + base);
    const least = subject.isOneSpace ? rows.tail(draft.first + draft.count) : 0;
    return (
      (place - nearer) * step > 0 && place >= Math.max(least, base + 1) && place < subject.data.size && nearer > base
    );
  };
  const fits = (row: number): boolean => {
    const at = rows.position(row, placing.at);
    if (!(at >= 0 && at < rows.region.size) || (subject.isOneSpace && overlapIn(ranges, at, at + 1) >= 0)) return false;
    // One column alone goes on only through free slots, and offsets that keep to their order.
    if (draft.kind === 'sizes') return valueAt(placing, row) === 0;
    if (draft.kind === 'offsets' && keepsOrder(row)) return true;
    if (draft.kind === 'offsets')
      return (
        isAllOnes(placing, valueAt(placing, row)) ||
        (Boolean(step > 0 || draft.isZeroFree) && valueAt(placing, row) === 0)
      );
    const [offset, size] = pieceAt(draft, row) ?? [0, 0];
    const [start, end] = [offset + base, offset + base + size];
    if (!(size >= 0 && end <= subject.data.size)) return false;
    const other = ranges[overlapIn(ranges, start, end)];
    const isClear =
      !other && !(subject.isOneSpace && start < rows.tail(draft.first + draft.count - 1) && (end > at || start < 16));
    return size === 0 || isClear || (other?.[0] === start && other[1] === end);
  };
  let extra = 0;
  while (extra < MOST_EXTRA_ROWS && fits(step < 0 ? edge - extra - 1 : edge + extra)) extra++;
  return edge + step * extra;
}

interface Choice {
  first: number;
  end: number;
  lead: number;
  tableRange: Range;
  hasNames?: boolean;
}

function stopOf(
  draft: Draft,
  base: number,
  ranges: readonly Range[],
  choice: Choice,
  fieldsWith: (value: number) => Field[],
): Explanation<Stop> {
  const { subject, rows, hasEndRow = false, offset } = draft;
  const { first, end, lead, tableRange } = choice;
  const tableEnd = tableRange[1];
  const room = ranges[0][0] - tableEnd - (hasEndRow ? rows.period : 0);
  const meetsData =
    subject.isOneSpace && offset !== undefined && base === 0 && room === 0 && !(hasEndRow && rows.coding);
  let blank: 'name' | 'numbers' | undefined;
  if (rows.coding) blank = isNameless(draft, tableEnd - lead) ? 'name' : undefined;
  else if (!hasEndRow && [draft.offset, draft.size].every((each) => !each || valueAt(each, end) === 0)) {
    const hasBlankInside = sampleOf(range(first, Math.min(end, first + 400)), 400).some((row) =>
      [offset, draft.size].every((each) => each?.rows !== rows || valueAt(each, row) === 0),
    );
    const isBlankRow =
      choice.hasNames && rows.region.byte(tableEnd) === 0 && rows.region.isFiller(tableEnd, tableEnd + rows.period);
    // A table behind the data has the rest of the file for its blank row.
    const hasRoom = room >= rows.period || !subject.isOneSpace || ranges[0][0] < tableRange[0];
    if (hasRoom) blank = !hasBlankInside ? 'numbers' : isBlankRow ? 'name' : undefined;
  }
  return explainStop(
    { count: end - first, range: tableRange, hasEndRow, regionSize: rows.region.size, blank, meetsData },
    fieldsWith,
  );
}

function isNameless({ rows }: Draft, head: number): boolean {
  const length = rows.coding?.length;
  return length ? rows.region.number(head + length.at, length.type) === 0 : rows.region.byte(head) === 0;
}

/** The table most likely ends where the data starts or the file ends, and starts where the data ends. */
function meetingBits(
  { subject, rows, hasEndRow, size, first }: Draft,
  ranges: readonly Range[],
  [start, tableEnd]: Range,
  hasNames: boolean,
): number {
  const end = tableEnd + (hasEndRow ? rows.period : 0);
  const nextArray = size && size.rows !== rows ? size.rows.head(first) : undefined;
  const endsWell = end === subject.table.size || end === nextArray || (subject.isOneSpace && end === ranges[0][0]);
  const startsWell = subject.isOneSpace ? start === ranges[ranges.length - 1][1] : start === 0;
  // A pool of names may follow at once. Its first is whole if the table ends in the right place.
  const text = rows.coding || hasNames ? '' : textAt(subject.table, end, 32);
  const textBits = nameBits(text) < 3 ? 0 : isUsualInName(subject.table.byte(end - 1)) ? -1.5 : 3.5;
  return 5 * Number(endsWell) + 4 * Number(startsWell) + textBits;
}

/** What taking in rows at the ends, or leaving some out, is worth. A row with a name belongs, and one without does not. */
function edgeBits(draft: Draft, names: Names | undefined, first: number, end: number, lead: number): number {
  const { rows } = draft;
  const coreEnd = draft.first + draft.count;
  const dropped = Math.max(first - draft.first, 0) + Math.max(coreEnd - end, 0);
  const added = Math.max(draft.first - first, 0) + Math.max(end - coreEnd, 0);
  if (rows.coding) return Math.min(added, 4) - 7 * dropped;
  // A header may have zeros where a row has its numbers, but a free slot has nothing else either.
  const start = rows.start(first, lead);
  const isEmpty = first < draft.first && draft.kind === 'pairs' && pieceAt(draft, first)?.every((each) => each === 0);
  const isHeader = isEmpty && rows.region.read(start, rows.period).filter((byte) => byte !== 0).length > 4;
  if (names?.kind !== 'fixed') return -1.2 * Math.log2(1 + added) - 4.5 * dropped - (isHeader ? 5 : 0);
  // The same field, a whole row further on or back, so that it lies in the row that starts at `lead`.
  const at = lead + ((((names.slot.at - lead) % rows.period) + rows.period) % rows.period);
  const moved = { ...names, slot: { ...names.slot, at } };
  const room = lead + rows.period - at;
  const merit = (row: number): number => {
    const name = nameAt(moved, row).trimEnd();
    return name.length > room ? -6 : Math.min(nameBits(name), 3) - 3;
  };
  const middle = draft.first + (draft.count >> 1);
  return (
    2 * (merit(first) + merit(end - 1)) +
    Math.min(merit(middle), 0) +
    Math.min(added, 4) / 2 -
    Math.log2(1 + added) / 2 -
    7 * dropped +
    (at === lead ? 0.5 : 0)
  );
}

/**
 * For each lead from `low` down, what counts against it: bytes that are the same in all the inner rows, but differ in
 * the first or last row if rows begin there.
 */
function edgeMisfits({ rows, first, count }: Draft, low: number, high: number): number[] {
  const inner = sampleOf(range(first + 1, first + count - 1), 12);
  const differs = (row: number, at: number): number => {
    const byteIn = (each: number): number => rows.region.byte(rows.position(each, at));
    return Number(
      inner.length >= 2 && byteIn(row) !== byteIn(inner[0]) && inner.every((each) => byteIn(each) === byteIn(inner[0])),
    );
  };
  const before = range(high - rows.period, low).map((at) => differs(first, at));
  const after = range(high, low + rows.period).map((at) => differs(first + count - 1, at));
  let total = after.reduce((sum, each) => sum + each, 0);
  const totals = [total];
  for (let index = before.length - 1; index >= 0; index--) {
    total += before[index] - after[index];
    totals.push(total);
  }
  return totals.map((bytes) => Math.min(1.5 * bytes, 4.5));
}
