import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toRgba } from '../../../src/assets/images/picture.js';
import { levelBytes } from '../../../src/assets/pixels/format.js';
import { FORMATS, wide } from '../../../src/assets/pixels/formats.js';
import { wholeLevel } from '../../../src/assets/pixels/write-texture.js';
import {
  bmp,
  convertBack,
  dds,
  draw,
  join,
  largestDifference,
  noise,
  painted,
  pixelAt,
  png,
  psnr,
  SEEDS,
  scene,
  shorts,
  tga,
  words,
} from './fixtures.js';
import { opened } from './game-fixtures.js';
import { hasMagick, hasPillow, magickPixels, pillowPixels } from './peers.js';

async function through(format, image) {
  const { encode, decode } = await format.load();
  const bytes = new Uint8Array(levelBytes(format, image.width, image.height));
  encode(wholeLevel(image), bytes);
  return { bytes, image: toRgba(decode(bytes, image.width, image.height)) };
}
const alphas = ({ data }) => data.filter((_, at) => at % 4 === 3);

describe('encoders', () => {
  test.each([
    ['BC7', 46],
    ['BC6H', 40],
    ['ETC1', 35],
    ['ETC2_RGB', 35],
    ['ETC2_RGBA', 35],
    ['ETC2_RGBA1', 35],
    ['RGB9E5', 50],
    ['RG11B10', 45],
  ])('%s keeps a grainy scene at %i dB, and opaque', async (name, decibels) => {
    const { image } = await through(FORMATS[name], scene(64, 64));
    expect(psnr(image.data, scene(64, 64).data)).toBeGreaterThan(decibels);
    expect(new Set(alphas(image))).toEqual(new Set([255]));
  });

  test.each([
    ['BC7', 8],
    ['ETC2_RGBA', 12],
  ])('%s keeps an edge between any two colours within %i levels', (name, tolerance) =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.uint8Array({ minLength: 3, maxLength: 3 }), { minLength: 2, maxLength: 2 }),
        async ([one, other]) => {
          const edge = draw(4, 4, (x, y) => (x > y ? [...one, 255] : [...other, 0]));
          const { image } = await through(FORMATS[name], edge);
          expect(alphas(image)).toEqual(alphas(edge));
          expect(largestDifference(image.data, edge.data)).toBeLessThanOrEqual(tolerance);
        },
      ),
    ),
  );

  test('ETC2 with one bit of alpha keeps every hole', () =>
    fc.assert(
      fc.asyncProperty(fc.nat(0xffff), async (holes) => {
        const cutOut = scene(4, 4, (x, y) => ((holes >> (y * 4 + x)) & 1 ? 0 : 255));
        expect(alphas((await through(FORMATS.ETC2_RGBA1, cutOut)).image)).toEqual(alphas(cutOut));
      }),
    ));

  test.each(['BC5', 'BC5_SIGNED', 'EAC_RG', 'EAC_RG_SIGNED'])('%s keeps red and green', async (name) => {
    const twoChannels = ({ data }) => data.filter((_, at) => at % 4 < 2);
    expect(
      largestDifference(twoChannels((await through(FORMATS[name], scene(32, 32))).image), twoChannels(scene(32, 32))),
    ).toBeLessThanOrEqual(6);
  });

  test.each(['short', 'half', 'float'])('every level survives as a %s', async (type) => {
    const ramp = draw(256, 1, (x) => [x, 255 - x, x, x]);
    expect((await through(wide('rgba', type), ramp)).image).toEqual(ramp);
  });

  test.skipIf(!hasPillow).each([
    ['BC7', 98, scene(64, 64, (x, y) => (x > 32 ? y * 4 : 255))],
    ['BC7', 98, { width: 64, height: 64, data: noise(64 * 64 * 4).map((level, at) => (at % 4 === 3 ? 255 : level)) }],
    ['BC5', 83, scene(64, 64)],
  ])('Pillow reads our %s as we do', async (name, code, edit) => {
    const { bytes, image } = await through(FORMATS[name], edit);
    expect(pillowPixels(dds(64, 64, code, bytes))).toEqual(image.data);
  });
});

describe('a DDS of several pictures', () => {
  test.each([
    ['cube map', { caps2: 0xfe00 }, 'DXT1', 6, 'nx'],
    ['array', { arraySize: 3 }, 71, 3, '1'],
  ])('an edit of one picture of a %s changes only its own levels', async (_, options, format, count, part) => {
    const file = await opened('a.dds', dds(8, 8, format, noise(40 * count), { ...options, levels: 2 }));
    expect(Object.keys(file.parts)).toHaveLength(count);
    const { bytes, parts } = await file.edit({ [part]: draw(8, 8, () => [255, 0, 0]) });
    const start = bytes.length - 40 * (count - 1);
    expect(parts).toEqual({ ...file.parts, [part]: draw(8, 8, () => [255, 0, 0]) });
    expect(join(bytes.subarray(0, start), bytes.subarray(start + 40))).toEqual(
      join(file.bytes.subarray(0, start), file.bytes.subarray(start + 40)),
    );
    expect(bytes.subarray(start + 32, start + 40)).toEqual(bytes.subarray(start, start + 8));
  });

  test("a volume's smaller levels have fewer slices", async () => {
    const file = await opened(
      'a.dds',
      dds(2, 2, 61, new Uint8Array(16 + 2 + 1), { caps2: 0x200000, levels: 3 }).with(24, 4),
    );
    const { bytes } = await file.edit({ 2: draw(2, 2, () => [7, 7, 7]) });
    expect([...bytes.subarray(148)]).toEqual([...Array(8).fill(0), 7, 7, 7, 7, 0, 0, 0, 0, 0, 7, 0]);
  });

  test('untouched floats keep values above 1', async () => {
    const file = await opened('a.dds', dds(2, 1, 10, shorts(0x4400, 0, 0, 0x3c00, 0x4400, 0, 0, 0x3c00)));
    const { bytes } = await file.edit(painted(file.image, 1, [255, 255, 0, 255]));
    expect(bytes.subarray(148)).toEqual(shorts(0x4400, 0x3c00, 0, 0x3c00, 0x4400, 0, 0, 0x3c00));
  });
});

describe.skipIf(!hasMagick)('TGA and BMP, as ImageMagick reads what we write', () => {
  test.each(['tga', 'bmp'])('a %s keeps its kind at any size', async (id) => {
    for (const seed of SEEDS[id]()) {
      const file = await opened(`a.${id}`, seed);
      for (const [width, height] of [
        [file.image.width, file.image.height],
        [131, 3],
      ]) {
        const edit = draw(width, height, (x, y) => pixelAt(file.image, x > 9 ? 0 : (x + 1) % file.image.width, y % 2));
        const { bytes, image } = await file.edit(edit);
        expect(image).toEqual(edit);
        const kind = (header) => (id === 'tga' ? [header[2], header[16], header[17]] : header.subarray(26, 34));
        expect(kind(bytes)).toEqual(kind(seed));
        // It takes no notice of a colour map's first index, or of one bit of alpha.
        if (id === 'bmp' || (seed[3] === 0 && seed[16] !== 16))
          expect(largestDifference(magickPixels(id, bytes), edit.data)).toBeLessThanOrEqual(1);
      }
    }
  });

  test.each(['tga', 'bmp'])('a new %s loses nothing', async (id) => {
    for (const image of [scene(5, 3), scene(5, 3, (x) => x * 50 + 1)])
      expect(magickPixels(id, (await convertBack(id, image)).bytes)).toEqual(image.data);
  });
});

describe('TGA and BMP', () => {
  test('alpha that was never used stays zero, until an edit needs it', async () => {
    const file = await opened('a.bmp', bmp(2, 1, 32, 0, [], words(0x010203, 0x040506)));
    expect((await file.edit(painted(file.image, 1, [9, 9, 9]))).bytes.subarray(54)).toEqual(words(0x090909, 0x040506));
    expect((await file.edit(painted(file.image, 1, [9, 9, 9, 9]))).bytes.subarray(54)).toEqual(
      words(0x09090909, 0xff040506),
    );
  });

  test("a TGA's footer still finds its extension area", async () => {
    const original = join(
      tga(10, 2, 1, 24, 0, [0x81, 1, 2, 3]),
      [7, 7],
      words(22, 0),
      Buffer.from('TRUEVISION-XFILE.\0'),
    );
    const { bytes } = await (await opened('a.tga', original)).edit(
      png({ width: 2, height: 1, type: 0, rows: [[1, 2]] }),
    );
    expect(bytes.subarray(25, 31)).toEqual(join([7, 7], words(25)));
  });
});
