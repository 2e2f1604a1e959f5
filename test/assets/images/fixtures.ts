import { crc32, deflateSync } from 'node:zlib';
import * as images from '../../../src/assets/images/index.js';
import { encodePng } from '../../../src/assets/images/index.js';
import { assetContext, importAsset } from '../../../src/assets/index.js';

// Files are laid out here from the formats' descriptions, with none of the code under test.

export const imageConverters = [images.wvl, images.dds, images.pcx, images.bmp, images.tga];
export const converter = (id) => imageConverters.find((candidate) => candidate.id === id);
export const join = (...parts) => new Uint8Array(Buffer.concat(parts.map((part) => Uint8Array.from(part))));
export const words = (...values) => new Uint8Array(Uint32Array.from(values).buffer);
export const shorts = (...values) => new Uint8Array(Uint16Array.from(values).buffer);
export const wordAt = (bytes, at) => Buffer.from(bytes).readUInt32LE(at);
const text = (value) => Buffer.from(value, 'latin1');

export function noise(length, seed = 1) {
  let state = seed;
  return Uint8Array.from({ length }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state >>> 24;
  });
}

export function draw(width, height, colour) {
  const data = new Uint8Array(width * height * 4).fill(255);
  for (let at = 0; at < width * height; at++) data.set(colour(at % width, Math.floor(at / width)), at * 4);
  return { width, height, data };
}

/** Smooth colours with grain, as in a photograph. */
export function scene(width, height, alpha = (_x, _y) => 255) {
  const grain = noise(width * height);
  return draw(width, height, (x, y) => {
    const light = 110 + 60 * Math.sin(x / 7) * Math.cos(y / 5) + grain[y * width + x] / 16;
    return [light + 45 * Math.sin(y / 23), light, light + 45 * Math.cos(x / 31), alpha(x, y)];
  });
}

export const pixelAt = ({ width, data }, x, y) => [...data.subarray((y * width + x) * 4, (y * width + x + 1) * 4)];

/** A copy with a square painted at its top left. */
export const painted = (image, side, colour) =>
  draw(image.width, image.height, (x, y) => (x < side && y < side ? colour : pixelAt(image, x, y)));

export function psnr(left, right) {
  const squares = left.reduce((sum, level, at) => sum + (at % 4 === 3 ? 0 : (level - right[at]) ** 2), 0);
  return 10 * Math.log10((255 ** 2 * left.length * 0.75) / squares);
}

export const largestDifference = (left, right) =>
  left.length === right.length ? left.reduce((most, level, at) => Math.max(most, Math.abs(level - right[at])), 0) : 256;

/** Converts pixels or a PNG back, and collects the warnings. */
export async function convertBack(id, edit, original?) {
  const warnings = [];
  const file = edit instanceof Uint8Array ? edit : await encodePng(edit);
  const context = assetContext({ path: '', size: 0 }, { warn: (message) => warnings.push(message) });
  const edited = { name: 'a.png', part: '', extension: '.png', bytes: file };
  return { bytes: await importAsset(converter(id), original, [edited], context), warnings };
}

export function png({ width, height, depth = 8, type, rows, chunks = {} }) {
  const bigEndian = (value) => words(value).reverse();
  const chunk = ([name, content]) => {
    const body = join(text(name), content);
    return join(bigEndian(content.length), body, bigEndian(crc32(body)));
  };
  const IHDR = join(bigEndian(width), bigEndian(height), [depth, type, 0, 0, 0]);
  const IDAT = deflateSync(join(...rows.map((row) => [0, ...row])));
  return join(text('\x89PNG\r\n\x1a\n'), ...Object.entries({ IHDR, ...chunks, IDAT, IEND: [] }).map(chunk));
}

/** `format` is a four-letter code, a DXGI number, or `[flags, bits, ...masks]`. */
export function dds(width, height, format, body, { levels = 0, caps2 = 0, arraySize = 1 } = {}) {
  const isDx10 = typeof format === 'number';
  const pixelFormat = Array.isArray(format)
    ? words(format[0], 0, ...format.slice(1))
    : join(words(4), text(isDx10 ? 'DX10' : format), words(0, 0, 0, 0, 0));
  return join(
    text('DDS '),
    words(124, 0x21007, height, width, 0, 0, levels, ...Array(11).fill(0), 32),
    pixelFormat,
    words(0x1000, caps2, 0, 0, 0),
    isDx10 ? words(format, 3, 0, arraySize, 0) : [],
    body,
  );
}

/** `rows` holds each plane of each row, padded to an even length. */
export function pcx({ width, height, depth, planes, rows, palette = [], runLength = 1, version = 5 }) {
  const header = new Uint8Array(128);
  header.set(join([10, version, runLength, depth], shorts(0, 0, width - 1, height - 1, 72, 72)));
  header.set(join([planes], shorts(rows.length / height / planes, 1)), 65);
  if (depth < 8) header.set(palette, 16);
  const body = runLength ? [...rows].flatMap((byte) => (byte >= 0xc0 ? [0xc1, byte] : [byte])) : rows;
  return join(header, body, depth === 8 && palette.length > 0 ? [12, ...palette] : []);
}

export function randomPcx(width, height, depth, planes, seed = 1) {
  const rows = noise(Math.ceil((width * depth) / 16) * 2 * planes * height, seed);
  const bits = depth * planes;
  return pcx({ width, height, depth, planes, rows, palette: bits > 8 ? [] : noise(3 << bits, seed + 1) });
}

export const tga = (type, width, height, depth, descriptor, body, map = [0, 0, 0]) =>
  join(
    [0, map[1] ? 1 : 0, type],
    shorts(map[0], map[1]),
    [map[2]],
    shorts(0, 0, width, height),
    [depth, descriptor],
    body,
  );

/** `table` is the palette or the masks. */
export const bmp = (width, height, depth, compression, table, body) =>
  join(
    text('BM'),
    words(54 + table.length + body.length, 0, 54 + table.length, 40, width, height),
    shorts(1, depth),
    words(compression, body.length, 0, 0, 0, 0),
    table,
    body,
  );

export const BGRA = [0x41, 32, 0xff0000, 0xff00, 0xff, 0xff000000];
export const BGR = [0x40, 24, 0xff0000, 0xff00, 0xff, 0];
export const LUMINANCE = [0x20000, 8, 0xff, 0, 0, 0];

/** Small files of each kind, by extension. */
export const SEEDS = {
  wvl: async () => [(await convertBack('wvl', scene(36, 20))).bytes, (await convertBack('wvl', scene(18, 18))).bytes],
  dds: () => [
    ...['DXT1', 'DXT3', 'DXT5', 'ATI1', 'BC5S', 98, 28, BGR].map((format) =>
      dds(6, 5, format, noise(200), { levels: 3 }),
    ),
    dds(4, 4, [0x20, 8, 0, 0, 0, 0], noise(1040)),
  ],
  pcx: () => [randomPcx(9, 4, 8, 1), randomPcx(9, 4, 8, 3), randomPcx(9, 4, 1, 4), randomPcx(9, 4, 2, 1)],
  tga: () => [
    tga(2, 3, 2, 32, 8, noise(24)),
    tga(10, 3, 2, 16, 0x21, [0x83, 1, 2, 1, 3, 4, 5, 6]),
    tga(1, 2, 2, 8, 0, [...noise(6), 1, 2, 2, 1], [1, 2, 24]),
  ],
  bmp: () => [
    bmp(3, 2, 24, 0, [], noise(24)),
    bmp(3, 2, 16, 3, words(0xf800, 0x7e0, 0x1f), noise(16)),
    bmp(3, 2, 1, 0, noise(8), noise(8)),
    bmp(6, 3, 4, 2, noise(64), [2, 0x12, 0, 3, 0x34, 0x50, 0, 0, 0, 2, 1, 1, 2, 0x77, 0, 1]),
  ],
  png: async () => [
    await encodePng(scene(5, 4, (x) => x * 50)),
    png({ width: 4, height: 1, depth: 2, type: 3, rows: [[0x1b]], chunks: { PLTE: noise(12), tRNS: [0] } }),
  ],
};
