import { hasNewName, type Item } from '../../archive/index.js';
import {
  baseName,
  Cursor,
  concatBytes,
  equalBytes,
  folderOfPath,
  GrafsError,
  type RowOf,
  type Source,
  viewOf,
} from '../../io/index.js';
import { grouped } from '../common/grouped.js';
import { IV_BYTES } from '../common/unreal-methods.js';
import type { PakEntry } from './entry.js';
import type { IndexPart, IndexPointer, PakFile } from './file.js';
import { encodeFolderList, type FolderList, type ListedFolder, ROOT_FOLDER, readFolderList, word } from './folders.js';
import { type HashedIndex, isStray } from './hashed-index.js';
import type { PakIndex } from './read.js';
import {
  encodeCompactRecord,
  encodeRecord,
  Flag,
  HashRow,
  MOST_COMPACT_BLOCKS,
  type PakRecord,
  Pointer,
  Version,
} from './records.js';
import { storedString, utf16Bytes } from './strings.js';

export interface Planned {
  item: Item<PakEntry>;
  record: PakRecord;
}

/** An index in its stored form, with the hash to point at it with. */
export type Sealed = { stored: Source; iv?: Uint8Array } & Omit<IndexPointer, 'offset'>;
export type Seal = (old: IndexPart, content: Uint8Array) => Promise<Sealed>;
type HashRows = RowOf<typeof HashRow>[];

const FNV = { offset: 0xcbf29ce484222325n, prime: 0x100000001b3n };

/** Where the edit's records went. */
interface Moves {
  /** By old location. A removed or renamed file has none, and a mark of a deleted one is not in the map. */
  kept: Map<number, number | undefined>;
  added: { name: string; location: number }[];
}

/** The three indexes of version 10 and later, to be stored one after another from `offset`. */
export async function encodeHashedIndex(
  file: PakFile,
  index: PakIndex,
  rows: Planned[],
  offset: number,
  seal: Seal,
): Promise<{ primary: Sealed; hashes?: Sealed; folders?: Sealed; order: Planned[] }> {
  const hashed = index.hashed as HashedIndex;
  const { records, byLocation } = encodeRecords(file, rows);
  const moves: Moves = { kept: new Map(index.all.map(({ location }) => [location, undefined])), added: [] };
  for (const [location, { item }] of byLocation) {
    if (item.entry && !hasNewName(item)) moves.kept.set(item.entry.location, location);
    else moves.added.push({ name: item.name, location });
  }
  if (moves.added.length > 0 && !hashed.folders)
    throw new GrafsError('unsupported', `"${moves.added[0].name}" cannot be stored: this pak has no list of names`);

  let order = rows;
  let hashRows: HashRows = [];
  const sealPart = (
    part: IndexPart | undefined,
    encode: (cursor: Cursor) => Uint8Array[],
  ): Promise<Sealed> | undefined => {
    if (!part) return undefined;
    const cursor = new Cursor(part.content);
    const content = concatBytes(encode(cursor));
    return seal({ ...part, used: cursor.position }, content);
  };
  const hashes = await sealPart(hashed.hashes, (cursor) => {
    hashRows = editHashes(file, hashed, cursor, moves);
    const pruned = editFolders(readFolderList(file, cursor), { ...moves, added: [] });
    return [
      word(hashRows.length),
      ...hashRows.map((row) => HashRow.encode(row)),
      ...encodeFolderList(file, pruned, hashRows),
    ];
  });
  const folders = await sealPart(hashed.folders, (cursor) => {
    const edited = editFolders(readFolderList(file, cursor), moves);
    if (edited.flat?.hashes && !hashed.hashes)
      throw new GrafsError('unsupported', 'a pak that has path hashes only in its list of folders cannot be edited');
    order = edited.folders.flatMap(({ files }) => files.flatMap(({ location }) => byLocation.get(location) ?? []));
    return encodeFolderList(file, edited, hashRows);
  });

  const cursor = new Cursor(index.primary.content);
  const head = [storedString(cursor), word(cursor.u32() + rows.length - index.all.length), hashed.seed];
  const encodePrimary = (ownSize: number): Uint8Array => {
    let next = offset + ownSize;
    const pointers = [hashes, folders].flatMap((part) => {
      next += part?.size ?? 0;
      return part ? [word(1), Pointer.encode({ ...part, offset: next - part.size })] : [word(0)];
    });
    return concatBytes([...head, ...pointers, records]);
  };
  // It points past its own end, so its size is measured first.
  const primary = await seal(index.primary, encodePrimary((await seal(index.primary, encodePrimary(0))).size));
  return { primary, hashes, folders, order };
}

/** Records keep their order, which need not be that of the names. */
function encodeRecords(file: PakFile, rows: Planned[]): { records: Uint8Array; byLocation: Map<number, Planned> } {
  const rank = ({ item }: Planned): number => Math.abs(item.entry?.location ?? 2 ** 32);
  const byLocation = new Map<number, Planned>();
  const compact: Uint8Array[] = [];
  const others: Uint8Array[] = [];
  const ivs: Uint8Array[] = [];
  const strays: Planned[] = [];
  let compactSize = 0;
  for (const row of [...rows].sort((a, b) => rank(a) - rank(b))) {
    const { item, record } = row;
    if (isStray(item.entry) && !item.content) {
      strays.push(row);
      continue;
    }
    if (
      (item.entry?.location ?? 0) < 0 ||
      record.blocks.length > MOST_COMPACT_BLOCKS ||
      record.flags & ~Flag.encrypted
    ) {
      byLocation.set(-others.push(encodeRecord(record, file, true)), row);
      if (file.hasIvs) ivs.push(record.iv ?? new Uint8Array(IV_BYTES));
      continue;
    }
    byLocation.set(compactSize, row);
    const encoded = encodeCompactRecord(record);
    compact.push(encoded);
    compactSize += encoded.length;
  }
  // A name that leads nowhere keeps its location, and the game goes on passing over it.
  for (const row of strays) {
    const { name, location } = row.item.entry as PakEntry;
    if (location >= -others.length && location < compactSize) {
      throw new GrafsError('damaged', `"${name}" cannot be kept: it has no record, and would lead to another file's`, {
        hint: 'Replace or remove that entry in the same update.',
      });
    }
    byLocation.set(location, row);
  }
  return { records: concatBytes([word(compactSize), ...compact, word(others.length), ...others, ...ivs]), byLocation };
}

function moved<Row extends { location: number }>(rows: Row[], { kept }: Moves): Row[] {
  return rows.flatMap((row) => {
    const location = kept.has(row.location) ? kept.get(row.location) : row.location;
    return location === undefined ? [] : { ...row, location };
  });
}

/** The engine changes the case of ASCII letters only. */
function lowered(name: string): string {
  return name.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
}

/** FNV-1a of the path in lower case, as UTF-16. Version 10 has its two constants the wrong way round. */
function pathHash(name: string, seed: Uint8Array, version: number): Uint8Array {
  const [start, prime] = version < Version.fixedHash ? [FNV.prime, FNV.offset] : [FNV.offset, FNV.prime];
  let hash = start + viewOf(seed).getBigUint64(0, true);
  for (const byte of utf16Bytes(lowered(name))) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * prime);
  const bytes = new Uint8Array(8);
  viewOf(bytes).setBigUint64(0, hash, true);
  return bytes;
}

function editHashes(file: PakFile, { seed, entries }: HashedIndex, cursor: Cursor, moves: Moves): HashRows {
  const old = cursor.table(HashRow, cursor.u32(), 'the table of hashes', (row) => row);
  if (moves.added.length === 0) return moved(old, moves);
  // The game finds files by these hashes, so they are tried on a known name before they are trusted with a new one.
  const known = entries.find(({ name }) => /^[ -~]*$/.test(name));
  const version = [file.version, Version.fixedHash].find((candidate) => {
    const expected = known && pathHash(known.name, seed, candidate);
    return !expected || old.some(({ hash }) => equalBytes(hash, expected));
  });
  if (!version)
    throw new GrafsError('unsupported', `"${moves.added[0].name}" cannot be added: this pak hashes names its own way`);
  const added = moves.added.map(({ name, location }) => ({ name, location, hash: pathHash(name, seed, version) }));
  const live = new Set(moves.kept.values());
  return [...grouped([...moved(old, moves), ...added], ({ hash }) => hash.join()).values()].map((group) => {
    const newest = group[group.length - 1];
    if (
      group.length > 1 &&
      'name' in newest &&
      group.slice(0, -1).some((row) => 'name' in row || live.has(row.location))
    )
      throw new GrafsError('refused', `"${newest.name}" has the same hash as another name`, { hint: 'Rename it.' });
    return newest;
  });
}

/** The engine compares names in any letter case, and expects every folder on a file's path to be listed. */
function editFolders(list: FolderList, moves: Moves): FolderList {
  const folders = list.folders.map((folder) => ({ ...folder, files: moved(folder.files, moves) }));
  const byName = new Map(moves.added.length > 0 ? folders.map((folder) => [lowered(folder.name), folder]) : []);
  const folderAt = (path: string): ListedFolder => {
    const name = path ? `${path}/` : ROOT_FOLDER;
    const known = byName.get(lowered(name));
    if (known) return known;
    if (path) folderAt(folderOfPath(path));
    const folder = { name, files: [] };
    folders.push(folder);
    byName.set(lowered(name), folder);
    return folder;
  };
  for (const [path, files] of grouped(moves.added, ({ name }) => folderOfPath(name))) {
    const folder = folderAt(path);
    const added = files.map(({ name, location }) => ({ name: baseName(name), location }));
    // A name that is listed already is the mark of a deleted file.
    const names = new Set(added.map(({ name }) => lowered(name)));
    folder.files = [...folder.files.filter(({ name }) => !names.has(lowered(name))), ...added];
    if (list.flat) folder.files.sort(byLoweredName);
  }
  // A flat list is sorted, so that the engine can search it.
  if (list.flat && folders.length > list.folders.length) folders.sort(byLoweredName);
  return { ...list, folders };
}

function byLoweredName(one: { name: string }, other: { name: string }): number {
  const [left, right] = [lowered(one.name), lowered(other.name)];
  return Number(left > right) - Number(left < right);
}
