import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeImage } from '../../../src/assets/images/index.js';
import { padded, readCode, readStream } from '../../../src/assets/images/wvl/entropy.js';
import { convertAsset } from '../../../src/index.js';
import { MemorySource } from '../../../src/io/index.js';
import { hasShared, sharedPath } from '../../support/samples.js';
import {
  convertBack,
  draw,
  join,
  largestDifference,
  noise,
  painted,
  pixelAt,
  psnr,
  scene,
  wordAt,
  words,
} from './fixtures.js';
import { hasMagick, magick } from './peers.js';

const decode = (file) => decodeImage(file, 'a.wvl');
const opaqueNoise = (width, height, level = (value) => value) => ({
  width,
  height,
  data: noise(width * height * 4).map((value, at) => (at % 4 === 3 ? 255 : level(value))),
});

/** The game's rules for a stream, followed one bit at a time. */
function readPlainly(bytes, start, length, { values, links }) {
  const head = (4 - (start % 4)) % 4;
  let limit = 8 * (head + 4 * Math.max(0, Math.floor((length - 1 - head) / 4)));
  let position = 0;
  const bit = () => ((bytes[start + (position >> 3)] ?? 0) >> (position++ & 7)) & 1;
  const output = [];
  while (limit - position >= 8) {
    let [link, depth] = [values.length + links.length / 2 - 1, 0];
    for (; link >= values.length; depth++) {
      if (position === limit && limit >= 8 * length) return output;
      if (position === limit) limit += 32;
      link = links[(link - values.length) * 2 + 1 - bit()];
    }
    if (link > 0) output.push(values[link]);
    else if (position + 10 <= limit)
      output.push(...Array([...Array(10).keys()].reduce((run, at) => run | (bit() << at), 0)).fill(0));
    else if (depth <= 8) break;
  }
  return output;
}

/** A code in which each 1 bit leads on and each 0 bit ends, so that lengths run from 1 to 15. */
function chainCode(runDepth) {
  const symbolAt = (depth) => (depth - runDepth + 16) % 16;
  const fields = [15, symbolAt(15), symbolAt(14)];
  for (let node = 1; node < 15; node++) fields.push(16 + node - 1, symbolAt(14 - node));
  const tree = new Uint8Array(Math.ceil((fields.length * 13) / 8));
  for (let at = 0; at < fields.length * 13; at++)
    tree[at >> 3] |= ((fields[Math.floor(at / 13)] >> (at % 13)) & 1) << (at & 7);
  return join(words(16, ...Array(16).keys()), tree);
}

describe.skipIf(!hasShared)('the WVL vectors', () => {
  it.each(['small-144x116', 'medium-288x232', 'unpadded-36x29', 'fullchroma-18x13'])('%s', async (name) => {
    const read = (extension) => readFileSync(sharedPath('samples/wvl', name + extension));
    const { bytes } = await convertAsset(new MemorySource(read('.wvl')), {});
    expect(largestDifference((await decode(bytes)).data, (await decode(read('.png'))).data)).toBe(0);
  });
});

describe('reading WVL', () => {
  it('ends a stream where the game does', () => {
    const mostlyOnes = fc.array(fc.oneof(fc.nat(255), fc.constantFrom(0xff, 0xfe, 0x7f)), { maxLength: 12 });
    const agrees = fc.property(fc.nat(15), fc.nat(3), mostlyOnes, (runDepth, gap, stream) => {
      const bytes = join(chainCode(runDepth), Array(gap).fill(0), stream);
      const code = readCode(bytes, padded(bytes), 0);
      const [expected, actual] = [new Int32Array(12_000), new Int32Array(12_000)];
      expected.set(readPlainly(bytes, code.end + gap, stream.length, code));
      readStream(padded(bytes), code.end + gap, stream.length, code, actual, 0);
      return largestDifference(actual, expected) === 0;
    });
    fc.assert(agrees, { numRuns: 1000 });
  });

  it('lays four tiles out in reading order', async () => {
    const header = new Uint8Array(0x9c);
    header.set(words(0, 0x9c, 0, 0, 0, 0, 0, 4, 3, 4, 4));
    for (let at = 0x5c; at < 0x8c; at += 4) header[at] = 4;
    const flat = (level) => words(...Array(16).fill(level), 0);
    const tiles = [0, 1, 2, 3].flatMap((tile) => [flat(200 * (tile + 1)), flat(512), flat(504)]);
    const image = await decode(join(header, chainCode(0), ...tiles));
    expect([image.width, image.height]).toEqual([8, 6]);
    expect(
      [
        [3, 3],
        [4, 0],
        [0, 4],
        [7, 5],
      ].map(([x, y]) => pixelAt(image, x, y)[2]),
    ).toEqual([50, 100, 150, 200]);
  });
});

describe('writing WVL', () => {
  it.each([
    [288, 232],
    [144, 116],
    [144, 113],
  ])('keeps a %ix%i picture in the shipped layout', async (width, height) => {
    const image = scene(width, height);
    const { bytes, warnings } = await convertBack('wvl', image);
    expect([0, 4, 0x1c, 0x20, 0x24, 0x28, 0x90, 0xa0].map((at) => wordAt(bytes, at))).toEqual([
      0x100,
      0x9c,
      width,
      height,
      9,
      1,
      width * width * 6,
      2 ** 31,
    ]);
    expect(psnr((await decode(bytes)).data, image.data)).toBeGreaterThan(44);
    expect(warnings).toEqual([]);
  });

  it.each([
    ['noise', opaqueNoise(288, 288)],
    ['saturated noise', opaqueNoise(288, 288, (value) => (value < 128 ? 0 : 255))],
  ])("stays within the game's limits on %s, and says what was lost", async (_, image) => {
    const { bytes, warnings } = await convertBack('wvl', image);
    expect(bytes.length).toBeLessThanOrEqual(248_832);
    expect(wordAt(bytes, 0x90)).toBeLessThanOrEqual(499_760);
    expect(wordAt(bytes, 0x9c)).toBeLessThanOrEqual(4096);
    expect(warnings).toEqual([expect.stringContaining('half resolution')]);
  });

  it('turns to full-size colour where half will not do and the game has room', async () => {
    const image = opaqueNoise(144, 116);
    const { bytes } = await convertBack('wvl', image);
    expect([wordAt(bytes, 0), wordAt(bytes, 0x90)]).toEqual([0, 144 * 144 * 12]);
    expect(psnr((await decode(bytes)).data, image.data)).toBeGreaterThan(40);
  });

  it('keeps any flat colour', async () => {
    const flat = fc.asyncProperty(fc.uint8Array({ minLength: 3, maxLength: 3 }), async (colour) => {
      const image = draw(18, 5, () => colour);
      expect(
        largestDifference((await decode((await convertBack('wvl', image)).bytes)).data, image.data),
      ).toBeLessThanOrEqual(1);
    });
    await fc.assert(flat);
  });

  it("keeps the original's name and unknown fields", async () => {
    const { bytes: original } = await convertBack('wvl', scene(36, 30));
    original.set(Buffer.from('c0067.tif\0xy'), 8);
    original.set(noise(48), 0x2c);
    const edit = painted(await decode(original), 8, [90, 90, 90]);
    const { bytes } = await convertBack('wvl', edit, original);
    expect(bytes.subarray(0, 0x5c)).toEqual(original.subarray(0, 0x5c));
    expect(psnr((await decode(bytes)).data, edit.data)).toBeGreaterThan(40);
  });

  it('says which size is needed', async () => {
    const { bytes } = await convertBack('wvl', scene(36, 30));
    await expect(convertBack('wvl', scene(36, 29), bytes)).rejects.toThrow('is 36x29, but this WVL needs 36x30');
    await expect(convertBack('wvl', scene(100, 80))).rejects.toThrow(/288x232.*144x116/);
  });
});

describe.skipIf(!hasMagick)('a real photograph', () => {
  it.each(['288x232', '144x116'])('keeps 40 dB at %s', async (size) => {
    const photograph = magick(`rose: -resize ${size}! png24:-`);
    const { bytes } = await convertBack('wvl', photograph);
    expect(psnr((await decode(bytes)).data, (await decode(photograph)).data)).toBeGreaterThanOrEqual(40);
  });
});
