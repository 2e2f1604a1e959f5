import { Cursor, concatBytes, GrafsError, record, u32, viewOf } from '../../../io/index.js';
import type { AssetContext, Converter } from '../../converter.js';
import { uint32Bytes } from '../../splice.js';
import { loadCharset, stringAt } from '../charset.js';
import { packStrings } from '../string-pool.js';
import { defineTable, hexKey, type Table, textBudget } from '../table.js';

/* A count, the size of the data, and a row for each string. In .DLSTRINGS and .ILSTRINGS a length precedes each text. */
const Row = record({ id: u32, offset: u32 });
const HEADER_BYTES = 8;
const NUL = Uint8Array.of(0);

/** What the games before Skyrim Special Edition use in place of Windows-1252, by the language in the file's name. */
const CODE_PAGES: [RegExp, string][] = [
  [/_(russian|ru)\.\w+$/i, 'windows-1251'],
  [/_(polish|pl|czech|hungarian)\.\w+$/i, 'windows-1250'],
];

export const bethesdaStrings: Converter<'text'> = defineTable({
  id: 'bethesda-strings',
  title: 'Bethesda string table',
  games: ['Skyrim', 'Fallout 4', 'Starfield'],
  extensions: ['.strings', '.dlstrings', '.ilstrings'],
  // Apple's .strings files are text, whose first bytes give no count that fits.
  detect: (head, { path, size }) =>
    /\.(dl|il)?strings$/i.test(path) &&
    head.length >= HEADER_BYTES &&
    HEADER_BYTES + viewOf(head).getUint32(0, true) * Row.size <= size,
  read,
});

async function read(bytes: Uint8Array, { path, options }: AssetContext): Promise<Table> {
  const cursor = new Cursor(bytes);
  const count = cursor.u32('the header');
  const rows = cursor.skip(4).table(Row, count, 'the directory', (row) => row);
  const data = bytes.subarray(cursor.position);
  const prefixBytes = /\.(dl|il)strings$/i.test(path) ? 4 : 0;
  const spend = textBudget(bytes.length);
  const strings = rows.map(({ id, offset }) => {
    const string = stringAt(data, offset + prefixBytes, 1);
    const isCutOff = offset + prefixBytes + string.length >= data.length;
    if (isCutOff) throw new GrafsError('damaged', `the string ${hexKey(id)} runs past the end of the file`);
    spend(string.length);
    return string;
  });
  const charset = await loadCharset(options.encoding ?? charsetOf(strings, path));
  return {
    messages: rows.map(({ id }, index) => ({ key: hexKey(id), text: charset.decode(strings[index]) })),
    write(changes) {
      const { pool, offsets } = packStrings(
        rows.map(({ offset }, index) => {
          const change = changes.get(index);
          const string = change ? charset.encode(change) : strings[index];
          const prefix = uint32Bytes(string.length + 1).subarray(0, prefixBytes);
          return { offset, bytes: concatBytes([prefix, string, NUL]), isChanged: change !== undefined };
        }),
      );
      const directory = rows.map(({ id }, index) => Row.encode({ id, offset: offsets[index] }));
      return concatBytes([uint32Bytes(count), uint32Bytes(pool.length), ...directory, pool]);
    },
  };
}

/** Nothing in the file names its encoding, but text in a code page is hardly ever valid UTF-8. */
function charsetOf(strings: Uint8Array[], path: string): string {
  const decoder = new TextDecoder();
  const texts = strings.filter((string) => string.some((byte) => byte > 0x7f)).map((string) => decoder.decode(string));
  if (texts.filter((text) => text.includes('\ufffd')).length * 2 <= texts.length) return 'utf-8';
  return CODE_PAGES.find(([language]) => language.test(path))?.[1] ?? 'windows-1252';
}
