import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { arf, contentsOf, killedAt, moveToAnotherDisk, vpk } from '../safety/support.js';
import { bytesOf, field, le32 } from '../support/bytes.js';
import { binary, lines, modding } from './support.js';

// A game is a set of slots that mods and patches fill: lines of two text files, and binary entries.
const SLOTS = ['line1', 'line2', 'line7', 'loose3', 'loose4', 'binA', 'binB', 'extra'];
const MODS = ['m0', 'm1', 'm2', 'm3'];

const slots = fc.uniqueArray(fc.constantFrom(...SLOTS), { minLength: 1, maxLength: 3 });
const killStep = fc.option(fc.integer({ min: 1, max: 30 }), { freq: 2, nil: Number.POSITIVE_INFINITY });
const change = (kind) =>
  fc.record({ kind: fc.constant(kind), name: fc.constantFrom(...MODS), killStep, moves: fc.boolean() });
const action = fc.oneof(
  { weight: 5, arbitrary: change('install') },
  { weight: 3, arbitrary: change('uninstall') },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('patch'), slot: fc.constantFrom(...SLOTS.slice(0, -1)) }) },
);

const linesOf = (values, prefix) =>
  lines(
    Object.fromEntries(
      Object.entries(values).flatMap(([slot, value]) =>
        slot.startsWith(prefix) ? [[slot.slice(prefix.length), value]] : [],
      ),
    ),
  );
const entriesOf = (values) => ({
  'd/game.cfg': linesOf(values, 'line'),
  'd/a.bin': binary(1, 99) + (values.binA ?? ''),
  'd/b.bin': binary(2, 99) + (values.binB ?? ''),
  'd/same1.bin': binary(3, 99),
  'd/same2.bin': binary(4, 99),
});
const looseOf = (values) => ({
  'loose.cfg': linesOf(values, 'loose'),
  ...(values.extra && { 'new/extra.txt': values.extra }),
});
const isInArchive = (slot) => /^(line|bin)/.test(slot);

afterEach(() => void vi.restoreAllMocks());

async function play({ build, main, script }, touched, actions, seen) {
  const filesOf = (values) => ({ ...build(entriesOf(values)), ...looseOf(values) });
  const box = modding(filesOf({}));
  box.write({ 's.bms': script ?? '' });
  const options = script ? { script: box.path('s.bms') } : {};
  const valuesOf = (name, own) => Object.fromEntries(own.map((slot) => [slot, name]));
  for (const [index, name] of MODS.entries()) await box.make(name, filesOf(valuesOf(name, touched[index])), options);

  const shipped = {};
  /** By name, in the order installed, the slots in which each mod is still in effect. */
  let installed = new Map();
  const expected = (mods) => {
    const values = Object.assign({}, shipped, ...[...mods].map(([name, own]) => valuesOf(name, own)));
    return { names: [...mods.keys()], entries: entriesOf(values), loose: looseOf(values) };
  };
  const actual = async () => ({
    names: (await box.mods()).map(({ name }) => name),
    entries: await contentsOf(box.path('game', main), options),
    loose: Object.fromEntries(Object.entries(box.tree('game')).filter(([path]) => /^(loose|new)/.test(path))),
  });

  for (const [serial, { kind, name, slot, killStep, moves }] of actions.entries()) {
    if (kind === 'patch') {
      // A patch brings the whole file, and so wipes every mod in it.
      shipped[slot] = `patch${serial}`;
      const files = isInArchive(slot) ? build(entriesOf(shipped)) : { 'loose.cfg': linesOf(shipped, 'loose') };
      for (const file of Object.keys(files)) rmSync(box.path('game', file));
      box.patch(files);
      const isWiped = (other) => (isInArchive(slot) ? isInArchive(other) : other.startsWith('loose'));
      installed = new Map([...installed].map(([mod, own]) => [mod, own.filter((other) => !isWiped(other))]));
    } else {
      const own = touched[MODS.indexOf(name)];
      const taken = [
        ...Object.keys(shipped),
        ...[...installed].flatMap(([mod, others]) => (mod === name ? [] : others)),
      ];
      const next = new Map(installed);
      if (kind === 'install') next.set(name, own);
      else next.delete(name);
      if (kind === 'install' ? own.some((each) => taken.includes(each)) : !installed.has(name)) {
        await expect(box[kind](name)).rejects.toMatchObject({ code: kind === 'install' ? 'conflict' : 'not-found' });
        seen.add(`refused ${kind}`);
      } else {
        const wasKilled = await killedAt(killStep, () => box[kind](name));
        if (moves) moveToAnotherDisk(box.game);
        const now = JSON.stringify(await actual());
        if (!wasKilled || now !== JSON.stringify(expected(installed))) installed = next;
        seen.add(wasKilled ? `killed ${kind}` : kind);
      }
    }
    expect(await actual()).toEqual(expected(installed));
  }

  for (const name of installed.keys()) await box.uninstall(name);
  // Clears what a last kill left.
  await box.uninstall('none').catch(() => {});
  expect(box.tree('game')).toEqual(
    Object.fromEntries(
      Object.entries(filesOf(shipped)).map(([path, bytes]) => [path, Buffer.from(bytes, 'latin1').toString('latin1')]),
    ),
  );
}

// It skips no field, since seeking a checksum behind each would take most of this test's time.
const SCRIPT = `idstring "XY"
get FILES long
for i = 0 < FILES
  getdstring NAME 16
  get OFFSET long
  get SIZE long
  log NAME OFFSET SIZE
next i`;

function scripted(entries) {
  const files = Object.entries(entries);
  let end = 6 + 24 * files.length;
  const rows = files.map(([name, { length }]) => {
    end += length;
    return [field(name, 16), le32(end - length), le32(length)];
  });
  return bytesOf('XY', le32(files.length), rows, Object.values(entries));
}

test.each([
  ['one archive', { build: (entries) => ({ 'data/x.arf': arf(entries) }), main: 'data/x.arf' }],
  ['an archive in parts', { build: vpk, main: 'test_dir.vpk' }],
  [
    'an archive that only a script reads',
    { build: (entries) => ({ 'x.dat': scripted(entries) }), main: 'x.dat', script: SCRIPT },
  ],
])('random mods, patches, moves and kills on a game of %s', async (_, game) => {
  const seen = new Set();
  const property = fc.asyncProperty(
    fc.tuple(slots, slots, slots, slots),
    fc.array(action, { minLength: 12, maxLength: 20 }),
    (touched, actions) => play(game, touched, actions, seen),
  );
  await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 7), endOnFailure: true });
  expect([...seen].sort()).toEqual([
    'install',
    'killed install',
    'killed uninstall',
    'refused install',
    'refused uninstall',
    'uninstall',
  ]);
});
