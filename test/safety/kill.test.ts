import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, watch } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { buildArf, filesFrom, parseArfRows } from '../support/builders.js';
import { noise } from '../support/bytes.js';
import { CLI, sandbox } from '../support/cli.js';
import { sha256 } from '../support/samples.js';

/** For each command. KILLS=200 makes a thorough run. */
const KILLS = Number(process.env.KILLS ?? 6);
const TIMEOUT = 60_000 + KILLS * 5000;
const ORIGINAL = Object.fromEntries(
  Array.from({ length: 40 }, (_, index) => [`d${index % 3}/f${index}`, noise(200_000, index)]),
);
const EDIT = noise(300_000, 99);

const digests = (files) => Object.fromEntries(Object.entries(files).map(([name, content]) => [name, sha256(content)]));
const digestsOf = (bytes) =>
  digests(Object.fromEntries(parseArfRows(bytes).map(({ name, content }) => [name.replaceAll('\\', '/'), content])));
const leftovers = (box) =>
  readdirSync(box.root, { recursive: true }).filter((path) => /\.tmp|unfinished|commit/.test(path));

function start(box, ...args) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: box.root, stdio: 'ignore' });
  return { child, ended: new Promise((resolve) => child.on('close', resolve)) };
}

/** Runs the command once, and returns the milliseconds from its first sign in `folder` to its end, and whether it was killed. A `delay` kills it that long after the sign. */
async function runWatched(box, folder, args, delay) {
  let began = performance.now();
  const watcher = watch(box.path(folder));
  const { child, ended } = start(box, ...args);
  watcher.once('change', () => {
    began = performance.now();
    if (delay !== undefined) setTimeout(() => child.kill('SIGKILL'), delay);
  });
  await ended;
  watcher.close();
  return { duration: performance.now() - began, wasKilled: child.signalCode === 'SIGKILL' };
}

/** Kills the command at seeded moments across its work. After each, a second run must succeed and tidy up. */
async function killRepeatedly(box, { folder = '', args, reset, afterKill, afterRerun }) {
  reset();
  let { duration } = await runWatched(box, folder, args);
  const jitters = noise(KILLS);
  let landed = 0;
  for (let attempt = 0; attempt < KILLS * 5 && landed < KILLS; attempt++) {
    reset();
    const { wasKilled } = await runWatched(box, folder, args, (duration * (landed + jitters[landed] / 256)) / KILLS);
    // A run that ended before its kill proves nothing, so the next kill comes sooner.
    if (wasKilled) landed++;
    else duration *= 0.7;
    afterKill();
    expect(box.grafs(...args)).toMatchObject({ status: 0, err: '' });
    afterRerun();
    expect(leftovers(box)).toEqual([]);
  }
  expect(landed).toBe(KILLS);
}

const clear = (box, pattern) => {
  for (const name of readdirSync(box.root)) if (pattern.test(name)) rmSync(box.path(name), { recursive: true });
};

describe('killed at any moment', { timeout: TIMEOUT }, () => {
  const original = buildArf(filesFrom(ORIGINAL));
  const [before, after] = [digests(ORIGINAL), digests({ ...ORIGINAL, 'd0/f0': EDIT })];

  test('update leaves the old archive or the new one, and the original is never lost', async () => {
    const box = sandbox({ 'edit/d0/f0': EDIT });
    await killRepeatedly(box, {
      args: ['update', 'x.arf', 'edit'],
      reset() {
        clear(box, /^x\.arf/);
        box.write({ 'x.arf': original });
      },
      afterKill: () => expect([before, after]).toContainEqual(digestsOf(box.read('x.arf'))),
      afterRerun: () =>
        expect([digestsOf(box.read('x.arf')), digestsOf(box.read('x.arf.bak'))]).toEqual([after, before]),
    });
  });

  test('create leaves nothing or the whole archive', async () => {
    const box = sandbox(
      Object.fromEntries(Object.entries(ORIGINAL).map(([name, content]) => [`files/${name}`, content])),
    );
    const isWhole = () => expect(digestsOf(box.read('x.arf'))).toEqual(before);
    await killRepeatedly(box, {
      args: ['create', 'x.arf', 'files', '--format', 'snowy-arf'],
      reset: () => clear(box, /^x\.arf/),
      afterKill: () => existsSync(box.path('x.arf')) && isWhole(),
      afterRerun: isWhole,
    });
  });

  test.each(['a new', 'an existing'])('extract into %s folder leaves no partial file', async (kind) => {
    const box = sandbox({ 'x.arf': original });
    const written = () =>
      digests(
        Object.fromEntries(
          box
            .list('out')
            .filter((path) => !path.startsWith('.grafs'))
            .map((path) => [path, box.read(`out/${path}`)]),
        ),
      );
    await killRepeatedly(box, {
      folder: kind === 'a new' ? '' : 'out',
      args: ['extract', 'x.arf', '-o', 'out'],
      reset() {
        clear(box, /^out$/);
        if (kind !== 'a new')
          for (const folder of ['d0', 'd1']) mkdirSync(box.path('out', folder), { recursive: true });
      },
      afterKill: () => existsSync(box.path('out')) && expect(before).toMatchObject(written()),
      afterRerun: () => expect(written()).toEqual(before),
    });
  });
});

test('updates that run at once all take effect', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const box = sandbox({
    'x.arf': buildArf(filesFrom(ORIGINAL)),
    ...Object.fromEntries(names.map((name) => [`${name}/${name}`, EDIT])),
  });
  expect(await Promise.all(names.map((name) => start(box, 'update', 'x.arf', name).ended))).toEqual([0, 0, 0, 0]);
  expect(digestsOf(box.read('x.arf'))).toEqual(digests({ ...ORIGINAL, a: EDIT, b: EDIT, c: EDIT, d: EDIT }));
  expect([digestsOf(box.read('x.arf.bak')), leftovers(box)]).toEqual([digests(ORIGINAL), []]);
});

describe.skipIf(process.platform === 'win32')('with no room left', () => {
  // A limit on file size makes writes fail as a full disk does, and needs no privileges.
  test.each([
    ['update', 'x.arf', 'edit'],
    ['create', 'y.arf', 'edit', '--format', 'zip'],
    ['extract', 'x.arf'],
  ])('%s fails with one error and changes nothing', (...args) => {
    const original = buildArf(filesFrom(ORIGINAL));
    const box = sandbox({ 'x.arf': original, 'edit/d0/f0': EDIT });
    const { status, stderr } = spawnSync(
      'sh',
      ['-c', 'ulimit -f 100; exec "$@"', 'sh', process.execPath, CLI, ...args],
      { cwd: box.root },
    );
    expect([status, stderr.toString()]).toEqual([
      1,
      expect.stringMatching(/^grafs: [xy]\.arf\w*: file too large\n( {2}.*\n)?$/),
    ]);
    expect([box.list(), sha256(box.read('x.arf')), leftovers(box)]).toEqual([
      ['edit/d0/f0', 'x.arf'],
      sha256(original),
      [],
    ]);
  });
});
