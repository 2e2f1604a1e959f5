import { FLAGLESS_MASK, type NumberType, numberType } from '../region.js';
import { type Column, column, Rows, range, valueAt } from '../rows.js';
import { isAllOnes } from '../settle/entries.js';
import type { Subject } from '../subject.js';
import type { Drafts } from './drafts.js';
import { draftOffsetsAlone } from './lone-columns.js';
import type { Run } from './run.js';
import { fitPairs } from './tiling.js';

const LONGEST_HEADER = 36;
const ROW_BYTES = [4, 8, 12, 16];
const MOST_ROWS = 2 ** 16;
const LEAST_FILLED = 5;
const TYPES = [0, FLAGLESS_MASK].flatMap((mask) => [numberType(4, false, mask), numberType(4, true, mask)]);

/**
 * Looks for a table of numbered slots at the start of a file. Most may be free, and their offsets flagged or in any
 * order, so its rows are known only by reaching to the lowest offset in them.
 */
export function searchSlots(subject: Subject, drafts: Drafts, reads: number): void {
  const { table } = subject;
  const limit = table.effort.spent + reads;
  for (const period of subject.isOneSpace ? ROW_BYTES : []) {
    for (const type of TYPES) {
      for (let start = 0; start < LONGEST_HEADER + period && table.effort.spent < limit; start += 2) {
        const run = slotsUpToData(column(Rows.evenlySpaced(table, period, start), 0, type));
        if (run) draftSlots(subject, drafts, run, type);
      }
    }
  }
}

function slotsUpToData(offsets: Column): Run | undefined {
  const { rows } = offsets;
  const { size } = rows.region;
  const run: Run = { column: offsets, from: -1, to: 0, filled: 0, role: 'rising' };
  const whole = { ...offsets, type: { ...offsets.type, mask: 0 } };
  let [lowest, previous, row, flagged] = [size, 0, 0, 0];
  for (; rows.head(row) + offsets.bytes <= lowest; row++) {
    const offset = valueAt(offsets, row);
    if (row === MOST_ROWS) return undefined;
    if (offset === 0 || isAllOnes(offsets, offset)) continue;
    if (offset > size || offset <= rows.head(row)) return undefined;
    if (offset < previous) run.role = 'scattered';
    if (run.from < 0) run.from = row;
    [lowest, previous, run.to] = [Math.min(lowest, offset), offset, row + 1];
    run.filled++;
    flagged += Number(valueAt(whole, row) !== offset);
  }
  // A full table of plain numbers in order is found as any other is.
  const isSpecial = offsets.type.mask ? flagged > 0 : run.filled < row * 0.8 || run.role === 'scattered';
  return run.filled >= LEAST_FILLED && isSpecial ? run : undefined;
}

function draftSlots(subject: Subject, drafts: Drafts, run: Run, type: NumberType): void {
  const { column: offset } = run;
  const { rows } = offset;
  if (run.role === 'rising') draftOffsetsAlone(subject, drafts, run);
  for (const at of range(1, rows.period / 4).flatMap((words) => [4 * words, -4 * words])) {
    const pair = { offset, size: column(rows, at, type), isEnd: false, ratio: 1 };
    const found = fitPairs(subject, pair, { ...run, role: 'rising' });
    if (found) drafts.offer(found.draft, found.coverage);
  }
}
