import { OPAQUE, rgba } from '../../images/picture.js';
import { type BlockEncoder, type BlockPart, blockCodec, hiddenPixels } from '../blocks.js';
import type { PixelCodec } from '../format.js';
import { decodeBc7 } from './bc7.js';
import { colourDecoder, decodeExplicitAlpha, levelDecoder } from './dxt.js';
import { encodeBc7 } from './fit-bc7.js';
import { encodeColours } from './fit-colours.js';
import { encodeExplicitAlpha, levelEncoder } from './fit-levels.js';

const [RED, GREEN, ALPHA] = [0, 1, 3];

const encodeOpaque: BlockEncoder = (block, view, at) => encodeColours(block, 0, view, at);
const encodeCutOut: BlockEncoder = (block, view, at) => encodeColours(block, hiddenPixels(block), view, at);
const COLOURS: BlockPart = [8, colourDecoder(false, ~OPAQUE), encodeOpaque];

export const dxt1: PixelCodec = blockCodec(8, [[0, colourDecoder(true, -1), encodeCutOut]]);
export const dxt3: PixelCodec = blockCodec(16, [COLOURS, [0, decodeExplicitAlpha, encodeExplicitAlpha]]);
export const dxt5: PixelCodec = blockCodec(16, [COLOURS, [0, levelDecoder(false, 1 << 24, 0), levelEncoder(ALPHA)]]);
export const bc7: PixelCodec = blockCodec(16, [[0, decodeBc7, encodeBc7]]);

/** Doom 3's normal maps: DXT5 with red in the place of alpha. */
export const rxgb: PixelCodec = blockCodec(16, [
  [8, colourDecoder(false, ~0xff), encodeOpaque],
  [0, levelDecoder(false, 1, 0), levelEncoder(RED)],
]);

export function bc4(signed: boolean): PixelCodec {
  return blockCodec(8, [[0, levelDecoder(signed, rgba(1, 1, 1, 0), OPAQUE), levelEncoder(GREEN, signed)]], 'grey');
}

export function bc5(signed: boolean): PixelCodec {
  return blockCodec(16, [
    [0, levelDecoder(signed, 1, rgba(0, 0, signed ? 128 : 0)), levelEncoder(RED, signed)],
    [8, levelDecoder(signed, 1 << 8, 0), levelEncoder(GREEN, signed)],
  ]);
}
