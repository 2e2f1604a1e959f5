import { WEIGHTS } from './bc7.js';

/** For each index width, the index whose weight is nearest to each of 0 to 64. */
const NEAREST = WEIGHTS.map((weights) =>
  Uint8Array.from({ length: 65 }, (_, wanted) =>
    weights.reduce(
      (best, weight, index) => (Math.abs(weight - wanted) < Math.abs(weights[best] - wanted) ? index : best),
      0,
    ),
  ),
);
const POWER_ROUNDS = 3;

/** Turns two ideal ends, four channels each, into ones that the block can store. */
export type Quantise = (ideal: Float64Array, ends: Int32Array) => void;

const ideal = new Float64Array(8);
const trialEnds = new Int32Array(8);
const trialIndices = new Uint8Array(16);
const mean = new Float64Array(4);
const axis = new Float64Array(4);

/** Two ends and a step between them for each pixel: how BC6H and BC7 store a subset of a block. */
export class Line {
  readonly ends: Int32Array = new Int32Array(8);
  readonly indices: Uint8Array = new Uint8Array(16);
  private readonly indexBits: number;
  private readonly quantise: Quantise;

  constructor(indexBits: number, quantise: Quantise) {
    this.indexBits = indexBits;
    this.quantise = quantise;
  }

  /** Fits the pixels that `members` has a bit for, of four channels each. Returns the squared error. */
  fit(pixels: Int32Array, members: number, refinements: number): number {
    principalEnds(pixels, members);
    let best = Number.POSITIVE_INFINITY;
    for (let round = 0; ; round++) {
      this.quantise(ideal, trialEnds);
      const error = assign(pixels, members, this.indexBits);
      if (error >= best) return best;
      best = error;
      for (let at = 0; at < 8; at++) this.ends[at] = trialEnds[at];
      for (let at = 0; at < 16; at++) this.indices[at] = trialIndices[at];
      if (error === 0 || round === refinements || !leastSquares(pixels, members, this.indexBits)) return best;
    }
  }

  /** The anchor pixel's index is stored without its top bit, so the ends change places where that would be set. */
  orient(anchor: number): void {
    if (this.indices[anchor] >> (this.indexBits - 1) === 0) return;
    for (let pixel = 0; pixel < 16; pixel++) this.indices[pixel] ^= (1 << this.indexBits) - 1;
    for (let channel = 0; channel < 4; channel++) {
      const first = this.ends[channel];
      this.ends[channel] = this.ends[channel + 4];
      this.ends[channel + 4] = first;
    }
  }
}

/** The pixels' extent along the direction in which they vary most, found by power iteration. */
function principalEnds(pixels: Int32Array, members: number): void {
  let count = 0;
  mean[0] = mean[1] = mean[2] = mean[3] = 0;
  for (let at = 0; at < 64; at += 4) {
    if (!((members >> (at >> 2)) & 1)) continue;
    count++;
    for (let channel = 0; channel < 4; channel++) mean[channel] += pixels[at + channel];
  }
  for (let channel = 0; channel < 4; channel++) mean[channel] /= count;
  axis[0] = 0.53;
  axis[1] = 0.71;
  axis[2] = 0.31;
  axis[3] = 0.37;
  let low = 0;
  let high = 0;
  for (let round = 0; round < POWER_ROUNDS; round++) {
    let nextRed = 0;
    let nextGreen = 0;
    let nextBlue = 0;
    let nextAlpha = 0;
    low = high = 0;
    for (let at = 0; at < 64; at += 4) {
      if (!((members >> (at >> 2)) & 1)) continue;
      const red = pixels[at] - mean[0];
      const green = pixels[at + 1] - mean[1];
      const blue = pixels[at + 2] - mean[2];
      const alpha = pixels[at + 3] - mean[3];
      const along = red * axis[0] + green * axis[1] + blue * axis[2] + alpha * axis[3];
      nextRed += along * red;
      nextGreen += along * green;
      nextBlue += along * blue;
      nextAlpha += along * alpha;
      if (along < low) low = along;
      if (along > high) high = along;
    }
    const length = Math.sqrt(nextRed * nextRed + nextGreen * nextGreen + nextBlue * nextBlue + nextAlpha * nextAlpha);
    if (length === 0 || round === POWER_ROUNDS - 1) break;
    axis[0] = nextRed / length;
    axis[1] = nextGreen / length;
    axis[2] = nextBlue / length;
    axis[3] = nextAlpha / length;
  }
  for (let channel = 0; channel < 4; channel++) {
    ideal[channel] = mean[channel] + axis[channel] * low;
    ideal[channel + 4] = mean[channel] + axis[channel] * high;
  }
}

function assign(pixels: Int32Array, members: number, indexBits: number): number {
  const weights = WEIGHTS[indexBits];
  const nearest = NEAREST[indexBits];
  const red = trialEnds[4] - trialEnds[0];
  const green = trialEnds[5] - trialEnds[1];
  const blue = trialEnds[6] - trialEnds[2];
  const alpha = trialEnds[7] - trialEnds[3];
  const scale = 64 / (red * red + green * green + blue * blue + alpha * alpha || 1);
  let error = 0;
  for (let at = 0; at < 64; at += 4) {
    if (!((members >> (at >> 2)) & 1)) continue;
    let toRed = pixels[at] - trialEnds[0];
    let toGreen = pixels[at + 1] - trialEnds[1];
    let toBlue = pixels[at + 2] - trialEnds[2];
    let toAlpha = pixels[at + 3] - trialEnds[3];
    const along = (toRed * red + toGreen * green + toBlue * blue + toAlpha * alpha) * scale;
    const index = nearest[along <= 0 ? 0 : along >= 64 ? 64 : (along + 0.5) | 0];
    const weight = weights[index];
    trialIndices[at >> 2] = index;
    toRed -= (red * weight + 32) >> 6;
    toGreen -= (green * weight + 32) >> 6;
    toBlue -= (blue * weight + 32) >> 6;
    toAlpha -= (alpha * weight + 32) >> 6;
    error += toRed * toRed + toGreen * toGreen + toBlue * toBlue + toAlpha * toAlpha;
  }
  return error;
}

/** The ends that suit the indices best. It fails where all pixels have one index. */
function leastSquares(pixels: Int32Array, members: number, indexBits: number): boolean {
  const weights = WEIGHTS[indexBits];
  let count = 0;
  let sum = 0;
  let squares = 0;
  axis[0] = axis[1] = axis[2] = axis[3] = 0;
  for (let at = 0; at < 64; at += 4) {
    if (!((members >> (at >> 2)) & 1)) continue;
    const weight = weights[trialIndices[at >> 2]];
    count++;
    sum += weight;
    squares += weight * weight;
    for (let channel = 0; channel < 4; channel++) axis[channel] += weight * pixels[at + channel];
  }
  const spread = count * squares - sum * sum;
  if (spread === 0) return false;
  for (let channel = 0; channel < 4; channel++) {
    const slope = (count * (axis[channel] - sum * mean[channel])) / spread;
    ideal[channel] = mean[channel] - (slope * sum) / count;
    ideal[channel + 4] = ideal[channel] + slope * 64;
  }
  return true;
}
