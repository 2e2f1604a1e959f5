import type { CipherSpec } from '../../codecs/index.js';
import {
  alignUp,
  Cursor,
  concatBytes,
  GrafsError,
  type RowOf,
  record,
  type Source,
  u16,
  u32,
  viewOf,
} from '../../io/index.js';
import { decryptBytes, encryptBytes } from '../common/apply-codec.js';

/**
 * Westwood `.mix`, little-endian: from Red Alert on a word of flags, then Counts, Rows sorted by hash, and the body.
 * Counts and rows may be encrypted with Blowfish, under a key that follows the flags. A SHA-1 may follow the body.
 */
export const Counts = record({ count: u16, bodySize: u32 });
export const Row = record({ hash: u32, offset: u32, size: u32 });
export type MixRow = RowOf<typeof Row>;
export const FLAG = { digest: 0x10000, encrypted: 0x20000 };
export const FLAGS_BYTES = 4;
export const DIGEST_BYTES = 20;
export const KEY_SOURCE_BYTES = 80;
const BLOCK_BYTES = 8;

/** The games' public RSA key, which opens the Blowfish key in two blocks of 40 bytes. */
const MODULUS = 0x51bcda086d39fce4565160d651713fa2e8aa54fa6682b04aabdd0e6af8b0c1e6d1fb4f3daa437f15n;
const EXPONENT_SQUARINGS = 16;
const RSA_BLOCK_BYTES = 40;
const BLOWFISH_KEY_BYTES = 56;

function blowfishKey(keySource: Uint8Array): Uint8Array {
  const key: number[] = [];
  for (let at = 0; at < keySource.length; at += RSA_BLOCK_BYTES) {
    const block = keySource
      .subarray(at, at + RSA_BLOCK_BYTES)
      .reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
    let power = block;
    for (let round = 0; round < EXPONENT_SQUARINGS; round++) power = (power * power) % MODULUS;
    power = (power * block) % MODULUS;
    for (let index = 0n; index < RSA_BLOCK_BYTES - 1; index++) key.push(Number((power >> (8n * index)) & 255n));
  }
  return Uint8Array.from(key.slice(0, BLOWFISH_KEY_BYTES));
}

export interface MixHeader {
  /** Undefined in the first version, which has no such word. */
  flags?: number;
  /** The flags and the key, as stored. */
  prefix: Uint8Array;
  cipher?: CipherSpec;
  rows: MixRow[];
  /** What fills the last block of an encrypted table. */
  padding: Uint8Array;
  bodyStart: number;
  bodySize: number;
}

export function flagsOf(source: Source): number | undefined {
  const hasFlags = source.size >= FLAGS_BYTES + Counts.size && source.startsWith('\0\0');
  return hasFlags ? viewOf(source.head(FLAGS_BYTES)).getUint32(0, true) : undefined;
}

export async function readHeader(source: Source): Promise<MixHeader> {
  const flags = flagsOf(source);
  const isEncrypted = ((flags ?? 0) & FLAG.encrypted) !== 0;
  const prefix = source.read(
    0,
    flags === undefined ? 0 : FLAGS_BYTES + (isEncrypted ? KEY_SOURCE_BYTES : 0),
    'the header',
  );
  const cipher = isEncrypted ? { name: 'bf_ecb', key: blowfishKey(prefix.subarray(FLAGS_BYTES)) } : undefined;
  const plain = async (length: number, what: string): Promise<Cursor> => {
    const stored = source.read(prefix.length, cipher ? alignUp(length, BLOCK_BYTES) : length, what);
    return new Cursor(cipher ? await decryptBytes(cipher, stored) : stored);
  };
  const { count, bodySize } = (await plain(Counts.size, 'the header')).record(Counts);
  const table = (await plain(Counts.size + count * Row.size, 'the file table')).skip(Counts.size);
  const rows = table.table(Row, count, 'the file table', (row) => row);
  const bodyStart = prefix.length + table.source.size;
  // A wrong key gives noise, and nothing else tells an encrypted file from one that only starts like it.
  if (
    cipher &&
    rows.filter(({ offset, size }) => offset + size <= source.size).length * 2 < Math.max(count, Math.sign(bodySize))
  ) {
    throw new GrafsError('damaged', 'its encrypted file table makes no sense');
  }
  return { flags, prefix, cipher, rows, padding: table.bytes(table.remaining), bodyStart, bodySize };
}

function headerSize({ prefix, cipher }: MixHeader, count: number): number {
  return prefix.length + alignUp(Counts.size + count * Row.size, cipher ? BLOCK_BYTES : 1);
}

export async function encodeHeader(old: MixHeader, rows: readonly MixRow[], bodySize: number): Promise<Uint8Array> {
  const { prefix, cipher } = old;
  const table = new Uint8Array(headerSize(old, rows.length) - prefix.length);
  table.set(concatBytes([Counts.encode({ count: rows.length, bodySize }), ...rows.map((row) => Row.encode(row))]));
  if (rows.length === old.rows.length) table.set(old.padding, table.length - old.padding.length);
  return concatBytes([prefix, cipher ? await encryptBytes(cipher, table) : table]);
}
