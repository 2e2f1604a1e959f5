import { alignUp, type Cursor, concatBytes, GrafsError, untilNul } from '../../io/index.js';
import { uint32Bytes } from '../splice.js';

/** The tags of values in a binary resource, which are the same in Godot 2, 3 and 4. */
export const TYPE = {
  bool: 2,
  int: 3,
  string: 5,
  image: 21,
  nodePath: 22,
  object: 24,
  dictionary: 26,
  array: 30,
  bytes: 31,
  int32s: 32,
  strings: 34,
  int64: 40,
  double: 41,
  stringName: 44,
  int64s: 48,
} as const;

/** A value and where it is stored. Only the kinds that converters need are decoded. */
export interface Variant {
  type: number;
  /** After the tag, which the members of a packed array of strings do not have. */
  start: number;
  end: number;
  number?: number;
  text?: string;
  /** The content of a packed array of numbers. */
  bytes?: Uint8Array;
  /** An array's members, or a dictionary's keys and values in turn. */
  items?: Variant[];
}

export interface Dialect {
  formatVersion: number;
  realBytes: number;
}

/** Sizes by tag: in bytes, or in reals where a build of the engine may make those doubles. */
const FIXED_BYTES: Record<number, number> = {
  1: 0,
  20: 16,
  23: 4,
  25: 0,
  41: 8,
  42: 0,
  43: 0,
  45: 8,
  46: 16,
  47: 12,
  51: 16,
};
const FIXED_REALS: Record<number, number> = {
  4: 1,
  10: 2,
  11: 4,
  12: 3,
  13: 4,
  14: 4,
  15: 6,
  16: 9,
  17: 12,
  18: 6,
  50: 4,
  52: 16,
};
const MEMBER_BYTES: Record<number, number> = { 31: 1, 32: 4, 33: 4, 36: 16, 48: 8, 49: 8 };
const MEMBER_REALS: Record<number, number> = { 35: 3, 37: 2, 53: 4 };
const MAX_DEPTH = 200;
const INLINE_NAME = 0x80000000;

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function readString(cursor: Cursor, length: number = cursor.u32('a string')): string {
  return decoder.decode(untilNul(cursor.bytes(length, 'a string')));
}

/** An index into the file's table of names, or the name itself. */
export function readName(cursor: Cursor, names: readonly string[] = []): string {
  const index = cursor.u32('a name');
  return index >= INLINE_NAME ? readString(cursor, index - INLINE_NAME) : (names[index] ?? '');
}

export function readVariant(cursor: Cursor, dialect: Dialect, depth = 0): Variant {
  if (depth > MAX_DEPTH) throw new GrafsError('limit', `its values nest more than ${MAX_DEPTH} deep`);
  return located(cursor, cursor.u32('a value'), (type) => readContent(cursor, type, dialect, depth));
}

function located(cursor: Cursor, type: number, read: (type: number) => Partial<Variant> | undefined): Variant {
  const start = cursor.position;
  const content = read(type);
  cursor.source.require(start, cursor.position - start, 'a value');
  return { type, start, end: cursor.position, ...content };
}

function readItems(cursor: Cursor, count: number, read: () => Variant): Variant[] {
  cursor.expect(count, 4, 'an array');
  return Array.from({ length: count }, read);
}

function readContent(cursor: Cursor, type: number, dialect: Dialect, depth: number): Partial<Variant> | undefined {
  switch (type) {
    case TYPE.bool:
    case TYPE.int:
      return { number: cursor.i32() };
    case TYPE.int64:
      return { number: cursor.u32() + cursor.i32() * 2 ** 32 };
    case TYPE.string:
    case TYPE.stringName:
      return { text: readString(cursor) };
    case TYPE.strings: {
      const readMember = (): Variant => located(cursor, TYPE.string, () => ({ text: readString(cursor) }));
      return { items: readItems(cursor, cursor.u32(), readMember) };
    }
    case TYPE.array:
    case TYPE.dictionary: {
      // The top bit once marked a shared container.
      const count = (cursor.u32() & 0x7fffffff) * (type === TYPE.dictionary ? 2 : 1);
      return { items: readItems(cursor, count, () => readVariant(cursor, dialect, depth + 1)) };
    }
  }
  const memberBytes = MEMBER_BYTES[type] ?? MEMBER_REALS[type] * dialect.realBytes;
  if (memberBytes) return { bytes: readPadded(cursor, cursor.u32() * memberBytes) };
  skipContent(cursor, type, dialect);
  return undefined;
}

function readPadded(cursor: Cursor, length: number): Uint8Array {
  return cursor.bytes(alignUp(length, 4), 'an array').subarray(0, length);
}

function skipContent(cursor: Cursor, type: number, { formatVersion, realBytes }: Dialect): void {
  if (type === TYPE.nodePath) {
    const count = cursor.u16() + (cursor.u16() & 0x7fff) + (formatVersion < 3 ? 1 : 0);
    for (let index = 0; index < count; index++) readName(cursor);
  } else if (type === TYPE.object) {
    // No object, another file by its type and path, or a number in one of the file's two lists.
    const kind = cursor.u32();
    if (kind === 1) for (let index = 0; index < 2; index++) readString(cursor);
    else if (kind !== 0) cursor.u32();
  } else if (type === TYPE.image) {
    // Godot 2: empty, raw after four fields, or a PNG or WebP.
    const encoding = cursor.u32();
    if (encoding !== 0) readPadded(cursor, cursor.skip(encoding === 1 ? 16 : 0).u32());
  } else {
    const size = FIXED_BYTES[type] ?? FIXED_REALS[type] * realBytes;
    if (Number.isNaN(size)) {
      throw new GrafsError('unsupported', `it has a value of the unknown type ${type}`, { offset: cursor.position });
    }
    cursor.skip(size);
  }
}

export function dictionaryOf(variant: Variant | undefined): Map<string | undefined, Variant> {
  const items = variant?.type === TYPE.dictionary ? (variant.items ?? []) : [];
  return new Map(items.flatMap((key, index) => (index % 2 ? [] : [[key.text, items[index + 1]]])));
}

export function int32sOf(variant: Variant | undefined): Int32Array {
  const bytes = variant?.type === TYPE.int32s ? variant.bytes : undefined;
  return new Int32Array(new Uint8Array(bytes ?? []).buffer);
}

/** A string without its tag. */
export function stringBytes(text: string): Uint8Array {
  const bytes = new TextEncoder().encode(`${text}\0`);
  return concatBytes([uint32Bytes(bytes.length), bytes]);
}

/** A packed array of bytes without its tag. */
export function packedBytes(bytes: Uint8Array): Uint8Array {
  return concatBytes([uint32Bytes(bytes.length), bytes, new Uint8Array(-bytes.length & 3)]);
}

export function tagged(type: number, ...content: Uint8Array[]): Uint8Array {
  return concatBytes([uint32Bytes(type), ...content]);
}

export function arrayBytes(members: Uint8Array[]): Uint8Array {
  return concatBytes([uint32Bytes(TYPE.array), uint32Bytes(members.length), ...members]);
}
