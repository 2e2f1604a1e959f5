import { alignUp, bytes, type Cursor, concatBytes, i32, NO_BYTES, record, u8, u32, u64 } from '../../io/index.js';
import { AES_BLOCK } from '../common/aes-key.js';
import { IV_BYTES } from '../common/unreal-methods.js';

export const Version = {
  noTimestamps: 2,
  blocks: 3,
  indexEncryption: 4,
  relativeBlocks: 5,
  namedMethods: 8,
  frozenIndex: 9,
  pathHashes: 10,
  fixedHash: 11,
  utf8Names: 12,
  flatFolders: 13,
  chunkNumber: 14,
  encryptionMethod: 15,
} as const;
export const Flag = { encrypted: 1, deleted: 2 } as const;
export const HASH_BYTES = 20;
export const Word = record({ value: u32 });
export const Pointer = record({ offset: u64, size: u64, hash: bytes(HASH_BYTES) });
export const HashRow = record({ hash: bytes(8), location: i32 });
const Long = record({ value: u64 });
const Sizes = record({ offset: u64, storedSize: u64, size: u64 });
const NarrowMethod = record({ value: u8 });
const Hash = record({ hash: bytes(HASH_BYTES) });
const Block = record({ start: u64, end: u64 });
const Ending = record({ flags: u8, blockSize: u32 });

/** What decides the layout of a record. Engine 4.22 alone gives the method one byte. */
export interface Dialect {
  version: number;
  hasNarrowMethod: boolean;
  /** It uses AES in counter mode, so each encrypted file has an IV. */
  hasIvs: boolean;
}

/** A file's description. It is in the index, and again before the file's data, there with an offset of 0. */
export interface PakRecord {
  offset: number;
  storedSize: number;
  size: number;
  method: number;
  timestamp?: Uint8Array;
  /** The SHA-1 of the stored data. A compact record leaves it to the copy before the data. */
  hash?: Uint8Array;
  /** They count from `offset`, whatever the version stores. */
  blocks: { start: number; end: number }[];
  flags: number;
  blockSize: number;
  iv?: Uint8Array;
}

export function paddedSize(size: number, flags: number): number {
  return flags & Flag.encrypted ? alignUp(size, AES_BLOCK) : size;
}

export function hashOffset({ version, hasNarrowMethod }: Dialect): number {
  return Sizes.size + (hasNarrowMethod ? 1 : 4) + (version < Version.noTimestamps ? 8 : 0);
}

export function recordSize(dialect: Dialect, method: number, blockCount: number): number {
  const blocks = method === 0 ? 0 : Word.size + blockCount * Block.size;
  return hashOffset(dialect) + HASH_BYTES + (dialect.version >= Version.blocks ? blocks + Ending.size : 0);
}

/** Lays blocks of the given sizes end to end after the record. */
export function blocksOf(sizes: number[], { method, flags }: PakRecord, dialect: Dialect): PakRecord['blocks'] {
  let next = recordSize(dialect, method, sizes.length);
  return sizes.map((size) => {
    const start = next;
    next += paddedSize(size, flags);
    return { start, end: start + size };
  });
}

export function readRecord(cursor: Cursor, { version, hasNarrowMethod }: Dialect): PakRecord {
  const what = 'the index';
  const { offset, storedSize, size } = cursor.record(Sizes, what);
  const method = hasNarrowMethod ? cursor.u8(what) : cursor.u32(what);
  const timestamp = version < Version.noTimestamps ? cursor.bytes(8, what) : undefined;
  const hash = cursor.bytes(HASH_BYTES, what);
  const origin = version < Version.relativeBlocks ? offset : 0;
  const count = version >= Version.blocks && method !== 0 ? cursor.u32(what) : 0;
  const blocks = cursor.table(Block, count, "a file's blocks", ({ start, end }) => ({
    start: start - origin,
    end: end - origin,
  }));
  const { flags, blockSize } = version >= Version.blocks ? cursor.record(Ending, what) : { flags: 0, blockSize: 0 };
  return { offset, storedSize, size, method, timestamp, hash, blocks, flags, blockSize };
}

export function encodeRecord(row: PakRecord, dialect: Dialect, isInIndex: boolean): Uint8Array {
  const { version } = dialect;
  const origin = version < Version.relativeBlocks ? row.offset : 0;
  const blocks = row.blocks.map(({ start, end }) => Block.encode({ start: start + origin, end: end + origin }));
  const counted = row.method === 0 ? [] : [Word.encode({ value: blocks.length }), ...blocks];
  return concatBytes([
    Sizes.encode({ ...row, offset: isInIndex ? row.offset : 0 }),
    (dialect.hasNarrowMethod ? NarrowMethod : Word).encode({ value: row.method }),
    version < Version.noTimestamps ? (row.timestamp ?? new Uint8Array(8)) : NO_BYTES,
    Hash.encode(row),
    ...(version >= Version.blocks ? [...counted, Ending.encode(row)] : []),
  ]);
}

/**
 * A compact record starts with 32 bits. From the top: whether the offset, the size and the stored size fit in 32 bits,
 * the method (6), encrypted (1), the count of blocks (16) and the block size (6).
 */
const BLOCK_SIZE_UNIT = 2048;
const BLOCK_SIZE_FOLLOWS = 0x3f;
export const MOST_COMPACT_BLOCKS = 0xffff;

export function readCompactRecord(cursor: Cursor, dialect: Dialect): PakRecord {
  const what = 'the index';
  const bits = cursor.u32(what);
  const number = (bit: number): number => ((bits >>> bit) & 1 ? cursor.u32(what) : cursor.u64(what));
  const [method, flags, count] = [(bits >>> 23) & 0x3f, (bits >>> 22) & 1, (bits >>> 6) & MOST_COMPACT_BLOCKS];
  const blockSize = (bits & 0x3f) === BLOCK_SIZE_FOLLOWS ? cursor.u32(what) : (bits & 0x3f) * BLOCK_SIZE_UNIT;
  const [offset, size] = [number(31), number(30)];
  const iv = dialect.hasIvs && flags ? cursor.bytes(IV_BYTES, what) : undefined;
  const storedSize = method === 0 ? size : number(29);
  const row: PakRecord = { offset, storedSize, size, method, blocks: [], flags, blockSize, iv };
  const sizes =
    count === 1 && !flags ? [storedSize] : cursor.table(Word, count, "a file's blocks", ({ value }) => value);
  row.blocks = blocksOf(sizes, row, dialect);
  return row;
}

export function encodeCompactRecord({
  offset,
  storedSize,
  size,
  method,
  blocks,
  flags,
  blockSize,
  iv,
}: PakRecord): Uint8Array {
  const units = Math.min(
    blockSize % BLOCK_SIZE_UNIT ? BLOCK_SIZE_FOLLOWS : blockSize / BLOCK_SIZE_UNIT,
    BLOCK_SIZE_FOLLOWS,
  );
  const fits = (value: number): number => Number(value < 2 ** 32);
  const word = (value: number): Uint8Array => Word.encode({ value });
  const number = (value: number): Uint8Array => (fits(value) ? Word : Long).encode({ value });
  const widths = (fits(offset) << 31) | (fits(size) << 30) | (fits(storedSize) << 29);
  return concatBytes([
    word((widths | (method << 23) | (flags << 22) | (blocks.length << 6) | units) >>> 0),
    units === BLOCK_SIZE_FOLLOWS ? word(blockSize) : NO_BYTES,
    number(offset),
    number(size),
    (flags && iv) || NO_BYTES,
    method === 0 ? NO_BYTES : number(storedSize),
    ...(blocks.length === 1 && !flags ? [] : blocks.map(({ start, end }) => word(end - start))),
  ]);
}
