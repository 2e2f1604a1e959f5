import { type Directory, hasNewName } from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  type Encoding,
  latin1Bytes,
  record,
  type Source,
  splitExtension,
  u32,
  untilNul,
  viewOf,
} from '../../io/index.js';
import { placeAfterIndex } from '../common/leading-index.js';
import { encodeNames, type NamedEntry, namedEntry, sortByName } from '../common/stored-items.js';

/** Heroes III, little-endian: the Header, Rows sorted by name, often room for more of them, then data. */
const Header = record({ signature: bytes(4), version: u32, count: u32, reserved: bytes(80) });
/** `storedSize` is 0 where the data is not compressed. */
const Row = record({ name: bytes(16), offset: u32, size: u32, type: u32, storedSize: u32 });
const ZLIB: CodecSpec = { name: 'zlib' };

interface HeroesEntry extends NamedEntry {
  row: Uint8Array;
}

export const blankHeroes = (): Uint8Array => Header.encode({ signature: latin1Bytes('LOD'), version: 200 });

export function readHeroes(source: Source, encoding: Encoding): Directory<HeroesEntry> {
  const cursor = new Cursor(source);
  const { count } = cursor.record(Header, 'the header');
  const entries = cursor.table(Row, count, 'the file table', (row): HeroesEntry => {
    const entry = { ...namedEntry(untilNul(row.name), encoding, source, row.offset, row.size), row: Row.encode(row) };
    return row.storedSize > 0 ? { ...entry, storedSize: row.storedSize, codec: ZLIB } : entry;
  });
  const tableEnd = cursor.position;
  const firstData = entries.reduce(
    (first, { offset, storedSize }) => (storedSize > 0 ? Math.min(first, offset) : first),
    source.size,
  );
  const dataStart = Math.max(firstData, tableEnd);
  const extensionOf = (name: string): string => splitExtension(name)[1].toLowerCase();

  return {
    entries,
    variant: 'heroes3',
    limits: { nameBytes: 15 },
    async write(edit) {
      const order = sortByName(encodeNames(edit.items, encoding));
      // The game does not read the type. A new file takes that of its kind, as editors show it.
      const kin = new Map(entries.map(({ name, row }) => [extensionOf(name), row]));
      const rows = order.map((item) =>
        Row.encode(
          { name: hasNewName(item) ? item.nameBytes : undefined },
          item.entry?.row ?? kin.get(extensionOf(item.name)),
        ),
      );
      const table = concatBytes([Header.encode({ count: rows.length }, source.head(Header.size)), ...rows]);
      const index = new Uint8Array(Math.max(table.length, dataStart > tableEnd ? dataStart : 0));
      if (dataStart > tableEnd) index.set(source.read(tableEnd, dataStart - tableEnd), tableEnd);
      index.set(table);
      const place = (at: number, fields: Parameters<typeof Row.encode>[0]): void =>
        Row.write(viewOf(index), Header.size + at * Row.size, fields);
      const { archive, spots } = await placeAfterIndex(
        source,
        { dataStart },
        { bytes: index, order },
        edit.removed,
        async (content, { entry }, at) => {
          const packed = entry && !entry.codec ? content : await edit.store(content, { codec: ZLIB });
          const isPacked = packed.size < content.size;
          place(at, { size: content.size, storedSize: isPacked ? packed.size : 0 });
          return isPacked ? packed : content;
        },
      );
      for (const [at, { offset }] of spots.entries()) place(at, { offset });
      return { archive, order };
    },
  };
}
