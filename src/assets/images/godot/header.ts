import { bytes, Cursor, latin1Text, record, u16, u32 } from '../../../io/index.js';
import type { PixelFormat } from '../../pixels/format.js';
import { astc, FORMATS, OPAQUE_DXT1, wide } from '../../pixels/formats.js';
import { fullChain } from '../../pixels/mipmaps.js';
import { checkSize, unsupported } from '../picture.js';

/** The shown size is zero unless it differs from the stored one. */
const Header3 = record({
  signature: bytes(4),
  width: u16,
  shownWidth: u16,
  height: u16,
  shownHeight: u16,
  flags: u32,
  format: u32,
});
const Header4 = record({
  signature: bytes(4),
  version: u32,
  shownWidth: u32,
  shownHeight: u32,
  flags: bytes(20),
  storage: u32,
  width: u16,
  height: u16,
  mipmaps: u32,
  format: u32,
});
const Count = record({ count: u32 });
/** Godot 3 keeps these above the number of the format. */
const Flag3 = { png: 1 << 20, webp: 1 << 21, mipmaps: 1 << 23 };
const FORMAT_MASK = Flag3.png - 1;
const BASIS_UNIVERSAL = 3;

const BYTES = [FORMATS.L8, FORMATS.LA8, FORMATS.R8, FORMATS.RG8, FORMATS.RGB8, FORMATS.RGBA8, FORMATS.RGBA4444];
const CHANNELS = ['r', 'rg', 'rgb', 'rgba'];
const DESKTOP = [
  ...CHANNELS.map((channels) => wide(channels, 'float')),
  ...CHANNELS.map((channels) => wide(channels, 'half')),
  FORMATS.RGB9E5,
  OPAQUE_DXT1,
  FORMATS.DXT3,
  FORMATS.DXT5,
  FORMATS.BC4,
  FORMATS.BC5,
  FORMATS.BC7,
  FORMATS.BC6H_SIGNED,
  FORMATS.BC6H,
];
const PVRTC = [FORMATS.PVRTC2_RGB, FORMATS.PVRTC2_RGBA, FORMATS.PVRTC4_RGB, FORMATS.PVRTC4_RGBA];
const ETC = [
  FORMATS.ETC1,
  FORMATS.EAC_R,
  FORMATS.EAC_R_SIGNED,
  FORMATS.EAC_RG,
  FORMATS.EAC_RG_SIGNED,
  FORMATS.ETC2_RGB,
  FORMATS.ETC2_RGBA,
  FORMATS.ETC2_RGBA1,
];
/** By the engine's own numbers. */
const FORMATS_3: PixelFormat[] = [...BYTES, FORMATS.RGBA5551, ...DESKTOP, ...PVRTC, ...ETC];
const FORMATS_4: PixelFormat[] = [
  ...BYTES,
  FORMATS.BGR565,
  ...DESKTOP,
  ...ETC,
  // Normal maps with green in the place of alpha, which stay as they are stored.
  { ...FORMATS.ETC2_RGBA },
  { ...FORMATS.DXT5 },
  ...[4, 4, 8, 8].map((side) => astc(side)),
  ...CHANNELS.map((channels) => wide(channels, 'short')),
];

export interface Shape {
  format: PixelFormat;
  width: number;
  height: number;
  levels: number;
}

export interface GodotHeader extends Shape {
  /** Each level is a PNG or a WebP after its size, instead of bare pixels. */
  hasFiles: boolean;
  start: number;
  /** The header for another shape. */
  rewrite(shape: Shape): Uint8Array[];
}

function formatOf(formats: PixelFormat[], number: number): PixelFormat {
  if (number >= formats.length) throw unsupported(`a Godot texture with pixel format ${number}`);
  return formats[number];
}

function readVersion3(file: Uint8Array): GodotHeader {
  const cursor = new Cursor(file);
  const { width, height, format: field } = cursor.record(Header3, 'the header');
  const hasFiles = Boolean(field & (Flag3.png | Flag3.webp));
  const levels = hasFiles ? cursor.u32('the header') : field & Flag3.mipmaps ? fullChain(width, height) : 1;
  const rewrite = (shape: Shape): Uint8Array[] => {
    const format = field - (field & FORMAT_MASK) + FORMATS_3.indexOf(shape.format);
    return [Header3.encode({ ...shape, format }, file), ...(hasFiles ? [Count.encode({ count: shape.levels })] : [])];
  };
  return {
    format: formatOf(FORMATS_3, field & FORMAT_MASK),
    width,
    height,
    levels,
    hasFiles,
    start: cursor.position,
    rewrite,
  };
}

function readVersion4(file: Uint8Array): GodotHeader {
  const { storage, width, height, shownWidth, shownHeight, mipmaps, format } = new Cursor(file).record(
    Header4,
    'the header',
  );
  if (storage >= BASIS_UNIVERSAL) throw unsupported('a Godot texture in Basis Universal');
  const rewrite = (shape: Shape): Uint8Array[] => {
    const shown = {
      shownWidth: Math.round((shownWidth * shape.width) / width),
      shownHeight: Math.round((shownHeight * shape.height) / height),
    };
    return [
      Header4.encode({ ...shape, ...shown, mipmaps: shape.levels - 1, format: FORMATS_4.indexOf(shape.format) }, file),
    ];
  };
  return {
    format: formatOf(FORMATS_4, format),
    width,
    height,
    levels: mipmaps + 1,
    hasFiles: storage > 0,
    start: Header4.size,
    rewrite,
  };
}

export function readHeader(file: Uint8Array): GodotHeader {
  const header = latin1Text(file.subarray(0, 4)) === 'GDST' ? readVersion3(file) : readVersion4(file);
  checkSize(header.width, header.height);
  return header;
}
