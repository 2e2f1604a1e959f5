import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { operationsOf } from '../../src/archive/index.js';
import { formats } from '../../src/catalogue/index.js';
import { createArchive, updateArchive, verifyArchive } from '../../src/index.js';
import { bytesOf, noise, textOf } from '../support/bytes.js';
import {
  asBuffers,
  expectBounded,
  expectSameFiles,
  expectSoleBidder,
  openFiles,
  rewriteUnchanged,
  survivors,
  withChanges,
  withFirst,
} from './contract-support.js';

export { describeSampleContract } from './sample-contract.js';
export { rewriteUnchanged };

const JUNK = bytesOf('junk that the game skips. '.repeat(3));

const anyContent = fc.oneof(
  fc.uint8Array({ maxLength: 40 }),
  fc.tuple(fc.integer({ min: 0, max: 5000 }), fc.nat()).map(([length, seed]) => noise(length, seed)),
  fc.tuple(fc.integer({ min: 0, max: 5000 }), fc.nat(255)).map(([length, value]) => new Uint8Array(length).fill(value)),
);

/**
 * What every format must do, as seeded properties.
 *
 * - `format`: the format module.
 * - `build(files)`: an archive of `[{ name, content }]`, made without our writer. It returns bytes, or for an archive
 *   of several files their bytes by name, the one to open first.
 * - `parse(bytes, files)`, optional: the contents in an archive, read without our reader, in any order.
 * - `name(index)`: a name that the format can hold. `content`: contents that it can hold, if not any.
 * - `edits`: the operations to try, by default all that the format declares. `variant`: what `create` should make, or false for nothing.
 * - `mayEndEarly`: the format stores no exact sizes, so it cannot tell that its last entry was cut.
 * - `renameIsExact`: false where a rename and its undoing cannot give the same bytes, as when the index is packed anew.
 * - `disguises`: which of `before` (junk before it), `after` (junk after it) and `signature` (a changed one) it reads past.
 * - `options`: for opening, such as a key. `label`: tells several enrolments of one format apart.
 */
export function describeContract({
  format,
  build,
  parse = undefined,
  name = (index) => `file${index}.bin`,
  content = anyContent,
  edits = operationsOf(format),
  variant = undefined,
  options = {},
  mayEndEarly = false,
  renameIsExact = true,
  disguises = ['before', 'after', 'signature'],
  label = variant || '',
}) {
  const defaultName = `test${format.extensions[0]}`;
  const models = fc
    .array(content, { minLength: 1, maxLength: 6 })
    .map((contents) => new Map(contents.map((bytes, index) => [name(index), bytes])));
  const filesOf = (model) => {
    const built = build([...model].map(([name, content]) => ({ name, content })));
    return built instanceof Uint8Array ? { [defaultName]: built } : built;
  };
  const open = (files, chosen = format) => openFiles(files, { ...options, format: chosen });
  const expectHolds = async (files, model) => {
    const archive = await open(files);
    const found = new Map();
    for (const name of model.keys()) found.set(name, await archive.read(name));
    expect(asBuffers(found)).toEqual(asBuffers(model));
    expect(archive.entries.length).toBe(model.size);
    expect(await verifyArchive(archive)).toEqual([]);
    if (!parse) return;
    const parsed = new Map(parse(Object.values(files)[0], files).entries());
    expect(Object.values(asBuffers(parsed)).sort()).toEqual(Object.values(asBuffers(model)).sort());
  };

  describe(`contract: ${format.id} ${label}`, () => {
    test('reads an archive that was built without it, and no other format claims that', () =>
      fc.assert(
        fc.asyncProperty(models, async (model) => {
          const files = filesOf(model);
          await expectHolds(files, model);
          expectSoleBidder(await open(files));
        }),
      ));

    if (edits.length > 0) {
      test('gives back the same bytes when nothing changes, even through its writer', () =>
        fc.assert(
          fc.asyncProperty(models, async (model) => {
            const files = filesOf(model);
            const archive = await open(files);
            expectSameFiles(withChanges(files, await updateArchive(archive, { put: model })), files);
            expectSameFiles(withChanges(files, await rewriteUnchanged(archive)), files);
          }),
        ));

      const step = fc.record({ kind: fc.constantFrom(...edits), index: fc.nat(), content });
      test(`survives rounds of edits (${edits.join(', ')})`, () =>
        fc.assert(
          fc.asyncProperty(
            models,
            fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 3 }),
            async (start, rounds) => {
              const model = new Map(start);
              let files = filesOf(model);
              let nextName = model.size;
              for (const steps of rounds) {
                const untouched = [...model.keys()];
                const put = new Map();
                const remove = [];
                const rename = new Map();
                for (const { kind, index, content } of steps) {
                  const [target] = kind === 'add' ? [name(nextName++)] : untouched.splice(index % untouched.length, 1);
                  if (target === undefined) continue;
                  if (kind === 'remove') remove.push(target);
                  else if (kind === 'rename') rename.set(target, name(nextName++));
                  else put.set(target, content);
                }
                files = withChanges(files, await updateArchive(await open(files), { put, remove, rename }));
                for (const target of remove) model.delete(target);
                for (const [from, to] of rename) {
                  model.set(to, model.get(from));
                  model.delete(from);
                }
                for (const [target, content] of put) model.set(target, content);
                await expectHolds(files, model);
              }
            },
          ),
        ));

      test('does not grow when the same edit is made and undone again and again', async () => {
        const [small, large] = fc
          .sample(content, 20)
          .sort((a, b) => a.length - b.length)
          .filter((_, index) => index === 8 || index === 19);
        let files = filesOf(new Map([0, 1, 2].map((index) => [name(index), small])));
        const sizes = [];
        for (let round = 0; round < 12; round++) {
          files = withChanges(
            files,
            await updateArchive(await open(files), { put: [[name(1), round % 2 ? small : large]] }),
          );
          sizes.push(Object.values(files).reduce((total, bytes) => total + bytes.length, 0));
        }
        expect(sizes[11]).toBe(sizes[3]);
      });
    }

    if (edits.includes('rename')) {
      test('a rename changes the name and nothing else', () =>
        fc.assert(
          fc.asyncProperty(models, fc.nat(), async (model, index) => {
            const files = filesOf(model);
            const [from, to] = [name(index % model.size), name(model.size)];
            const before = await open(files);
            const renamed = withChanges(files, await updateArchive(before, { rename: [[from, to]] }));
            const after = await open(renamed);
            const factsOf = (archive, path) => {
              const entry = archive.get(path);
              entry.locate?.();
              const { hash: _, ...details } = archive.details(entry);
              return { details, size: entry.size, codec: entry.codec, checksum: entry.checksum };
            };
            expect(after.find(from)).toBeUndefined();
            expect(factsOf(after, to)).toEqual(factsOf(before, from));
            // Only a writer that carries every field of the row over, known or not, can give the first bytes back.
            const undone = withChanges(renamed, await updateArchive(after, { rename: [[to, from]] }));
            if (renameIsExact) expectSameFiles(undone, files);
            else await expectHolds(undone, model);
          }),
        ));
    }

    const sample = () =>
      new Map(
        fc
          .sample(
            content.filter((bytes) => bytes.length > 0),
            3,
          )
          .map((bytes, index) => [name(index), bytes]),
      );
    const start = textOf(Object.values(filesOf(sample()))[0].subarray(0, 32));
    const hasSignature = formats.find(format.id)?.magic?.some((magic) => magic.length > 2 && start.startsWith(magic));
    const disguised = {
      before: hasSignature && ((bytes) => bytesOf(JUNK, bytes)),
      after: (bytes) => bytesOf(bytes, JUNK),
      signature: hasSignature && ((bytes) => bytesOf('Zq', bytes.subarray(2))),
    };
    for (const disguise of disguises.filter((kind) => disguised[kind])) {
      test(`reads past a disguise (${disguise}), before and after an edit`, async () => {
        const model = sample();
        let files = withFirst(filesOf(model), disguised[disguise]);
        const expectRead = async () => {
          for (const chosen of disguise === 'signature' ? [format.id] : [format.id, null]) {
            const archive = await open(files, chosen);
            for (const [path, bytes] of model) expect(Buffer.compare(await archive.read(path), bytes)).toBe(0);
          }
        };
        await expectRead();
        if (!edits.includes('replace')) return;
        model.set(name(0), model.get(name(1)));
        files = withChanges(files, await updateArchive(await open(files, format.id), { put: model }));
        await expectRead();
        const kept = disguise === 'after' ? /junk that the game skips/ : /^(junk that|Zq)/;
        expect(textOf(Object.values(files)[0])).toMatch(kept);
      });
    }

    if (format.create && variant !== false) {
      test('creates an archive', () =>
        fc.assert(
          fc.asyncProperty(models, async (model) => {
            const [fileName] = Object.keys(filesOf(model));
            const created = await createArchive(model, { ...options, format: format.id, variant, name: fileName });
            const files = withChanges({ [fileName]: undefined }, created);
            await expectHolds(files, model);
            expect((await open(files, null)).format.id).toBe(format.id);
          }),
        ));
    }

    test('never gives wrong bytes from a cut-off file', () =>
      fc.assert(
        fc.asyncProperty(models, fc.nat(), fc.nat(), async (model, which, cut) => {
          const files = filesOf(model);
          const victim = Object.keys(files)[which % Object.keys(files).length];
          files[victim] = files[victim].subarray(0, cut % Math.max(files[victim].length, 1));
          const isStartOf = (bytes, whole) =>
            Buffer.compare(bytes, mayEndEarly ? whole.subarray(0, bytes.length) : whole) === 0;
          for (const { bytes } of await survivors(files, { ...options, format }))
            expect([...model.values()].some((whole) => isStartOf(bytes, whole))).toBe(true);
        }),
        { numRuns: 200 },
      ));

    test('answers damage with an error that names the file', () =>
      fc.assert(
        fc.asyncProperty(
          models,
          fc.array(fc.tuple(fc.integer({ min: -200, max: 200 }), fc.nat(255)), { minLength: 1, maxLength: 4 }),
          async (model, hits) => {
            const files = filesOf(model);
            const [bytes] = Object.values(files);
            for (const [at, value] of hits) bytes[((at % bytes.length) + bytes.length) % bytes.length] = value;
            const found = await survivors(files, { ...options, format });
            expectBounded(found, files);
            // What passes a checksum is right. The hash of stored bytes says nothing of a damaged size or method.
            const summed = found.filter(
              ({ entry, bytes }) => entry.checksum && !entry.checksum.ofStored && bytes.length > 0,
            );
            const contents = Object.values(asBuffers(model));
            for (const { bytes } of summed) expect(contents).toContain(Buffer.from(bytes).toString('hex'));
          },
        ),
        { numRuns: 200 },
      ));
  });
}
