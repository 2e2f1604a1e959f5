import { type Region, USUAL_TYPES } from '../region.js';
import { type Column, column, Rows, range, sampleOf, valueAt } from '../rows.js';
import type { Range, Subject } from '../subject.js';
import { isUsualInName, LONGEST_NAME, nameBits, textAt } from '../text.js';
import { ColumnSearch, isText } from './columns.js';
import type { Drafts } from './drafts.js';
import type { Run } from './run.js';

const LONGEST_ROW = 1100;
const MOST_STARTS = 12;
const LEAST_ROWS = 4;
const MOST_ROWS = 2 ** 12;
const MOST_TABLES = 3;

/** Names at even distances show where the rows are and how many, so each of their fields can be tried whatever it holds. */
export function searchNameFields(subject: Subject, places: Range[], drafts: Drafts, reads: number): void {
  const { table } = subject;
  const limit = table.effort.spent + reads;
  const found = new Map<string, { rows: Rows; count: number }>();
  for (const [start, end] of places.slice(0, 8)) {
    const heads = nameHeads(table, [start, end + 2 * LONGEST_ROW]);
    for (const [index, head] of heads.entries()) {
      for (const next of heads.slice(index + 1, index + 4).filter((each) => each - head <= LONGEST_ROW)) {
        const rows = Rows.evenlySpaced(table, next - head, head);
        const key = `${rows.period} ${head % rows.period}`;
        if (found.has(key) || table.effort.spent > limit) continue;
        const [first, after] = [-1, 1].map((step) => lastNamed(rows, step));
        if (after - first + 1 >= LEAST_ROWS)
          found.set(key, { rows: rows.renumbered(-first), count: after - first + 1 });
      }
    }
  }
  const longest = [...found.values()].sort((a, b) => b.count - a.count).slice(0, MOST_TABLES);
  const search = new ColumnSearch(subject, drafts, { isThorough: true });
  for (const { rows, count } of longest.filter((each) => each.count > longest[0].count * 0.6))
    search.followUpAll(fittingColumns(rows, count, subject.data.size), reads / MOST_TABLES + 2000 * count);
}

/** The columns before and after the names whose numbers could be offsets or sizes, those that rise first. */
function fittingColumns(rows: Rows, count: number, dataSize: number): Run[] {
  const sample = sampleOf(range(0, count), 24);
  const runOf = (found: Column): Run[] => {
    const { at, type } = found;
    const values = sample.map((row) => valueAt(found, row));
    const fitting = values.filter((value) => value <= dataSize);
    // A field that is read at the wrong byte has a low byte that never changes.
    const isMisread = new Set(values.map((value) => value % 256)).size === 1 && (type.bytes < 4 || at % 2 !== 0);
    if (fitting.length < values.length * 0.8 || new Set(fitting).size < 3 || isMisread) return [];
    const isRising = values.every((value, index) => index === 0 || value >= values[index - 1]);
    const run: Run = { column: found, from: 0, to: count, filled: count, role: isRising ? 'rising' : 'sizes' };
    return isRising || !isText(run) ? [run] : [];
  };
  return USUAL_TYPES.flatMap((type) =>
    range(1 - rows.period, rows.period).flatMap((at) => runOf(column(rows, at, type))),
  ).sort((a, b) => Number(b.role === 'rising') - Number(a.role === 'rising'));
}

/** A name is padded, or at least ended, where it does not fill its field. */
function isNameAt(region: Region, at: number, room: number): boolean {
  const name = textAt(region, at, Math.min(room, LONGEST_NAME));
  return name.trimEnd().length < room && isUsualInName(region.byte(at)) && nameBits(name.slice(0, 8)) >= 1.5;
}

export function nameHeads(region: Region, [start, end]: Range): number[] {
  const heads: number[] = [];
  for (let at = Math.max(start, 0); at < end && heads.length < MOST_STARTS; at++) {
    if (!range(at, at + 3).every((each) => isUsualInName(region.byte(each)) && region.byte(each) !== 0x20)) continue;
    heads.push(at);
    at += textAt(region, at, LONGEST_NAME).length;
  }
  return heads;
}

/** The farthest row in one direction up to which nearly every row has a name, and the middle of no longer text. */
function lastNamed(rows: Rows, step: number): number {
  const { region, period } = rows;
  let [last, cut] = [0, 0];
  for (let row = step; Math.abs(row - last) <= 2 && Math.abs(row) < MOST_ROWS; row += step) {
    const head = rows.head(row);
    cut += Number(isUsualInName(region.byte(head - 1)) && isUsualInName(region.byte(head - 2)));
    if (cut > 1 + Math.abs(row) / 3) break;
    if (isNameAt(region, head, period + 4)) last = row;
  }
  return last;
}
