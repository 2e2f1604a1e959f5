import {
  type ChecksumAlgorithm,
  type ChecksumValue,
  type Cipher,
  type CipherSpec,
  type CipherStream,
  ciphers,
  codecs,
  type Hasher,
  loadChecksum,
} from '../codecs/index.js';
import { concatBytes, copyOf, equalBytes, GrafsError, type Source, type Span } from '../io/index.js';
import type { RawEntry, Recipe } from './entry.js';

const hashers = new Map<ChecksumAlgorithm, () => Hasher>();

function isLoaded({ cipher, codec }: Recipe): boolean {
  return (!cipher || ciphers.ready(cipher.name) !== undefined) && (!codec || codecs.ready(codec.name) !== undefined);
}

/** Whether all that reading `entry` takes has been loaded, which is the usual case. */
export function hasAlgorithms(entry: RawEntry): boolean {
  const { parts, checksum } = entry;
  return (parts ? parts.every(isLoaded) : isLoaded(entry)) && (!checksum || hashers.has(checksum.algorithm));
}

export async function loadAlgorithms(entry: RawEntry): Promise<void> {
  for (const { cipher, codec } of entry.parts ?? [entry]) {
    if (cipher) await ciphers.load(cipher.name);
    if (codec) await codecs.load(codec.name);
  }
  if (entry.checksum) await loadHasher(entry.checksum.algorithm);
}

export async function loadHasher(algorithm: ChecksumAlgorithm): Promise<() => Hasher> {
  const start = hashers.get(algorithm) ?? (await loadChecksum(algorithm));
  hashers.set(algorithm, start);
  return start;
}

/** For an algorithm that has been loaded. */
export function startHasher(algorithm: ChecksumAlgorithm): Hasher {
  return (hashers.get(algorithm) as () => Hasher)();
}

/** For an algorithm that has been loaded. */
export function checksumOfBytes(bytes: Uint8Array, algorithm: ChecksumAlgorithm): ChecksumValue {
  const hasher = startHasher(algorithm);
  hasher.update(bytes);
  return hasher.digest();
}

export async function checksumOf(content: Source, algorithm: ChecksumAlgorithm): Promise<ChecksumValue> {
  const hasher = (await loadHasher(algorithm))();
  for (const chunk of content.chunks()) hasher.update(chunk);
  return hasher.digest();
}

export function sameChecksum(left: ChecksumValue, right: ChecksumValue): boolean {
  return typeof left === 'number' || typeof right === 'number' ? left === right : equalBytes(left, right);
}

/** Starts a cipher that has been loaded, and applies its `limit`. */
export function startCipher(spec: CipherSpec, direction: 'decrypt' | 'encrypt'): CipherStream {
  const stream = (ciphers.ready(spec.name) as Cipher)[direction]?.(spec);
  if (!stream) throw new GrafsError('unsupported', `the cipher "${spec.name}" can only decrypt`);
  if (spec.limit === undefined) return stream;
  let left = spec.limit;
  return (data) => {
    if (left === 0) return data;
    const count = Math.min(left, data.length);
    left -= count;
    const head = data.subarray(0, count);
    const result = stream(head);
    return result === head ? data : concatBytes([result, data.subarray(count)]);
  };
}

/** A range of a source in chunks, each passed through a cipher that has been loaded. */
export function* cipherChunks(
  { source, offset, length }: Span,
  spec: CipherSpec | undefined,
  direction: 'decrypt' | 'encrypt',
  buffer?: Uint8Array,
): Generator<Uint8Array> {
  const cipher = spec && startCipher(spec, direction);
  const isWhole = spec && ciphers.ready(spec.name)?.whole;
  for (const chunk of isWhole ? [copyOf(source.read(offset, length))] : source.chunks(offset, length, buffer)) {
    yield cipher ? cipher(chunk) : chunk;
  }
}
