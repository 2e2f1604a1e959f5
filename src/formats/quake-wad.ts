import { defineFormat, signatureBid } from '../archive/index.js';
import { bytes, Cursor, GrafsError, i32, latin1Text, record, splitExtension, u8, u32, untilNul } from '../io/index.js';
import { rewriteTable, SIGNED_OFFSET_LIMIT, type TableEntry } from './common/flat-table.js';

/** Quake's and Half-Life's `.wad`, little-endian: the Header, the lumps, and a Row for each. */
const Header = record({ signature: bytes(4), count: u32, tableOffset: u32 });
const Row = record({
  offset: i32,
  storedSize: i32,
  size: i32,
  type: u8,
  compression: u8,
  padding: bytes(2),
  name: bytes(16),
});
const NAME_BYTES = 15;
const EXTENSION_BYTES = 4;

/** A lump's type shows as its extension. Where two types share one, a new lump gets the first. */
const TYPES: Record<string, [type: number, extension: string][]> = {
  WAD2: [
    [0x44, '.mip'],
    [0x42, '.lmp'],
    [0x40, '.lmp'],
  ],
  WAD3: [
    [0x43, '.mip'],
    [0x40, '.mip'],
    [0x44, '.mip'],
    [0x42, '.lmp'],
    [0x46, '.fnt'],
  ],
};

export const quakeWad = defineFormat<TableEntry>({
  id: 'quake-wad',
  title: 'Quake and Half-Life WAD',
  games: ['Quake', 'Half-Life', 'Counter-Strike'],
  extensions: ['.wad'],
  versions: 'WAD2 and WAD3',
  operations: ['replace', 'add', 'remove'],
  limits: { nameBytes: NAME_BYTES + EXTENSION_BYTES, flatNames: true, archiveBytes: SIGNED_OFFSET_LIMIT },
  holdsAssets: true,
  detect: (source) => signatureBid(source, Object.keys(TYPES)),

  read(source, { encoding }) {
    const cursor = new Cursor(source);
    const { signature, count, tableOffset } = cursor.record(Header, 'the header');
    const variant = latin1Text(signature) === 'WAD3' ? 'WAD3' : 'WAD2';
    const types = TYPES[variant];
    cursor.position = tableOffset;
    const entries = cursor.table(Row, count, 'the table of lumps', (row, rowOffset): TableEntry => {
      const name = encoding.decode(untilNul(row.name)) + (types.find(([type]) => type === row.type)?.[1] ?? '.bin');
      return { name, source, offset: row.offset, storedSize: row.storedSize, size: row.storedSize, rowOffset };
    });
    const newRow = (name: string): Uint8Array => {
      const [stem, extension] = splitExtension(name);
      const type = types.find((candidate) => candidate[1] === extension.toLowerCase())?.[0];
      if (type) return Row.encode({ type, name: encoding.encode(stem) });
      throw new GrafsError('refused', `"${name}" cannot be added: a lump is a .mip texture or a .lmp picture`);
    };
    return {
      entries,
      variant,
      write: (edit) =>
        rewriteTable(
          {
            source,
            entries,
            headerSize: Header.size,
            table: { start: tableOffset, end: tableOffset + count * Row.size },
            alignment: 4,
            newRow,
            placeRow: (row, { offset, length }, { content }) =>
              Row.write(row, 0, content ? { offset, storedSize: length, size: length } : { offset }),
            placeHeader: (header, placed) =>
              Header.write(header, 0, { count: placed.spots.length, tableOffset: placed.tableOffset }),
          },
          edit,
        ),
    };
  },
});
