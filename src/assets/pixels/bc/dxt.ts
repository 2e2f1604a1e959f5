import { rgba } from '../../images/picture.js';
import { type BlockDecoder, expand } from '../blocks.js';

const colours = new Int32Array(4);
const levels = new Int32Array(8);

/** The four colours between two 5:6:5 ends. With `threeColours` the last is transparent black. */
export function fillColours(target: Int32Array, first: number, second: number, threeColours: boolean): void {
  const red0 = expand(first >> 11, 5);
  const green0 = expand((first >> 5) & 63, 6);
  const blue0 = expand(first & 31, 5);
  const red1 = expand(second >> 11, 5);
  const green1 = expand((second >> 5) & 63, 6);
  const blue1 = expand(second & 31, 5);
  target[0] = rgba(red0, green0, blue0);
  target[1] = rgba(red1, green1, blue1);
  if (threeColours) {
    target[2] = rgba((red0 + red1) >> 1, (green0 + green1) >> 1, (blue0 + blue1) >> 1);
    target[3] = 0;
  } else {
    target[2] = rgba(third(red0, red1), third(green0, green1), third(blue0, blue1));
    target[3] = rgba(third(red1, red0), third(green1, green0), third(blue1, blue0));
  }
}

export function third(near: number, far: number): number {
  return ((2 * near + far) / 3) | 0;
}

/** The eight levels of a DXT5 alpha, BC4 or BC5 block. Ends in rising order give six, then 0 and 255. */
export function fillLevels(target: Int32Array, first: number, second: number): void {
  const steps = first > second ? 7 : 5;
  target[0] = first;
  target[1] = second;
  target[6] = 0;
  target[7] = 255;
  for (let step = 1; step < steps; step++) target[step + 1] = (((steps - step) * first + step * second) / steps) | 0;
}

/** `kept` masks the channels that the colours fill in. */
export function colourDecoder(allowsTransparency: boolean, kept: number): BlockDecoder {
  return (view, at, pixels, out, stride) => {
    const first = view.getUint16(at, true);
    const second = view.getUint16(at + 2, true);
    fillColours(colours, first, second, allowsTransparency && first <= second);
    for (let bits = view.getInt32(at + 4, true), y = 0, row = out; y < 4; y++, row += stride, bits >>= 8) {
      pixels[row] = colours[bits & 3] & kept;
      pixels[row + 1] = colours[(bits >> 2) & 3] & kept;
      pixels[row + 2] = colours[(bits >> 4) & 3] & kept;
      pixels[row + 3] = colours[(bits >> 6) & 3] & kept;
    }
  };
}

/** Adds one channel, as `level * unit + constant`, to pixels whose bits for it are zero. */
export function levelDecoder(signed: boolean, unit: number, constant: number): BlockDecoder {
  const bias = signed ? 0x80 : 0;
  return (view, at, pixels, out, stride) => {
    fillLevels(levels, view.getUint8(at) ^ bias, view.getUint8(at + 1) ^ bias);
    for (let y = 0, row = out; y < 4; y++, row += stride) {
      const bits = view.getUint16(at + 2 + ((y * 3) >> 1), true) >> ((y & 1) * 4);
      for (let x = 0; x < 4; x++) pixels[row + x] |= Math.imul(levels[(bits >> (x * 3)) & 7], unit) | constant;
    }
  };
}

export const decodeExplicitAlpha: BlockDecoder = (view, at, pixels, out, stride) => {
  for (let y = 0, row = out; y < 4; y++, row += stride) {
    const bits = view.getUint16(at + y * 2, true);
    for (let x = 0; x < 4; x++) pixels[row + x] |= (((bits >> (x * 4)) & 15) * 17) << 24;
  }
};
