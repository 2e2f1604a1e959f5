import { type Edit, hasNewName, type Item, Layout, type Rewrite } from '../../archive/index.js';
import {
  baseName,
  Cursor,
  concatBytes,
  GrafsError,
  JoinedSource,
  NO_BYTES,
  type RowOf,
  record,
  type Source,
  u8,
  u32,
  viewOf,
} from '../../io/index.js';
import { cannotAddNameless, lowered, mayCompress, refuseSharedHashes } from '../common/bethesda-names.js';
import { grouped } from '../common/grouped.js';
import { withRanges } from '../common/stored-ranges.js';
import { declaredFor } from './content-types.js';
import { fileHash, folderHash, type Hash, keyOf } from './hashes.js';
import {
  type BsaEntry,
  type BsaFile,
  type BsaFolder,
  FileRow,
  isCompressed,
  REVERSED,
  storedRange,
  TOP_BIT,
} from './read.js';
import { Flag, Header } from './structures.js';

const PathLength = record({ 'path length': u8 });
const Size = record({ size: u32 });
const NUL = new Uint8Array(1);

interface Planned {
  item: Item<BsaEntry>;
  folder: BsaFolder;
  row: RowOf<typeof FileRow>;
  name: Uint8Array;
}

export async function writeBsa(file: BsaFile, edit: Edit<BsaEntry>): Promise<Rewrite<BsaEntry>> {
  const { source, dataStart } = file;
  const folders = planFolders(file, edit);
  const files = [...folders.values()].flat();
  const order = files.map(({ item }) => item);
  const layout = new Layout(source);
  const { tables, rowOffsets } = encodeTables(file, folders, files);
  layout.replace(0, dataStart, tables);
  const spots = await layout.placeEntries(
    withRanges({ items: order.map((item) => withOldData(file, item)), removed: edit.removed }, storedRange),
    { start: dataStart, end: source.size },
    (content, _, index) =>
      order[index].content ? pack(file, files[index], content, edit) : relabel(file, files[index], content),
  );
  const archive = layout.settle();
  const view = viewOf(tables);
  files.forEach(({ row, item }, index) => {
    const flag = item.entry ? row.offset - storedRange(item.entry).offset : 0;
    FileRow.write(view, rowOffsets[index], { ...row, offset: spots[index].offset + flag });
  });
  return { archive, order };
}

/** Where a file's data starts with its path, a rename rewrites that too. Its content is then all that follows the path. */
function withOldData({ source, embedsNames }: BsaFile, item: Item<BsaEntry>): Item<BsaEntry> {
  if (item.operation !== 'rename' || item.content || !embedsNames || item.entry.damage) return item;
  const { offset, storedSize } = storedRange(item.entry);
  const pathSize = storedSize > 0 ? 1 + source.read(offset, 1)[0] : 0;
  return storedSize > 0 ? { ...item, content: source.slice(offset + pathSize, storedSize - pathSize) } : item;
}

function relabel(file: BsaFile, { item, row }: Planned, data: Source): Source {
  const stored = new JoinedSource(data.name, [embeddedPath(file, item), data]);
  row.size += stored.size - (row.size % REVERSED);
  return stored;
}

function embeddedPath({ embedsNames, encoding }: BsaFile, item: Item<BsaEntry>): Uint8Array {
  const path = hasNewName(item) ? lowered(item) : item.name;
  return embedsNames ? counted(encoding.encode(path.replaceAll('/', '\\'))) : NO_BYTES;
}

/** The folders and their files, in the order of the new tables. */
function planFolders(file: BsaFile, edit: Edit<BsaEntry>): Map<BsaFolder, Planned[]> {
  const { header, encoding } = file;
  const isXbox = (header.flags & Flag.xbox) !== 0;
  const stored = ({ low, high }: Hash): Hash => ({ low, high: isXbox ? swapped(high) : high });
  const byHash = new Map(file.folders.map((folder) => [keyOf(folder.row), folder]));
  const names = new Cursor(file.fileNames.source);
  const files = edit.items.map((item): Planned => {
    const { entry } = item;
    if (entry && !hasNewName(item)) {
      names.position = entry.nameOffset;
      const name = header.flags & Flag.fileNames ? names.untilNul() : NO_BYTES;
      return { item, folder: entry.folder, row: { ...entry.row }, name };
    }
    if (!(header.flags & Flag.folderNames && header.flags & Flag.fileNames)) throw cannotAddNameless(item.name);
    const leaf = baseName(lowered(item));
    const path = encoding.encode(
      lowered(item)
        .slice(0, -leaf.length - 1)
        .replaceAll('/', '\\') || '.',
    );
    const hash = stored(folderHash(path));
    const folder = byHash.get(keyOf(hash)) ?? { row: { ...hash, count: 0, offset: 0 }, name: concatBytes([path, NUL]) };
    byHash.set(keyOf(hash), folder);
    const name = encoding.encode(leaf);
    return { item, folder, row: { size: 0, offset: 0, ...entry?.row, ...stored(fileHash(name)) }, name };
  });

  const filled = grouped(files, ({ folder }) => folder);
  const folders = [...new Set([...file.folders, ...filled.keys()])].filter(
    (folder) => filled.has(folder) || folder.row.count === 0,
  );
  if (edit.items.some(hasNewName)) {
    refuseSharedHashes(files, ({ folder, row }) => `${keyOf(folder.row)} ${keyOf(row)}`);
    // The Xbox reads the eight bytes as one big-endian number, except that the high half is stored swapped already.
    const inHashOrder = ({ row: a }: { row: Hash }, { row: b }: { row: Hash }): number =>
      isXbox ? swapped(a.low) - swapped(b.low) || a.high - b.high : a.high - b.high || a.low - b.low;
    folders.sort(inHashOrder);
    for (const group of filled.values()) group.sort(inHashOrder);
  }
  return new Map(folders.map((folder) => [folder, filled.get(folder) ?? []]));
}

function swapped(value: number): number {
  return viewOf(Size.encode({ size: value })).getUint32(0);
}

/** Everything before the data, with the files' rows left empty. */
function encodeTables(
  { header, folderLayout, fileNames, folders: oldFolders }: BsaFile,
  folders: Map<BsaFolder, Planned[]>,
  files: Planned[],
): { tables: Uint8Array; rowOffsets: number[] } {
  const hasFileNames = header.flags & Flag.fileNames;
  const names = concatBytes([
    ...(hasFileNames ? files.flatMap(({ name }) => [name, NUL]) : []),
    fileNames.source.read(fileNames.position),
  ]);
  const fileNamesSize = hasFileNames ? names.length : header.fileNamesSize;
  const folderRows: Uint8Array[] = [];
  const blocks: Uint8Array[] = [];
  const rowOffsets: number[] = [];
  let at = Header.size + folders.size * folderLayout.size;
  for (const [{ row, name }, { length: count }] of folders) {
    folderRows.push(folderLayout.encode({ ...row, count, offset: at + fileNamesSize }));
    const label = header.flags & Flag.folderNames ? counted(name) : NO_BYTES;
    blocks.push(label, new Uint8Array(count * FileRow.size));
    at += label.length;
    for (let index = 0; index < count; index++, at += FileRow.size) rowOffsets.push(at);
  }
  const namesSize = (list: BsaFolder[]): number => list.reduce((size, { name }) => size + name.length, 0);
  const newHeader = Header.encode({
    ...header,
    folderCount: folders.size,
    fileCount: files.length,
    folderNamesSize: header.folderNamesSize + namesSize([...folders.keys()]) - namesSize(oldFolders),
    fileNamesSize,
    ...declaredFor(
      header,
      files.flatMap(({ item }) => (hasNewName(item) ? item.name : [])),
    ),
  });
  return { tables: concatBytes([newHeader, ...folderRows, ...blocks, names]), rowOffsets };
}

function counted(path: Uint8Array): Uint8Array {
  return concatBytes([PathLength.encode({ 'path length': path.length }), path]);
}

/** A file's stored form. Its row gets the new size. */
async function pack(file: BsaFile, { item, row }: Planned, content: Source, edit: Edit<BsaEntry>): Promise<Source> {
  const { entry, name } = item;
  const isUsuallyCompressed = (file.header.flags & Flag.compressed) !== 0;
  const compresses = entry ? isCompressed(file, entry) : isUsuallyCompressed && mayCompress(name);
  const original = entry?.codec && entry.source.slice(entry.offset, entry.storedSize);
  const stored = new JoinedSource(content.name, [
    embeddedPath(file, item),
    compresses ? Size.encode({ size: content.size }) : NO_BYTES,
    compresses ? await edit.store(content, { codec: file.codec }, original) : content,
  ]);
  if (stored.size >= REVERSED)
    throw new GrafsError('limit', `"${name}" takes ${stored.size} bytes; a BSA allows less than 1 GiB a file`);
  row.size = stored.size + (compresses === isUsuallyCompressed ? 0 : REVERSED) + (row.size >= TOP_BIT ? TOP_BIT : 0);
  return stored;
}
