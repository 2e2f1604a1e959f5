// The browser build holds its WebAssembly inline, so it also runs in Node from any bundle.
import decoders from '@arkntools/unity-js-tools-wasm/index.browser.js';
import { damaged, pixelsOf, type RgbaImage, unsupported } from '../images/picture.js';
import { crop } from './blocks.js';
import type { PixelCodec } from './format.js';

type Decode = (bytes: Uint8Array, width: number, height: number) => Uint8Array;

function decodeWith(decode: Decode, bytes: Uint8Array, width: number, height: number): RgbaImage {
  let data: Uint8Array;
  try {
    data = decode(bytes, width, height);
  } catch {
    throw damaged('the texture has a block that is not valid');
  }
  // The library gives blue first.
  const pixels = pixelsOf({ width, height, data });
  for (let at = 0; at < pixels.length; at++) {
    const pixel = pixels[at];
    pixels[at] = (pixel & 0xff00ff00) | ((pixel >> 16) & 0xff) | ((pixel & 0xff) << 16);
  }
  return { width, height, data };
}

function codecOf(decode: Decode): PixelCodec {
  return { decode: (bytes, width, height) => decodeWith(decode, bytes, width, height) };
}

export const atcRgb: PixelCodec = codecOf(decoders.decodeAtcRgb4);
export const atcRgba: PixelCodec = codecOf(decoders.decodeAtcRgba8);

export function astc(blockWidth: number, blockHeight: number): PixelCodec {
  return codecOf((bytes, width, height) => decoders.decodeAstc(bytes, width, height, blockWidth, blockHeight));
}

export function pvrtc(bits: 2 | 4): PixelCodec {
  const decode = bits === 2 ? decoders.decodePvrtc2bpp : decoders.decodePvrtc4bpp;
  return {
    decode(bytes, width, height) {
      if (width & (width - 1) || height & (height - 1)) throw unsupported(`PVRTC of ${width}x${height} pixels`);
      return crop(decodeWith(decode, bytes, Math.max(width, 32 / bits), Math.max(height, 8)), width, height);
    },
  };
}
