import * as platform from '#platform/zlib';
import type { Codec, CodecSpec } from '../types.js';
import { likelySize, limitFor, type Sizing } from './core/define.js';
import { dictionaryOf } from './core/parameter.js';
import { tooLong, unlessDamaged } from './failures.js';
import type { DeflateOptions, InflateOptions, Wrapper } from './zlib-options.js';

/** One byte of deflate stands for at most this many. */
const MAX_EXPANSION = 1032;
const DEFAULT_LEVEL = 6;

export function inflateOptions(wrapper: Wrapper, sizing: Sizing, input: Uint8Array, size: number): InflateOptions {
  const limit = limitFor(sizing, size);
  return { wrapper, limit, capacity: Math.min(limit, likelySize(input, size, MAX_EXPANSION)) };
}

/** Some games compare zlib's two header bytes, which hold the window size and a class of level. */
export function deflateOptions(wrapper: Wrapper, spec: CodecSpec, original?: Uint8Array): DeflateOptions {
  const options = { wrapper, dictionary: dictionaryOf(spec), level: DEFAULT_LEVEL, windowBits: 15 };
  if (wrapper !== 'zlib' || !original || !hasZlibHeader(original)) return options;
  return { ...options, level: [1, 5, 6, 9][original[1] >> 6], windowBits: Math.max(9, (original[0] >> 4) + 8) };
}

function hasZlibHeader(data: Uint8Array): boolean {
  return (data[0] & 0x8f) === 8 && ((data[0] << 8) | data[1]) % 31 === 0;
}

function strict(wrapper: Wrapper): Codec {
  return {
    decode(input, size, spec, spare) {
      const options = inflateOptions(wrapper, 'stated', input, size);
      options.spare = spare;
      options.dictionary = dictionaryOf(spec);
      return platform.inflate(input, options).output;
    },
    encode: (data, spec, original) => platform.deflate(data, deflateOptions(wrapper, spec, original)),
    async *decodeStream(input, size, spec) {
      let length = 0;
      for await (const chunk of platform.inflateStream(input, { wrapper, dictionary: dictionaryOf(spec) })) {
        length += chunk.length;
        if (length > size) throw tooLong(size);
        yield chunk;
      }
    },
    encodeStream: (data, spec) => platform.deflateStream(data, deflateOptions(wrapper, spec)),
  };
}

/** For archives that mix packed and stored entries: keeps what a cut stream has, and passes anything invalid through. */
function lenient(...wrappers: Wrapper[]): Codec {
  function tryEach(input: Uint8Array, size: number, spec: CodecSpec): [Wrapper, Uint8Array] | undefined {
    for (const wrapper of wrappers) {
      if (wrapper === 'zlib' && !hasZlibHeader(input)) continue;
      const options = { ...inflateOptions(wrapper, 'own', input, size), dictionary: dictionaryOf(spec), partial: true };
      const inflated = unlessDamaged(() => platform.inflate(input, options));
      if (inflated) return [wrapper, inflated.output];
    }
    return undefined;
  }
  return {
    decode: (input, size, spec) => tryEach(input, size, spec)?.[1] ?? input,
    encode(data, spec, original) {
      const wrapper = original?.length ? tryEach(original, 0, spec)?.[0] : wrappers[0];
      return wrapper ? platform.deflate(data, deflateOptions(wrapper, spec, original)) : data;
    },
  };
}

export const zlib: Codec = strict('zlib');
export const deflate: Codec = strict('raw');
export const zlibNoError: Codec = lenient('zlib');
export const deflateNoError: Codec = lenient('raw');
export const unzipDynamic: Codec = lenient('zlib', 'raw');
