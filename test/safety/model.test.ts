import { existsSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { extractFiles, restoreArchiveFile, updateArchiveFile } from '../../src/node/index.js';
import { sandbox } from '../support/cli.js';
import { arf, contentsOf, killedAt, leftovers, moveToAnotherDisk, vpk, within } from './support.js';

const NAMES = ['d/a.txt', 'd/b.txt', 'd/c.txt'];
const name = fc.constantFrom(...NAMES);
const killStep = fc.option(fc.integer({ min: 1, max: 24 }), { freq: 2, nil: Number.POSITIVE_INFINITY });
const action = fc.oneof(
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('extract') }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constant('edit'), name }) },
  { weight: 4, arbitrary: fc.record({ kind: fc.constant('update'), killStep, moves: fc.boolean() }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('patch'), name }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('move') }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant('restore'), killStep, moves: fc.boolean() }) },
);

afterEach(() => void vi.restoreAllMocks());

/** What the user should have. Every edit and patch has a text of its own, of the same size as any other. */
class Model {
  /** The game as its makers last shipped it. */
  shipped = Object.fromEntries(NAMES.map((name) => [name, 'text 000']));
  game = this.shipped;
  /** Whether grafs has changed the shipped game, so that it has a backup of it. */
  isBackedUp = false;
  /** By name: the text as extracted, the text in the folder, and the texts that the folder has put into the game. */
  folder;

  extract() {
    this.folder = NAMES.map((name) => ({ name, extracted: this.game[name], text: this.game[name], packed: [] }));
  }

  /** The game after an update, or undefined if it must be refused. */
  updated() {
    const edits = this.folder.filter(({ extracted, text }) => text !== extracted);
    const isClash = ({ name, extracted, text, packed }) => ![extracted, text, ...packed].includes(this.game[name]);
    if (edits.some(isClash)) return undefined;
    return { ...this.game, ...Object.fromEntries(edits.map(({ name, text }) => [name, text])) };
  }
}

async function play(build, main, actions, seen) {
  const model = new Model();
  const box = sandbox(within('game', build(model.shipped)));
  const archive = box.path('game', main);
  let serial = 0;
  const newText = () => `text ${String(++serial).padStart(3, '0')}`;

  /** A killed command leaves the game as it was or as it was to be. */
  const run = async ({ kind, killStep, moves }, command, expected) => {
    const wasKilled = await killedAt(killStep, command);
    if (moves) moveToAnotherDisk(box.path('game'));
    const now = await contentsOf(archive);
    expect(wasKilled ? [model.game, expected] : [expected]).toContainEqual(now);
    seen.add(wasKilled ? `killed ${kind}` : kind);
    model.game = now;
  };

  for (const step of [{ kind: 'extract' }, ...actions]) {
    if (step.kind === 'extract') {
      rmSync(box.path('out'), { recursive: true, force: true });
      for await (const _ of extractFiles([archive], { output: box.path('out'), threads: 1 }));
      model.extract();
    } else if (step.kind === 'edit') {
      const file = model.folder.find(({ name }) => name === step.name);
      file.text = newText();
      box.write({ [`out/${step.name}`]: file.text });
    } else if (step.kind === 'patch') {
      const shipped = { ...model.shipped, [step.name]: newText() };
      Object.assign(model, { shipped, game: shipped, isBackedUp: false });
      // As a launcher does, it puts new files in place of the old.
      for (const file of Object.keys(build(shipped))) rmSync(box.path('game', file));
      box.write(within('game', build(shipped)));
    } else if (step.kind === 'move') moveToAnotherDisk(box.path('game'));
    else if (step.kind === 'update') {
      const update = () => updateArchiveFile(archive, { folder: box.path('out') });
      const expected = model.updated();
      if (expected) {
        await run(step, update, expected);
        for (const file of model.folder) if (model.game[file.name] === file.text) file.packed.push(file.text);
        model.isBackedUp ||= NAMES.some((name) => model.game[name] !== model.shipped[name]);
      } else {
        await expect(update()).rejects.toMatchObject({ code: 'conflict' });
        seen.add('conflict');
      }
    } else if (model.isBackedUp) await run(step, () => restoreArchiveFile(archive), model.shipped);
    else {
      const refusal = await restoreArchiveFile(archive).catch((error) => error.code);
      expect([[], 'refused', 'not-found']).toContainEqual(refusal);
      seen.add(refusal === 'refused' ? 'patch kept' : 'restore');
    }
    expect(await contentsOf(archive)).toEqual(model.game);
  }

  if (model.isBackedUp) await restoreArchiveFile(archive);
  else await updateArchiveFile(archive, {});
  for (const [file, bytes] of Object.entries(build(model.shipped))) expect(box.read(`game/${file}`)).toEqual(bytes);
  expect([leftovers(box.path('game')), existsSync(box.path('game-moving'))]).toEqual([[], false]);
}

test.each([
  ['one file', (contents) => ({ 'x.arf': arf(contents) }), 'x.arf'],
  ['several files', vpk, 'test_dir.vpk'],
])('any order of extract, edit, update, patch, move, kill and restore, on an archive of %s', async (_, build, main) => {
  const seen = new Set();
  const actions = fc.array(action, { minLength: 10, maxLength: 25 });
  await fc.assert(
    fc.asyncProperty(actions, (steps) => play(build, main, steps, seen)),
    {
      numRuns: Number(process.env.RUNS ?? 25),
    },
  );
  expect([...seen].sort()).toEqual(['conflict', 'killed restore', 'killed update', 'patch kept', 'restore', 'update']);
});
