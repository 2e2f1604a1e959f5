import type { Source } from '../../../io/index.js';
import { isBlank } from '../layout/file-map.js';
import { Refusal } from '../refusal.js';
import { type Operand, Position, pathTo, plain, Traced } from '../trace/numbers.js';
import {
  type Destination,
  endOf,
  type Loop,
  listIn,
  type Range,
  type Read,
  type Segment,
  type Trace,
} from '../trace/trace.js';
import type { ChunkMeasure, DestinationEdit } from './edits.js';
import type { Encoder } from './encoder.js';

/** A destination's chunks, which one run of a loop appended. A loop that made no turn has none. */
export interface Chunked {
  loop: Loop;
  chunks: Segment[];
}

const LEAST_CAPACITY = 256;

const MEASURES: Record<ChunkMeasure, (chunks: Segment[]) => number> = {
  count: (chunks) => chunks.length,
  size: (chunks) => chunks.reduce((sum, { decoded }) => sum + decoded, 0),
  storedSize: (chunks) => chunks.reduce((sum, { length }) => sum + length, 0),
  span: (chunks) => endOf(chunks[chunks.length - 1]) - Math.min(chunks[0].start, inlineStart(chunks[0])),
  end: (chunks) => endOf(chunks[chunks.length - 1]),
};

function sizeRead({ storedSize }: Segment): Traced['mainField'] {
  return storedSize instanceof Traced ? storedSize.mainField : undefined;
}

/** The fields that one turn of a loop read for a chunk. Undefined if its size belongs to the entry as a whole. */
export function recordOf(chunk: Segment): Read | undefined {
  const read = sizeRead(chunk)?.read;
  if (!read?.loop || read.index === undefined || read.loop === chunk.loop?.parent) return undefined;
  const { reads } = read.space;
  const { index } = read;
  const follows = (at: number): boolean =>
    reads[at]?.loop === read.loop &&
    reads[at - 1]?.loop === read.loop &&
    reads[at - 1].statement < reads[at].statement &&
    endOf(reads[at - 1]) === reads[at].start;
  let [first, last] = [index, index];
  while (follows(first)) first--;
  while (follows(last + 1)) last++;
  return { ...reads[first], length: endOf(reads[last]) - reads[first].start };
}

/** Where a chunk's record starts, if it lies right before the data. */
function inlineStart(chunk: Segment): number {
  const record = recordOf(chunk);
  return record?.space === chunk.space && endOf(record) === chunk.start ? record.start : chunk.start;
}

/** Knows how an archive's entries are cut into chunks, and cuts new content likewise. */
export class Chunker {
  private readonly trace: Trace;
  /** All chunked content, by the statement of its loop. The one with the most chunks comes first. */
  private readonly examples = new Map<number, Chunked[]>();
  private readonly byDestination = new Map<Destination, Chunked>();

  constructor(trace: Trace) {
    this.trace = trace;
    for (const destination of trace.destinations) {
      const loop = destination.parts.findLast((part) => part.loop?.destination === destination && recordOf(part))?.loop;
      if (!loop) continue;
      const chunked = { loop, chunks: destination.parts.filter((part) => part.loop === loop && !isBlank(part)) };
      this.byDestination.set(destination, chunked);
      listIn(this.examples, loop.statement).push(chunked);
    }
    for (const list of this.examples.values()) list.sort((a, b) => b.chunks.length - a.chunks.length);
  }

  chunksOf(destination: Destination): Chunked | undefined {
    const known = this.byDestination.get(destination);
    if (known || !destination.parts.every(isBlank)) return known;
    const { destinations, loops } = this.trace;
    const until = destinations[destinations.indexOf(destination) + 1]?.order ?? Number.POSITIVE_INFINITY;
    const loop = loops.find(
      ({ statement, order }) => order > destination.order && order <= until && this.examples.has(statement),
    );
    return loop && { loop, chunks: [] };
  }

  /**
   * The most that a chunk holds: what a full one does, or else the constant that Clog is given. Where neither shows,
   * it is the least power of two that the game is known to cope with.
   */
  private capacity({ chunks }: Chunked, example: Chunked): number {
    const [first, second] = (chunks.length > 1 ? chunks : example.chunks) as (Segment | undefined)[];
    if (first && second) return Math.max(first.decoded, second.decoded, 1);
    const size = first?.size;
    const isOwn =
      size === undefined ||
      (size instanceof Traced &&
        (size.mainField?.read.loop === sizeRead(first as Segment)?.read.loop || plain(size) === first?.decoded));
    if (!isOwn) return Math.max(Number(plain(size)), 1);
    const all = this.examples.get(example.loop.statement) as Chunked[];
    return (
      2 ** Math.ceil(Math.log2(all.reduce((most, each) => Math.max(most, each.chunks[0].decoded), LEAST_CAPACITY)))
    );
  }

  async cut(
    destination: Destination,
    chunked: Chunked,
    content: Source,
    edit: DestinationEdit,
    encoder: Encoder,
  ): Promise<void> {
    const { chunks } = chunked;
    const [example] = this.examples.get(chunked.loop.statement) as Chunked[];
    const capacity = Math.min(this.capacity(chunked, example), Math.max(content.size, 1));
    // Where the first chunk is what creates the file, an empty one has to stay.
    const count = Math.max(Math.ceil(content.size / capacity), destination.parts[0] === chunks[0] ? 1 : 0);
    const part = (index: number): Source =>
      content.slice(index * capacity, Math.min(capacity, content.size - index * capacity));
    const kept = chunks.slice(0, count);
    for (const [index, chunk] of kept.entries()) edit.stored.set(chunk, await encoder.encode(chunk, part(index)));
    for (const chunk of chunks.slice(count)) {
      edit.dropped.add(chunk);
      edit.droppedRecords.push(recordOf(chunk) ?? { ...chunk, length: 0 });
    }
    const loops = this.loopsOf(chunked, example);
    edit.chunks = { kept, size: content.size, bounds: this.boundsOf(loops, example) };
    if (count <= chunks.length) return;
    const models = (chunks.length > 0 ? chunks : example.chunks).filter(recordOf);
    const model = models.findLast(({ codec }) => codec) ?? models[models.length - 1];
    const place = {
      model,
      record: recordOf(model) as Read,
      ...this.placeAfter(destination, chunked, example, loops, edit),
    };
    for (let index = chunks.length; index < count; index++)
      edit.added.push({ ...place, ...(await encoder.encode(model, part(index))) });
  }

  /** The loop that takes the chunks and the one that reads their records, which may be the same. */
  private loopsOf({ loop, chunks }: Chunked, example: Chunked): (Loop | undefined)[] {
    if (chunks.length > 0) return [loop, sizeRead(chunks[0])?.read.loop];
    const statement = sizeRead(example.chunks[0])?.read.loop?.statement;
    return [loop, this.trace.loops.findLast((each) => each.statement === statement && each.order <= loop.order)];
  }

  /** What each number in the loops' tests stands for, judged by the example. */
  private boundsOf(loops: (Loop | undefined)[], example: Chunked): [Operand, ChunkMeasure][] {
    const measures = Object.keys(MEASURES) as ChunkMeasure[];
    const found: [Operand, ChunkMeasure][] = [];
    for (const [index, model] of this.loopsOf(example, example).entries()) {
      for (const [side, bound] of (loops[index]?.bounds ?? []).entries()) {
        const shown = model?.bounds[side];
        if (
          !(bound instanceof Traced && shown instanceof Traced) ||
          (side === 1 && loops[index]?.bounds[0] instanceof Traced)
        )
          continue;
        const value = Number(shown.int);
        const exact = measures.find((name) => MEASURES[name](example.chunks) === value);
        const measure = exact ?? (isLastChunkShort(example, value) ? 'size' : undefined);
        // A count that a division gives comes from the size.
        const path = measure === 'count' ? pathTo(bound, () => true) : undefined;
        if (path?.steps.some(({ node }) => ['/', '>>'].includes(node.operator.name)))
          found.unshift([path.field, 'size']);
        if (measure) found.push([bound, measure]);
      }
    }
    return found;
  }

  private placeAfter(
    destination: Destination,
    { chunks, loop }: Chunked,
    example: Chunked,
    loops: (Loop | undefined)[],
    edit: DestinationEdit,
  ): Pick<DestinationEdit['added'][0], 'recordAt' | 'dataAt'> {
    const last = (chunks.length > 0 ? chunks : example.chunks).findLast(recordOf) as Segment;
    const record = recordOf(last) as Range;
    // A list of one record also ends where its data starts: then only an offset from SavePos shows a header.
    const sample = example.chunks[example.chunks.length - 1];
    const isInline =
      inlineStart(sample) < sample.start && (example.chunks.length > 1 || sample.offset instanceof Position);
    if (chunks.length > 0)
      return {
        recordAt: isInline ? undefined : { space: record.space, offset: endOf(record) },
        dataAt: endOf(chunks[chunks.length - 1]),
      };
    const nextTurn = loops[1]?.nextTurn;
    const isAdjacent = isInline || (record.space === last.space && endOf(record) === example.chunks[0].start);
    const offset = isAdjacent ? undefined : loop.nextTurn?.offset;
    if (!nextTurn || !edit.chunks)
      throw new Refusal('it has no chunks, and the place for their list cannot be told', loop.statement, {
        destination,
      });
    edit.chunks.origin = { position: nextTurn.position, offset };
    const at = (operand: Operand): number =>
      this.trace.bits === 32 ? Number(plain(operand)) >>> 0 : Number(plain(operand));
    const dataAt = isAdjacent ? at(nextTurn.position) : offset === undefined ? last.space.size : at(offset);
    return { recordAt: isInline ? undefined : { space: nextTurn.space, offset: at(nextTurn.position) }, dataAt };
  }
}

/** Whether `total` is the content's size, where Clog is given a full chunk's size for the last chunk too. */
function isLastChunkShort({ chunks }: Chunked, total: number): boolean {
  const full = MEASURES.size(chunks);
  return (
    total < full &&
    total > full - chunks[chunks.length - 1].decoded &&
    chunks[0].decoded === chunks[chunks.length - 1].decoded
  );
}
