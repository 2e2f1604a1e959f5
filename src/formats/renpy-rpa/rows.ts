import { inflate } from '#platform/zlib';
import { inflateOptions } from '../../codecs/compression/deflate.js';
import { GrafsError, LIMITS, lastAtOrBelow, latin1Bytes, type Source, UTF8 } from '../../io/index.js';
import { type Header, POINTER_DIGITS, xorKey } from './header.js';
import type { IndexRow } from './pickle.js';
import { isText, unpickleDictionary, type Value } from './unpickle.js';

export const ZLIB = { name: 'zlib' };
/** The index does not state its size, so its limits go by its packed size. */
const EXPANSION = 100;
const STEPS_PER_BYTE = 8;
const ALLOWANCE = 2 ** 20;

export function hasPrefix({ segments }: IndexRow): boolean {
  return segments.some(({ prefix }) => prefix?.length);
}

/**
 * The index follows the files. It is a zlib stream of a pickled dictionary from each name to a list of
 * `(offset, length)` or `(offset, length, prefix)`. A prefix is the start of the content.
 * Rows take far more memory than their pickle, so they are read again whenever they are needed.
 */
export class Index {
  /** Both are known once the rows have been read. */
  key: number;
  protocol = 0;
  /** Where the zlib stream ends. The engine passes over what follows. */
  readonly end: number;
  private readonly source: Source;
  private readonly header: Header;
  private readonly pickle: Uint8Array;

  static open(source: Source, header: Header): Index {
    const { indexOffset, pointerStart } = header;
    if (indexOffset < pointerStart + POINTER_DIGITS)
      throw new GrafsError('damaged', 'its index overlaps its first line');
    source.require(indexOffset, 1, 'the index');
    const packed = source.read(indexOffset, source.size - indexOffset, 'the index');
    const size = packed.length * EXPANSION + ALLOWANCE;
    const { output, consumed } = inflate(packed, inflateOptions('zlib', 'stated', packed, size));
    return new Index(source, header, output, indexOffset + consumed);
  }

  private constructor(source: Source, header: Header, pickle: Uint8Array, end: number) {
    this.end = end;
    this.source = source;
    this.header = header;
    this.pickle = pickle;
    this.key = header.keys[0];
  }

  /** Converts the rows, with their lengths as they are stored. */
  map<Result>(convert: (row: IndexRow) => Result): Result[] {
    const maxSteps = (this.end - this.header.indexOffset) * STEPS_PER_BYTE + ALLOWANCE;
    // A pickle can use one list or one name many times over.
    let allowance = this.pickle.length * 2;
    let count = 0;
    const { items, protocol } = unpickleDictionary(this.pickle, maxSteps, (name, list) => {
      const row = rowOf(name, list, (cost) => {
        allowance -= cost;
        if (allowance < 0) throw new GrafsError('limit', 'its index lists more than it has bytes for');
      });
      if (count === 0) this.chooseKey(row);
      if (++count > LIMITS.entries) throw new GrafsError('limit', `it has more than ${LIMITS.entries} entries`);
      return convert(row);
    });
    this.protocol = protocol;
    return items;
  }

  /** The rows, with lengths that count their prefixes. */
  rows(): IndexRow[] {
    const rows = this.map((row) => row);
    if (rows.some(hasPrefix) && omitsPrefixes(rows, this.key, this.header.indexOffset)) countPrefixes(rows, this.key);
    return rows;
  }

  private chooseKey({ segments: [first] }: IndexRow): void {
    const fits = (key: number): boolean => this.source.has(xorKey(first.offset, key), xorKey(first.length, key));
    this.key = (first && this.header.keys.find(fits)) ?? this.key;
  }
}

function rowOf(name: Value, list: Value, spend: (cost: number) => void): IndexRow {
  if (!isText(name)) throw new GrafsError('damaged', 'its index is not a dictionary of files');
  spend(name.bytes.length + (Array.isArray(list) ? list.length : 0));
  if (!Array.isArray(list) || !list.every(isSegment)) return { name, segments: [], isMalformed: true };
  const segments = list.map(([offset, length, prefix]) => {
    if (!prefix?.unicode) return { offset, length, prefix: prefix?.bytes };
    spend(prefix.bytes.length);
    // Ren'Py takes a prefix of text as Latin-1.
    return { offset, length, prefix: latin1Bytes(UTF8.decode(prefix.bytes)) };
  });
  return { name, segments };
}

/** Ren'Py counts a prefix in the length. A packer that does not shows by lengths that reach exactly to what follows. */
function omitsPrefixes(rows: readonly IndexRow[], key: number, indexOffset: number): boolean {
  const segments = rows.flatMap((row) => row.segments);
  const starts = Float64Array.from([indexOffset, ...segments.map(({ offset }) => xorKey(offset, key))]).sort();
  return segments.every(({ offset, length, prefix }) => {
    const start = xorKey(offset, key);
    return !prefix?.length || start + xorKey(length, key) === starts[lastAtOrBelow(starts, start) + 1];
  });
}

function countPrefixes(rows: readonly IndexRow[], key: number): void {
  for (const segment of rows.flatMap((row) => row.segments)) {
    segment.length = xorKey(xorKey(segment.length, key) + (segment.prefix?.length ?? 0), key);
  }
}

function isSegment(tuple: Value): tuple is [number, number, IndexRow['name'] | null] {
  const [offset, length, prefix = null] = Array.isArray(tuple) ? tuple : [];
  return isSize(offset) && isSize(length) && (prefix === null || isText(prefix));
}

function isSize(value: Value | undefined): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
