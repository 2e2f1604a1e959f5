import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { unitySerialized } from '../../../src/formats/unity-serialized/index.js';
import { folderOf, MemorySource, openArchive, updateArchive } from '../../../src/index.js';
import { describeSampleContract } from '../../formats/contract.js';
import { bytesOf, le32, noise, textOf } from '../../support/bytes.js';
import { painted, pixelAt, scene } from '../images/fixtures.js';
import { crunch, opened } from '../images/game-fixtures.js';
import { APPLE, audioClip, dialogue, float, font, fsb5, serialized, textAsset, texture } from './fixtures.js';

const open = (file, beside = {}) =>
  openArchive(file, {
    name: 'a.assets',
    folder: folderOf(Object.entries(beside).map(([name, bytes]) => [name, new MemorySource(bytes, name)])),
  });
const convert = async (archive, path) => opened(path, await archive.read(path), { hint: archive.get(path).hint });
const oneTexture = async (fields, options?) => {
  const archive = await open(serialized([texture('t', fields)], options));
  return convert(archive, archive.entries[0].path);
};
const paths = (archive) => archive.entries.map(({ path }) => path);
const VERSIONS = [
  { version: 15, engine: '5.4.1f1' },
  { version: 17, engine: '2018.4.1f1' },
  { version: 21, engine: '2019.4.1f1' },
  { version: 22 },
];

for (const options of VERSIONS) {
  const files = () => ({ 'a.assets': serialized([textAsset('story', 'Once'), textAsset('end', 'Fin')], options) });
  describeSampleContract({
    format: unitySerialized,
    label: `${options.version}`,
    files,
    edit: (bytes) => bytesOf(bytes, ' upon a time'),
  });
}

describe('objects', () => {
  test('are named after their class and name, and by id where that is not enough', async () => {
    const objects = [
      textAsset('a/b', 'x'),
      textAsset('Same', 'x'),
      textAsset('same', '\0'),
      textAsset('hero.atlas', ''),
      font('Sans', 'OTTO...'),
      { classId: 4, data: noise(8) },
    ];
    const archive = await open(serialized(objects));
    expect(paths(archive)).toEqual([
      'TextAsset/a_b.txt',
      'TextAsset/Same#2.txt',
      'TextAsset/same#3.bytes',
      'TextAsset/hero.atlas',
      'Font/Sans.otf',
      'Transform/#6.object',
    ]);
    expect(textOf(await archive.read('Font/Sans.otf'))).toBe('OTTO...');
  });

  test('a text or font of any length gives the file that Unity would have written', () =>
    fc.assert(
      fc.asyncProperty(fc.constantFrom(...VERSIONS), fc.string({ maxLength: 40 }), async (options, text) => {
        const build = (content) =>
          serialized([textAsset('a', content), font('b', `OTTO${content}`), textAsset('c', 'stays')], options);
        const { archive } = await updateArchive(await open(build('old')), {
          put: { 'TextAsset/a.txt': bytesOf(text), 'Font/b.otf': bytesOf(`OTTO${text}`) },
        });
        const [after, wanted] = [await open(archive), await open(build(text))];
        const objects = ({ entries, source }) => entries.map(({ row }) => source.read(row.offset, row.size));
        expect(objects(after)).toEqual(objects(wanted));
        expect(after.entries.every(({ row }) => row.offset % 8 === 0)).toBe(true);
      }),
    ));

  test('a newer version is refused by its number', async () => {
    await expect(open(serialized([textAsset('a', 'b')], { version: 23 }))).rejects.toThrow('version 23');
  });

  test('a sound that grows goes to the end of its resource file, and its clip describes it', async () => {
    const [one, other, longer] = [fsb5(7), fsb5(15), fsb5(22050)];
    const beside = { 'a.resource': bytesOf(one, other) };
    const archive = await open(serialized([audioClip('one', 0, 96), audioClip('other', 96, 128)]), beside);
    const edited = await updateArchive(archive, { put: { 'AudioClip/one.fsb': longer } });
    expect(edited.siblings.get('a.resource').read()).toEqual(bytesOf(one, other, longer));
    expect(textOf(edited.archive.read())).toContain(textOf(bytesOf([2, 44100, 16].map(le32), float(0.5))));
  });
});

describe('JSON', () => {
  const build = (lines) => serialized([dialogue('Intro', lines)], { references: [APPLE] });
  const exported = async (lines?) => convert(await open(build(lines)), 'MonoBehaviour/Intro.object');
  const valueIn = ({ exported: [{ bytes }] }) => JSON.parse(Buffer.from(bytes).toString());
  const saved = (value) =>
    new Uint8Array(
      Buffer.from(
        `\ufeff${JSON.stringify(value, null, '\t').replaceAll('\n', '\r\n').replace('0.1,\r\n\t\t0,', '0.1,-0,')}`,
      ),
    );

  test('holds every value exactly', async () => {
    expect(valueIn(await exported(['Hi', '\xff']))).toMatchObject({
      m_Script: { m_PathID: '-4611686018427387905' },
      lines: ['Hi', { base64: '/w==' }],
      speeds: [0.1, -0, 'Infinity'],
      isRead: true,
      blob: { base64: Buffer.from(noise(301)).toString('base64') },
      references: { RefIds: [{ rid: 7, type: { class: 'Apple' }, data: { pips: 5 } }] },
    });
  });

  test('takes back any text, however the editor lays the file out', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.string({ unit: 'grapheme' }), { maxLength: 4 }), async (lines) => {
        const file = await exported();
        const { bytes } = await file.edit(saved({ ...valueIn(file), lines }));
        expect(bytes).toEqual(
          bytesOf(
            dialogue(
              'Intro',
              lines.map((line) => Buffer.from(line)),
            ).data,
          ),
        );
      }),
      { numRuns: 30 },
    ));

  test.each([
    [{ lines: [1] }, 'lines[0] must be a string'],
    [{ isRead: undefined }, 'isRead is missing'],
    [{ isread: true }, 'isread is not a field'],
    [{ m_Enabled: 256 }, 'm_Enabled cannot hold 256'],
    [{ speeds: ['fast'] }, 'speeds[0] must be a number'],
    [{ m_Script: { m_FileID: 0, m_PathID: 2 ** 62 } }, 'm_Script.m_PathID is too large to be exact'],
  ])('refuses %j, naming the field', async (change, reason) => {
    const file = await exported();
    await expect(file.edit(saved({ ...valueIn(file), ...change }))).rejects.toThrow(reason);
  });
});

describe('textures', () => {
  test.each([
    [{ isOld: true }, { version: 15, engine: '5.4.1f1' }],
    [{}, {}],
    [{}, { engine: '0.0.0' }],
  ])('are read without a type tree, bottom row first: %j %j', async (fields, options) => {
    const { image } = await oneTexture(
      { ...fields, width: 1, height: 2, pixels: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8) },
      options,
    );
    expect([...image.data]).toEqual([5, 6, 7, 8, 1, 2, 3, 4]);
  });

  test('an edit of streamed pixels leaves the .resS, and a texture that shares them, as they were', async () => {
    const stream = ['archive:/CAB-1/a.resS', 16, 256];
    const beside = { 'a.resS': noise(300) };
    const archive = await open(serialized([texture('a', { stream }), texture('b', { stream })]), beside);
    const before = await convert(archive, 'Texture2D/a.texture2d');
    const edit = painted(before.image, 3, [1, 2, 3, 4]);
    const edited = await updateArchive(archive, { put: { 'Texture2D/a.texture2d': (await before.edit(edit)).bytes } });
    expect(edited.siblings.size).toBe(0);
    const after = await open(edited.archive, beside);
    expect((await convert(after, 'Texture2D/a.texture2d')).image).toEqual(edit);
    expect((await convert(after, 'Texture2D/b.texture2d')).image).toEqual(before.image);
  });

  test('a missing .resS is named, and an empty texture gives no file', async () => {
    await expect(oneTexture({ stream: ['gone.resS', 0, 256] })).rejects.toThrow('gone.resS');
    expect((await oneTexture({ width: 0, height: 0 })).exported).toEqual([]);
  });

  test.each([
    ['grafs cannot write PVRTC 4bpp, so the texture is now RGBA8', { format: 33, pixels: noise(32) }, scene(8, 8), 4],
    ['DXT1 has no alpha, so the texture is now DXT5', { format: 10, pixels: noise(32) }, scene(8, 8, () => 99), 12],
    ['DXT5 does not suit 6x5, so the texture is now RGBA8', { format: 12, pixels: noise(64) }, scene(6, 5), 4],
    [
      'grafs cannot write Crunch, so the texture is now plain DXT5',
      { format: 29, pixels: crunch(2, 8) },
      scene(8, 8),
      12,
    ],
    [
      'grafs cannot write Crunch, so the texture is now plain ETC2 RGBA',
      { format: 65, pixels: crunch(12, 8) },
      scene(8, 8),
      47,
    ],
  ])('%s', async (warning, fields, edit, format) => {
    const after = await (await oneTexture(fields)).edit(edit);
    expect(after.warnings).toContain(warning);
    const size = edit.width * edit.height * (format === 4 ? 4 : 1);
    expect(after.bytes.subarray(16, 40)).toEqual(bytesOf([edit.width, edit.height, size, 0, format, 1].map(le32)));
    for (const [channel, level] of pixelAt(after.image, 2, 2).entries())
      expect(Math.abs(level - pixelAt(edit, 2, 2)[channel])).toBeLessThan(16);
  });

  test("a cube map's faces are edited one by one", async () => {
    const before = await oneTexture({ faces: 6, pixels: noise(256 * 6) });
    const { parts } = await before.edit({ ny: scene(8, 8) });
    expect(parts).toEqual({ ...before.parts, ny: scene(8, 8) });
  });

  test("the Switch's tiles are put in order, and an edit of them is refused", async () => {
    const pixels = Uint8Array.from({ length: 1024 }, (_, at) => at >> 4);
    const file = await oneTexture(
      { format: 1, width: 64, height: 16, pixels, blob: [0, 0, 1].map(le32) },
      { platform: 38 },
    );
    const piece = (x, y) => pixelAt(file.image, x, 15 - y)[3];
    expect([piece(0, 1), piece(16, 0), piece(0, 2), piece(32, 0), piece(0, 8)]).toEqual([1, 2, 4, 16, 32]);
    await expect(file.edit(painted(file.image, 2, [0, 0, 0, 9]))).rejects.toThrow("Switch's tiles");
  });
});
