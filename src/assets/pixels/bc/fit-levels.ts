import type { BlockEncoder } from '../blocks.js';
import { fillLevels } from './dxt.js';

const levels = new Int32Array(8);
const values = new Uint8Array(16);

export const encodeExplicitAlpha: BlockEncoder = (block, view, at) => {
  for (let pair = 0; pair < 8; pair++) {
    view.setUint8(at + pair, Math.round(block[pair * 8 + 3] / 17) | (Math.round(block[pair * 8 + 7] / 17) << 4));
  }
};

/** Writes one channel. It tries eight levels over the whole range, and six over what lies between 0 and 255. */
export function levelEncoder(channel: number, signed = false): BlockEncoder {
  return (block, view, at) => {
    let low = 255;
    let high = 0;
    let innerLow = 255;
    let innerHigh = 0;
    for (let pixel = 0; pixel < 16; pixel++) {
      // Signed formats take -128 for -127, so two such ends could change places.
      const value = Math.max(block[pixel * 4 + channel], signed ? 1 : 0);
      values[pixel] = value;
      low = Math.min(low, value);
      high = Math.max(high, value);
      if (value > 0) innerLow = Math.min(innerLow, value);
      if (value < 255) innerHigh = Math.max(innerHigh, value);
    }
    const error = writeLevels(high, low, view, at);
    if (error > 0 && writeLevels(innerLow, innerHigh, view, at) > error) writeLevels(high, low, view, at);
    if (signed) view.setUint16(at, view.getUint16(at) ^ 0x8080);
  };
}

/** Returns the squared error. */
function writeLevels(first: number, second: number, view: DataView, at: number): number {
  fillLevels(levels, first, second);
  view.setUint8(at, first);
  view.setUint8(at + 1, second);
  let error = 0;
  for (let part = 0; part < 2; part++) {
    let bits = 0;
    for (let pixel = 0; pixel < 8; pixel++) {
      const value = values[part * 8 + pixel];
      let nearest = 0;
      for (let index = 1; index < 8; index++) {
        if (Math.abs(levels[index] - value) < Math.abs(levels[nearest] - value)) nearest = index;
      }
      error += (levels[nearest] - value) * (levels[nearest] - value);
      bits |= nearest << (pixel * 3);
    }
    for (let byte = 0; byte < 3; byte++) view.setUint8(at + 2 + part * 3 + byte, bits >> (byte * 8));
  }
  return error;
}
