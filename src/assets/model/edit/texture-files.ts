import { GrafsError, messageOf } from '../../../io/index.js';
import type { Converter, EditContext } from '../../converter.js';
import { importAsset } from '../../exchange.js';
import { bmp, dds, decodeImage, encodePng, type RgbaImage, tga } from '../../images/index.js';
import { blankImage, isOpaque } from '../../images/picture.js';
import { storesZ, toCryNormal, toGltfNormals } from '../gltf/normal-maps.js';
import { JPEG, type MapRole } from '../gltf/textures.js';
import { ImageUtils } from '../gltf/transform.js';
import { refusal } from './rules.js';

/** Far Cry's graphics cards take no more. */
const LARGEST_SIDE = 4096;
const MOST_JPEG_MEGAPIXELS = 68;

export interface EmbeddedPicture {
  /** PNG or JPEG. */
  image: Uint8Array;
  role: MapRole;
  /** Whether the material shows the picture's alpha. */
  hasAlpha: boolean;
}

/** A texture's file with the edit in it, or `original` itself if the pixels are the same. */
export async function editedTextureFile(
  { image, role, hasAlpha }: EmbeddedPicture,
  original: Uint8Array,
  context: EditContext,
): Promise<Uint8Array> {
  const [edited, before] = [await decodeEmbedded(image), await decodeEmbedded(original, context.path)];
  const isSameSize = edited.width === before.width && edited.height === before.height;
  const picture = isSameSize ? edited : withPowerOfTwoSides(edited);
  if (role === 'normal') toStoredNormals(picture, before, isSameSize);
  // Where alpha means gloss, an editor sees no use for it and may leave it out.
  if (isSameSize && (role === 'normal' || (!hasAlpha && isOpaque(picture)))) {
    for (let at = 3; at < picture.data.length; at += 4) picture.data[at] = before.data[at];
  }
  if (isSameSize && picture.data.every((value, at) => value === before.data[at])) return original;
  const facts = { path: context.path, size: original.length };
  const converter = [dds, tga, bmp].find(({ detect }) => detect(original, facts));
  if (converter) return encodeAs(converter, picture, original, context);
  if (ImageUtils.getMimeType(original) !== JPEG) return encodePng(picture);
  if (ImageUtils.getMimeType(image) === JPEG) return image;
  throw refusal('the texture is a JPEG, and its edit is not', 'Save the picture as JPEG, or give it a new name.');
}

export async function newTextureFile(
  { image, role, hasAlpha }: EmbeddedPicture,
  context: EditContext,
): Promise<Uint8Array> {
  const picture = withPowerOfTwoSides(await decodeEmbedded(image));
  if (role === 'normal') toStoredNormals(picture, undefined, false);
  if (role === 'normal' || !hasAlpha) for (let at = 3; at < picture.data.length; at += 4) picture.data[at] = 255;
  return encodeAs(dds, picture, undefined, context);
}

async function encodeAs(
  converter: Converter,
  picture: RgbaImage,
  original: Uint8Array | undefined,
  context: EditContext,
): Promise<Uint8Array> {
  const file = { name: '', part: '', extension: '.png', bytes: await encodePng(picture) };
  return importAsset(converter, original, [file], context);
}

async function decodeEmbedded(bytes: Uint8Array, name = ''): Promise<RgbaImage> {
  if (ImageUtils.getMimeType(bytes) !== JPEG) return decodeImage(bytes, name);
  const { decode } = (await import('jpeg-js')).default;
  try {
    return decode(bytes, { useTArray: true, maxResolutionInMP: MOST_JPEG_MEGAPIXELS, maxMemoryUsageInMB: 2048 });
  } catch (cause) {
    throw new GrafsError('damaged', `the JPEG cannot be read: ${messageOf(cause)}`, { cause });
  }
}

/** Exporting works Z out afresh, so pixels that were not edited are taken from the file. */
function toStoredNormals({ data }: RgbaImage, before: RgbaImage | undefined, isSameSize: boolean): void {
  const hasZ = !before || storesZ(before.data);
  const exported = isSameSize ? before?.data.slice() : undefined;
  if (exported) toGltfNormals(exported);
  for (let at = 0; at < data.length; at += 4) {
    const isKept = exported && data[at] === exported[at] && data[at + 1] === exported[at + 1];
    const pixel = isKept
      ? (before as RgbaImage).data.subarray(at, at + 3)
      : toCryNormal(data.subarray(at, at + 3), hasZ);
    data[at + 2] = 0;
    data.set(pixel, at);
  }
}

/** The engine needs such sides for mipmaps and tiling. UVs are fractions, so they still fit. */
function withPowerOfTwoSides(image: RgbaImage): RgbaImage {
  const [width, height] = [image.width, image.height].map((side) =>
    Math.min(Math.max(2 ** Math.round(Math.log2(side)), 4), LARGEST_SIDE),
  );
  if (width === image.width && height === image.height) return image;
  const resized = blankImage(width, height);
  const span = (at: number, from: number, to: number): [low: number, high: number, share: number] => {
    const centre = Math.max(((at + 0.5) * from) / to - 0.5, 0);
    return [Math.floor(centre), Math.min(Math.floor(centre) + 1, from - 1), centre % 1];
  };
  for (let y = 0, at = 0; y < height; y++) {
    const [top, bottom, down] = span(y, image.height, height);
    for (let x = 0; x < width; x++) {
      const [left, right, across] = span(x, image.width, width);
      for (let channel = 0; channel < 4; channel++) {
        const along = (row: number): number =>
          image.data[(row * image.width + left) * 4 + channel] * (1 - across) +
          image.data[(row * image.width + right) * 4 + channel] * across;
        resized.data[at++] = Math.round(along(top) * (1 - down) + along(bottom) * down);
      }
    }
  }
  return resized;
}
