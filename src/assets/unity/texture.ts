import type { Fields } from '../../formats/unity-serialized/fields.js';
import {
  NOT_STREAMED,
  PIXELS,
  streamOf,
  type TextureHint,
  textureFields,
} from '../../formats/unity-serialized/texture.js';
import { baseName, Cursor, concatBytes, GrafsError, toSource } from '../../io/index.js';
import { type AssetFacts, defineConverter } from '../converter.js';
import { damaged, unsupported } from '../images/picture.js';
import { FORMATS } from '../pixels/formats.js';
import { fullChain } from '../pixels/mipmaps.js';
import {
  CUBE_FACES,
  checkedTexture,
  decodeTexture,
  ONE_SURFACE,
  type Texture,
  textureBytes,
} from '../pixels/texture.js';
import { writeTexture } from '../pixels/write-texture.js';
import { untile } from './switch.js';
import { CRUNCHED, TEXTURE_FORMATS } from './texture-formats.js';

const EXTENSION = /\.(texture2d|cubemap)$/i;
const Platform = { xbox360: 11, switch: 38 };

interface UnityTexture {
  fields: Fields;
  texture: Texture;
  data: Uint8Array;
  /** Of the format that `data` is in. */
  formatNumber: number;
  packing?: 'Crunch' | 'tiles';
}

/** An object that was extracted and is converted on its own has no hint, and takes the usual byte order. */
function hintOf({ hint, path }: AssetFacts): TextureHint {
  if (hint?.type === 'unity-texture') return hint.data as TextureHint;
  return { littleEndian: true, era: 0, platform: 0, isCube: /\.cubemap$/i.test(path) };
}

/** How many tiles the Switch stacks, or 1 where the texture is in rows. */
function stackOf(fields: Fields, { platform }: TextureHint): number {
  const blob =
    platform === Platform.switch && fields.has('m_PlatformBlob') ? fields.bytes('m_PlatformBlob') : undefined;
  return blob && blob.length >= 12 ? 2 ** Math.min(new Cursor(blob, 8).u32(), 5) : 1;
}

/** Gives nothing for a texture without pixels, such as the one that a font fills as the game runs. */
async function readTexture(
  object: Uint8Array,
  facts: AssetFacts,
  isForEditing: boolean,
): Promise<UnityTexture | undefined> {
  const hint = hintOf(facts);
  const fields = textureFields(toSource(object, ''), hint);
  if (!fields) throw unsupported('a texture whose fields match no known version of Unity');
  const stream = streamOf(fields);
  if (stream) {
    const hint = 'Keep that file beside this one, under that name.';
    throw new GrafsError('not-found', `its pixels are in ${baseName(stream.name)}, which is missing or cut off`, {
      hint,
    });
  }
  const [width, height, stored] = ['m_Width', 'm_Height', 'm_TextureFormat'].map((name) => fields.number(name));
  let data = fields.bytes(PIXELS);
  if (width * height === 0 || data.length === 0) return undefined;
  const formatNumber = CRUNCHED[stored] ?? stored;
  const format = TEXTURE_FORMATS.get(formatNumber);
  if (!format || hint.platform === Platform.xbox360)
    throw unsupported(`Unity's texture format ${stored} on platform ${hint.platform}`);
  const levels = fields.has('m_MipCount')
    ? fields.number('m_MipCount')
    : fields.number('m_MipMap')
      ? fullChain(width, height)
      : 1;
  const { isCube } = hint;
  // A cube map's faces are stored as the graphics card takes them, top row first.
  let texture: Texture = {
    format,
    width,
    height,
    levels,
    surfaces: isCube ? CUBE_FACES : ONE_SURFACE,
    isCube,
    bottomUp: !isCube,
  };
  let packing: UnityTexture['packing'];
  const stack = stackOf(fields, hint);
  if (CRUNCHED[stored]) {
    // These fields came with Unity 2017.3, as its own dialect of Crunch did.
    const isNewDialect = fields.has('m_ForcedFallbackFormat') || fields.has('m_IsAlphaChannelOptional');
    const [unpacked, blocks] = (await import('../pixels/crunch/index.js')).uncrunch(
      data,
      isNewDialect,
      isForEditing ? levels || 1 : 1,
    );
    if (unpacked.format.name !== format.name || unpacked.width !== width || unpacked.height !== height)
      throw damaged('its Crunch data is of another texture');
    [texture, data, packing] = [{ ...texture, levels: unpacked.levels }, blocks, 'Crunch'];
  } else if (stack > 1) {
    if (isCube) throw unsupported("a cube map in the Switch's tiles");
    texture = { ...texture, levels: 1, format: format === FORMATS.RGB8 ? FORMATS.RGBX8 : format };
    [data, packing] = [untile(texture, data, stack), 'tiles'];
  }
  return { fields, texture: checkedTexture(texture, data.length), data, formatNumber, packing };
}

export const unityTexture = defineConverter({
  id: 'unity-texture',
  title: 'Unity Texture2D and Cubemap',
  kind: 'picture',
  games: ['Games made with Unity 5 and later'],
  extensions: ['.texture2d', '.cubemap'],
  detect: (_head, { hint, path }) => hint?.type === 'unity-texture' || EXTENSION.test(path),
  async decode(object, context) {
    const read = await readTexture(object, context, false);
    return read ? decodeTexture(read.texture, read.data) : [];
  },
  async encode(edits, original, context) {
    const { warn } = context;
    const old = (await readTexture(original as Uint8Array, context, true)) as UnityTexture;
    if (old.packing === 'tiles') throw new GrafsError('refused', "grafs cannot write textures in the Switch's tiles");
    const [texture, data] = await writeTexture(old.texture, old.data, edits, { warn, substitutes: true });
    const { format, width, height, levels, surfaces } = texture;
    if (old.packing === 'Crunch') warn(`grafs cannot write Crunch, so the texture is now plain ${format.name}`);
    const isResized = width !== old.texture.width || height !== old.texture.height;
    if (isResized) warn('sprites that are cut from this texture keep their old rectangles');
    const isSameShape = !isResized && !old.packing && format === old.texture.format;
    if (isSameShape) return old.fields.with({ [PIXELS]: concatBytes([data, old.data.subarray(data.length)]) }).read();
    const substitute = [...TEXTURE_FORMATS].find(([, candidate]) => candidate === format);
    return old.fields
      .with({
        m_Width: width,
        m_Height: height,
        m_CompleteImageSize: textureBytes(texture) / surfaces.length,
        m_TextureFormat: substitute?.[0] ?? old.formatNumber,
        m_MipCount: levels,
        [PIXELS]: data,
        ...NOT_STREAMED,
      })
      .read();
  },
});
