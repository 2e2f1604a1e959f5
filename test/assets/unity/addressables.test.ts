import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { buildBundle } from '../../formats/engines/unity.js';
import { byte, bytesOf, le32 } from '../../support/bytes.js';
import { sandbox } from '../../support/cli.js';
import { serialized, textAsset } from './fixtures.js';

const objects = (text) => serialized([textAsset('story', text)]);
const bundle = (text) => buildBundle([{ name: 'CAB-1', content: objects(text) }]);
const [BEFORE, AFTER] = ['Once upon', 'Autrefois'];
const BUNDLE = 'game/aa/Windows/story.bundle';

/** A catalogue of our bundle and then another, whose place depends on the length of the first one's numbers. */
function jsonCatalog(crc, size) {
  const options = (json) => bytesOf(byte(7), '\x01A\x01B', le32(json.length * 2), Buffer.from(json, 'utf16le'));
  const first = options(`{"m_Hash":"","m_Crc":${crc},"m_BundleSize":${size}}`);
  const locations = [0, -1, first.length].map((offset) => [0, 0, -1, 0, offset, 0, 0].map(le32));
  const base64 = (...parts) => Buffer.from(bytesOf(parts)).toString('base64');
  return bytesOf(
    JSON.stringify({
      m_EntryDataString: base64(le32(3), locations),
      m_ExtraDataString: base64(first, options('{"m_Crc":5}')),
    }),
  );
}
const CATALOGS = {
  json: jsonCatalog,
  bin: (crc, size) => bytesOf([0x0de38942, 2, 0, 0, 8, 12, crc, size, 0].map(le32)),
};

function editedGame(extension, catalog, target) {
  const box = sandbox({ [BUNDLE]: bundle(BEFORE), [`game/aa/catalog.${extension}`]: catalog });
  expect(box.grafs('extract', target, '--convert', '--recursive', '-o', 'out').status).toBe(0);
  box.write({ [`out/${box.list('out').find((path) => path.endsWith('/story.txt'))}`]: AFTER });
  expect(box.grafs('update', target, 'out').status).toBe(0);
  return box;
}

test.each([
  ['json', 'game'],
  ['bin', 'game'],
  ['json', BUNDLE],
])('catalog.%s follows an update of %s, and a restore', (extension, target) => {
  const original = CATALOGS[extension](crc32(objects(BEFORE)), bundle(BEFORE).length);
  const box = editedGame(extension, original, target);
  const catalog = () => box.read(`game/aa/catalog.${extension}`);
  expect(catalog()).toEqual(CATALOGS[extension](crc32(objects(AFTER)), box.read(BUNDLE).length));
  expect(box.grafs('restore', target).status).toBe(0);
  expect(catalog()).toEqual(original);
});

test('a catalogue that is packed in a bundle follows too, and later objects move with a longer number', () => {
  const packed = buildBundle([
    { name: 'CAB-2', content: serialized([textAsset('catalog', jsonCatalog(crc32(objects(BEFORE)), 1))]) },
  ]);
  const box = editedGame('bundle', packed, 'game');
  box.grafs('extract', 'game/aa/catalog.bundle', '--recursive', '-o', 'catalog');
  expect(box.read('catalog/CAB-2_files/TextAsset/catalog.txt')).toEqual(
    jsonCatalog(crc32(objects(AFTER)), box.read(BUNDLE).length),
  );
});

test('a catalogue that does not check the bundle is left alone', () => {
  const box = editedGame('json', jsonCatalog(0, 1), BUNDLE);
  expect(box.list('game/aa').filter((path) => path.startsWith('catalog'))).toEqual(['catalog.json']);
});
