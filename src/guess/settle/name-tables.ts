import type { Draft, Names } from '../layout.js';
import { findInlineNames, nameAt, namesBits, spareAddresses } from '../names.js';
import { numberType, type Region } from '../region.js';
import { best, type Column, column, Rows, range, sampleOf, slotsOf, valueAt } from '../rows.js';
import { nameChains } from '../search/named-rows.js';
import type { Range } from '../subject.js';
import { isUsualInName, mayBeInName, nameBits, textAt } from '../text.js';
import { cutNameBits } from './oddness.js';

type PoolNames = Extract<Names, { kind: 'pool' }>;

const SAMPLED_ROWS = 16;
const LONGEST_NAME_ROW = 600;

/** Looks for the names of a table's entries in what they leave of the file: in a pool, or in rows of their own. */
export function findSeparateNames(
  draft: Draft,
  lead: number,
  entryRows: number[],
  leftovers: Range[],
): Names | undefined {
  const { region } = draft.rows;
  const sample = sampleOf(entryRows, SAMPLED_ROWS);
  const roomy = leftovers.filter(([start, end]) => end - start >= 3 * entryRows.length);
  const ranked = roomy.sort((a, b) => b[1] - b[0] - (a[1] - a[0])).slice(0, 400);
  const options: { names: Names; bonus: number }[] = [];
  for (const [start, end] of ranked.filter(([start, end]) => !isBlank(region, start, end)).slice(0, 4)) {
    const seeds = textSeeds(region, [start, Math.min(end, start + 4096 + 80 * Math.min(draft.count, 4096))]);
    if (seeds.length === 0) continue;
    for (const names of pools(draft, lead, sample, [start, ...seeds])) {
      const isMidText = names.pool > start && isUsualInName(region.byte(names.pool - 1));
      options.push({ names, bonus: isMidText ? 2.5 : 3.5 });
    }
    for (const seed of seeds.slice(0, 3)) options.push(...nameRows(draft, [Math.max(seed - 64, start), seed + 1], end));
  }
  const found = best(options, ({ names, bonus }) => namesBits(names, sample) + bonus)?.names;
  return found && namesBits(found, sample) >= 2 * sample.length ? found : undefined;
}

function isBlank(region: Region, start: number, end: number): boolean {
  const bytes = region.read(start, Math.min(end - start, 4096));
  return bytes.every((byte) => byte === bytes[0]);
}

/** Where the first few strings in a range start that are too long to be chance. */
function textSeeds(region: Region, [start, end]: Range): number[] {
  const seeds: number[] = [];
  for (let at = start; at < end && seeds.length < 8; at++) {
    if (!isUsualInName(region.byte(at))) continue;
    const isWide = region.byte(at + 1) === 0;
    if (isWide && !(isUsualInName(region.byte(at + 2)) && region.byte(at + 3) === 0)) continue;
    const text = textAt(region, at, 512, isWide);
    if (text.length >= 4 && nameBits(text.slice(0, 12)) >= 3) seeds.push(at);
    if (!isWide || /^[ -~]{4}/.test(text)) at += text.length * (isWide ? 2 : 1);
  }
  return seeds;
}

/** Pools of strings that a column of the table points into. */
function pools(draft: Draft, lead: number, sample: number[], landmarks: number[]): PoolNames[] {
  const { rows, subject } = draft;
  const { region } = rows;
  const known = slotsOf(rows, [draft.offset, draft.size, draft.skip?.column]);
  const { big } = (known[0] as Column).type;
  const columnsOf = (bytes: number): Column[] =>
    spareAddresses(rows, known, bytes, lead).map((at) => column(rows, at, numberType(bytes, big)));
  const stated = subject.fields.slice(0, 40).flatMap(({ value }) => (value < region.size ? value : []));
  const found: PoolNames[] = [];
  for (const pointer of [4, 3, 2].flatMap(columnsOf).slice(0, 200)) {
    const values = sample.map((row) => valueAt(pointer, row));
    if (Math.max(...values) >= region.size || new Set(values).size < values.length * 0.7) continue;
    const least = Math.min(...values);
    for (const unit of [1, 2, 4]) {
      // A pool may begin with padding, or with strings too short to be noticed.
      const opening = unit === 1 ? range(landmarks[0], Math.min(landmarks[1], landmarks[0] + 160)) : [];
      const starts = [
        0,
        ...stated,
        ...opening,
        ...landmarks.flatMap((at) => [at, at - 1, at + 4, at + 8, at - least * unit]),
      ];
      for (const pool of new Set(starts)) {
        const isWide = region.byte(pool + values[values.length - 1] * unit + 1) === 0;
        const startsName = (value: number): boolean => {
          const at = pool + value * unit;
          return mayBeInName(region.byte(at)) && (value === least || !mayBeInName(region.byte(at - (isWide ? 2 : 1))));
        };
        if (pool < 0 || !values.every(startsName)) continue;
        const names: PoolNames = { kind: 'pool', pointer, unit, pool, isWide };
        const ends = (row: number, index: number): boolean =>
          region.byte(pool + values[index] * unit + nameAt(names, row).length * (isWide ? 2 : 1)) <= 0;
        if (sample.every(ends)) found.push(names);
      }
    }
    const length = [4, 2, 1]
      .flatMap(columnsOf)
      .slice(0, 100)
      .find((lengths) => measuresNames(pointer, lengths, draft));
    if (!length) continue;
    const offset = valueAt(pointer, draft.first);
    for (const pool of [0, ...landmarks.slice(1, 3).map((at) => at - offset)])
      found.push({ kind: 'pool', pointer, unit: 1, pool, length, isWide: false });
  }
  return found;
}

/**
 * If rows were taken to begin at the wrong field, each has its neighbour's name, and the first or last has a stray one.
 * Gives the column that is a row away, where that has more names.
 */
export function pointerInOwnRow(names: PoolNames, rows: readonly number[]): Column | undefined {
  const { pointer } = names;
  const edges = [...new Set([...rows.slice(0, 3), ...rows.slice(-3)])];
  // A header's zero leads to the file's signature, which reads like a name.
  const isPointer = (each: Column, row: number): boolean => names.pool + valueAt(each, row) > 0;
  const named = (each: Column): number => {
    const texts = edges.filter((row) => isPointer(each, row)).map((row) => nameAt({ ...names, pointer: each }, row));
    return new Set(texts.filter((name) => nameBits(name) > 0)).size;
  };
  const { period } = pointer.rows;
  return [period, -period]
    .map((shift) => ({ ...pointer, at: pointer.at + shift }))
    .find((each) => named(each) > named(pointer));
}

/** Whether each name starts where the one before ends, going by a column of lengths. */
function measuresNames(pointer: Column, lengths: Column, { first, count }: Draft): boolean {
  const rows = range(first, first + Math.min(count - 1, 8));
  return (
    rows.length > 1 &&
    rows.every(
      (row) => valueAt(lengths, row) > 0 && valueAt(pointer, row + 1) - valueAt(pointer, row) === valueAt(lengths, row),
    )
  );
}

/** Rows with a name each, as many as the table has, which start in a range. */
function nameRows(
  { rows: { region }, first, count }: Draft,
  starts: Range,
  limit: number,
): { names: Names; bonus: number }[] {
  const options: { names: Names; bonus: number }[] = [];
  for (const rows of nameChains(region, starts, 4, 0, region.effort.spent + 50_000 + 200 * count)) {
    const surplus = rows.length < count ? -1 : range(count, count + 2).filter((row) => rows.tail(row) <= limit).length;
    const isInside = rows.tail(count - 1) <= limit + 8;
    // Names that happen to be equally long read as a fixed field too, but other archives' will not be.
    const isTight = rows.period === -(rows.coding?.length?.at ?? 0);
    const bonus =
      (surplus === 0 ? 2 + Number(isTight) : -2 * surplus) -
      rows.period / 100 -
      3 * cutNameBits(rows, sampleOf(range(0, count), 12));
    if (surplus >= 0 && surplus <= 1 && isInside)
      options.push({ names: { kind: 'varying', rows: rows.renumbered(first) }, bonus });
  }
  const most = options.length + 4;
  const probes = sampleOf(range(1, count), 6);
  const numbers = sampleOf(range(first, first + count), 300);
  for (const head of range(starts[1] - 1, starts[1] + 4)) {
    for (
      let period = 4;
      period <= LONGEST_NAME_ROW && head + (count - 1) * period < limit && options.length < most;
      period++
    ) {
      const startsName = (row: number): boolean =>
        mayBeInName(region.byte(head + row * period)) && region.byte(head + row * period) !== 0x20;
      const follows = (row: number): boolean =>
        /[\w./\\]/.test(String.fromCharCode(region.byte(head + row * period - 1)));
      if (!probes.every(startsName) || probes.filter(follows).length > probes.length / 2) continue;
      const rows = Rows.evenlySpaced(region, period, head).renumbered(first);
      const isWide = region.byte(head + 1) === 0;
      if (probes.some((row) => nameBits(textAt(region, head + row * period, Math.min(period, 32), isWide)) < 1.5))
        continue;
      const isLine = (row: number): boolean =>
        region.byte(rows.head(first + row) + textAt(region, rows.head(first + row), period).length) === 0x0a;
      if (probes.some(isLine)) continue;
      const names = findInlineNames(rows, numbers, [], [0, period]);
      const hasMore = [-1, count].filter((row) => nameBits(textAt(region, head + row * period, period)) > 3).length;
      if (names?.slot.at === 0) options.push({ names, bonus: 2.5 - 3 * hasMore });
    }
  }
  return options;
}
