import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createArchive, identify, updateArchive, verifyArchive } from '../../src/index.js';
import { buildZip } from '../support/builders.js';
import { bytesOf, le32, noise, textOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { hasShared, sha256, sharedPath } from '../support/samples.js';
import * as made from './classic-builders.js';
import { asPut, edited, filesOf, open, textsIn } from './classic-support.js';
import { buildBa2, buildBsa, buildMorrowind } from './engines/bethesda.js';
import { buildIoStore } from './engines/iostore.js';
import { buildPak, parsePak } from './engines/pak.js';
import { buildVpk } from './engines/vpk.js';

const TEXTS = { 'a/one.txt': 'the first text', 'a/two.txt': 'the second text', 'b/three.txt': 'the third text' };
const FILES = filesOf(TEXTS);
const patched = (bytes, at, ...parts) =>
  bytesOf(bytes.subarray(0, at), parts, bytes.subarray(at + bytesOf(parts).length));
const placeOf = (bytes, text) => textOf(bytes).lastIndexOf(text);

describe.skipIf(!hasShared)("other tools' bug reports", () => {
  const cases = hasShared ? readdirSync(sharedPath('faults/reports')).filter((name) => !name.startsWith('dds')) : [];
  test.each(cases)('%s', (name) => {
    const read = (file) => readFileSync(sharedPath('faults/reports', name, file));
    const { command, files = {}, error, exit = error ? 1 : 0 } = JSON.parse(read('expected.json').toString());
    const box = sandbox(
      Object.fromEntries(readdirSync(sharedPath('faults/reports', name)).map((file) => [file, read(file)])),
    );
    const { status, err } = box.grafs(...command);
    expect([status, err]).toEqual([exit, expect.stringContaining(error ?? '')]);
    for (const [path, digest] of Object.entries(files)) expect(sha256(box.read(path))).toBe(digest);
  });
});

describe('one bad row among good ones', () => {
  const [zip, vpk, ba2, xp3] = [
    buildZip(FILES),
    buildVpk(FILES, { version: 1 }),
    buildBa2(FILES),
    made.buildXp3(FILES),
  ];
  const [single] = vpk instanceof Uint8Array ? [vpk] : Object.values<Uint8Array>(vpk);
  test.each([
    ['ZIP', patched(zip, placeOf(zip, 'a/two.txt') - 46, 'XX'), 2],
    ['VPK', patched(single, placeOf(single, 'two\0') + 20, '\0\0'), 3],
    ['BA2', patched(ba2, placeOf(ba2, '\x0d\xf0\xad\xba'), 'XXXX'), 2],
    ['XP3', patched(xp3, placeOf(xp3, 'segm'), 'XXXX'), 2],
    ['Morrowind BSA', patched(buildMorrowind(FILES), 12 + 3 * 8 + 4, le32(9999)), 3],
    ['Quake PAK', patched(made.buildPak(FILES), made.buildPak(FILES).length - 8, le32(2 ** 30)), 2],
  ])('%s', async (_, bytes, count) => {
    const archive = await open(bytes);
    const texts = await Promise.all(archive.entries.map((entry) => archive.read(entry).then(textOf, () => undefined)));
    expect(texts.filter((text) => Object.values(TEXTS).includes(text))).toHaveLength(count);
    if (count < 3)
      expect(
        await verifyArchive(archive).then(
          (failures) => failures.length,
          () => 1,
        ),
      ).toBe(1);
  });
});

describe.skipIf(!hasShared)('an Unreal PAK with a name that leads to no record', () => {
  const LOST = 'Game/Lost.uasset';
  const original = () => new Uint8Array(readFileSync(sharedPath('faults/reports/pak-stray-index-row/game.pak')));
  const contentsOf = async (bytes) => {
    const archive = await open(bytes);
    await archive.directory.check();
    const read = (entry) => archive.read(entry).then(textOf, () => archive.damage(entry));
    return Object.fromEntries(await Promise.all(archive.entries.map(async (entry) => [entry.path, await read(entry)])));
  };

  test('keeps that name as it is through other edits', async () => {
    const put = { 'Game/Hero.uasset': 'a new hero', 'Game/New.uasset': 'added' };
    const after = await edited(original(), put, ['Game/Hero.uexp']);
    expect(await contentsOf(after)).toEqual({ ...put, [LOST]: 'the index has no record for it' });
    expect(textOf(after)).toContain('Lost.uasset\0\xf9\xff\xff\xff');
  });

  test('is sound again once that name is replaced or removed', async () => {
    const { [LOST]: _, ...sound } = await contentsOf(original());
    expect(await contentsOf(await edited(original(), { [LOST]: 'found' }))).toEqual({ ...sound, [LOST]: 'found' });
    const removed = await edited(original(), {}, [LOST]);
    expect(await contentsOf(removed)).toEqual(sound);
    expect(parsePak(removed)).toHaveLength(2);
  });

  test('is refused where an edit would give that name the record of another file', async () => {
    const bytes = bytesOf(textOf(original()).replaceAll('\xf9\xff\xff\xff', '\x18\0\0\0'));
    await expect(edited(bytes, { 'Game/New.uasset': 'added' })).rejects.toThrow(`"${LOST}" cannot be kept`);
  });
});

describe('what follows an archive', () => {
  const rgssad = made.buildRgss1(filesOf({ 'Data/a.rxdata': 'one', 'Data/b.rxdata': 'two', 'x/c.png': 'three' }));
  const second = 8 + 4 + 13 + 4 + 3;

  test.each([
    ['RGSSAD 1', rgssad],
    ['RPA', made.buildRpa(FILES)],
    ['signed VPK', buildVpk(FILES, { signed: true })],
    ['newer signed VPK', buildVpk(FILES, { signed: true, signatureHead: true })],
  ])('stays after an edit: %s', async (_, bytes) => {
    for (const junk of [bytesOf('\n'), new Uint8Array(4096), noise(100_000)]) {
      const after = await edited(bytesOf(bytes, junk), { 'a/new.txt': 'added' });
      expect(await textsIn(after)).toEqual({ ...(await textsIn(bytes)), 'a/new.txt': 'added' });
      expect(Buffer.compare(after, bytesOf(await edited(bytes, { 'a/new.txt': 'added' }), junk))).toBe(0);
    }
  });

  test.each([
    ['a wiped file before a whole one', patched(rgssad, second, new Uint8Array(24))],
    ['a wrong length of the last name', patched(rgssad.subarray(0, second + 24), second, 'XXXX')],
    ['a cut in a length', rgssad.subarray(0, second + 2)],
    ['a cut in a name', rgssad.subarray(0, second + 9)],
  ])('%s in an RGSSAD 1 is damage, and no junk', async (_, bytes) => {
    const archive = await open(bytes);
    expect(archive.entries).toHaveLength(1);
    expect(() => archive.requireComplete()).toThrow();
  });
});

test('CRCs that were all left zero are not checked, before or after an edit', async () => {
  const zip = buildZip(FILES);
  for (const { index } of textOf(zip).matchAll(new RegExp(`PK${String.fromCharCode(1, 2)}`, 'g')))
    zip.fill(0, index + 16, index + 20);
  expect((await open(zip)).notes).toEqual([expect.stringContaining('left blank')]);
  expect(await textsIn(await edited(zip, { 'a/one.txt': 'new' }))).toEqual({ ...TEXTS, 'a/one.txt': 'new' });
});

describe('disguises', () => {
  const wad = made.buildWad(filesOf({ A: 'first', B: 'second' }));

  test('an archive that is only stored in an unknown one does not pass for the file', async () => {
    expect(await identify(bytesOf('DATA', wad), { name: 'game.dat' })).toBeUndefined();
    expect(await identify(bytesOf('DATA', wad, noise(5000)), { name: 'game.wad' })).toBeUndefined();
    expect((await identify(bytesOf('DATA', wad), { name: 'game.wad' }))?.id).toBe('doom-wad');
  });

  test.each([7, 11])('an Unreal PAK %i is read behind junk, and with another magic number', async (version) => {
    const pak = buildPak(FILES, { version });
    expect(await textsIn(bytesOf(noise(99), pak), { name: 'a.pak' })).toEqual(TEXTS);
    const options = { format: 'unreal-pak' };
    const changed = await edited(
      patched(pak, placeOf(pak, '\xe1\x12\x6f\x5a'), 'GAME'),
      { 'a/one.txt': 'new' },
      [],
      options,
    );
    expect(textOf(changed)).toContain('GAME');
    expect(await textsIn(changed, options)).toEqual({ ...TEXTS, 'a/one.txt': 'new' });
  });

  test('a ZIP whose signatures were all changed is read, and not edited', async () => {
    const bytes = bytesOf(textOf(buildZip(FILES)).replaceAll('PK', 'QL'));
    expect(await textsIn(bytes, { format: 'zip' })).toEqual(TEXTS);
    await expect(edited(bytes, { x: 'new' }, [], { format: 'zip' })).rejects.toThrow('changed the ZIP signatures');
  });
});

describe('a refusal points the right way', () => {
  const { 'game.ucas': ucas, 'game.utoc': utoc } = buildIoStore(FILES);
  test.each([
    [{ 'game.ucas': ucas, 'game.utoc': utoc }, {}, 'Open game.utoc'],
    [{ 'pak01_003.vpk': noise(99) }, {}, 'pak01_dir.vpk'],
    [{ 'cut.pak': buildPak(FILES).subarray(0, 150) }, {}, 'footer at its end is missing'],
    [{ 'gta3.img': noise(4096) }, {}, 'gta3.dir'],
    [{ 'data.z01': noise(99) }, {}, 'split ZIP'],
    [{ 'a.7z': bytesOf('7z\xbc\xaf\x27\x1c', noise(99)) }, {}, '7-Zip'],
    [{ 'a.rpa': patched(made.buildRpa(FILES), 0, 'MYGAME1') }, {}, '--format renpy-rpa'],
    [{ 'a.wad': made.buildPak(FILES) }, { format: 'doom-wad' }, '--format quake-pak'],
  ])('%#: $2', async (files, options, words) => {
    const { code, message, hint } = await open(files, options).catch((error) => error);
    expect([code, `${message} ${hint}`]).toEqual(['unknown-format', expect.stringContaining(words)]);
  });

  test('a missing part is named in a field of its own', async () => {
    const missedBy = (files) => open(files).catch(({ missingFile }) => missingFile);
    expect(await missedBy({ 'game.ucas': ucas })).toBe('game.utoc');
    expect(await missedBy({ 'game.ucas': ucas, 'game.utoc': utoc })).toBeUndefined();
    expect(await missedBy({ 'pak01_003.vpk': noise(99) })).toBe('pak01_dir.vpk');
    expect(await missedBy({ 'gta3.img': noise(4096) })).toBe('gta3.dir');
    const table = await open({ 'game.utoc': utoc });
    const [entry] = table.entries;
    await expect(table.read(entry)).rejects.toMatchObject({ missingFile: 'game.ucas' });
    expect(table.problem(entry)?.missingFile).toBe('game.ucas');
  });

  test('names that are not UTF-8 point to --encoding', async () => {
    const bytes = buildBsa(filesOf({ 'a/90\xb0.nif': 'x' }));
    expect((await open(bytes)).notes).toEqual([expect.stringMatching(/90%B0.*--encoding/)]);
    expect((await open(bytes, { encoding: 'windows-1252' })).notes).toEqual([]);
  });

  test('locked and unsupported entries are not called damaged', async () => {
    const kindIn = async (bytes) => {
      const archive = await open(bytes);
      return [
        archive.problem(archive.entries[0]).kind,
        (await archive.read(archive.entries[0]).catch((error) => error)).code,
      ];
    };
    expect(await kindIn(buildPak(FILES, { key: Buffer.from(noise(32)) }))).toEqual(['locked', 'refused']);
    expect(await kindIn(buildPak(FILES, { codec: 'Bink' }))).toEqual(['unsupported', 'unsupported']);
    expect(await kindIn({ 'game.utoc': utoc })).toEqual(['damaged', 'damaged']);
  });
});

describe('edits that the game would ignore', () => {
  const create = async (format, texts) => (await createArchive(asPut(texts), { format, force: true })).archive.read();

  test("Ren'Py loads only compiled scripts", async () => {
    const bytes = await create('renpy-rpa', { 'a.rpy': 'old', 'a.rpyc': 'old' });
    await expect(edited(bytes, { 'a.rpy': 'new' })).rejects.toThrow('loads only "a.rpyc"');
    expect(await textsIn(await edited(bytes, { 'a.rpy': 'new', 'a.rpyc': 'new' }))).toEqual({
      'a.rpy': 'new',
      'a.rpyc': 'new',
    });
  });

  test('Godot follows .import and .remap files', async () => {
    const texts = { 'coin.png.import': 'x', '.import/coin.png-12ab.stex': 'x', 'a.gd.remap': 'x', 'a.gdc': 'x' };
    const bytes = await create('godot-pck', texts);
    await expect(edited(bytes, { 'coin.png': 'new' })).rejects.toThrow('".import/coin.png-12ab.stex" instead');
    const result = await updateArchive(await open(bytes), { put: asPut({ ...texts, 'a.gd': 'new' }) });
    expect(result).toMatchObject({
      added: ['a.gd'],
      removed: ['a.gd.remap'],
      notes: [expect.stringContaining('a.gd.remap')],
    });
    const again = await updateArchive(await open(result.archive.read()), { put: asPut({ ...texts, 'a.gd': 'new' }) });
    expect(again.added).toEqual([]);
  });

  test('a signed pak takes force', async () => {
    const archive = await open({ 'a.pak': buildPak(FILES), 'a.sig': noise(9) });
    await expect(updateArchive(archive, { remove: ['a/one.txt'] })).rejects.toThrow('signed by a.sig');
    expect((await updateArchive(archive, { remove: ['a/one.txt'] }, { force: true })).removed).toHaveLength(1);
  });

  test('a BSA has lower-case names in folders, and the flags of its content', async () => {
    await expect(createArchive(asPut({ 'a.nif': 'x' }), { format: 'bethesda-bsa' })).rejects.toThrow('in no folder');
    const bytes = await create('bethesda-bsa', { 'Meshes/A.NIF': 'x', 'Scripts/a.pex': 'x' });
    expect(Object.keys(await textsIn(bytes)).sort()).toEqual(['meshes/a.nif', 'scripts/a.pex']);
    expect([bytes[12], bytes[32], bytes[33]]).toEqual([0x93, 1, 0]);
  });
});

describe('encrypted XP3', () => {
  const scramble = (content) => content.map((byte) => byte ^ 0x36);
  const plain = filesOf({ 'a.png': '\x89PNG\r\n\x1a\n and more', 'b.tjs': 'var first = 1;\r\nvar second = 2;\r\n' });
  const scrambled = plain.map((file) => ({ ...file, content: scramble(file.content) }));
  test.each([
    ['two files', made.buildXp3(plain, { scramble })],
    [
      'sums of zero',
      made.buildXp3(
        plain.map((file) => ({ ...file, adler: 0 })),
        { scramble },
      ),
    ],
    ['sums of the stored bytes', made.buildXp3(scrambled)],
    ['the flag, and sums of the stored bytes', made.buildXp3(scrambled.slice(1), { flags: 0x80000000 })],
  ])('with %s gives no noise and takes no plain file', async (_, bytes) => {
    await expect(textsIn(bytes)).rejects.toMatchObject({ code: 'unsupported' });
    await expect(edited(bytes, { 'c.tjs': 'new' })).rejects.toThrow('encrypted');
  });

  test('with one large file takes no plain file', () =>
    expect(
      edited(made.buildXp3([{ name: 'a.bin', content: noise(2 ** 21) }], { scramble }), { 'c.tjs': 'new' }),
    ).rejects.toThrow('encrypted'));
});
