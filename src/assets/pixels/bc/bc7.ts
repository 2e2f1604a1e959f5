import { type BlockDecoder, expand } from '../blocks.js';
import {
  SECOND_OF_THREE_ANCHORS,
  SECOND_OF_TWO_ANCHORS,
  THIRD_ANCHORS,
  THREE_SUBSETS,
  TWO_SUBSETS,
} from './bc7-tables.js';
import { BlockBits } from './bits.js';

/**
 * By mode: subsets; bits of partition, rotation, index selection, colour and alpha; low bits for each subset (one
 * shared by its ends, or one each); bits of the first and second index.
 */
const MODES = [
  [3, 4, 0, 0, 4, 0, 2, 3, 0],
  [2, 6, 0, 0, 6, 0, 1, 3, 0],
  [3, 6, 0, 0, 5, 0, 0, 2, 0],
  [2, 6, 0, 0, 7, 0, 2, 2, 0],
  [1, 0, 2, 1, 5, 6, 0, 2, 3],
  [1, 0, 2, 0, 7, 8, 0, 2, 2],
  [1, 0, 0, 0, 7, 7, 2, 4, 0],
  [2, 6, 0, 0, 5, 5, 2, 2, 0],
].map(([subsets, partition, rotation, selection, colour, alpha, low, index, secondIndex]) => ({
  subsets,
  bits: { partition, rotation, selection, colour, alpha, low, index, secondIndex },
}));

/** Out of 64, by the bits of an index. */
export const WEIGHTS: Uint8Array[] = [0, 1, 2, 3, 4].map((bits) =>
  Uint8Array.from({ length: 1 << bits }, (_, index) => Math.round((index * 64) / ((1 << bits) - 1))),
);

const block = new BlockBits();
/** Four channels for each end of each subset. */
const ends = new Int32Array(24);
const firstWeights = new Uint8Array(16);
const secondWeights = new Uint8Array(16);

function readEnds({ subsets, bits }: (typeof MODES)[number]): void {
  const count = subsets * 8;
  for (let channel = 0; channel < 4; channel++) {
    for (let at = channel; at < count; at += 4) ends[at] = block.read(channel < 3 ? bits.colour : bits.alpha);
  }
  const extra = bits.low > 0 ? 1 : 0;
  for (let at = 0, low = 0; at < count; at += 4) {
    if (bits.low === 2 || at % 8 === 0) low = block.read(extra);
    for (let next = at; next < at + 3; next++) ends[next] = expand((ends[next] << extra) | low, bits.colour + extra);
    ends[at + 3] = bits.alpha ? expand((ends[at + 3] << extra) | low, bits.alpha + extra) : 255;
  }
}

/** `anchors` has a bit for each pixel whose index is stored without its top bit. */
function readWeights(target: Uint8Array, bits: number, anchors: number): void {
  const weights = WEIGHTS[bits];
  for (let pixel = 0; pixel < 16; pixel++) target[pixel] = weights[block.read(bits - ((anchors >> pixel) & 1))];
}

function mix(at: number, weight: number): number {
  return (ends[at] * (64 - weight) + ends[at + 4] * weight + 32) >> 6;
}

export const decodeBc7: BlockDecoder = (view, at, pixels, out, stride) => {
  block.load(view, at);
  const first = block.words[0];
  // The reserved mode leaves the block transparent black.
  if ((first & 0xff) === 0) return;
  block.position = 32 - Math.clz32(first & -first);
  const mode = MODES[block.position - 1];
  const { subsets, bits } = mode;
  const partition = block.read(bits.partition);
  const rotation = block.read(bits.rotation);
  const swapsIndices = block.read(bits.selection);
  readEnds(mode);

  let anchors = 1;
  if (subsets === 2) anchors |= 1 << SECOND_OF_TWO_ANCHORS[partition];
  if (subsets === 3) anchors |= (1 << SECOND_OF_THREE_ANCHORS[partition]) | (1 << THIRD_ANCHORS[partition]);
  readWeights(firstWeights, bits.index, anchors);
  if (bits.secondIndex) readWeights(secondWeights, bits.secondIndex, anchors);
  const colourWeights = swapsIndices ? secondWeights : firstWeights;
  const alphaWeights = bits.secondIndex && !swapsIndices ? secondWeights : firstWeights;

  const shape = subsets === 3 ? THREE_SUBSETS[partition] : TWO_SUBSETS[partition];
  const shapeBits = subsets - 1;
  // Rotation swaps alpha with one of the colours.
  const alphaShift = rotation ? (rotation - 1) * 8 : 24;
  const redShift = rotation === 1 ? 24 : 0;
  const greenShift = rotation === 2 ? 24 : 8;
  const blueShift = rotation === 3 ? 24 : 16;
  for (let pixel = 0; pixel < 16; pixel++) {
    const subset = ((shape >> (pixel * shapeBits)) & ((1 << shapeBits) - 1)) * 8;
    const weight = colourWeights[pixel];
    pixels[out + (pixel >> 2) * stride + (pixel & 3)] =
      (mix(subset, weight) << redShift) |
      (mix(subset + 1, weight) << greenShift) |
      (mix(subset + 2, weight) << blueShift) |
      (mix(subset + 3, alphaWeights[pixel]) << alphaShift);
  }
};
