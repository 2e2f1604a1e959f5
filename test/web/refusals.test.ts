import { utimesSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { exampleArchive } from '../../examples/example-archives.js';
import { decodeImage, encodePng } from '../../src/assets/images/index.js';
import { encodeAsset, openArchive } from '../../src/index.js';
import { psnr, scene } from '../assets/images/fixtures.js';
import { BANKS } from '../assets/sound/fixtures.js';
import { bytesOf, field, le32 } from '../support/bytes.js';
import { useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfContents, arfOf, pngOf, RED } from './fixtures.js';

describe.skipIf(!CHROMIUM)('edits that must be converted or refused, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('never stores another kind of file as a card', async () => {
    const picture = scene(288, 232);
    const png = await encodePng(picture);
    const { open, drop, choose, entry, button, notice, replace, save } = await start({
      'cards.cat': await exampleArchive('cards.cat'),
      'card.bmp': await encodeAsset(png, 'card.bmp'),
      'card.dds': await encodeAsset(png, 'card.dds'),
      'empty.wvl': '',
      '0019.png': png,
    });
    await open('cards.cat');
    await drop(['empty.wvl'], entry('0003.wvl'));
    await notice.getByText('an empty file cannot be converted').waitFor();
    await replace('0001.wvl', 'card.bmp');
    await replace('0002.wvl', 'card.dds');
    await choose(['0019.png'], () => button('Add files').click());
    await notice.getByText('the game would never read "0019.png"').waitFor();
    const saved = await openArchive((await save()).bytes, { name: 'cards.cat' });
    expect(saved.entries).toHaveLength(18);
    for (const name of ['0001.wvl', '0002.wvl']) {
      const bytes = await saved.read(name);
      expect(bytes.subarray(0, 8)).toEqual(bytesOf(le32(0x100), le32(0x9c)));
      expect(psnr((await decodeImage(bytes, name)).data, picture.data)).toBeGreaterThan(25);
    }
  });

  it('adds a PNG as itself after its namesake was removed', async () => {
    const png = await pngOf(RED);
    const { open, choose, button, entry, remove, save } = await start({
      'a.arf': arfOf({ 'title.dds': await encodeAsset(png, 'title.dds'), 'a.txt': 'alpha' }),
      'title.png': png,
    });
    await open('a.arf');
    await remove('title.dds');
    await choose(['title.png'], () => button('Add files').click());
    await entry('title.png').getByText('Added').waitFor();
    expect(Object.keys(arfContents((await save()).bytes))).toEqual(['a.txt', 'title.png']);
  });

  it('refuses at once what the format cannot hold, and offers only what it can do', async () => {
    const { page, open, drop, choose, list, entry, button, notice } = await start({
      'a.grp': bytesOf('KenSilverman', le32(1), field('A.TXT', 12), le32(5), 'alpha'),
      'a-name-that-is-too-long.txt': 'x',
      ...BANKS['fmod-fsb5'],
    });
    await open('a.grp');
    await choose(['a-name-that-is-too-long.txt'], () => button('Add files').click());
    await notice.getByText('Could not add the files').waitFor();
    expect(await notice.textContent()).toMatch(/12/);
    await entry('A.TXT').click();
    await page.keyboard.press('F2');
    await page.getByLabel('New path').fill('ANOTHER-LONG-NAME.TXT');
    await page.keyboard.press('Enter');
    await notice.getByText('Could not rename A.TXT').waitFor();
    expect(await button('Save…').isDisabled()).toBe(true);

    await open('a.fsb');
    expect([await button('Add files').count(), await button('Remove').count()]).toEqual([0, 0]);
    await drop(['a-name-that-is-too-long.txt'], list);
    await notice.getByText('Could not add the files').waitFor();
    expect(await button('Save…').isDisabled()).toBe(true);
  });

  it('says in plain words that a file changed on disk, and takes no further edit', async () => {
    const { box, open, entry, button, preview, notice } = await start({
      'a.arf': arfOf({ 'a.txt': 'alpha', filler: 'x'.repeat(3_000_000), 'b.txt': 'beta', end: 'x'.repeat(3_000_000) }),
    });
    await open('a.arf');
    box.write({ 'a.arf': arfOf({ 'a.txt': 'patched' }) });
    utimesSync(box.path('a.arf'), new Date(), new Date(Date.now() + 60_000));
    await entry('b.txt').click();
    await preview.getByText(/was changed, moved or deleted after you opened it/).waitFor();
    await button('Remove').click();
    await notice.getByText('a.arf: it was changed, moved or deleted after you opened it').waitFor();
    expect(await button('Save…').isDisabled()).toBe(true);
  });
});
