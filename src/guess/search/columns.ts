import { SECTOR_BYTES } from '../priors.js';
import { type NumberType, numberType } from '../region.js';
import { type Column, column, freeAddresses, type Rows, range, sampleOf, valueAt } from '../rows.js';
import type { Field, Range, Subject } from '../subject.js';
import { isUsualInName } from '../text.js';
import type { Drafts } from './drafts.js';
import { draftOffsetsAlone, draftSizesAlone } from './lone-columns.js';
import { draftWithNeighbours, draftWithOffsets, draftWithSizes } from './partners.js';
import { draftWithPlainSizes, draftWithSelfRelative, draftWithShorterRows } from './rereadings.js';
import type { Run } from './run.js';

const MOST_WAITING = 10_000;
/** A run that is begun may go this far past the limit of effort. */
const LEEWAY = 100_000;
const SCATTERED_ROWS = 10;
/** The merit of a run that spans the file and is too long for chance. */
export const HIGH_MERIT = 11;

/** The types that a column is first tried as. Narrower ones fit nearly any bytes, unless the file is small. */
export function probeTypes(dataSize: number, period: number): NumberType[] {
  const widths = [4];
  if (dataSize >= 2 ** 32) widths.push(8);
  if (period <= (dataSize < 2 ** 17 ? 80 : 32)) widths.push(2);
  if (period <= 40 && dataSize < 2 ** 24) widths.push(3);
  return TYPES.filter(({ bytes }) => widths.includes(bytes) && bytes <= period);
}

const TYPES = [4, 8, 2, 3].flatMap((bytes) => [numberType(bytes, false), numberType(bytes, true)]);

/** Follows columns down rows, and turns those that look like offsets or sizes into drafts. */
export class ColumnSearch {
  /** In bits, how much less likely a table is at the place that is being probed than at the likeliest. */
  placeDoubt = 0;
  /** The most rows that a run has had. Following it up takes effort in proportion. */
  longestRun = 0;
  private readonly subject: Subject;
  private readonly drafts: Drafts;
  /** By merit, in half steps. */
  private readonly waiting: Run[][] = [];
  /** The pairs of columns that have been fitted, with the rows that were reached. */
  private readonly fitted = new Map<string, [from: number, to: number]>();

  /** How many runs are still followed up after a conclusive draft. */
  private encores: number;
  private readonly isThorough: boolean;

  /** `isThorough` is for rows that are known to be real, in which any two fields are worth a try. */
  constructor(subject: Subject, drafts: Drafts, { encores = 0, isThorough = false } = {}) {
    this.isThorough = isThorough;
    this.encores = encores;
    this.subject = subject;
    this.drafts = drafts;
  }

  /** Follows numbers for as long as they rise, or backwards fall. Returns how many rows that was. */
  followRising(rows: Rows, at: number, type: NumberType, start: number, step: 1 | -1): number {
    const { region } = rows;
    const limit = this.subject.data.size;
    const ones = 2 ** (8 * type.bytes) - 1;
    const opening = region.number(rows.position(start, at), type);
    let [previous, reached, rises, idle] = [opening, start, 0, 0];
    for (let row = start + step; idle <= 6 + 3 * rises; row += step) {
      const value = region.number(rows.position(row, at), type);
      if (value === 0 || value === ones || value === previous) idle++;
      else if (value > limit || (value - previous) * step < 0) break;
      else [previous, rises, idle] = [value, rises + 1, 0];
      if (value === previous) reached = row;
      // Counters rise too.
      if (rises === 48 && Math.abs(previous - opening) < 48 * 4 && previous * 512 > limit) return 48;
    }
    const highest = Math.max(opening, previous);
    const reach = Math.abs(previous - opening) / limit;
    const inSectors = SECTOR_BYTES.some(
      (bytes) => highest * bytes <= limit && reach * bytes > (bytes === 2048 || bytes === 512 ? 0.4 : 0.9),
    );
    const isWide = reach >= 1 / 32 || inSectors;
    if (rises >= 6 || (rises >= 2 && isWide && (type.bytes >= 4 || limit < 2 ** 16 || highest * 2048 <= limit)))
      this.take(
        column(rows, at, type),
        start,
        reached,
        rises + 1,
        'rising',
        reach > 0.5 ? 4 : inSectors ? 3 : isWide ? 2 : 0,
      );
    return Math.abs(reached - start) + 1;
  }

  /** Follows numbers for as long as their sum fits the data. Returns how many rows need no look of their own. */
  followSizes(rows: Rows, at: number, type: NumberType, start: number, step: 1 | -1): number {
    const { region } = rows;
    const limit = this.subject.data.size;
    const ones = 2 ** (8 * type.bytes) - 1;
    let [sum, previous, reached, filled, idle] = [0, -1, start, 0, 0];
    let overflows = false;
    for (let row = start; idle <= 8 + Math.min(2 * filled, 16 + filled / 8); row += step) {
      const value = region.number(rows.position(row, at), type);
      if (value === 0 || value === ones) {
        idle++;
        continue;
      }
      if (value > limit) break;
      // Entries that share their data make the sum larger than the file.
      overflows = sum + value > limit * (filled < 8 ? 1.02 : 1.6);
      if (overflows) break;
      // Tiny numbers would take long to add up to nothing.
      if (filled === 48 && sum < 48 * Math.max(rows.period, limit / 2 ** 19)) return 48;
      if (value === previous) idle++;
      else [filled, idle] = [filled + 1, 0];
      sum += value;
      previous = value;
      reached = row;
    }
    const found = (): Column => column(rows, at, type);
    const padding = filled >= 4 && (type.bytes >= 4 || this.isThorough) ? Math.min(filled * 1024, limit * 0.3) : 0;
    // Any bytes add up to the file's size sooner or later, if each row adds a number that is sure to fit.
    const isTelling = limit < 2 ** (8 * type.bytes) || !overflows || filled < 200;
    if (filled >= 2 && sum + padding >= limit * (filled < 4 ? 0.6 : 0.4) && isTelling)
      this.take(
        found(),
        start,
        reached,
        filled,
        'sizes',
        (overflows ? 1.5 : sum > limit * 0.8 ? 3.5 : sum + padding > limit * 0.8 ? 2.5 : 1.5) -
          (sum < filled * 256 ? (rows.period > 8 ? 3 : 2) : 0),
      );
    if (
      overflows &&
      type.bytes >= 3 &&
      (rows.period <= 64 || this.isThorough) &&
      this.isScattered(found(), start, step)
    )
      this.take(
        found(),
        start,
        start + step * (SCATTERED_ROWS - 1),
        SCATTERED_ROWS,
        'scattered',
        this.isThorough ? 3 : 1,
      );
    const length = Math.abs(reached - start) + 1;
    return overflows ? Math.ceil(length / 8) : length;
  }

  /** Takes as many numbers as a field says, if they add up to most of the data. What follows them may be small too. */
  takeCountedSizes(sizes: Column, first: number, count: number, mayBeSparse: boolean): void {
    const limit = this.subject.data.size;
    let [sum, filled] = [0, 0];
    for (let row = first; row < first + count; row++) {
      const size = valueAt(sizes, row);
      sum += size;
      filled += Number(size > 8);
      const isSparse = row - first > 2 * filled + 2 || (row - first === 16 && sum * count < limit);
      if (sum > limit || (isSparse && !mayBeSparse)) return;
    }
    if (sum + Math.min(count * 1024, limit * 0.3) > limit * 0.8)
      this.take(sizes, first, first + count - 1, filled, 'sizes', sum > limit * 0.8 ? 4 : 3);
  }

  /** Follows up the runs that have at least some merit, the best first, until the effort reaches `limit`. */
  finish(limit: number, leastMerit = 0): void {
    const { effort } = this.subject.table;
    for (let rank = this.waiting.length - 1; rank >= 2 * leastMerit; rank--) {
      const runs = this.waiting[rank] ?? [];
      let done = 0;
      while (done < runs.length && effort.spent < limit && !(this.drafts.isConclusive && this.encores-- <= 0))
        this.followUp(runs[done++], limit);
      runs.splice(0, done);
    }
  }

  /** For rows that are known from first to last, looks for the offsets of each column that could be their sizes. */
  pairAll(rows: Rows, [from, to]: Range, widths: readonly number[], limit: number): void {
    const { subject, drafts, fitted } = this;
    const inner = range(from + 1, to - 1);
    const misfitOf = (sizes: Column): number => {
      const fits = sampleOf(inner, 12).every((row) => valueAt(sizes, row) <= subject.data.size);
      const total = fits ? inner.reduce((sum, row) => sum + valueAt(sizes, row), 0) : 0;
      return Math.abs(Math.log2(total / subject.data.size));
    };
    const addresses = (bytes: number): number[] =>
      rows.coding ? freeAddresses(rows, [], bytes) : range(0, rows.period);
    const columns = TYPES.filter(({ bytes }) => widths.includes(bytes)).flatMap((type) =>
      addresses(type.bytes).map((at) => column(rows, at, type)),
    );
    const rated = inner.length < 6 ? [] : columns.map((sizes) => ({ sizes, misfit: misfitOf(sizes) }));
    for (const { sizes } of rated.filter(({ misfit }) => misfit < 3).sort((a, b) => a.misfit - b.misfit)) {
      const run: Run = { column: sizes, from, to, filled: to - from, role: 'sizes' };
      if (subject.table.effort.spent < limit && !isText(run))
        draftWithOffsets({ subject, drafts, fitted, isThorough: true, limit }, run);
    }
  }

  /** Follows up runs that were found elsewhere, each with an equal share of the effort. */
  followUpAll(runs: readonly Run[], reads: number): void {
    const { effort } = this.subject.table;
    const limit = effort.spent + reads;
    // One column alone is cheap to draft, and must not wait behind the search for other runs' partners.
    for (const run of runs)
      if (run.role === 'sizes' && effort.spent < limit - reads / 2) draftSizesAlone(this.subject, this.drafts, run);
    for (const run of runs)
      if (effort.spent < limit && !this.drafts.isConclusive) this.followUp(run, effort.spent + reads / runs.length);
  }

  /** Gives the best drafts the search for their other column or their missing rows, which the effort may not have reached. */
  pairUp(limit: number): void {
    const context = { subject: this.subject, drafts: this.drafts, fitted: this.fitted, isThorough: true, limit };
    for (const draft of this.drafts.of('pairs').slice(0, 3)) draftWithPlainSizes(context, draft);
    if (this.drafts.isConclusive) return;
    for (const draft of this.drafts
      .of('pairs')
      .filter(({ joints }) => joints >= 6)
      .slice(0, 6))
      draftWithShorterRows(context, draft);
    for (const kind of ['offsets', 'sizes'] as const) {
      for (const { offset, size, first, count, hasEndRow } of this.drafts.of(kind).slice(0, 3)) {
        const rows = { from: first, to: first + count + Number(hasEndRow ?? 0), filled: count };
        if (offset) draftWithSizes(context, { ...rows, column: offset, role: 'rising' });
        else if (size)
          for (const draftWith of [draftWithOffsets, draftWithSelfRelative])
            draftWith(context, { ...rows, column: size, role: 'sizes' });
      }
    }
  }

  /** Offsets in no order: all different, and all within a file that is much smaller than they could be. */
  private isScattered({ rows, at, type }: Column, start: number, step: number): boolean {
    const limit = this.subject.data.size;
    if (limit * 4 > 2 ** (8 * type.bytes)) return false;
    const seen: number[] = [];
    for (let index = 0; index < SCATTERED_ROWS; index++) {
      const value = rows.region.number(rows.position(start + index * step, at), type);
      if (value > limit || seen.includes(value)) return false;
      seen.push(value);
    }
    return true;
  }

  /** `fit` is how well the numbers span the file, up to 4. */
  private take(found: Column, start: number, reached: number, filled: number, role: Run['role'], fit: number): void {
    const run = { column: found, from: Math.min(start, reached), to: Math.max(start, reached) + 1, filled, role };
    if (isText(run)) return;
    this.longestRun = Math.max(this.longestRun, filled);
    const { rows, at, type, bytes } = found;
    const isNarrow = bytes < 4 && this.subject.data.size > 2 ** (8 * bytes - 2) && role === 'sizes';
    // A field that is read one byte too early gives multiples of 256.
    const lowByte = (row: number): number => rows.region.byte(rows.position(row, at) + (type.big ? bytes - 1 : 0));
    const isShifted = lowByte(start) + lowByte(reached) + lowByte((start + reached) >> 1) === 0;
    const oddness =
      (isNarrow && !this.isThorough ? 5 : bytes < 4 ? 2 : 0) +
      (isShifted ? (role === 'sizes' ? 4 : 1) : 0) +
      Number(rows.period > 64);
    const isCounted = this.isCounted(run);
    const isPointedTo = this.subject.pointsNear(rows.position(run.from, at), 2 * rows.period + 8);
    // A long chain of names is no chance, and nor is a field that fits in all of its rows.
    const spansNames = rows.length >= 12 && run.to - run.from > rows.length * 0.9 && bytes >= 4;
    const merit =
      Math.min(Math.log2(filled), 5) +
      1.5 * fit +
      (isCounted ? 6 : 3) +
      5 * Number(spansNames) +
      (isPointedTo ? 2 : !isCounted && this.isMidway(run, start) ? -3 : 0) -
      oddness -
      (isMonotonous(run) ? 3 : 0) -
      (role === 'rising' && run.filled > 8 && skipsRows(run, 3) ? 6 : 0) -
      this.placeDoubt;
    const rank = Math.max(Math.round(2 * merit), 0);
    // One column alone is cheap to draft, and must not wait behind the search for other runs' partners.
    if (role === 'sizes' && spansNames) draftSizesAlone(this.subject, this.drafts, run);
    if (role === 'rising' && merit >= HIGH_MERIT && !skipsRows(run, 2))
      draftOffsetsAlone(this.subject, this.drafts, run);
    this.waiting[rank] ??= [];
    if (this.waiting[rank].length < MOST_WAITING) this.waiting[rank].push(run);
  }

  /** Whether one of the first fields gives about the run's length. A run leaves out a first offset of 0, and may take in a header's number. */
  private isCounted({ from, to, column: { type } }: Run): boolean {
    const isPlain = (field: Field): boolean => field.doubt < 3 && field.type.big === type.big;
    return (
      to - from > 2 &&
      (to - from > 4 ? [0, 1, -1] : [0]).some((more) => this.subject.fieldsWith(to - from + more).some(isPlain))
    );
  }

  /** A table is entered at its edge. A run with more such rows behind its start is a part of some file's numbers. */
  private isMidway({ column: found, from }: Run, start: number): boolean {
    const behind = [1, 2, 3].map((distance) => valueAt(found, start === from ? start - distance : start + distance));
    return behind.every((value) => value > 0 && value <= this.subject.data.size);
  }

  private followUp(run: Run, limit: number): void {
    const context = {
      subject: this.subject,
      drafts: this.drafts,
      fitted: this.fitted,
      isThorough: this.isThorough,
      limit: limit + LEEWAY,
    };
    if (run.role === 'scattered') draftWithNeighbours(context, run);
    else if (run.role === 'rising') {
      draftWithSizes(context, run);
      if (!skipsRows(run, 2)) draftOffsetsAlone(this.subject, this.drafts, run);
    } else {
      draftWithOffsets(context, run);
      draftSizesAlone(this.subject, this.drafts, run);
    }
  }
}

/** Two letters make a number too. */
export function isText({ column: { rows, at, bytes }, from, to }: Run): boolean {
  const isLetter = (byte: number): boolean => (byte >= 0x20 && byte < 0x7f) || byte === 0x0a || byte === 0x0d;
  let hasLetters = false;
  for (let row = from; row < Math.min(to, from + 6); row++) {
    const start = rows.position(row, at);
    let [first, last] = [start, start + bytes - 1];
    while (first <= last && rows.region.byte(first) === 0) first++;
    while (last > first && rows.region.byte(last) === 0) last--;
    for (let place = first; place <= last; place++) if (!isLetter(rows.region.byte(place))) return false;
    // Beside zeros, the letters must be the start or the end of a longer text.
    const goesOn = (place: number, step: number): boolean =>
      isUsualInName(rows.region.byte(place + step)) && isUsualInName(rows.region.byte(place + 2 * step));
    if (first <= last && last - first + 1 < bytes && !goesOn(first, -1) && !goesOn(last, 1)) return false;
    hasLetters ||= first <= last;
  }
  return hasLetters;
}

/** Every second or third row of rising offsets rises too. This is whether a step passes `least` such rows or more. */
function skipsRows({ column: { rows, at, type }, from, to }: Run, least: number): boolean {
  const value = (row: number, distance: number): number => rows.region.number(rows.position(row, at) + distance, type);
  const sample = range(from + Number(to - from > 3), Math.min(to - 1, from + 7));
  const liesBetween = (distance: number): boolean =>
    sample.every((row) => value(row, distance) > value(row, 0) && value(row, distance) < value(row + 1, 0));
  // An entry's end lies between too, but only once.
  const isRow = (bytes: number): boolean =>
    rows.period % bytes === 0 && liesBetween(bytes) && (rows.period === 2 * bytes || liesBetween(2 * bytes));
  return !rows.coding && range(type.bytes, Math.floor(rows.period / least) + 1).some((each) => isRow(each));
}

/** A counter rises by the same step throughout, and a flag has few values. Entries seldom all have one size. */
function isMonotonous({ column: found, from, to, role }: Run): boolean {
  const rows = [0, 0.2, 0.4, 0.6, 0.8, 1].map((share) => from + Math.floor(share * (to - from - 2)));
  const values = rows.map((row) => valueAt(found, row + 1) - (role === 'rising' ? valueAt(found, row) : 0));
  return to - from > 7 && new Set(values).size <= 2;
}
