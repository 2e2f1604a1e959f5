import { cpSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { paintLandscape } from '../../examples/card-art.js';
import { exampleArchives } from '../../examples/example-archives.js';
import { encodePng } from '../../src/assets/images/index.js';
import { encodeAsset, openArchive } from '../../src/index.js';
import { buildArf, buildZip, filesFrom, parseArfRows } from '../support/builders.js';
import { bytesOf, textOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';

const arf = (files) => buildArf(filesFrom(files));
const zip = (files) => buildZip(filesFrom(files));
const contents = (bytes) => Object.fromEntries(parseArfRows(bytes).map(({ name, content }) => [name, textOf(content)]));
const png = (seed) => encodePng(paintLandscape(16, 16, seed));
const dds = await encodeAsset(await png(1), 'a.dds');
const GAME = {
  'game/a.arf': arf({ 'menu.txt': 'Start\nQuit\n', other: 'other' }),
  'game/dlc/b.arf': arf({ 'in.zip': zip({ 'deep.txt': 'Deep text' }) }),
  'game/gfx/logo.dds': dds,
  'game/readme.txt': 'Read me\n',
};

/** The windmill's model and its textures, by path. */
async function windmill() {
  const archive = await openArchive((await exampleArchives())['windmill.pak']);
  const files = await Promise.all(archive.entries.map(async ({ path }) => [path, await archive.read(path)]));
  const pick = (isModel) => Object.fromEntries(files.filter(([path]) => path.endsWith('.cga') === isModel));
  return { model: pick(true), textures: pick(false) };
}

describe('update GAME DIR', () => {
  test('puts back entries, nested entries, converted loose files and new files, and restore undoes it', async () => {
    const box = sandbox(GAME);
    const before = box.tree('game');
    expect(box.grafs('extract', 'game', '-o', 'out', '--convert', '-r').out).toContain(
      'converted 1 file; left raw: 2 .txt',
    );
    expect(box.grafs('update', 'game', 'out').out).toBe('game: nothing changed\n');
    box.write({
      'out/a.arf_files/menu.txt': 'Los',
      'out/dlc/b.arf_files/in.zip_files/deep.txt': 'Tief',
      'out/gfx/logo.png': await png(2),
      'out/GFX/new.txt': 'new',
    });
    const { status, out } = box.grafs('update', 'game', 'out');
    expect([status, out]).toEqual([0, expect.stringContaining('replaced dlc/b.arf_files/in.zip_files/deep.txt')]);
    expect(contents(box.read('game/a.arf'))).toEqual({ 'menu.txt': 'Los', other: 'other' });
    expect(box.grafs('grep', '-r', 'Tief', 'game').out).toMatch(/b\.arf: in\.zip_files\/deep\.txt\n$/);
    expect([box.text('game/gfx/new.txt'), box.read('game/gfx/logo.dds').length]).toEqual(['new', dds.length]);
    expect(box.read('game/gfx/logo.dds')).not.toEqual(dds);
    expect(box.grafs('update', 'game', 'out').out).toBe('game: nothing changed\n');
    expect(box.grafs('update', 'game/a.arf', 'out/a.arf_files').out).toContain('nothing changed');
    expect(box.grafs('restore', 'game').status).toBe(0);
    expect(box.tree('game')).toMatchObject(before);
  });

  test('changes no file where one archive is in conflict', () => {
    const box = sandbox(GAME);
    box.grafs('extract', 'game', '-o', 'out');
    box.write({
      'out/a.arf_files/other': 'mine',
      'out/dlc/b.arf_files/in.zip': 'mine',
      'game/dlc/b.arf': arf({ 'in.zip': 'patched' }),
    });
    const before = box.tree('game');
    expect(box.grafs('update', 'game', 'out')).toMatchObject({
      status: 1,
      err: expect.stringContaining('conflict with dlc/b.arf_files/in.zip'),
    });
    expect(box.tree('game')).toEqual(before);
  });

  test('takes a folder that holds the game, or one made from a single archive, and adds nothing stray', () => {
    const box = sandbox({ ...GAME, 'diary.txt': 'private', 'readme.txt': 'my own' });
    const names = box.list('game');
    box.grafs('extract', 'game');
    box.write({ 'a.arf_files/other': 'mine' });
    expect(box.grafs('update', 'game', '.').status).toBe(0);
    box.grafs('extract', 'game/dlc/b.arf', '-o', 'one');
    box.write({ 'one/new': 'new' });
    expect(box.grafs('update', 'game', 'one').status).toBe(0);
    expect([contents(box.read('game/a.arf')).other, contents(box.read('game/dlc/b.arf')).new]).toEqual(['mine', 'new']);
    expect(box.text('game/readme.txt')).toBe('Read me\n');
    expect(box.list('game').filter((path) => !path.endsWith('.bak'))).toEqual(names);
  });

  test('changes both files of an archive that has two', () => {
    const box = sandbox({ 'files/a.txt': 'A'.repeat(2048), 'files/b.txt': 'B'.repeat(2048) });
    box.grafs('create', 'game/models/gta3.img', 'files', '--format', 'gta-img', '--variant', '1');
    cpSync(box.path('game'), box.path('old'), { recursive: true });
    box.grafs('extract', 'game', '-o', 'out');
    box.write({ 'out/models/gta3.img_files/a.txt': 'C'.repeat(4096) });
    expect(box.grafs('update', 'game', 'out').status).toBe(0);
    expect(box.grafs('diff', 'old', 'game').out).toBe('changed models/gta3.img_files/a.txt (2048 -> 4096 bytes)\n');
  });
});

test('diff compares installs down to entries, and its folder turns the one into the other', () => {
  const moved = (to) =>
    Object.fromEntries(Object.entries(GAME).map(([path, bytes]) => [path.replace('game', to), bytes]));
  const box = sandbox({
    ...GAME,
    ...moved('new'),
    'new/a.arf': arf({ 'menu.txt': 'Begin', added: 'added' }),
    'new/dlc/b.arf': arf({ 'in.zip': zip({ 'deep.txt': 'Changed' }) }),
    'new/extra.txt': 'extra',
  });
  rmSync(box.path('new/readme.txt'));
  const diff = box.grafs('diff', 'game', 'new', '-r', '--json', '-o', 'patch');
  expect([diff.status, JSON.parse(diff.out)]).toMatchObject([
    1,
    {
      added: ['extra.txt', 'a.arf_files/added'],
      removed: ['readme.txt', 'a.arf_files/other'],
      changed: ['a.arf_files/menu.txt', 'dlc/b.arf_files/in.zip_files/deep.txt'],
      sizes: { 'a.arf_files/menu.txt': { old: 11, new: 5 }, 'readme.txt': { old: 8 } },
    },
  ]);
  expect(box.grafs('update', 'game', 'patch').status).toBe(0);
  expect(contents(box.read('game/a.arf'))).toEqual({ 'menu.txt': 'Begin', added: 'added' });
  expect(box.grafs('diff', 'game', 'new', '-r', '--only', '*.txt')).toMatchObject({ status: 0, out: '' });
});

test('a folder from diff -o is checked against its base', () => {
  const box = sandbox({
    'old.arf': arf({ a: 'a1', gone: 'gone', same: 's' }),
    'new.arf': arf({ a: 'a2', same: 's' }),
    'more.arf': arf({ a: 'a1', gone: 'gone', same: 's', added: 'x' }),
    'patched.arf': arf({ a: 'a3', gone: 'gone', same: 's' }),
    'foreign.arf': arf({ z: 'z' }),
  });
  box.grafs('diff', 'old.arf', 'new.arf', '-o', 'mod');
  box.grafs('diff', 'old.arf', 'more.arf', '-o', 'adds');
  expect(box.grafs('update', 'patched.arf', 'mod').err).toContain('in conflict with a ');
  expect(box.grafs('update', 'foreign.arf', 'adds').err).toContain('has none of its files');
  expect([box.grafs('update', 'old.arf', 'mod').status, contents(box.read('old.arf'))]).toEqual([
    0,
    { a: 'a2', same: 's' },
  ]);
});

describe('a model finds its textures', async () => {
  const { model, textures } = await windmill();
  const [path] = Object.keys(model);
  const glb = path.replace('.cga', '.glb');

  test.each([
    [
      'in another archive of the game',
      { 'g/Objects.pak': zip(model), 'g/hd/Textures.pak': zip(textures) },
      'g',
      `Objects.pak_files/${glb}`,
    ],
    [
      'in the archive beside its own',
      { 'g/Objects.pak': zip(model), 'g/Textures.pak': zip(textures) },
      'g/Objects.pak',
      glb,
    ],
    [
      'in the archive around its own',
      { 'a.zip': zip({ ...textures, 'in.zip': zip(model) }) },
      'a.zip',
      `in.zip_files/${glb}`,
    ],
    ['as a loose file, in an archive', { [`g/${path}`]: model[path], 'g/Textures.pak': zip(textures) }, 'g', glb],
  ])('%s', (_, files, input, output) => {
    const box = sandbox(files);
    expect(box.grafs('extract', input, '-o', 'out', '--convert', '-r')).toMatchObject({ status: 0, err: '' });
    expect(box.text(`out/${output}`)).toContain('image/png');
  });
});

test('convert -o takes files, wildcards and folders, and leaves the rest', () => {
  const box = sandbox({ ...GAME, 'one.dds': dds, 'two.DDS': dds });
  expect(box.grafs('convert', 'game', '*.dds', '-o', 'out')).toMatchObject({
    status: 0,
    out: expect.stringContaining('converted 3 files'),
  });
  expect(box.list('out')).toEqual(['game/gfx/logo.png', 'one.png', 'two.png']);
  expect(box.grafs('convert', 'game/readme.txt', '-o', 'none')).toMatchObject({
    status: 1,
    err: expect.stringContaining('readme.txt: not a picture'),
  });
});

test('grep reads loose files, ignores case, takes patterns and prints lines', () => {
  const box = sandbox({
    ...GAME,
    'game/wide.txt': Buffer.from('\ufefffirst\r\nÜber QUIT\r\n', 'utf16le'),
    'game/data.bin': bytesOf('\0\x01\x02quit 42\0\x03'),
  });
  const grep = (...args) => box.grafs('grep', ...args).out.replaceAll('\\', '/');
  expect(grep('Read me', 'game')).toBe('game/readme.txt\n');
  expect(grep('-i', '-n', 'quit', 'game')).toBe(
    'game/a.arf: menu.txt:2:Quit\ngame/data.bin:1:quit 42\ngame/wide.txt:2:Über QUIT\n',
  );
  expect([grep('-i', 'über', 'game/wide.txt'), grep('-E', 't [[:digit:]]{2}', 'game')]).toEqual([
    'game/wide.txt\n',
    'game/data.bin\n',
  ]);
  expect([box.grafs('grep', '-E', 'Start\\sQuit', 'game').status, box.grafs('grep', '-E', '(', 'game').status]).toEqual(
    [1, 2],
  );
});

test('rename takes an entry, a folder or a nested entry, and refuses a name that is taken', () => {
  const box = sandbox({ 'x.arf': arf({ a: '1', 'd\\b': '2', 'd\\c': '3', 'in.arf': arf({ deep: '4' }) }) });
  expect(box.grafs('rename', 'x.arf', 'a', 'z').out).toMatch(/^renamed {2}a -> z\nx\.arf: 1 renamed\n/);
  box.grafs('rename', 'x.arf', 'd', 'e/f');
  box.grafs('rename', 'x.arf', 'in.arf_files/deep', 'deeper');
  expect(box.grafs('rename', 'x.arf', 'z', 'e/f/b').status).toBe(1);
  const { 'in.arf': inner, ...rest } = contents(box.read('x.arf'));
  expect([rest, contents(bytesOf(inner))]).toEqual([{ z: '1', 'e\\f\\b': '2', 'e\\f\\c': '3' }, { deeper: '4' }]);
});
