import { expect, test } from 'vitest';
import { createArchive, identify, openArchive, updateArchive } from '../../src/index.js';
import { buildArf, filesFrom, parseArfRows } from '../support/builders.js';
import { bytesOf, le32, noise, textOf } from '../support/bytes.js';

const SHIFT_JIS_NAME = '\x83\x65\x83\x58\x83\x67';
const edit = async (files, changes, options) =>
  parseArfRows((await updateArchive(await openArchive(buildArf(filesFrom(files)), options), changes)).archive.read());

test('a replaced entry keeps its id, key and unknown bytes, and a new one takes the next id', async () => {
  const rows = await edit(
    { 'a.x': 'one', 'b.x': 'two' },
    { put: { 'b.x': noise(50), 'c.x': bytesOf('new') }, remove: ['a.x'] },
  );
  expect(rows.map(({ row }) => [row.readUInt16LE(0), row.readUInt16LE(2), textOf(row.subarray(13))])).toEqual([
    [2, 0xbeef, '\x01\x02\x03'],
    [3, 0, '\0\0\0'],
  ]);
  expect(rows[0].row[12]).toBe(0x66);
});

test("new names follow the archive's separator, and old ones keep theirs", async () => {
  const put = { 'images/a.img': bytesOf('edited'), 'images/b.img': bytesOf('new') };
  expect((await edit({ 'images\\a.img': 'x' }, { put })).map(({ name }) => name)).toEqual([
    'images\\a.img',
    'images\\b.img',
  ]);
  expect((await edit({ 'images/a.img': 'x' }, { put })).map(({ name }) => name)).toEqual([
    'images/a.img',
    'images/b.img',
  ]);
});

test('names keep their bytes with an encoding and without', async () => {
  const files = { [SHIFT_JIS_NAME]: 'x' };
  const put = { テスト: bytesOf('y'), 'テスト.txt': bytesOf('z') };
  expect((await edit(files, { put }, { encoding: 'shift_jis' })).map(({ name }) => name)).toEqual([
    SHIFT_JIS_NAME,
    `${SHIFT_JIS_NAME}.txt`,
  ]);
  const escaped = { '%83e%83X%83g': bytesOf('y'), '%83e%83X%83g.txt': bytesOf('z') };
  expect((await edit(files, { put: escaped })).map(({ name }) => name)).toEqual([
    SHIFT_JIS_NAME,
    `${SHIFT_JIS_NAME}.txt`,
  ]);
  await expect(edit(files, { put: { 'ü.txt': bytesOf() } }, { encoding: 'shift_jis' })).rejects.toThrow(
    /cannot be written in shift_jis/,
  );
});

test('refuses a name over 255 bytes', async () => {
  await expect(createArchive({ [`${'a/'.repeat(127)}bc`]: bytesOf() }, { format: 'snowy-arf' })).rejects.toThrow(
    /256 bytes; Snowy ARF allows 255/,
  );
});

test('a count past the end is an error, and other .arf files are not claimed', async () => {
  await expect(openArchive(bytesOf('AR\0\0', [0x7fffffff, 0, 16].map(le32)), { name: 'a.arf' })).rejects.toThrow(
    /a\.arf: the file table/,
  );
  expect(await identify(bytesOf('SIMPLE  =      T'), { name: 'x-ray.arf' })).toBeUndefined();
  expect(await identify(bytesOf('AR\0\0', noise(500)), { name: 'a.arf' })).toBeUndefined();
});
