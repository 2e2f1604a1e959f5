import {
  ALL_OPERATIONS,
  type Bid,
  bid,
  defineFormat,
  type Edit,
  hasNewName,
  type Item,
  type Rewrite,
} from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import {
  Cursor,
  concatBytes,
  type Encoding,
  GrafsError,
  latin1Bytes,
  latin1Text,
  record,
  type Source,
  u32be,
  viewOf,
} from '../../io/index.js';
import { SIGNED_OFFSET_LIMIT } from '../common/flat-table.js';
import { placeAfterIndex } from '../common/leading-index.js';
import {
  asciiLower,
  asciiUpper,
  compareText,
  type NamedEntry,
  namedEntry,
  sortByName,
  withBackslashes,
} from '../common/stored-items.js';

/**
 * Fallout `.dat`, big-endian: a List of the folders' names, then for each folder a List of its files' names and Rows,
 * then data. Names have a length byte, and are sorted. The game takes the first folder, ".", for the root.
 */
const List = record({ count: u32be, capacity: u32be, valueSize: u32be, unused: u32be });
const Row = record({ method: u32be, offset: u32be, size: u32be, storedSize: u32be });
const METHOD = { lzss: 0x10, stored: 0x20, blocks: 0x40 };
const LZSS: CodecSpec = { name: 'lzss' };
const BLOCKS: CodecSpec = { name: 'fallout_lzss' };
const ROOT = '.';
const MAX_FOLDERS = 0xffff;
const MAX_NAME_BYTES = 255;

interface Folder {
  name: Uint8Array;
  list: Uint8Array;
}

/** `nameBytes` is the name inside the folder. */
interface DatEntry extends NamedEntry {
  folder: Folder;
  row: Uint8Array;
}

export const falloutDat = defineFormat<DatEntry>({
  id: 'fallout-dat',
  title: 'Fallout DAT',
  games: ['Fallout'],
  extensions: ['.dat'],
  operations: ALL_OPERATIONS,
  limits: { nameBytes: MAX_NAME_BYTES, archiveBytes: SIGNED_OFFSET_LIMIT },
  hasSignature: false,
  detect,

  read(source, { encoding }) {
    const cursor = new Cursor(source);
    const { count } = cursor.record(List, 'the header');
    cursor.expect(count, 1 + List.size, 'the list of folders');
    const readName = (): Uint8Array => cursor.bytes(cursor.u8('a name'), 'a name');
    const entries: DatEntry[] = [];
    const folders = Array.from({ length: count }, readName).map((name): Folder => {
      const folder = { name, list: cursor.bytes(List.size, 'a folder') };
      const list = List.read(viewOf(folder.list), 0);
      if (list.valueSize !== Row.size)
        throw new GrafsError('damaged', 'a folder has no list of files', { offset: cursor.position });
      cursor.expect(list.count, 1 + Row.size, 'a folder');
      const prefix = latin1Text(name) === ROOT ? '' : `${encoding.decode(name)}\\`;
      for (let index = 0; index < list.count; index++) {
        const [leaf, row] = [readName(), cursor.bytes(Row.size, 'the file table')];
        const { method, offset, size, storedSize } = Row.read(viewOf(row), 0);
        const entry = { ...namedEntry(leaf, encoding, source, offset, size), folder, row };
        entry.name = prefix + entry.name;
        entries.push(
          method & METHOD.stored ? entry : { ...entry, storedSize, codec: method & METHOD.blocks ? BLOCKS : LZSS },
        );
      }
      return folder;
    });
    return { entries, write: (edit) => write(source, cursor.position, folders, edit, encoding) };
  },

  create: {
    blank(fileName) {
      const lists = [
        List.encode({ count: 1, capacity: 1 }),
        latin1Bytes(`\x01${ROOT}`),
        List.encode({ capacity: 1, valueSize: Row.size }),
      ];
      return { [fileName]: concatBytes(lists) };
    },
  },
});

function detect(source: Source): Bid | undefined {
  if (source.size < 2 * List.size + 2) return undefined;
  const cursor = new Cursor(source.head(List.size + 1 + MAX_NAME_BYTES));
  const { count, capacity, valueSize } = cursor.record(List);
  const length = cursor.u8();
  if (count < 1 || count > MAX_FOLDERS || capacity < 1 || valueSize !== 0 || length > cursor.remaining)
    return undefined;
  return /^[\w.][ -~]*$/.test(latin1Text(cursor.bytes(length)))
    ? bid('possible', 'it starts with a list of folders')
    : undefined;
}

type Placed = Item<DatEntry> & { nameBytes: Uint8Array };

/** The folders with their files, in the order that the game's binary search needs. */
function arrange(folders: Folder[], { items, removed }: Edit<DatEntry>, encoding: Encoding): [Folder, Placed[]][] {
  const keyOf = (name: Uint8Array): string => asciiLower(latin1Text(name));
  const files = new Map(folders.map((folder): [Folder, Placed[]] => [folder, []]));
  const byName = new Map(folders.map((folder) => [keyOf(folder.name), folder]));
  for (const item of items) {
    let { folder, nameBytes } = item.entry ?? ({} as DatEntry);
    if (hasNewName(item)) {
      const path = encoding.encode(asciiUpper(withBackslashes(item.name)));
      const slash = path.lastIndexOf(0x5c);
      const name = slash < 0 ? latin1Bytes(ROOT) : path.subarray(0, slash);
      nameBytes = path.subarray(slash + 1);
      folder = byName.get(keyOf(name)) ?? { name, list: List.encode({ valueSize: Row.size }) };
      byName.set(keyOf(name), folder);
    }
    if (!files.has(folder)) files.set(folder, []);
    files.get(folder)?.push({ ...item, nameBytes });
  }
  const left = new Set(
    [...removed, ...items.filter(hasNewName).flatMap(({ entry }) => entry ?? [])].map(({ folder }) => folder),
  );
  const arranged = [...files].filter(
    ([folder, list]) => list.length > 0 || !left.has(folder) || keyOf(folder.name) === ROOT,
  );
  if (files.size > folders.length) arranged.sort(([a], [b]) => compareText(keyOf(a.name), keyOf(b.name)));
  if (arranged.findIndex(([{ name }]) => keyOf(name) === ROOT) > 0) {
    throw new GrafsError(
      'refused',
      `the folder "${latin1Text(arranged[0][0].name)}" sorts before ".", and the game would take it for the root`,
    );
  }
  return arranged.length === 0
    ? [[{ name: latin1Bytes(ROOT), list: folders[0].list }, []]]
    : arranged.map(([folder, list]) => [folder, sortByName(list)]);
}

async function write(
  source: Source,
  dataStart: number,
  folders: Folder[],
  edit: Edit<DatEntry>,
  encoding: Encoding,
): Promise<Rewrite<DatEntry>> {
  const arranged = arrange(folders, edit, encoding);
  const pieces: Uint8Array[] = [];
  let size = 0;
  const push = (piece: Uint8Array): void => {
    pieces.push(piece);
    size += piece.length;
  };
  const pushName = (name: Uint8Array): void => push(concatBytes([Uint8Array.of(name.length), name]));
  // The game allocates `capacity` slots and fills `count` of them.
  const pushList = (old: Uint8Array, count: number): void => {
    const was = List.read(viewOf(old), 0);
    push(List.encode({ count, capacity: count === was.count ? was.capacity : Math.max(was.capacity, count) }, old));
  };
  pushList(source.head(List.size), arranged.length);
  for (const [{ name }] of arranged) pushName(name);
  const rowOffsets: number[] = [];
  for (const [{ list }, files] of arranged) {
    pushList(list, files.length);
    for (const { nameBytes, entry } of files) {
      pushName(nameBytes);
      rowOffsets.push(size);
      push(entry?.row ?? Row.encode({}));
    }
  }

  const index = { bytes: concatBytes(pieces), order: arranged.flatMap(([, files]) => files) };
  const view = viewOf(index.bytes);
  const { archive, spots } = await placeAfterIndex(
    source,
    { dataStart },
    index,
    edit.removed,
    async (content, { entry }, place) => {
      const packed = entry && !entry.codec ? content : await edit.store(content, { codec: BLOCKS });
      const isPacked = packed.size < content.size;
      const fields = isPacked
        ? { method: METHOD.blocks, storedSize: packed.size }
        : { method: METHOD.stored, storedSize: 0 };
      Row.write(view, rowOffsets[place], { ...fields, size: content.size });
      return isPacked ? packed : content;
    },
  );
  for (const [place, { offset }] of spots.entries()) Row.write(view, rowOffsets[place], { offset });
  return { archive, order: index.order };
}
