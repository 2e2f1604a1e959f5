import { LIMITS } from '../../../io/index.js';
import type { Codec, CodecSpec } from '../../types.js';
import { tooLong } from '../failures.js';
import { Output } from './output.js';
import { Reader } from './reader.js';

/**
 * What the size that the archive states means to a codec: more content is damage (`stated`), the format has no end of
 * its own and stops there (`clipped`), or it is only a hint (`own`).
 */
export type Sizing = 'stated' | 'clipped' | 'own';

export type Unpack = (input: Reader, output: Output, spec: CodecSpec) => void;
/** Pauses, at a convenient point, whenever `output.isDue`. */
export type UnpackInSteps = (input: Reader, output: Output, spec: CodecSpec) => Iterable<void>;
export type Pack = (data: Uint8Array, output: Output, spec: CodecSpec, original?: Uint8Array) => void;

/** A stated size is believed up to this many times the input's. Past it, the buffer grows as content arrives. */
const BELIEVABLE_RATIO = 64;
const USUAL_RATIO = 4;

export function limitFor(sizing: Sizing, size: number): number {
  return sizing === 'own' ? LIMITS.bufferBytes : Math.min(size, LIMITS.bufferBytes);
}

/** Scripts that cannot know the size give the packed one. */
export function likelySize(input: Uint8Array, size: number, believableRatio = BELIEVABLE_RATIO): number {
  return size > input.length ? Math.min(size, input.length * believableRatio) : input.length * USUAL_RATIO;
}

export function decoder(sizing: Sizing, unpack: Unpack): Pick<Codec, 'decode'> {
  return {
    decode(input, size, spec, spare) {
      const output = new Output(likelySize(input, size), limitFor(sizing, size), spare);
      unpack(new Reader(input), output, spec);
      // Stopping at the memory limit, short of the stated size, would drop content silently.
      if (sizing !== 'own' && output.length === LIMITS.bufferBytes && size > output.length)
        throw tooLong(output.length);
      return output.content();
    },
  };
}

export function streamingDecoder(
  sizing: Sizing,
  steps: UnpackInSteps,
): Required<Pick<Codec, 'decode' | 'decodeStream'>> {
  return {
    ...decoder(sizing, (input, output, spec) => Array.from(steps(input, output, spec))),
    async *decodeStream(chunks, size, spec) {
      const output = Output.streaming(sizing === 'own' ? Number.POSITIVE_INFINITY : size);
      for (const _ of steps(Reader.chunked(chunks), output, spec)) yield* output.drain();
      yield* output.drain();
    },
  };
}

export function encoder(pack: Pack): Required<Pick<Codec, 'encode'>> {
  return {
    encode(data, spec, original) {
      const output = new Output(256 + (data.length >> 1));
      pack(data, output, spec, original);
      return output.content();
    },
  };
}
