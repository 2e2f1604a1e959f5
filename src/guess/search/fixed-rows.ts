import { ROW_BYTES, USUAL_ROW_BYTES } from '../priors.js';
import type { NumberType } from '../region.js';
import { Rows } from '../rows.js';
import type { Range, Subject } from '../subject.js';
import { ColumnSearch, HIGH_MERIT, probeTypes } from './columns.js';
import type { Drafts } from './drafts.js';
import { searchJoints, searchNarrowJoints } from './joints.js';
import { contentEnd } from './places.js';

const FOOTER_BYTES = 128;
const SHORT_HEADER_BYTES = 32;
const LONGEST_ROW = Math.max(...ROW_BYTES);

/** A place at which rows may start, or end. */
interface Window {
  range: Range;
  step: 1 | -1;
  /** By type, the distances into the window at which a number is small enough to be an offset or a size. */
  numbers: Map<NumberType, number[]>;
}

/** Tries every size of row at every place, with about this many reads. */
export function searchFixedRows(subject: Subject, places: Range[], drafts: Drafts, reads: number): void {
  const { table, data } = subject;
  const search = new ColumnSearch(subject, drafts);
  const end = contentEnd(table);
  const windows: Window[] = places.map((range) => ({ range, step: 1, numbers: new Map() }));
  windows.splice(1, 0, { range: [end - FOOTER_BYTES, end], step: -1, numbers: new Map() });
  const share = (part: number): number => table.effort.spent + reads * part;
  const sweep = (periods: readonly number[], isWide: boolean, limit: number): void => {
    for (const period of periods.filter((each) => each * 2 <= table.size)) {
      const rows = Rows.evenlySpaced(table, period);
      const types = probeTypes(data.size, period).filter(({ bytes }) => bytes >= 4 === isWide);
      // No size of row may use up the effort of the others. The likeliest places come first.
      const fairShare = Math.min(share(0.012), limit);
      for (const [index, window] of windows.entries()) {
        if (table.effort.spent > (index < 4 ? limit : fairShare) || drafts.isConclusive) break;
        search.placeDoubt = Math.log2(Math.max(index, 1)) / 2;
        for (const type of types) probe(subject, search, rows, window, type, reads / 1500);
      }
    }
  };
  searchJoints(subject, places, drafts, reads * 0.15);
  sweep(statedRowBytes(subject), true, share(0.05));
  // A large table with usual rows ends the search early. Narrow numbers fit nearly any bytes, so they come last.
  sweep(USUAL_ROW_BYTES, true, share(0.2));
  search.finish(share(0.1), HIGH_MERIT);
  sweep(ROW_BYTES.slice(USUAL_ROW_BYTES.length), true, share(0.35));
  search.finish(share(0.1), HIGH_MERIT);
  searchNarrowJoints(subject, places, drafts, reads * 0.1);
  sweep(ROW_BYTES, false, share(0.08));
  search.finish(share(0.25));
}

/** An unpacked table is all rows, so its size and a count give the size of a row, however unusual that is. */
function statedRowBytes({ scrambling, table, index, fields }: Subject): number[] {
  if (scrambling?.kind !== 'packed') return [];
  const counts = fields.filter(({ region, type, value }) => region === index && type.bytes > 1 && value > 2);
  const sizes = new Set(counts.map(({ value }) => table.size / value));
  return [...sizes].filter((bytes) => ROW_BYTES.includes(bytes) && !USUAL_ROW_BYTES.includes(bytes)).slice(0, 3);
}

/** A file full of small numbers gives long runs everywhere, so past a short header a window gets only `patience` reads. */
function probe(
  subject: Subject,
  search: ColumnSearch,
  rows: Rows,
  window: Window,
  type: NumberType,
  patience: number,
): void {
  const { period } = rows;
  const { range, step } = window;
  const origin = step === 1 ? range[0] : range[1];
  const reach = range[1] - range[0] + period;
  const distances = window.numbers.get(type) ?? plausibleNumbers(subject, origin, step, reach + LONGEST_ROW, type);
  window.numbers.set(type, distances);
  // For each column, the distance up to which it has been followed.
  const rising = new Float64Array(period);
  const summed = new Float64Array(period);
  const { effort } = subject.table;
  let left = patience;
  for (const distance of distances) {
    if (distance >= reach || (left < 0 && distance > period + SHORT_HEADER_BYTES)) break;
    const before = effort.spent;
    const position = origin + distance * step;
    const at = position % period;
    const row = (position - at) / period;
    if (distance >= rising[at]) rising[at] = distance + period * search.followRising(rows, at, type, row, step);
    if (distance >= summed[at]) summed[at] = distance + period * search.followSizes(rows, at, type, row, step);
    left -= Math.min(effort.spent - before, patience / 16);
  }
}

function plausibleNumbers(
  { table, data }: Subject,
  origin: number,
  step: number,
  reach: number,
  type: NumberType,
): number[] {
  const distances: number[] = [];
  for (let distance = 0; distance < reach; distance++) {
    const value = table.number(origin + distance * step, type);
    if (value > 0 && value <= data.size) distances.push(distance);
  }
  return distances;
}
