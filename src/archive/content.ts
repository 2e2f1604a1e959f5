import { type Codec, codecs, type Hasher } from '../codecs/index.js';
import {
  allocate,
  CHUNK_BYTES,
  copyOf,
  expansionLimit,
  GrafsError,
  LIMITS,
  NO_BYTES,
  readAhead,
  type Source,
} from '../io/index.js';
import { cipherChunks, hasAlgorithms, loadAlgorithms, sameChecksum, startCipher, startHasher } from './algorithms.js';
import type { Checksum, Extent, RawEntry } from './entry.js';

/** Up to this size, decoding in one call is faster than streaming. */
const WHOLE_BYTES = 16 * CHUNK_BYTES;
/** Stored content moves in pieces that stay in the processor's cache from the read to the write. */
const COPY_BYTES = CHUNK_BYTES / 4;
/** Content up to this size is unpacked into a reused buffer. New ones would cost page faults and collections. */
const SPARE_BYTES = 4 * CHUNK_BYTES;
/** Streaming a shared block repeats its decoding for each entry, so those are held up to a larger size. */
const SHARED_BLOCK_BYTES = 64 * CHUNK_BYTES;

/** Why an entry cannot be read, as far as the directory shows. */
export function damageOf(entry: RawEntry): string | undefined {
  return entry.damage ?? overrunOf(entry) ?? excessOf(entry);
}

/** An entry that cannot be read is `locked` if a key would open it, and `unsupported` if it is sound but beyond grafs. */
export interface Problem {
  kind: 'damaged' | 'locked' | 'unsupported';
  reason: string;
  /** The file that its data is in, where that is not beside the archive. */
  missingFile?: string;
}

export function problemOf(entry: RawEntry): Problem | undefined {
  const reason = damageOf(entry);
  if (reason === undefined) return undefined;
  const { obstacle: kind = 'damaged', missingFile } = entry;
  return missingFile === undefined ? { kind, reason } : { kind, reason, missingFile };
}

const CODES = { damaged: 'damaged', locked: 'refused', unsupported: 'unsupported' } as const;

/** Told of a wrong checksum, which then does not fail the entry. */
export type OnWrongChecksum = (reason: string) => void;

function excessOf({ size, storedSize, parts }: RawEntry): string | undefined {
  if (size <= LIMITS.expansionAllowance) return undefined;
  const stored = parts?.reduce((total, part) => total + part.storedSize, 0) ?? storedSize;
  return size > expansionLimit(stored)
    ? `its ${stored} bytes claim to unpack to ${size}; the limit is ${expansionLimit(stored)}`
    : undefined;
}

export function overrunOf(entry: RawEntry): string | undefined {
  return entry.parts ? entry.parts.map(extentOverrun).find(Boolean) : extentOverrun(entry);
}

function extentOverrun({ source, offset, storedSize }: Extent): string | undefined {
  if (storedSize === 0 || source.has(offset, storedSize)) return undefined;
  return `its ${storedSize} bytes at offset ${offset} run past the end of the file (${source.size} bytes)`;
}

/**
 * Carries out recipes, one entry at a time. Its errors name no entry: the caller knows the path.
 * Buffers are reused, so a chunk is valid only until the next one is asked for.
 */
export class ContentReader {
  private buffer = NO_BYTES;
  private spare = NO_BYTES;
  private sharedBlock?: { extent: Extent; bytes: Uint8Array };

  /** The entry's content. A wrong checksum shows only after the last chunk. */
  async *chunks(entry: RawEntry, onWrongChecksum?: OnWrongChecksum): AsyncGenerator<Uint8Array> {
    entry.locate?.();
    const problem = problemOf(entry);
    if (problem) throw new GrafsError(CODES[problem.kind], problem.reason, { missingFile: problem.missingFile });
    if (!hasAlgorithms(entry)) await loadAlgorithms(entry);
    const { checksum } = entry;
    const hasher = checksum && !checksum.ofStored ? startHasher(checksum.algorithm) : undefined;
    yield* this.decoded(entry, hasher);
    if (!checksum || (!hasher && storedBytesMatch(entry, checksum))) return;
    const ofContent = hasher ?? startHasher(checksum.algorithm);
    if (!hasher) for await (const _ of this.decoded(entry, ofContent));
    requireMatch(ofContent, checksum, onWrongChecksum);
  }

  private async *decoded(entry: RawEntry, hasher: Hasher | undefined): AsyncGenerator<Uint8Array> {
    for (const extent of entry.parts ?? [entry]) {
      if (fitsWhole(extent)) {
        const bytes = this.decode(extent);
        hasher?.update(bytes);
        yield bytes;
        continue;
      }
      for await (const chunk of stream(extent, this.borrow(extent.codec ? CHUNK_BYTES : COPY_BYTES))) {
        hasher?.update(chunk);
        yield chunk;
      }
    }
  }

  /** The checked content of an entry that needs no waiting, which for a small one costs as much as the rest. */
  whole(entry: RawEntry, onWrongChecksum?: OnWrongChecksum): Uint8Array | undefined {
    entry.locate?.();
    if (entry.parts || !hasAlgorithms(entry) || !fitsWhole(entry) || damageOf(entry)) return undefined;
    const bytes = this.decode(entry);
    const { checksum } = entry;
    if (!checksum || (checksum.ofStored && storedBytesMatch(entry, checksum))) return bytes;
    const hasher = startHasher(checksum.algorithm);
    hasher.update(bytes);
    requireMatch(hasher, checksum, onWrongChecksum);
    return bytes;
  }

  /** One extent in one piece. Its algorithms must be loaded. */
  decode(extent: Extent): Uint8Array {
    const { window } = extent;
    if (!window) return this.decodeBlock(extent);
    const last = this.sharedBlock?.extent;
    if (
      !this.sharedBlock ||
      last?.source !== extent.source ||
      last.offset !== extent.offset ||
      last.size !== extent.size
    ) {
      const bytes = this.decodeBlock(extent);
      this.sharedBlock = {
        extent,
        bytes: [this.buffer.buffer, this.spare.buffer].includes(bytes.buffer) ? copyOf(bytes) : bytes,
      };
    }
    requireWindow(extent, this.sharedBlock.bytes.length);
    return this.sharedBlock.bytes.subarray(window.start, window.start + window.length);
  }

  private decodeBlock(extent: Extent): Uint8Array {
    const { storedSize, size, cipher, codec } = extent;
    let bytes = this.borrow(storedSize);
    if (storedSize > 0) extent.source.readInto(bytes, extent.offset);
    if (cipher) bytes = startCipher(cipher, 'decrypt')(bytes);
    if (codec) {
      if (size > LIMITS.bufferBytes && !extent.sizeIsHint) {
        throw new GrafsError(
          'limit',
          `${codec.name} unpacks in memory, at most ${LIMITS.bufferBytes} bytes; this is ${size}`,
        );
      }
      if (size * 2 > this.spare.length && size <= SPARE_BYTES) this.spare = new Uint8Array(size * 4);
      bytes = (codecs.ready(codec.name) as Codec).decode(bytes, size, codec, this.spare);
    } else if (bytes.length > size) bytes = bytes.subarray(0, size);
    requireSize(extent, bytes.length);
    return bytes;
  }

  private borrow(length: number): Uint8Array {
    if (length > WHOLE_BYTES) return allocate(length, 'its stored form');
    if (length > this.buffer.length) this.buffer = new Uint8Array(Math.min(length * 2, WHOLE_BYTES));
    return this.buffer.subarray(0, length);
  }
}

function storedBytesMatch({ source, offset, storedSize }: RawEntry, { algorithm, value }: Checksum): boolean {
  const hasher = startHasher(algorithm);
  for (const chunk of source.chunks(offset, storedSize)) hasher.update(chunk);
  return sameChecksum(hasher.digest(), value);
}

function requireMatch(hasher: Hasher, { algorithm, value }: Checksum, onWrongChecksum?: OnWrongChecksum): void {
  if (sameChecksum(hasher.digest(), value)) return;
  const reason = `its stored ${algorithm.toUpperCase()} checksum does not match its content`;
  if (onWrongChecksum) onWrongChecksum(reason);
  else throw new GrafsError('damaged', reason, { hint: '--ignore-checksums takes the content as it is.' });
}

function fitsWhole({ codec, storedSize, size, window }: Extent): boolean {
  if (!codec) return storedSize <= COPY_BYTES;
  const limit = window ? SHARED_BLOCK_BYTES : WHOLE_BYTES;
  return Math.max(storedSize, size) <= limit || !codecs.ready(codec.name)?.decodeStream;
}

async function* stream(extent: Extent, buffer: Uint8Array): AsyncGenerator<Uint8Array> {
  const { codec, cipher, size, window } = extent;
  const stored = cipherChunks(
    { source: extent.source, offset: extent.offset, length: extent.storedSize },
    cipher,
    'decrypt',
    buffer,
  );
  const decoded = codec
    ? (codecs.ready(codec.name) as Required<Codec>).decodeStream(stored, size, codec)
    : (!cipher && readAhead(extent.source, extent.offset, extent.storedSize)) || stored;
  const start = window?.start ?? 0;
  const end = window ? start + window.length : codec ? Number.POSITIVE_INFINITY : size;
  let position = 0;
  for await (const chunk of decoded) {
    const wanted = chunk.subarray(Math.max(start - position, 0), Math.max(end - position, 0));
    position += chunk.length;
    if (codec && position > size) requireSize(extent, position);
    if (wanted.length > 0) yield wanted;
    if (position >= end) return;
  }
  requireWindow(extent, position);
  requireSize(extent, position);
}

function requireSize(extent: Extent, actual: number): void {
  const isAllowed = extent.sizeIsHint
    ? actual <= Math.max(extent.size, expansionLimit(extent.storedSize))
    : actual === extent.size;
  if (!isAllowed)
    throw new GrafsError('damaged', `it unpacks to ${actual} bytes, not the ${extent.size} that are listed`);
}

function requireWindow({ window }: Extent, blockSize: number): void {
  if (window && window.start + window.length > blockSize)
    throw new GrafsError('damaged', 'it runs past the end of its block');
}

/** The entries' indices in the order of their data, which is the fastest to read in. */
export function inStoredOrder(entries: readonly RawEntry[]): Uint32Array {
  const order = new Uint32Array(entries.length).map((_, index) => index);
  const ranks = new Map<Source, number>();
  let isSorted = true;
  entries.forEach(({ source, offset }, index) => {
    const previous = entries[Math.max(index - 1, 0)];
    if (index === 0 || source !== previous.source) {
      if (ranks.has(source)) isSorted = false;
      else ranks.set(source, ranks.size);
    } else if (offset < previous.offset) isSorted = false;
  });
  if (isSorted) return order;
  const rankOf = (index: number): number => ranks.get(entries[index].source) as number;
  return order.sort((a, b) =>
    entries[a].source === entries[b].source ? entries[a].offset - entries[b].offset : rankOf(a) - rankOf(b),
  );
}
