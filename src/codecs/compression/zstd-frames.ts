import { concatBytes } from '../../io/index.js';
import { Reader } from './core/reader.js';
import { damaged, isCutShort, unlessDamaged, unsupported } from './failures.js';

/** RFC 8878: the signature, a descriptor and the fields that it announces; blocks; an optional checksum. */
const SIGNATURE = 0xfd2fb528;
const OLDEST_SIGNATURE = 0xfd2fb51e;
const SKIPPABLE = 0x184d2a5;
const FLAG = { checksum: 4, singleSegment: 32 };
const BLOCK = { stored: 0, run: 1, packed: 2 };
const MAX_BLOCK_BYTES = 2 ** 17;
const DESCRIPTOR_OFFSET = 4;
/** Unreal fills up a cipher's last block with the stream's own first bytes, which look like a cut frame. */
const MAX_PADDING = 15;

/** A frame's header, or one block with whatever closes the frame. */
export interface Piece {
  /** The most content that it can hold. */
  bound: number;
  endsFrame?: boolean;
  /** Together, its bytes. Valid until the next piece is read. */
  parts: Uint8Array[];
}

/**
 * Splits consecutive frames without decoding them. That bounds their content, and finds where they end: the library
 * takes the padding that archives leave for damage.
 */
export function* piecesOf(input: Reader): Iterable<Piece> {
  let signature: number | undefined = input.littleEndian(4);
  if (signature >= OLDEST_SIGNATURE && signature < SIGNATURE) throw unsupported('a zstd frame from before version 0.8');
  if (!startsFrame(signature)) throw damaged('it has no zstd signature');
  for (
    ;
    signature && startsFrame(signature);
    signature = input.ended ? 0 : unlessDamaged(() => input.littleEndian(4))
  ) {
    if (signature === SIGNATURE) yield* framePieces(input);
    else input.skip(input.littleEndian(4));
  }
}

/** The whole frames at the start of `bytes`, and the most content that they can hold. */
export function measureFrames(bytes: Uint8Array): { frames: Uint8Array; bound: number; count: number } {
  const input = new Reader(bytes);
  let bound = 0;
  let whole = { end: 0, bound, count: 0 };
  try {
    for (const piece of piecesOf(input)) {
      bound += piece.bound;
      if (piece.endsFrame) whole = { end: input.at, bound, count: whole.count + 1 };
    }
  } catch (error) {
    if (!isCutShort(error) || whole.end === 0 || bytes.length - whole.end > MAX_PADDING) throw error;
  }
  return { frames: bytes.subarray(0, whole.end || undefined), bound: whole.bound, count: whole.count };
}

function startsFrame(signature: number): boolean {
  return signature === SIGNATURE || signature >>> 4 === SKIPPABLE;
}

function* framePieces(input: Reader): Iterable<Piece> {
  const flags = input.byte();
  const windowBytes = flags & FLAG.singleSegment ? 0 : 1;
  const dictionaryBytes = (1 << (flags & 3)) >> 1;
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : 1 - windowBytes;
  const fields = input.take(windowBytes + dictionaryBytes + sizeBytes);
  const header = new Reader(fields.subarray(windowBytes));
  if (header.littleEndian(dictionaryBytes) !== 0) throw unsupported('zstd with a dictionary');
  let left = sizeBytes ? header.littleEndian(sizeBytes) + (sizeBytes === 2 ? 256 : 0) : Number.POSITIVE_INFINITY;
  yield { bound: 0, parts: [Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, flags), fields] };
  for (let isLast = 0; !isLast; ) {
    const word = input.littleEndian(3);
    const type = (word >> 1) & 3;
    const size = word >> 3;
    isLast = word & 1;
    if (type > BLOCK.packed || size > MAX_BLOCK_BYTES) throw damaged('a zstd block is invalid');
    const bound = Math.min(left, type === BLOCK.packed ? MAX_BLOCK_BYTES : size);
    left -= bound;
    const body = input.take((type === BLOCK.run ? 1 : size) + (isLast && flags & FLAG.checksum));
    yield { bound, endsFrame: isLast === 1, parts: [Uint8Array.of(word, word >> 8, word >> 16), body] };
  }
}

/** Adds the content's size to a frame that was streamed without one, since games ask the frame for it. */
export function withContentSize(frame: Uint8Array, size: number): Uint8Array {
  const field = new DataView(new ArrayBuffer(4));
  field.setUint32(0, size, true);
  const fieldOffset = DESCRIPTOR_OFFSET + 2;
  const sized = concatBytes([
    frame.subarray(0, fieldOffset),
    new Uint8Array(field.buffer),
    frame.subarray(fieldOffset),
  ]);
  sized[DESCRIPTOR_OFFSET] |= 0x80;
  return sized;
}
