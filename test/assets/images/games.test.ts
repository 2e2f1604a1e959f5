import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeImage, encodePng } from '../../../src/assets/images/index.js';
import { buildArt } from '../../../src/formats/build-art.js';
import { quakeWad } from '../../../src/formats/quake-wad.js';
import { renderwareTxd } from '../../../src/formats/renderware-txd.js';
import { GrafsError, openArchive, updateArchive } from '../../../src/index.js';
import { describeContract, describeSampleContract } from '../../formats/contract.js';
import targets from '../../fuzz/targets/game-pictures.js';
import { bytesOf, le16, le32, noise, textOf } from '../../support/bytes.js';
import { draw, painted, pixelAt, png, scene, wordAt } from './fixtures.js';
import * as made from './game-fixtures.js';

const { opened, GAME_SEEDS } = made;
const colourOf = (index) => [...made.palette().subarray(index * 3, index * 3 + 3), 255];
const CLEAR = [0, 0, 0, 0];

describeContract({ format: quakeWad, build: made.wad2, name: (index) => `wall${index}.mip` });
describeSampleContract({
  format: buildArt,
  files: () => ({ 'a.art': made.art(256, [made.tile(2, 3), undefined, made.tile(4, 1)]) }),
  edit: () => made.tile(7, 7),
  name: '257.tile',
});
describeSampleContract({
  format: renderwareTxd,
  files: () => ({ 'a.txd': made.txd(['a', 'b'].map((name) => made.native(name, { levels: [noise(256)] }))) }),
  edit: () => made.native('other', { side: 4, levels: [noise(64)] }),
  name: 'new.txn',
});

describe.each(Object.entries(GAME_SEEDS))('%s', (id, [path, seeds]) => {
  test('is recognised, and an untouched picture keeps its bytes', async () => {
    for (const seed of await seeds()) {
      const file = await opened(path, seed);
      expect(file.id).toBe(id);
      expect((await file.edit(file.parts)).bytes).toEqual(seed);
    }
  });
});

test.each(targets)('$name gives a result or a GrafsError when mutated or cut', async ({ seeds, run }) => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
  const mutated = fc.asyncProperty(
    fc.constantFrom(...(await seeds())),
    edits,
    fc.option(fc.nat(), { freq: 2 }),
    async (seed, changes, length) => {
      const input = bytesOf(seed);
      for (const [at, value] of changes) input[at % input.length] = value;
      await run(length === null ? input : input.subarray(0, length % input.length)).catch((error) => {
        if (!(error instanceof GrafsError)) throw error;
      });
    },
  );
  await fc.assert(mutated, { numRuns: 40 });
});

describe('VTF', () => {
  test.each([0, 1, 2, 3, 4, 5])('7.%i has its largest level last, and each frame and face apart', async (minor) => {
    const faces = minor < 5 ? 7 : 6;
    const pixels = noise(2 * faces * (4 + 16));
    const file = await opened(
      'a.vtf',
      made.vtf({ minor, width: 2, height: 2, format: 0, levels: 2, frames: 2, flags: 0x4000, pixels }),
    );
    expect(Object.keys(file.parts)).toHaveLength(2 * faces);
    const start = 2 * faces * 4 + (faces + 1) * 16;
    expect(file.parts['1.lf'].data).toEqual(pixels.subarray(start, start + 16));
    const { bytes } = await file.edit({ '1.lf': draw(2, 2, () => [1, 2, 3, 4]) });
    const wanted = bytesOf(pixels);
    for (const at of [(faces + 1) * 4, start, start + 4, start + 8, start + 12]) wanted.set([1, 2, 3, 4], at);
    expect(bytes).toEqual(bytesOf(file.bytes.subarray(0, -pixels.length), wanted));
  });

  test('takes a new size that Source allows, moving later resources', async () => {
    const file = await opened('a.vtf', made.vtf({ minor: 4, levels: 2, pixels: noise(320), after: 'keys' }));
    const { bytes, image } = await file.edit(scene(16, 4));
    expect([image, bytes[56], textOf(bytes.subarray(wordAt(bytes, 100)))]).toEqual([scene(16, 4), 5, 'keys']);
    await expect(file.edit(scene(12, 4))).rejects.toThrow('powers of two');
    expect((await file.edit(scene(12, 4), { force: true })).image).toEqual(scene(12, 4));
  });

  test('refuses frames of different sizes', async () => {
    const file = await opened('a.vtf', made.vtf({ frames: 2, pixels: noise(512) }));
    await expect(file.edit({ 0: scene(4, 4) })).rejects.toThrow('must be of one size');
  });
});

describe('Godot', () => {
  const stem = `.godot/imported/coin.png-${'0'.repeat(32)}`;
  const files = {
    [`${stem}.etc2.ctex`]: made.ctex(8, 8, 30, noise(32)),
    [`${stem}.s3tc.ctex`]: made.ctex(8, 8, 17, new Uint8Array(32)),
    'menu/coin.png.import': bytesOf('path="res://.godot/imported/coin.png-1.ctex"'),
    'art.v2/coin.png.import': bytesOf(`path.s3tc="res://${stem}.s3tc.ctex"`),
  };
  const copy = (kind) =>
    opened(`${stem}.${kind}.ctex`, files[`${stem}.${kind}.ctex`], { files, container: 'godot-pck' });

  test("the best copy gives a PNG under the project's name, and an edit reaches the other", async () => {
    expect((await copy('etc2')).exported).toEqual([]);
    const best = await copy('s3tc');
    expect(best.exported.map(({ sourcePath }) => sourcePath)).toEqual(['art.v2/coin.png']);
    const { replaced } = await best.edit(draw(8, 8, () => [255, 0, 0]));
    const other = await opened('a.ctex', replaced.get(`${stem}.etc2.ctex`));
    expect([wordAt(other.bytes, 48), pixelAt(other.image, 3, 3)]).toEqual([30, [255, 0, 0, 255]]);
  });

  test('a WebP stays one, with the colours of transparent pixels and a chain of mipmaps', async () => {
    const [, , , , , , , seed] = await GAME_SEEDS['godot-texture'][1]();
    const level = seed.subarray(56);
    const edit = scene(8, 4, (x) => x * 30);
    const { bytes, image } = await (
      await opened('a.ctex', made.ctex(1, 1, 5, [level, level], { storage: 2, mipmaps: 1 }))
    ).edit(edit);
    expect([image, wordAt(bytes, 8), wordAt(bytes, 44), textOf(bytes).split('RIFF').length - 1]).toEqual([
      edit,
      8,
      3,
      4,
    ]);
  });
});

describe('Doom', () => {
  const lump = made.patch(3, [[[0, 9]], [[1, 200, 9]]], [5, -7]);

  test('a picture is transparent between its posts, and its offsets are in the PNG', async () => {
    const { image, exported } = await opened('a.lmp', lump);
    expect([pixelAt(image, 0, 0), pixelAt(image, 1, 1), pixelAt(image, 0, 1)[3]]).toEqual([
      colourOf(9),
      colourOf(200),
      0,
    ]);
    expect(textOf(exported[0].bytes)).toContain('grAb\0\0\0\x05\xff\xff\xff\xf9');
  });

  test('any shape of any height goes back, and keeps its offsets', () =>
    fc.assert(
      fc.asyncProperty(
        fc.integer({ min: 1, max: 900 }),
        fc.array(fc.nat(900), { maxLength: 6 }),
        async (height, edges) => {
          const isSeen = (x, y) => (edges.filter((edge) => edge <= y).length + x) % 2 === 0;
          const edit = draw(2, height, (x, y) => (isSeen(x, y) ? colourOf((x + y * 2) % 256) : CLEAR));
          const { bytes, image } = await (await opened('a.lmp', lump)).edit(edit, { force: true });
          expect(draw(2, height, (x, y) => (pixelAt(image, x, y)[3] ? pixelAt(image, x, y) : CLEAR))).toEqual(edit);
          expect(bytes.subarray(4, 8)).toEqual(lump.subarray(4, 8));
        },
      ),
      { numRuns: 30 },
    ));

  test('new offsets in the PNG are an edit', async () => {
    const file = await opened('a.lmp', lump);
    const rows = [0, 1, 2].map((y) => [...pixelAt(file.image, 0, y), ...pixelAt(file.image, 1, y)]);
    const { bytes } = await file.edit(
      png({ width: 2, height: 3, type: 6, rows, chunks: { grAb: [0, 0, 0, 1, 0, 0, 0, 2] } }),
    );
    expect(bytes.subarray(4, 8)).toEqual(bytesOf(le16(1), le16(2)));
  });

  test('a flat keeps its size, and has no holes', async () => {
    const file = await opened('FLOOR', noise(4096), { hint: { type: 'doom-flat' }, container: 'doom-wad' });
    await expect(file.edit(scene(32, 128))).rejects.toThrow('must stay 64x64');
    await expect(file.edit(painted(file.image, 2, CLEAR))).rejects.toThrow('transparent');
  });
});

describe('palettes', () => {
  test.each([
    ['doom-picture', 'PLAYPAL'],
    ['quake-miptex', 'gfx/palette.lmp'],
    ['quake-wal', 'pics/colormap.pcx'],
    ['build-tile', 'PALETTE.DAT'],
  ])('%s names its missing %s', async (id, name) => {
    const [path, seeds] = GAME_SEEDS[id];
    await expect(opened(path, seeds()[0], { files: {} })).rejects.toMatchObject({
      code: 'not-found',
      reason: expect.stringContaining(name),
    });
  });

  test('a wall takes the nearest colour that does not glow, in every level, and nothing else changes', async () => {
    const file = await opened('a.mip', made.miptex('wall'));
    const [red, green, blue] = colourOf(240);
    const { bytes, warnings } = await file.edit(painted(file.image, 8, [red, green, blue ^ 1]));
    expect(warnings).toEqual([expect.stringContaining('64 pixels were not in the palette')]);
    expect(bytes[40]).toBeLessThan(224);
    expect([296, 360, 376].map((at) => bytes[at])).toEqual(Array(3).fill(bytes[40]));
    expect(bytes.filter((value, at) => value !== file.bytes[at]).length).toBeLessThanOrEqual(64 + 16 + 4 + 1);
    await expect(file.edit(draw(24, 16, () => colourOf(1)))).rejects.toThrow('multiples of 16');
  });

  test("a picture's own palette is kept, unless the PNG is indexed with new colours", async () => {
    const file = await opened('{a.mip', made.miptex3('{a'));
    const tail = ({ bytes }) => bytes.subarray(380);
    expect(tail(await file.edit(scene(16, 16)))).toEqual(tail(file));
    const rows = Array(16).fill([...Array(8).fill(0), ...Array(8).fill(1)]);
    const { image, bytes } = await file.edit(
      png({ width: 16, height: 16, type: 3, rows, chunks: { PLTE: [0, 0, 0, 1, 2, 3], tRNS: [0] } }),
    );
    expect([bytes[40], pixelAt(image, 9, 0)]).toEqual([255, [1, 2, 3, 255]]);
  });

  test('a Build tile is stored by column, and keeps its animation at a new size', async () => {
    const file = await opened('1.tile', made.tile(2, 3));
    const edit = draw(3, 2, (x, y) => pixelAt(file.image, y, x));
    const [a, b, c, d, e, f] = file.bytes.subarray(8);
    expect((await file.edit(edit)).bytes).toEqual(
      bytesOf(le16(3), le16(2), le32(0x12345678), Uint8Array.of(a, d, b, e, c, f)),
    );
  });
});

describe('TXD', () => {
  const plain = (name, side) => made.native(name, { side, levels: [noise(side * side * 4)] });

  test('textures are replaced, added and removed as a writer of the whole file would', async () => {
    const archive = await openArchive(made.txd([plain('a', 2), plain('b', 2), plain('c', 2)]));
    const edited = await updateArchive(archive, {
      put: { 'a.txn': plain('a', 4), 'd.txn': plain('d', 1) },
      remove: ['b.txn'],
    });
    expect(edited.archive.read()).toEqual(made.txd([plain('a', 4), plain('c', 2), plain('d', 1)]));
    const renamed = await updateArchive(archive, { put: { 'a.txn': plain('z', 1) } });
    expect(renamed.archive.read()).toEqual(made.txd([plain('a', 1), plain('b', 2), plain('c', 2)]));
  });

  test('an opaque texture that gains holes says that it has alpha', async () => {
    const file = await opened(
      'a.txn',
      made.native('a', { raster: 0x200, code: 'DXT1', flags: 8, levels: [new Uint8Array(32)] }),
    );
    const { bytes } = await file.edit(painted(file.image, 2, CLEAR));
    expect([wordAt(bytes, 96), bytes[111]]).toEqual([0x100, 9]);
  });

  test('a new size gets a whole chain, in chunks of the right sizes', async () => {
    const file = await opened('a.txn', made.native('a', { levels: [noise(256), noise(64)] }));
    const { bytes } = await file.edit(draw(2, 2, () => [9, 9, 9, 9]));
    expect(bytes).toEqual(made.native('a', { side: 2, levels: [16, 4].map((size) => new Uint8Array(size).fill(9)) }));
  });
});

test('TLG5 and TLG6 hold any picture exactly, and keep their version and tags', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(made.tlg5, made.tlg6),
      fc.nat(40),
      fc.nat(20),
      fc.constantFrom(0, 3, 255),
      fc.nat(),
      async (build, width, height, range, seed) => {
        const edit = {
          width: width + 4,
          height: height + 1,
          data: noise((width + 4) * (height + 1) * 4, seed).map((level) => (level & range) | 4),
        };
        const original = made.tlg0(build(4));
        const { image, bytes } = await (await opened('a.tlg', original)).edit(edit);
        expect([image, bytes.subarray(15, 27), bytes.subarray(-16)]).toEqual([
          edit,
          original.subarray(15, 27),
          original.subarray(-16),
        ]);
      },
    ),
  ));

test('in a TIM zero is transparent, so painted black gets the top bit, which other pixels keep', async () => {
  const file = await opened('a.tim', made.tim(2, 3, 1, undefined, bytesOf([0x001f, 0x801f, 0].map(le16))));
  expect(pixelAt(file.image, 2, 0)).toEqual(CLEAR);
  const { bytes } = await file.edit(draw(3, 1, (x) => [CLEAR, [0, 255, 0], [0, 0, 0]][x]));
  expect(bytes.subarray(20)).toEqual(bytesOf([0, 0x83e0, 0x8000].map(le16)));
  await expect(file.edit(scene(4, 1))).rejects.toThrow('must stay 3x1');
});

test("RPG Maker's key comes from the picture itself", async () => {
  const [before, after] = await Promise.all([scene(4, 4), scene(5, 3)].map(encodePng));
  const file = await opened('a.rpgmvp', made.masked(before));
  expect(await decodeImage(file.exported[0].bytes, 'a.png')).toEqual(scene(4, 4));
  expect((await file.edit(after)).bytes).toEqual(made.masked(after));
  await expect(file.edit(noise(99))).rejects.toThrow('not a PNG');
});

test('a KTX has padded rows, may be upside down, and has no way back', async () => {
  const keys = `${textOf(le32(23))}KTXorientation\0S=r,T=u\0\0`;
  const file = await opened(
    'a.ktx',
    made.ktx([0x1401, 0x1907, 0x8051], 1, 2, Uint8Array.of(1, 2, 3, 0, 4, 5, 6, 0), { keys }),
  );
  expect([...file.image.data]).toEqual([4, 5, 6, 255, 1, 2, 3, 255]);
  await expect(file.edit(scene(1, 2))).rejects.toThrow('no way back');
});
