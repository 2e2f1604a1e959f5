import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { installModFile, uninstallModFrom } from '../../src/node/index.js';
import { serialized, textAsset } from '../assets/unity/fixtures.js';
import { buildBundle } from '../formats/engines/unity.js';
import { bytesOf, le32 } from '../support/bytes.js';
import { modding } from './support.js';

/** Two bundles, and an Addressables catalogue with the CRC and size of each. */
function game(...texts) {
  const objects = texts.map((text) => serialized([textAsset('story', text)]));
  const bundles = objects.map((content) => buildBundle([{ name: 'CAB-1', content }]));
  const sums = bundles.flatMap((bundle, at) => [8, 12, crc32(objects[at]), bundle.length, 0]);
  return {
    'aa/Windows/0.bundle': bundles[0],
    'aa/Windows/1.bundle': bundles[1],
    'aa/catalog.bin': bytesOf([0x0de38942, 2, 0, 0, ...sums].map(le32)),
  };
}

test.each(['game', 'bundle'])(
  "mods of two bundles share Unity's catalogue, when installed into the %s",
  async (target) => {
    const box = modding(game('first', 'second'));
    await box.make('0', game('FIRST', 'second'));
    await box.make('1', game('first', 'SECOND'));
    const place = (name) => (target === 'game' ? box.game : box.path(`game/aa/Windows/${name}.bundle`));
    const expectCatalog = (...texts) => {
      const catalog = new Uint32Array(box.read('game/aa/catalog.bin').buffer);
      const sums = texts.flatMap((text, at) => [
        crc32(serialized([textAsset('story', text)])),
        box.read(`game/aa/Windows/${at}.bundle`).length,
      ]);
      expect([6, 7, 11, 12].map((at) => catalog[at])).toEqual(sums);
    };
    for (const name of ['0', '1']) await installModFile(box.path(`${name}.grafsmod`), place(name));
    expectCatalog('FIRST', 'SECOND');
    await uninstallModFrom('0', place('0'));
    expectCatalog('first', 'SECOND');
    await uninstallModFrom('1', place('1'));
    expect(box.tree('game')).toMatchObject(box.tree('original'));
  },
);
