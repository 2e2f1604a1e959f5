import { FLAGLESS_MASK, type NumberType, numberType } from '../region.js';
import { type Column, column, type Rows, range, slotsOf, spanOf, valueAt } from '../rows.js';
import type { Subject } from '../subject.js';
import { type Drafts, isNeedlesslyNarrow } from './drafts.js';
import type { Run } from './run.js';
import { fitPairs } from './tiling.js';

export interface PairSearch {
  subject: Subject;
  drafts: Drafts;
  fitted: Map<string, [from: number, to: number]>;
  isThorough: boolean;
  /** The effort after which no further pair is fitted. */
  limit: number;
}

const typesIn = (big: boolean): NumberType[] => [
  numberType(4, big),
  numberType(4, big, 0x7fffffff),
  numberType(4, big, FLAGLESS_MASK),
  numberType(3, big),
  numberType(2, big),
  numberType(8, big),
  numberType(1, big),
];
const PARTNER_TYPES = [typesIn(false), typesIn(true)];
/** Narrow and masked fields are looked for only this near the known one, since so much else looks like them. */
const NEAR_BYTES = 16;
export const SAMPLED_ROWS = 7;

/** Calls `visit` for each other field that the known one may share its rows with. */
function eachPartner(
  { subject, isThorough }: PairSearch,
  known: Column,
  visit: (at: number, type: NumberType) => void,
): void {
  const { rows } = known;
  rows.region.effort.spent += 200;
  const [low, high] = spanOf(rows, slotsOf(rows, [known]));
  for (const type of PARTNER_TYPES[Number(known.type.big)]) {
    if (type.bytes === 8 && subject.data.size < 2 ** 32) continue;
    const reach = (type.bytes >= 4 && type.mask === 0) || isThorough ? rows.period : NEAR_BYTES;
    const last = Math.min(low + rows.period - type.bytes, known.at + reach);
    for (let at = Math.max(high - rows.period, known.at - reach); at <= last; at++) {
      const crossesName = rows.coding !== undefined && at < 0 && at + type.bytes > 0;
      if (!crossesName && (at + type.bytes <= known.at || at >= known.at + known.bytes)) visit(at, type);
    }
  }
}

/** Rows from the middle of a run, whose ends may not belong to the table. */
function middleRows({ from, to }: Run): number[] {
  const count = Math.min(to - from, 3 * SAMPLED_ROWS);
  const start = from + Math.floor((to - from - count) / 2);
  return range(start, start + count);
}

export const powerOfTwoAbove = (value: number): number => 2 ** Math.max(Math.ceil(Math.log2(value)), 0);

/** The distance from a row's offset to the next. */
export interface Step {
  row: number;
  offset: number;
  distance: number;
}

export function stepsOf(run: Run): Step[] {
  const steps = middleRows(run).flatMap((row) => {
    const offset = valueAt(run.column, row);
    const distance = row + 1 < run.to ? valueAt(run.column, row + 1) - offset : 0;
    return offset > 0 && distance > 0 && distance < 2 ** 40 ? [{ row, offset, distance }] : [];
  });
  const longestFirst = steps.sort((a, b) => b.distance - a.distance);
  return longestFirst.slice(steps.length > 4 ? 1 : 0).slice(0, SAMPLED_ROWS);
}

/** Whether a column's numbers nearly fill the steps. Gives how many of its units make one of the offsets', or 0. */
export function fillsSteps(
  steps: Step[],
  rows: Rows,
  at: number,
  type: NumberType,
  isEnd: boolean,
  most: number,
): number {
  let [ratio, misses, filled] = [0, 0, 0];
  for (const { row, offset, distance } of steps) {
    const size = rows.region.number(rows.position(row, at), type) - (isEnd ? offset : 0);
    if (size > 0 && size <= distance * most && ratio === 0) ratio = isEnd ? 1 : powerOfTwoAbove(size / distance);
    const room = distance * ratio;
    // Padding is less than the alignment, which divides the distance.
    const padding = Math.min(room & -room, 4096);
    if (size > 0 && size <= room && room - size <= Math.max(padding, Math.min(room / 4, 400))) filled++;
    else if (++misses > steps.length / 4) return 0;
  }
  return filled > 0 && ratio <= most ? ratio : 0;
}

/** For rising offsets, finds sizes or ends in the same rows. */
export function draftWithSizes(search: PairSearch, run: Run): void {
  const { column: offset } = run;
  const steps = stepsOf(run);
  if (steps.length === 0) return;
  const dataSize = search.subject.data.size;
  const mostRatio = Math.min(dataSize / Math.max(...steps.map((step) => step.offset + step.distance)), 2 ** 16);
  eachPartner(search, offset, (at, type) => {
    if (type.bytes === 1 && mostRatio < 16) return;
    const ratio = fillsSteps(steps, offset.rows, at, type, false, mostRatio);
    if (ratio > 0) fitOnce(search, run, offset, column(offset.rows, at, type), false, ratio);
    const mayBeEnd = type.bytes === offset.bytes && type.mask === 0;
    if (mayBeEnd && fillsSteps(steps, offset.rows, at, type, true, 1))
      fitOnce(search, run, offset, column(offset.rows, at, type), true, 1);
  });
}

/** For sizes, finds offsets in any order in the same rows. */
export function draftWithOffsets(search: PairSearch, run: Run): void {
  const { column: size } = run;
  const { rows } = size;
  const dataSize = search.subject.data.size;
  const sample = middleRows(run)
    .map((row) => ({ row, size: valueAt(size, row), offset: 0 }))
    .filter((each) => each.size > 0 && each.size <= dataSize)
    .sort((a, b) => b.size - a.size)
    .slice(0, SAMPLED_ROWS);
  const allowedMisses = sample.length >= 5 ? 1 : 0;
  const spread = [0, 0.25, 0.75, 1].map((share) => run.from + Math.floor(share * (run.to - run.from - 1)));
  eachPartner(search, size, (at, type) => {
    if (type.bytes === 1) return;
    let [highest, misses] = [0, 0];
    for (const each of sample) {
      each.offset = rows.region.number(rows.position(each.row, at), type);
      if (each.offset + each.size <= dataSize) highest = Math.max(highest, each.offset);
      else if (++misses > allowedMisses) return;
    }
    if (highest === 0) return;
    const reach = Math.max(highest, ...spread.map((row) => rows.region.number(rows.position(row, at), type)));
    // The first unit at which the entries do not overlap is the only one at which they can touch.
    for (let ratio = 1; ratio <= 4096 && highest * ratio <= dataSize; ratio *= 2) {
      if (ratio > 1 && reach * ratio + sample[0].size < dataSize / 4) continue;
      rows.region.effort.spent += sample.length * 2;
      if (overlapsIn(sample, ratio, allowedMisses)) continue;
      fitOnce(search, run, column(rows, at, type), size, false, ratio);
      if (ratio === 1 || run.filled <= SAMPLED_ROWS) return;
    }
  });
}

export function overlapsIn(sample: { offset: number; size: number }[], ratio: number, allowed: number): boolean {
  let overlaps = 0;
  for (let a = 1; a < sample.length; a++) {
    for (let b = 0; b < a; b++) {
      const distance = (sample[a].offset - sample[b].offset) * ratio;
      const isCopy = distance === 0 && sample[a].size === sample[b].size && sample.length > 3;
      if (!isCopy && distance < sample[b].size && -distance < sample[a].size && ++overlaps > allowed) return true;
    }
  }
  return false;
}

/** For offsets in no order, tries the fields beside them as ends, and as sizes too narrow to have been noticed. */
export function draftWithNeighbours(search: PairSearch, run: Run): void {
  const { column: offset } = run;
  const { rows } = offset;
  const dataSize = search.subject.data.size;
  const offsets = range(run.from, run.to).map((row) => ({ row, offset: valueAt(offset, row), size: 0 }));
  eachPartner(search, offset, (at, type) => {
    const isEnd = type.bytes === offset.bytes && type.mask === 0;
    const isBeside = at === offset.at + offset.bytes || at + type.bytes === offset.at;
    if (type.bytes === 1 || !(isBeside || type.mask !== 0 || search.isThorough)) return;
    for (const each of offsets) {
      each.size = rows.region.number(rows.position(each.row, at), type) - (isEnd ? each.offset : 0);
      if (each.size < 0 || each.offset + each.size > dataSize) return;
    }
    if (offsets.some(({ size }) => size > 0) && !overlapsIn(offsets, 1, 0))
      fitOnce(search, run, offset, column(rows, at, type), isEnd, 1);
  });
}

export function fitOnce(
  search: PairSearch,
  run: Run,
  offset: Column,
  size: Column,
  isEnd: boolean,
  ratio: number,
): void {
  const { rows } = offset;
  const describe = ({ type }: Column): string => `${type.bytes}${type.big}${type.mask}`;
  const place = rows.coding
    ? `${rows.head(0)}/${rows.coding.length?.at}/${offset.at}`
    : ((offset.at % rows.period) + rows.period) % rows.period;
  const key = `${rows.period} ${place} ${size.at - offset.at} ${describe(offset)} ${describe(size)} ${isEnd} ${ratio}`;
  const reached = search.fitted.get(key);
  const inner = [run.from + 1, run.to - 2].map((row) => rows.position(row, offset.at));
  if (reached && inner[0] >= reached[0] && inner[1] <= reached[1]) return;
  if (rows.region.effort.spent > search.limit) return;
  if (isNeedlesslyNarrow({ rows, offset, size }, run.from, run.to - run.from)) return;
  const found = fitPairs(search.subject, { offset, size, isEnd, ratio }, run);
  const [from, to] = found ? [found.draft.first, found.draft.first + found.draft.count] : [run.from, run.to];
  if (to - from > 8) search.fitted.set(key, [rows.position(from, offset.at), rows.position(to - 1, offset.at)]);
  if (!found) return;
  search.drafts.offer(found.draft, found.coverage);
  if (!rows.coding || offset.at < 0 !== size.at < 0 || found.draft.joints < 2) return;
  // The numbers between two names may belong to either.
  const across = (each: Column): Column => ({ ...each, at: each.at + (each.at < 0 ? rows.period : -rows.period) });
  const other = fitPairs(search.subject, { offset: across(offset), size: across(size), isEnd, ratio }, run);
  if (other) search.drafts.offer(other.draft, other.coverage);
}
