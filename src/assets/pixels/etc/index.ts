import { OPAQUE } from '../../images/picture.js';
import { type BlockPart, blockCodec } from '../blocks.js';
import type { PixelCodec } from '../format.js';
import { colourDecoder } from './colours.js';
import { eacPart } from './eac.js';
import { colourEncoder, type Dialect } from './fit.js';

function colours(offset: number, dialect: Dialect): BlockPart {
  return [offset, colourDecoder(dialect === 'cut-out'), colourEncoder(dialect)];
}

export const etc1: PixelCodec = blockCodec(8, [colours(0, 'etc1')]);
export const etc2: PixelCodec = blockCodec(8, [colours(0, 'etc2')]);
export const etc2CutOut: PixelCodec = blockCodec(8, [colours(0, 'cut-out')]);
export const etc2Alpha: PixelCodec = blockCodec(16, [colours(8, 'etc2'), eacPart(0, 3, 'alpha')]);

export function eac(channels: 1 | 2, signed: boolean): PixelCodec {
  const parts = [0, 1].map((channel) => eacPart(channel * 8, channel, signed ? 'signed' : 'unsigned', OPAQUE));
  return blockCodec(channels * 8, parts.slice(0, channels));
}
