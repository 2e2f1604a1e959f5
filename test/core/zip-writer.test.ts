import { spawnSync } from 'node:child_process';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { expect, it } from 'vitest';
import { extractEach, openArchive, Tree } from '../../src/index.js';
import { ZipWriter } from '../../src/library/zip-writer.js';
import { buildZip } from '../support/builders.js';
import { noise } from '../support/bytes.js';
import { hasProgram, sandbox } from '../support/cli.js';

async function zipped(files) {
  const zip = new ZipWriter();
  for (const [path, bytes] of files) await zip.add(path, bytes.length % 7 ? bytes : new Blob([bytes]));
  return new Uint8Array(await zip.finish().arrayBuffer());
}

it('writes any files so that another reader gives them back', async () => {
  const file = fc.tuple(fc.string({ unit: 'grapheme' }), fc.uint8Array());
  await fc.assert(
    fc.asyncProperty(fc.array(file), async (given) => {
      const files = given.map(([name, bytes], index) => [`d/${index}${name}.bin`, bytes]);
      expect(Object.entries(unzipSync(await zipped(files)))).toEqual(files);
    }),
  );
});

it.skipIf(!hasProgram('unzip'))('passes unzip’s test with over 65,535 entries and several batches', async () => {
  const files = Array.from({ length: 70_000 }, (_, index) => [`${index}`, noise(index === 9 ? 5_000_000 : 40, index)]);
  const box = sandbox({ 'a.zip': await zipped(files) });
  expect(spawnSync('unzip', ['-tq', box.path('a.zip')]).status).toBe(0);
  expect(spawnSync('unzip', ['-Zt', box.path('a.zip')]).stdout.toString()).toMatch(/^70000 files/);
});

it('is handed the true CRC of each extracted file, also where the archive stores a wrong one', async () => {
  const files = [
    { name: 'packed', content: noise(3_000_000, 1), method: 8 },
    { name: 'stored', content: noise(3_000_000, 2), method: 0 },
    { name: 'wrong', content: noise(50, 3), crc: 7 },
  ];
  const sums = async (options) => {
    const tree = new Tree(await openArchive(buildZip(files), options));
    const found = {};
    const deliver = (path, _, crc) => {
      found[path] = crc;
    };
    await extractEach(tree, deliver, { withCrc: true, record: false });
    return found;
  };
  const [packed, stored, wrong] = files.map(({ content }) => crc32(content));
  expect(await sums()).toEqual({ packed, stored });
  expect(await sums({ ignoreChecksums: true })).toEqual({ packed, stored, wrong });
});
