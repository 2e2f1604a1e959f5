import { rgba } from '../../images/picture.js';
import { type BlockDecoder, clamp, expand } from '../blocks.js';

// An ETC block is two big-endian words: colours and modes, then two bits for each pixel, column by column.

/** By table, the small and the large step from a half block's base colour. */
export const STEPS: Int32Array = Int32Array.of(2, 8, 5, 17, 9, 29, 13, 42, 18, 60, 24, 80, 33, 106, 47, 183);
/** How far the T and H modes' colours lie from their bases. */
export const DISTANCES: Int32Array = Int32Array.of(3, 6, 11, 16, 23, 32, 41, 64);
/** Set where the second base is a difference from the first. With one bit of alpha it marks an opaque block. */
export const DIFFERENTIAL = 2;
/** Set where the halves lie one above the other. */
const FLIPPED = 1;
/** The pixels of a block's second half, a bit each in stored order, by whether it is flipped. */
export const SECOND_HALF: number[] = [0xff00, 0xcccc];
export const TRANSPARENT_INDEX = 2;

/** Four colours for each half. */
const paints = new Int32Array(8);

function shifted(red: number, green: number, blue: number, step: number): number {
  return rgba(clamp(red + step), clamp(green + step), clamp(blue + step));
}

function fillHalf(start: number, red: number, green: number, blue: number, table: number, hasHoles: boolean): void {
  const small = hasHoles ? 0 : STEPS[table * 2];
  paints[start] = shifted(red, green, blue, small);
  paints[start + 1] = shifted(red, green, blue, STEPS[table * 2 + 1]);
  paints[start + 2] = shifted(red, green, blue, -small);
  paints[start + 3] = shifted(red, green, blue, -STEPS[table * 2 + 1]);
}

/** A colour of 4 bits a channel, red highest. */
function shiftedShort(colour: number, step: number): number {
  return shifted((colour >> 8) * 17, ((colour >> 4) & 15) * 17, (colour & 15) * 17, step);
}

function fillT(high: number): void {
  const second = (high >> 4) & 0xfff;
  const distance = DISTANCES[((high >> 1) & 6) | (high & 1)];
  paints[0] = shiftedShort(((high >> 17) & 0xc00) | ((high >> 16) & 0x3ff), 0);
  paints[1] = shiftedShort(second, distance);
  paints[2] = shiftedShort(second, 0);
  paints[3] = shiftedShort(second, -distance);
}

function fillH(high: number): void {
  const first = ((high >> 19) & 0xfe0) | ((high >> 16) & 0x18) | ((high >> 15) & 7);
  const second = (high >> 3) & 0xfff;
  const distance = DISTANCES[(high & 4) | ((high & 1) << 1) | (first >= second ? 1 : 0)];
  paints[0] = shiftedShort(first, distance);
  paints[1] = shiftedShort(first, -distance);
  paints[2] = shiftedShort(second, distance);
  paints[3] = shiftedShort(second, -distance);
}

/** One channel of a pixel in the planar mode, from its levels at the origin, four to the right and four down. */
function planarLevel(origin: number, right: number, down: number, x: number, y: number): number {
  return clamp((x * (right - origin) + y * (down - origin) + 4 * origin + 2) >> 2);
}

function decodePlanar(high: number, low: number, pixels: Int32Array, out: number, stride: number): void {
  const red = expand((high >> 25) & 63, 6);
  const green = expand(((high >> 18) & 64) | ((high >> 17) & 63), 7);
  const blue = expand(((high >> 11) & 32) | ((high >> 8) & 24) | ((high >> 7) & 7), 6);
  const rightRed = expand(((high >> 1) & 62) | (high & 1), 6);
  const rightGreen = expand(low >>> 25, 7);
  const rightBlue = expand((low >> 19) & 63, 6);
  const downRed = expand((low >> 13) & 63, 6);
  const downGreen = expand((low >> 6) & 127, 7);
  const downBlue = expand(low & 63, 6);
  for (let y = 0; y < 4; y++) {
    for (let x = 0; x < 4; x++) {
      pixels[out + y * stride + x] = rgba(
        planarLevel(red, rightRed, downRed, x, y),
        planarLevel(green, rightGreen, downGreen, x, y),
        planarLevel(blue, rightBlue, downBlue, x, y),
      );
    }
  }
}

/** The second base's level, for the channel whose byte is at `shift`. ETC2 marks its modes by a sum out of range. */
export function secondLevel(high: number, shift: number): number {
  return ((high >> (shift + 3)) & 31) + ((high << (29 - shift)) >> 29);
}

/** Decodes ETC2, of which ETC1 is a subset. */
export function colourDecoder(isCutOut: boolean): BlockDecoder {
  return (view, at, pixels, out, stride) => {
    const high = view.getInt32(at);
    const low = view.getInt32(at + 4);
    const hasHoles = isCutOut && !(high & DIFFERENTIAL);
    const red = secondLevel(high, 24);
    const green = secondLevel(high, 16);
    const blue = secondLevel(high, 8);
    let secondHalf = SECOND_HALF[high & FLIPPED];
    if (!isCutOut && !(high & DIFFERENTIAL)) {
      fillHalf(0, (high >>> 28) * 17, ((high >> 20) & 15) * 17, ((high >> 12) & 15) * 17, (high >> 5) & 7, false);
      fillHalf(4, ((high >> 24) & 15) * 17, ((high >> 16) & 15) * 17, ((high >> 8) & 15) * 17, (high >> 2) & 7, false);
    } else if ((red | green) & ~31) {
      (red & ~31 ? fillT : fillH)(high);
      secondHalf = 0;
    } else if (blue & ~31) {
      decodePlanar(high, low, pixels, out, stride);
      return;
    } else {
      const firstRed = expand(high >>> 27, 5);
      fillHalf(0, firstRed, expand((high >> 19) & 31, 5), expand((high >> 11) & 31, 5), (high >> 5) & 7, hasHoles);
      fillHalf(4, expand(red, 5), expand(green, 5), expand(blue, 5), (high >> 2) & 7, hasHoles);
    }
    if (hasHoles) paints[TRANSPARENT_INDEX] = paints[4 + TRANSPARENT_INDEX] = 0;
    for (let pixel = 0; pixel < 16; pixel++) {
      const index = ((low >> pixel) & 1) | ((low >> (pixel + 15)) & 2) | (((secondHalf >> pixel) & 1) << 2);
      pixels[out + (pixel & 3) * stride + (pixel >> 2)] = paints[index];
    }
  };
}
