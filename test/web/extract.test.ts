import { describe, expect, it } from 'vitest';
import { decodeImage } from '../../src/assets/images/index.js';
import { buildZip } from '../support/builders.js';
import { bytesOf, noise, textOf } from '../support/bytes.js';
import { unzipped, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfOf, pcxOf, pixelsOf, zipOf } from './fixtures.js';

const RED = [200, 10, 20, 255];

/** A test cannot answer the folder picker, so it gives the browser's private folder, which works the same way. */
const PRIVATE_FOLDER = 'window.showDirectoryPicker = () => navigator.storage.getDirectory()';
const READ_PRIVATE_FOLDER = `(async function read(folder, prefix) {
  const files = {};
  for await (const [name, child] of await folder) {
    if (child.kind === 'file') files[prefix + name] = await (await child.getFile()).text();
    else if (name !== '.grafs') Object.assign(files, await read(child, prefix + name + '/'));
  }
  return files;
})(navigator.storage.getDirectory(), '')`;

describe.skipIf(!CHROMIUM)('extracting, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('downloads one entry, a selection or everything, raw or converted', async () => {
    const pcx = textOf(await pcxOf(RED));
    const large = textOf(noise(3_000_000));
    const contents = {
      'a.txt': 'alpha',
      'gfx/red.pcx': pcx,
      'gfx/twin.pcx': pcx,
      'gfx/twin.png': 'taken',
      large,
      empty: '',
    };
    const { page, open, entry, button, downloaded, expectAccessible } = await start({ 'a.zip': zipOf(contents) });
    const extract = async (...choices) => {
      await button('Extract…').click();
      for (const choice of choices) await page.getByRole('radio', { name: new RegExp(`^${choice}`) }).check();
      return downloaded(() => button('Extract').click());
    };
    await open('a.zip');
    await entry('gfx/red.pcx').click();
    expect(await downloaded(() => button('Download').click())).toEqual({ name: 'red.pcx', bytes: bytesOf(pcx) });
    const png = await downloaded(() => button('As PNG').click());
    expect(png.name).toBe('red.png');
    expect([...(await decodeImage(png.bytes, png.name)).data]).toEqual([...pixelsOf(RED)]);

    await entry('a.txt').click({ modifiers: ['ControlOrMeta'] });
    expect(unzipped((await extract('ZIP')).bytes)).toEqual({ 'a.txt': 'alpha', 'gfx/red.pcx': pcx });
    const all = await extract('Everything', 'ZIP');
    expect(all.name).toBe('a.zip_files.zip');
    expect(unzipped(all.bytes)).toEqual(contents);
    const converted = unzipped((await extract('Everything', 'Converted', 'ZIP')).bytes);
    expect(Object.keys(converted).sort()).toEqual([
      'a.txt',
      'empty',
      'gfx/red.png',
      'gfx/twin.pcx.png',
      'gfx/twin.png',
      'large',
    ]);
    expect(converted['gfx/red.png']).toBe(textOf(png.bytes));
    await button('Extract…').click();
    await expectAccessible();
  });

  it('fills a new folder each time, and never leaves it', async () => {
    const { page, open, button, notice } = await start(
      { 'a.arf': arfOf({ 'x\\y.txt': 'why', '..\\up.txt': 'up' }) },
      { before: PRIVATE_FOLDER },
    );
    await open('a.arf');
    for (const name of ['a.arf_files', 'a.arf_files (2)']) {
      await button('Extract…').click();
      await button('Extract').click();
      await notice.getByText(`Extracted 2 entries to the folder ${name}`, { exact: true }).waitFor();
    }
    expect(await page.evaluate(READ_PRIVATE_FOLDER)).toEqual({
      'a.arf_files/x/y.txt': 'why',
      'a.arf_files/__/up.txt': 'up',
      'a.arf_files (2)/x/y.txt': 'why',
      'a.arf_files (2)/__/up.txt': 'up',
    });
  });

  it('gives a ZIP where folders cannot be written, and names a damaged entry', async () => {
    const files = [
      { name: 'bad.txt', content: bytesOf('broken'), crc: 1 },
      { name: 'good.txt', content: bytesOf('fine') },
    ];
    const { open, button, notice, downloaded } = await start(
      { 'a.zip': buildZip(files) },
      { before: 'window.showDirectoryPicker = undefined' },
    );
    await open('a.zip');
    await button('Extract…').click();
    expect(unzipped((await downloaded(() => button('Extract').click())).bytes)).toEqual({ 'good.txt': 'fine' });
    expect(await notice.textContent()).toMatch(/bad\.txt: .*checksum/);
  });
});
