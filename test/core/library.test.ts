import fc from 'fast-check';
import { expect, test } from 'vitest';
import { snowyArf } from '../../src/formats/snowy-arf.js';
import {
  diffArchives,
  grepArchive,
  openArchive,
  openNested,
  Source,
  toBlob,
  updateArchive,
  verifyArchive,
} from '../../src/index.js';
import { ByteSearch as Search } from '../../src/road/search/byte-search.js';
import { buildArf, buildCat, buildZip, filesFrom } from '../support/builders.js';
import { bytesOf, le32, noise, textOf } from '../support/bytes.js';

const arf = (files, options) => openArchive(buildArf(filesFrom(files)), options);

test('streams a large entry in chunks, and stops on an abort', async () => {
  const content = noise(5_000_000);
  const archive = await arf({ big: content });
  const chunks = [];
  for await (const chunk of archive.stream('big')) chunks.push(chunk);
  expect(Buffer.concat(chunks).equals(content)).toBe(true);
  expect(Math.max(...chunks.map(({ length }) => length))).toBeLessThanOrEqual(2 ** 20);
  const signal = AbortSignal.abort();
  await expect(archive.read('big', { signal })).rejects.toMatchObject({ name: 'AbortError' });
  await expect(updateArchive(archive, { remove: ['big'] }, { signal })).rejects.toMatchObject({ name: 'AbortError' });
});

test('an edit inside a nested archive becomes the content of the outer entry', async () => {
  const outer = await openArchive(buildZip(filesFrom({ 'inner.arf': buildArf(filesFrom({ a: 'old' })) })));
  const inner = await updateArchive(await openNested(outer, 'inner.arf'), { put: { a: bytesOf('new') } });
  const saved = toBlob((await updateArchive(outer, { put: { 'inner.arf': inner.archive } })).archive);
  const reopened = await openArchive(new Uint8Array(await saved.arrayBuffer()));
  expect(textOf(await (await openNested(reopened, 'inner.arf')).read('a'))).toBe('new');
});

test.each([
  ['changes another entry', (bytes) => bytes.with(-1, 0)],
  ['loses an entry', () => buildArf(filesFrom({ a: 'new' }))],
  ['renames an entry', () => buildArf(filesFrom({ a: 'new', c: 'kept' }))],
])('verification catches a writer that %s', async (_, spoil) => {
  const read = async (source, context) => {
    const directory = await snowyArf.read(source, context);
    const write = async (edit) => ({
      archive: (await openArchive(spoil((await directory.write(edit)).archive.read()))).source,
    });
    return { ...directory, write };
  };
  const archive = await arf({ a: 'old', b: 'kept' }, { format: { ...snowyArf, read } });
  await expect(updateArchive(archive, { put: { a: bytesOf('new') } })).rejects.toMatchObject({ code: 'verification' });
});

test('refuses an archive that would outgrow its offsets', async () => {
  class Zeros extends Source {
    fill(target) {
      target.fill(0);
    }
  }
  const put = { a: new Zeros('a', 2 ** 32 - 10) };
  await expect(updateArchive(await arf({ a: 'x', b: 'y' }), { put })).rejects.toThrow(
    /32-bit "offset" field cannot hold/,
  );
});

test('refuses an expansion bomb before decoding any of it', async () => {
  const [count, size] = [20_000, 1_000_000];
  const rows = Array.from({ length: count }, (_, index) => [index, 4 + count * 12, size].map(le32));
  const bomb = await openArchive(bytesOf(le32(count), rows, new Uint8Array(size)));
  await expect(verifyArchive(bomb)).rejects.toMatchObject({ code: 'limit' });
});

test('refuses paths that leave the archive, and two files for one entry', async () => {
  const archive = await arf({ 'a.txt': 'x' });
  await expect(updateArchive(archive, { put: { '../b': bytesOf() } })).rejects.toThrow(/not a relative path/);
  await expect(updateArchive(archive, { put: { 'a.txt': bytesOf(), 'A.TXT': bytesOf() } })).rejects.toThrow(
    /both stand for/,
  );
});

test('compares archives of different formats by content', async () => {
  const newer = await openArchive(buildZip(filesFrom({ same: 'x', changed: '2', added: '' })));
  expect(await diffArchives(await arf({ same: 'x', changed: '1', removed: '' }), newer)).toEqual({
    added: ['added'],
    removed: ['removed'],
    changed: ['changed'],
  });
});

test('an entry whose guessed name changed with its content counts as changed', async () => {
  const [older, newer] = await Promise.all(
    ['text', '\x0a\x05\x01\x08'].map((content) => openArchive(buildCat([{ hash: 7, content: bytesOf(content) }]))),
  );
  expect(await diffArchives(older, newer)).toEqual({ added: [], removed: [], changed: ['00000007.pcx'] });
});

test('finds text as UTF-8 and UTF-16', async () => {
  const archive = await arf({ narrow: 'a Game b', wide: 'G\0a\0m\0e\0', other: 'game' });
  expect((await grepArchive(archive, 'Game')).matches.map(({ path }) => path)).toEqual(['narrow', 'wide']);
});

test('finds text however the content is cut', () => {
  const text = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b'), maxLength });
  fc.assert(
    fc.property(fc.array(text(4), { minLength: 1 }), text(6), (chunks, needle) => {
      const search = new Search([bytesOf(needle)]);
      for (const chunk of chunks) search.add(bytesOf(chunk));
      expect(search.isFound).toBe(chunks.join('').includes(needle));
    }),
    { numRuns: 1000 },
  );
});

test('a diff is the same wherever in the archives the differences lie', async () => {
  const version = fc.uniqueArray(fc.tuple(fc.constantFrom(...'abcdef'), fc.constantFrom('1', '2')), {
    selector: ([name]) => name,
  });
  const open = (files) => openArchive(buildZip(filesFrom(Object.fromEntries(files))));
  const namesIn = (files, test) => files.filter(test).map(([name]) => name);
  await fc.assert(
    fc.asyncProperty(version, version, async (older, newer) => {
      const [before, after] = [new Map(older), new Map(newer)];
      expect(await diffArchives(await open(older), await open(newer))).toEqual({
        added: namesIn(newer, ([name]) => !before.has(name)),
        removed: namesIn(older, ([name]) => !after.has(name)),
        changed: namesIn(newer, ([name, content]) => before.has(name) && before.get(name) !== content),
      });
    }),
    { numRuns: 300 },
  );
});
