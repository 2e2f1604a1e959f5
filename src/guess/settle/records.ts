import { alignUp, latin1Text } from '../../io/index.js';
import { constant, type Draft, type Entries, type Layout, type Names } from '../layout.js';
import { findInlineNames, nameAt } from '../names.js';
import { numberType } from '../region.js';
import { best, type Column, range, sampleOf, slotsOf, spanOf, valueAt } from '../rows.js';
import type { Field, Range } from '../subject.js';
import { isTag } from '../text.js';
import { contentClues, nameClue } from './clues.js';
import { findEntryHeader } from './entry-headers.js';
import { largenessBits } from './exactness.js';
import { explainStop } from './explain.js';
import { signatureBits } from './known-files.js';
import { cutNameBits } from './oddness.js';
import { findRecordBounds, tagField, tagsOf } from './record-bounds.js';

/** A size that includes its record's header includes at most this much. */
const LONGEST_HEADER = 300;
const MOST_DIRECTORY_BYTES = 2 ** 14;

/** Works out where in each of a draft's records the header ends and the data begins. */
export function settleRecords(draft: Draft): Layout | undefined {
  const { subject, rows, count, alignment } = draft;
  const { data } = subject;
  const size = draft.size as Column;
  const known = slotsOf(rows, [size]);
  const [, high] = spanOf(rows, known);
  const all = range(0, count);
  const bounds = findRecordBounds(draft);
  if (!bounds) return undefined;
  const { lead, filledEnd, closingBits } = bounds;
  const { dataAt, header } = dataPlace(draft, lead, high);
  const entries: Entries = {
    rows: all,
    offsets: all.map((row) => rows.tail(row) + dataAt[0]),
    sizes: all.map((row) => valueAt(size, row) + dataAt[1] - dataAt[0]),
  };
  if (entries.sizes.some((each) => each < 0)) return undefined;
  const names: Names | undefined = rows.coding
    ? { kind: 'varying', rows }
    : (findInlineNames(rows, all, known, [lead, header]) ??
      namesInData(draft, header, entries) ??
      tagNames(draft, lead, header));
  const tableRange: Range = [rows.start(0, lead), bounds.end];
  const fieldsWith = (value: number): Field[] =>
    subject
      .fieldsWith(value)
      .filter(({ at, type }) => at + type.bytes <= tableRange[0] && (type.big === size.type.big || type.bytes === 1));
  const next = rows.start(1, lead) + alignUp(tableRange[1] - rows.start(1, lead), alignment);
  const isNextBlank =
    next - lead < data.size && data.byte(next - lead + (names?.kind === 'fixed' ? names.slot.at : 0)) === 0;
  const blank = names && isNextBlank ? 'name' : undefined;
  const padding =
    draft.pads === 'record'
      ? next - tableRange[1]
      : alignUp(valueAt(size, count - 1), alignment) - valueAt(size, count - 1);
  const left = Math.max(data.size - tableRange[1] - padding, 0);
  const ending = {
    count,
    range: tableRange,
    hasEndRow: false,
    regionSize: tableRange[1] + left,
    blank,
    meetsData: false,
  } as const;
  const stop = explainStop(ending, fieldsWith);
  const ranges = all.flatMap((row): Range[] =>
    entries.sizes[row] > 0 ? [[entries.offsets[row], entries.offsets[row] + entries.sizes[row]]] : [],
  );
  const rest = Math.max(filledEnd - tableRange[1] - 64, 0);
  // A walk that only peters out somewhere could have gone through any file of small numbers.
  const isAdrift = closingBits < 6 && stop.bits < 3 && !names;
  // A file's own header may pass for the first records.
  const isOdd = (row: number): boolean =>
    (names !== undefined && nameAt(names, row).length < 2) || (entries.sizes[row] > 0 && entries.sizes[row] < 4);
  const oddFirsts = sampleOf(all.slice(3), 8).some(isOdd)
    ? 0
    : all.slice(0, Math.min(count - 1, 3)).filter(isOdd).length;
  const hasDirectory = isDirectory(draft, lead, entries);
  return {
    ...draft,
    lead,
    tableRange,
    start: constant(tableRange[0]),
    stop: stop.way,
    stopBits: stop.bits,
    base: 0,
    baseFormula: constant(0),
    dataAt,
    entries: hasDirectory
      ? { rows: all.slice(1), offsets: entries.offsets.slice(1), sizes: entries.sizes.slice(1) }
      : entries,
    names,
    places: new Map(),
    coverage: 1 - (rest + Math.max(tableRange[0] - 300, 0)) / data.size,
    clues: [
      {
        bits: draft.chainBits * (isAdrift ? 0.3 : 1) - 12 * oddFirsts,
        text: `each of ${count} records leads to the next`,
      },
      { bits: closingBits, text: left === 0 ? 'the last record ends with the file' : undefined },
      { bits: left === 0 && stop.bits > 3 ? largenessBits(ranges) : 0 },
      { bits: stop.bits, text: stop.bits > 3 ? 'a field gives their count or size' : undefined },
      ...contentClues(data, ranges),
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
  const bodies = range(0, count).map(
    (row): Range => [rows.tail(row) + high, rows.tail(row) + plain + valueAt(size, row)],
  );
  const isVarying = findEntryHeader(rows.region, bodies, 1)?.kind === 'varying';
  const header = isVarying ? high : includedHeaderEnd(draft, high, plain + smallest);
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
  const isPadded = (width: number): boolean =>
    sample.filter((row) => rows.region.isFiller(rows.tail(row) + start + width - 6, rows.tail(row) + start + width))
      .length >
    sample.length * 0.7;
  const width = [256, 128, 64, 32, 16].find((each) => start + each <= limit && isPadded(each));
  return width ? start + width : high;
}

/** Four letters in each header name a chunk, however often they repeat. */
function tagNames(draft: Draft, lead: number, header: number): Names | undefined {
  const isField = (at: number): boolean => {
    const tags = at >= lead && at + 4 <= header ? tagsOf(draft, at) : [];
    return tags.every(isTag) && new Set(tags).size > 1;
  };
  const at = [-4, 4, -8, 8, -12, 12, ...range(lead, Math.min(header, 32))].find(isField);
  return at === undefined ? undefined : tagField(draft.rows, at);
}

/** Whether the first record is the directory of the others: it holds their places or sizes, or a name for each. */
function isDirectory({ rows, count, size }: Draft, lead: number, { offsets, sizes }: Entries): boolean {
  if (count < 4 || sizes[0] > MOST_DIRECTORY_BYTES || sizes[0] > 300 * count) return false;
  const type = numberType(4, (size as Column).type.big);
  const numbers = new Set(range(offsets[0], offsets[0] + sizes[0] - 3).map((at) => rows.region.number(at, type)));
  const placed = range(1, count).filter((row) =>
    [rows.start(row, lead), offsets[row], sizes[row]].some((each) => each > 0 && numbers.has(each)),
  );
  const strings = latin1Text(rows.region.read(offsets[0], sizes[0])).match(/[\w./\\-]{4,}\0/g) ?? [];
  return placed.length > count * 0.6 || (strings.length === count - 1 && !rows.coding);
}

/** Where the headers have no names, each entry may begin with its own. */
function namesInData({ rows }: Draft, header: number, { rows: all, sizes }: Entries): Names | undefined {
  const large = all.filter((_, index) => sizes[index] >= 64);
  const names =
    large.length >= Math.max(all.length * 0.9, 4) ? findInlineNames(rows, large, [], [header, header + 64]) : undefined;
  if (!names || large.length < all.length - 2 || rows.tail(all.length - 1) + header + 64 > rows.region.size)
    return undefined;
  const texts = sampleOf(large, 16).map((row) => nameAt(names, row));
  const isEnded = (text: string): boolean => text.length > 2 && text.length < names.slot.bytes;
  return new Set(texts).size === texts.length && texts.every(isEnded) ? names : undefined;
}
