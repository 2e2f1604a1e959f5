import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { unzipSync } from 'fflate';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { type ServedApp, serveApp } from '../../src/node/serve.js';
import { textOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { APP, launchChromium } from './chromium.js';

export const PATIENCE_MS = Number(process.env.GRAFS_TEST_PATIENCE_MS ?? 45_000);
const AXE = createRequire(import.meta.url).resolve('axe-core/axe.min.js');

/** Waits until `read` gives what is expected of it. */
export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS });

/** A ZIP's files as text, by a reader that is not ours. An extraction's record is left out. */
export const unzipped = (bytes) =>
  Object.fromEntries(
    Object.entries(unzipSync(bytes, { filter: ({ name }) => !name.startsWith('.grafs/') })).map(([name, content]) => [
      name,
      textOf(content),
    ]),
  );

/** For each tab's work in the browser's database, how many changes and unfinished texts it has. */
export const keptWork = (page) =>
  page.evaluate(async () => {
    const result = (request) => new Promise((done) => request.addEventListener('success', () => done(request.result)));
    const database = await result(indexedDB.open('keyval-store'));
    const all = await result(database.transaction('keyval').objectStore('keyval').getAll());
    database.close();
    return all.map(({ ledger, typed }) => ({ changes: ledger.size, typed: typed.size }));
  });

/** Starts a server and a browser for a suite. The result opens the app in a fresh profile, beside a folder of files. */
export function useApp() {
  let browser: Browser;
  let server: ServedApp;
  beforeAll(async () => {
    [browser, server] = await Promise.all([launchChromium(), serveApp(APP, 0)]);
  }, 120_000);
  afterAll(() => Promise.all([browser?.close(), server?.close()]), 60_000);

  return async (files = {}, { url = server.url, before = undefined, ...options } = {}) => {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 720 },
      serviceWorkers: 'block',
      reducedMotion: 'reduce',
      ...options,
    });
    const faults = [];
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    }, 60_000);
    context.setDefaultTimeout(PATIENCE_MS);
    context.on('request', (request) => {
      if (!request.url().startsWith(url) && !/^(blob|data):/.test(request.url())) faults.push(request.url());
      if (request.method() !== 'GET') faults.push(`${request.method()} ${request.url()}`);
    });
    context.on('weberror', (error) => faults.push(error.error().message));
    if (before) await context.addInitScript(before);
    const box = sandbox(files);
    const newTab = async () => {
      const page = await context.newPage();
      await page.goto(url);
      await page.locator('.welcome').waitFor();
      return driver(page, box);
    };
    return { ...(await newTab()), newTab };
  };
}

function driver(page, box) {
  const button = (name) => page.getByRole('button', { name, exact: typeof name === 'string' }).last();
  const entry = (path) => page.locator(`.entries [data-entry=${JSON.stringify(path)}]`);
  const paths = () => page.locator('.entries [data-entry]').evaluateAll((all) => all.map((one) => one.dataset.entry));

  /** Drags real files or folders from the disk onto an element. */
  async function drop(names, target = page.locator('header')) {
    await target.waitFor();
    const { x, y, width, height } = await target.boundingBox();
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files: names.map((name) => box.path(name)), dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
      await session.send('Input.dispatchDragEvent', { type, x: x + width / 2, y: y + height / 2, data });
    }
  }

  /** Drops files, and waits until the archive `name` is on show. */
  async function open(name, ...others) {
    await drop([name, ...others]);
    await inside(name);
  }

  const inside = (name) => page.locator('.trail [aria-current]').getByText(name, { exact: true }).waitFor();

  async function choose(names, action) {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), action()]);
    await chooser.setFiles(names.map((name) => box.path(name)));
  }

  async function downloaded(action) {
    const [download] = await Promise.all([page.waitForEvent('download'), action()]);
    return { name: download.suggestedFilename(), bytes: new Uint8Array(readFileSync(await download.path())) };
  }

  async function save() {
    await button(/^Save \d/).click();
    return downloaded(() => button('Verify and save').click());
  }

  /** Selects an entry, and removes it. */
  async function remove(path) {
    await entry(path).click();
    await button('Remove').click();
    await entry(path).getByText('Removed').waitFor();
  }

  /** Drops a file on an entry, and waits until that has its content. */
  async function replace(path, name) {
    await drop([name], entry(path));
    await entry(path).getByText('Replaced').waitFor();
  }

  /** The pending changes as the review lists them. */
  async function review() {
    await button(/^Save \d/).click();
    await button('Keep editing').waitFor();
    const lines = await page
      .locator('dialog li')
      .evaluateAll((all) =>
        all.map((line) => `${line.querySelector('.badge').textContent} ${line.querySelector('strong').textContent}`),
      );
    await button('Keep editing').click();
    return lines.sort();
  }

  /** Reloads the page, though it warns of unsaved work. */
  async function reload() {
    page.once('dialog', (dialog) => dialog.accept());
    await page.reload();
    await page.locator('.welcome').waitFor();
  }

  /** Runs axe on what is on show, in both themes. */
  async function expectAccessible() {
    if (!(await page.evaluate('"axe" in window'))) await page.evaluate(readFileSync(AXE, 'utf8'));
    for (const theme of ['dark', 'light']) {
      const violations = await page.evaluate(async (theme) => {
        document.documentElement.dataset.theme = theme;
        const { violations } = await axe.run({ resultTypes: ['violations'], preload: false });
        return violations
          .filter(({ impact }) => impact === 'serious' || impact === 'critical')
          .map(({ id, nodes }) => `${theme} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
      }, theme);
      expect(violations).toEqual([]);
    }
  }

  async function menu(name) {
    await button('More').click();
    await page.getByRole('menuitem', { name }).click();
  }

  /** What has the focus: its label, or else its text. */
  const focused = () =>
    page.evaluate(() => {
      const element = document.activeElement;
      return element === document.body ? 'nothing' : (element.ariaLabel ?? (element.name || element.textContent));
    });

  const notice = page.locator('.notice');
  const preview = page.getByRole('region', { name: 'Preview' });
  return {
    page,
    box,
    button,
    entry,
    paths,
    notice,
    preview,
    drop,
    open,
    inside,
    choose,
    downloaded,
    save,
    remove,
    replace,
    review,
    reload,
    list: page.locator('.entries'),
    pixel: (canvas = preview.locator('canvas')) =>
      canvas.evaluate((element) => [...element.getContext('2d').getImageData(0, 0, 1, 1).data]),
    menu,
    focused,
    expectAccessible,
  };
}
