import { ALL_OPERATIONS, bid, defineFormat, Layout } from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import { Cursor, concatBytes, JoinedSource, record, type Source, u8, u32, viewOf } from '../../io/index.js';
import { looksLikeName, SIGNED_OFFSET_LIMIT } from '../common/flat-table.js';
import { encodeNames, type NamedEntry, namedEntry, sortByName, withBackslashes } from '../common/stored-items.js';

/** Fallout 2 `.dat`, little-endian: data, then a count, a counted name and a Row for each file, and the Footer. */
const Word = record({ value: u32 });
const Row = record({ method: u8, size: u32, storedSize: u32, offset: u32 });
const Footer = record({ tableSize: u32, fileSize: u32 });
const ZLIB: CodecSpec = { name: 'zlib' };
const MAX_NAME_BYTES = 259;

function footerOf(source: Source): { tableSize: number; fileSize: number } {
  return Footer.read(viewOf(source.read(source.size - Footer.size, Footer.size, 'the footer')), 0);
}

export const fallout2Dat = defineFormat<NamedEntry>({
  id: 'fallout2-dat',
  title: 'Fallout 2 DAT',
  games: ['Fallout 2'],
  extensions: ['.dat'],
  operations: ALL_OPERATIONS,
  limits: { nameBytes: MAX_NAME_BYTES, archiveBytes: SIGNED_OFFSET_LIMIT },
  hasSignature: false,

  detect(source) {
    if (source.size < Word.size + Footer.size) return undefined;
    const { tableSize, fileSize } = footerOf(source);
    if (fileSize !== source.size || tableSize < Word.size || tableSize > fileSize - Footer.size) return undefined;
    const table = new Cursor(
      source.slice(fileSize - Footer.size - tableSize, tableSize).head(2 * Word.size + MAX_NAME_BYTES),
    );
    const count = table.u32();
    const nameSize = table.remaining >= Word.size ? table.u32() : 0;
    const fits =
      count === 0 ? tableSize === Word.size : nameSize <= table.remaining && looksLikeName(table.bytes(nameSize));
    return fits ? bid('likely', 'it ends with its own size, after a table of names') : undefined;
  },

  read(source, { encoding }) {
    const { tableSize } = footerOf(source);
    const tableStart = source.size - Footer.size - tableSize;
    const table = new Cursor(source.slice(tableStart, tableSize));
    const count = table.u32('the file table');
    table.expect(count, Word.size + Row.size, 'the file table');
    const entries = Array.from({ length: count }, (): NamedEntry => {
      const name = table.bytes(table.u32('the file table'), 'a name');
      const { method, size, storedSize, offset } = table.record(Row, 'the file table');
      const entry = namedEntry(name, encoding, source, offset, size);
      return method === 1 && storedSize > 0 ? { ...entry, storedSize, codec: ZLIB } : entry;
    });

    return {
      entries,
      async write(edit) {
        const order = sortByName(encodeNames(edit.items, encoding, withBackslashes));
        const isPacked = order.map(({ entry }) => (entry ? entry.codec !== undefined : true));
        const layout = new Layout(source.slice(0, tableStart));
        const spots = await layout.placeEntries(
          { ...edit, items: order },
          { start: 0, end: tableStart },
          async (content, _, index) => {
            const packed = isPacked[index] ? await edit.store(content, { codec: ZLIB }) : content;
            isPacked[index] = packed.size < content.size;
            return isPacked[index] ? packed : content;
          },
        );
        const data = layout.settle();
        const rows = order.flatMap(({ nameBytes, entry, content }, index) => {
          const { offset, length } = spots[index];
          const row = { method: Number(isPacked[index]), size: (content ?? entry)?.size, storedSize: length, offset };
          return [Word.encode({ value: nameBytes.length }), nameBytes, Row.encode(row)];
        });
        const newTable = concatBytes([Word.encode({ value: order.length }), ...rows]);
        const footer = Footer.encode({
          tableSize: newTable.length,
          fileSize: data.size + newTable.length + Footer.size,
        });
        return { archive: new JoinedSource(source.name, [data, newTable, footer]), order };
      },
    };
  },

  create: {
    blank: (fileName) => ({
      [fileName]: concatBytes([
        Word.encode({}),
        Footer.encode({ tableSize: Word.size, fileSize: Word.size + Footer.size }),
      ]),
    }),
  },
});
