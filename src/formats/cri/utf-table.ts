import {
  alignUp,
  bytes,
  Cursor,
  concatBytes,
  GrafsError,
  latin1Bytes,
  latin1Text,
  NO_BYTES,
  record,
  u16be,
  u32be,
  viewOf,
} from '../../io/index.js';
import { nameInPool } from '../common/folder-tree.js';

/**
 * CRI's `@UTF` table, big-endian: the Header, the columns, the rows, then pools of strings and of binary data.
 * Offsets count from BASE. A column has one constant value, a value in each row, or none.
 */
const Header = record({
  signature: bytes(4),
  size: u32be,
  encoding: u16be,
  rowsOffset: u16be,
  stringsOffset: u32be,
  dataOffset: u32be,
  name: u32be,
  columnCount: u16be,
  rowSize: u16be,
  rowCount: u32be,
});
const SIGNATURE = '@UTF';
const BASE = 8;
const FLAG = { constant: 0x20, perRow: 0x40 };
const TYPE = { string: 10, data: 11 };
/** By type. Numbers are kept as their unsigned bits, whatever they mean. */
const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 4, 8];
const NULL_STRING = '<NULL>';
const MAX_CELLS = 20_000_000;

/** Strings are Latin-1 text of their bytes. */
export type Value = bigint | string | Uint8Array;
export type UtfRow = Record<string, Value | undefined>;

export interface UtfTable {
  name: string;
  encoding: number;
  columns: { name: string; flags: number; constant?: Value }[];
  rows: UtfRow[];
}

export const numberIn = (row: UtfRow, column: string): number =>
  typeof row[column] === 'bigint' ? Number(row[column]) : 0;
export const textIn = (row: UtfRow, column: string): string =>
  typeof row[column] === 'string' && row[column] !== NULL_STRING ? row[column] : '';

export const isMasked = (table: Uint8Array): boolean => latin1Text(table.subarray(0, 4)) !== SIGNATURE;

/** Hides a table, or shows it again. */
export function toggleMask(table: Uint8Array): Uint8Array {
  let key = 0x5f;
  return table.map((byte) => {
    const masked = byte ^ key;
    key = (key * 0x15) & 0xff;
    return masked;
  });
}

export function parseTable(stored: Uint8Array): UtfTable {
  const table = isMasked(stored) ? toggleMask(stored) : stored;
  if (isMasked(table)) throw new GrafsError('damaged', 'a table does not start with "@UTF"');
  const cursor = new Cursor(table, 0, false);
  const header = cursor.record(Header, 'a table');
  const strings = table.subarray(BASE + header.stringsOffset);
  const readString = (offset: number): string => latin1Text(nameInPool(strings, offset));
  const readValue = (flags: number): Value => {
    const type = flags & 15;
    if (type === TYPE.string) return readString(cursor.u32('a table'));
    if (type === TYPE.data)
      return cursor.source.read(BASE + header.dataOffset + cursor.u32('a table'), cursor.u32('a table'));
    if (type > TYPE.data) throw new GrafsError('unsupported', `a table has a column of the unknown type ${type}`);
    return cursor.bytes(VALUE_BYTES[type], 'a table').reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  };
  const columns = Array.from({ length: header.columnCount }, () => {
    const [flags, name] = [cursor.u8('a table'), readString(cursor.u32('a table'))];
    return { name, flags, constant: flags & FLAG.constant ? readValue(flags) : undefined };
  });
  cursor.position = BASE + header.rowsOffset;
  cursor.expect(header.rowCount, header.rowSize, 'a table');
  if (header.rowCount * Math.max(columns.length, 1) > (header.rowSize > 0 ? MAX_CELLS : 0xffff)) {
    throw new GrafsError('limit', `a table has ${header.rowCount} rows of ${columns.length} columns`);
  }
  const rows = Array.from({ length: header.rowCount }, (_, number) => {
    cursor.position = BASE + header.rowsOffset + number * header.rowSize;
    return Object.fromEntries(
      columns.map(({ name, flags, constant }) => [name, flags & FLAG.perRow ? readValue(flags) : constant]),
    );
  });
  return { name: readString(header.name), encoding: header.encoding, columns, rows };
}

/** A constant column whose rows have come to differ gets a value in each row. Otherwise the size depends only on the strings and data. */
export function encodeTable({ name, encoding, columns, rows }: UtfTable): Uint8Array {
  const stringOffsets = new Map<string, number>();
  let strings = '';
  const data: Uint8Array[] = [];
  let dataSize = 0;
  const offsetOf = (text: string): number => {
    if (!stringOffsets.has(text)) {
      stringOffsets.set(text, strings.length);
      strings += `${text}\0`;
    }
    return stringOffsets.get(text) as number;
  };
  const encodeValue = (column: string, type: number, value: Value | undefined): Uint8Array => {
    let bits = typeof value === 'bigint' ? value : 0n;
    if (type === TYPE.string) bits = BigInt(offsetOf(typeof value === 'string' ? value : NULL_STRING));
    if (type === TYPE.data && value instanceof Uint8Array && value.length > 0) {
      bits = (BigInt(dataSize) << 32n) | BigInt(value.length);
      data.push(value);
      dataSize += value.length;
    }
    const size = VALUE_BYTES[type];
    if (bits >> BigInt(8 * size) !== 0n)
      throw new GrafsError('limit', `the format's ${8 * size}-bit "${column}" field cannot hold ${bits}`);
    const encoded = new Uint8Array(8);
    viewOf(encoded).setBigUint64(0, bits);
    return encoded.subarray(8 - size);
  };

  for (const text of [NULL_STRING, name, ...columns.map((column) => column.name)]) offsetOf(text);
  const settled = columns.map(({ name, flags, constant }) => {
    const varies = flags & FLAG.perRow || rows.some((row) => (row[name] || undefined) !== (constant || undefined));
    return { name, constant, flags: varies ? (flags & ~FLAG.constant) | FLAG.perRow : flags };
  });
  const schema = concatBytes(
    settled.flatMap(({ name, flags, constant }) => [
      Uint8Array.of(flags),
      encodeValue(name, TYPE.string, name),
      flags & FLAG.constant ? encodeValue(name, flags & 15, constant) : NO_BYTES,
    ]),
  );
  const varying = settled.filter(({ flags }) => flags & FLAG.perRow);
  const cells = concatBytes(
    rows.flatMap((row) => varying.map(({ name, flags }) => encodeValue(name, flags & 15, row[name]))),
  );
  const rowsOffset = Header.size - BASE + schema.length;
  const stringsEnd = rowsOffset + cells.length + strings.length;
  const dataOffset = alignUp(stringsEnd, 8);
  const header = Header.encode({
    signature: latin1Bytes(SIGNATURE),
    size: dataOffset + dataSize,
    encoding,
    rowsOffset,
    stringsOffset: rowsOffset + cells.length,
    dataOffset,
    name: offsetOf(name),
    columnCount: columns.length,
    rowSize: varying.reduce((sum, { flags }) => sum + VALUE_BYTES[flags & 15], 0),
    rowCount: rows.length,
  });
  return concatBytes([header, schema, cells, latin1Bytes(strings), new Uint8Array(dataOffset - stringsEnd), ...data]);
}

/** The table with these columns given a value in each row, so that changing them does not change its size. */
export function withVarying(table: UtfTable, names: readonly string[]): UtfTable {
  const columns = table.columns.map((column) =>
    names.includes(column.name) ? { ...column, flags: (column.flags & ~FLAG.constant) | FLAG.perRow } : column,
  );
  return { ...table, columns };
}
