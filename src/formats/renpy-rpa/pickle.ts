import { concatBytes, latin1Bytes, record, u32 } from '../../io/index.js';
import type { Text } from './unpickle.js';

/** One entry of the index: its name, and for each segment the numbers as stored and perhaps some leading bytes. */
export interface IndexRow {
  name: Text;
  segments: { offset: number; length: number; prefix?: Uint8Array }[];
  /** The name is all that could be read of it. */
  isMalformed?: boolean;
}

const Length = record({ value: u32 });
const opcodes = latin1Bytes;
/** Nothing reads the memo. Some unpackers count opcodes instead of running them, so these follow Python's own pattern. */
const MEMO = 'q\x01';
const OPEN_DICTIONARY = opcodes(`}${MEMO}(`);
const OPEN_LIST = opcodes(`${MEMO}]${MEMO}`);
const APPEND_PAIR = opcodes(`\x86${MEMO}a`);
const APPEND_TRIPLE = opcodes(`\x87${MEMO}a`);
const BATCH_ROWS = 1000;
const NEXT_BATCH = opcodes('u(');
const CLOSE_DICTIONARY = opcodes('u.');

/** A dictionary of lists of tuples. Protocol 2 suits both Python 2 and 3; only a later one can spell bytes. */
export function pickleIndex(rows: readonly IndexRow[], protocol: 2 | 3): Uint8Array {
  const byteString = opcodes(protocol === 2 ? 'U' : 'C');
  const longByteString = opcodes(protocol === 2 ? 'T' : 'B');
  const unicodeString = opcodes('X');
  const pieces = [Uint8Array.of(0x80, protocol), OPEN_DICTIONARY];
  const putText = (bytes: Uint8Array, unicode: boolean): void => {
    if (!unicode && bytes.length < 256) pieces.push(byteString, Uint8Array.of(bytes.length), bytes);
    else pieces.push(unicode ? unicodeString : longByteString, Length.encode({ value: bytes.length }), bytes);
  };
  for (const [index, { name, segments }] of rows.entries()) {
    if (index > 0 && index % BATCH_ROWS === 0) pieces.push(NEXT_BATCH);
    putText(name.bytes, name.unicode);
    pieces.push(OPEN_LIST);
    for (const { offset, length, prefix } of segments) {
      pieces.push(integer(offset), integer(length));
      if (prefix) putText(prefix, false);
      pieces.push(prefix ? APPEND_TRIPLE : APPEND_PAIR);
    }
  }
  pieces.push(CLOSE_DICTIONARY);
  return concatBytes(pieces);
}

/** BININT where it fits, and otherwise LONG1. */
function integer(value: number): Uint8Array {
  if (value < 2 ** 31) return Uint8Array.of(0x4a, value, value >>> 8, value >>> 16, value >>> 24);
  const digits: number[] = [];
  for (let rest = value; rest > 0 || digits[digits.length - 1] > 0x7f; rest = Math.floor(rest / 256)) {
    digits.push(rest % 256);
  }
  return Uint8Array.of(0x8a, digits.length, ...digits);
}
