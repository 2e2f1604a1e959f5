import * as pako from 'pako';
import { CHUNK_BYTES, concatBytes, NO_BYTES } from '../../io/index.js';
import { cutShort, damaged, tooLong } from '../compression/failures.js';
import type { DeflateOptions, Inflated, InflateOptions, Wrapper, ZlibOptions } from '../compression/zlib-options.js';

const MAX_WINDOW_BITS = 15;
const DEFLATE_METHOD = 8;
const MEMORY_LEVEL = 8;

/** Gives the buffer for the next part of the output. */
type Room = () => Uint8Array;
const roomOf =
  (bytes: number): Room =>
  () =>
    new Uint8Array(bytes);

export function inflate(input: Uint8Array, options: InflateOptions): Inflated {
  const stream = new pako.ZStream();
  const parts: Uint8Array[] = [];
  let length = 0;
  const partBytes = options.capacity + 1;
  const { spare = NO_BYTES } = options;
  const room: Room = () => (length === 0 && spare.length >= partBytes ? spare : new Uint8Array(partBytes));
  for (const part of inflateParts(stream, [input], options, room, options.partial)) {
    length += part.length;
    if (length > options.limit) throw tooLong(options.limit);
    parts.push(part);
  }
  return { output: parts.length === 1 ? parts[0] : concatBytes(parts), consumed: stream.next_in };
}

export function deflate(input: Uint8Array, options: DeflateOptions): Uint8Array {
  return concatBytes([...deflateParts([input], options, roomOf(Math.min(input.length + 64, CHUNK_BYTES)))]);
}

export async function* inflateStream(input: Iterable<Uint8Array>, options: ZlibOptions): AsyncIterable<Uint8Array> {
  yield* inflateParts(new pako.ZStream(), input, options, roomOf(CHUNK_BYTES));
}

export async function* deflateStream(input: Iterable<Uint8Array>, options: DeflateOptions): AsyncIterable<Uint8Array> {
  yield* deflateParts(input, options, roomOf(CHUNK_BYTES));
}

function* inflateParts(
  stream: pako.ZStream,
  input: Iterable<Uint8Array>,
  { wrapper, dictionary }: ZlibOptions,
  room: Room,
  partial = false,
): Iterable<Uint8Array> {
  pako.zlibInflateInit2(stream, windowCode(wrapper, MAX_WINDOW_BITS));
  if (dictionary && wrapper === 'raw') pako.zlibInflateSetDictionary(stream, dictionary);
  const step = (): pako.Z_CallStatus => {
    const status = pako.zlibInflate(stream, pako.Z_NO_FLUSH);
    if (status !== pako.Z_NEED_DICT) return status;
    if (!dictionary || pako.zlibInflateSetDictionary(stream, dictionary) !== pako.Z_OK) {
      throw damaged('it needs another dictionary');
    }
    return step();
  };
  for (const chunk of input) if (yield* drain(stream, chunk, room, step)) return;
  if (!partial) throw cutShort();
}

function* deflateParts(input: Iterable<Uint8Array>, options: DeflateOptions, room: Room): Iterable<Uint8Array> {
  const stream = new pako.ZStream();
  const windowBits = windowCode(options.wrapper, options.windowBits);
  pako.zlibDeflateInit2(stream, options.level, DEFLATE_METHOD, windowBits, MEMORY_LEVEL, pako.Z_DEFAULT_STRATEGY);
  if (options.dictionary) pako.zlibDeflateSetDictionary(stream, options.dictionary);
  for (const chunk of input) yield* drain(stream, chunk, room, () => pako.zlibDeflate(stream, pako.Z_NO_FLUSH));
  yield* drain(stream, NO_BYTES, room, () => pako.zlibDeflate(stream, pako.Z_FINISH));
}

/** Yields all that `chunk` produces, and returns whether the stream has ended. */
function* drain(
  stream: pako.ZStream,
  chunk: Uint8Array,
  room: Room,
  step: () => pako.Z_CallStatus,
): Generator<Uint8Array, boolean> {
  Object.assign(stream, { input: chunk, next_in: 0, avail_in: chunk.length });
  do {
    const output = room();
    Object.assign(stream, { output, next_out: 0, avail_out: output.length });
    const status = step();
    if (status < 0 && status !== pako.Z_BUF_ERROR) throw damaged(stream.msg);
    if (stream.next_out > 0) yield stream.output.subarray(0, stream.next_out);
    if (status === pako.Z_STREAM_END) return true;
  } while (stream.avail_out === 0);
  return false;
}

/** zlib is told the wrapper through the number of window bits. */
function windowCode(wrapper: Wrapper, bits: number): number {
  return { zlib: bits, gzip: bits + 16, raw: -bits }[wrapper];
}
