import { launch } from 'puppeteer-core';
import { describe, expect, it, onTestFinished } from 'vitest';
import { decodeImage } from '../../src/assets/images/index.js';
import { serveApp } from '../../src/node/serve.js';
import { bytesOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { eventually, keptWork, PATIENCE_MS, unzipped } from './app.js';
import { APP, onPath } from './chromium.js';
import { arfContents, arfOf, BLUE, pcxOf, pixelsOf, pngOf, RED, TOY_SCRIPT, toyOf, zipOf } from './fixtures.js';

const FIREFOX = process.env.FIREFOX ?? onPath(['firefox-esr', 'firefox']);

describe.skipIf(!FIREFOX)('the main paths, in Firefox', { timeout: 240_000 }, () => {
  async function start(files) {
    const box = sandbox({ ...files, 'downloads/.keep': '' });
    const server = await serveApp(APP, 0);
    const browser = await launch({
      browser: 'firefox',
      executablePath: FIREFOX,
      timeout: 120_000,
      extraPrefsFirefox: {
        'browser.download.alwaysOpenPanel': false,
        'browser.download.folderList': 2,
        'browser.download.dir': box.path('downloads'),
      },
    });
    const faults = [];
    onTestFinished(async () => {
      await Promise.all([browser.close(), server.close()]);
      expect(faults).toEqual([]);
    }, 60_000);
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => dialog.accept().catch(() => {}));
    // The picker's own window cannot be driven, so its input is filled instead.
    await page.evaluateOnNewDocument(() => {
      addEventListener('click', (event) => event.target.type === 'file' && event.preventDefault(), true);
    });
    await page.setViewport({ width: 1280, height: 720 });
    await page.goto(server.url);

    /** Waits for an element that no dialog covers. A click comes in the same step, before one can appear. */
    const find = (selector, text = '', clicks = false) =>
      page
        .waitForFunction(
          (selector, text, clicks) => {
            const found = [...(document.querySelector('dialog[open]') ?? document).querySelectorAll(selector)].findLast(
              (each) => !each.disabled && (each.ariaLabel ?? each.textContent).trim().startsWith(text),
            );
            if (clicks) found?.closest('button, .scroller').focus();
            if (clicks) found?.click();
            return found;
          },
          { polling: 50 },
          selector,
          text,
          clicks,
        )
        .catch(async (cause) => {
          throw new Error(`no ${selector} "${text}" in: ${await page.evaluate('document.body.innerText')}`, { cause });
        });
    const press = (name) => find('button', name, true);
    const select = (path) => find(`.entries [data-entry="${path}"]`, '', true);
    const choose = async (button, ...names) => {
      await press(button);
      await (await find('body > input[type=file]')).uploadFile(...names.map((name) => box.path(name)));
    };
    const downloaded = async (name) => {
      // Firefox makes an empty file first, and moves the whole one over it.
      await eventually(() => box.list('downloads').includes(name) && box.read(`downloads/${name}`).length > 0).toBe(
        true,
      );
      return box.read(`downloads/${name}`);
    };
    return { page, find, press, select, choose, downloaded };
  }

  it('opens, previews, edits, reloads, saves, extracts, searches and runs a script', async () => {
    const inner = arfOf({ 'a.pcx': await pcxOf([...RED, ...BLUE]), 'b.txt': 'beta\r\n' });
    const { page, find, press, select, choose, downloaded } = await start({
      'a.zip': zipOf({ 'inner.arf': inner, 'keep.txt': 'kept' }),
      'blue.png': await pngOf(BLUE),
      'data.toy': toyOf({ 'c.txt': 'gamma' }),
      'toy.bms': TOY_SCRIPT,
    });
    const pixel = async () =>
      (await find('.stage canvas')).evaluate((canvas) => [...canvas.getContext('2d').getImageData(0, 0, 1, 1).data]);
    await choose('Open files', 'a.zip');
    await select('inner.arf');
    await find('.preview button', 'Open', true);
    await select('a.pcx');
    await eventually(pixel).toEqual(RED);
    await choose('Replace…', 'blue.png');
    await eventually(pixel).toEqual(BLUE);
    await select('b.txt');
    await press('Edit');
    await find('textarea:focus');
    await page.keyboard.type('typed\n');
    await press('Done');
    await find('button', 'Save 2 changes');
    await find('pre.text');

    await eventually(() => keptWork(page)).toEqual([{ changes: 2, typed: 0 }]);
    await page.reload();
    await choose('Open it again', 'a.zip');
    await press('Save 2 changes');
    await press('Verify and save');
    const saved = arfContents(bytesOf(unzipped(await downloaded('a.zip'))['inner.arf']));
    expect(saved['b.txt']).toBe('typed\r\nbeta\r\n');
    expect((await decodeImage(bytesOf(saved['a.pcx']), 'a.pcx')).data).toEqual(pixelsOf(BLUE));

    await press('Extract…');
    await find('dialog [type=submit]', '', true);
    expect(unzipped(await downloaded('inner.arf_files.zip'))).toEqual(saved);

    await press('Search inside');
    await find('.finder input:focus');
    await page.keyboard.type('BETA\n');
    await find('.result', 'inner.arf › b.txt:1beta');

    await choose('Open files', 'data.toy', 'toy.bms');
    await select('c.txt');
    await press('Workbench');
    await find('.result', 'c.txt');
  });
});
