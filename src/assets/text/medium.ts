import { GrafsError, latin1Text } from '../../io/index.js';
import type { Medium } from '../converter.js';
import type { PlainFile } from '../plain-file.js';
import { applyRows } from './exchange/apply.js';
import { applyToCatalogue, catalogueEntries, PLAIN_HEADER } from './exchange/catalogue.js';
import { type PoEntry, readPo, writePo } from './exchange/po.js';
import type { Row } from './exchange/row.js';
import type { Text } from './text.js';

/** Tables of text as gettext PO, or as CSV for a spreadsheet. */
export const poOrCsv: Medium<'text'> = {
  async export(text, { options }) {
    if (options.text !== 'csv') return { extension: '.po', bytes: writePo(poEntries(text)) };
    return { extension: '.csv', bytes: (await import('./exchange/csv.js')).writeCsv(text.messages) };
  },

  async import(file, original, { warn }) {
    if (!original) throw new GrafsError('refused', 'a translation needs the table that it was made from');
    if (isPo(file) && original.gettextHeader !== undefined) return applyToCatalogue(readPo(file.bytes), original, warn);
    const rows = isPo(file) ? poRows(file.bytes) : (await import('./exchange/csv.js')).readCsv(file.bytes);
    const messages = applyRows(rows, original.messages, warn);
    return messages.length > 0 ? { messages } : undefined;
  },
};

function poEntries(text: Text): PoEntry[] {
  if (text.gettextHeader !== undefined) return catalogueEntries(text);
  const entries = text.messages.map(({ key, text: id, comment }) => ({
    context: key,
    id,
    translations: [''],
    comment,
  }));
  return [{ id: '', translations: [PLAIN_HEADER] }, ...entries];
}

function poRows(bytes: Uint8Array): Row[] {
  return readPo(bytes)
    .filter(({ context, id }) => context !== undefined || id !== '')
    .map(({ context, id, translations, lines, isFuzzy }) => ({
      key: context,
      source: id,
      translation: translations[0],
      line: lines[0],
      isFuzzy,
    }));
}

const SNIFFED_BYTES = 4096;

function isPo({ extension, bytes }: PlainFile): boolean {
  if (/^\.(pot?|csv|tsv)$/i.test(extension)) return /^\.po/i.test(extension);
  return /^(\xef\xbb\xbf)?[ \t]*msg(id|ctxt)[ \t]+"/m.test(latin1Text(bytes.subarray(0, SNIFFED_BYTES)));
}
