import { sameBytes } from '#platform/bytes';
import { copyOf } from '../../io/index.js';
import type { PictureEdit } from '../images/edit.js';
import {
  type IndexedImage,
  isIndexed,
  makePalette,
  OPAQUE,
  pixelsOf,
  type RgbaImage,
  rgba,
  type Warn,
} from '../images/picture.js';
import { lackOf, refusal } from './channels.js';
import { type PixelFormat, pixelFormat } from './format.js';

export interface PaletteRules {
  warn: Warn;
  /** The palette is the picture's alone, so an indexed PNG may change its entries and fill those that are not in use. */
  isOwn?: boolean;
  /** The palette is in the file, but the game may use another. Only entries edited in place are taken. */
  canRecolour?: boolean;
  /** Entries from here on glow in the dark, so a pixel takes one only for its exact colour. */
  glowsFrom?: number;
  /** Told of each colour that the palette lacks, and how far in RGB the nearest is. It may throw. */
  onMiss?(colour: number, distance: number, at: number): void;
}

/** Three bytes for each colour. `shift` widens those of 6 bits. */
export function rgbPalette(bytes: Uint8Array, shift = 0): Uint32Array {
  const level = (at: number): number => (bytes[at] << shift) & 0xff;
  return makePalette(256, bytes.length / 3, (index) =>
    rgba(level(index * 3), level(index * 3 + 1), level(index * 3 + 2)),
  );
}

export function withTransparent(palette: Uint32Array, index: number): Uint32Array {
  return palette.with(index, palette[index] & ~OPAQUE);
}

const alphaOf = (colour: number): number => colour >>> 24;
const isAllOrNothing = (palette: Uint32Array): boolean => palette.every((colour) => alphaOf(colour) % 255 === 0);

/** One byte a pixel. */
export function palettedFormat(palette: Uint32Array, glowsFrom?: number): PixelFormat {
  const hasAlpha = palette.some((colour) => alphaOf(colour) < 255);
  const format = pixelFormat('its palette', 1, hasAlpha ? 'rgba' : 'rgb', async () => ({
    decode: (bytes, width, height) => {
      const indices = copyOf(bytes.subarray(0, width * height));
      return {
        width,
        height,
        palette,
        indices: palette.length < 256 ? indices.map((index) => index % palette.length) : indices,
      };
    },
    encode({ image, changed }, target) {
      const nearest = nearestIn(palette, glowsFrom);
      const pixels = pixelsOf(image);
      for (let at = 0; at < pixels.length; at++) if (changed[at]) target[at] = nearest(pixels[at] >>> 0);
    },
  }));
  return { ...format, palette, isCutOut: hasAlpha && isAllOrNothing(palette) };
}

/** The picture with a palette of its own colours, unless it has more than 256. */
export function withOwnPalette(image: RgbaImage): IndexedImage | undefined {
  const pixels = pixelsOf(image);
  const indices = new Uint8Array(pixels.length);
  const found = new Map<number, number>();
  for (let at = 0; at < pixels.length; at++) {
    const index = found.get(pixels[at]) ?? found.size;
    if (index > 255) return undefined;
    found.set(pixels[at], index);
    indices[at] = index;
  }
  return { width: image.width, height: image.height, indices, palette: Uint32Array.from(found.keys()) };
}

/**
 * Expresses an edit in the original's palette. Games often share one palette among pictures and give indices a
 * meaning, so no entry in use is moved, and an untouched pixel keeps its index even where two entries look alike.
 */
export function fitToPalette(edit: PictureEdit, original: IndexedImage, rules: PaletteRules): IndexedImage {
  const { saved, image, changed } = edit;
  const { width, height } = image;
  const inOrder = isIndexed(saved) && sharesOrder(saved.palette, original);
  let recoloured =
    isIndexed(saved) && (rules.canRecolour || rules.isOwn) ? editedPalette(saved, original, inOrder) : undefined;
  if (isIndexed(saved) && rules.isOwn) recoloured = withNewColours(saved, recoloured ?? original.palette) ?? recoloured;
  if (recoloured) rules.warn('the palette was changed; a game that uses a shared palette will not show that');
  const palette = recoloured ?? original.palette;
  const lack = lackOf(palettedFormat(palette), edit);
  if (lack) throw refusal(lack, 'its palette');
  const savedIndices = inOrder ? saved.indices : undefined;

  const pixels = pixelsOf(image);
  const indices = new Uint8Array(pixels.length);
  const nearest = nearestIn(palette, rules.glowsFrom);
  let approximated = 0;
  for (let at = 0; at < pixels.length; at++) {
    const colour = pixels[at] >>> 0;
    if (savedIndices && palette[savedIndices[at]] === colour) indices[at] = savedIndices[at];
    else if (changed && palette[original.indices[at]] === colour) indices[at] = original.indices[at];
    else {
      indices[at] = nearest(colour);
      const miss = squaredDistance(palette[indices[at]], colour);
      if (miss === 0) continue;
      approximated++;
      rules.onMiss?.(colour, Math.sqrt(miss), at);
    }
  }
  if (approximated > 0) rules.warn(`${approximated} pixels were not in the palette and took its nearest colours`);
  return { width, height, indices, palette };
}

/** Whether the colours that the original uses are still in their places, unlike in a palette that an editor rebuilt. */
function sharesOrder(saved: Uint32Array, { indices, palette }: IndexedImage): boolean {
  const used = [...new Set(indices)];
  const altered = used.filter((index) => saved[index] !== palette[index]);
  return altered.length * 2 < used.length && !altered.some((index) => palette.includes(saved[index]));
}

/** The palette, where the user has edited its entries in place. */
function editedPalette(saved: IndexedImage, original: IndexedImage, inOrder: boolean): Uint32Array | undefined {
  const used = new Set(saved.indices);
  const keepsIndices = saved.width === original.width && sameBytes(saved.indices, original.indices);
  const addsColours = inOrder && [...used].some((index) => !original.palette.includes(saved.palette[index]));
  if (!keepsIndices && !addsColours) return undefined;
  // A transparent entry may be so by its place alone, and stays as it is.
  return original.palette.map((colour, index) =>
    used.has(index) && alphaOf(colour) > 0 ? saved.palette[index] : colour,
  );
}

/** The palette with the PNG's new colours in the entries that it no longer uses, if there are enough of those. */
function withNewColours(saved: IndexedImage, palette: Uint32Array): Uint32Array | undefined {
  const wanted = new Set([...new Set(saved.indices)].map((index) => saved.palette[index]).filter(alphaOf));
  const added = [...wanted].filter((colour) => !palette.includes(colour));
  const free = [...palette.keys()].filter(
    (index) => alphaOf(palette[index]) > 0 && (!wanted.has(palette[index]) || palette.indexOf(palette[index]) < index),
  );
  if (added.length === 0 || added.length > free.length) return undefined;
  const result = palette.slice();
  for (const colour of added) result[free.pop() as number] = colour;
  return result;
}

/** Colour counts as far as both are seen. */
function squaredDistance(one: number, other: number): number {
  const red = (one & 0xff) - (other & 0xff);
  const green = ((one >> 8) & 0xff) - ((other >> 8) & 0xff);
  const blue = ((one >> 16) & 0xff) - ((other >> 16) & 0xff);
  const alpha = alphaOf(one) - alphaOf(other);
  return ((red * red + green * green + blue * blue) * Math.min(alphaOf(one), alphaOf(other))) / 255 + 4 * alpha * alpha;
}

function nearestIn(palette: Uint32Array, glowsFrom: number = palette.length): (colour: number) => number {
  const known = new Map<number, number>();
  for (let index = palette.length - 1; index >= 0; index--) known.set(palette[index], index);
  const candidates = [...palette.keys()].filter((index) => index < glowsFrom || alphaOf(palette[index]) === 0);
  const isCutOut = isAllOrNothing(palette);
  return (colour) => {
    let best = known.get(colour);
    if (best !== undefined) return best;
    const wanted = !isCutOut ? colour : alphaOf(colour) < 128 ? 0 : colour | OPAQUE;
    let least = Number.POSITIVE_INFINITY;
    best = 0;
    for (const index of candidates) {
      const distance = squaredDistance(palette[index], wanted);
      if (distance >= least) continue;
      least = distance;
      best = index;
    }
    known.set(colour, best);
    return best;
  };
}

/** Tells a file's writer of each entry that an edit changed, as red, green, blue and alpha. */
export function eachChangedColour(
  before: Uint32Array,
  after: Uint32Array,
  write: (index: number, colour: Uint8Array) => void,
): void {
  for (const [index, colour] of after.entries()) {
    if (colour !== before[index]) write(index, new Uint8Array(Uint32Array.of(colour).buffer));
  }
}
