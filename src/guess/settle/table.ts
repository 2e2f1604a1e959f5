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
import { best, type Column, type Rows, range, sampleOf, slotsOf, valueAt } from '../rows.js';
import { endInBlankRow } from '../search/lone-columns.js';
import { type Field, fieldsIn, type Range } from '../subject.js';
import { chooseBase, pointerBefore } from './base.js';
import { areFileNames, contentClues, coverageOf, nameClue } from './clues.js';
import { entriesOf, leftovers, pieceAt, rangesOf, shifted } from './entries.js';
import { findOwnSize, ownSizeClue } from './entry-headers.js';
import { explainPlace, explainStart, explainStartAfterArrays, isOnlyThisFile, ofField } from './explain.js';
import { chooseExtent, type Extent, usableFields } from './extent.js';
import { findSeparateNames, pointerInOwnRow } from './name-tables.js';
import { oddnessOf } from './oddness.js';

const SHORT_HEADER_BYTES = 128;
const SHORT_FOOTER_BYTES = 32;

interface Placed {
  draft: Draft;
  base: number;
  fitBits: number;
  ranges: Range[];
}

/** Turns a draft of a table into a whole hypothesis, with its evidence. Undefined if its entries fit nowhere. */
export function settleTable(found: Draft, namePointer?: Column): Layout | undefined {
  const placed = place(found);
  if (!placed) return undefined;
  const { base, fitBits } = placed;
  const extent = chooseExtent(placed.draft, base, placed.ranges, namePointer);
  const draft = { ...placed.draft, first: extent.first, count: extent.count };
  const { subject, rows } = draft;
  const { lead, range: tableRange } = extent;
  const entries = shifted(entriesOf(draft), base);
  const stream = streamOf(draft, usableFields(draft, placed.ranges, tableRange));
  const dataEnd = closeLastEntry(draft, entries, extent, stream);
  const roundsTo = roundOffsets(draft, entries);
  const ranges = rangesOf(entries);
  if (ranges.length < 2 || entries.sizes.some((size) => !(size >= 0))) return undefined;

  const { size, first, count } = draft;
  const arrays: Range[] =
    size && size.rows !== rows ? [[size.rows.head(first), size.rows.head(first + count - 1) + size.bytes]] : [];
  const taken = [tableRange, ...arrays, ...(subject.isOneSpace ? ranges : [])];
  const names =
    ownNames(draft, lead, entries) ?? findSeparateNames(draft, lead, entries.rows, leftovers(taken, rows.region.size));
  const truePointer =
    names?.kind === 'pool' && !namePointer && !draft.skip ? pointerInOwnRow(names, entries.rows) : undefined;
  const turned = truePointer && settleTable(found, truePointer);
  if (turned?.names) return turned;
  const fields = usableFields(draft, ranges, tableRange);
  const afterTable = fieldsIn(subject.table, [tableRange[1], tableRange[1] + 8], 'tableEnd', tableRange[1]);
  const places = placesOf(draft, names, tableRange, [...fields, ...afterTable]);
  const baseFormula = explainPlace(base, fields, subject.data.size, subject.isOneSpace ? tableRange : undefined, draft);
  // Rows that nothing points to or counts, and whose data meets nothing, are some file's own numbers.
  const isAdrift = extent.start.bits < 0 && extent.stop.bits <= 3 && fitBits < 16;
  // Offsets alone cut up any file, so something must lead to them.
  if (draft.kind === 'offsets' && extent.start.bits < 0 && extent.stop.bits <= 3) return undefined;
  const used = withoutUnused(draft, entries, names);
  const oddness = oddnessOf(draft, { lead, base, names, entries: used });
  const fillsIndex = !subject.isOneSpace && tableRange[0] <= 16 && subject.table.size - tableRange[1] <= rows.period;
  // Narrow numbers fit any file roughly, so they must be many and fit to the byte.
  const isTelling = [draft.offset, size].every((each) => !each || each.bytes >= 4) || (count >= 16 && fitBits >= 16);
  const isBounded = extent.stop.bits >= 5 || extent.stop.way.kind === 'first-data' || fillsIndex;
  const isExact =
    oddness <= 3 && isBounded && isTelling && leavesNothing(draft, subject.isOneSpace ? taken : ranges, tableRange);
  const content = contentClues(subject.data, ranges, base > 0 && base < 64 && ranges[0][0] > base);
  const ownSize = draft.kind === 'offsets' ? findOwnSize(subject.data, ranges, draft.alignment) : undefined;
  // Compiled code is full of numbers and strings that fit some table, so something must also speak of files.
  const meetsBothEnds = base === 0 && extent.stop.way.kind === 'first-data' && fitBits >= 20;
  const isOfFiles =
    isExact || meetsBothEnds || totalBits({ clues: content }) >= 8 || areFileNames(names, rows, entries.rows);
  const clues: Clue[] = [
    { bits: isOfFiles ? 0 : -25, isOfStrangeness: true },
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
    ...[...content, ownSizeClue(ownSize)].map((clue) => ({ ...clue, isOfContent: true })),
    nameClue(names, entries.rows),
    // A blank row before the first passes for an entry, and moves every other one.
    { bits: startsNameless(names, used) ? -15 : draft.kind === 'sizes' && used.sizes[0] === 0 ? -4 : 0 },
    { bits: -oddness - (extent.stop.bits <= 0 && draft.count < 8 ? 8 : 0) },
    { bits: isExact ? 7 + (fitBits >= 15 ? Math.min(ranges.length / 2, 8) : 0) : 0 },
    // A key that is fitted to the bytes makes zeros, and so small numbers, where there were none.
    { bits: subject.scrambling?.kind === 'xor' ? -4 - subject.scrambling.key.length : 0, isOfRows: true },
  ];
  return {
    ...draft,
    lead,
    tableRange,
    start: startOf(extent, places, fields),
    stop: extent.stop.way,
    stopBits: extent.stop.bits,
    base,
    baseFormula,
    roundsTo,
    dataEnd,
    entries: used,
    fitBits,
    hasOwnSizes: ownSize !== undefined,
    names,
    places,
    stream,
    coverage: coverageOf(draft, ranges, tableRange, names, ownSize !== undefined && extent.stop.bits >= 8),
    isExact: isExact || meetsBothEnds,
    clues,
  };
}

/** Finds the base. A row at either end that was only taken for one, such as a header's own pair of numbers, may have to go. */
function place(rough: Draft): Placed | undefined {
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

/** With no end row, the last entry runs to the table if that follows, or else to the end of the file. */
function closeLastEntry(
  { kind, hasEndRow, subject, offset, first, count }: Draft,
  { offsets, sizes }: Entries,
  { range: table, start }: Extent,
  stream: Layout['stream'],
): Formula | undefined {
  if (kind !== 'offsets' || hasEndRow) return undefined;
  const last = offsets.length - 1;
  const packedAt =
    subject.index === subject.data && subject.scrambling?.kind === 'packed' ? subject.scrambling.stored[0] : 0;
  if (stream && packedAt > offsets[last]) {
    const prelude = Math.max(stream.start.terms.length === 1 ? stream.start.add : 0, 0);
    sizes[last] = packedAt - prelude - offsets[last];
    return { ...stream.start, add: stream.start.add - prelude };
  }
  if (!subject.isOneSpace || offsets[last] >= table[1]) {
    const stated = endInBlankRow(offset as Column, first + count);
    const end = stated >= offsets[last] && stated <= subject.data.size ? stated : subject.data.size;
    sizes[last] = end - offsets[last];
    return { terms: [{ of: 'fileSize', times: 1 }], add: end - subject.data.size };
  }
  const arrays = pointerBefore(subject, table[0]);
  if (arrays && arrays.value > offsets[last] && arrays.value < table[0] - 8) {
    sizes[last] = arrays.value - offsets[last];
    return ofField(arrays);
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

function startsNameless(names: Names | undefined, { rows, sizes }: Entries): boolean {
  const isBlank = (row: number): boolean => names?.kind === 'fixed' && nameAt(names, row) === '';
  return sizes[0] > 0 && isBlank(rows[0]) && !sampleOf(rows.slice(1), 8).some(isBlank);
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
  const explain = (at: number): Formula => explainPlace(at, fields, rows.region.size, table, { count, alignment: 1 });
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

function startOf({ range: [place], start, stop, first }: Extent, places: Layout['places'], fields: Field[]): Formula {
  const others = [...places].flatMap(([rows, { lead }]) =>
    rows === 'pool' || rows.coding ? [] : rows.start(first, lead),
  );
  const earliest = Math.min(place, ...others);
  const followsArrays = start.way.terms.length === 0 && (earliest < place || isOnlyThisFile(start.way));
  return (followsArrays && explainStartAfterArrays(place, stop.way, fields, earliest)) || start.way;
}

function streamOf({ subject }: Draft, fields: Field[]): Layout['stream'] {
  if (subject.scrambling?.kind !== 'packed') return undefined;
  const [start, end] = subject.scrambling.stored;
  const outer = fields.filter(({ region, at }) => region === subject.index && (at < start || at >= end));
  const way = start <= SHORT_HEADER_BYTES ? constant(start) : explainStart(start, outer, subject.index.size).way;
  const before = way.terms.length > 0 ? fieldsIn(subject.index, [start - 16, start], 'table', start) : [];
  const find = (value: number): Field | undefined =>
    [...before, ...outer].find((field) => field.value === value && field.type.bytes >= 4);
  return { start: way, storedSize: find(end - start), size: find(subject.table.size) };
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

function chainText({ kind, joints }: Draft, ranges: Range[]): string | undefined {
  if (kind === 'offsets') return 'the offsets rise from row to row';
  if (kind === 'sizes') return 'the sizes add up to the data';
  return `${Math.min(joints + 1, ranges.length)} of ${ranges.length} entries lie end to end`;
}
