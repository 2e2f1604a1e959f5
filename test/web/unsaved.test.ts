import { describe, expect, it } from 'vitest';
import { bytesOf, noise, textOf } from '../support/bytes.js';
import { eventually, keptWork, unzipped, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfContents, arfOf, TOY_SCRIPT, toyContents, toyOf, zipOf } from './fixtures.js';

const ARCHIVE = arfOf({ 'a.txt': 'alpha', 'b.txt': 'beta' });

/** What a browser does when its user has blocked all site data. */
const BLOCKED_STORAGE = `for (const name of ['localStorage', 'indexedDB']) {
  Object.defineProperty(window, name, { get() { throw new DOMException('Access is denied.', 'SecurityError'); } });
}`;

describe.skipIf(!CHROMIUM)('unsaved work, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('is saved by Ctrl+S and Enter, with the text that is still being typed', async () => {
    const { page, open, entry, button, preview, remove, focused, downloaded } = await start({ 'a.arf': ARCHIVE });
    await open('a.arf');
    await remove('b.txt');
    await entry('a.txt').click();
    await button('Edit').click();
    await preview.getByRole('textbox').fill('typed');
    await page.keyboard.press('Control+s');
    await eventually(focused).toBe('Verify and save');
    expect(arfContents((await downloaded(() => page.keyboard.press('Enter'))).bytes)).toEqual({ 'a.txt': 'typed' });
  });

  it('returns to a nested archive whose removal or replacement is taken back', async () => {
    const { open, entry, inside, button, remove, replace, review, save } = await start({
      'outer.zip': zipOf({ 'inner.arf': ARCHIVE, 'keep.txt': 'kept' }),
      'new.txt': 'new',
      'other.arf': arfOf({ 'c.txt': 'gamma' }),
    });
    await open('outer.zip');
    await entry('inner.arf').dblclick();
    await inside('inner.arf');
    await replace('a.txt', 'new.txt');
    await button('outer.zip').click();
    for (const [hide, badge] of [
      [() => remove('inner.arf'), 'Removed'],
      [() => replace('inner.arf', 'other.arf'), 'Replaced'],
    ]) {
      await entry('inner.arf').getByText('Edited inside').waitFor();
      await hide();
      expect(await review()).toEqual([`${badge} inner.arf`]);
      await button('Take back').click();
    }
    await entry('inner.arf').getByText('Edited inside').waitFor();
    const inner = bytesOf(unzipped((await save()).bytes)['inner.arf']);
    expect(arfContents(inner)).toEqual({ 'a.txt': 'new', 'b.txt': 'beta' });
  });

  it('is never replaced or undone out of sight with no word', async () => {
    const { page, open, choose, entry, inside, button, notice } = await start({
      'Game/a.arf': ARCHIVE,
      'Game/b.arf': ARCHIVE,
      'one/Readme.txt': 'first',
      'two/README.TXT': 'second',
    });
    await open('Game');
    await button('a.arf').click();
    await inside('a.arf');
    await choose(['one/Readme.txt'], () => button('Add files').click());
    await entry('Readme.txt').waitFor();
    await choose(['two/README.TXT'], () => button('Add files').click());
    await notice.getByText('README.TXT replaced Readme.txt, which you added before').waitFor();
    await button('b.arf').click();
    await inside('b.arf');
    await page.keyboard.press('Control+z');
    await notice.getByText('Undid 1 change in another archive').waitFor();
    await notice.getByText('a.arf › Readme.txt').waitFor();
  });

  it('survives a reload with its script and typed text, and is forgotten once saved', async () => {
    const { page, open, entry, button, preview, notice, replace, reload, save } = await start({
      'data.toy': toyOf({ 'a.txt': 'alpha', 'b.txt': 'beta' }),
      'toy.bms': TOY_SCRIPT,
      'new.txt': 'new',
    });
    await open('data.toy', 'toy.bms');
    await replace('a.txt', 'new.txt');
    await entry('b.txt').click();
    await button('Edit').click();
    await preview.getByRole('textbox').fill('half typed');
    await eventually(() => keptWork(page)).toEqual([{ changes: 1, typed: 1 }]);
    await reload();
    await page.getByText('2 unsaved changes').waitFor();
    await open('data.toy');
    await notice.getByText('Brought back 2 unsaved changes').waitFor();
    await entry('b.txt').click();
    expect(await preview.getByRole('textbox').inputValue()).toBe('half typed');
    await button('Done').click();
    await button('Save 2 changes…').waitFor();
    expect(toyContents((await save()).bytes)).toEqual({ 'a.txt': 'new', 'b.txt': 'half typed' });
    await eventually(() => keptWork(page)).toEqual([]);
  });

  it('is only offered to a file that was patched meanwhile', async () => {
    const { page, box, open, button, notice, replace, reload, save } = await start({
      'a.arf': ARCHIVE,
      'new.txt': 'new',
    });
    await open('a.arf');
    await replace('a.txt', 'new.txt');
    await eventually(() => keptWork(page)).toEqual([{ changes: 1, typed: 0 }]);
    await reload();
    await page.getByText('1 unsaved change').waitFor();
    box.write({ 'a.arf': arfOf({ 'a.txt': 'alpha', 'b.txt': 'patched' }) });
    await open('a.arf');
    await notice.getByText('1 unsaved change to another version of a.arf').waitFor();
    expect(await button('Save…').isDisabled()).toBe(true);
    await button('Apply them to this one').click();
    expect(arfContents((await save()).bytes)).toEqual({ 'a.txt': 'new', 'b.txt': 'patched' });
  });

  it.each(['full', 'blocked'])('can still be saved when storage is %s, and the user is told', async (state) => {
    const large = textOf(noise(300_000));
    const { page, open, button, notice, replace, save, downloaded } = await start(
      { 'a.arf': ARCHIVE, 'large.bin': bytesOf(large) },
      { before: state === 'blocked' ? BLOCKED_STORAGE : undefined },
    );
    if (state === 'full') {
      const session = await page.context().newCDPSession(page);
      await session.send('Storage.overrideQuotaForOrigin', { origin: new URL(page.url()).origin, quotaSize: 1 });
      await page.evaluate(() => {
        for (let size = 2 ** 23; size >= 1; size /= 2) {
          try {
            localStorage.setItem(String(size), 'x'.repeat(size));
          } catch {}
        }
      });
    }
    await open('a.arf');
    await replace('a.txt', 'large.bin');
    await notice.getByText('Your changes will not survive a reload').waitFor();
    expect(arfContents((await save()).bytes)['a.txt'] === large).toBe(true);
    await button('Workbench').click();
    await page.getByRole('textbox', { name: 'Script' }).fill(TOY_SCRIPT);
    await page.getByText('this script is not kept').waitFor();
    expect(textOf((await downloaded(() => page.keyboard.press('Control+s'))).bytes)).toBe(TOY_SCRIPT);
  });
});
