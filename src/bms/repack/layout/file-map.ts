import { Traced } from '../trace/numbers.js';
import { RangeSet } from '../trace/range-set.js';
import { type AddressSpace, endOf, type Range, type Segment } from '../trace/trace.js';

/** A stretch of a file that the script uses: a segment, or a run of fields. */
export interface Block extends Range {
  /** Blocks of one kind come from one statement, and are aligned alike. */
  kind: number;
  segment?: Segment;
  /** It is data that the script does not list. */
  isUnlisted?: boolean;
}

/** A Log of nothing, which only starts a file. */
export function isBlank({ length, storedSize, size }: Segment): boolean {
  return length === 0 && !(storedSize instanceof Traced) && !(size instanceof Traced);
}

/** Whether a block is an entry's data, and no table. */
export function isEntry({ segment }: Block): boolean {
  return segment !== undefined && !segment.destination.space;
}

/** How a space is used. */
export class FileMap {
  readonly space: AddressSpace;
  /** In the order of the file, and of the run where they start together. */
  readonly blocks: Block[];
  /** The segments that count: not a copy that the script only looked at, nor a Log of nothing. */
  readonly segments: Segment[];
  readonly data: RangeSet;
  /** The empty segments whose offset means nothing. */
  readonly unplaced = new Set<Segment>();
  readonly dataEnd: number;
  private readonly fillers = new Map<number, number>();

  /** `extra` are blocks that the script does not read, but that are known to be there. */
  constructor(space: AddressSpace, extra: readonly Block[] = []) {
    this.space = space;
    const entries = new RangeSet(space.segments.filter(({ destination }) => !destination.space));
    const isPeek = ({ destination, start, length }: Segment): boolean =>
      destination.space?.segments.length === 0 && entries.contains(start, length);
    this.segments = space.segments.filter((segment) => !isBlank(segment) && !isPeek(segment));
    this.data = new RangeSet(this.segments);
    const reads = space.reads
      .filter(({ start, length }) => !this.data.overlaps(start, length))
      .sort((a, b) => a.start - b.start);
    const fields = new RangeSet(reads.map(({ start, length }) => ({ start: start + 1, length: length - 1 })));
    for (const segment of this.segments) {
      const { start, length } = segment;
      if (length === 0 && (start > space.size || (start === 0 && reads[0]?.start === 0) || fields.overlaps(start, 1)))
        this.unplaced.add(segment);
    }
    const placed = this.segments.filter((segment) => !this.unplaced.has(segment));
    const breaks = new Set(placed.filter(({ length }) => length === 0).map(({ start }) => start));
    const runs: Block[] = [];
    for (const { start, length, keys, statement } of reads) {
      const last = runs.at(-1);
      const joins =
        last && (start < endOf(last) || (start === endOf(last) && !breaks.has(start) && last.keys === keys));
      if (joins) last.length = Math.max(last.length, start + length - last.start);
      else runs.push({ space, start, length, keys, kind: statement });
    }
    const kindOf = (segment: Segment): number => (segment.at > 0 ? -1 - segment.statement : segment.statement);
    const blocks = placed.map(
      (segment): Block => ({
        space,
        start: segment.start,
        length: segment.length,
        keys: segment.keys,
        kind: kindOf(segment),
        segment,
      }),
    );
    this.blocks = [...blocks, ...runs, ...extra].sort(
      (a, b) => a.start - b.start || Math.sign(a.length) - Math.sign(b.length),
    );
    this.dataEnd = placed.reduce((end, segment) => Math.max(end, endOf(segment)), 0) || space.size;
  }

  /** The byte that fills the padding between entries that are aligned to `unit`. */
  filler(unit: number): number {
    if (!this.fillers.has(unit)) {
      let bytes: Uint8Array = new Uint8Array();
      for (const { start, length, next } of unit > 4 ? this.gaps() : []) {
        if (length < 4 || length >= unit || !next?.segment) continue;
        bytes = this.space.content.read(start, length);
        break;
      }
      this.fillers.set(unit, bytes.every((byte) => byte === bytes[0]) ? (bytes[0] ?? 0) : 0);
    }
    return this.fillers.get(unit) as number;
  }

  /** The unused stretches, each with the block that follows it. */
  *gaps(): Generator<{ start: number; length: number; next?: Block }> {
    let start = 0;
    for (const next of this.blocks) {
      if (next.start > start) yield { start, length: next.start - start, next };
      start = Math.max(start, endOf(next));
    }
    if (start < this.space.size) yield { start, length: this.space.size - start };
  }
}
