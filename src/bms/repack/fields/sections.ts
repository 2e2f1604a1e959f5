import { alignUp, lastAtOrBelow } from '../../../io/index.js';
import { sizeOf } from '../../language/values.js';
import { isEntry } from '../layout/file-map.js';
import { follow, pathTo } from '../trace/numbers.js';
import { RangeSet } from '../trace/range-set.js';
import type { EntryRecord } from '../trace/records.js';
import { byStart, endOf, type Range, type Read, type Segment } from '../trace/trace.js';
import { extentOf, isFiller, type PartKind } from './parts.js';
import { bytesAt } from './slots.js';
import type { SpaceUsage, Usage } from './usage.js';

/** A part of a file that the script never touches, and that is neither padding nor a part of each record. */
export interface Section extends Range {
  /** Where it lies: before all entries' data, among it, or behind it. */
  area: 'front' | 'data' | 'back';
  /** The line that reads or logs what is next to it. */
  statement: number;
  /** It is the data of a row that the script reads and does not extract. */
  isUnlistedEntry?: boolean;
}

/** A longer gap next to each entry is other data, and no header or trailer of its own. */
const LONGEST_ENTRY_HEADER = 1024;
/** A gap is taken for filler by this many bytes at its start, middle and end. */
const PROBE_BYTES = 4096;

function holdsOnlyFiller(range: Range): boolean {
  const { start, length } = range;
  const probeAt = (part: number): Range => ({
    ...range,
    start: start + Math.floor((length - PROBE_BYTES) * part),
    length: PROBE_BYTES,
  });
  const probes = length <= PROBE_BYTES * 16 ? [range] : [0, 0.5, 1].map(probeAt);
  return probes.every(
    (probe) => isFiller(bytesAt({ ...probe, keys: undefined })) || (probe.keys && isFiller(bytesAt(probe))),
  );
}

/** Gives the rows that the script passes over, such as those of a type that it ignores, the place of their data. */
export function locateUnlisted(usage: Usage, example: EntryRecord | undefined): Read | undefined {
  const segment = example?.segments[0];
  const own = segment && usage.spaces.get(segment.space);
  if (!example || !segment || !own || usage.records.unlisted.length === 0) return undefined;
  const seek = usage.trace.seeks.findLast(
    ({ order, isRead }) => isRead && order < segment.order && order > example.turns[0].from,
  );
  const pathOf = (operand: Segment['offset']): ReturnType<typeof pathTo> =>
    operand === undefined ? undefined : pathTo(operand, ({ read }) => example.reads.includes(read));
  const size = pathOf(segment.storedSize);
  const offset = pathOf(segment.offset) ?? pathOf(seek?.target);
  if (!offset || offset.field === size?.field) return undefined;
  const valueIn = ({ reads }: EntryRecord, path: typeof size): number | undefined => {
    const field = reads.find(({ statement }) => statement === path?.field.read.statement)?.field;
    return field && path && sizeOf(follow(path.steps, field.int), usage.trace.bits);
  };
  // The example's arithmetic must fit another entry too. It does not where offsets are sums of the sizes before them.
  const other = usage.records.listed.findLast((record) => record !== example && record.segments[0]?.length > 0);
  const distance = (record: EntryRecord): number => record.segments[0].start - (valueIn(record, offset) ?? Number.NaN);
  const isSummed = offset.steps.some(({ node }) => node.isRelative);
  if (
    other
      ? !(Math.abs(distance(other) - distance(example)) <= (pathOf(segment.offset) ? 0 : LONGEST_ENTRY_HEADER))
      : isSummed
  )
    return undefined;
  const { space, touched, map } = own;
  const firstData = map.blocks.find(isEntry)?.start ?? 0;
  const starts = new Set(map.blocks.map(({ start }) => start));
  for (const record of usage.records.unlisted) {
    const start = valueIn(record, offset);
    if (!start || start > space.size) continue;
    const room = touched.freeAfter(start, space.size);
    const length = Math.min(valueIn(record, size) ?? room, room);
    // In a folder's row the same field may be an index, which leads into the table or into other data.
    if (length > 0 || (start >= firstData && (room > 0 || starts.has(start) || start === space.size)))
      record.unlistedData = { space, start, length };
  }
  own.touched = new RangeSet([
    ...own.reads,
    ...map.segments,
    ...usage.records.unlisted.flatMap((each) => each.unlistedData ?? []),
  ]);
  return offset.field.read;
}

/** The sections of a file: what lies outside all that the script reads and all that belongs to a record. */
export function sectionsOf(
  { space, map, reads, unit, base }: SpaceUsage,
  kinds: PartKind[],
  unlisted: Range[],
): Section[] {
  const taken = unlisted.filter((range) => range.space === space && range.length > 0);
  const data = [...map.blocks.filter((block) => isEntry(block) && block.length > 0), ...taken].sort(byStart);
  const [dataStart, dataEnd] = [
    data[0]?.start ?? space.size,
    data.reduce((end, block) => Math.max(end, endOf(block)), 0),
  ];
  const sections = taken.map(
    (range): Section => ({ ...range, area: 'data', statement: kinds[0]?.statement ?? 0, isUnlistedEntry: true }),
  );
  const extents = kinds.flatMap((kind) =>
    kind.parts.map((part) => ({ ...extentOf(part), statement: kind.statement, kind })),
  );
  const known: (Range & { statement: number; kind?: PartKind })[] = [
    ...reads,
    ...map.segments,
    ...extents,
    ...sections,
  ];
  let [start, previous]: [number, (typeof known)[0] | undefined] = [0, undefined];
  const after = new Map(extents.map((extent) => [endOf(extent), extent.kind]));
  const before = new Map(extents.map((extent) => [extent.start, extent.kind]));
  for (const next of [...known.filter(({ length }) => length > 0).sort(byStart), undefined]) {
    const end = Math.min(next?.start ?? space.size, space.size);
    // Something before each entry is that entry's header, or padding that was never cleared, and moves with it.
    const isUsual = after.get(start)?.hasMore && before.has(end) && end - start < LONGEST_ENTRY_HEADER + unit;
    if (end > start && !isUsual) {
      const gap = { space, keys: (previous ?? next)?.keys, start, length: end - start };
      const padded = alignUp(start - base, unit) + base;
      const isPadded = padded < end && holdsOnlyFiller({ ...gap, length: padded - start });
      const rest = isPadded ? { ...gap, start: padded, length: end - padded } : gap;
      const area = rest.start < dataStart ? 'front' : rest.start >= dataEnd ? 'back' : 'data';
      if (!holdsOnlyFiller(rest)) sections.push({ ...rest, area, statement: (previous ?? next)?.statement ?? 0 });
    }
    if (next && endOf(next) >= start) [start, previous] = [endOf(next), next];
  }
  return sections.sort(byStart);
}

/** Finds the section that holds an offset. */
export function sectionFinder(sections: Section[]): (offset: number) => Section | undefined {
  const starts = sections.map(({ start }) => start);
  return (offset) => {
    const section = sections[lastAtOrBelow(starts, offset)];
    return section && offset < endOf(section) ? section : undefined;
  };
}
