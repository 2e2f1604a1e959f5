import { Cursor, GrafsError, viewOf } from '../../io/index.js';
import { IV_BYTES } from '../common/unreal-methods.js';
import { PakEntry } from './entry.js';
import type { IndexPart } from './file.js';
import { loadIndex, type PakFile } from './file.js';
import { ROOT_FOLDER, readFolderList } from './folders.js';
import { HashRow, type PakRecord, Pointer, readCompactRecord, readRecord, recordSize } from './records.js';

/** The locations of a file that a patch deletes. */
const NOWHERE = [-(2 ** 31), 2 ** 31 - 1];
const NO_RECORD: PakRecord = { offset: 0, storedSize: 0, size: 0, method: 0, blocks: [], flags: 0, blockSize: 0 };

/**
 * From version 10 on, the index goes on with a hash seed, two optional Pointers, the compact records, and the few
 * records that have no compact form. One Pointer leads to HashRows and a pruned list of folders, the other to the
 * whole list of folders. Those give a file's location: the offset of its compact record, or -1, -2… for the others.
 */
export interface HashedIndex {
  seed: Uint8Array;
  hashes?: IndexPart;
  folders?: IndexPart;
  entries: PakEntry[];
  /** A name that has the location of another, so that an edit could not tell the two apart. */
  repeated?: string;
}

/** Whether its name leads to no record of its own. */
export function isStray(entry: PakEntry | undefined): boolean {
  return entry?.record === NO_RECORD;
}

export async function readHashedIndex(file: PakFile, cursor: Cursor): Promise<HashedIndex> {
  const what = 'the index';
  const seed = cursor.bytes(8, what);
  const follow = (iv?: Uint8Array): Promise<IndexPart> | undefined =>
    cursor.u32(what) ? loadIndex(file, cursor.record(Pointer, what), iv) : undefined;
  const [hashes, folders] = [await follow(file.ivs?.hashes), await follow(file.ivs?.folders)];
  const compact = new Cursor(cursor.bytes(cursor.u32(what), what));
  const count = cursor.u32(what);
  cursor.expect(count, recordSize(file, 0, 0), what);
  const others = Array.from({ length: count }, () => readRecord(cursor, file));
  for (const row of file.hasIvs ? others : []) row.iv = cursor.bytes(IV_BYTES, what);

  const index: HashedIndex = { seed, hashes, folders, entries: [] };
  const seen = new Set<number>();
  // Records do not overlap, so together they take no more bytes than there are. The allowance is for stray ones.
  let budget = 2 * compact.source.size;
  const recordAt = (location: number): PakRecord | undefined => {
    if (seen.size === seen.add(location).size) return undefined;
    if (location < 0) return others[-location - 1];
    if (budget < 0) throw new GrafsError('damaged', 'the records of the index overlap');
    compact.position = location;
    try {
      const row = readCompactRecord(compact, file);
      budget -= compact.position - location;
      return row;
    } catch (error) {
      if (error instanceof GrafsError) return undefined;
      throw error;
    }
  };
  const add = (name: string, location: number): void => {
    if (NOWHERE.includes(location)) return;
    if (seen.has(location)) index.repeated ??= name;
    const row = recordAt(location);
    const entry = new PakEntry(file, name, row ?? NO_RECORD, location);
    if (!row) entry.damage = 'the index has no record for it';
    index.entries.push(entry);
  };
  const addListed = (list: Cursor): void => {
    for (const { name, files } of readFolderList(file, list, false).folders) {
      const prefix = name.startsWith(ROOT_FOLDER) ? name.slice(1) : name;
      for (const listed of files) add(prefix + listed.name, listed.location);
    }
  };
  if (folders) addListed(new Cursor(folders.content));
  else if (hashes) {
    // Most names were left out of this pak, so those files go by their hashes.
    const rows = new Cursor(hashes.content);
    const hashed = rows.table(HashRow, rows.u32(what), 'the table of hashes', (row) => row);
    addListed(rows);
    for (const { hash, location } of hashed)
      if (!seen.has(location)) add(viewOf(hash).getBigUint64(0, true).toString(16).padStart(16, '0'), location);
  }
  return index;
}
