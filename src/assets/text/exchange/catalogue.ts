import type { Warn } from '../../converter.js';
import { refusal } from '../table.js';
import { gettextKey, type Message, type Text } from '../text.js';
import { excerpt, notApplied } from './apply.js';
import type { ParsedPoEntry, PoEntry } from './po.js';

/* A gettext catalogue is its own PO: `msgid` is the program's text, and `msgstr` is already filled in. */

/** `msgfmt --check` wants all of these. */
export const PLAIN_HEADER: string = `Project-Id-Version: game
PO-Revision-Date: 1970-01-01 00:00+0000
Last-Translator: none
Language-Team: none
Language: 
MIME-Version: 1.0
Content-Type: text/plain; charset=UTF-8
Content-Transfer-Encoding: 8bit
`;

const PLURAL_FORMS = /^Plural-Forms:.*$/im;
const CONTENT_TYPE = /^Content-Type:.*$/im;

function withField(header: string, pattern: RegExp, field: string): string {
  return pattern.test(header) ? header.replace(pattern, () => field) : `${header.replace(/[^\n]$/, '$&\n')}${field}\n`;
}

function exportedHeader({ gettextHeader, messages }: Text): string {
  const header = withField(gettextHeader || PLAIN_HEADER, CONTENT_TYPE, 'Content-Type: text/plain; charset=UTF-8');
  if (PLURAL_FORMS.test(header) || messages.every(({ gettext }) => gettext?.plural === undefined)) return header;
  return withField(header, PLURAL_FORMS, 'Plural-Forms: nplurals=2; plural=(n != 1);');
}

export function catalogueEntries(catalogue: Text): PoEntry[] {
  const entries: PoEntry[] = [{ id: '', translations: [exportedHeader(catalogue)] }];
  for (const { gettext, text } of catalogue.messages) {
    if (gettext?.form === 0) entries.push({ ...gettext, translations: [] });
    entries[entries.length - 1].translations.push(text);
  }
  return entries;
}

/** The messages that differ or are new. Editors rewrite the header on saving, so only its plural rule is taken. */
export function applyToCatalogue(entries: readonly ParsedPoEntry[], catalogue: Text, warn: Warn): Text | undefined {
  const present = new Map(catalogue.messages.map(({ key, text }) => [key, text]));
  const applied = new Map<string, Message>();
  let { gettextHeader = '' } = catalogue;
  for (const { context, id, plural, translations, lines, isFuzzy } of entries) {
    if (id === '' && context === undefined) {
      const [rule, oldRule] = [translations[0], exportedHeader(catalogue)].map((text) => PLURAL_FORMS.exec(text)?.[0]);
      const isNew = rule && rule.replace(/[\s;]/g, '') !== oldRule?.replace(/[\s;]/g, '');
      if (isNew) gettextHeader = withField(gettextHeader, PLURAL_FORMS, rule);
      continue;
    }
    for (const [form, text] of translations.entries()) {
      const gettext = { context, id, plural, form };
      const message = { key: gettextKey(gettext), text, gettext, line: lines[form] };
      const earlier = applied.get(message.key);
      if (text === '') continue;
      if (isFuzzy) warn(notApplied(message, 'it is marked fuzzy'));
      else if (earlier && earlier.text !== text) throw refusal(message, `line ${earlier.line} translates it otherwise`);
      else applied.set(message.key, message);
    }
  }
  const messages = [...applied.values()].filter(({ key, text }) => present.get(key) !== text);
  // After a patch these may be entries that the game has dropped, which do no harm.
  for (const { key, line } of messages.filter((message) => !present.has(message.key))) {
    warn(`line ${line}, key "${excerpt(key)}" was added: the game had no such key`);
  }
  return messages.length > 0 || gettextHeader !== catalogue.gettextHeader ? { messages, gettextHeader } : undefined;
}
