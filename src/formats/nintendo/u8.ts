import { ALL_OPERATIONS, type Directory, defineFormat, type Edit, type Item } from '../../archive/index.js';
import {
  alignUp,
  bytes,
  Cursor,
  type Encoding,
  GrafsError,
  latin1Bytes,
  latin1Text,
  NO_BYTES,
  record,
  type Source,
  u32be,
  viewOf,
} from '../../io/index.js';
import type { TableEntry } from '../common/flat-table.js';
import {
  editTree,
  isFolder,
  leavesOf,
  nameInPool,
  requireDepth,
  type TreeFolder,
  type TreeNode,
} from '../common/folder-tree.js';
import { copiedIndex, type LeadingIndex, NamePool, placeAfterIndex } from '../common/leading-index.js';
import { readPacked } from '../common/packed-whole.js';
import { asciiLower, compareText, keepsNames, storedEntry, UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';
import { nintendoBid, packingOf } from './packing.js';

/** U8, big-endian: the Header, a Node for each folder and file in depth-first order, their names, then data. */
const SIGNATURE = '\x55\xaa\x38\x2d';
const Header = record({ signature: bytes(4), nodesOffset: u32be, indexSize: u32be, dataStart: u32be, rest: bytes(16) });
/** In a folder's node, `offset` is its parent's number, and `size` that of the first node outside it. */
const Node = record({ kindAndName: u32be, offset: u32be, size: u32be });
const FOLDER = 1 << 24;
const ALIGNMENT = 32;

export const nintendoU8 = defineFormat<TableEntry>({
  id: 'nintendo-u8',
  title: 'Nintendo U8',
  games: ['Mario Kart Wii', 'New Super Mario Bros. Wii', 'Skyward Sword'],
  extensions: ['.arc', '.szs', '.u8', '.carc'],
  versions: 'plain, or under Yaz0, Yay0 or LZ77',
  operations: ALL_OPERATIONS,
  limits: { archiveBytes: UNSIGNED_OFFSET_LIMIT },
  detect: (source) => nintendoBid(source, SIGNATURE, true),
  read: (source, { encoding }) => readPacked(source, packingOf(source, SIGNATURE), (plain) => read(plain, encoding)),
  create: {
    blank(fileName) {
      const header = Header.encode({ signature: latin1Bytes(SIGNATURE) });
      return { [fileName]: buildIndex({ name: NO_BYTES, children: [] }, header).bytes };
    },
  },
});

function read(source: Source, encoding: Encoding): Directory<TableEntry> {
  const { nodesOffset, indexSize, dataStart } = new Cursor(source).record(Header, 'the header');
  const count = new Cursor(source, nodesOffset).record(Node, 'the root folder').size;
  const nodes = new Cursor(source, nodesOffset).table(Node, count, 'the file table', (node) => node);
  const pool = source.read(nodesOffset + count * Node.size, indexSize - count * Node.size, 'the table of names');
  if (count > 1 && nodesOffset + count * Node.size > dataStart)
    throw new GrafsError('damaged', 'its data starts inside its file table');
  let next = 1;
  const readFolder = (name: Uint8Array, prefix: string, end: number, depth: number): TreeFolder<TableEntry> => {
    requireDepth(depth);
    if (end > count) throw new GrafsError('damaged', 'a folder runs past the end of the file table');
    const children: TreeNode<TableEntry>[] = [];
    while (next < end) {
      const rowOffset = nodesOffset + next * Node.size;
      const { kindAndName, offset, size } = nodes[next++];
      const name = nameInPool(pool, kindAndName % FOLDER);
      const path = prefix + encoding.decode(name);
      children.push(
        kindAndName >= FOLDER
          ? readFolder(name, path === '.' ? '' : `${path}/`, size, depth + 1)
          : { name, leaf: { ...storedEntry(path, source, offset, size), rowOffset } },
      );
    }
    return { name, children };
  };
  const root = readFolder(NO_BYTES, '', count, 0);

  const newIndex = ({ items }: Edit<TableEntry>): LeadingIndex<TableEntry> => {
    // Mario Kart Wii keeps everything in a folder named ".".
    const [first] = root.children;
    const top = root.children.length === 1 && isFolder(first) && latin1Text(first.name) === '.' ? first : root;
    const tree = editTree(top, items, { encoding, compare: filesFirst });
    return buildIndex(top === root ? tree : { name: NO_BYTES, children: [tree] }, source.head(Header.size));
  };
  return {
    entries: leavesOf(root),
    async write(edit) {
      const index = keepsNames(edit) ? copiedIndex(source, dataStart, edit) : newIndex(edit);
      const { archive, spots } = await placeAfterIndex(
        source,
        { dataStart, alignment: ALIGNMENT },
        index,
        edit.removed,
      );
      const view = viewOf(index.bytes);
      for (const [place, { offset, length }] of spots.entries())
        Node.write(view, index.rowOffsets[place], { offset, size: length });
      return { archive, order: index.order };
    },
  };
}

function filesFirst<Leaf>(left: TreeNode<Leaf>, right: TreeNode<Leaf>): number {
  const keyOf = (node: TreeNode<Leaf>): string => Number(isFolder(node)) + asciiLower(latin1Text(node.name));
  return compareText(keyOf(left), keyOf(right));
}

function buildIndex(root: TreeFolder<Item<TableEntry>>, oldHeader: Uint8Array): LeadingIndex<TableEntry> {
  const pool = new NamePool();
  const nodes: { kindAndName: number; offset: number; size: number }[] = [];
  const rowOffsets: number[] = [];
  const visit = (node: TreeNode<Item<TableEntry>>, parent: number): void => {
    const row = { kindAndName: pool.add(node.name), offset: parent, size: 0 };
    const number = nodes.push(row) - 1;
    if (isFolder(node)) {
      for (const child of node.children) visit(child, number);
      row.kindAndName += FOLDER;
      row.size = nodes.length;
    } else rowOffsets.push(Header.size + number * Node.size);
  };
  visit(root, 0);

  const indexSize = nodes.length * Node.size + pool.size;
  const index = new Uint8Array(alignUp(Header.size + indexSize, ALIGNMENT));
  index.set(Header.encode({ nodesOffset: Header.size, indexSize, dataStart: index.length }, oldHeader));
  for (const [number, node] of nodes.entries()) Node.write(viewOf(index), Header.size + number * Node.size, node);
  pool.writeInto(index, Header.size + nodes.length * Node.size);
  return { bytes: index, order: leavesOf(root), rowOffsets };
}
