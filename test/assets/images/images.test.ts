import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeImage } from '../../../src/assets/images/index.js';
import { convertAsset } from '../../../src/index.js';
import { GrafsError, MemorySource } from '../../../src/io/index.js';
import targets from '../../fuzz/targets/images.js';
import { hasShared, samples, sha256 } from '../../support/samples.js';
import { BGRA, bmp, convertBack, dds, imageConverters, join, noise, pcx, png, SEEDS, tga } from './fixtures.js';

const claims = (bytes, name) =>
  imageConverters
    .filter(({ detect }) => detect(bytes.subarray(0, 256), { size: bytes.length, path: name }))
    .map(({ id }) => id);

describe.each(imageConverters)('$id', ({ id }) => {
  it('alone claims its files', async () => {
    for (const file of await SEEDS[id]()) expect(claims(file, id === 'tga' ? 'A.TGA' : 'nameless')).toEqual([id]);
  });

  it('writes a PNG with the same pixels, which converts back to the original itself', async () => {
    for (const file of await SEEDS[id]()) {
      const { bytes } = await convertAsset(file, { name: `a.${id}` });
      expect(await decodeImage(bytes, 'a.png')).toEqual(await decodeImage(file, `a.${id}`));
      expect((await convertBack(id, bytes, file)).bytes).toBe(file);
    }
  });

  it('names a file that is cut off', async () => {
    const [file] = await SEEDS[id]();
    const cut = new MemorySource(file.subarray(0, { dds: 140, pcx: 140 }[id] ?? file.length - 8), `cut.${id}`);
    await expect(convertAsset(cut)).rejects.toMatchObject({ code: 'damaged', file: `cut.${id}` });
  });
});

describe('detection', () => {
  it('leaves text alone, whatever its name', () => {
    for (const start of ['', '\n', '\n\n\n', 'BM', 'BMW owners', 'DDS notes']) {
      expect(claims(Buffer.from(start + 'plain text\n'.repeat(40)), 'notes.tga')).toEqual([]);
    }
  });

  it('leaves other bytes alone', () => {
    expect(claims(new Uint8Array(300), 'zeros.tga')).toEqual([]);
    fc.assert(fc.property(fc.uint8Array({ maxLength: 300, size: 'max' }), (bytes) => claims(bytes, 'a').length === 0));
  });
});

describe('bad input', () => {
  it.each(targets)('$name gives a picture or a GrafsError when mutated or cut', async ({ seeds, run }) => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 });
    const cut = fc.option(fc.nat(), { freq: 2 });
    const mutated = fc.asyncProperty(fc.constantFrom(...(await seeds())), edits, cut, async (seed, changes, length) => {
      const input = join(seed);
      for (const [at, value] of changes) input[at % input.length] = value;
      const error = await run(length === null ? input : input.subarray(0, length % input.length)).catch((e) => e);
      if (error) expect(error).toBeInstanceOf(GrafsError);
    });
    await fc.assert(mutated);
  });

  const liars = (side) => [
    dds(side, side, 'DXT1', noise(64)),
    dds(side, side, BGRA, noise(64)),
    join(pcx({ width: side, height: side, depth: 1, planes: 1, rows: [] }).with(67, 0x20), noise(64)),
    tga(10, side, side, 32, 0, noise(64)),
    bmp(side, side, 8, 1, noise(8), [0, 1]),
    png({ width: side, height: side, type: 6, rows: [[1]] }),
  ];

  it.each([
    [8000, 'damaged'],
    [60000, 'limit'],
  ])('refuses a header that claims %i pixels a side as %s', async (side, code) => {
    for (const file of liars(side)) await expect(decodeImage(file, 'a.tga')).rejects.toMatchObject({ code });
  });

  it('says so when the edited file is no PNG', async () => {
    await expect(convertBack('dds', noise(99))).rejects.toThrow('not a PNG');
  });
});

describe.skipIf(!hasShared)('real files', () => {
  it('decode to the recorded pixels', async () => {
    for (const { location, expected } of [...samples('pcx/'), ...samples('dds/')]) {
      expect(sha256((await decodeImage(readFileSync(location), location)).data), location).toBe(
        expected.files.rgba.sha256,
      );
    }
  });
});
