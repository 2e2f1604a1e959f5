import { allocate } from '../../../io/index.js';
import { allocateSamples, framesOf } from '../samples.js';
import type { Loop, Samples } from '../sound.js';
import { packNibbles, TwoTapFilter, takeChannel } from './two-tap.js';

/* The PlayStation's ADPCM. A block is a byte with a filter and a shift, a byte of flags, and 28 nibbles. */
export const PSX_BLOCK_BYTES = 16;
export const PSX_BLOCK_FRAMES = 28;
const FLAGS = { end: 1, repeat: 2, loopStart: 4 };
/** All three flags make a block that repeats itself in silence, which tools put after the end. */
export const PSX_STOP_FLAGS = 7;
const WEIGHTS = [
  [0, 0],
  [60, 0],
  [115, -52],
  [98, -55],
  [122, -60],
];
const FRACTION_BITS = 6;
const MAX_SHIFT = 12;

function configure(filter: TwoTapFilter, setting: number): void {
  const weights = WEIGHTS[setting >> 4] ?? WEIGHTS[0];
  filter.weight1 = weights[0];
  filter.weight2 = weights[1];
  // The console treats a larger shift as 9.
  const shift = (setting & 15) > MAX_SHIFT ? 9 : setting & 15;
  filter.scale = 1 << (MAX_SHIFT - shift + FRACTION_BITS);
}

/** `streams` has the blocks of each channel. */
export function decodePsx(streams: readonly Uint8Array[]): Int16Array {
  const channels = streams.length;
  const blocks = Math.floor(Math.min(...streams.map(({ length }) => length)) / PSX_BLOCK_BYTES);
  const samples = allocateSamples(blocks * PSX_BLOCK_FRAMES * channels);
  for (const [channel, data] of streams.entries()) {
    const filter = new TwoTapFilter(FRACTION_BITS, true);
    for (let block = 0, at = 0; block < blocks; block++, at += PSX_BLOCK_BYTES) {
      if (data[at + 1] >= PSX_STOP_FLAGS) continue;
      configure(filter, data[at]);
      filter.decode(
        data,
        at + 2,
        at + PSX_BLOCK_BYTES,
        false,
        samples,
        block * PSX_BLOCK_FRAMES * channels + channel,
        channels,
      );
    }
  }
  return samples;
}

export function psxLoop(data: Uint8Array): Loop | undefined {
  let start = 0;
  for (let block = 0; (block + 1) * PSX_BLOCK_BYTES <= data.length; block++) {
    const flags = data[block * PSX_BLOCK_BYTES + 1];
    if (flags >= PSX_STOP_FLAGS) break;
    if (flags & FLAGS.loopStart) start = block * PSX_BLOCK_FRAMES;
    if (flags & FLAGS.end) return flags & FLAGS.repeat ? { start, end: (block + 1) * PSX_BLOCK_FRAMES } : undefined;
  }
  return undefined;
}

/** The blocks of one channel. A loop moves to the nearest bounds of blocks. */
export function encodePsx(sound: Samples, channel: number): Uint8Array {
  const blocks = Math.ceil(framesOf(sound) / PSX_BLOCK_FRAMES);
  const data = allocate(blocks * PSX_BLOCK_BYTES, 'the sound');
  const loop = sound.loop && loopBlocks(sound.loop, blocks);
  const filter = new TwoTapFilter(FRACTION_BITS, true);
  const input = new Int16Array(PSX_BLOCK_FRAMES);
  const nibbles = new Uint8Array(PSX_BLOCK_FRAMES);
  for (let block = 0, at = 0; block < blocks; block++, at += PSX_BLOCK_BYTES) {
    takeChannel(sound.samples, sound.channels, channel, block * PSX_BLOCK_FRAMES, input);
    // A loop's first block follows two different ones, so it must not depend on what came before.
    data[at] = input.some((sample) => sample !== 0)
      ? bestSetting(filter, input, block === loop?.first ? 1 : WEIGHTS.length)
      : 0;
    configure(filter, data[at]);
    filter.encode(input, nibbles);
    packNibbles(nibbles, false, data, at + 2);
    if (loop && block >= loop.first && block <= loop.last) data[at + 1] = FLAGS.repeat;
    if (block === loop?.first) data[at + 1] |= FLAGS.loopStart;
    if (block === loop?.last || block === blocks - 1) data[at + 1] |= FLAGS.end;
  }
  return data;
}

/** At least two blocks, since one with every flag would be taken for the stop. */
function loopBlocks({ start, end }: Loop, blocks: number): { first: number; last: number } | undefined {
  const last = Math.min(Math.max(Math.round(end / PSX_BLOCK_FRAMES), 2), blocks) - 1;
  return last > 0 ? { first: Math.min(Math.round(start / PSX_BLOCK_FRAMES), last - 1), last } : undefined;
}

function bestSetting(filter: TwoTapFilter, input: Int16Array, filterCount: number): number {
  let best = { setting: 0, error: Number.POSITIVE_INFINITY };
  for (let number = 0; number < filterCount; number++) {
    configure(filter, number << 4);
    const bits = Math.min(32 - Math.clz32(filter.peakError(input) >> 3), MAX_SHIFT);
    for (let tried = Math.max(bits - 1, 0); tried <= Math.min(bits + 1, MAX_SHIFT); tried++) {
      const setting = (number << 4) | (MAX_SHIFT - tried);
      configure(filter, setting);
      const error = filter.encode(input);
      if (error < best.error) best = { setting, error };
    }
  }
  return best.setting;
}
