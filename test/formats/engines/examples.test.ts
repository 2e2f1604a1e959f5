import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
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
import { openFiles } from '../contract-support.js';
import { buildBa2, buildBsa, buildMorrowind, dxt1, parseBa2 } from './bethesda.js';
import { buildIoStore } from './iostore.js';
import { buildPak, parsePak } from './pak.js';
import { buildPck, parsePck } from './pck.js';
import { buildBundle, parseBundle } from './unity.js';
import { buildVpk, parseVpk } from './vpk.js';

const files = filesFrom({ 'a/one.txt': 'first '.repeat(20), 'a/two.txt': 'second '.repeat(20), 'three.bin': 'third' });
const key = Buffer.from(noise(32));
const NEW = bytesOf('new content');

const patched = (bytes, at, ...parts) =>
  bytesOf(bytes.subarray(0, at), parts, bytes.subarray(at).subarray(bytesOf(parts).length));
const edited = async (bytes, changes, options = {}) =>
  (await updateArchive(await openArchive(bytes, options), changes)).archive.read();
const pathsIn = async (bytes, options = {}) => (await openArchive(bytes, options)).entries.map(({ path }) => path);
const sample = (name) => new Uint8Array(readFileSync(sharedPath('samples', name)));

function openParts(parts) {
  const sources = Object.entries(parts).map(([name, bytes]) => [name, new MemorySource(bytes, name)]);
  return openArchive(sources[0][1], { folder: folderOf(sources) });
}

test.each([
  ["Respawn's VPK", patched(buildVpk(files), 4, le32(0x30002))],
  ['pack format 9', patched(buildPck(files), 4, le32(9))],
  ['sparse pack', patched(buildPck(files, { format: 3 }), 20, le32(6))],
  ['BSA version 106', patched(buildBsa(files), 4, le32(106))],
  ['BA2 version 9', patched(buildBa2(files), 4, le32(9))],
  ['GNMF', patched(buildBa2(files), 8, 'GNMF')],
  ['pak version 16', patched(buildPak(files), -200, le32(16))],
  ['frozen index', patched(buildPak(files, { version: 9 }), -161, '\x01')],
  ['UnityWeb', bytesOf('UnityWeb\0', be32(3), noise(50))],
  ['LZHAM', buildBundle(files, { blockFlags: 4 })],
  ['China', buildBundle(files, { version: 7, engine: '2020.3.33f1', flags: 0x242 })],
])('refuses by name: %s', (words, bytes) =>
  expect(openArchive(bytes)).rejects.toMatchObject({ code: 'unsupported', message: expect.stringContaining(words) }),
);

test.each([
  ['a font', bytesOf('\0\x01\0\0\0\x0e\0\x80\0\x03\0\x60OS/2', noise(4000))],
  ['a table of small numbers', bytesOf([256, 100, 2, ...Array(200).keys()].map(le32))],
  ['a program with an empty pck section', buildPck(files, { program: 'linux' }).subarray(0, 200)],
  ['a program that ends with the signature', bytesOf('MZ', noise(500), 'GDPC')],
  ['an unknown archive whose last entry is a pack', bytesOf('DATA', buildPck(files, { format: 0 }))],
  ['text', bytesOf('BTDX is how a BA2 starts')],
])('does not claim %s', async (_, bytes) => expect(await identify(bytes)).toBeUndefined());

test.each([
  ['VPK', buildVpk],
  ['PCK', buildPck],
  ['BSA', buildBsa],
  ['Morrowind BSA', buildMorrowind],
  ['BA2', buildBa2],
  ['PAK', (list) => buildPak(list, { version: 9 })],
  ['UnityFS', buildBundle],
])('%s names follow the encoding, and survive an edit without it', async (_, build) => {
  const bytes = build(filesFrom({ '\x83\xa0\x82\xa0.txt': 'x', 'b.txt': 'y' }));
  const options = { encoding: 'shift_jis' };
  const changed = await edited(await edited(bytes, { remove: ['b.txt'] }), { put: { 'い.txt': NEW } }, options);
  expect((await pathsIn(changed, options)).sort()).toEqual(['Βあ.txt', 'い.txt']);
});

describe('VPK', () => {
  test('rewrites only the part that holds the edit, and keeps its preload size', async () => {
    const parts = buildVpk(files, { parts: 2, preload: 4 });
    const { siblings } = await updateArchive(await openParts(parts), { put: { 'a/two.txt': NEW } });
    expect([...siblings].map(([name, source]) => [name, textOf(source.read())])).toEqual([['test_001.vpk', 'content']]);
  });

  test('names a missing part, and reads the rest', async () => {
    const { 'test_000.vpk': _, ...rest } = buildVpk(files, { parts: 2 });
    const reason = 'its data is in test_000.vpk, which is missing';
    expect(await verifyArchive(await openParts(rest))).toMatchObject([{ path: 'a/one.txt', reason }]);
  });

  test('checks the MD5s of the file and of its parts', async () => {
    const parts = buildVpk(files, { parts: 2 });
    const verify = async (name, at) =>
      verifyArchive(await openParts({ ...parts, [name]: patched(parts[name], at, 'X') }));
    await expect(verify('test_dir.vpk', 28)).rejects.toThrow('MD5 of the directory tree');
    await expect(verify('test_dir.vpk', -2)).rejects.toThrow('MD5 of the file');
    await expect(verify('test_001.vpk', 0)).rejects.toThrow('test_001.vpk: the stored hash');
  });

  test('drops a signature that no longer fits', async () => {
    for (const signatureHead of [false, true]) {
      const [signed, unsigned] = [true, false].map((isSigned) => buildVpk(files, { signed: isSigned, signatureHead }));
      expect(await edited(signed, { put: { 'three.bin': NEW } })).toEqual(
        await edited(unsigned, { put: { 'three.bin': NEW } }),
      );
    }
  });

  test('stores new names in lower case, with or without an extension', async () => {
    const put = { 'A/Three.TXT': NEW, readme: NEW, '.hidden': NEW, 'x.tar.gz': NEW };
    const names = [...parseVpk(await edited(buildVpk(files), { put })).keys()];
    expect(names).toEqual(expect.arrayContaining(['a/three.txt', ' /readme. ', ' /.hidden. ', ' /x.tar.gz']));
    await expect(edited(buildVpk(files), { put: { 'x.a': NEW, 'X.a': NEW } })).rejects.toThrow('"x.a" and "X.a"');
  });

  test('splits a large new archive into parts', async () => {
    const large = new Uint8Array(105 * 2 ** 20);
    const options = { format: 'valve-vpk', variant: '1', name: 'big_dir.vpk' };
    const { siblings } = await createArchive({ 'a.bin': large, 'b.bin': large }, options);
    expect([...siblings.keys()]).toEqual(['big_000.vpk', 'big_001.vpk']);
  }, 60_000);
});

describe('Godot', () => {
  test('lists paths without res://, and finds them with it', async () => {
    const archive = await openArchive(buildPck(files));
    expect(archive.get('res://a/one.txt').path).toBe('a/one.txt');
  });

  test("keeps a patch's removal marks until the file is added", async () => {
    const bytes = buildPck([{ name: 'gone', content: new Uint8Array(0), flags: 2 }, ...files]);
    const changed = await edited(bytes, { remove: ['three.bin'] });
    expect(await pathsIn(changed)).toEqual(['a/one.txt', 'a/two.txt']);
    expect(parsePck(changed).has('res://gone')).toBe(true);
    expect(textOf(await edited(changed, { put: { gone: NEW } })).match(/res:\/\/gone/g)).toHaveLength(1);
  });

  test('reads a signed program, and refuses to update it', async () => {
    const signed = bytesOf(buildPck(files, { program: 'windows' }), noise(64));
    expect(await verifyArchive(await openArchive(signed))).toEqual([]);
    await expect(edited(signed, { remove: ['three.bin'] })).rejects.toThrow('signed');
  });
});

describe.each([
  ['Godot', (settings) => buildPck(files, { key, plainDirectory: !settings.sealed })],
  ['Unreal', (settings) => buildPak(files, { key, ...settings })],
  ['compressed Unreal', (settings) => buildPak(files, { key, codec: 'Zlib', ...settings })],
])('%s keys', (_, build) => {
  test.each([key.toString('hex'), ` 0x${key.toString('hex').toUpperCase()}\r\n`, key.toString('base64')])(
    'takes %j',
    async (typed) => {
      const archive = await openArchive(build({ sealed: true }), { key: typed });
      expect(await archive.read('three.bin')).toEqual(bytesOf('third'));
    },
  );

  test('says that one is missing, malformed or wrong', async () => {
    await expect(openArchive(build({ sealed: true }))).rejects.toThrow('no key was given');
    await expect((await openArchive(build({}))).read('three.bin')).rejects.toThrow('--key');
    await expect(openArchive(build({}), { key: 'abcd' })).rejects.toThrow('not a 256-bit AES key');
    for (const sealed of [true, false])
      await expect(openArchive(build({ sealed }), { key: '11'.repeat(32) })).rejects.toThrow('the key is wrong');
  });
});

describe('Unreal', () => {
  test('does not take repeated blocks as a sign of the right key', async () => {
    const bytes = buildPak(filesFrom({ zeros: new Uint8Array(1000) }), { key });
    await expect(openArchive(bytes, { key: '11'.repeat(32) })).rejects.toThrow('the key is wrong');
  });

  test("takes a picture's header as a sign of the right key", async () => {
    const picture = bytesOf('\x89PNG\r\n\x1a\n', be32(13), 'IHDR', be32(640), be32(480), noise(1000));
    const archive = await openArchive(buildPak(filesFrom({ picture }), { key }), { key: key.toString('hex') });
    expect(archive.notes).toEqual([]);
  });

  test('says so where nothing can confirm a key', async () => {
    const archive = await openArchive(buildPak(filesFrom({ a: noise(64) }), { key }), { key: key.toString('hex') });
    expect(archive.notes).toEqual([expect.stringContaining('confirm the key')]);
  });

  test.each([11, 12, 13, 14, 15])(
    'creates and edits version %i, with many folders and a mount point',
    async (version) => {
      const put = Array.from({ length: 40 }, (_, index) => [`Content/É${index % 20}/Ü${index}.uasset`, NEW] as const);
      const options = { format: 'unreal-pak', variant: String(version), mountPoint: 'My\\Game' };
      const bytes = await edited((await createArchive(put, options)).archive, { rename: { Content: 'Moved' } });
      expect([...parsePak(bytes, { version }).keys()].sort()).toEqual(
        put.map(([path]) => path.replace('Content', 'Moved')).sort(),
      );
      const archive = await openArchive(bytes);
      expect([archive.variant, archive.directory.mountPoint]).toEqual([String(version), '../../../My/Game/']);
    },
  );

  test('a pak of no files has its hashes', async () => {
    const { archive } = await createArchive([], { format: 'unreal-pak' });
    expect(parsePak(archive.read()).size).toBe(0);
  });

  test.each([undefined, key])(
    'reads Oodle, keeps such entries, and stores their replacements plainly (%#)',
    async (key) => {
      const options = { key: key?.toString('hex') };
      const archive = await openArchive(
        await edited(buildPak(files, { codec: 'Oodle', key }), { put: { 'a/one.txt': NEW } }, options),
        options,
      );
      expect(archive.entries.map((entry) => archive.details(entry).compression)).toEqual(['none', 'Oodle', 'Oodle']);
      expect(textOf(await archive.read('three.bin'))).toBe('third');
    },
  );

  test('an IoStore container shows a wrong key, and a wrong hash', async () => {
    const open = (parts, key) => openFiles(parts, { key: key?.toString('hex') });
    await expect(open(buildIoStore(files, { key }), Buffer.alloc(32))).rejects.toThrow('the key is wrong');
    const parts = buildIoStore(files);
    parts['game.ucas'][0] ^= 1;
    await expect(verifyArchive(await open(parts, undefined))).rejects.toThrow('hash of "a/one.txt"');
  });

  test.each([7, 11])('version %i checks the SHA-1 of files and of the index', async (version) => {
    const bytes = buildPak(files, { version });
    expect(await verifyArchive(await openArchive(patched(bytes, 60, 'X')))).toMatchObject([{ path: 'a/one.txt' }]);
    const renamed = await openArchive(patched(bytes, textOf(bytes).indexOf('one.txt'), 'X'));
    await expect(verifyArchive(renamed)).rejects.toThrow('SHA-1 of the index');
  });

  test.each([7, 11])("version %i keeps a patch's deletion marks until the file is added", async (version) => {
    const bytes = buildPak([{ name: 'a/gone', content: new Uint8Array(0), deleted: true }, ...files], { version });
    const changed = await edited(bytes, { put: { 'b/c/é.txt': NEW } });
    expect(await pathsIn(changed)).not.toContain('a/gone');
    expect(Object.fromEntries(parsePak(changed, { version }))).toMatchObject({
      'a/gone': 'deleted',
      'b/c/é.txt': Buffer.from(NEW),
    });
    expect(textOf(parsePak(await edited(changed, { put: { 'a/gone': NEW } }), { version }).get('a/gone'))).toBe(
      textOf(NEW),
    );
  });

  test('refuses two new names that differ only in case', async () => {
    for (const version of [7, 11])
      await expect(edited(buildPak(files, { version }), { put: { x: NEW, X: NEW } })).rejects.toThrow('"X"');
  });
});

describe('Bethesda', () => {
  test.each([buildMorrowind, buildBsa, buildBa2])('refuses two names that differ only in case (%#)', (build) =>
    expect(edited(build(files), { put: { 'x.a': NEW, 'X.a': NEW } })).rejects.toThrow(
      '"x.a" and "X.a" are one name to the game',
    ),
  );

  test('declares the kinds of added files, and leaves sound uncompressed', async () => {
    const put = { 'meshes/a.nif': NEW, 'sound/fx/a.wav': NEW };
    const archive = await openArchive(
      (await createArchive(put, { format: 'bethesda-bsa', variant: 'skyrim-zlib' })).archive,
    );
    expect(archive.source.read(32, 4)).toEqual(bytesOf(le32(0x19)));
    expect(Object.keys(put).map((path) => archive.get(path).codec?.name)).toEqual(['zlib', undefined]);
  });

  const textures = buildBa2([{ name: 'a.dds', content: dxt1(8, 1) }], { textures: true });

  test("takes a DDS with another tool's header, and gives its large levels their own chunks", async () => {
    const dds = dxt1(1024, 11);
    const changed = await edited(textures, { put: { 'a.dds': patched(dds, 68, 'NVTT') } });
    expect(Buffer.compare(parseBa2(changed)[0], dds.subarray(128))).toBe(0);
    const archive = await openArchive(changed);
    expect(archive.entries[0].parts.map(({ size }) => size)).toEqual([128, 524288, 131072, 43704]);
    expect(await archive.head(archive.entries[0], 128)).toEqual(dds.subarray(0, 128));
  });

  test.each([
    ['not a DDS', NEW],
    ['bytes of pixels', dxt1(8, 2).subarray(0, -1)],
    ['pixel format', patched(dxt1(8, 1), 84, 'ETC1')],
  ])('refuses a texture: %s', (words, content) =>
    expect(edited(textures, { put: { 'a.dds': content } })).rejects.toThrow(words),
  );
});

test('UnityFS copies the blocks that an edit does not touch', async () => {
  const bytes = buildBundle(filesFrom({ a: 'a'.repeat(4000), b: 'b'.repeat(4000), c: 'c'.repeat(4000) }), {
    blockSize: 1500,
  });
  const [before, after] = [bytes, await edited(bytes, { put: { b: NEW } })].map((bundle) => parseBundle(bundle).blocks);
  expect(after.slice(0, 2)).toEqual(before.slice(0, 2));
});

describe.skipIf(!hasShared)('files that others made', () => {
  const readded = async (bytes) => {
    const archive = await openArchive(bytes);
    const put = [];
    for (const entry of archive.entries) put.push([entry.path, await archive.read(entry)]);
    return (await updateArchive(archive, { put, remove: archive.entries })).archive.read();
  };

  test.each([
    ['bsa/tes3.bsa', 84, 16],
    ['bsa/test_104.bsa', 36, 27],
    ['ba2/gnrl_v1.ba2', 24, 16],
    ['ba2/dx10_v1.ba2', 24, 36],
  ])('%s gets the same hashes when its files are removed and added again', async (name, offset, length) => {
    const hashes = (bytes) => bytes.subarray(offset, offset + length);
    expect(hashes(await readded(sample(name)))).toEqual(hashes(sample(name)));
  });

  test('an Unreal pak comes out the same when its files are removed and added again', async () => {
    expect(await readded(sample('unreal-pak/pack_v5.pak'))).toEqual(sample('unreal-pak/pack_v5.pak'));
  });

  test("UnrealPak's own path hashes admit a new name", async () => {
    expect(await pathsIn(await edited(sample('unreal-pak/pack_v11_compress.pak'), { put: { 'x/y': NEW } }))).toContain(
      'x/y',
    );
  });

  test('an LZMA bundle stays one LZMA block', async () => {
    const archive = await openArchive(
      await edited(sample('unityfs/script_lua.unity3d'), { put: { 'extra.resS': NEW } }),
    );
    expect(await verifyArchive(archive)).toEqual([]);
    const [first, second] = archive.entries.map(({ parts }) => parts[0]);
    expect(second).toMatchObject({ offset: first.offset, codec: { name: 'lzma' } });
  });
});
