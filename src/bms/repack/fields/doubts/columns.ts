import { latin1Text } from '../../../../io/index.js';
import { surprise } from '../evidence.js';
import type { ArchiveState, EntryState } from '../state.js';
import { integerAt, type NumberSlot, rowsOf, type Slot } from '../survey/slots.js';
import { type Dependence, isTime, type Leftover, mayBeChecksums, numberFor } from './leftovers.js';
import { correlation, isFloat, isHexDigest, isSpread, isText, looksRandom, thresholdFor } from './looks.js';

/** Next to the data, a checksum of one byte may have padding beside it. */
function varyingBytes(cells: Uint8Array[]): Uint8Array[] {
  return cells.map((cell) => cell.filter((_, at) => cells.some((other) => other[at] !== 0)));
}

/** Whether values go with the size of their own entry or of a neighbour, or grow by each entry's size. */
function followSizes(values: number[], samples: EntryState[], { entries }: ArchiveState): boolean {
  const follow = (pairs: number[][]): boolean => {
    const known = pairs.filter(([, measure]) => measure !== undefined);
    const [own, measures, ranks] = [0, 1, 2].map((at) => known.map((pair) => pair[at]));
    return correlation(own, measures) > Math.max(thresholdFor(known.length), correlation(own, ranks) + 1e-9);
  };
  const measures: ((entry: EntryState) => number)[] = [
    ({ size }) => size,
    ({ storedSize }) => storedSize,
    ({ size, storedSize }) => size - storedSize,
    ({ size, storedSize }) => storedSize / size,
    ...[-1, 1].map(
      (side) =>
        ({ index }: EntryState) =>
          entries[index + side]?.storedSize,
    ),
  ];
  const stepsBeside = (sum: (entry: EntryState) => number): number[][] =>
    samples.slice(1).map((sample, at) => {
      const rows = sample.rank - samples[at].rank;
      return [(values[at + 1] - values[at]) / rows, (sum(sample) - sum(samples[at])) / rows, at];
    });
  const sums = [stepsBeside(({ sizeBefore }) => sizeBefore), stepsBeside(({ sizeBefore, size }) => sizeBefore + size)];
  return (
    measures.some((measure) => follow(samples.map((sample, at) => [values[at], measure(sample), sample.rank]))) ||
    (samples.length > 4 && sums.some(follow))
  );
}

/** Judges a field that each entry's record has. `empties` are its values for entries with no content. */
export function judgeColumn(
  slot: Slot,
  numbers: NumberSlot[],
  little: boolean,
  archive: ArchiveState,
  empties: Set<string>,
): Leftover | undefined {
  const { samples } = slot.strip;
  const rows = rowsOf(slot.strip);
  const cells = rows.map((row) => row.subarray(slot.at, slot.at + slot.length));
  const number = numberFor(slot, numbers);
  const values = number?.values ?? cells.map((cell) => integerAt(cell.subarray(0, 6), false));
  const distinct = new Set<unknown>(slot.read?.field ? values : cells.map((cell) => cell.join())).size;
  const { hint } = slot;
  const leftover = (dependsOn: Dependence, look: string): Leftover => ({ slot, dependsOn, look, number });
  if (hint === 'key' || hint === 'time' || !values.some(Boolean) || (distinct === 1 && samples.length > 1))
    return undefined;
  if (hint === 'name-hash') return leftover('name', 'a hash of the name');
  if (
    cells.every(isText) &&
    cells.some((cell) => cell.filter(Boolean).length > 1) &&
    !cells.some(isHexDigest) &&
    !cells.every((cell) => /^[\d\s\0]+$/.test(latin1Text(cell)))
  )
    return undefined;
  const follows = (measure: (sample: EntryState) => number): number => correlation(values, samples.map(measure));
  const withIndex = follows(({ rank }) => rank) + 1e-9;
  const mayFollow = distinct > 2 && hint !== 'id' && hint !== 'constant';
  if (mayFollow && followSizes(values, samples, archive)) return leftover('content', 'a size or a sum');
  const isAscending = values.every((value, at) => at === 0 || value > values[at - 1]);
  const withOffsets = follows(({ offset }) => offset);
  if (mayFollow && withOffsets > Math.max(thresholdFor(samples.length), 0.999, withIndex))
    return leftover('position', 'an offset');
  // Even a 16-bit checksum would be larger than this for some entry.
  const isSmall = slot.read !== undefined && slot.length > 1 && samples.length > 3 && Math.max(...values) < 2 ** 14;
  const isNearOffset = (value: number, at: number): boolean =>
    Math.abs(value - samples[at].offset) <= samples[at].storedSize * 2 && surprise(value) > 6;
  if (mayFollow && !hint && samples.length > 3 && values.every(isNearOffset)) return leftover('position', 'an offset');
  const isRandom =
    samples.length === 1
      ? slot.length >= 4 && looksRandom(cells[0])
      : isSpread(slot.strip.side ? varyingBytes(cells) : cells, distinct) && !isSmall;
  const isFloats = samples.length > 1 && cells.every((cell) => isFloat(cell, little));
  const isTimes = isTime(slot, rows, little) && !mayBeChecksums(slot, values.filter(Boolean));
  if (hint !== 'checksum' && hint !== 'hash' && (isTimes || isFloats)) return undefined;
  // A simple hash of names that count up counts up too.
  const steps = new Set(values.slice(1).map((value, at) => (value - values[at]) | 0));
  const isIndependent =
    empties.size > 1 || (samples.length > 2 && steps.size === 1) || (isAscending && samples.length > 3);
  if (hint === 'checksum' || hint === 'hash' || (isRandom && hint !== 'constant')) {
    const isOfName = isIndependent || hint === 'id';
    return isOfName ? leftover('name', 'a hash of the name') : leftover('anything', 'a checksum');
  }
  if ((hint === 'size' || hint === 'sectors') && distinct > 1) {
    const isOfRow =
      samples.length > 4 && Math.max(...values) < 256 && follows(({ entry }) => entry.storedName.length) > 0.8;
    return isOfRow ? leftover('name', "a row's length") : leftover('content', 'a size');
  }
  const isSerial =
    distinct === samples.length && (hint === 'id' || (isAscending && samples.length > 2 && hint !== 'constant'));
  return isSerial ? leftover('serial', 'a serial number') : undefined;
}
