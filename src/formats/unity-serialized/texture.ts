import type { Source } from '../../io/index.js';
import { Fields } from './fields.js';
import { textureTrees } from './layouts.js';
import type { TypeNode } from './type-tree.js';

/** What a Texture2D's or Cubemap's bytes do not say of themselves. */
export interface TextureHint {
  tree?: TypeNode;
  littleEndian: boolean;
  era: number;
  platform: number;
  isCube: boolean;
}

export const PIXELS = 'image data';
/** New values that leave a texture with no pixels in another file. */
export const NOT_STREAMED = {
  'm_StreamData.offset': 0,
  'm_StreamData.size': 0,
  'm_StreamData.path': new Uint8Array(0),
};

/** Without a tree, the layout is the one that accounts for every byte and puts sense in the count and dimension. */
export function textureFields(object: Source, { tree, littleEndian, era, isCube }: TextureHint): Fields | undefined {
  if (tree) {
    const fields = Fields.fitting(object, tree, littleEndian);
    return fields?.has(PIXELS) ? fields : undefined;
  }
  for (const layout of textureTrees(era, isCube)) {
    const fields = Fields.fitting(object, layout, littleEndian);
    if (fields?.end !== object.size || fields.number('m_ImageCount') > 6) continue;
    if (isCube || fields.number('m_TextureDimension') === 2) return fields;
  }
  return undefined;
}

/** The file that holds a texture's pixels, and where, unless the object holds them itself. */
export function streamOf(fields: Fields): { name: string; offset: number; size: number } | undefined {
  const { start, end } = fields.content(PIXELS);
  if (end > start || !['path', 'offset', 'size'].every((field) => fields.has(`m_StreamData.${field}`)))
    return undefined;
  const size = fields.number('m_StreamData.size');
  return size > 0
    ? { name: fields.text('m_StreamData.path'), offset: fields.number('m_StreamData.offset'), size }
    : undefined;
}
