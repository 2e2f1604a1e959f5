import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { CHUNK_BYTES } from '../../io/index.js';
import { cutShort, fromLibrary, tooLong } from '../compression/failures.js';
import type { DeflateOptions, Inflated, InflateOptions, Wrapper, ZlibOptions } from '../compression/zlib-options.js';

/** zlib leaves its fast loop this close to the end of its buffer, and Node allocates again if the buffer fills. */
const SLACK_BYTES = 272;

const ENGINES = {
  zlib: [zlib.inflateSync, zlib.deflateSync, zlib.createInflate, zlib.createDeflate],
  gzip: [zlib.gunzipSync, zlib.gzipSync, zlib.createGunzip, zlib.createGzip],
  raw: [zlib.inflateRawSync, zlib.deflateRawSync, zlib.createInflateRaw, zlib.createDeflateRaw],
} as const;

export function inflate(input: Uint8Array, options: InflateOptions): Inflated {
  const { wrapper, dictionary, capacity, limit, partial } = options;
  const quick = capacity === limit && !dictionary && !partial ? inflateAgain(input, options) : undefined;
  if (quick) return quick;
  const [inflateSync] = ENGINES[wrapper];
  try {
    const { buffer, engine } = inflateSync(input, {
      dictionary,
      chunkSize: capacity + SLACK_BYTES,
      maxOutputLength: limit + 1,
      finishFlush: partial ? zlib.constants.Z_SYNC_FLUSH : zlib.constants.Z_FINISH,
      info: true,
    }) as unknown as { buffer: Buffer; engine: zlib.Zlib };
    if (buffer.length > limit) throw tooLong(limit);
    return { output: buffer, consumed: engine.bytesWritten };
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? tooLong(limit) : explain(error);
  }
}

/** The parts of a stream that Node's own synchronous calls use. They are not documented, so they may be missing. */
interface Inflater extends zlib.Inflate {
  _handle?: { writeSync?(flush: number, ...buffers: (Uint8Array | number)[]): void };
  _writeState?: Uint32Array;
}

const inflaters: Partial<Record<Wrapper, Inflater>> = {};

/**
 * Setting up a stream costs as much as unpacking 2 kB, so one is used again and again. Anything but plain success is
 * left to the documented call. Deflating cannot do the same, as its output would depend on the entry before.
 */
function inflateAgain(input: Uint8Array, options: InflateOptions): Inflated | undefined {
  const { wrapper, limit, spare } = options;
  if (wrapper === 'gzip' || input.length === 0) return undefined;
  inflaters[wrapper] ??= ENGINES[wrapper][2]().on('error', () => {});
  const inflater = inflaters[wrapper];
  const { _handle: handle, _writeState: state } = inflater;
  if (!handle?.writeSync || state?.length !== 2) return undefined;
  const room = limit + SLACK_BYTES;
  const output = spare && spare.length >= room ? spare : Buffer.allocUnsafe(room);
  inflater.reset();
  handle.writeSync(zlib.constants.Z_FINISH, input, 0, input.length, output, 0, room);
  const [roomLeft, inputLeft] = state;
  if (inflater.destroyed) inflaters[wrapper] = undefined;
  else if (roomLeft >= SLACK_BYTES)
    return { output: output.subarray(0, room - roomLeft), consumed: input.length - inputLeft };
  return undefined;
}

export function deflate(input: Uint8Array, options: DeflateOptions): Uint8Array {
  const [, deflateSync] = ENGINES[options.wrapper];
  // Node's usual 16 kB buffer would cost a small entry more than packing it.
  const chunkSize = Math.min(input.length + SLACK_BYTES, CHUNK_BYTES);
  const { wrapper, dictionary, level, windowBits = 15 } = options;
  if (wrapper !== 'raw' || dictionary) return deflateSync(input, { ...options, chunkSize });
  // So would clearing a larger window than it fills. Raw data has no header that tells the size.
  const needed = Math.ceil(Math.log2(input.length + SLACK_BYTES));
  return deflateSync(input, { level, chunkSize, windowBits: Math.min(windowBits, needed) });
}

export function inflateStream(input: Iterable<Uint8Array>, options: ZlibOptions): AsyncIterable<Uint8Array> {
  const [, , create] = ENGINES[options.wrapper];
  return pump(input, () => create({ ...options, chunkSize: CHUNK_BYTES }));
}

export function deflateStream(input: Iterable<Uint8Array>, options: DeflateOptions): AsyncIterable<Uint8Array> {
  const [, , , create] = ENGINES[options.wrapper];
  return pump(input, () => create({ ...options, chunkSize: CHUNK_BYTES }));
}

/** Pulls a chunk only when zlib is done with the one before, since they may share a buffer. */
async function* pump(input: Iterable<Uint8Array>, create: () => Transform & zlib.Zlib): AsyncIterable<Uint8Array> {
  const stream = create();
  let inputFailure: unknown;
  const feed = async (): Promise<void> => {
    let offered = 0;
    for (const chunk of input) {
      await new Promise((resolve) => stream.write(chunk, resolve));
      offered += chunk.length;
      if (stream.destroyed || stream.bytesWritten < offered) return;
    }
    stream.end();
  };
  feed().catch((error: Error) => {
    inputFailure = error;
    stream.destroy(error);
  });
  try {
    yield* stream;
  } catch (error) {
    throw error === inputFailure ? error : explain(error);
  }
}

function explain(error: unknown): Error {
  return (error as NodeJS.ErrnoException).code === 'Z_BUF_ERROR' ? cutShort() : fromLibrary(error);
}
