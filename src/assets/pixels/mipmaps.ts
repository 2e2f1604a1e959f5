import { blankImage, type RgbaImage } from '../images/picture.js';
import type { Level } from './format.js';

/** How many levels there are down to 1x1. */
export function fullChain(width: number, height: number): number {
  return 32 - Math.clz32(Math.max(width, height));
}

function half(side: number): number {
  return Math.max(1, side >> 1);
}

/**
 * The next smaller level, by box filter. Alpha may be gloss, so it weighs nothing, except in a `cutOut`, whose
 * transparent pixels are black and would darken the edges.
 */
export function nextLevel({ image: { width, height, data }, changed }: Level, cutOut: boolean): Level {
  const image = blankImage(half(width), half(height));
  const marks = new Uint8Array(image.width * image.height);
  const sums = new Int32Array(4);
  for (let y = 0, out = 0; y < image.height; y++) {
    // The last row and column also cover what an odd size leaves over.
    const bottom = y === image.height - 1 ? height : y * 2 + 2;
    for (let x = 0; x < image.width; x++, out++) {
      const right = x === image.width - 1 ? width : x * 2 + 2;
      let weights = 0;
      sums[0] = sums[1] = sums[2] = sums[3] = 0;
      for (let row = y * 2; row < bottom; row++) {
        for (let at = row * width + x * 2; at < row * width + right; at++) {
          const weight = cutOut ? data[at * 4 + 3] : 1;
          for (let channel = 0; channel < 3; channel++) sums[channel] += data[at * 4 + channel] * weight;
          sums[3] += data[at * 4 + 3];
          weights += weight;
          marks[out] |= changed[at];
        }
      }
      for (let channel = 0; channel < 3; channel++)
        image.data[out * 4 + channel] = sums[channel] / (weights || 1) + 0.5;
      image.data[out * 4 + 3] = sums[3] / ((bottom - y * 2) * (right - x * 2)) + 0.5;
    }
  }
  return { image, changed: marks };
}

/** The picture at any other size. Each pixel is the mean of those that it covers, or of the one that it lies in. */
export function scaled(source: RgbaImage, width: number, height: number): RgbaImage {
  if (source.width === width && source.height === height) return source;
  const image = blankImage(width, height);
  const span = (at: number, from: number, to: number): [number, number] => {
    const start = Math.floor((at * from) / to);
    return [start, Math.max(start + 1, Math.floor(((at + 1) * from) / to))];
  };
  for (let y = 0, out = 0; y < height; y++) {
    const [top, bottom] = span(y, source.height, height);
    for (let x = 0; x < width; x++) {
      const [left, right] = span(x, source.width, width);
      for (let channel = 0; channel < 4; channel++) {
        let sum = 0;
        for (let row = top; row < bottom; row++) {
          for (let column = left; column < right; column++)
            sum += source.data[(row * source.width + column) * 4 + channel];
        }
        image.data[out++] = sum / ((bottom - top) * (right - left)) + 0.5;
      }
    }
  }
  return image;
}
