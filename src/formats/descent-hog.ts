import { ALL_OPERATIONS, type Directory, defineFormat, signatureBid } from '../archive/index.js';
import {
  bytes,
  type Content,
  Cursor,
  concatBytes,
  type Encoding,
  GrafsError,
  i32,
  JoinedSource,
  latin1Bytes,
  NO_BYTES,
  record,
  type Source,
  u32,
  untilNul,
} from '../io/index.js';
import { looksLikeName, SIGNED_OFFSET_LIMIT } from './common/flat-table.js';
import { dataOf, encodeNames, type NamedEntry, namedEntry, sortByName } from './common/stored-items.js';

/** Descent 1 and 2: a signature, then a FileHeader and the data for each file. In D2X-XL a negative size adds a LongName. */
const FileHeader = record({ name: bytes(13), size: i32 });
const LongName = record({ name: bytes(256) });
const SHORT_NAME_BYTES = 12;

/** Descent 3: the Header, Rows sorted by name, then the data in that order. */
const Header = record({ signature: bytes(4), count: u32, dataStart: u32, padding: bytes(56) });
const Row = record({ name: bytes(36), flags: u32, size: u32, time: u32 });

interface HogEntry extends NamedEntry {
  record: Uint8Array;
}

export const descentHog = defineFormat<HogEntry>({
  id: 'descent-hog',
  title: 'Descent HOG',
  games: ['Descent', 'Descent II', 'Descent 3', 'D2X-XL'],
  extensions: ['.hog', '.mn3'],
  versions: "DHF, D2X-XL's long names, and HOG2",
  operations: ALL_OPERATIONS,
  limits: { flatNames: true, archiveBytes: SIGNED_OFFSET_LIMIT },
  detect: (source) => signatureBid(source, ['DHF', 'D2X', 'HOG2'], 'likely'),
  read: (source, { encoding }) => (source.startsWith('HOG2') ? readTable : readRecords)(source, encoding),
  create: {
    variants: ['dhf', 'd2x', 'hog2'],
    blank(fileName, variant = /\.mn3$/i.test(fileName) ? 'hog2' : 'dhf') {
      const signature = latin1Bytes(variant.toUpperCase());
      const padding = new Uint8Array(56).fill(0xff);
      return {
        [fileName]: variant === 'hog2' ? Header.encode({ signature, dataStart: Header.size, padding }) : signature,
      };
    },
  },
});

function readRecords(source: Source, encoding: Encoding): Directory<HogEntry> {
  const allowsLongNames = source.startsWith('D2X');
  const cursor = new Cursor(source, 3);
  const entries: HogEntry[] = [];
  while (cursor.remaining > 0) {
    const start = cursor.position;
    const { name: shortName, size } = cursor.record(FileHeader, "a file's header");
    const name = untilNul(size < 0 ? cursor.record(LongName, 'a long name').name : shortName);
    // Only the first record tells a HOG from a text that starts with the same three letters.
    if (entries.length === 0 && !(looksLikeName(name) && shortName.includes(0) && Math.abs(size) <= cursor.remaining)) {
      throw new GrafsError('damaged', 'its first record is not that of a file', { offset: start });
    }
    const record = cursor.skip(start - cursor.position).bytes(FileHeader.size + (size < 0 ? LongName.size : 0));
    entries.push({ ...namedEntry(name, encoding, source, cursor.position, Math.abs(size)), record });
    cursor.skip(Math.abs(size));
  }
  return {
    entries,
    variant: allowsLongNames ? 'd2x' : 'dhf',
    limits: { nameBytes: allowsLongNames ? LongName.size - 1 : SHORT_NAME_BYTES },
    write(edit) {
      const pieces = encodeNames(edit.items, encoding).flatMap((item): Content[] => {
        const { operation, nameBytes, entry } = item;
        const data = dataOf(item);
        if (operation === 'keep') return [(entry as HogEntry).record, data];
        const keepsShortName = operation === 'replace' && entry.record.length === FileHeader.size;
        const isLong = !keepsShortName && nameBytes.length > SHORT_NAME_BYTES;
        if (isLong && data.size === 0)
          throw new GrafsError('refused', `"${item.name}" cannot be both empty and have a long name`);
        const name = keepsShortName ? undefined : nameBytes.subarray(0, SHORT_NAME_BYTES);
        const header = FileHeader.encode({ name, size: isLong ? -data.size : data.size }, entry?.record);
        return [header, isLong ? LongName.encode({ name: nameBytes }) : NO_BYTES, data];
      });
      return { archive: new JoinedSource(source.name, [source.head(3), ...pieces]) };
    },
  };
}

function readTable(source: Source, encoding: Encoding): Directory<HogEntry> {
  const cursor = new Cursor(source);
  const { count, dataStart } = cursor.record(Header, 'the header');
  let offset = dataStart;
  const entries = cursor.table(Row, count, 'the file table', (row): HogEntry => {
    offset += row.size;
    return {
      ...namedEntry(untilNul(row.name), encoding, source, offset - row.size, row.size),
      record: Row.encode(row),
    };
  });
  const gap = source.slice(cursor.position, dataStart - cursor.position);
  return {
    entries,
    variant: 'hog2',
    limits: { nameBytes: 35 },
    write(edit) {
      const order = sortByName(encodeNames(edit.items, encoding));
      const rows = order.map(({ operation, nameBytes, entry, content }) =>
        Row.encode(
          { name: entry && operation !== 'rename' ? undefined : nameBytes, size: content?.size },
          entry?.record,
        ),
      );
      const header = Header.encode(
        { count: rows.length, dataStart: Header.size + rows.length * Row.size + gap.size },
        source.head(Header.size),
      );
      const trailer = source.slice(Math.min(offset, source.size));
      return {
        archive: new JoinedSource(source.name, [header, concatBytes(rows), gap, ...order.map(dataOf), trailer]),
        order,
      };
    },
  };
}
