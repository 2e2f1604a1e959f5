import type { Draft } from '../layout.js';
import { numberType } from '../region.js';
import { best, type Column, column, Rows, valueAt } from '../rows.js';
import { fillsSteps, stepsOf } from '../search/partners.js';
import type { Run } from '../search/run.js';
import { fitPairs } from '../search/tiling.js';

const PERIODS = [2, 3, 4, 8, 12, 16, 20, 24, 32];
const MOST_SEARCHED_BYTES = 2 ** 20;

/** For a draft with only offsets, looks for an array of sizes before or after them. */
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
  const [{ row, distance }] = steps;
  const room = distance * offsetUnit;
  const least = Math.max(room - Math.max(draft.alignment, 32), 1);
  const reach = Math.min(64 * count + 512, MOST_SEARCHED_BYTES);
  const [start, end] = [rows.head(first), rows.tail(first + count)];
  const found: Draft[] = [];
  const limit = region.effort.spent + 300_000 + 1000 * count;
  for (const type of [4, 2, 3].map((bytes) => numberType(bytes, offset.type.big))) {
    for (
      let at = Math.max(start - reach, 0);
      at < end + reach && found.length < 4 && region.effort.spent < limit;
      at++
    ) {
      if (at === start) at = end - rows.period;
      const value = region.number(at, type);
      if (value < least || value > room) continue;
      for (const period of new Set([...PERIODS, rows.period])) {
        if (period < type.bytes) continue;
        const size = column(Rows.evenlySpaced(region, period, at).renumbered(row), 0, type);
        const isElsewhere = size.rows.head(first) >= end - rows.period || size.rows.head(first + count - 1) < start;
        if (!isElsewhere || valueAt(size, first) > subject.data.size) continue;
        const ratio = fillsSteps(steps, size.rows, 0, type, false, offsetUnit);
        const fitted = ratio > 0 ? fitPairs(subject, { offset, size, isEnd: false, ratio }, run) : undefined;
        if (fitted && fitted.draft.joints >= count * 0.8 - 1) found.push(fitted.draft);
      }
    }
  }
  return best(found, ({ promise, joints }) => promise + joints);
}
