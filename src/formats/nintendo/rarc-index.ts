import type { Item } from '../../archive/index.js';
import {
  alignUp,
  bytes,
  concatBytes,
  latin1Bytes,
  latin1Text,
  record,
  u8,
  u16be,
  u32be,
  viewOf,
} from '../../io/index.js';
import type { TableEntry } from '../common/flat-table.js';
import { foldersOf, isFolder, leavesOf, type TreeFolder } from '../common/folder-tree.js';
import { type LeadingIndex, NamePool } from '../common/leading-index.js';
import { asciiUpper } from '../common/stored-items.js';

/**
 * RARC, big-endian: the Header, a Folder for each folder, their Rows, names, then data. Offsets count from BASE.
 * The data is in three regions: what is loaded into main memory, into audio memory, and what stays on the disc.
 */
export const SIGNATURE = 'RARC';
export const BASE = 32;
export const Header = record({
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
export const Folder = record({ tag: bytes(4), nameOffset: u32be, hash: u16be, rowCount: u16be, firstRow: u32be });
/** In a folder's row, `offset` is the number of its Folder. */
export const Row = record({
  id: u16be,
  hash: u16be,
  flags: u8,
  zero: u8,
  nameOffset: u16be,
  offset: u32be,
  size: u32be,
  unused: u32be,
});
export const FLAG = { file: 0x01, folder: 0x02, compressed: 0x04, mram: 0x10, aram: 0x20, yaz0: 0x80 };
export const COMPRESSION_FLAGS: Record<string, number> = { Yaz0: FLAG.compressed | FLAG.yaz0, Yay0: FLAG.compressed };
const FOLDER_ID = 0xffff;
export const ALIGNMENT = 32;
const DOTS = ['.', '..'].map(latin1Bytes);

export interface RarcEntry extends TableEntry {
  id: number;
  flags: number;
}

const hashOf = (name: Uint8Array): number => name.reduce((hash, byte) => (hash * 3 + byte) & 0xffff, 0);

/** Files keep their ids, by which some games ask for them. */
export function buildIndex(root: TreeFolder<Item<RarcEntry>>, oldHeader: Uint8Array): LeadingIndex<RarcEntry> {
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
