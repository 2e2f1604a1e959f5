import { execFileSync } from 'node:child_process';
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createArchive, openArchive, updateArchive, verifyArchive } from '../../src/index.js';
import { buildZip, filesFrom } from '../support/builders.js';
import { bytesOf, le16, le32, noise, textOf } from '../support/bytes.js';
import { hasProgram, sandbox } from '../support/cli.js';

const content = bytesOf('text '.repeat(100));
const pathsOf = async (files, options) => (await openArchive(buildZip(files), options)).entries.map(({ path }) => path);

test('trusts the central directory over local headers', async () => {
  const archive = await openArchive(buildZip([{ name: 'dot3lm.dat', localName: 'Levels/Dot3LM.dat', content }]));
  expect(await archive.read('dot3lm.dat')).toEqual(content);
});

test('names the entries that are damaged or unsupported, and reads the rest', async () => {
  const files = [
    { name: 'good', content },
    { name: 'crc', content, crc: 1 },
    { name: 'locked', content, flags: 1 },
    { name: 'odd', content, method: 77 },
  ];
  expect(await verifyArchive(await openArchive(buildZip(files)))).toMatchObject([
    { path: 'crc', reason: expect.stringMatching(/CRC32/) },
    { path: 'locked', reason: expect.stringMatching(/encrypted/) },
    { path: 'odd', reason: expect.stringMatching(/method 77/) },
  ]);
});

test('an entry that claims a huge size fails alone', async () => {
  const bytes = Buffer.from(
    buildZip([
      { name: 'liar', content },
      { name: 'good', content },
    ]),
  );
  bytes.writeUInt32LE(0xfffffff0, bytes.indexOf('PK\x01\x02') + 24);
  expect(await verifyArchive(await openArchive(bytes))).toMatchObject([
    { path: 'liar', reason: expect.stringMatching(/claim to unpack/) },
  ]);
});

test('copies unchanged entries as they are, even those it cannot read', async () => {
  const files = [
    { name: 'odd', content, method: 77 },
    { name: 'folder/', content: bytesOf(), method: 0 },
    { name: 'a', content, method: 0 },
  ];
  const { archive } = await updateArchive(await openArchive(buildZip(files)), { put: { a: bytesOf('new') } });
  expect(archive.read()).toEqual(buildZip([files[0], files[1], { ...files[2], content: bytesOf('new') }]));
});

test('decodes names by their flag, their Unicode twin, the given encoding, or code page 437', async () => {
  const twin = bytesOf(le16(0x7075), le16(7), '\x01', le32(crc32('?')), '\xd0\xaf');
  const files = [
    { name: '\xc3\xa4', flags: 0x800 },
    { name: '?', extra: twin },
    { name: '\x81ber' },
    { name: '\xc3\xb6' },
  ];
  expect(await pathsOf(files.map((file) => ({ ...file, content })))).toEqual(['ä', 'Я', 'über', 'ö']);
  expect(await pathsOf([{ name: '\x83\x65', content }], { encoding: 'shift_jis' })).toEqual(['テ']);
});

test('a cut-off ZIP is an error, even where a whole one is stored inside it', async () => {
  const outer = buildZip([
    { name: 'inner.zip', content: buildZip(filesFrom({ a: 'x' })), method: 0 },
    { name: 'b', content: noise(900) },
  ]);
  await expect(openArchive(outer.subarray(0, -400), { name: 'cut.zip' })).rejects.toThrow(
    /cut\.zip: the ZIP directory at its end is missing/,
  );
});

describe.skipIf(!hasProgram('unzip') || !hasProgram('zip'))('with Info-ZIP', () => {
  const unzip = (box, ...args) => execFileSync('unzip', args, { cwd: box.root, maxBuffer: 2 ** 28 });

  test('it reads a ZIP64 of 70,000 entries that we create', async () => {
    const files = Array.from({ length: 70_000 }, (_, index) => [`f${index}`, bytesOf(index % 9999 ? '' : content)]);
    const box = sandbox({ 'big.zip': (await createArchive(files, { format: 'zip' })).archive.read() });
    expect(textOf(unzip(box, '-tq', 'big.zip'))).toMatch(/No errors/);
    expect(new Uint8Array(unzip(box, '-p', 'big.zip', 'f69993'))).toEqual(content);
  });

  test.each([[[]], [['-fz']], [['-fd']]])('it reads our edit of what zip %s wrote', (flags) => {
    const large = bytesOf(Array(40).fill(noise(500_000)));
    const box = sandbox({
      'in/a.txt': content,
      'in/b.txt': content,
      'in/c.txt': content,
      'edit/in/a.txt': large,
      'edit/ü.txt': 'new',
    });
    execFileSync('zip', ['-qr', ...flags, 'test.zip', 'in'], { cwd: box.root });
    expect(box.grafs('update', 'test.zip', 'edit', '--remove', 'b.txt').status).toBe(0);
    expect(textOf(unzip(box, '-tq', 'test.zip'))).toMatch(/No errors/);
    expect(Buffer.compare(unzip(box, '-p', 'test.zip', 'in/a.txt'), large)).toBe(0);
    expect(Buffer.compare(box.grafs('show', 'test.zip', 'in/a.txt').bytes, large)).toBe(0);
  });
});
