import { encodeString } from '../../../formats/unreal-pak/strings.js';
import { Cursor, GrafsError, latin1Text, UTF8, untilNul } from '../../../io/index.js';
import type { Converter } from '../../converter.js';
import { Splicer, uint32Bytes } from '../../splice.js';
import { UTF16_TEXT } from '../charset.js';
import { type Changes, defineTable, type Table, textBudget } from '../table.js';

/*
 * Namespaces of keys, each with the hash of its source text. Version 0 has no header, and each text follows its key.
 * From version 1 on a key has an index into a pool at the end. Version 2 adds hashes of names, and counts of uses.
 */
const MAGIC = '\x0e\x14\x74\x75\x67\x4a\x03\xfc\x4a\x15\x90\x9d\xc3\x37\x7f\x1b';
const LAST_VERSION = 3;

interface StoredString {
  text: string;
  start: number;
  end: number;
}

interface Key {
  name: string;
  string: StoredString;
  /** Where its index into the pool is. */
  indexAt: number;
}

export const unrealLocres: Converter<'text'> = defineTable({
  id: 'unreal-locres',
  title: 'Unreal localization table',
  games: ['Unreal Engine 4 and 5'],
  extensions: ['.locres'],
  detect: (head, { path }) => hasMagic(head) || /\.locres$/i.test(path),
  read,
});

function hasMagic(bytes: Uint8Array): boolean {
  return latin1Text(bytes.subarray(0, MAGIC.length)) === MAGIC;
}

/** A length with the NUL, which is negative for UTF-16, then the characters. */
function readString(cursor: Cursor): StoredString {
  const start = cursor.position;
  const length = cursor.i32('a string');
  const bytes = cursor.bytes(length < 0 ? -2 * length : length, 'a string');
  const text = length < 0 ? UTF16_TEXT.decode(bytes.subarray(0, -2)) : latin1Text(untilNul(bytes));
  return { text, start, end: cursor.position };
}

function read(bytes: Uint8Array): Table {
  const cursor = new Cursor(bytes);
  const version = hasMagic(bytes) ? cursor.skip(MAGIC.length).u8('the version') : 0;
  if (version > LAST_VERSION) throw new GrafsError('unsupported', `it is of version ${version}; grafs reads 0 to 3`);
  const pool = version > 0 ? new Pool(bytes, cursor.u64('the header'), version) : undefined;
  const hashBytes = version >= 2 ? 4 : 0;
  const spend = textBudget(bytes.length);
  const keys: Key[] = [];
  if (version >= 2) cursor.u32('the count of keys');
  for (let namespaces = cursor.u32('the count of namespaces'); namespaces > 0; namespaces--) {
    const namespace = readString(cursor.skip(hashBytes)).text;
    for (let count = cursor.u32('a count of keys'); count > 0; count--) {
      const key = readString(cursor.skip(hashBytes)).text;
      const indexAt = cursor.skip(4).position;
      const string = pool ? pool.strings[cursor.u32('a key')] : readString(cursor);
      if (!string) throw new GrafsError('damaged', `the key "${key}" has no text`, { offset: indexAt });
      spend(namespace.length + string.text.length);
      keys.push({ name: namespace ? `${namespace}/${key}` : key, string, indexAt });
    }
  }
  return {
    messages: keys.map(({ name, string }) => ({ key: name, text: string.text })),
    write: (changes) => write(new Splicer(bytes), keys, pool, changes),
  };
}

class Pool {
  readonly strings: StoredString[] = [];
  readonly start: number;
  readonly end: number;
  readonly countsUses: boolean;

  constructor(bytes: Uint8Array, start: number, version: number) {
    this.start = start;
    this.countsUses = version >= 2;
    // A table with no keys may give -1 as the pool's offset.
    const cursor = new Cursor(bytes, start);
    for (let count = start < 2 ** 63 ? cursor.u32('the pool of strings') : 0; count > 0; count--) {
      this.strings.push(readString(cursor));
      if (this.countsUses) cursor.u32('the pool of strings');
    }
    this.end = cursor.position;
  }
}

/** The last key to use a string changes it in place. The others get a new one at the end of the pool. */
function write(splicer: Splicer, keys: Key[], pool: Pool | undefined, changes: Changes): Uint8Array {
  const uses = new Map<StoredString, number>();
  for (const { string } of keys) uses.set(string, (uses.get(string) ?? 0) + 1);
  const split = new Set<StoredString>();
  let count = pool?.strings.length ?? 0;
  for (const [index, { text }] of changes) {
    const { string, indexAt } = keys[index];
    const users = uses.get(string) as number;
    if (!pool || users === 1) {
      splicer.replace(string.start, string.end, encodeString(text, UTF8));
      continue;
    }
    uses.set(string, users - 1);
    split.add(string);
    splicer.setUint32(indexAt, count++);
    splicer.insert(pool.end, encodeString(text, UTF8), ...(pool.countsUses ? [uint32Bytes(1)] : []));
  }
  if (pool) splicer.setUint32(pool.start, count);
  if (pool?.countsUses) for (const string of split) splicer.setUint32(string.end, uses.get(string) as number);
  return splicer.finish();
}
