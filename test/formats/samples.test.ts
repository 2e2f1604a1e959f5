import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openArchiveFile, verifyArchive } from '../../src/node/index.js';
import { hasShared, samples, sha256, sharedPath } from '../support/samples.js';
import { rewriteUnchanged } from './contract.js';

const synthetic = (hasShared ? readdirSync(sharedPath('samples/arf')) : [])
  .filter((name) => name.endsWith('.arf'))
  .map((name) => sharedPath('samples/arf', name))
  .map((location) => ({
    file: basename(location),
    location,
    expected: JSON.parse(readFileSync(`${location}.expected.json`, 'utf8')),
  }));

/** Other readers print some names with a prefix or with backslashes, which no path on disk has. */
const asPath = (name) => name.replace(/^(res:\/|\.)\//, '').replaceAll('\\', '/');

async function withSample({ location, expected, isCutOff }, work) {
  const archive = await openArchiveFile(location, { key: expected.fixtureAesKeyBase64 });
  try {
    await work(archive);
    if (isCutOff) return;
    expect(await verifyArchive(archive)).toEqual([]);
    if (!archive.directory.write) return;
    const { archive: rewritten, siblings = [] } = await rewriteUnchanged(archive);
    if (rewritten) expect(sha256(rewritten.read())).toBe(sha256(archive.source.read()));
    for (const [name, source] of siblings)
      expect(sha256(source.read())).toBe(sha256(archive.context.folder.open(name).read()));
  } finally {
    archive.close();
  }
}

describe.skipIf(!hasShared)('files that others made list as expected, and go through the writer unchanged', () => {
  const all = [...samples('').filter(({ file }) => !/^(pcx|dds)\/|^gta-img\/v\d/.test(file)), ...synthetic];

  test.each(all.filter(({ expected }) => expected?.files))('$file', (sample) =>
    withSample(sample, async (archive) => {
      // A BA2 stores no DDS header, so only a texture's pixels can be compared.
      const { pixelData, entries } = sample.expected;
      const files = pixelData ?? sample.expected.files;
      const found = [];
      for (const entry of archive.entries) {
        const bytes = (await archive.read(entry)).subarray(pixelData ? 128 : 0);
        found.push({ name: asPath(entry.name), size: bytes.length, sha256: sha256(bytes) });
      }
      // The WAD reader that gave these writes a dot in a name as an underscore.
      if (entries)
        expect(found.map((lump) => ({ ...lump, name: lump.name.replace('.', '_') }))).toEqual(
          entries.map(({ path, size, sha256 }) => ({ name: asPath(path), size, sha256 })),
        );
      else {
        const expected = Object.entries(files).map(([name, { size, sha256 }]) => ({
          name: asPath(name),
          size,
          sha256,
        }));
        const byName = (a, b) => (a.name < b.name ? -1 : 1);
        expect(found.sort(byName)).toEqual(expected.sort(byName));
      }
    }),
  );

  test.each(all.filter(({ expected }) => expected?.entries && !expected.files))('$file', (sample) =>
    withSample(sample, (archive) => {
      const files = sample.expected.entries.filter(({ name }) => !name.endsWith('/'));
      expect(files).toMatchObject(
        archive.entries.map((entry) => ({ name: entry.name, size: entry.size, ...archive.details(entry) })),
      );
    }),
  );

  // These two are cut short, and their own reader gives what is left of an entry as if it were whole.
  test.each(samples('gta-img/v').filter(({ expected }) => expected))('$file', (sample) =>
    withSample({ ...sample, isCutOff: true }, async (archive) => {
      expect(archive.entries.map(({ name }) => name).sort()).toEqual(Object.keys(sample.expected.files).sort());
      for (const entry of archive.entries) {
        const { size, sha256: digest } = sample.expected.files[entry.name];
        if (size < entry.size) await expect(archive.read(entry)).rejects.toThrow('past the end');
        else expect(sha256(await archive.read(entry))).toBe(digest);
      }
    }),
  );

  test.each(all.filter(({ expected }) => expected?.chunks))('$file', (sample) =>
    withSample(sample, (archive) => {
      const rows = archive.entries.map((entry) => archive.details(entry));
      expect(
        rows.map((row) => ({
          type: row.chunkType,
          version: row.chunkVersion,
          id: row.chunkId,
          offset: row.chunkOffset,
        })),
      ).toEqual(sample.expected.chunks.map(({ type, version, id, offset }) => ({ type, version, id, offset })));
      const paths = archive.entries.map(({ path }) => path).join('\n');
      for (const node of sample.expected.nodes ?? [])
        if (/^[\w ]*\w$/.test(node)) expect(paths).toContain(`_${node}.bin`);
    }),
  );
});
