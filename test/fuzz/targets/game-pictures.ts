import { folderOf, MemorySource, openArchive, updateArchive, verifyArchive } from '../../../src/index.js';
import { withNewSums } from '../../../src/road/addressables/catalog.js';
import { painted, pixelAt } from '../../assets/images/fixtures.js';
import * as made from '../../assets/images/game-fixtures.js';
import * as unity from '../../assets/unity/fixtures.js';
import { byte, bytesOf, le32, noise } from '../../support/bytes.js';
import { tryInput } from '../mutations.js';

/** The writers read the original too, so a small picture is also edited, at its size and at another. */
async function convert(path, input, facts = {}) {
  const file = await made.opened(path, input, facts);
  const [{ part, bytes, extension } = {}] = file.exported;
  if (extension === '.json') await file.edit(bytesOf(bytes, ' '));
  const { image } = file;
  if (!image || image.width * image.height > 4096) return;
  const colour = pixelAt(image, image.width - 1, image.height - 1);
  const resized = { width: 16, height: 16, data: new Uint8Array(1024) };
  // Some formats have no way back, and some a fixed size, so a refused edit does not make the input a bad one.
  for (const edited of [painted(image, 2, colour), painted(resized, 16, colour)]) {
    await tryInput({ run: () => file.edit({ [part]: edited }) });
  }
}

const BESIDE = folderOf([
  ['a.resS', new MemorySource(noise(300))],
  ['a.resource', new MemorySource(unity.fsb5(7))],
]);

const nested = (format, seeds, added?) => ({
  name: format,
  seeds,
  async run(input) {
    const archive = await openArchive(input, { format, folder: BESIDE });
    await verifyArchive(archive);
    const [first, second] = archive.entries;
    if (first)
      await updateArchive(archive, {
        put: [[first.path, added ?? bytesOf(await archive.read(first), 'more')]],
        remove: added && second ? [second] : [],
      });
    for (const { path, hint } of archive.entries.slice(0, 8))
      await convert(path, await archive.read(path), { hint, container: format });
  },
});

const OPTIONS = Buffer.from('{"m_Crc":5,"m_BundleSize":9}', 'utf16le');
const base64 = (...parts) => Buffer.from(bytesOf(parts)).toString('base64');

export default [
  ...Object.entries(made.GAME_SEEDS).map(([id, [path, seeds]]) => ({
    name: `image-${id}`,
    seeds,
    run: (input) => convert(path, input),
  })),
  {
    name: 'image-unity-texture',
    seeds: () =>
      [
        { format: 28, pixels: made.crunch(0, 8), isOld: true },
        { format: 29, pixels: made.crunch(2, 8) },
        { format: 65, pixels: made.crunch(12, 8) },
        { format: 25, levels: 2, pixels: noise(80) },
      ].map((fields) => bytesOf(unity.texture('a', fields).data)),
    run: (input) => convert('a.texture2d', input),
  },
  nested('unity-serialized', () => [
    unity.serialized([
      unity.textAsset('a', 'text'),
      unity.texture('b', { stream: ['a.resS', 4, 256] }),
      unity.font('c', 'OTTO'),
    ]),
    unity.serialized([unity.audioClip('a', 0, 96), unity.texture('b', { isOld: true, pixels: noise(256) })], {
      version: 15,
    }),
    unity.serialized([unity.dialogue('a'), unity.dialogue('')], { references: [unity.APPLE] }),
  ]),
  nested(
    'quake-wad',
    () => [
      made.wad2([
        { name: 'a.lmp', content: made.qpic(2, 2) },
        { name: 'b.mip', content: made.miptex('b') },
      ]),
    ],
    made.qpic(3, 3),
  ),
  nested('build-art', () => [made.art(0, [made.tile(2, 3), undefined, made.tile(4, 1)])], made.tile(3, 3)),
  nested(
    'renderware-txd',
    () => [made.txd(['a', 'b'].map((name) => made.native(name, { side: 2, levels: [noise(16)] })))],
    made.native('c', { side: 1, levels: [noise(4)] }),
  ),
  {
    name: 'addressables-catalog',
    seeds: () => [
      bytesOf([0x0de38942, 2, 0, 0, 8, 12, 5, 9, 0].map(le32)),
      bytesOf(
        JSON.stringify({
          m_EntryDataString: base64([1, 0, 0, 0, 0, 0, 0, 0].map(le32)),
          m_ExtraDataString: base64(byte(7), '\x01A\x01B', le32(OPTIONS.length), OPTIONS),
        }),
      ),
    ],
    run: async (input) => withNewSums(input, { crc: 5, size: 9 }, { crc: 1000, size: 10 }),
  },
];
