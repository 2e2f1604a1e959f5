import { Cursor, type Encoding, GrafsError, record, u32 } from '../../io/index.js';
import { readString } from '../unreal-pak/strings.js';

/** The directory: the mount point, then counted lists of FolderRows, FileRows and names. Rows link by their numbers. */
const FolderRow = record({ name: u32, firstChild: u32, nextSibling: u32, firstFile: u32 });
const FileRow = record({ name: u32, nextFile: u32, chunk: u32 });
export const LONGEST_PATH = 4096;

/** The paths by chunk number. A link that leads nowhere, or back, ends its list. */
export function readDirectory(
  bytes: Uint8Array,
  encoding: Encoding,
): { mountPoint: string; paths: Map<number, string> } {
  const what = 'the directory';
  const cursor = new Cursor(bytes);
  const mountPoint = readString(cursor, encoding);
  const folders = new Map(cursor.table(FolderRow, cursor.u32(what), what, (row, _, index) => [index, row] as const));
  const files = new Map(cursor.table(FileRow, cursor.u32(what), what, (row, _, index) => [index, row] as const));
  const count = cursor.u32(what);
  cursor.expect(count, 4, what);
  const names = Array.from({ length: count }, () => readString(cursor, encoding));
  const take = <Row>(rows: Map<number, Row>, index: number): Row | undefined => {
    const row = rows.get(index);
    rows.delete(index);
    return row;
  };
  const joined = (prefix: string, name = ''): string => {
    if (prefix.length + name.length <= LONGEST_PATH) return prefix + name;
    throw new GrafsError('limit', `a path in its directory is longer than ${LONGEST_PATH} characters`);
  };

  const paths = new Map<number, string>();
  const pending = [{ index: 0, prefix: '' }];
  for (const { index, prefix } of pending) {
    const folder = take(folders, index);
    if (!folder) continue;
    const path = folder.name in names ? `${joined(prefix, names[folder.name])}/` : prefix;
    pending.push({ index: folder.firstChild, prefix: path }, { index: folder.nextSibling, prefix });
    for (let file = take(files, folder.firstFile); file; file = take(files, file.nextFile)) {
      if (file.name in names) paths.set(file.chunk, joined(path, names[file.name]));
    }
  }
  return { mountPoint, paths };
}
