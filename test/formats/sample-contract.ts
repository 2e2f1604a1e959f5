import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { updateArchive, verifyArchive } from '../../src/index.js';
import { bytesOf, noise } from '../support/bytes.js';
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

/**
 * The contract for a format that has no builder, on one small archive that others made.
 *
 * - `files()`: the archive's bytes by file name, the one to open first. `skip`: true where they are not at hand.
 * - `edit(bytes, entry)`: other content that the entry can hold. By default its content and some more.
 * - `name`: a new name that the format can hold. `options`: for opening. `label`: tells enrolments apart.
 */
export function describeSampleContract({
  format,
  files: load,
  skip = false,
  edit = (bytes, _entry) => bytesOf(bytes, noise(37)),
  name = 'NEW.BIN',
  options = {},
  label = '',
}) {
  const open = (files) => openFiles(files, { ...options, format });
  const contentsOf = async (files) => {
    const archive = await open(files);
    const contents = new Map();
    for (const entry of archive.entries) contents.set(entry.path, await archive.read(entry));
    return contents;
  };
  const sortedContents = (contents) => Object.values(asBuffers(contents)).sort();

  describe.skipIf(skip)(`contract: ${format.id} ${label}`, () => {
    test('reads and verifies the sample, and no other format claims it', async () => {
      const archive = await open(load());
      expect(archive.entries.length).toBeGreaterThan(0);
      expect(await verifyArchive(archive)).toEqual([]);
      expectSoleBidder(archive);
    });

    if (format.updates) {
      test('gives back the same bytes through its writer, and takes each operation that it declares', async () => {
        const files = load();
        const archive = await open(files);
        expectSameFiles(withChanges(files, await rewriteUnchanged(archive)), files);
        const before = await contentsOf(files);
        const entry = archive.entries.find(({ size }) => size > 0);
        const { path } = entry;
        const content = edit(before.get(path), entry);
        for (const operation of archive.operations) {
          const change = { operation, path: operation === 'add' ? name : path, to: name, content };
          const edited = await updateArchive(archive, [change], { force: true });
          const expected = new Map(before);
          if (operation === 'remove') expected.delete(path);
          else if (operation !== 'rename')
            expected.set(change.path, [...edited.readBack.values()][0]?.read() ?? content);
          const after = withChanges(files, edited);
          expect(sortedContents(await contentsOf(after))).toEqual(sortedContents(expected));
          if (operation === 'add' || operation === 'rename') expect((await open(after)).find(name)).toBeDefined();
        }
      });
    }

    test('answers damage and cuts with an error that names the file', () =>
      fc.assert(
        fc.asyncProperty(
          fc.integer({ min: -200, max: 200 }),
          fc.nat(255),
          fc.option(fc.nat()),
          async (at, value, cut) => {
            const files = withFirst(load(), (whole) => {
              const bytes = new Uint8Array(whole.subarray(0, cut === null ? undefined : 1 + (cut % whole.length)));
              bytes[((at % bytes.length) + bytes.length) % bytes.length] = value;
              return bytes;
            });
            expectBounded(await survivors(files, { ...options, format }), files);
          },
        ),
      ));
  });
}
