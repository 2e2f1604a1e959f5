import { describe, it } from 'vitest';
import { bytesOf, field, le32, le64 } from '../support/bytes.js';
import { eventually, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfOf, pngOf, RED, TOY_SCRIPT, toyOf, zipOf } from './fixtures.js';

const TOY = toyOf({ 'a.txt': 'alpha', 'b.txt': 'beta' });

describe.skipIf(!CHROMIUM)('scripts and unknown files, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('keeps a script that comes while another file is open, and prefers it to a native format', async () => {
    const { open, drop, notice, paths } = await start({
      'a.arf': arfOf({ x: 'x' }),
      'a.wad': bytesOf('PWAD', le32(1), le32(16), 'data', le32(12), le32(4), field('LUMP', 8)),
      'wad.bms': 'idstring "PWAD"\nlog "by-script" 12 4\n',
    });
    await open('a.arf');
    await drop(['wad.bms']);
    await notice.getByText('It does not fit a.arf. Now drop the archive that it reads.').waitFor();
    await open('a.wad');
    await eventually(paths).toEqual(['by-script']);
  });

  it('searches a folder of scripts, for a file and for an inner archive', async () => {
    const { open, drop, entry, notice, paths } = await start({
      'scripts/aaa.bms': 'idstring "ELSE"\nlog "wrong" 0 4\n',
      'scripts/games/toy.bms': TOY_SCRIPT,
      'scripts/README.md': 'notes',
      'data.toy': TOY,
      'a.zip': zipOf({ 'inner.toy': toyOf({ 'c.txt': 'gamma' }) }),
    });
    await drop(['scripts']);
    await notice.getByText('Loaded 2 scripts').waitFor();
    await open('data.toy');
    await eventually(paths).toEqual(['a.txt', 'b.txt']);
    await open('a.zip');
    await entry('inner.toy').dblclick();
    await eventually(paths).toEqual(['c.txt']);
  });

  it('uses a script in a game’s folder with what it includes, and one dropped for an inner archive', async () => {
    const { open, drop, entry, inside, paths } = await start({
      'Game/data.toy': toyOf({ inner: 'INNRdeep' }),
      'Game/tools/toy.bms': 'include "table.bms"\n',
      'Game/tools/table.bms': TOY_SCRIPT,
      'inner.bms': 'idstring "INNR"\nlog "deep.txt" 4 4\n',
    });
    await open('Game');
    await entry('data.toy').dblclick();
    await inside('data.toy');
    await entry('inner').click();
    await drop(['inner.bms']);
    await inside('inner');
    await eventually(paths).toEqual(['deep.txt']);
  });

  it('gives a script the key that it asks for, and 64-bit numbers', async () => {
    const { page, drop, button, paths } = await start({
      'a.dat': bytesOf('WIDE', le64(2 ** 32 + 5), 'alpha'),
      'a.bms':
        'set KEY ? ?\nidstring "WIDE"\nget N longlong\nmath N / 65536\nstring NAME p "%s-%d" KEY N\nlog NAME 12 5\n',
    });
    await drop(['a.dat', 'a.bms']);
    await button('Enter a key').click();
    await page.getByRole('textbox', { name: /^Key/ }).fill('sesame');
    await page.keyboard.press('Enter');
    await button('Reading options').click();
    await page.getByLabel('64-bit numbers').check();
    await button('Apply').click();
    await eventually(paths).toEqual(['sesame-65536']);
  });

  it('works out an unknown file into the workbench, and scans another for files', async () => {
    const contents = Object.fromEntries(
      Array.from({ length: 9 }, (_, at) => [`f${at}.txt`, 'text '.repeat(9 + at * 7)]),
    );
    const { page, drop, button, notice, paths, pixel } = await start({
      'data.toy': toyOf(contents),
      'blob.bin': bytesOf('\0'.repeat(300), await pngOf(RED), '\0'.repeat(50)),
    });
    await drop(['data.toy']);
    await notice.getByRole('button', { name: 'Work it out' }).click();
    await page.getByText('Ran to the end').waitFor();
    await button('Browse with it').click();
    await eventually(paths).toEqual(Object.keys(contents));
    await drop(['blob.bin']);
    await notice.getByRole('button', { name: 'Scan for files' }).click();
    await page.locator('.entries [data-entry$=".png"]').click();
    await eventually(pixel).toEqual(RED);
  });
});
