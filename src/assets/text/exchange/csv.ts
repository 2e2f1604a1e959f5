import Papa from 'papaparse';
import { GrafsError } from '../../../io/index.js';
import type { Message } from '../text.js';
import { decodeFile, type Row, syntaxError, withSymbols } from './row.js';

const COLUMN_NAMES = {
  key: /^(key|msgctxt)$/,
  source: /^(source|msgid)$/,
  translation: /^(translation|msgstr|target)$/,
};
/** The first two are for a file that was typed with a space after each. */
const DELIMITERS = [', ', '; ', ',', ';', '\t', '|'];
/** How far down the header may be, below a title or Excel's `sep=` line. */
const HEADER_ROWS = 20;

/** What a spreadsheet would run as a formula, or rewrite as a number, date, time or truth value. */
const NOT_TEXT = [
  /^\s*[=+\-@]|^[\t\r\n]/,
  /^\s*[($€£.]?\s?\d[\d\s.,:/-]*(e[+-]?\d+|%|[$€£)]|[ap]m)?$/i,
  /^(true|false)$/i,
  /^(\d+[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*([ -]?\d+|(?<=\d.{4,10}))$/i,
];
/** No number or date is longer, and a formula shows at its start. */
const TELLING_LENGTH = 64;

/** Leading apostrophes are looked past, so that a text that has its own still comes back whole. */
function needsGuard(cell: string): boolean {
  const start = cell.replace(/^'+/, '').slice(0, TELLING_LENGTH);
  return NOT_TEXT.some((pattern) => pattern.test(start));
}

function guarded(cell: string): string {
  return needsGuard(cell) ? `'${cell}` : cell;
}

function unguarded(cell = ''): string {
  return cell.startsWith("'") && needsGuard(cell) ? cell.slice(1) : cell;
}

/** With a byte-order mark, without which Excel does not read UTF-8. */
export function writeCsv(messages: readonly Message[]): Uint8Array {
  const width = messages.some(({ comment }) => comment) ? 4 : 3;
  const rows = messages.map(({ key, text, comment = '' }) => [key, text, '', comment].map(withSymbols).map(guarded));
  const table = [['key', 'source', 'translation', 'comment'], ...rows].map((row) => row.slice(0, width));
  // LibreOffice splits at semicolons and tabs too, unless they are quoted.
  const text = Papa.unparse(table, { quotes: (cell: string) => /[;\t]/.test(cell) });
  return new TextEncoder().encode(`\ufeff${text}\r\n`);
}

interface Header {
  delimiter: string;
  row: number;
  width: number;
  /** The places of the key, the source and the translation. */
  columns: number[];
}

function findHeader(text: string): Header {
  for (const delimiter of DELIMITERS) {
    const { data } = Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: HEADER_ROWS });
    for (const [row, cells] of data.entries()) {
      const names = cells.map((cell) => cell.trim().toLowerCase());
      const columns = Object.values(COLUMN_NAMES).map((pattern) => names.findIndex((name) => pattern.test(name)));
      if (!columns.includes(-1)) return { delimiter, row, width: cells.length, columns };
    }
  }
  const hint = 'Keep the first row as grafs wrote it.';
  throw new GrafsError('damaged', 'it has no header row that names the columns key, source and translation', { hint });
}

/** Whoever types the space leaves it out now and then, so the parser cannot take it for part of the delimiter. */
function withoutSpaceAfter(separator: string, text: string): string {
  return text.replace(new RegExp(`(?:(${separator}) ?|^)((?:"[^"]*")*)`, 'gm'), '$1$2');
}

export function readCsv(bytes: Uint8Array): Row[] {
  const text = decodeFile(bytes, 'utf-8', 'Save it as "CSV UTF-8".').replace(/\r\n?/g, '\n');
  const { delimiter, row: headerRow, width, columns } = findHeader(text);
  const [separator, space] = delimiter;
  const unspaced = space ? withoutSpaceAfter(separator, text) : text;
  const { data, errors } = Papa.parse<string[]>(unspaced, { delimiter: separator, newline: '\n' });
  const rows: Row[] = [];
  let line = 1;
  for (const [index, cells] of data.entries()) {
    if (index === errors[0]?.row) throw syntaxError(line, 'its quotes do not pair up', 'Write a quote as "".');
    if (index > headerRow) {
      if (cells.slice(width).some((cell) => cell.trim() !== '')) {
        throw syntaxError(line, 'it has more cells than the header', `Put a text with "${separator}" in quotes.`);
      }
      const [key, source, translation] = columns.map((column) => unguarded(cells[column]));
      const isHeaderAgain = COLUMN_NAMES.key.test(key) && COLUMN_NAMES.translation.test(translation);
      const hasText = translation.trim() !== '';
      if (!isHeaderAgain && (source || hasText))
        rows.push({ key, source, translation: hasText ? translation : '', line });
    }
    line += cells.join('').split('\n').length;
  }
  return rows;
}
