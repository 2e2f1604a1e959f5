import {
  ALL_OPERATIONS,
  defineFormat,
  type Edit,
  Layout,
  type RawEntry,
  type Rewrite,
  signatureBid,
  spelling,
  usualSeparator,
} from '../archive/index.js';
import type { CipherSpec } from '../codecs/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  copyOf,
  type Encoding,
  GrafsError,
  latin1Bytes,
  type RowOf,
  record,
  type Source,
  u8,
  u16,
  u32,
  viewOf,
} from '../io/index.js';

/** Snowy `.arf`, little-endian: the Header, a length byte and a scrambled name per file, a Row per file, data. */
const SIGNATURE = 'AR\0\0';
const Header = record({ signature: bytes(4), count: u32, nameKey: u32, tableOffset: u32 });
const Row = record({ id: u16, unknown: u16, offset: u32, size: u32, key: u8, unknownLow: u8, unknownHigh: u16 });
const SCRAMBLED_BYTES = 20;
const NAME_BYTES = 255;
/** Any key will do for a new archive. */
const NEW_NAME_KEY = 0x5a3c96e1;

interface ArfEntry extends RawEntry {
  index: number;
}

const dataCiphers: CipherSpec[] = [];

function dataCipher(key: number): CipherSpec | undefined {
  if (key === 0) return undefined;
  dataCiphers[key] ??= { name: 'xor', key: Uint8Array.of(key), limit: SCRAMBLED_BYTES };
  return dataCiphers[key];
}

/** In place and its own inverse. The key covers whole groups of four bytes: the last one to three stay plain. */
function scrambleName(name: Uint8Array, key: number): Uint8Array {
  for (let at = (name.length & ~3) - 1; at >= 0; at--) name[at] ^= key >>> ((at & 3) * 8);
  return name;
}

export const snowyArf = defineFormat<ArfEntry>({
  id: 'snowy-arf',
  title: 'Snowy ARF',
  games: ['Snowy: Fish Frenzy', "Snowy: The Bear's Adventures", 'The Apprentice: Los Angeles'],
  extensions: ['.arf'],
  operations: ALL_OPERATIONS,
  limits: { nameBytes: NAME_BYTES },
  // The signature is short, so it takes a successful read to be sure.
  detect: (source) => signatureBid(source, SIGNATURE, 'likely'),

  read(source, { encoding }) {
    const header = new Cursor(source).record(Header, 'the header');
    const { entries, nameStarts } = readTable(source, header, encoding);
    return { entries, write: (edit) => write({ source, header, entries, nameStarts, encoding }, edit) };
  },

  create: {
    blank: (fileName) => ({
      [fileName]: Header.encode({ signature: latin1Bytes(SIGNATURE), nameKey: NEW_NAME_KEY, tableOffset: Header.size }),
    }),
  },
});

interface ArfFile {
  source: Source;
  header: RowOf<typeof Header>;
  entries: ArfEntry[];
  /** Where each name's length byte lies among the names, and where the last name ends. */
  nameStarts: Uint32Array;
  encoding: Encoding;
}

function readTable(
  source: Source,
  header: ArfFile['header'],
  encoding: Encoding,
): Pick<ArfFile, 'entries' | 'nameStarts'> {
  const rows = new Cursor(source, header.tableOffset);
  rows.expect(header.count, Row.size, 'the file table');
  if (header.tableOffset < Header.size)
    throw new GrafsError('damaged', 'the file table overlaps the header', { offset: header.tableOffset });
  const names = new Cursor(source.slice(0, header.tableOffset), Header.size);
  const nameStarts = new Uint32Array(header.count + 1);
  const buffer = new Uint8Array(NAME_BYTES);
  const entries = rows.table(Row, header.count, 'the file table', ({ offset, size, key }, _, index): ArfEntry => {
    const length = names.remaining > 0 ? names.u8() : undefined;
    if (length === undefined || length > names.remaining) {
      const offset = Header.size + nameStarts[index];
      throw new GrafsError('damaged', `name ${index + 1} runs into the file table`, { offset });
    }
    buffer.set(names.bytes(length));
    nameStarts[index + 1] = names.position - Header.size;
    const name = encoding.decode(scrambleName(buffer.subarray(0, length), header.nameKey));
    return { name, path: '', source, offset, storedSize: size, size, cipher: dataCipher(key), index };
  });
  return { entries, nameStarts };
}

async function write(file: ArfFile, edit: Edit<ArfEntry>): Promise<Rewrite<ArfEntry>> {
  const { source, header, entries, nameStarts } = file;
  const oldTable = source.read(header.tableOffset, entries.length * Row.size);
  const oldRows = viewOf(oldTable);
  const separator = usualSeparator(entries, '\\');
  const newNames = edit.items.flatMap((item) => (item.entry ? [] : encodeName(spelling(item, separator), file)));

  const newHeader = copyOf(source.read(0, Header.size));
  const table = new Uint8Array(edit.items.length * Row.size);
  const rows = viewOf(table);
  const layout = new Layout(source);
  layout.replace(0, Header.size, newHeader);
  for (const { index } of edit.removed)
    layout.drop(Header.size + nameStarts[index], nameStarts[index + 1] - nameStarts[index]);
  for (const item of edit.items) {
    if (item.operation !== 'rename') continue;
    const [start, end] = nameStarts.subarray(item.entry.index);
    layout.replace(Header.size + start, end - start, encodeName(spelling(item, separator), file));
  }
  layout.insert(Header.size + nameStarts[entries.length], concatBytes(newNames));
  const tableSpot = layout.replace(header.tableOffset, oldTable.length, table);

  let id = entries.reduce((highest, { index }) => Math.max(highest, Row.read(oldRows, index * Row.size).id), 0);
  edit.items.forEach(({ entry }, index) => {
    if (entry) table.set(oldTable.subarray(entry.index * Row.size, (entry.index + 1) * Row.size), index * Row.size);
    // Rows pair with names by position, so an id that wraps around does no harm.
    else Row.write(rows, index * Row.size, { id: ++id & 0xffff, key: (id % 255) + 1 });
  });
  const area = { start: header.tableOffset + oldTable.length, end: source.size };
  const spots = await layout.placeEntries(edit, area, (content, _, index) =>
    edit.store(content, { cipher: dataCipher(Row.read(rows, index * Row.size).key) }),
  );

  const archive = layout.settle();
  for (const [index, { offset, length }] of spots.entries())
    Row.write(rows, index * Row.size, { offset, size: length });
  Header.write(viewOf(newHeader), 0, { count: spots.length, tableOffset: tableSpot.offset });
  return { archive };
}

function encodeName(name: string, { encoding, header }: ArfFile): Uint8Array {
  const encoded = copyOf(encoding.encode(name));
  return concatBytes([Uint8Array.of(encoded.length), scrambleName(encoded, header.nameKey)]);
}
