import { GrafsError, inFile } from '../../io/index.js';
import { assetContext } from '../context.js';
import { HEAD_BYTES } from '../converter.js';
import { bmp } from './bmp/index.js';
import { dds } from './dds/index.js';
import { isPng } from './detect.js';
import { pcx } from './pcx/index.js';
import { type RgbaImage, toRgba } from './picture.js';
import { tga } from './tga/index.js';
import { wvl } from './wvl/index.js';

export type { RgbaImage } from './picture.js';
export { bmp, dds, pcx, tga, wvl };

/** Decodes a WVL, DDS, PCX, BMP, TGA or PNG. `name` labels errors, and its extension is what marks a TGA. */
export async function decodeImage(bytes: Uint8Array, name: string): Promise<RgbaImage> {
  try {
    if (isPng(bytes)) return toRgba((await import('./png/decode.js')).decodePng(bytes));
    const context = assetContext({ path: name, size: bytes.length });
    const converter = [wvl, dds, pcx, bmp, tga].find(({ detect }) => detect(bytes.subarray(0, HEAD_BYTES), context));
    if (!converter) throw new GrafsError('unknown-format', 'not a WVL, DDS, PCX, BMP, TGA or PNG picture');
    return toRgba((await converter.decode(bytes, context))[0].asset);
  } catch (error) {
    throw inFile(error, name);
  }
}

/** A PNG of 8 bits a channel, with alpha only where some pixel is not opaque. */
export async function encodePng({ width, height, data }: RgbaImage): Promise<Uint8Array> {
  if (width >= 1 && height >= 1 && data.length === width * height * 4) {
    return (await import('./png/encode.js')).encodePicture({ width, height, data });
  }
  throw new GrafsError('usage', `${data.length} bytes are not the RGBA pixels of a ${width}x${height} picture`);
}
