import { allocate, viewOf } from '../../../io/index.js';
import type { BlockDecoder } from '../blocks.js';
import { framesOf, saturate } from '../samples.js';
import type { Samples } from '../sound.js';
import { packNibbles, TwoTapFilter, takeChannel } from './two-tap.js';

/* A block is a big-endian scale and 32 nibbles. The channels take turns by the block. */
export const ADX_BLOCK_BYTES = 18;
export const ADX_BLOCK_FRAMES = 32;
const FRACTION_BITS = 12;
const MAX_SCALE = 0x2000;

export interface AdxSettings {
  rate: number;
  channels: number;
  /** The frequency that the filter's weights come from. */
  cutoff: number;
}

function filterFor({ rate, cutoff }: AdxSettings): TwoTapFilter {
  const a = Math.SQRT2 - Math.cos((2 * Math.PI * cutoff) / rate);
  const b = Math.SQRT2 - 1;
  const c = (a - Math.sqrt((a + b) * (a - b))) / b;
  const filter = new TwoTapFilter(FRACTION_BITS, false);
  filter.weight1 = Math.trunc(c * 8192) | 0;
  filter.weight2 = Math.trunc(c * c * -4096) | 0;
  return filter;
}

/** `history` has two samples for each channel, the newer first. */
export function adxDecoder(data: Uint8Array, settings: AdxSettings, frames: number, history: number[]): BlockDecoder {
  const { channels } = settings;
  const storedFrames = Math.floor(data.length / ADX_BLOCK_BYTES / channels) * ADX_BLOCK_FRAMES;
  const filter = filterFor(settings);
  const state = new Int32Array(2 * channels);
  return {
    sampleCount: Math.min(frames, storedFrames) * channels,
    blockSamples: ADX_BLOCK_FRAMES * channels,
    decode(firstBlock, output) {
      if (firstBlock === 0) state.fill(0).set(history);
      const rest = data.subarray(firstBlock * channels * ADX_BLOCK_BYTES);
      if (channels === 2) decodeStereo(rest, filter, state, output);
      else decodeChannels(rest, filter, state, output);
    },
  };
}

function decodeChannels(data: Uint8Array, filter: TwoTapFilter, state: Int32Array, samples: Int16Array): void {
  const channels = state.length / 2;
  const view = viewOf(data);
  for (let channel = 0; channel < channels; channel++) {
    filter.newer = state[2 * channel];
    filter.older = state[2 * channel + 1];
    for (let block = 0, out = channel; out < samples.length; block++, out += ADX_BLOCK_FRAMES * channels) {
      const at = (block * channels + channel) * ADX_BLOCK_BYTES;
      filter.scale = scaleAt(view, at) << FRACTION_BITS;
      filter.decode(data, at + 2, at + ADX_BLOCK_BYTES, true, samples, out, channels);
    }
    state.set([filter.newer, filter.older], 2 * channel);
  }
}

/** A scale with its top bit set marks the end. */
function scaleAt(view: DataView, at: number): number {
  return Math.max(view.getInt16(at) + 1, 0);
}

/** Each sample waits for the one before, so a processor does two channels in little more than the time of one. */
function decodeStereo(data: Uint8Array, filter: TwoTapFilter, state: Int32Array, samples: Int16Array): void {
  const view = viewOf(data);
  const frames = new Int32Array(samples.buffer, samples.byteOffset, samples.length / 2);
  for (let block = 0; block * ADX_BLOCK_FRAMES < frames.length; block++) {
    decodeStereoBlock(view, block * 2 * ADX_BLOCK_BYTES, filter, state, frames, block * ADX_BLOCK_FRAMES);
  }
}

function decodeStereoBlock(
  view: DataView,
  at: number,
  filter: TwoTapFilter,
  state: Int32Array,
  frames: Int32Array,
  first: number,
): void {
  const weight1 = filter.weight1 | 0;
  const weight2 = filter.weight2 | 0;
  const leftScale = scaleAt(view, at);
  const rightScale = scaleAt(view, at + ADX_BLOCK_BYTES);
  let left = state[0];
  let leftOlder = state[1];
  let right = state[2];
  let rightOlder = state[3];
  let leftNibbles = 0;
  let rightNibbles = 0;
  for (let index = 0, count = Math.min(ADX_BLOCK_FRAMES, frames.length - first) | 0; index < count; index++) {
    if ((index & 7) === 0) {
      leftNibbles = view.getInt32(at + 2 + (index >> 1));
      rightNibbles = view.getInt32(at + 2 + ADX_BLOCK_BYTES + (index >> 1));
    }
    const leftChange = Math.imul(leftNibbles >> 28, leftScale);
    const rightChange = Math.imul(rightNibbles >> 28, rightScale);
    leftNibbles <<= 4;
    rightNibbles <<= 4;
    const leftSum = (Math.imul(left, weight1) + Math.imul(leftOlder, weight2)) >> FRACTION_BITS;
    const rightSum = (Math.imul(right, weight1) + Math.imul(rightOlder, weight2)) >> FRACTION_BITS;
    leftOlder = left;
    rightOlder = right;
    left = saturate((leftSum + leftChange) | 0);
    right = saturate((rightSum + rightChange) | 0);
    frames[first + index] = (left & 0xffff) | (right << 16);
  }
  state[0] = left;
  state[1] = leftOlder;
  state[2] = right;
  state[3] = rightOlder;
}

export function encodeAdx(sound: Samples, cutoff: number): Uint8Array {
  const { channels, samples } = sound;
  const blocks = Math.ceil(framesOf(sound) / ADX_BLOCK_FRAMES);
  const data = allocate(blocks * channels * ADX_BLOCK_BYTES, 'the sound');
  const input = new Int16Array(ADX_BLOCK_FRAMES);
  const nibbles = new Uint8Array(ADX_BLOCK_FRAMES);
  for (let channel = 0; channel < channels; channel++) {
    const filter = filterFor({ ...sound, cutoff });
    for (let block = 0; block < blocks; block++) {
      takeChannel(samples, channels, channel, block * ADX_BLOCK_FRAMES, input);
      const scale = Math.min(Math.floor(filter.peakError(input) / 7) + 1, MAX_SCALE);
      filter.scale = scale << FRACTION_BITS;
      filter.encode(input, nibbles);
      const at = (block * channels + channel) * ADX_BLOCK_BYTES;
      data.set([(scale - 1) >> 8, scale - 1], at);
      packNibbles(nibbles, true, data, at + 2);
    }
  }
  return data;
}
