import type { RawEntry, Recipe } from '../../../archive/entry.js';
import { type Encoding, MemorySource, NO_BYTES, type Source } from '../../../io/index.js';
import type { Bits } from '../../language/values.js';
import type { RunningKey, Scrambling } from '../../runtime/scrambling.js';
import type { Line } from '../../runtime/tracer.js';
import type { Statement } from '../../syntax/tokens.js';
import type { Field, Operand, Step } from './numbers.js';

/** Bytes with offsets of their own: an input file, or a memory file between two Logs that replace its content. */
export class AddressSpace {
  /** Left empty for a memory file that the edit cannot affect, to save memory. */
  content: Source = new MemorySource(NO_BYTES);
  size = 0;
  /** An input's path in the archive's folder. */
  path?: string;
  /** For a memory file: the Logs that filled it. */
  destination?: Destination;
  /** When the script first used it. */
  order = 0;
  turn: Turn | undefined;
  readonly reads: Read[] = [];
  readonly segments: Segment[] = [];
}

/** Something that a statement did. `order` counts such events through the run. */
export interface Event {
  statement: number;
  order: number;
  /** The innermost loop around the statement in the script's text. */
  loop: Loop | undefined;
  /** The innermost turn that was under way, in a calling function too. */
  turn?: Turn | undefined;
}

export interface Range {
  space: AddressSpace;
  start: number;
  length: number;
  /** The FileXor and FileRot keys that were on. */
  keys?: Scrambling | undefined;
  /** It stands for the records or the data that an abridged trace leaves out. */
  isAbridged?: boolean;
}

export interface Read extends Event, Range {
  /** Its index in its space's reads. */
  index?: number;
  /** Set if it was read as a number. */
  field?: Field;
  /** Set if it was read as a short string: the part before any NUL. */
  text?: string;
  /** For GetDString: the length that the script gave. */
  givenLength?: Operand;
  /** Whether FileCrypt or the script's own code decrypted the bytes. */
  isEncrypted?: boolean;
}

/** A loop in the script that decrypts a segment byte by byte into the memory file `result`. */
export interface DecryptionLoop {
  result: AddressSpace;
  /** The arithmetic that it applied to one byte. */
  steps?: Step[];
}

/** Stored bytes that one Log, Clog or SLog took, or that a loop decrypted. */
export interface Segment extends Event, Range, Recipe {
  /** The arguments that the script passed. One that is undefined puts no constraint on the new file. */
  offset?: Operand;
  storedSize?: Operand;
  size?: Operand;
  blockSize?: Operand;
  /** The true sizes, where the arguments come from fields that are not up to date yet. */
  trueSizes?: { storedSize: number; size: number };
  /** Encryption was on, in a state that cannot be set up again to encrypt. */
  hasUnknownCipher?: boolean;
  decryption?: DecryptionLoop;
  line?: Line;
  destination: Destination;
  /** The offset and length of its decoded bytes in the destination. */
  at: number;
  decoded: number;
}

/** What a Log writes to: an entry, a memory file, or neither where the name is only a folder. */
export interface Destination {
  order: number;
  parts: Segment[];
  entry?: RawEntry;
  space?: AddressSpace;
}

/** One execution of a loop, as far as cutting entries into chunks needs to know it. */
export interface Loop {
  statement: number;
  order: number;
  parent: Loop | undefined;
  /** The two sides of its first test, the right one first. */
  bounds: Operand[];
  /** The destination that all its Logs appended to; null if there was no single one. */
  destination?: Destination | null;
  /** For a For loop that has ended: where its next turn would have read, and the offset that its Log would have taken. */
  nextTurn?: { space: AddressSpace; position: Operand; offset?: Operand };
}

/** One execution of a loop that reads or logs, turn by turn. */
export interface LoopRun {
  statement: number;
  order: number;
  /** The turn of the loop around it. */
  turn: Turn | undefined;
  turns: Turn[];
  /** Its first test and the one that ended it, if they compared a number from the file. */
  firstTest?: Comparison;
  lastTest?: Comparison;
}

/** One iteration of a loop. Its events have an order from `from` to `to`. */
export interface Turn {
  run: LoopRun;
  from: number;
  to: number;
}

export interface Seek {
  statement: number;
  order: number;
  space: AddressSpace;
  target: Operand;
  position: number;
  /** Whether the script then read there. */
  isRead: boolean;
}

/** A number that offsets count from, and the position that it must give. */
export type Base = Pick<Seek, 'space' | 'target' | 'position'>;

export interface Comparison {
  statement: number;
  left: Operand;
  right: Operand;
  outcome(left: Operand, right: Operand): boolean;
}

/** A test that must end its loop in the new file: `left` has to come out `difference` above `right`. */
export interface LoopEnd extends Comparison {
  difference: number;
}

/** What a trace leaves out that follows only some of the entries. */
export interface Abridgement {
  /** All of the archive's entries. */
  listed: readonly RawEntry[];
  /** The index in `listed` of each entry of the trace. */
  indices: number[];
  /** The entries that are not in the trace. */
  others: readonly RawEntry[];
}

/** All that one run of a script did with an archive. */
export class Trace {
  readonly statements: readonly Statement[];
  readonly bits: Bits;
  /** How the script decodes names. */
  codepage!: Encoding;
  entries: RawEntry[] = [];
  abridgement?: Abridgement;
  /** A memory file comes after those that it was filled from. */
  readonly spaces: AddressSpace[] = [];
  readonly destinations: Destination[] = [];
  readonly destinationOfEntry = new Map<RawEntry, Destination>();
  readonly segments: Segment[] = [];
  readonly seeks: Seek[] = [];
  readonly comparisons: Comparison[] = [];
  readonly loops: Loop[] = [];
  readonly runs: LoopRun[] = [];
  /** Only a guided run has these. */
  readonly loopEnds: LoopEnd[] = [];
  bases: Base[] = [];
  /** Where each FileXor or FileRot key starts, as the script computed it. */
  readonly anchors = new Map<RunningKey, Operand>();
  /** The reads of each statement. Those of a statement in a loop are a column of some table. */
  readonly columns = new Map<number, Read[]>();

  constructor(statements: readonly Statement[], bits: Bits) {
    this.statements = statements;
    this.bits = bits;
  }
}

export const endOf = ({ start, length }: { start: number; length: number }): number => start + length;

export const byStart = (a: { start: number }, b: { start: number }): number => a.start - b.start;

/** The list that `map` has for `key`, which is created if there is none. */
export function listIn<Key, Item>(map: Map<Key, Item[]>, key: Key): Item[] {
  let list = map.get(key);
  if (!list) {
    list = [];
    map.set(key, list);
  }
  return list;
}

export function isInside(range: Range, outer: Range): boolean {
  return range.space === outer.space && range.start >= outer.start && range.start < endOf(outer);
}
