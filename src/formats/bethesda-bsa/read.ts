import type { Directory, Objection, Proposal, RawEntry, ReadContext, Writer } from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import {
  Cursor,
  type Encoding,
  GrafsError,
  NO_BYTES,
  type RecordLayout,
  type RowOf,
  record,
  type Source,
  u32,
  untilNul,
  viewOf,
} from '../../io/index.js';
import { hexName } from '../common/bethesda-names.js';
import { SIGNED_OFFSET_LIMIT } from '../common/flat-table.js';
import { Flag, GAMES, Header, variantOf } from './structures.js';

/** `offset` is that of the folder's name, plus the size of all the files' names. */
export type FolderRow = { low: number; high: number; count: number; offset: number };
const FolderRow = record({ low: u32, high: u32, count: u32, offset: u32 });
const WideFolderRow = record({ low: u32, high: u32, count: u32, unused: u32, offset: u32, unusedToo: u32 });
/** A file's data starts with its counted path if names are embedded, and then with its size if it is compressed. */
export const FileRow = record({ low: u32, high: u32, size: u32, offset: u32 });
/** The size's top two bits are flags. This one reverses the archive's choice of compression. */
export const REVERSED = 2 ** 30;
/** A flag in an offset, except in archives that are larger than the games allow. */
export const TOP_BIT = 2 ** 31;
const LONGEST_PREFIX = 1 + 255 + 4;

export interface BsaFolder {
  row: FolderRow;
  /** As stored, with its NUL. */
  name: Uint8Array;
}

export interface BsaEntry extends RawEntry {
  folder: BsaFolder;
  row: RowOf<typeof FileRow>;
  /** Where its name starts among the files' names. */
  nameOffset: number;
}

export interface BsaFile {
  source: Source;
  encoding: Encoding;
  header: RowOf<typeof Header>;
  folderLayout: RecordLayout<FolderRow>;
  folders: BsaFolder[];
  /** Left at the end of the last name. */
  fileNames: Cursor;
  dataStart: number;
  codec: CodecSpec;
  embedsNames: boolean;
}

export function readBsa(
  source: Source,
  { encoding }: ReadContext,
  write: Writer<BsaFile, BsaEntry>,
): Directory<BsaEntry> {
  const cursor = new Cursor(source);
  const header = cursor.record(Header, 'the header');
  const { version, flags } = header;
  if (!GAMES[version]) throw new GrafsError('unsupported', `BSA version ${version} is not supported`);
  if (header.headerSize !== Header.size)
    throw new GrafsError('damaged', `the header gives its size as ${header.headerSize}, not ${Header.size}`);
  const folderLayout = version === 105 ? WideFolderRow : FolderRow;
  const folders = cursor.table<FolderRow, BsaFolder>(folderLayout, header.folderCount, 'the folder table', (row) => ({
    row,
    name: NO_BYTES,
  }));
  const entries = folders.flatMap((folder) => {
    if (flags & Flag.folderNames) folder.name = cursor.bytes(cursor.u8("a folder's name"), "a folder's name");
    return cursor.table(FileRow, folder.row.count, 'the file table', (row): BsaEntry => {
      return { name: '', source, offset: 0, storedSize: 0, size: 0, codec: undefined, folder, row, nameOffset: 0 };
    });
  });
  const fileNames = new Cursor(cursor.bytes(flags & Flag.fileNames ? header.fileNamesSize : 0, 'the list of names'));
  const isXmem = version === 104 && flags & Flag.xbox && flags & Flag.xmem;
  const file: BsaFile = {
    source,
    encoding,
    header,
    folderLayout,
    folders,
    fileNames,
    dataStart: cursor.position,
    codec: { name: version === 105 ? 'lz4f' : isXmem ? 'xmemdecompress' : 'zlib' },
    embedsNames: version > 103 && (flags & Flag.embeddedNames) !== 0,
  };
  const prefixes = new Map(folders.map((folder) => [folder, prefixOf(folder, encoding)]));
  const isNamed = flags & Flag.folderNames && flags & Flag.fileNames;
  for (const entry of entries) {
    const embedded = readPrefix(file, entry);
    entry.nameOffset = fileNames.position;
    const name = flags & Flag.fileNames ? encoding.decode(fileNames.untilNul()) : hashName(entry.row);
    entry.name = embedded?.length && !isNamed ? encoding.decode(embedded) : prefixes.get(entry.folder) + name;
  }
  return {
    entries,
    variant: variantOf(version, flags),
    limits: { archiveBytes: SIGNED_OFFSET_LIMIT },
    objection: entries.some(({ name }) => !name.includes('\\')) ? undefined : objectToBareName,
    write: (edit) => write(file, edit),
  };
}

function objectToBareName({ operation, name }: Proposal): Objection | undefined {
  if ((operation !== 'add' && operation !== 'rename') || name.includes('/')) return undefined;
  return {
    reason: `"${name}" is in no folder, and the games look in an archive only for paths that have one`,
    hint: 'Put it in a folder such as meshes or textures: pack the folder that holds those, not one of them.',
  };
}

function hashName({ low, high }: { low: number; high: number }): string {
  return hexName(high, 8) + hexName(low, 8);
}

function prefixOf({ name, row }: BsaFolder, encoding: Encoding): string {
  const text = name.length > 0 ? encoding.decode(untilNul(name)) : hashName(row);
  return text === '.' || text === '' ? '' : `${text}\\`;
}

/** All the bytes of a file's data, with what precedes its content. */
export function storedRange({ source, row }: BsaEntry): { offset: number; storedSize: number } {
  return { offset: source.size > TOP_BIT ? row.offset : row.offset % TOP_BIT, storedSize: row.size % REVERSED };
}

export function isCompressed({ header }: BsaFile, { row }: BsaEntry): boolean {
  return Boolean(header.flags & Flag.compressed) !== Boolean(row.size & REVERSED);
}

/** Only the data knows a compressed file's size, so even a listing must look there. Returns the embedded path. */
function readPrefix(file: BsaFile, entry: BsaEntry): Uint8Array | undefined {
  const { source, embedsNames } = file;
  const { offset, storedSize } = storedRange(entry);
  const hasSize = isCompressed(file, entry);
  entry.offset = offset;
  entry.storedSize = entry.size = storedSize;
  if (!(hasSize || embedsNames) || storedSize === 0 || !source.has(offset, storedSize)) return undefined;
  const head = source.read(offset, Math.min(storedSize, embedsNames ? LONGEST_PREFIX : 4));
  const nameEnd = embedsNames ? 1 + head[0] : 0;
  const length = nameEnd + (hasSize ? 4 : 0);
  if (length > storedSize) {
    entry.damage = `its ${storedSize} stored bytes are too few for the name and size that start them`;
    return undefined;
  }
  entry.offset += length;
  entry.storedSize -= length;
  entry.size = hasSize ? viewOf(head).getUint32(nameEnd, true) : entry.storedSize;
  if (hasSize && entry.size > 0) entry.codec = file.codec;
  return embedsNames ? head.subarray(1, nameEnd) : undefined;
}
