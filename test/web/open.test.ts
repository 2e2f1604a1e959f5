import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { serveApp } from '../../src/node/serve.js';
import { buildZip } from '../support/builders.js';
import { bytesOf, field, le32, noise } from '../support/bytes.js';
import { hasShared, samples } from '../support/samples.js';
import { eventually, useApp } from './app.js';
import { APP, CHROMIUM } from './chromium.js';
import { arfOf, TOY_SCRIPT, toyOf, zipOf } from './fixtures.js';

describe.skipIf(!CHROMIUM)('opening and browsing, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('loads under 200 kB gzipped, and then works with the server gone', async () => {
    const server = await serveApp(APP, 0);
    const { page, button, entry, expectAccessible, open } = await start(
      { 'a.zip': zipOf({ 'a.txt': 'alpha' }) },
      { url: server.url, serviceWorkers: 'allow' },
    );
    await open('a.zip');
    const fetched = () => performance.getEntriesByType('resource').map(({ name }) => name);
    const urls = [
      ...(await page.evaluate(fetched)),
      ...(await page.workers()[0].evaluate(fetched)),
      page.workers()[0].url(),
    ];
    const files = new Set(['index.html', ...urls.map((url) => url.replace(server.url, ''))]);
    const bytes = [...files].reduce((sum, file) => sum + gzipSync(readFileSync(join(APP, file))).length, 0);
    expect(files.size).toBeGreaterThan(3);
    expect(bytes).toBeLessThan(200_000);

    await eventually(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe('activated');
    await server.close();
    await page.reload();
    await button(/Card art/).waitFor();
    await expectAccessible();
    await button(/Card art/).click();
    await entry('0001.wvl').locator('img').waitFor();
    await eventually(() =>
      entry('0001.wvl')
        .locator('img')
        .evaluate((image) => image.naturalWidth),
    ).toBe(288);
    await expectAccessible();
  });

  it('opens a game folder, moves between its archives and steps into nested ones', async () => {
    const { page, button, entry, paths, open, inside, preview, expectAccessible } = await start({
      'Game/readme.txt': 'hello',
      'Game/data/main.arf': arfOf({ 'text/a.txt': 'alpha', 'text/deep/b.txt': 'beta', 'c.bin': 'c' }),
      'Game/data/maps.pak': zipOf({ 'inner.zip': zipOf({ 'secret.txt': 'found' }) }),
    });
    await open('Game');
    await eventually(paths).toEqual(['data/main.arf', 'data/maps.pak', 'readme.txt']);
    expect(await entry('data/main.arf').textContent()).toContain('Snowy ARF');
    await entry('data/main.arf').dblclick();
    await inside('main.arf');
    await page.getByRole('treeitem', { name: /^text/ }).click();
    await eventually(paths).toEqual(['text/a.txt', 'text/deep/b.txt']);
    await page.keyboard.press('ArrowDown');
    await eventually(paths).toEqual(['text/deep/b.txt']);
    await expectAccessible();

    await button('maps.pak').click();
    await entry('inner.zip').click();
    await button('Open').click();
    await entry('secret.txt').click();
    await preview.getByText('found').waitFor();
    await page.keyboard.press('Backspace');
    await inside('maps.pak');
  });

  it('shows a folder of many files at once, and then the archives among them', async () => {
    const loose = Array.from({ length: 250 }, (_, at) => [`Game/loose/${at}.${at % 2 ? 'txt' : 'dat'}`, 'text']);
    const { open, button, paths } = await start({
      ...Object.fromEntries(loose),
      'Game/z.dat': arfOf({ 'a.txt': 'alpha' }),
    });
    await open('Game');
    await button('z.dat').click();
    await eventually(paths).toEqual(['a.txt']);
  });

  it('opens an unknown file with the script that comes with it, or after it', async () => {
    const { drop, open, inside, paths, notice, choose, button } = await start({
      'data.toy': toyOf({ 'a.txt': 'alpha', 'b.txt': 'beta' }),
      'other.toy': toyOf({ 'c.txt': 'gamma' }),
      'toy.bms': `\ufeff${TOY_SCRIPT.replaceAll('\n', '\r\n')}`,
    });
    await choose(['other.toy'], () => button('Open files').click());
    await notice.getByText('Not an archive of any known format').waitFor();
    await drop(['toy.bms']);
    await inside('other.toy');
    await eventually(paths).toEqual(['c.txt']);
    await open('data.toy', 'toy.bms');
    await eventually(paths).toEqual(['a.txt', 'b.txt']);
  });

  it('cancels a script that never ends, and goes on working', async () => {
    const { page, drop, button, open, paths, expectAccessible } = await start({
      'data.toy': noise(20_000_000),
      'loop.bms': 'for\nmath X + 1\nnext\n',
      'a.arf': arfOf({ 'a.txt': 'alpha' }),
    });
    await button('Open files').waitFor();
    await drop(['data.toy', 'loop.bms']);
    await page.getByRole('dialog').getByText('working').waitFor();
    await expectAccessible();
    await button('Cancel').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await open('a.arf');
    await eventually(paths).toEqual(['a.txt']);
  });

  it('says in words what is wrong with a cut-off archive', async () => {
    const { drop, notice, button, expectAccessible } = await start({
      'cut.zip': zipOf({ 'a.txt': noise(500) }).subarray(0, 300),
    });
    await button('Open files').waitFor();
    await drop(['cut.zip']);
    await notice.getByText('Could not open cut.zip').waitFor();
    expect(await notice.textContent()).toMatch(/cut off|damaged/);
    await expectAccessible();
  });

  it('opens an archive past 4 GB in place, and shows its last bytes', async () => {
    const sizes = [2 ** 31 - 1, 2 ** 31 - 1, 2 ** 20];
    const table = bytesOf(
      'KenSilverman',
      le32(3),
      sizes.map((size, index) => [field(`PART${index}.DAT`, 12), le32(size)]),
    );
    const { page, box, open, entry, preview } = await start({ 'huge.grp': table });
    truncateSync(box.path('huge.grp'), table.length + sizes[0] + sizes[1] + sizes[2]);
    await open('huge.grp');
    await entry('PART1.DAT').click();
    await page.getByRole('listbox', { name: 'Bytes' }).press('End');
    await preview.getByText('Offset 0x7FFFFFFE').waitFor();
    const last = preview.locator('.hex-bytes .cursor');
    await eventually(() => last.textContent()).toBe('00');
    const [cell, frame] = [await last.boundingBox(), await preview.locator('.hex').boundingBox()];
    expect(cell.y).toBeGreaterThan(frame.y);
    expect(cell.y + cell.height).toBeLessThanOrEqual(frame.y + frame.height + 1);
  });

  it('filters, sorts and scrolls 200,000 entries with a screenful in the page', async () => {
    const count = 200_000;
    const rows = Buffer.alloc(count * 16);
    for (let index = 0; index < count; index++) rows.write(`F${index}.${index % 2 ? 'ART' : 'VOC'}`, index * 16);
    rows.writeUInt32LE(5, 1234 * 16 + 12);
    const { page, open, paths, button, entry } = await start({
      'many.grp': bytesOf('KenSilverman', le32(count), rows, 'hello'),
    });
    const first = async () => (await paths()).slice(0, 3);
    await open('many.grp');
    await page.keyboard.press('End');
    await entry('F199999.ART').waitFor();
    expect((await paths()).length).toBeLessThan(60);
    await page.keyboard.press('Home');
    await page.keyboard.type('/f1999 *.voc');
    await page.getByText('55 of 200,000 entries').waitFor();
    await button('Name').click();
    await button('Name').click();
    await eventually(first).toEqual(['F199998.VOC', 'F199996.VOC', 'F199994.VOC']);
    await page.getByLabel('Filter').fill('');
    await button('Size').click();
    await button('Size').click();
    await eventually(async () => (await paths())[0]).toBe('F1234.VOC');
  });

  it.skipIf(!hasShared)('asks for the key of a real encrypted archive', async () => {
    const [{ location, expected }] = samples('unreal-pak/pack_v11_compress_encrypt_encryptindex');
    const { page, choose, button, paths } = await start({ 'a.pak': readFileSync(location) });
    await choose(['a.pak'], () => button('Open files').click());
    await button('Enter a key').click();
    await page.getByRole('textbox', { name: /^Key/ }).fill(expected.fixtureAesKeyBase64);
    await button('Apply').click();
    await eventually(async () => (await paths()).sort()).toEqual(Object.keys(expected.files).sort());
  });

  it('reads names in another encoding', async () => {
    const { page, open, button, paths, expectAccessible } = await start({
      'a.zip': buildZip([{ name: '\x83\x65\x83\x58\x83\x67.txt', content: bytesOf('x') }]),
    });
    await open('a.zip');
    await button('Reading options').click();
    await page.getByLabel('Encoding of names').selectOption('shift_jis');
    await expectAccessible();
    await button('Apply').click();
    await eventually(paths).toEqual(['テスト.txt']);
  });
});
