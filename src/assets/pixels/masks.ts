import { copyOf } from '../../io/index.js';
import { blankImage, OPAQUE, pixelsOf, type RgbaImage, type TrueColourImage } from '../images/picture.js';
import { type PixelFormat, pixelFormat } from './format.js';

/** A little-endian pixel of 1 to 4 bytes, with the bits of red, green, blue and alpha. Grey repeats one mask. */
export interface MaskLayout {
  bytes: number;
  masks: readonly [number, number, number, number];
  /** The channels are two's complement, and zero shows as mid-grey. */
  signed?: boolean;
}

export const BGRA: MaskLayout = { bytes: 4, masks: [0xff0000, 0xff00, 0xff, 0xff000000] };
export const BGR: MaskLayout = { bytes: 3, masks: [0xff0000, 0xff00, 0xff, 0] };
export const BGR555: MaskLayout = { bytes: 2, masks: [0x7c00, 0x3e0, 0x1f, 0] };
export const BGRA5551: MaskLayout = { bytes: 2, masks: [0x7c00, 0x3e0, 0x1f, 0x8000] };
export const GREY: MaskLayout = { bytes: 1, masks: [0xff, 0xff, 0xff, 0] };
export const GREY_ALPHA: MaskLayout = { bytes: 2, masks: [0xff, 0xff, 0xff, 0xff00] };

/** Channels are scaled by table, so a wider one loses its lowest bits first. */
const TABLE_BITS = 12;

interface Channel {
  shift: number;
  /** The largest value. */
  top: number;
  /** What turns a signed value into an unsigned one by exclusive or. */
  bias: number;
}

function channelOf(mask: number, signed: boolean | undefined, maxBits = 32): Channel {
  if (mask === 0) return { shift: 0, top: 0, bias: 0 };
  const shift = Math.max(31 - Math.clz32(mask & -mask), 32 - Math.clz32(mask) - maxBits);
  const top = mask >>> shift;
  return { shift, top, bias: signed ? 2 ** (31 - Math.clz32(top)) : 0 };
}

/** Unpadded rows of such pixels. */
export function maskedFormat(layout: MaskLayout, name = `${layout.bytes * 8}-bit pixels`): PixelFormat {
  const [red, green, blue, alpha] = layout.masks;
  const colours = red && isGreyLayout(layout) ? 'l' : `${red ? 'r' : ''}${green ? 'g' : ''}${blue ? 'b' : ''}`;
  const isPlainRgba = !layout.signed && layout.masks.every((mask, index) => mask === 0xff * 256 ** index);
  const format = pixelFormat(name, layout.bytes, colours + (alpha ? 'a' : ''), async () => ({
    decode: (bytes, width, height) =>
      isPlainRgba
        ? { width, height, data: copyOf(bytes.subarray(0, width * height * 4)) }
        : unpackMasked(bytes, 0, width * layout.bytes, width, height, layout),
    encode: ({ image, changed }, target) => packMasked(image, changed, layout, target),
  }));
  return { ...format, isCutOut: alpha > 0 && (alpha & (alpha - 1)) === 0 };
}

function isGreyLayout({ masks: [red, green, blue] }: MaskLayout): boolean {
  return red === green && red === blue;
}

/** Reads rows that lie `stride` bytes apart, which is negative where the top row comes last. */
export function unpackMasked(
  bytes: Uint8Array,
  start: number,
  stride: number,
  width: number,
  height: number,
  layout: MaskLayout,
): TrueColourImage {
  const channels = layout.masks.map((mask) => channelOf(mask, layout.signed, TABLE_BITS));
  const [reds, greens, blues, alphas] = channels.map(({ top, bias }, index) => {
    const table = new Int32Array(top + 1);
    if (top === 0) return table.fill(index === 3 ? OPAQUE : 0);
    for (let value = 0; value <= top; value++) table[value] = Math.round(((value ^ bias) * 255) / top) << (index * 8);
    return table;
  });
  const [redShift, greenShift, blueShift, alphaShift] = channels.map(({ shift }) => shift);
  const [redTop, greenTop, blueTop, alphaTop] = channels.map(({ top }) => top);
  const image = blankImage(width, height);
  const pixels = pixelsOf(image);
  const size = layout.bytes;
  const unpackRow = (from: number, to: number): void => {
    for (let at = from, out = to; out < to + width; at += size, out++) {
      let word = bytes[at];
      if (size > 1) word |= bytes[at + 1] << 8;
      if (size > 2) word |= bytes[at + 2] << 16;
      if (size > 3) word |= bytes[at + 3] << 24;
      pixels[out] =
        reds[(word >> redShift) & redTop] |
        greens[(word >> greenShift) & greenTop] |
        blues[(word >> blueShift) & blueTop] |
        alphas[(word >> alphaShift) & alphaTop];
    }
  };
  for (let y = 0; y < height; y++) unpackRow(start + y * stride, y * width);
  return { ...image, kind: isGreyLayout(layout) ? 'grey' : undefined };
}

/** Writes the pixels that `changed` marks into unpadded rows. Bits outside every mask stay as they are. */
export function packMasked({ data }: RgbaImage, changed: Uint8Array, layout: MaskLayout, target: Uint8Array): void {
  const channels = layout.masks.map((mask) => channelOf(mask, layout.signed));
  const kept = ~layout.masks.reduce((all, mask) => all | mask);
  // Where the three colour masks are one, green stands for them all.
  const written = isGreyLayout(layout) ? [1, 3] : [0, 1, 2, 3];
  for (let pixel = 0; pixel < changed.length; pixel++) {
    if (!changed[pixel]) continue;
    let word = 0;
    for (const index of written) {
      const { shift, top, bias } = channels[index];
      word |= (Math.round((data[pixel * 4 + index] * top) / 255) ^ bias) << shift;
    }
    for (let byte = 0, at = pixel * layout.bytes; byte < layout.bytes; byte++, at++) {
      target[at] = (target[at] & (kept >> (byte * 8))) | (word >> (byte * 8));
    }
  }
}
