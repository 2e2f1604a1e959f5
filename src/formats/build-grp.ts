import { ALL_OPERATIONS, defineFormat, signatureBid } from '../archive/index.js';
import { bytes, Cursor, latin1Bytes, record, u32, viewOf } from '../io/index.js';
import { plainEntry, renamedField, rewriteTable, SIGNED_OFFSET_LIMIT, type TableEntry } from './common/flat-table.js';

/** Build `.grp`, little-endian: the Header, a Row per file, then the files in the same order with no gaps. */
const SIGNATURE = 'KenSilverman';
const NAME_BYTES = 12;
const Header = record({ signature: bytes(SIGNATURE.length), count: u32 });
const Row = record({ name: bytes(NAME_BYTES), size: u32 });

export const buildGrp = defineFormat<TableEntry>({
  id: 'build-grp',
  title: 'Build GRP',
  games: ['Duke Nukem 3D', 'Shadow Warrior', 'Redneck Rampage'],
  extensions: ['.grp'],
  operations: ALL_OPERATIONS,
  limits: { nameBytes: NAME_BYTES, flatNames: true, archiveBytes: SIGNED_OFFSET_LIMIT },
  detect: (source) => signatureBid(source, SIGNATURE),

  read(source, { encoding }) {
    const cursor = new Cursor(source);
    const { count } = cursor.record(Header, 'the header');
    const dataStart = Header.size + count * Row.size;
    let dataEnd = dataStart;
    const entries = cursor.table(Row, count, 'the file table', ({ name, size }, rowOffset): TableEntry => {
      const offset = dataEnd;
      dataEnd += size;
      return plainEntry(source, encoding, { name, offset, size }, rowOffset);
    });
    return {
      entries,
      write: (edit) =>
        rewriteTable(
          {
            source,
            entries,
            headerSize: Header.size,
            table: { start: Header.size, end: dataStart },
            area: { start: dataStart, end: Math.min(dataEnd, source.size) },
            newRow: (name) => Row.encode({ name: encoding.encode(name) }),
            renameRow: (row, name) =>
              Row.encode({ name: renamedField(Row.read(viewOf(row), 0).name, encoding.encode(name)) }, row),
            placeRow: (row, { length }) => Row.write(row, 0, { size: length }),
            placeHeader: (header, { spots }) => Header.write(header, 0, { count: spots.length }),
          },
          edit,
        ),
    };
  },

  create: { blank: (fileName) => ({ [fileName]: Header.encode({ signature: latin1Bytes(SIGNATURE) }) }) },
});
