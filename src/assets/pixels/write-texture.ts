import { allocate, copyOf, GrafsError } from '../../io/index.js';
import { hasPowerOfTwoSides, type PictureEdit } from '../images/edit.js';
import { flipRows, isIndexed, type RgbaImage, toRgba, type Warn } from '../images/picture.js';
import { lackOf, refusal, warnOfLosses } from './channels.js';
import type { Level, PixelFormat } from './format.js';
import { FORMATS } from './formats.js';
import { fullChain, nextLevel } from './mipmaps.js';
import { fitToPalette, palettedFormat } from './palette.js';
import { decodeTexture, levelsOf, type Texture, textureBytes } from './texture.js';

export type Edits = ReadonlyMap<string, PictureEdit>;

export interface WriteOptions {
  warn: Warn;
  /** The engine reads the format from the file, so another may be written where the texture's own will not do. */
  substitutes?: boolean;
}

/**
 * A texture's pixels after some of its surfaces were edited. With the size and format unchanged, only the blocks that
 * hold a change are written, in each level. The caller puts what changed in the texture into its header.
 */
export async function writeTexture(
  old: Texture,
  oldData: Uint8Array,
  edits: Edits,
  options: WriteOptions,
): Promise<[Texture, Uint8Array]> {
  const shape = resized(old, edits, options.warn);
  const texture = { ...shape, format: await formatFor(shape, shape !== old, edits, options) };
  const isRebuilt = texture.format !== old.format || texture.width !== old.width || texture.height !== old.height;
  // Unused bits are set, for readers that take them for alpha.
  const data = isRebuilt
    ? allocate(textureBytes(texture), 'the texture').fill(0xff)
    : copyOf(oldData.subarray(0, textureBytes(old)));
  const kept = isRebuilt && edits.size < old.surfaces.length ? await decodeTexture(old, oldData) : [];
  for (const [index, levels] of levelsOf(texture, data).entries()) {
    const edit = edits.get(texture.surfaces[index]);
    if (!edit && !isRebuilt) continue;
    let image = edit?.image ?? toRgba(kept[index].asset);
    let changed = (isRebuilt ? undefined : edit?.changed) ?? new Uint8Array(image.width * image.height).fill(1);
    let indices: Uint8Array | undefined;
    if (edit?.before && isIndexed(edit.before)) {
      const fitted = fitToPalette(edit, edit.before, { isOwn: old.surfaces.length === 1, warn: options.warn });
      // The smaller levels may use entries that have just changed.
      if (fitted.palette !== edit.before.palette) changed = wholeLevel(image).changed;
      [image, indices, texture.format] = [toRgba(fitted), fitted.indices, palettedFormat(fitted.palette)];
    }
    if (texture.bottomUp) {
      image = { ...image, data: flipRows(copyOf(image.data), image.height) };
      changed = flipRows(copyOf(changed), image.height);
    }
    await encodeLevels(texture.format, { image, changed }, levels);
    if (indices) levels[0].set(texture.bottomUp ? flipRows(indices, image.height) : indices);
  }
  return [texture, data];
}

/** Writes a level and the smaller ones that follow from it. */
export async function encodeLevels(format: PixelFormat, largest: Level, targets: Uint8Array[]): Promise<void> {
  const { encode } = await format.load();
  let level = largest;
  for (const [index, target] of targets.entries()) {
    if (index > 0) level = nextLevel(level, format.isCutOut === true);
    encode?.(level, target);
  }
}

export function wholeLevel(image: RgbaImage): Level {
  return { image, changed: new Uint8Array(image.width * image.height).fill(1) };
}

function resized(old: Texture, edits: Edits, warn: Warn): Texture {
  const images = [...edits.values()].map(({ image }) => image);
  const { width, height } = images.find((image) => image.width !== old.width || image.height !== old.height) ?? old;
  if (width === old.width && height === old.height) return old;
  if (images.filter((image) => image.width === width && image.height === height).length < old.surfaces.length) {
    const reason = `the texture's ${old.surfaces.length} pictures must be of one size`;
    throw new GrafsError('refused', reason, { hint: `Keep ${old.width}x${old.height}, or resize them all alike.` });
  }
  if (old.isCube && width !== height) {
    throw new GrafsError('refused', `a cube map's faces must be square, not ${width}x${height}`);
  }
  warn(`the size changed from ${old.width}x${old.height} to ${width}x${height}`);
  return { ...old, width, height, levels: old.levels > 1 ? fullChain(width, height) : 1 };
}

async function formatFor(
  texture: Texture,
  isResized: boolean,
  edits: Edits,
  { warn, substitutes }: WriteOptions,
): Promise<PixelFormat> {
  const { format: own, width, height, levels } = texture;
  const lack = [...edits.values()].map((edit) => lackOf(own, edit)).find(Boolean);
  const hasEncoder = (await own.load()).encode !== undefined;
  if (!substitutes && lack) throw refusal(lack, own.name);
  if (!substitutes && !hasEncoder) {
    throw new GrafsError('refused', `grafs cannot write ${own.name}`, {
      hint: 'Extract without --convert, and edit the file in a texture tool.',
    });
  }
  // Graphics cards take whole blocks, and some engines want that of every level that is large enough.
  const hasWholeBlocks = levels > 1 ? hasPowerOfTwoSides(texture) : width % 4 === 0 && height % 4 === 0;
  const isMisfit = substitutes && isResized && own.blockWidth > 1 && !hasWholeBlocks;
  if (hasEncoder && !lack && !isMisfit) {
    for (const edit of edits.values()) warnOfLosses(own, edit, warn);
    return own;
  }
  const format = isMisfit ? FORMATS.RGBA8 : substituteFor(own);
  const reason = hasEncoder
    ? `${own.name} ${lack ?? `does not suit ${width}x${height}`}`
    : `grafs cannot write ${own.name}`;
  warn(`${reason}, so the texture is now ${format.name}`);
  return format;
}

/** The nearest format that we write, and that holds every channel. */
function substituteFor({ name }: PixelFormat): PixelFormat {
  if (name === FORMATS.DXT1.name) return FORMATS.DXT5;
  return name === FORMATS.ETC2_RGB.name ? FORMATS.ETC2_RGBA : FORMATS.RGBA8;
}
