import { ALL_OPERATIONS, defineFormat, observedAlignment, signatureBid } from '../../archive/index.js';
import { bytes, Cursor, latin1Bytes, record, u32, viewOf } from '../../io/index.js';
import { rewriteTable, type TableEntry } from '../common/flat-table.js';
import { keepsNames, storedEntry, UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';
import { AURORA_TYPES, resourceKey, resourceName } from './resource-types.js';

/** RIM, little-endian: the Header, a Row for each resource, then data. */
const SIGNATURE = 'RIM V1.0';
const RESREF_BYTES = 16;
const Header = record({ signature: bytes(8), unknown: u32, count: u32, tableOffset: u32, reserved: bytes(100) });
const Row = record({ resref: bytes(RESREF_BYTES), type: u32, id: u32, offset: u32, size: u32 });

export const biowareRim = defineFormat<TableEntry>({
  id: 'bioware-rim',
  title: 'BioWare RIM',
  games: ['Knights of the Old Republic I and II', 'Jade Empire'],
  extensions: ['.rim'],
  operations: ALL_OPERATIONS,
  limits: { flatNames: true, archiveBytes: UNSIGNED_OFFSET_LIMIT },
  detect: (source) => signatureBid(source, SIGNATURE),

  read(source, { encoding }) {
    const { count, tableOffset } = new Cursor(source).record(Header, 'the header');
    const start = tableOffset || Header.size;
    const end = start + count * Row.size;
    const entries = new Cursor(source, start).table(Row, count, 'the file table', (row, rowOffset) => ({
      ...storedEntry(resourceName(row.resref, row.type, AURORA_TYPES, encoding), source, row.offset, row.size),
      rowOffset,
    }));
    const keyOf = (name: string) => resourceKey(name, RESREF_BYTES, AURORA_TYPES, encoding);
    return {
      entries,
      async write(edit) {
        const { archive, table } = await rewriteTable(
          {
            source,
            entries,
            headerSize: Header.size,
            table: { start, end },
            area: { start: end, end: source.size },
            alignment: observedAlignment(entries),
            newRow: (name) => Row.encode(keyOf(name)),
            renameRow: (row, name) => Row.encode(keyOf(name), row),
            placeRow: (row, { offset, length }) => Row.write(row, 0, { offset, size: length }),
            placeHeader: (header) => Header.write(header, 0, { count: edit.items.length }),
          },
          edit,
        );
        if (!keepsNames(edit)) for (const id of edit.items.keys()) Row.write(viewOf(table), id * Row.size, { id });
        return { archive };
      },
    };
  },

  create: {
    blank: (fileName) => ({
      [fileName]: Header.encode({ signature: latin1Bytes(SIGNATURE), tableOffset: Header.size }),
    }),
  },
});
