import { isEntry } from '../../layout/file-map.js';
import { type AddressSpace, byStart, endOf, type Range } from '../../trace/trace.js';
import type { ArchiveState, EntryState } from '../state.js';
import { withoutPadding } from './sections.js';
import type { SpaceUsage } from './usage.js';

/** A place in a file that a field may point to, or measure from or to. */
export interface Landmark {
  space: AddressSpace;
  /** Its offset as analysed. */
  offset: number;
  /** How far-fetched it is as the start of something, and as the end. */
  startCost: number;
  endCost: number;
  /** The table or section whose start or end it is. */
  bounds?: Range;
  in(archive: ArchiveState): number;
}

const MOST_TABLES = 6;
/** Sizes often leave out a signature and the size itself, or a header that the script does not mark out. */
const HEADER_LENGTHS = [8, 4, 16, 12, 32];

export function startOf(bounds: Range, cost: number): Landmark {
  const { space, start: offset } = bounds;
  return { space, offset, startCost: cost, endCost: cost + 0.2, bounds, in: (state) => state.start(space, offset) };
}

export function endOfRange(bounds: Range, cost: number): Landmark {
  const [{ space }, offset] = [bounds, endOf(bounds)];
  return { space, offset, startCost: cost + 0.2, endCost: cost, bounds, in: (state) => state.end(space, offset) };
}

/** The stretches in which one loop read the entries' records. */
function tablesIn({ space, reads }: SpaceUsage): Range[] {
  const tables = new Map<number, Range>();
  for (const [index, read] of reads.entries()) {
    if (!read.turn) continue;
    // A loop may also read from a pool of names, where one name follows another.
    const isPooled = read.text && [-1, 1].some((side) => reads[index + side]?.statement === read.statement);
    for (const key of [-1 - read.turn.run.statement, ...(isPooled ? [read.statement] : [])]) {
      const { start } = tables.get(key) ?? read;
      tables.set(key, { space, start, length: endOf(read) - start });
    }
  }
  return [...tables.values()].slice(0, MOST_TABLES);
}

/** `sections` are the parts of the file that the script does not read, and `unlisted` the data of the rows that it passes over. */
export function landmarksOf(usage: SpaceUsage, sections: readonly Range[], unlisted: readonly Range[]): Landmark[] {
  const { space, map } = usage;
  const fixed = (offset: number, cost: number): Landmark => ({
    space,
    offset,
    startCost: cost,
    endCost: cost + 8,
    in: () => offset,
  });
  const landmarks: Landmark[] = [
    fixed(0, 0),
    { space, offset: space.size, startCost: 8, endCost: 0, in: (state) => state.sizeOf(space) },
    ...HEADER_LENGTHS.map((length, rank) => fixed(length, 2 + rank / 2)),
  ];
  const data = [...map.blocks.filter(isEntry), ...unlisted].filter(({ length }) => length > 0).sort(byStart);
  if (data.length > 0) {
    const length = data.reduce((last, block) => Math.max(last, endOf(block)), 0) - data[0].start;
    const area = { space, start: data[0].start, length };
    const end = endOfRange(area, 1);
    const lastEnd = (entries: EntryState[]): number =>
      entries.reduce((last, entry) => (entry.space === space && entry.size > 0 ? Math.max(last, entry.end) : last), 0);
    landmarks.push(startOf(area, 1), { ...end, in: (state) => Math.max(end.in(state), state.total(lastEnd)) });
  }
  const others = map.blocks.filter((block) => !isEntry(block) && block.length > 0);
  const blocks = others.length > MOST_TABLES ? [...others.slice(0, 3), ...others.slice(-3)] : others;
  const bounded: [readonly Range[], number][] = [
    [sections.slice(0, MOST_TABLES), 0.5],
    [tablesIn(usage), 0.7],
    // Where each entry has a header, the distance between two of them is some entry's size, which may be chance.
    [blocks, others.length > 3 && others.length >= data.length ? 3 : 1.2],
  ];
  for (const [ranges, cost] of bounded)
    for (const range of ranges) landmarks.push(startOf(range, cost), endOfRange(range, cost + 0.6));
  for (const section of sections.slice(0, MOST_TABLES)) {
    const { start } = withoutPadding(section);
    if (start > section.start) landmarks.push(startOf({ ...section, start, length: endOf(section) - start }, 2));
  }
  return landmarks;
}

/** A stretch between two landmarks. */
export interface Span {
  from: Landmark;
  to: Landmark;
  cost: number;
}

/** The stretches from each of `starts` to each of `ends`. Of those with the same bounds, the likeliest stays. */
export function spansBetween(starts: readonly Landmark[], ends: readonly Landmark[]): Span[] {
  const spans = new Map<string, Span>();
  for (const from of starts) {
    for (const to of ends) {
      if (from.space !== to.space || to.offset <= from.offset) continue;
      const isWhole = from.bounds !== undefined && from.bounds === to.bounds;
      const cost = isWhole ? from.startCost - 0.1 : from.startCost + to.endCost;
      const key = `${from.offset} ${to.offset}`;
      if (cost < (spans.get(key)?.cost ?? Number.POSITIVE_INFINITY)) spans.set(key, { from, to, cost });
    }
  }
  return [...spans.values()];
}
