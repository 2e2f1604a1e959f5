import { allocate } from '../../../io/index.js';
import { allocateSamples, framesOf } from '../samples.js';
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
export function decodeAdx(data: Uint8Array, settings: AdxSettings, frames: number, history: number[]): Int16Array {
  const { channels } = settings;
  const blocks = Math.min(Math.ceil(frames / ADX_BLOCK_FRAMES), Math.floor(data.length / ADX_BLOCK_BYTES / channels));
  const samples = allocateSamples(Math.min(frames, blocks * ADX_BLOCK_FRAMES) * channels);
  for (let channel = 0; channel < channels; channel++) {
    const filter = filterFor(settings);
    filter.newer = history[2 * channel] ?? 0;
    filter.older = history[2 * channel + 1] ?? 0;
    for (let block = 0; block < blocks; block++) {
      const at = (block * channels + channel) * ADX_BLOCK_BYTES;
      // A scale with its top bit set marks the end.
      filter.scale = data[at] & 0x80 ? 0 : ((data[at] << 8) + data[at + 1] + 1) << FRACTION_BITS;
      filter.decode(
        data,
        at + 2,
        at + ADX_BLOCK_BYTES,
        true,
        samples,
        block * ADX_BLOCK_FRAMES * channels + channel,
        channels,
      );
    }
  }
  return samples;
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
