import { type PixelCodec, type PixelFormat, pixelFormat } from './format.js';
import { BGR, BGR555, BGRA, BGRA5551, GREY, GREY_ALPHA, maskedFormat } from './masks.js';
import type { SampleType } from './samples.js';

type Load = () => Promise<PixelCodec>;

function blocks(name: string, blockBytes: number, channels: string, load: Load): PixelFormat {
  return { name, blockWidth: 4, blockHeight: 4, blockBytes, channels, load };
}

function packed(name: string, bytes: number, red: number, green: number, blue: number, alpha = 0): PixelFormat {
  return maskedFormat({ bytes, masks: [red, green, blue, alpha] }, name);
}

const bc = (): Promise<typeof import('./bc/index.js')> => import('./bc/index.js');
const bc6h = (): Promise<typeof import('./bc/bc6h.js')> => import('./bc/bc6h.js');
const etc = (): Promise<typeof import('./etc/index.js')> => import('./etc/index.js');
const mobile = (): Promise<typeof import('./mobile.js')> => import('./mobile.js');

function pvrtc(bits: 2 | 4, channels: string): PixelFormat {
  const load: Load = async () => (await mobile()).pvrtc(bits);
  return { ...blocks(`PVRTC ${bits}bpp`, 8, channels, load), blockWidth: 16 / bits, minBlocks: 2 };
}

export function astc(blockWidth: number, blockHeight: number = blockWidth): PixelFormat {
  const load: Load = async () => (await mobile()).astc(blockWidth, blockHeight);
  return { ...blocks(`ASTC ${blockWidth}x${blockHeight}`, 16, 'rgba', load), blockWidth, blockHeight };
}

/** In the order in which OpenGL, Vulkan and PVR all number them. */
export const ASTC_FORMATS: PixelFormat[] = '4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12'
  .split(' ')
  .map((size) => astc(...(size.split('x').map(Number) as [number, number])));

/** Channels of 16 or 32 bits each, in the order given. */
export function wide(channels: string, type: SampleType): PixelFormat {
  const bytes = channels.length * (type === 'float' ? 4 : 2);
  const load: Load = async () => (await import('./samples.js')).sampleCodec(channels, type);
  return pixelFormat(`${channels.toUpperCase()} ${type}`, bytes, channels, load);
}

/** Formats of whole bytes are named in the order of their bytes, and the others from their highest bits down. */
export const FORMATS = {
  RGBA8: packed('RGBA8', 4, 0xff, 0xff00, 0xff0000, 0xff000000),
  RGBX8: packed('RGBX8', 4, 0xff, 0xff00, 0xff0000),
  ARGB8: packed('ARGB8', 4, 0xff00, 0xff0000, 0xff000000, 0xff),
  ABGR8: packed('ABGR8', 4, 0xff000000, 0xff0000, 0xff00, 0xff),
  BGRA8: maskedFormat(BGRA, 'BGRA8'),
  BGRX8: maskedFormat({ ...BGR, bytes: 4 }, 'BGRX8'),
  RGB8: packed('RGB8', 3, 0xff, 0xff00, 0xff0000),
  BGR8: maskedFormat(BGR, 'BGR8'),
  RG8: packed('RG8', 2, 0xff, 0xff00, 0),
  R8: packed('R8', 1, 0xff, 0, 0),
  A8: packed('A8', 1, 0, 0, 0, 0xff),
  L8: maskedFormat(GREY, 'L8'),
  LA8: maskedFormat(GREY_ALPHA, 'LA8'),
  RGB565: packed('RGB565', 2, 0xf800, 0x7e0, 0x1f),
  BGR565: packed('BGR565', 2, 0x1f, 0x7e0, 0xf800),
  XRGB1555: maskedFormat(BGR555, 'XRGB1555'),
  ARGB1555: maskedFormat(BGRA5551, 'ARGB1555'),
  RGBA5551: packed('RGBA5551', 2, 0xf800, 0x7c0, 0x3e, 1),
  ARGB4444: packed('ARGB4444', 2, 0xf00, 0xf0, 0xf, 0xf000),
  RGBA4444: packed('RGBA4444', 2, 0xf000, 0xf00, 0xf0, 0xf),
  A2BGR10: packed('A2BGR10', 4, 0x3ff, 0xffc00, 0x3ff00000, 0xc0000000),
  RGB9E5: pixelFormat('RGB9E5', 4, 'rgb', async () => (await import('./samples.js')).sharedExponent),
  RG11B10: pixelFormat('RG11B10', 4, 'rgb', async () => (await import('./samples.js')).smallFloats),

  DXT1: { ...blocks('DXT1', 8, 'rgba', async () => (await bc()).dxt1), isCutOut: true },
  DXT3: blocks('DXT3', 16, 'rgba', async () => (await bc()).dxt3),
  DXT5: blocks('DXT5', 16, 'rgba', async () => (await bc()).dxt5),
  RXGB: blocks('RXGB', 16, 'rgb', async () => (await bc()).rxgb),
  BC4: blocks('BC4', 8, 'l', async () => (await bc()).bc4(false)),
  BC4_SIGNED: blocks('signed BC4', 8, 'l', async () => (await bc()).bc4(true)),
  BC5: blocks('BC5', 16, 'rgz', async () => (await bc()).bc5(false)),
  BC5_SIGNED: blocks('signed BC5', 16, 'rgz', async () => (await bc()).bc5(true)),
  BC6H: blocks('BC6H', 16, 'rgb', async () => (await bc6h()).bc6h(false)),
  BC6H_SIGNED: blocks('signed BC6H', 16, 'rgb', async () => (await bc6h()).bc6h(true)),
  BC7: blocks('BC7', 16, 'rgba', async () => (await bc()).bc7),

  ETC1: blocks('ETC1', 8, 'rgb', async () => (await etc()).etc1),
  ETC2_RGB: blocks('ETC2 RGB', 8, 'rgb', async () => (await etc()).etc2),
  ETC2_RGBA1: { ...blocks('ETC2 RGBA1', 8, 'rgba', async () => (await etc()).etc2CutOut), isCutOut: true },
  ETC2_RGBA: blocks('ETC2 RGBA', 16, 'rgba', async () => (await etc()).etc2Alpha),
  EAC_R: blocks('EAC R11', 8, 'r', async () => (await etc()).eac(1, false)),
  EAC_R_SIGNED: blocks('signed EAC R11', 8, 'r', async () => (await etc()).eac(1, true)),
  EAC_RG: blocks('EAC RG11', 16, 'rgz', async () => (await etc()).eac(2, false)),
  EAC_RG_SIGNED: blocks('signed EAC RG11', 16, 'rgz', async () => (await etc()).eac(2, true)),

  PVRTC2_RGB: pvrtc(2, 'rgb'),
  PVRTC2_RGBA: pvrtc(2, 'rgba'),
  PVRTC4_RGB: pvrtc(4, 'rgb'),
  PVRTC4_RGBA: pvrtc(4, 'rgba'),
  ATC_RGB: blocks('ATC RGB', 8, 'rgb', async () => (await mobile()).atcRgb),
  ATC_RGBA: blocks('ATC RGBA', 16, 'rgba', async () => (await mobile()).atcRgba),
} satisfies Record<string, PixelFormat>;

/** DXT1 for an engine that ignores its transparent index. */
export const OPAQUE_DXT1: PixelFormat = { ...FORMATS.DXT1, channels: 'rgb' };
