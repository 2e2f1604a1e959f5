import {
  Cursor,
  concatBytes,
  type Encoding,
  GrafsError,
  i32,
  type RowOf,
  record,
  UTF8,
  u32,
  viewOf,
} from '../../io/index.js';
import { FLAT_MAGIC } from './blank.js';
import type { PakFile } from './file.js';
import { LONGEST_MOUNT_POINT } from './footer.js';
import { type HashRow, Version, Word } from './records.js';
import { encodeString, readString, storedString } from './strings.js';

/**
 * A list of folders is a count, and for each folder its name and a counted list of file names and locations.
 * From version 13 on the whole list may be flat: the FlatHeader, sorted path hashes and their locations, the offset of
 * every so-manieth folder's name, each folder's first file, the file names' offsets, the files' locations, and the
 * names of the folders and of the files. A folder's name gives how much of the one before it repeats.
 */
const FlatHeader = record({
  magic: u32,
  folders: u32,
  files: u32,
  interval: u32,
  folderBytes: u32,
  fileBytes: u32,
  hashes: u32,
  padding: u32,
});
const Location = record({ value: i32 });
export const ROOT_FOLDER = '/';
const WHAT = 'the list of folders';

/** A name, and for one that was read, its bytes as they were stored. */
interface Named {
  name: string;
  stored?: Uint8Array;
}

export interface ListedFile extends Named {
  location: number;
}

export interface ListedFolder extends Named {
  files: ListedFile[];
}

export interface FolderList {
  folders: ListedFolder[];
  flat?: RowOf<typeof FlatHeader>;
}

/** Only a writer needs the names' stored bytes, which take time and memory. */
export function readFolderList(file: PakFile, cursor: Cursor, keepsBytes = true): FolderList {
  const isFlat =
    file.version >= Version.flatFolders &&
    cursor.remaining >= FlatHeader.size &&
    new Cursor(cursor.source, cursor.position).u32() === FLAT_MAGIC;
  if (isFlat) return readFlat(cursor, file.context.encoding);
  const counted = <Row>(read: () => Row): Row[] => {
    const count = cursor.u32(WHAT);
    cursor.expect(count, 2 * Word.size, WHAT);
    return Array.from({ length: count }, read);
  };
  const named = (): Named => {
    const stored = keepsBytes ? storedString(cursor) : undefined;
    return { stored, name: readString(cursor.skip(-(stored?.length ?? 0)), file.context.encoding) };
  };
  const readFile = (): ListedFile => {
    const { name, stored } = named();
    return { name, stored, location: cursor.i32(WHAT) };
  };
  return { folders: counted(() => ({ ...named(), files: counted(readFile) })) };
}

function readFlat(cursor: Cursor, encoding: Encoding): FolderList {
  const flat = cursor.record(FlatHeader, WHAT);
  const numbers = (count: number): number[] => cursor.table(Location, count, WHAT, ({ value }) => value);
  const malformed = (): GrafsError => new GrafsError('damaged', `${WHAT} is malformed`);
  if (flat.interval === 0) throw malformed();
  cursor.skip(flat.hashes * 12 + (Math.ceil(flat.folders / flat.interval) + 1) * Word.size);
  const [firstFiles, nameOffsets, locations] = [
    numbers(flat.folders + 1),
    numbers(flat.files + 1),
    numbers(flat.files),
  ];
  const folderNames = new Cursor(cursor.bytes(flat.folderBytes, WHAT));
  const fileNames = cursor.bytes(flat.fileBytes, WHAT);
  const rises = (values: number[], most: number): boolean =>
    values.every((value, at) => value >= (values[at - 1] ?? 0) && value <= most);
  if (!rises(firstFiles, flat.files) || !rises(nameOffsets, flat.fileBytes)) throw malformed();
  let previous: Uint8Array = new Uint8Array(0);
  const folders = firstFiles.slice(0, -1).map((first, index): ListedFolder => {
    previous = concatBytes([
      previous.subarray(0, folderNames.u32(WHAT)),
      folderNames.bytes(folderNames.u32(WHAT), WHAT),
    ]);
    if (previous.length > LONGEST_MOUNT_POINT) throw malformed();
    const files = locations.slice(first, firstFiles[index + 1]).map((location, at) => {
      const stored = fileNames.subarray(nameOffsets[first + at], nameOffsets[first + at + 1]);
      return { name: encoding.decode(stored), stored, location };
    });
    return { name: encoding.decode(previous), stored: previous, files };
  });
  return { folders, flat };
}

export const word = (value: number): Uint8Array => Word.encode({ value: value >>> 0 });

/** `hashes` are the rows of the path hashes, which a flat list repeats. */
export function encodeFolderList(
  file: PakFile,
  { folders, flat }: FolderList,
  hashes: RowOf<typeof HashRow>[],
): Uint8Array[] {
  if (flat) return encodeFlat(folders, flat, flat.hashes > 0 || flat.files === 0 ? hashes : []);
  const { encoding } = file.context;
  const newFileName = (name: string): Uint8Array => {
    if (file.version < Version.utf8Names) return encodeString(name, encoding);
    const bytes = UTF8.encode(name);
    return concatBytes([word(bytes.length), bytes]);
  };
  return [
    word(folders.length),
    ...folders.flatMap(({ name, stored, files }) => [
      stored ?? encodeString(name, encoding),
      word(files.length),
      ...files.flatMap((listed) => [listed.stored ?? newFileName(listed.name), word(listed.location)]),
    ]),
  ];
}

function encodeFlat(
  folders: ListedFolder[],
  old: RowOf<typeof FlatHeader>,
  hashes: RowOf<typeof HashRow>[],
): Uint8Array[] {
  const bytesOf = ({ name, stored }: Named): Uint8Array => stored ?? UTF8.encode(name);
  const names = folders.map(bytesOf);
  const folderNames = names.map((name, index) => {
    const previous = index % old.interval === 0 ? [] : names[index - 1];
    let shared = 0;
    while (shared < name.length && name[shared] === previous[shared]) shared++;
    return concatBytes([word(shared), word(name.length - shared), name.subarray(shared)]);
  });
  const files = folders.flatMap((folder) => folder.files);
  const fileNames = files.map(bytesOf);
  const [folderOffsets, fileOffsets] = [startsOf(folderNames), startsOf(fileNames)];
  const valueOfHash = (hash: Uint8Array): bigint => viewOf(hash).getBigUint64(0, true);
  const sorted = hashes.map((row) => ({ ...row, key: valueOfHash(row.hash) })).sort((a, b) => Number(a.key - b.key));
  const sizes = { folderBytes: folderOffsets.at(-1), fileBytes: fileOffsets.at(-1) };
  return [
    FlatHeader.encode({ ...old, ...sizes, folders: folders.length, files: files.length, hashes: sorted.length }),
    ...sorted.map(({ hash }) => hash),
    ...[
      sorted.map(({ location }) => location),
      folderOffsets.filter((_, index) => index % old.interval === 0 || index === folders.length),
      startsOf(folders.map((folder) => folder.files)),
      fileOffsets,
      files.map(({ location }) => location),
    ].flatMap((numbers) => numbers.map(word)),
    ...folderNames,
    ...fileNames,
  ];
}

/** Where each piece starts when they are laid end to end, and last where they end. */
function startsOf(pieces: { length: number }[]): number[] {
  const starts = [0];
  for (const { length } of pieces) starts.push(starts[starts.length - 1] + length);
  return starts;
}
