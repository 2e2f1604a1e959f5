import { Layout, type Spot } from '../../../archive/layout.js';
import { alignUp, JoinedSource, lastAtOrBelow, MemorySource, type Source } from '../../../io/index.js';
import type { DestinationEdit, NewChunk, Stored } from '../content/edits.js';
import { padded, unscrambled } from '../content/encoder.js';
import { RangeSet } from '../trace/range-set.js';
import { endOf, type Range, type Segment } from '../trace/trace.js';
import type { Alignment, Arrangement } from './arrangement.js';
import { type Block, type FileMap, isEntry } from './file-map.js';

/** A block and where it went. `content` is there if its bytes were replaced. */
export interface Placed extends Range {
  spot: Spot;
  content?: Source;
}

/** What is to change in a space. */
export interface LayoutRequest {
  edits: readonly DestinationEdit[];
  /** Variable-length fields whose length changes, with the new length. */
  resized: ReadonlyMap<Range, number>;
  /** The least room for a segment whose size depends on where things lie. */
  room: ReadonlyMap<Segment, number>;
  alignment?: Alignment;
  /** Coarser alignments of single blocks, by their old offsets. */
  ownUnits?: ReadonlyMap<number, number> | undefined;
  method: Arrangement['method'];
  keepsGaps: boolean;
  fixed?: FixedParts | undefined;
}

/** What a space holds besides what the script reads. */
export interface FixedParts {
  blocks: Block[];
  /** The end of the last bytes that must not move. */
  fixedEnd: number;
  /** Bytes at the file's end that stay where they are, and are repeated behind whatever is appended. */
  repeatedTail?: Range;
  /** The filler that ends the file, and makes its size a multiple of `unit`. */
  endPadding?: { length: number; unit: number; filler: number } | undefined;
}

/** The zeros after a table that are taken for room that an earlier update left. */
const SLACK_BYTES = 64;

/** The last zeros before other bytes in a gap may be the start of those bytes. */
const DOUBTFUL_ZEROS = 16;

/** The new layout of one space, with the old fields still in it. */
export class NewLayout {
  readonly map: FileMap;
  readonly source: Source;
  readonly placed: Placed[] = [];
  readonly spots = new Map<Segment, Spot>();
  readonly stored = new Map<Segment, Stored>();
  /** The tables that keep their size. Each is written over the old one afterwards, as other things may share its bytes. */
  readonly overwritten = new Set<Segment>();
  readonly newData = new Map<NewChunk, Placed>();
  readonly newRecords = new Map<NewChunk, Placed>();
  /** Where the first change of size is. */
  editedAt?: number;
  private readonly blocks: Layout;
  private readonly request: LayoutRequest;
  /** Where an entry goes that has no place of its own. */
  private readonly appendAt: number;
  private readonly unpaddedSize: number;
  private keptData?: RangeSet;
  private readonly anchors: Placed[];
  private readonly starts: number[];
  /** The end of what was inserted at an old offset as part of what came before it. */
  private readonly extensions = new Map<number, Spot>();

  constructor(map: FileMap, request: LayoutRequest) {
    const { space } = map;
    this.map = map;
    this.request = request;
    this.blocks = new Layout(space.content, request.alignment?.base);
    const dataEnd = map.blocks.reduce((end, block) => (isEntry(block) ? Math.max(end, endOf(block)) : end), 0);
    this.appendAt = {
      shift: map.dataEnd,
      'append-to-data': Math.max(dataEnd || map.dataEnd, request.fixed?.fixedEnd ?? 0),
      'append-to-file': space.size,
    }[request.method];
    const dropped = new Set(request.edits.flatMap((edit) => [...edit.dropped]));
    for (const edit of request.edits) {
      for (const [segment, stored] of edit.stored) if (segment.space === space) this.stored.set(segment, stored);
      for (const chunk of edit.added) this.add(chunk);
    }
    const cuts = new Map<Range, number>([
      ...request.resized,
      ...request.edits.flatMap((edit) => edit.droppedRecords.map((range) => [range, 0] as const)),
    ]);
    const ownCuts = [...cuts]
      .filter(([range]) => range.space === space && range.length > 0)
      .sort(([a], [b]) => a.start - b.start);
    const breaks = [...this.extensions.keys(), ...ownCuts.flatMap(([range]) => [range.start, endOf(range)])].sort(
      (a, b) => a - b,
    );
    const lengths = new Map(ownCuts.map(([{ start }, length]) => [start, length]));
    const joined = new Map([...this.stored.keys()].map((segment) => [segment.order, segment]));
    for (const [index, block] of map.blocks.entries()) {
      const { segment } = block;
      const standIn = segment && (joined.get(segment.order) ?? (dropped.has(segment) ? undefined : segment));
      if (standIn) this.placeSegment(standIn, this.unitOf(block), map.blocks[index + 1]);
      else if (segment) this.put(block, new MemorySource(new Uint8Array()), 1);
      else this.placeRun(block, breaks, lengths);
    }
    const unit = request.alignment?.unit ?? 1;
    const appended = [...this.stored].filter(([segment]) => !this.spots.has(segment));
    for (const [segment, { bytes }] of appended) this.insert(segment, bytes, this.appendAt, unit);
    const tail = request.fixed?.repeatedTail;
    if (tail && appended.length > 0 && this.appendAt === space.size)
      this.blocks.insert(space.size, space.content.slice(tail.start, tail.length));
    const last = map.blocks.at(-1);
    if (last?.segment || last?.isUnlisted) this.blocks.keepEndAligned(unit);
    const settled = this.blocks.settle();
    this.unpaddedSize = settled.size;
    this.source = this.withEndPadding(settled);
    // Where a replaced segment shared its bytes with a kept one, the old offsets mean the kept one.
    this.anchors = this.placed
      .filter(({ length, spot }) => length > 0 || spot.length > 0)
      .sort(
        (a, b) =>
          a.start - b.start || Math.sign(a.length) - Math.sign(b.length) || Number(!a.content) - Number(!b.content),
      );
    this.starts = this.anchors.map(({ start }) => start);
  }

  private unitOf({ kind, start }: Block): number {
    const { alignment, ownUnits } = this.request;
    return Math.max(ownUnits?.get(start) ?? 1, alignment?.kinds.has(kind) ? alignment.unit : 1);
  }

  private put(range: Range, content: Source | undefined, unit: number): Placed {
    const { space, start, length, keys } = range;
    const spot = content ? this.blocks.replace(start, length, content, unit) : this.blocks.keep(start, length, unit);
    if (content && content.size !== length) this.editedAt = Math.min(this.editedAt ?? start, start);
    this.placed.push({ space, start, length, keys, spot, content });
    return this.placed[this.placed.length - 1];
  }

  private insert(segment: Segment, content: Source, start: number, unit: number): void {
    const spot = this.blocks.insert(start, content, content.size > 0 ? unit : 1);
    this.editedAt ??= start;
    this.placed.push({ ...segment, start, length: 0, spot, content });
    this.spots.set(segment, spot);
  }

  private add(chunk: NewChunk): void {
    const { model, record, recordAt, dataAt, bytes } = chunk;
    const { space } = this.map;
    const extend = (range: Range, start: number, content: Source): Placed => {
      const placed = this.put({ space, start, length: 0, keys: range.keys }, content, 1);
      this.extensions.set(start, placed.spot);
      return placed;
    };
    if (!recordAt && model.space === space)
      this.newRecords.set(chunk, extend(record, dataAt, new MemorySource(unscrambled(record))));
    // A list that ends where the data starts comes first, whole.
    if (recordAt?.space === space && !this.newRecords.has(chunk)) {
      for (const each of this.request.edits.find(({ added }) => added.includes(chunk))?.added ?? []) {
        this.newRecords.set(each, extend(record, recordAt.offset, new MemorySource(unscrambled(record))));
      }
    }
    if (model.space === space) this.newData.set(chunk, extend(model, dataAt, bytes));
  }

  private placeSegment(segment: Segment, unit: number, next: Block | undefined): void {
    const bytes = this.stored.get(segment)?.bytes;
    const { method, room } = this.request;
    const moves = method === 'shift';
    const isTable = segment.destination.space !== undefined;
    const isLast =
      method === 'append-to-data' ? endOf(segment) >= this.appendAt : endOf(segment) >= this.map.dataEnd && !next;
    if (!bytes || (isTable && bytes.size === segment.length && !room.has(segment))) {
      if (bytes) this.overwritten.add(segment);
      this.spots.set(segment, this.put(segment, undefined, unit).spot);
      return;
    }
    const length = segment.length + (isTable && segment.codec && next ? this.slackAfter(segment, next) : 0);
    const spare = moves && !room.has(segment) ? this.zerosBeforeData(endOf(segment), next) : undefined;
    const repadded = moves && !isTable && unit > 1 ? this.withNewFiller(segment, bytes, next) : undefined;
    if (repadded) {
      this.spots.set(segment, this.put({ ...segment, length: repadded.length }, repadded.content, unit).spot);
    } else if (spare !== undefined) {
      // All that follows moves by whole units, so that the gap needs no change.
      const whole =
        segment.length + spare + alignUp(bytes.size - segment.length - spare, this.request.alignment?.unit ?? 1);
      this.spots.set(
        segment,
        this.put({ ...segment, length: segment.length + spare }, padded(bytes, whole), unit).spot,
      );
    } else if (moves || isLast || (bytes.size <= length && !this.isShared(segment))) {
      const least = moves || isLast ? (room.get(segment) ?? 0) : length;
      this.spots.set(segment, this.put({ ...segment, length }, padded(bytes, least), unit).spot);
    } else this.put(segment, this.isShared(segment) ? undefined : padded(bytes.slice(0, 0), segment.length), unit);
  }

  /** Padding that is not zeros is made anew with the same byte. `length` is the old segment's, with its padding. */
  private withNewFiller(
    segment: Segment,
    bytes: Source,
    next?: Block,
  ): { length: number; content: Source } | undefined {
    const unit = this.request.alignment?.unit ?? 1;
    const filler = this.map.filler(unit);
    const gap = (next?.start ?? segment.space.size) - endOf(segment);
    if (filler === 0 || gap < 0 || gap >= unit || (!next && segment.space.size % unit !== 0)) return undefined;
    if (segment.space.content.read(endOf(segment), gap).some((byte) => byte !== filler)) return undefined;
    const length = segment.length + gap;
    const padding = new Uint8Array((((length - bytes.size) % unit) + unit) % unit).fill(filler);
    return { length, content: new JoinedSource(bytes.name, [bytes, padding]) };
  }

  /** A file that is filled up to a round size gets as much filler as makes it round again. */
  private withEndPadding(source: Source): Source {
    const { endPadding } = this.request.fixed ?? {};
    if (!endPadding || this.request.method === 'append-to-file') return source;
    const end = this.placed.reduce((last, { spot }) => Math.max(last, spot.offset + spot.length), 0);
    const kept = Math.max(end, source.size - endPadding.length);
    const padding = new Uint8Array(alignUp(kept, endPadding.unit) - kept).fill(endPadding.filler);
    return new JoinedSource(source.name, [source.slice(0, kept), padding]);
  }

  /** Whether an old segment's bytes serve something else too. If not, they are zeroed when it moves away. */
  private isShared({ start, length }: Segment): boolean {
    if (!this.keptData) {
      const starts = new Set<number>();
      const isKept = (segment: Segment): boolean =>
        !this.stored.has(segment) || (segment.length > 0 && starts.size === starts.add(segment.start).size);
      this.keptData = new RangeSet(this.map.segments.filter(isKept));
    }
    return this.keptData.overlaps(start, length);
  }

  /** How many zeros can be spared at `end`, if the padding there also holds bytes that must stay. */
  private zerosBeforeData(end: number, next: Block | undefined): number | undefined {
    const { alignment, keepsGaps } = this.request;
    const { space } = this.map;
    if (!alignment || !keepsGaps) return undefined;
    const stop = Math.min(next?.start ?? space.size, end + alignment.unit);
    const gap = space.content.read(end, Math.max(stop - end, 0));
    const padding = gap.subarray(0, alignUp(end - alignment.base, alignment.unit) + alignment.base - end);
    const isWhole = ((next?.start ?? space.size) - alignment.base) % alignment.unit === 0;
    if (
      padding.every((byte) => byte === 0 || (padding.length > 3 && byte === padding[0])) &&
      (isWhole || !gap.some(Boolean))
    )
      return undefined;
    return Math.max(gap.findIndex(Boolean) - DOUBTFUL_ZEROS, 0);
  }

  private slackAfter(segment: Segment, next: Block): number {
    const length = next.start - endOf(segment);
    return length > 0 && length <= SLACK_BYTES && !segment.space.content.read(endOf(segment), length).some(Boolean)
      ? length
      : 0;
  }

  /** A run of fields is kept, apart from those that go or change their length. */
  private placeRun(run: Block, breaks: number[], lengths: Map<number, number>): void {
    let start = run.start;
    for (let index = lastAtOrBelow(breaks, start) + 1; start < endOf(run); index++) {
      const end = Math.min(breaks[index] ?? Number.POSITIVE_INFINITY, endOf(run));
      const length = lengths.get(start);
      const content = length === undefined ? undefined : new MemorySource(new Uint8Array(length));
      if (end > start)
        this.put(
          { space: run.space, keys: run.keys, start, length: end - start },
          content,
          start === run.start ? this.unitOf(run) : 1,
        );
      start = end;
    }
  }

  /** The block that held an old offset, if any did. */
  blockAt(offset: number): Placed | undefined {
    const block = this.anchors[lastAtOrBelow(this.starts, offset)];
    return block && offset < endOf(block) ? block : undefined;
  }

  /** Where the byte at an old offset now lies. One in a gap keeps its distance from what follows. */
  at(offset: number): number {
    const index = lastAtOrBelow(this.starts, offset);
    const [block, next] = [this.anchors[index], this.anchors[index + 1]];
    if (block && offset < endOf(block)) return block.spot.offset + Math.min(offset - block.start, block.spot.length);
    if (!block && offset < (this.editedAt ?? Number.POSITIVE_INFINITY)) return offset;
    const before = next ? next.spot.offset - (next.start - offset) : this.unpaddedSize - (this.map.space.size - offset);
    return Math.max(before, block ? block.spot.offset + block.spot.length : 0);
  }

  /** Where what ended at an old offset now ends. */
  after(offset: number): number {
    const block = this.blockAt(offset - 1);
    const spot = this.extensions.get(offset) ?? (block && endOf(block) === offset ? block.spot : undefined);
    if (spot) return spot.offset + spot.length;
    // The padding that ended there may be gone.
    return block ? this.at(offset - 1) + 1 : Math.min(this.at(offset - 1) + 1, this.at(offset));
  }
}
