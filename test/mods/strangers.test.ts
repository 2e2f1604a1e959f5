import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { buildZip, filesFrom } from '../support/builders.js';
import { gameFiles, modding } from './support.js';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const adding = (path, more = {}) => ({ path, after: sha256('text'), size: 4, data: 'data', ...more });

/** Installs a mod that another program wrote, and checks that a refusal changes nothing. */
async function refusalOf(manifest, prepare = () => {}) {
  const box = modding();
  const json = JSON.stringify({ version: 1, name: 'm', ...manifest });
  box.write({ 'm.grafsmod': zipSync({ 'manifest.json': strToU8(json), data: strToU8('text') }) });
  prepare(box);
  const before = box.list().length;
  const error = await box.install('m').then(
    () => undefined,
    (error) => error,
  );
  if (error)
    expect([error.name, box.list().length, existsSync(box.path('game/.grafs-mods'))]).toEqual([
      'GrafsError',
      before,
      false,
    ]);
  return error?.message;
}

test('a mod that follows the documented layout installs', async () => {
  expect(await refusalOf({ operations: [adding(['new.txt']), adding(['data/main.arf', 'new.txt'])] })).toBeUndefined();
});

test.each([
  '../out',
  '/tmp/out',
  'C:\\out',
  'a\\..\\..\\out',
  '.grafs-mods/installed.json',
  '.GRAFS-commit.json',
  '.git/config',
  'a.txt:stream',
  'game.exe.',
  'nul',
  '',
])('the path %j is refused', async (path) => {
  expect(await refusalOf({ operations: [adding([path])] })).toMatch(/not one inside the game/);
});

test.each([
  ['a folder', 'link/new.txt'],
  ['a file', 'link'],
])('a link to %s is not followed', async (_, path) => {
  const prepare = (box) => {
    mkdirSync(box.path('outside'));
    symlinkSync(box.path(path === 'link' ? 'outside/new.txt' : 'outside'), box.path('game/link'));
  };
  expect(await refusalOf({ operations: [adding([path])] }, prepare)).toMatch(/link/);
});

test.each([
  [{ version: 2, operations: [] }, /version 2/],
  [{ operations: [adding(['a'], { after: sha256('else') })] }, /wrong SHA-256/],
  [{ operations: [adding(['a'], { size: 2 ** 40 })] }, /limit/],
  [{ operations: [adding(['a'], { size: 2 })] }, /limit/],
  [{ operations: [adding(['a'], { data: 'missing' })] }, /no entry/],
  [{ operations: [adding(['a']), adding(['A'])] }, /two operations/],
  [{ operations: [adding(['a']), adding(['a/b'])] }, /folder/],
  [{ operations: [adding(['readme.txt/b'])] }, /folder/],
  [{ operations: [null] }, /not one inside/],
  [{ name: 'x'.repeat(999), operations: [] }, /name/],
])('the manifest %j is refused', async (manifest, reason) => {
  expect(await refusalOf(manifest)).toMatch(reason);
});

test.each([
  ['a library by its name', {}, { 'bin/d3d9.DLL': 'x' }],
  ['a program by its content', {}, { 'data/level.dat': '\x7fELF' }],
  ['a library inside an archive', { 'cgame.so': 'x' }, {}],
  ['a library inside a new archive', {}, { 'z.pk3': buildZip(filesFrom({ 'uix86.dll': 'x' })) }],
])('%s needs consent', async (_, entries, loose) => {
  const box = modding();
  await box.make('m', gameFiles(entries, loose));
  await expect(box.install('m', { force: true })).rejects.toThrow(/program or library/);
  expect(box.snapshot()).toEqual(box.snapshot('original'));
  expect((await box.install('m', { allowPrograms: true })).files).toHaveLength(1);
});
