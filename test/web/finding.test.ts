import { describe, expect, it } from 'vitest';
import { RECORD_PATH } from '../../src/road/record/record.js';
import { mo } from '../assets/text/fixtures.js';
import { eventually, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfContents, arfOf, BLUE, pcxOf, RED, zipOf } from './fixtures.js';

describe.skipIf(!CHROMIUM)('searching, comparing, renaming and creating, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('finds lines in loose files, nested archives and string tables, and goes to them', async () => {
    const { page, open, button, preview, expectAccessible } = await start({
      'Game/readme.txt': 'A Dragon\n',
      'Game/a.zip': zipOf({
        'inner.arf': arfOf({ 'long.txt': `${'filler\n'.repeat(200)}the dragon sleeps\n` }),
        'de.mo': mo([
          ['boss', 'red dragon'],
          ['pet', 'cat'],
        ]),
      }),
    });
    const results = page.getByRole('listbox', { name: 'Matches' }).getByRole('option');
    await open('Game');
    await page.keyboard.press('Control+Shift+f');
    await page.getByLabel('Text to find').fill('dragon');
    await page.keyboard.press('Enter');
    await page.getByText('3 lines in 3 files').waitFor();
    await expectAccessible();
    await results.filter({ hasText: 'a.zip › inner.arf › long.txt:201the dragon sleeps' }).dblclick();
    expect(await preview.locator('mark').textContent()).toBe('the dragon sleeps\n');
    expect((await preview.locator('mark').boundingBox()).y).toBeLessThan(720);
    await button('Search inside').click();
    await results.filter({ hasText: 'de.mo' }).dblclick();
    await eventually(() => preview.locator('.key').allTextContents()).toEqual(['boss']);
    await button('Search inside').click();
    await page.getByLabel('Match case').check();
    await page.getByLabel('Regular expression').check();
    await page.getByLabel('Text to find').fill('D.+n$');
    await page.keyboard.press('Enter');
    await eventually(() => results.allTextContents()).toEqual(['readme.txt:1A Dragon']);
  });

  it('compares two versions, with text and pictures side by side', async () => {
    const { page, open, choose, menu, pixel, expectAccessible } = await start({
      'new.arf': arfOf({ 'a.txt': 'one\nTWO\n', 'b.pcx': await pcxOf(BLUE), added: 'x', same: 'y' }),
      'old.arf': arfOf({ 'a.txt': 'one\ntwo\n', 'b.pcx': await pcxOf(RED), gone: 'z', same: 'y' }),
    });
    const results = page.getByRole('listbox', { name: 'Differences' }).getByRole('option');
    await open('new.arf');
    await choose(['old.arf'], () => menu('Compare with files…'));
    await eventually(async () => (await results.allTextContents()).sort()).toEqual([
      'a.txtDiffers',
      'addedOnly here',
      'b.pcxDiffers',
      'goneOnly there',
    ]);
    await results.filter({ hasText: 'a.txt' }).click();
    await eventually(() => page.locator('del, ins').allTextContents()).toEqual(['two', 'TWO']);
    await expectAccessible();
    await results.filter({ hasText: 'b.pcx' }).click();
    await eventually(() => Promise.all([0, 1].map((side) => pixel(page.locator('canvas').nth(side))))).toEqual([
      RED,
      BLUE,
    ]);
  });

  it('renames an entry and a folder, also after a replacement, and refuses a name in use', async () => {
    const { page, open, entry, notice, replace, save } = await start({
      'a.arf': arfOf({ 'a.txt': 'alpha', 'old/b.txt': 'beta', 'old/c.txt': 'gamma' }),
      'new.txt': 'new',
    });
    const rename = async (path) => {
      await page.keyboard.press('F2');
      await page.getByLabel('New path').fill(path);
      await page.keyboard.press('Enter');
    };
    await open('a.arf');
    await replace('a.txt', 'new.txt');
    await entry('a.txt').click();
    await rename('old/b.txt');
    await notice.getByText('Could not rename a.txt').waitFor();
    await rename('z.txt');
    await entry('a.txt').getByText('z.txt').waitFor();
    await page.getByRole('treeitem', { name: /^old/ }).click();
    await rename('moved');
    await page.getByRole('treeitem', { name: /^moved/ }).waitFor();
    expect(arfContents((await save()).bytes)).toEqual({
      'z.txt': 'new',
      'moved/b.txt': 'beta',
      'moved/c.txt': 'gamma',
    });
  });

  it('creates the archive that the command line would', async () => {
    const { page, box, menu, choose, button, downloaded, expectAccessible } = await start({
      'mod/a.txt': 'alpha',
      'mod/deep/b.txt': 'beta',
      'mod/a.txt~': 'clutter',
    });
    await menu('Create an archive…');
    await choose(['mod'], () => button('Choose a folder').click());
    await page.getByLabel('Format').selectOption('snowy-arf');
    await expectAccessible();
    const { name, bytes } = await downloaded(() => button('Create').click());
    expect([name, arfContents(bytes)]).toEqual(['mod.arf', { 'a.txt': 'alpha', 'deep/b.txt': 'beta' }]);
    box.grafs('create', 'cli.arf', 'mod', '--format', 'snowy-arf');
    expect(bytes).toEqual(box.read('cli.arf'));
  });

  it('creates no other variant than the files came from, unless it is asked to', async () => {
    const { page, box, menu, choose, button } = await start({ 'in/a.txt': 'alpha' });
    box.grafs('create', 'old.pak', 'in', '--format', 'quake-pak');
    box.grafs('extract', 'old.pak', '-o', 'mod');
    box.write({ [`mod/${RECORD_PATH}`]: box.text(`mod/${RECORD_PATH}`).replace('"quake"', '"rare"') });
    const refusal = 'is of the variant "rare", which cannot be created';
    expect(box.grafs('create', 'new.pak', 'mod', '--format', 'quake-pak').err).toContain(refusal);
    await menu('Create an archive…');
    await choose(['mod'], () => button('Choose a folder').click());
    await page.getByLabel('Format').selectOption('quake-pak');
    await button('Create').click();
    await page.getByText(refusal).waitFor();
  });
});
