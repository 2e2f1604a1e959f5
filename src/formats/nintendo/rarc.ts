import {
  ALL_OPERATIONS,
  type Directory,
  defineFormat,
  type Edit,
  type Item,
  Layout,
  type Rewrite,
} from '../../archive/index.js';
import {
  alignUp,
  bytes,
  Cursor,
  concatBytes,
  type Encoding,
  GrafsError,
  latin1Bytes,
  latin1Text,
  type RowOf,
  record,
  type Source,
  splitExtension,
  u8,
  u16be,
  u32be,
  viewOf,
} from '../../io/index.js';
import type { TableEntry } from '../common/flat-table.js';
import {
  editTree,
  foldersOf,
  isFolder,
  leavesOf,
  nameInPool,
  requireDepth,
  type TreeFolder,
  type TreeNode,
} from '../common/folder-tree.js';
import { copiedIndex, type LeadingIndex, NamePool } from '../common/leading-index.js';
import { readPacked } from '../common/packed-whole.js';
import { asciiLower, asciiUpper, keepsNames, storedEntry, UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';
import { nintendoBid, packingOf } from './packing.js';

/**
 * RARC, big-endian: the Header, a Folder for each folder, their Rows, names, then data. Offsets count from BASE.
 * The data is in three regions: what is loaded into main memory, into audio memory, and what stays on the disc.
 */
const SIGNATURE = 'RARC';
const BASE = 32;
const Header = record({
  signature: bytes(4),
  fileSize: u32be,
  base: u32be,
  dataOffset: u32be,
  dataSize: u32be,
  mramSize: u32be,
  aramSize: u32be,
  dvdSize: u32be,
  folderCount: u32be,
  foldersOffset: u32be,
  rowCount: u32be,
  rowsOffset: u32be,
  namesSize: u32be,
  namesOffset: u32be,
  nextId: u16be,
  idsAreRowNumbers: u8,
  padding: bytes(5),
});
const Folder = record({ tag: bytes(4), nameOffset: u32be, hash: u16be, rowCount: u16be, firstRow: u32be });
/** In a folder's row, `offset` is the number of its Folder. */
const Row = record({
  id: u16be,
  hash: u16be,
  flags: u8,
  zero: u8,
  nameOffset: u16be,
  offset: u32be,
  size: u32be,
  unused: u32be,
});
const FLAG = { file: 0x01, folder: 0x02, compressed: 0x04, mram: 0x10, aram: 0x20, yaz0: 0x80 };
const COMPRESSION_FLAGS: Record<string, number> = { Yaz0: FLAG.compressed | FLAG.yaz0, Yay0: FLAG.compressed };
const FOLDER_ID = 0xffff;
const ALIGNMENT = 32;
const DOTS = ['.', '..'].map(latin1Bytes);

interface RarcEntry extends TableEntry {
  id: number;
  flags: number;
}

export const nintendoRarc = defineFormat<RarcEntry>({
  id: 'nintendo-rarc',
  title: 'Nintendo RARC',
  games: ['Super Mario Sunshine', 'Super Mario Galaxy', 'The Wind Waker', 'Twilight Princess', 'Pikmin 2'],
  extensions: ['.arc', '.rarc', '.szs', '.szp'],
  versions: 'plain, or under Yaz0, Yay0 or LZ77',
  operations: ALL_OPERATIONS,
  limits: { archiveBytes: UNSIGNED_OFFSET_LIMIT },
  detect: (source) => nintendoBid(source, SIGNATURE, source.startsWith('\0\0\0\x20', 8)),
  read: (source, { encoding }) => readPacked(source, packingOf(source, SIGNATURE), (plain) => read(plain, encoding)),
  create: {
    blank(fileName) {
      const name = latin1Bytes(asciiLower(splitExtension(fileName)[0]).replace(/[^ -~]/g, '_'));
      const header = Header.encode({ signature: latin1Bytes(SIGNATURE), base: BASE, idsAreRowNumbers: 1 });
      return { [fileName]: buildIndex({ name, children: [] }, header).bytes };
    },
  },
});

function read(source: Source, encoding: Encoding): Directory<RarcEntry> {
  const header = new Cursor(source).record(Header, 'the header');
  const at = (offset: number): Cursor => new Cursor(source, BASE + offset);
  const folders = at(header.foldersOffset).table(Folder, header.folderCount, 'the folder table', (folder) => folder);
  const rows = at(header.rowsOffset).table(Row, header.rowCount, 'the file table', (row, rowOffset) => ({
    row,
    rowOffset,
  }));
  const pool = at(header.namesOffset).bytes(header.namesSize, 'the table of names');
  let rowsLeft = rows.length;
  const readFolder = (number: number, prefix: string, depth: number): TreeFolder<RarcEntry> => {
    requireDepth(depth);
    const folder = folders.at(number);
    rowsLeft -= folder?.rowCount ?? 0;
    if (!folder || rowsLeft < 0 || folder.firstRow + folder.rowCount > rows.length) {
      throw new GrafsError('damaged', 'its folders do not match its file table');
    }
    const own = rows.slice(folder.firstRow, folder.firstRow + folder.rowCount);
    const children = own.flatMap(
      ({ row: { id, flags, nameOffset, offset, size }, rowOffset }): TreeNode<RarcEntry>[] => {
        const name = nameInPool(pool, nameOffset);
        const step = encoding.decode(name);
        if (flags & FLAG.folder)
          return /^\.\.?$/.test(step) ? [] : [{ ...readFolder(offset, `${prefix + step}/`, depth + 1), name }];
        const entry = storedEntry(prefix + step, source, BASE + header.dataOffset + offset, size);
        return [{ name, leaf: { ...entry, rowOffset, id, flags } }];
      },
    );
    return { name: nameInPool(pool, folder.nameOffset), children, record: folder.tag };
  };
  const root = readFolder(0, '', 0);
  return {
    entries: leavesOf(root),
    details: ({ id }) => ({ id }),
    write(edit) {
      // The game lowers the case of the name that it looks for.
      const index = keepsNames(edit)
        ? copiedIndex(source, BASE + header.dataOffset, edit)
        : buildIndex(editTree(root, edit.items, { encoding, spell: asciiLower }), source.head(Header.size));
      return write(source, header, index, edit);
    },
  };
}

async function write(
  source: Source,
  { dataOffset, mramSize, aramSize, dvdSize }: RowOf<typeof Header>,
  index: LeadingIndex<RarcEntry>,
  { removed }: Edit<RarcEntry>,
): Promise<Rewrite<RarcEntry>> {
  const start = BASE + dataOffset;
  const addsToAram = mramSize === 0 && aramSize > 0;
  const mramEnd = Math.min(start + mramSize, source.size);
  const aramEnd = Math.min(mramEnd + aramSize, source.size);
  const layout = new Layout(source);
  layout.replace(0, start, index.bytes);
  const area = { start, end: addsToAram ? aramEnd : mramEnd, alignment: ALIGNMENT };
  const spots = await layout.placeEntries({ items: index.order, removed }, area);
  const [newMramEnd, newAramEnd] = [mramEnd, aramEnd].map((end) => layout.keep(end, 0, ALIGNMENT));
  layout.keepEndAligned(ALIGNMENT);
  const archive = layout.settle();

  const view = viewOf(index.bytes);
  const newStart = index.bytes.length;
  index.order.forEach(({ entry, content }, place) => {
    let flags = entry?.flags ?? FLAG.file | (addsToAram ? FLAG.aram : FLAG.mram);
    // The game unpacks an entry that is flagged as compressed, so the flag follows the content.
    if (content && (!entry || flags & FLAG.compressed))
      flags = (flags & ~COMPRESSION_FLAGS.Yaz0) | (COMPRESSION_FLAGS[latin1Text(content.head(4))] ?? 0);
    const { offset, length } = spots[place];
    Row.write(view, index.rowOffsets[place], { flags, offset: Math.max(offset - newStart, 0), size: length });
  });
  const newMramSize = addsToAram ? 0 : newMramEnd.offset - newStart;
  Header.write(view, 0, {
    fileSize: archive.size,
    dataSize: archive.size - newStart,
    mramSize: newMramSize,
    aramSize: newAramEnd.offset - newStart - newMramSize,
    dvdSize: dvdSize && archive.size - newAramEnd.offset,
  });
  return { archive, order: index.order };
}

const hashOf = (name: Uint8Array): number => name.reduce((hash, byte) => (hash * 3 + byte) & 0xffff, 0);

/** Files keep their ids, by which some games ask for them. */
function buildIndex(root: TreeFolder<Item<RarcEntry>>, oldHeader: Uint8Array): LeadingIndex<RarcEntry> {
  const old = Header.read(viewOf(oldHeader), 0);
  const folders = foldersOf(root);
  const numbers = new Map(folders.map((folder, number) => [folder, number]));
  const order = leavesOf(root);
  const takenIds = new Set(order.map(({ entry }) => entry?.id));
  let nextId = order.reduce((next, { entry }) => Math.max(next, (entry?.id ?? -1) + 1), 0);
  let { idsAreRowNumbers } = old;

  const pool = new NamePool();
  const dotOffsets = DOTS.map((dots) => pool.add(dots));
  const nameOffsets = new Map(folders.map((folder) => [folder, pool.add(folder.name)]));
  const parents = new Map<TreeFolder<Item<RarcEntry>>, number>();
  const rowsOffset = BASE + alignUp(folders.length * Folder.size, ALIGNMENT);
  const rows: Uint8Array[] = [];
  const rowOffsets = new Map<Item<RarcEntry>, number>();
  const addFolderRow = (name: Uint8Array, nameOffset = 0, offset = 0xffffffff): void => {
    rows.push(
      Row.encode({ id: FOLDER_ID, hash: hashOf(name), flags: FLAG.folder, nameOffset, offset, size: Folder.size }),
    );
  };
  const records = folders.map((folder, number) => {
    const firstRow = rows.length;
    for (const child of folder.children) {
      if (isFolder(child)) {
        parents.set(child, number);
        addFolderRow(child.name, nameOffsets.get(child), numbers.get(child));
        continue;
      }
      const id = child.leaf.entry?.id ?? (takenIds.has(rows.length) ? nextId : rows.length);
      takenIds.add(id);
      nextId = Math.max(nextId, id + 1);
      if (id !== rows.length) idsAreRowNumbers = 0;
      rowOffsets.set(child.leaf, BASE + rowsOffset + rows.length * Row.size);
      rows.push(Row.encode({ id, hash: hashOf(child.name), nameOffset: pool.add(child.name) }));
    }
    addFolderRow(DOTS[0], dotOffsets[0], number);
    addFolderRow(DOTS[1], dotOffsets[1], parents.get(folder));
    const tag =
      folder.record ?? latin1Bytes(number === 0 ? 'ROOT' : asciiUpper(latin1Text(folder.name)).padEnd(4).slice(0, 4));
    const nameOffset = nameOffsets.get(folder);
    return Folder.encode({ tag, nameOffset, hash: hashOf(folder.name), rowCount: rows.length - firstRow, firstRow });
  });

  const namesOffset = rowsOffset + alignUp(rows.length * Row.size, ALIGNMENT);
  const namesSize = alignUp(pool.size, ALIGNMENT);
  const index = new Uint8Array(BASE + namesOffset + namesSize);
  index.set(oldHeader);
  Header.write(viewOf(index), 0, {
    fileSize: index.length,
    dataOffset: index.length - BASE,
    folderCount: folders.length,
    foldersOffset: BASE,
    rowCount: rows.length,
    rowsOffset,
    namesSize,
    namesOffset,
    nextId: Math.max(nextId, idsAreRowNumbers ? rows.length : 0),
    idsAreRowNumbers,
  });
  index.set(concatBytes(records), Header.size);
  index.set(concatBytes(rows), BASE + rowsOffset);
  pool.writeInto(index, BASE + namesOffset);
  return { bytes: index, order, rowOffsets: order.map((item) => rowOffsets.get(item) as number) };
}
