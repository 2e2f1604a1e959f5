import { copyOf, GrafsError } from '../../io/index.js';

/** Four bytes a pixel (red, green, blue, alpha), top row first, not premultiplied. */
export interface RgbaImage {
  width: number;
  height: number;
  data: Uint8Array;
}

/** One byte a pixel. The palette's colours are packed as by `rgba`. */
export interface IndexedImage {
  width: number;
  height: number;
  indices: Uint8Array;
  palette: Uint32Array;
}

export interface TrueColourImage extends RgbaImage {
  /** What the format says of all its pictures, which decides how the PNG is stored. A photograph is opaque. */
  kind?: 'grey' | 'photograph';
}

export type Picture = (TrueColourImage | IndexedImage) & {
  /** The point of a sprite that the game places, from its top left. */
  origin?: [x: number, y: number];
};

/** Receives what a conversion left out or approximated. */
export type Warn = (message: string) => void;

const MAX_SIDE = 65_535;
const MAX_PIXELS: number = 8192 * 8192;
export const OPAQUE: number = 0xff << 24;

/** A colour as it reads from RGBA bytes on a little-endian machine. */
export function rgba(red: number, green: number, blue: number, alpha = 255): number {
  return red | (green << 8) | (blue << 16) | (alpha << 24);
}

export function damaged(reason: string): GrafsError {
  return new GrafsError('damaged', reason, { hint: 'The picture may be cut off or damaged.' });
}

export function unsupported(what: string): GrafsError {
  return new GrafsError('unsupported', `${what} is not supported`);
}

export function checkSize(width: number, height: number): void {
  if (width < 1 || height < 1) throw damaged(`the picture has a size of ${width}x${height}`);
  if (width > MAX_SIDE || height > MAX_SIDE || width * height > MAX_PIXELS) {
    const limit = `${MAX_SIDE} pixels a side and ${MAX_PIXELS} in all`;
    throw new GrafsError('limit', `the picture is ${width}x${height}; the limit is ${limit}`);
  }
}

/** Throws unless `bytes` reaches `end`. Call it before allocating what a header asks for. */
export function need(bytes: Uint8Array, end: number, what: string): void {
  if (end > bytes.length) throw damaged(`the file ends at byte ${bytes.length}, before the end of ${what}`);
}

export function blankImage(width: number, height: number): RgbaImage {
  return { width, height, data: new Uint8Array(width * height * 4) };
}

/** The pixels as packed colours. It is a view unless the data is misaligned, which ours never is. */
export function pixelsOf({ data }: RgbaImage): Int32Array {
  const aligned = data.byteOffset % 4 === 0 ? data : copyOf(data);
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4);
}

export function isIndexed(picture: Picture): picture is IndexedImage {
  return 'indices' in picture;
}

export function toRgba(picture: Picture): RgbaImage {
  if (!isIndexed(picture)) return { width: picture.width, height: picture.height, data: picture.data };
  const { indices, palette } = picture;
  const image = blankImage(picture.width, picture.height);
  const pixels = pixelsOf(image);
  for (let at = 0; at < indices.length; at++) pixels[at] = palette[indices[at]];
  return image;
}

/** Reverses the order of the rows, in place. */
export function flipRows(bytes: Uint8Array, height: number): Uint8Array {
  const stride = bytes.length / height;
  const spare = new Uint8Array(stride);
  for (let top = 0, bottom = bytes.length - stride; top < bottom; top += stride, bottom -= stride) {
    spare.set(bytes.subarray(top, top + stride));
    bytes.copyWithin(top, bottom, bottom + stride);
    bytes.set(spare, bottom);
  }
  return bytes;
}

/** Turns a picture upside down, in place. */
export function flipped(picture: Picture): Picture {
  flipRows(isIndexed(picture) ? picture.indices : picture.data, picture.height);
  return picture;
}

export function isOpaque(image: RgbaImage): boolean {
  const pixels = pixelsOf(image);
  for (let at = 0; at < pixels.length; at++) if (pixels[at] >>> 24 !== 255) return false;
  return true;
}

/** Writers that have no use for an alpha field leave it zero, which does not mean an invisible picture. */
export function ignoreUnusedAlpha(pixels: Int32Array | Uint32Array): void {
  for (let at = 0; at < pixels.length; at++) if (pixels[at] >>> 24 !== 0) return;
  for (let at = 0; at < pixels.length; at++) pixels[at] |= OPAQUE;
}

/** A palette with an entry for each of `size` indices. Those that the file does not define are black. */
export function makePalette(size: number, defined: number, colour: (index: number) => number): Uint32Array {
  return Uint32Array.from({ length: size }, (_, index) => (index < defined ? colour(index) : OPAQUE));
}

/** Spreads fields of 1, 2, 4 or 8 bits, the leftmost in a byte's top bits, over `target`. */
export function unpackBits(bytes: Uint8Array, start: number, depth: number, target: Uint8Array): void {
  if (depth === 8) {
    target.set(bytes.subarray(start, start + target.length));
    return;
  }
  const mask = (1 << depth) - 1;
  for (let x = 0, bit = 0; x < target.length; x++, bit += depth) {
    target[x] = (bytes[start + (bit >> 3)] >> (8 - depth - (bit & 7))) & mask;
  }
}

/** The reverse of `unpackBits`, into zeroed bytes. Each field is taken from bit `shift` of its value upwards. */
export function packBits(values: Uint8Array, depth: number, target: Uint8Array, start: number, shift = 0): void {
  const mask = (1 << depth) - 1;
  for (let x = 0, bit = 0; x < values.length; x++, bit += depth) {
    target[start + (bit >> 3)] |= ((values[x] >> shift) & mask) << (8 - depth - (bit & 7));
  }
}
