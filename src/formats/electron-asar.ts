import {
  ALL_OPERATIONS,
  bid,
  type Directory,
  defineFormat,
  type Edit,
  type Item,
  Layout,
  type RawEntry,
  type ReadContext,
  type Rewrite,
} from '../archive/index.js';
import {
  alignUp,
  Cursor,
  concatBytes,
  GrafsError,
  JoinedSource,
  NO_BYTES,
  record,
  type Source,
  toSource,
  UTF8,
  u32,
} from '../io/index.js';
import { editTree, isFolder, leavesOf, requireDepth, type TreeFolder, type TreeNode } from './common/folder-tree.js';
import { dataOf, storedEntry } from './common/stored-items.js';

/** ASAR, little-endian: the Header, a tree of JSON padded to a word, then data, from whose start the offsets count. */
const Header = record({ four: u32, pickleSize: u32, payloadSize: u32, jsonSize: u32 });
const BLOCK_BYTES = 4 * 2 ** 20;

interface JsonNode {
  files?: Record<string, JsonNode>;
  link?: string;
  size?: number;
  offset?: string;
  /** The file lies in the folder `NAME.unpacked` beside the archive. */
  unpacked?: boolean;
  integrity?: { algorithm?: string; hash?: string; blockSize?: number; blocks?: string[] };
}

/** Links are leaves of the tree too, so that edits keep them, but they are not listed. */
interface AsarEntry extends RawEntry {
  node: JsonNode;
}

export const electronAsar = defineFormat<AsarEntry>({
  id: 'electron-asar',
  title: 'Electron ASAR',
  games: ['Games made with Electron'],
  extensions: ['.asar'],
  versions: 'with or without integrity hashes and unpacked files',
  operations: ALL_OPERATIONS,
  limits: { caseSensitive: true, entryBytes: 2 ** 32 - 1 },
  detect: (source) =>
    source.startsWith('\x04\0\0\0') && source.startsWith('{"files":', Header.size)
      ? bid('certain', 'its header is a JSON tree of files')
      : undefined,
  read,
  create: { blank: (fileName) => ({ [fileName]: encodeHeader({ files: {} }) }) },
});

function parse(json: Uint8Array): JsonNode {
  try {
    return JSON.parse(UTF8.decode(json));
  } catch (cause) {
    throw new GrafsError('damaged', 'its header is not valid JSON', { cause });
  }
}

function encodeHeader(root: JsonNode): Uint8Array {
  const json = UTF8.encode(JSON.stringify(root));
  const padded = alignUp(json.length, 4);
  const header = Header.encode({ four: 4, pickleSize: padded + 8, payloadSize: padded + 4, jsonSize: json.length });
  return concatBytes([header, json, new Uint8Array(padded - json.length)]);
}

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const hexText = (digest: Uint8Array): string =>
  Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');

function read(source: Source, { fileName, folder }: ReadContext): Directory<AsarEntry> {
  const cursor = new Cursor(source);
  const { pickleSize, jsonSize } = cursor.record(Header, 'the header');
  const json = parse(cursor.bytes(jsonSize, 'the header'));
  const dataStart = 8 + pickleSize;
  source.require(0, dataStart, 'the header');
  const unpackedPath = (name: string): string => `${fileName}.unpacked/${name}`;

  const entryOf = (name: string, node: JsonNode): AsarEntry => {
    const { size = 0, offset = '0', unpacked, integrity } = node;
    const start = dataStart + Number(offset);
    if (!Number.isSafeInteger(size) || size < 0 || !Number.isSafeInteger(start) || start < dataStart) {
      throw new GrafsError('damaged', `the header gives no valid place for "${name}"`);
    }
    const hash =
      integrity?.algorithm === 'SHA256' && typeof integrity.hash === 'string' ? integrity.hash.match(/../g) : undefined;
    const checksum = hash
      ? ({ algorithm: 'sha256', value: Uint8Array.from(hash, (pair) => Number.parseInt(pair, 16)) } as const)
      : undefined;
    if (!unpacked || node.link !== undefined) return { ...storedEntry(name, source, start, size), node, checksum };
    // Electron reads these as they are, and signing a program changes them after they were listed.
    const file = folder.open(unpackedPath(name));
    if (file) return { ...storedEntry(name, file, 0, file.size), node };
    return {
      ...storedEntry(name, source, 0, 0),
      size,
      node,
      damage: "it is missing from the archive's .unpacked folder",
    };
  };
  const folderNodes = new Map<Uint8Array, JsonNode>();
  const readFolder = (step: string, node: JsonNode, prefix: string, depth: number): TreeFolder<AsarEntry> => {
    requireDepth(depth);
    const children = Object.entries(node.files ?? {}).map(([step, child]): TreeNode<AsarEntry> => {
      if (!isObject(child)) throw new GrafsError('damaged', `the header does not describe "${prefix + step}"`);
      if (isObject(child.files)) return readFolder(step, child, `${prefix + step}/`, depth + 1);
      return { name: UTF8.encode(step), leaf: entryOf(prefix + step, child) };
    });
    const name = UTF8.encode(step);
    folderNodes.set(name, node);
    return { name, children };
  };
  const root = readFolder('', isObject(json) ? json : {}, '', 0);
  const links = leavesOf(root).filter(({ node }) => node.link !== undefined);
  const entries = leavesOf(root).filter(({ node }) => node.link === undefined);
  const hasHashes = entries.length === 0 || entries.some(({ node }) => node.integrity);

  async function write(edit: Edit<AsarEntry>): Promise<Rewrite<AsarEntry>> {
    const isInside = ({ entry }: Pick<Item<AsarEntry>, 'entry'>): boolean => !entry?.node.unpacked;
    const inside = edit.items.filter(isInside);
    const layout = new Layout(source);
    const removed = edit.removed.filter((entry) => isInside({ entry }));
    const spots = await layout.placeEntries({ items: inside, removed }, { start: dataStart, end: source.size });
    const data = layout.settle().slice(dataStart);
    const offsets = new Map(inside.map((item, place) => [item, spots[place].offset - dataStart]));

    const nodes = new Map<Item<AsarEntry>, JsonNode>();
    const siblings = new Map<string, Source>();
    for (const item of edit.items) {
      const { entry, content } = item;
      if (item.operation === 'rename' && !content && entry?.damage)
        throw new GrafsError('damaged', `"${entry.name}": ${entry.damage}`);
      const node: JsonNode = { ...entry?.node };
      if (content) node.size = content.size;
      if (offsets.has(item)) node.offset = String(offsets.get(item));
      else if (content || item.operation === 'rename') siblings.set(unpackedPath(item.name), dataOf(item));
      if (content && (entry ? node.integrity : hasHashes)) node.integrity = await integrityOf(content, edit);
      nodes.set(item, node);
    }
    const linkItems = links.map((entry): Item<AsarEntry> => ({ operation: 'keep', name: entry.name, entry }));
    const tree = editTree(root, [...edit.items, ...linkItems], { encoding: UTF8, caseSensitive: true });
    const toJson = (node: TreeNode<Item<AsarEntry>>): JsonNode => {
      if (!isFolder(node)) return nodes.get(node.leaf) ?? (node.leaf.entry as AsarEntry).node;
      const files = Object.fromEntries(node.children.map((child) => [UTF8.decode(child.name), toJson(child)]));
      return { ...folderNodes.get(node.name), files };
    };
    const newJson = toJson(tree);
    // An object lists the keys that are whole numbers first, so the order is taken from the JSON.
    const itemsByNode = new Map([...nodes].map(([item, node]) => [node, item]));
    const orderOf = (node: JsonNode): Item<AsarEntry>[] =>
      isObject(node.files) ? Object.values(node.files).flatMap(orderOf) : [itemsByNode.get(node) ?? []].flat();
    return { archive: new JoinedSource(source.name, [encodeHeader(newJson), data]), siblings, order: orderOf(newJson) };
  }
  return { entries, write, notes: links.length > 0 ? [`${links.length} symbolic links are not listed`] : undefined };
}

async function integrityOf(content: Source, edit: Pick<Edit, 'checksum'>): Promise<JsonNode['integrity']> {
  const hashOf = async (piece: Source): Promise<string> => hexText(await edit.checksum(piece, 'sha256'));
  const blocks: string[] = [];
  for (let at = 0; at < content.size; at += BLOCK_BYTES)
    blocks.push(await hashOf(content.slice(at, Math.min(BLOCK_BYTES, content.size - at))));
  if (blocks.length === 0) blocks.push(await hashOf(toSource(NO_BYTES)));
  return { algorithm: 'SHA256', hash: await hashOf(content), blockSize: BLOCK_BYTES, blocks };
}
