import { unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { checkChange } from '../../src/archive/index.js';
import { createArchive, openArchive, Source, updateArchive } from '../../src/index.js';
import { buildCgf } from '../support/builders.js';
import { bytesOf, textOf } from '../support/bytes.js';
import * as made from './classic-builders.js';
import { asPut, filesOf, open, textsIn } from './classic-support.js';

const TEXTS = { 'maps/a.bsp': 'first', 'maps/sub/b.bsp': 'second', 'c.cfg': 'third' };
const PAK = made.buildPak(filesOf(TEXTS));
const NEW = bytesOf('new');
const changed = async (bytes, changes, options = {}) =>
  (await updateArchive(await open(bytes), changes, options)).archive.read();
const namesIn = async (bytes) => (await open(bytes)).entries.map(({ name }) => name);

/** Zeros that take no memory. */
class Zeros extends Source {
  protected fill(target) {
    target.fill(0);
  }
}

describe('renames', () => {
  test.each([
    [{ 'c.cfg': 'cfg/d.cfg' }, ['maps/a.bsp', 'maps/sub/b.bsp', 'cfg/d.cfg']],
    [{ 'c.cfg': 'cfg/' }, ['maps/a.bsp', 'maps/sub/b.bsp', 'cfg/c.cfg']],
    [{ 'c.cfg': 'C.CFG' }, ['maps/a.bsp', 'maps/sub/b.bsp', 'C.CFG']],
    [{ 'MAPS\\': 'old/levels' }, ['old/levels/a.bsp', 'old/levels/sub/b.bsp', 'c.cfg']],
    [{ 'maps/sub': '.' }, ['maps/a.bsp', 'b.bsp', 'c.cfg']],
    [{ 'c.cfg': 'maps/a.bsp', 'maps/a.bsp': 'c.cfg' }, ['c.cfg', 'maps/sub/b.bsp', 'maps/a.bsp']],
  ])('%j', async (rename, names) => {
    const bytes = await changed(PAK, { rename });
    expect(Object.entries(await textsIn(bytes))).toEqual(names.map((name, at) => [name, Object.values(TEXTS)[at]]));
  });

  test.each([
    [{ rename: { 'c.cfg': 'MAPS/A.BSP' } }, 'there is an entry "maps/a.bsp" already'],
    [{ rename: { 'c.cfg': 'x', 'maps/a.bsp': 'X' } }, 'are one name to the game'],
    [{ rename: { 'c.cfg': '../x' } }, 'not a relative path'],
    [{ rename: { map: 'x' } }, 'has no entry or folder "map"'],
    [{ rename: { 'c.cfg': 'x' }, remove: ['c.cfg'] }, 'both renamed and removed'],
    [[{ operation: 'add', path: 'c.cfg', content: NEW }], 'cannot be added'],
    [[{ operation: 'replace', path: 'x', content: NEW }], 'has no entry "x"'],
  ])('refuses %j', (changes, message) => expect(changed(PAK, changes)).rejects.toThrow(message));

  test('content goes by the paths afterwards', async () => {
    const put = asPut({ 'c.cfg': 'added', 'c.old': 'replaced' });
    const result = await updateArchive(await open(PAK), { rename: { 'c.cfg': 'c.old' }, put });
    expect(result).toMatchObject({ added: ['c.cfg'], replaced: ['c.cfg'], renamed: [{ from: 'c.cfg', to: 'c.old' }] });
    expect(await textsIn(result.archive.read())).toMatchObject({ 'c.cfg': 'added', 'c.old': 'replaced' });
  });

  test("a ZIP's local headers and folder records follow", async () => {
    const zip = zipSync({ old: { 'a.txt': NEW, empty: {} }, 'other.txt': NEW });
    const bytes = await changed(zip, { rename: { old: 'née' } });
    expect(Object.keys(unzipSync(bytes))).toEqual(['née/', 'née/a.txt', 'née/empty/', 'other.txt']);
    expect(textOf(bytes)).not.toContain('old/');
  });

  test("an XP3's unknown chunks stay", async () => {
    const bytes = await changed(made.buildXp3(filesOf(TEXTS), { inProgram: true }), { rename: { maps: 'x' } });
    expect(textOf(bytes).match(/time/g)).toHaveLength(3);
  });

  test('a format with no names says what it can do', () =>
    expect(
      changed(buildCgf([{ type: 0xcccc0001, version: 0x744, id: 1, content: NEW }]), {
        rename: { '0001_Helper_0744.bin': 'x' },
      }),
    ).rejects.toMatchObject({ code: 'unsupported', hint: 'It can replace, add, remove.' }));
});

describe('limits', () => {
  const many = (count) => Array.from({ length: count }, (_, index) => [`f${index}`, NEW]);

  test.each(['gta-img', 'build-grp'])('%s has no folders', (format) =>
    expect(createArchive([['cars/a.dff', NEW]], { format })).rejects.toThrow('is in a folder'),
  );

  test.each(['gta-img', 'build-grp', 'ea-big', 'xp3', 'rgssad', 'quake-pak', 'renpy-rpa', 'doom-wad'])(
    '%s takes no names that differ only in case',
    (format) => expect(createArchive(asPut({ 'a.dff': '1', 'A.DFF': '2' }), { format })).rejects.toThrow('one name'),
  );

  test("an engine's count of files yields to a variant, to force, and to an archive that is past it", async () => {
    const create = (count, options = {}) => createArchive(many(count), { format: 'quake-pak', ...options });
    await expect(create(2049)).rejects.toMatchObject({ code: 'limit', message: expect.stringContaining('2048') });
    expect((await create(2049, { variant: 'quake2' })).variant).toBe('quake2');
    const full = (await create(2048)).archive.read();
    await expect(changed(full, { put: { more: NEW } })).rejects.toThrow('2049 entries');
    const past = await changed(full, { put: { more: NEW } }, { force: true });
    expect(await namesIn(await changed(past, { put: { again: NEW } }))).toHaveLength(2050);
  });

  test.each([
    ['ea-big', 'a.big', 'Generals'],
    ['valve-vpk', 'a.vpk', 'ValvePak'],
    ['quake-pak', 'a.pak', 'Quake PAK allows'],
  ])('%s stops at 2 GiB', (format, name, message) =>
    expect(createArchive([['a', new Zeros('a', 2 ** 31)]], { format, name })).rejects.toThrow(message),
  );

  test('a ZIP named .pak stays within what CryEngine reads', async () => {
    await expect(createArchive(many(65535), { format: 'zip', name: 'a.pak' })).rejects.toThrow('CryEngine allows');
    expect((await createArchive(many(1), { format: 'zip', name: 'a.pak' })).variant).toBe('cryengine');
  });

  test('checkChange refuses without any content', async () => {
    const archive = await open(PAK);
    const reasonFor = (change) => checkChange(archive, change)?.reason;
    expect(reasonFor({ operation: 'add', path: 'x'.repeat(56) })).toContain('allows 55');
    expect(reasonFor({ operation: 'rename', path: 'c.cfg', to: 'maps/A.bsp' })).toContain('one name');
    expect(reasonFor({ operation: 'remove', path: 'nothing' })).toContain('has no entry');
    expect(reasonFor({ operation: 'rename', path: 'maps', to: 'levels' })).toBeUndefined();
    expect(reasonFor({ operation: 'replace', path: 'c.cfg', size: 9 })).toBeUndefined();
  });
});

test.each(['quake-pak', 'ea-big', 'zip', 'rgssad', 'snowy-arf', 'xp3', 'renpy-rpa'])(
  '%s keeps stored names as they were',
  async (format) => {
    const names = ['a\\gun?.mdl', 'b/aux.txt', 'B/AUX.txt'];
    const additions = names.map((storedName, at) => ({
      operation: 'add' as const,
      path: `${at}`,
      storedName,
      content: NEW,
    }));
    expect(await namesIn((await createArchive(additions, { format })).archive.read())).toEqual(names);
  },
);

test("an entry is not given a folder's name, unless the folder goes", async () => {
  const archive = await openArchive(PAK);
  await expect(updateArchive(archive, { rename: { 'c.cfg': 'Maps' } })).rejects.toMatchObject({
    code: 'refused',
    hint: expect.stringContaining('"Maps/"'),
  });
  const { renamed } = await updateArchive(archive, { rename: { 'c.cfg': 'maps', maps: 'levels' } });
  expect(renamed).toContainEqual({ from: 'c.cfg', to: 'maps' });
});

test('wrong arguments are usage errors, or work', async () => {
  await expect(openArchive('a path' as never)).rejects.toMatchObject({
    code: 'usage',
    hint: expect.stringContaining('openArchiveFile'),
  });
  const archive = await openArchive(new Uint8Array(PAK).buffer);
  expect(await archive.select('*.cfg')).toHaveLength(1);
  for (const changes of [
    undefined,
    { put: 5 },
    { remove: [5] },
    { put: { a: 5 } },
    { replace: {} },
    [{ operation: 'remove' }],
  ])
    await expect(updateArchive(archive, changes as never)).rejects.toMatchObject({ code: 'usage' });
  await expect(archive.read(5 as never)).rejects.toMatchObject({ code: 'usage' });
  await expect(createArchive({}, undefined)).rejects.toMatchObject({ code: 'usage' });
});
