import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scriptFormat } from '../../src/bms/index.js';
import { concatBytes, folderOf, MemorySource } from '../../src/io/index.js';
import { updateArchive } from '../../src/library/edit.js';
import { openArchive } from '../../src/library/open.js';
import { noise } from '../support/bytes.js';
import { quickbms, runQuickBms } from '../support/quickbms.js';
import { hasShared, samples, sha256, sharedPath } from '../support/samples.js';

// GRAFS_PUBLIC_SCRIPTS names a folder with a checkout of each public collection, as OWNER+NAME.
const collections = process.env.GRAFS_PUBLIC_SCRIPTS;

const described = (bytes) => ({ size: bytes.length, sha256: sha256(bytes) });
const fresh = noise(4096);

/** A short name in the same folder and with the same extension, which every one of the formats has room for. */
const nameBeside = (path: string) => path.replace(/[^/.]+(?=(\.[^/]*)?$)/, 'new1');

/** Each gives the changes for the entry at `path`, and what it does to the extracted files. */
const EDITS = {
  grow: (path, content) => {
    const grown = concatBytes([content, fresh]);
    return { changes: { put: { [path]: grown } }, files: { [path]: described(grown) } };
  },
  add: (path) => ({ changes: { put: { [nameBeside(path)]: fresh } }, files: { [nameBeside(path)]: described(fresh) } }),
  remove: (path) => ({ changes: { remove: [path] }, files: { [path]: undefined } }),
  rename: (path, content) => ({
    changes: { rename: [[path, nameBeside(path)]] },
    files: { [path]: undefined, [nameBeside(path)]: described(content) },
  }),
};

/** Makes one edit, and says whether it was made. If so, QuickBMS must extract the result rightly. */
async function isMade({ script, files }, location, edit) {
  const text = readFileSync(join(collections, script.repo.replace('/', '+'), script.path));
  const [folder, name] = [dirname(location), basename(location)];
  const parts = readdirSync(folder).filter((file) => file !== name && file.startsWith(name.replace(/dir\.vpk$/, '')));
  const sources = [name, ...parts].map(
    (file) => [file, new MemorySource(readFileSync(join(folder, file)), file)] as const,
  );
  const archive = await openArchive(sources[0][1], { format: scriptFormat(text), folder: folderOf(sources) });
  const listed = archive.entries.filter((entry) => entry.path in files);
  const { path } = listed.find(({ size }) => size > 0) ?? listed[0];
  const wanted = edit(path, await archive.read(path));
  const edited = await updateArchive(archive, wanted.changes).catch((error) => {
    expect(error.code, error.stack).toBe('refused');
  });
  if (!edited) return false;
  const written = [...sources, [name, edited.archive] as const, ...edited.siblings].map(([file, source]) => [
    file,
    source.read(),
  ]);
  const extracted = runQuickBms(text, Object.fromEntries(written)).files;
  const found = Object.fromEntries(Object.entries(extracted).map(([file, bytes]) => [file, described(bytes)]));
  expect.soft(found, `${edit.name} with ${script.path} on ${name}`).toEqual({ ...files, ...wanted.files });
  return true;
}

describe.skipIf(!hasShared || !collections || !quickbms)(
  'editing real archives through public scripts [with QUICKBMS]',
  () => {
    it.each([
      ['can grow an entry', [EDITS.grow], 30 / 36],
      ['can add, remove and rename one', [EDITS.add, EDITS.remove, EDITS.rename], 20 / 36],
    ])('is right or refused, and mostly %s', { timeout: 600_000 }, async (_, edits, share) => {
      const outcomes = [];
      for (const pair of JSON.parse(readFileSync(sharedPath('bms/pairs.json'), 'utf8'))) {
        const sample = samples(pair.archive).find(({ file }) => file === pair.archive);
        const made = [];
        for (const edit of sample ? edits : []) made.push(await isMade(pair, sample.location, edit));
        if (sample) outcomes.push(made.every(Boolean));
      }
      expect(outcomes.filter(Boolean).length / outcomes.length).toBeGreaterThanOrEqual(share);
    });
  },
);
