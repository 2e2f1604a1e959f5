import { readFileSync } from 'node:fs';
import { crc32, inflateSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ciphers, codecs } from '../../../src/codecs/index.js';
import { hashName } from '../../../src/formats/westwood/mix-names.js';
import {
  createArchive,
  folderOf,
  identify,
  MemorySource,
  openArchive,
  updateArchive,
  verifyArchive,
} from '../../../src/index.js';
import { filesFrom } from '../../support/builders.js';
import { be32, bytesOf, le32, noise, textOf } from '../../support/bytes.js';
import { hasShared, sharedPath } from '../../support/samples.js';
import * as computer from './computer.js';
import * as consoles from './consoles.js';
import { buildMpq } from './mpq.js';
import * as nintendo from './nintendo.js';
import { digest } from './support.js';

const TEXT = bytesOf('a line that repeats\n'.repeat(60));
const edited = async (bytes, changes, options = {}) =>
  (await updateArchive(await openArchive(bytes, options), changes, options)).archive.read();
const pathsIn = async (bytes, options) => (await openArchive(bytes, options)).entries.map(({ path }) => path);
const textIn = async (bytes, path, options) => textOf(await (await openArchive(bytes, options)).read(path));
const beside = (files) => folderOf(Object.entries(files).map(([path, bytes]) => [path, new MemorySource(bytes, path)]));

test('no format claims noise, sparse bytes, or a text that starts with its signature', async () => {
  const starts = [
    '',
    'DHF',
    'D2X',
    'HOG2',
    'GOB\n',
    'AFS ',
    'AFS2',
    'SARC',
    'NARC',
    'RARC',
    'CPK ',
    'PFH5',
    'GMAD',
    'DBPF',
    'PSAR',
    'Yaz0',
    'FORM',
  ];
  for (const start of starts) expect(await identify(bytesOf(start, TEXT)), start).toBeUndefined();
  // A time zone file, whose zeros look like the end of a PBO's table.
  expect(
    await identify(bytesOf('TZif2', new Uint8Array(17), le32(9), new Uint8Array(4), le32(3), new Uint8Array(24))),
  ).toBeUndefined();
  const sparse = fc.array(fc.oneof({ weight: 3, arbitrary: fc.constant(0) }, fc.nat(255)), {
    minLength: 40,
    maxLength: 300,
  });
  await fc.assert(
    fc.asyncProperty(sparse, async (bytes) => (await identify(Uint8Array.from(bytes))) === undefined),
    { numRuns: 300 },
  );
});

describe('Nintendo', () => {
  test('a SARC keeps the alignment that it shows for a kind of file, and that a new file states', async () => {
    const texture = bytesOf('BNTX\0\0\0\0\0\0\0\0\xff\xfe\x0c', new Uint8Array(13), le32(64), new Uint8Array(32));
    const before = nintendo.buildSarc(filesFrom({ 'a.x': 'a', 'b.x': 'b', 'c.x': 'c' }), { alignment: 256 });
    const archive = await openArchive(
      await edited(before, { put: { 'a.x': noise(300), 'd.x': TEXT, 't.bntx': texture } }),
    );
    expect(archive.entries.map(({ offset }) => offset % 256)).toEqual([0, 0, 0, 0, 0]);
    expect(archive.get('t.bntx').offset % 4096).toBe(0);
  });

  test('a compressed archive stays compressed', async () => {
    const after = await edited(nintendo.yaz0(nintendo.buildU8(filesFrom({ 'dir/a': 'a' }))), {
      put: { 'dir/a': TEXT },
    });
    expect([textOf(after.subarray(0, 4)), after.length < TEXT.length, await textIn(after, 'dir/a')]).toEqual([
      'Yaz0',
      true,
      textOf(TEXT),
    ]);
  });

  test("a RARC's files keep their ids, and a Yaz0 file is flagged for the game to unpack", async () => {
    const before = nintendo.buildRarc(filesFrom({ 'dir/a': 'a', 'dir/b': 'b' }));
    const archive = await openArchive(
      await edited(before, { put: { 'New.szs': nintendo.yaz0(TEXT) }, remove: ['dir/a'] }),
    );
    expect([archive.details(archive.get('dir/b')), archive.get('new.szs')]).toMatchObject([
      { id: 4 },
      { name: 'new.szs', flags: 0x95 },
    ]);
  });

  test('where entries are found by number, only the last can go', async () => {
    const before = nintendo.buildNarc(filesFrom({ a: 'a', b: 'b' }), { named: false });
    await expect(edited(before, { remove: ['00000.bin'] })).rejects.toThrow('finds entries by number');
    await expect(edited(before, { put: { 'named.bin': TEXT } })).rejects.toThrow('stores no names');
    expect(await pathsIn(await edited(before, { remove: ['1'] }))).toEqual(['00000.bin']);
  });

  test('a name cannot be both a file and a folder', () =>
    expect(edited(nintendo.buildU8(filesFrom({ 'dir/a': 'a' })), { put: { 'dir/a/b': TEXT } })).rejects.toThrow(
      'both a file and a folder',
    ));
});

describe('Westwood', () => {
  test("the hashes of XCC's database are those in real archives", () => {
    expect(['classic', 'crc'].map((kind) => hashName('local mix database.dat', kind))).toEqual([
      0x54c2d545, 0x366e051f,
    ]);
  });

  test.each(['red-alert', 'tiberian-sun'])(
    'a new MIX for %s lists its names, and the list follows edits',
    async (variant) => {
      const { archive } = await createArchive(
        { 'one.shp': TEXT, 'two.shp': TEXT },
        { format: 'westwood-mix', variant, name: 'a.mix' },
      );
      const after = await edited(archive.read(), { rename: [['one.shp', 'three.shp']] });
      expect([(await openArchive(after)).variant, (await pathsIn(after)).sort()]).toEqual([
        variant,
        ['local mix database.dat', 'three.shp', 'two.shp'],
      ]);
      expect(await textIn(after, 'local mix database.dat')).not.toContain('one.shp');
    },
  );

  test('a name is not added while the kind of hash is unknown', async () => {
    const before = computer.buildMix(filesFrom({ 'own.shp': 'a' }), { flags: 0 });
    await expect(edited(before, { put: { 'new.shp': TEXT } })).rejects.toThrow('might not find');
    expect(computer.parseMix(await edited(before, { put: { 'new.shp': TEXT } }, { names: ['own.shp'] }))).toHaveLength(
      2,
    );
  });

  test("ScummVM's checksum at the end of a PAK follows an edit", async () => {
    const body = computer.buildWestwoodPak(filesFrom({ A: 'a', B: 'b', C: 'c' }));
    const after = await edited(bytesOf(body, digest('md5', body)), { put: { A: TEXT } });
    expect(textOf(after.subarray(-16))).toBe(textOf(digest('md5', after.subarray(0, -16))));
  });
});

describe('MPQ', () => {
  const FILES = [
    { name: 'dir/a.txt', content: TEXT },
    { name: 'b.bin', content: noise(700) },
  ];

  test('the list of names and the checksums follow an edit, and the hash table grows', async () => {
    const put = Object.fromEntries([0, 1, 2, 3, 4, 5, 6].map((index) => [`new/${index}`, noise(9, index)]));
    const after = await edited(buildMpq(FILES, { described: true, secret: true }), {
      put,
      rename: [['dir/a.txt', 'c.txt']],
      remove: ['b.bin'],
    });
    expect((await textIn(after, '(listfile)')).trim().split('\r\n').sort()).toEqual([
      'c.txt',
      ...Object.keys(put).map((name) => name.replace('/', '\\')),
    ]);
    expect(await textIn(after, 'c.txt')).toBe(textOf(TEXT));
    const archive = await openArchive(after);
    const sums = Buffer.from(await archive.read('(attributes)'));
    for (const entry of archive.entries.filter(({ name }) => name !== '(attributes)'))
      expect(sums.readUInt32LE(8 + 4 * entry.slot.block), entry.name).toBe(crc32(await archive.read(entry)));
  });

  test('an encrypted file is read and replaced without its name', async () => {
    const before = buildMpq(FILES, { secret: true });
    expect(await textIn(before, 'File00000000.bin')).toBe(textOf(TEXT));
    const after = await edited(before, { put: { 'File00000000.bin': noise(2000) } });
    expect(await textIn(after, 'dir/a.txt', { names: ['dir/a.txt'] })).toBe(textOf(noise(2000)));
  });

  test('a full hash table with unknown names is refused', () =>
    expect(edited(buildMpq(FILES, { slotCount: 2 }), { put: { c: TEXT } })).rejects.toThrow('cannot grow'));

  // StormLib packed these, and gave the digests of what it unpacks them to.
  test.each([
    [
      '0x41',
      'QQcZcu60aWuqOufcnBMOVwTnagi1hlqtVjMzGwtfz9fH/++9b96rb+pVtU29l7uu676171OfUqJERPToPXwP33uPUuqFear/m/fNN/VNtanqnJsl4XDOuRBCqMFCtWBmZjYOvgzXlwo=',
      320,
      'd500e7230fc8c66cd52fabd5fa4d2c74',
    ],
    [
      '0x81',
      'gQcZci6l/Ft2l91NVee8l0Ey4Rq1KJwLwYVaq1m1McZBfEmAZ/vj2Pv/9621pqpT591clqXPldJIIX0oUKDw6qs03qBDmCiJbPH87/969dqaatM5794smXANc5/CuVBDqLXaMLNz1nskwJ0C',
      320,
      '90eecfa8e1578109ce8ba6814ea0128e',
    ],
    [
      '0x1',
      'AQD/////////jzLHIzo/p954myMQNFYmMKMuxoQO5mL/////////72reWTcOdfHOrUNdvHPrUP////////9/KsQ7WlAh3tGCCvGOFlT8//////9vAg==',
      320,
      '58616a6e67ffabbb9eade6074faf060b',
    ],
    [
      '0x20',
      'IAAAAUA5nWV4dHNvbWUgdGV4dHNvbWUgdGV4dHNvbWUgdGV4dDmdZXh0c29tZSB0ZXh0c29tZSB0ZXh0c29tZSB0ZXh0OZ1leHRzb21lIHRleHRzb21lIHRleHRzb21lIHRleHQv',
      320,
      '58616a6e67ffabbb9eade6074faf060b',
    ],
    ['0x12', 'EgBdAAAAAUABAAAAAAAAAABuUKvyiLI+Z0Z09uWlpvnzqpc28HbNAA==', 320, '58616a6e67ffabbb9eade6074faf060b'],
  ])('a sector with the methods %s decodes', async (_, packed, size, md5) => {
    const plain = (await codecs.load('mpq_file')).decode(Buffer.from(packed, 'base64'), size, { name: 'mpq_file' });
    expect(digest('md5', plain).toString('hex')).toBe(md5);
  });
});

describe('DBPF', () => {
  const [A, B] = ['0000000A_0000000B_00000001.bin', '0000000A_0000000B_00000002.bin'];
  const before = computer.buildDbpf(filesFrom({ [A]: 'four', [B]: 'more' }), { major: 1, packed: true });

  test('the directory of version 1 lists what is compressed after an edit', async () => {
    expect(await textIn(before, A)).toBe('four');
    const archive = await openArchive(await edited(before, { put: { [A]: TEXT, [B]: noise(50) } }));
    expect(await archive.read(archive.entries[2])).toEqual(bytesOf([10, 11, 1, TEXT.length].map(le32)));
  });

  test('an entry is found by its key, and a name that is none is refused', async () => {
    expect(await textIn(before, 'S3_0000000A_0000000B_0000000000000002_name%%+XML.xml')).toBe('more');
    await expect(edited(before, { put: { 'readme.txt': TEXT } })).rejects.toThrow('stores no names');
  });
});

test('new names take the order that a binary search needs', async () => {
  const put = { 'art/_b': TEXT, 'art/Zb': TEXT, 'art/0': TEXT, top: TEXT };
  const files = filesFrom({ 'ART/A': 'a' });
  expect(computer.parseFallout2(await edited(computer.buildFallout2(files), { put }))).toEqual([
    'art\\0',
    'art\\_b',
    'ART\\A',
    'art\\Zb',
    'top',
  ]);
  expect(await pathsIn(await edited(computer.buildFallout(files), { put }))).toEqual([
    'TOP',
    'ART/0',
    'ART/_B',
    'ART/A',
    'ART/ZB',
  ]);
});

test("a PBO's checksum follows an edit, and a wrong one is reported", async () => {
  const after = Uint8Array.from(await edited(computer.buildPbo(filesFrom({ a: 'a' })), { put: { b: TEXT } }));
  expect(textOf(after.subarray(-20))).toBe(textOf(digest('sha1', after.subarray(0, -21))));
  after[after.length - 30] ^= 1;
  await expect((await openArchive(after)).directory.check()).rejects.toThrow('SHA-1');
});

test("an AWB's copy of its table in the cue sheet follows an edit", async () => {
  const bank = consoles.buildAwb(filesFrom({ '0': 'one', '1': 'two' }));
  const sheet = (awb) => bytesOf('@UTF', digest('md5', awb), awb.subarray(0, 32));
  const archive = await openArchive(bank, { name: 'a.awb', folder: beside({ 'a.acb': sheet(bank) }) });
  const result = await updateArchive(archive, { put: { '00000.bin': TEXT } });
  expect(result.siblings.get('a.acb').read()).toEqual(sheet(result.archive.read()));
  await expect(updateArchive(archive, { remove: ['00000.bin'] })).rejects.toThrow('a.acb lists the sounds too');
});

describe('ASAR', () => {
  test('links survive, and an unpacked file is read and replaced beside the archive', async () => {
    const extra = { link: { link: 'dir/a' }, 'out.node': { size: 3, unpacked: true } };
    const folder = beside({ 'app.asar.unpacked/out.node': bytesOf('old') });
    const archive = await openArchive(computer.buildAsar(filesFrom({ 'dir/a': 'a' }), { extra }), {
      name: 'app.asar',
      folder,
    });
    expect(textOf(await archive.read('out.node'))).toBe('old');
    const result = await updateArchive(archive, { put: { 'out.node': TEXT, 7: TEXT } });
    expect([...result.siblings.keys()]).toEqual(['app.asar.unpacked/out.node']);
    expect(textOf(result.archive.read())).toContain('"link":{"link":"dir/a"}');
  });

  test.skipIf(!hasShared)(
    "Electron's own archive with the names of Object's properties is read and edited",
    async () => {
      const after = await edited(
        readFileSync(sharedPath('samples/archives/electron-asar/packthis-object-prototype.asar')),
        { put: [['__proto__', TEXT]] },
      );
      const archive = await openArchive(after);
      expect([archive.entries.length, await verifyArchive(archive), await archive.read('__proto__')]).toEqual([
        11,
        [],
        TEXT,
      ]);
    },
  );
});

describe('GameMaker', () => {
  const png = (length) => bytesOf('\x89PNG\r\n\x1a\n', be32(13), 'IHDR', noise(length), 'IEND\xae\x42\x60\x82');
  const assets = { textures: [png(10), png(200)], sounds: [bytesOf('sound'), bytesOf('another one')] };

  test.each([8, 12, 16, 28])('a larger texture with a record of %d bytes moves the sounds', async (recordSize) => {
    const archive = await openArchive(computer.buildGameMaker({ ...assets, recordSize }));
    const inner = async (name, put) =>
      (await updateArchive(await openArchive(await archive.read(name), { name }), { put })).archive;
    const put = {
      TXTR: await inner('TXTR', { '00000.png': png(999) }),
      AUDO: await inner('AUDO', { '00000.bin': TEXT }),
    };
    const file = Buffer.from((await updateArchive(archive, { put })).archive.read());
    const pointer = (tag, index) => file.readUInt32LE(file.indexOf(tag) + 12 + 4 * index);
    const pictures = [0, 1].map((index) => file.readUInt32LE(pointer('TXTR', index) + recordSize - 4));
    expect(pictures).toEqual([file.indexOf(png(999)), file.indexOf(png(200))]);
    expect(pictures.map((offset) => offset % 128)).toEqual([0, 0]);
    expect([pointer('AUDO', 0), pointer('AUDO', 1)]).toEqual([file.indexOf(TEXT) - 4, file.indexOf('another one') - 4]);
    expect(file.readUInt32LE(4)).toBe(file.length - 8);
  });

  test('any other chunk keeps its size', async () => {
    const before = computer.buildGameMaker(assets);
    await expect(edited(before, { put: { GEN8: TEXT } })).rejects.toThrow('other chunks point into it');
    expect(await textIn(await edited(before, { put: { GEN8: bytesOf('GENERAL INFO') } }), 'GEN8')).toBe('GENERAL INFO');
  });
});

test('a BIF takes only whole tiles for a tileset', async () => {
  const before = computer.buildBif([], { tiles: [noise(24)] });
  await expect(edited(before, { put: { 'tilesets/00001.tis': noise(25) } })).rejects.toThrow('whole tiles');
  expect(Buffer.from(await edited(before, { put: { 'tilesets/00001.tis': noise(36) } })).readUInt32LE(28)).toBe(3);
});

test('an ERF takes only names with a type that the game has', () =>
  expect(edited(computer.buildErf(filesFrom({ 'a.2da': 'a' })), { put: { 'notes.docx': TEXT } })).rejects.toThrow(
    'no resource type',
  ));

test('a new text in a LOD gets the header that the game expects', async () => {
  const archive = await openArchive(
    await edited(computer.buildLod(filesFrom({ 'b.txt': 'b' })), { put: { 'a.txt': TEXT } }),
  );
  const { offset, storedSize } = archive.entries[0];
  const stored = Buffer.from(archive.source.read(offset, storedSize));
  expect([stored.toString('latin1', 0, 6), stored.readUInt32LE(40), textOf(inflateSync(stored.subarray(48)))]).toEqual([
    'a.txt\0',
    TEXT.length,
    textOf(TEXT),
  ]);
});

test("GRF's cipher undoes itself", async () => {
  const cipher = await ciphers.load('grf');
  fc.assert(
    fc.property(fc.nat(900), fc.option(fc.integer({ min: 1, max: 25 })), (length, cycle) => {
      const spec = { name: 'grf', key: new Uint8Array(0), settings: cycle ? [cycle] : undefined };
      expect(cipher.decrypt(spec)(cipher.encrypt(spec)(noise(length)))).toEqual(noise(length));
    }),
  );
});
