import { bytes as byteField, copyOf, type RowOf, record, u8, u16, viewOf } from '../../../io/index.js';
import { BGR, BGR555, BGRA, BGRA5551, GREY, GREY_ALPHA, type MaskLayout, unpackMasked } from '../../pixels/masks.js';
import {
  checkSize,
  damaged,
  ignoreUnusedAlpha,
  makePalette,
  need,
  type Picture,
  pixelsOf,
  type TrueColourImage,
} from '../picture.js';

export const Header = record({
  idBytes: u8,
  hasMap: u8,
  type: u8,
  firstColour: u16,
  colours: u16,
  mapDepth: u8,
  position: byteField(4),
  width: u16,
  height: u16,
  depth: u8,
  descriptor: u8,
});
const COLOUR_MAPPED = 1;
const GREYSCALE = 3;
export const RUN_LENGTH = 8;
const RIGHT_TO_LEFT = 0x10;
const TOP_TO_BOTTOM = 0x20;
export const LONGEST_RUN = 128;

export interface TgaFile {
  header: RowOf<typeof Header>;
  picture: Picture;
  /** Of the pixels, or else of the colour map. */
  layout: MaskLayout;
  /** The pixels in their stored order, with runs expanded. */
  stored: Uint8Array;
  mapStart: number;
  start: number;
  end: number;
}

export function readTga(bytes: Uint8Array): TgaFile {
  need(bytes, Header.size, 'the header');
  const header = Header.read(viewOf(bytes), 0);
  const { hasMap, type, firstColour, colours, mapDepth, width, height, depth, descriptor } = header;
  const alphaBits = descriptor & 0xf;
  checkSize(width, height);

  const mapStart = Header.size + header.idBytes;
  const start = mapStart + (hasMap ? colours * Math.ceil(mapDepth / 8) : 0);
  const pixelBytes = Math.ceil(depth / 8);
  const length = width * height * pixelBytes;
  need(bytes, start + (type & RUN_LENGTH ? length / LONGEST_RUN : length), 'the pixels');
  const [stored, end] =
    type & RUN_LENGTH
      ? expandRuns(bytes, start, pixelBytes, length)
      : [bytes.subarray(start, start + length), start + length];

  const isMapped = (type & 7) === COLOUR_MAPPED;
  if (isMapped && (!hasMap || depth !== 8)) throw damaged('a colour-mapped TGA needs a map and 8-bit indices');
  const layout = layoutOf(isMapped ? mapDepth : depth, (type & 7) === GREYSCALE, alphaBits);
  const unpack = (source: Uint8Array, columns: number, rows: number): TrueColourImage => {
    const image = unpackMasked(source, 0, columns * layout.bytes, columns, rows, layout);
    if (alphaBits !== 8) ignoreUnusedAlpha(pixelsOf(image));
    return image;
  };
  const file = { header, layout, stored, mapStart, start, end };
  if (!isMapped) {
    const picture = unpack(stored, width, height);
    orient(pixelsOf(picture), width, descriptor);
    return { ...file, picture };
  }
  const map = pixelsOf(unpack(bytes.subarray(mapStart), colours, 1));
  const palette = makePalette(256, firstColour + colours, (index) => map[Math.max(0, index - firstColour)]);
  return { ...file, picture: { width, height, indices: orient(copyOf(stored), width, descriptor), palette } };
}

function layoutOf(depth: number, grey: boolean, alphaBits: number): MaskLayout {
  if (depth === 8) return GREY;
  if (depth === 16 && grey) return GREY_ALPHA;
  if (depth === 15 || depth === 16) return depth === 16 && alphaBits > 0 ? BGRA5551 : BGR555;
  if (depth === 24) return BGR;
  if (depth === 32) return BGRA;
  throw damaged(`a TGA cannot have colours of ${depth} bits`);
}

/** Packets may cross the ends of rows. */
function expandRuns(bytes: Uint8Array, start: number, pixelBytes: number, length: number): [Uint8Array, end: number] {
  const output = new Uint8Array(length);
  let at = start;
  for (let out = 0; out < length; ) {
    const packet = bytes[at++];
    const end = Math.min(out + ((packet & 0x7f) + 1) * pixelBytes, length);
    const literalEnd = packet & 0x80 ? out + pixelBytes : end;
    need(bytes, at + literalEnd - out, 'the pixels');
    while (out < literalEnd) output[out++] = bytes[at++];
    for (; out < end; out++) output[out] = output[out - pixelBytes];
  }
  return [output, at];
}

/** Between the stored order and top-down, either way. Reversing all pixels also mirrors them, as reversing each row does. */
export function orient<Pixels extends Uint8Array | Int32Array>(
  pixels: Pixels,
  width: number,
  descriptor: number,
): Pixels {
  const upsideDown = !(descriptor & TOP_TO_BOTTOM);
  if (upsideDown) pixels.reverse();
  if (upsideDown === Boolean(descriptor & RIGHT_TO_LEFT)) return pixels;
  for (let at = 0; at < pixels.length; at += width) pixels.subarray(at, at + width).reverse();
  return pixels;
}
