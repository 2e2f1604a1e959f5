import { alignUp } from '../../io/index.js';
import type { Draft } from '../layout.js';
import { numberType } from '../region.js';
import { best, type Column, column, freeAddresses, Rows, range, sampleOf, slotsOf, valueAt } from '../rows.js';
import { fillsSteps, stepsOf } from '../search/partners.js';
import type { Run } from '../search/run.js';
import { fitPairs } from '../search/tiling.js';

const PERIODS = range(2, 33);
/** For each entry, in the arrays between two others. */
const MOST_BYTES_BETWEEN = 300;
const MOST_SEARCHED_BYTES = 2 ** 20;

/**
 * For a draft with only offsets, looks for sizes in the same rows. Entries that are shorter than their alignment give
 * too little evidence for a search to find these by themselves.
 */
export function withOwnSizes(draft: Draft): Draft | undefined {
  const { rows, offsetUnit, alignment } = draft;
  const offset = draft.offset as Column;
  const all = range(draft.first, draft.first + draft.count + Number(draft.hasEndRow)).filter(
    (row) => valueAt(offset, row + 1) > 0 || valueAt(offset, row) > 0,
  );
  const sample = sampleOf(all.slice(0, -1), 24).filter((row) => valueAt(offset, row) > 0);
  if (alignment < 16 || sample.length < 4) return undefined;
  const fills = (size: Column): boolean =>
    new Set(sample.map((row) => valueAt(size, row))).size > sample.length / 2 &&
    sample.every(
      (row) =>
        alignUp(valueAt(size, row), alignment) === (valueAt(offset, row + 1) - valueAt(offset, row)) * offsetUnit,
    );
  const known = slotsOf(rows, [offset]);
  const sizes = [4, 2].flatMap((bytes) =>
    freeAddresses(rows, known, bytes).map((at) => column(rows, at, numberType(bytes, offset.type.big))),
  );
  const size = sizes.find(fills);
  if (!size) return undefined;
  const numbers = {
    first: all[0],
    count: all.length,
    joints: all.length - 1,
    chainBits: draft.chainBits + sample.length,
  };
  return { ...draft, ...numbers, kind: 'pairs', size, hasEndRow: false, promise: draft.promise + sample.length };
}

/** For a draft with only offsets, looks for an array of sizes or ends before or after them. */
export function withParallelSizes(draft: Draft): Draft | undefined {
  const { rows, first, count, offsetUnit, subject } = draft;
  const { region } = rows;
  const offset = draft.offset as Column;
  const run: Run = {
    column: offset,
    from: first,
    to: first + count + Number(draft.hasEndRow),
    filled: count,
    role: 'rising',
  };
  const steps = stepsOf(run);
  if (steps.length < 3 || count < 4) return undefined;
  const [{ row, offset: opening, distance }] = steps;
  const room = distance * offsetUnit;
  const least = Math.max(room - Math.max(draft.alignment, 32), 1);
  const reach = Math.min(MOST_BYTES_BETWEEN * count + 512, MOST_SEARCHED_BYTES);
  const [start, end] = [first, first + count].map((each) => rows.position(each, offset.at));
  const found: Draft[] = [];
  const limit = region.effort.spent + 300_000 + 3000 * count;
  for (const type of [4, 2, 3].map((bytes) => numberType(bytes, offset.type.big))) {
    for (
      let at = Math.max(start - reach, 0);
      at < end + reach && found.length < 4 && region.effort.spent < limit;
      at++
    ) {
      if (at === start) at = end - rows.period;
      const value = region.number(at, type);
      const fills = (length: number): boolean => length >= least && length <= room;
      const isEnd = offsetUnit === 1 && type.bytes === offset.bytes && fills(value - opening);
      if (!isEnd && !fills(value)) continue;
      for (const period of new Set([...PERIODS, rows.period])) {
        if (period < type.bytes) continue;
        const size = column(Rows.evenlySpaced(region, period, at).renumbered(row), 0, type);
        const isElsewhere = size.rows.head(first) >= end - rows.period || size.rows.head(first + count - 1) < start;
        if (!isElsewhere || valueAt(size, first) > subject.data.size) continue;
        const ratio = fillsSteps(steps, size.rows, 0, type, isEnd, offsetUnit);
        const fitted = ratio > 0 ? fitPairs(subject, { offset, size, isEnd, ratio }, run) : undefined;
        if (fitted && fitted.draft.joints >= count * 0.8 - 1) found.push(withoutOverlap(fitted.draft, first));
      }
    }
  }
  return best(found, ({ promise, joints }) => promise + joints);
}

/** The numbers of one array may pass for more of the other. The earlier ends where the later begins, at the latest. */
function withoutOverlap(draft: Draft, runStart: number): Draft {
  const placeOf = ({ rows, at }: Column): number => rows.position(draft.first, at);
  const [earlier, later] = ([draft.offset, draft.size] as Column[]).sort((a, b) => placeOf(a) - placeOf(b));
  const count = Math.min(draft.count, Math.ceil((placeOf(later) - placeOf(earlier)) / earlier.rows.period));
  return { ...draft, first: Math.max(draft.first, Math.min(runStart, draft.first + draft.count - count)), count };
}

/** Offsets in no order do not rise. For an array of sizes, they are looked for a whole number of arrays away. */
export function withParallelOffsets({ rows, first, count, size, subject }: Draft): Draft | undefined {
  const sizes = size as Column;
  if (rows.coding || rows.period > 8 || count < 6) return undefined;
  const type = numberType(4, sizes.type.big);
  const start = rows.position(first, sizes.at) - (type.big ? rows.period - sizes.bytes : 0);
  const sample = sampleOf(range(first, first + count), 8);
  const run: Run = { column: sizes, from: first, to: first + count, filled: count, role: 'sizes' };
  const limit = rows.region.effort.spent + 100_000 + 3000 * count;
  for (const bytesEach of range(1, MOST_BYTES_BETWEEN).flatMap((each) => [each, -each])) {
    for (const period of [4, 8]) {
      const at = start + bytesEach * count + (type.big ? period - 4 : 0);
      const offset = column(Rows.evenlySpaced(rows.region, period, at).renumbered(first), 0, type);
      const fits = (row: number): boolean => valueAt(offset, row) + valueAt(sizes, row) <= subject.data.size;
      if (rows.region.effort.spent > limit || !sample.every(fits)) continue;
      const found = fitPairs(subject, { offset, size: sizes, isEnd: false, ratio: 1 }, run)?.draft;
      if (found && found.joints >= count * 0.8 - 1) return withoutOverlap(found, first);
    }
  }
  return undefined;
}
