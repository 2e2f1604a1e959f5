import { allocate, GrafsError } from '../../../io/index.js';
import type { BlockDecoder } from '../blocks.js';
import { allocateSamples, saturate } from '../samples.js';

const STEPS = [
  7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107, 118,
  130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963, 1060,
  1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484,
  7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
];
const LAST_STEP = STEPS.length - 1;
const STEP_CHANGES = [-1, -1, -1, -1, 2, 4, 6, 8];
const ROW_BITS = 11;
const ROW_MASK = 2 ** ROW_BITS - 1;

/** A row of 16 for each step. A nibble's cell has the change to the sample, above the start of the next row. */
const TRANSITIONS = Int32Array.from({ length: STEPS.length * 16 }, (_, cell) => {
  const step = STEPS[cell >> 4];
  const size = (step >> 3) + (cell & 4 ? step : 0) + (cell & 2 ? step >> 1 : 0) + (cell & 1 ? step >> 2 : 0);
  const next = Math.max(0, Math.min((cell >> 4) + STEP_CHANGES[cell & 7], LAST_STEP));
  return ((cell & 8 ? -size : size) << ROW_BITS) | (next * 16);
});

/** Each block starts with a sample and a step for each channel. The channels then take turns, four bytes each. */
export interface ImaLayout {
  channels: number;
  blockBytes: number;
  /** The Xbox drops each block's last nibble, to have an even count of frames. */
  isXbox?: boolean;
}

const HEADER_BYTES = 4;

function framesIn(bytes: number, { channels, isXbox }: ImaLayout): number {
  const words = Math.floor(bytes / (4 * channels));
  return words === 0 ? 0 : (words - 1) * 8 + (isXbox ? 0 : 1);
}

export function imaBlockFrames(layout: ImaLayout): number {
  const frames = framesIn(layout.blockBytes, layout);
  if (frames < 8) throw new GrafsError('damaged', `its blocks have only ${layout.blockBytes} bytes`);
  return frames;
}

export function imaDecoder(data: Uint8Array, layout: ImaLayout): BlockDecoder {
  const { channels, blockBytes } = layout;
  const blockFrames = imaBlockFrames(layout);
  const frames = Math.floor(data.length / blockBytes) * blockFrames + framesIn(data.length % blockBytes, layout);
  return {
    sampleCount: frames * channels,
    blockSamples: blockFrames * channels,
    decode: (firstBlock, output) => decodeBlocks(data.subarray(firstBlock * blockBytes), layout, output),
  };
}

function decodeBlocks(data: Uint8Array, layout: ImaLayout, samples: Int16Array): void {
  const { channels, blockBytes } = layout;
  const blockFrames = imaBlockFrames(layout);
  const frames = samples.length / channels;
  for (let frame = 0, at = 0; frame < frames; frame += blockFrames, at += blockBytes) {
    const words = Math.ceil((Math.min(blockFrames, frames - frame) - 1) / 8);
    if (channels === 2) {
      decodeStereo(data, at, words, samples, 2 * frame);
      continue;
    }
    for (let channel = 0; channel < channels; channel++) {
      decodeChannel(data, at + HEADER_BYTES * channel, words, samples, frame * channels + channel, channels);
    }
  }
}

/** On the Xbox this writes one sample too many, which the next block overwrites or the array's end discards. */
function decodeChannel(
  data: Uint8Array,
  start: number,
  words: number,
  samples: Int16Array,
  first: number,
  channels: number,
): void {
  let sample = (wordAt(data, start) << 16) >> 16;
  let row = Math.min(data[start + 2], LAST_STEP) * 16;
  let out = first;
  samples[out] = sample;
  for (let word = 1; word <= words; word++) {
    let nibbles = wordAt(data, start + word * 4 * channels);
    for (let index = 0; index < 8; index++) {
      const cell = TRANSITIONS[row + (nibbles & 15)];
      nibbles >>= 4;
      row = cell & ROW_MASK;
      sample = saturate((sample + (cell >> ROW_BITS)) | 0);
      out += channels;
      samples[out] = sample;
    }
  }
}

/** Each step waits for the one before, so a processor does two channels in little more than the time of one. */
function decodeStereo(data: Uint8Array, start: number, words: number, samples: Int16Array, first: number): void {
  const transitions = TRANSITIONS;
  let left = (wordAt(data, start) << 16) >> 16;
  let right = (wordAt(data, start + HEADER_BYTES) << 16) >> 16;
  let leftRow = Math.min(data[start + 2], LAST_STEP) * 16;
  let rightRow = Math.min(data[start + HEADER_BYTES + 2], LAST_STEP) * 16;
  let out = first;
  samples[out] = left;
  samples[out + 1] = right;
  for (let word = 1; word <= words; word++) {
    const leftNibbles = wordAt(data, start + word * 8);
    const rightNibbles = wordAt(data, start + word * 8 + 4);
    for (let shift = 0; shift < 32; shift += 4) {
      const leftCell = transitions[leftRow + ((leftNibbles >> shift) & 15)];
      const rightCell = transitions[rightRow + ((rightNibbles >> shift) & 15)];
      leftRow = leftCell & ROW_MASK;
      rightRow = rightCell & ROW_MASK;
      left = saturate((left + (leftCell >> ROW_BITS)) | 0);
      right = saturate((right + (rightCell >> ROW_BITS)) | 0);
      out += 2;
      samples[out] = left;
      samples[out + 1] = right;
    }
  }
}

function wordAt(data: Uint8Array, at: number): number {
  return data[at] | (data[at + 1] << 8) | (data[at + 2] << 16) | (data[at + 3] << 24);
}

class Predictor {
  sample = 0;
  row = 0;

  decode(nibble: number): number {
    const cell = TRANSITIONS[this.row + nibble];
    this.row = cell & ROW_MASK;
    this.sample = saturate(this.sample + (cell >> ROW_BITS));
    return this.sample;
  }

  encode(target: number): number {
    const difference = target - this.sample;
    const nibble =
      Math.min(Math.floor((Math.abs(difference) * 4) / STEPS[this.row >> 4]), 7) | (difference < 0 ? 8 : 0);
    this.decode(nibble);
    return nibble;
  }
}

/** The last block is filled with silence. */
export function encodeImaBlocks(samples: Int16Array, layout: ImaLayout): Uint8Array {
  const { channels, blockBytes } = layout;
  const blockFrames = imaBlockFrames(layout);
  const blocks = Math.ceil(samples.length / channels / blockFrames);
  const data = allocate(blocks * blockBytes, 'the sound');
  for (let channel = 0; channel < channels; channel++) {
    const predictor = new Predictor();
    // A sound that starts loud would otherwise wait for the step to grow.
    const firstChange = Math.abs((samples[channels + channel] ?? 0) - samples[channel]);
    predictor.row = Math.min(STEPS.filter((step) => step < firstChange).length, LAST_STEP) * 16;
    for (let block = 0; block < blocks; block++) {
      const first = block * blockFrames * channels + channel;
      const start = block * blockBytes + HEADER_BYTES * channel;
      predictor.sample = samples[first];
      data.set([predictor.sample, predictor.sample >> 8, predictor.row >> 4], start);
      for (let index = 0; index < blockFrames - 1; index++) {
        const nibble = predictor.encode(samples[first + (index + 1) * channels] ?? 0);
        data[start + ((index >> 3) + 1) * 4 * channels + ((index & 7) >> 1)] |= nibble << (index & 1 ? 4 : 0);
      }
    }
  }
  return data;
}

/** With no blocks or headers, as in Godot: the channels take turns by the byte, and start from silence. */
export function decodeImaStream(data: Uint8Array, channels: number): Int16Array {
  const frames = Math.floor(data.length / channels) * 2;
  const samples = allocateSamples(frames * channels);
  for (let channel = 0; channel < channels; channel++) {
    const predictor = new Predictor();
    for (let frame = 0; frame < frames; frame++) {
      const byte = data[(frame >> 1) * channels + channel];
      samples[frame * channels + channel] = predictor.decode(frame & 1 ? byte >> 4 : byte & 15);
    }
  }
  return samples;
}

export function encodeImaStream(samples: Int16Array, channels: number): Uint8Array {
  const frames = samples.length / channels;
  const data = new Uint8Array(Math.ceil(frames / 2) * channels);
  for (let channel = 0; channel < channels; channel++) {
    const predictor = new Predictor();
    for (let frame = 0; frame < frames; frame++) {
      const nibble = predictor.encode(samples[frame * channels + channel]);
      data[(frame >> 1) * channels + channel] |= nibble << (frame & 1 ? 4 : 0);
    }
  }
  return data;
}
