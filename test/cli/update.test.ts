import { chmodSync, lstatSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { updateArchiveFile } from '../../src/node/index.js';
import { buildArf, buildCat, buildZip, filesFrom, parseArfRows, wvlHead } from '../support/builders.js';
import { bytesOf, textOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';

const arf = (files) => buildArf(filesFrom(files));
const contents = (bytes) => Object.fromEntries(parseArfRows(bytes).map(({ name, content }) => [name, textOf(content)]));
const ORIGINAL = { a: 'a1', b: 'b1', c: 'c1' };
const isUnix = process.platform !== 'win32';

/** `x.arf`, extracted to `dir`. */
function extracted(files = ORIGINAL, ...flags) {
  const box = sandbox({ 'x.arf': arf(files) });
  expect(box.grafs('extract', 'x.arf', '-o', 'dir', ...flags).status).toBe(0);
  return {
    ...box,
    update: (...more) => box.grafs('update', 'x.arf', 'dir', ...more),
    now: (name = 'x.arf') => contents(box.read(name)),
  };
}

test('replaces, adds and removes, says so, and leaves clutter out', () => {
  const box = extracted();
  rmSync(box.path('dir/b'));
  box.write({
    'dir/a': 'edited',
    'dir/sub/d': 'new',
    'dir/Thumbs.db': '',
    'dir/a~': '',
    'dir/.git/HEAD': '',
    'dir/.a.swp': '',
    'dir/a.bak': '',
  });
  expect(box.update('--remove', 'c', '--dry-run').out).toContain('dry run');
  expect(box.now()).toEqual(ORIGINAL);
  expect(box.update('--remove', 'c').out).toMatch(/^replaced a\nadded {4}sub\/d\nremoved {2}c\n/);
  expect(box.now()).toEqual({ a: 'edited', b: 'b1', 'sub\\d': 'new' });
  expect(box.update().out).toBe('x.arf: nothing changed\n');
  expect(box.update('--remove', 'typo')).toMatchObject({
    status: 1,
    err: expect.stringMatching(/no entry matches "typo"/),
  });
});

test('with nothing changed it writes nothing, or with -o the same bytes', () => {
  const box = extracted();
  box.update();
  expect(box.update('-o', 'copy.arf').out).toBe('copy.arf: written as an exact copy of x.arf\n');
  expect(box.list().filter((path) => !path.startsWith('dir/'))).toEqual(['copy.arf', 'x.arf']);
  expect(box.read('copy.arf')).toEqual(arf(ORIGINAL));
});

test('each repeated or illegal name maps back to its own entry', () => {
  const box = sandbox({
    'x.arf': buildArf(['a', 'a', 'A', 'gun?'].map((name) => ({ name, content: bytesOf('old') }))),
  });
  box.grafs('extract', 'x.arf', '-o', 'dir');
  box.write({ 'dir/a~2': 'second', 'dir/gun_': 'gun' });
  box.grafs('update', 'x.arf', 'dir');
  expect(parseArfRows(box.read('x.arf')).map(({ name, content }) => `${name}=${textOf(content)}`)).toEqual([
    'a=old',
    'a=second',
    'A=old',
    'gun?=gun',
  ]);
});

test('--remove with an exact path removes that entry alone', () => {
  const box = extracted({ 'x (2).txt': '', 'x 2.txt': '', 'a[1]': '', a1: '', 'b.txt': '', 'sub/b.txt': '' });
  box.update('--remove', 'x (2).txt', '--remove', 'a[1]', '--remove', 'b.txt');
  expect(Object.keys(box.now())).toEqual(['x 2.txt', 'a1', 'sub/b.txt']);
});

test.each([0, 15])('an edit that keeps the size and the CRC is seen, on a file clock that lags by %i ms', (lag) => {
  const box = extracted({ a: 'plumless' });
  box.write({ 'dir/a': 'buckeroo' });
  const saved = new Date(JSON.parse(textOf(box.read('dir/.grafs/record.json'))).extractions[0].time - lag);
  utimesSync(box.path('dir/a'), saved, saved);
  box.update();
  expect(box.now()).toEqual({ a: 'buckeroo' });
});

describe('backups', () => {
  test('keep each version that grafs did not write, and no other', () => {
    const box = extracted();
    for (const text of ['a2', 'a3']) {
      box.write({ 'dir/a': text });
      box.update();
    }
    // A patch of the same size that even sets the time back.
    const { atime, mtime } = statSync(box.path('x.arf'));
    box.write({ 'x.arf': arf({ ...ORIGINAL, b: 'b2' }) });
    utimesSync(box.path('x.arf'), atime, mtime);
    box.update();
    expect(box.list().filter((path) => path.includes('.bak'))).toEqual(['x.arf.bak', 'x.arf.bak2']);
    expect([box.now('x.arf.bak'), box.now('x.arf.bak2').b, box.now()]).toEqual([
      ORIGINAL,
      'b2',
      { a: 'a3', b: 'b2', c: 'c1' },
    ]);

    expect(box.grafs('restore', 'x.arf').status).toBe(0);
    expect([box.now(), box.now('x.arf.edited').a]).toEqual([{ ...ORIGINAL, b: 'b2' }, 'a3']);
    box.update();
    expect([box.now().a, box.list().filter((path) => path.includes('.bak')).length]).toEqual(['a3', 2]);
  });

  test('cover a file that -o or create replaces', () => {
    const box = extracted();
    box.write({ one: 'precious', two: 'precious' });
    box.update('-o', 'one');
    box.grafs('create', 'two', 'dir', '--format', 'snowy-arf');
    expect([box.text('one.bak'), box.text('two.bak'), box.now('two')]).toEqual(['precious', 'precious', ORIGINAL]);
    expect(box.grafs('restore', 'x.arf')).toMatchObject({ status: 1, err: expect.stringMatching(/no backup/) });
  });
});

describe('after the archive has changed', () => {
  test("only the user's own edits are applied", () => {
    const box = extracted();
    box.write({ 'dir/a': 'mine', 'dir/new': 'mine', 'x.arf': arf({ a: 'a1', b: 'patched', d: 'patched' }) });
    expect(box.update().status).toBe(0);
    expect(box.now()).toEqual({ a: 'mine', b: 'patched', d: 'patched', new: 'mine' });
  });

  test.each([
    ['both changed it', { 'dir/a': 'mine' }, { ...ORIGINAL, a: 'patched' }],
    ['it was edited and removed', { 'dir/a': 'mine' }, { b: 'b1' }],
    ['both added it', { 'dir/d': 'mine' }, { ...ORIGINAL, d: 'patched' }],
  ])('it refuses where %s', (_, edits, patched) => {
    const box = extracted();
    box.write({ ...edits, 'x.arf': arf(patched) });
    expect(box.update()).toMatchObject({ status: 1, err: expect.stringMatching(/in conflict with [ad] /) });
    expect(box.now()).toEqual(patched);
  });

  test('an edit can be edited again and undone', () => {
    const box = extracted();
    for (const text of ['a2', 'a3', 'a1']) {
      box.write({ 'dir/a': text });
      expect([box.update().status, box.now().a]).toEqual([0, text]);
    }
  });

  test('a removed entry does not come back, even an edited or an added one', () => {
    const box = extracted();
    box.write({ 'dir/a': 'mine', 'dir/new': 'mine' });
    box.update('--remove', 'a');
    box.grafs('update', 'x.arf', '--remove', 'b', '--remove', 'new');
    expect([box.update().status, box.now()]).toEqual([0, { c: 'c1' }]);
  });

  test('an added entry returns after a restore, reaches a second archive, and stays out once removed', () => {
    const box = extracted();
    box.write({ 'dir/new': 'mine', 'copy.arf': arf(ORIGINAL) });
    box.update();
    box.grafs('restore', 'x.arf');
    for (const archive of ['x.arf', 'copy.arf']) {
      box.grafs('update', archive, '--remove', 'b');
      box.grafs('update', archive, 'dir');
      expect(box.now(archive)).toEqual({ a: 'a1', c: 'c1', new: 'mine' });
    }
    box.grafs('update', 'x.arf', '--remove', 'new');
    box.write({ 'x.arf': arf({ a: 'patched' }) });
    box.update();
    expect(box.now()).toEqual({ a: 'patched' });
  });

  test('an edit is refused once its path may mean another entry of the same name', () => {
    const box = sandbox({ 'x.arf': buildArf(['a', 'a', 'a'].map((name) => ({ name, content: bytesOf('same') }))) });
    box.grafs('extract', 'x.arf', '-o', 'dir');
    expect(box.grafs('update', 'x.arf', 'dir', '--remove', 'a').out).toContain('1 removed');
    box.write({ 'dir/a~2': 'second' });
    expect(box.grafs('update', 'x.arf', 'dir')).toMatchObject({
      status: 1,
      err: expect.stringMatching(/a~2 .*has gone/),
    });
  });

  test('extracting more does not vouch for a file that was never extracted', () => {
    const box = extracted(ORIGINAL, '--only', 'a');
    box.write({ 'dir/b': 'mine', 'x.arf': arf({ ...ORIGINAL, b: 'patched' }) });
    box.grafs('extract', 'x.arf', '-o', 'dir', '--only', 'c');
    expect([box.update().status, box.now().b]).toEqual([1, 'patched']);
  });

  test('extracting the edited archive again does not forget the edit', () => {
    const box = extracted();
    box.write({ 'dir/a': 'mine' });
    for (const args of [
      ['update', 'x.arf', 'dir'],
      ['extract', 'x.arf', '-o', 'dir'],
      ['restore', 'x.arf'],
    ])
      box.grafs(...args);
    box.update();
    expect(box.now().a).toBe('mine');
  });

  test('a replaced container takes edits inside it afterwards', () => {
    const box = extracted({ 'in.arf': arf(ORIGINAL) }, '--recursive');
    for (const edit of [{ 'dir/in.arf': arf({ ...ORIGINAL, a: 'mine' }) }, { 'dir/in.arf_files/b': 'inner' }, {}]) {
      box.write(edit);
      expect(box.update().status).toBe(0);
    }
    expect(contents(bytesOf(box.now()['in.arf']))).toEqual({ a: 'mine', b: 'inner', c: 'c1' });
  });

  test('a file stays tied to its entry when the name that is guessed for that changes', () => {
    const box = sandbox({ 'x.cat': buildCat(filesFrom({ '0001.wvl': wvlHead() })) });
    box.grafs('extract', 'x.cat', '-o', 'dir');
    for (const [ending, change] of [
      ['1', 'added    1104.wvl'],
      ['2', 'replaced 0023.wvl'],
    ]) {
      box.write({ 'dir/1104.wvl': bytesOf(wvlHead(), ending) });
      expect(box.grafs('update', 'x.cat', 'dir').out).toContain(change);
    }
    expect(box.grafs('update', 'x.cat', 'dir', '--no-record').out).toContain('nothing changed');
  });

  test('extracting again keeps track of the edits that it left alone', () => {
    const box = extracted();
    box.write({ 'dir/a': 'mine', 'x.arf': arf({ ...ORIGINAL, b: 'patched' }) });
    expect(box.grafs('extract', 'x.arf', '-o', 'dir').status).toBe(1);
    box.update();
    expect(box.now()).toEqual({ a: 'mine', b: 'patched', c: 'c1' });
  });

  test('a change while the update runs is never copied over', async () => {
    const box = extracted();
    box.write({ 'dir/a': 'mine' });
    const patched = arf({ other: 'patched' });
    const onProgress = ({ phase }) => {
      if (phase !== 'verifying') return;
      writeFileSync(box.path('patch'), patched);
      renameSync(box.path('patch'), box.path('x.arf'));
    };
    await expect(updateArchiveFile(box.path('x.arf'), { folder: box.path('dir'), onProgress })).rejects.toThrow();
    expect(box.read('x.arf')).toEqual(patched);
  });
});

describe('the record', () => {
  test('supplies the options, and never holds the key', () => {
    const box = extracted({ '\x83\x65': 'old' }, '--encoding', 'shift_jis', '--key', 'secret');
    box.write({ 'dir/テ': 'new' });
    box.update();
    expect(box.now()).toEqual({ '\x83\x65': 'new' });
    expect(box.text('dir/.grafs/record.json')).not.toContain('secret');
  });

  test('of version 1 stays readable', () => {
    const files = [
      ['a', 2, 1826703395],
      ['b', 2, 1204558816],
    ];
    const record = {
      version: 1,
      extractions: [{ archive: 'x.arf', options: { format: 'snowy-arf' }, versions: [], time: 0, nested: [], files }],
    };
    const box = sandbox({
      'x.arf': arf({ a: 'a1', b: 'patched' }),
      'dir/a': 'mine',
      'dir/b': 'b1',
      'dir/.grafs/record.json': JSON.stringify(record),
    });
    box.grafs('update', 'x.arf', 'dir');
    expect(contents(box.read('x.arf'))).toEqual({ a: 'mine', b: 'patched' });
  });

  test.each([
    ['{"version":3}', /newer grafs/],
    ['{"version":1,"extr', /damaged/],
    ['{"version":1,"extractions":[{"files":7}]}', /damaged/],
  ])('%s is refused', (text, cause) => {
    const box = extracted();
    box.write({ 'dir/.grafs/record.json': text });
    expect(box.update()).toMatchObject({ status: 1, err: expect.stringMatching(cause) });
    expect(box.update('--no-record').status).toBe(0);
  });

  test('keeps apart two archives that were extracted into one folder', () => {
    const box = extracted();
    box.write({ 'y.arf': arf({ y: 'y1' }) });
    box.grafs('extract', 'y.arf', '-o', 'dir');
    box.write({ 'dir/a': 'mine', 'dir/y': 'mine' });
    box.update();
    box.grafs('update', 'y.arf', 'dir');
    expect([box.now(), box.now('y.arf')]).toEqual([{ ...ORIGINAL, a: 'mine' }, { y: 'mine' }]);
  });
});

describe.each([
  ['with a record', []],
  ['by content', ['--no-record']],
])('%s', (_, flags) => {
  test('a nested edit is packed back through each level, again and again', () => {
    const box = extracted({ 'in.zip': buildZip(filesFrom({ 'deep.arf': arf(ORIGINAL) })), other: 'o' }, '--recursive');
    for (const text of ['a2', 'a2', 'a3']) {
      box.write({ 'dir/in.zip_files/deep.arf_files/a': text });
      expect(box.update(...flags).status).toBe(0);
      box.grafs('extract', 'x.arf', '-r', '-o', 'check', '--overwrite');
      expect([contents(box.read('check/in.zip_files/deep.arf')), Object.keys(box.now())]).toEqual([
        { ...ORIGINAL, a: text },
        ['in.zip', 'other'],
      ]);
    }
  });

  test('a name whose hash is taken is refused, naming both', () => {
    const box = sandbox({ 'x.cat': buildCat(filesFrom({ '0023.wvl': 'no picture' })) });
    box.grafs('extract', 'x.cat', '-o', 'dir');
    box.write({ 'dir/1104.wvl': 'other' });
    expect(box.grafs('update', 'x.cat', 'dir', ...flags)).toMatchObject({
      status: 1,
      err: expect.stringMatching(/[0-9A-F]{8}\.bin.*1104\.wvl/),
    });
  });
});

describe.skipIf(!isUnix)('on Unix', () => {
  test('the archive keeps its mode, and a link to it stays a link', () => {
    const box = extracted();
    chmodSync(box.path('x.arf'), 0o751);
    symlinkSync('x.arf', box.path('link.arf'));
    box.write({ 'dir/a': 'mine' });
    box.grafs('update', 'link.arf', 'dir');
    expect([
      box.now().a,
      statSync(box.path('x.arf')).mode & 0o777,
      lstatSync(box.path('link.arf')).isSymbolicLink(),
    ]).toEqual(['mine', 0o751, true]);
  });

  test('a link out of the folder is not packed', () => {
    const box = extracted();
    box.write({ private: 'private' });
    symlinkSync('../private', box.path('dir/innocent'));
    expect(box.update()).toMatchObject({ status: 1, err: expect.stringMatching(/innocent: it is a link/) });
  });
});
