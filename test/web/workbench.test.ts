import { describe, expect, it } from 'vitest';
import { bytesOf, noise, textOf } from '../support/bytes.js';
import { eventually, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { TOY_SCRIPT, toyOf } from './fixtures.js';

describe.skipIf(!CHROMIUM)('the script workbench, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  async function workbench(more = {}) {
    const data = bytesOf(toyOf({ 'a.txt': 'alpha', 'b.txt': 'beta' }), noise(1_000_000));
    return study(await start({ 'data.toy': data, ...more }));
  }

  async function study(app) {
    const { page, choose, button, focused } = app;
    await choose(['data.toy'], () => button('Open files').click());
    await button('Open the workbench').click();
    await eventually(focused).toBe('Script');
    const list = (name) => () => page.getByRole('region', { name }).locator('.result .name').allTextContents();
    return {
      ...app,
      type: (text) => page.getByRole('textbox', { name: 'Script' }).fill(text),
      script: () =>
        page.locator('.cm-content').evaluate((editor) =>
          [...editor.querySelectorAll('.cm-line')]
            .map((line) =>
              [...line.childNodes]
                .filter((node) => !node.matches?.('.remark'))
                .map((node) => node.textContent)
                .join(''),
            )
            .join('\n'),
        ),
      entries: list('Entries'),
      values: list('Values'),
      byte: (offset) => page.locator(`.hex-bytes [data-offset="${offset}"]`),
    };
  }

  it('lists entries as the script is typed, and links lines with their bytes both ways', async () => {
    const { page, type, entries, values, byte, button, paths, downloaded, expectAccessible } = await workbench();
    await type(TOY_SCRIPT);
    await eventually(entries).toEqual(['a.txt', 'b.txt']);
    const colour = (offset) => byte(offset).evaluate((cell) => getComputedStyle(cell).backgroundColor);
    const [name, offset, size, secondName] = await Promise.all([8, 16, 20, 24].map(colour));
    expect(new Set([name, offset, size, await colour(60)]).size).toBe(4);
    expect(secondName).toBe(name);

    await page.locator('.cm-line', { hasText: 'get SIZE' }).click();
    await eventually(values).toEqual(['5', '4']);
    const marked = await page
      .locator('.hex-bytes .marked')
      .evaluateAll((cells) => cells.map((cell) => Number(cell.dataset.offset)));
    expect(marked).toEqual([20, 21, 22, 23, 36, 37, 38, 39]);
    await byte(25).click();
    await eventually(() => page.locator('.cm-activeLine').textContent()).toMatch(/^getdstring NAME/);
    expect(
      await page.getByRole('listbox', { name: 'Values' }).getByRole('option', { selected: true }).textContent(),
    ).toContain('b.txt');
    await expectAccessible();

    expect(textOf((await downloaded(() => button('Download the script').click())).bytes)).toBe(TOY_SCRIPT);
    await button('Browse with it').click();
    await eventually(paths).toEqual(['a.txt', 'b.txt']);
  });

  it('loses no draft to another script, another tab or another screen, and offers each on the start page', async () => {
    const first = await workbench({ 'other.toy': toyOf({ 'c.txt': 'gamma' }), 'toy.bms': TOY_SCRIPT });
    const { page, type, script, button, open, reload, newTab, downloaded } = first;
    await type('# mine');
    const second = await study(await newTab());
    await eventually(second.script).toBe('# mine');
    await second.type('# the other tab');
    await eventually(() => page.evaluate(() => Object.values(localStorage).join())).toContain('the other tab');
    await page.bringToFront();
    await button('Browse').click();
    await button('Workbench').click();
    await page.getByRole('textbox', { name: 'Script' }).press('Control+z');
    await eventually(script).toMatch(/^# Say what/);
    await page.keyboard.press('Control+y');
    await eventually(script).toBe('# mine');

    await open('other.toy', 'toy.bms');
    await button('Workbench').click();
    await page.getByRole('textbox', { name: 'Script' }).press('#');
    await reload();
    const texts = [];
    for (const index of [0, 1, 2]) {
      await page.getByRole('button', { name: 'Use it' }).nth(index).click();
      await first.drop(['other.toy']);
      await page.locator('.browser').waitFor();
      await button('Workbench').click();
      texts.push(textOf((await downloaded(() => page.keyboard.press('Control+s'))).bytes));
      await button('grafs').click();
    }
    expect(texts.sort()).toEqual(['# mine', '# the other tab', `#${TOY_SCRIPT}`].sort());
  });

  it('reads with the changed script from then on, also after a save through it', async () => {
    const { page, open, entry, button, paths, replace, save } = await start({
      'data.toy': toyOf({ 'a.txt': 'alpha' }),
      'toy.bms': TOY_SCRIPT,
      'new.txt': 'new',
    });
    await open('data.toy', 'toy.bms');
    await replace('a.txt', 'new.txt');
    await save();
    await button('Workbench').click();
    await page.getByRole('textbox', { name: 'Script' }).fill(TOY_SCRIPT.replace('log NAME', 'log "changed"'));
    await button('Browse with it').click();
    await eventually(paths).toEqual(['changed']);
    await page.keyboard.press('Backspace');
    await entry('data.toy').waitFor();
    await page.keyboard.press('Enter');
    await eventually(paths).toEqual(['changed']);
  });

  it('keeps the Latin-1 bytes of a script that is edited', async () => {
    const { page, open, entry, button, downloaded } = await start({
      'a.dat': bytesOf(Uint8Array.from(bytesOf('alpha'), (byte) => byte ^ 0xe9)),
      'a.bms': bytesOf('encryption xor "\xe9"\nlog "a.txt" 0 5\n'),
    });
    await open('a.dat', 'a.bms');
    await button('Workbench').click();
    await page.getByRole('textbox', { name: 'Script' }).press('Enter');
    await button('Browse with it').click();
    await entry('a.txt').click();
    expect(textOf((await downloaded(() => button('Download').click())).bytes)).toBe('alpha');
  });

  it('tells how a run ended, and keeps the last good one while a word is half typed', async () => {
    const { page, type, entries, byte } = await workbench();
    await type(TOY_SCRIPT);
    await eventually(entries).toEqual(['a.txt', 'b.txt']);
    await type(`ge\n${TOY_SCRIPT}`);
    await page.getByText('Problem on line 1').waitFor();
    expect([await entries(), await byte(8).getAttribute('class')]).toEqual([
      ['a.txt', 'b.txt'],
      expect.stringContaining('read'),
    ]);
    await type('log "near" 0 4\nlog "far" 5000000 10\n');
    await page.getByText('1 entry lies outside the file').waitFor();
    await type('print "Error: version 9 is not supported"\ncleanexit\n');
    await page.getByText('Stopped with a message, and no entries').waitFor();
    expect(await page.getByRole('log').textContent()).toBe('Error: version 9 is not supported');
    await type('for i = 0 < 250000\nlog i i 1\nnext i\n');
    await page.getByText('Only the first 200,000 entries are shown').waitFor();
    expect(await page.locator('.failing, .remark.problem').count()).toBe(0);
  });

  it('shows errors on their line, and outlives an endless loop', async () => {
    const { page, type, entries, expectAccessible } = await workbench();
    const problem = page.locator('.remark.problem');
    const lineAbove = () => problem.evaluate((element) => element.previousElementSibling.textContent);
    await type(TOY_SCRIPT.replace('get SIZE long', 'gte SIZE long'));
    await page.getByText('Problem on line 6').waitFor();
    await eventually(lineAbove).toMatch(/^gte SIZE/);
    await expectAccessible();
    await type('for\nmath X + 1\nnext\n');
    await page.getByText(/Problem on line [123]/).waitFor();
    await type(TOY_SCRIPT);
    await page.getByText('Ran to the end').waitFor();
    await type(TOY_SCRIPT.replace('TOY1', 'NOPE'));
    await page.getByText('Problem on line 1').waitFor();
    await eventually(lineAbove).toMatch(/^idstring/);
    await type(TOY_SCRIPT);
    await eventually(entries).toEqual(['a.txt', 'b.txt']);
    expect(await problem.count()).toBe(0);
  });
});
