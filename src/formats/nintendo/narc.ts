import {
  ALL_OPERATIONS,
  type Directory,
  defineFormat,
  type Edit,
  type Item,
  type RawEntry,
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
  NO_BYTES,
  record,
  type Source,
  u16,
  u32,
  viewOf,
} from '../../io/index.js';
import {
  findingByIdentity,
  inNumberedOrder,
  numberedName,
  numberInName,
  sniffExtension,
} from '../common/derived-names.js';
import {
  editTree,
  foldersOf,
  isFolder,
  leavesOf,
  requireDepth,
  type TreeFolder,
  type TreeNode,
} from '../common/folder-tree.js';
import { placeAfterIndex } from '../common/leading-index.js';
import { readPacked } from '../common/packed-whole.js';
import { keepsNames, NUL, storedEntry, UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';
import { nintendoBid, packingOf } from './packing.js';

/** NARC, little-endian: the Header, then three blocks with the entries' ranges, their names (often none) and data. */
const SIGNATURE = 'NARC';
const Header = record({ signature: bytes(4), version: bytes(4), fileSize: u32, headerSize: u16, blockCount: u16 });
const Block = record({ tag: bytes(4), size: u32 });
const Count = record({ count: u16, reserved: u16 });
const Range = record({ start: u32, end: u32 });
/** The root's `parent` is the number of folders. A folder's files have consecutive numbers. */
const Folder = record({ listOffset: u32, firstFile: u16, parent: u16 });
const FolderId = record({ id: u16 });
const FIRST_FOLDER_ID = 0xf000;
const IS_FOLDER = 0x80;
const NO_NAMES = Folder.encode({ listOffset: 4, parent: 1 });
const ALIGNMENT = 4;

export const nintendoNarc = defineFormat<RawEntry>({
  id: 'nintendo-narc',
  title: 'Nintendo NARC',
  games: ['Pokémon (DS)', 'Mario Kart DS', 'New Super Mario Bros.'],
  extensions: ['.narc', '.carc', '.arc'],
  versions: 'with or without names; plain, or under LZ77 or Yaz0',
  operations: ALL_OPERATIONS,
  limits: { archiveBytes: UNSIGNED_OFFSET_LIMIT, entries: FIRST_FOLDER_ID },
  detect: (source) => nintendoBid(source, SIGNATURE, source.startsWith('BTAF', Header.size)),
  read: (source, { encoding }) => readPacked(source, packingOf(source, SIGNATURE), (plain) => read(plain, encoding)),
  create: {
    blank(fileName) {
      const header = Header.encode({ signature: latin1Bytes(SIGNATURE), version: latin1Bytes('\xfe\xff\0\x01') });
      return { [fileName]: buildIndex(header, 0, NO_NAMES) };
    },
  },
});

function read(source: Source, encoding: Encoding): Directory {
  const cursor = new Cursor(source, Header.size);
  const [ranges, names] = ['the file table', 'the table of names'].map((what) =>
    cursor.bytes(cursor.record(Block, what).size - Block.size, what),
  );
  cursor.record(Block, 'the data block');
  const dataStart = cursor.position;
  const table = new Cursor(ranges);
  const entries = table.table(Range, table.record(Count).count, 'the file table', ({ start, end }) => {
    if (end < start) throw new GrafsError('damaged', 'an entry ends before it starts');
    return storedEntry('', source, dataStart + start, end - start);
  });
  const root = readNames(names, entries, encoding);
  const namedCount = leavesOf(root).length;
  entries.forEach((entry, number) => {
    entry.name ||= numberedName(number, sniffExtension(source, entry.offset, entry.size));
  });

  const arrange = (edit: Edit): { order: Item[]; names: Uint8Array } => {
    if (keepsNames(edit)) return { order: edit.items, names };
    const isNumbered =
      namedCount === 0 && (entries.length > 0 || edit.items.every(({ name }) => numberInName(name) !== undefined));
    if (isNumbered) return { order: inNumberedOrder(edit.items, 'NARC'), names };
    return buildNames(editTree(root, edit.items, { encoding, stepBytes: IS_FOLDER - 1 }));
  };
  return {
    entries,
    variant: namedCount > 0 ? 'named' : 'numbered',
    operations: namedCount > 0 && namedCount < entries.length ? ['replace'] : undefined,
    ...(namedCount < entries.length && findingByIdentity(entries, numberInName)),
    write: (edit) => write(source, dataStart, arrange(edit), edit.removed),
  };
}

/** Gives the entries their names. */
function readNames(block: Uint8Array, entries: RawEntry[], encoding: Encoding): TreeFolder<RawEntry> {
  const seen = new Set<number>();
  const readFolder = (name: Uint8Array, number: number, prefix: string, depth: number): TreeFolder<RawEntry> => {
    requireDepth(depth);
    if (seen.has(number)) throw new GrafsError('damaged', 'a folder is listed twice');
    seen.add(number);
    const { listOffset, firstFile } = new Cursor(block, number * Folder.size).record(Folder, 'a folder');
    const children: TreeNode<RawEntry>[] = [];
    // Archives without names point the root's list into its own record.
    if (listOffset < Folder.size || listOffset >= block.length) return { name, children };
    const list = new Cursor(block, listOffset);
    for (let file = firstFile, kind = list.u8(); kind !== 0; kind = list.u8('a name')) {
      const name = list.bytes(kind & ~IS_FOLDER, 'a name');
      const path = prefix + encoding.decode(name);
      if (kind & IS_FOLDER) {
        children.push(readFolder(name, list.u16() - FIRST_FOLDER_ID, `${path}/`, depth + 1));
        continue;
      }
      const leaf = entries.at(file++);
      if (!leaf || leaf.name) throw new GrafsError('damaged', 'its names do not match its file table');
      leaf.name = path;
      children.push({ name, leaf });
    }
    return { name, children };
  };
  return block.length < Folder.size ? { name: NO_BYTES, children: [] } : readFolder(NO_BYTES, 0, '', 0);
}

function buildNames(root: TreeFolder<Item>): { order: Item[]; names: Uint8Array } {
  const folders = foldersOf(root);
  const ids = new Map(folders.map((folder, number) => [folder, FIRST_FOLDER_ID + number]));
  const parents = new Map([[root, folders.length]]);
  const order: Item[] = [];
  const lists: Uint8Array[] = [];
  let listOffset = folders.length * Folder.size;
  const records = folders.map((folder) => {
    const encoded = Folder.encode({ listOffset, firstFile: order.length, parent: parents.get(folder) });
    const pieces = folder.children.flatMap((child) => {
      if (!isFolder(child)) {
        order.push(child.leaf);
        return [Uint8Array.of(child.name.length), child.name];
      }
      parents.set(child, ids.get(folder) as number);
      return [Uint8Array.of(child.name.length | IS_FOLDER), child.name, FolderId.encode({ id: ids.get(child) })];
    });
    const list = concatBytes([...pieces, NUL]);
    lists.push(list);
    listOffset += list.length;
    return encoded;
  });
  const padding = new Uint8Array(alignUp(listOffset, ALIGNMENT) - listOffset).fill(0xff);
  return { order, names: concatBytes([...records, ...lists, padding]) };
}

function buildIndex(oldHeader: Uint8Array, count: number, names: Uint8Array): Uint8Array {
  const block = (tag: string, content: Uint8Array): Uint8Array =>
    concatBytes([Block.encode({ tag: latin1Bytes(tag), size: Block.size + content.length }), content]);
  const ranges = concatBytes([Count.encode({ count }), new Uint8Array(count * Range.size)]);
  const index = concatBytes([oldHeader, block('BTAF', ranges), block('BTNF', names), block('GMIF', NO_BYTES)]);
  Header.write(viewOf(index), 0, { fileSize: index.length, headerSize: Header.size, blockCount: 3 });
  return index;
}

async function write(
  source: Source,
  dataStart: number,
  { order, names }: { order: Item[]; names: Uint8Array },
  removed: RawEntry[],
): Promise<Rewrite> {
  const index = buildIndex(source.head(Header.size), order.length, names);
  const { archive, spots } = await placeAfterIndex(
    source,
    { dataStart, alignment: ALIGNMENT },
    { bytes: index, order },
    removed,
  );
  const view = viewOf(index);
  spots.forEach(({ offset, length }, number) => {
    const start = offset - index.length;
    Range.write(view, Header.size + Block.size + Count.size + number * Range.size, { start, end: start + length });
  });
  Header.write(view, 0, { fileSize: archive.size });
  Block.write(view, index.length - Block.size, { size: archive.size - index.length + Block.size });
  return { archive, order };
}
