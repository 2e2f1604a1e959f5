import type { ReadContext } from '../../archive/format.js';
import type { CodecSpec } from '../../codecs/index.js';
import { copyOf, type Encoding, type Folder, type Source } from '../../io/index.js';
import type { Encryption } from '../encryption.js';
import { fail } from '../errors.js';
import { type Bits, Bytes, intOf, isText, textOf, type Value, wrap } from '../language/values.js';
import { SCRIPT_LIMITS } from '../limits.js';
import { ScriptFile } from './file.js';
import { Outputs } from './outputs.js';
import { type RunningKey, scramble } from './scrambling.js';
import type { Tracer } from './tracer.js';

export interface RunOptions {
  /** The script's own folder. */
  includes?: Folder;
  /** The width of variables. The default is 32, unless the script asks for 64 or an input passes 4 GiB. */
  bits?: Bits;
  /** The values of `quickbms_arg1` and so on. */
  args?: readonly string[];
  /** Receives each Print. */
  print?(message: string): void;
  /** Stops at the first entry that lies outside its file, where the default is to mark it damaged and go on. */
  stopAtDamage?: boolean;
  /** In place of the limits in SCRIPT_LIMITS and LIMITS, for trial runs. */
  limits?: { steps?: number; entries?: number; memoryBytes?: number; tracedEntries?: number };
}

/** Thrown to end a script with success. */
export const STOP: unique symbol = Symbol('stop');

export interface Frame {
  returnTo: number;
  /** The index of the CallFunction statement. */
  caller: number;
  saved?: Value[];
}

/** A text or an array slot counts as more than its bytes, as it lives on JavaScript's smaller heap. */
const HEAP_WEIGHT = 2;
const SAVED_SLOT_BYTES = 8;
/** What a buffer costs beside its content. */
const BUFFER_BYTES = 512;
const AUDIT_FROM_BYTES = 2 ** 20;

/** The number of a name such as `MEMORY_FILE2`. */
export function memoryFileNumber(name: string): number | undefined {
  const match = /^MEMORY_FILE(\d{0,4})$/i.exec(name);
  return match ? Number(match[1]) || 1 : undefined;
}

/** The state of one run, apart from the script's plain variables, which live in its compiled code. */
export class Machine {
  /** The index of the statement being run. */
  at = 0;
  /** The steps left before control returns to the runner. */
  fuel = 0;
  little = true;
  /** What file number 0 stands for, which `Open 1` changes. */
  current: ScriptFile;
  readonly bits: Bits;
  readonly context: ReadContext;
  readonly options: RunOptions;
  readonly switches: ReadonlySet<string>;
  readonly tracer: Tracer | undefined;
  readonly outputs: Outputs = new Outputs(this);
  readonly files = new Map<number, ScriptFile>();
  readonly frames: Frame[] = [];
  readonly arrays = new Map<number, Value[]>();
  /** Variables with an index, and those that commands set by name, such as QUICKBMS_HASH. */
  readonly cells = new Map<string, { value: Value }>();
  /** The input files that were opened, by their path in the archive's folder. */
  readonly inputs = new Map<Source, string>();
  /** The keys that files opened from now on start with. */
  keys: Partial<Record<RunningKey['name'], RunningKey>> = {};
  /** Undefined for `copy`. */
  codec: CodecSpec | undefined = { name: 'zlib' };
  encryption: Encryption | undefined = undefined;
  fileCrypt = false;
  /** The last Print that nobody listened to. */
  unheard: string | undefined = undefined;
  /** Append's direction, while it is on. */
  append: number | undefined = undefined;
  codepage: Encoding;
  /** Set by the compiled code. */
  variables!: { names: ReadonlyMap<string, number>; all(): Value[]; set(slot: number, value: Value): void };
  private readonly memos = new Map<unknown, unknown>();
  private memoryHeld = 0;
  private unaudited = 0;
  private auditAfter = AUDIT_FROM_BYTES;

  constructor(
    source: Source,
    context: ReadContext,
    bits: Bits,
    switches: ReadonlySet<string>,
    options: RunOptions,
    tracer?: Tracer,
  ) {
    this.context = context;
    this.bits = bits;
    this.switches = switches;
    this.options = options;
    this.tracer = tracer;
    this.codepage = context.encoding;
    this.current = new ScriptFile(context.fileName, source);
    this.files.set(0, this.current);
    this.inputs.set(source, context.fileName);
  }

  int(value: Value): number {
    return Number(intOf(value, this.bits));
  }

  /** The number that a FILENUM argument stands for. Memory files are negative. */
  fileNumber(value: Value): number {
    const memory = isText(value) ? memoryFileNumber(textOf(value)) : undefined;
    return memory ? -memory : this.int(value);
  }

  file(value: Value): ScriptFile {
    const number = typeof value === 'number' ? value : this.fileNumber(value);
    if (number === 0) return this.current;
    if (number < 0 && number > -10_000) return this.memoryFile(-number);
    return this.files.get(number) ?? fail(`file number ${number} has not been opened`);
  }

  memoryFile(number: number): ScriptFile {
    return this.files.get(-number) ?? this.install(-number, new ScriptFile(`MEMORY_FILE${number > 1 ? number : ''}`));
  }

  install(number: number, file: ScriptFile): ScriptFile {
    const keys = [this.keys.xor, this.keys.rot].filter((key) => key !== undefined);
    if (keys.length > 0) file.scrambling = keys;
    this.files.set(number, file);
    if (number === 0) this.current = file;
    return file;
  }

  /** Whether reading a file gives its bytes as they are stored. */
  isPlain(file: ScriptFile): boolean {
    return file.scrambling === undefined && !this.fileCrypt;
  }

  /** Reads through FileXor, FileRot and FileCrypt. The result must not be modified or kept. */
  readBytes(file: ScriptFile, length: number): Uint8Array {
    const stored = file.takeBytes(length);
    if (this.isPlain(file)) return stored;
    const bytes = scramble(file.scrambling ?? [], 'decrypt', copyOf(stored), file.position - length);
    return this.fileCrypt && this.encryption ? this.encryption.apply(bytes) : bytes;
  }

  readByte(file: ScriptFile): number {
    if (!this.isPlain(file)) return this.readBytes(file, 1)[0];
    const at = file.take(1);
    return file.bytes[at];
  }

  positionOf(file: ScriptFile): Value {
    return this.tracer?.position?.(file) ?? wrap(file.position, this.bits);
  }

  sizeOfFile(file: ScriptFile): Value {
    return this.tracer?.size?.(file) ?? wrap(file.size, this.bits);
  }

  /** Counts the work of handling `bytes` towards the limit on steps, and what variables hold towards that on memory. */
  charge(bytes: number): void {
    this.fuel -= Math.min(bytes, 2 ** 30) >> 3;
    this.unaudited += bytes;
    if (this.unaudited >= this.auditAfter) this.audit(bytes);
  }

  /** Adding up takes time for each variable, so it waits until they may have grown by a good share. */
  private audit(incoming: number): void {
    let held = incoming;
    let slots = this.cells.size;
    for (const { value } of this.cells.values()) held += weightOf(value);
    const counted = new Set<Value>();
    for (const values of [this.variables.all(), ...this.frames.map(({ saved = [] }) => saved)]) {
      slots += values.length;
      held += values.length * SAVED_SLOT_BYTES;
      for (const value of values)
        if (weightOf(value) > 0 && !counted.has(value) && counted.add(value)) held += weightOf(value);
    }
    this.claim(held);
    this.claim(-held);
    this.unaudited = 0;
    this.auditAfter = AUDIT_FROM_BYTES + slots * 64;
  }

  readonly claim = (bytes: number): void => {
    const limit = this.options.limits?.memoryBytes ?? SCRIPT_LIMITS.memoryBytes;
    this.memoryHeld += bytes;
    if (this.memoryHeld > limit) fail(`the script needs more than ${limit} bytes of memory`, 'limit');
  };

  /** A variable that is found by name at run time. Like any other, it starts as its own name. */
  cell(name: string, ...indices: Value[]): { value: Value } {
    const key = `${name.toLowerCase()}${indices.map((index) => `,${textOf(index)}`).join('')}`;
    let cell = this.cells.get(key);
    if (!cell) {
      this.claim(400);
      cell = { value: name };
      this.cells.set(key, cell);
    }
    return cell;
  }

  lookUp(name: string): Value {
    const slot = this.variables.names.get(name.toLowerCase());
    return slot === undefined ? this.cell(name).value : this.variables.all()[slot];
  }

  assign(name: string, value: Value): void {
    const slot = this.variables.names.get(name.toLowerCase());
    if (slot === undefined) this.cell(name).value = value;
    else this.variables.set(slot, value);
  }

  /** State that one command keeps for itself during a run. */
  memo<State>(create: () => State): State {
    if (!this.memos.has(create)) this.memos.set(create, create());
    return this.memos.get(create) as State;
  }
}

export function weightOf(value: Value | undefined): number {
  return typeof value === 'string'
    ? value.length * HEAP_WEIGHT
    : value instanceof Bytes
      ? value.length + BUFFER_BYTES
      : 0;
}
