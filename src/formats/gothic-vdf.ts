import {
  ALL_OPERATIONS,
  type Directory,
  defineFormat,
  type Extent,
  type Item,
  type ReadContext,
  signatureBid,
} from '../archive/index.js';
import type { CodecSpec } from '../codecs/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  GrafsError,
  latin1Bytes,
  latin1Text,
  NO_BYTES,
  record,
  type Source,
  u32,
  untilNul,
  viewOf,
} from '../io/index.js';
import type { TableEntry } from './common/flat-table.js';
import {
  editTree,
  foldersOf,
  isFolder,
  leavesOf,
  requireDepth,
  type TreeFolder,
  type TreeNode,
} from './common/folder-tree.js';
import { copiedIndex, type LeadingIndex, placeAfterIndex } from './common/leading-index.js';
import { asciiUpper, compareText, keepsNames, storedEntry, UNSIGNED_OFFSET_LIMIT } from './common/stored-items.js';

/**
 * VDF, little-endian: the Header, Rows, then data. The children of a folder are consecutive rows, of which the last is
 * flagged. A folder's `offset` is the number of its first child's row.
 */
const COMMENT_BYTES = 256;
const NAME_BYTES = 64;
const SIGNATURE = 'PSVDSC_V2.00';
const Header = record({
  comment: bytes(COMMENT_BYTES),
  signature: bytes(16),
  rowCount: u32,
  fileCount: u32,
  time: u32,
  dataSize: u32,
  tableOffset: u32,
  kind: u32,
});
const Row = record({ name: bytes(NAME_BYTES), offset: u32, size: u32, flags: u32, attributes: u32 });
const FLAG = { folder: 0x80000000, last: 0x40000000 };
const KIND = { plain: 80, zipped: 160 };
const ARCHIVE_ATTRIBUTE = 0x20;
/** Union compresses each file in blocks, after a header with the same three words. */
const ZippedHeader = record({ size: u32, blockSize: u32, blockCount: u32 });
const ZippedBlock = record({ size: u32, storedSize: u32, blockSize: u32 });
const ZLIB: CodecSpec = { name: 'zlib' };

export const gothicVdf = defineFormat<TableEntry>({
  id: 'gothic-vdf',
  title: 'Gothic VDF',
  games: ['Gothic', 'Gothic II'],
  extensions: ['.vdf', '.mod'],
  versions: "2.00; Union's compressed kind is read-only",
  operations: ALL_OPERATIONS,
  limits: { archiveBytes: UNSIGNED_OFFSET_LIMIT },
  detect: (source) => signatureBid(source, SIGNATURE, 'certain', COMMENT_BYTES),
  read,
  create: {
    variants: ['gothic2', 'gothic1'],
    blank(fileName, variant) {
      const signature = latin1Bytes(SIGNATURE + (variant === 'gothic1' ? '\r\n\r\n' : '\n\r\n\r'));
      const comment = new Uint8Array(COMMENT_BYTES).fill(0x1a);
      // Of two volumes with the same file, the game takes the one with the later time.
      return {
        [fileName]: Header.encode({
          comment,
          signature,
          time: dosTime(new Date()),
          tableOffset: Header.size,
          kind: KIND.plain,
        }),
      };
    },
  },
});

function dosTime(date: Date): number {
  const day = ((date.getFullYear() - 1980) << 9) | ((date.getMonth() + 1) << 5) | date.getDate();
  return day * 0x10000 + ((date.getHours() << 11) | (date.getMinutes() << 5) | (date.getSeconds() >> 1));
}

function read(source: Source, { encoding }: ReadContext): Directory<TableEntry> {
  const header = new Cursor(source).record(Header, 'the header');
  const tableOffset = Math.max(header.tableOffset, Header.size);
  const rows = new Cursor(source, tableOffset).table(Row, header.rowCount, 'the file table', (row) => row);
  let rowsLeft = rows.length;
  const readChildren = (first: number, prefix: string, depth: number): TreeNode<TableEntry>[] => {
    requireDepth(depth);
    const children: TreeNode<TableEntry>[] = [];
    for (let number = first; number < rows.length; number++) {
      if (rowsLeft-- === 0) throw new GrafsError('damaged', 'a folder is listed twice');
      const { offset, size, flags } = rows[number];
      const name = latin1Bytes(latin1Text(untilNul(rows[number].name)).replace(/ +$/, ''));
      const path = prefix + encoding.decode(name);
      const rowOffset = tableOffset + number * Row.size;
      children.push(
        flags & FLAG.folder
          ? { name, children: offset > number ? readChildren(offset, `${path}/`, depth + 1) : [] }
          : { name, leaf: { ...storedEntry(path, source, offset, size), rowOffset } },
      );
      if (flags & FLAG.last) break;
    }
    return children;
  };
  const root = { name: NO_BYTES, children: readChildren(0, '', 0) };
  const entries = leavesOf(root);
  const variant = header.signature[SIGNATURE.length] === 0x0d ? 'gothic1' : 'gothic2';
  if (header.kind === KIND.zipped) {
    for (const entry of entries) entry.locate = () => locateBlocks(entry);
    return { entries, variant: 'union', readOnlyReason: "Union's compression is not written" };
  }

  const dataStart = tableOffset + rows.length * Row.size;
  return {
    entries,
    variant,
    async write(edit) {
      const rules = { encoding, spell: asciiUpper, stepBytes: NAME_BYTES - 1, compare: foldersFirst };
      const index = keepsNames(edit)
        ? copiedIndex(source, dataStart, edit)
        : buildIndex(editTree(root, edit.items, rules), source, tableOffset);
      const { archive, spots } = await placeAfterIndex(source, { dataStart }, index, edit.removed);
      const view = viewOf(index.bytes);
      for (const [place, { offset, length }] of spots.entries())
        Row.write(view, index.rowOffsets[place], { offset, size: length });
      // Tools disagree on whether the size counts the table, so it only follows the change.
      const before = header.dataSize === source.size ? source.size : source.size - dataStart;
      const after = header.dataSize === source.size ? archive.size : archive.size - index.bytes.length;
      Header.write(view, 0, { dataSize: Math.max(header.dataSize + after - before, 0) });
      return { archive, order: index.order };
    },
  };
}

/** Sounds are kept as Ogg files instead, and have no such header. */
function locateBlocks(entry: TableEntry): void {
  const { source, offset, size } = entry;
  entry.locate = undefined;
  if (!source.has(offset, ZippedHeader.size)) return;
  const cursor = new Cursor(source, offset);
  const header = cursor.record(ZippedHeader);
  if (header.size !== size) {
    Object.assign(entry, { damage: 'it is a sound that Union has recoded', obstacle: 'unsupported' });
    return;
  }
  const parts: Extent[] = [];
  while (parts.length < header.blockCount && cursor.remaining >= ZippedBlock.size) {
    const { size, storedSize } = cursor.record(ZippedBlock);
    parts.push({ source, offset: cursor.position, storedSize, size, codec: ZLIB });
    cursor.skip(storedSize);
  }
  entry.parts = parts;
  if (parts.reduce((sum, part) => sum + part.size, 0) !== size) entry.damage = 'its blocks do not add up to its size';
}

function foldersFirst<Leaf>(left: TreeNode<Leaf>, right: TreeNode<Leaf>): number {
  return Number(isFolder(right)) - Number(isFolder(left)) || compareText(latin1Text(left.name), latin1Text(right.name));
}

function buildIndex(root: TreeFolder<Item<TableEntry>>, source: Source, tableOffset: number): LeadingIndex<TableEntry> {
  const firstRows = new Map<TreeNode<Item<TableEntry>>, number>();
  let rowCount = 0;
  for (const folder of foldersOf(root)) {
    firstRows.set(folder, folder.children.length > 0 ? rowCount : 0);
    rowCount += folder.children.length;
  }
  const rows: Uint8Array[] = [];
  const rowOffsets = new Map<Item<TableEntry>, number>();
  for (const { children } of foldersOf(root)) {
    for (const child of children) {
      const name = new Uint8Array(NAME_BYTES).fill(0x20);
      name.set(child.name);
      const last = child === children.at(-1) ? FLAG.last : 0;
      if (isFolder(child)) rows.push(Row.encode({ name, offset: firstRows.get(child), flags: FLAG.folder + last }));
      else {
        const { entry } = child.leaf;
        rowOffsets.set(child.leaf, tableOffset + rows.length * Row.size);
        const old = entry ? source.read(entry.rowOffset, Row.size) : Row.encode({ attributes: ARCHIVE_ATTRIBUTE });
        rows.push(Row.encode({ name, flags: last }, old));
      }
    }
  }
  const order = leavesOf(root);
  const index = concatBytes([source.read(0, tableOffset), ...rows]);
  Header.write(viewOf(index), 0, { rowCount, fileCount: order.length });
  return { bytes: index, order, rowOffsets: order.map((item) => rowOffsets.get(item) as number) };
}
