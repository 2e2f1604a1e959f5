import type { Item } from '../../archive/index.js';
import { concatBytes, type Encoding, folderOfPath, JoinedSource, type Source, UTF8, viewOf } from '../../io/index.js';
import { type CentralRecord, isFolder, type ZipEntry } from './directory.js';
import { findField, LocalHeader, UNICODE_PATH_FIELD, UTF8_FLAG } from './structures.js';

/** The flag that a name needs. */
export function nameFlag(name: string, encoding: Encoding): number {
  return encoding === UTF8 && /[^\0-~]/.test(name) ? UTF8_FLAG : 0;
}

/** Readers prefer a name's Unicode twin, so the old one has to go. */
function withoutTwin(extra: Uint8Array): Uint8Array {
  const twin = findField(extra, UNICODE_PATH_FIELD);
  return twin ? concatBytes([extra.subarray(0, twin.start), extra.subarray(twin.end)]) : extra;
}

export function renameRecord(record: CentralRecord, name: string, encoding: Encoding): void {
  record.name = encoding.encode(name);
  record.extra = withoutTwin(record.extra);
  record.header.nameLength = record.name.length;
  record.header.flags = (record.header.flags & ~UTF8_FLAG) | nameFlag(name, encoding);
}

/** The `length` stored bytes of an entry, from its local header on, under the name of its renamed record. */
export function renamedLocal(
  { source, headerOffset, offset }: ZipEntry,
  length: number,
  record: CentralRecord,
): Source {
  const old = source.read(headerOffset, offset - headerOffset);
  const { nameLength, flags } = LocalHeader.read(viewOf(old), 0);
  const extra = withoutTwin(old.subarray(LocalHeader.size + nameLength));
  const fields = {
    flags: (flags & ~UTF8_FLAG) | (record.header.flags & UTF8_FLAG),
    nameLength: record.name.length,
    extraLength: extra.length,
  };
  const header = concatBytes([LocalHeader.encode(fields, old), record.name, extra]);
  return new JoinedSource(source.name, [header, source.slice(offset, length - old.length)]);
}

/** New names for the records of folders whose files all moved to one other folder, and of empty folders in those. */
export function movedFolders(records: readonly ZipEntry[], items: readonly Item<ZipEntry>[]): Map<ZipEntry, string> {
  const moved = new Map<ZipEntry, string>();
  if (!items.some(({ operation }) => operation === 'rename')) return moved;
  const slashed = (name: string): string => name.replaceAll('\\', '/');
  /** Where each folder's files went; undefined where they stayed or went different ways. */
  const targets = new Map<string, string | undefined>();
  for (const { operation, name, entry } of items) {
    const old = slashed(entry?.name ?? name);
    for (let folder = folderOfPath(old); folder !== ''; folder = folderOfPath(folder)) {
      const rest = old.slice(folder.length);
      const target = operation === 'rename' && name.endsWith(rest) ? name.slice(0, -rest.length) : undefined;
      targets.set(folder, targets.has(folder) && targets.get(folder) !== target ? undefined : target);
    }
  }
  const folders = records.filter(isFolder);
  const taken = new Set(folders.map(({ name }) => slashed(name)));
  for (const record of folders) {
    const name = slashed(record.name);
    let known = name.slice(0, -1);
    while (known !== '' && !targets.has(known)) known = folderOfPath(known);
    const target = targets.get(known);
    if (target && !taken.has(target + name.slice(known.length))) moved.set(record, target + name.slice(known.length));
  }
  return moved;
}
