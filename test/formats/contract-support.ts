import { expect } from 'vitest';
import { bidOf, checksumOf, Meter } from '../../src/archive/index.js';
import { Storer } from '../../src/archive/store.js';
import { formats } from '../../src/catalogue/index.js';
import { folderOf, GrafsError, MemorySource, openArchive } from '../../src/index.js';

// `files` is always an archive's bytes by file name, the one to open first.

const FORMATS = await formats.loadAll();

export const asBuffers = (model) =>
  Object.fromEntries([...model].map(([name, content]) => [name, Buffer.from(content).toString('hex')]));

export const expectSameFiles = (files, others) =>
  expect(asBuffers(Object.entries(files))).toEqual(asBuffers(Object.entries(others)));

export function openFiles(files, options) {
  const sources = Object.entries(files).map(([name, bytes]) => [name, new MemorySource(bytes, name)]);
  return openArchive(sources[0][1], { ...options, folder: folderOf(sources) });
}

export const withChanges = (files, { archive, siblings }) => ({
  ...files,
  [Object.keys(files)[0]]: archive?.read() ?? Object.values(files)[0],
  ...Object.fromEntries([...(siblings ?? [])].map(([name, source]) => [name, source.read()])),
});

export const withFirst = (files, change) => ({ ...files, [Object.keys(files)[0]]: change(Object.values(files)[0]) });

/** The format bids for the archive, with a reason, and no other bids as much. */
export function expectSoleBidder({ format, source, context }) {
  const { score, reason } = bidOf(format, source, context);
  expect(score).toBeGreaterThan(0);
  expect(reason).toBeTruthy();
  const rivals = FORMATS.filter((other) => other.id !== format.id && bidOf(other, source, context).score >= score);
  expect(rivals.map(({ id }) => id)).toEqual([]);
}

/** The entries that can still be read, with their contents. Anything thrown must be an error that names the file. */
export async function survivors(files, options) {
  const tolerate = (error) => {
    if (!(error instanceof GrafsError)) throw error;
    expect(error.file).toBeTruthy();
  };
  await openFiles(files, { ...options, format: undefined }).catch(tolerate);
  const archive = await openFiles(files, options).catch(tolerate);
  const found = [];
  for (const entry of archive?.entries ?? []) found.push({ entry, bytes: await archive.read(entry).catch(tolerate) });
  return found.filter(({ bytes }) => bytes);
}

/** Damage must not make much out of little: a row takes at least a byte, and deflate stops at 1,032 to one. */
export function expectBounded(found, files) {
  const size = Object.values(files).reduce((total, bytes) => total + bytes.length, 0);
  expect(found.length).toBeLessThanOrEqual(size);
  for (const { entry, bytes } of found) {
    const isPacked = (entry.parts ?? [entry]).some(({ codec }) => codec);
    const generated = entry.parts?.filter(({ source }) => source !== entry.source).length ? 1024 : 0;
    expect(bytes.length).toBeLessThanOrEqual(size * (isPacked ? 1032 : 1) + generated);
  }
}

/** Shared code skips the writer when nothing changed. This does not, so that a writer which loses a byte shows. */
export function rewriteUnchanged(archive) {
  const items = archive.entries.map((entry) => ({ operation: 'keep', name: entry.name, entry }));
  const storer = new Storer([], archive.context, new Meter('', 0, {}));
  const [store, storeBlocks] = [storer.store.bind(storer), storer.storeBlocks.bind(storer)];
  return archive.directory.write({ items, removed: [], store, storeBlocks, checksum: checksumOf });
}
