import type { Draft, Flag } from '../layout.js';
import { BYTE } from '../region.js';
import { best, type Column, column, freeAddresses, range, sampleOf, valueAt } from '../rows.js';
import { hasFlag, overlapIn, rangesOf, sizeAt } from '../settle/entries.js';
import type { Subject } from '../subject.js';
import { countPromise } from './drafts.js';
import type { Run } from './run.js';

export interface Pair {
  offset: Column;
  size: Column;
  plainSize?: Column;
  isEnd: boolean;
  /** How many of the sizes' units make one of the offsets'. */
  ratio: number;
}

interface Piece {
  row: number;
  start: number;
  size: number;
  /** From its end to the next start. */
  gap: number;
  /** The evidence that it ends where another starts. Undefined if it does not. */
  bits?: number;
  followsAnother: boolean;
}

const LARGEST_ALIGNMENT = 2 ** 16;
const TRIAL_ROWS = 512;
const LARGEST_ENTRY_HEADER = 600;

/** Finds the rows around a run in which two columns give pieces that lie end to end, in whatever order. */
export function fitPairs(subject: Subject, pair: Pair, run: Run): { draft: Draft; coverage: number } | undefined {
  const { rows } = pair.offset;
  const dataSize = subject.data.size;
  const around = readPieces(pair, run, dataSize);
  // A few rows may share an alignment by chance.
  const margin = run.role === 'scattered' ? 20 : 0;
  const inRun = around.filter(({ row, size }) => row >= run.from - margin && row < run.to + margin && size > 0);
  // A folder's row holds the numbers of other rows.
  const large = inRun.filter(({ start, size }) => start + size > 2 * around.length);
  const alignment = Math.max(alignmentOf((large.length > 3 ? large : inRun).map(({ start }) => start)), pair.ratio);
  const joints = link(around, alignment);
  const rough = bestStretch(around, joints, new Set());
  // What follows a table may link up with its entries by chance, but then it also overlaps some.
  const pieces = bestStretch(rough, joints, new Set(straysOf(rough)));
  if (pieces.length < 2) return undefined;
  link(pieces, alignment);
  if (pieces.every(({ bits }) => bits === undefined)) return undefined;
  const strays = straysOf(pieces);
  const skip = strays.length > 0 ? flagOf(pair, strays, pieces) : undefined;
  const unexplained = skip ? 0 : strays.filter(({ size }) => size !== 0).length;
  const kept = pieces.filter(({ row, size }) => size > 0 && !(skip && hasFlag(skip, row)));
  const linked = kept.filter(({ bits }) => bits !== undefined);
  if (linked.length === 0 || unexplained > pieces.length / 8) return undefined;

  if (stepsOverRows(pair, linked) || hasEntriesBetween(pair, kept, dataSize)) return undefined;

  const distinct = new Map(kept.map((piece) => [piece.start, piece]));
  let [total, end] = [0, 0];
  for (const { start, size, gap, bits } of distinct.values()) {
    total += size + (bits === undefined ? 0 : gap);
    end = Math.max(end, start + size);
  }
  const sector = pair.ratio === 1 && end * 4 <= dataSize ? 2 ** Math.floor(Math.log2(dataSize / end)) : 1;
  const scale = sector <= LARGEST_ALIGNMENT && total * sector > dataSize * 0.8 ? sector : 1;
  const tableBytes = subject.isOneSpace ? rows.tail(pieces[pieces.length - 1].row) - rows.head(pieces[0].row) : 0;
  const coverage = (total * scale + tableBytes + Math.min(alignment * scale, 4096)) / dataSize;
  if (coverage < 0.3) return undefined;

  // Pieces of one size make any arithmetic series look like a table.
  // Any two of a rising series pass for a start and an end, so ends must leave no more than padding or one fixed gap.
  const usualGap = linked[linked.length >> 1].gap;
  const isLoose = (gap: number): boolean => pair.isEnd && gap >= alignment && gap !== usualGap;
  const bitsBySize = new Map(linked.map(({ size, bits, gap }) => [size, isLoose(gap) ? 0 : (bits ?? 0)]));
  const chainBits =
    [...bitsBySize.values()].reduce((sum, bits) => sum + bits, Math.log2(linked.length)) - 6 * unexplained;
  const [first, count] = [pieces[0].row, pieces[pieces.length - 1].row - pieces[0].row + 1];
  const plainness = [pair.offset, pair.size].filter(({ type }) => type.bytes >= 4 && type.mask === 0).length / 4;
  const draft: Draft = {
    kind: 'pairs',
    subject,
    rows,
    first,
    count,
    offset: pair.offset,
    size: pair.size,
    plainSize: pair.plainSize,
    sizeIsEnd: pair.isEnd,
    isEndInclusive: pair.isEnd && pair.ratio === 1 && linked.length > 1 && linked.every(({ gap }) => gap === 1),
    offsetUnit: pair.ratio * scale,
    sizeUnit: scale,
    alignment: alignment * scale,
    skip,
    chainBits: chainBits + plainness - (scale > 1 ? 4 : 0) - (pair.ratio > 1 ? 2 : 0),
    joints: linked.length,
    promise: 0,
  };
  const counted = countPromise(subject, rows, first, count, pair.offset.type.big);
  draft.promise = (draft.chainBits + counted + Math.min(linked.length, 8)) * Math.min(coverage, 1) ** 2;
  return { draft, coverage };
}

/** Whether the gaps between entries are the entries of rows in between, as with every other row of a table of small ones. */
function stepsOverRows({ offset: { rows, at, type }, size: ends, ratio, isEnd }: Pair, linked: Piece[]): boolean {
  // One row's start and a later row's end leave no gap, and hold the rows between.
  const sample = sampleOf(
    linked.filter(({ gap }) => gap > 0 || isEnd),
    8,
  );
  const holdsStart = (distance: number): boolean =>
    (at + distance - ends.at) % rows.period !== 0 &&
    sample.filter(({ row, start, size, gap }) => {
      const next = rows.region.number(rows.position(row, at) + distance, type) * ratio;
      return next >= start + (isEnd ? 1 : size) && next < start + size + gap;
    }).length >
      sample.length / 2;
  const parts = rows.coding || sample.length < 4 ? [] : [2, 3, 4, 5, 6, 8];
  return parts.some((part) => rows.period % part === 0 && rows.period / part >= 8 && holdsStart(rows.period / part));
}

/**
 * Whether the same columns give entries at a fraction of the stride too. Where rows share their data, every fourth row
 * can tile the file by itself, and leaves no gaps to show that rows were missed.
 */
function hasEntriesBetween({ offset, size, isEnd, ratio }: Pair, pieces: Piece[], dataSize: number): boolean {
  const { rows } = offset;
  const least = Math.max(offset.at + offset.bytes, size.at + size.bytes) - Math.min(offset.at, size.at);
  const strides = range(least, Math.floor(rows.period / 2) + 1).filter((stride) => rows.period % stride === 0);
  if (rows.coding || pieces.length < 8 || strides.length === 0) return false;
  const ranges = rangesOf({
    rows: [],
    offsets: pieces.map(({ start }) => start),
    sizes: pieces.map(({ size }) => size),
  });
  const edges = new Set(ranges.flat());
  const sample = sampleOf(pieces, 32);
  return strides.some((stride) => {
    let [further, misfits] = [0, 0];
    for (const piece of sample) {
      const read = ({ at, type }: Column): number => rows.region.number(rows.position(piece.row, at) + stride, type);
      const start = read(offset) * ratio;
      const end = isEnd ? read(size) * ratio : start + read(size);
      if (end === start) continue;
      const other = ranges[overlapIn(ranges, start, end)];
      const fits = start < end && end <= dataSize && (!other || (other[0] === start && other[1] === end));
      if (!fits && ++misfits > sample.length / 8) return false;
      if (fits && start !== piece.start && (edges.has(start) || edges.has(end))) further++;
    }
    return further >= Math.max(sample.length / 4, 4);
  });
}

/** Reads the run's rows, and on either side those that could be entries. A piece that could not has the size -1. */
function readPieces(
  { offset, size, plainSize, isEnd, ratio }: Pair,
  { from, to, role }: Run,
  dataSize: number,
): Piece[] {
  const read = (row: number): Piece => {
    const start = valueAt(offset, row) * ratio;
    const length = sizeAt(size, plainSize, row) * (isEnd ? ratio : 1) - (isEnd ? start : 0);
    const fits = length >= 0 && start + length <= dataSize;
    return { row, start: fits ? start : -1, size: fits ? length : -1, gap: 0, bits: undefined, followsAnother: false };
  };
  const inRun = range(from, to).map(read);
  const runBytes = inRun.reduce((total, piece) => total + Math.max(piece.size, 0), 0);
  const reach = role === 'scattered' ? 2 ** 20 : 2 * (to - from) + 8;
  const beyond = (row: number, step: number): Piece[] => {
    const pieces: Piece[] = [];
    let [misses, empty, total] = [0, 0, 0];
    for (; pieces.length < reach && misses < 3 && empty < 16 + to - from && total <= 1.6 * dataSize; row += step) {
      const piece = read(row);
      // What cannot lie beside the run's entries would crowd them out.
      if (piece.size > dataSize - Math.min(runBytes, dataSize / 2)) piece.size = piece.start = -1;
      pieces.push(piece);
      misses = piece.size < 0 ? misses + 1 : 0;
      empty = piece.size > 0 ? 0 : empty + 1;
      total += piece.size;
      // Any small numbers fit for long, but they soon overlap.
      if (pieces.length === TRIAL_ROWS && straysOf(pieces).filter(({ size }) => size > 0).length > TRIAL_ROWS / 3)
        break;
    }
    return pieces.slice(0, pieces.length - empty);
  };
  const all = beyond(from - 1, -1)
    .reverse()
    .concat(inRun, beyond(to, 1));
  offset.rows.region.effort.spent += 400 + all.length * 140;
  return all;
}

/** The largest power of two that nearly all of the distances between these places are multiples of. */
export function alignmentOf(places: readonly number[]): number {
  const sample = sampleOf(places, 40);
  const distances = sample.slice(1).flatMap((place, index) => (place === sample[index] ? [] : place - sample[index]));
  const fits = (alignment: number): boolean =>
    distances.filter((distance) => distance % alignment === 0).length >= distances.length * 0.8;
  let alignment = 1;
  while (distances.length > 0 && alignment < LARGEST_ALIGNMENT && fits(alignment * 2)) alignment *= 2;
  return alignment;
}

/** Marks the pieces that end where another starts, but for padding or a header. Returns the places where pieces meet. */
function link(pieces: Piece[], alignment: number): Set<number> {
  const sorted = pieces.filter(({ size }) => size > 0).sort((a, b) => a.start - b.start);
  const successors = sorted.map((piece, index) => {
    let [low, high] = [index + 1, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle].start < piece.start + piece.size) low = middle + 1;
      else high = middle;
    }
    piece.gap = (sorted[low]?.start ?? Number.POSITIVE_INFINITY) - piece.start - piece.size;
    piece.followsAnother = false;
    return low;
  });
  const gaps = sorted.map(({ gap }) => gap).sort((a, b) => a - b);
  const usual = gaps[alignment === 1 ? (gaps.length - 1) >> 1 : gaps.length >> 4];
  const header = gaps.length > 2 && usual <= LARGEST_ENTRY_HEADER ? usual : 0;
  const joints = new Set<number>();
  const spans = new Map<number, number>();
  if (alignment >= 64) for (const { size, gap } of sorted) spans.set(size + gap, (spans.get(size + gap) ?? 0) + 1);
  for (const [index, piece] of sorted.entries()) {
    const { start, size, gap } = piece;
    const isPadded = gap < alignment || (gap >= header && gap - header < alignment);
    const isLinked = isPadded || gap <= Math.min(size / 4, LARGEST_ENTRY_HEADER);
    const tolerance = isPadded ? Math.min(alignment, gap < alignment ? 8 * gap + 1 : alignment) : 4 * gap;
    // Entries smaller than a sector fit anywhere, but chance seldom leads from each to one in some far row.
    const isFar = Math.abs((sorted[successors[index]]?.row ?? 0) - piece.row) > 1;
    // A size that fills its sectors says as much as that number of sectors is rare.
    const rarity = gap < alignment ? Math.log2(sorted.length / (spans.get(size + gap) ?? 1)) : 0;
    const least =
      isPadded && sorted.length > 8 ? Math.max(Number(isFar) / 2, alignment >= 64 ? Math.min(rarity, 2) : 0) : 0;
    piece.bits = isLinked ? Math.min(Math.max(Math.log2(size / tolerance) - 1, least), 14) : undefined;
    if (!isLinked) continue;
    const next = successors[index];
    for (let at = next; sorted[at]?.start === sorted[next].start && at < next + 8; at++)
      sorted[at].followsAnother = true;
    joints
      .add(start)
      .add(start + size)
      .add(sorted[next].start)
      .add(sorted[next].start + sorted[next].size);
  }
  return joints;
}

/** The consecutive rows in which linked pieces most outweigh the others. */
function bestStretch(pieces: Piece[], joints: Set<number>, strays: Set<Piece>): Piece[] {
  const weightOf = (piece: Piece): number => {
    const { start, size, bits, followsAnother } = piece;
    if (size !== 0 && strays.has(piece)) return -2;
    if (bits !== undefined || followsAnother) return Math.max(bits ?? 0, Math.log2(size) / 2, 0.5);
    if (size !== 0) return -2;
    return start > 0 && joints.has(start) ? 0.25 : start === 0 ? -0.001 : -0.02;
  };
  let [from, sum, highest, stretch] = [0, 0, 0, [0, 0]];
  for (const [index, piece] of pieces.entries()) {
    if (sum <= 0) [from, sum] = [index, 0];
    sum += weightOf(piece);
    if (sum > highest) [highest, stretch] = [sum, [from, index + 1]];
  }
  return pieces.slice(stretch[0], stretch[1]);
}

/** The rows that cannot be entries beside the others: those that overlap a better one, or point into the middle of one. */
function straysOf(pieces: Piece[]): Piece[] {
  const strays = pieces.filter(({ size }) => size < 0);
  const merit = ({ size, bits, followsAnother }: Piece): number =>
    (bits ?? -3) + 3 * Number(followsAnother) + Math.log2(size) / 8;
  const sorted = pieces.filter(({ size }) => size > 0).sort((a, b) => a.start - b.start || b.size - a.size);
  const sound: Piece[] = [];
  for (const piece of sorted) {
    const last = sound.at(-1);
    if (!last || piece.start >= last.start + last.size) sound.push(piece);
    else if (piece.start === last.start && piece.size === last.size) continue;
    else if (merit(piece) <= merit(last)) strays.push(piece);
    else strays.push(...sound.splice(-1, 1, piece));
  }
  const lowest = (sound.find(({ bits = 0 }) => bits >= 3) ?? sound[0])?.start ?? 0;
  const early = sound.filter(
    ({ start, size, gap, followsAnother }) =>
      start + size < lowest / 2 && size < 64 && lowest - start > 256 && !(gap < 16 && followsAnother),
  );
  return strays.concat(
    early,
    pieces.filter(
      ({ start, size }) => size === 0 && start < (sound.find((piece) => !early.includes(piece))?.start ?? 0),
    ),
  );
}

const MASKS = [0xff, 1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80];

/** A flag that all of the strays have and hardly any data does, as folders have. */
function flagOf({ offset, size }: Pair, strays: Piece[], pieces: Piece[]): Flag | undefined {
  const { rows } = offset;
  const isStray = new Set(strays);
  const others = pieces.filter((piece) => piece.size > 0 && !isStray.has(piece));
  const sample = sampleOf(others, 64);
  const bytesOf = (some: Piece[]): number => some.reduce((total, piece) => total + piece.size, 0);
  const telling = sampleOf(
    strays.filter(({ start, size }) => start !== 0 || size !== 0),
    32,
  );
  if (telling.length === 0) return undefined;
  const mostLost = bytesOf(sample) / 200;
  const flags: { flag: Flag; cost: number }[] = [];
  for (const at of freeAddresses(rows, [offset, size], 1)) {
    const bytes = column(rows, at, BYTE);
    const values = sample.map(({ row }) => valueAt(bytes, row));
    const kinds = new Set(values).size;
    rows.region.effort.spent += 40 + 2 * sample.length;
    if (kinds > 4 || (telling.length < 3 && kinds > 1)) continue;
    const strayValues = telling.map(({ row }) => valueAt(bytes, row));
    for (const mask of MASKS) {
      const isSet = (strayValues[0] & mask) !== 0;
      const has = (value: number): boolean => ((value & mask) !== 0) === isSet;
      if (!strayValues.every(has) || bytesOf(sample.filter((_, index) => has(values[index]))) > mostLost) continue;
      const distance = Math.abs(at - offset.at) / 1000;
      const cost = kinds + 2 * new Set(strayValues).size + distance + Number(!isSet) / 2;
      flags.push({ flag: { column: bytes, mask, isSet }, cost });
    }
  }
  return best(flags, ({ cost }) => -cost)?.flag;
}
