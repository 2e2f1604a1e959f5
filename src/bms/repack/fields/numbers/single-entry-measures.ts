import { type AddressSpace, listIn, type Range } from '../../trace/trace.js';
import { surprise } from '../evidence.js';
import type { ArchiveState, EntryState } from '../state.js';
import { bytesAt, integerAt, type NumberSlot } from '../survey/slots.js';

import type { Measure } from './archive-measures.js';

// What a header's number may say of one entry. Some entry fits most numbers, so these prove little.

/** A number this near to a file's size is probably that size less some header. */
const NEAR_BYTES = 64;

const indexBy =
  (key: (entry: EntryState) => number | undefined) =>
  (entries: EntryState[]): Map<number | undefined, EntryState[]> => {
    const index = new Map<number | undefined, EntryState[]>();
    for (const entry of entries) listIn(index, key(entry)).push(entry);
    return index;
  };

/** A long header has thousands of slots, so entries are looked up and not searched. */
const INDICES = {
  offset: indexBy(({ offset }) => offset),
  size: indexBy(({ size }) => size),
  storedSize: indexBy(({ storedSize }) => storedSize),
  end: indexBy(({ end }) => end),
  record: indexBy(({ entry }) => entry.origin.reads[0]?.start),
};

const entriesWith = (archive: ArchiveState, property: keyof typeof INDICES, value: number): EntryState[] =>
  archive.total(INDICES[property]).get(value) ?? [];

const largestStored = (entries: EntryState[]): number =>
  entries.reduce((largest, { storedSize }) => Math.max(largest, storedSize), 0);

/** What a number may be, give or take a header. */
const NEAR: [meaning: string, cost: number, of: (archive: ArchiveState, space: AddressSpace) => number][] = [
  ['the size of the file less a header', 3, (archive, space) => archive.sizeOf(space)],
  ["the largest entry's size with a header", 5, (archive) => archive.total(largestStored)],
  ["the first entry's size with a header", 5, ({ entries }) => entries[0]?.storedSize ?? 0],
];

function measureOfOne(
  { entry: { origin } }: EntryState,
  property: 'offset' | 'size' | 'storedSize',
  cost: number,
): Measure {
  const quantity = property === 'offset' ? 'offset' : 'size';
  const of = ({ entries }: ArchiveState): number =>
    entries.find(({ entry }) => entry.origin === origin && !entry.isAdded)?.[property] ?? Number.NaN;
  return { meaning: `the ${quantity} of "${origin.name}"`, quantity, cost, of };
}

/** A header may repeat the offset and size of one entry, such as the program to start. */
export function* rowOfOneEntry(archive: ArchiveState, slot: NumberSlot): Generator<Measure> {
  const [value] = slot.values;
  const place = slot.place() as Range;
  const beside = [-1, 1].flatMap((side) => {
    const bytes = bytesAt({ ...place, start: Math.max(place.start + side * place.length, 0) });
    return bytes ? [integerAt(bytes, true), integerAt(bytes, false)] : [];
  });
  for (const [own, other] of [
    ['offset', 'storedSize'],
    ['storedSize', 'offset'],
  ] as const) {
    const entry = entriesWith(archive, own, value).find((each) => each.size > 0 && beside.includes(each[other]));
    if (entry && entry.index > 0) yield measureOfOne(entry, own, -4);
  }
}

/** Matches that could easily be chance: with one entry's offset or size, or nearly with a size of the whole. */
export function* weakMeasures(archive: ArchiveState, value: number, space: AddressSpace): Generator<Measure> {
  const cost = 3 + Math.log2(archive.entries.length);
  for (const property of ['offset', 'size', 'storedSize'] as const) {
    const [entry] = entriesWith(archive, property, value);
    if (entry) yield measureOfOne(entry, property, cost);
  }
  // A part of the file may end with any entry, as a program's code segment does.
  for (const from of [() => 0, ({ entries }: ArchiveState) => entries[0]?.offset ?? 0]) {
    const [last] = entriesWith(archive, 'end', value + from(archive));
    if (!last) continue;
    const of = (state: ArchiveState): number => {
      const inside = new Set(archive.entries.flatMap(({ entry, end }) => (end <= last.end ? entry.origin : [])));
      return (
        state.entries.reduce((most, { entry, end }) => (inside.has(entry.origin) ? Math.max(most, end) : most), 0) -
        from(state)
      );
    };
    yield { meaning: `the length up to the end of "${last.entry.name}"`, quantity: 'size', cost: cost + 1, of };
  }
  if (entriesWith(archive, 'record', value)[0]?.entry.origin.reads[0].space === space)
    yield { meaning: 'the offset of a record', quantity: 'offset', cost, of: (state) => state.byte(space, value) };
  for (const [meaning, cost, measure] of value > NEAR_BYTES * 8 ? NEAR : []) {
    const distance = value - measure(archive, space);
    if (Math.abs(distance) > NEAR_BYTES) continue;
    const suspectFrom = distance > 0 && distance % 4 === 0 && distance <= 16 && surprise(value) > 6 ? 0 : undefined;
    const of = (state: ArchiveState): number => measure(state, space) + distance;
    yield { meaning, quantity: 'size', cost: cost + surprise(distance), suspectFrom, of };
  }
}
