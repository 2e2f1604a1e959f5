import { isDocument } from './documents.js';
import { type Layout, rankOf, totalBits } from './layout.js';
import { endsAlike } from './prefer.js';
import { numberType } from './region.js';
import { type Column, range, sampleOf } from './rows.js';
import { sampleOfKnownFiles } from './scanned.js';
import { haveExtensions } from './settle/clues.js';
import { overlapIn, rangesOf } from './settle/entries.js';
import { SHORT_HEADER_BYTES } from './settle/exactness.js';
import { knownEntry, MISSTATED_BYTES } from './settle/known-files.js';
import type { Range } from './subject.js';
import { ANONYMOUS_BITS, FIRM_CHAIN_BITS, SNUG_BITS, SURE_BITS } from './thresholds.js';

// Evidence shows that some structure is real. It does not show that the structure is the whole table, read in the right
// way. So a layout that is about to be believed is held against what the file shows by itself.

const LONGEST_USUAL_HEADER = 300;
const MOST_GROUPED_RECORDS = 2048;

/** Why a layout must not be believed, if there is a reason. */
export async function objectionTo(layout: Layout): Promise<string | undefined> {
  const ranges = rangesOf(layout.entries);
  if (layout.coverage < leastCoverage(layout)) return 'it leaves too much of the file unexplained';
  if (isUnsupported(layout)) return 'nothing bears out its one column';
  if (isGroupedByTable(layout)) return 'a table behind its records puts several in one entry';
  if (isDocument(layout, ranges)) return 'nothing shows that its entries are files, and not the parts of one';
  const overlaps = ranges.filter(([start], index) => index > 0 && start < ranges[index - 1][1]).length;
  if (overlaps > Math.max(ranges.length / 16, 1)) return 'its entries overlap';
  if (cutsIntoTable(layout, ranges)) return 'an entry begins or ends inside its table';
  if (hasMoreNamedRows(layout)) return 'rows with names go on beyond it';
  if (runsOnIntoData(layout, ranges)) return 'its rows go on where its data would begin';
  if (hasUnevenGaps(layout, ranges)) return 'bytes of varying length lie between its entries';
  if (await missesKnownFiles(layout, ranges)) return 'its entries do not match the known files in them';
  return undefined;
}

/** Where the best reading of a file is set aside, a worse one on slight evidence is no likelier to be right. */
export function objectToRunnersUp(ranked: readonly Layout[]): void {
  const [top] = ranked;
  if (!top?.objection) return;
  const least = Math.min(Math.max(rankOf(top) * 0.9, ANONYMOUS_BITS), SURE_BITS);
  // A chain shows no more than a document's parts would. A table of the same entries is borne out by it.
  const isTableOfTop = (layout: Layout): boolean =>
    top.kind === 'records' && layout.kind !== 'records' && endsAlike(layout, top);
  const isOtherIndex = ({ subject, isExact }: Layout): boolean =>
    subject.index !== top.subject.index && Boolean(isExact);
  for (const layout of ranked)
    if (rankOf(layout) < least && !isTableOfTop(layout) && !isOtherIndex(layout))
      layout.objection ??= 'a better one was set aside';
}

function leastCoverage(layout: Layout): number {
  // Rows that nothing counts may be only those that the search could follow.
  if (layout.stop.kind === 'count' && layout.stopBits < 4) return 0.97;
  return rankOf(layout) >= SURE_BITS ? 0.85 : 0.95;
}

/** One column cuts up any file. Unless the content agrees with the cuts, its data must meet the table and the file's end. */
function isUnsupported(layout: Layout): boolean {
  const { kind, packing, base, fitBits = 0, isExact, names, count, entries } = layout;
  const isBorneOut = packing !== undefined || totalBits(layout, ({ isOfContent }) => isOfContent) >= 12;
  if (kind === 'pairs' || kind === 'records' || isBorneOut) return false;
  // A base that had to be chosen makes the data meet something, so it has more to prove.
  const isUnshifted = base === 0 && isExact;
  const startsInPlace = isExact ? base <= layout.tableRange[1] : base === 0 && entries.offsets[0] <= SHORT_HEADER_BYTES;
  if (startsInPlace && layout.stopBits >= 6 && haveExtensions(names, entries.rows)) return false;
  return (!names && count < 6) || (!isUnshifted && fitBits < SNUG_BITS - (base <= 32 ? 3 : 0));
}

/** Whether the bytes after the records hold the places of some of them, as a table of entries that have several chunks does. */
function isGroupedByTable({ kind, subject: { data }, size, rows, lead, count, tableRange }: Layout): boolean {
  if (kind !== 'records') return false;
  const [start, end] = tableRange;
  const type = numberType(4, (size as Column).type.big);
  // A table may keep flags in the top byte of its offsets.
  const highest = data.size < 2 ** 24 ? 2 ** 24 : 2 ** 32;
  const places = range(end - 8, Math.min(end + 2 ** 14, data.size));
  const numbers = new Set(places.map((at) => data.number(at, type) % highest));
  const starts = range(0, Math.min(count, MOST_GROUPED_RECORDS)).map((row) => rows.start(row, lead));
  // The table may count from a base, which the first record's place gives away. Its name may have been misread a little.
  const firsts = [...numbers]
    .filter((number) => number <= start)
    .flatMap((number) => (rows.coding ? range(number - 3, number + 4) : number));
  return [...new Set(firsts)].some((first) => {
    const listed = starts.filter((each) => numbers.has(each - start + first)).length;
    return listed >= 8 && listed < starts.length * 0.8;
  });
}

/** An entry may be the table, or hold it. It cannot share only some of its bytes. */
function cutsIntoTable({ kind, subject, tableRange: [start, end] }: Layout, ranges: readonly Range[]): boolean {
  const cutsAt = (place: number): boolean => place > start && place < end;
  return kind !== 'records' && subject.isOneSpace && ranges.some((each) => each.some(cutsAt));
}

/** Some rows of a longer table may fit by chance. Counted rows of a fixed size may be followed by stale ones. */
function hasMoreNamedRows({ kind, names, rows, first, count, stopBits }: Layout): boolean {
  const isInRows = rows.coding !== undefined || (names?.kind === 'fixed' && names.slot.rows === rows && stopBits < 4);
  const beside = [range(first - 3, first), range(first + count, first + count + 3)];
  return kind !== 'records' && isInRows && beside.some((some) => haveExtensions(names, some));
}

/** A count that is too low leaves the rest of the rows to be taken for the first entry. */
function runsOnIntoData({ kind, rows, first, count, subject }: Layout, ranges: readonly Range[]): boolean {
  const head = kind !== 'records' && rows.coding && subject.isOneSpace ? rows.head(first + count + 2) : Number.NaN;
  return head > 0 && overlapIn(ranges, head, head + 1) >= 0;
}

/** Entries with a header of their own that varies in length, or sizes that are only near the true ones, leave such gaps. */
function hasUnevenGaps({ kind, subject, alignment, base, chainBits }: Layout, ranges: readonly Range[]): boolean {
  if (kind !== 'pairs' || (base === 0 && chainBits >= FIRM_CHAIN_BITS)) return false;
  const gaps = sampleOf(
    ranges.slice(1).map(([start], index): Range => [ranges[index][1], start]),
    60,
  );
  const lengths = gaps.map(([start, end]) =>
    end - start < alignment || subject.data.isFiller(start, end) ? 0 : end - start,
  );
  const shortest = Math.min(...lengths.filter((length) => length > 0));
  const uneven = lengths.filter((length) => length >= shortest + alignment).length;
  const whole = sampleOf(ranges, 20).filter(
    ([start, end]) => knownEntry(subject.data, start, end - start)?.fit === 'whole',
  );
  return uneven >= 2 && uneven > gaps.length / 2 && whole.length < 2;
}

/** Whether many of the files that a scan finds are cut through, left out, or lumped together in one entry. */
async function missesKnownFiles(layout: Layout, ranges: readonly Range[]): Promise<boolean> {
  const { subject, packing, chainBits, kind } = layout;
  // Packed bytes show the start of their content, with a length that is no longer true.
  if (layout.isDataScrambled || (packing?.size && packing.unpacked >= 3)) return false;
  const stored = subject.scrambling?.kind === 'packed' ? subject.scrambling.stored : undefined;
  const files = (await sampleOfKnownFiles(subject.data)).filter(({ offset }) => offset !== stored?.[0]);
  const isNamed = layout.isExact && haveExtensions(layout.names, layout.entries.rows);
  const misses = files.filter(({ offset, length, codec }, index) => {
    const [start, end] = ranges[overlapIn(ranges, offset, offset + 1)] ?? [];
    // A file outside the entries is no sign of missed rows, where all rows are counted and lie end to end.
    if (start === undefined || end === undefined) return chainBits < FIRM_CHAIN_BITS || layout.stopBits < 6;
    if (offset + length > end + MISSTATED_BYTES)
      return chainBits < FIRM_CHAIN_BITS || offset - start > LONGEST_USUAL_HEADER;
    // An entry may be packed in several streams.
    const mayBeLumped = !isNamed && chainBits < FIRM_CHAIN_BITS && (codec === undefined || kind !== 'pairs');
    const [previous, next] = [files[index - 1], files[index + 1]];
    return mayBeLumped && (previous?.offset === start || (offset === start && next !== undefined && next.offset < end));
  });
  // One folder's rows are counted and lie end to end too, with the other folders' files around them.
  const outside = files.filter(({ offset }) => overlapIn(ranges, offset, offset + 1) < 0);
  return (misses.length >= 2 && misses.length > files.length / 4) || outside.length >= Math.max(files.length / 10, 5);
}
