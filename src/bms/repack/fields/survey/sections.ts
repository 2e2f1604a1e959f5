import { lastAtOrBelow } from '../../../../io/index.js';
import { isEntry } from '../../layout/file-map.js';
import { byStart, endOf, type Range } from '../../trace/trace.js';
import { extentOf, isFiller, type PartKind } from './parts.js';
import { bytesAt } from './slots.js';
import { paddedEnd, type SpaceUsage } from './usage.js';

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
export const LONGEST_ENTRY_HEADER = 1024;
export const LONGEST_FOOTER = 256;
const LONGEST_PADDING = 2 ** 17;
const LONGEST_SHORT_HEADER = 32;
/** A gap is taken for filler by this many bytes at its start, middle and end. */
const PROBE_BYTES = 4096;

function holdsOnlyFiller(range: Range, filler: number): boolean {
  const { start, length } = range;
  const probeAt = (part: number): Range => ({
    ...range,
    start: start + Math.floor((length - PROBE_BYTES) * part),
    length: PROBE_BYTES,
  });
  const probes = length <= PROBE_BYTES * 16 ? [range] : [0, 0.5, 1].map(probeAt);
  return probes.every(
    (probe) => isFiller(bytesAt({ ...probe, keys: undefined }), filler) || (probe.keys && isFiller(bytesAt(probe))),
  );
}

/** The sections of a file: what lies outside all that the script reads and all that belongs to a record. */
export function sectionsOf(own: SpaceUsage, kinds: PartKind[], unlisted: Range[]): Section[] {
  const { space, map, reads, unit } = own;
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
  // The records that an abridged trace leaves out have the same skipped bytes as the others.
  const [lead, trail] = (['lead', 'trail'] as const).map((side) => Math.max(0, ...kinds.map((kind) => kind[side])));
  const abridged = [...reads, ...map.segments]
    .filter(({ isAbridged }) => isAbridged)
    .map((range) => ({ ...range, start: range.start - lead, length: lead + range.length + trail }));
  const known: (Range & { statement: number; kind?: PartKind })[] = [
    ...reads,
    ...map.segments,
    ...extents,
    ...abridged,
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
      const padded = paddedEnd(own, start);
      const isPadded = padded < end && holdsOnlyFiller({ ...gap, length: padded - start }, map.filler(unit));
      const rest = isPadded ? { ...gap, start: padded, length: end - padded } : gap;
      const area = rest.start < dataStart ? 'front' : rest.start >= dataEnd ? 'back' : 'data';
      // One byte that is skipped in a header, or that ends the file and pads nothing, is a field whatever its value.
      const isAlone = area === 'front' ? end < LONGEST_SHORT_HEADER : end === space.size && rest.start >= padded;
      const isField =
        rest.length === 1 &&
        isAlone &&
        bytesAt(rest)?.some((byte) => byte !== 0 && byte !== 0xff && byte !== map.filler(unit));
      if (isField || !holdsOnlyFiller(rest, map.filler(unit)))
        sections.push({ ...rest, area, statement: (previous ?? next)?.statement ?? 0 });
    }
    if (next && endOf(next) >= start) [start, previous] = [endOf(next), next];
  }
  return sections.sort(byStart);
}

/** A section without the runs of zeros at its ends. */
export function withoutPadding(section: Range): Range {
  const { space, keys, start, length } = section;
  const reach = Math.min(length, LONGEST_PADDING);
  const [head, tail] = [start, endOf(section) - reach].map(
    (at) => bytesAt({ space, keys, start: at, length: reach }) as Uint8Array,
  );
  const [lead, trail] = [head.findIndex(Boolean), reach - 1 - tail.findLastIndex(Boolean)].map((zeros) =>
    zeros < 4 || zeros === reach ? 0 : zeros,
  );
  return { space, keys, start: start + lead, length: length - lead - trail };
}

/** Finds the section that holds an offset. */
export function sectionFinder(sections: Section[]): (offset: number) => Section | undefined {
  const starts = sections.map(({ start }) => start);
  return (offset) => {
    const section = sections[lastAtOrBelow(starts, offset)];
    return section && offset < endOf(section) ? section : undefined;
  };
}
