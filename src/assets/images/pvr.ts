import { bytes, Cursor, latin1Text, record, u32 } from '../../io/index.js';
import { defineConverter } from '../converter.js';
import type { PixelFormat } from '../pixels/format.js';
import { ASTC_FORMATS, FORMATS, wide } from '../pixels/formats.js';
import { maskedFormat } from '../pixels/masks.js';
import { CUBE_FACES, checkedTexture, decodeTexture, surfaceNames, type Texture } from '../pixels/texture.js';
import { unsupported } from './picture.js';

const Header2 = record({
  headerBytes: u32,
  height: u32,
  width: u32,
  mipmaps: u32,
  flags: u32,
  sizesAndMasks: bytes(24),
  signature: bytes(4),
  surfaces: u32,
});
const Header3 = record({
  signature: bytes(4),
  flags: u32,
  /** A number and zeros, or four channels' letters and then their bits. */
  format: bytes(8),
  colourSpace: u32,
  channelType: u32,
  height: u32,
  width: u32,
  depth: u32,
  layers: u32,
  faces: u32,
  levels: u32,
  metadataBytes: u32,
});
const Flag2 = { twiddled: 0x200, cubeMap: 0x1000, bottomUp: 0x10000 };
const FLOAT_CHANNELS = 12;
/** The owner, key and size of the metadata that has a byte for each axis, set where it is reversed. */
const ORIENTATION = 'PVR\x03\x03\0\0\0\x03\0\0\0';

const FORMATS_2: Record<number, PixelFormat | undefined> = {
  0: FORMATS.ARGB4444,
  1: FORMATS.ARGB1555,
  2: FORMATS.RGB565,
  4: FORMATS.BGR8,
  5: FORMATS.BGRA8,
  7: FORMATS.L8,
  8: FORMATS.LA8,
  12: FORMATS.PVRTC2_RGBA,
  13: FORMATS.PVRTC4_RGBA,
  16: FORMATS.RGBA4444,
  17: FORMATS.RGBA5551,
  18: FORMATS.RGBA8,
  19: FORMATS.RGB565,
  20: FORMATS.XRGB1555,
  21: FORMATS.RGB8,
  22: FORMATS.L8,
  23: FORMATS.LA8,
  24: FORMATS.PVRTC2_RGBA,
  25: FORMATS.PVRTC4_RGBA,
  26: FORMATS.BGRA8,
  27: FORMATS.A8,
  32: FORMATS.DXT1,
  33: FORMATS.DXT3,
  34: FORMATS.DXT3,
  35: FORMATS.DXT5,
  36: FORMATS.DXT5,
  54: FORMATS.ETC1,
};
const FORMATS_3: Record<number, PixelFormat | undefined> = {
  0: FORMATS.PVRTC2_RGB,
  1: FORMATS.PVRTC2_RGBA,
  2: FORMATS.PVRTC4_RGB,
  3: FORMATS.PVRTC4_RGBA,
  6: FORMATS.ETC1,
  7: FORMATS.DXT1,
  8: FORMATS.DXT3,
  9: FORMATS.DXT3,
  10: FORMATS.DXT5,
  11: FORMATS.DXT5,
  12: FORMATS.BC4,
  13: FORMATS.BC5,
  14: FORMATS.BC6H,
  15: FORMATS.BC7,
  19: FORMATS.RGB9E5,
  22: FORMATS.ETC2_RGB,
  23: FORMATS.ETC2_RGBA,
  24: FORMATS.ETC2_RGBA1,
  25: FORMATS.EAC_R,
  26: FORMATS.EAC_RG,
  ...Object.fromEntries(ASTC_FORMATS.map((format, index) => [27 + index, format])),
};

/** Channels of whole bytes come in the order named. Smaller ones are named from the highest bits down. */
function channelFormat(field: Uint8Array, isFloat: boolean): PixelFormat | undefined {
  const letters = latin1Text(field.subarray(0, 4)).replaceAll('\0', '').replace('i', 'l');
  const widths = [...field.subarray(4, 4 + letters.length)];
  const total = widths.reduce((sum, bits) => sum + bits, 0);
  if (!/^[rgbalx]+$/.test(letters) || widths.includes(0)) return undefined;
  if (!letters.includes('x') && widths.every((bits) => bits === 16)) return wide(letters, isFloat ? 'half' : 'short');
  if (isFloat)
    return !letters.includes('x') && widths.every((bits) => bits === 32) ? wide(letters, 'float') : undefined;
  if (total % 8 !== 0 || total > 32) return undefined;
  const maskOf = (letter: string): number => {
    const index = letters.indexOf(letter);
    if (index < 0) return 0;
    const before = widths.slice(0, index).reduce((sum, bits) => sum + bits, 0);
    return (
      (2 ** widths[index] - 1) * 2 ** (widths.every((bits) => bits === 8) ? before : total - before - widths[index])
    );
  };
  const [red, green, blue] = [...'rgb'].map((letter) => maskOf(letter) || maskOf('l'));
  return maskedFormat({ bytes: total / 8, masks: [red, green, blue, maskOf('a')] });
}

function readVersion2(cursor: Cursor): Texture {
  const { width, height, mipmaps, flags, surfaces } = cursor.record(Header2, 'the header');
  const format = FORMATS_2[flags & 0xff];
  if (!format) throw unsupported(`a PVR with pixel format ${flags & 0xff}`);
  if (flags & Flag2.twiddled && format.blockWidth === 1) throw unsupported('a twiddled PVR');
  const names = flags & Flag2.cubeMap ? CUBE_FACES : surfaceNames(surfaces);
  return { format, width, height, levels: mipmaps + 1, surfaces: names, bottomUp: Boolean(flags & Flag2.bottomUp) };
}

function readVersion3(cursor: Cursor): Texture {
  const {
    format: field,
    channelType,
    width,
    height,
    depth,
    layers,
    faces,
    metadataBytes,
  } = cursor.record(Header3, 'the header');
  const format = field[4] ? channelFormat(field, channelType >= FLOAT_CHANNELS) : FORMATS_3[field[0]];
  if (!format) throw unsupported(field[4] ? 'a PVR with these channels' : `a PVR with pixel format ${field[0]}`);
  const [, axes] = latin1Text(cursor.bytes(metadataBytes, 'the metadata')).split(ORIENTATION);
  const bottomUp = axes?.charCodeAt(1) > 0;
  return {
    format,
    width,
    height,
    levels: 1,
    surfaces: surfaceNames(layers, faces === 6 ? CUBE_FACES : faces, depth),
    bottomUp,
  };
}

const isVersion3 = (head: Uint8Array): boolean => latin1Text(head.subarray(0, 4)) === 'PVR\x03';

export const pvr = defineConverter({
  id: 'pvr',
  title: 'PowerVR texture',
  kind: 'picture',
  extensions: ['.pvr'],
  detect: (head) => isVersion3(head) || (head[0] === Header2.size && latin1Text(head.subarray(44, 48)) === 'PVR!'),
  decode(file) {
    const cursor = new Cursor(file);
    const texture = isVersion3(file) ? readVersion3(cursor) : readVersion2(cursor);
    return decodeTexture(checkedTexture(texture, cursor.remaining), file.subarray(cursor.position));
  },
});
