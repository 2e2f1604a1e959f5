import { alignUp } from '../../io/index.js';
import type { Draft } from '../layout.js';
import { ALIGNMENTS, SECTOR_BYTES } from '../priors.js';
import { type Column, range, valueAt } from '../rows.js';
import { endOfPool, pointerBefore } from '../settle/base.js';
import type { Subject } from '../subject.js';
import { closenessBits, countPromise, type Drafts, placePromise } from './drafts.js';
import type { Run } from './run.js';
import { alignmentOf } from './tiling.js';

// One column alone tiles any file, so here the evidence is in the two ends of the data and in the count of rows.

const KEPT_OF_A_RUN = 2;
/** Strings may run on into the first entry. */
const NAME_PLAY = 24;

function blankDraft(kind: Draft['kind'], subject: Subject, { column }: Run): Draft {
  const columns = kind === 'offsets' ? { offset: column } : { size: column };
  const numbers = { first: 0, count: 0, offsetUnit: 1, sizeUnit: 1, alignment: 1, chainBits: 0, joints: 0, promise: 0 };
  return { kind, subject, rows: column.rows, ...columns, ...numbers };
}

/** The counts that a header gives, among those that a run allows. */
function statedCounts({ fields }: Subject, { from, to, column }: Run): number[] {
  const counts = new Set<number>();
  for (let index = 0; index < Math.min(fields.length, 100) && counts.size < 6; index++) {
    const { value, type } = fields[index];
    if (type.big === column.type.big && value >= Math.max((to - from) / 3, 2) && value <= to - from + 2)
      counts.add(value);
  }
  return [...counts];
}

/** Where the strings end that follow a run's rows. NaN if there are none. */
function endOfNames({ data, isOneSpace }: Subject, { column: { rows, at }, from, to }: Run): number {
  const end = isOneSpace && !rows.coding ? endOfPool(data, rows.position(to, at), to - from) : undefined;
  return end ?? Number.NaN;
}

function offerBest(drafts: Drafts, options: Draft[], { to }: Run): void {
  const rated = options.map((draft) => ({ draft, promise: draft.promise + placePromise(draft) }));
  const sorted = rated.sort((a, b) => b.promise - a.promise).map(({ draft }) => draft);
  // Whether the last offset is only an end shows once the base is known.
  const open = sorted.filter(({ hasEndRow }) => !hasEndRow);
  const whole = open.filter(({ first, count, kind }) => first + count === to && kind === 'offsets');
  for (const draft of new Set([...sorted.slice(0, KEPT_OF_A_RUN), ...open.slice(0, 1), ...whole.slice(0, 1)]))
    drafts.offer(draft);
}

/** Rising offsets with no sizes: each entry ends where the next starts. */
export function draftOffsetsAlone(subject: Subject, drafts: Drafts, run: Run): void {
  const { column, from, to } = run;
  const { rows } = column;
  const size = subject.data.size;
  const highest = valueAt(column, to - 1);
  if (run.filled < 3 || (highest > size / 32 && isStartsAndEnds(run)) || isReadLate(run)) return;
  const counts = statedCounts(subject, run);
  const sector = SECTOR_BYTES.find((bytes) => highest * bytes <= size && highest * bytes > size / 2);
  const units = [
    ...(highest > size / 32 || counts.includes(to - from) ? [1] : []),
    ...(sector && run.filled >= 4 ? [sector] : []),
  ];
  const blank = blankDraft('offsets', subject, run);
  const options: Draft[] = [];
  const namesEnd = endOfNames(subject, run);
  const inner = alignmentOf(
    range(Math.min(from + 1, to - 3), Math.min(to, from + 40)).map((row) => valueAt(column, row)),
  );
  for (const unit of units) {
    const alignment = unit * inner;
    const lowest = valueAt(column, from - 1) === 0 ? from - 1 : from;
    // An array of other numbers, such as ids, may rise into the offsets.
    const counted = counts.map((count) => to - count).filter((row) => row >= lowest);
    for (const first of new Set([...range(lowest, Math.min(from + 5, to - 2)), ...counted])) {
      const start = valueAt(column, first) * unit;
      const beforeData = rows.coding
        ? []
        : [first + Math.floor((start - rows.position(first, column.at)) / rows.period)];
      const stated = counts.flatMap((count) => [first + count, first + count + 1]);
      for (const last of new Set([to, to - 1, to - 2, ...beforeData, ...stated])) {
        if (last > to || last - first < 3) continue;
        const end = valueAt(column, last - 1) * unit;
        const tableStart = subject.isOneSpace ? rows.position(first, column.at) : 0;
        const isBlankEnd = endInBlankRow(column, last) >= end;
        const rowsEnd = Math.max(
          rows.position(last - 1, column.at) + column.bytes,
          rows.coding ? rows.tail(last - 1) : 0,
        );
        const tableEnd = subject.isOneSpace ? rowsEnd + (isBlankEnd ? rows.period : 0) : 0;
        if (end <= start || end > size) continue;
        rows.region.effort.spent += 60;
        const scale = (end - start) / (last - first);
        const near = (slack: number): number =>
          closenessBits(slack < 0 ? slack : Math.max(slack, Math.min(rows.period - column.bytes, 16)), size / 8);
        // Offsets may count from the end of a short header.
        const fromHeader = tableEnd - start <= 32 ? near(tableEnd - start) - 3 : 0;
        const opening =
          start < tableStart
            ? closenessBits(start, size / 64) / 2
            : Math.max(near(start - tableEnd), near(start - namesEnd + NAME_PLAY) || 0, fromHeader);
        const closing = Math.max(
          closenessBits(size - end, scale),
          start < tableStart ? near(tableStart - end) : 0,
          start === 0 ? near(size - tableEnd - end) : 0,
        );
        const share = (end - start + tableEnd - tableStart + 4 * scale) / size;
        // Few numbers rise for long and span the very file, whatever else they may be.
        const spanning = unit === 1 && share > 0.8 && column.bytes >= 4 ? Math.min(last - first, 48) / 8 : 0;
        const steps = range(first, Math.min(last - 1, first + 8)).map(
          (row) => valueAt(column, row + 1) - valueAt(column, row),
        );
        // Few files are only some bytes long.
        const crumbs = steps.filter((step) => step > 0 && step * unit < 12).length;
        const steadiness =
          Math.min(last - first, 16) / 4 +
          Math.log2(last - first) -
          2 +
          spanning +
          (isBlankEnd ? closenessBits(size - endInBlankRow(column, last), size / 8) : 0) -
          Number(unit > 1) * 3 -
          Number(column.bytes === 3) * 2;
        for (const hasEndRow of closing > 3 ? [true, false] : [false]) {
          const count = last - first - Number(hasEndRow);
          const countedBits = Math.max(
            countPromise(subject, rows, first, count, column.type.big),
            hasEndRow ? countPromise(subject, rows, first, count + 1, column.type.big) - 0.5 : 0,
          );
          const bits = opening + (hasEndRow ? closing : 0) + countedBits + steadiness - crumbs;
          // The last entry may be most of the file, if the header and the first offset leave no doubt of the rows.
          const isPlaced = opening >= 8 || (start < tableStart && subject.pointers.includes(tableStart));
          const promise = bits * (countedBits >= 6 && isPlaced && !hasEndRow ? 1 : Math.min(share, 1));
          if (promise > 8)
            options.push({
              ...blank,
              first,
              count,
              offsetUnit: unit,
              alignment,
              hasEndRow,
              chainBits: steadiness,
              promise,
            });
        }
      }
    }
  }
  offerBest(drafts, options, run);
}

/** The blank row that ends a table of names may still hold the end of the last entry. NaN if row `last` is not such a row. */
export function endInBlankRow({ rows, at, type }: Column, last: number): number {
  const head = rows.tail(last - 1) + rows.period;
  const isBlank = rows.coding && !rows.coding.length && at < 0 && rows.region.byte(head) === 0;
  return isBlank ? rows.region.number(head + at, type) : Number.NaN;
}

/** Aligned offsets that are read one byte past their start look like numbers of sectors. */
function isReadLate({ column, from, to }: Run): boolean {
  const earlier = { ...column, at: column.at + (column.type.big ? 1 : -1) };
  const rows = [0.2, 0.5, 0.8].map((share) => from + Math.floor(share * (to - from)));
  return (
    column.rows.position(from, column.at) % 2 !== 0 &&
    !column.rows.coding &&
    column.rows.period % 2 === 0 &&
    rows.every(
      (row) => valueAt(earlier, row) === 256 * valueAt(column, row) && valueAt(earlier, row) < column.rows.region.size,
    )
  );
}

/** Starts and ends side by side also rise, but every other step is only padding. */
function isStartsAndEnds({ column, from, to }: Run): boolean {
  const steps = range(from + 1, Math.min(to - 1, from + 17)).map(
    (row) => valueAt(column, row + 1) - valueAt(column, row),
  );
  const isTiny = (parity: number): boolean => steps.every((step, index) => index % 2 !== parity || Math.abs(step) < 16);
  return steps.length >= 5 && isTiny(0) !== isTiny(1);
}

/** Sizes with no offsets: the entries follow each other. */
export function draftSizesAlone(subject: Subject, drafts: Drafts, run: Run): void {
  const { column, to } = run;
  const { rows } = column;
  const size = subject.data.size;
  const from = run.from - Number(valueAt(column, run.from - 1) === 0);
  const sizes = range(from, to + 2).map((row) =>
    row < to || valueAt(column, row) === 0 ? valueAt(column, row) : size + 1,
  );
  const counts = statedCounts(subject, run);
  const blank = blankDraft('sizes', subject, run);
  const options: Draft[] = [];
  const firsts = range(from, from + Math.min(Math.ceil((to - from) / 2), rows.coding ? 3 : 12));
  const plainTotal = sizes.slice(firsts.length, to - from).reduce((total, each) => total + each, 0);
  const packed =
    subject.index === subject.data && subject.scrambling?.kind === 'packed' ? subject.scrambling.stored : undefined;
  const isNarrow = column.bytes < 4 && size > 2 ** (8 * column.bytes - 2);
  const namesEnd = endOfNames(subject, run);
  const pointed = subject.isOneSpace ? (pointerBefore(subject, rows.position(run.from, column.at))?.value ?? 0) : 0;
  for (const alignment of ALIGNMENTS) {
    // Padding adds half of the alignment to each entry.
    if (
      alignment > 1 &&
      (run.filled < 3 || (isNarrow && counts.length === 0) || plainTotal + (run.filled * alignment) / 8 > size * 1.1)
    )
      continue;
    const sums = [0];
    for (const each of sizes) sums.push(sums[sums.length - 1] + alignUp(each, alignment));
    rows.region.effort.spent += sizes.length + 20 * firsts.length;
    for (const first of firsts) {
      const totalOf = (last: number): number => sums[last - from - 1] - sums[first - from] + sizes[last - from - 1];
      const tableStart = subject.isOneSpace ? rows.position(first, column.at) : (packed?.[0] ?? size);
      const endOf = (last: number): number =>
        subject.isOneSpace ? rows.position(last - 1, column.at) + column.bytes : (packed?.[1] ?? 0);
      for (const last of new Set([to, to - 1, ...counts.map((count) => first + count)])) {
        if (last - first < 2 || last > to + 2) continue;
        const total = totalOf(last);
        const rest = size - endOf(last) - total;
        // Names may lie between the table and the data.
        const afterNames = size - total - namesEnd;
        // Other arrays may lie between the data and the sizes.
        const dataEnd = total > tableStart ? size : pointed >= total ? pointed : tableStart;
        const slack = total <= tableStart ? dataEnd - total : afterNames >= -NAME_PLAY ? Math.max(afterNames, 0) : rest;
        if (slack < 0 || slack > size * 0.4 || Number.isNaN(slack)) continue;
        const isStated = subject.fieldsWith(total).length > 0 || subject.fieldsWith(size - total).length > 0;
        const tolerance = Math.max(isStated ? Math.min(slack, 16) : slack, alignment, Math.min(rows.period, 16));
        const counted = countPromise(subject, rows, first, last - first, column.type.big);
        const chainBits = (column.bytes === 4 ? 0.5 : -2) - (alignment > 1 ? 2.5 : 0);
        const endsOnGrid = alignment >= 512 && dataEnd % alignment === 0 && slack < 2 * alignment;
        const exactness =
          column.bytes >= 4 && slack <= Math.min(rows.period - column.bytes, 16) && alignment <= 16 ? 4 : 0;
        const fit = closenessBits(endsOnGrid ? 32 : tolerance, size / 4) + exactness;
        const promise = fit + counted + chainBits + Math.min(run.filled, 16) / 4;
        if (promise > 5) options.push({ ...blank, first, count: last - first, alignment, chainBits, promise });
      }
    }
  }
  offerBest(drafts, options, run);
}
