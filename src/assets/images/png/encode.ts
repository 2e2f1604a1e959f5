import { NO_BYTES } from '../../../io/index.js';
import {
  type IndexedImage,
  isIndexed,
  isOpaque,
  type Picture,
  packBits,
  pixelsOf,
  type TrueColourImage,
} from '../picture.js';
import { type Chunk, ColourType, Filter, Header, Origin, writeChunks } from './chunks.js';
import { compressIndices, compressPhotograph, compressRows } from './compress.js';

export function encodePicture(picture: Picture): Uint8Array {
  const [header, ...pixels] = isIndexed(picture) ? indexedChunks(picture) : trueColourChunks(picture);
  const { origin } = picture;
  const offsets: Chunk[] = origin ? [['grAb', Origin.encode({ x: origin[0] >>> 0, y: origin[1] >>> 0 })]] : [];
  return writeChunks([header, ...offsets, ...pixels, ['IEND', NO_BYTES]]);
}

/** The whole palette is kept in its order, so that an index means the same in the PNG as in the game. */
function indexedChunks({ width, height, indices, palette }: IndexedImage): Chunk[] {
  const depth = [1, 2, 4].find((bits) => palette.length <= 1 << bits) ?? 8;
  const stride = Math.ceil((width * depth) / 8) + 1;
  const rows = new Uint8Array(stride * height);
  for (let y = 0; y < height; y++) {
    const row = indices.subarray(y * width, (y + 1) * width);
    if (depth === 8) rows.set(row, y * stride + 1);
    else packBits(row, depth, rows, y * stride + 1);
  }
  const colours = new Uint8Array(palette.length * 3);
  const alphas = new Uint8Array(palette.length);
  let alphaCount = 0;
  for (let index = 0; index < palette.length; index++) {
    for (let channel = 0; channel < 3; channel++) colours[index * 3 + channel] = palette[index] >> (channel * 8);
    alphas[index] = palette[index] >>> 24;
    if (alphas[index] < 255) alphaCount = index + 1;
  }
  const transparency: Chunk[] = alphaCount > 0 ? [['tRNS', alphas.subarray(0, alphaCount)]] : [];
  const header = Header.encode({ width, height, depth, colourType: ColourType.indexed });
  return [
    ['IHDR', header],
    ['PLTE', colours],
    ...transparency,
    ['IDAT', compressIndices({ bytes: rows, stride, pixelBytes: 1 })],
  ];
}

/** Only a format without colour gives a grey PNG: an editor would not let the user paint one in colour. */
function trueColourChunks(image: TrueColourImage): Chunk[] {
  const { width, height, kind } = image;
  const pixelBytes = (kind === 'grey' ? 1 : 3) + (kind === 'photograph' || isOpaque(image) ? 0 : 1);
  const colourType = [ColourType.grey, ColourType.greyAlpha, ColourType.rgb, ColourType.rgba][pixelBytes - 1];
  const stride = width * pixelBytes + 1;
  const pixels = pixelsOf(image);
  const view = new DataView(new ArrayBuffer(stride * height + 3));
  for (let y = 0; y < height; y++) copyRow(pixels, y * width, width, pixelBytes, view, y * stride);
  const rows = { bytes: new Uint8Array(view.buffer, 0, stride * height), stride, pixelBytes };
  return [
    ['IHDR', Header.encode({ width, height, depth: 8, colourType })],
    ['IDAT', kind === 'photograph' ? compressPhotograph(rows) : compressRows(rows)],
  ];
}

/** Each pixel is written as a whole word, whose excess the next overwrites. Grey is taken from blue, beside alpha. */
function copyRow(pixels: Int32Array, from: number, width: number, size: number, view: DataView, start: number): void {
  const shift = size < 3 ? 16 : 0;
  view.setUint8(start, Filter.none);
  for (let at = from, out = start + 1; at < from + width; at++, out += size)
    view.setInt32(out, pixels[at] >> shift, true);
}
