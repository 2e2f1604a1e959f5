import {
  ALL_OPERATIONS,
  type Directory,
  defineFormat,
  type Edit,
  hasNewName,
  Layout,
  type Rewrite,
} from '../../archive/index.js';
import {
  alignUp,
  bytes,
  Cursor,
  concatBytes,
  copyOf,
  type Encoding,
  GrafsError,
  latin1Bytes,
  NO_BYTES,
  record,
  type Source,
  u16,
  u16be,
  u32,
  u32be,
  viewOf,
} from '../../io/index.js';
import {
  findingByIdentity,
  hashedName,
  hashInName,
  requireDistinctKeys,
  sniffExtension,
} from '../common/derived-names.js';
import { nameInPool } from '../common/folder-tree.js';
import { NamePool } from '../common/leading-index.js';
import { readPacked } from '../common/packed-whole.js';
import { encodeNames, keepsNames, type NamedEntry, namedEntry, UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';
import { nintendoBid, packingOf } from './packing.js';
import { alignmentsOf } from './sarc-alignment.js';

/** SARC, in the console's byte order: the Header, Rows sorted by hash, a block of names, then data. */
function structures(isLittle: boolean) {
  const [short, long] = isLittle ? [u16, u32] : [u16be, u32be];
  return {
    isLittle,
    Header: record({
      signature: bytes(4),
      headerSize: short,
      byteOrder: short,
      fileSize: long,
      dataStart: long,
      version: short,
      reserved: short,
      tableTag: bytes(4),
      tableHeaderSize: short,
      count: short,
      multiplier: long,
    }),
    /** The top byte of `name` counts the names with this hash, or is 0 for none. The rest is an offset in words. */
    Row: record({ hash: long, name: long, start: long, end: long }),
    NamesHeader: record({ tag: bytes(4), headerSize: short, reserved: short }),
  };
}
type Structures = ReturnType<typeof structures>;

const SIGNATURE = 'SARC';
const HAS_NAME = 1 << 24;
const NAME_ALIGNMENT = 4;

interface SarcEntry extends NamedEntry {
  hash: number;
}

export const nintendoSarc = defineFormat<SarcEntry>({
  id: 'nintendo-sarc',
  title: 'Nintendo SARC',
  games: ['Breath of the Wild', 'Mario Kart 8', 'Super Mario Odyssey', 'Splatoon'],
  extensions: ['.sarc', '.szs', '.pack', '.ssarc', '.arc'],
  versions: 'both byte orders, with or without names; plain, or under Yaz0 or LZ77',
  operations: ALL_OPERATIONS,
  limits: { archiveBytes: UNSIGNED_OFFSET_LIMIT, entries: 0x3fff, caseSensitive: true },
  detect: (source) => nintendoBid(source, SIGNATURE, source.startsWith('SFAT', 20)),
  read: (source, { encoding, names }) =>
    readPacked(source, packingOf(source, SIGNATURE), (plain) => read(plain, encoding, names)),
  create: {
    variants: ['little-endian', 'big-endian'],
    blank(fileName, variant) {
      const { Header, NamesHeader } = structures(variant !== 'big-endian');
      const size = Header.size + NamesHeader.size;
      const header = Header.encode({
        signature: latin1Bytes(SIGNATURE),
        headerSize: 20,
        byteOrder: 0xfeff,
        fileSize: size,
        dataStart: size,
        version: 0x100,
        tableTag: latin1Bytes('SFAT'),
        tableHeaderSize: 12,
        multiplier: 101,
      });
      return { [fileName]: concatBytes([header, NamesHeader.encode({ tag: latin1Bytes('SFNT'), headerSize: 8 })]) };
    },
  },
});

function read(source: Source, encoding: Encoding, candidates: readonly string[]): Directory<SarcEntry> {
  const layouts = structures(source.startsWith('\xff\xfe', 6));
  const { Header, Row, NamesHeader, isLittle } = layouts;
  const cursor = new Cursor(source);
  const { dataStart, count, multiplier } = cursor.record(Header, 'the header');
  const rows = cursor.table(Row, count, 'the file table', (row) => row);
  cursor.record(NamesHeader, 'the table of names');
  const poolStart = cursor.position;
  const pool = cursor.bytes(dataStart - poolStart, 'the table of names');
  // The Switch reads a name's bytes as signed, and the Wii U as unsigned.
  const hashOf = (name: string): number =>
    encoding
      .encode(name)
      .reduce((hash, byte) => (Math.imul(hash, multiplier) + (isLittle ? (byte << 24) >> 24 : byte)) >>> 0, 0);
  const hasAllNames = rows.every(({ name }) => name >= HAS_NAME);
  const guesses = new Map(hasAllNames ? [] : candidates.map((name) => [hashOf(name), name]));

  let indexEnd = poolStart;
  const entries = rows.map(({ hash, name, start, end }): SarcEntry => {
    if (end < start) throw new GrafsError('damaged', 'an entry ends before it starts');
    const nameOffset = (name % HAS_NAME) * NAME_ALIGNMENT;
    const nameBytes = name >= HAS_NAME ? nameInPool(pool, nameOffset) : NO_BYTES;
    if (nameBytes.length > 0) indexEnd = Math.max(indexEnd, poolStart + nameOffset + nameBytes.length + 1);
    const entry = { ...namedEntry(nameBytes, encoding, source, dataStart + start, end - start), hash };
    entry.name ||= guesses.get(hash) ?? hashedName(hash, sniffExtension(source, entry.offset, entry.size));
    return entry;
  });
  return {
    entries,
    variant: isLittle ? 'little-endian' : 'big-endian',
    details: ({ hash }) => ({ hash }),
    ...findingByIdentity(entries, hashInName, hashOf),
    write: (edit) => write({ source, layouts, entries, dataStart, indexEnd, encoding, hashOf }, edit),
  };
}

interface SarcFile {
  source: Source;
  layouts: Structures;
  entries: SarcEntry[];
  dataStart: number;
  /** Where the last name ends. */
  indexEnd: number;
  encoding: Encoding;
  hashOf(name: string): number;
}

function write(file: SarcFile, edit: Edit<SarcEntry>): Rewrite<SarcEntry> {
  const { source, entries, dataStart, encoding, hashOf } = file;
  const { Header, Row, NamesHeader } = file.layouts;
  const order = encodeNames(edit.items, encoding, (name) => (hashInName(name) === undefined ? name : '')).map(
    (item) => ({
      ...item,
      hash: hasNewName(item) ? (hashInName(item.name) ?? hashOf(item.name)) : (item.entry as SarcEntry).hash,
    }),
  );
  if (!keepsNames(edit)) order.sort((a, b) => a.hash - b.hash);
  requireDistinctKeys(
    order,
    order.map(({ hash }) => hash),
    'hash',
  );
  const alignments = alignmentsOf(order, entries, file.indexEnd);
  const greatest = alignments.reduce((most, alignment) => Math.max(most, alignment), NAME_ALIGNMENT);
  const rowOffset = (place: number): number => Header.size + place * Row.size;

  let index = copyOf(source.read(0, dataStart));
  if (!keepsNames(edit) || (edit.items.some(({ content }) => content) && dataStart % greatest !== 0)) {
    const pool = new NamePool();
    let repeats = 0;
    const rows = order.map(({ hash, nameBytes }, place) => {
      repeats = order[place - 1]?.hash === hash ? repeats + 1 : 1;
      const name = nameBytes.length > 0 ? repeats * HAS_NAME + pool.add(nameBytes, NAME_ALIGNMENT) / NAME_ALIGNMENT : 0;
      return Row.encode({ hash, name });
    });
    const table = concatBytes([
      source.head(Header.size),
      ...rows,
      source.read(rowOffset(entries.length), NamesHeader.size),
    ]);
    index = new Uint8Array(alignUp(table.length + pool.size, greatest));
    index.set(table);
    pool.writeInto(index, table.length);
  }

  const layout = new Layout(source);
  layout.replace(0, dataStart, index);
  const spots = order.map(({ entry, content }, place) => {
    const alignment = alignments[place];
    if (entry && !content) return layout.keep(entry.offset, entry.size, alignment);
    const isInPlace = entry && entry.offset % alignment === 0 && entry.offset <= source.size;
    if (isInPlace) return layout.replace(entry.offset, entry.size, content as Source, alignment);
    if (entry) layout.drop(entry.offset, entry.size);
    return layout.insert(source.size, content as Source, alignment);
  });
  for (const { offset, size } of edit.removed) layout.drop(offset, size);
  const archive = layout.settle();

  const view = viewOf(index);
  Header.write(view, 0, { fileSize: archive.size, dataStart: index.length, count: order.length });
  spots.forEach(({ offset, length }, place) => {
    Row.write(view, rowOffset(place), { start: offset - index.length, end: offset - index.length + length });
  });
  return { archive, order };
}
