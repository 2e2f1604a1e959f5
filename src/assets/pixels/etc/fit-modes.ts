import { clamp } from '../blocks.js';
import { DIFFERENTIAL, DISTANCES, secondLevel } from './colours.js';

// The modes that ETC2 added. Each is marked by one channel's sum going out of range, which its spare bits arrange.

/** Sets the spare bits of the byte at `shift` (the top three, and bit 2) so that its sum is out of range. */
function overflowing(high: number, shift: number): number {
  const byte = high >> shift;
  return high | ((((byte >> 3) & 3) + (byte & 3) < 4 ? 0x04 : 0xe0) << shift);
}

/** Sets the spare top bit of the byte at `shift` so that its sum is in range. */
function inRange(high: number, shift: number): number {
  return secondLevel(high, shift) < 0 ? high | (0x80 << shift) : high;
}

/** The origin, right and down levels of each channel. */
const corners = new Int32Array(9);

/** A plane through each channel, by least squares. */
export function fitPlanar(block: Uint8Array, view: DataView): void {
  for (let channel = 0; channel < 3; channel++) {
    let sum = 0;
    let across = 0;
    let down = 0;
    for (let pixel = 0; pixel < 16; pixel++) {
      const level = block[pixel * 4 + channel];
      sum += level;
      across += level * ((pixel & 3) * 2 - 3);
      down += level * ((pixel >> 2) * 2 - 3);
    }
    const origin = sum / 16 - (1.5 * (across + down)) / 40;
    const top = channel === 1 ? 127 : 63;
    corners[channel] = clamp(((origin * top) / 255 + 0.5) | 0, top);
    // The other corners make up for some of what the origin lost in rounding.
    const makeUp = (origin - (corners[channel] * 255) / top) * 0.13;
    corners[channel + 3] = clamp((((origin + across / 10 + makeUp) * top) / 255 + 0.5) | 0, top);
    corners[channel + 6] = clamp((((origin + down / 10 + makeUp) * top) / 255 + 0.5) | 0, top);
  }
  const green = corners[1];
  const blue = corners[2];
  let high = (corners[0] << 25) | ((green & 64) << 18) | ((green & 63) << 17) | DIFFERENTIAL;
  high |= ((blue & 32) << 11) | ((blue & 24) << 8) | ((blue & 7) << 7) | ((corners[3] & 62) << 1) | (corners[3] & 1);
  view.setInt32(0, overflowing(inRange(inRange(high, 24), 16), 8));
  view.setInt32(4, (corners[4] << 25) | (corners[5] << 19) | (corners[6] << 13) | (corners[7] << 6) | corners[8]);
}

/** Two groups of pixels: each one's mean as 4 bits a channel, and how far its brightness strays on average. */
const bases = new Int32Array(2);
const spreads = new Float64Array(2);
const sums = new Int32Array(8);
const paints = new Int32Array(12);

/** Splits the pixels at the mean of whichever measure of hue or brightness varies most. */
function group(block: Uint8Array): void {
  let members = 0;
  let widest = -1;
  for (const [red, green, blue] of MEASURES) {
    let sum = 0;
    let squares = 0;
    for (let at = 0; at < 64; at += 4) {
      const value = block[at] * red + block[at + 1] * green + block[at + 2] * blue;
      sum += value;
      squares += value * value;
    }
    if (squares - (sum * sum) / 16 <= widest) continue;
    widest = squares - (sum * sum) / 16;
    members = 0;
    for (let at = 0; at < 64; at += 4) {
      if ((block[at] * red + block[at + 1] * green + block[at + 2] * blue) * 16 > sum) members |= 1 << (at >> 2);
    }
  }
  sums.fill(0);
  for (let pixel = 0; pixel < 16; pixel++) {
    const start = ((members >> pixel) & 1) * 4;
    for (let channel = 0; channel < 3; channel++) sums[start + channel] += block[pixel * 4 + channel];
    sums[start + 3]++;
  }
  for (let side = 0; side < 2; side++) {
    const count = sums[side * 4 + 3] || 1;
    const brightness = (sums[side * 4] + sums[side * 4 + 1] + sums[side * 4 + 2]) / count;
    bases[side] = spreads[side] = 0;
    for (let channel = 0; channel < 3; channel++)
      bases[side] = (bases[side] << 4) | (sums[side * 4 + channel] / count / 17 + 0.5);
    for (let at = 0; at < 64; at += 4) {
      if (((members >> (at >> 2)) & 1) !== side) continue;
      spreads[side] += Math.abs(block[at] + block[at + 1] + block[at + 2] - brightness) / 3 / count;
    }
  }
}

/** Brightness counts for less, since the steps of every mode cover some of it. */
const MEASURES = [
  [0.7, -0.7, 0],
  [0.7, 0, -0.7],
  [0, 0.7, -0.7],
  [0.2, 0.2, 0.2],
];

function nearestDistance(wanted: number): number {
  let index = 0;
  while (index < 7 && DISTANCES[index] + DISTANCES[index + 1] < wanted * 2) index++;
  return index;
}

function setPaint(index: number, base: number, step: number): void {
  for (let channel = 0; channel < 3; channel++)
    paints[index * 3 + channel] = clamp(((base >> (8 - channel * 4)) & 15) * 17 + step);
}

/** Two colours, each made lighter and darker. The order of the two stands for the distance's lowest bit. */
function headerH(): number {
  const index = nearestDistance((spreads[0] + spreads[1]) / 2);
  const first = index & 1 ? Math.max(bases[0], bases[1]) : Math.min(bases[0], bases[1]);
  const second = bases[0] + bases[1] - first;
  for (let paint = 0; paint < 4; paint++)
    setPaint(paint, paint < 2 ? first : second, DISTANCES[index] * (paint & 1 ? -1 : 1));
  const high = ((first & 0xfe0) << 19) | ((first & 0x18) << 16) | ((first & 7) << 15) | (second << 3);
  return overflowing(inRange(high | (index & 4) | ((index >> 1) & 1) | DIFFERENTIAL, 24), 16);
}

/** One colour alone, and another as it is, lighter and darker. */
function headerT(lone: number): number {
  const index = nearestDistance(spreads[1 - lone] * 1.4);
  setPaint(0, bases[lone], 0);
  for (let paint = 1; paint < 4; paint++) setPaint(paint, bases[1 - lone], DISTANCES[index] * (2 - paint));
  const high = ((bases[lone] & 0xc00) << 17) | ((bases[lone] & 0x3ff) << 16) | (bases[1 - lone] << 4);
  return overflowing(high | ((index & 6) << 1) | (index & 1) | DIFFERENTIAL, 24);
}

/** Proposes the H mode, then the T mode each way round, for `mode` 0 to 2 in that order. */
export function fitTwoColours(block: Uint8Array, mode: number, view: DataView): void {
  if (mode === 0) group(block);
  view.setInt32(0, mode === 0 ? headerH() : headerT(mode - 1));
  let low = 0;
  for (let pixel = 0; pixel < 16; pixel++) {
    let nearest = 0;
    let least = 1 << 30;
    for (let index = 0; index < 4; index++) {
      const red = paints[index * 3] - block[pixel * 4];
      const green = paints[index * 3 + 1] - block[pixel * 4 + 1];
      const blue = paints[index * 3 + 2] - block[pixel * 4 + 2];
      const distance = red * red + green * green + blue * blue;
      if (distance >= least) continue;
      least = distance;
      nearest = index;
    }
    low |= ((nearest & 1) | ((nearest & 2) << 15)) << ((pixel & 3) * 4 + (pixel >> 2));
  }
  view.setInt32(4, low);
}
