import { GrafsError } from '../../io/index.js';
import type { Part } from '../converter.js';
import { checkSize, damaged, flipped, type Picture } from '../images/picture.js';
import { levelBytes, type PixelFormat } from './format.js';
import { fullChain } from './mipmaps.js';

/** What a texture file's header says of its pixels. Decoding and editing need nothing else. */
export interface Texture {
  format: PixelFormat;
  width: number;
  height: number;
  /** How many mipmap levels there are, counting the largest. */
  levels: number;
  /** A name for each face, frame, layer or slice. A plain texture has one, which is empty. */
  surfaces: readonly string[];
  /** By default, each surface comes with all its levels. The other orders keep each level's surfaces together. */
  order?: 'largest first' | 'smallest first';
  /** The surfaces are slices of a volume, of which each level has half as many. */
  isVolume?: boolean;
  isCube?: boolean;
  bottomUp?: boolean;
}

export const ONE_SURFACE: readonly string[] = [''];
/** In the order of Direct3D, OpenGL and Unity. */
export const CUBE_FACES: readonly string[] = ['px', 'nx', 'py', 'ny', 'pz', 'nz'];
const MAX_SURFACES = 4096;

/** Names for every combination, outermost first. A number stands for that many, counted from 0. */
export function surfaceNames(...dimensions: (number | readonly string[])[]): readonly string[] {
  const count = dimensions.reduce<number>(
    (all, next) => all * Math.max(1, typeof next === 'number' ? next : next.length),
    1,
  );
  if (count > MAX_SURFACES)
    throw new GrafsError('limit', `the texture has ${count} pictures; the limit is ${MAX_SURFACES}`);
  return dimensions.reduce<readonly string[]>((names, dimension) => {
    const inner =
      typeof dimension === 'number' ? Array.from({ length: dimension }, (_, index) => `${index}`) : dimension;
    return inner.length < 2 ? names : names.flatMap((name) => inner.map((next) => (name ? `${name}.${next}` : next)));
  }, ONE_SURFACE);
}

export function levelSizes({ format, width, height, levels }: Texture): number[] {
  return Array.from({ length: levels }, (_, level) =>
    levelBytes(format, Math.max(1, width >> level), Math.max(1, height >> level)),
  );
}

function surfacesAt({ surfaces, isVolume }: Texture, level: number): number {
  return isVolume ? Math.max(1, surfaces.length >> level) : surfaces.length;
}

export function textureBytes(texture: Texture): number {
  return levelSizes(texture).reduce((total, size, level) => total + size * surfacesAt(texture, level), 0);
}

/** Checks a header's claims against the bytes that there are. A plain texture may stop short of its last levels. */
export function checkedTexture(claimed: Texture, available: number): Texture {
  const { width, height, surfaces, order } = claimed;
  checkSize(width, height);
  const texture = { ...claimed, levels: Math.max(1, Math.min(claimed.levels, fullChain(0xffff, 0xffff))) };
  const mayStopShort = surfaces.length === 1 && order !== 'smallest first';
  while (mayStopShort && texture.levels > 1 && textureBytes(texture) > available) texture.levels--;
  const needed = textureBytes(texture);
  if (needed > available) throw damaged(`the pixels need ${needed} bytes, but there are ${available}`);
  return texture;
}

/** For each surface, views of its levels. A volume's smaller levels go with the first slice that each one covers. */
export function levelsOf(texture: Texture, data: Uint8Array): Uint8Array[][] {
  const sizes = levelSizes(texture);
  const surfaces = texture.surfaces.map((): Uint8Array[] => []);
  let at = 0;
  const take = (surface: number, level: number): void => {
    surfaces[surface][level] = data.subarray(at, at + sizes[level]);
    at += sizes[level];
  };
  if (!texture.order) {
    for (const surface of surfaces.keys()) for (const level of sizes.keys()) take(surface, level);
    return surfaces;
  }
  const levels = [...sizes.keys()];
  for (const level of texture.order === 'smallest first' ? levels.reverse() : levels) {
    for (let index = 0; index < surfacesAt(texture, level); index++)
      take(texture.isVolume ? index << level : index, level);
  }
  return surfaces;
}

/** The largest level of each surface, top row first. */
export async function decodeTexture(texture: Texture, data: Uint8Array): Promise<Part<Picture>[]> {
  const { decode } = await texture.format.load();
  return levelsOf(texture, data).map(([largest], index) => {
    const picture = decode(largest, texture.width, texture.height);
    return { asset: texture.bottomUp ? flipped(picture) : picture, name: texture.surfaces[index] || undefined };
  });
}
