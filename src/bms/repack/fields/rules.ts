import type { Source } from '../../../io/index.js';
import type { Range } from '../trace/trace.js';
import type { ArchiveState, CurrentEntry, EntryState } from './state.js';
import type { Span } from './survey/landmarks.js';
import type { NumberSlot, Slot } from './survey/slots.js';

/** An explanation of a field that the script ignores or skips, by which its new value can be worked out. */
export type Rule = NumberRule | ChecksumRule | ContentsChecksumRule | RangeChecksumRule;

interface Explanation {
  score: number;
  /** To follow "it may be". */
  meaning: string;
}

/** `entry` is given only for a field of each entry's record. */
export interface NumberRule extends Explanation {
  kind: 'number';
  slot: NumberSlot;
  /** The stretch of the file whose length it is. */
  span?: Span | undefined;
  /** The section that the field points to. */
  target?: Range | undefined;
  /** It is for the rows that the script passes over. The solver sets the same field in the others. */
  isForUnlisted?: boolean;
  /** Other explanations that fit as well. Where one gives another value, the field's new value is not known. */
  rivals?: NumberRule[];
  value(archive: ArchiveState, entry: EntryState): number;
}

/** Gives the bytes of a checksum field for some data. */
export type Summer = (data: Source) => Uint8Array;

/** A checksum of an entry's content, a hash of its name, or both in one. */
export interface ChecksumRule extends Explanation {
  kind: 'checksum';
  slot: Slot;
  sum: Summer;
  coversName: boolean;
  coversContent: boolean;
  /** The bytes that are summed. */
  input(entry: CurrentEntry, content: Source): Source;
}

/** One checksum of all entries' contents, in the order of the listing. */
export interface ContentsChecksumRule extends Explanation {
  kind: 'contents';
  slot: Slot;
  sum(contents: Source[]): Uint8Array;
}

/** A checksum of stored bytes, which can only be computed when those are final. */
export interface RangeChecksumRule extends Explanation {
  kind: 'range';
  slot: Slot;
  sum: Summer;
  /** The space is the analysed one, and the offsets are those of `archive`. */
  range(archive: ArchiveState, entry: EntryState): Range;
  /** Where the range includes the field: the byte that the field counts as being filled with. */
  blank?: number | undefined;
  /** The range is an entry's stored data. */
  isOfData?: boolean;
}
