import { NodeIO } from '@gltf-transform/core';
import { describe, expect, it } from 'vitest';
import { makeModel } from '../../examples/make-model.js';
import { decodeImage } from '../../src/assets/images/index.js';
import { BGRA, dds } from '../assets/images/fixtures.js';
import { tone, wav } from '../assets/sound/fixtures.js';
import { mo, SCRIPTS } from '../assets/text/fixtures.js';
import { bytesOf, le16, le32 } from '../support/bytes.js';
import { eventually, unzipped, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfContents, arfOf, BLUE, pcxOf, pngOf, RED, zipOf } from './fixtures.js';

/** Half a second of a square wave at 8,000 Hz. */
const VOC = bytesOf(
  'Creative Voice File\x1a',
  [26, 0x10a, 0x1129].map(le16),
  le32(1 + (4002 << 8)),
  '\x83\0',
  '\x40\xc0'.repeat(2000),
  '\0',
);

describe.skipIf(!CHROMIUM)('editing text, pictures and sound in place, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('keeps a text’s encoding, mark, line ends and padding, and refuses what the encoding cannot hold', async () => {
    const { page, open, entry, button, preview, notice, save, expectAccessible } = await start({
      'a.arf': arfOf({
        '\x83\x65.txt': '\x83\x65\r\nb\r\n',
        'wide.txt': 'o\0n\0e\0\n\0t\0w\0o\0',
        'padded.txt': '\xef\xbb\xbfone\0\0',
      }),
    });
    const field = preview.getByRole('textbox');
    const retype = async (path, before, after) => {
      await entry(path).click();
      await eventually(() => preview.locator('pre').textContent()).toBe(before);
      await button('Edit').click();
      await field.fill(after);
      await button('Done').click();
    };
    await open('a.arf');
    await button('Reading options').click();
    await page.getByLabel('Encoding of names').selectOption('shift_jis');
    await button('Apply').click();
    await retype('テ.txt', 'テ\r\nb\r\n', 'ส\n');
    await notice.getByText('Could not change テ.txt').waitFor();
    await expectAccessible();
    await field.fill('テス\nb\nc\n');
    await button('Done').click();
    await entry('テ.txt').getByText('Replaced').waitFor();
    expect(await notice.count()).toBe(0);
    await retype('wide.txt', 'one\ntwo', '1\n2');
    await retype('padded.txt', 'one', 'ü');
    await button('Save 3 changes…').waitFor();
    expect(arfContents((await save()).bytes)).toEqual({
      '\x83\x65.txt': '\x83\x65\x83\x58\r\nb\r\nc\r\n',
      'wide.txt': '1\0\n\x002\0',
      'padded.txt': '\xef\xbb\xbf\xc3\xbc\0\0',
    });
  });

  it('translates in the grid as fast as the keys come, and takes a PO', async () => {
    const pairs = Array.from({ length: 300 }, (_, at) => [`key${String(at).padStart(3, '0')}`, `text ${at}`]);
    const { page, box, open, entry, preview, notice, drop, save, expectAccessible } = await start({
      'a.arf': arfOf({ 'de.mo': mo([['', 'Content-Type: text/plain; charset=UTF-8\n'], ...pairs]) }),
    });
    const savedText = async () => arfContents((await save()).bytes)['de.mo'];
    await open('a.arf');
    await entry('de.mo').click();
    await preview.getByLabel('Translation of key000').click();
    await page.keyboard.type('eins\nzwei\ndrei\nvier');
    // The last is still being typed when its row leaves the page.
    await preview.getByRole('table').evaluate((table) => table.scrollTo(0, 9000));
    await preview.getByText('300 strings, 4 changed').waitFor();
    await preview.getByLabel('Find a string').fill('ZWEI');
    await eventually(() => preview.locator('.key').allTextContents()).toEqual(['key001']);
    await expectAccessible();
    expect(await savedText()).toContain('eins\0zwei\0drei\0vier\0text 4\0');

    box.grafs('extract', 'a.arf', '-o', 'out', '--convert');
    box.write({ 'de.po': box.text('out/de.po').replace('text 7"', 'sieben"') });
    await drop(['de.po'], entry('de.mo'));
    await notice.getByText('de.po took the place of what you typed into de.mo').waitFor();
    expect(await savedText()).toContain('text 6\0sieben\0');
  });

  it('shows a picture and a sound before and after, with no checksum of the old content', async () => {
    const { open, entry, button, preview, replace, pixel } = await start({
      'a.zip': zipOf({ 'a.pcx': await pcxOf([...RED, ...BLUE]), 'a.voc': VOC }),
      'blue.png': await pngOf(BLUE),
      'longer.wav': wav(tone(8000, 8000), 8000),
    });
    await open('a.zip');
    await entry('a.pcx').click();
    await preview.getByText(/crc32/).waitFor();
    await replace('a.pcx', 'blue.png');
    await preview.getByText(/crc32/).waitFor({ state: 'detached' });
    await button('Before and after').click();
    await eventually(() =>
      Promise.all(['Before', 'After'].map((name) => pixel(preview.getByRole('img', { name })))),
    ).toEqual([RED, BLUE]);
    await replace('a.voc', 'longer.wav');
    const seconds = () => preview.locator('audio').evaluateAll((all) => all.map(({ duration }) => duration.toFixed(1)));
    await eventually(seconds).toEqual(['0.5', '1.0']);
    await eventually(() => preview.locator('.waveform path').count()).toBe(2);
  });

  it('shows and edits each part of an asset of several, and keeps the edits of the others', async () => {
    const { box, open, entry, drop, button, preview, replace, pixel, save } = await start({
      'a.arf': arfOf({
        'sky.dds': dds(8, 8, BGRA, new Uint8Array(6 * 256).fill(255), { caps2: 0xfe00 }),
        'Data/Scripts.rxdata': SCRIPTS,
      }),
      'sky.nx.png': await pngOf(RED),
      'any.png': await pngOf(BLUE),
    });
    await open('a.arf');
    await replace('sky.dds', 'sky.nx.png');
    await preview.getByLabel('Part').selectOption('nx');
    await eventually(pixel).toEqual(RED);
    await preview.getByLabel('Part').selectOption('pz');
    await eventually(pixel).toEqual([255, 255, 255, 255]);
    await drop(['any.png'], entry('sky.dds'));
    await eventually(pixel).toEqual(BLUE);
    await entry('Data/Scripts.rxdata').click();
    await button('Edit').click();
    await preview.getByRole('textbox').fill('puts 2\n');
    await button('Done').click();
    await button('Save 2 changes…').waitFor();

    box.write({ 'saved.arf': (await save()).bytes });
    box.grafs('extract', 'saved.arf', '-o', 'out', '--convert');
    const corner = async (face) => [...(await decodeImage(box.read(`out/sky.${face}.png`), 'a.png')).data.slice(0, 4)];
    expect(await Promise.all(['nx', 'pz', 'px'].map(corner))).toEqual([RED, BLUE, [255, 255, 255, 255]]);
    expect(Object.values(box.tree('out/Data'))).toEqual(['puts 2\r\n', '']);
  });

  it('takes an edited GLB back into its model', async () => {
    const { box, open, replace, save } = await start({ 'a.zip': zipOf({ 'mill.cga': makeModel() }) });
    box.grafs('extract', 'a.zip', '-o', 'out', '--convert');
    const io = new NodeIO();
    const model = await io.read(box.path('out/mill.glb'));
    const positions = model.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('POSITION');
    positions.setArray(positions.getArray().map((value) => value * 2));
    await io.write(box.path('out/mill.glb'), model);
    await open('a.zip');
    await replace('mill.cga', 'out/mill.glb');
    const { bytes } = await save();
    expect(box.grafs('update', 'a.zip', 'out').out).toContain('replaced mill.cga');
    expect(unzipped(bytes)).toEqual(unzipped(box.read('a.zip')));
  });
});
