import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { decodeImage } from '../../src/assets/images/index.js';
import { RECORD_PATH } from '../../src/road/record/record.js';
import { buildZip } from '../support/builders.js';
import { bytesOf, noise, textOf } from '../support/bytes.js';
import { hasProgram } from '../support/cli.js';
import { unzipped, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfOf, pcxOf, pixelsOf, RED, zipOf } from './fixtures.js';
import { copyFromPicked, PICKED_FOLDER } from './picked-folder.js';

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

  it.skipIf(!hasProgram('unzip'))('gives large files their CRCs in a ZIP, and their hashes in its record', async () => {
    const contents = { 'a.bin': noise(9_000_001, 1), 'b.bin': noise(3_000_000, 2), 'c.txt': bytesOf('text') };
    const texts = Object.fromEntries(Object.entries(contents).map(([path, bytes]) => [path, textOf(bytes)]));
    const { box, open, button, page, downloaded } = await start({ 'a.arf': arfOf(texts) });
    await open('a.arf');
    await button('Extract…').click();
    await page.getByRole('radio', { name: /^ZIP/ }).check();
    box.write({ 'got.zip': (await downloaded(() => button('Extract').click())).bytes });
    execFileSync('unzip', ['-q', box.path('got.zip'), '-d', box.path('got')]);
    box.grafs('extract', 'a.arf', '-o', 'out');
    const recorded = (folder) =>
      JSON.parse(readFileSync(box.path(folder, RECORD_PATH), 'utf8')).extractions[0].files.map(
        ({ path, size, hash }) => [path, size, hash],
      );
    expect(recorded('got')).toEqual(recorded('out'));
    for (const [path, bytes] of Object.entries(contents)) {
      expect(readFileSync(box.path('got', path)).equals(bytes)).toBe(true);
    }
  });

  it('fills a new folder each time, and never leaves it', async () => {
    const { page, box, open, button, notice } = await start(
      { 'a.arf': arfOf({ 'x\\y.txt': 'why', '..\\up.txt': 'up' }) },
      { before: PICKED_FOLDER },
    );
    await open('a.arf');
    for (const name of ['a.arf_files', 'a.arf_files (2)']) {
      await button('Extract…').click();
      await button('Extract').click();
      await notice.getByText(`Extracted 2 entries to the folder ${name}`, { exact: true }).waitFor();
    }
    await copyFromPicked(page, box, 'out');
    expect(box.tree('out')).toEqual({
      'a.arf_files/x/y.txt': 'why',
      'a.arf_files/__/up.txt': 'up',
      'a.arf_files (2)/x/y.txt': 'why',
      'a.arf_files (2)/__/up.txt': 'up',
    });
  });

  it('says that a folder holds only a part after a cancel, and takes no drop while the job runs', async () => {
    const names = Array.from({ length: 60_000 }, (_, index) => [`${index}.txt`, 'x']);
    const { page, open, drop, button, notice, inside } = await start(
      { 'a.arf': arfOf(Object.fromEntries(names)), 'b.arf': arfOf({ 'b.txt': 'beta' }) },
      { before: PICKED_FOLDER },
    );
    await open('a.arf');
    await button('Extract…').click();
    await button('Extract').click();
    await page.getByRole('dialog', { name: 'Extracting 60,000 entries' }).getByRole('progressbar').waitFor();
    await drop(['b.arf']);
    await notice.getByText('Drop it again when this job is done.').waitFor();
    await button('Cancel').click();
    await notice.getByText('The folder a.arf_files holds only a part of the entries.').waitFor();
    await inside('a.arf');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await open('b.arf');
  });

  it('reports an error, and no success, where the browser had no room for the download', async () => {
    // A private window hands out Blobs past its limit of some gigabytes, and fails only when they are read.
    const { page, open, button, notice } = await start({ 'a.arf': arfOf({ 'a.txt': 'alpha', 'b.txt': 'beta' }) });
    await page.evaluate(() => {
      Blob.prototype.arrayBuffer = () => Promise.reject(new DOMException('', 'NotReadableError'));
    });
    await open('a.arf');
    await button('Extract…').click();
    await page.getByRole('radio', { name: /^ZIP/ }).check();
    await button('Extract').click();
    expect(await notice.textContent()).toMatch(/^Could not extract.*no room to hold a\.arf_files\.zip/);
  });

  it.skipIf(!hasProgram('unzip'))('extracts a selection of one to a ZIP whose names unzip reads', async () => {
    const name = 'größe-テ.txt';
    const { page, box, open, entry, button, downloaded } = await start({
      'a.arf': arfOf({ [textOf(Buffer.from(name))]: 'alpha', 'b.txt': 'beta' }),
    });
    await open('a.arf');
    await entry(name).click();
    await button('Extract…').click();
    await page.getByRole('radio', { name: /^ZIP/ }).check();
    box.write({ 'out.zip': (await downloaded(() => button('Extract').click())).bytes });
    execFileSync('unzip', ['out.zip', '-d', 'out'], { cwd: box.root, env: { ...process.env, LC_ALL: 'C.UTF-8' } });
    expect(box.tree('out')).toEqual({ [name]: 'alpha' });
  });

  it('extracts an entry with a wrong checksum when the reading options say so', async () => {
    const { page, open, button, notice, downloaded } = await start({
      'a.zip': buildZip([{ name: 'bad.txt', content: bytesOf('broken'), crc: 1 }]),
    });
    await open('a.zip');
    await button('Reading options').click();
    await page.getByLabel('Extract entries whose checksum is wrong').check();
    await button('Apply').click();
    await page.keyboard.press('Control+e');
    await page.getByRole('radio', { name: /^ZIP/ }).check();
    expect(unzipped((await downloaded(() => button('Extract').click())).bytes)).toEqual({ 'bad.txt': 'broken' });
    expect(await notice.textContent()).toMatch(/bad\.txt.*checksum/);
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
