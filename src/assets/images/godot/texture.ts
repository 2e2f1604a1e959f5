import { Cursor, concatBytes, latin1Bytes, latin1Text, record, u32 } from '../../../io/index.js';
import { lackOf } from '../../pixels/channels.js';
import { FORMATS } from '../../pixels/formats.js';
import { fullChain, nextLevel } from '../../pixels/mipmaps.js';
import { checkedTexture, decodeTexture, ONE_SURFACE, type Texture, textureBytes } from '../../pixels/texture.js';
import { wholeLevel, writeTexture } from '../../pixels/write-texture.js';
import { isPng } from '../detect.js';
import type { PictureEdit } from '../edit.js';
import { type Picture, type RgbaImage, toRgba, type Warn } from '../picture.js';
import { type GodotHeader, readHeader } from './header.js';

const Size = record({ size: u32 });
/** What most versions put before an embedded file. */
const TAGS = ['PNG ', 'WEBP'];

function textureOf({ format, width, height, levels, start }: GodotHeader, file: Uint8Array): Texture {
  return checkedTexture({ format, width, height, levels, surfaces: ONE_SURFACE }, file.length - start);
}

function nextFile(cursor: Cursor): { tag: string; embedded: Uint8Array } {
  const bytes = cursor.bytes(cursor.u32('a level'), 'a level');
  const tag = TAGS.find((candidate) => candidate === latin1Text(bytes.subarray(0, 4))) ?? '';
  return { tag, embedded: bytes.subarray(tag.length) };
}

export async function decodeGodot(file: Uint8Array): Promise<Picture> {
  const header = readHeader(file);
  if (!header.hasFiles) return (await decodeTexture(textureOf(header, file), file.subarray(header.start)))[0].asset;
  const { embedded } = nextFile(new Cursor(file, header.start));
  if (isPng(embedded)) return toRgba((await import('../png/decode.js')).decodePng(embedded));
  return (await import('../../pixels/webp.js')).decodeWebp(embedded);
}

export async function encodeGodot(edit: PictureEdit, file: Uint8Array, warn: Warn): Promise<Uint8Array> {
  const header = readHeader(file);
  if (header.hasFiles) return withNewFiles(edit, file, header, warn);
  const old = textureOf(header, file);
  const [texture, data] = await writeTexture(old, file.subarray(header.start), new Map([['', edit]]), {
    warn,
    substitutes: true,
  });
  const levels = edit.changed ? header.levels : texture.levels;
  return concatBytes([
    ...header.rewrite({ ...texture, levels }),
    data,
    file.subarray(header.start + textureBytes(old)),
  ]);
}

/** A WebP is written without loss, even where the old one had some. The engine reads both alike. */
async function withNewFiles(edit: PictureEdit, file: Uint8Array, header: GodotHeader, warn: Warn): Promise<Uint8Array> {
  const { width, height } = edit.image;
  const cursor = new Cursor(file, header.start);
  const { tag, embedded } = nextFile(cursor);
  for (let level = 1; level < header.levels; level++) nextFile(cursor);
  if (!edit.changed) warn(`the size changed from ${header.width}x${header.height} to ${width}x${height}`);
  const format = lackOf(header.format, edit) ? FORMATS.RGBA8 : header.format;
  const kind = format.channels.includes('l') ? 'grey' : undefined;
  const encode = async (image: RgbaImage): Promise<Uint8Array> =>
    isPng(embedded)
      ? (await import('../png/encode.js')).encodePicture({ ...image, kind })
      : (await import('../../pixels/webp.js')).encodeWebp(image);

  const levels =
    header.levels > 1 ? Math.min(edit.changed ? header.levels : Number.POSITIVE_INFINITY, fullChain(width, height)) : 1;
  const parts = header.rewrite({ format, width, height, levels });
  for (let index = 0, level = wholeLevel(edit.image); index < levels; index++) {
    if (index > 0) level = nextLevel(level, false);
    const bytes = await encode(level.image);
    parts.push(Size.encode({ size: tag.length + bytes.length }), latin1Bytes(tag), bytes);
  }
  return concatBytes([...parts, file.subarray(cursor.position)]);
}
