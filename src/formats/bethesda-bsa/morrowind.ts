import {
  type Directory,
  type Edit,
  hasNewName,
  Layout,
  type RawEntry,
  type ReadContext,
  type Rewrite,
} from '../../archive/index.js';
import { Cursor, concatBytes, type Encoding, type RowOf, record, type Source, u32, viewOf } from '../../io/index.js';
import { hexName, lowered, refuseSharedHashes } from '../common/bethesda-names.js';
import { type Hash, keyOf, morrowindHash } from './hashes.js';
import { MorrowindHeader } from './structures.js';

const FileRow = record({ size: u32, offset: u32 });
const NameRow = record({ offset: u32 });
const HashRow = record({ low: u32, high: u32 });

interface MorrowindEntry extends RawEntry {
  nameOffset: number;
  hash: Hash;
}

interface MorrowindFile {
  source: Source;
  encoding: Encoding;
  header: RowOf<typeof MorrowindHeader>;
  names: Cursor;
  dataStart: number;
}

export function readMorrowind(source: Source, { encoding }: ReadContext): Directory<MorrowindEntry> {
  const cursor = new Cursor(source);
  const header = cursor.record(MorrowindHeader, 'the header');
  const { count } = header;
  const hashStart = MorrowindHeader.size + header.hashOffset;
  const dataStart = hashStart + count * HashRow.size;
  const hashes = new Cursor(source, hashStart).table(HashRow, count, 'the hash table', (row) => row);
  const rows = cursor.table(FileRow, count, 'the file table', (row) => row);
  const nameOffsets = cursor.table(NameRow, count, 'the name table', (row) => row.offset);
  const names = new Cursor(cursor.bytes(hashStart - cursor.position, 'the list of names'));
  const entries = rows.map(({ size, offset }, index): MorrowindEntry => {
    const nameOffset = nameOffsets[index];
    const hash = hashes[index];
    // The game goes by the hash, so a file whose name is lost is still sound.
    const name =
      nameOffset < names.source.size
        ? encoding.decode(nameAt(names, nameOffset))
        : hexName(hash.high, 8) + hexName(hash.low, 8);
    return { name, source, offset: dataStart + offset, storedSize: size, size, nameOffset, hash };
  });
  return {
    entries,
    variant: 'morrowind',
    write: (edit) => write({ source, encoding, header, names, dataStart }, edit),
  };
}

async function write(file: MorrowindFile, edit: Edit<MorrowindEntry>): Promise<Rewrite<MorrowindEntry>> {
  const { source, header, names, dataStart } = file;
  const rows = edit.items.map((item) => {
    const entry = hasNewName(item) ? undefined : item.entry;
    const isNamed = entry && entry.nameOffset < names.source.size;
    const name = isNamed
      ? nameAt(names, entry.nameOffset)
      : file.encoding.encode((entry?.name ?? lowered(item)).replaceAll('/', '\\'));
    return { item, name, hash: entry?.hash ?? morrowindHash(name) };
  });
  const hasNewNames = edit.items.some(hasNewName);
  if (hasNewNames) {
    refuseSharedHashes(rows, ({ hash }) => keyOf(hash));
    rows.sort((a, b) => a.hash.low - b.hash.low || a.hash.high - b.hash.high);
  }
  const nameTables =
    hasNewNames || edit.removed.length > 0
      ? encodeNames(rows.map(({ name }) => name))
      : source.read(MorrowindHeader.size + rows.length * FileRow.size, header.hashOffset - rows.length * FileRow.size);
  const hashOffset = rows.length * FileRow.size + nameTables.length;
  const tables = concatBytes([
    MorrowindHeader.encode({ ...header, hashOffset, count: rows.length }),
    new Uint8Array(rows.length * FileRow.size),
    nameTables,
    ...rows.map(({ hash }) => HashRow.encode(hash)),
  ]);

  const order = rows.map(({ item }) => item);
  const layout = new Layout(source);
  layout.replace(0, dataStart, tables);
  const spots = await layout.placeEntries({ ...edit, items: order }, { start: dataStart, end: source.size });
  const archive = layout.settle();
  spots.forEach(({ offset, length }, index) => {
    const row = { size: length, offset: Math.max(offset - tables.length, 0) };
    FileRow.write(viewOf(tables), MorrowindHeader.size + index * FileRow.size, row);
  });
  return { archive, order };
}

function nameAt(names: Cursor, offset: number): Uint8Array {
  names.position = offset;
  return names.untilNul();
}

/** Their offsets, then the names themselves. */
function encodeNames(names: Uint8Array[]): Uint8Array {
  const start = names.length * NameRow.size;
  const tables = new Uint8Array(names.reduce((size, name) => size + name.length + 1, start));
  const view = viewOf(tables);
  let offset = 0;
  names.forEach((name, index) => {
    NameRow.write(view, index * NameRow.size, { offset });
    tables.set(name, start + offset);
    offset += name.length + 1;
  });
  return tables;
}
