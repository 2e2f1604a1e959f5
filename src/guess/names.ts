import type { Names } from './layout.js';
import { best, freeAddresses, type Rows, range, type Slot, sampleOf, spanOf, valueAt } from './rows.js';
import { isUsualInName, LONGEST_NAME, mayBeInName, nameBits, textAt } from './text.js';

export function nameAt(names: Names, row: number): string {
  if (names.kind === 'varying') {
    const { rows } = names;
    return textAt(rows.region, rows.head(row), rows.tail(row) - rows.head(row), rows.coding?.isWide);
  }
  if (names.kind === 'fixed') {
    const { rows, at, bytes } = names.slot;
    return textAt(rows.region, rows.position(row, at), bytes, names.isWide);
  }
  const { pointer, unit, pool, length, isWide } = names;
  const most = length ? Math.min(valueAt(length, row), LONGEST_NAME) : LONGEST_NAME;
  return textAt(pointer.rows.region, pool + valueAt(pointer, row) * unit, most * (isWide ? 2 : 1), isWide);
}

/** The evidence in the names of some rows. A name that repeats adds little, and a row with none takes away. */
export function namesBits(names: Names, rows: readonly number[]): number {
  const seen = new Set<string>();
  let total = 0;
  for (const row of rows) {
    const name = nameAt(names, row);
    total += name === '' ? -2 : nameBits(name) * (seen.has(name) ? 0.25 : 1);
    seen.add(name);
  }
  return total;
}

const MOST_TEXT_FIELDS = 6;

type FixedNames = Extract<Names, { kind: 'fixed' }>;

/** Finds the field of a fixed size that has a name in nearly all of these rows. */
export function findInlineNames(
  rows: Rows,
  numbers: readonly number[],
  known: readonly Slot[],
  [low, high]: [number, number] = reachOf(rows, known),
): FixedNames | undefined {
  const { region } = rows;
  const sample = sampleOf(numbers, 24);
  const share = (at: number, test: (byte: number) => boolean): number => {
    let misses = 0;
    for (const row of sample) if (!test(region.byte(rows.position(row, at))) && ++misses > sample.length / 4) return 0;
    return 1 - misses / sample.length;
  };
  const isTaken = (at: number): boolean => known.some((slot) => at >= slot.at && at < slot.at + slot.bytes);
  const found: FixedNames[] = [];
  for (let at = low; at < high - 1 && found.length < MOST_TEXT_FIELDS; at++) {
    if (share(at, mayBeInName) === 0 || isTaken(at)) continue;
    const isWide = share(at + 1, (byte) => byte === 0) === 1 && share(at + 2, isUsualInName) > 0;
    const end = Math.min(high, ...known.map((slot) => (slot.at > at ? slot.at : high)));
    const few = sampleOf(sample, 8);
    region.effort.spent += 1000;
    // Digits or flags just before a name would otherwise hide where it starts.
    const starts = isWide
      ? [at - 2 * Number(at - 2 >= low && !isTaken(at - 2) && share(at - 2, isUsualInName) === 1)]
      : range(
          at,
          Math.min(at + (share(at + 5, isUsualInName) < 1 && share(at + 8, isUsualInName) === 1 ? 9 : 6), end - 1),
        );
    const options = starts.map((start): FixedNames => {
      const slot = { rows, at: start, bytes: end - start };
      return { kind: 'fixed', slot, isWide, isSpacePadded: false };
    });
    const names = best(options, (option) => namesBits(option, few) - lengthByteBits(option, few));
    if (!names) continue;
    found.push(names);
    at += Math.max(Math.min(...few.map((row) => nameAt(names, row).length)) * (isWide ? 2 : 1) - 1, 0);
    while (at < end && share(at + 1, mayBeInName) > 0) at++;
  }
  const names = best(found, (option) => namesBits(option, sample));
  const isReadable =
    names && namesBits(names, sample) >= Math.max(sample.length * 2, 6) && !isRunningText(names, sample);
  return isReadable ? trimmed(names, sampleOf(numbers, 300)) : undefined;
}

/** Prose can be cut into readable pieces anywhere, but they have letters on both sides. */
function isRunningText(names: FixedNames, sample: number[]): boolean {
  const { rows, at } = names.slot;
  const follows = (row: number): boolean =>
    [1, 2].every(
      (back) =>
        rows.region.byte(rows.position(row, at) - back) > 0x20 &&
        rows.region.byte(rows.position(row, at) - back) < 0x7f,
    );
  return sample.filter(follows).length > sample.length * 0.6;
}

function reachOf(rows: Rows, known: readonly Slot[]): [number, number] {
  const [low, high] = spanOf(rows, known);
  return [high - rows.period, low + rows.period];
}

/** Counts against a start whose first character is odd in several names, as a number's last byte would be. */
function lengthByteBits({ slot: { rows, at } }: FixedNames, sample: number[]): number {
  return sample.filter((row) => !isUsualInName(rows.region.byte(rows.position(row, at)))).length * 0.5;
}

/** Ends the field where the next one begins, which matters for the names that fill it and so have no terminator. */
function trimmed(names: FixedNames, sample: number[]): FixedNames {
  const { rows, at, bytes } = names.slot;
  if (names.isWide) return { ...names, slot: { rows, at, bytes: bytes - (bytes % 2) } };
  const texts = sample.map((row) => nameAt(names, row));
  const lengths = texts.map((text) => text.length);
  const isSpacePadded = texts.filter((text) => /\S {2}/.test(text)).length > texts.length / 2;
  const byteAt = (index: number, distance: number): number =>
    rows.region.byte(rows.position(sample[index], at + distance));
  const share = (indices: number[], test: (index: number) => boolean): number =>
    indices.filter(test).length / indices.length;
  const all = range(0, sample.length);
  const endsAt = (distance: number): boolean => {
    const short = all.filter((index) => lengths[index] < distance - 1);
    const full = all.filter((index) => lengths[index] >= distance);
    // The padding of the short names gives way to a number, or the long ones run into one.
    const paddingEnds =
      share(short, (index) => byteAt(index, distance - 1) === 0) === 1 &&
      share(short, (index) => byteAt(index, distance) !== 0) > 0.5;
    const goesOn = full.filter(
      (index) => lengths[index] > distance + 1 && /^[\w.]{2}/.test(texts[index].slice(distance)),
    );
    const isNumber = (index: number): boolean =>
      byteAt(index, distance) !== 0 && !isUsualInName(byteAt(index, distance));
    const meetsNumber =
      full.some((index) => lengths[index] === distance && isNumber(index)) || share(full, isNumber) > 0.5;
    const isTagEnd = distance === 4 && full.length === all.length && share(all, (index) => lengths[index] === 4) > 0.5;
    return isTagEnd || (goesOn.length <= full.length / 8 && (paddingEnds || meetsNumber));
  };
  const padded = isSpacePadded ? Math.min(...lengths) : undefined;
  const width = padded ?? range(3, Math.min(bytes, Math.max(...lengths) + 1)).find(endsAt) ?? bytes;
  return { ...names, slot: { rows, at, bytes: width }, isSpacePadded };
}

/** Where else in a row a number of this width could be. */
export function spareAddresses(rows: Rows, known: readonly Slot[], bytes: number, lead: number): number[] {
  return freeAddresses(rows, known, bytes).filter((at) => at >= lead && at + bytes <= lead + rows.period);
}
