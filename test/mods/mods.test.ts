import { chmodSync, readFileSync, statSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import {
  createModFile,
  installModFile,
  listModsIn,
  uninstallModFrom,
  updateArchiveFile,
} from '../../src/node/index.js';
import { buildImg, buildPak, buildWad } from '../formats/classic-builders.js';
import { arf, contentsOf, GROWN, IMG, moveToAnotherDisk, vpk, within } from '../safety/support.js';
import { buildZip, filesFrom } from '../support/builders.js';
import { bytesOf, textOf } from '../support/bytes.js';
import { binary, csf, ENTRIES, gameFiles, lines, modding } from './support.js';

const cfg = (changes) => ({ 'cfg/game.cfg': lines(changes) });
const tweaked = (text) => `${text.slice(0, 500)}!${text.slice(501)}`;
const zip = (contents) => textOf(buildZip(filesFrom(contents)));

test('a mod changes, adds and removes entries and loose files, and leaves no trace', async () => {
  const box = modding();
  chmodSync(box.path('game/readme.txt'), 0o640);
  const entries = { 'art/a.bin': tweaked(binary(1)), 'art/b.bin': null, 'art/new.bin': binary(9) };
  await box.make('m', gameFiles(entries, { 'readme.txt': null, 'new/deep/file.txt': 'new' }));
  await box.install('m');
  const { 'art/b.bin': _, ...expected } = { ...ENTRIES, ...entries };
  expect(await box.entries()).toEqual(expected);
  expect(box.list('game').filter((path) => !path.startsWith('.'))).toEqual(['data/main.arf', 'new/deep/file.txt']);
  expect(await box.mods()).toMatchObject([{ name: 'm', changes: 5, wiped: [] }]);
  expect(await box.install('m')).toMatchObject({ wasInstalled: true, files: [] });
  moveToAnotherDisk(box.game);
  await box.uninstall('m');
  expect([box.snapshot(), statSync(box.path('game/readme.txt')).mode & 0o777]).toEqual([
    box.snapshot('original'),
    0o640,
  ]);
});

test("a mod is small, the same each time, and has none of the game's data, even what it renames or swaps", async () => {
  const box = modding();
  const edited = gameFiles({
    'art/a.bin': binary(2),
    'art/b.bin': tweaked(binary(1)),
    'art/c.bin': null,
    'moved.bin': binary(3),
  });
  await box.make('m', edited);
  const first = box.read('m.grafsmod');
  expect((await box.make('m', edited)).backups).toEqual([]);
  expect([box.read('m.grafsmod'), first.length < 1300]).toEqual([first, true]);
  expect(
    Object.entries(unzipSync(first)).filter(([name, bytes]) => name !== 'manifest.json' && bytes.length > 60),
  ).toEqual([]);
  await box.install('m');
  expect(await box.entries()).toEqual(await contentsOf(box.path('edited/data/main.arf')));
});

describe('with other mods and patches', () => {
  test('text merges by line, with the line ends of the game, and mods come off in any order', async () => {
    const box = modding();
    await box.make('a', gameFiles(cfg({ 3: 'a' })));
    await box.make('b', gameFiles(cfg({ 4: 'b' })));
    box.patch(gameFiles({ 'cfg/game.cfg': `// v2\r\n${lines({ 9: 'patch' }, '\r\n')}` }));
    const patched = box.snapshot();
    const expected = (changes) => `// v2\r\n${lines({ 9: 'patch', ...changes }, '\r\n')}`;
    await box.install('a');
    expect((await box.install('b')).merged).toEqual(['data/main.arf_files/cfg/game.cfg']);
    expect((await box.entries())['cfg/game.cfg']).toBe(expected({ 3: 'a', 4: 'b' }));
    await box.uninstall('a');
    expect((await box.entries())['cfg/game.cfg']).toBe(expected({ 4: 'b' }));
    await box.uninstall('b');
    expect(box.snapshot()).toEqual(patched);
  });

  test('a string table merges by key, and a clash names the key', async () => {
    const table = (changes) => gameFiles({ 'text.csf': csf({ hello: 'Hello', bye: 'Bye', ...changes }) });
    const box = modding(table({}));
    await box.make('a', table({ hello: 'Hallo' }));
    await box.make('b', table({ bye: 'Tschüss' }));
    await box.make('c', table({ hello: 'Salut' }));
    box.patch(table({ added: 'New' }));
    for (const name of ['a', 'b']) await box.install(name);
    expect((await box.entries())['text.csf']).toBe(csf({ hello: 'Hallo', bye: 'Tschüss', added: 'New' }));
    await expect(box.install('c')).rejects.toThrow(/clashes with the mod "a" in .*text\.csf, key "hello"/);
  });

  test.each([
    ['the same line', cfg({ 3: 'a' }), cfg({ 3: 'b' }), 'game.cfg'],
    ['one binary entry', { 'art/a.bin': binary(7) }, { 'art/a.bin': binary(8) }, 'a.bin'],
    ['a change and a removal', { 'art/a.bin': binary(7) }, { 'art/a.bin': null }, 'a.bin'],
    ['two additions', { 'new.bin': 'a' }, { 'new.bin': 'b' }, 'new.bin'],
  ])('%s is a clash, and nothing changes', async (_, first, second, entry) => {
    const box = modding();
    await box.make('first', gameFiles(first));
    await box.make('second', gameFiles(second, { 'other.txt': 'other' }));
    await box.install('first');
    const before = box.snapshot();
    await expect(box.install('second')).rejects.toThrow(new RegExp(`clashes with the mod "first" in .*${entry}`));
    expect(box.snapshot()).toEqual(before);
  });

  test('after a patch, uninstalling never downgrades, and installing again works', async () => {
    const box = modding();
    await box.make('m', gameFiles({ 'art/a.bin': binary(7) }, { 'extra.txt': 'extra' }));
    const patched = gameFiles({ 'art/b.bin': binary(20) });
    for (const isInstalledAgain of [false, true]) {
      box.patch(gameFiles());
      await box.install('m');
      box.patch(patched);
      expect(await box.mods()).toMatchObject([{ wiped: ['data/main.arf_files/art/a.bin'] }]);
      if (isInstalledAgain) {
        await box.install('m');
        expect(await box.entries()).toEqual({ ...ENTRIES, 'art/a.bin': binary(7), 'art/b.bin': binary(20) });
      }
      expect((await box.uninstall('m')).wiped).toHaveLength(isInstalledAgain ? 0 : 1);
      expect([box.list('game'), box.read('game/data/main.arf')]).toEqual([
        Object.keys(patched),
        patched['data/main.arf'],
      ]);
    }
    box.patch(gameFiles({ 'art/a.bin': binary(21) }));
    await expect(box.install('m')).rejects.toThrow(/does not fit this version.*a\.bin/);
  });

  test("the player's own edits on top of a mod outlast it", async () => {
    const box = modding();
    await box.make('a', gameFiles({ ...cfg({ 3: 'a' }), 'art/a.bin': binary(7) }));
    await box.make('b', gameFiles({ 'art/b.bin': binary(8) }));
    await box.install('a');
    await updateArchiveFile(box.path('game/data/main.arf'), {
      put: { 'cfg/game.cfg': bytesOf(lines({ 3: 'a', 8: 'mine' })) },
    });
    await box.install('b');
    await box.uninstall('a');
    expect(await box.entries()).toEqual({ ...ENTRIES, ...cfg({ 8: 'mine' }), 'art/b.bin': binary(8) });
    await box.uninstall('b');
    expect(await box.entries()).toEqual({ ...ENTRIES, ...cfg({ 8: 'mine' }) });
  });

  test('a mod that builds on another holds it in place', async () => {
    const box = modding();
    await box.make('base', gameFiles({ 'art/a.bin': binary(7) }));
    box.write(within('original', gameFiles({ 'art/a.bin': binary(7) })));
    await box.make('addon', gameFiles({ 'art/a.bin': tweaked(binary(7)) }));
    for (const name of ['base', 'addon']) await box.install(name);
    await expect(box.uninstall('base')).rejects.toThrow(/"addon" builds on "base"/);
  });
});

test.each([
  ['an entry', gameFiles({ 'new.bin': 'new' })],
  ['a loose file', gameFiles({}, { 'new.txt': 'new' })],
])('a mod that only adds %s tells another version from another game', async (_, edited) => {
  const box = modding();
  await box.make('m', edited);
  const others = [
    { 'data/main.arf': arf({ x: 'x', y: 'y' }), 'other.txt': '' },
    { 'data/main.arf': buildPak(filesFrom(ENTRIES)), 'readme.txt': '' },
    {
      'data/main.arf': arf(Object.fromEntries(Object.keys(ENTRIES).map((name) => [name, name]))),
      'readme.txt': 'other',
    },
    { 'pak0.pak': buildPak(filesFrom(ENTRIES)) },
  ];
  for (const [index, files] of others.entries()) {
    box.write(within(`other${index}`, files));
    await expect(installModFile(box.path('m.grafsmod'), box.path(`other${index}`))).rejects.toThrow(/another game/);
  }
  box.patch(gameFiles({ 'art/a.bin': binary(30), 'art/b.bin': null, 'v2.bin': 'v2' }, { 'readme.txt': 'v2' }));
  expect((await box.install('m')).files).toHaveLength(1);
});

describe.each([
  ['a ZIP in an archive', 'x.arf', (entries) => ({ 'x.arf': arf({ 'in.zip': zip(entries), other: 'other' }) })],
  ['a VPK in parts', 'test_dir.vpk', vpk],
  ['an IMG with its DIR', 'x.img', (entries) => buildImg(filesFrom(entries), 1)],
  ['a script', 'x.arf', (entries) => ({ 'x.arf': arf(entries) })],
])('%s', (kind, given, build) => {
  test('takes two mods that were made from the archive alone', async () => {
    const [base, first, second, both] = [{}, { 1: 'one' }, { 9: 'nine' }, { 1: 'one', 9: 'nine' }].map((changes) =>
      build({ 'a.cfg': lines(changes), 'b.bin': binary(1), 'c.bin': binary(2) }),
    );
    const main = Object.keys(base).find((name) => name.endsWith(given.slice(-4)));
    const box = modding(within('deep/er', base));
    const script = kind === 'a script' ? box.path('s/main.bms') : undefined;
    box.write({
      's/main.bms': 'include "arf.bms"',
      's/arf.bms': readFileSync('scripts/snowy-arf.bms'),
      ...within('both', both),
    });
    for (const [name, files] of Object.entries({ first, second })) {
      box.write(within(name, files));
      const { manifest } = await createModFile(box.path('original/deep/er', main), box.path(name, main), {
        script,
        output: box.path(`${name}.grafsmod`),
      });
      expect([manifest.operations.map(({ path }) => path.at(-1)), Boolean(manifest.readings?.[0].script)]).toEqual([
        ['a.cfg'],
        Boolean(script),
      ]);
      await box.install(name);
    }
    expect(box.grafs('diff', '-r', `both/${main}`, `game/deep/er/${main}`).out).not.toMatch(/a\.cfg|\.bin/);
    for (const name of ['first', 'second']) await box.uninstall(name);
    expect(box.snapshot()).toEqual(box.snapshot('original'));
  });
});

test('one mod goes into two archives of one folder, whatever their names', async () => {
  const box = modding({ 'a.arf': arf(ENTRIES), 'b.arf': arf(ENTRIES) });
  box.write({ 'edit/art/a.bin': 'new' });
  await createModFile(box.path('original/a.arf'), box.path('edit'), { output: box.path('m.grafsmod') });
  const [a, b] = ['a.arf', 'b.arf'].map((name) => box.path('game', name));
  for (const path of [a, b]) await installModFile(box.path('m.grafsmod'), path);
  await uninstallModFrom('m', a);
  expect([await listModsIn(a), (await listModsIn(b)).length, (await contentsOf(b))['art/a.bin']]).toEqual([
    [],
    1,
    'new',
  ]);
  expect(box.read('game/a.arf')).toEqual(arf(ENTRIES));
});

test("a WAD's new flat goes between its markers, and a map's lump is found after a map is added before it", async () => {
  const wad = (...lumps) => ({
    'x.wad': buildWad(lumps.flat().map(([name, text = '']) => ({ name, content: bytesOf(text) }))),
  });
  const map = (name, things) => [[name], ['THINGS', things], ['LINEDEFS', 'lines']];
  const flats = (...more) => [['F_START'], ['OLD', 'old'], ...more, ['F_END']];
  const box = modding(wad(map('E1M2', binary(1)), map('E1M3', binary(2)), flats()));
  await box.make('m', wad(map('E1M2', binary(1)), map('E1M3', binary(3)), flats(['NEW', 'new'])));
  box.patch(wad(map('E1M1', binary(4)), map('E1M2', binary(1)), map('E1M3', binary(2)), flats()));
  await box.install('m');
  expect(
    ['E1M2/THINGS', 'E1M3/THINGS', 'flats/NEW'].map((path) => textOf(box.grafs('show', 'game/x.wad', path).bytes)),
  ).toEqual([binary(1), binary(3), 'new']);
});

test('the command line makes a mod from an extracted game, and lists it', () => {
  const box = modding();
  const grafs = (...args) => {
    const { status, out, err } = box.grafs(...args);
    expect([status, err]).toEqual([0, '']);
    return out;
  };
  grafs('extract', 'original', '-o', 'x');
  box.write({ 'x/data/main.arf_files/cfg/game.cfg': lines({ 1: 'x' }) });
  expect(grafs('mod', 'create', 'original', 'x', '-o', 'f.grafsmod', '--name', 'My\x1b[2Jmod')).toMatch(
    /^changes .*game\.cfg\nwrote/,
  );
  expect(grafs('mod', 'install', 'f.grafsmod', 'game')).toBe('installed "My\\u001b[2Jmod": 1 file changed\n');
  expect(JSON.parse(grafs('mod', 'list', 'game', '--json'))).toMatchObject([{ name: 'My\x1b[2Jmod' }]);
  expect(box.grafs('mod', 'uninstall', 'other', 'game')).toMatchObject({
    status: 1,
    err: expect.stringMatching(/no mod "other"/),
  });
  grafs('mod', 'uninstall', 'My\x1b[2Jmod', 'game');
  expect([box.snapshot(), grafs('mod', 'list', 'game', '--json')]).toEqual([box.snapshot('original'), '[]']);
});

describe.each([
  ['game', 'x/data/main.arf_files'],
  ['game/data/main.arf', 'x'],
])('edits of %s that were tried in the game', (target, inside) => {
  test.each(['update', 'mod', 'mod under the other name'])(
    'by %s are all in the mod, which fits the game as shipped',
    async (how) => {
      const box = modding();
      const grafs = (...args) => expect(box.grafs(...args)).toMatchObject({ status: 0, err: '' });
      grafs('extract', target, '-o', 'x');
      box.write({ [`${inside}/art/a.bin`]: 'first', [`${inside}/art/b.bin`]: 'first', [`${inside}/new.bin`]: 'new' });
      if (how === 'update') grafs('update', target, 'x');
      else {
        grafs('mod', 'create', target, 'x', '-o', 'm.grafsmod');
        const other = target === 'game' ? 'game/data/main.arf' : 'game';
        if (how !== 'mod' && target === 'game') grafs('mod', 'create', other, inside, '-o', 'm.grafsmod');
        grafs('mod', 'install', 'm.grafsmod', how === 'mod' ? target : other);
      }
      box.write({ [`${inside}/art/b.bin`]: 'second' });
      grafs('mod', 'create', target, 'x', '-o', 'm.grafsmod');
      grafs('mod', 'install', 'm.grafsmod', 'original');
      const expected = { ...ENTRIES, 'art/a.bin': 'first', 'art/b.bin': 'second', 'new.bin': 'new' };
      expect(await contentsOf(box.path('original/data/main.arf'))).toEqual(expected);
    },
  );
});

test.each(['x.img', 'x.dir'])('an archive in parts may be named as %s', async (name) => {
  const box = modding(IMG);
  box.write({ 'edit/a.txt': GROWN });
  await createModFile(box.path('original', name), box.path('edit'), { output: box.path('m.grafsmod') });
  await installModFile(box.path('m.grafsmod'), box.path('game', name));
  expect((await contentsOf(box.path('game/x.img')))['a.txt']).toBe(GROWN);
  await uninstallModFrom('m', box.path('game', name));
  expect(box.snapshot()).toEqual(box.snapshot('original'));
});

test.each([
  ['game', 'game/data/main.arf'],
  ['game/data/main.arf', 'game'],
])('mods installed into %s are the same ones in %s', async (first, second) => {
  const box = modding();
  const names = async (place) => (await listModsIn(box.path(place))).map(({ name }) => name);
  for (const [name, changes] of Object.entries({ a: { 1: 'a' }, b: { 7: 'b' }, clash: { 1: 'c' } })) {
    box.write({ [`${name}/cfg/game.cfg`]: lines(changes) });
    await createModFile(box.path('original/data/main.arf'), box.path(name), { output: box.path(`${name}.grafsmod`) });
  }
  await installModFile(box.path('a.grafsmod'), box.path(first));
  await installModFile(box.path('b.grafsmod'), box.path(second));
  await expect(installModFile(box.path('clash.grafsmod'), box.path(second))).rejects.toThrow('the mod "a"');
  expect([await names(first), await names(second)].flat()).toEqual(['a', 'b', 'a', 'b']);
  expect((await box.mods())[0].files).toEqual(['data/main.arf']);
  await uninstallModFrom('a', box.path(second));
  expect(await box.entries()).toEqual({ ...ENTRIES, ...cfg({ 7: 'b' }) });
  await uninstallModFrom('b', box.path(first));
  expect(box.snapshot()).toEqual(box.snapshot('original'));
});

test('--remove puts a removal into the mod of an extracted folder', async () => {
  const box = modding();
  box.grafs('extract', 'game', '-o', 'x');
  const { out } = box.grafs(
    'mod',
    'create',
    'game',
    'x',
    '-o',
    'm.grafsmod',
    '--remove',
    'data/main.arf_files/art/b.bin',
  );
  expect(out).toContain('removes  data/main.arf_files/art/b.bin');
  await box.install('m');
  expect(Object.keys(await box.entries())).toEqual(['cfg/game.cfg', 'art/a.bin', 'art/c.bin']);
  expect(box.grafs('mod', 'create', 'original', 'game', '-o', 'n.grafsmod', '--remove', '*.bin').status).toBe(2);
});

test.each([
  ['cannot be opened', (bytes) => bytes.subarray(0, 40), /fits only this version of it: .*no longer be read/],
  ['differs only outside its entries', (bytes) => bytesOf(bytes, 'tail'), /only their packing differs/],
])('the author is told of an archive that %s', async (_, alter, note) => {
  const box = modding();
  const { manifest, notes } = await box.make('m', { ...gameFiles(), 'data/main.arf': alter(arf(ENTRIES)) });
  expect([manifest.operations.map(({ path }) => path), notes]).toEqual([
    [['data/main.arf']],
    [expect.stringMatching(note)],
  ]);
});
