import type { Block, FileMap } from '../layout/file-map.js';
import type { FixedParts } from '../layout/new-layout.js';
import { Refusal } from '../refusal.js';
import { type AddressSpace, endOf, type Range } from '../trace/trace.js';
import type { Analysis } from './analysis.js';
import type { ArchiveState, Rebase } from './state.js';
import { extentOf, isFiller, type Part } from './survey/parts.js';
import { bytesAt } from './survey/slots.js';
import type { SpaceUsage } from './survey/usage.js';

/** Kinds of block that no statement has. */
const TRAILER_KIND = -1_000_000;
const SECTION_KIND = -2_000_000;

/** Fewer zeros may be an end marker, and a size is a multiple of a smaller unit too often by chance. */
const SHORTEST_END_PADDING = 16;
const SMALLEST_END_UNIT = 256;
const LARGEST_END_UNIT = 2 ** 20;

/** The skipped bytes of an entry's record that lie right before and right after its data, and must stay with it. */
function attachedTo(part: Part): { header: number; trailer: number } {
  const segments = part.record.segments.filter(({ start }) => start >= part.start && start <= endOf(part));
  if (segments.length === 0) return { header: 0, trailer: 0 };
  const extent = extentOf(part);
  const isBlank = (start: number, length: number): boolean => isFiller(bytesAt({ ...extent, start, length }));
  const [start, end] = [segments[0].start, endOf(segments[segments.length - 1])];
  return {
    header:
      start > part.start || !isBlank(extent.start, start - extent.start) || part.kind.hasMore
        ? Math.max(start - extent.start, 1)
        : 0,
    trailer: end < endOf(part) || !isBlank(end, endOf(extent) - end) ? endOf(extent) - end : 0,
  };
}

const dataParts = ({ partKinds }: Analysis): Part[] =>
  partKinds.flatMap(({ parts }) => parts.filter(({ hasData }) => hasData));

export function hasEntryHeaders(analysis: Analysis): boolean {
  return dataParts(analysis)
    .slice(0, 4)
    .some((part) => !part.kind.hasMore && attachedTo(part).header > 0);
}

/** Finds filler at a file's end that the alignment of its entries does not account for. */
function endPaddingOf({ sections, partKinds }: Analysis, map: FileMap, alignment: number): FixedParts['endPadding'] {
  const { space } = map;
  const lastParts = partKinds.map(({ parts }) => extentOf(parts[parts.length - 1]));
  const end = [...map.blocks, ...sections.keys(), ...lastParts].reduce(
    (last, range) => (range.space === space ? Math.max(last, endOf(range)) : last),
    0,
  );
  const length = space.size - end;
  const unit = Math.min(space.size & -space.size, LARGEST_END_UNIT);
  if (length < SHORTEST_END_PADDING || length >= unit || unit < SMALLEST_END_UNIT || length < alignment)
    return undefined;
  return { length, unit, filler: space.content.read(end, 1)[0] };
}

/** What laying out a space must know beyond the script's own reads. `space` is the analysed one. */
export function fixedPartsOf(analysis: Analysis, rebase: Rebase, space: AddressSpace): FixedParts {
  const { unit, base, map, touched } = analysis.usage.spaces.get(space) ?? { unit: 1, base: 0 };
  const current = ({ start, length, keys }: Range): Range => ({
    space: rebase.space(space),
    start: rebase.byte(space, start),
    length,
    keys,
  });
  const dataKind = map?.blocks.find(({ segment }) => segment?.destination.entry)?.kind ?? SECTION_KIND;
  const parts: FixedParts = { blocks: [], fixedEnd: 0, endPadding: map && endPaddingOf(analysis, map, unit) };
  for (const [index, [section, mobility]] of [...analysis.sections].entries()) {
    if (section.space !== space) continue;
    const isFixed = mobility.startsWith('fixed');
    const kind = section.isUnlistedEntry ? dataKind : SECTION_KIND - index;
    const block: Block = { ...current(section), kind, isUnlisted: section.isUnlistedEntry };
    const isTable = analysis.tables.some((table) => table.section === section);
    if (isTable) block.length = rebase.end(space, endOf(section)) - rebase.start(space, section.start);
    if (isTable) block.start = rebase.start(space, section.start);
    // What starts inside the padding is left to move with it.
    if (isFixed || (section.start - base) % unit === 0) parts.blocks.push(block);
    if (isFixed || section.isUnlistedEntry) parts.fixedEnd = Math.max(parts.fixedEnd, endOf(block));
    if (mobility === 'fixed-and-footer') parts.repeatedTail = block;
  }
  // In an aligned file, a trailer would otherwise pass for padding.
  const own = unit > 1 ? dataParts(analysis).find((part) => part.space === space && part.length > 0) : undefined;
  const length = own && !touched?.overlaps(endOf(extentOf(own)) - 1, 1) ? attachedTo(own).trailer : 0;
  for (const { segments } of length > 0 ? rebase.entries : []) {
    const last = segments.at(-1);
    if (last?.space === rebase.space(space) && last.space.content.has(endOf(last), length))
      parts.blocks.push({ space: last.space, keys: last.keys, start: endOf(last), length, kind: TRAILER_KIND });
  }
  return parts;
}

/** Why a layout is unsafe for the bytes that the script does not account for, if it is. */
export function checkUnaccounted(analysis: Analysis, state: ArchiveState): Refusal | undefined {
  const refuse = (reason: string, statement: number): Refusal =>
    new Refusal(reason, statement, { yieldsToForce: true });
  for (const [{ space, start, length, statement }, mobility] of analysis.sections) {
    const bytes = `the ${length} bytes at offset ${start}, which the script does not read,`;
    if (mobility.startsWith('fixed') && state.byte(space, start) !== start)
      return refuse(`${bytes} would have to move, and something may point to them`, statement);
    if (mobility === 'footer' && state.end(space, start + length) !== state.sizeOf(space))
      return refuse(`${bytes} would no longer end the file`, statement);
  }
  const edited = new Map(
    state.entries.flatMap((each) => (each.newContent ? [[each.entry.origin, each] as const] : [])),
  );
  for (const part of dataParts(analysis)) {
    const now = edited.get(part.record);
    if (now?.entry.segments.length !== 1) continue;
    const [{ header, trailer }, [segment]] = [attachedTo(part), part.record.segments];
    const { touched } = analysis.usage.spaces.get(part.space) as SpaceUsage;
    const strays = (offset: number, expected: number): boolean =>
      !touched.overlaps(offset, 1) && state.byte(part.space, offset, now.entry) !== expected;
    if ((header && strays(segment.start - 1, now.offset - 1)) || (trailer && strays(endOf(segment), now.end)))
      return refuse(
        `the bytes that the script skips next to "${now.entry.name}" would be parted from it`,
        segment.statement,
      );
  }
  for (const { section, entry: before } of analysis.strayRows) {
    const now = state.entries.find(({ entry }) => entry.origin === before.entry.origin && !entry.isAdded);
    if (now?.offset !== before.offset || now.storedSize !== before.storedSize || now.newContent)
      return refuse(
        `the bytes at offset ${section.start}, which the script does not read, also describe "${before.entry.name}"`,
        section.statement,
      );
  }
  return undefined;
}
