import { bytes, copyOf, latin1Text, type RowOf, record, u32, viewOf } from '../../../io/index.js';
import type { PixelFormat } from '../../pixels/format.js';
import { ASTC_FORMATS, FORMATS, wide } from '../../pixels/formats.js';
import { maskedFormat } from '../../pixels/masks.js';
import { palettedFormat } from '../../pixels/palette.js';
import { CUBE_FACES, checkedTexture, surfaceNames, type Texture, textureBytes } from '../../pixels/texture.js';
import { ignoreUnusedAlpha, need, unsupported } from '../picture.js';

export const Header = record({
  signature: bytes(4),
  size: u32,
  flags: u32,
  height: u32,
  width: u32,
  pitch: u32,
  depth: u32,
  levels: u32,
  reserved: bytes(44),
  formatSize: u32,
  formatFlags: u32,
  fourCc: bytes(4),
  bitCount: u32,
  redMask: u32,
  greenMask: u32,
  blueMask: u32,
  alphaMask: u32,
  caps: u32,
  caps2: u32,
  unused: bytes(12),
});
const Dx10Header = record({ format: u32, dimension: u32, flags: u32, arraySize: u32, flags2: u32 });

export const FormatFlag = {
  alphaPixels: 0x1,
  alphaOnly: 0x2,
  fourCc: 0x4,
  palette: 0x20,
  rgb: 0x40,
  luminance: 0x20000,
  signed: 0x80000,
} as const;
const CUBE_MAP = 0x200;
const VOLUME = 0x200000;
const DX10_CUBE_MAP = 0x4;
const DX10_VOLUME = 4;
const PALETTE_BYTES = 1024;

export interface DdsFile {
  header: RowOf<typeof Header>;
  texture: Texture;
  /** Where the pixels start. */
  start: number;
}

/** By four-letter code, or by the number of a Direct3D 9 format. */
const CODED_FORMATS = new Map<string | number, PixelFormat>([
  ['DXT1', FORMATS.DXT1],
  ['DXT2', FORMATS.DXT3],
  ['DXT3', FORMATS.DXT3],
  ['DXT4', FORMATS.DXT5],
  ['DXT5', FORMATS.DXT5],
  ['RXGB', FORMATS.RXGB],
  ['ATI1', FORMATS.BC4],
  ['BC4U', FORMATS.BC4],
  ['BC4S', FORMATS.BC4_SIGNED],
  ['ATI2', FORMATS.BC5],
  ['BC5U', FORMATS.BC5],
  ['BC5S', FORMATS.BC5_SIGNED],
  ['ETC1', FORMATS.ETC1],
  ['ETC ', FORMATS.ETC1],
  ['ATC ', FORMATS.ATC_RGB],
  ['ATCI', FORMATS.ATC_RGBA],
  ['PTC2', FORMATS.PVRTC2_RGBA],
  ['PTC4', FORMATS.PVRTC4_RGBA],
  [20, FORMATS.BGR8],
  [21, FORMATS.BGRA8],
  [22, FORMATS.BGRX8],
  [23, FORMATS.RGB565],
  [25, FORMATS.ARGB1555],
  [26, FORMATS.ARGB4444],
  [36, wide('rgba', 'short')],
  [111, wide('l', 'half')],
  [112, wide('rg', 'half')],
  [113, wide('rgba', 'half')],
  [114, wide('l', 'float')],
  [115, wide('rg', 'float')],
  [116, wide('rgba', 'float')],
]);

/** Typeless and sRGB variants hold the same bits as the plain ones. */
const DXGI_FORMATS: [codes: number[], format: PixelFormat][] = [
  [[1, 2], wide('rgba', 'float')],
  [[5, 6], wide('rgb', 'float')],
  [[9, 10], wide('rgba', 'half')],
  [[11], wide('rgba', 'short')],
  [[15, 16], wide('rg', 'float')],
  [[23, 24, 25], FORMATS.A2BGR10],
  [[26], FORMATS.RG11B10],
  [[27, 28, 29, 30], FORMATS.RGBA8],
  [[31], maskedFormat({ bytes: 4, masks: [0xff, 0xff00, 0xff0000, 0xff000000], signed: true })],
  [[33, 35], maskedFormat({ bytes: 4, masks: [0xffff, 0xffff0000, 0, 0] })],
  [[34], wide('rg', 'half')],
  [[39, 40, 41], wide('l', 'float')],
  [[48, 49], FORMATS.RG8],
  [[51], maskedFormat({ bytes: 2, masks: [0xff, 0xff00, 0, 0], signed: true })],
  [[53, 56, 57], maskedFormat({ bytes: 2, masks: [0xffff, 0xffff, 0xffff, 0] })],
  [[54], wide('l', 'half')],
  [[60, 61, 62], FORMATS.L8],
  [[65], FORMATS.A8],
  [[67], FORMATS.RGB9E5],
  [[70, 71, 72], FORMATS.DXT1],
  [[73, 74, 75], FORMATS.DXT3],
  [[76, 77, 78], FORMATS.DXT5],
  [[79, 80], FORMATS.BC4],
  [[81], FORMATS.BC4_SIGNED],
  [[82, 83], FORMATS.BC5],
  [[84], FORMATS.BC5_SIGNED],
  [[85], FORMATS.RGB565],
  [[86], FORMATS.ARGB1555],
  [[87, 90, 91], FORMATS.BGRA8],
  [[88, 92, 93], FORMATS.BGRX8],
  [[94, 95], FORMATS.BC6H],
  [[96], FORMATS.BC6H_SIGNED],
  [[97, 98, 99], FORMATS.BC7],
  [[115], FORMATS.ARGB4444],
  ...ASTC_FORMATS.map((format, index): [number[], PixelFormat] => [
    [133, 134, 135].map((code) => code + index * 4),
    format,
  ]),
];

/** The stated pitch is never used, nor the bit count beside a block format: Far Cry's files have both wrong. */
export function readDds(file: Uint8Array): DdsFile {
  need(file, Header.size, 'the header');
  const header = Header.read(viewOf(file), 0);
  const { width, height, levels, depth, caps2 } = header;
  // An old cube map may leave faces out.
  let faces = caps2 & CUBE_MAP ? CUBE_FACES.filter((_, face) => caps2 & (CUBE_MAP << (face + 1))) : [];
  let [isVolume, layers] = [Boolean(caps2 & VOLUME), 1];
  let start = Header.size;
  let format: PixelFormat | undefined;
  if (header.formatFlags & FormatFlag.fourCc && latin1Text(header.fourCc) === 'DX10') {
    start += Dx10Header.size;
    need(file, start, 'the header');
    const extra = Dx10Header.read(viewOf(file), Header.size);
    format = DXGI_FORMATS.find(([codes]) => codes.includes(extra.format))?.[1];
    if (!format) throw unsupported(`a DDS with DXGI format ${extra.format}`);
    if (extra.flags & DX10_CUBE_MAP) faces = [...CUBE_FACES];
    isVolume ||= extra.dimension === DX10_VOLUME;
    layers = extra.arraySize;
  } else if (header.formatFlags & FormatFlag.palette && !(header.formatFlags & FormatFlag.fourCc)) {
    start += PALETTE_BYTES;
    need(file, start, 'the palette');
    const palette = new Uint32Array(copyOf(file.subarray(Header.size, start)).buffer);
    ignoreUnusedAlpha(palette);
    format = palettedFormat(palette);
  } else format = classicFormat(header);

  const plain: Texture = {
    format,
    width,
    height,
    levels,
    surfaces: surfaceNames(layers, faces),
    isCube: faces.length > 0,
  };
  const claimed: Texture =
    isVolume && depth > 1 ? { ...plain, surfaces: surfaceNames(depth), isVolume, order: 'largest first' } : plain;
  // Some writers count a cube map's faces as its layers.
  const isCountedTwice = faces.length === 6 && layers === 6 && textureBytes({ ...claimed, levels: 1 }) > file.length;
  const texture = isCountedTwice ? { ...claimed, surfaces: CUBE_FACES } : claimed;
  return { header, start, texture: checkedTexture(texture, file.length - start) };
}

function classicFormat(header: DdsFile['header']): PixelFormat {
  const { formatFlags: flags, bitCount, redMask, greenMask, blueMask, alphaMask } = header;
  if (flags & FormatFlag.fourCc) {
    const [code, number] = [latin1Text(header.fourCc), viewOf(header.fourCc).getUint32(0, true)];
    const format = CODED_FORMATS.get(code) ?? CODED_FORMATS.get(number);
    if (format) return format;
    throw unsupported(`a DDS with ${/^[\w ]+$/.test(code) ? `the code ${code}` : `format ${number}`}`);
  }
  if (![8, 16, 24, 32].includes(bitCount)) throw unsupported(`a DDS with ${bitCount} bits a pixel`);
  const masked = (masks: [number, number, number, number], signed?: boolean): PixelFormat =>
    maskedFormat({ bytes: bitCount / 8, masks, signed }, 'this DDS');
  const inPixel = (mask: number): number => mask % 2 ** bitCount;
  const alpha = flags & (FormatFlag.alphaPixels | FormatFlag.alphaOnly) ? inPixel(alphaMask) : 0;
  if (flags & FormatFlag.signed) return masked([redMask, greenMask, blueMask, alphaMask], true);
  if (flags & FormatFlag.luminance || (flags & FormatFlag.rgb && redMask && !greenMask && !blueMask)) {
    // Some writers give grey the masks of a 32-bit pixel.
    const grey = inPixel(redMask) || 0xff;
    const impliedAlpha = flags & FormatFlag.alphaPixels && bitCount === 16 ? 0xff00 : 0;
    return masked([grey, grey, grey, alpha || impliedAlpha]);
  }
  if (flags & FormatFlag.rgb) return masked([redMask, greenMask, blueMask, alpha]);
  if (flags & FormatFlag.alphaOnly) return masked([0, 0, 0, alpha || 0xff]);
  throw unsupported(`a DDS with the pixel flags 0x${flags.toString(16)}`);
}
