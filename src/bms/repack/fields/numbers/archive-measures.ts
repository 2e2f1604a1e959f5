import type { RawEntry } from '../../../../archive/entry.js';
import { alignUp } from '../../../../io/index.js';
import type { AddressSpace, Range } from '../../trace/trace.js';
import { type Quantity, sumOf } from '../evidence.js';
import type { ArchiveState, EntryState } from '../state.js';
import type { Span } from '../survey/landmarks.js';

/** Something about the archive as a whole that a field may hold. */
export interface Measure {
  meaning: string;
  quantity: Quantity;
  cost: number;
  space?: AddressSpace;
  span?: Span;
  target?: Range | undefined;
  /** From this value on it is too likely to be left stale without a word, although one match proves nothing. */
  suspectFrom?: number | undefined;
  of(archive: ArchiveState): number;
}

export const ENTRY_COUNT = 'the number of entries';

export function spanMeasure(span: Span): Measure {
  const { from, to, cost } = span;
  const isOffset = from.offset === 0 && to.offset < to.space.size;
  return {
    meaning: isOffset ? 'the offset of a part of the file' : 'the size of the file or of a part of it',
    quantity: isOffset ? 'offset' : 'size',
    // A pointer leads to the start of something.
    cost: isOffset ? Math.min(cost, to.startCost) : cost,
    space: to.space,
    span,
    target: to.bounds?.start === to.offset && from.bounds !== to.bounds ? to.bounds : undefined,
    of: (archive) => to.in(archive) - from.in(archive),
  };
}

type Sized = EntryState | RawEntry;

const most = (all: Sized[], measure: (entry: Sized) => number): number =>
  all.reduce((largest, entry) => Math.max(largest, measure(entry)), 0);

const everyEntry = new WeakMap<ArchiveState, Sized[]>();

function everyEntryOf(archive: ArchiveState): Sized[] {
  if (!everyEntry.has(archive)) everyEntry.set(archive, (archive.entries as Sized[]).concat(archive.others));
  return everyEntry.get(archive) as Sized[];
}

/** A chain of records may be entered from its end. */
export function linksToLast({ entries }: ArchiveState): Measure[] {
  const of = (state: ArchiveState): number => {
    const { entry } = state.entries.at(-1) ?? {};
    const read = entry?.origin.reads[0];
    return read ? state.byte(read.space, read.start, entry) : 0;
  };
  if (entries.length <= 2) return [];
  const toData = (state: ArchiveState): number => state.entries.at(-1)?.offset ?? 0;
  const links: Measure[] = [
    { meaning: 'the offset of the last record', quantity: 'offset', cost: 0.1, of },
    { meaning: 'the offset of the last entry', quantity: 'offset', cost: 1.5, of: toData },
  ];
  // An empty entry's offset is also that of whatever follows it.
  return entries.at(-1)?.size ? links : links.slice(0, 1);
}

/** `otherRows` are the numbers of rows, such as those of folders, that tables have besides the entries' own. */
export function totalsOver(alignment: number, otherRows: number[]): Measure[] {
  const total = (meaning: string, quantity: Quantity, cost: number, of: (all: Sized[]) => number): Measure => ({
    meaning,
    quantity,
    cost,
    of: (archive) => of(everyEntryOf(archive)),
  });
  const nameBytes = (each: Sized): number => ('entry' in each ? each.entry.storedName : each.name).length;
  const padded = ({ storedSize }: Sized): number => Math.ceil(storedSize / alignment) * alignment;
  return [
    total(ENTRY_COUNT, 'count', 0, (all) => all.length),
    ...otherRows.map((others) => total('the number of rows', 'count', 0.5, (all) => all.length + others)),
    ...[1, -1].map((more) => total(ENTRY_COUNT, 'count', 3, (all) => all.length + more)),
    total("the sum of the entries' sizes", 'size', 1.5, (all) => sumOf(all, ({ size }) => size)),
    total("the sum of the entries' stored sizes", 'size', 1.6, (all) => sumOf(all, (each) => each.storedSize)),
    total("the sum of the entries' padded sizes", 'size', 3, (all) => sumOf(all, padded)),
    ...[4, 16, 2048].map((unit) =>
      total("the sum of the entries' padded sizes", 'size', 4, (all) => sumOf(all, ({ size }) => alignUp(size, unit))),
    ),
    ...[4, 16, 2048].map((unit) =>
      total("the largest entry's padded size", 'largest', unit === 2048 ? 2 : 4, (all) =>
        alignUp(
          most(all, ({ size }) => size),
          unit,
        ),
      ),
    ),
    total("the sum of the entries' offsets", 'size', 4, (all) => sumOf(all, ({ offset }) => offset)),
    total("the entries' sizes, XORed", 'size', 4, (all) => all.reduce((bits, { size }) => (bits ^ size) >>> 0, 0)),
    total("the largest entry's size", 'largest', 2.5, (all) => most(all, ({ size }) => size)),
    total("the largest entry's stored size", 'largest', 2.6, (all) => most(all, (each) => each.storedSize)),
    total("the smallest entry's size", 'size', 5, (all) =>
      all.reduce((least, { size }) => Math.min(least, size), 2 ** 53),
    ),
    total('the length of all names', 'size', 2, (all) => sumOf(all, nameBytes) + all.length),
    total('the length of all names', 'size', 3, (all) => sumOf(all, nameBytes)),
    total("the longest name's length", 'largest', 5, (all) => most(all, nameBytes)),
  ];
}
