import { decodeImage, encodePng } from '../../../src/assets/images/index.js';
import { assetContext, exportAsset, importAsset, listedResolver } from '../../../src/assets/index.js';
import { findConverter } from '../../../src/catalogue/index.js';
import { be16, be32, byte, bytesOf, field, le16, le32, le64, noise } from '../../support/bytes.js';

// Games' picture files, laid out from their formats' descriptions with none of the code under test.

const zeros = (length) => new Uint8Array(length);
const levelSizes = (width, height, levels, bytes, block = 1) =>
  Array.from(
    { length: levels },
    (_, level) =>
      Math.ceil(Math.max(1, width >> level) / block) * Math.ceil(Math.max(1, height >> level) / block) * bytes,
  );
export const chainBytes = (...shape) => levelSizes(...shape).reduce((sum, size) => sum + size);

/** 256 colours that all differ, with 6 bits a channel if `top` is 63. */
export const palette = (top = 255) =>
  Uint8Array.from(
    { length: 768 },
    (_, at) => ((Math.floor(at / 3) * [1, 5, 37][at % 3]) & top) ^ (at % 3 === 1 ? Math.floor(at / 192) : 0),
  );
export const PALETTES = {
  PLAYPAL: palette(),
  'gfx/palette.lmp': palette(),
  'pics/colormap.pcx': bytesOf(zeros(200), palette()),
  'PALETTE.DAT': palette(63),
};

/** Converts one file as if it lay in a game of `files`. */
export async function opened(path, bytes, { files = PALETTES, ...facts } = {}) {
  const converter = await findConverter(bytes.subarray(0, 256), { path, size: bytes.length, ...facts });
  const warnings = [];
  const replaced = new Map();
  const resolver = listedResolver(path, Object.keys(files), async (name) => files[name]);
  const context = (options = {}) =>
    assetContext(
      { path, size: bytes.length, ...facts },
      {
        resolver,
        warn: (message) => warnings.push(message),
        replaceFile: (name, content) => replaced.set(name, content),
        ...options,
      },
    );
  const exported = converter ? await exportAsset(converter, bytes, context()) : [];
  const parts = {};
  for (const file of exported) if (file.extension === '.png') parts[file.part] = await decodeImage(file.bytes, 'a.png');
  /** Takes pixels or files back, by part, and opens the result. */
  const edit = async (edits, options = {}) => {
    const given = edits.width || edits instanceof Uint8Array ? { '': edits } : edits;
    const saved = await Promise.all(
      Object.entries(given).map(async ([part, image]) => ({
        part,
        name: 'a.png',
        extension: '.png',
        bytes: image instanceof Uint8Array ? image : await encodePng(image),
      })),
    );
    const written = await importAsset(converter, bytes, saved, context(options));
    return { ...(await opened(path, written, { files, ...facts })), warnings, replaced };
  };
  return { id: converter?.id, bytes, exported, parts, image: Object.values(parts)[0], warnings, edit };
}

export function vtf({
  minor = 2,
  width = 8,
  height = 8,
  format = 12,
  levels = 1,
  frames = 1,
  flags = 0,
  depth = 1,
  pixels,
  after = '',
}) {
  const thumbnail = noise(8, 3);
  const size = minor < 2 ? 64 : minor < 3 ? 80 : 104;
  const resources = [le32(1), le32(size), le32(0x30), le32(size + 8), 'KVD\0', le32(size + 8 + pixels.length)];
  const header = bytesOf(
    ['VTF\0', le32(7), le32(minor), le32(size), le16(width), le16(height), le32(flags), le16(frames), zeros(26)],
    [le32(format), byte(levels), le32(13), byte(4), byte(4)],
    minor < 2 ? zeros(1) : [le16(depth), zeros(3), le32(minor < 3 ? 0 : 3), zeros(8)],
    minor < 3 ? [] : resources,
  );
  return bytesOf(header, thumbnail, pixels, after);
}

const sized = (parts) => parts.map((part) => [le32(part.length), part]);
/** `body` is bare pixels, or a list of embedded files. */
export const stex = (width, height, format, body) =>
  bytesOf(
    'GDST',
    [width, 0, height, 0].map(le16),
    le32(7),
    le32(format),
    Array.isArray(body) ? [le32(body.length), sized(body)] : body,
  );
export const ctex = (width, height, format, body, { storage = 0, mipmaps = 0 } = {}) =>
  bytesOf(
    'GST2',
    [1, width, height, 0, 0, 0, 0, 0, storage].map(le32),
    le16(width),
    le16(height),
    le32(mipmaps),
    le32(format),
    Array.isArray(body) ? sized(body) : body,
  );

/** Each column is a list of posts, each `[row, ...pixels]`. */
export function patch(height, columns, [left, top] = [3, -2]) {
  const bodies = columns.map((posts) =>
    bytesOf(
      posts.map(([row, ...pixels]) => Uint8Array.of(row, pixels.length, 0, ...pixels, 0)),
      '\xff',
    ),
  );
  const offsets = bodies.map((_, index) => 8 + columns.length * 4 + bytesOf(bodies.slice(0, index)).length);
  return bytesOf([columns.length, height, left, top].map(le16), offsets.map(le32), bodies);
}

export const qpic = (width, height, pixels = noise(width * height)) => bytesOf(le32(width), le32(height), pixels);

function withLevels(name, side, headerBytes, rest) {
  const sizes = levelSizes(side, side, 4, 1);
  const offsets = sizes.map((_, level) => sizes.slice(0, level).reduce((sum, size) => sum + size, headerBytes));
  return bytesOf(name, [side, side, ...offsets].map(le32), rest, noise(chainBytes(side, side, 4, 1)));
}
export const miptex = (name, side = 16) => withLevels(field(name, 16), side, 40, []);
export const miptex3 = (name) => bytesOf(miptex(name), le16(256), palette(), zeros(2));
export const wal = (side = 16) => withLevels(field('e1u1/wall', 32), side, 100, [field('next', 32), noise(12)]);
export const tile = (width, height) =>
  bytesOf(le16(width), le16(height), le32(0x12345678), noise(width * height, width));

export function wad2(files, signature = 'WAD2') {
  const padded = files.map(({ content }) => bytesOf(content, zeros(-content.length & 3)));
  const offset = (index) => 12 + bytesOf(padded.slice(0, index)).length;
  const type = (name) => (name.endsWith('.lmp') ? 0x42 : signature === 'WAD2' ? 0x44 : 0x43);
  const rows = files.map(({ name, content }, index) => [
    [offset(index), content.length, content.length, type(name)].map(le32),
    field(name.slice(0, -4), 16),
  ]);
  return bytesOf(signature, le32(files.length), le32(offset(files.length)), padded, rows);
}

/** An empty slot is `undefined`. */
export function art(first, tiles) {
  const fields = [
    [0, 2],
    [2, 4],
    [4, 8],
  ].map((range) => tiles.map((content = zeros(8)) => content.subarray(...range)));
  return bytesOf(
    [1, 0, first, first + tiles.length - 1].map(le32),
    fields,
    tiles.map((content) => content?.subarray(8) ?? []),
  );
}

const chunk = (type, ...content) => bytesOf(le32(type), le32(bytesOf(content).length), le32(0x1803ffff), content);
export const native = (name, { platform = 9, raster = 0x500, code = 21, flags = 0, side = 8, colours = [], levels }) =>
  chunk(
    0x15,
    chunk(
      1,
      le32(platform),
      le32(0x1106),
      field(name, 64),
      le32(raster),
      typeof code === 'string' ? code : le32(code),
      le16(side),
      le16(side),
      Uint8Array.of(32, levels.length, 4, flags),
      colours,
      sized(levels),
    ),
    chunk(3),
  );
export const txd = (textures) =>
  bytesOf(chunk(0x16, chunk(1, le16(textures.length), le16(2)), textures, chunk(3)), zeros(20));

/** A TLG5 of stored blocks, and a TLG6 of zeros. */
export const tlg5 = (channels) =>
  bytesOf(
    'TLG5.0\0raw\x1a',
    byte(channels),
    [3, 2, 4, 0].map(le32),
    Array.from({ length: channels }, (_, seed) => [byte(1), le32(6), noise(6, seed + 1)]),
  );
export const tlg6 = (channels) =>
  bytesOf('TLG6.0\0raw\x1a', le32(channels), [1, 1, 2, 2].map(le32), '\0\0', Array(channels).fill([le32(2), '\x02']));
export const tlg0 = (picture) => bytesOf('TLG0.0\0sds\x1a', le32(picture.length), picture, 'tags', le32(8), '1:a=1:b,');

const timBlock = (words, rows, content) => [le32(12 + content.length), [320, 0, words, rows].map(le16), content];
export const tim = (mode, words, rows, colours?, pixels = noise(words * rows * 2)) =>
  bytesOf(
    le32(0x10),
    le32(mode | (colours ? 8 : 0)),
    colours ? timBlock(colours.length / 2, 1, colours) : [],
    timBlock(words, rows, pixels),
  );

export function tim2(pixelType, width, height, pixels, colours = zeros(0), paletteType = 3) {
  const sizes = [48 + pixels.length + colours.length, colours.length, pixels.length].map(le32);
  const types = Uint8Array.of(0, 1, colours.length ? paletteType : 0, pixelType);
  return bytesOf(
    'TIM2\x04\0\x01\0',
    zeros(8),
    sizes,
    le16(48),
    le16(colours.length / 4),
    types,
    le16(width),
    le16(height),
    zeros(24),
    pixels,
    colours,
  );
}

export const ktx = ([type, format, internal], width, height, pixels, { faces = 1, keys = '' } = {}) =>
  bytesOf(
    '\xabKTX 11\xbb\r\n\x1a\n',
    [0x04030201, type, 1, format, internal, 0, width, height, 0, 0, faces, 1, keys.length].map(le32),
    keys,
    le32(pixels.length / faces),
    pixels,
  );
export const ktx2 = (format, width, height, pixels, scheme = 0) =>
  bytesOf(
    '\xabKTX 20\xbb\r\n\x1a\n',
    [format, 1, width, height, 0, 0, 1, 1, scheme].map(le32),
    zeros(32),
    [104, pixels.length, 0].map(le64),
    pixels,
  );
export const pvr2 = (flags, side, pixels) =>
  bytesOf([52, side, side, 0, flags].map(le32), zeros(24), 'PVR!', le32(1), pixels);
export const pvr3 = (format, side, pixels) =>
  bytesOf(
    'PVR\x03',
    le32(0),
    typeof format === 'string' ? format : le64(format),
    [0, 0, side, side, 1, 1, 1, 1, 0].map(le32),
    pixels,
  );

export const masked = (plain, key = noise(16)) =>
  bytesOf(
    'RPGMV\0\0\0\0\x03\x01\0\0\0\0\0',
    plain.map((value, at) => value ^ (key[at] ?? 0)),
  );

/** Crunch in which every symbol is 0. Each code has two symbols of one bit, so the rest of a section is only zeros. */
export function crunch(format, side) {
  const two = `${'10'.padStart(14, '0')}10011${'000'.repeat(18)}00100`;
  const section = (bits) => Uint8Array.from(`${bits}0000000`.match(/.{8}/g), (eight) => Number.parseInt(eight, 2));
  const sections = [
    section(two + two + '0'.repeat(6)),
    ...Array(3).fill(section(two + '0'.repeat(8))),
    section(two.repeat(5)),
    zeros(side * side),
  ];
  const offset = (index) => 74 + bytesOf(sections.slice(0, index)).length;
  const u24 = (value) => be32(value).subarray(1);
  const books = [0, 1, 2, 3].map((index) => [u24(offset(index)), u24(sections[index].length), be16(1)]);
  return bytesOf(
    'Hx',
    zeros(10),
    be16(side),
    be16(side),
    Uint8Array.of(1, 1, format),
    zeros(14),
    books,
    be16(sections[4].length),
    u24(offset(4)),
    be32(offset(5)),
    sections,
  );
}

const PNG = () => encodePng({ width: 4, height: 4, data: noise(64) });
const WEBP = Buffer.from('UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==', 'base64');

/** Small files by the converter that reads them, with the name that they need. */
export const GAME_SEEDS = {
  vtf: [
    'a.vtf',
    () => [
      vtf({ minor: 1, pixels: noise(256) }),
      vtf({ minor: 4, format: 15, levels: 4, frames: 2, pixels: noise(224), after: 'keys' }),
      vtf({ format: 9, flags: 0x4000, pixels: noise(192 * 7) }),
    ],
  ],
  'godot-texture': [
    'a.ctex',
    async () => [
      stex(8, 8, 35, noise(64)),
      stex(4, 4, 5 | (1 << 20), [bytesOf('PNG ', await PNG())]),
      stex(8, 8, 28, noise(32)),
      ctex(8, 8, 22, noise(112), { mipmaps: 3 }),
      ctex(8, 8, 24, noise(64)),
      ctex(4, 4, 35, bytesOf('\xfc\xfd', '\xff'.repeat(6), noise(8))),
      ctex(4, 4, 15, noise(128)),
      ctex(1, 1, 5, [WEBP], { storage: 2 }),
    ],
  ],
  'doom-picture': [
    'a.lmp',
    () => [
      patch(6, [
        [
          [0, 1, 2],
          [4, 3],
        ],
        [],
        [[1, 4, 5, 6, 7, 8]],
      ]),
    ],
  ],
  'doom-flat': ['flats/a.lmp', () => [noise(4096)]],
  'quake-lmp': ['a.lmp', () => [qpic(5, 3), bytesOf(qpic(4, 4), le16(256), palette())]],
  'quake-miptex': ['a.mip', () => [miptex('wall'), miptex3('{fence')]],
  'quake-wal': ['a.wal', () => [wal()]],
  'build-tile': ['1.tile', () => [tile(5, 3)]],
  'renderware-texture': [
    'a.txn',
    () => [
      native('a', { levels: [noise(256), noise(64)] }),
      native('a', { raster: 0x100, code: 'DXT1', flags: 9, levels: [noise(32), noise(8), zeros(0)] }),
      native('a', { platform: 8, raster: 0x2500, code: 1, colours: noise(1024), levels: [noise(64)] }),
    ],
  ],
  tlg: ['a.tlg', () => [tlg5(3), tlg0(tlg5(4)), tlg6(4), tlg6(1)]],
  tim: ['a.tim', () => [tim(0, 2, 4, noise(32)), tim(1, 2, 4, noise(512)), tim(2, 4, 4), tim(3, 6, 4)]],
  tim2: [
    'a.tm2',
    () => [tim2(3, 2, 2, noise(16)), tim2(4, 4, 2, noise(4), noise(64)), tim2(5, 2, 2, noise(4), noise(1024))],
  ],
  ktx: [
    'a.ktx',
    () => [
      ktx([0x1401, 0x1907, 0x8051], 3, 2, noise(24)),
      ktx([0, 0, 0x9272], 4, 4, noise(96), { faces: 6 }),
      ktx2(149, 8, 8, noise(32)),
      ktx2(97, 2, 2, noise(32)),
    ],
  ],
  pvr: ['a.pvr', () => [pvr2(0x18, 16, noise(64)), pvr3('rgb\0\x05\x06\x05\0', 2, noise(8)), pvr3(3, 8, noise(32))]],
  'rpg-maker-picture': ['a.png_', async () => [masked(await PNG())]],
};
