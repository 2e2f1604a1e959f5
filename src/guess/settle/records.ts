import { alignUp } from '../../io/index.js';
import { constant, type Draft, type Entries, type Layout, type Names } from '../layout.js';
import { findInlineNames, nameAt } from '../names.js';
import { best, type Column, range, sampleOf, slotsOf, spanOf, valueAt } from '../rows.js';
import { closenessBits } from '../search/drafts.js';
import { contentEnd } from '../search/places.js';
import type { Field, Range } from '../subject.js';
import { contentClues, nameClue } from './clues.js';
import { signatureBits } from './content.js';
import { explainStop } from './explain.js';
import { cutNameBits } from './oddness.js';

/** A size that includes its record's header includes at most this much. */
const LONGEST_HEADER = 300;
/** Most of a document's own structures are smaller than this, and most files are larger. */
const STRUCTURE_BYTES = 256;
/** The most that a chain of such structures is worth, however long it is. */
const STRUCTURE_CHAIN_BITS = 10;

/** Works out where in each of a draft's records the header ends and the data begins. */
export function settleRecords(draft: Draft): Layout | undefined {
  const { subject, rows, count, alignment } = draft;
  const { data } = subject;
  const size = draft.size as Column;
  const known = slotsOf(rows, [size]);
  const [low, high] = spanOf(rows, known);
  const all = range(0, count);
  const lastEnd = (lead: number): number => rows.end(count - 1, lead) + valueAt(size, count - 1);
  const tag = rows.coding
    ? undefined
    : findInlineNames(rows, all, known, [Math.max(-rows.head(0), Math.min(high - rows.period, -16)), 0]);

  // The file's end shows where a record begins. Failing that, its name does.
  const leads = range(Math.max(Math.min(high - rows.period, rows.coding ? 0 : -64), -rows.head(0)), low + 1).reverse();
  const closingBits = (lead: number): number => {
    const [end, slack] = [lastEnd(lead), data.size - lastEnd(lead)];
    const padded = rows.start(0, lead) + alignUp(end - rows.start(0, lead), alignment);
    const isPadding = slack > 0 && end >= contentEnd(data);
    const isExact =
      slack === 0 ||
      (isPadding &&
        (padded === data.size || slack === alignUp(valueAt(size, count - 1), alignment) - valueAt(size, count - 1)));
    if (slack < 0) return Number.NEGATIVE_INFINITY;
    return closenessBits(isExact ? 0 : isPadding ? 15 : slack + 15, Math.min(data.size / count, 4000));
  };
  const lead = best(leads, (each) => {
    const start = rows.start(0, each);
    const cutsName = tag !== undefined && each > tag.slot.at;
    const fitsHeader = each + rows.period >= high;
    const bonus =
      (each === tag?.slot.at ? 2 : 0) + Number(fitsHeader) + Number(start % alignment === 0 && alignment > 1) / 2;
    return closingBits(each) + bonus - (cutsName ? 3 : 0) + each / 1000;
  });
  if (lead === undefined || lastEnd(lead) > data.size) return undefined;

  const { dataAt, header } = dataPlace(draft, lead, high);
  const entries: Entries = {
    rows: all,
    offsets: all.map((row) => rows.tail(row) + dataAt[0]),
    sizes: all.map((row) => valueAt(size, row) + dataAt[1] - dataAt[0]),
  };
  if (entries.sizes.some((each) => each < 0)) return undefined;
  const names: Names | undefined = rows.coding
    ? { kind: 'varying', rows }
    : (findInlineNames(rows, all, known, [lead, header]) ?? namesInData(draft, header, entries) ?? tagsOf(draft, lead));
  const tableRange: Range = [rows.start(0, lead), lastEnd(lead)];
  const fieldsWith = (value: number): Field[] =>
    subject
      .fieldsWith(value)
      .filter(({ at, type }) => at + type.bytes <= tableRange[0] && (type.big === size.type.big || type.bytes === 1));
  const next = rows.start(0, lead) + alignUp(tableRange[1] - tableRange[0], alignment);
  const isNextBlank =
    next - lead < data.size && data.byte(next - lead + (names?.kind === 'fixed' ? names.slot.at : 0)) === 0;
  const blank = names && isNextBlank ? 'name' : undefined;
  const endsFile = data.size - tableRange[1] < alignment;
  const ending = {
    count,
    range: tableRange,
    hasEndRow: false,
    regionSize: endsFile ? tableRange[1] : data.size,
    blank,
    meetsData: false,
  } as const;
  const stop = explainStop(ending, fieldsWith);
  const ranges = all.flatMap((row): Range[] =>
    entries.sizes[row] > 0 ? [[entries.offsets[row], entries.offsets[row] + entries.sizes[row]]] : [],
  );
  const rest = Math.max(contentEnd(data) - tableRange[1] - 64, 0);
  // A walk that only peters out somewhere could have gone through any file of small numbers.
  const isAdrift = closingBits(lead) < 6 && stop.bits < 3 && !names;
  const isOddFirst = names !== undefined && nameAt(names, 0).length < 2 && nameAt(names, 1).length >= 2;
  const [signatures, ...edges] = contentClues(data, ranges);
  // Many documents are a chain of small structures. With no names or signatures, nothing says that these are files.
  const isDocument =
    !names && signatures.bits < 8 && entries.sizes.filter((each) => each < STRUCTURE_BYTES).length > count / 2;
  const chainBits = isDocument ? Math.min(draft.chainBits, STRUCTURE_CHAIN_BITS) : draft.chainBits;
  return {
    ...draft,
    lead,
    tableRange,
    start: constant(tableRange[0]),
    stop: stop.way,
    base: 0,
    baseFormula: constant(0),
    dataAt,
    entries,
    names,
    places: new Map(),
    coverage: 1 - (rest + Math.max(tableRange[0] - 300, 0)) / data.size,
    clues: [
      {
        bits: chainBits * (isAdrift ? 0.3 : 1) - (isOddFirst ? 12 : 0),
        text: `each of ${count} records leads to the next`,
      },
      { bits: closingBits(lead), text: endsFile ? 'the last record ends with the file' : undefined },
      { bits: stop.bits, text: stop.bits > 3 ? 'a field gives their count or size' : undefined },
      signatures,
      ...edges,
      nameClue(names, all),
      { bits: rows.coding ? -cutNameBits(rows, sampleOf(all, 12)) : 0 },
    ],
  };
}

/**
 * The data usually follows the period's worth of header. Signatures may show that it starts earlier, with a checksum
 * after it, or later, where the size includes the header.
 */
function dataPlace(draft: Draft, lead: number, high: number): { dataAt: Range; header: number } {
  const { rows, count } = draft;
  const size = draft.size as Column;
  const plain = lead + rows.period;
  const sample = sampleOf(
    range(0, count).filter((row) => valueAt(size, row) > 16),
    12,
  );
  const smallest = range(0, count).reduce((least, row) => Math.min(least, valueAt(size, row)), LONGEST_HEADER);
  const isInclusive = plain < high;
  const signedAt = (at: number): number =>
    sample.filter((row) => signatureBits(rows.region, rows.tail(row) + at) > 4).length;
  const starts = [plain, ...range(isInclusive ? lead : high, isInclusive ? plain + smallest + 1 : plain)];
  const signed = best(starts, signedAt) as number;
  if (signedAt(signed) >= Math.max(sample.length / 4, 2))
    return { dataAt: [signed, isInclusive ? plain : signed], header: Math.max(signed, high) };
  if (!isInclusive) return { dataAt: [plain, plain], header: plain };
  const header = includedHeaderEnd(draft, high, plain + smallest);
  return { dataAt: [header, plain], header };
}

/** A name after the size belongs to the header, with the padding after it. With none, the header ends with the size. */
function includedHeaderEnd({ rows, count }: Draft, high: number, limit: number): number {
  const sample = sampleOf(range(0, count), 60);
  const isLabel = (at: number): boolean =>
    sample.filter((row) => /^[ -~]{4}/.test(String.fromCharCode(...rows.region.read(rows.tail(row) + at, 4)))).length >
    sample.length / 3;
  const start = range(high, Math.min(high + 17, limit)).find(isLabel);
  if (start === undefined) return high;
  const isPadding = (at: number): boolean => {
    const bytes = sample.map((row) => rows.region.byte(rows.tail(row) + at));
    return (
      bytes.filter((byte, index) => byte === rows.region.byte(rows.tail(sample[index]) + at - 1)).length >
      sample.length * 0.9
    );
  };
  const width = [256, 128, 64, 32, 16].find((each) => start + each <= limit && isPadding(start + each - 1));
  return width ? start + width : high;
}

/** Four letters before each size name a chunk, however often they repeat. */
function tagsOf({ rows, count }: Draft, lead: number): Names | undefined {
  const names: Names = { kind: 'fixed', slot: { rows, at: -4, bytes: 4 }, isWide: false, isSpacePadded: false };
  const tags = sampleOf(range(0, count), 40).map((row) => nameAt(names, row));
  return lead <= -4 && tags.every((tag) => /^[A-Za-z][\w ]{3}$/.test(tag)) && new Set(tags).size > 1
    ? names
    : undefined;
}

/** Where the headers have no names, each entry may begin with its own. */
function namesInData({ rows }: Draft, header: number, { rows: all, sizes }: Entries): Names | undefined {
  const large = all.filter((_, index) => sizes[index] >= 64);
  const names =
    large.length >= Math.max(all.length * 0.9, 4) ? findInlineNames(rows, large, [], [header, header + 64]) : undefined;
  if (!names || large.length < all.length - 2) return undefined;
  const texts = sampleOf(large, 16).map((row) => nameAt(names, row));
  const isEnded = (text: string): boolean => text.length > 2 && text.length < names.slot.bytes;
  return new Set(texts).size === texts.length && texts.every(isEnded) ? names : undefined;
}
