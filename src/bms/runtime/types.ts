import { GrafsError, latin1Bytes, latin1Text, UTF8, viewOf } from '../../io/index.js';
import { fail } from '../errors.js';
import { findIntegerLayout, fixedLayout, type IntegerLayout } from '../language/integers.js';
import { PATH_PARTS } from '../language/paths.js';
import { trimEnd } from '../language/text-operators.js';
import { bytesOf, narrow, Real, realOf, textOf, type Value } from '../language/values.js';
import { hexByte } from '../syntax/escapes.js';
import { byteString } from '../syntax/tokens.js';
import type { ScriptFile } from './file.js';
import { type Machine, STOP } from './machine.js';
import { readBits, readInteger, readUnits, readUntil } from './reading.js';
import { encodeInteger } from './writing.js';

/** A type that Get, Put and their relatives name. */
export interface DataType {
  layout?: IntegerLayout;
  read(machine: Machine, file: ScriptFile): Value;
  write?(machine: Machine, value: Value): Uint8Array;
}

/** UTF-16 or UTF-32 in the current byte order, up to a NUL, as text in the current code page. */
export function fromUnicode(machine: Machine, units: string, width: number): string {
  const view = viewOf(latin1Bytes(units));
  let text = '';
  for (let at = 0; at + width <= units.length; at += width) {
    const code = width === 2 ? view.getUint16(at, machine.little) : view.getUint32(at, machine.little);
    if (code === 0) break;
    text += String.fromCodePoint(code > 0x10ffff ? 0xfffd : code);
  }
  try {
    return machine.codepage === UTF8 ? byteString(text) : latin1Text(machine.codepage.encode(text));
  } catch (error) {
    if (error instanceof GrafsError) return byteString(text);
    throw error;
  }
}

export function toUnicode(machine: Machine, bytes: string, width: number): Uint8Array {
  const { codepage, little } = machine;
  const text = (codepage === UTF8 ? new TextDecoder() : codepage).decode(latin1Bytes(bytes));
  const codes = (width === 2 ? text.split('') : [...text]).map((char) => char.codePointAt(0) as number);
  const view = new DataView(new ArrayBuffer(codes.length * width));
  for (const [index, code] of codes.entries())
    view[width === 2 ? 'setUint16' : 'setUint32'](index * width, code, little);
  return new Uint8Array(view.buffer);
}

/** The size of a type's characters, if it is one of the Unicode types. */
export function unicodeWidth(name: string): number | undefined {
  return /^(unicode|utf-?16|wchar(_t)?)$/.test(name) ? 2 : /^(unicode32|utf-?32)$/.test(name) ? 4 : undefined;
}

function unicodeType(width: number): DataType {
  return {
    read: (machine, file) =>
      fromUnicode(
        machine,
        readUnits(machine, file, width, (unit) => unit === 0),
        width,
      ),
    write: (machine, value) => toUnicode(machine, `${textOf(value)}\0`, width),
  };
}

function realType(width: 4 | 8): DataType {
  return {
    read: (machine, file) =>
      new Real(viewOf(machine.readBytes(file, width))[`getFloat${width === 4 ? 32 : 64}`](0, machine.little)),
    write(machine, value) {
      const bytes = new Uint8Array(width);
      viewOf(bytes)[`setFloat${width === 4 ? 32 : 64}`](0, realOf(value), machine.little);
      return bytes;
    },
  };
}

function unsigned(machine: Machine, file: ScriptFile, width: number, little = machine.little): bigint {
  return fixedLayout(width).decode(() => machine.readByte(file), little);
}

/** The x87 format, padded to 12 bytes. */
function readLongDouble(machine: Machine, file: ScriptFile): Value {
  const raw = unsigned(machine, file, 12);
  const magnitude = Number(BigInt.asUintN(64, raw)) * 2 ** (Number((raw >> 64n) & 0x7fffn) - 16383 - 63);
  return new Real((raw >> 79n) & 1n ? -magnitude : magnitude);
}

const dateText = (milliseconds: number): string => new Date(milliseconds).toUTCString().slice(5, -4);

function hexGroups(machine: Machine, file: ScriptFile, widths: number[], little: (index: number) => boolean): string[] {
  return widths.map((width, index) =>
    unsigned(machine, file, width, little(index))
      .toString(16)
      .padStart(width * 2, '0'),
  );
}

function readLine(machine: Machine, file: ScriptFile): string {
  // A NUL ends a line, but NULs and blanks before one are padding, as are blanks and control bytes behind it.
  for (;;) {
    if (file.exists && file.position >= file.size) throw STOP;
    let last = -1;
    const isEnd = (byte: number): boolean => {
      last = byte;
      return byte === 10 || byte === 0;
    };
    const line = readUnits(machine, file, 1, isEnd, true).replace(/^[ \t]+/, '');
    if (line !== '' || last !== 0) return trimEnd(line.split('\r', 1)[0], ' ');
    machine.charge(256);
  }
}

/** Unreal's bounded integer: as many bits as values below the variable ValueMax need. */
function readBounded(machine: Machine, file: ScriptFile): Value {
  const limit = machine.int(machine.lookUp('ValueMax')) >>> 0;
  let value = 0;
  file.partial.position = -1;
  for (let mask = 1; value + mask < limit; mask *= 2) if (readBits(machine, file, 1)) value += mask;
  return narrow(BigInt(value), machine.bits);
}

/** COM's type codes, as QuickBMS reads them. It takes any other for a `long`. */
const VARIANT_TYPES: Record<number, string> = {
  2: 'short',
  4: 'float',
  5: 'double',
  6: 'longlong',
  7: 'longlong',
  8: 'unicode',
  11: 'short',
  17: 'byte',
};
const NESTED_VARIANT = 12;

function readVariant(machine: Machine, file: ScriptFile): Value {
  let code: number;
  do {
    code = Number(unsigned(machine, file, 2));
    machine.readBytes(file, 6);
    machine.charge(64);
  } while (code === NESTED_VARIANT);
  return code < 2 ? 0 : (findType(VARIANT_TYPES[code] ?? 'long') as DataType).read(machine, file);
}

/** The types that are read from the file's bytes, apart from the integers. */
const STORED = new Map<string, DataType>(
  Object.entries<DataType>({
    string: {
      read: (machine, file) => readUntil(machine, file, 0),
      write: (_, value) => latin1Bytes(`${textOf(value)}\0`),
    },
    line: { read: readLine, write: (_, value) => latin1Bytes(`${textOf(value)}\r\n`) },
    binary: {
      read: () => fail('binary data has no end of its own: use GetDString'),
      write: (_, value) => bytesOf(value),
    },
    float: realType(4),
    double: realType(8),
    longdouble: { read: readLongDouble },
    time: { read: (machine, file) => dateText(Number(unsigned(machine, file, 4)) * 1000) },
    time64: { read: (machine, file) => dateText(Number(unsigned(machine, file, 8) / 10_000n) - 11_644_473_600_000) },
    clsid: {
      read: (machine, file) =>
        hexGroups(machine, file, [4, 2, 2, 2, 6], (index) => index < 3 && machine.little).join('-'),
    },
    ipv4: {
      read: (machine, file) => machine.readBytes(file, 4).join('.'),
      write: (_, value) => Uint8Array.from({ length: 4 }, (_, index) => Number(textOf(value).split('.')[index])),
    },
    ipv6: {
      read: (machine, file) =>
        latin1Text(machine.readBytes(file, 16))
          .replace(/./gs, hexByte)
          .replace(/.{4}(?!$)/g, '$&:'),
    },
    variable6: { read: readBounded },
    variant: { read: readVariant },
  }),
);

function traced(type: DataType): DataType {
  const read: DataType['read'] = (machine, file) => {
    const start = file.position;
    const value = type.read(machine, file);
    return machine.tracer ? machine.tracer.read(file, start, value) : value;
  };
  return { ...type, read };
}

/** Looks up a type by its name in lower case. */
export function findType(name: string): DataType | undefined {
  const layout = findIntegerLayout(name);
  if (layout) {
    return {
      layout,
      read: (machine, file) => readInteger(machine, file, layout),
      write: (machine, value) => encodeInteger(machine, value, layout),
    };
  }
  const width = unicodeWidth(name);
  const stored = width ? unicodeType(width) : STORED.get(name);
  if (stored) return traced(stored);
  if (name === 'asize') return { read: (machine, file) => machine.sizeOfFile(file) };
  // A script sees no path of the user's machine: every folder is ".", which Open resolves.
  const part = PATH_PARTS.get(name);
  if (part) return { read: (_, file) => part(`./${byteString(file.path)}`).replace(/^\/.*/, '') };
  return /^(current|input|output|bms|exe)_folder$/.test(name) ? { read: () => '.' } : undefined;
}
