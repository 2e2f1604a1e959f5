import { ROW_BYTES, USUAL_ROW_BYTES } from '../priors.js';
import { type NumberType, numberType } from '../region.js';
import { column, Rows } from '../rows.js';
import type { Range, Subject } from '../subject.js';
import { ColumnSearch, HIGH_MERIT, probeTypes } from './columns.js';
import type { Drafts } from './drafts.js';
import { searchJoints, searchNarrowJoints } from './joints.js';
import { searchNameFields } from './name-fields.js';
import { contentEnd } from './places.js';
import { measuredRowBytes } from './rhythm.js';
import { searchSlots } from './slots.js';

const FOOTER_BYTES = 128;
const SHORT_HEADER_BYTES = 32;
const MOST_MEASURED_PLACES = 6;
const LIKELY_MERIT = 3;
const LONGEST_COUNTED_ROW = 28;
const ARRAY_MERIT = 8;
const MOST_ARRAY_BYTES = 2 ** 17;
/** The bytes of an array's item, and the type of the number in it. */
const ARRAY_ITEMS = [false, true].flatMap((big): [number, NumberType][] => [
  [4, numberType(4, big)],
  [8, numberType(4, big)],
]);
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
  searchSlots(subject, drafts, reads * 0.05);
  if (!drafts.isConclusive) searchNameFields(subject, places, drafts, reads * 0.1);
  searchLikelyRows(subject, windows, drafts, reads * 0.2);
  searchCountedSizes(subject, drafts, reads * 0.08);
  searchArrays(subject, drafts, reads * 0.08);
  // A large table with usual rows ends the search early. Narrow numbers fit nearly any bytes, so they come last.
  sweep(USUAL_ROW_BYTES, true, share(0.2));
  search.finish(share(0.1), HIGH_MERIT);
  sweep(ROW_BYTES.slice(USUAL_ROW_BYTES.length), true, share(0.35));
  search.finish(share(0.1), HIGH_MERIT);
  searchNarrowJoints(subject, places, drafts, reads * 0.1);
  sweep(ROW_BYTES, false, share(0.08));
  search.finish(share(0.25));
}

/** Where the size of a row can be measured or worked out, every field of every width has its turn. */
function searchLikelyRows(subject: Subject, windows: Window[], drafts: Drafts, reads: number): void {
  const { table, data } = subject;
  const limit = table.effort.spent + reads;
  for (const window of windows.filter(({ step }) => step === 1).slice(0, MOST_MEASURED_PLACES)) {
    const [start] = window.range;
    for (const period of new Set([...measuredRowBytes(table, start), ...statedRowBytes(subject, start)])) {
      if (table.effort.spent > limit || drafts.isConclusive) return;
      const search = new ColumnSearch(subject, drafts, { isThorough: true });
      const rows = Rows.evenlySpaced(table, period);
      const types = probeTypes(data.size, Math.min(period, 32));
      for (const type of types) probe(subject, search, rows, window, type, reads / 1500);
      search.finish(table.effort.spent + reads / 8, LIKELY_MERIT);
    }
  }
}

/** A short column of sizes has nothing to show for itself but that as many as the header says add up to the data. */
function searchCountedSizes(subject: Subject, drafts: Drafts, reads: number): void {
  const { table, fields, pointers } = subject;
  const search = new ColumnSearch(subject, drafts, { isThorough: true });
  const limit = table.effort.spent + reads / 2;
  const counts = fields.filter(({ type, value, doubt }) => type.bytes > 1 && doubt < 3 && value > 3 && value < 2 ** 12);
  const starts = [...pointers.filter((at) => at > table.size / 2).slice(0, 2), 0];
  const tried = new Set<number>();
  for (const {
    value: count,
    at: countAt,
    type: { big },
  } of drafts.isConclusive ? [] : counts.slice(0, 6)) {
    if (tried.has(count)) continue;
    tried.add(count);
    for (const type of [4, 2].map((bytes) => numberType(bytes, big)))
      for (let period = type.bytes; period <= LONGEST_COUNTED_ROW && table.effort.spent < limit; period++) {
        const rows = Rows.evenlySpaced(table, period);
        for (const start of starts)
          for (let at = start; at < start + period + (start === 0 ? 64 : 8); at++)
            search.takeCountedSizes(
              column(rows, at % period, type),
              Math.floor(at / period),
              count,
              period === 4 && at > countAt && at <= countAt + 4,
            );
      }
  }
  search.finish(limit + reads / 2, ARRAY_MERIT);
}

/** In parallel arrays the offsets may come far behind where the table starts, after the names or other numbers. */
function searchArrays(subject: Subject, drafts: Drafts, reads: number): void {
  const { table, pointers } = subject;
  const search = new ColumnSearch(subject, drafts, { isThorough: true });
  const starts = [...pointers.filter((at) => at > table.size / 2).slice(0, 2), 0];
  for (const start of drafts.isConclusive ? [] : starts) {
    const limit = table.effort.spent + reads / 4;
    const end = Math.min(start + MOST_ARRAY_BYTES, table.size);
    const arrays = ARRAY_ITEMS.map(([period, type]) => ({
      rows: Rows.evenlySpaced(table, period),
      type,
      reached: new Float64Array(period),
    }));
    for (let position = start; position < end && table.effort.spent < limit; position++) {
      for (const { rows, type, reached } of arrays) {
        const at = position % rows.period;
        const value = position < reached[at] ? 0 : table.number(position, type);
        if (value === 0 || value > subject.data.size / 4) continue;
        reached[at] = position + rows.period * search.followRising(rows, at, type, (position - at) / rows.period, 1);
      }
    }
  }
  search.finish(table.effort.spent + reads / 4, ARRAY_MERIT);
}

/** Rows that reach to the end of the file, or to a footer, have the size that a count divides that into. */
function statedRowBytes({ table, fields }: Subject, start: number): number[] {
  const counts = fields.filter(({ type, value, doubt }) => type.bytes > 1 && value > 2 && doubt < 4);
  const sizes = counts.flatMap(({ value }) =>
    (table.size - start) % value <= 48 ? Math.floor((table.size - start) / value) : [],
  );
  return [...new Set(sizes)].filter((bytes) => bytes >= 2 && bytes <= LONGEST_ROW).slice(0, 2);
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
