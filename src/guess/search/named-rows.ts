import { latin1Text } from '../../io/index.js';
import type { Region } from '../region.js';
import { best, type NameCoding, Rows, range, sampleOf } from '../rows.js';
import type { Range, Subject } from '../subject.js';
import { isUsualInName, nameBits, nameEnd, nameStarts, textAt } from '../text.js';
import { type ColumnSearch, probeTypes } from './columns.js';

const MOST_FIXED_BYTES = 96;
const NAME_ALIGNMENTS = [1, 4, 2, 8];
/** A header's own strings may pass for the first rows. */
const DOUBTFUL_ROWS = 3;

/** Looks for offsets and sizes between names that vary in length. */
export function searchNamedRows(subject: Subject, places: Range[], search: ColumnSearch, limit: number): void {
  const { table, data } = subject;
  const seen = new Set<string>();
  for (const [start, end] of places) {
    for (const rows of nameChains(table, [start, end + MOST_FIXED_BYTES], start === 0 ? 14 : 4, 2, limit, seen)) {
      if (table.effort.spent > limit) return;
      for (const type of probeTypes(data.size, Math.min(rows.period, 32))) {
        for (let at = -rows.period; at + type.bytes <= rows.period; at++) {
          if (at < 0 && at + type.bytes > 0) continue;
          const row = range(0, 16).find((each) => table.number(rows.position(each, at), type) !== 0) ?? 0;
          if (table.number(rows.position(row, at), type) > data.size) continue;
          search.followRising(rows, at, type, row, 1);
          search.followSizes(rows, at, type, row, 1);
        }
      }
    }
  }
}

/** Names that follow each other with the same number of bytes between them, starting in a range. */
export function* nameChains(
  region: Region,
  [from, to]: Range,
  mostStarts: number,
  leastPeriod: number,
  limit: number,
  seen = new Set<string>(),
): Generator<Rows> {
  for (const { head, coding: plain } of nameStarts(region, from, to, mostStarts)) {
    const least = Math.max(leastPeriod, -(plain.length?.at ?? 0));
    for (const alignment of NAME_ALIGNMENTS) {
      const coding = { ...plain, alignment };
      const tail = nameEnd(region, head, coding);
      for (let period = least; period <= MOST_FIXED_BYTES; period++) {
        const next = tail + period;
        if (nameEnd(region, next, coding) < 0 || isInsideName(region, next, period, coding)) continue;
        const key = (end: number): string =>
          `${end} ${period} ${alignment} ${plain.length?.at} ${plain.length?.type.bytes}`;
        if (seen.has(key(tail))) continue;
        if (region.effort.spent > limit) return;
        const rows = followNames(region, head, period, coding);
        if (!rows) continue;
        for (let row = 0; row < Math.min(rows.length, 64); row++)
          if (row >= DOUBTFUL_ROWS) seen.add(key(rows.tail(row)));
        yield rows;
      }
    }
  }
}

function isInsideName(region: Region, head: number, period: number, { length, isWide }: NameCoding): boolean {
  const step = isWide ? 2 : 1;
  return !length && period >= 3 && [1, 2, 3].every((back) => isUsualInName(region.byte(head - back * step)));
}

function followNames(region: Region, start: number, period: number, coding: NameCoding): Rows | undefined {
  region.effort.spent += 300;
  const heads: number[] = [];
  const tails: number[] = [];
  let [head, cut] = [start, 0];
  for (let tail = nameEnd(region, head, coding); tail > 0; tail = nameEnd(region, head, coding)) {
    // A chain with too long a period goes on as well, through the ends of the names.
    if (!coding.length && period > 0 && heads.length > 0 && isUsualInName(region.byte(head - (coding.isWide ? 2 : 1))))
      cut++;
    if (cut > 8 && cut > heads.length * 0.9) return undefined;
    if (heads.length === 12 && !isChain(region, heads, tails, period, coding)) return undefined;
    heads.push(head);
    tails.push(tail);
    head = tail + period;
  }
  if (!isChain(region, heads, tails, period, coding)) return undefined;
  if (!coding.length && period > 0) heads[0] = trueFirstHead(region, heads, tails[0], period, coding);
  return Rows.listed(region, period, heads, tails, coding);
}

function isChain(region: Region, heads: number[], tails: number[], period: number, coding: NameCoding): boolean {
  const sample = sampleOf(range(0, heads.length), 12);
  const most = Math.max(sample.length * 0.7, 2);
  const nameOf = (row: number): string => textAt(region, heads[row], tails[row] - heads[row], coding.isWide);
  if (sample.filter((row) => nameBits(nameOf(row)) >= 1.5).length < most) return false;
  // With too long a period, a chain steps over every other name.
  const hidesName = (row: number): boolean => /[\w.]{5}/.test(latin1Text(region.read(tails[row], period)));
  const isPadded = (row: number): boolean => tails[row] !== nameEnd(region, heads[row], { ...coding, alignment: 1 });
  return sample.filter(hidesName).length < most && (coding.alignment === 1 || sample.some(isPadded));
}

/** The first name may have run together with the number before it. The zeros before the other names show by how much. */
function trueFirstHead(region: Region, heads: number[], tail: number, period: number, coding: NameCoding): number {
  const others = sampleOf(heads.slice(1), 8);
  const zeros = range(1, Math.min(period, 12) + 1).filter((back) =>
    others.every((head) => region.byte(head - back) === 0),
  );
  const fits = (head: number): boolean => zeros.every((back) => region.byte(head - back) === 0);
  const shifts = range(heads[0], heads[0] + (coding.isWide ? 1 : 4)).filter(
    (head) => nameEnd(region, head, coding) > 0,
  );
  return coding.alignment > 1 ? heads[0] : (best(shifts, (head) => Number(fits(head) && head < tail - 2)) ?? heads[0]);
}
