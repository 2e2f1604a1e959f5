import { type BlockEncoder, clamp, expand } from '../blocks.js';
import { SECOND_OF_TWO_ANCHORS, TWO_SUBSETS } from './bc7-tables.js';
import { BlockBits } from './bits.js';
import { Line, type Quantise } from './fit-line.js';

// Three of the eight modes are written: 6 (one line through all four channels), 5 (colour and alpha apart) and
// 1 (two opaque subsets). The last two are tried only where the first leaves an error that could be seen.

const ALL = 0xffff;
/** A block's squared error at about 45 dB. */
const GOOD_ENOUGH = 100;

const pixels = new Int32Array(64);
const colours = new Int32Array(64);
const alphas = new Int32Array(64);
const bits = new BlockBits();

/** The nearest level of `width` bits whose lowest bit is `low`, widened to 8 bits. */
function withLowBit(value: number, width: number, low: number): number {
  const steps = ((value * ((1 << width) - 1)) / 255 - low) / 2;
  return expand(clamp((steps + 0.5) | 0, (1 << (width - 1)) - 1) * 2 + low, width);
}

/** Quantises the channels from `start` to `end`, which share their lowest bit. */
function shareLowBit(ideal: Float64Array, ends: Int32Array, start: number, end: number, width: number): void {
  let gain = 0;
  for (let at = start; at < end; at++) {
    if (width < 8 && (at & 3) === 3) continue;
    const even = withLowBit(ideal[at], width, 0) - ideal[at];
    const odd = withLowBit(ideal[at], width, 1) - ideal[at];
    gain += even * even - odd * odd;
  }
  // Where alpha shares the bit, only an odd level is fully opaque, and only an even one fully transparent.
  const alpha = width === 8 ? ideal[start + 3] : 128;
  const low = alpha > 254.5 || (gain > 0 && alpha > 0.5) ? 1 : 0;
  for (let at = start; at < end; at++) ends[at] = withLowBit(ideal[at], width, low);
}

function plainEnds(width: number): Quantise {
  const top = (1 << width) - 1;
  return (ideal, ends) => {
    for (let at = 0; at < 8; at++) ends[at] = expand(clamp(((ideal[at] * top) / 255 + 0.5) | 0, top), width);
  };
}

const whole = new Line(4, (ideal, ends) => {
  shareLowBit(ideal, ends, 0, 4, 8);
  shareLowBit(ideal, ends, 4, 8, 8);
});
const colourLine = new Line(2, plainEnds(7));
const alphaLine = new Line(2, plainEnds(8));
const subsets = [0, 1].map(
  () =>
    new Line(3, (ideal, ends) => {
      shareLowBit(ideal, ends, 0, 8, 7);
      ends[3] = ends[7] = 0;
    }),
);

export const encodeBc7: BlockEncoder = (block, view, at) => {
  let isOpaque = true;
  let isFlat = true;
  for (let index = 0; index < 64; index++) {
    const isAlpha = (index & 3) === 3;
    pixels[index] = block[index];
    colours[index] = isAlpha ? 0 : block[index];
    alphas[index] = isAlpha ? block[index] : 0;
    if (isAlpha && block[index] < 255) isOpaque = false;
    if (block[index] !== block[index & 3]) isFlat = false;
  }
  bits.clear();
  const error = whole.fit(pixels, ALL, 1);
  const isWritten =
    error > 0 && (isFlat || !isOpaque ? tryAlphaApart(error) : error > GOOD_ENOUGH && tryTwoSubsets(error));
  if (!isWritten) writeWhole();
  bits.store(view, at);
};

function writeEnds(lines: Line[], channels: number, width: number): void {
  for (let channel = 0; channel < channels; channel++) {
    for (const { ends } of lines) {
      bits.write(ends[channel] >> (8 - width), width);
      bits.write(ends[channel + 4] >> (8 - width), width);
    }
  }
}

function writeIndices({ indices }: Line, width: number): void {
  for (let pixel = 0; pixel < 16; pixel++) bits.write(indices[pixel], pixel === 0 ? width - 1 : width);
}

function writeWhole(): void {
  whole.orient(0);
  bits.write(1 << 6, 7);
  writeEnds([whole], 4, 7);
  bits.write(whole.ends[0] & 1, 1);
  bits.write(whole.ends[4] & 1, 1);
  writeIndices(whole, 4);
}

function tryAlphaApart(errorToBeat: number): boolean {
  if (colourLine.fit(colours, ALL, 1) + alphaLine.fit(alphas, ALL, 1) >= errorToBeat) return false;
  colourLine.orient(0);
  alphaLine.orient(0);
  // The mode, and two bits that say that no channel changes places with alpha.
  bits.write(1 << 5, 8);
  writeEnds([colourLine], 3, 7);
  bits.write(alphaLine.ends[3], 8);
  bits.write(alphaLine.ends[7], 8);
  writeIndices(colourLine, 2);
  writeIndices(alphaLine, 2);
  return true;
}

function tryTwoSubsets(errorToBeat: number): boolean {
  const partition = bestPartition();
  const shape = TWO_SUBSETS[partition];
  if (subsets[0].fit(colours, ALL & ~shape, 1) + subsets[1].fit(colours, shape, 1) >= errorToBeat) return false;
  const anchor = SECOND_OF_TWO_ANCHORS[partition];
  subsets[0].orient(0);
  subsets[1].orient(anchor);
  bits.write(1 << 1, 2);
  bits.write(partition, 6);
  writeEnds(subsets, 3, 6);
  for (const { ends } of subsets) bits.write((ends[0] >> 1) & 1, 1);
  for (let pixel = 0; pixel < 16; pixel++) {
    bits.write(subsets[(shape >> pixel) & 1].indices[pixel], pixel === 0 || pixel === anchor ? 2 : 3);
  }
  return true;
}

/** For each row and each choice of its pixels, the sums of their count, red, green and blue. */
const rowSums = new Int32Array(4 * 16 * 4);

/**
 * The partition whose subsets' means lie furthest apart. Distance along the block's own line counts for little,
 * since one line covers that already.
 */
function bestPartition(): number {
  for (let row = 0; row < 4; row++) {
    for (let choice = 1; choice < 16; choice++) {
      const to = (row * 16 + choice) * 4;
      const from = (row * 16 + (choice & (choice - 1))) * 4;
      const pixel = (row * 4 + 31 - Math.clz32(choice & -choice)) * 4;
      rowSums[to] = rowSums[from] + 1;
      for (let channel = 0; channel < 3; channel++)
        rowSums[to + 1 + channel] = rowSums[from + 1 + channel] + colours[pixel + channel];
    }
  }
  const { ends } = whole;
  const axisRed = ends[4] - ends[0];
  const axisGreen = ends[5] - ends[1];
  const axisBlue = ends[6] - ends[2];
  const discount = 0.98 / (axisRed * axisRed + axisGreen * axisGreen + axisBlue * axisBlue || 1);
  const meanRed = sumOf(ALL, 1) / 16;
  const meanGreen = sumOf(ALL, 2) / 16;
  const meanBlue = sumOf(ALL, 3) / 16;
  let best = 0;
  let bestScore = -1;
  for (let partition = 0; partition < 64; partition++) {
    const shape = TWO_SUBSETS[partition];
    const count = sumOf(shape, 0);
    const red = sumOf(shape, 1) - count * meanRed;
    const green = sumOf(shape, 2) - count * meanGreen;
    const blue = sumOf(shape, 3) - count * meanBlue;
    const along = red * axisRed + green * axisGreen + blue * axisBlue;
    const score = (red * red + green * green + blue * blue - along * along * discount) / (count * (16 - count));
    if (score <= bestScore) continue;
    bestScore = score;
    best = partition;
  }
  return best;
}

function sumOf(shape: number, field: number): number {
  return (
    rowSums[(shape & 15) * 4 + field] +
    rowSums[64 + ((shape >> 4) & 15) * 4 + field] +
    rowSums[128 + ((shape >> 8) & 15) * 4 + field] +
    rowSums[192 + (shape >> 12) * 4 + field]
  );
}
