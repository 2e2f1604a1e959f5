import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bytesOf, textOf } from '../support/bytes.js';
import { CLI, sandbox } from '../support/cli.js';
import { GROWN, IMG as ORIGINAL, sectors } from './support.js';

const shown = (box, archive) => ['a.txt', 'b.txt'].map((name) => textOf(box.grafs('show', archive, name).bytes));
const edited = () => sandbox({ ...ORIGINAL, 'edit/a.txt': GROWN });

/** Runs an update that dies just before the given one of its renames into place. */
function updateDyingAt(box, rename) {
  box.write({
    'die.cjs': `const fs = require('node:fs'), { renameSync } = fs; let count = 0;
      fs.renameSync = (from, to) => (/x\\.(dir|img)$/.test(to) && ++count === ${rename} ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to));`,
  });
  expect(
    spawnSync(process.execPath, ['-r', './die.cjs', CLI, 'update', 'x.img', 'edit'], { cwd: box.root }).status,
  ).not.toBe(0);
}

test.each([1, 2])(
  'killed before rename %i, the next command finishes the swap, and restore undoes all of it',
  (rename) => {
    const box = edited();
    updateDyingAt(box, rename);
    expect(shown(box, 'x.dir')).toEqual([GROWN, sectors('b', 1)]);
    expect(readdirSync(box.root).filter((name) => /\.tmp|commit/.test(name))).toEqual([]);
    expect(box.grafs('restore', 'x.img').status).toBe(0);
    expect([box.read('x.dir'), box.read('x.img')]).toEqual(Object.values(ORIGINAL));
  },
);

test('a patch that lands after the kill is not overwritten', () => {
  const box = edited();
  updateDyingAt(box, 1);
  rmSync(box.path('x.img'));
  box.write({ 'x.img': bytesOf(sectors('patched', 1), sectors('b', 1)) });
  expect(shown(box, 'x.img')).toEqual([sectors('patched', 1), sectors('b', 1)]);
});

test.each(['with', 'without'])('restore covers every part, by either name, %s the ledger', (ledger) => {
  const box = edited();
  box.grafs('update', 'x.img', 'edit');
  if (ledger === 'without') rmSync(box.path('.grafs-backups.json'));
  expect(box.grafs('restore', 'x.dir').status).toBe(0);
  expect([box.read('x.dir'), box.read('x.img')]).toEqual(Object.values(ORIGINAL));
  expect(box.list()).toEqual(expect.arrayContaining(['x.dir.edited', 'x.img.edited']));
});

test.each(['y.img', 'other/x.img'])('a copy to %s has every part, and the original is left alone', (output) => {
  const box = edited();
  expect(box.grafs('update', 'x.img', 'edit', '-o', output).status).toBe(0);
  expect(shown(box, output)).toEqual([GROWN, sectors('b', 1)]);
  expect([box.read('x.dir'), box.read('x.img')]).toEqual(Object.values(ORIGINAL));
});
