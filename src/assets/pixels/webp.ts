import type { WebPModule as Decoder } from '@jsquash/webp/codec/dec/webp_dec.js';
import type { WebPModule as Encoder } from '@jsquash/webp/codec/enc/webp_enc.js';
import { defaultOptions } from '@jsquash/webp/meta.js';
import { initEmscriptenModule } from '@jsquash/webp/utils.js';
import { webpModule } from '#platform/webp-module';
import { copyOf, GrafsError, latin1Text, viewOf } from '../../io/index.js';
import { checkSize, damaged, need, type RgbaImage } from '../images/picture.js';

const MAX_SIDE = 16383;
/** `exact` keeps the colours of transparent pixels, which show at filtered edges. */
const LOSSLESS = { ...defaultOptions, lossless: 1, exact: 1, method: 1, quality: 50 };

let decoder: Promise<Decoder> | undefined;
let encoder: Promise<Encoder> | undefined;

/** Each of WebP's three kinds of header states the size its own way. */
function sizeOf(file: Uint8Array): [number, number] {
  const view = viewOf(file);
  const kind = latin1Text(file.subarray(12, 16));
  need(file, kind === 'VP8L' ? 25 : 30, 'the WebP');
  if (kind === 'VP8L')
    return [(view.getUint16(21, true) & 0x3fff) + 1, ((view.getUint32(21, true) >> 14) & 0x3fff) + 1];
  if (kind === 'VP8X') return [(view.getUint32(23, true) >>> 8) + 1, (view.getUint32(26, true) >>> 8) + 1];
  return [view.getUint16(26, true) & 0x3fff, view.getUint16(28, true) & 0x3fff];
}

export async function decodeWebp(file: Uint8Array): Promise<RgbaImage> {
  checkSize(...sizeOf(file));
  decoder ??= import('@jsquash/webp/codec/dec/webp_dec.js').then((library) =>
    initEmscriptenModule(library.default, webpModule('dec/webp_dec.wasm')),
  );
  const image = (await decoder).decode(copyOf(file));
  if (!image) throw damaged('the WebP is not valid');
  return { width: image.width, height: image.height, data: new Uint8Array(image.data.buffer) };
}

export async function encodeWebp({ width, height, data }: RgbaImage): Promise<Uint8Array> {
  encoder ??= import('@jsquash/webp/codec/enc/webp_enc.js').then((library) =>
    initEmscriptenModule(library.default, webpModule('enc/webp_enc.wasm')),
  );
  const file =
    Math.max(width, height) <= MAX_SIDE &&
    (await encoder).encode(data as Uint8Array<ArrayBuffer>, width, height, LOSSLESS);
  if (!file) throw new GrafsError('limit', `${width}x${height} pixels are too many for a WebP`);
  return file;
}
