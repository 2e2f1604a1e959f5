import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeImage } from '../../../src/assets/images/index.js';
import { convertAsset } from '../../../src/index.js';
import { MemorySource } from '../../../src/io/index.js';
import { hasShared, sha256, sharedPath } from '../../support/samples.js';
import {
  BGR,
  BGRA,
  convertBack,
  dds,
  draw,
  join,
  LUMINANCE,
  largestDifference,
  noise,
  painted,
  pixelAt,
  psnr,
  scene,
  shorts,
  wordAt,
  words,
} from './fixtures.js';
import { hasMagick, hasPillow, magick, magickPixels, pillowPixels } from './peers.js';

const decode = (file) => decodeImage(file, 'a.dds');
const refusal = (reason) => ({ code: 'refused', reason: expect.stringContaining(reason) });

describe('reading DDS', () => {
  it.each([
    ['5:6:5', [0x40, 16, 0xf800, 0x7e0, 0x1f, 0], shorts(0xf81f), [255, 0, 255, 255]],
    ['4:4:4:4', [0x41, 16, 0xf00, 0xf0, 0xf, 0xf000], shorts(0x1234), [0x22, 0x33, 0x44, 0x11]],
    ['an alpha mask without its flag', [0x40, ...BGRA.slice(1)], [1, 2, 3, 0], [3, 2, 1, 255]],
    ['10:10:10:2', 24, words(0x400003ff), [255, 0, 0, 85]],
    ['luminance', LUMINANCE, [9], [9, 9, 9, 255]],
    ['16-bit luminance', [0x20000, 16, 0xffff, 0, 0, 0], shorts(0x8080), [128, 128, 128, 255]],
    ['luminance with alpha', [0x20001, 16, 0xff, 0, 0, 0xff00], [9, 7], [9, 9, 9, 7]],
    ['alpha alone', [2, 8, 0, 0, 0, 0xff], [7], [0, 0, 0, 7]],
    ['signed bumps', [0x80000, 16, 0xff, 0xff00, 0, 0], [0, 0xff], [128, 127, 0, 255]],
    ['a palette', [0x20, 8, 0, 0, 0, 0], join([0, 0, 0, 0, 1, 2, 3, 4], Array(1016).fill(0), [1]), [1, 2, 3, 4]],
    ["DXT1's transparent index", 'DXT1', shorts(0, 1, 3, 0), [0, 0, 0, 0]],
    ['DXT3, which has no such index', 'DXT3', shorts(15, 0, 0, 0, 0, 31, 3, 0), [0, 0, 170, 255]],
    ['RXGB', 'RXGB', shorts(77, 0, 0, 0, 0xffff, 0, 0, 0), [77, 255, 255, 255]],
    ['halves, cut off at 0 and 1', 10, shorts(0x3c00, 0x3800, 0xbc00, 0x4400), [255, 128, 0, 255]],
    ['floats', 2, new Uint8Array(Float32Array.of(0.2, 9, Number.NaN, 0.6).buffer), [51, 255, 0, 153]],
    ['halves by their Direct3D 9 number', 'q\0\0\0', shorts(0x3400, 0, 0x3c00, 0x3c00), [64, 0, 255, 255]],
    ['a shared exponent', 67, words((16 << 27) | (128 << 9) | 256), [255, 128, 0, 255]],
    ['floats of 11 and 10 bits', 26, words((15 << 6) | (14 << 17) | (13 << 27)), [255, 128, 64, 255]],
    ['signed BC5', 'BC5S', words(0x7f, 0, 0xff, 0), [255, 127, 128, 255]],
  ])('%s', async (_, format, body, expected) => {
    const { bytes } = await convertAsset(new MemorySource(dds(1, 1, format, body)), {});
    expect([...(await decodeImage(bytes, 'a.png')).data]).toEqual(expected);
  });

  it("ignores Far Cry's bit count beside a DXT code", async () => {
    const file = dds(4, 4, 'DXT1', noise(8));
    expect(await decode(file.with(89, 2))).toEqual(await decode(file));
  });

  it('names a format that it cannot read', async () => {
    await expect(decode(dds(4, 4, 103, noise(64)))).rejects.toThrow('DXGI format 103');
  });

  it.skipIf(!hasShared)('reads BC6H as Pillow does', async () => {
    const read = (name) => readFileSync(sharedPath('faults/reports/dds-bc6h', name));
    expect(sha256((await decode(read('sky.dds'))).data)).toBe(JSON.parse(read('expected.json')).files['sky.png']);
  });
});

describe.skipIf(!hasPillow)('DDS against Pillow', () => {
  it.each(['DXT1', 'DXT3', 'DXT5', 'ATI1', 'ATI2'])('random %s blocks', async (format) => {
    const file = dds(61, 62, format, noise(4096));
    expect(largestDifference((await decode(file)).data, pillowPixels(file))).toBe(0);
  });

  it('BC7 blocks of every mode and partition', async () => {
    const body = noise(256 * 256);
    for (let block = 0; block < 4096; block++) {
      const mode = block % 8;
      const start = (((block >> 3) << 1) | 1) << mode;
      body.set(shorts(start | (mode < 7 ? body[block * 16 + 1] << 14 : 0)), block * 16);
    }
    const file = dds(256, 256, 98, body);
    expect(largestDifference((await decode(file)).data, pillowPixels(file))).toBe(0);
  });
});

describe('writing DDS', () => {
  it.each([
    ['DXT1', 8],
    ['DXT3', 16],
    ['DXT5', 16],
  ])('rewrites only the %s blocks that an edit touches, in each level', async (format, size) => {
    // 16, 4, 1, 1 and 1 blocks, then bytes that are not ours.
    const original = dds(16, 16, format, noise(23 * size + 5), { levels: 5 });
    const edit = painted(await decode(original), 4, [255, 0, 0]);
    const { bytes } = await convertBack('dds', edit, original);
    const touched = new Set(
      [...bytes.keys()].filter((at) => bytes[at] !== original[at]).map((at) => Math.floor((at - 128) / size)),
    );
    expect([...touched]).toEqual([0, 16, 20, 21, 22]);
    expect(bytes.length).toBe(original.length);
    expect(await decode(bytes)).toEqual(edit);
  });

  it('stores uncompressed edits exactly, and averages them into the mipmaps', async () => {
    const original = dds(2, 2, BGRA, new Uint8Array(20).fill(4), { levels: 2 });
    const { bytes } = await convertBack('dds', painted(await decode(original), 1, [44, 84, 124, 164]), original);
    expect([...bytes.subarray(128)]).toEqual([124, 84, 44, 164, ...Array(12).fill(4), 34, 24, 14, 44]);
  });

  it('writes only the levels that the original has', async () => {
    for (const levels of [0, 1, 9]) {
      const original = dds(4, 4, BGR, noise(48 + 7), { levels });
      const { bytes } = await convertBack('dds', scene(4, 4), original);
      expect(await decode(bytes)).toEqual(scene(4, 4));
      expect(bytes.subarray(176)).toEqual(original.subarray(176));
    }
  });

  it('keeps the format and a DX10 header at another size', async () => {
    const { bytes, warnings } = await convertBack('dds', scene(8, 4), dds(2, 2, 28, noise(20), { levels: 2 }));
    expect([wordAt(bytes, 28), wordAt(bytes, 128), bytes.length]).toEqual([4, 28, 148 + (32 + 8 + 2 + 1) * 4]);
    expect(await decode(bytes)).toEqual(scene(8, 4));
    expect(warnings).toEqual(['the size changed from 2x2 to 8x4']);
  });

  it('keeps colours that an editor blanked under full transparency', async () => {
    const original = dds(3, 1, BGRA, [1, 2, 3, 0, 4, 5, 6, 255, 7, 8, 9, 255]);
    const blanked = painted(await decode(original), 1, [0, 0, 0, 0]);
    expect((await convertBack('dds', blanked, original)).bytes).toBe(original);
    const { bytes } = await convertBack('dds', painted(blanked, 2, [0, 0, 0, 0]), original);
    expect([...bytes.subarray(128)]).toEqual([1, 2, 3, 0, 0, 0, 0, 0, 7, 8, 9, 255]);
  });

  it("keeps DXT1's cut-outs, and makes none by accident", async () => {
    const cutOuts = fc.asyncProperty(fc.nat(), fc.constantFrom(0, 1, 255), fc.boolean(), async (seed, range, cut) => {
      const levels = noise(8 * 8 * 4, seed);
      const data = levels.map((level, at) => (at % 4 < 3 ? level & range : cut && level < 99 ? 0 : 255));
      const { bytes } = await convertBack('dds', { width: 8, height: 8, data }, dds(8, 8, 'DXT1', noise(32)));
      const alphas = (all) => all.filter((_, at) => at % 4 === 3);
      expect(alphas((await decode(bytes)).data)).toEqual(alphas(data));
    });
    await fc.assert(cutOuts);
  });

  it('comes within one level of any flat colour', async () => {
    const flat = fc.asyncProperty(fc.uint8Array({ minLength: 4, maxLength: 4 }), async (colour) => {
      const { bytes } = await convertBack(
        'dds',
        draw(5, 3, () => colour),
      );
      expect(largestDifference(pixelAt(await decode(bytes), 4, 2), colour)).toBeLessThanOrEqual(1);
    });
    await fc.assert(flat);
  });

  it.each([
    ['DXT1', 8, scene(64, 32)],
    ['DXT5', 16, scene(64, 32, (x, y) => x * 3 + y)],
  ])('picks %s with every mipmap where there is no original', async (format, size, image) => {
    const { bytes } = await convertBack('dds', image);
    expect(Buffer.from(bytes.subarray(84, 88)).toString()).toBe(format);
    expect([wordAt(bytes, 28), bytes.length]).toEqual([7, 128 + (128 + 32 + 8 + 2 + 1 + 1 + 1) * size]);
    const { data } = await decode(bytes);
    expect(psnr(data, image.data)).toBeGreaterThan(36);
    expect(data.every((level, at) => at % 4 < 3 || Math.abs(level - image.data[at]) <= 1)).toBe(true);
  });

  it.each([
    ['is grey', dds(4, 4, LUMINANCE, noise(16))],
    ['no blue channel', dds(4, 4, 49, noise(32))],
  ])('refuses by name: %s', async (reason, original) => {
    await expect(convertBack('dds', scene(4, 4), original)).rejects.toMatchObject(refusal(reason));
  });

  it('refuses transparency where there is no alpha', async () => {
    const edit = scene(4, 4, () => 9);
    await expect(convertBack('dds', edit, dds(4, 4, BGR, noise(48)))).rejects.toMatchObject(refusal('transparent'));
  });
});

describe.skipIf(!hasMagick)('DDS against ImageMagick', () => {
  it('reads what we write, and compresses a photograph no better', async () => {
    const photograph = magick('rose: -crop 64x32+0+0 png24:-');
    const { data } = await decodeImage(photograph, 'a.png');
    const { bytes } = await convertBack('dds', photograph);
    const theirs = magick('png:- -define dds:compression=dxt1 dds:-', photograph);
    expect(magickPixels('dds', bytes)).toEqual((await decode(bytes)).data);
    expect(psnr(magickPixels('dds', bytes), data)).toBeGreaterThanOrEqual(psnr(magickPixels('dds', theirs), data));
  });
});
