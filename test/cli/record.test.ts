import { cpSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { paintLandscape } from '../../examples/card-art.js';
import { encodePng } from '../../src/assets/images/index.js';
import { encodeAsset } from '../../src/index.js';
import { updateArchiveFile } from '../../src/node/index.js';
import { buildArf, buildZip, filesFrom, parseArfRows } from '../support/builders.js';
import { bytesOf, le32, textOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { TOY_SCRIPT, toyContents, toyOf } from '../web/fixtures.js';

const arf = (files) => buildArf(filesFrom(files));
const contents = (bytes) => Object.fromEntries(parseArfRows(bytes).map(({ name, content }) => [name, textOf(content)]));
const withOwnCrc = (text) => textOf(bytesOf(text, le32(crc32(text))));
const png = (seed) => encodePng(paintLandscape(16, 16, seed));
const dds = textOf(await encodeAsset(await png(1), 'a.dds'));

function extracted(files, ...flags) {
  const box = sandbox({ 'x.arf': arf(files) });
  expect(box.grafs('extract', 'x.arf', '-o', 'dir', ...flags).status).toBe(0);
  return {
    ...box,
    update: (...more) => box.grafs('update', 'x.arf', 'dir', ...more),
    now: () => contents(box.read('x.arf')),
  };
}

describe('an entry that ends in its own CRC', () => {
  test("keeps a patch's version when an unedited copy of the folder is put back", () => {
    const box = extracted({ a: withOwnCrc('one') });
    cpSync(box.path('dir'), box.path('copy'), { recursive: true });
    box.write({ 'x.arf': arf({ a: withOwnCrc('two') }) });
    expect([box.grafs('update', 'x.arf', 'copy').status, box.now().a]).toEqual([0, withOwnCrc('two')]);
  });

  test('takes an edit of the same size with an older time', () => {
    const box = extracted({ a: withOwnCrc('one') });
    box.write({ 'dir/a': bytesOf(withOwnCrc('two')) });
    utimesSync(box.path('dir/a'), 1000, 1000);
    expect([box.update().status, box.now().a]).toEqual([0, withOwnCrc('two')]);
  });

  test('is never decided by the CRC in a record of version 1', () => {
    const files = [['a', 7, crc32(bytesOf(withOwnCrc('one')))]];
    const extraction = { archive: 'x.arf', options: {}, versions: [], time: Date.now(), nested: [], files };
    const box = sandbox({
      'x.arf': arf({ a: withOwnCrc('two') }),
      'dir/a': bytesOf(withOwnCrc('one')),
      'dir/.grafs/record.json': JSON.stringify({ version: 1, extractions: [extraction] }),
    });
    expect([box.grafs('update', 'x.arf', 'dir').status, contents(box.read('x.arf')).a]).toEqual([1, withOwnCrc('two')]);
  });
});

test('a record of version 1 keeps its converted, nested, packed and added files', async () => {
  const inner = arf({ deep: 'deep' });
  const [before, after] = [await png(1), await png(2)];
  const row = (path, content, facts) => [path, content.length, crc32(content), ...(facts ? [facts] : [])];
  const print = (content) => [content.length, crc32(content)];
  const files = [
    row('t.png', before, { from: { path: 't.dds', fingerprint: print(bytesOf(dds)) } }),
    row('a', 'a1', { packed: [print('a2')] }),
    row('in.arf', inner),
    row('in.arf_files/deep', 'deep'),
    ['new', -1, 0, { packed: [print('n1')] }],
  ];
  const nested = [['in.arf_files', 'in.arf']];
  const extraction = {
    archive: 'x.arf',
    options: { format: 'snowy-arf' },
    versions: ['1:2.5'],
    time: 0,
    nested,
    files,
  };
  const box = sandbox({
    'x.arf': arf({ 't.dds': dds, a: 'a2', 'in.arf': inner, new: 'n1' }),
    'dir/.grafs/record.json': JSON.stringify({ version: 1, extractions: [extraction] }),
    ...{ 'dir/t.png': after, 'dir/a': 'a3', 'dir/in.arf': inner, 'dir/in.arf_files/deep': 'deeper', 'dir/new': 'n2' },
  });
  expect(box.grafs('update', 'x.arf', 'dir').out).toContain('5 replaced');
  expect(contents(box.read('x.arf'))).toMatchObject({ a: 'a3', new: 'n2', 'in.arf': textOf(arf({ deep: 'deeper' })) });
  box.write({ 'dir/t.png': before });
  expect([box.grafs('update', 'x.arf', 'dir').status, contents(box.read('x.arf'))['t.dds']]).toEqual([0, dds]);
  expect(JSON.parse(box.text('dir/.grafs/record.json')).version).toBe(2);
});

test("an unedited folder from a downloaded archive is not called the same as the game's", () => {
  const box = sandbox({ 'download/x.arf': arf({ a: 'mod' }), 'game/x.arf': arf({ a: 'original' }) });
  box.grafs('extract', 'download/x.arf', '-o', 'm');
  expect(box.grafs('update', 'game/x.arf', 'm')).toMatchObject({
    status: 1,
    err: expect.stringContaining('--no-record'),
  });
  box.grafs('update', 'game/x.arf', 'm', '--no-record');
  expect(contents(box.read('game/x.arf')).a).toBe('mod');
});

test('new files that are passed over are named', () => {
  const box = extracted({ a: 'a' });
  box.write({ 'dir/map.bak': '', 'dir/#sfx#': '' });
  expect(box.update().err).toMatch(/not added.*#sfx#, map\.bak/);
});

test.skipIf(process.platform !== 'linux')('a file whose name is not UTF-8 is named as the cause', () => {
  const box = extracted({ a: 'a' });
  writeFileSync(Buffer.concat([Buffer.from(box.path('dir/caf')), Buffer.of(0xe9)]), 'x');
  expect(box.update()).toMatchObject({ status: 1, err: expect.stringContaining('its name is not valid UTF-8') });
});

test('the encoding is remembered when more is extracted without it', () => {
  const box = extracted({ '\x83\x65': 'old', 'a.txt': 'a' }, '--encoding', 'shift_jis');
  box.grafs('extract', 'x.arf', '-o', 'dir', '--only', 'a.txt');
  box.write({ 'dir/テ': 'edited', 'dir/ス': 'new' });
  expect([box.update().status, box.now()]).toEqual([0, { '\x83\x65': 'edited', 'a.txt': 'a', '\x83\x58': 'new' }]);
});

test('a nested archive that a script opened goes back through it', () => {
  const box = sandbox({
    'x.arf': arf({ 'in.toy': toyOf({ 'a.txt': 'alpha', 'b.txt': 'beta' }) }),
    'bms/toy.bms': TOY_SCRIPT,
  });
  box.grafs('extract', 'x.arf', '-r', '--scripts', 'bms', '-o', 'dir');
  box.write({ 'dir/in.toy_files/a.txt': 'longer alpha' });
  expect(box.grafs('update', 'x.arf', 'dir').status).toBe(0);
  expect(toyContents(bytesOf(contents(box.read('x.arf'))['in.toy']))).toEqual({
    'a.txt': 'longer alpha',
    'b.txt': 'beta',
  });
});

describe('create', () => {
  test('stores the names that the archive had', () => {
    const names = ['aux.txt', 'gun?.mdl', 'a/b', 'twice', 'twice'];
    const box = sandbox({ 'x.arf': buildArf(names.map((name, index) => ({ name, content: bytesOf(`${index}`) }))) });
    box.grafs('extract', 'x.arf', '-o', 'dir');
    expect(box.grafs('create', 'y.arf', 'dir', '--format', 'snowy-arf').status).toBe(0);
    expect(parseArfRows(box.read('y.arf')).map(({ name }) => name)).toEqual(names);
  });

  test('takes the variant from the record or from the archives beside it, and says so', () => {
    const box = sandbox({ 'files/a.txd': 'texture' });
    const create = (path, folder, ...more) => box.grafs('create', path, folder, '--format', 'gta-img', ...more).out;
    expect(create('alone/a.img', 'files')).toMatch(/variant 2, the default/);
    create('game/gta3.img', 'files', '--variant', '1');
    expect(create('game/mod.img', 'files')).toMatch(/variant 1, like gta3\.\w+ beside it/);
    box.grafs('extract', 'game/gta3.img', '-o', 'dir');
    expect(create('alone/b.img', 'dir')).toContain('variant 1, like gta3.img');
    expect(box.list('alone')).toEqual(['a.img', 'b.dir', 'b.img']);
  });
});

describe('a converted picture', () => {
  test('gives the original bytes when the extracted PNG is put back, and each edit starts from them', async () => {
    const [box, direct] = [extracted({ 't.dds': dds }, '--convert'), extracted({ 't.dds': dds }, '--convert')];
    const original = box.read('dir/t.png');
    for (const [each, seeds] of [
      [box, [2, 3]],
      [direct, [3]],
    ]) {
      for (const seed of seeds) {
        each.write({ 'dir/t.png': await png(seed) });
        expect(each.update().out).toContain('replaced t.dds');
      }
    }
    expect(box.now()).toEqual(direct.now());
    box.write({ 'dir/t.png': original });
    expect([box.update().status, box.now()]).toEqual([0, { 't.dds': dds }]);
  });

  test("takes them from the backup where the folder's copy is lost", async () => {
    const box = extracted({ 't.dds': dds }, '--convert');
    const original = box.read('dir/t.png');
    box.write({ 'dir/t.png': await png(2) });
    box.update();
    for (const name of readdirSync(box.path('dir/.grafs')))
      if (name !== 'record.json') rmSync(box.path('dir/.grafs', name));
    box.write({ 'dir/t.png': original });
    expect([box.update().status, box.now()]).toEqual([0, { 't.dds': dds }]);
  });

  test('that was made beside its texture replaces that', async () => {
    const box = extracted({ 't.dds': dds });
    box.grafs('convert', 'dir/t.dds', 'dir/t.png');
    expect(box.update().out).toContain('nothing changed');
    box.write({ 'dir/t.png': await png(2) });
    expect(box.update().out).toMatch(/^replaced t\.dds\nx\.arf: 1 replaced/);
    expect(box.update().out).toContain('nothing changed');
  });
});

test.each([[[]], [['--no-record']]])(
  'an entry with no extension gets one, and goes back under its own name %j',
  (flags) => {
    const box = extracted({ D_E1M1: 'MThd\0\0\0\x06music', other: 'other' }, '--convert');
    expect(box.list('dir')).toEqual(['D_E1M1.mid', 'other']);
    box.write({ 'dir/D_E1M1.mid': 'MThd\0\0\0\x06edited' });
    expect([box.update(...flags).status, box.now()]).toEqual([0, { D_E1M1: 'MThd\0\0\0\x06edited', other: 'other' }]);
  },
);

test('edits and a patch on different lines are merged, again after each further edit, and on one line refused', () => {
  const text = (first, last) => `${first}\r\nb\r\nc\r\nd\r\n${last}\r\n`;
  const box = extracted({ t: text('a', 'e') });
  box.write({ 'x.arf': arf({ t: text('a', 'patched') }) });
  for (const first of ['mine', 'mine', 'again', 'a']) {
    box.write({ 'dir/t': text(first, 'e') });
    expect([box.update().status, box.now().t]).toEqual([0, text(first, 'patched')]);
  }
  box.write({ 'dir/t': text('a', 'mine') });
  expect([box.update().status, box.now().t]).toEqual([1, text('a', 'patched')]);
});

test('--ignore-checksums writes an entry whose checksum is wrong, and says so', () => {
  const box = sandbox({ 'x.zip': buildZip([{ name: 'bad', content: bytesOf('content'), crc: 1 }]) });
  expect(box.grafs('extract', 'x.zip').err).toContain('--ignore-checksums');
  expect(box.grafs('extract', 'x.zip', '-o', 'dir', '--ignore-checksums')).toMatchObject({
    status: 0,
    err: expect.stringMatching(/bad: .*checksum/),
  });
  expect(box.tree('dir')).toEqual({ bad: 'content' });
});

test('the library takes text, an ArrayBuffer and a lone pattern, and refuses what is no content or path', async () => {
  const box = sandbox({ 'x.arf': arf({ a: 'a', gone: '' }) });
  const path = box.path('x.arf');
  await updateArchiveFile(path, { put: { a: 'é', b: Uint8Array.of(66).buffer }, remove: 'gone' });
  expect(contents(box.read('x.arf'))).toEqual({ a: '\xc3\xa9', b: 'B' });
  for (const args of [[path, { put: { a: 7 } }], [undefined], [path, { folder: 7 }]]) {
    await expect(updateArchiveFile(...args)).rejects.toMatchObject({ code: 'usage' });
  }
});
