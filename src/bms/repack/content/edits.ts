import type { Source } from '../../../io/index.js';
import type { Operand } from '../trace/numbers.js';
import type { AddressSpace, Range, Read, Segment } from '../trace/trace.js';

/** A segment's new stored form, before FileXor and FileRot. */
export interface Stored {
  bytes: Source;
  /** Without a block cipher's padding. */
  storedSize: number;
  size: number;
}

/** A chunk for which the archive has no place yet. */
export interface NewChunk extends Stored {
  /** The chunk that it is modelled on, and that one's record. */
  model: Segment;
  record: Read;
  /** Where its record goes in the old files, unless right before its data. */
  recordAt?: { space: AddressSpace; offset: number };
  dataAt: number;
}

/** What a loop over chunks counts up to. */
export type ChunkMeasure = 'count' | 'size' | 'storedSize' | 'span' | 'end';

/** New content for a destination, as changes to its segments. */
export class DestinationEdit {
  readonly stored = new Map<Segment, Stored>();
  /** Segments that are gone, or that one in `stored` has taken the place of. */
  readonly dropped = new Set<Segment>();
  /** The records of dropped chunks. */
  readonly droppedRecords: Range[] = [];
  readonly added: NewChunk[] = [];
  /** For chunked content: the chunks that stay, and the numbers that describe them as a whole. */
  chunks?: {
    kept: Segment[];
    bounds: [Operand, ChunkMeasure][];
    size: number;
    origin?: { position: Operand; offset?: Operand };
  };

  get changesChunkCount(): boolean {
    return this.added.length > 0 || this.dropped.size > 0;
  }
}
