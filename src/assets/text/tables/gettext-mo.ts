import { Cursor, concatBytes, GrafsError, latin1Bytes, latin1Text, viewOf } from '../../../io/index.js';
import type { Converter } from '../../converter.js';
import { type Charset, loadCharset } from '../charset.js';
import { declaredCharset } from '../exchange/po.js';
import { defineTable, type Table, textBudget } from '../table.js';
import { type GettextSource, gettextKey, type Message, type Text } from '../text.js';

/*
 * Two tables of lengths and offsets, sorted by the original: `context EOT id NUL plural`, and the translation, whose
 * plural forms have NULs between them. The entry with an empty original is the header, which names the charset.
 */
const MAGIC = 0x950412de;
const HEADER_BYTES = 28;

/** Translations by their originals, both with one character for each byte. */
type Pairs = Map<string, string>;

export const gettextMo: Converter<'text'> = defineTable({
  id: 'gettext-mo',
  title: 'gettext catalogue',
  extensions: ['.mo', '.gmo'],
  detect: (head) => head.length >= 4 && [true, false].some((little) => viewOf(head).getUint32(0, little) === MAGIC),
  read,
});

async function read(bytes: Uint8Array): Promise<Table> {
  const littleEndian = bytes[0] === (MAGIC & 0xff);
  const cursor = new Cursor(bytes, 4, littleEndian);
  const [revision, count, ...tableOffsets] = Array.from({ length: 4 }, () => cursor.u32('the header'));
  const spend = textBudget(bytes.length);
  const [originals, translations] = tableOffsets.map((offset) => {
    cursor.position = offset;
    cursor.expect(count, 8, 'a table of strings');
    return Array.from({ length: count }, () => {
      const length = cursor.u32();
      spend(length);
      return latin1Text(cursor.source.read(cursor.u32(), length, 'a string'));
    });
  });
  const pairs: Pairs = new Map(originals.map((original, index) => [original, translations[index]]));
  const charset = await loadCharset(declaredCharset(pairs.get('') ?? ''));
  const decode = (stored: string): string => charset.decode(latin1Bytes(stored));
  const messages: Message[] = [];
  const storedOriginals = new Map<string, string>();
  for (const [original, translation] of pairs) {
    if (original === '') continue;
    const [singular, plural] = decode(original).split('\0');
    const [id, context] = singular.split('\x04').reverse();
    storedOriginals.set(singular, original);
    const forms = decode(translation).split('\0', plural === undefined ? 1 : undefined);
    for (const [form, text] of forms.entries()) {
      const gettext = { context, id, plural, form };
      spend(original.length);
      messages.push({ key: gettextKey(gettext), text, gettext });
    }
  }
  const gettextHeader = decode(pairs.get('') ?? '');
  return {
    messages,
    gettextHeader,
    write(changes, edit) {
      const known = new Set(messages.map(({ key }) => key));
      const changed = [...changes].map(([index, change]) => ({ ...change, gettext: messages[index].gettext }));
      const added = edit.messages.filter(({ key, gettext }) => gettext && !known.has(key));
      const header = edit.gettextHeader ?? gettextHeader;
      if (changed.length + added.length === 0 && header === gettextHeader) return bytes;
      if (revision & 0xffff) throw new GrafsError('unsupported', 'it has system-dependent strings, which need msgfmt');
      const text = { messages: [...changed, ...added], gettextHeader: header === gettextHeader ? undefined : header };
      return compile(applied(text, new Map(pairs), storedOriginals, charset), littleEndian);
    },
  };
}

function applied(edit: Text, pairs: Pairs, storedOriginals: Map<string, string>, charset: Charset): Pairs {
  if (edit.gettextHeader) pairs.set('', latin1Text(charset.encode({ key: 'the header', text: edit.gettextHeader })));
  for (const message of edit.messages) {
    const { context, id, plural, form } = message.gettext as GettextSource;
    const encode = (text: string): string => latin1Text(charset.encode({ ...message, text }));
    const singular = context === undefined ? id : `${context}\x04${id}`;
    const original =
      storedOriginals.get(singular) ?? encode(plural === undefined ? singular : `${singular}\0${plural}`);
    const forms = pairs.get(original)?.split('\0') ?? [];
    forms[form] = encode(message.text);
    pairs.set(original, forms.join('\0'));
  }
  return pairs;
}

/** The hash table is optional: without one, gettext searches the sorted originals. */
function compile(pairs: Pairs, littleEndian: boolean): Uint8Array {
  const originals = [...pairs.keys()].sort();
  const strings = [...originals, ...originals.map((original) => pairs.get(original) as string)];
  const dataStart = HEADER_BYTES + strings.length * 8;
  const words = [MAGIC, 0, pairs.size, HEADER_BYTES, HEADER_BYTES + pairs.size * 8, 0, dataStart];
  let offset = dataStart;
  for (const { length } of strings) {
    words.push(length, offset);
    offset += length + 1;
  }
  const tables = new Uint8Array(dataStart);
  const view = viewOf(tables);
  for (const [index, word] of words.entries()) view.setUint32(index * 4, word, littleEndian);
  return concatBytes([tables, latin1Bytes(`${strings.join('\0')}\0`)]);
}
