import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ChoreDoer, ONE_THREAD } from '../../src/archive/index.js';
import { createArchive, diffArchives, openArchive, updateArchive } from '../../src/index.js';
import { Appender, MEMORY_SCRATCH, toSource } from '../../src/io/index.js';
import { sandbox } from '../support/cli.js';

const text = (seed, length) =>
  Buffer.from(Array.from({ length }, (_, at) => 97 + ((Math.imul(at * at + seed, 2654435761) >>> 28) % 7)));

/** Does the items one by one from the last, as no writer asks for them. `alter` sees each result. */
function backwards(alter = (_chore, _result) => {}) {
  const done = { pack: 0, compare: 0 };
  return {
    done,
    count: async () => 2,
    async run({ chore, count, entriesOf, collect, meter }) {
      for (let index = count - 1; index >= 0; index--) {
        const result = await new ChoreDoer(meter).run(chore, entriesOf(index));
        alter(chore.chore, result);
        done[chore.chore]++;
        collect(Uint32Array.of(index), result);
      }
    },
  };
}

test.each([['zip'], ['xp3'], ['bethesda-bsa'], ['fallout2-dat']])(
  '%s comes out the same whichever thread packs what',
  async (format) => {
    const sizes = fc.array(fc.nat(6000), { minLength: 2, maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(sizes, async (lengths) => {
        const files = (seed) =>
          lengths.map((length, index) => [`d/f${(index * 7) % 13}.txt`, text(seed + index, length)]);
        const results = [];
        for (const pool of [undefined, backwards()]) {
          const created = (await createArchive(files(0), { format, pool })).archive.read();
          const edited = await updateArchive(await openArchive(created, { format, pool }), { put: files(50) });
          results.push([created, edited.archive.read()].map((bytes) => Buffer.from(bytes).toString('hex')));
        }
        expect(results[1]).toEqual(results[0]);
      }),
      { seed: 1, numRuns: 15 },
    );
  },
);

test('every entry is packed and compared once by the threads', async () => {
  const pool = backwards();
  await createArchive({ a: text(1, 900), b: text(2, 900), c: text(3, 900) }, { format: 'zip', pool });
  expect(pool.done).toEqual({ pack: 3, compare: 3 });
});

test.each([
  ['bytes', (result) => result.bytes.fill(1, 20, 24)],
  ['checksum', (result) => result.crcs.fill(7)],
])('verification catches a thread that returns the wrong %s', async (_, spoil) => {
  const pool = backwards((chore, result) => chore === 'pack' && spoil(result));
  const creating = createArchive({ a: text(1, 900), b: text(2, 900) }, { format: 'zip', pool });
  await expect(creating).rejects.toMatchObject({ code: 'verification' });
});

test('a comparison tells other stored bytes from other content', async () => {
  const open = async (files, format) =>
    openArchive((await createArchive(files, { format })).archive.read(), { format, pool: ONE_THREAD });
  const older = await open({ a: text(1, 900), b: text(2, 900) }, 'zip');
  const newer = await open({ a: text(1, 900), b: text(3, 900), c: 'new' }, 'quake-pak');
  expect(await diffArchives(older, newer)).toEqual({ added: ['c'], removed: [], changed: ['b'] });
});

test('create and update write the same bytes on three threads as on one', () => {
  const files = (seed) =>
    Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`in/f${index}`, text(seed + index, index * 6000)]));
  const box = sandbox(files(0));
  const edited = sandbox(files(100));
  for (const threads of ['1', '3']) {
    expect(box.grafs('create', `${threads}.zip`, 'in', '--format', 'zip', '--threads', threads).status).toBe(0);
    expect(box.grafs('update', `${threads}.zip`, edited.path('in'), '--threads', threads).status).toBe(0);
  }
  for (const suffix of ['.zip', '.zip.bak']) expect(box.text(`3${suffix}`) === box.text(`1${suffix}`)).toBe(true);
  expect(box.grafs('diff', '1.zip', '3.zip.bak', '--threads', '3').out.match(/changed/g)).toHaveLength(59);
});

test('an Appender holds its pieces in order', () => {
  const piece = fc.record({ length: fc.oneof(fc.nat(40), fc.nat(9000)), isSource: fc.boolean() });
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 400, size: 'max' }), (pieces) => {
      const appender = new Appender(MEMORY_SCRATCH);
      const contents = pieces.map(({ length }, index) => Buffer.alloc(length, index));
      for (const [index, bytes] of contents.entries()) appender.add(pieces[index].isSource ? toSource(bytes) : bytes);
      expect(appender.size).toBe(Buffer.concat(contents).length);
      expect(Buffer.concat(contents).equals(appender.finish('all').read())).toBe(true);
    }),
    { seed: 1, numRuns: 30 },
  );
});
