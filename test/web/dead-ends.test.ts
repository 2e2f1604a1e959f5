import { describe, expect, it } from 'vitest';
import { makeModel, makeModelTexture } from '../../examples/make-model.js';
import { buildPak, parsePak } from '../formats/engines/pak.js';
import { buildPck, parsePck } from '../formats/engines/pck.js';
import { buildVpk } from '../formats/engines/vpk.js';
import { buildCgf, buildZip, filesFrom } from '../support/builders.js';
import { bytesOf, field, le32, noise, textOf } from '../support/bytes.js';
import { eventually, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfOf, imgOf, zipOf } from './fixtures.js';

const FILES = filesFrom({ 'a.txt': 'alpha', 'b.txt': 'beta' });
const KEY = Buffer.from(noise(32));

describe.skipIf(!CHROMIUM)('archives that need something more, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  async function enterKey({ page, button, focused }, key) {
    await button('Enter a key').click();
    await eventually(focused).toBe('key');
    await page.getByRole('textbox', { name: /^Key/ }).fill(key);
    await page.keyboard.press('Enter');
  }

  it('asks for a VPK’s missing part, and joins it wherever it is dropped', async () => {
    const { page, open, drop, entry, preview, button } = await start(buildVpk(FILES, { parts: 1 }));
    await open('test_dir.vpk');
    await page.getByText('This archive has its data in test_000.vpk').waitFor();
    await entry('a.txt').getByText('Part missing').waitFor();
    await drop(['test_000.vpk'], entry('b.txt'));
    await entry('a.txt').getByText('Part missing').waitFor({ state: 'detached' });
    await entry('a.txt').click();
    await preview.getByText('alpha').waitFor();
    expect(await button('Save…').isDisabled()).toBe(true);
  });

  it.each([
    ['gta.img', 'gta.dir'],
    ['gta.dir', 'gta.img'],
  ])('asks %s for %s, and opens both as one archive', async (first, second) => {
    const { dir, img } = imgOf({ 'a.txt': 'alpha', 'b.txt': 'beta' });
    const { page, drop, inside, entry, button, remove } = await start({ 'gta.dir': dir, 'gta.img': img });
    await drop([first]);
    await page.getByText(new RegExp(`(needs|data in) ${second}`)).waitFor();
    await drop([second]);
    await inside('gta.img');
    await remove('a.txt');
    await button('Files').click();
    await entry('gta.dir').dblclick();
    await inside('gta.img');
    await entry('a.txt').getByText('Removed').waitFor();
  });

  it('reads a nested pair that was replaced with its new directory', async () => {
    const [older, newer] = [imgOf({ 'old.txt': 'old' }), imgOf({ 'x.txt': 'ex', 'y.txt': 'why' })];
    const { open, entry, inside, paths, replace } = await start({
      'a.zip': zipOf({ 'gta.dir': older.dir, 'gta.img': older.img }),
      'gta.dir': newer.dir,
      'gta.img': newer.img,
    });
    await open('a.zip');
    await replace('gta.img', 'gta.img');
    await replace('gta.dir', 'gta.dir');
    await entry('gta.img').dblclick();
    await inside('gta.img');
    await eventually(paths).toEqual(['x.txt', 'y.txt']);
  });

  it('says at the top that a file is incomplete, and how to get a whole one', async () => {
    const { page, open, drop, notice } = await start({
      'cut.grp': bytesOf('KenSilverman', le32(2), field('A.TXT', 12), le32(5), field('B.TXT', 12), le32(99), 'alphabe'),
      'cut.wad': bytesOf('PWAD', le32(9), le32(5000), noise(300)),
    });
    await open('cut.grp');
    await page.getByText(/^1 entry runs past the end\. The file is incomplete.*Copy it again/).waitFor();
    await drop(['cut.wad']);
    await notice.getByText(/The file is incomplete.*Copy it again/).waitFor();
  });

  it('marks encrypted entries as locked, tells of a wrong key, and saves an edit encrypted', async () => {
    const app = await start({
      'a.pck': buildPck(FILES, { key: KEY, plainDirectory: true }),
      'new.txt': 'a secret edit',
    });
    const { page, open, entry, preview, replace, save } = app;
    await open('a.pck');
    await entry('a.txt').getByText('Locked').click();
    await preview.getByText(/^Locked: /).waitFor();
    expect(await page.locator('main').textContent()).not.toMatch(/Damaged|--key/);
    await enterKey(app, '00'.repeat(32));
    await page.getByText(/key is wrong/).waitFor();
    await enterKey(app, KEY.toString('hex'));
    await entry('a.txt').click();
    await preview.getByText('alpha').waitFor();
    await replace('a.txt', 'new.txt');
    const { bytes } = await save();
    expect(textOf(bytes)).not.toContain('secret');
    expect([...parsePck(bytes, { key: KEY }).values()].map(textOf)).toEqual(['a secret edit', 'beta']);
  });

  it('opens the archive that a key was entered for, among several, and edits it', async () => {
    const options = { key: KEY, sealed: true };
    const app = await start({
      'Game/a.arf': arfOf({ x: 'x' }),
      'Game/b.pak': buildPak(FILES, options),
      'new.txt': 'new',
    });
    const { open, entry, inside, notice, replace, save } = app;
    await open('Game');
    await entry('b.pak').dblclick();
    await enterKey(app, '00'.repeat(32));
    await notice.getByText(/key is wrong/).waitFor();
    await enterKey(app, KEY.toString('hex'));
    await inside('b.pak');
    await replace('a.txt', 'new.txt');
    expect([...parsePak((await save()).bytes, options).values()].map(textOf)).toEqual(['new', 'beta']);
  });

  it('calls Oodle and a ZIP’s password unsupported, and not damaged', async () => {
    const { page, open, entry, preview } = await start({
      'a.pak': buildPak(FILES, { codec: 'Oodle' }),
      'a.zip': buildZip([{ name: 'a.txt', content: noise(20), flags: 1, method: 0 }]),
    });
    for (const [name, reason] of [
      ['a.pak', 'Oodle can be unpacked only on the command line'],
      ['a.zip', 'It is encrypted'],
    ]) {
      await open(name);
      await entry('a.txt').getByText('Unsupported').click();
      await preview.getByText(reason).waitFor();
      expect(await page.locator('main').textContent()).not.toMatch(/Damaged|npm/);
    }
  });

  it('reads a file with a wrong signature in the format that the user names', async () => {
    const { page, drop, button, paths } = await start({
      'a.dat': bytesOf('NotSilverman', le32(1), field('A.TXT', 12), le32(5), 'alpha'),
    });
    await drop(['a.dat']);
    await page.getByText('Could not open a.dat').waitFor();
    await button('Reading options').click();
    await page.getByLabel('Format of a.dat').selectOption('build-grp');
    await button('Apply').click();
    await eventually(paths).toEqual(['A.TXT']);
  });

  it('finds a model’s texture in another archive, stays on the model at a double click, and leads a clip to it', async () => {
    const { path, bytes } = makeModelTexture();
    const [model, clip] = [path.replace('.dds', '.cga'), path.replace('.dds', '_turn.caf')];
    const { page, open, entry, inside, button, preview } = await start(
      {
        'Game/objects.pak': zipOf({ [model]: makeModel(), [clip]: buildCgf([], { animation: true }) }),
        'Game/textures.pak': zipOf({ [path]: bytes }),
      },
      { viewport: { width: 800, height: 600 } },
    );
    await open('Game');
    await entry('objects.pak').dblclick();
    await entry(clip).click();
    await button(/^Show .*\.cga/).click();
    await preview.getByText(/\d triangles · 1 texture/).waitFor();
    expect((await preview.locator('canvas').boundingBox()).height).toBeGreaterThan(200);
    await page.getByLabel('Filter').fill('cga');
    await entry(model).dblclick();
    await inside('objects.pak');
    await button('Open').click();
    await inside(model.split('/').at(-1));
    await page.keyboard.press('Backspace');
    await inside('objects.pak');
    expect(await page.getByLabel('Filter').inputValue()).toBe('cga');
  });
});
