import { latin1Bytes, latin1Text } from '../../../io/index.js';
import { decodeFile, syntaxError, withSymbols } from './row.js';

/*
 * gettext's PO syntax. The npm parsers either need Node's streams or pass over lines that they do not understand,
 * and none says on which line an entry is, which every message about a translation needs.
 */

export interface PoEntry {
  context?: string;
  id: string;
  plural?: string;
  /** One, or one for each plural form. */
  translations: string[];
  comment?: string;
}

export interface ParsedPoEntry extends PoEntry {
  isFuzzy: boolean;
  /** The line of each translation. */
  lines: number[];
}

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', a: '\x07', b: '\b', f: '\f', v: '\v' };
const LETTERS = new Map(Object.entries(ESCAPES).map(([letter, character]) => [character, letter]));
const NEEDS_ESCAPE = /["\\]|[^ -\uffff]/g;

export function writePo(entries: readonly PoEntry[]): Uint8Array {
  return new TextEncoder().encode(entries.map(formatEntry).join('\n'));
}

function formatEntry({ context, id, plural, translations, comment }: PoEntry): string {
  const comments = comment
    ? comment.split(/\r\n?|\n/).map((line) => `#. ${withSymbols(line)}`.replace(/\\$/, '\\ '))
    : [];
  const lines = [
    ...comments,
    ...(context === undefined ? [] : [field('msgctxt', context)]),
    field('msgid', id),
    ...(plural === undefined ? [] : [field('msgid_plural', plural)]),
    ...translations.map((text, form) => field(plural === undefined ? 'msgstr' : `msgstr[${form}]`, text)),
  ];
  return `${lines.join('\n')}\n`;
}

/** Lines are never wrapped, so that a search for a sentence finds it. */
function field(keyword: string, text: string): string {
  const pieces = withSymbols(text).split(/(?<=\n)/);
  if (pieces.length > 1) pieces.unshift('');
  return `${keyword} ${pieces.map((piece) => `"${piece.replace(NEEDS_ESCAPE, escaped)}"`).join('\n')}`;
}

function escaped(character: string): string {
  if (character >= ' ') return `\\${character}`;
  return `\\${LETTERS.get(character) ?? character.charCodeAt(0).toString(8).padStart(3, '0')}`;
}

/**
 * What there is to search in a file from `writePo`: its lines, and the same lines as the game has them, without
 * keywords, quotes and escapes. The header's lines are left empty, since they are not the game's text.
 */
export function searchableForms(file: Uint8Array): Uint8Array[] {
  const written = new TextDecoder().decode(file).replace(/^(?:.+\n)+/, (header) => header.replace(/.+/g, ''));
  const plain = written.replace(/(?<=^|\n)(?:msg\S+ )?"([^\n]*)"(?=\n)/g, (_, text: string) =>
    text.replace(/\\([0-7]{3}|.)/g, (__, code: string) => {
      if (code === 'n') return '';
      return code.length > 1 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code);
    }),
  );
  return [written, plain].map((text) => new TextEncoder().encode(text));
}

/** The charset that a header entry names, unless that is a placeholder or a part of UTF-8. */
export function declaredCharset(header: string): string {
  const name = /Content-Type:[^\n]*?charset=([\w-]+)/i.exec(header)?.[1] ?? '';
  return /^(|charset|(us-)?ascii)$/i.test(name) ? 'utf-8' : name;
}

const HEADER_SEARCH_BYTES = 64 * 1024;
const STATEMENT = /^(msgctxt|msgid_plural|msgid|msgstr)(?:\s*\[\s*(\d{1,2})\s*\])?\s*(?="|$)/;

export function readPo(bytes: Uint8Array): ParsedPoEntry[] {
  const charset = declaredCharset(latin1Text(bytes.subarray(0, HEADER_SEARCH_BYTES)));
  const parser = new Parser(charset);
  const lines = decodeFile(bytes, charset, 'Save it as UTF-8.').split(/\r\n?|\n/);
  for (const [index, line] of lines.entries()) parser.read(line.trim(), index + 1);
  return parser.finish(lines.length);
}

class Parser {
  private readonly entries: ParsedPoEntry[] = [];
  private readonly charset: string;
  private entry: Partial<ParsedPoEntry> & Pick<ParsedPoEntry, 'translations' | 'lines'> = {
    translations: [],
    lines: [],
  };
  private isNextFuzzy = false;
  /** Adds to the string that the last keyword began. */
  private append?: (text: string) => void;

  constructor(charset: string) {
    this.charset = charset;
  }

  read(text: string, line: number): void {
    // DOS editors end a file with Ctrl-Z.
    if (text === '' || text === '\x1a') return;
    if (text.startsWith('#')) {
      // The flags before an obsolete entry are that entry's.
      if (text.startsWith('#~')) this.isNextFuzzy = false;
      else if (/^#,(.*,)?\s*fuzzy\s*(,|$)/.test(text)) this.isNextFuzzy = true;
      return;
    }
    const statement = STATEMENT.exec(text);
    if (statement) this.begin(statement[1], Number(statement[2] ?? 0), line);
    else if (!this.append || !text.startsWith('"')) {
      throw syntaxError(line, 'expected msgctxt, msgid, msgstr or a quoted string', 'Write a line break as \\n.');
    }
    this.append?.(this.unquote(text.slice(statement?.[0].length), line));
  }

  finish(line: number): ParsedPoEntry[] {
    if (this.entry.translations.length > 0) this.entries.push(this.entry as ParsedPoEntry);
    else if (this.append) throw syntaxError(line, 'the last entry has no msgstr', 'The file may be cut off.');
    if (this.entries.length === 0) throw syntaxError(line, 'it ends with no entry', 'Saving it may have failed.');
    return this.entries;
  }

  private begin(keyword: string, form: number, line: number): void {
    if (this.entry.translations.length > 0 && (keyword === 'msgctxt' || keyword === 'msgid')) {
      this.entries.push(this.entry as ParsedPoEntry);
      this.entry = { translations: [], lines: [] };
    }
    const { entry } = this;
    entry.isFuzzy ||= this.isNextFuzzy;
    this.isNextFuzzy = false;
    const followsId = keyword === 'msgstr' || keyword === 'msgid_plural';
    if (followsId !== (entry.id !== undefined) || (keyword === 'msgctxt' && entry.context !== undefined)) {
      throw syntaxError(line, followsId ? `${keyword} has no msgid before it` : 'the entry before has no msgstr');
    }
    if (keyword === 'msgstr') {
      if (form !== entry.translations.length) throw syntaxError(line, 'msgstr is repeated or out of order');
      entry.translations.push('');
      entry.lines.push(line);
      this.append = (text) => {
        entry.translations[form] += text;
      };
      return;
    }
    const name = keyword === 'msgctxt' ? 'context' : keyword === 'msgid' ? 'id' : 'plural';
    entry[name] = '';
    this.append = (text) => {
      entry[name] += text;
    };
  }

  /** The strings of one line, joined. */
  private unquote(text: string, line: number): string {
    let joined = '';
    for (let rest = text; rest !== '' && !rest.startsWith('#'); ) {
      let end = 1;
      while (end < rest.length && rest[end] !== '"') end += rest[end] === '\\' ? 2 : 1;
      if (rest[0] !== '"' || end >= rest.length) {
        throw syntaxError(line, 'its quotes do not pair up', 'Write a quote as \\" and a line break as \\n.');
      }
      joined += this.unescape(rest.slice(1, end), line);
      rest = rest.slice(end + 1).trimStart();
    }
    return joined;
  }

  private unescape(text: string, line: number): string {
    return text.replace(/((?:\\[0-7]{1,3}|\\x[\da-f]{1,2})+)|\\(.)/gis, (_, numbers?: string, letter = '') => {
      if (numbers) return this.decodeNumbers(numbers);
      const character = '"\\'.includes(letter) ? letter : ESCAPES[letter];
      if (character) return character;
      throw syntaxError(
        line,
        `\\${letter} is not an escape of gettext`,
        `Write the game's \\${letter} as \\\\${letter}.`,
      );
    });
  }

  /** Numeric escapes are bytes in the file's charset. */
  private decodeNumbers(escapes: string): string {
    const byteOf = (digits: string): number => (/^x/i.test(digits) ? Number(`0${digits}`) : Number.parseInt(digits, 8));
    const characters = escapes
      .slice(1)
      .split('\\')
      .map((digits) => String.fromCharCode(byteOf(digits)));
    return new TextDecoder(this.charset).decode(latin1Bytes(characters.join('')));
  }
}
