import { latin1Text } from '../../io/index.js';
import type { Region } from '../region.js';
import { best, type NameCoding, Rows, range, sampleOf } from '../rows.js';
import type { Range, Subject } from '../subject.js';
import { isUsualInName, LONGEST_NAME, nameBits, nameEnd, nameStarts, textAt } from '../text.js';
import { type ColumnSearch, probeTypes } from './columns.js';

const MOST_FIXED_BYTES = 96;
const NAME_ALIGNMENTS = [1, 4, 2, 8];
/** A header's own strings may pass for the first rows. */
const DOUBTFUL_ROWS = 3;
const MOST_EARLIER_ROWS = 64;

/** So many of the longest chains have their columns paired at once, ahead of all the runs in shorter ones. */
const SURE_CHAINS = 4;

/** Looks for offsets and sizes between names that vary in length. */
export function searchNamedRows(subject: Subject, places: Range[], search: ColumnSearch, limit: number): void {
  const { table, data } = subject;
  const seen = new Set<string>();
  const { effort } = table;
  const budget = limit - effort.spent;
  const chains: Rows[] = [];
  for (const [index, [start, end]] of places.entries()) {
    // No place may use up the effort of the others.
    const share =
      index < 8 ? effort.spent + budget / (index === 0 ? 4 : 10) : Math.min(effort.spent + budget / 20, limit);
    if (effort.spent < share)
      chains.push(...nameChains(table, [start, end + MOST_FIXED_BYTES], start === 0 ? 14 : 4, 2, share, seen));
  }
  // Among long names, many gaits go on for a few steps, so the longest chains come first.
  chains.sort((a, b) => b.length - a.length);
  for (const rows of chains.slice(0, SURE_CHAINS))
    search.pairAll(rows, [0, rows.length], [4], effort.spent + 100_000 + 2000 * rows.length);
  const last = effort.spent + budget / 2;
  for (const rows of chains) {
    if (effort.spent > last) return;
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
        const third = nameEnd(region, next, coding) + period;
        // A hash before one name may read as letters, but seldom before two.
        if (third < period || [next, third].every((each) => isInsideName(region, each, period, coding))) continue;
        const key = (end: number): string =>
          `${end} ${period} ${alignment} ${plain.length?.at} ${plain.length?.type.bytes}`;
        if (seen.has(key(tail))) continue;
        if (region.effort.spent > limit) return;
        const readings = followNames(region, head, period, coding);
        if (!readings) continue;
        const [rows] = readings;
        for (let row = 0; row < Math.min(rows.length, 64); row++)
          if (row >= DOUBTFUL_ROWS) seen.add(key(rows.tail(row)));
        yield* readings;
      }
    }
  }
}

function isInsideName(region: Region, head: number, period: number, { length, isWide }: NameCoding): boolean {
  const step = isWide ? 2 : 1;
  return !length && period >= 3 && [1, 2, 3].every((back) => isUsualInName(region.byte(head - back * step)));
}

function followNames(region: Region, start: number, period: number, coding: NameCoding): Rows[] | undefined {
  region.effort.spent += 300;
  const heads: number[] = [];
  const tails: number[] = [];
  let [head, cut] = [start, 0];
  // Where a name is counted, some rows may have none. Those at the end are the blank that follows the table.
  let blanks = 0;
  const tailAt = (at: number): number => {
    const isBlank = coding.length && region.number(at + coding.length.at, coding.length.type) === 0;
    blanks = isBlank ? blanks + 1 : 0;
    return isBlank && blanks <= heads.length * 2 && !region.isFiller(at - period, at)
      ? at
      : nameEnd(region, at, coding);
  };
  for (let tail = tailAt(head); tail > 0; tail = tailAt(head)) {
    // A chain with too long a period goes on as well, through the ends of the names.
    if (!coding.length && period > 0 && heads.length > 0 && isUsualInName(region.byte(head - (coding.isWide ? 2 : 1))))
      cut++;
    if (cut > 8 && cut > heads.length * 0.9) return undefined;
    if (heads.length === 12 && !isChain(region, heads, tails, period, coding)) return undefined;
    heads.push(head);
    tails.push(tail);
    head = tail + period;
  }
  while (heads.length > 0 && heads.at(-1) === tails.at(-1)) for (const places of [heads, tails]) places.pop();
  if (!isChain(region, heads, tails, period, coding)) return undefined;
  if (coding.length) prependCounted(region, heads, tails, period, coding);
  // A number that is the same in every row is not the length of names that differ.
  const isEven = tails.every((tail, row) => tail - heads[row] === tails[0] - heads[0]);
  if (coding.alignment > 1 && isEven) return undefined;
  if (coding.length && isEven && tails.some((tail) => region.byte(tail - 2) + region.byte(tail - 1) === 0))
    return undefined;
  const first = coding.length ? heads[0] : trueFirstHead(region, heads, tails[0], period, coding);
  // Only the numbers beside it show for sure where the first name starts.
  const afterSign = heads[0] + Number(!coding.length && !coding.isWide && /^\W\w\w/.test(textAt(region, heads[0], 3)));
  return [...new Set([first, afterSign, heads[0]])].map((head) =>
    Rows.listed(region, period, [head, ...heads.slice(1)], tails, coding),
  );
}

/** A chain may have been entered late. Counted names can be followed backwards, since each length must agree. */
function prependCounted(region: Region, heads: number[], tails: number[], period: number, coding: NameCoding): void {
  const earlier: Range[] = [];
  for (
    let next: number | undefined = heads[0];
    next !== undefined && heads.length > 3 && earlier.length < MOST_EARLIER_ROWS;
  ) {
    const tail: number = next - period;
    next = range(1, Math.min(LONGEST_NAME, tail) + 1)
      .map((length) => tail - length)
      .find((head) => nameEnd(region, head, coding) === tail);
    if (next !== undefined) earlier.push([next, tail]);
  }
  earlier.reverse();
  heads.splice(0, 0, ...earlier.map(([head]) => head));
  tails.splice(0, 0, ...earlier.map(([, tail]) => tail));
}

function isChain(region: Region, heads: number[], tails: number[], period: number, coding: NameCoding): boolean {
  const sample = sampleOf(
    range(0, heads.length).filter((row) => tails[row] > heads[row]),
    12,
  );
  const most = Math.max(sample.length * 0.7, 2);
  const nameOf = (row: number): string => textAt(region, heads[row], tails[row] - heads[row], coding.isWide);
  // With a wide length before it, one letter is a name too.
  const least = (coding.length?.type.bytes ?? 0) >= 2 && heads.length > 5 ? 0.5 : 1.5;
  if (sample.filter((row) => nameBits(nameOf(row)) >= least).length < most) return false;
  // With too long a period, a chain steps over every other name.
  const hidesName = (row: number): boolean => /[\w.]{5}/.test(latin1Text(region.read(tails[row], period)));
  const isPadded = (row: number): boolean => tails[row] !== nameEnd(region, heads[row], { ...coding, alignment: 1 });
  return sample.filter(hidesName).length < most && (coding.alignment === 1 || sample.some(isPadded));
}

/**
 * The first name may have run together with the number before it. The zeros before the other names show by how much,
 * and so does how those begin.
 */
function trueFirstHead(region: Region, heads: number[], tail: number, period: number, coding: NameCoding): number {
  const others = sampleOf(heads.slice(1), 12);
  const backs = range(1, Math.min(period, 12) + 1);
  const zerosAt = (back: number): number => others.filter((head) => region.byte(head - back) === 0).length;
  const [zeros, filled] = [others.length, 0].map((count) => backs.filter((back) => zerosAt(back) === count));
  const classOf = (at: number): number =>
    [/[a-z]/, /[A-Z]/, /\d/, /[./\\]/].findIndex((letters) => letters.test(String.fromCharCode(region.byte(at))));
  const agreement = (head: number): number =>
    3 * Number(zeros.includes(1) && region.byte(head - 1) === 0) +
    2 * Number([0, 1].every((at) => others.some((other) => classOf(other + at) === classOf(head + at)))) +
    zeros.filter((back) => back <= 8 && region.byte(head - back) === 0).length +
    filled.filter((back) => back <= 2 && region.byte(head - back) > 0).length;
  const shifts = range(heads[0], heads[0] + (coding.isWide ? 1 : 5)).filter(
    (head) => nameEnd(region, head, coding) > 0,
  );
  return coding.alignment > 1
    ? heads[0]
    : (best(shifts, (head) => (head < tail - 2 ? agreement(head) : 0)) ?? heads[0]);
}
