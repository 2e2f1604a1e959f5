import { viewOf } from '../../../io/index.js';
import { decodeAll } from '../blocks.js';
import { allocateSamples, clamp16 } from '../samples.js';
import { imaDecoder } from './ima.js';
import { TwoTapFilter } from './two-tap.js';

/* The kinds of ADPCM that only sound banks use. Each takes the bytes of one channel, and is never written. */

export function interleaveSamples(channels: readonly Int16Array[]): Int16Array {
  if (channels.length === 1) return channels[0];
  const samples = allocateSamples(channels[0].length * channels.length);
  for (const [channel, input] of channels.entries()) {
    for (let frame = 0; frame < input.length; frame++) samples[frame * channels.length + channel] = input[frame];
  }
  return samples;
}

export const XBOX_BLOCK_BYTES = 36;

export function decodeXboxIma(data: Uint8Array, channels = 1): Int16Array {
  return decodeAll(imaDecoder(data, { channels, blockBytes: XBOX_BLOCK_BYTES * channels, isXbox: true }));
}

/** The GameCube's: a byte that picks one of eight pairs of weights and a scale, then 14 nibbles. */
export function decodeDsp(data: Uint8Array, weights: readonly number[]): Int16Array {
  const blocks = data.length >> 3;
  const samples = allocateSamples(blocks * 14);
  const filter = new TwoTapFilter(11, true);
  for (let block = 0, at = 0; block < blocks; block++, at += 8) {
    const pair = (data[at] >> 4) & 7;
    filter.weight1 = weights[2 * pair] ?? 0;
    filter.weight2 = weights[2 * pair + 1] ?? 0;
    filter.scale = 1 << ((data[at] & 15) + filter.fractionBits);
    filter.decode(data, at + 1, at + 8, true, samples, block * 14, 1);
  }
  return samples;
}

export const FADPCM_BLOCK_BYTES = 140;
const FADPCM_WEIGHTS = [
  [0, 0],
  [60, 0],
  [122, -60],
  [115, -52],
  [98, -55],
  [0, 0],
  [0, 0],
];

/** FMOD's own: eight nibbles that pick weights, eight shifts, two samples of history, then eight runs of 32 nibbles. */
export function decodeFadpcm(data: Uint8Array): Int16Array {
  const blocks = Math.floor(data.length / FADPCM_BLOCK_BYTES);
  const samples = allocateSamples(blocks * 256);
  const filter = new TwoTapFilter(6, false);
  const view = viewOf(data);
  for (let block = 0, at = 0; block < blocks; block++, at += FADPCM_BLOCK_BYTES) {
    filter.newer = view.getInt16(at + 8, true);
    filter.older = view.getInt16(at + 10, true);
    for (let run = 0; run < 8; run++) {
      const field = (offset: number): number => (view.getUint32(at + offset, true) >>> (4 * run)) & 15;
      [filter.weight1, filter.weight2] = FADPCM_WEIGHTS[field(0) % FADPCM_WEIGHTS.length];
      filter.scale = 1 << (field(4) + filter.fractionBits);
      filter.decode(data, at + 12 + 16 * run, at + 28 + 16 * run, false, samples, block * 256 + run * 32, 1);
    }
  }
  return samples;
}

/** By a nibble's distance from the middle: its size at level 1, which doubles with each level, and the next level. */
const PLATINUM_SIZES = [1, 3, 5, 7, 10, 14, 20, 28];
const PLATINUM_LEVEL_CHANGES = [-1, 0, 0, 0, 1, 1, 2, 2];
const PLATINUM_LAST_LEVEL = 11;

/** Wwise's from 2019 on: two samples, a level, then nibbles that correct a straight line through the last two. */
export function decodePlatinum(data: Uint8Array, blockBytes: number): Int16Array {
  const blockFrames = 2 + (blockBytes - 5) * 2;
  const blocks = Math.floor(data.length / blockBytes);
  const samples = allocateSamples(blocks * blockFrames);
  const view = viewOf(data);
  for (let block = 0, at = 0, out = 0; block < blocks; block++, at += blockBytes) {
    samples[out++] = view.getInt16(at, true);
    samples[out++] = view.getInt16(at + 2, true);
    let level = Math.min(data[at + 4], PLATINUM_LAST_LEVEL);
    for (let index = 0; index < blockFrames - 2; index++, out++) {
      const nibble = (data[at + 5 + (index >> 1)] >> (index & 1 ? 4 : 0)) & 15;
      const distance = nibble < 8 ? 7 - nibble : nibble - 8;
      const size = (PLATINUM_SIZES[distance] << level) >> 1;
      samples[out] = clamp16((nibble < 8 ? -size : size) + 2 * samples[out - 1] - samples[out - 2]);
      level = Math.max(0, Math.min(level + PLATINUM_LEVEL_CHANGES[distance], PLATINUM_LAST_LEVEL));
    }
  }
  return samples;
}
