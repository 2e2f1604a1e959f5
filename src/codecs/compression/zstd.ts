import type { Zstd } from '@hpcc-js/wasm-zstd';
import { startLibrary, unpackNatively } from '#platform/zstd';
import { CHUNK_BYTES, concatBytes } from '../../io/index.js';
import type { Codec, CodecSpec } from '../types.js';
import { Output } from './core/output.js';
import { dictionaryOf } from './core/parameter.js';
import { Reader } from './core/reader.js';
import { damaged, fromLibrary, unsupported } from './failures.js';
import { measureFrames, piecesOf, withContentSize } from './zstd-frames.js';
import { ZstdLibrary } from './zstd-library.js';

const LEVEL = 9;
/** WebAssembly memory never shrinks, so anything larger goes through it in pieces. */
const WHOLE_BYTES = 32 * CHUNK_BYTES;

const library = new ZstdLibrary();

function refuseDictionary(spec: CodecSpec): void {
  if (dictionaryOf(spec)) throw unsupported('zstd with a dictionary');
}

function rejected(): Error {
  return damaged('zstd rejects it');
}

function decode(input: Uint8Array, _size: number, spec: CodecSpec, spare?: Uint8Array): Uint8Array {
  refuseDictionary(spec);
  const { frames, bound, count } = measureFrames(input);
  if (bound === 0 || Math.max(bound, frames.length) > WHOLE_BYTES) {
    const output = new Output();
    for (const chunk of decodePieces(new Reader(frames))) output.append(chunk);
    return output.content();
  }
  if (unpackNatively && count === 1) {
    try {
      return unpackNatively(frames, bound, spare);
    } catch {
      throw rejected();
    }
  }
  // The library reports every failure as an empty result.
  const content = library.decodeInto(frames, bound, spare);
  if (content.length === 0) throw rejected();
  return content;
}

/** The library takes a piece in one step. Where that fails it says nothing, and tries the same piece for ever. */
function* decodePieces(input: Reader): Iterable<Uint8Array> {
  let unfinished = 0;
  let isWanted = true;
  let inputFailure: unknown;
  function* feed(): Iterable<Uint8Array> {
    try {
      for (const { parts } of piecesOf(input)) {
        unfinished++;
        yield concatBytes(parts);
        if (!isWanted) return;
      }
    } catch (error) {
      inputFailure = error;
    }
  }
  const steps = library.decodeStreaming(feed());
  const step = (): Uint8Array | undefined => {
    try {
      return steps.next().value;
    } catch (error) {
      if (isWanted) throw inputFailure ?? fromLibrary(error);
      return undefined;
    }
  };
  try {
    for (let chunk = step(); chunk; chunk = step()) {
      if (--unfinished < 0) throw rejected();
      yield chunk;
    }
    if (inputFailure) throw inputFailure;
  } finally {
    // It frees its memory only by running out of input.
    isWanted = false;
    step();
  }
}

function encode(zstd: Zstd, data: Uint8Array): Uint8Array {
  if (data.length <= CHUNK_BYTES) return zstd.compress(data, LEVEL);
  zstd.reset();
  zstd.setCompressionLevel(LEVEL);
  const parts: Uint8Array[] = [];
  for (let at = 0; at < data.length; at += CHUNK_BYTES)
    parts.push(zstd.compressChunk(data.subarray(at, at + CHUNK_BYTES)));
  return withContentSize(concatBytes([...parts, zstd.compressEnd()]), data.length);
}

export async function loadZstd(): Promise<Codec> {
  await startLibrary(() => library.init());
  const codec: Codec = {
    decode,
    async *decodeStream(input, _size, spec) {
      refuseDictionary(spec);
      yield* decodePieces(Reader.chunked(input));
    },
    async loadEncoder() {
      const zstd = await (await import('@hpcc-js/wasm-zstd')).Zstd.load();
      codec.encode = (data, spec) => {
        refuseDictionary(spec);
        return encode(zstd, data);
      };
    },
  };
  return codec;
}
