import { alignUp } from '../../io/index.js';
import type { Draft, Names } from '../layout.js';
import { findInlineNames, nameAt } from '../names.js';
import { numberType } from '../region.js';
import { best, type Column, type Rows, range, sampleOf, slotsOf, spanOf, valueAt } from '../rows.js';
import { closenessBits } from '../search/drafts.js';
import { contentEnd } from '../search/places.js';
import type { Range } from '../subject.js';
import { isTag } from '../text.js';
import { contentEvidence } from './content.js';

/** How many bytes may mark the end of the records. */
const END_MARKS = [1, 2, 4, 8];

export interface RecordBounds {
  lead: number;
  /** Where the last record ends, and where the file does without its padding or end mark. */
  end: number;
  filledEnd: number;
  /** The evidence in how the two meet. */
  closingBits: number;
}

/** A chain of sizes shows how long a header is, but not where around the size it begins. This works that out. */
export function findRecordBounds(draft: Draft): RecordBounds | undefined {
  const { subject, rows, count, alignment } = draft;
  const { data } = subject;
  const size = draft.size as Column;
  const known = slotsOf(rows, [size]);
  const [low, high] = spanOf(rows, known);
  const all = range(0, count);
  const endsWithMinusOne = data.number(data.size - 4, numberType(4, false)) === 2 ** 32 - 1;
  const filledEnd = endsWithMinusOne ? data.size - 4 : contentEnd(data);
  const lastEnd = (lead: number): number => rows.end(count - 1, lead) + valueAt(size, count - 1);
  const tag = rows.coding
    ? undefined
    : findInlineNames(rows, all, known, [Math.max(-rows.head(0), Math.min(high - rows.period, -16)), 0]);

  const tagAt = tag?.slot.at ?? (!rows.coding && tagsOf(draft, -4).every(isTag) ? -4 : undefined);

  // The file's end shows where a record begins. Failing that, its name does.
  const leads = range(Math.max(Math.min(high - rows.period, rows.coding ? 0 : -64), -rows.head(0)), low + 1).reverse();
  const closingBits = (lead: number): number => {
    const [end, slack] = [lastEnd(lead), data.size - lastEnd(lead)];
    const padded = rows.start(1, lead) + alignUp(end - rows.start(1, lead), alignment);
    const isPadding = slack > 0 && end >= filledEnd;
    const lastSize = valueAt(size, count - 1);
    const padding = draft.pads === 'record' ? padded - end : alignUp(lastSize, alignment) - lastSize;
    const isExact =
      slack === 0 ||
      (end < filledEnd && subject.pointers.includes(end)) ||
      (slack === padding && data.isFiller(end, data.size) && (slack > 1 || isPadding || data.byte(end) >= 0xcd)) ||
      (isPadding && slack === rows.period);
    if (slack < 0) return Number.NEGATIVE_INFINITY;
    // A writer that pads its records mostly pads the last one too.
    const isBare = slack === 0 && padding > 0;
    const doubt = isExact ? 0 : !isPadding ? slack + 15 : END_MARKS.includes(slack) ? 3 : 15;
    return closenessBits(doubt, Math.min(data.size / count, 4000)) - 3 * Number(isBare);
  };
  // Zeros or ones that end the last entry and no other are a mark after it.
  const markBits = (lead: number): number => {
    const mark = Math.min(lastEnd(lead) - filledEnd, 4);
    const endsAlike = (row: number): boolean => {
      const end = rows.end(row, lead) + valueAt(size, row);
      return data.byte(end - 1) === data.byte(data.size - 1) && data.isFiller(end - mark, end);
    };
    const others = mark > 0 ? sampleOf(all.slice(0, -1), 24) : [];
    return Math.log2((others.length + 1) / (others.filter(endsAlike).length + 1));
  };
  // A byte that comes before every record, the first too, is the header's and not the end of some data.
  const leavesSignature = (lead: number): boolean =>
    range(lead - 4, lead).some((at) => {
      const bytes = new Set(sampleOf(all, 12).map((row) => data.byte(rows.start(row, at))));
      return count > 4 && bytes.size === 1 && !bytes.has(0);
    });
  const fitOf = (each: number): number => {
    const isOnGrid = alignment > 1 && rows.start(1, each) % alignment === 0;
    const cutsName = tagAt !== undefined && each > tagAt;
    const fitsHeader = each + rows.period >= high;
    const bonus =
      (each === tagAt ? 2 : 0) + Number(fitsHeader) + Number(isOnGrid) * (draft.pads === 'record' ? 3 : 0.5);
    const alignsData = alignment > 1 && draft.pads === 'data' && rows.end(1, each) % alignment === 0;
    const isOfWords = !rows.coding && rows.period % 4 === 0 && each % 4 === 0;
    return (
      closingBits(each) -
      markBits(each) -
      6 * Number(leavesSignature(each)) +
      2 * Number(isOfWords) +
      Number(alignsData) +
      bonus -
      (cutsName ? 3 : 0) +
      each / 1000
    );
  };
  // Padding or a blank record at the end leaves several places, and then the content tells.
  const contentOf = (each: number): number => {
    const ranges = sampleOf(all, 12).map(
      (row): Range => [rows.end(row, each), rows.end(row, each) + valueAt(size, row)],
    );
    const { signedBits, edgeBits } = contentEvidence(data, ranges, 0);
    const isLast = ([, end]: Range): boolean => data.byte(end - 1) !== data.byte(end) && data.isFiller(end, end + 2);
    return Math.max(signedBits, 0) + Math.min(edgeBits, 5) + (alignment > 2 ? ranges.filter(isLast).length : 0);
  };
  const likeliest = leads
    .map((each) => ({ each, fit: fitOf(each) }))
    .sort((a, b) => b.fit - a.fit)
    .slice(0, 32);
  const isInTail = (each: number): boolean => lastEnd(each) >= filledEnd - alignment && each + rows.period >= high;
  const lastPadding = alignUp(valueAt(size, count - 1), alignment) - valueAt(size, count - 1);
  const isOpen =
    (draft.pads === 'record' && alignment > 1) || lastEnd(likeliest[0]?.each ?? 0) + lastPadding !== data.size;
  const lead = best(likeliest, ({ each, fit }) => fit + (isOpen && isInTail(each) ? contentOf(each) / 2 : 0))?.each;
  if (lead === undefined || lastEnd(lead) > data.size) return undefined;
  return { lead, end: lastEnd(lead), filledEnd, closingBits: closingBits(lead) };
}

export const tagField = (rows: Rows, at: number): Names => ({
  kind: 'fixed',
  slot: { rows, at, bytes: 4 },
  isWide: false,
  isSpacePadded: false,
});

export function tagsOf({ rows, count }: Draft, at: number): string[] {
  return sampleOf(range(0, count), 40).map((row) => nameAt(tagField(rows, at), row));
}
