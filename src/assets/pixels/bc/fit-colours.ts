import { expand } from '../blocks.js';
import { fillColours, third } from './dxt.js';

const REFINEMENTS = 4;
const CHANNEL_BITS = [5, 6, 5];
const CHANNEL_SHIFTS = [11, 5, 0];
/** How much of the first end each index takes. */
const FOUR_COLOUR_SHARES = [1, 0, 2 / 3, 1 / 3];
const THREE_COLOUR_SHARES = [1, 0, 1 / 2, 0];

/** For each level of a 5-bit or 6-bit channel, the close pair of ends whose mix comes nearest, as `near << 8 | far`. */
const [FLAT_5, FLAT_6] = [5, 6].map((bits) => {
  const pairs = new Uint16Array(256);
  const errors = new Float64Array(256).fill(Number.POSITIVE_INFINITY);
  for (let near = 0; near < 1 << bits; near++) {
    for (let far = Math.max(0, near - 3); far < Math.min(1 << bits, near + 4); far++) {
      const mixed = third(expand(near, bits), expand(far, bits));
      for (let level = Math.max(0, mixed - 4); level < Math.min(256, mixed + 5); level++) {
        const error = Math.abs(mixed - level) + Math.abs(near - far) / 8;
        if (error >= errors[level]) continue;
        errors[level] = error;
        pairs[level] = (near << 8) | far;
      }
    }
  }
  return pairs;
});

interface Fit {
  first: number;
  second: number;
  indices: number;
  error: number;
}

const colours = new Int32Array(4);
const mean = new Float64Array(3);

/** Writes the 8 colour bytes for 16 RGBA pixels. `hidden` has a bit for each that DXT1 is to make transparent. */
export function encodeColours(block: Uint8Array, hidden: number, view: DataView, at: number): void {
  let best = fitExtremes(block, hidden);
  for (let round = 0; round < REFINEMENTS && best.error > 0; round++) {
    const refined = refine(block, hidden, best.indices);
    if (!refined || refined.error >= best.error) break;
    best = refined;
  }
  if (best.error > 0 && !hidden) {
    const flat = fitFlat(block);
    if (flat.error < best.error) best = flat;
  }
  view.setUint16(at, best.first, true);
  view.setUint16(at + 2, best.second, true);
  view.setInt32(at + 4, best.indices, true);
}

/** Orders two ends as the mode requires, and gives each pixel its nearest colour. */
function assign(block: Uint8Array, hidden: number, one: number, other: number): Fit {
  const first = hidden ? Math.min(one, other) : Math.max(one, other);
  const second = one + other - first;
  // Equal ends mean the three-colour mode, whose last index would be transparent.
  const choices = hidden || first === second ? 3 : 4;
  fillColours(colours, first, second, choices === 3);
  let indices = 0;
  let error = 0;
  for (let pixel = 0; pixel < 16; pixel++) {
    let nearest = 3;
    if (!((hidden >> pixel) & 1)) {
      let least = 1 << 30;
      for (let index = 0; index < choices; index++) {
        const red = (colours[index] & 0xff) - block[pixel * 4];
        const green = ((colours[index] >> 8) & 0xff) - block[pixel * 4 + 1];
        const blue = ((colours[index] >> 16) & 0xff) - block[pixel * 4 + 2];
        const distance = red * red + green * green + blue * blue;
        if (distance >= least) continue;
        least = distance;
        nearest = index;
      }
      error += least;
    }
    indices |= nearest << (pixel * 2);
  }
  return { first, second, indices, error };
}

function quantise(level: number, channel: number): number {
  const top = (1 << CHANNEL_BITS[channel]) - 1;
  return Math.max(0, Math.min(top, Math.round((level * top) / 255))) << CHANNEL_SHIFTS[channel];
}

/** Takes as ends the two pixels that lie furthest apart along the direction in which the colours vary most. */
function fitExtremes(block: Uint8Array, hidden: number): Fit {
  let count = 0;
  mean.fill(0);
  for (let at = 0; at < 64; at += 4) {
    if ((hidden >> (at >> 2)) & 1) continue;
    count++;
    for (let channel = 0; channel < 3; channel++) mean[channel] += block[at + channel];
  }
  for (let channel = 0; channel < 3; channel++) mean[channel] /= count || 1;

  // Power iteration, from a direction that no plain pair of colours is square to.
  let red = 0.53;
  let green = 0.79;
  let blue = 0.31;
  let low = 0;
  let high = 0;
  for (let round = 0; round < 3; round++) {
    let nextRed = 0;
    let nextGreen = 0;
    let nextBlue = 0;
    let least = Number.POSITIVE_INFINITY;
    let most = Number.NEGATIVE_INFINITY;
    for (let at = 0; at < 64; at += 4) {
      if ((hidden >> (at >> 2)) & 1) continue;
      const along = (block[at] - mean[0]) * red + (block[at + 1] - mean[1]) * green + (block[at + 2] - mean[2]) * blue;
      nextRed += along * (block[at] - mean[0]);
      nextGreen += along * (block[at + 1] - mean[1]);
      nextBlue += along * (block[at + 2] - mean[2]);
      if (along < least) low = at;
      if (along > most) high = at;
      least = Math.min(least, along);
      most = Math.max(most, along);
    }
    red = nextRed;
    green = nextGreen;
    blue = nextBlue;
  }
  const end = (at: number): number => quantise(block[at], 0) | quantise(block[at + 1], 1) | quantise(block[at + 2], 2);
  return assign(block, hidden, end(low), end(high));
}

/** The ends that suit the given indices best, by least squares. */
function refine(block: Uint8Array, hidden: number, indices: number): Fit | undefined {
  const shares = hidden ? THREE_COLOUR_SHARES : FOUR_COLOUR_SHARES;
  let first = 0;
  let second = 0;
  for (let channel = 0; channel < 3; channel++) {
    let count = 0;
    let sumShares = 0;
    let sumSquares = 0;
    let sumLevels = 0;
    let sumProducts = 0;
    for (let pixel = 0; pixel < 16; pixel++) {
      if ((hidden >> pixel) & 1) continue;
      const share = shares[(indices >> (pixel * 2)) & 3];
      count++;
      sumShares += share;
      sumSquares += share * share;
      sumLevels += block[pixel * 4 + channel];
      sumProducts += share * block[pixel * 4 + channel];
    }
    const spread = count * sumSquares - sumShares * sumShares;
    if (spread < 1e-6) return undefined;
    const slope = (count * sumProducts - sumShares * sumLevels) / spread;
    const base = (sumLevels - slope * sumShares) / count;
    first |= quantise(base + slope, channel);
    second |= quantise(base, channel);
  }
  return assign(block, hidden, first, second);
}

/** A mix of two ends comes nearer to one flat colour, the block's mean, than any end alone. */
function fitFlat(block: Uint8Array): Fit {
  let near = 0;
  let far = 0;
  for (let channel = 0; channel < 3; channel++) {
    const pair = (channel === 1 ? FLAT_6 : FLAT_5)[Math.round(mean[channel])];
    near |= (pair >> 8) << CHANNEL_SHIFTS[channel];
    far |= (pair & 0xff) << CHANNEL_SHIFTS[channel];
  }
  return assign(block, 0, near, far);
}
