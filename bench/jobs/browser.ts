import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { serveApp } from '../../src/node/serve.js';
import { APP, CHROMIUM, LAUNCH } from '../../test/web/chromium.js';
import { type Contest, execute, grafs, hasProgram, type Job, type Side, treeDigest } from '../harness.js';
import { compressible, MB, makeFiles, noise } from '../inputs.js';

// The browser's time runs from the user's action to its result, in a page that has loaded. The command line's time is
// its whole process. The first load's size is a test, in test/web/open.test.ts.

/** A real profile, since a private window keeps all files in memory. */
function inBrowser(measure: (page: Page) => Promise<number>): Side {
  const run = async (): Promise<number> => {
    rmSync('profile', { recursive: true, force: true });
    const app = await serveApp(APP, 0);
    const context = await chromium.launchPersistentContext('profile', { ...LAUNCH, downloadsPath: 'downloads' });
    try {
      context.setDefaultTimeout(600_000);
      const [page] = context.pages();
      await page.addInitScript('window.showDirectoryPicker = () => navigator.storage.getDirectory()');
      await page.goto(app.url);
      await page.evaluate('navigator.serviceWorker.ready.then(() => {})');
      return await measure(page);
    } finally {
      await context.close();
      await app.close();
    }
  };
  return { label: 'browser', run };
}

/** Opens the archive, and returns the seconds from choosing it until its rows have been painted. */
async function open(page: Page): Promise<number> {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByText('Open files').click()]);
  await page.evaluate(`void (window.listed = new Promise((done) => addEventListener('change', ({ timeStamp }) => {
    const look = () => document.querySelector('.table:not(.files) [data-entry]')
      ? setTimeout(() => done(performance.now() - timeStamp))
      : requestAnimationFrame(look);
    look();
  }, true)))`);
  await chooser.setFiles(resolve('archive'));
  return (await page.evaluate<number>('window.listed')) / 1000;
}

async function extract(page: Page, destination: 'ZIP' | 'Folder'): Promise<number> {
  const listing = await open(page);
  await page.getByRole('button', { name: 'Extract…' }).click();
  await page.getByRole('radio', { name: new RegExp(`^${destination}`) }).check();
  const finished =
    destination === 'ZIP' ? page.waitForEvent('download').then((download) => download.path()) : undefined;
  const start = performance.now();
  await page.keyboard.press('Enter');
  const zip = await (finished ?? page.locator('.notice.done').waitFor());
  const seconds = listing + (performance.now() - start) / 1000;
  if (zip) execute(['unzip', '-q', zip, '-d', 'out']);
  return seconds;
}

interface Input {
  format: string;
  count: number;
  content(index: number): Uint8Array;
}

function prepare({ format, count, content }: Input, contest: Contest): Contest | string {
  if (!CHROMIUM) return 'it needs Chromium, on PATH or in CHROMIUM';
  if (!hasProgram('unzip')) return 'it needs unzip';
  if (!existsSync(join(APP, 'index.html'))) return 'the app is not built';
  makeFiles('files', count, Math.ceil(count / 1000), content);
  execute(grafs('create', 'archive', 'files', '--format', format).run as string[]);
  rmSync('files', { recursive: true });
  return contest;
}

function commandLine(...args: string[]): Side {
  return { ...grafs(...args), label: 'command line' };
}

function extraction(what: string, input: Input, destination: 'ZIP' | 'Folder'): Job {
  const contest: Contest = {
    ours: inBrowser((page) => extract(page, destination)),
    peers: [commandLine('extract', 'archive', '-o', 'out')],
    // The browser's private folder cannot be read from outside. The tests check what is written to it.
    outcome: destination === 'ZIP' ? () => treeDigest('out') : undefined,
  };
  return {
    title: `extract ${what}, to a ${destination === 'ZIP' ? 'ZIP' : 'folder'}`,
    target: 1 / 2,
    prepare: () => prepare(input, contest),
  };
}

const SMALL: Input = {
  format: 'snowy-arf',
  count: 100_000,
  content: (index) => noise(100 + ((index * 7) % 300), index),
};
const DEFLATED: Input = { format: 'zip', count: 200, content: (index) => compressible(MB, index) };
const STORED: Input = { format: 'quake-pak', count: 100, content: (index) => noise(5 * MB, index) };

export default [
  {
    title: 'list 100,000 entries',
    target: 1 / 5,
    prepare: () => prepare(SMALL, { ours: inBrowser(open), peers: [commandLine('list', 'archive')] }),
  },
  extraction('100,000 small entries', SMALL, 'ZIP'),
  extraction('200 MB of deflated entries', DEFLATED, 'ZIP'),
  extraction('500 MB stored', STORED, 'ZIP'),
  extraction('200 MB of deflated entries', DEFLATED, 'Folder'),
  extraction('2,000 small entries', { ...SMALL, count: 2000 }, 'Folder'),
] satisfies Job[];
