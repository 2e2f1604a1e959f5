import { alignUp, MemorySource, type Source } from '../../../io/index.js';
import type { Analysis } from '../fields/analysis.js';
import type { CurrentEntry } from '../fields/state.js';
import { extentOf, type Part, type PartKind } from '../fields/survey/parts.js';
import { bytesAt } from '../fields/survey/slots.js';
import type { SpaceUsage } from '../fields/survey/usage.js';
import { alignmentsOf } from '../layout/arrangement.js';
import { isEntry } from '../layout/file-map.js';
import { pathTo, Traced } from '../trace/numbers.js';
import { RangeSet } from '../trace/range-set.js';
import type { EntryRecord } from '../trace/records.js';
import { byStart, endOf, listIn, type Range } from '../trace/trace.js';
import { compareKeys, type Neighbour } from './ordering.js';
import type { PlannedEntry, RecordPlan } from './plan.js';
import { OffsetMap, Splicer } from './splicer.js';

/** New plain bytes for an old range. */
export interface Replacement extends Range {
  content: Source;
}

/** One way to carry a plan out. */
export interface SpliceStyle {
  /** Whether data is copied and dropped with its record. If not, a copy shares its model's, and a drop leaves zeros. */
  movesData: boolean;
  keepsAlignment: boolean;
}

/** The order of the things that happen at one old offset. */
const [AFTER_ROW, TABLE_END, DATA, DATA_END, PADDING, BEFORE_ROW, REPLACEMENT] = [0, 1, 2, 3, 4, 5, 6];
/** A run of zeros behind a table that is at least this long, and longer than the alignment, is room for more rows. */
const LEAST_RESERVE = 32;

interface Step {
  start: number;
  rank: number;
  /** Among equal ranks, the index of the entry. */
  sequence: number;
  /** How many old bytes before `start` and from `start` on it takes the place of. */
  before?: number;
  length?: number;
  run(map: OffsetMap): void;
}

/** A file with records added, dropped and renamed. Its counts and offsets are still the old ones. */
export class SplicedFile {
  readonly content: Source;
  readonly isChanged: boolean;
  /** The first old offset at which the size changes. */
  editedAt = Number.POSITIVE_INFINITY;
  private readonly own: SpaceUsage;
  private readonly out: Splicer;
  private readonly map = new OffsetMap();
  private readonly copies = new Map<CurrentEntry, { extent: Range; map: OffsetMap }[]>();
  private readonly dataExtents = new Map<EntryRecord, Range>();
  private readonly emptyData = new Map<EntryRecord, number>();
  private readonly starts = new Map<number, number>();
  private readonly ends = new Map<number, number>();
  /** For the first and the last part of each kind: from its known bytes out to its whole extent. */
  private readonly outward = { start: new Map<number, number>(), end: new Map<number, number>() };
  private readonly steps: Step[] = [];
  private readonly unit: number;
  /** The offset in the new file that the alignment counts from. */
  private base: number;
  private readonly alignedBlocks: number[];
  private readonly occupied: RangeSet;
  private readonly dataEnds: Set<number>;

  constructor(analysis: Analysis, own: SpaceUsage, plan: RecordPlan, replacements: Replacement[], style: SpliceStyle) {
    const { space, map } = own;
    this.own = own;
    this.out = new Splicer(space, keyedRanges(analysis, own));
    const [alignment] = style.keepsAlignment ? alignmentsOf(map, analysis.usage.trace) : [];
    this.unit = alignment?.unit ?? 1;
    this.base = own.base;
    const tables = analysis.tables.filter(({ isRegular, rows }) => isRegular && rows.space === space);
    const kinds = analysis.partKinds.filter(({ parts }) => parts[0].space === space);
    const blocks = map.blocks.flatMap(({ kind, start }) => (alignment?.kinds.has(kind) ? start : []));
    // The first entry's header is one block with what comes before it.
    const headers = kinds.flatMap(({ parts }) =>
      parts[0].hasData && parts.every(({ start }) => (start - own.base) % this.unit === 0) ? parts : [],
    );
    this.alignedBlocks = alignment
      ? [...new Set([...blocks, ...headers.map(({ start }) => start)])].sort((a, b) => a - b)
      : [];
    const sections = [...analysis.sections.keys()].filter((section) => section.space === space);
    const extents = kinds.flatMap(({ parts }) => parts.map(extentOf));
    this.occupied = new RangeSet([...map.blocks, ...extents, ...sections]);
    this.dataEnds = new Set(
      kinds.flatMap(({ parts }) =>
        parts.flatMap((part) => (part.hasData && part.length > 0 ? endOf(extentOf(part)) : [])),
      ),
    );
    const kept = plan.entries.filter(({ neighbour }) => !neighbour);
    const inUse = new RangeSet(
      [
        ...kept.flatMap(({ origin }) => origin.segments),
        ...analysis.archive.unlisted.flatMap(({ entry }) => entry.origin.unlistedData ?? []),
      ].filter((range) => range.space === space),
    );
    for (const kind of kinds) this.planKind(kind, plan, style, inUse, (entry) => entry.neighbour as Neighbour);
    for (const table of tables) {
      const kind: PartKind = { lead: 0, trail: 0, statement: table.statement, hasMore: false, parts: [] };
      kind.parts = analysis.usage.records.listed
        .flatMap((record) =>
          table.place(record) ? { ...(table.place(record) as Range), record, kind, hasData: false } : [],
        )
        .sort(byStart);
      this.planKind(
        kind,
        plan,
        style,
        inUse,
        (entry) => entry.neighbourIn?.get(table) ?? (entry.neighbour as Neighbour),
      );
    }
    for (const each of [...replacements, ...kept.flatMap(patchesOf)])
      if (each.space === space) this.steps.push(this.replacing(each));
    this.isChanged = this.editedAt <= space.size || this.steps.some(({ rank }) => rank === REPLACEMENT);
    if (this.isChanged) this.planAlignment(kinds, sections);
    this.carryOut(this.steps, 0, space.size, this.map);
    this.content = this.out.finish();
  }

  /** Where an old byte now lies: in an entry's own copy of it, if it has one. */
  byte(offset: number, entry?: CurrentEntry): number {
    const copy =
      entry && this.copies.get(entry)?.find(({ extent }) => extent.start <= offset && offset < endOf(extent));
    return (copy?.map ?? this.map).at(offset);
  }

  /** Where an entry's data starts, which for an empty one is no byte's offset. */
  dataStart(segment: Range, record: EntryRecord | undefined, entry?: CurrentEntry): number {
    if (segment.length > 0) return this.byte(segment.start, entry);
    const copy =
      entry &&
      this.copies.get(entry)?.findLast(({ extent }) => extent.start <= segment.start && segment.start <= endOf(extent));
    const own = record && this.dataExtents.get(record);
    if (copy) return copy.map.at(segment.start);
    if (own?.length) return segment.start > own.start ? this.byte(segment.start - 1) + 1 : this.byte(segment.start);
    return (record && this.emptyData.get(record)) ?? this.start(segment.start);
  }

  start(offset: number): number {
    const from = this.outward.start.get(offset) ?? offset;
    return (this.starts.get(from) ?? this.map.at(from)) + offset - from;
  }

  end(offset: number): number {
    const to = this.outward.end.get(offset) ?? offset;
    return (this.ends.get(to) ?? this.map.at(to)) + offset - to;
  }

  private planKind(
    kind: PartKind,
    { entries, dropped }: RecordPlan,
    style: SpliceStyle,
    inUse: RangeSet,
    neighbourOf: (entry: PlannedEntry) => Neighbour,
  ): void {
    const { parts } = kind;
    const [first, last] = [parts[0], parts[parts.length - 1]];
    this.outward.start.set(first.start, extentOf(first).start);
    this.outward.end.set(endOf(last), endOf(extentOf(last)));
    for (const edge of [extentOf(first).start, endOf(extentOf(last))]) this.mark(edge, false);
    const byRecord = new Map<EntryRecord, Part[]>();
    for (const part of parts) listIn(byRecord, part.record).push(part);
    for (const part of first.hasData ? parts : []) this.dataExtents.set(part.record, extentOf(part));
    const isBareData = ({ hasData, record, start, length }: Part): boolean =>
      hasData &&
      !record.reads.some((read) => read.space === this.own.space && read.start >= start && read.start < start + length);
    const stays = !style.movesData && isBareData(first);
    const copies = entries
      .map((entry, sequence) => ({ entry, sequence }))
      .filter(({ entry }) => entry.neighbour && !stays);
    if (!first.hasData)
      for (const [sequence, copy] of copies
        .sort((a, b) => compareKeys(neighbourOf(a.entry), neighbourOf(b.entry)))
        .entries())
        copy.sequence = sequence;
    for (const { entry, sequence } of copies) {
      const { record, side } = neighbourOf(entry);
      const beside = byRecord.get(record)?.at(side === 'after' ? -1 : 0);
      const start = beside && side === 'before' ? extentOf(beside).start : endOf(extentOf(beside ?? last));
      const rank = first.hasData ? DATA : beside && side === 'before' ? BEFORE_ROW : AFTER_ROW;
      this.mark(start);
      for (const part of byRecord.get(entry.origin) ?? [])
        this.steps.push({ start, rank, sequence, run: () => this.copyPart(part, entry, start) });
    }
    const moved = new Set(entries.flatMap(({ isRenamed, origin }) => (isRenamed ? origin : [])));
    for (const part of [...dropped].flatMap((record) => byRecord.get(record) ?? [])) {
      const extent = extentOf(part);
      if (part.hasData && inUse.overlaps(part.start, part.length)) continue;
      if (stays && !moved.has(part.record))
        this.steps.push({ ...extent, rank: REPLACEMENT, sequence: 0, run: (map) => this.blank(extent, map) });
      if (stays || extent.length === 0) continue;
      const padding = part.hasData ? this.paddingAfter(endOf(extent)) : 0;
      this.mark(extent.start);
      this.steps.push({
        ...extent,
        rank: REPLACEMENT,
        sequence: 0,
        run: (map) => map.add(extent.start, this.out.size, 0),
      });
      if (padding > 0)
        this.steps.push({
          start: endOf(extent),
          length: padding,
          rank: REPLACEMENT,
          sequence: 0,
          run: (map) => map.add(endOf(extent), this.out.size, 0),
        });
    }
    for (const [sequence, { origin, neighbour }] of entries.entries()) {
      const empty = neighbour && !stays ? undefined : byRecord.get(origin)?.find((part) => extentOf(part).length === 0);
      if (empty)
        this.steps.push({
          start: empty.start,
          rank: DATA,
          sequence,
          run: () => this.emptyData.set(origin, this.alignTo(empty.start, empty.start)),
        });
    }
  }

  /** Notes where the areas that end and start at an offset now do. */
  private mark(start: number, isEdit = true): void {
    if (isEdit) this.editedAt = Math.min(this.editedAt, start);
    const ends = (): unknown => this.ends.set(start, this.out.size);
    this.steps.push({ start, rank: this.dataEnds.has(start) ? DATA_END : TABLE_END, sequence: 0, run: ends });
    this.steps.push({
      start,
      rank: PADDING,
      sequence: 1,
      run: () => this.starts.has(start) || this.starts.set(start, this.out.size),
    });
  }

  private copyPart(part: Part, entry: PlannedEntry, at: number): void {
    const extent = extentOf(part);
    const map = new OffsetMap();
    const [aligned, ...inner] = part.hasData
      ? this.alignedBlocks.filter(
          (start) => start >= extent.start && start <= endOf(part) && (start < endOf(part) || part.length === 0),
        )
      : [];
    const steps = patchesOf(entry).flatMap((patch) =>
      patch.space === extent.space && patch.start >= extent.start && patch.start < endOf(extent)
        ? this.replacing(patch)
        : [],
    );
    if (aligned !== undefined && this.isLeading(extent.start, aligned)) this.alignTo(extent.start, aligned);
    else if (aligned !== undefined) inner.unshift(aligned);
    if (part.hasData && !this.dataEnds.has(at) && !this.starts.has(at)) this.starts.set(at, this.out.size);
    this.carryOut([...steps, ...inner.map((start) => this.padding(start, start))], extent.start, endOf(extent), map);
    listIn(this.copies, entry).push({ extent, map });
  }

  /** Whether only skipped bytes lie between the start of a part and a block in it. */
  private isLeading(start: number, block: number): boolean {
    return this.own.touched.freeAfter(start, block) === block - start;
  }

  private planAlignment(kinds: PartKind[], sections: Range[]): void {
    const { space, base } = this.own;
    const data = kinds.flatMap(({ parts }) => parts.filter(({ hasData }) => hasData).map(extentOf)).sort(byStart);
    const rows = new RangeSet(kinds.flatMap(({ parts }) => (parts[0].hasData ? [] : parts.slice(1).map(extentOf))));
    const firstData = data.find(({ length }) => length > 0)?.start;
    const reserve = firstData === undefined ? 0 : this.fillerBefore(firstData, firstData);
    const hasReserve = firstData !== undefined && reserve >= Math.max(this.unit, LEAST_RESERVE);
    // Where offsets count from the first entry, so does their alignment, wherever that entry comes to lie.
    const { offset = 0 } = this.own.map.blocks.find(isEntry)?.segment ?? {};
    const isRelative =
      base !== 0 && pathTo(offset, ({ int, read }) => int === 0 && read.turn !== undefined) !== undefined;
    if (isRelative && firstData !== undefined) {
      const rebase = (): void => {
        this.base = this.out.size;
      };
      this.steps.push({ start: firstData, rank: TABLE_END, sequence: 2, run: rebase });
    }
    let index = 0;
    for (const block of new Set(
      [
        ...this.alignedBlocks,
        ...sections.flatMap(({ start }) =>
          this.unit > 1 && (start - base) % this.unit === 0 && start > (firstData ?? 0) ? start : [],
        ),
      ].sort((a, b) => a - b),
    )) {
      while (index < data.length && endOf(data[index]) <= block && data[index].start < block) index++;
      const start = data[index]?.start <= block && this.isLeading(data[index].start, block) ? data[index].start : block;
      if (!rows.overlaps(block, 1) && !((hasReserve || isRelative) && start === firstData))
        this.steps.push(this.padding(start, block));
    }
    if (
      this.unit > 1 &&
      (space.size - base) % this.unit === 0 &&
      data.some((extent) => endOf(extent) + this.paddingAfter(endOf(extent)) === space.size)
    )
      this.steps.push(this.padding(space.size, space.size));
    if (!hasReserve) return;
    // The table grows into the zeros behind it, and leaves some, which may be its end marker.
    const run = (): void => {
      const growth = this.out.size + LEAST_RESERVE / 2 - firstData;
      this.out.pad(firstData + (growth > 0 ? alignUp(growth, this.unit) : 0) - this.out.size);
      this.starts.set(firstData, this.out.size);
    };
    this.steps.push({ start: firstData, before: reserve, rank: TABLE_END, sequence: 1, run });
  }

  /** Makes the padding before `start` anew, so that the block at `block` is aligned. */
  private padding(start: number, block: number): Step {
    const gap = this.fillerBefore(start, this.unit - 1);
    const bytes = bytesAt({ space: this.own.space, start: start - gap, length: gap }) ?? new Uint8Array();
    // What is not filler behind an entry's data may be a field of that entry, and stays with it.
    const kept = this.dataEnds.has(start - gap) ? bytes.findLastIndex((byte) => byte !== bytes[gap - 1]) + 1 : 0;
    const before = gap - kept;
    const filler = before > 0 ? this.own.space.content.read(start - 1, 1)[0] : undefined;
    const run = (): void => void this.alignTo(start, block, filler);
    return { start, before, rank: PADDING, sequence: 0, run };
  }

  private alignTo(start: number, block: number, filler = this.own.map.filler(this.unit)): number {
    const position = this.out.size + block - start - this.base;
    if ((block - this.own.base) % this.unit === 0) this.out.pad(alignUp(position, this.unit) - position, filler);
    return this.out.size;
  }

  /** How many equal bytes that nothing uses lie right before an offset. */
  private fillerBefore(offset: number, most: number): number {
    const length = Math.min(this.occupied.freeBefore(offset), most, 2 ** 20);
    const bytes = bytesAt({ space: this.own.space, start: offset - length, length }) ?? new Uint8Array();
    return most < this.unit ? length : length - 1 - bytes.findLastIndex((byte) => byte !== 0);
  }

  private paddingAfter(offset: number): number {
    const length = this.occupied.freeAfter(offset, this.own.space.size);
    return length < this.unit ? length : 0;
  }

  private blank({ start, length }: Range, map: OffsetMap): void {
    map.add(start, this.out.size, length);
    this.out.pad(length);
  }

  private replacing({ start, length, content, keys }: Replacement): Step {
    if (content.size !== length) this.editedAt = Math.min(this.editedAt, start);
    const run = (map: OffsetMap): void => {
      map.add(start, this.out.size, content.size);
      this.out.write(content, start, keys);
    };
    return { start, length, rank: REPLACEMENT, sequence: 0, run };
  }

  private carryOut(steps: Step[], from: number, to: number, map: OffsetMap): void {
    const skipped = new Map<number, number>();
    for (const { start, before = 0 } of steps) skipped.set(start, Math.max(skipped.get(start) ?? 0, before));
    let done = from;
    for (const step of steps.sort((a, b) => a.start - b.start || a.rank - b.rank || a.sequence - b.sequence)) {
      const { start, length = 0, rank } = step;
      // A step inside a range that was dropped goes with it.
      if (start < done && (rank === REPLACEMENT || rank === PADDING)) continue;
      if (start > done) this.out.copy(done, Math.max(start - (skipped.get(start) as number), done), map);
      step.run(map);
      done = Math.max(done, start + length);
    }
    this.out.copy(done, to, map);
  }
}

function patchesOf({ patches }: PlannedEntry): Replacement[] {
  return patches.map((patch) => ({ ...patch, content: new MemorySource(patch.bytes) }));
}

/** The stretches under a key that runs through the file. One that starts afresh for each record moves with it. */
function keyedRanges({ usage: { trace, records } }: Analysis, { space, map }: SpaceUsage): Range[] {
  const ranges: Range[] = [];
  const isOwn = (anchor: unknown): boolean =>
    anchor instanceof Traced && trace.anchors.size >= records.listed.length && trace.anchors.size > 1;
  let previous: Range | undefined;
  for (const { start, length, keys } of map.blocks) {
    if (previous && previous.keys === keys)
      previous.length = Math.max(previous.length, start + length - previous.start);
    else {
      previous = { space, start, length, keys };
      if (keys && !keys.some((key) => isOwn(trace.anchors.get(key)))) ranges.push(previous);
    }
  }
  return ranges;
}
