import { readFileSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { contentsOf } from '../safety/support.js';
import { CHROMIUM, launchChromium } from '../web/chromium.js';
import { binary, ENTRIES, gameFiles, lines, modding } from './support.js';

const NAME = '</title><img src=x onerror="window.hacked=1">@MOD@ $&';
const DESCRIPTION = '</script><script>window.hacked=1</script>\nüber @NAME@';
const EDITS = { 'cfg/game.cfg': lines({ 2: 'mod' }), 'art/a.bin': binary(7) };

/** No program can answer the browser's folder dialog. This stands in for it with handles on a folder of the test's. */
async function offerFolder(page, root) {
  const at = (path) => `${root}${path}`;
  const calls = {
    stat: (path) =>
      stat(at(path)).then(
        (found) => ({ isFile: found.isFile(), time: found.mtimeMs }),
        () => null,
      ),
    read: (path) => readFile(at(path), 'base64'),
    write: (path, base64) =>
      writeFile(at(`${path}.crswap`), base64, 'base64').then(() => rename(at(`${path}.crswap`), at(path))),
    list: async (path) =>
      (await readdir(at(path), { withFileTypes: true })).map((child) => ({
        name: child.name,
        kind: child.isFile() ? 'file' : 'directory',
      })),
    mkdir: (path) => mkdir(at(path)),
    remove: (path) => rm(at(path), { recursive: true, force: true }),
  };
  await page.exposeFunction('disk', (call, ...args) => calls[call](...args));
  await page.addInitScript(() => {
    const file = (path) => ({
      async getFile() {
        const bytes = Uint8Array.from(atob(await disk('read', path)), (each) => each.charCodeAt(0));
        return new File([bytes], path, { lastModified: (await disk('stat', path)).time });
      },
      async createWritable() {
        const parts = [];
        const close = async () =>
          disk('write', path, btoa(String.fromCharCode(...new Uint8Array(await new Blob(parts).arrayBuffer()))));
        return { write: async (part) => parts.push(part), close, abort: async () => {} };
      },
    });
    const child = async (path, isFile, create) => {
      const found = await disk('stat', path);
      if (!found && create) await (isFile ? disk('write', path, '') : disk('mkdir', path));
      else if (found?.isFile !== isFile) throw new DOMException(path, found ? 'TypeMismatchError' : 'NotFoundError');
      return isFile ? file(path) : folder(path);
    };
    const folder = (path) => ({
      name: 'game',
      getFileHandle: (name, options) => child(`${path}/${name}`, true, options?.create),
      getDirectoryHandle: (name, options) => child(`${path}/${name}`, false, options?.create),
      removeEntry: (name) => disk('remove', `${path}/${name}`),
      async *values() {
        yield* await disk('list', path);
      },
    });
    window.showDirectoryPicker = async () => folder('');
  });
}

describe.skipIf(!CHROMIUM)('the installer page', () => {
  let browser: Awaited<ReturnType<typeof launchChromium>>;
  beforeAll(async () => {
    browser = await launchChromium();
  }, 60_000);
  afterAll(() => browser?.close());

  async function installer(loose = {}) {
    const box = modding();
    await box.make('m', gameFiles(EDITS, loose), {
      installer: box.path('m.html'),
      name: NAME,
      description: DESCRIPTION,
    });
    const page = await browser.newPage();
    const troubles = [];
    page.on('pageerror', (error) => troubles.push(error.message));
    page.on(
      'request',
      (request) => /^(file:.*m\.html$|blob:|http:..127)/.test(request.url()) || troubles.push(request.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(troubles).toEqual([]);
    });
    const outcome = () => page.locator('#status.done, #status.failed').innerText();
    return { ...box, page, outcome, visit: () => page.goto(pathToFileURL(box.path('m.html')).href) };
  }

  test("from disk, shows the mod's text as text, and installs into a folder so that the command line can uninstall", async () => {
    const box = await installer({ 'bin/plugin.so': 'code' });
    const { page } = box;
    await offerFolder(page, box.game);
    await box.visit();
    expect([await page.textContent('h1'), await page.textContent('#description')]).toEqual([NAME, DESCRIPTION]);
    await page.click('#install');
    await page.getByRole('button', { name: 'Cancel' }).click();
    expect([await box.outcome(), box.snapshot()]).toEqual([
      expect.stringMatching(/program or library: bin\/plugin\.so/),
      box.snapshot('original'),
    ]);
    await page.click('#install');
    await page.getByRole('button', { name: 'I trust it' }).click();
    expect([await box.outcome(), await box.entries()]).toEqual(['Installed.', { ...ENTRIES, ...EDITS }]);
    await box.uninstall(NAME);
    expect([box.snapshot(), await page.evaluate(() => window.hacked)]).toEqual([box.snapshot('original'), undefined]);
  });

  test('from disk, in a browser that cannot write to folders, takes the archive and gives back the patched one', async () => {
    const box = await installer();
    const { page } = box;
    await page.addInitScript(() => delete window.showDirectoryPicker);
    await box.visit();
    await page.getByText('data/main.arf').waitFor();
    expect(await page.isVisible('#install')).toBe(false);
    await page.setInputFiles('#files', box.path('game/readme.txt'));
    expect(await box.outcome()).toMatch(/another game/);
    box.patch(gameFiles({ 'cfg/game.cfg': lines({ 9: 'patch' }) }));
    await page.setInputFiles('#files', box.path('game/data/main.arf'));
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save data/main.arf').click()]);
    await download.saveAs(box.path(download.suggestedFilename()));
    expect(await contentsOf(box.path('main.arf'))).toEqual({
      ...ENTRIES,
      ...EDITS,
      'cfg/game.cfg': lines({ 2: 'mod', 9: 'patch' }),
    });
  });

  // A page from disk has no private file system, which is the one source of real handles that needs no dialog.
  test("installs and uninstalls through the browser's own folder handles", async () => {
    const box = await installer({ 'new/file.txt': 'new' });
    const { page } = box;
    const server = createServer((_, response) => response.end(readFileSync(box.path('m.html')))).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await new Promise((resolve) => server.once('listening', resolve));
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await page.evaluate(async (files) => {
      const root = await navigator.storage.getDirectory();
      window.showDirectoryPicker = async () => root;
      for (const [path, text] of Object.entries(files)) {
        const [name, folder] = path.split('/').reverse();
        const parent = folder ? await root.getDirectoryHandle(folder, { create: true }) : root;
        const stream = await (await parent.getFileHandle(name, { create: true })).createWritable();
        await stream.write(Uint8Array.from(text, (each) => each.charCodeAt(0)));
        await stream.close();
      }
    }, box.tree('game'));
    const tree = () =>
      page.evaluate(async () => {
        const files = {};
        const visit = async (folder, prefix) => {
          for await (const [name, child] of folder) {
            if (child.kind === 'directory') await visit(child, `${prefix}${name}/`);
            else
              files[prefix + name] = String.fromCharCode(
                ...new Uint8Array(await (await child.getFile()).arrayBuffer()),
              );
          }
          return files;
        };
        return visit(await navigator.storage.getDirectory(), '');
      });
    await page.click('#install');
    expect(await box.outcome()).toBe('Installed.');
    await box.install('m');
    expect(await tree()).toEqual(box.tree('game'));
    await page.click('#uninstall');
    expect([await box.outcome(), await tree()]).toEqual(['Uninstalled.', box.tree('original')]);
  });
});
