import { truncateSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { exampleArchive } from '../../examples/example-archives.js';
import { makeModel, makeModelTexture } from '../../examples/make-model.js';
import { encodePng } from '../../src/assets/images/index.js';
import { scene, tga } from '../assets/images/fixtures.js';
import { bytesOf, field, le32, noise } from '../support/bytes.js';
import { unzipped, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfContents, arfOf, BLUE, pcxOf, pngOf, RED, zipOf } from './fixtures.js';

describe.skipIf(!CHROMIUM)('an extracted folder that is dropped, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('replaces the one card that was edited', async () => {
    const { box, open, drop, list, review, save } = await start({ 'cards.cat': await exampleArchive('cards.cat') });
    box.grafs('extract', 'cards.cat', '-o', 'art', '--convert');
    box.write({ 'art/0005.png': await encodePng(scene(288, 232)) });
    await open('cards.cat');
    await drop(['art'], list);
    expect(await review()).toEqual(['Replaced 0005.wvl']);
    const { bytes } = await save();
    expect(box.grafs('update', 'cards.cat', 'art').status).toBe(0);
    expect(Buffer.from(bytes).equals(box.read('cards.cat'))).toBe(true);
  });

  it('passes over an untouched GLB and PNG, and takes the edited texture beside them', async () => {
    const { path, bytes: texture } = makeModelTexture();
    const { page, box, open, drop, list, button, review, downloaded } = await start({
      'a.pak': zipOf({
        [path]: texture,
        [path.replace('.dds', '.cga')]: makeModel(),
        'logo.tga': tga(2, 4, 4, 24, 0, noise(48)),
      }),
    });
    box.grafs('extract', 'a.pak', '-o', 'out', '--convert');
    expect(box.list('out')).toEqual(['logo.png', path.replace('.dds', '.glb'), path.replace('.dds', '.png')].sort());
    box.write({ [`out/${path.replace('.dds', '.png')}`]: await encodePng(scene(128, 256)) });
    await open('a.pak');
    await button('Extract…').click();
    await page.getByRole('radio', { name: /^Converted/ }).check();
    await page.getByRole('radio', { name: /^ZIP/ }).check();
    expect(Object.keys(unzipped((await downloaded(() => button('Extract').click())).bytes)).sort()).toEqual(
      box.list('out'),
    );
    await drop(['out'], list);
    expect(await review()).toEqual([`Replaced ${path}`]);
  });

  it('does not take an untouched file of over 64 MiB for an edit', async () => {
    const size = 65 * 2 ** 20;
    const table = bytesOf(
      'KenSilverman',
      le32(2),
      field('A.TXT', 12),
      le32(5),
      field('BIG.DAT', 12),
      le32(size),
      'alpha',
    );
    const { box, open, drop, list, review } = await start({ 'a.grp': table });
    truncateSync(box.path('a.grp'), table.length + size);
    box.grafs('extract', 'a.grp', '-o', 'out');
    box.write({ 'out/A.TXT': 'edited' });
    await open('a.grp');
    await drop(['out'], list);
    expect(await review()).toEqual(['Replaced A.TXT']);
  });

  it('reads a dropped folder by its record: any name, nested and converted files, a patch, an encoding', async () => {
    const pcx = await pcxOf([...RED, ...BLUE]);
    const archive = (patched) =>
      arfOf({ '\x83\x65.txt': 'old', 'a.pcx': pcx, 'b.pcx': pcx, patched, 'in.arf': arfOf({ deep: 'deep' }) });
    const { page, box, open, drop, button, save } = await start({ 'a.arf': archive('before') });
    box.grafs('extract', 'a.arf', '-o', 'art', '--convert', '--recursive', '--encoding', 'shift_jis');
    box.write({
      'art/テ.txt': 'new',
      'art/a.png': await pngOf(BLUE),
      'art/in.arf_files/deep': 'deeper',
      ...Object.fromEntries(['a.png~', 'patched.bak', '.patched.swp', '._patched'].map((name) => [`art/${name}`, 'x'])),
      'a.arf': archive('after the patch'),
    });
    await open('a.arf');
    await drop(['art'], page.getByRole('grid'));
    await button('Save 3 changes…').waitFor();
    const { bytes } = await save();
    expect(box.grafs('update', 'a.arf', 'art').status).toBe(0);
    expect(bytes).toEqual(box.read('a.arf'));
    expect(arfContents(bytes).patched).toBe('after the patch');
  });

  it('keeps the changes made in the app to entries that the dropped folder leaves as they were', async () => {
    const { page, box, open, drop, entry, button, save } = await start({
      'a.arf': arfOf({ 'a.txt': 'alpha', 'b.txt': 'beta', 'c.txt': 'gamma' }),
      'other.txt': 'other',
    });
    box.grafs('extract', 'a.arf', '-o', 'out');
    box.write({ 'out/c.txt': 'edited' });
    await open('a.arf');
    await drop(['other.txt'], entry('a.txt'));
    await entry('a.txt').getByText('Replaced').waitFor();
    await entry('b.txt').click();
    await button('Remove').click();
    await drop(['out'], page.getByRole('grid'));
    await button('Save 3 changes…').waitFor();
    expect(arfContents((await save()).bytes)).toEqual({ 'a.txt': 'other', 'c.txt': 'edited' });
  });
});
