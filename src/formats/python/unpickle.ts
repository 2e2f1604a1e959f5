import { Cursor, GrafsError, latin1Text, NO_BYTES, viewOf } from '../../io/index.js';
import { Dictionary, Global, Instance, isText, type PlacedText, type Value } from './values.js';

export interface Reading {
  /** What errors call the pickle, such as `its index`. */
  subject: string;
  maxSteps: number;
  maxDepth: number;
  /** How many objects are kept for later references. One to a later object stops the run, and sets `lacksMemo`. */
  memoSlots: number;
  /** What stands in for the result of a call. */
  construct(name: string, parameters: Value[]): Value;
  /** Makes one item of a dictionary's key and value as they are read, so that the whole is never in memory. */
  convert?(key: Value, value: Value): unknown;
}

const NEWLINE = 0x0a;
export const FRAME_OPCODE_BYTES = 9;

/** Reads a binary pickle, of protocol 1 to 5, as plain data. Nothing in it is imported or called. */
export class Unpickler {
  protocol = 1;
  result?: Value;
  /** It stopped at a reference to something that it had not kept. */
  lacksMemo = false;
  /** Where the opcodes are that give the lengths of frames, which an edit would make wrong. */
  readonly frames: number[] = [];
  private memoSize = 0;
  private opcodeStart = 0;
  private readonly reading: Reading;
  private readonly cursor: Cursor;
  private readonly stack: Value[] = [];
  private readonly marks: number[] = [];
  private readonly memo: Value[] = [];

  constructor(bytes: Uint8Array, reading: Reading) {
    this.reading = reading;
    this.cursor = new Cursor(bytes);
  }

  run(): this {
    const { subject, maxSteps } = this.reading;
    for (let step = 0; step < maxSteps; step++) {
      this.opcodeStart = this.cursor.position;
      const opcode = String.fromCharCode(this.cursor.u8(subject));
      if (opcode === '.') this.result = this.take(1)[0];
      if (opcode === '.' || this.lacksMemo) return this;
      const value = this.constant(opcode);
      if (value !== undefined) this.stack.push(value);
      else if (!this.build(opcode) && !this.bookkeep(opcode)) {
        throw new GrafsError('unsupported', `${subject} has the pickle opcode 0x${opcode.charCodeAt(0).toString(16)}`);
      }
    }
    throw new GrafsError('limit', `${subject} unpacks to far more than one of its size can hold`);
  }

  private constant(opcode: string): Value | undefined {
    const { cursor } = this;
    switch (opcode) {
      case 'K':
        return cursor.u8();
      case 'M':
        return cursor.u16();
      case 'J':
        return cursor.i32();
      case '\x8a':
        return cursor.bytes(cursor.u8()).reduceRight(appendByte, 0);
      case 'I':
      case 'L':
        return Number.parseInt(this.line(), 10);
      case '\x8b':
        return cursor.bytes(cursor.u32()).reduceRight(appendByte, 0);
      case 'G':
        return viewOf(cursor.bytes(8)).getFloat64(0);
      case '\x88':
        return 1;
      case '\x89':
        return 0;
      case 'N':
        return null;
      case 'U':
      case 'C':
        return this.text(cursor.u8(), false);
      case 'T':
      case 'B':
        return this.text(cursor.u32(), false);
      case '\x8c':
        return this.text(cursor.u8(), true);
      case 'X':
        return this.text(cursor.u32(), true);
      case '}':
        return new Dictionary();
      case ']':
      case ')':
      case '\x8f':
        return [];
      case 'c':
        return new Global(`${this.line()}.${this.line()}`);
      default:
        return undefined;
    }
  }

  private build(opcode: string): boolean {
    const { stack } = this;
    switch (opcode) {
      case '\x85':
      case '\x86':
      case '\x87':
        stack.push(this.take(opcode.charCodeAt(0) - 0x84));
        return true;
      case 't':
      case 'l':
      case '\x91':
        stack.push(this.takeMarked());
        return true;
      case 'a':
      case 'e':
      case '\x90':
        this.append(opcode === 'a' ? this.take(1) : this.takeMarked());
        return true;
      case 's':
      case 'u':
        this.setItems(opcode === 's' ? this.take(2) : this.takeMarked());
        return true;
      case '\x93':
        stack.push(new Global(this.take(2).map(shortText).join('.')));
        return true;
      case 'R':
      case '\x81':
      case '\x92':
        this.call(this.take(opcode === '\x92' ? 3 : 2));
        return true;
      case 'o': {
        const [callable, ...parameters] = this.takeMarked();
        this.call([callable, parameters]);
        return true;
      }
      case 'b':
        this.setState(this.take(2));
        return true;
      case '0':
      case '1':
        if (opcode === '0') this.take(1);
        else this.takeMarked();
        return true;
      default:
        return false;
    }
  }

  private bookkeep(opcode: string): boolean {
    const { cursor, stack } = this;
    switch (opcode) {
      case '\x80':
        this.protocol = cursor.u8();
        return true;
      case '\x95':
        this.frames.push(this.opcodeStart);
        cursor.skip(FRAME_OPCODE_BYTES - 1);
        return true;
      case '(':
        if (this.marks.push(stack.length) > this.reading.maxDepth) throw this.malformed('is nested too deeply');
        return true;
      case 'q':
      case 'r':
        this.remember(opcode === 'q' ? cursor.u8() : cursor.u32());
        return true;
      case '\x94':
        this.remember(this.memoSize);
        return true;
      case 'h':
      case 'j':
        this.recall(opcode === 'h' ? cursor.u8() : cursor.u32());
        return true;
      default:
        return false;
    }
  }

  private text(length: number, unicode: boolean): PlacedText {
    const bytes = length === 0 ? NO_BYTES : this.cursor.bytes(length, 'a string');
    return { bytes, unicode, start: this.opcodeStart, end: this.cursor.position };
  }

  private line(): string {
    const { cursor } = this;
    const start = cursor.position;
    while (cursor.u8(this.reading.subject) !== NEWLINE)
      if (cursor.position - start > 256) throw this.malformed('has an endless line');
    return latin1Text(cursor.source.read(start, cursor.position - start - 1));
  }

  private remember(slot: number): void {
    this.memoSize++;
    if (slot >= this.reading.memoSlots) return;
    const value = this.stack[this.stack.length - 1];
    this.memo[slot] = value;
    if (isText(value)) (value as PlacedText).memoEnd = this.cursor.position;
  }

  private recall(slot: number): void {
    this.lacksMemo = slot >= this.reading.memoSlots;
    const value = this.memo[slot] ?? null;
    if (!isText(value)) {
      this.stack.push(value);
      return;
    }
    (value as PlacedText).isRecalled = true;
    const { bytes, unicode } = value;
    const use: PlacedText = { bytes, unicode, start: this.opcodeStart, end: this.cursor.position };
    this.stack.push(use);
  }

  private call([callable, parameters]: Value[]): void {
    const name = callable instanceof Global ? callable.name : 'something';
    this.stack.push(this.reading.construct(name, Array.isArray(parameters) ? parameters : [null]));
  }

  private setState([target, state]: Value[]): void {
    if (target instanceof Instance) target.state = state;
    this.stack.push(target);
  }

  private malformed(reason: string): GrafsError {
    return new GrafsError('damaged', `${this.reading.subject} ${reason}`);
  }

  private take(count: number): Value[] {
    if (count < 0 || count > this.stack.length) throw this.malformed('is not a valid pickle');
    return this.stack.splice(this.stack.length - count);
  }

  private takeMarked(): Value[] {
    return this.take(this.stack.length - (this.marks.pop() ?? Number.POSITIVE_INFINITY));
  }

  private append(values: Value[]): void {
    const top = this.stack[this.stack.length - 1];
    const list = top instanceof Instance ? top.items : top;
    if (!Array.isArray(list)) throw this.malformed('appends to something that is not a list');
    for (const value of values) list.push(value);
  }

  private setItems(pairs: Value[]): void {
    const dictionary = this.stack[this.stack.length - 1];
    if (!(dictionary instanceof Dictionary)) throw this.malformed('sets an item of something that is not a dictionary');
    const { convert } = this.reading;
    for (let at = 0; at + 1 < pairs.length; at += 2) {
      if (convert) dictionary.items.push(convert(pairs[at], pairs[at + 1]));
      else dictionary.items.push(pairs[at], pairs[at + 1]);
    }
  }
}

/** Folds a little-endian two's complement number, from its top byte down. */
function appendByte(total: number, byte: number, index: number, bytes: Uint8Array): number {
  return index === bytes.length - 1 ? (byte << 24) >> 24 : total * 256 + byte;
}

function shortText(value: Value): string {
  return isText(value) ? latin1Text(value.bytes.subarray(0, 256)) : '?';
}
