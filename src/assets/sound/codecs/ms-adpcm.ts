import { allocate, GrafsError, viewOf } from '../../../io/index.js';
import type { BlockDecoder } from '../blocks.js';
import { clamp16, saturate } from '../samples.js';

/*
 * A block has, for each channel in turn: the number of a predictor, then a step, the second sample and the first.
 * The channels then take turns by the nibble, high one first.
 */
export type MsCoefficients = readonly (readonly number[])[];

const STANDARD: MsCoefficients = [
  [256, 0],
  [512, -256],
  [0, 0],
  [192, 64],
  [240, 0],
  [460, -208],
  [392, -232],
];
const ADAPTATION = Int32Array.of(230, 230, 230, 230, 307, 409, 512, 614, 768, 614, 512, 409, 307, 230, 230, 230);
const HEADER_BYTES = 7;
const MIN_STEP = 16;
/** Keeps the products within 32 bits, whatever the data. */
const MAX_STEP = 0x200000;

function framesIn(bytes: number, channels: number): number {
  return bytes < HEADER_BYTES * channels ? 0 : 2 + Math.floor(((bytes - HEADER_BYTES * channels) * 2) / channels);
}

export function msBlockFrames(blockBytes: number, channels: number): number {
  const frames = framesIn(blockBytes, channels);
  if (frames === 0) throw new GrafsError('damaged', `its blocks have only ${blockBytes} bytes`);
  return frames;
}

export function msDecoder(
  data: Uint8Array,
  channels: number,
  blockBytes: number,
  coefficients: MsCoefficients = STANDARD,
): BlockDecoder {
  const blockFrames = msBlockFrames(blockBytes, channels);
  const frames = Math.floor(data.length / blockBytes) * blockFrames + framesIn(data.length % blockBytes, channels);
  for (let at = 0; at + HEADER_BYTES * channels <= data.length; at += blockBytes) {
    for (let channel = 0; channel < channels; channel++) {
      const predictor = data[at + channel];
      if (!coefficients[predictor]) throw new GrafsError('damaged', `a block asks for the predictor ${predictor}`);
    }
  }
  return {
    sampleCount: frames * channels,
    blockSamples: blockFrames * channels,
    decode: (firstBlock, output) =>
      decodeBlocks(data.subarray(firstBlock * blockBytes), channels, blockBytes, coefficients, output),
  };
}

function decodeBlocks(
  data: Uint8Array,
  channels: number,
  blockBytes: number,
  coefficients: MsCoefficients,
  samples: Int16Array,
): void {
  const blockFrames = msBlockFrames(blockBytes, channels);
  const frames = samples.length / channels;
  const view = viewOf(data);
  for (let frame = 0, at = 0; frame < frames; frame += blockFrames, at += blockBytes) {
    const block = data.subarray(at + HEADER_BYTES * channels, at + blockBytes);
    const output = samples.subarray(frame * channels, (frame + blockFrames) * channels);
    const begin = (channel: number): State => {
      const pair = coefficients[data[at + channel]];
      const fieldsAt = at + channels + 2 * channel;
      output[channel] = view.getInt16(fieldsAt + 4 * channels, true);
      output[channels + channel] = view.getInt16(fieldsAt + 2 * channels, true);
      return { step: view.getInt16(fieldsAt, true), weight1: pair[0], weight2: pair[1] };
    };
    if (channels === 2) decodeStereo(block, output, begin(0), begin(1));
    else for (let each = 0; each < channels; each++) decodeChannel(block, output, each, channels, begin(each));
  }
}

interface State {
  step: number;
  weight1: number;
  weight2: number;
}

function nextSample(
  newer: number,
  weight1: number,
  older: number,
  weight2: number,
  nibble: number,
  step: number,
): number {
  const sum = (Math.imul(newer, weight1) + Math.imul(older, weight2)) | 0;
  // The sum is divided by 256 towards zero.
  return saturate((((sum + ((sum >> 31) & 255)) >> 8) + Math.imul((nibble << 28) >> 28, step)) | 0);
}

function nextStep(factor: number, step: number): number {
  const next = Math.imul(factor, step) >> 8;
  // One unsigned comparison checks both bounds.
  if ((next - MIN_STEP) >>> 0 <= MAX_STEP - MIN_STEP) return next;
  return next < MIN_STEP ? MIN_STEP : MAX_STEP;
}

function decodeChannel(block: Uint8Array, output: Int16Array, channel: number, channels: number, state: State): void {
  const { weight1, weight2 } = state;
  let { step } = state;
  let older = output[channel];
  let newer = output[channels + channel];
  const skipped = 2 * channels;
  for (let index = channel, end = output.length - skipped; index < end; index += channels) {
    const nibble = (block[index >> 1] >> ((~index & 1) << 2)) & 15;
    const sample = nextSample(newer, weight1, older, weight2, nibble, step);
    output[skipped + index] = sample;
    older = newer;
    newer = sample;
    step = nextStep(ADAPTATION[nibble], step);
  }
}

/** Each sample waits for the one before, so a processor does two channels in little more than the time of one. */
function decodeStereo(block: Uint8Array, output: Int16Array, left: State, right: State): void {
  // Known to be integers from here on, they stay in registers.
  const leftWeight1 = left.weight1 | 0;
  const leftWeight2 = left.weight2 | 0;
  const rightWeight1 = right.weight1 | 0;
  const rightWeight2 = right.weight2 | 0;
  let leftStep = left.step | 0;
  let rightStep = right.step | 0;
  let leftOlder = output[0];
  let rightOlder = output[1];
  let leftNewer = output[2];
  let rightNewer = output[3];
  const frames = new Int32Array(output.buffer, output.byteOffset + 8, output.length / 2 - 2);
  const adaptation = ADAPTATION;
  for (let at = 0, count = frames.length | 0; at < count; at++) {
    const byte = block[at];
    const leftSample = nextSample(leftNewer, leftWeight1, leftOlder, leftWeight2, byte >> 4, leftStep);
    const rightSample = nextSample(rightNewer, rightWeight1, rightOlder, rightWeight2, byte & 15, rightStep);
    frames[at] = (leftSample & 0xffff) | (rightSample << 16);
    leftOlder = leftNewer;
    rightOlder = rightNewer;
    leftNewer = leftSample;
    rightNewer = rightSample;
    leftStep = nextStep(adaptation[byte >> 4], leftStep);
    rightStep = nextStep(adaptation[byte & 15], rightStep);
  }
}

/** Tries every predictor on each block. The last block is filled with silence. */
export function encodeMsAdpcm(
  samples: Int16Array,
  channels: number,
  blockBytes: number,
  coefficients: MsCoefficients = STANDARD,
): Uint8Array {
  const blockFrames = msBlockFrames(blockBytes, channels);
  const blocks = Math.ceil(samples.length / channels / blockFrames);
  const data = allocate(blocks * blockBytes, 'the sound');
  const view = viewOf(data);
  const input = new Int16Array(blockFrames);
  const nibbles = new Uint8Array(blockFrames - 2);
  for (let block = 0; block < blocks; block++) {
    for (let channel = 0; channel < channels; channel++) {
      const first = block * blockFrames * channels + channel;
      for (let frame = 0; frame < blockFrames; frame++) input[frame] = samples[first + frame * channels] ?? 0;
      const errors = coefficients.slice(0, STANDARD.length).map((pair) => encodeChannel(input, pair, nibbles));
      const best = errors.indexOf(Math.min(...errors));
      encodeChannel(input, coefficients[best], nibbles);
      const at = block * blockBytes;
      data[at + channel] = best;
      for (const [field, value] of [firstStepOf(input, coefficients[best]), input[1], input[0]].entries()) {
        view.setInt16(at + channels * (1 + 2 * field) + 2 * channel, value, true);
      }
      for (let frame = 0; frame < nibbles.length; frame++) {
        const index = frame * channels + channel;
        data[at + HEADER_BYTES * channels + (index >> 1)] |= nibbles[frame] << (index & 1 ? 0 : 4);
      }
    }
  }
  return data;
}

/** A quarter of the predictor's mean error on the first few samples. */
function firstStepOf(input: Int16Array, [weight1, weight2]: readonly number[]): number {
  let total = 0;
  for (let frame = 2; frame < Math.min(6, input.length); frame++) {
    total += Math.abs(input[frame] - (input[frame - 1] * weight1 + input[frame - 2] * weight2) / 256);
  }
  return Math.max(MIN_STEP, clamp16(Math.round(total / 16)));
}

/** Returns the squared error. */
function encodeChannel(input: Int16Array, pair: readonly number[], nibbles: Uint8Array): number {
  const [weight1, weight2] = pair;
  let step = firstStepOf(input, pair);
  let [older, newer] = input;
  let error = 0;
  for (let frame = 2; frame < input.length; frame++) {
    const predicted = Math.trunc((newer * weight1 + older * weight2) / 256);
    const code = Math.max(-8, Math.min(Math.round((input[frame] - predicted) / step), 7));
    older = newer;
    newer = clamp16(predicted + code * step);
    error += (input[frame] - newer) ** 2;
    nibbles[frame - 2] = code & 15;
    step = nextStep(ADAPTATION[code & 15], step);
  }
  return error;
}
