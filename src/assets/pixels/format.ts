import type { Picture, RgbaImage } from '../images/picture.js';

/** One level of a texture, with a 1 for each pixel that must be written anew. */
export interface Level {
  image: RgbaImage;
  changed: Uint8Array;
}

/** Works on one level, whose rows are in their stored order. */
export interface PixelCodec {
  decode(bytes: Uint8Array, width: number, height: number): Picture;
  /** Rewrites only the pixels or blocks that hold a change, so that the others lose nothing. */
  encode?(level: Level, target: Uint8Array): void;
}

/** How pixels are stored. A file's header only has to name one of these. */
export interface PixelFormat {
  name: string;
  /** 1 by 1 for a format without blocks. */
  blockWidth: number;
  blockHeight: number;
  blockBytes: number;
  /** The fewest blocks that a level has along each side. */
  minBlocks?: number;
  /** Of `r`, `g`, `b` and `a`; `l` for grey, and `z` for a normal's third part, which the game works out. */
  channels: string;
  /** Alpha is all or nothing. */
  isCutOut?: boolean;
  /** The colours of a format that stores indices. */
  palette?: Uint32Array;
  load(): Promise<PixelCodec>;
}

export function levelBytes(format: PixelFormat, width: number, height: number): number {
  const { blockWidth, blockHeight, blockBytes, minBlocks = 1 } = format;
  const columns = Math.max(minBlocks, Math.ceil(width / blockWidth));
  return columns * Math.max(minBlocks, Math.ceil(height / blockHeight)) * blockBytes;
}

export function pixelFormat(name: string, bytes: number, channels: string, load: PixelFormat['load']): PixelFormat {
  return { name, blockWidth: 1, blockHeight: 1, blockBytes: bytes, channels, load };
}
