import { pathToFileURL } from 'node:url';
import { crc32 } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { serialized, textAsset } from '../assets/unity/fixtures.js';
import { buildBundle } from '../formats/engines/unity.js';
import { bytesOf, le32 } from '../support/bytes.js';
import { eventually, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfContents, arfOf } from './fixtures.js';
import { copyFromPicked, copyToPicked, PICKED_FOLDER } from './picked-folder.js';

const CONTENTS = { 'a.txt': 'alpha', 'b.txt': 'beta' };
const ORIGINAL = arfOf(CONTENTS);

describe.skipIf(!CHROMIUM)('a game’s folder, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  async function game() {
    const files = { 'Game/data/main.arf': ORIGINAL, 'Game/readme.txt': 'hello', 'new.txt': 'new' };
    const app = await start(files, { before: PICKED_FOLDER });
    const { page, box, button } = app;
    await copyToPicked(page, box, 'Game');
    return {
      ...app,
      news: page.locator('dialog .banner'),
      async saveIntoGame() {
        await button(/^Save \d/).click();
        await button('Save into the game…').click();
      },
      async written() {
        await copyFromPicked(page, box, 'Game');
        return arfContents(box.read('Game/data/main.arf'));
      },
    };
  }

  it('saves into the game twice, and the command line restores the original', async () => {
    const { box, open, button, replace, remove, notice, saveIntoGame, written, paths } = await game();
    await open('Game');
    await button('main.arf').click();
    await replace('a.txt', 'new.txt');
    await saveIntoGame();
    await notice.getByText('Backup: data/main.arf.bak').waitFor();
    await remove('b.txt');
    await saveIntoGame();
    await notice.getByText('Verified and saved 1 file in Game').waitFor();
    expect(await paths()).toEqual(['a.txt']);
    expect(await written()).toEqual({ 'a.txt': 'new' });
    expect(box.list('Game')).toEqual(['data/main.arf', 'data/main.arf.bak', 'readme.txt']);
    expect(box.grafs('restore', 'Game/data/main.arf').status).toBe(0);
    expect(box.read('Game/data/main.arf')).toEqual(ORIGINAL);
  });

  it('finds a lone archive below the picked folder, keeps the command line’s backup, and restores that', async () => {
    const { page, box, drop, inside, menu, button, replace, notice, news, saveIntoGame, written } = await game();
    expect(box.grafs('update', 'Game/data/main.arf', '--remove', 'b.txt').status).toBe(0);
    await copyToPicked(page, box, 'Game');
    await drop(['Game/data/main.arf']);
    await inside('main.arf');
    await replace('a.txt', 'new.txt');
    await saveIntoGame();
    await notice.getByText('Verified and saved').waitFor();
    expect(await written()).toEqual({ 'a.txt': 'new' });
    expect(box.read('Game/data/main.arf.bak')).toEqual(ORIGINAL);
    await menu('Mods and backups…');
    await button('Restore').click();
    await news.getByText('Restored data/main.arf').waitFor();
    expect(await written()).toEqual(CONTENTS);
  });

  it('updates Unity’s catalogue above a bundle that was opened alone', async () => {
    const [older, newer] = ['first', 'the second'].map((text) => serialized([textAsset('story', text)]));
    const bundle = buildBundle([{ name: 'CAB-1', content: older }]);
    const { page, box, drop, inside, replace, notice, saveIntoGame, written } = await game();
    box.write({
      'Game/aa/Windows/a.bundle': bundle,
      'Game/aa/catalog.bin': bytesOf([0x0de38942, 2, 0, 0, 8, 12, crc32(older), bundle.length, 0].map(le32)),
      'CAB-1': newer,
    });
    await copyToPicked(page, box, 'Game');
    await drop(['Game/aa/Windows/a.bundle']);
    await inside('a.bundle');
    await replace('CAB-1', 'CAB-1');
    await saveIntoGame();
    await notice.getByText('Backup: aa/catalog.bin.bak').waitFor();
    await inside('a.bundle');
    await written();
    const sums = new Uint32Array(box.read('Game/aa/catalog.bin').buffer).slice(6, 8);
    expect([...sums]).toEqual([crc32(newer), box.read('Game/aa/Windows/a.bundle').length]);
  });

  it('writes nothing into a folder that holds another version, and keeps the changes', async () => {
    const { page, box, open, button, replace, notice, saveIntoGame, written, review } = await game();
    await open('Game');
    await button('main.arf').click();
    await replace('a.txt', 'new.txt');
    box.write({ 'Other/data/main.arf': arfOf({ 'a.txt': 'patched' }) });
    await copyToPicked(page, box, 'Other');
    await saveIntoGame();
    await notice.getByText('it does not hold main.arf as you opened it').waitFor();
    expect(await review()).toEqual(['Replaced a.txt']);
    expect(await written()).toEqual({ 'a.txt': 'patched' });
    expect(box.list('Game')).toEqual(['data/main.arf']);
  });

  it('leaves the game whole when the disk fills up during the save', async () => {
    const { page, box, open, button, replace, notice, saveIntoGame, written } = await game();
    box.write({ 'large.txt': 'x'.repeat(3_000_000) });
    await open('Game');
    await button('main.arf').click();
    const session = await page.context().newCDPSession(page);
    await session.send('Storage.overrideQuotaForOrigin', { origin: new URL(page.url()).origin, quotaSize: 1_000_000 });
    await replace('a.txt', 'large.txt');
    await saveIntoGame();
    await notice.getByText('Could not save into the game').waitFor();
    expect(await notice.textContent()).toMatch(/disk is full|no space/i);
    expect(await written()).toEqual(CONTENTS);
    expect(box.list('Game')).toEqual(['data/main.arf', 'readme.txt']);
  });

  it('makes a mod and its installer page, and shares its installed mods with the command line', async () => {
    const app = await game();
    const { page, box, open, drop, menu, button, replace, downloaded, news, written, expectAccessible } = app;
    const make = async (form) => {
      await button(/^Save \d/).click();
      await button('Make a mod…').click();
      await page.getByLabel('Name', { exact: true }).fill('Newer');
      await page.getByRole('radio', { name: form }).check();
      const { name, bytes } = await downloaded(() => button('Make it').click());
      box.write({ [name]: bytes });
    };
    const installed = () => JSON.parse(box.grafs('mod', 'list', 'Game', '--json').out).map(({ name }) => name);
    await open('Game');
    await button('main.arf').click();
    await replace('a.txt', 'new.txt');
    await make(/^Mod file/);
    await make(/^Installer page/);

    await drop(['Newer.grafsmod']);
    await button('Install it into a game…').click();
    await news.getByText('Installed Newer: 1 file changed').waitFor();
    await button('Uninstall').waitFor();
    await expectAccessible();
    expect([await written(), installed()]).toEqual([{ ...CONTENTS, 'a.txt': 'new' }, ['Newer']]);
    expect(box.grafs('mod', 'uninstall', 'Newer', 'Game').status).toBe(0);
    expect(box.read('Game/data/main.arf')).toEqual(ORIGINAL);
    await button('Close').click();

    expect(box.grafs('mod', 'install', 'Newer.grafsmod', 'Game').status).toBe(0);
    await copyToPicked(page, box, 'Game');
    await menu('Mods and backups…');
    await button('Uninstall').click();
    await page.getByText('No mod is installed here.').waitFor();
    expect([await written(), installed()]).toEqual([CONTENTS, []]);

    const player = await page.context().browser().newPage();
    await player.goto(pathToFileURL(box.path('Newer.html')).href);
    await eventually(() => player.textContent('h1')).toBe('Newer');
    await player.close();
  });
});
