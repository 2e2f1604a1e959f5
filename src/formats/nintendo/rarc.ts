import { ALL_OPERATIONS, type Directory, defineFormat, type Edit, Layout, type Rewrite } from '../../archive/index.js';
import {
  Cursor,
  type Encoding,
  GrafsError,
  latin1Bytes,
  latin1Text,
  type RowOf,
  type Source,
  splitExtension,
  viewOf,
} from '../../io/index.js';
import { editTree, leavesOf, nameInPool, requireDepth, type TreeFolder, type TreeNode } from '../common/folder-tree.js';
import { copiedIndex, type LeadingIndex } from '../common/leading-index.js';
import { readPacked } from '../common/packed-whole.js';
import { asciiLower, keepsNames, storedEntry, UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';
import { nintendoBid, packingOf } from './packing.js';
import {
  ALIGNMENT,
  BASE,
  buildIndex,
  COMPRESSION_FLAGS,
  FLAG,
  Folder,
  Header,
  type RarcEntry,
  Row,
  SIGNATURE,
} from './rarc-index.js';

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
  if (Math.max(header.rowsOffset + rows.length * Row.size, BASE) > header.dataOffset)
    throw new GrafsError('damaged', 'its data starts inside its file table');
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
