import { alignUp } from '../../io/index.js';
import type { Draft } from '../layout.js';
import { numberType, type Region } from '../region.js';
import { best, type Column, range, sampleOf, slotsOf, spanOf } from '../rows.js';
import { closenessBits } from '../search/drafts.js';
import type { Field, Range, Subject } from '../subject.js';
import { isUsualInName, LONGEST_NAME, mayBeInName, textAt } from '../text.js';
import { contentEvidence, paddingBits, wordAt } from './content.js';
import { overlapIn } from './entries.js';
import { areChunks, findOwnSize, followOwnSizes, usualGap } from './entry-headers.js';
import { signatureBits } from './known-files.js';

export interface Base {
  value: number;
  /** The evidence from where the data begins and ends, less what the freedom to choose a base takes away. */
  fitBits: number;
}

/** What a table certainly takes of the data's file, and by how much it may reach further at either end. */
interface Obstacle {
  range: Range;
  play: number;
  /** A pointer leads to its very start. */
  isPointedTo?: boolean;
}

const SAMPLED_ENTRIES = 10;
const CHUNKED_BYTES = 2 ** 15;
const MOST_NAME_BYTES = 2 ** 22;
/** The strings of a pool may run on into the first entry. */
const POOL_PLAY = 24;
const MOST_SHIFTS = 640;
const USUAL_ALIGNMENTS = [4, 16, 32, 512, 2048];

function obstacleOf({ subject, rows, first, count, offset, size, hasEndRow }: Draft): Obstacle | undefined {
  if (subject.index !== subject.data) return undefined;
  if (subject.scrambling?.kind === 'packed') {
    // Its sizes may come before the stream, unless a pointer leads right to it.
    const { stored } = subject.scrambling;
    const isPointedTo = subject.fieldsWith(stored[0]).some(({ type }) => type.bytes >= 4);
    return { range: stored, play: isPointedTo ? 0 : 8, isPointedTo };
  }
  const [low, high] = spanOf(rows, slotsOf(rows, [offset, size]));
  const last = first + count - Number(!hasEndRow);
  const end = hasEndRow && offset ? rows.position(last, offset.at) + offset.bytes : rows.tail(last) + high;
  const own: Range = [rows.start(first, low), end];
  if (!size || size.rows === rows) return { range: own, play: rows.period - (high - low) };
  const other: Range = [size.rows.head(first), size.rows.head(last) + size.bytes];
  const play = Math.max(rows.period - (high - low), size.rows.period - size.bytes);
  return { range: [Math.min(own[0], other[0]), Math.max(own[1], other[1])], play };
}

/** The last place up to some rows that a pointer leads to. Other arrays may lie between the two. */
export function pointerBefore(subject: Subject, rowsStart: number): Field | undefined {
  const place = Math.max(...subject.pointers.filter((at) => at <= rowsStart));
  const isOutside = ({ type, from, at }: Field): boolean =>
    type.bytes >= 4 && (from === 'start' || at >= subject.index.size - 48);
  return rowsStart - place < subject.data.size / 2 ? subject.fieldsWith(place).find(isOutside) : undefined;
}

/** Where the strings end that follow a table, if there are enough of them to be its names. */
export function endOfPool(data: Region, start: number, count: number): number | undefined {
  let [strings, letters, end] = [0, 0, start];
  for (let at = start; at < start + MOST_NAME_BYTES && strings < 2 * count && letters < LONGEST_NAME; at++) {
    const byte = data.byte(at);
    if (byte === 0 && letters > 1) [strings, end] = [strings + 1, at + 1];
    if (byte === 0) letters = 0;
    else if (mayBeInName(byte) && (byte < 0x80 || strings > 3)) letters++;
    else if (strings > 3 || at > start + LONGEST_NAME) break;
    else [strings, letters] = [0, 0];
    if (at - end > 2 * LONGEST_NAME) break;
  }
  return strings >= Math.max(count / 2, 4) && end - start > 4 * strings ? end : undefined;
}

/** What it is worth that nothing but padding lies between two places. Up to `play` bytes of it may belong to the table. */
function gapBits(data: Region, from: number, to: number, play: number): number {
  const rest = to - from - play;
  if (to < from) return 0;
  const scale = data.size / 4;
  const isPadding = rest > 0 && data.isFiller(from + play, to);
  return closenessBits(Math.max(Math.min(play, 32) / 4, isPadding ? Math.min(rest, 3 + rest / 16) : rest), scale);
}

/** Finds what has to be added to the offsets. `ranges` are the entries' ranges with no base, in order. */
export function chooseBase(draft: Draft, ranges: readonly Range[], high: number): Base | undefined {
  const { data } = draft.subject;
  const table = obstacleOf(draft);
  const low = ranges[0][0];
  const isOpenEnded = draft.kind === 'offsets' && !draft.hasEndRow;
  const poolEnd = table && endOfPool(data, table.range[1] + table.play, draft.count);
  const longest = ranges.reduce((most, [start, end]) => Math.max(most, end - start), 0);
  const opening = (base: number): number => {
    const start = low + base;
    if (!table || start < table.range[1]) return Math.min(gapBits(data, 0, start, table ? 32 : 0), table ? 6 : 12);
    // An offset that leads right behind the rows shows that the strings there are an entry's.
    if (poolEnd === undefined || (base === 0 && start === table.range[1]))
      return gapBits(data, table.range[1], start, table.play);
    return start < poolEnd - POOL_PLAY ? -6 : gapBits(data, poolEnd - POOL_PLAY, start, 2 * POOL_PLAY);
  };
  const pointed = table?.isPointedTo
    ? table.range[0]
    : ((table && pointerBefore(draft.subject, table.range[0])?.value) ?? 0);
  const closing = (base: number): number => {
    const isBeforeTable = table !== undefined && high + base <= table.range[0];
    const isBeforePointed = isBeforeTable && high + base <= pointed;
    const limit = isBeforePointed ? pointed : isBeforeTable ? table.range[0] : data.size;
    const play = isBeforeTable && !isBeforePointed ? table.play + 4 : 0;
    if (isOpenEnded) return limit - high - base <= 2 * longest ? Math.min(Math.log2(ranges.length), 7) : 0;
    const padded = base + low + alignUp(high - low, draft.alignment);
    const end = padded <= limit && padded > high + base && data.isFiller(high + base, padded) ? padded : high + base;
    const bits = gapBits(data, end, limit, play);
    // The last of some offsets is only the end if the data ends there. Otherwise it starts one more entry.
    const isShort =
      draft.kind === 'offsets' && limit - end > (isBeforeTable ? play + 4 : 32) && !data.isFiller(end, limit);
    const exactness = end < limit ? 0 : isBeforePointed ? 8 : isBeforeTable ? 0 : 3;
    // On a coarse grid, the last offset meets the end by chance as often as an entry is one sector long.
    const most = draft.kind === 'offsets' ? Math.log2(data.size / draft.alignment) : Number.POSITIVE_INFINITY;
    return Math.min((isShort ? Math.min(bits, 1) : bits) + exactness, most);
  };
  const isPossible = (base: number): boolean =>
    base >= 0 &&
    base + high <= data.size &&
    !(table && overlapIn(ranges, table.range[0] - base, table.range[1] - base) >= 0);

  const indices = sampleOf(range(0, ranges.length), SAMPLED_ENTRIES);
  const sample = indices.map((index) => ranges[index]);
  const costs = baseCosts(draft, table, [low, high], opening, closing);
  const signedEnd = isOpenEnded && low === 0 && table && table.range[0] > high ? endOfSignature(data, sample) : 0;
  if (signedEnd > 0) costs.set(0, 14).set(signedEnd, Math.min(costs.get(signedEnd) ?? 4, 4));
  // An offset may lead to an entry's own header, or past it. Either way that header is no part of the entry.
  const header = draft.kind === 'pairs' ? usualGap(ranges, indices, draft.alignment) : 0;
  if (header > 0 && !costs.has(header)) costs.set(header, 6);
  const isSized = draft.kind === 'offsets' && low > 0 && findOwnSize(data, ranges, draft.alignment) !== undefined;
  // Offsets from a base seldom begin with the very place at which the rows end.
  const afterRows = table ? low - table.range[1] : -1;
  const isAbsolute = table !== undefined && afterRows >= 0 && afterRows <= table.play + draft.rows.period;
  const anchors = [...costs].filter(([base]) => isPossible(base)).sort((a, b) => a[1] - b[1]);
  const fitOf = (base: number): number => opening(base) + closing(base) - (costs.get(base) ?? 14);
  const top = (rate: (base: number) => number, most: number): number[] =>
    anchors
      .map(([base]) => [base, rate(base)])
      .sort((a, b) => b[1] - a[1])
      .slice(0, most)
      .map(([base]) => base);
  const likeliest = [...top(fitOf, 18), ...top(closing, 6), ...top(opening, 6), ...[0, header].filter(isPossible)];
  const ofChunks = [...likeliest.slice(0, 1), data.size - high]
    .flatMap((near) => range(near - MOST_SHIFTS, near + MOST_SHIFTS))
    .find((base) => isPossible(base) && areChunks(data, sample, base));
  if (ofChunks !== undefined) return { value: ofChunks, fitBits: fitOf(ofChunks) };
  // Packed data shows its content's signature a few bytes in, which is no reason to leave a base that fits well.
  const meeting = (base: number): number => opening(base) + closing(base);
  const isNoWorse = (base: number): boolean =>
    base === 0 ||
    base === header ||
    fitOf(likeliest[0]) < 8 ||
    Math.abs(base - likeliest[0]) > 16 ||
    meeting(base) > meeting(likeliest[0]) - 1;
  const telling = likeliest.length > 0 ? tellingShifts(data, sample, likeliest[0], isPossible) : [];
  // Offsets that fit as they are were not moved by part of a word. A signature there is one inside packed data.
  const shifts = telling.filter((base) => base > 16 || low === 0 || !isPossible(0) || base % 4 === 0);
  const value = best(new Set([...likeliest, ...shifts].filter(isNoWorse)), (base) => {
    const { signedBits, edgeBits } = contentEvidence(data, sample, base);
    // Data seldom starts with a zero, and what comes before it often ends with one.
    const startsClean = data.byte(low + base) !== 0 && data.byte(low + base - 1) === 0;
    // Among so many shifts, one is sure to meet some signature.
    const luck = likeliest.includes(base) ? 0 : 7;
    // A stated base at which the data also ends with the file is hardly ever chance.
    const isStated =
      base > 0 && base + high === data.size && draft.subject.fieldsWith(base).some(({ type }) => type.bytes >= 4);
    // Nor is one that takes the data from the zeros after the table to the file's very end.
    const isSeated = base <= 64 && base + high === data.size && startsClean && data.byte(low) === 0;
    const isConfirmed = isStated || isSeated || (base === 0 && isAbsolute);
    return (
      fitOf(base) +
      8 * Number(isConfirmed) +
      5 * Number(isOpenEnded && low === 0 && table?.play === 0 && base === table.range[1]) +
      16 * Number(base === 0 && isSized) +
      32 * Number(table !== undefined && isWrapperLength(base, draft.subject, table, [low, high])) +
      40 * Number(header > 0 && (base === 0 || base === header) && followOwnSizes(draft, sample, base, header)) -
      luck +
      signedBits +
      Math.min(edgeBits, 5 + edgeBits / 6) +
      paddingBits(data, ranges, indices, base) +
      Number(startsClean) -
      // Entries that lie on a grid among themselves are on the file's too.
      (draft.alignment >= 16 && ranges.length > 4 && (low + base) % 16 !== 0 ? 3 : 0)
    );
  });
  return value === undefined ? undefined : { value, fitBits: fitOf(value) };
}

/** The bases that formats use, each with the bits that choosing it costs. A base that is made to fit proves nothing by fitting. */
function baseCosts(
  { subject, kind, alignment, offset, size, count }: Draft,
  table: Obstacle | undefined,
  [low, high]: Range,
  opening: (base: number) => number,
  closing: (base: number) => number,
): Map<number, number> {
  const { data, fields } = subject;
  const costs = new Map<number, number>();
  const headerEnd = table && low === 0 ? endOfHeader(subject, table, count) : undefined;
  const offer = (base: number, cost: number): void => {
    if (base > 0 && base < (headerEnd ?? 0)) return;
    if (cost < (costs.get(base) ?? Number.POSITIVE_INFINITY)) costs.set(base, cost);
  };
  offer(0, headerEnd ? 14 : kind === 'sizes' && table ? 6 : 0);
  // Offsets that count from the end of a header are off the file's grid by its length, or by its sector.
  if (alignment >= 64) offer(alignUp(low + Number(low === 0), alignment) - low, 5);
  if (headerEnd) {
    let zeros = 0;
    while (zeros < 256 && data.number(headerEnd + zeros, numberType(4, false)) === 0) zeros += 4;
    offer(headerEnd, 4);
    offer(headerEnd + zeros, 3);
    offer(alignUp(headerEnd + zeros, alignment), 3);
  }
  for (const { value, type, doubt, at } of fields.slice(0, 120)) {
    if (type.bytes < 2 || (type.bytes < 4 && doubt > 3) || value < 8 || value > data.size) continue;
    // Offsets from a base usually start at 0, and a count is no base.
    offer(value, 4 + doubt + 3 * Number(low !== 0) + 8 * Number(Math.abs(value - count) <= 1));
    if (type.bytes >= 4 && value > 64)
      for (const add of [4, 8, 12, 16, 32, at + type.bytes]) offer(value + add, 8 + doubt);
  }
  for (const end of [
    data.size,
    ...subject.pointers.slice(0, 4).filter((at) => table && at <= table.range[0] && at > high),
    ...(table ? range(table.range[0] - Math.min(table.play + 4, 16), table.range[0] + 1) : []),
  ]) {
    const base = end - high;
    for (const fitted of [base, base - (base % alignment)]) offer(fitted, closing(fitted) + 3);
  }
  // The data may be the body of a chunk, whose size comes just before it.
  const { type } = (offset ?? size) as Column;
  for (let base = 4; base <= Math.min(data.size - high, CHUNKED_BYTES); base += 2) {
    const surplus = data.number(base - 4, numberType(4, type.big)) - high;
    const isInTable = table !== undefined && base > table.range[0] && base <= table.range[1];
    if (surplus >= 0 && surplus <= 8 + Math.min(alignment, 32) && high > 256 && !isInTable) offer(base, -2);
  }
  if (!table) return costs;
  const [start, end] = table.range;
  for (let base = start - table.play; base <= start; base++) offer(base, 6);
  if (low === 0 && start > high)
    for (let header = 2; header <= 128; header += 2) offer(header, 6 + (header % 4) + (header >> 6));
  // Names may lie between the table and the data.
  let afterNames = end + table.play;
  for (let at = afterNames; at < end + MOST_NAME_BYTES && (data.byte(at) === 0 || isUsualInName(data.byte(at))); at++)
    if (data.byte(at) === 0) afterNames = at + 1;
  // A few zeros or letters there are the start of the first entry.
  if (afterNames - end < 2 * count) afterNames = end + table.play;
  if (low === 0) for (const step of [1, alignment]) offer(alignUp(afterNames, step), 1);
  const afterTable = (base: number, cost: number): void => {
    offer(base, low === 0 ? Math.max(opening(base), 3) + cost - 3 : 6 + cost);
    // Offsets may count from the end of a short header.
    const isHeader = base - low <= 32 && (base - low) % 4 === 0;
    if (low !== 0) offer(base - low, isHeader ? 5 + cost : opening(base - low) + cost + 4);
  };
  for (const tableEnd of new Set([...range(end, end + Math.min(table.play, 32) + 1), end + table.play])) {
    afterTable(tableEnd, 0);
    for (const step of [alignment, ...USUAL_ALIGNMENTS])
      if (data.isFiller(tableEnd, alignUp(tableEnd, step))) afterTable(alignUp(tableEnd, step), 0.5);
    // A blank row may end the table.
    let zeros = 0;
    while (zeros < MOST_SHIFTS && data.byte(tableEnd + zeros) === 0) zeros++;
    afterTable(tableEnd + zeros, 0.5);
  }
  return costs;
}

/** If a header points to a table behind the data, where that pointer, the count and a packed table's sizes end. The data cannot start before. */
function endOfHeader(subject: Subject, { range: [start, end], play }: Obstacle, count: number): number | undefined {
  const early = subject.fields.filter(
    ({ at, from, region }) => at < 64 && from === 'start' && region === subject.index,
  );
  const pointer = early.find(
    ({ value, type }) => type.bytes >= 4 && value > 256 && value <= start && value >= start - play - 24,
  );
  const counted = early.find(({ value, type }) => value === count && type.bytes > 1 && type.big === pointer?.type.big);
  const sizes = subject.scrambling?.kind === 'packed' ? [end - start, subject.table.size] : [];
  const stated = early.filter(
    ({ value, type }) => sizes.includes(value) && type.bytes === 4 && type.big === pointer?.type.big,
  );
  return pointer && Math.max(...[pointer, counted ?? pointer, ...stated].map(({ at, type }) => at + type.bytes));
}

/** Behind a wrapper, an archive's header lies where its first entry would, and its pointer to the table counts from the base too. */
function isWrapperLength(base: number, subject: Subject, table: Obstacle, [low, high]: Range): boolean {
  const gap = table.range[0] - base - high;
  const isInHeader = ({ at, type }: Field): boolean => type.bytes >= 4 && at >= Math.max(low, base) && at < low + base;
  return gap >= 0 && gap <= table.play && subject.fieldsWith(high).some(isInHeader);
}

/** Where a header ends that is a tag and some small numbers. 0 if the file starts otherwise, or as its other entries do. */
function endOfSignature(data: Region, sample: readonly Range[]): number {
  const isTagged = ([start]: Range): boolean => /^[A-Z]{3}[A-Z\d ]/.test(textAt(data, start, 4));
  if (!isTagged(sample[0]) || signatureBits(data, 0) > 0 || sample.slice(1).some(isTagged)) return 0;
  const isSmall = (at: number): boolean => [false, true].some((big) => data.number(at, numberType(4, big)) < 256);
  return 4 * (range(1, 32).find((word) => !isSmall(4 * word)) ?? 0);
}

/** The bases near one at which entries start with a signature, or begin to be alike. */
function tellingShifts(
  data: Region,
  sample: readonly Range[],
  near: number,
  isPossible: (base: number) => boolean,
): number[] {
  const starts = sampleOf(sample, 4).map(([start]) => start);
  if (starts.every((start) => signatureBits(data, start + near) > 0)) return [];
  const isAlike = (base: number): boolean => {
    const word = wordAt(data, starts[0] + base);
    return word !== undefined && starts.filter((start) => wordAt(data, start + base) === word).length >= 3;
  };
  const isSigned = (base: number): boolean => starts.slice(0, 3).some((start) => signatureBits(data, start + base) > 4);
  const possible = range(near - MOST_SHIFTS, near + MOST_SHIFTS).filter(isPossible);
  return [
    ...possible.filter(isSigned).slice(0, 8),
    ...possible.filter((base) => isAlike(base) && !isAlike(base - 1)).slice(0, 8),
  ];
}
