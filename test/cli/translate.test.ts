import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openArchive } from '../../src/index.js';
import { asset } from '../assets/exchange-support.js';
import { csf, TABLES } from '../assets/text/fixtures.js';
import { sandbox } from '../support/cli.js';

const MENU = { start: 'New game', quit: 'Quit', help: 'Press "E" or \\K[2]\r\nto open' };
const MO = TABLES['gettext-mo']['a.mo'];

function ship(box, menu) {
  box.write({ 'files/menu.csf': csf(Object.entries(menu)), 'files/app.mo': MO });
  expect(box.grafs('create', 'built.zip', 'files', '--format', 'zip').status).toBe(0);
  box.write({ 'game/data.zip': box.read('built.zip') });
  rmSync(box.path('built.zip'));
}

function extracted(...options) {
  const box = sandbox({});
  ship(box, MENU);
  expect(box.grafs('extract', 'game', '--convert', '-o', 'work', ...options).status).toBe(0);
  return box;
}

function edit(box, name, ...pairs) {
  const path = `work/data.zip_files/${name}`;
  const text = pairs.reduce((done, [from, to]) => done.replace(from, to), Buffer.from(box.read(path)).toString());
  box.write({ [path]: text });
}

async function textsIn(box) {
  const archive = await openArchive(box.read('game/data.zip'));
  const texts = {};
  for (const entry of archive.entries) {
    const { messages } = await (await asset(entry.path, await archive.read(entry))).decode();
    texts[entry.path] = messages.map(({ text }) => text);
  }
  return texts;
}

test.each([
  ['po', (source, text) => [`"${source}"\nmsgstr ""`, `"${source}"\nmsgstr "${text}"`], 19],
  ['csv', (source, text) => [`,${source},`, `,${source},${text}`], 3],
])('after a patch, an old %s applies by key, and the rest is listed by its own lines', async (text, fill, line) => {
  const box = extracted('--text', text);
  edit(box, `menu.${text}`, fill('New game', 'Neues Spiel'), fill('Quit', 'Beenden'));
  expect(box.grafs('update', 'game', 'work').status).toBe(0);
  ship(box, { added: 'Added', quit: 'Exit', start: 'New game' });
  const { status, err } = box.grafs('update', 'game', 'work');
  expect(status).toBe(0);
  expect(err).toContain(`data.zip_files/menu.${text}: line ${line}, key "quit" was not applied`);
  expect((await textsIn(box))['menu.csf']).toEqual(['Added', 'Exit', 'Neues Spiel']);
});

describe('a .mo in the folder', () => {
  test('is left out where Poedit compiled it from the PO beside it', async () => {
    const box = extracted();
    edit(box, 'menu.po', ['"Quit"\nmsgstr ""', '"Quit"\nmsgstr "Beenden"']);
    edit(box, 'app.po', [/"id0"\nmsgstr ".*"/, '"id0"\nmsgstr "Tür"']);
    box.write({ 'work/data.zip_files/menu.mo': MO, 'work/data.zip_files/app.mo': 'compiled' });
    expect(box.grafs('update', 'game', 'work').status).toBe(0);
    const texts = await textsIn(box);
    expect(Object.keys(texts).sort()).toEqual(['app.mo', 'menu.csf']);
    expect([texts['app.mo'][0], texts['menu.csf'][1]]).toEqual(['Tür', 'Beenden']);
  });

  test('is added otherwise', async () => {
    const box = extracted();
    box.write({ 'work/data.zip_files/de.mo': MO });
    expect(box.grafs('update', 'game', 'work').status).toBe(0);
    expect(Object.keys(await textsIn(box))).toContain('de.mo');
  });
});

test("grep finds a table's text as the game has it, and not the header of its PO", () => {
  const box = extracted();
  const found = (...args) => box.grafs('grep', '-n', ...args, 'game').out.replaceAll(/^.*\(menu\.po\):/gm, '');
  expect(found('-i', 'GAME')).toBe('13:msgid "New game"\n');
  expect(found('-E', '^(Quit|to open)$')).toBe('18:Quit\n24:to open\n');
  expect(found('"E" or \\K[2]')).toBe('23:Press "E" or \\K[2]\n');
  expect(box.grafs('grep', 'Language', 'game').status).toBe(1);
});
