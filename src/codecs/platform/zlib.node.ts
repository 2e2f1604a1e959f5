import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { CHUNK_BYTES } from '../../io/index.js';
import { cutShort, fromLibrary, tooLong } from '../compression/failures.js';
import type { DeflateOptions, Inflated, InflateOptions, Wrapper, ZlibOptions } from '../compression/zlib-options.js';
import { ReusedStream, SLACK_BYTES } from './reused-stream.node.js';

const ENGINES = {
  zlib: [zlib.inflateSync, zlib.deflateSync, zlib.createInflate, zlib.createDeflate],
  gzip: [zlib.gunzipSync, zlib.gzipSync, zlib.createGunzip, zlib.createGzip],
  raw: [zlib.inflateRawSync, zlib.deflateRawSync, zlib.createInflateRaw, zlib.createDeflateRaw],
} as const;

const REUSED: Partial<Record<Wrapper, ReusedStream>> = {
  zlib: new ReusedStream(zlib.createInflate, zlib.constants.Z_FINISH),
  raw: new ReusedStream(zlib.createInflateRaw, zlib.constants.Z_FINISH),
};

export function inflate(input: Uint8Array, options: InflateOptions): Inflated {
  const { wrapper, dictionary, capacity, limit, partial } = options;
  const quick = capacity === limit && !dictionary && !partial && REUSED[wrapper]?.unpack(input, limit, options.spare);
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
