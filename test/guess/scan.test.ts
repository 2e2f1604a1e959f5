import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createArchive, openArchive } from '../../src/index.js';
import { JoinedSource, Source } from '../../src/io/index.js';
import { buildVpk } from '../formats/engines/vpk.js';
import { bytesOf, noise } from '../support/bytes.js';
import { hasProgram, sandbox } from '../support/cli.js';
import { hasShared, sharedPath } from '../support/samples.js';
import { dice, png, wav } from './contents.js';

const TEXT = Buffer.from(Array.from({ length: 9000 }, (_, line) => `line ${line * line}\n`).join(''));

/** What a scan finds of a file that lies twice among noise, at an odd place and at an even one. */
async function expectFound(stored, extension, content = stored) {
  const archive = await openArchive(
    bytesOf(noise(333, 1), stored, noise(501 + (stored.length % 2), 2), stored, noise(70, 3)),
    { format: 'scan' },
  );
  const found = archive.entries.map(({ path, storedSize }) => [path.split('.')[1], storedSize]);
  expect(found).toEqual([0, 1].map(() => [extension, stored.length]));
  for (const entry of archive.entries) expect(Buffer.compare(await archive.read(entry), content)).toBe(0);
}

describe.skipIf(!hasProgram('ffmpeg'))('what ffmpeg writes', () => {
  const PICTURE = ['-i', 'testsrc=s=96x64:d=1', '-frames:v', '1'];
  const SOUND = ['-i', 'sine=d=1'];
  const VIDEO = ['-i', 'testsrc=s=96x64:d=1'];
  test.each([
    ...['png', 'jpg', 'gif', 'bmp', 'pcx', 'webp', 'ico', 'tif', 'tga', 'qoi'].map((extension) => [extension, PICTURE]),
    ...['wav', 'ogg', 'flac', 'mp3', 'm4a', 'aiff', 'au', 'voc', 'adx'].map((extension) => [extension, SOUND]),
    ...['avi', 'mp4', 'webm', 'ogv', 'wmv', 'flv', 'mpg'].map((extension) => [extension, VIDEO]),
  ])('%s', async (extension, input) => {
    const path = sandbox().path(`a.${extension}`);
    execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', ...input, path]);
    await expectFound(readFileSync(path), extension);
  });
});

test('an XMI score is found with the list of its songs', () =>
  expectFound(
    bytesOf('FORM\0\0\0\x0eXDIRINFO\0\0\0\x02\x01\0', 'CAT \0\0\0\x14XMID', 'FORM\0\0\0\x08XMID', noise(4)),
    'xmi',
  ));

describe('streams come out unpacked', () => {
  test('zlib', () => expectFound(deflateSync(TEXT), 'txt', TEXT));
  test('gzip', () => expectFound(gzipSync(TEXT), 'txt', TEXT));
  for (const program of ['lz4', 'zstd', 'lzma'])
    test.skipIf(!hasProgram(program))(program, () =>
      expectFound(execFileSync(program, ['-c'], { input: TEXT }), 'txt', TEXT),
    );
});

test.skipIf(!hasShared).each([
  ['dds/dxt1-rgb-4bbp-noalpha_MipMaps-1.dds', 'dds'],
  ['pictures/ktx/kueken7_rgb_etc1_unorm.ktx', 'ktx'],
  ['pictures/vtf/hotspot-7.5.vtf', 'vtf'],
  ['pictures/tlg/ring.tlg', 'tlg'],
  ['pictures/godot/etc2-rgb.stex', 'stex'],
  ['media/mo/polib-msgctxt.mo', 'mo'],
  ['quake-pak/idpak.pak', 'pak'],
  ['pictures/doom/freefire.wad', 'wad'],
  ['media/rpyc/question-8.2.rpyc', 'rpyc'],
  ['media/rpyc/carol-v1.rpyc', 'rpyc'],
  ['arf/edge.arf', 'arf'],
  ['unityfs/script_lua.unity3d', 'unity3d'],
  ['bsa/test_104.bsa', 'bsa'],
  ['cry/frankenstein.cga', 'cgf'],
  ['zip/zip.zip', 'zip'],
  ['vpk/preload.vpk', 'vpk'],
  ['media/xwb/monogame-tests.xwb', 'xwb'],
  ['godot-pck/platformer-2.1.6.pck', 'pck'],
  ['godot-pck/platformer-4.3.0.pck', 'pck'],
  ['pictures/txd/nitro.txd', 'txd'],
  ['pictures/quake/lavatest.wal', 'wal'],
  ['pictures/pvr/logo_rect_tc.pvr', 'pvr'],
  ['wvl/small-144x116.wvl', 'wvl'],
  ['wvl/fullchroma-18x13.wvl', 'wvl'],
  ['media/locres/uavg-zh-v1.locres', 'locres'],
  ['media/locres/commonui-fr-v3.locres', 'locres'],
  ['media/godot-sound/demo-hit-qoa-g4.sample', 'res'],
  ['media/godot-translation/demo-ja-g3.translation', 'res'],
])('the real file %s', (file, extension) => expectFound(readFileSync(sharedPath('samples', file)), extension));

test.skipIf(!hasShared)('an archive whose last entry has no size does not hide what follows it', async () => {
  const [model, picture] = [readFileSync(sharedPath('samples', 'cry/monkey.cgf')), png(dice(1), 200)];
  const { entries } = await openArchive(bytesOf(model, picture), { format: 'scan' });
  expect(entries.map(({ offset, size }) => [offset, size])).toEqual([[model.length, picture.length]]);
});

test.each([
  ['gmod-gma', 'gma'],
  ['arma-pbo', 'pbo'],
  ['godot-pck', 'pck'],
  ['cri-afs', 'afs'],
  ['renpy-rpa', 'rpa'],
])('%s keeps its last padding or checksum', async (format, extension) => {
  const files = [301, 77, 1003].map((size) => [`${size}.txt`, noise(size, size)]);
  await expectFound((await createArchive(files, { format })).archive.read(), extension);
});

test('an RGSSAD 1 ends where no file follows', async () => {
  const files = [301, 77, 1003].map((size) => [`Data/${size}.txt`, noise(size, size)]);
  const stored = (await createArchive(files, { format: 'rgssad', variant: '1' })).archive.read();
  const { entries } = await openArchive(bytesOf(noise(33), stored, noise(500, 2)), { format: 'scan' });
  expect(entries.map(({ offset, size }) => [offset, size])).toEqual([[33, stored.length]]);
});

test('a VAG whose size counts its header ends with its last frame', () => {
  const frames = Array.from({ length: 20 }, (_, index) => bytesOf('\x1b\0', noise(14, index)));
  const header = Buffer.alloc(48);
  header.write('VAGp');
  header.writeUInt32BE(48 + 20 * 16, 12);
  header.writeUInt32BE(22_050, 16);
  return expectFound(bytesOf(header, frames), 'vag');
});

test.each([false, true])('a signed VPK ends with its signature (newer kind: %s)', (signatureHead) =>
  expectFound(buildVpk([{ name: 'a/b.txt', content: noise(301) }], { signed: true, signatureHead }), 'vpk'),
);

test('a compressed Godot resource', () => {
  const blocks = [TEXT.subarray(0, 4096), TEXT.subarray(4096, 5000)].map((block) => deflateSync(block));
  const header = Buffer.from(Uint32Array.of(1, 4096, 5000, ...blocks.map(({ length }) => length)).buffer);
  return expectFound(bytesOf('RSCC', header, ...blocks, 'RSCC'), 'res');
});

test('a font', async () => {
  const tables = ['cmap', 'glyf', 'head', 'maxp'];
  const big = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const rows = tables.map((tag, index) => bytesOf(tag, big(0), big(76 + 56 * index), big(56)));
  const body = tables.map((tag) => bytesOf(noise(12), big(tag === 'head' ? 0x5f0f3cf5 : 1), noise(40)));
  await expectFound(bytesOf('\0\x01\0\0\0\x04\0\x40\0\x02\0\0', ...rows, ...body), 'ttf');
});

test('an archive is one file, with what is inside it', async () => {
  const { archive } = await createArchive([['a.png', png(dice(1), 200)]], { format: 'quake-pak' });
  await expectFound(archive.read(), 'pak');
});

test('noise holds nothing', async () => {
  expect((await openArchive(noise(8_000_000), { format: 'scan' })).entries).toEqual([]);
});

test('a file is found across any block, and past 4 GB', async () => {
  class Gap extends Source {
    fill(target) {
      target.fill(1);
    }
  }
  const sound = wav(dice(1), 5000);
  for (const before of [2 ** 18 - 2, 2 ** 18, 2 ** 32 + 5]) {
    const { entries } = await openArchive(new JoinedSource('a', [new Gap('a', before), sound]), { format: 'scan' });
    expect(entries.map(({ offset, size }) => [offset, size])).toEqual([[before, sound.length]]);
  }
});

describe('update --scan', () => {
  const picture = png(dice(1), 900);
  const original = bytesOf(noise(256), picture, noise(100, 2), deflateSync(TEXT), noise(100, 3));
  const extracted = () => {
    const box = sandbox({ 'a.bin': original });
    expect(box.grafs('extract', 'a.bin', '--scan', '-o', 'out').status).toBe(0);
    return box;
  };

  test('puts back edits that fit, and moves nothing', () => {
    const box = extracted();
    const [pictureName, textName] = box.list('out');
    const [smaller, shorter] = [png(dice(2), 500), TEXT.subarray(2000)];
    box.write({ [`out/${pictureName}`]: smaller, [`out/${textName}`]: shorter });
    expect(box.grafs('update', 'a.bin', 'out', '--scan').status).toBe(0);
    const after = box.read('a.bin');
    const place = bytesOf(noise(256), smaller, new Uint8Array(picture.length - smaller.length), noise(100, 2));
    expect([after.length, after.subarray(0, place.length), after.subarray(-100)]).toEqual([
      original.length,
      place,
      noise(100, 3),
    ]);
    expect(box.grafs('show', 'a.bin', textName, '--scan').out).toBe(shorter.toString());
  });

  test.each([
    ['grows', png(dice(2), 901), /does not fit its place/],
    ['is no known file', noise(50), /could not be found again/],
  ])('refuses an edit that %s', (_, content, message) => {
    const box = extracted();
    box.write({ 'out/00000100.png': content });
    expect(box.grafs('update', 'a.bin', 'out', '--scan').err).toMatch(message);
    expect(box.read('a.bin')).toEqual(original);
  });
});
