import { baseName, GrafsError, inFile } from '../../io/index.js';
import { type Converter, HEAD_BYTES } from '../converter.js';
import { isBmp, isDds, isPcx, isPng, isTga, isWvl } from './detect.js';
import type { Encode, PictureEdit } from './edit.js';
import { type Picture, type RgbaImage, toRgba, type Warn } from './picture.js';

export type { RgbaImage } from './picture.js';

type Decode = (bytes: Uint8Array, warn: Warn) => Picture;

interface ImageKind extends Pick<Converter, 'id' | 'title'> {
  detect(head: Uint8Array, size: number, name: string): boolean;
  decoder(): Promise<Decode>;
  encoder?(): Promise<Encode>;
}

const KINDS: ImageKind[] = [
  {
    id: 'wvl',
    title: 'MicroProse wavelet image',
    detect: isWvl,
    decoder: async () => (await import('./wvl/decode.js')).decodeWvl,
    encoder: async () => (await import('./wvl/encode.js')).encodeWvl,
  },
  {
    id: 'dds',
    title: 'DirectDraw Surface texture',
    detect: isDds,
    decoder: async () => (await import('./dds/decode.js')).decodeDds,
    encoder: async () => (await import('./dds/encode.js')).encodeDds,
  },
  {
    id: 'pcx',
    title: 'ZSoft Paintbrush image',
    detect: isPcx,
    decoder: async () => (await import('./pcx/decode.js')).decodePcx,
    encoder: async () => (await import('./pcx/encode.js')).encodePcx,
  },
  { id: 'bmp', title: 'Windows bitmap', detect: isBmp, decoder: async () => (await import('./bmp.js')).decodeBmp },
  {
    id: 'tga',
    title: 'Truevision TGA image',
    detect: isTga,
    decoder: async () => (await import('./tga.js')).decodeTga,
  },
];

const ignore: Warn = () => {};

async function readPng(bytes: Uint8Array): Promise<Picture> {
  return (await import('./png/decode.js')).decodePng(bytes);
}

async function writePng(picture: Picture): Promise<Uint8Array> {
  return (await import('./png/encode.js')).encodePicture(picture);
}

function converterFor({ id, title, detect, decoder, encoder }: ImageKind): Converter<'picture'> {
  return {
    id,
    title,
    kind: 'picture',
    extensions: [`.${id}`],
    detect: (head, { size, path }) => detect(head, size, path),
    decode: async (bytes, { warn }) => [{ asset: (await decoder())(bytes, warn) }],
    creates: encoder !== undefined,
    encode:
      encoder &&
      (async (edits, bytes, { warn, path }) => {
        const edit = edits.get('') as PictureEdit;
        const original = bytes && edit.before && { bytes, picture: edit.before };
        return (await encoder())({ ...edit, original, warn, name: baseName(path) });
      }),
  };
}

export const [wvl, dds, pcx, bmp, tga]: Converter<'picture'>[] = KINDS.map(converterFor);

/** Decodes a WVL, DDS, PCX, BMP, TGA or PNG. `name` labels errors, and its extension is what marks a TGA. */
export async function decodeImage(bytes: Uint8Array, name: string): Promise<RgbaImage> {
  try {
    if (isPng(bytes)) return toRgba(await readPng(bytes));
    const kind = KINDS.find(({ detect }) => detect(bytes.subarray(0, HEAD_BYTES), bytes.length, name));
    if (!kind) throw new GrafsError('unknown-format', 'not a WVL, DDS, PCX, BMP, TGA or PNG picture');
    return toRgba((await kind.decoder())(bytes, ignore));
  } catch (error) {
    throw inFile(error, name);
  }
}

/** A PNG of 8 bits a channel, with alpha only where some pixel is not opaque. */
export async function encodePng({ width, height, data }: RgbaImage): Promise<Uint8Array> {
  if (width >= 1 && height >= 1 && data.length === width * height * 4) return writePng({ width, height, data });
  throw new GrafsError('usage', `${data.length} bytes are not the RGBA pixels of a ${width}x${height} picture`);
}
