import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bidOf, checksumOf, Meter, operationsOf } from '../../src/archive/index.js';
import { store as storeContent } from '../../src/archive/store.js';
import { formats } from '../../src/catalogue/index.js';
import {
  createArchive,
  folderOf,
  GrafsError,
  MemorySource,
  openArchive,
  updateArchive,
  verifyArchive,
} from '../../src/index.js';
import { MEMORY_SCRATCH } from '../../src/io/index.js';
import { noise } from '../support/bytes.js';

const FORMATS = await formats.loadAll();

const anyContent = fc.oneof(
  fc.uint8Array({ maxLength: 40 }),
  fc.tuple(fc.integer({ min: 0, max: 5000 }), fc.nat()).map(([length, seed]) => noise(length, seed)),
  fc.tuple(fc.integer({ min: 0, max: 5000 }), fc.nat(255)).map(([length, value]) => new Uint8Array(length).fill(value)),
);

const asBuffers = (model) =>
  Object.fromEntries([...model].map(([name, content]) => [name, Buffer.from(content).toString('hex')]));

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
  const open = (files, chosen = format) => {
    const sources = Object.entries(files).map(([name, bytes]) => [name, new MemorySource(bytes, name)]);
    return openArchive(sources[0][1], { ...options, format: chosen, folder: folderOf(sources) });
  };
  const withChanges = (files, { archive, siblings }) => ({
    ...files,
    [Object.keys(files)[0]]: archive?.read() ?? Object.values(files)[0],
    ...Object.fromEntries([...(siblings ?? [])].map(([name, source]) => [name, source.read()])),
  });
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
  /** Reads all that can be read. Anything thrown must be an error for the user that names the file. */
  const survivors = async (files) => {
    const contents = [];
    const tolerate = (error) => {
      if (!(error instanceof GrafsError)) throw error;
      expect(error.file).toBeTruthy();
    };
    await open(files, null).catch(tolerate);
    const archive = await open(files).catch(tolerate);
    for (const entry of archive?.entries ?? []) contents.push(await archive.read(entry).catch(tolerate));
    return contents.filter(Boolean);
  };

  describe(`contract: ${format.id} ${label}`, () => {
    test('reads an archive that was built without it, and no other format claims that', () =>
      fc.assert(
        fc.asyncProperty(models, async (model) => {
          const files = filesOf(model);
          await expectHolds(files, model);
          const { source, context } = await open(files);
          expect(bidOf(format, source, context).score).toBeGreaterThan(0);
          const rivals = FORMATS.filter((other) => other.id !== format.id && bidOf(other, source, context).score > 0);
          expect(rivals.map(({ id }) => id)).toEqual([]);
        }),
      ));

    if (edits.length > 0) {
      test('gives back the same bytes when nothing changes, even through its writer', () =>
        fc.assert(
          fc.asyncProperty(models, async (model) => {
            const files = filesOf(model);
            const archive = await open(files);
            expect(asBuffers(Object.entries(withChanges(files, await updateArchive(archive, { put: model }))))).toEqual(
              asBuffers(Object.entries(files)),
            );
            expect(asBuffers(Object.entries(withChanges(files, await rewriteUnchanged(archive))))).toEqual(
              asBuffers(Object.entries(files)),
            );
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
          for (const bytes of await survivors(files))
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
            expect((await survivors(files)).length).toBeLessThan(10_000);
          },
        ),
        { numRuns: 200 },
      ));
  });
}

/** Shared code skips the writer when nothing changed. This does not, so that a writer which loses a byte shows. */
export function rewriteUnchanged(archive) {
  const items = archive.entries.map((entry) => ({ operation: 'keep', name: entry.name, entry }));
  const store = (content, recipe, original) =>
    storeContent(content, recipe, original, MEMORY_SCRATCH, new Meter('', 0, {}));
  return archive.directory.write({ items, removed: [], store, checksum: checksumOf });
}
