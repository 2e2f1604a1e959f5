import type { CipherSpec } from '../../codecs/index.js';
import {
  alignUp,
  Cursor,
  concatBytes,
  latin1Text,
  NO_BYTES,
  record,
  type Source,
  u8,
  u32,
  u64,
  untilNul,
} from '../../io/index.js';
import { decryptBytes, encryptBytes, packBytes, unpackBytes } from '../common/apply-codec.js';
import { NUL } from '../common/stored-items.js';

/** The table of a GRF, little-endian. Offsets count from the end of the header. */
export interface GrfRow {
  name: Uint8Array;
  packedSize: number;
  /** `packedSize` padded to the cipher's blocks. */
  storedSize: number;
  size: number;
  flags: number;
  offset: number;
}

export const FLAG = { file: 1, encryptedThroughout: 2, encryptedStart: 4 };
export const BLOCK_BYTES = 8;

export interface TableKind {
  read(source: Source, offset: number, count: number): Promise<{ rows: GrfRow[]; length: number }>;
  encode(rows: readonly GrfRow[]): Promise<Uint8Array>;
  /** How an entry's data is encrypted. */
  cipherOf(row: Pick<GrfRow, 'name' | 'flags' | 'packedSize'>): CipherSpec | undefined;
}

const START_ONLY: CipherSpec = { name: 'grf', key: NO_BYTES };

/** Past its start, every so many blocks are encrypted. The number goes by how many digits the size has. */
const BY_DIGITS = [1, 1, 4, 5, 14, 15, 22, 23, 24, 25].map(
  (cycle): CipherSpec => ({ ...START_ONLY, settings: [cycle] }),
);
const throughout = (packedSize: number): CipherSpec => BY_DIGITS[String(packedSize >>> 0).length - 1];

const Row = record({ packedSize: u32, storedSize: u32, size: u32, flags: u8, offset: u32 });
const WideRow = record({ packedSize: u32, storedSize: u32, size: u32, flags: u8, offset: u64 });
const Sizes = record({ packedSize: u32, size: u32 });

/** Versions 2 and 3: Sizes, then a zlib stream of NUL-ended names and rows. Version 3 has a word before that. */
export function packedTable(isWide: boolean): TableKind {
  const [layout, prefixBytes] = isWide ? [WideRow, 4] : [Row, 0];
  return {
    async read(source, offset, count) {
      const cursor = new Cursor(source, offset + prefixBytes);
      const { packedSize, size } = cursor.record(Sizes, 'the file table');
      const packed = cursor.bytes(packedSize, 'the file table');
      const table = new Cursor(size > 0 ? await unpackBytes('zlib', packed, size, 'the file table') : NO_BYTES);
      table.expect(count, layout.size + 1, 'the file table');
      const rows = Array.from({ length: count }, () => ({
        name: table.untilNul(),
        ...table.record(layout, 'the file table'),
      }));
      return { rows, length: cursor.position - offset };
    },
    async encode(rows) {
      const table = concatBytes(rows.flatMap((row) => [row.name, NUL, layout.encode(row)]));
      const packed = await packBytes('zlib', table);
      return concatBytes([
        new Uint8Array(prefixBytes),
        Sizes.encode({ packedSize: packed.length, size: table.length }),
        packed,
      ]);
    },
    cipherOf({ flags, packedSize }) {
      if (flags & FLAG.encryptedThroughout) return throughout(packedSize);
      return flags & FLAG.encryptedStart ? START_ONLY : undefined;
    },
  };
}

const NameLength = record({ length: u32 });
const NAME_MARGINS = { before: 2, after: 4 };
const DISGUISE = { packedSize: 715, storedSize: 37579 };
const NAME_CIPHER = throughout(0);
const swapNibbles = (data: Uint8Array): Uint8Array => data.map((byte) => (byte << 4) | (byte >> 4));

/** Version 1: each row has an encrypted name with a length, and sizes with constants added. All data is encrypted. */
export const SCRAMBLED_TABLE: TableKind = {
  async read(source, offset, count) {
    const cursor = new Cursor(source, offset);
    cursor.expect(count, NameLength.size + Row.size, 'the file table');
    const rows: GrfRow[] = [];
    while (rows.length < count) {
      const field = cursor
        .bytes(cursor.u32('the file table'), 'a name')
        .subarray(NAME_MARGINS.before, -NAME_MARGINS.after);
      const name = untilNul(await decryptBytes(NAME_CIPHER, swapNibbles(field)));
      const row = cursor.record(Row, 'the file table');
      rows.push({
        ...row,
        name,
        packedSize: row.packedSize - row.size - DISGUISE.packedSize,
        storedSize: row.storedSize - DISGUISE.storedSize,
      });
    }
    return { rows, length: cursor.position - offset };
  },
  async encode(rows) {
    const pieces: Uint8Array[] = [];
    for (const row of rows) {
      const padded = new Uint8Array(alignUp(row.name.length + 1, BLOCK_BYTES));
      padded.set(row.name);
      const field = new Uint8Array(NAME_MARGINS.before + padded.length + NAME_MARGINS.after);
      field.set(swapNibbles(await encryptBytes(NAME_CIPHER, padded)), NAME_MARGINS.before);
      const sizes = {
        packedSize: row.packedSize + row.size + DISGUISE.packedSize,
        storedSize: row.storedSize + DISGUISE.storedSize,
      };
      pieces.push(NameLength.encode({ length: field.length }), field, Row.encode({ ...row, ...sizes }));
    }
    return concatBytes(pieces);
  },
  cipherOf: ({ name, packedSize }) =>
    /\.(gnd|gat|act|str)$/i.test(latin1Text(name)) ? START_ONLY : throughout(packedSize),
};
