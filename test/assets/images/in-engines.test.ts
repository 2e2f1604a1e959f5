import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decodeImage, encodePng } from '../../../src/assets/images/index.js';
import { buildPck } from '../../formats/engines/pck.js';
import { bytesOf } from '../../support/bytes.js';
import { sandbox } from '../../support/cli.js';
import { GODOT, installed, runEngine } from '../../support/engines.js';
import { hasShared, sharedPath } from '../../support/samples.js';
import { draw, painted, pixelAt, scene } from './fixtures.js';
import { stex } from './game-fixtures.js';

// Programs that others wrote read what the command line retextured.

const DEUTEX = installed('deutex');

const SCRIPT = `extends SceneTree
func _init():
	for name in ["coin", "sky", "wall"]:
		var image = load("res://art/%s.png" % name).get_data()
		image.lock()
		print(name, " ", image.get_size(), " ", image.get_pixel(0, 0).to_html(), " ", image.get_pixel(5, 3).to_html())
	quit()
`;

test.skipIf(!GODOT)('Godot loads a retextured pack, and prints the new pixels', async () => {
  const grey = draw(6, 4, () => [128, 128, 128]);
  const textures = {
    coin: stex(6, 4, 4 | (1 << 20), [bytesOf('PNG ', await encodePng(grey))]),
    sky: stex(1, 1, 5 | (1 << 21), [
      bytesOf('WEBP', Buffer.from('UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==', 'base64')),
    ]),
    wall: stex(6, 4, 4, new Uint8Array(72).fill(128)),
  };
  const files = Object.entries(textures).flatMap(([name, content]) => {
    const imported = `.import/${name}.png-${'a'.repeat(32)}.stex`;
    const remap = `[remap]\nimporter="texture"\ntype="StreamTexture"\npath="res://${imported}"\n`;
    return [
      { name: imported, content },
      { name: `art/${name}.png.import`, content: bytesOf(remap) },
    ];
  });
  files.push(
    { name: 'project.godot', content: bytesOf('config_version=4\n') },
    { name: 'main.gd', content: bytesOf(SCRIPT) },
  );
  // The pack says that Godot 3.0 made it, so that any Godot 3 opens it.
  const box = sandbox({ 'game.pck': buildPck(files, { format: 1 }).with(12, 0) });
  expect(box.grafs('extract', 'game.pck', '--convert', '--recursive', '-o', 'out').status).toBe(0);
  const edit = await encodePng(painted(grey, 2, [0x12, 0x34, 0x56, 0x78]));
  box.write(Object.fromEntries(Object.keys(textures).map((name) => [`out/art/${name}.png`, edit])));
  expect(box.grafs('update', 'game.pck', 'out').status).toBe(0);
  const printed = runEngine(box, GODOT, '--main-pack', 'game.pck', '--script', 'res://main.gd');
  for (const name of Object.keys(textures)) expect(printed).toContain(`${name} (6, 4) 78123456 ff808080`);
});

test.skipIf(!DEUTEX || !hasShared)('deutex reads an edited sprite and flat, with the offsets', async () => {
  const box = sandbox({ 'doom.wad': readFileSync(sharedPath('samples/pictures/doom/freedoom1-excerpt.wad')) });
  const deutex = (folder) => {
    box.write({ [`${folder}/doom.wad`]: box.read('doom.wad') });
    runEngine(
      box,
      DEUTEX,
      '-doom',
      folder,
      '-dir',
      folder,
      '-png',
      '-sprites',
      '-flats',
      '-xtract',
      `${folder}/doom.wad`,
    );
    return box.text(`${folder}/wadinfo.txt`).match(/TROOA1.*/)[0];
  };
  const offsets = deutex('before');
  expect(box.grafs('extract', 'doom.wad', '--convert', '-o', 'out').status).toBe(0);
  const red = [255, 0, 0, 255];
  box.write({
    'out/TROOA1.png': await encodePng(
      painted(
        scene(30, 20, (x) => (x < 20 ? 255 : 0)),
        4,
        red,
      ),
    ),
    'out/GATE3.png': await encodePng(painted(scene(64, 64), 4, red)),
  });
  expect(box.grafs('update', 'doom.wad', 'out').status).toBe(0);
  expect(deutex('after')).toBe(offsets);
  const [sprite, flat] = await Promise.all(
    ['sprites/trooa1', 'flats/gate3'].map((name) => decodeImage(box.read(`after/${name}.png`), 'a.png')),
  );
  expect([sprite.width, pixelAt(sprite, 1, 1), pixelAt(sprite, 25, 1)[3], pixelAt(flat, 1, 1)]).toEqual([
    30,
    red,
    0,
    red,
  ]);
});
