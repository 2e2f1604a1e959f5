import { utimesSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { decodeImage } from '../../src/assets/images/index.js';
import { bytesOf, field, le32, textOf } from '../support/bytes.js';
import { eventually, unzipped, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import {
  arfContents,
  arfOf,
  BLUE,
  pcxOf,
  pixelsOf,
  pngOf,
  RED,
  TOY_SCRIPT,
  toyContents,
  toyOf,
  zipOf,
} from './fixtures.js';

describe.skipIf(!CHROMIUM)('editing, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('replaces, adds, removes and undoes, and saves what the command line would', async () => {
    const original = arfOf({ 'a.txt': 'alpha', 'b.txt': 'beta', 'c.txt': 'gamma', 'd.txt': 'delta' });
    const { page, box, open, drop, choose, entry, button, preview, save, expectAccessible } = await start({
      'game.arf': original,
      'edit/a.txt': 'a much longer alpha than before',
      'edit/new.txt': 'new',
      'other.txt': 'other',
    });
    await open('game.arf');
    await drop(['edit/a.txt'], entry('a.txt'));
    await preview.getByText('a much longer alpha').waitFor();
    await choose(['edit/new.txt'], () => button('Add files').click());
    await entry('new.txt').getByText('Added').waitFor();
    await drop(['other.txt'], entry('d.txt'));
    await entry('d.txt').getByText('Replaced').waitFor();
    for (const name of ['b.txt', 'c.txt']) {
      await entry(name).click();
      await button('Remove').click();
    }
    await button('Undo').click();
    await button('Undo').click();
    await button('Redo').click();
    await expectAccessible();

    await button('Save 4 changes…').click();
    await button('Take back d.txt').click();
    await eventually(() => page.getByRole('dialog').locator('li strong').allTextContents()).toEqual([
      'a.txt',
      'new.txt',
      'b.txt',
    ]);
    await expectAccessible();
    await button('Keep editing').click();
    const { name, bytes } = await save();
    expect(name).toBe('game.arf');
    expect(arfContents(bytes)).toEqual({
      'a.txt': box.text('edit/a.txt'),
      'c.txt': 'gamma',
      'd.txt': 'delta',
      'new.txt': 'new',
    });
    expect(box.read('game.arf')).toEqual(original);
    expect(box.grafs('update', 'game.arf', 'edit', '--remove', 'b.txt', '-o', 'cli.arf').status).toBe(0);
    expect(bytes).toEqual(box.read('cli.arf'));
  });

  it('converts a PNG back, whether dropped on its entry or added under its converted name', async () => {
    // A PCX keeps its palette, so that must hold the new colour.
    const red = await pcxOf([...RED, ...BLUE]);
    const { open, drop, choose, entry, button, notice, save } = await start({
      'a.arf': arfOf({ 'one.pcx': red, 'two.pcx': red, 'three.pcx': red }),
      'two.png': await pngOf(BLUE),
      'photo.jpg': bytesOf('\xff\xd8\xff\xe0'),
    });
    await open('a.arf');
    await drop(['photo.jpg'], entry('three.pcx'));
    await notice.getByText('Save the picture as a PNG').waitFor();
    await drop(['two.png'], entry('one.pcx'));
    await entry('one.pcx').getByText('Replaced').waitFor();
    await choose(['two.png'], () => button('Add files').click());
    await entry('two.pcx').getByText('Replaced').waitFor();
    const saved = arfContents((await save()).bytes);
    expect(Object.keys(saved)).toEqual(['one.pcx', 'two.pcx', 'three.pcx']);
    expect(saved['three.pcx']).toBe(textOf(red));
    for (const name of ['one.pcx', 'two.pcx']) {
      expect(saved[name][0]).toBe('\x0a');
      expect([...(await decodeImage(bytesOf(saved[name]), name)).data]).toEqual([...pixelsOf(BLUE)]);
    }
  });

  it('packs an edit back through nested archives, by keyboard alone', async () => {
    const { page, choose, inside, downloaded, entry } = await start({
      'outer.zip': zipOf({ 'inner.arf': arfOf({ 'a.txt': 'alpha', 'b.txt': 'beta' }), 'keep.txt': 'kept' }),
      'new.txt': 'new',
    });
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const activate = async (name) => {
      await page.getByRole('button', { name }).waitFor();
      const focused = () =>
        page.evaluate(() => document.activeElement.matches('button') && document.activeElement.textContent);
      for (let tabs = 0; tabs < 50 && (await focused()) !== name; tabs++) await press('Tab');
      await press('Enter');
    };
    await choose(['outer.zip'], () => activate('Open files'));
    await inside('outer.zip');
    await press('ArrowDown', 'Enter');
    await inside('inner.arf');
    await press('ArrowDown', 'Delete', 'ArrowDown', 'Delete', 'Control+z');
    await choose(['new.txt'], () => activate('Replace…'));
    await entry('b.txt').getByText('Replaced').waitFor();
    await press('Control+s');
    const outer = unzipped((await downloaded(() => activate('Verify and save'))).bytes);
    expect(outer['keep.txt']).toBe('kept');
    expect(arfContents(bytesOf(outer['inner.arf']))).toEqual({ 'b.txt': 'new' });
  });

  it('saves both files of an archive with a separate directory', async () => {
    const { drop, inside, button, entry, save } = await start({
      'gta.dir': bytesOf(le32(0), le32(1), field('a.dff', 24), le32(1), le32(1), field('b.dff', 24)),
      'gta.img': bytesOf('A'.repeat(2048), 'B'.repeat(2048)),
      'big.dff': 'C'.repeat(4096),
    });
    await button('Open files').waitFor();
    await drop(['gta.dir', 'gta.img']);
    await inside('gta.img');
    await drop(['big.dff'], entry('a.dff'));
    const files = unzipped((await save()).bytes);
    const directory = Buffer.from(files['gta.dir'], 'latin1');
    const content = (row) =>
      files['gta.img'].substr(directory.readUInt32LE(row) * 2048, directory.readUInt32LE(row + 4) * 2048);
    expect([content(0), content(32)]).toEqual(['C'.repeat(4096), 'B'.repeat(2048)]);
  });

  it('repacks through a script', async () => {
    const { open, drop, entry, save } = await start({
      'data.toy': toyOf({ 'a.txt': 'alpha', 'b.txt': 'beta' }),
      'toy.bms': TOY_SCRIPT,
      'new.txt': 'a longer alpha',
    });
    await open('data.toy', 'toy.bms');
    await drop(['new.txt'], entry('a.txt'));
    expect(toyContents((await save()).bytes)).toEqual({ 'a.txt': 'a longer alpha', 'b.txt': 'beta' });
  });

  it('refuses to save after another program changed the archive', async () => {
    const { page, box, open, entry, button, notice } = await start({
      'a.arf': arfOf({ 'a.txt': 'alpha', 'b.txt': 'beta' }),
    });
    const downloads = [];
    page.on('download', (download) => downloads.push(download));
    await open('a.arf');
    await entry('a.txt').click();
    await button('Remove').click();
    await button('Save 1 change…').waitFor();
    box.write({ 'a.arf': arfOf({ 'a.txt': 'alph', 'b.txt': 'betas' }) });
    utimesSync(box.path('a.arf'), new Date(), new Date(Date.now() + 60_000));
    await button(/^Save 1/).click();
    await button('Verify and save').click();
    await notice.getByText('a.arf: it was changed, moved or deleted after you opened it').waitFor();
    expect(downloads).toEqual([]);
  });

  it('warns before unsaved changes are lost, and not once they are saved', async () => {
    const { page, open, drop, entry, button, save } = await start({
      'a.arf': arfOf({ 'a.txt': 'alpha', 'b.txt': 'beta' }),
      'b.arf': arfOf({ 'c.txt': 'gamma' }),
    });
    await open('a.arf');
    await entry('a.txt').click();
    await button('Remove').click();
    await button('Save 1 change…').waitFor();
    const warning = page.waitForEvent('dialog');
    await page.close({ runBeforeUnload: true });
    expect((await warning).type()).toBe('beforeunload');
    await (await warning).dismiss();
    await drop(['b.arf']);
    await page.getByRole('dialog', { name: 'Discard 1 unsaved change?' }).waitFor();
    await button('Keep editing').click();
    expect(arfContents((await save()).bytes)).toEqual({ 'b.txt': 'beta' });
    await open('b.arf');
  });
});
