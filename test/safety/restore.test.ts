import { chmodSync, cpSync, rmSync, utimesSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createArchiveFile, updateArchiveFile } from '../../src/node/index.js';
import { listBackupFiles, restoreArchiveFile } from '../../src/node/update/restore.js';
import { bytesOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { arf, contentsOf, moveToAnotherDisk, vpk, within } from './support.js';

const ORIGINAL = { 'd/a.txt': 'a0', 'd/b.txt': 'b0', 'd/c.txt': 'c0' };
const PATCHED = { ...ORIGINAL, 'd/b.txt': 'b9' };
const KINDS = {
  single: { main: 'game/x.arf', build: (contents) => ({ 'x.arf': arf(contents) }) },
  parts: { main: 'game/test_dir.vpk', build: vpk },
};

function game(kind) {
  const { main, build } = KINDS[kind];
  const box = sandbox(within('game', build(ORIGINAL)));
  const path = box.path(main);
  return {
    ...box,
    main: path,
    edit: (text, name = 'd/a.txt') => updateArchiveFile(path, { put: { [name]: bytesOf(text) } }),
    patch: () => box.write(within('game', build(PATCHED))),
    restore: (options) => restoreArchiveFile(path, options),
    now: () => contentsOf(path),
  };
}

describe.each(Object.keys(KINDS))('an archive of the kind "%s"', (kind) => {
  test('restore does not undo a patch, unless forced', async () => {
    const box = game(kind);
    await box.edit('a1');
    box.patch();
    const before = box.tree('game');
    await expect(box.restore()).rejects.toMatchObject({ code: 'refused' });
    await expect(box.restore({ backup: 1 })).rejects.toMatchObject({ code: 'refused' });
    expect(box.tree('game')).toEqual(before);
    // The patch has changed a part of which there is no backup.
    if (kind === 'parts') await expect(box.restore({ force: true })).rejects.toThrow(/would not fit/);
    else await box.restore({ force: true });
    expect(await box.now()).toEqual(kind === 'parts' ? PATCHED : ORIGINAL);
  });

  test.each(['moved', 'chmod'])('its own version is known after the folder is %s', async (what) => {
    const box = game(kind);
    await box.edit('a1');
    if (what === 'moved') moveToAnotherDisk(box.path('game'));
    else chmodSync(box.main, 0o600);
    await box.edit('a2');
    await box.edit('b2', 'd/b.txt');
    await box.restore();
    expect([await box.now(), box.list().filter((name) => /bak2/.test(name))]).toEqual([ORIGINAL, []]);
  });

  test('a second restore changes nothing', async () => {
    const box = game(kind);
    await box.edit('a1');
    box.patch();
    await box.edit('a2');
    await box.restore();
    expect([await box.restore(), await box.now()]).toEqual([[], PATCHED]);
  });

  test('a backup that has changed is refused', async () => {
    const box = game(kind);
    const { backups } = await box.edit('a1');
    const name = backups[0].slice(box.root.length);
    box.write({ [name]: box.read(name).reverse() });
    await expect(box.restore()).rejects.toThrow(/has changed since grafs made it/);
  });

  test('with the ledger lost, a version that is younger than the backup is left alone', async () => {
    const box = game(kind);
    await box.edit('a1');
    rmSync(box.path('game/.grafs-backups.json'));
    box.patch();
    utimesSync(box.main, new Date(), new Date(Date.now() + 5000));
    await expect(box.restore()).rejects.toThrow(/no ledger/);
  });

  test.each([false, true])('a copy without the ledger keeps its patch, with its times kept: %s', async (keepsTimes) => {
    const box = game(kind);
    await box.edit('a1');
    box.patch();
    // In the order of `cp game/*`, which takes each backup after its file.
    for (const name of box.list('game'))
      cpSync(box.path('game', name), box.path('copy', name), { preserveTimestamps: keepsTimes });
    const copy = box.path('copy', basename(box.main));
    await expect(restoreArchiveFile(copy)).rejects.toThrow(/no ledger/);
    expect(await contentsOf(copy)).toEqual(PATCHED);
  });
});

test('with the ledger lost, backups of parts from different times are not mixed', async () => {
  const box = game('parts');
  await box.edit('a1');
  box.patch();
  await box.edit('b2', 'd/b.txt');
  rmSync(box.path('game/.grafs-backups.json'));
  await expect(box.restore({ force: true })).rejects.toThrow(/go together/);
});

test('with the ledger lost, a set that lacks a backup fails verification', async () => {
  const box = game('parts');
  await box.edit('b1', 'd/b.txt');
  for (const name of ['.grafs-backups.json', 'test_dir.vpk.bak']) rmSync(box.path('game', name));
  await expect(box.restore({ force: true })).rejects.toMatchObject({ code: 'verification' });
});

test("backups are listed and chosen, and a user's dated copy is none", async () => {
  const box = game('single');
  box.write({ 'game/x.arf.bak20270104': 'mine' });
  await box.edit('a1');
  box.patch();
  await box.edit('a2');
  expect(await listBackupFiles(box.main)).toMatchObject([
    { number: 1, files: [`${box.main}.bak`], state: 'other' },
    { number: 2, files: [`${box.main}.bak2`], state: 'edited' },
  ]);
  await box.restore({ backup: 'x.arf.bak', force: true });
  expect(await box.now()).toEqual(ORIGINAL);
  await expect(box.restore({ backup: 3 })).rejects.toMatchObject({ code: 'not-found' });
});

test.each(['create', 'output'])("%s keeps a version of grafs's own that it replaces", async (how) => {
  const box = game('single');
  await box.edit('only here', 'new.txt');
  box.write({ 'files/z': 'z', 'other.arf': arf({ z: 'z' }) });
  if (how === 'create') await createArchiveFile(box.main, box.path('files'), { format: 'snowy-arf' });
  else await updateArchiveFile(box.path('other.arf'), { output: box.main });
  await box.restore();
  expect(await box.now()).toEqual({ ...ORIGINAL, 'new.txt': 'only here' });
  await box.restore();
  expect(await box.now()).toEqual(ORIGINAL);
});

test('a game folder is restored as a whole, but for what a patch has replaced', async () => {
  const box = sandbox({
    'game/a.arf': arf(ORIGINAL),
    'game/sub/b.arf': arf(ORIGINAL),
    ...within('game/v', vpk(ORIGINAL)),
  });
  const archives = ['a.arf', 'sub/b.arf', 'v/test_dir.vpk'].map((name) => box.path('game', name));
  for (const path of archives) await updateArchiveFile(path, { put: { 'd/a.txt': bytesOf('edited') } });
  box.write({ 'game/a.arf': arf(PATCHED) });
  const skipped = [];
  await restoreArchiveFile(box.path('game'), { onSkip: (path) => skipped.push(path) });
  expect(await Promise.all(archives.map((path) => contentsOf(path)))).toEqual([PATCHED, ORIGINAL, ORIGINAL]);
  expect(skipped).toEqual([archives[0]]);
});

test.each(['null', '[', '{"version":2,"sets":[null,{"files":[{"path":"../x","version":null}],"edits":[]}]}'])(
  'the ledger %s costs only a backup',
  async (text) => {
    const box = game('single');
    box.write({ 'game/.grafs-backups.json': text });
    await box.edit('a1');
    await box.restore();
    expect(await box.now()).toEqual(ORIGINAL);
  },
);
