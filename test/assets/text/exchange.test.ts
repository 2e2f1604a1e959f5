import fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { asset } from '../exchange-support.js';
import { csf, mo } from './fixtures.js';

const TABLE = csf([
  ['door', 'Open'],
  ['cafe', 'Café'],
  ['two', 'a\r\nb'],
]);
const UNCHANGED = ['Open', 'Café', 'a\r\nb'];

async function apply(content, extension, table = TABLE, name = 'a.csf') {
  const original = await asset(name, table);
  const { messages } = await (await asset(name, await original.import(content, extension))).decode();
  return { texts: messages.map(({ text }) => text), warnings: original.warnings };
}
const exported = async (name, table, text = 'po') =>
  Buffer.from((await (await asset(name, table, { text })).export())[0].bytes).toString();
const entry = (key, source, translation) => `msgctxt "${key}"\nmsgid "${source}"\nmsgstr "${translation}"\n\n`;
const text = fc.string({ unit: fc.constantFrom(...'a1 =+-\'",;\t\n\\#é語😀\x01\x04'), minLength: 1 });

describe('PO', () => {
  const PO = entry('cafe', 'Café', 'Thé');
  test.each([
    ['as written', PO],
    ['with CRLF and a byte-order mark', `\ufeff${PO.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\ufeff${PO}`, 'utf16le')],
    [
      'in the charset of its header',
      Buffer.from(`msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1\\n"\n${PO}`, 'latin1'),
    ],
    ['wrapped, indented and with escapes', 'msgctxt "cafe"\n msgid ""\n "Ca" \n"fé"\n\nmsgstr"T" "h\\303\\xa9"'],
    ['after a fuzzy obsolete entry', `#, fuzzy\n#~ msgid "a"\n#~ msgstr "b"\n\n${PO}`],
  ])('is read %s', async (_, po) => {
    for (const extension of ['.po', ...(typeof po === 'string' ? [''] : [])]) {
      expect(await apply(po, extension)).toEqual({ texts: ['Open', 'Thé', 'a\r\nb'], warnings: [] });
    }
  });

  test.each([
    [entry('door', 'Open', 'Say "hi"'), /edited\.po: line 3: its quotes do not pair up/],
    [entry('door', 'Open', 'two\nlines'), /line 3: its quotes do not pair up/],
    [entry('door', 'Open', '\\C[1]'), /line 3: \\C is not an escape/],
    ['msgctxt "door"\nmsgid "Open"\n', /the last entry has no msgstr/],
    [`msgctxt "door"\nmsgid "Open"\n${PO}`, /line 3: the entry before has no msgstr/],
    ['', /it ends with no entry/],
    [Buffer.from(PO, 'latin1'), /not valid UTF-8/],
    [PO + entry('cafe', 'Café', 'Lait'), /line 7, key "cafe": line 3 translates it otherwise/],
  ])('a mistake is refused with its place: %#', (po, message) => expect(apply(po, '.po')).rejects.toThrow(message));

  test('after a patch, it applies where the source is the same, and lists the rest', async () => {
    const po = [
      entry('door', 'Shut', 'Fermer'),
      PO,
      entry('gone', 'Old', 'Vieux'),
      '#, c-format, fuzzy\n',
      entry('two', 'a\\r\\nb', 'c'),
    ];
    expect(await apply(po.join(''), '.po')).toEqual({
      texts: ['Open', 'Thé', 'a\r\nb'],
      warnings: [
        'line 3, key "door" was not applied: the game\'s text is now "Open"',
        'line 11, key "gone" was not applied: the game has no such key',
        'line 16, key "two" was not applied: it is marked fuzzy',
      ],
    });
  });

  test('a source still fits once an editor has made its space a no-break one', async () => {
    const applied = await apply(entry('k', 'Go\u00a0on', 'Suite\u00a0!'), '.po', csf([['k', 'Go on']]));
    expect(applied).toEqual({ texts: ['Suite\u00a0!'], warnings: [] });
  });

  test('a file that has lost its entries is pointed out', async () => {
    expect(await apply('msgid ""\nmsgstr ""\n', '.po')).toEqual({
      texts: UNCHANGED,
      warnings: ['it has a header and no entries, so nothing is translated'],
    });
  });

  test('a translation typed over the source is pointed out', async () => {
    expect(await apply(entry('door', 'Ouvrir', ''), '.po')).toEqual({
      texts: UNCHANGED,
      warnings: [expect.stringMatching(/line 3, key "door": the source is not/)],
    });
  });

  test('any text is its own source, and can be a translation', () =>
    fc.assert(
      fc.asyncProperty(
        text,
        text.filter((each) => !each.includes('\x04')),
        async (source, translation) => {
          const table = csf([['k', source]]);
          const escaped = JSON.stringify(translation).replaceAll('\\u0001', '\\001');
          const po = (await exported('a.csf', table)).replace(/msgstr ""\n$/, () => `msgstr ${escaped}`);
          expect(await apply(po, '.po', table)).toEqual({ texts: [translation], warnings: [] });
        },
      ),
    ));

  test('a .mo gives its own PO, and takes changed, plural and new entries', async () => {
    const table = mo([
      ['', 'Language: fr\n'],
      ['file\0files', 'fichier\0fichiers'],
      ['menu\x04Open', 'Ouvrir'],
    ]);
    const po = await exported('a.mo', table);
    expect(po).toContain(
      'msgid "file"\nmsgid_plural "files"\nmsgstr[0] "fichier"\nmsgstr[1] "fichiers"\n\nmsgctxt "menu"\nmsgid "Open"\nmsgstr "Ouvrir"\n',
    );
    const changed = `${po.replace('"fichiers"', '"dossiers"')}\nmsgid "Quit"\nmsgstr "Arrêt"\n`;
    expect(await apply(changed, '.po', table, 'a.mo')).toEqual({
      texts: ['Arrêt', 'fichier', 'dossiers', 'Ouvrir'],
      warnings: ['line 17, key "Quit" was added: the game had no such key'],
    });
    expect(await (await asset('a.mo', table)).import(po.replace('Language: fr', 'X-Generator: Poedit'), '.po')).toBe(
      table,
    );
  });
});

describe('CSV', () => {
  const ROWS = [
    ['key', 'source', 'translation'],
    ['cafe', 'Café', 'Thé; "vert", chaud'],
    ['two', 'a\nb', 'c\nd'],
  ];
  const saved = (options = {}, rows = ROWS) => Papa.unparse(rows, options);
  test.each([
    ['by Excel', `\ufeff${saved()}\r\n`],
    ['by Excel where the comma is decimal', `sep=;\r\n${saved({ delimiter: ';' })}\r\n;;\r\n`],
    ['by Excel as Unicode text', Buffer.from(`\ufeff${saved({ delimiter: '\t' })}`, 'utf16le')],
    ['with a space after each comma', saved({ delimiter: ', ', quotes: true })],
    [
      'with a space after some commas',
      'key, source, translation\ncafe, Café,"Thé; ""vert"", chaud"\ntwo,"a\nb", "c\nd"',
    ],
    ['with accents apart from their letters', saved().normalize('NFD')],
    ['by LibreOffice', saved({ quotes: true, newline: '\n' })],
    [
      'with a title, and columns moved and added',
      `My work\n\n${saved(
        {},
        ROWS.map(([key, source, target], row) => [row ? target : 'Translation ', 'note', source, key]),
      )}`,
    ],
  ])('is read as saved %s', async (_, csv) => {
    expect(await apply(csv, '.csv')).toEqual({ texts: ['Open', 'Thé; "vert", chaud', 'c\r\nd'], warnings: [] });
  });

  test.each([
    [Buffer.from(saved(), 'latin1'), /not valid UTF-8/],
    ['door,Open,Ouvrir', /no header row/],
    [`${saved()}\r\ndoor,Open,Oui, non`, /line 6: it has more cells than the header/],
    [`${saved()}\r\ndoor,Open,"Ouvrir\r\n`, /line 6: its quotes do not pair up/],
  ])('a mistake is refused with its cause: %#', (csv, message) => expect(apply(csv, '.csv')).rejects.toThrow(message));

  test('what a spreadsheet would run or rewrite stays text', async () => {
    const risky = ['=1+1', '+5 HP', '-', '@home', '007', '1/2', '50%', '1E5', 'TRUE', '3 May', "'=a", '\r\n=a'];
    const safe = ['May', "'Tis", '2 doors', 'a=b'];
    const csv = await exported('a.csf', csf([...risky, ...safe].map((each, index) => [`k${index}`, each])), 'csv');
    const cells = Papa.parse(csv, { newline: '\r\n', skipEmptyLines: true })
      .data.slice(1)
      .map((row) => row[1]);
    expect(cells).toEqual([...risky.map((each) => `'${each}`), ...safe]);
    for (const cell of ["'=2", '=2'])
      expect((await apply(`key,source,translation\ndoor,Open,${cell}`, '.csv')).texts[0]).toBe('=2');
  });

  test('any cell can be copied from the source to the translation of another key', () =>
    fc.assert(
      fc.asyncProperty(
        text,
        text.filter((each) => each.trim() && !each.includes('\x04')),
        async (source, translation) => {
          const table = csf([
            ['k', source],
            ['l', translation],
          ]);
          const rows = Papa.parse(await exported('a.csf', table, 'csv'), { delimiter: ',', newline: '\r\n' }).data;
          rows[1][2] = rows[2][1];
          expect(await apply(Papa.unparse(rows), '.csv', table)).toEqual({
            texts: [translation, translation],
            warnings: [],
          });
        },
      ),
    ));
});
