import { copyOf, latin1Text, viewOf } from '../../io/index.js';
import type { IntegerLayout } from '../language/integers.js';
import { checkLength } from '../language/text-operators.js';
import { Bytes, type Int, narrow, Truncated, type Value } from '../language/values.js';
import type { ScriptFile } from './file.js';
import type { Machine } from './machine.js';

/** Longer data stays in bytes, which GetVarChr and the Put commands take without converting. */
const TEXT_UP_TO = 1024;

/** A fixed-width integer as a variable holds it. */
export function integerAt(machine: Machine, view: DataView, at: number, layout: IntegerLayout): Int | Truncated {
  const { width, signed } = layout;
  const { little, bits } = machine;
  if (width === 4) return bits === 32 || signed ? view.getInt32(at, little) : view.getUint32(at, little);
  if (width === 8) {
    const low = view.getInt32(little ? at : at + 4, little);
    const high = view.getInt32(little ? at + 4 : at, little);
    if (bits === 32) return high === 0 || high === low >> 31 ? low : new Truncated(low);
    return high >= 0 && high < 2 ** 21 ? high * 2 ** 32 + (low >>> 0) : narrow(view.getBigInt64(at, little), bits);
  }
  let value = width === 1 ? view.getUint8(at) : view.getUint16(at, little);
  if (width === 3) value = little ? value | (view.getUint8(at + 2) << 16) : (value << 8) | view.getUint8(at + 2);
  return signed ? (value << (32 - width * 8)) >> (32 - width * 8) : value;
}

export function readInteger(machine: Machine, file: ScriptFile, layout: IntegerLayout): Value {
  const start = file.position;
  let value: Value;
  if (layout.width === 0) {
    value = narrow(
      layout.decode(() => machine.readByte(file), machine.little),
      machine.bits,
    );
  } else if (machine.isPlain(file)) {
    const at = file.take(layout.width);
    value = integerAt(machine, file.view, at, layout);
  } else value = integerAt(machine, viewOf(machine.readBytes(file, layout.width)), 0, layout);
  return machine.tracer ? machine.tracer.read(file, start, value, layout) : value;
}

export function readString(machine: Machine, file: ScriptFile, length: number): string | Bytes {
  if (length <= TEXT_UP_TO)
    return machine.isPlain(file) ? file.takeText(length) : latin1Text(machine.readBytes(file, length));
  if (file.position + length <= file.size) checkLength(length);
  const bytes = new Bytes(copyOf(machine.readBytes(file, length)));
  machine.charge(length);
  return bytes;
}

/** Reads units of `width` bytes up to one that `ends` the text, which is consumed and left out. */
export function readUnits(
  machine: Machine,
  file: ScriptFile,
  width: number,
  ends: (unit: number) => boolean,
  endOfFileEnds = false,
): string {
  const bytes: number[] = [];
  while (!endOfFileEnds || file.position < file.size) {
    let unit = 0;
    for (let index = 0; index < width; index++) {
      const byte = machine.readByte(file);
      bytes.push(byte);
      unit = machine.little ? unit | (byte << (8 * index)) : (unit << 8) | byte;
    }
    if (ends(unit)) {
      bytes.length -= width;
      break;
    }
    checkLength(bytes.length * 8);
  }
  machine.charge(bytes.length * 32);
  return latin1Text(Uint8Array.from(bytes));
}

export function readUntil(machine: Machine, file: ScriptFile, delimiter: number): string {
  const length = machine.isPlain(file) ? file.distanceTo(delimiter) : -1;
  if (length < 0 || length > TEXT_UP_TO) return readUnits(machine, file, 1, (byte) => byte === delimiter);
  const text = file.takeText(length);
  file.position++;
  return text;
}

/** GetBits. More bits than a variable has come as bytes. */
export function readBits(machine: Machine, file: ScriptFile, count: number): Value {
  if (count > machine.bits) {
    checkLength(count / 8);
    machine.charge(count * 8);
    const bytes = new Uint8Array(Math.ceil(count / 8));
    for (let at = 0; at < bytes.length; at++) bytes[at] = readSmall(machine, file, Math.min(count - 8 * at, 8));
    return new Bytes(bytes);
  }
  const first = readSmall(machine, file, Math.min(count, 32));
  if (count <= 32) return machine.bits === 32 ? first | 0 : first;
  const [a, b] = [BigInt(first), BigInt(readSmall(machine, file, count - 32))];
  return narrow(machine.little ? a | (b << 32n) : (a << BigInt(count - 32)) | b, 64);
}

/** How many bits of the byte before the position have been used, if it has any left. */
export function bitsUsed({ partial, position }: ScriptFile): number {
  return partial.position === position ? partial.used & 7 : 0;
}

function readSmall(machine: Machine, file: ScriptFile, count: number): number {
  const { partial } = file;
  let value = 0;
  for (let index = 0; index < count; index++) {
    if (bitsUsed(file) === 0) {
      partial.byte = machine.readByte(file);
      partial.position = file.position;
      partial.used = 0;
    }
    const bit = (partial.byte >> (machine.little ? partial.used : 7 - partial.used)) & 1;
    value = machine.little ? value | (bit << index) : (value << 1) | bit;
    partial.used++;
  }
  return value >>> 0;
}
