import type { RawEntry } from '../../archive/entry.js';
import type { CipherSpec } from '../../codecs/index.js';
import type { Source } from '../../io/index.js';
import type { Program } from '../compile/program.js';
import type { IntegerLayout } from '../language/integers.js';
import type { Bytes, Int, Value } from '../language/values.js';
import type { ScriptFile } from './file.js';
import type { Machine } from './machine.js';
import type { RunningKey } from './scrambling.js';

/** The arguments of a Log or Clog. */
export interface LogArguments {
  file: ScriptFile;
  offset: Value;
  storedSize: Value;
  /** Only Clog has it. */
  size?: Value;
  /** XSIZE: how much to read, where a block cipher needs more than the stored size. */
  blockSize?: Value;
  /** Where MultiEx's forms say that the offset, stored size and size were read. */
  places?: Value[];
}

/** A Log or Clog that has been carried out. */
export interface Transfer {
  given: LogArguments;
  /** Where the bytes lie in the file. */
  offset: number;
  storedSize: number;
  /** Encryption's state before it; `opaque` where no CipherSpec can stand for that. */
  cipher?: CipherSpec | 'opaque';
  /** Undefined where only a folder was named. */
  target?: ScriptFile | RawEntry;
  /** Whether it joined what the target already held. */
  appended: boolean;
  /** What a memory file held, where that is gone. */
  replaced?: Source;
  /** Where in the target the content went. */
  at: number;
  length: number;
}

/** One string that SLog has written out. */
export interface Line {
  file: ScriptFile;
  entry: RawEntry;
  offset: Value;
  /** Undefined where the string finds its own end. */
  size?: Value;
  start: number;
  length: number;
  /** The ID and `=` that start the line, or nothing. */
  label: string;
  text: string;
  /** The stored form of another string, if the type has one. */
  encode(text: string): Uint8Array | undefined;
}

/** Watches a run. Each method that returns a value may box it, so that it can be followed through arithmetic. */
export interface Tracer {
  /** The run is starting, or starting again. */
  begin(machine: Machine, program: Program): void;
  /** The bytes from `start` to the file's position were read as `value`. `length` is GetDString's. */
  read(file: ScriptFile, start: number, value: Value, layout?: IntegerLayout, length?: Value): Value;
  /** GetBits, which began `skipped` bits into the byte at `start`. */
  readBits?(file: ScriptFile, start: number, skipped: number, count: number, value: Int): Value;
  /** GetVarChr. */
  pick(holder: ScriptFile | Bytes, offset: number, value: Int, layout: IntegerLayout): Value;
  /** A memory file or a variable is about to be written to, by anything but Log. An offset of -1 means all of it. */
  write?(holder: ScriptFile | Bytes, offset: number, length: number, value?: Value): void;
  position?(file: ScriptFile): Value;
  size?(file: ScriptFile): Value;
  /** The file's position has just been set to `target`. */
  seek?(file: ScriptFile, target: Value): void;
  /** FindLoc found something at `offset`. */
  found?(file: ScriptFile, offset: number): Value;
  /** FileXor or FileRot was given the position at which its key starts. */
  anchor?(key: RunningKey, position: Value): void;
  compare?(left: Value, right: Value, outcome: (left: Value, right: Value) => boolean): void;
  /** The loop that starts at statement `loop` has made its test. The result says whether it makes another turn. */
  beforeTurn?(loop: number, goesOn: boolean): boolean;
  /** Where a GoTo should lead, if not where the script says. */
  redirectSeek?(file: ScriptFile, target: Value): number | undefined;
  /** The arguments that a Log should use in place of the script's. It may be called twice for one Log. */
  redirectLog?(given: LogArguments): LogArguments;
  log?(transfer: Transfer): void;
  line?(line: Line): void;
  /** The script opened one of its own outputs as `file`. */
  reopen?(entry: RawEntry, file: ScriptFile): void;
}
