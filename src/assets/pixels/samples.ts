import { viewOf } from '../../io/index.js';
import { blankImage, OPAQUE, pixelsOf, rgba } from '../images/picture.js';
import { clamp } from './blocks.js';
import type { PixelCodec } from './format.js';

// A PNG shows these formats' values from 0 to 1. Pixels that an edit leaves alone keep their whole range.

export type SampleType = 'short' | 'half' | 'float';

/** An unsigned float with five bits of exponent above `mantissaBits`. */
function smallFloat(bits: number, mantissaBits: number): number {
  const exponent = bits >> mantissaBits;
  const fraction = (bits & ((1 << mantissaBits) - 1)) / (1 << mantissaBits);
  return exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
}

/** The reverse, for values from 0 to 1. */
function smallFloatBits(value: number, mantissaBits: number): number {
  const exponent = Math.max(Math.floor(Math.log2(value)), -14);
  return ((exponent + 14) << mantissaBits) + Math.round(value * 2 ** (mantissaBits - exponent));
}

export const halfValue = (bits: number): number => (bits & 0x8000 ? 0 : smallFloat(bits, 10));
export const halfBits = (value: number): number => smallFloatBits(value, 10);
const levelOf = (value: number): number => (clamp(value, 1) * 255 + 0.5) | 0;

interface Sample {
  bytes: number;
  read(view: DataView, at: number): number;
  write(view: DataView, at: number, level: number): void;
}

const HALF_LEVELS = Uint8Array.from({ length: 0x8000 }, (_, bits) => levelOf(halfValue(bits)));

const SAMPLES: Record<SampleType, Sample> = {
  short: {
    bytes: 2,
    read: (view, at) => Math.round(view.getUint16(at, true) / 257),
    write: (view, at, level) => view.setUint16(at, level * 257, true),
  },
  half: {
    bytes: 2,
    read: (view, at) => HALF_LEVELS[Math.max(0, view.getInt16(at, true))],
    write: (view, at, level) => view.setUint16(at, halfBits(level / 255), true),
  },
  float: {
    bytes: 4,
    read: (view, at) => levelOf(view.getFloat32(at, true)),
    write: (view, at, level) => view.setFloat32(at, level / 255, true),
  },
};

function perPixel(
  size: number,
  read: (view: DataView, at: number) => number,
  write: (view: DataView, at: number, colour: Uint8Array) => void,
): PixelCodec {
  return {
    decode(bytes, width, height) {
      const view = viewOf(bytes);
      const image = blankImage(width, height);
      const pixels = pixelsOf(image);
      for (let pixel = 0; pixel < pixels.length; pixel++) pixels[pixel] = read(view, pixel * size);
      return image;
    },
    encode({ image, changed }, target) {
      const view = viewOf(target);
      for (let pixel = 0; pixel < changed.length; pixel++) {
        if (changed[pixel]) write(view, pixel * size, image.data.subarray(pixel * 4, pixel * 4 + 4));
      }
    },
  };
}

export function sampleCodec(channels: string, type: SampleType): PixelCodec {
  const { bytes, read, write } = SAMPLES[type];
  const places = [...channels].map((channel) => (channel === 'l' ? 1 : 'rgba'.indexOf(channel)));
  const units = places.map((place, index) => (channels[index] === 'l' ? rgba(1, 1, 1, 0) : 1 << (place * 8)));
  const constant = channels.includes('a') ? 0 : OPAQUE;
  return perPixel(
    bytes * places.length,
    (view, at) =>
      units.reduce((colour, unit, index) => colour | Math.imul(read(view, at + index * bytes), unit), constant),
    (view, at, colour) => {
      for (const [index, place] of places.entries()) {
        // A channel that shows the same keeps its precision, and whatever it has above 1.
        if (read(view, at + index * bytes) !== colour[place]) write(view, at + index * bytes, colour[place]);
      }
    },
  );
}

/** Three mantissas of 9 bits under one exponent. */
export const sharedExponent: PixelCodec = perPixel(
  4,
  (view, at) => {
    const word = view.getUint32(at, true);
    const level = (shift: number): number => levelOf(((word >> shift) & 511) * 2 ** ((word >>> 27) - 24));
    return rgba(level(0), level(9), level(18));
  },
  (view, at, colour) => {
    const mantissa = (channel: number): number => Math.round((colour[channel] * 256) / 255) << (channel * 9);
    view.setInt32(at, mantissa(0) | mantissa(1) | mantissa(2) | (16 << 27), true);
  },
);

/** Red and green as floats of 11 bits, and blue of 10. */
export const smallFloats: PixelCodec = perPixel(
  4,
  (view, at) => {
    const word = view.getUint32(at, true);
    const level = (bits: number, mantissaBits: number): number => levelOf(smallFloat(bits, mantissaBits));
    return rgba(level(word & 0x7ff, 6), level((word >> 11) & 0x7ff, 6), level(word >>> 22, 5));
  },
  (view, at, [red, green, blue]) => {
    const word = smallFloatBits(red / 255, 6) | (smallFloatBits(green / 255, 6) << 11);
    view.setInt32(at, word | (smallFloatBits(blue / 255, 5) << 22), true);
  },
);
