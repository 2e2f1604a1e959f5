import { concatBytes, GrafsError, latin1Bytes, latin1Text, viewOf } from '../../io/index.js';
import { uint32Bytes } from '../splice.js';

export interface Chunk {
  id: string;
  bytes: Uint8Array;
}

export const RIFF_HEADER_BYTES = 12;
const MAX_CHUNKS = 4096;

/** Such as `WAVE`, or nothing for a file that is not RIFF. */
export function riffType(head: Uint8Array): string | undefined {
  return latin1Text(head.subarray(0, 4)) === 'RIFF' ? latin1Text(head.subarray(8, RIFF_HEADER_BYTES)) : undefined;
}

/**
 * The chunks that start in `file`. The last may be cut short, as it is in a file's head, or when a program wrote to a
 * pipe and could not fill in the size. Wwise does not pad a chunk to an even size.
 */
export function readChunks(file: Uint8Array, isPadded = true): Chunk[] {
  const view = viewOf(file);
  const chunks: Chunk[] = [];
  for (let at = RIFF_HEADER_BYTES; at + 8 <= file.length && chunks.length < MAX_CHUNKS; ) {
    const size = view.getUint32(at + 4, true);
    chunks.push({ id: latin1Text(file.subarray(at, at + 4)), bytes: file.subarray(at + 8, at + 8 + size) });
    at += 8 + size + (isPadded ? size & 1 : 0);
  }
  return chunks;
}

export function findChunk(chunks: readonly Chunk[], id: string): Uint8Array | undefined {
  return chunks.find((chunk) => chunk.id === id)?.bytes;
}

export function requireChunk(chunks: readonly Chunk[], id: string): Uint8Array {
  const bytes = findChunk(chunks, id);
  if (!bytes) throw new GrafsError('damaged', `it has no "${id.trim()}" chunk`);
  return bytes;
}

export function chunkBytes({ id, bytes }: Chunk): Uint8Array[] {
  return [latin1Bytes(id), uint32Bytes(bytes.length), bytes, new Uint8Array(bytes.length & 1)];
}

export function writeRiff(type: string, chunks: readonly Chunk[]): Uint8Array {
  const pieces = chunks.flatMap(chunkBytes);
  const size = pieces.reduce((total, { length }) => total + length, type.length);
  return concatBytes([latin1Bytes('RIFF'), uint32Bytes(size), latin1Bytes(type), ...pieces]);
}
