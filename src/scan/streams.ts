import { inflate } from '#platform/zlib';
import { Output } from '../codecs/compression/core/output.js';
import { Reader } from '../codecs/compression/core/reader.js';
import { isCutShort } from '../codecs/compression/failures.js';
import { unpackLzma } from '../codecs/compression/lzma/decoder.js';
import { piecesOf } from '../codecs/compression/zstd-frames.js';
import { codecs } from '../codecs/index.js';
import { CHUNK_BYTES, copyOf, expansionLimit, GrafsError, NO_BYTES, type Source } from '../io/index.js';
import { mayStartDeflate } from './deflate-start.js';
import type { Peek } from './peek.js';

/** A whole compressed stream. */
export interface Stream {
  length: number;
  size: number;
  /** The start of what it unpacks to. */
  head: Uint8Array;
}

export interface StreamKind {
  magic: string[];
  codec: string;
  /** A quick test, for a signature that chance often gives. */
  mayBe?(file: Peek): boolean;
  /** Throws a GrafsError if there is no such stream. `rest` is the source from its start on. */
  measure(file: Peek, rest: Source): Stream | Promise<Stream>;
}

const HEAD_BYTES = 256;
/** Streams up to these sizes are unpacked in one piece, which is the fastest way. */
const WINDOWS = [2 ** 16, 2 ** 20, 2 ** 23];
const MOST_HELD_BYTES = 2 ** 25;

/** Counts what a stream unpacks to, and keeps its start. */
class Tally {
  size = 0;
  head: Uint8Array = NO_BYTES;
  private readonly limit: number;

  constructor(rest: Source) {
    this.limit = expansionLimit(rest.size);
  }

  add(chunk: Uint8Array): void {
    if (this.size === 0) this.head = copyOf(chunk.subarray(0, HEAD_BYTES));
    this.size += chunk.length;
    if (this.size > this.limit) throw new GrafsError('limit', 'a stream unpacks to too much');
  }

  of(length: number): Stream {
    return { length, size: this.size, head: this.head };
  }
}

/** Inflates from `start` on, and gives where the stream ended. */
async function inflated(
  file: Peek,
  rest: Source,
  start: number,
  wrapper: 'zlib' | 'raw',
  tally: Tally,
): Promise<number> {
  for (const bytes of WINDOWS) {
    try {
      const { output, consumed } = inflate(file.bytes(start, bytes), {
        wrapper,
        limit: MOST_HELD_BYTES,
        capacity: bytes,
      });
      tally.add(output);
      return start + consumed;
    } catch (error) {
      if (error instanceof GrafsError && !isCutShort(error) && error.reason.includes(String(MOST_HELD_BYTES))) break;
      if (!isCutShort(error) || start + bytes >= file.room) throw error;
    }
  }
  // Only pako says where a stream ended that it took in pieces.
  const pako = await import('pako');
  const stream = new pako.ZStream();
  const output = new Uint8Array(CHUNK_BYTES);
  pako.zlibInflateInit2(stream, wrapper === 'raw' ? -15 : 15);
  for (const chunk of rest.chunks(start)) {
    Object.assign(stream, { input: chunk, next_in: 0, avail_in: chunk.length });
    do {
      Object.assign(stream, { output, next_out: 0, avail_out: output.length });
      const status = pako.zlibInflate(stream, pako.Z_NO_FLUSH);
      if (status < 0 && status !== pako.Z_BUF_ERROR) throw new GrafsError('damaged', stream.msg);
      tally.add(output.subarray(0, stream.next_out));
      if (status === pako.Z_STREAM_END) return start + stream.total_in;
    } while (stream.avail_out === 0);
  }
  throw new GrafsError('damaged', 'a stream is cut short');
}

async function zlib(file: Peek, rest: Source): Promise<Stream> {
  const tally = new Tally(rest);
  return tally.of(await inflated(file, rest, 0, 'zlib', tally));
}

/** The header's flags announce its optional fields. After the deflate stream come a CRC and the size. */
async function gzip(file: Peek, rest: Source): Promise<Stream> {
  const [flags, tally] = [file.byte(3), new Tally(rest)];
  let at = flags & 4 ? 12 + file.little(10, 2) : 10;
  for (const text of [8, 16]) if (flags & text) at += file.bytes(at, 4096).indexOf(0) + 1;
  const end = await inflated(file, rest, at + (flags & 2), 'raw', tally);
  if (file.little(end + 4) !== tally.size % 2 ** 32)
    throw new GrafsError('damaged', 'a gzip stream has the wrong size');
  return tally.of(end + 8);
}

async function unpacked(rest: Source, length: number, name: string): Promise<Stream> {
  const [codec, tally] = [await codecs.load(name), new Tally(rest)];
  rest.require(0, length);
  if (length < WINDOWS[0] || !codec.decodeStream) tally.add(codec.decode(rest.read(0, length), length, { name }));
  else
    for await (const chunk of codec.decodeStream(rest.chunks(0, length), expansionLimit(length), { name }))
      tally.add(chunk);
  return tally.of(length);
}

function zstd(_: Peek, rest: Source): Promise<Stream> {
  let length = 0;
  for (const { parts, endsFrame } of piecesOf(Reader.chunked(rest.chunks(0, rest.size, new Uint8Array(2 ** 14))))) {
    length += parts[0].length + parts[1].length;
    if (endsFrame) break;
  }
  return unpacked(rest, length, 'zstd');
}

/** An LZ4 frame's flags announce a size and checksums. Its blocks have sizes, up to one of zero. */
function lz4(file: Peek, rest: Source): Promise<Stream> {
  const flags = file.byte(4);
  let at = 7 + (flags & 8);
  for (let size = file.little(at); size > 0; size = file.little(at))
    at += 4 + (size & 0x7fffffff) + (flags & 16 ? 4 : 0);
  return unpacked(rest, at + 4 + (flags & 4), 'lz4f');
}

/** The `.lzma` form: a byte of properties, the dictionary's size, the content's size or all ones, and a zero. */
function mayBeLzma(file: Peek): boolean {
  const dictionary = file.little(1);
  const isUsual = [1, 3].some((factor) => Number.isInteger(Math.log2(dictionary / factor)));
  const isSized = file.little(9) === 0 && file.little(5) > 0;
  return isUsual && dictionary >= 4096 && (isSized || file.text(5, 8) === '\xff'.repeat(8)) && file.byte(13) === 0;
}

function lzma(file: Peek, rest: Source): Stream {
  const [size, tally] = [file.byte(12) === 0xff ? Number.POSITIVE_INFINITY : file.little(5), new Tally(rest)];
  let offered = 0;
  const chunks = function* (): Iterable<Uint8Array> {
    for (const chunk of rest.chunks(13, rest.size - 13, new Uint8Array(2 ** 14))) {
      offered += chunk.length;
      yield chunk;
    }
  };
  const [input, output] = [Reader.chunked(chunks()), Output.streaming(size)];
  output.window = file.little(1);
  const drain = (): void => {
    for (const chunk of output.drain()) tally.add(chunk);
  };
  for (const _ of unpackLzma(input, output, file.byte(0), size)) drain();
  drain();
  return tally.of(13 + offered - (input.end - input.at));
}

export const STREAMS: readonly StreamKind[] = [
  {
    magic: ['\x78\x01', '\x78\x5e', '\x78\x9c', '\x78\xda'],
    codec: 'zlib',
    mayBe: (file) => mayStartDeflate(file.bytes(2, 256)),
    measure: zlib,
  },
  { magic: ['\x1f\x8b\x08'], codec: 'gzip', mayBe: (file) => file.byte(3) < 32, measure: gzip },
  { magic: ['\x28\xb5\x2f\xfd'], codec: 'zstd', measure: zstd },
  { magic: ['\x04\x22\x4d\x18'], codec: 'lz4f', measure: lz4 },
  { magic: ['\x5d\0'], codec: 'lzma86head', mayBe: mayBeLzma, measure: lzma },
];
