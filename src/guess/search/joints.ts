import { type NumberType, numberType } from '../region.js';
import { column, Rows, range } from '../rows.js';
import { leftovers } from '../settle/entries.js';
import type { Range, Subject } from '../subject.js';
import type { Drafts } from './drafts.js';
import { fitPairs } from './tiling.js';

const END_BYTES = 2 ** 14;
const PLACE_BYTES = 2 ** 12;
/** How far from its offset a narrow size is looked for, and how far into a place. */
const NARROW_REACH = 48;
const NARROW_PLACE_BYTES = 2 ** 10;
const LONGEST_ROW = 1100;
const ALIGNMENTS = [1, 4, 8, 16, 32, 64, 128, 256, 512, 2048, 4096];
/** Smaller numbers add up to each other by chance. */
const LEAST_SIZE = 24;
const LEAST_OFFSET = 400;

/** A field beside an offset that may give the entry's size or end, with the last two places at which it did. */
interface Partner {
  distance: number;
  type: NumberType;
  isEnd: boolean;
  last: number;
  beforeLast: number;
  /** By the length of a row, the place up to which the rows have been fitted. */
  fitted: Map<number, number>;
}

function partnersAt(distances: number[], type: NumberType, isEnd = false): Partner[] {
  return distances.map((distance) => ({ distance, type, isEnd, last: -1, beforeLast: -1, fitted: new Map() }));
}

function usualPartners(big: boolean): Partner[] {
  return [
    ...partnersAt([4, -4, 8, -8, 12, -12, 16, -16], numberType(4, big)),
    ...partnersAt([4, -4, 8, -8], numberType(4, big), true),
    ...partnersAt([4, -2, 8, -6], numberType(2, big)),
  ];
}

function narrowPartners(big: boolean): Partner[] {
  return [3, 2].flatMap((bytes) =>
    partnersAt([...range(4, NARROW_REACH), ...range(-NARROW_REACH, 1 - bytes)], numberType(bytes, big)),
  );
}

/**
 * Finds the plainest tables wherever they start, by looking for offsets and sizes that add up to another number nearby.
 * Three such joints at equal distances give the length of a row, so none has to be tried.
 */
export function searchJoints(subject: Subject, places: Range[], drafts: Drafts, reads: number): void {
  const { table } = subject;
  const limit = table.effort.spent + reads;
  const wanted: Range[] = [
    ...places.slice(0, 4).map(([start]): Range => [start, start + PLACE_BYTES]),
    [table.size - END_BYTES, table.size],
    ...places.slice(4).map(([start]): Range => [start, start + PLACE_BYTES]),
    [0, END_BYTES],
  ];
  const searched: Range[] = [];
  for (const [from, to] of wanted) {
    const [start, end] = [Math.max(from, 0), Math.min(to, table.size)];
    if (!leftovers(searched, table.size).some(([low, high]) => low < end && high > start)) continue;
    searched.push([start, end]);
    for (const big of [false, true])
      searchZone(subject, [start, end], usualPartners(big), drafts, Math.min(limit, table.effort.spent + reads / 6));
  }
}

/** Offsets in no order do not rise, and narrow sizes fit any bytes. Only their joints give such a table away. */
export function searchNarrowJoints(subject: Subject, places: Range[], drafts: Drafts, reads: number): void {
  const { effort, size } = subject.table;
  const limit = effort.spent + reads;
  for (const [start] of places) {
    const zone: Range = [Math.max(start, 0), Math.min(start + NARROW_PLACE_BYTES, size)];
    for (const big of [false, true])
      searchZone(subject, zone, narrowPartners(big), drafts, Math.min(limit, effort.spent + reads / 12));
  }
}

function searchZone(subject: Subject, [start, end]: Range, partners: Partner[], drafts: Drafts, limit: number): void {
  const { table, data } = subject;
  if (table.effort.spent > limit || drafts.isConclusive) return;
  const type = numberType(4, partners[0].type.big);
  const numbers: [at: number, value: number][] = [];
  const placesOf = new Map<number, number[]>();
  for (let at = start; at < end; at++) {
    const value = table.number(at, type);
    if (value < LEAST_OFFSET || value > data.size) continue;
    numbers.push([at, value]);
    const places = placesOf.get(value);
    if (!places) placesOf.set(value, [at]);
    else if (places.length < 4) places.push(at);
  }
  for (const [at, offset] of numbers) {
    if (table.effort.spent > limit || drafts.isConclusive) return;
    table.effort.spent += 2 * partners.length;
    for (const partner of partners) {
      const { distance, isEnd, last, beforeLast, fitted } = partner;
      const size = table.number(at + distance, partner.type) - (isEnd ? offset : 0);
      if (size < LEAST_SIZE || offset + size > data.size) continue;
      const period = at - last;
      const isRow = period === last - beforeLast && period >= Math.abs(distance) + 2 && period <= LONGEST_ROW;
      let [isJoint, isInColumn] = [false, false];
      for (const alignment of ALIGNMENTS) {
        if (offset % alignment !== 0) break;
        for (const place of placesOf.get(offset + Math.ceil(size / alignment) * alignment) ?? []) {
          isJoint ||= place !== at + distance;
          isInColumn ||= (place - at) % period === 0;
        }
      }
      if (!isJoint) continue;
      [partner.beforeLast, partner.last] = [last, at];
      if (!isRow || !isInColumn || at < (fitted.get(period) ?? 0)) continue;
      const rows = Rows.evenlySpaced(table, period, beforeLast);
      const pair = { offset: column(rows, 0, type), size: column(rows, distance, partner.type), isEnd, ratio: 1 };
      const found = fitPairs(subject, pair, { column: pair.offset, from: 0, to: 3, filled: 3, role: 'scattered' });
      fitted.set(period, found ? rows.head(found.draft.first + found.draft.count) : at + 32 * period);
      if (found) drafts.offer(found.draft, found.coverage);
    }
  }
}
