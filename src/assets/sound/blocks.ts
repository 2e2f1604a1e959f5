import { requireAllocatable } from '../../io/index.js';
import { allocateSamples } from './samples.js';
import type { Samples } from './sound.js';

/** Data that is decoded block by block. Whatever can be wrong with it has been found before this is made. */
export interface BlockDecoder {
  /** Of all channels, in the whole sound and in one block. */
  sampleCount: number;
  blockSamples: number;
  /** Fills `output` from a block on. A call starts at block 0, or where the one before ended. */
  decode(firstBlock: number, output: Int16Array): void;
}

/** Small enough to stay in the processor's cache until it has been written. */
const PIECE_SAMPLES = 2 ** 17;

/** By identity, so that a copy with other samples does not inherit its decoder. */
const decoders = new WeakMap<Samples, BlockDecoder>();

export function decodeAll({ sampleCount, decode }: BlockDecoder): Int16Array {
  const samples = allocateSamples(sampleCount);
  decode(0, samples);
  return samples;
}

/** A sound that is decoded when its samples are first asked for. Writing it in pieces never asks. */
export function decodedOnDemand(facts: Omit<Samples, 'samples'>, decoder: BlockDecoder): Samples {
  // An edit to it will need all of it in memory.
  requireAllocatable(2 * decoder.sampleCount, 'the sound');
  let samples: Int16Array | undefined;
  const sound = {
    ...facts,
    get samples(): Int16Array {
      samples ??= decodeAll(decoder);
      return samples;
    },
  };
  decoders.set(sound, decoder);
  return sound;
}

/** A sound's samples in order. Each piece is valid until the next is taken. */
export function piecesOf(sound: Samples): { sampleCount: number; pieces: Iterable<Int16Array> } {
  const decoder = decoders.get(sound);
  if (!decoder) return { sampleCount: sound.samples.length, pieces: [sound.samples] };
  return { sampleCount: decoder.sampleCount, pieces: decodeInPieces(decoder) };
}

function* decodeInPieces({ sampleCount, blockSamples, decode }: BlockDecoder): Generator<Int16Array> {
  const blocks = Math.ceil(PIECE_SAMPLES / blockSamples);
  const buffer = allocateSamples(Math.min(blocks * blockSamples, sampleCount));
  for (let block = 0; block * blockSamples < sampleCount; block += blocks) {
    const piece = buffer.subarray(0, sampleCount - block * blockSamples);
    decode(block, piece);
    yield piece;
  }
}
