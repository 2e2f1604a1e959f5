import { requireChannels } from '../pixels/channels.js';
import { type MaskLayout, maskedFormat, unpackMasked } from '../pixels/masks.js';
import { fitToPalette } from '../pixels/palette.js';
import type { Edit } from './edit.js';
import { type IndexedImage, isOpaque, pixelsOf, toRgba } from './picture.js';

// What the writers of TGA and BMP share.

/**
 * The layout in which to write an edit, and which pixels. A file whose alpha is zero throughout shows as opaque, so an
 * opaque edit leaves it zero, and any other has to write it for every pixel.
 */
export function planPixels(
  edit: Edit,
  layout: MaskLayout,
  stored: Uint8Array,
  name: string,
): [MaskLayout, changed: Uint8Array] {
  requireChannels(maskedFormat(layout, name), edit, edit.warn);
  const all = new Uint8Array(edit.image.width * edit.image.height).fill(1);
  if (!edit.changed || !edit.before) return [layout, all];
  const [red, green, blue, alpha] = layout.masks;
  const firstAlpha = alpha && pixelsOf(unpackMasked(stored, 0, 0, 1, 1, layout))[0] >>> 24;
  const isAlphaUnused = alpha !== 0 && firstAlpha === 0 && isOpaque(toRgba(edit.before));
  if (!isAlphaUnused) return [layout, edit.changed];
  return isOpaque(edit.image) ? [{ ...layout, masks: [red, green, blue, 0] }, edit.changed] : [layout, all];
}

/** Fits an edit to the entries from `first` to `end`, which are those that the file really has. */
export function fitToOwnPalette(
  edit: Edit,
  before: IndexedImage,
  first: number,
  end: number,
): [IndexedImage, Uint32Array] {
  const palette = before.palette.subarray(first, end);
  const original = {
    ...before,
    palette,
    indices: first ? before.indices.map((index) => index - first) : before.indices,
  };
  const fitted = fitToPalette(edit, original, { warn: edit.warn, isOwn: true });
  return [first ? { ...fitted, indices: fitted.indices.map((index) => index + first) } : fitted, palette];
}
