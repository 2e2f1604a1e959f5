import { type Cursor, concatBytes, type Encoding, UTF8, untilNul } from '../../io/index.js';
import { Word } from './records.js';

const utf16 = new TextDecoder('utf-16le');

/** A string is its length with the NUL, negative if it is UTF-16, and its characters. */
export function readString(cursor: Cursor, encoding: Encoding): string {
  const length = cursor.i32('a name');
  if (length >= 0) return encoding.decode(untilNul(cursor.bytes(length, 'a name')));
  return utf16.decode(cursor.bytes(-length * 2, 'a name').subarray(0, -2));
}

/** The string as it is stored, so that it can be written back untouched. */
export function storedString(cursor: Cursor): Uint8Array {
  const length = cursor.i32('a name');
  return cursor.skip(-Word.size).bytes(Word.size + (length < 0 ? -length * 2 : length), 'a name');
}

export function utf16Bytes(text: string): Uint8Array {
  return Uint8Array.from({ length: text.length * 2 }, (_, at) => text.charCodeAt(at >> 1) >> (at & 1 ? 8 : 0));
}

/** The engine stores all but ASCII as UTF-16, so a code page is used only if the user names one. */
export function encodeString(text: string, encoding: Encoding): Uint8Array {
  const isWide = encoding === UTF8 && /[^ -~]/.test(text);
  const bytes = isWide ? utf16Bytes(`${text}\0`) : encoding.encode(`${text}\0`);
  return concatBytes([Word.encode({ value: (isWide ? -bytes.length / 2 : bytes.length) >>> 0 }), bytes]);
}
