import {
  bytes,
  Cursor,
  concatBytes,
  i32,
  latin1Text,
  type RowOf,
  record,
  u8,
  u16,
  u32,
  viewOf,
} from '../../io/index.js';
import { defineConverter, type EditContext } from '../converter.js';
import { levelBytes, type PixelFormat } from '../pixels/format.js';
import { FORMATS, wide } from '../pixels/formats.js';
import { maskedFormat } from '../pixels/masks.js';
import { scaled } from '../pixels/mipmaps.js';
import { checkedTexture, decodeTexture, surfaceNames, type Texture, textureBytes } from '../pixels/texture.js';
import { type Edits, encodeLevels, wholeLevel, writeTexture } from '../pixels/write-texture.js';
import { hasPowerOfTwoSides, requireSize } from './edit.js';
import { checkSize, need, OPAQUE, pixelsOf, rgba, toRgba, unsupported } from './picture.js';

/** After the Header: from 7.2 a depth, and from 7.3 a list of resources. The pixels go from the smallest level up. */
const Header = record({
  signature: bytes(4),
  major: u32,
  minor: u32,
  headerBytes: u32,
  width: u16,
  height: u16,
  flags: u32,
  frames: u16,
  firstFrame: u16,
  shading: bytes(24),
  format: i32,
  levels: u8,
  thumbnailFormat: i32,
  thumbnailWidth: u8,
  thumbnailHeight: u8,
});
const Resource = record({ tag: u32, offset: u32 });
const RESOURCE_COUNT_OFFSET = 68;
const RESOURCES_OFFSET = 80;
const Tag = { thumbnail: 0x01, pixels: 0x30, holdsValue: 0x02000000 };
const CUBE_MAP = 0x4000;
/** Before 7.5 a cube map may end with a sphere map, for hardware that had no cube maps. */
const FACES = ['rt', 'lf', 'bk', 'ft', 'up', 'dn', 'sphere'];
const PURE_BLUE = rgba(0, 0, 255);

/** Pure blue stands for a transparent pixel. */
function bluescreen(format: PixelFormat): PixelFormat {
  const load: PixelFormat['load'] = async () => {
    const { decode, encode } = await format.load();
    return {
      decode(data, width, height) {
        const image = toRgba(decode(data, width, height));
        const pixels = pixelsOf(image);
        for (let at = 0; at < pixels.length; at++) if (pixels[at] === PURE_BLUE) pixels[at] = 0;
        return image;
      },
      encode({ image, changed }, target) {
        const keyed = pixelsOf(image).map((pixel) => {
          if (pixel >>> 24 < 128) return PURE_BLUE;
          return (pixel | OPAQUE) === PURE_BLUE ? rgba(0, 0, 254) : pixel;
        });
        encode?.({ image: { ...image, data: new Uint8Array(keyed.buffer) }, changed }, target);
      },
    };
  };
  return { ...format, name: `bluescreen ${format.name}`, channels: 'rgba', isCutOut: true, load };
}

const PIXEL_FORMATS: Record<number, PixelFormat | undefined> = {
  0: FORMATS.RGBA8,
  1: FORMATS.ABGR8,
  2: FORMATS.RGB8,
  3: FORMATS.BGR8,
  4: FORMATS.BGR565,
  5: FORMATS.L8,
  6: FORMATS.LA8,
  8: FORMATS.A8,
  9: bluescreen(FORMATS.RGB8),
  10: bluescreen(FORMATS.BGR8),
  // The files that exist come from VTFLib, whose ARGB8888 is really green, blue, alpha, red.
  11: maskedFormat({ bytes: 4, masks: [0xff000000, 0xff, 0xff00, 0xff0000] }, 'ARGB8888'),
  12: FORMATS.BGRA8,
  13: FORMATS.DXT1,
  14: FORMATS.DXT3,
  15: FORMATS.DXT5,
  16: FORMATS.BGRX8,
  17: FORMATS.RGB565,
  18: FORMATS.XRGB1555,
  19: FORMATS.ARGB4444,
  20: FORMATS.DXT1,
  21: FORMATS.ARGB1555,
  22: FORMATS.RG8,
  23: FORMATS.RGBA8,
  24: wide('rgba', 'half'),
  25: wide('rgba', 'short'),
  26: FORMATS.RGBA8,
  27: wide('l', 'float'),
  28: wide('rgb', 'float'),
  29: wide('rgba', 'float'),
  // ATI2N and ATI1N have other numbers from Alien Swarm on.
  34: FORMATS.BC5,
  35: FORMATS.BC4,
  37: FORMATS.BC5,
  38: FORMATS.BC4,
};

interface VtfFile {
  header: RowOf<typeof Header>;
  texture: Texture;
  start: number;
  thumbnail?: { format: PixelFormat; start: number; size: number };
  resources: RowOf<typeof Resource>[];
}

function readVtf(file: Uint8Array): VtfFile {
  const cursor = new Cursor(file);
  const header = cursor.record(Header, 'the header');
  const { major, minor, width, height, levels, thumbnailWidth, thumbnailHeight } = header;
  if (major !== 7 || minor > 5) throw unsupported(`VTF ${major}.${minor}`);
  const format = PIXEL_FORMATS[header.format];
  if (!format) throw unsupported(`a VTF with pixel format ${header.format}`);
  checkSize(width, height);
  const depth = minor >= 2 ? cursor.u16('the header') : 1;
  const count = minor >= 3 ? new Cursor(file, RESOURCE_COUNT_OFFSET).u32('the header') : 0;
  const resources = count
    ? new Cursor(file, RESOURCES_OFFSET).table(Resource, count, 'the list of resources', (row) => row)
    : [];
  const offsetOf = (wanted: number): number | undefined => resources.find(({ tag }) => tag === wanted)?.offset;

  const small = thumbnailWidth && thumbnailHeight ? PIXEL_FORMATS[header.thumbnailFormat] : undefined;
  const smallStart = minor >= 3 ? offsetOf(Tag.thumbnail) : header.headerBytes;
  const thumbnail =
    small && smallStart
      ? { format: small, start: smallStart, size: levelBytes(small, thumbnailWidth, thumbnailHeight) }
      : undefined;
  const start = offsetOf(Tag.pixels) ?? header.headerBytes + (thumbnail?.size ?? 0);
  need(file, start, 'the header');

  const isCube = Boolean(header.flags & CUBE_MAP);
  if (depth > 1 && (isCube || header.frames > 1)) throw unsupported('a VTF of several volumes');
  const withFaces = (faces: number): Texture => {
    const surfaces = surfaceNames(header.frames, FACES.slice(0, faces), depth);
    return {
      format,
      width,
      height,
      levels: levels || 1,
      surfaces,
      isCube,
      isVolume: depth > 1,
      order: 'smallest first',
    };
  };
  // The header does not always say whether the sphere map is there, but the size does.
  const hasSphere = isCube && minor < 5 && textureBytes(withFaces(7)) <= file.length - start;
  const texture = checkedTexture(withFaces(hasSphere ? 7 : isCube ? 6 : 0), file.length - start);
  return { header, texture, start, thumbnail, resources };
}

async function encodeVtf(edits: Edits, original: Uint8Array, context: EditContext): Promise<Uint8Array> {
  const { header, texture: old, start, thumbnail, resources } = readVtf(original);
  for (const edit of edits.values()) {
    requireSize(edit, hasPowerOfTwoSides(edit.image), 'Source takes only sides that are powers of two', context);
  }
  const [{ width, height, levels }, data] = await writeTexture(old, original.subarray(start), edits, context);
  need(
    original.subarray(0, start),
    resources.length ? RESOURCES_OFFSET + resources.length * Resource.size : Header.size,
    'the header',
  );
  const file = concatBytes([original.subarray(0, start), data, original.subarray(start + textureBytes(old))]);
  const moved = (offset: number): number => (offset > start ? offset + file.length - original.length : offset);
  Header.write(viewOf(file), 0, { width, height, levels });
  for (const [index, { tag, offset }] of resources.entries()) {
    if (!(tag & Tag.holdsValue))
      Resource.write(viewOf(file), RESOURCES_OFFSET + index * Resource.size, { offset: Math.max(0, moved(offset)) });
  }
  // The engine reads the thumbnail for the colour of a surface, such as that of its dust.
  const first = edits.get(old.surfaces[0]);
  if (first && thumbnail && thumbnail.start + thumbnail.size <= start) {
    const image = scaled(first.image, header.thumbnailWidth, header.thumbnailHeight);
    const data = image.data.map((level, at) => (at % 4 === 3 ? 255 : level));
    await encodeLevels(thumbnail.format, wholeLevel({ ...image, data }), [file.subarray(thumbnail.start)]);
  }
  return file;
}

export const vtf = defineConverter({
  id: 'vtf',
  title: 'Valve texture',
  kind: 'picture',
  games: ['Games on the Source engine'],
  extensions: ['.vtf'],
  detect: (head) => latin1Text(head.subarray(0, 5)) === 'VTF\0\x07',
  decode(file) {
    const { texture, start } = readVtf(file);
    return decodeTexture(texture, file.subarray(start));
  },
  encode: (edits, original, context) => encodeVtf(edits, original as Uint8Array, context),
});
