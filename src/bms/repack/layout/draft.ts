import { type Int, narrow } from '../../language/values.js';
import { scramble } from '../../runtime/scrambling.js';
import type { DestinationEdit, NewChunk, Stored } from '../content/edits.js';
import { Solver } from '../solve/solver.js';
import type { Field, Position } from '../trace/numbers.js';
import { type AddressSpace, listIn, type Segment, type Trace } from '../trace/trace.js';
import type { FileMap } from './file-map.js';
import type { NewLayout } from './new-layout.js';

/** One try at the new archive: where everything goes, and the fields that say so. */
export class Draft {
  readonly trace: Trace;
  readonly maps: ReadonlyMap<AddressSpace, FileMap>;
  /** Only for the spaces that have something to place. */
  readonly layouts: ReadonlyMap<AddressSpace, NewLayout>;
  readonly edits: readonly DestinationEdit[];
  readonly solver: Solver;
  /** By the order of the old segment, which one that was joined from several shares with the first of them. */
  private readonly replaced = new Map<number, Segment | undefined>();
  private readonly addedAfter = new Map<Segment, NewChunk[]>();

  constructor(trace: Trace, maps: Draft['maps'], layouts: Draft['layouts'], edits: readonly DestinationEdit[]) {
    this.trace = trace;
    this.maps = maps;
    this.layouts = layouts;
    this.edits = edits;
    this.solver = new Solver(trace, this);
    for (const { dropped, stored, added } of edits) {
      for (const { order } of dropped) this.replaced.set(order, undefined);
      for (const segment of stored.keys()) this.replaced.set(segment.order, segment);
      for (const chunk of added) listIn(this.addedAfter, chunk.model).push(chunk);
    }
  }

  /** Where the byte at an old offset now lies. */
  at(space: AddressSpace, offset: number): number {
    return this.layouts.get(space)?.at(offset) ?? offset;
  }

  /** Where what ended at an old offset now ends. */
  after(space: AddressSpace, offset: number): number {
    return this.layouts.get(space)?.after(offset) ?? offset;
  }

  /** Where what started at an old offset now starts. In the padding behind a table, that is the table's end. */
  startOf(space: AddressSpace, offset: number): number {
    const endsTable = !this.layouts.get(space)?.blockAt(offset) && !this.maps.get(space)?.data.overlaps(offset - 1, 1);
    return endsTable ? this.after(space, offset) : this.at(space, offset);
  }

  sizeOf(space: AddressSpace): number {
    return this.layouts.get(space)?.source.size ?? space.size;
  }

  offsetOf(segment: Segment): number {
    return this.layouts.get(segment.space)?.spots.get(segment)?.offset ?? segment.start;
  }

  /** Where the data that these segments held now lies. */
  storedRanges(segments: readonly Segment[]): { start: number; length: number }[] {
    return segments.flatMap((old) => {
      const layout = this.layouts.get(old.space);
      const segment = this.replaced.has(old.order) ? this.replaced.get(old.order) : old;
      const own = segment
        ? [{ start: this.offsetOf(segment), length: this.storedOf(segment)?.bytes.size ?? segment.length }]
        : [];
      const added = this.addedAfter.get(old)?.flatMap((chunk) => layout?.newData.get(chunk)?.spot ?? []) ?? [];
      return [...own, ...added.map(({ offset, length }) => ({ start: offset, length }))];
    });
  }

  storedOf(segment: Segment): Stored | undefined {
    return this.layouts.get(segment.space)?.stored.get(segment);
  }

  positionOf({ space, offset, side }: Position): number {
    if (side === 'end' && offset === space.size) return this.sizeOf(space);
    return side === 'at' ? this.at(space, offset) : this.after(space, offset);
  }

  valueInNewContent({ read, layout, little, int }: Field): Int | undefined {
    const block = this.layouts.get(read.space)?.blockAt(read.start);
    if (!block?.content || !this.maps.get(read.space)?.data.overlaps(read.start, 1)) return undefined;
    const at = read.start - block.start;
    if (!block.content.has(at, read.length) || !layout.width) return int;
    const stored = scramble(
      block.keys ?? [],
      'encrypt',
      new Uint8Array(block.content.read(at, read.length)),
      read.start,
    );
    const bytes = scramble(read.keys ?? [], 'decrypt', stored, read.start).values();
    return narrow(
      layout.decode(() => bytes.next().value as number, little),
      this.trace.bits,
    );
  }
}
