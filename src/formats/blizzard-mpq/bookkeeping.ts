import type { Edit } from '../../archive/index.js';
import { concatBytes, latin1Bytes, type Source, toSource, u32, viewOf } from '../../io/index.js';
import { hashesOf, parseListfile, slotKey } from './names.js';

// The two files in which an MPQ describes its other files.

/** The list without the names that are gone, and with the new ones. Lines that name nothing here are kept. */
export function updatedListfile(old: string, gone: readonly string[], added: readonly string[]): Source {
  const keyOf = (name: string): string => slotKey(hashesOf(name));
  const dropped = new Set([...gone, ...added].map(keyOf));
  const names = [...parseListfile(old).filter((name) => !dropped.has(keyOf(name))), ...added];
  return toSource(latin1Bytes(names.map((name) => `${name}\r\n`).join('')));
}

const HEADER_BYTES = 8;
/** After a version and a word of flags, an array by block for each flag. The last has one bit a block. */
const ARRAYS = [
  { flag: 1, itemBytes: 4, algorithm: 'crc32' },
  { flag: 2, itemBytes: 8, algorithm: undefined },
  { flag: 4, itemBytes: 16, algorithm: 'md5' },
] as const;
const PATCH_BITS = 8;

/** `contents` has the new content of each block that changed, or undefined for one that is now unused. */
export async function updatedAttributes(
  old: Uint8Array,
  counts: { before: number; after: number },
  contents: ReadonlyMap<number, Source | undefined>,
  edit: Pick<Edit, 'checksum'>,
): Promise<Source> {
  if (old.length < HEADER_BYTES) return toSource(old);
  const flags = u32.read(viewOf(old), 4);
  const present = ARRAYS.filter(({ flag }) => flags & flag);
  const rowBytes = present.reduce((sum, { itemBytes }) => sum + itemBytes, 0);
  // Some tools leave out the row of this file itself.
  const oldCount = Math.min(counts.before, Math.floor((old.length - HEADER_BYTES) / Math.max(rowBytes, 1)));
  const pieces = [old.subarray(0, HEADER_BYTES)];
  let at = HEADER_BYTES;
  for (const { itemBytes, algorithm } of present) {
    const array = new Uint8Array(counts.after * itemBytes);
    array.set(old.subarray(at, at + Math.min(oldCount, counts.after) * itemBytes));
    at += oldCount * itemBytes;
    for (const [block, content] of contents) {
      if (block >= counts.after) continue;
      if (!content) array.fill(0, block * itemBytes, (block + 1) * itemBytes);
      else if (algorithm === 'crc32')
        u32.write(viewOf(array), block * itemBytes, await edit.checksum(content, algorithm), 'CRC');
      else if (algorithm === 'md5') array.set(await edit.checksum(content, algorithm), block * itemBytes);
    }
    pieces.push(array);
  }
  if (flags & PATCH_BITS) {
    const bits = new Uint8Array(Math.ceil(counts.after / 8));
    bits.set(old.subarray(at, at + bits.length));
    pieces.push(bits);
  }
  return toSource(concatBytes(pieces));
}
