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
import { type Column, type Rows, sampleOf, slotsOf, valueAt } from '../rows.js';
import { endInBlankRow } from '../search/lone-columns.js';
import { type Field, fieldsIn, type Range } from '../subject.js';
import { pointerBefore } from './base.js';
import { areFileNames, contentClues, coverageOf, nameClue } from './clues.js';
import { contentEvidence } from './content.js';
import { entriesOf, leftovers, rangesOf, shifted } from './entries.js';
import { findOwnSize, ownSizeClue } from './entry-headers.js';
import { accountsForFile, exactnessBits, SHORT_HEADER_BYTES } from './exactness.js';
import { explainPlace, explainStart, explainStartAfterArrays, isOnlyThisFile, ofField } from './explain.js';
import { chooseExtent, type Extent, usableFields } from './extent.js';
import { findSeparateNames, pointerInOwnRow } from './name-tables.js';
import { falseStartBits, oddnessOf } from './oddness.js';
import { type Placed, place } from './place.js';

/** Turns a draft of a table into a whole hypothesis, with its evidence. Undefined if its entries fit nowhere. */
export function settleTable(found: Draft, namePointer?: Column): Layout | undefined {
  const placed = place(found);
  if (!placed) return undefined;
  const { fitBits } = placed;
  const extent = chooseExtent(placed.draft, placed.base, placed.ranges, namePointer);
  const base = baseAtTableEnd(placed, extent) ?? placed.base;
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
  const isExact = oddness <= 3 && accountsForFile(draft, extent, fitBits, subject.isOneSpace ? taken : ranges);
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
    { bits: -falseStartBits(draft, names, used) },
    { bits: -oddness - (extent.stop.bits <= 0 && draft.count < 8 ? 8 : 0) },
    { bits: isExact ? exactnessBits(ranges, fitBits) : 0 },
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

/**
 * A base is chosen before it is known where a row ends, so it may lie a part of a row past the table. With offsets alone
 * nothing else holds it there, unless the entries start with signatures or padding comes before them.
 */
function baseAtTableEnd({ draft, base, ranges }: Placed, { range: [, end] }: Extent): number | undefined {
  const { kind, hasEndRow, subject, rows } = draft;
  const isLoose = kind === 'offsets' && !hasEndRow && subject.isOneSpace && ranges[0][0] === base;
  if (!isLoose || base <= end || base - end >= rows.period || subject.data.isFiller(end, base)) return undefined;
  const { signedBits, edgeBits } = contentEvidence(subject.data, sampleOf(ranges, 20), 0);
  return signedBits + edgeBits < 16 ? end : undefined;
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

function chainText({ kind, joints }: Draft, ranges: Range[]): string | undefined {
  if (kind === 'offsets') return 'the offsets rise from row to row';
  if (kind === 'sizes') return 'the sizes add up to the data';
  return `${Math.min(joints + 1, ranges.length)} of ${ranges.length} entries lie end to end`;
}
