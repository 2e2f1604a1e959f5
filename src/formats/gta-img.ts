import {
  ALL_OPERATIONS,
  bid,
  type Directory,
  defineFormat,
  type Edit,
  type Item,
  type ReadContext,
  type Rewrite,
  signatureBid,
} from '../archive/index.js';
import {
  alignUp,
  bytes,
  Cursor,
  type Encoding,
  GrafsError,
  JoinedSource,
  latin1Bytes,
  MemorySource,
  NO_BYTES,
  record,
  type Source,
  splitExtension,
  u16,
  u32,
  viewOf,
} from '../io/index.js';
import { plainEntry, renamedField, rewriteTable, shareOfNames, type TableEntry } from './common/flat-table.js';

/**
 * GTA `.img`, little-endian, with offsets and sizes in sectors. Version 1 is bare data, with its rows in a `.dir` file
 * of the same name. Version 2 starts with the Header and the rows.
 */
const SECTOR = 2048;
const SIGNATURE = 'VER2';
const Header = record({ signature: bytes(4), count: u32 });
const Row1 = record({ sector: u32, sectors: u32, name: bytes(24) });
/** The game's own archives leave `storedSectors` at zero. */
const Row2 = record({ sector: u32, sectors: u16, storedSectors: u16, name: bytes(24) });
/** The engine needs a NUL after the name. */
const NAME_BYTES = 23;
const UNSUPPORTED = [
  { signature: '\x52\x2a\x4e\xa9', name: 'IMG version 3 (GTA IV)' },
  { signature: 'VERF', name: "fastman92's kind of IMG" },
];

interface ImgFile {
  data: Source;
  /** The `.dir` file, in version 1. */
  index?: Source;
  /** The name of whichever of the two files was not opened. */
  partnerName?: string;
}

export const gtaImg = defineFormat<TableEntry>({
  id: 'gta-img',
  title: 'GTA IMG',
  games: ['Grand Theft Auto III', 'GTA: Vice City', 'GTA: San Andreas', 'Bully'],
  extensions: ['.img', '.dir'],
  versions: '1 (with a .dir file), 2',
  operations: ALL_OPERATIONS,
  limits: { nameBytes: NAME_BYTES, flatNames: true },
  hasSignature: false,
  detect(source, context) {
    const signed = signatureBid(source, [SIGNATURE, ...UNSUPPORTED.map(({ signature }) => signature)], 'likely');
    if (signed) return signed;
    const pair = /\.(img|dir)$/i.test(context.fileName) ? findPair(source, context) : undefined;
    return pair && isIndexOf(pair.index, pair.data)
      ? bid('likely', 'it has a .dir file that fits its data')
      : undefined;
  },
  explain(source, { fileName, folder }) {
    const isIndex = /\.dir$/i.test(fileName) && source.size % Row1.size === 0;
    const isPart = isIndex || (/\.img$/i.test(fileName) && source.size % SECTOR === 0);
    if (!isPart || folder.open(partnerOf(fileName))) return undefined;
    const hint = `If it is half of a GTA IMG of version 1, it needs "${partnerOf(fileName)}" beside it.`;
    return { reason: 'not an archive of any known format', hint, missingFile: partnerOf(fileName) };
  },

  read(source, context) {
    const unsupported = UNSUPPORTED.find(({ signature }) => source.startsWith(signature));
    if (unsupported) throw new GrafsError('unsupported', `${unsupported.name} is not supported`);
    const file = source.startsWith(SIGNATURE) ? { data: source } : findPair(source, context);
    if (file) return readImg(file, source, context.encoding);
    throw new GrafsError('unknown-format', `an IMG of version 1 needs "${partnerOf(context.fileName)}" beside it`);
  },

  create: {
    variants: ['2', '1'],
    blank: (fileName, variant = /\.dir$/i.test(fileName) ? '1' : '2') =>
      variant === '1'
        ? { [fileName]: NO_BYTES, [partnerOf(fileName)]: NO_BYTES }
        : { [fileName]: Header.encode({ signature: latin1Bytes(SIGNATURE) }) },
  },
});

function partnerOf(fileName: string): string {
  const [stem, extension] = splitExtension(fileName);
  const partner = extension.toLowerCase() === '.dir' ? '.img' : '.dir';
  return stem + (/[A-Z]/.test(extension) ? partner.toUpperCase() : partner);
}

function findPair(source: Source, { fileName, folder }: ReadContext): Required<ImgFile> | undefined {
  const partnerName = partnerOf(fileName);
  const partner = folder.open(partnerName);
  if (!partner) return undefined;
  const [data, index] = /\.dir$/i.test(fileName) ? [partner, source] : [source, partner];
  return { data, index, partnerName };
}

function isIndexOf(index: Source, data: Source): boolean {
  if (index.size === 0) return data.size === 0;
  if (index.size % Row1.size !== 0 || data.startsWith(SIGNATURE)) return false;
  const { sector } = new Cursor(index).record(Row1);
  return sector * SECTOR <= data.size && shareOfNames(index, 0, Row1, index.size / Row1.size) > 0.5;
}

function readImg(file: ImgFile, opened: Source, encoding: Encoding): Directory<TableEntry> {
  const { data, index } = file;
  const cursor = new Cursor(index ?? data);
  const count = index ? Math.ceil(index.size / Row1.size) : cursor.record(Header, 'the header').count;
  const entryOf = (sector: number, sectors: number, name: Uint8Array, rowOffset: number): TableEntry =>
    plainEntry(data, encoding, { name, offset: sector * SECTOR, size: sectors * SECTOR }, rowOffset);
  const what = 'the file table';
  const entries = index
    ? cursor.table(Row1, count, what, (row, at) => entryOf(row.sector, row.sectors, row.name, at))
    : cursor.table(Row2, count, what, (row, at) => entryOf(row.sector, row.sectors || row.storedSectors, row.name, at));
  trimLastPadding(entries, data.size);
  return {
    entries,
    variant: index ? '1' : '2',
    isSecondary: opened === index,
    write: (edit) => write(file, opened, entries, encoding, edit),
  };
}

/**
 * Sizes are only known in sectors, and writers leave out the padding of the file's last one. Where more than that is
 * missing the file is cut off, and every entry that runs past its end is damaged.
 */
function trimLastPadding(entries: TableEntry[], fileSize: number): void {
  const short = entries.filter(({ offset, size }) => size > 0 && offset + size > fileSize);
  const isOnlyPadding = ({ offset, size }: TableEntry): boolean => offset + size - fileSize < SECTOR;
  // A row that points far beyond the others is wrong by itself, and says nothing about the file's end.
  const followsEnd = ({ offset }: TableEntry): boolean => offset <= alignUp(fileSize, SECTOR);
  if (!short.filter(followsEnd).every(isOnlyPadding)) return;
  for (const entry of short.filter(isOnlyPadding)) entry.size = entry.storedSize = fileSize - entry.offset;
}

function padded(content: Source): Source {
  return new JoinedSource(content.name, [content, new Uint8Array(alignUp(content.size, SECTOR) - content.size)]);
}

async function write(
  { data, index, partnerName }: ImgFile,
  opened: Source,
  entries: TableEntry[],
  encoding: Encoding,
  edit: Edit<TableEntry>,
): Promise<Rewrite<TableEntry>> {
  const items = edit.items.map((item) => (item.content ? { ...item, content: padded(item.content) } : item));
  const headerSize = index ? 0 : Header.size;
  const tableEnd = headerSize + entries.length * Row1.size;
  const { archive, table, spots } = await rewriteTable(
    {
      source: data,
      entries,
      headerSize,
      table: { start: headerSize, end: tableEnd, source: index },
      area: { start: index ? 0 : tableEnd, end: data.size },
      alignment: SECTOR,
      padsEnd: true,
      newRow: (name) => Row1.encode({ name: encoding.encode(name) }),
      renameRow: (row, name) =>
        Row1.encode({ name: renamedField(Row1.read(viewOf(row), 0).name, encoding.encode(name)) }, row),
      placeRow(row, { offset, length }, { name, content }) {
        const old = Row2.read(row, 0);
        const sectors = Math.ceil(length / SECTOR);
        Row1.write(row, 0, { sector: Math.ceil(offset / SECTOR) });
        if (!content) return;
        if (index) Row1.write(row, 0, { sectors });
        else if (sectors > 0xffff) {
          throw new GrafsError('limit', `"${name}" takes ${length} bytes; IMG 2 allows ${0xffff * SECTOR} a file`);
        } else Row2.write(row, 0, { sectors, storedSectors: old.storedSectors && sectors });
      },
      placeHeader: index ? undefined : (header) => Header.write(header, 0, { count: items.length }),
    },
    { items, removed: edit.removed },
  );
  // An entry that ended early gains its padding once something follows it.
  const order = items.map((item, at): Item<TableEntry> => {
    const { offset, length } = spots[at];
    if (item.content || length % SECTOR === 0 || offset + length === archive.size) return item;
    return { ...item, content: padded(data.slice((item.entry as TableEntry).offset, length)) };
  });
  if (!index) return { archive, order };
  const newIndex = new MemorySource(table, index.name);
  const [own, partner] = opened === index ? [newIndex, archive] : [archive, newIndex];
  return { archive: own, siblings: new Map([[partnerName as string, partner]]), order };
}
