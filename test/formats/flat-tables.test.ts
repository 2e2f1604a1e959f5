import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { rgss } from '../../src/codecs/ciphers/rgss.js';
import { createArchive, identify, updateArchive } from '../../src/index.js';
import { Source } from '../../src/io/index.js';
import { be32, bytesOf, field, le32, noise, textOf } from '../support/bytes.js';
import * as made from './classic-builders.js';
import { asPut, edited, filesOf, open, textsIn } from './classic-support.js';

const TWO = filesOf({ 'a.txt': 'first', 'b.txt': 'second' });
const SHIFT_JIS = '\x83\x65\x83\x58\x83\x67';

class Zeros extends Source {
  protected fill(target) {
    target.fill(0);
  }
}

describe.each([
  ['quake-pak', undefined, 55],
  ['doom-wad', undefined, 8],
  ['build-grp', undefined, 12],
  ['ea-big', undefined, 259],
  ['gta-img', '2', 23],
  ['rgssad', '1', 511],
  ['rgssad', '3', 511],
])('%s %s', (format, variant, limit) => {
  const create = async (name, options = {}) =>
    (await createArchive(asPut({ [name]: 'x' }), { format, variant, ...options })).archive.read();

  test(`holds a name of ${limit} bytes, and refuses a longer one by name`, async () => {
    expect((await open(await create('N'.repeat(limit)))).entries[0].name).toBe('N'.repeat(limit));
    await expect(create('N'.repeat(limit + 1))).rejects.toThrow(`"${'N'.repeat(limit + 1)}" takes ${limit + 1} bytes`);
  });

  test('writes names in the chosen encoding, and keeps their bytes without it', async () => {
    const bytes = await create('テスト', { encoding: 'shift_jis' });
    if (format !== 'rgssad') expect(textOf(bytes)).toContain(SHIFT_JIS);
    const [{ path }] = (await open(bytes)).entries;
    const again = await edited(bytes, { [path]: 'longer' });
    expect(Object.keys(await textsIn(again, { encoding: 'shift_jis' }))).toEqual(['テスト']);
  });
});

test.each([
  ['quake-pak', undefined, 2 ** 31, /allows 2147483647/],
  ['doom-wad', undefined, 2 ** 31, /allows 2147483647/],
  ['build-grp', undefined, 2 ** 31, /allows 2147483647/],
  ['ea-big', 'BIG4', 2 ** 32, /allows 4294967295/],
  ['ea-big', 'C0FB', 2 ** 24, /allows 16777215/],
  ['gta-img', '2', 2 ** 27, /"HUGE" takes/],
])('%s %s refuses to grow past its offsets', async (format, variant, size, message) => {
  await expect(createArchive([['HUGE', new Zeros('huge', size)]], { format, variant })).rejects.toThrow(message);
});

test.each([
  ['a text', 'PACKAGE CONTENTS\n'.repeat(50)],
  ['a Git pack', ['PACK', be32(2), be32(3), noise(500)]],
  ["another game's PACK", ['PACK', le32(16), le32(640), noise(1000)]],
  ["another game's PACK with a 64-bit count", ['PACK', le32(20), le32(0), noise(1000)]],
  ['notes on a PWAD', 'PWAD files are patches.\n'.repeat(50)],
  ['a text about BIGFOOT', 'BIGFOOT was seen.\n'.repeat(50)],
  ['noise that starts like a small BIG', ['\xc0\xfb\x12\x34\0\x01', 'six...name\0', noise(1000)]],
  ['a text about VER2', 'VER2 is newer.\n'.repeat(50)],
  ['a text about RPA', 'RPA-3.0 is a format.\n'],
])('%s is claimed by no format', async (_, parts) => {
  expect(await identify(bytesOf(parts))).toBeUndefined();
});

test.each([
  [
    /Daikatana/,
    ['PACK', le32(12), le32(576), Array(8).fill([field('a.wal', 56), le32(12), le32(1), le32(1), le32(1)])],
  ],
  [/BIG5/, ['BIG5', noise(20)]],
  [/"EB"/, ['EB\0\x03', noise(20)]],
  [/version 3 \(GTA IV\)/, ['\x52\x2a\x4e\xa9', le32(3)]],
  [/RGSSAD version 2/, ['RGSSAD\0\x02']],
  [/ZiX-12B/, ['ZiX-12B 0123456789abcdef\n']],
])('%s is refused by name', async (message, parts) => {
  await expect(open(bytesOf(parts))).rejects.toMatchObject({
    code: 'unsupported',
    message: expect.stringMatching(message),
  });
});

test('an edited PAK keeps its alignment and the junk after its names', async () => {
  const wanted = filesOf({ 'a.txt': 'a longer one', 'b.txt': 'second' });
  const bytes = await edited(made.buildPak(TWO, { alignment: 4 }), { 'a.txt': 'a longer one' });
  expect(bytes).toEqual(made.buildPak(wanted, { alignment: 4 }));
});

test('a file added to a GRP goes before any bytes that follow the last one', async () => {
  expect(textOf(await edited(made.buildGrp(TWO, '!trailer'), { C: 'third' }))).toMatch(/firstsecondthird!trailer$/);
});

test.each([
  { sizeField: le32, trailer: 'L253\0\0\0\0' },
  { sizeField: be32, trailer: 'L231' },
  { sizeField: () => le32(0) },
  { signature: 'C0FB' },
])('an edited BIG is what its own packer would make: %o', async (options) => {
  const wanted = filesOf({ 'b.txt': 'second', 'art/c.tga': 'third' });
  const bytes = await edited(made.buildBig(TWO, options), { 'art/c.tga': 'third' }, ['a.txt']);
  expect(bytes).toEqual(made.buildBig(wanted, options));
});

describe('IMG', () => {
  const sector = (text) => text.padEnd(2048, '\0');
  const endsEarly = made.buildImg(TWO, 2).subarray(0, 4096 + 'second'.length);

  test('pads new content to whole sectors', async () => {
    const bytes = await edited(made.buildImg(TWO, 2), { 'a.txt': 'x'.repeat(2049) });
    expect(await textsIn(bytes)).toEqual({ 'a.txt': 'x'.repeat(2049).padEnd(4096, '\0'), 'b.txt': sector('second') });
  });

  test('a last entry that ends early is normal, and is padded only when something follows it', async () => {
    expect((await open(endsEarly)).notes).toEqual([]);
    expect(await textsIn(await edited(endsEarly, { 'a.txt': 'new' }))).toMatchObject({ 'b.txt': 'second' });
    expect(await textsIn(await edited(endsEarly, { c: 'new' }))).toMatchObject({ 'b.txt': sector('second') });
  });

  test.each([
    [3000, ['a.txt', 'b.txt']],
    [2048, ['b.txt']],
    [2047, []],
  ])('of a file that has lost its last %i bytes, %j are damaged', async (lost, paths) => {
    const archive = await open(made.buildImg(TWO, 2).subarray(0, -lost));
    expect(archive.entries.filter((entry) => archive.isCutOff(entry)).map(({ path }) => path)).toEqual(paths);
  });

  test('a table that outgrows its sector moves the data', async () => {
    const added = Object.fromEntries(Array.from({ length: 70 }, (_, index) => [`${index}.dff`, sector(`${index}`)]));
    const texts = await textsIn(await edited(made.buildImg(TWO, 2), added));
    expect(texts).toEqual({ 'a.txt': sector('first'), 'b.txt': sector('second'), ...added });
  });

  test('version 1 opens and updates by its .dir file too', async () => {
    const { 'test.img': img, 'test.dir': dir } = made.buildImg(TWO, 1);
    const archive = await open({ 'GTA3.DIR': dir, 'GTA3.IMG': img });
    const { archive: newDir, siblings } = await updateArchive(archive, { remove: ['a.txt'] });
    const files = { 'GTA3.IMG': siblings.get('GTA3.IMG').read(), 'GTA3.DIR': newDir.read() };
    expect(await textsIn(files)).toEqual({ 'b.txt': sector('second') });
  });

  test('a disk image is not one, even beside a listing', async () => {
    const files = { 'disk.img': noise(8192), 'disk.dir': bytesOf('a line of a directory listing..\n'.repeat(4)) };
    await expect(open(files)).rejects.toMatchObject({ code: 'unknown-format' });
  });
});

describe('RGSSAD', () => {
  test('the cipher gives the same stream however its input is cut', () =>
    fc.assert(
      fc.property(fc.array(fc.uint8Array({ maxLength: 70, size: 'max' })), fc.nat(2 ** 32 - 1), (pieces, key) => {
        const stream = rgss.encrypt({ name: 'rgss', key: le32(key) });
        expect(bytesOf(pieces.map((piece) => stream(piece.slice())))).toEqual(made.rgssXor(bytesOf(pieces), key));
      }),
    ));

  test('removing a file from version 1 enciphers those after it anew', async () => {
    expect(await edited(made.buildRgss1(TWO), {}, ['a.txt'])).toEqual(made.buildRgss1(TWO.slice(1)));
  });

  test('version 1 cut off inside a name still gives the files before it', async () => {
    const archive = await open(made.buildRgss1(TWO).subarray(0, -12));
    expect(textOf(await archive.read('a.txt'))).toBe('first');
    expect(() => archive.requireComplete()).toThrow(/a name/);
  });

  test('the extension chooses the version of a new archive', async () => {
    const versionOf = async (name) => (await createArchive([], { format: 'rgssad', name })).archive.read()[7];
    expect([await versionOf('Game.rgss2a'), await versionOf('Game.rgss3a')]).toEqual([1, 3]);
  });
});
