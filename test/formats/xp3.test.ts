import { expect, test } from 'vitest';
import { createArchive, verifyArchive } from '../../src/index.js';
import { textOf } from '../support/bytes.js';
import { buildXp3, parseXp3 } from './classic-builders.js';
import { asPut, edited, filesOf, open, textsIn } from './classic-support.js';

const TEXTS = {
  'scenario/一.ks': 'the first scenario',
  'b.tjs': 'the second script.',
  'c.tjs': 'and the third script',
};
const FILES = filesOf(TEXTS);
const PROTECTED = 0x80000000;
const scramble = (content) => content.map((byte) => byte ^ 0x36);

test('a changed byte is caught by its checksum, and a good file repairs it', async () => {
  const bytes = buildXp3(FILES);
  bytes[40] ^= 1;
  expect(await verifyArchive(await open(bytes))).toMatchObject([
    { path: 'scenario/一.ks', reason: expect.stringContaining('ADLER32') },
  ]);
  expect(await edited(bytes, TEXTS)).toEqual(buildXp3(FILES));
});

test('a number that cannot be a checksum is noted and not checked', async () => {
  const bytes = buildXp3(FILES.map((file) => ({ ...file, adler: 0xdeadbeef })));
  expect(await textsIn(bytes)).toEqual(TEXTS);
  expect((await open(bytes)).notes).toEqual(['3 of its entries have no usable checksum, so they are not checked']);
});

test('the protected flag alone does not stop reading or editing', async () => {
  const bytes = await edited(buildXp3(FILES, { flags: PROTECTED }), { 'b.tjs': 'new' });
  expect(await textsIn(bytes)).toEqual({ ...TEXTS, 'b.tjs': 'new' });
});

test.each([
  [PROTECTED, /encrypted/],
  [0, /encrypted/],
])(
  'an encrypted archive with the flags %i lists, gives no wrong bytes and takes no new ones',
  async (flags, message) => {
    const bytes = buildXp3(FILES, { flags, scramble, compress: true });
    await expect((await open(bytes)).read('b.tjs')).rejects.toThrow(message);
    await expect(edited(bytes, { 'd.tjs': 'new' })).rejects.toThrow(/encrypted/);
  },
);

test('unknown chunks and the program before the archive survive an edit', async () => {
  const text = textOf(await edited(buildXp3(FILES, { inProgram: true }), { 'b.tjs': 'new' }, ['c.tjs']));
  expect(text).toMatch(/^MZ.*XOPT_EMBED_AREA_.*not a file/s);
  expect(text.match(/time/g)).toHaveLength(2);
});

test('a segment that two files share stays for the one that is not edited', async () => {
  const bytes = Buffer.from(buildXp3(filesOf({ a: 'same', b: 'same' })));
  bytes[bytes.lastIndexOf('segm') + 16] = 40;
  expect(parseXp3(await edited(bytes, { a: 'other' })).map(textOf)).toEqual(['other', 'same']);
});

test('new files are compressed, except those that the engine streams', async () => {
  const { archive } = await createArchive(asPut({ 'a.ks': 'x'.repeat(999), 'op.wmv': 'x'.repeat(999) }), {
    format: 'xp3',
  });
  expect((await open(archive.read())).entries.map(({ codec }) => codec?.name)).toEqual(['zlib', undefined]);
});
