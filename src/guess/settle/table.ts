import { alignUp } from '../../io/index.js';
import {
  type Clue,
  constant,
  type Draft,
  type Entries,
  type Formula,
  type Layout,
  type Names,
  totalBits,
} from '../layout.js';
import { findInlineNames, nameAt } from '../names.js';
import { type Column, type Rows, range, sampleOf, slotsOf, valueAt } from '../rows.js';
import { endInBlankRow } from '../search/lone-columns.js';
import { type Field, fieldsIn, type Range } from '../subject.js';
import { chooseBase } from './base.js';
import { areFileNames, contentClues, coverageOf, nameClue } from './clues.js';
import { entriesOf, leftovers, pieceAt, rangesOf, shifted } from './entries.js';
import { explainPlace, explainStart } from './explain.js';
import { chooseExtent, type Extent, usableFields } from './extent.js';
import { findSeparateNames, pointerInOwnRow } from './name-tables.js';
import { oddnessOf } from './oddness.js';

const SHORT_HEADER_BYTES = 128;

/** Turns a draft of a table into a whole hypothesis, with its evidence. Undefined if its entries fit nowhere. */
export function settleTable(found: Draft, namePointer?: Column): Layout | undefined {
  const placed = overlapsNameLength(found) ? undefined : place(found);
  if (!placed) return undefined;
  const { base, fitBits } = placed;
  const extent = chooseExtent(placed.draft, base, placed.ranges, namePointer);
  const draft = { ...placed.draft, first: extent.first, count: extent.count };
  const { subject, rows } = draft;
  const { lead, range: tableRange } = extent;
  const entries = shifted(entriesOf(draft), base);
  const dataEnd = closeLastEntry(draft, entries, extent);
  const roundsTo = roundOffsets(draft, entries);
  const ranges = rangesOf(entries);
  if (ranges.length < 2 || entries.sizes.some((size) => !(size >= 0))) return undefined;

  const taken = [tableRange, ...(subject.isOneSpace ? ranges : [])];
  const names =
    ownNames(draft, lead, entries) ?? findSeparateNames(draft, lead, entries.rows, leftovers(taken, rows.region.size));
  const truePointer =
    names?.kind === 'pool' && !namePointer && !draft.skip ? pointerInOwnRow(names, entries.rows) : undefined;
  const turned = truePointer && settleTable(found, truePointer);
  if (turned?.names) return turned;
  const fields = usableFields(draft, ranges, tableRange);
  const afterTable = fieldsIn(subject.table, [tableRange[1], tableRange[1] + 8], 'tableEnd', tableRange[1]);
  const places = placesOf(draft, names, tableRange, [...fields, ...afterTable]);
  const baseFormula = explainPlace(
    base,
    fields,
    subject.data.size,
    subject.isOneSpace ? tableRange : undefined,
    draft.count,
  );
  // Rows that nothing points to or counts, and whose data meets nothing, are some file's own numbers.
  const isAdrift = extent.start.bits < 0 && extent.stop.bits <= 3 && fitBits < 16;
  // Offsets alone cut up any file, so something must lead to them.
  if (draft.kind === 'offsets' && extent.start.bits < 0 && extent.stop.bits <= 3) return undefined;
  const oddness = oddnessOf(draft, { lead, base, names, entries });
  const isExact = oddness <= 1.5 && extent.stop.bits >= 5 && leavesNothing(draft, ranges, tableRange);
  const content = contentClues(subject.data, ranges, base > 0 && base < 64 && ranges[0][0] > base);
  // Compiled code is full of numbers and strings that fit some table, so something must also speak of files.
  const meetsBothEnds = base === 0 && extent.stop.way.kind === 'first-data' && fitBits >= 20;
  const isOfFiles =
    isExact || meetsBothEnds || totalBits({ clues: content }) >= 8 || areFileNames(names, rows, entries.rows);
  const clues: Clue[] = [
    { bits: isOfFiles ? 0 : -25 },
    { bits: draft.chainBits * (isAdrift ? 0.25 : 1), text: chainText(draft, ranges) },
    { bits: fitBits },
    {
      bits: Math.min(extent.start.bits, 12),
      isOfRows: true,
      text: extent.start.way.terms.length > 0 ? "a field gives the table's place" : undefined,
    },
    {
      bits: extent.stop.bits,
      isOfRows: true,
      text:
        extent.stop.bits > 3
          ? `a field gives the table's ${extent.stop.way.kind === 'count' ? 'count' : 'size'}`
          : undefined,
    },
    ...content,
    nameClue(names, entries.rows),
    { bits: -oddness - (extent.stop.bits <= 0 && draft.count < 8 ? 8 : 0) },
    { bits: isExact ? 7 : 0 },
  ];
  return {
    ...draft,
    lead,
    tableRange,
    start: extent.start.way,
    stop: extent.stop.way,
    base,
    baseFormula,
    roundsTo,
    dataEnd,
    entries: withoutUnused(draft, entries, names),
    names,
    places,
    stream: streamOf(draft, fields),
    coverage: coverageOf(draft, ranges, tableRange, names),
    clues,
  };
}

function overlapsNameLength({ rows, offset, size }: Draft): boolean {
  const length = rows.coding?.length;
  const overlaps = (each?: Column): boolean =>
    Boolean(
      length && each?.rows === rows && each.at < length.at + length.type.bytes && length.at < each.at + each.bytes,
    );
  return overlaps(offset) || overlaps(size);
}

/** Finds the base. A row at either end that was only taken for one, such as a header's own pair of numbers, may have to go. */
function place(rough: Draft): { draft: Draft; base: number; fitBits: number; ranges: Range[] } | undefined {
  const found = withoutHeaderRows(withoutRowsInData(rough));
  const trims =
    found.kind === 'pairs' && found.count > 2
      ? [
          [0, 0],
          [1, 0],
          [0, 1],
        ]
      : [[0, 0]];
  for (const [front, back] of trims) {
    const draft = { ...found, first: found.first + front, count: found.count - front - back };
    const entries = entriesOf(draft);
    const ranges = rangesOf(entries);
    if (ranges.length === 0 || entries.sizes.some((size) => !Number.isFinite(size))) continue;
    const base = chooseBase(
      draft,
      ranges,
      ranges.reduce((high, [, end]) => Math.max(high, end), 0),
    );
    if (!base) continue;
    const moved = ranges.map(([start, end]): Range => [start + base.value, end + base.value]);
    return { draft, base: base.value, fitBits: base.fitBits, ranges: moved };
  }
  return undefined;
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
  return isAbsolute && end < first + count && end >= first + count - 8 ? { ...draft, count: end - first } : draft;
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

/** With no end row, the last entry runs to the table if that follows, or else to the end of the file. */
function closeLastEntry(
  { kind, hasEndRow, subject, offset, first, count }: Draft,
  { offsets, sizes }: Entries,
  { range: table, start }: Extent,
): Formula | undefined {
  if (kind !== 'offsets' || hasEndRow) return undefined;
  const last = offsets.length - 1;
  if (!subject.isOneSpace || offsets[last] >= table[1]) {
    const stated = endInBlankRow(offset as Column, first + count);
    const end = stated >= offsets[last] && stated <= subject.data.size ? stated : subject.data.size;
    sizes[last] = end - offsets[last];
    return { terms: [{ of: 'fileSize', times: 1 }], add: end - subject.data.size };
  }
  const prelude = start.way.terms.length === 1 && start.way.add <= 8 ? start.way.add : 0;
  sizes[last] = table[0] - prelude - offsets[last];
  return { terms: [{ of: 'table', times: 1 }], add: -prelude };
}

/** Some tables store where each entry ends, and the next starts at the following multiple of the alignment. */
function roundOffsets({ kind, subject }: Draft, { offsets, sizes }: Entries): number | undefined {
  if (kind !== 'offsets') return undefined;
  const { data } = subject;
  const sample = sampleOf(
    offsets.filter((_, index) => sizes[index] > 0),
    24,
  );
  const step = [2048, 512, 64, 32, 16].find((each) => {
    const padded = sample.filter((offset) => offset % each !== 0);
    const isPadded = (offset: number): boolean =>
      data.byte(offset) === 0 && data.isFiller(offset, alignUp(offset, each));
    const starts = sample.filter((offset) => data.byte(alignUp(offset, each)) !== 0);
    return padded.length >= 2 && padded.every(isPadded) && starts.length > sample.length * 0.7;
  });
  for (let index = 0; step && index < offsets.length; index++) {
    const padding = Math.min(alignUp(offsets[index], step) - offsets[index], sizes[index]);
    offsets[index] += padding;
    sizes[index] -= padding;
  }
  return step;
}

function ownNames({ rows, offset, size, skip }: Draft, lead: number, entries: Entries): Names | undefined {
  if (rows.coding) return { kind: 'varying', rows };
  const filled = entries.rows.filter((_, index) => entries.sizes[index] > 0);
  return findInlineNames(rows, filled, slotsOf(rows, [offset, size, skip?.column]), [lead, lead + rows.period]);
}

/** A row with no offset, size or name is a free slot. */
function withoutUnused({ kind, offset }: Draft, entries: Entries, names: Names | undefined): Entries {
  if (kind !== 'pairs') return entries;
  const hasName = (row: number): boolean =>
    (names?.kind === 'fixed' || names?.kind === 'varying') && nameAt(names, row) !== '';
  const isUsed = entries.rows.map(
    (row, index) => entries.sizes[index] > 0 || valueAt(offset as Column, row) !== 0 || hasName(row),
  );
  const used = (numbers: number[]): number[] => numbers.filter((_, index) => isUsed[index]);
  return { rows: used(entries.rows), offsets: used(entries.offsets), sizes: used(entries.sizes) };
}

function placesOf(
  { rows, size, first, count }: Draft,
  names: Names | undefined,
  table: Range,
  fields: Field[],
): Layout['places'] {
  const places: Layout['places'] = new Map();
  const explain = (at: number): Formula => explainPlace(at, fields, rows.region.size, table, count);
  if (names?.kind === 'pool') places.set('pool', { start: explain(names.pool), lead: 0 });
  const others = [
    size?.rows,
    names?.kind === 'varying' ? names.rows : names?.kind === 'fixed' ? names.slot.rows : undefined,
  ];
  for (const other of others.filter((each): each is Rows => each !== undefined && each !== rows)) {
    const lead = other.coding?.length?.at ?? 0;
    places.set(other, { start: explain(other.start(first, lead)), lead });
  }
  return places;
}

function streamOf({ subject }: Draft, fields: Field[]): Layout['stream'] {
  if (subject.scrambling?.kind !== 'packed') return undefined;
  const [start, end] = subject.scrambling.stored;
  const outer = fields.filter(({ region, at }) => region === subject.index && (at < start || at >= end));
  const { way } = explainStart(start, outer, subject.index.size);
  const before = way.terms.length > 0 ? fieldsIn(subject.index, [start - 16, start], 'table', start) : [];
  const find = (value: number): Field | undefined =>
    [...before, ...outer].find((field) => field.value === value && field.type.bytes >= 4);
  return { start: start === 0 ? constant(0) : way, storedSize: find(end - start), size: find(subject.table.size) };
}

/** Whether stated sizes leave nothing of the file but the table, a short header and padding. */
function leavesNothing({ subject, kind, alignment, offset, size }: Draft, ranges: Range[], table: Range): boolean {
  const { data, isOneSpace } = subject;
  const isExplained = ([start, end]: Range): boolean =>
    start === 0 ? end <= SHORT_HEADER_BYTES : end - start < alignment && (end - start < 4 || data.isFiller(start, end));
  const isWide = [offset, size].every((each) => !each || each.bytes >= 4);
  return (
    kind !== 'offsets' && isWide && leftovers(isOneSpace ? [...ranges, table] : ranges, data.size).every(isExplained)
  );
}

function chainText({ kind, joints }: Draft, ranges: Range[]): string | undefined {
  if (kind === 'offsets') return 'the offsets rise from row to row';
  if (kind === 'sizes') return 'the sizes add up to the data';
  return `${Math.min(joints + 1, ranges.length)} of ${ranges.length} entries lie end to end`;
}
