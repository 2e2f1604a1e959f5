import { alignUp, viewOf } from '../../io/index.js';
import { blankImage, pixelsOf, type RgbaImage, type TrueColourImage } from '../images/picture.js';
import type { Level, PixelCodec } from './format.js';

/** Decodes the 4x4 block at `at` into `pixels`, from `out` on, in rows that lie `stride` apart. */
export type BlockDecoder = (view: DataView, at: number, pixels: Int32Array, out: number, stride: number) => void;

/** Writes the block at `at` for 16 RGBA pixels, row by row. */
export type BlockEncoder = (block: Uint8Array, view: DataView, at: number) => void;

/** A part of each block: where it lies, what it adds to the pixels, and how it is written. */
export type BlockPart = [offset: number, decode: BlockDecoder, encode: BlockEncoder];

export function blockCodec(blockBytes: number, parts: BlockPart[], kind?: TrueColourImage['kind']): PixelCodec {
  return {
    decode(bytes, width, height) {
      const view = viewOf(bytes);
      const stride = alignUp(width, 4);
      const padded = blankImage(stride, alignUp(height, 4));
      const pixels = pixelsOf(padded);
      for (const [offset, decode] of parts) {
        for (let y = 0, at = offset; y < height; y += 4) {
          for (let x = 0; x < width; x += 4, at += blockBytes) decode(view, at, pixels, y * stride + x, stride);
        }
      }
      return { ...crop(padded, width, height), kind };
    },
    encode: (level, target) => encodeBlocks(level, viewOf(target), blockBytes, parts),
  };
}

/** The top left of a picture, moved together in place. */
export function crop(padded: RgbaImage, width: number, height: number): RgbaImage {
  const { data } = padded;
  const [from, to] = [padded.width * 4, width * 4];
  if (from > to) for (let y = 1; y < height; y++) data.copyWithin(y * to, y * from, y * from + to);
  return { width, height, data: data.subarray(0, to * height) };
}

function encodeBlocks({ image, changed }: Level, view: DataView, blockBytes: number, parts: BlockPart[]): void {
  const { width, height } = image;
  const pixels = pixelsOf(image);
  const blockPixels = new Int32Array(16);
  const block = new Uint8Array(blockPixels.buffer);
  for (let top = 0, at = 0; top < height; top += 4) {
    for (let left = 0; left < width; left += 4, at += blockBytes) {
      let isChanged = 0;
      for (let pixel = 0; pixel < 16; pixel++) {
        const from = Math.min(top + (pixel >> 2), height - 1) * width + Math.min(left + (pixel & 3), width - 1);
        blockPixels[pixel] = pixels[from];
        isChanged |= changed[from];
      }
      if (isChanged) for (const part of parts) part[2](block, view, at + part[0]);
    }
  }
}

/** A bit for each pixel of a block that a format with one bit of alpha makes transparent. */
export function hiddenPixels(block: Uint8Array): number {
  let hidden = 0;
  for (let pixel = 0; pixel < 16; pixel++) if (block[pixel * 4 + 3] < 128) hidden |= 1 << pixel;
  return hidden;
}

/** Widens a channel of 4 bits or more to 8 by repeating its top bits. */
export function expand(value: number, bits: number): number {
  return (value << (8 - bits)) | (value >> (2 * bits - 8));
}

export function clamp(value: number, top = 255): number {
  return Math.max(0, Math.min(value, top));
}
