import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { eventually, useApp } from './app.js';
import { APP, CHROMIUM } from './chromium.js';
import { arfOf } from './fixtures.js';

const TYPES = { '': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

/** The built app as a later build would be: the page and its workbench have other names, and the old ones are gone. */
function rebuilt(path) {
  const renamed = (text) => text.replace(/\b(index|Workbench)-(?=[\w-]{8}\.js)/g, '$1-next');
  const older = path.replace('-next', '-');
  if (renamed(older) !== path) throw new Error('no such file');
  const bytes = readFileSync(join(APP, older || 'index.html'));
  if (!['', '.js'].includes(extname(path))) return bytes;
  return renamed(bytes.toString())
    .replace('"version":"', '"version":"next')
    .replace('<title>grafs', '<title>grafs next');
}

async function host() {
  const site = { url: '', state: 'first', hangUp: () => server.closeAllConnections() };
  const server = createServer(({ url }, response) => {
    const path = url.slice(1);
    if (site.state === 'hanging') return;
    if (site.state === 'failing') return void response.writeHead(503).end('Service Unavailable');
    try {
      const body = site.state === 'first' ? readFileSync(join(APP, path || 'index.html')) : rebuilt(path);
      response.writeHead(200, { 'content-type': TYPES[extname(path)] ?? 'application/octet-stream' }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    site.hangUp();
    server.close();
  });
  site.url = `http://127.0.0.1:${server.address().port}/`;
  return site;
}

describe.skipIf(!CHROMIUM)('the service worker, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();
  const versions = (page) =>
    page.evaluate(async () => (await caches.keys()).map((name) => name.includes('next')).sort());

  it('serves the app while the server fails or hangs, and updates without breaking an open tab', async () => {
    const site = await host();
    const older = await start({ 'a.arf': arfOf({ 'a.txt': 'alpha' }) }, { url: site.url, serviceWorkers: 'allow' });
    await eventually(() => older.page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe('activated');
    for (const state of ['failing', 'hanging']) {
      site.state = state;
      await older.page.reload();
      await older.page.locator('.welcome').waitFor();
    }

    site.state = 'rebuilt';
    site.hangUp();
    const newer = await older.newTab();
    expect(await newer.page.title()).toBe('grafs next');
    await eventually(() =>
      newer.page.evaluate(async () => {
        const registration = await navigator.serviceWorker.getRegistration();
        if (!registration.installing && !registration.waiting) await registration.update().catch(() => {});
        return registration.waiting?.state;
      }),
    ).toBe('installed');
    await older.open('a.arf');
    await older.button('Workbench').click();
    await older.page.getByRole('textbox', { name: 'Script' }).waitFor();
    expect(await versions(older.page)).toEqual([false, true]);

    await Promise.all([older.page.close(), newer.page.close()]);
    site.state = 'failing';
    await eventually(async () => {
      const { page } = await older.newTab();
      const seen = [await page.title(), await versions(page)];
      await page.close();
      return seen;
    }).toEqual(['grafs next', [true]]);
  });
});
