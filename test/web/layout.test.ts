import { describe, expect, it } from 'vitest';
import { eventually, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfOf } from './fixtures.js';

const LONG = `folder/${'a-very-long-name-'.repeat(6)}.txt`;

describe.skipIf(!CHROMIUM)('layout and focus, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('fits every screen into 360 pixels, with the names in sight', async () => {
    const { page, open, entry, button, menu, remove } = await start(
      { 'a-long-name-for-an-archive.arf': arfOf({ [LONG]: 'alpha', 'b.txt': 'beta' }) },
      { viewport: { width: 360, height: 640 } },
    );
    const outside = () =>
      page
        .locator('button:visible, input:visible, select:visible, dialog')
        .evaluateAll((all) =>
          all.filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.outerHTML),
        );
    expect(await outside()).toEqual([]);
    await open('a-long-name-for-an-archive.arf');
    await remove('b.txt');
    await entry(LONG).click();
    expect((await entry(LONG).locator('.name').boundingBox()).width).toBeGreaterThan(150);
    expect(await entry(LONG).locator('.path').getAttribute('title')).toBe(LONG);
    for (const [show, shown] of [
      [() => button('Search inside').click(), '.finder'],
      [() => button('Workbench').click(), '.cm-content'],
      [() => button('Browse').click(), 'pre.text'],
      [() => button('Extract…').click(), 'dialog'],
      [() => button(/^Save 1/).click(), 'dialog'],
      [() => menu('Reading options'), 'dialog'],
      [() => menu('Create an archive…'), 'dialog'],
    ]) {
      await show();
      await page.locator(shown).waitFor();
      expect(await outside()).toEqual([]);
      await page.keyboard.press('Escape');
    }
  });

  it('resizes panes by pointer and by keyboard, and remembers them', async () => {
    const { page, open, preview, reload } = await start({ 'a.arf': arfOf({ 'a.txt': 'alpha' }) });
    const splitter = page.getByRole('separator', { name: 'Size of the preview' });
    const width = async () => Math.round((await preview.boundingBox()).width / 10) * 10;
    await open('a.arf');
    await splitter.hover();
    await page.mouse.down();
    await page.mouse.move(640, 300);
    await page.mouse.up();
    await eventually(width).toBe(640);
    await splitter.press('ArrowLeft');
    await eventually(width).toBe(690);
    await reload();
    await open('a.arf');
    await eventually(width).toBe(690);
  });

  it('starts a sorted list at its top, and rounds sizes up to the next unit', async () => {
    const contents = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`f${at}`, 'x'.repeat(at || 999_950)]));
    const { page, open, entry, button, paths } = await start({ 'a.arf': arfOf(contents) });
    await open('a.arf');
    expect(await entry('f0').locator('.size').textContent()).toBe('1.0 MB');
    await page.keyboard.press('End');
    await entry('f199').waitFor();
    await button('Size').click();
    await eventually(async () => (await paths())[0]).toBe('f1');
  });

  it('never lets the focus fall to the page, and shows the hex cursor clearly in both themes', async () => {
    const { page, open, entry, button, choose, focused, preview } = await start({
      'a.arf': arfOf({ 'a.bin': '\0\x01\x02\0\x03' }),
      'new.bin': '\0\x04\x05\0\x06',
    });
    await open('a.arf');
    await page.getByLabel('Filter').fill('nothing like it');
    await button('Show everything').press('Enter');
    await eventually(focused).toBe('Entries');
    await entry('a.bin').click();
    await choose(['new.bin'], () => button('Replace…').press('Enter'));
    await entry('a.bin').getByText('Replaced').waitFor();
    await eventually(focused).toBe('Replace…');

    await preview.locator('.hex-bytes').getByText('04').click();
    for (const theme of ['dark', 'light']) {
      const [text, fill] = await preview.locator('.hex-bytes .cursor').evaluate((cell, theme) => {
        document.documentElement.dataset.theme = theme;
        const { color, backgroundColor } = getComputedStyle(cell);
        return [color, backgroundColor];
      }, theme);
      const [darker, lighter] = [text, fill].map(luminance).sort();
      expect((lighter + 0.05) / (darker + 0.05)).toBeGreaterThan(4.5);
    }
  });
});

/** Of a CSS `rgb()` colour, as WCAG defines it. */
function luminance(colour) {
  const [red, green, blue] = colour.match(/[\d.]+/g).map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
