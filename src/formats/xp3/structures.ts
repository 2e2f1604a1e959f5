import { concatBytes, GrafsError, record, u16, u32, u64, viewOf } from '../../io/index.js';

/** An index is a run of chunks. Each `File` chunk is a run of chunks too: `info`, `segm`, `adlr` and perhaps others. */
export const ChunkHeader = record({ tag: u32, size: u64 });
/** Followed by the name, in UTF-16. */
export const Info = record({ flags: u32, size: u64, storedSize: u64, nameLength: u16 });
export const Segment = record({ flags: u32, offset: u64, size: u64, storedSize: u64 });
export const Word = record({ value: u32 });
export const Long = record({ value: u64 });

const tag = (text: string): number => [...text].reduceRight((value, letter) => value * 256 + letter.charCodeAt(0), 0);
export const FILE: number = tag('File');
export const INFO: number = tag('info');
export const SEGMENTS: number = tag('segm');
export const ADLER: number = tag('adlr');

/** In the flags of an index and of a segment. */
export const METHOD_MASK = 7;
export const METHOD_ZLIB = 1;
export const ZLIB = { name: 'zlib' };

/** Where a chunk's body lies. */
export interface Chunk {
  tag: number;
  start: number;
  end: number;
  /** It claims more bytes than its parent has left. */
  isCut: boolean;
}

/** The chunks in a range. Protected archives overstate the size of an `info` chunk, which the engine allows. */
export function chunksIn(view: DataView, from: number, to: number): Chunk[] {
  const chunks: Chunk[] = [];
  for (let start = from + ChunkHeader.size; start <= to; ) {
    const { tag, size } = ChunkHeader.read(view, start - ChunkHeader.size);
    const end = Math.min(start + size, to);
    chunks.push({ tag, start, end, isCut: start + size > to });
    start = end + ChunkHeader.size;
  }
  return chunks;
}

export function findChunk(chunks: readonly Chunk[], wanted: number, leastSize: number): Chunk | undefined {
  const chunk = chunks.find(({ tag }) => tag === wanted);
  return chunk && chunk.end - chunk.start >= leastSize ? chunk : undefined;
}

export function requireChunk(chunks: readonly Chunk[], wanted: number, leastSize: number): Chunk {
  const chunk = findChunk(chunks, wanted, leastSize);
  if (chunk) return chunk;
  throw new GrafsError('damaged', 'a file in its index lacks its name or its segments');
}

export function encodeChunk(tag: number, ...body: Uint8Array[]): Uint8Array {
  const chunk = concatBytes([new Uint8Array(ChunkHeader.size), ...body]);
  ChunkHeader.write(viewOf(chunk), 0, { tag, size: chunk.length - ChunkHeader.size });
  return chunk;
}
