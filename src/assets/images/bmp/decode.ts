import { alignUp, GrafsError, viewOf } from '../../../io/index.js';
import { BGR, BGR555, BGRA, type MaskLayout, unpackMasked } from '../../pixels/masks.js';
import {
  checkSize,
  damaged,
  ignoreUnusedAlpha,
  makePalette,
  need,
  type Picture,
  pixelsOf,
  rgba,
  unpackBits,
} from '../picture.js';

export const FILE_HEADER_BYTES = 14;
export const OS2_HEADER_BYTES = 12;
const MASKS_OFFSET = 54;
export const [PLAIN, RLE8, RLE4, BIT_FIELDS, ALPHA_BIT_FIELDS] = [0, 1, 2, 3, 6];
/** Run-length data can skip any number of pixels, so its size proves little. Past this it is taken for damage. */
const SKIPPED_PIXEL_ALLOWANCE = 2 ** 22;

export interface BmpHeader {
  size: number;
  width: number;
  height: number;
  topDown: boolean;
  depth: number;
  compression: number;
  colours: number;
}

export function readHeader(bytes: Uint8Array): BmpHeader {
  need(bytes, FILE_HEADER_BYTES + OS2_HEADER_BYTES, 'the header');
  const view = viewOf(bytes);
  const size = view.getUint32(FILE_HEADER_BYTES, true);
  need(bytes, FILE_HEADER_BYTES + size, 'the header');
  const isOld = size === OS2_HEADER_BYTES;
  const height = isOld ? view.getUint16(20, true) : view.getInt32(22, true);
  return {
    size,
    width: isOld ? view.getUint16(18, true) : view.getInt32(18, true),
    height: Math.abs(height),
    topDown: height < 0,
    depth: view.getUint16(isOld ? 24 : 28, true),
    compression: size >= 40 ? view.getUint32(30, true) : PLAIN,
    colours: size >= 40 ? view.getUint32(46, true) : 0,
  };
}

export function decodeBmp(bytes: Uint8Array): Picture {
  const header = readHeader(bytes);
  const { width, height, topDown, depth, compression } = header;
  checkSize(width, height);
  const start = viewOf(bytes).getUint32(10, true);
  if ((compression === RLE8 && depth === 8) || (compression === RLE4 && depth === 4)) {
    need(bytes, start + Math.max(0, width * height - SKIPPED_PIXEL_ALLOWANCE) / 128, 'the pixels');
    return { width, height, palette: readPalette(bytes, header, start), indices: expandRuns(bytes, header, start) };
  }

  const hasPalette = compression === PLAIN && [1, 2, 4, 8].includes(depth);
  const layout = hasPalette ? undefined : layoutOf(bytes, header);
  const rowBytes = alignUp(width * depth, 32) / 8;
  need(bytes, start + rowBytes * (height - 1) + Math.ceil((width * depth) / 8), 'the pixels');
  const [top, stride] = topDown ? [start, rowBytes] : [start + rowBytes * (height - 1), -rowBytes];
  if (layout) {
    const image = unpackMasked(bytes, top, stride, width, height, layout);
    if (compression === PLAIN) ignoreUnusedAlpha(pixelsOf(image));
    return image;
  }
  const indices = new Uint8Array(width * height);
  for (let y = 0; y < height; y++)
    unpackBits(bytes, top + y * stride, depth, indices.subarray(y * width, (y + 1) * width));
  return { width, height, indices, palette: readPalette(bytes, header, start) };
}

export function layoutOf(bytes: Uint8Array, { size, depth, compression }: BmpHeader): MaskLayout {
  if (compression === PLAIN && depth === 16) return BGR555;
  if (compression === PLAIN && depth === 24) return BGR;
  if (compression === PLAIN && depth === 32) return BGRA;
  if ((compression !== BIT_FIELDS && compression !== ALPHA_BIT_FIELDS) || (depth !== 16 && depth !== 32)) {
    throw new GrafsError('unsupported', `a BMP of ${depth} bits with compression ${compression} is not supported`);
  }
  const hasAlpha = size >= 56 || compression === ALPHA_BIT_FIELDS;
  need(bytes, MASKS_OFFSET + (hasAlpha ? 16 : 12), 'the colour masks');
  const mask = (index: number): number => viewOf(bytes).getUint32(MASKS_OFFSET + index * 4, true);
  return { bytes: depth / 8, masks: [mask(0), mask(1), mask(2), hasAlpha ? mask(3) : 0] };
}

/** Where the palette starts, the bytes of each colour, and how many there are before `end`. */
export function paletteShape(
  { size, colours }: BmpHeader,
  end: number,
): [start: number, step: number, defined: number] {
  const start = FILE_HEADER_BYTES + size;
  const step = size === OS2_HEADER_BYTES ? 3 : 4;
  return [start, step, Math.min(colours || 256, Math.floor((end - start) / step))];
}

function readPalette(bytes: Uint8Array, header: BmpHeader, end: number): Uint32Array {
  const [start, step, defined] = paletteShape(header, end);
  if (defined < 1) throw damaged('the BMP has no palette');
  return makePalette(1 << header.depth, defined, (index) => {
    const at = start + index * step;
    return rgba(bytes[at + 2], bytes[at + 1], bytes[at]);
  });
}

/** Skipped pixels take colour 0. */
function expandRuns(bytes: Uint8Array, { width, height, topDown, depth }: BmpHeader, start: number): Uint8Array {
  const indices = new Uint8Array(width * height);
  let [at, x, y] = [start, 0, 0];
  const next = (count: number): Uint8Array => {
    const row = (topDown ? y : height - 1 - y) * width;
    const from = Math.min(x, width);
    x += count;
    return indices.subarray(row + from, row + Math.min(x, width));
  };
  while (y < height - 1 || (y === height - 1 && x < width)) {
    need(bytes, at + 2, 'the pixels');
    const count = bytes[at++];
    const value = bytes[at++];
    if (count > 0) {
      const run = next(count);
      if (depth === 8) run.fill(value);
      else for (let index = 0; index < run.length; index++) run[index] = index & 1 ? value & 0xf : value >> 4;
    } else if (value === 0) {
      [x, y] = [0, y + 1];
    } else if (value === 1) {
      break;
    } else if (value === 2) {
      need(bytes, at + 2, 'the pixels');
      x += bytes[at++];
      y += bytes[at++];
    } else {
      need(bytes, at + (value * depth) / 8, 'the pixels');
      unpackBits(bytes, at, depth, next(value));
      at += alignUp(value * depth, 16) / 8;
    }
  }
  return indices;
}
