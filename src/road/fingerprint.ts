import type { XXHash, XXHashAPI } from 'xxhash-wasm';
import { CHUNK_BYTES } from '../io/index.js';

/**
 * Tells contents apart without keeping them. A CRC cannot: all files of one size that end in their own CRC have the
 * same one, and games have many such files.
 */
export interface Fingerprint {
  size: number;
  /** The top 53 bits of the XXH64, which is what a JSON number holds. */
  hash?: number;
  /** The CRC-32, which is all that records of version 1 have. */
  crc?: number;
}

let xxhash: XXHashAPI;

/** Must have finished before `hashOf` or `Hashing` is used. */
export async function loadHashing(): Promise<void> {
  xxhash ??= await (await import('xxhash-wasm')).default();
}

export function hashOf(bytes: Uint8Array): number {
  if (bytes.length <= CHUNK_BYTES) return Number(xxhash.h64Raw(bytes) >> 11n);
  const hashing = new Hashing();
  hashing.add(bytes);
  return hashing.finish();
}

/** `hashOf` for content that arrives in chunks. */
export class Hashing {
  private readonly state: XXHash<bigint> = xxhash.create64();

  add(chunk: Uint8Array): void {
    // The library copies its input into memory that it never gives back.
    for (let at = 0; at < chunk.length; at += CHUNK_BYTES) this.state.update(chunk.subarray(at, at + CHUNK_BYTES));
  }

  finish(): number {
    return Number(this.state.digest() >> 11n);
  }
}

export async function fingerprintOf(
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  withCrc = false,
): Promise<Fingerprint> {
  await loadHashing();
  const crc32 = withCrc ? (await import('#platform/crc32')).crc32 : undefined;
  const hashing = new Hashing();
  let size = 0;
  let crc = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    hashing.add(chunk);
    if (crc32) crc = crc32(chunk, crc);
  }
  return withCrc ? { size, hash: hashing.finish(), crc } : { size, hash: hashing.finish() };
}

export function sameFingerprint(one: Partial<Fingerprint> | undefined, other: Partial<Fingerprint>): boolean {
  if (one?.size === undefined || one.size !== other.size) return false;
  if (one.hash !== undefined && other.hash !== undefined) return one.hash === other.hash;
  return one.crc !== undefined && one.crc === other.crc;
}
