import { renameSync, symlinkSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { commit, finishInterrupted, restore, withWorkspace } from '../../src/commit/index.js';
import { MemoryFileSystem, readFile } from '../../src/files/index.js';
import { GrafsError, MemorySource } from '../../src/io/index.js';
import { NodeFileSystem } from '../../src/node/file-system.js';
import { bytesOf, textOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { killedAt, leftovers, moveToAnotherDisk, within } from './support.js';

const BEFORE = { a: 'a0', gone: 'g0', 'sub/b': 'b0', 'sub/other': 'o' };
const AFTER = { a: 'a1', 'new/c': 'c1', 'sub/b': 'b1', 'sub/other': 'o' };
const source = (text) => new MemorySource(bytesOf(text));

function change(files, more = {}) {
  const writes = new Map(['a', 'sub/b', 'new/c'].map((path) => [path, source(AFTER[path])]));
  return withWorkspace(files, {}, (workspace) => commit(workspace, { writes, deletions: ['gone'], ...more }));
}

function game() {
  const box = sandbox(within('game', BEFORE));
  const now = () =>
    Object.fromEntries(Object.entries(box.tree('game')).filter(([path]) => !/\.bak|\.edited|\.grafs/.test(path)));
  return { ...box, files: new NodeFileSystem(box.path('game')), now };
}

afterEach(() => void vi.restoreAllMocks());

test.each(['foreign', 'never'])(
  'killed at each step and then moved, a commit with backups "%s" is all or nothing',
  async (backups) => {
    const outcomes = new Set();
    for (let nth = 1, wasKilled = true; wasKilled; nth++) {
      const box = game();
      wasKilled = await killedAt(nth, () => change(box.files, { backups }));
      const wasMixed = ![BEFORE, AFTER].some((state) => JSON.stringify(state) === JSON.stringify(box.now()));
      moveToAnotherDisk(box.path('game'));
      // Opening a file in a subfolder is enough.
      await finishInterrupted(box.files.at('sub'), 'b');
      expect([BEFORE, AFTER]).toContainEqual(box.now());
      outcomes.add(wasMixed ? 'mixed' : box.now().a);
      await change(box.files, { backups });
      expect([box.now(), leftovers(box.root)]).toEqual([AFTER, []]);
      if (backups === 'never') continue;
      await restore(box.files, '');
      expect(box.now()).toEqual(BEFORE);
    }
    expect([...outcomes].sort()).toEqual(['a0', 'a1', 'mixed']);
  },
);

/** A game in which `a` has been swapped and `sub/b` has not. */
async function halfDone() {
  for (let nth = 1; ; nth++) {
    const box = game();
    await killedAt(nth, () => change(box.files));
    if (box.now().a === 'a1') return box;
  }
}

test('a patch of a file that was still waiting stands, and the rest is undone', async () => {
  const box = await halfDone();
  box.write({ 'game/sub/b': 'b9' });
  await finishInterrupted(box.files);
  expect(box.now()).toEqual({ ...BEFORE, 'sub/b': 'b9' });
});

test('a subfolder that was taken out of a half-changed game says so, but only for the files concerned', async () => {
  const box = await halfDone();
  renameSync(box.path('game/sub'), box.path('alone'));
  const files = new NodeFileSystem(box.path('alone'));
  await finishInterrupted(files, 'other');
  await expect(finishInterrupted(files, 'b')).rejects.toThrow(/interrupted/);
});

test.each([false, true])('a move that fails is rolled back, later if need be (%s)', async (undoFails) => {
  const box = game();
  const { move } = NodeFileSystem.prototype;
  let hasFailed = false;
  const spy = vi.spyOn(NodeFileSystem.prototype, 'move').mockImplementation(function (from, to) {
    if (to !== 'new/c' && !(undoFails && hasFailed && to === 'a')) return move.call(this, from, to);
    hasFailed = true;
    return Promise.reject(new GrafsError('system', 'held'));
  });
  await expect(change(box.files)).rejects.toThrow(undoFails ? /half done/ : /^held$/);
  spy.mockRestore();
  if (undoFails) await finishInterrupted(box.files);
  expect([undoFails ? box.now() : box.tree('game'), leftovers(box.root)]).toEqual([BEFORE, []]);
});

test('nothing changes if verification fails, or if a file changes meanwhile', async () => {
  const box = game();
  await expect(change(box.files, { verify: () => Promise.reject(new Error('no')) })).rejects.toThrow('no');
  await expect(change(box.files, { verify: async () => box.write({ 'game/a': 'patch' }) })).rejects.toThrow(
    /another program/,
  );
  expect(box.tree('game')).toEqual({ ...BEFORE, a: 'patch' });
});

test('no write goes through a link or out of the folder', async () => {
  const box = game();
  symlinkSync(box.root, box.path('game/new'));
  await expect(change(box.files)).rejects.toThrow(/link/);
  await expect(change(box.files, { writes: new Map([['../x', source('x')]]) })).rejects.toThrow(/outside/);
});

test('it works in memory too', async () => {
  const files = new MemoryFileSystem(Object.entries(BEFORE).map(([path, text]) => [path, bytesOf(text)]));
  const read = async () => [textOf(await readFile(files, 'sub/b')), Boolean(await files.stat('gone'))];
  await change(files);
  expect(await read()).toEqual(['b1', false]);
  await restore(files, '');
  expect(await read()).toEqual(['b0', true]);
});
