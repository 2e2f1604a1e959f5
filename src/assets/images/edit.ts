import { sameBytes } from '#platform/bytes';
import { baseName, GrafsError } from '../../io/index.js';
import type { AssetContext } from '../converter.js';
import { isOpaque, OPAQUE, type Picture, pixelsOf, type RgbaImage, toRgba, type Warn } from './picture.js';

export interface Original {
  bytes: Uint8Array;
  picture: Picture;
}

/** A picture on its way back into a game's format. */
export interface PictureEdit {
  /** The PNG as it was saved, with its palette if it has one. */
  saved: Picture;
  image: RgbaImage;
  /** The picture as it was exported. */
  before?: Picture;
  /** 1 for each pixel that differs from the original's. Missing where there is none of the same size. */
  changed?: Uint8Array;
}

/** The same, for a format whose file is one picture. */
export interface Edit extends PictureEdit {
  original?: Original;
  warn: Warn;
  /** The new file's name, if it is known. */
  name: string;
}

/** Gathers what the writer of a file of one picture needs. */
export function editOf(
  edits: ReadonlyMap<string, PictureEdit>,
  bytes: Uint8Array | undefined,
  { warn, path }: AssetContext,
): Edit {
  const edit = edits.get('') as PictureEdit;
  return { ...edit, original: bytes && edit.before && { bytes, picture: edit.before }, warn, name: baseName(path) };
}

/** Compares a saved picture with the one that was exported. It gives nothing if they look the same. */
export function pictureEdit(saved: Picture, original: Picture | undefined, warn: Warn): PictureEdit | undefined {
  const image = toRgba(saved);
  if (original?.width !== image.width || original.height !== image.height) return { saved, image, before: original };
  const before = toRgba(original);
  const [oldPixels, newPixels] = [pixelsOf(before), pixelsOf(image)];
  restoreHiddenColours(oldPixels, newPixels);
  const hasMoved = original.origin && saved.origin && original.origin.join() !== saved.origin.join();
  if (!hasMoved && sameBytes(before.data, image.data)) return undefined;
  if (isOpaque(image) && !isOpaque(before)) warn('the original has an alpha channel, but the PNG is fully opaque');
  const changed = new Uint8Array(newPixels.length).map((_, at) => (newPixels[at] === oldPixels[at] ? 0 : 1));
  return { saved, image, before: original, changed };
}

/**
 * Many editors save every fully transparent pixel as black, or as white. Games do show those colours, where alpha
 * means gloss and at filtered edges, so they are taken from the original.
 */
function restoreHiddenColours(before: Int32Array, after: Int32Array): void {
  const isHidden = (pixel: number): boolean => pixel >>> 24 === 0;
  const blank = after.find(isHidden);
  if (blank !== 0 && blank !== ~OPAQUE) return;
  if (after.some((pixel) => isHidden(pixel) && pixel !== blank)) return;
  for (let at = 0; at < after.length; at++) if (after[at] === blank && isHidden(before[at])) after[at] = before[at];
}

/** For a format without alpha. An edit is refused, since the game would show what the user had erased. */
export function dropTransparency({ image, original, warn }: Edit, format: string): void {
  if (isOpaque(image)) return;
  const reason = `the PNG has transparent pixels, which ${format} cannot store`;
  if (original) throw new GrafsError('refused', reason, { hint: 'Flatten the picture and save it again.' });
  warn(`${reason}; they were made opaque`);
  const pixels = pixelsOf(image);
  for (let at = 0; at < pixels.length; at++) pixels[at] |= OPAQUE;
}

/** For a format that takes any size, though the game may not. */
export function noteResize({ image, original, changed, warn }: Edit): void {
  if (!original || changed) return;
  warn(`the size changed from ${original.picture.width}x${original.picture.height} to ${image.width}x${image.height}`);
}

/** Refuses a new size that breaks an engine's `rule`, unless the user says that the target takes it. */
export function requireSize(
  { image, changed }: PictureEdit,
  isAllowed: boolean,
  rule: string,
  { options }: AssetContext,
): void {
  if (changed || isAllowed || options.force) return;
  const hint = 'Resize the PNG, or use --force if your engine takes this size.';
  throw new GrafsError('refused', `the PNG is ${image.width}x${image.height}, but ${rule}`, { hint });
}

export function hasPowerOfTwoSides({ width, height }: Pick<RgbaImage, 'width' | 'height'>): boolean {
  return (width & (width - 1)) === 0 && (height & (height - 1)) === 0;
}
