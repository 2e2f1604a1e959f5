import { unscrambled } from '../../content/encoder.js';
import type { Patch } from '../../layout/assemble.js';
import type { EntryRecord } from '../../trace/records.js';
import { endOf, type Range, type Read, type Trace } from '../../trace/trace.js';
import { type Hint, hintOf } from '../evidence.js';
import type { EntryState } from '../state.js';

/** Bytes that the script ignores or skips: once in the file, or at the same place in each entry's record. */
export interface Strip {
  length: number;
  place(record?: EntryRecord): Range | undefined;
  /** The entries to test explanations on. A strip that occurs once has none. */
  samples: EntryState[];
  /** The reads that lie in it, in the first sample. */
  reads: Read[];
  /** The nearest line of the script. */
  statement: number;
  /** For bytes right before or right after each entry's data. */
  side?: 'header' | 'trailer';
  /** How far-fetched it is that these bytes are fields at all, in bits. */
  cost?: number;
  /** It may be padding that the archive's writer never cleared, or an entry that the script does not list. */
  mayBeAnything?: boolean;
}

/** A part of a strip that may hold one value. */
export interface Slot {
  strip: Strip;
  /** Its offset in the strip. */
  at: number;
  length: number;
  /** The read that starts here, if one does. */
  read?: Read;
  hint?: Hint;
  place(record?: EntryRecord): Range | undefined;
}

export interface NumberSlot extends Slot {
  /** How far-fetched it is to read these bytes in this way, in bits. */
  cost: number;
  /** Its value in each of the strip's samples, or its only value. */
  values: number[];
  /** The script reads these bytes as a part of a wider number, or of two. */
  isPartOfField?: boolean;
  /** It is written in digits. */
  isText?: boolean;
  /** It is the plain way to read these bytes: in the script's byte order, as a field that it reads or an aligned word. */
  isPlain?: boolean;
  /** It shares its word with bits that are taken for flags. */
  hasFlags?: boolean;
  /** One more than the largest value that it holds. */
  limit: number;
  valueIn(record?: EntryRecord): number | undefined;
  patch(record: EntryRecord | undefined, value: number): Patch | undefined;
}

export function bytesAt(range: Range | undefined): Uint8Array | undefined {
  return range?.space.content.has(range.start, range.length) ? unscrambled(range) : undefined;
}

/** The records to test a strip on. */
export function recordsOf({ samples }: Strip): (EntryRecord | undefined)[] {
  return samples.length > 0 ? samples.map(({ entry }) => entry.origin) : [undefined];
}

/** A strip's bytes in each of its samples. */
export function rowsOf(strip: Strip): Uint8Array[] {
  return recordsOf(strip).map((record) => bytesAt(strip.place(record)) ?? new Uint8Array(strip.length));
}

/** A variable called SIGN is a format's magic number if it is short, and otherwise a cryptographic signature. */
function hintFor({ statements }: Trace, { statement, length }: Read): Hint | undefined {
  const hint = hintOf(statements, statement);
  if (hint !== 'signature') return hint;
  return length < 16 ? 'constant' : undefined;
}

export function slotIn(trace: Trace, strip: Strip, at: number, length: number): Slot {
  const start = (strip.place(recordsOf(strip)[0])?.start ?? 0) + at;
  const read = strip.reads.find((each) => each.start <= start && start < endOf(each));
  return {
    strip,
    at,
    length,
    read: read?.start === start ? read : undefined,
    hint: read && hintFor(trace, read),
    place(record) {
      const range = strip.place(record);
      return range && { space: range.space, keys: range.keys, start: range.start + at, length };
    },
  };
}

/** Whether a slot is all of a strip that ends the file. */
export function isWholeFooter({ strip, length }: Slot): boolean {
  const place = strip.samples.length === 0 && strip.length === length ? strip.place() : undefined;
  return place !== undefined && endOf(place) === place.space.size;
}

/** The line to name for a slot: the one that reads it, or else the nearest. */
export function statementOf({ strip, at }: Slot): number {
  const start = (strip.place(recordsOf(strip)[0])?.start ?? 0) + at;
  return strip.reads.findLast((read) => read.start <= start)?.statement ?? strip.statement;
}

export function integerAt(bytes: Uint8Array, little: boolean): number {
  return little
    ? bytes.reduceRight((sum, byte) => sum * 256 + byte, 0)
    : bytes.reduce((sum, byte) => sum * 256 + byte, 0);
}
