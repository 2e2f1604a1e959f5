import type { PixelFormat } from '../pixels/format.js';
import { astc, FORMATS, OPAQUE_DXT1, wide } from '../pixels/formats.js';

const ASTC_SIDES = [4, 5, 6, 8, 10, 12];
/** ASTC has three runs of numbers: without alpha, with it, and with a high range. */
const ASTC = [48, 54, 66].flatMap((first) =>
  ASTC_SIDES.map((side, index): [number, PixelFormat] => [first + index, astc(side)]),
);

/** By the numbers of Unity's TextureFormat. */
export const TEXTURE_FORMATS: ReadonlyMap<number, PixelFormat> = new Map([
  [1, FORMATS.A8],
  [2, FORMATS.ARGB4444],
  [3, FORMATS.RGB8],
  [4, FORMATS.RGBA8],
  [5, FORMATS.ARGB8],
  [6, wide('argb', 'float')],
  [7, FORMATS.RGB565],
  [8, FORMATS.BGR8],
  [9, wide('r', 'short')],
  [10, OPAQUE_DXT1],
  [11, FORMATS.DXT3],
  [12, FORMATS.DXT5],
  [13, FORMATS.RGBA4444],
  [14, FORMATS.BGRA8],
  [15, wide('r', 'half')],
  [16, wide('rg', 'half')],
  [17, wide('rgba', 'half')],
  [18, wide('r', 'float')],
  [19, wide('rg', 'float')],
  [20, wide('rgba', 'float')],
  [22, FORMATS.RGB9E5],
  [23, wide('rgb', 'float')],
  [24, FORMATS.BC6H],
  [25, FORMATS.BC7],
  [26, FORMATS.BC4],
  [27, FORMATS.BC5],
  [30, FORMATS.PVRTC2_RGB],
  [31, FORMATS.PVRTC2_RGBA],
  [32, FORMATS.PVRTC4_RGB],
  [33, FORMATS.PVRTC4_RGBA],
  [34, FORMATS.ETC1],
  [35, FORMATS.ATC_RGB],
  [36, FORMATS.ATC_RGBA],
  [41, FORMATS.EAC_R],
  [42, FORMATS.EAC_R_SIGNED],
  [43, FORMATS.EAC_RG],
  [44, FORMATS.EAC_RG_SIGNED],
  [45, FORMATS.ETC2_RGB],
  [46, FORMATS.ETC2_RGBA1],
  [47, FORMATS.ETC2_RGBA],
  [62, FORMATS.RG8],
  [63, FORMATS.R8],
  [72, wide('rg', 'short')],
  [73, wide('rgb', 'short')],
  [74, wide('rgba', 'short')],
  ...ASTC,
]);

/** For each format in Crunch, the one that it unpacks to. */
export const CRUNCHED: Record<number, number | undefined> = { 28: 10, 29: 12, 64: 34, 65: 47 };
