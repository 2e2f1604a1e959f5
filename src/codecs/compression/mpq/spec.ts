import { NO_BYTES, record, u32, viewOf } from '../../../io/index.js';
import type { CodecSpec } from '../../types.js';
import { damaged } from '../failures.js';
import { decryptWords, encryptWords } from './cipher.js';

// How a file is stored in an MPQ: in sectors, each compressed and encrypted by itself. A compressed file starts with
// a table of where they lie. The format needs this much without the decoders.

export const FLAG = {
  imploded: 0x100,
  compressed: 0x200,
  encrypted: 0x10000,
  keyFollowsPlace: 0x20000,
  patch: 0x100000,
  singleUnit: 0x1000000,
  deletion: 0x2000000,
  sectorSums: 0x4000000,
  exists: 0x80000000,
};

export interface MpqFile {
  flags: number;
  key: number;
  sectorSize: number;
  /** New sectors take PKWARE's method instead of zlib. */
  implodes?: boolean;
}

const Parameter = record({ flags: u32, key: u32, sectorSize: u32, implodes: u32 });

export function mpqCodec({ flags, key, sectorSize, implodes }: MpqFile): CodecSpec {
  return {
    name: 'mpq_file',
    parameter: Parameter.encode({ flags: flags >>> 0, key, sectorSize, implodes: implodes ? 1 : 0 }),
  };
}

/** Without a parameter, the data is one compressed sector. */
export function fileOf({ parameter = NO_BYTES }: CodecSpec): MpqFile {
  if (parameter.length !== Parameter.size) return { flags: FLAG.compressed | FLAG.singleUnit, key: 0, sectorSize: 0 };
  const { implodes, ...file } = Parameter.read(viewOf(parameter), 0);
  return { ...file, sectorSize: Math.max(file.sectorSize, 1), implodes: implodes !== 0 };
}

export const isCompressed = (flags: number): boolean => (flags & (FLAG.imploded | FLAG.compressed)) !== 0;

export function sectorTableSize({ flags, sectorSize }: Omit<MpqFile, 'key'>, size: number): number {
  return 4 * (Math.ceil(size / sectorSize) + (flags & FLAG.sectorSums ? 2 : 1));
}

/** Views of the stored sectors. The table of a compressed file must have been decrypted. */
export function sectorsOf(stored: Uint8Array, size: number, { flags, sectorSize }: MpqFile): Uint8Array[] {
  if (flags & FLAG.singleUnit) return [stored];
  const count = Math.ceil(size / sectorSize);
  if (stored.length < (isCompressed(flags) ? 4 * (count + 1) : size)) throw damaged('it ends inside its sectors');
  const view = viewOf(stored);
  const startOf = (sector: number): number =>
    isCompressed(flags) ? view.getUint32(4 * sector, true) : Math.min(sector * sectorSize, size);
  return Array.from({ length: count }, (_, sector) => {
    const [start, end] = [startOf(sector), startOf(sector + 1)];
    if (end < start || end > stored.length) throw damaged('its table of sectors is invalid');
    return stored.subarray(start, end);
  });
}

/** Decrypts a stored file in place with `oldKey`, and encrypts it with `file.key`. Either may be undefined. */
export function changeKey(
  stored: Uint8Array,
  size: number,
  file: Omit<MpqFile, 'key'> & { key?: number },
  oldKey?: number,
): Uint8Array {
  const hasTable = isCompressed(file.flags) && !(file.flags & FLAG.singleUnit);
  const table = stored.subarray(0, hasTable ? sectorTableSize(file, size) : 0);
  if (oldKey !== undefined) decryptWords(table, oldKey - 1);
  sectorsOf(stored, size, { ...file, key: 0 }).forEach((sector, number) => {
    if (oldKey !== undefined) decryptWords(sector, oldKey + number);
    if (file.key !== undefined) encryptWords(sector, file.key + number);
  });
  if (file.key !== undefined) encryptWords(table, file.key - 1);
  return stored;
}
