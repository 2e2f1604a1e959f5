import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scriptFormat } from '../../src/bms/index.js';
import { updateArchive } from '../../src/library/edit.js';
import { openArchive } from '../../src/library/open.js';
import { buildArf, buildCat, buildCgf, parseArf, parseCat, parseCgf, wvlHead } from '../support/builders.js';
import { bytesOf, noise } from '../support/bytes.js';
import { quickbms, runQuickBms } from '../support/quickbms.js';
import { samples, sha256 } from '../support/samples.js';

const textOf = (id) => readFileSync(new URL(`../../scripts/${id}.bms`, import.meta.url), 'latin1');
const byScript = (id, bytes) => openArchive(bytes, { format: scriptFormat(textOf(id), { name: id }) });

async function digests(archive) {
  const found = [];
  for (const entry of archive.entries) found.push(sha256(await archive.read(entry)));
  return found;
}

const FILES = [0, 5, 19, 20, 21, 300].map((size, index) => ({
  name: `d\\${'n'.repeat(index)}${index}.bin`,
  content: noise(size, index + 1),
}));
const CARDS = [bytesOf(wvlHead(), noise(30)), bytesOf('\x0a\x05\x01\x08', noise(40)), noise(3)].map(
  (content, index) => ({ name: `000${index}.wvl`, content }),
);
const CHUNKS = [0xcccc000b, 0xcccc0000, 0xcccc0042].map((type, id) => ({
  type,
  version: 0x744,
  id,
  content: noise(70 + id, id + 1),
}));

const BUILT = [
  { id: 'snowy-arf', title: 'ARF', bytes: buildArf(FILES), parse: parseArf },
  { id: 'microprose-cat', title: 'CAT', bytes: buildCat(CARDS), parse: parseCat },
  { id: 'microprose-cat', title: 'CAT in sectors', bytes: buildCat(CARDS, { alignment: 2048 }), parse: parseCat },
  ...[0x744, 0x745, 0x746].flatMap((version) =>
    [true, false].map((tableLast) => ({
      id: 'crytek-cgf',
      title: `CGF 0x${version.toString(16)}, table ${tableLast ? 'last' : 'first'}`,
      bytes: buildCgf(CHUNKS, { version, tableLast }),
      parse: parseCgf,
    })),
  ),
];

describe.each(BUILT)('the script for $title', ({ id, bytes, parse }) => {
  it('gives the same bytes as the native reader', async () => {
    expect(await digests(await byScript(id, bytes))).toEqual(
      await digests(await openArchive(bytes, { format: id, name: 'a.cat' })),
    );
  });

  it.skipIf(!quickbms)('runs in QuickBMS too [with QUICKBMS]', () => {
    const { files } = runQuickBms(textOf(id), { 'input.bin': bytes });
    expect(Object.values(files).map(sha256).sort()).toEqual(parse(bytes).map(sha256).sort());
  });

  it('repacks to an archive that the native reader and a plain one accept', async () => {
    const sizes = fc.array(fc.option(fc.oneof(fc.nat(25), fc.nat(3000)), { freq: 2 }), { minLength: 6, maxLength: 6 });
    const property = fc.asyncProperty(sizes, async (newSizes) => {
      const archive = await byScript(id, bytes);
      // A CAT entry's extension follows its content, so its start stays.
      const kept = id === 'microprose-cat' ? 8 : 0;
      const wanted = parse(bytes).map((content, index) =>
        newSizes[index] === null ? content : bytesOf(content.subarray(0, kept), noise(newSizes[index], 99 + index)),
      );
      const edited = await updateArchive(archive, {
        put: archive.entries.map(({ path }, index) => [path, wanted[index]] as const),
      });
      const written = edited.archive.read();
      expect(parse(written).map(sha256)).toEqual(wanted.map(sha256));
      expect(await digests(await openArchive(written, { format: id, name: 'a.cat' }))).toEqual(wanted.map(sha256));
    });
    await fc.assert(property, { numRuns: 15 });
  });
});

it.each(['d/new.bin', 'd/other.bin', 'd/a much longer name.txt', 'abc'])(
  'gives an ARF an entry named %s',
  async (name) => {
    const archive = await byScript('snowy-arf', buildArf(FILES));
    const [added, old] = [noise(50, 9), archive.entries.map(({ path }) => path)];
    const changes = { put: { [name]: added }, rename: [[old[3], `${name}2`]] as [string, string][], remove: [old[1]] };
    const native = await openArchive((await updateArchive(archive, changes)).archive.read(), { format: 'snowy-arf' });
    const paths = [...old.filter((_, index) => index !== 1 && index !== 3), name, `${name}2`];
    expect(native.entries.map(({ path }) => path).sort()).toEqual(paths.sort());
    expect([await native.read(name), await native.read(`${name}2`)].map(sha256)).toEqual(
      [added, FILES[3].content].map(sha256),
    );
  },
);

const REAL = [
  ...samples('arf/').map((sample) => ({ ...sample, id: 'snowy-arf' })),
  ...samples('cry/').map((sample) => ({ ...sample, id: 'crytek-cgf' })),
].filter(({ file }) => /\.(arf|cgf|cga|caf|anm|chr)$/.test(file));

describe.skipIf(REAL.length === 0)('on sample files', () => {
  it.for(REAL)('$file', async ({ id, location }, { skip }) => {
    const bytes = readFileSync(location);
    const native = await openArchive(bytes, { format: id });
    skip(native.notes.length > 0, 'only the native reader recovers a lost table');
    expect(await digests(await byScript(id, bytes))).toEqual(await digests(native));
  });
});
