import { latin1Bytes } from '../../../io/index.js';
import type { Program } from '../../compile/program.js';
import { fixedLayout, type IntegerLayout } from '../../language/integers.js';
import { Bytes, type Int, intOf, isText, sizeOf, textOf, type Value, wrap } from '../../language/values.js';
import { ScriptFile } from '../../runtime/file.js';
import type { Machine } from '../../runtime/machine.js';
import type { RunningKey } from '../../runtime/scrambling.js';
import type { Line, LogArguments, Tracer, Transfer } from '../../runtime/tracer.js';
import { Field, type Operand, Position, Traced } from './numbers.js';
import { SpaceRecorder } from './space-recorder.js';
import { type Comparison, listIn, type Read } from './trace.js';

const MOST_COMPARISONS = 1_000_000;
/** Latin text in UTF-16, which scripts read with GetDString and then convert. */
const UTF_16 = /^(?:(?:[^\0]\0){2,}|(?:\0[^\0]){2,})\0*$/;

/** A string that knows where it was read, so that GetVarChr can take fields from it. */
class ReadBytes extends Bytes {
  read: Read;

  constructor(data: Uint8Array, read: Read) {
    super(data);
    this.read = read;
  }

  override clone(): Bytes {
    return new ReadBytes(super.clone().data, this.read);
  }
}

/** Builds the Trace of a run: it follows numbers from where they are read to where they are used. */
export class Recorder extends SpaceRecorder implements Tracer {
  private picksFromStrings = false;
  /** The comparison that the running statement has made. */
  protected lastTest: Comparison | undefined;

  override begin(machine: Machine, program: Program): void {
    super.begin(machine, program);
    this.picksFromStrings = program.statements.some(({ command }) => command === 'getvarchr');
  }

  protected operand(value: Value): Operand {
    return value instanceof Traced ? value : intOf(value, this.machine.bits);
  }

  private addRead(file: ScriptFile, start: number, length: number): Read {
    const space = this.spaceOf(file);
    const { statement, order, loop, turn } = this.event();
    const read: Read = {
      statement,
      order,
      loop,
      turn,
      space,
      start,
      length,
      keys: file.scrambling,
      isEncrypted: this.machine.fileCrypt,
      field: undefined,
      text: undefined,
      index: space.reads.length,
    };
    if (length === 0) return read;
    space.reads.push(read);
    listIn(this.trace.columns, statement).push(read);
    const seek = this.pending.get(file);
    if (seek) {
      seek.isRead = true;
      this.pending.delete(file);
    }
    return read;
  }

  read(file: ScriptFile, start: number, value: Value, layout?: IntegerLayout, length?: Value): Value {
    const read = this.addRead(file, start, file.position - start);
    if (layout) {
      read.field = new Field(intOf(value, this.machine.bits), read, layout, this.machine.little);
      return read.field;
    }
    if (typeof value === 'string') read.text = UTF_16.test(value) ? value.replaceAll('\0', '') : textOf(value);
    if (length !== undefined) read.givenLength = this.operand(length);
    if (!this.picksFromStrings || !isText(value) || value.length !== read.length) return value;
    return new ReadBytes(value instanceof Bytes ? value.content : latin1Bytes(value), read);
  }

  readBits(file: ScriptFile, start: number, skipped: number, count: number, value: Int): Value {
    const read = this.addRead(file, start, file.position - start);
    return new Field(value, read, fixedLayout(read.length), this.machine.little, { skipped, count });
  }

  /** These are not listed, as a decryption loop makes millions. A Log or a GoTo keeps those that matter. */
  pick(destination: ScriptFile | Bytes, offset: number, value: Int, layout: IntegerLayout): Value {
    const { at: statement, little } = this.machine;
    const length = layout.width;
    if (destination instanceof ScriptFile) {
      if (this.decrypting.get(statement) === this.spaceOf(destination)) return value;
      const read = {
        statement,
        order: this.order,
        loop: undefined,
        turn: this.turns.current(this.order),
        space: this.spaceOf(destination),
        start: offset,
        length,
      };
      return new Field(value, read, layout, little);
    }
    if (!(destination instanceof ReadBytes) || offset + length > destination.read.length) return value;
    return new Field(value, { ...destination.read, start: destination.read.start + offset, length }, layout, little);
  }

  write(destination: ScriptFile | Bytes, offset: number, length: number, value: Value = 0): void {
    if (destination instanceof ScriptFile) this.writeMemory(destination, offset, length, value);
    else if (destination instanceof ReadBytes && !destination.read.isEncrypted)
      destination.read = { ...destination.read, isEncrypted: true };
  }

  position(file: ScriptFile): Value {
    const target = this.pending.get(file);
    if (target?.position === file.position) return target.target;
    return file.position === 0
      ? 0
      : new Position(wrap(file.position, this.machine.bits), this.spaceOf(file), file.position, 'after');
  }

  size(file: ScriptFile): Value {
    return new Position(wrap(file.size, this.machine.bits), this.spaceOf(file), file.size, 'end');
  }

  found(file: ScriptFile, offset: number): Value {
    return new Position(wrap(offset, this.machine.bits), this.spaceOf(file), offset, 'at');
  }

  seek(file: ScriptFile, target: Value): void {
    const { statement, order } = this.event();
    const seek = {
      statement,
      order,
      space: this.spaceOf(file),
      target: this.operand(target),
      position: file.position,
      isRead: false,
    };
    this.trace.seeks.push(seek);
    this.pending.set(file, seek);
  }

  anchor(key: RunningKey, position: Value): void {
    if (key.key.length > 1) this.trace.anchors.set(key, this.operand(position));
  }

  compare(leftValue: Value, rightValue: Value, outcome: (left: Value, right: Value) => boolean): void {
    if (!(leftValue instanceof Traced || rightValue instanceof Traced) || isText(leftValue) || isText(rightValue))
      return;
    const comparison = {
      statement: this.machine.at,
      left: this.operand(leftValue),
      right: this.operand(rightValue),
      outcome,
    };
    this.lastTest = comparison;
    for (const side of [comparison.left, comparison.right])
      if (side instanceof Traced && side.mainField) side.mainField.isCompared = true;
    const goesOn = this.loops.test(comparison, this.order, (offsetName) => {
      const file = this.loops.fileReadIn(comparison.statement, this.machine);
      const offset = offsetName === undefined ? undefined : this.machine.lookUp(offsetName);
      return {
        space: this.spaceOf(file),
        position: this.operand(this.position(file)),
        offset: offset instanceof Traced ? offset : undefined,
      };
    });
    if (!goesOn && this.trace.comparisons.length < MOST_COMPARISONS) this.trace.comparisons.push(comparison);
  }

  beforeTurn(loop: number, goesOn: boolean): boolean {
    const test = this.lastTest?.statement === this.machine.at ? this.lastTest : undefined;
    this.lastTest = undefined;
    // One number is for the loop's start, which is no part of its first turn.
    this.order += 2;
    this.turns.tested(loop, goesOn, this.order, test);
    return goesOn;
  }

  /** `written` are the script's own arguments, where the Log was given others. */
  log(transfer: Transfer, written: LogArguments = transfer.given): void {
    const { given, cipher, target } = transfer;
    const { file, places = [], blockSize } = given;
    const { bits, append, codec, encryption } = this.machine;
    const space = this.spaceOf(file);
    const size = written.size === undefined ? undefined : this.declared(file, written.size, places[2]);
    const packed = sizeOf(given.storedSize, bits);
    // A Clog whose stored size is 0 copies the bytes as they are.
    const isCopy = packed === 0 && transfer.storedSize > 0;
    const destination = this.destinationFor(transfer);
    const segment = this.addSegment(space, transfer.offset, Math.max(transfer.storedSize, packed), destination);
    segment.keys = file.scrambling;
    segment.offset = this.declared(file, written.offset, places[0]);
    segment.storedSize = isCopy ? size : this.declared(file, written.storedSize, places[1]);
    segment.size = size;
    segment.at = transfer.at;
    segment.decoded = transfer.length;
    if (size !== undefined && !isCopy) segment.codec = codec;
    if (cipher === 'opaque') segment.hasUnknownCipher = true;
    else if (cipher) segment.cipher = cipher;
    if (blockSize !== undefined && encryption) segment.blockSize = this.operand(blockSize);
    const { loop } = segment;
    if (loop && target)
      loop.destination =
        append !== undefined && (loop.destination === undefined || loop.destination === destination)
          ? destination
          : null;
  }

  line(line: Line): void {
    const { file, entry, start, length, offset, size } = line;
    const destination = this.trace.destinationOfEntry.get(entry) ?? this.newDestination({ entry });
    const segment = this.addSegment(this.spaceOf(file), start, length, destination);
    const storedSize = size === undefined ? undefined : this.operand(size);
    Object.assign(segment, { offset: this.operand(offset), storedSize, keys: file.scrambling, line });
  }

  /** MultiEx's Log says where a number was read. That counts where following the number has lost track of it. */
  private declared(file: ScriptFile, value: Value, place: Value | undefined): Operand {
    const operand = this.operand(value);
    const start = place === undefined ? 0 : sizeOf(place, this.machine.bits);
    if (operand instanceof Traced || start <= 0 || !file.source?.has(start, 4)) return operand;
    const layout = fixedLayout(4);
    const bytes = file.source.read(start, 4).values();
    const stored = layout.decode(() => bytes.next().value as number, this.machine.little);
    if (Number(stored) !== sizeOf(operand, this.machine.bits)) return operand;
    return new Field(
      operand,
      { ...this.event(), space: this.spaceOf(file), start, length: 4 },
      layout,
      this.machine.little,
    );
  }
}
