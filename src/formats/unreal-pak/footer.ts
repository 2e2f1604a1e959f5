import type { Frame, ReadContext } from '../../archive/index.js';
import { bytes, Cursor, latin1Text, type RowOf, record, type Source, u8, u32, u64, viewOf } from '../../io/index.js';

/**
 * Little-endian: each file's record and data, the index, and last the Footer. From version 4 on the byte before the
 * Footer says whether the index is encrypted. From version 8 on the names of the compression methods follow it, from
 * 14 on the number of the pak's chunk, and from 15 on the Encryption.
 */
export const Footer = record({ magic: u32, version: u32, offset: u64, size: u64, hash: bytes(20) });
export const Encryption = record({ method: u8, primary: bytes(12), hashes: bytes(12), folders: bytes(12) });
export const MAGIC = '\xe1\x12\x6f\x5a';
export const METHOD_NAME_BYTES = 32;
const NAMES_BYTES = 5 * METHOD_NAME_BYTES;
/** Engine 4.22 has version 8 with four names. */
export const NARROW_TAIL: number = 4 * METHOD_NAME_BYTES;
export const ENCRYPTION_OFFSET: number = NAMES_BYTES + 4;
const TAILS = [0, NARROW_TAIL, NAMES_BYTES, 1 + NAMES_BYTES, ENCRYPTION_OFFSET, ENCRYPTION_OFFSET + Encryption.size];
export const NEWEST_VERSION = 15;
const JUNK_BYTES = 64 * 1024;
export const LONGEST_MOUNT_POINT = 4096;

export interface FoundFooter {
  position: number;
  row: RowOf<typeof Footer>;
  tail: Uint8Array;
}

/** How many bytes follow the Footer. */
export function tailSize(version: number): number {
  if (version < 8) return 0;
  if (version >= 14) return ENCRYPTION_OFFSET + (version > 14 ? Encryption.size : 0);
  return NAMES_BYTES + Number(version === 9);
}

function footerAt(source: Source, position: number, tailBytes: number): FoundFooter | undefined {
  if (!source.has(position, Footer.size + tailBytes)) return undefined;
  const footer = source.read(position, Footer.size + tailBytes);
  const row = Footer.read(viewOf(footer), 0);
  return row.offset + row.size <= position ? { position, row, tail: footer.subarray(Footer.size) } : undefined;
}

/** The footer that ends the file. With `anyMagic` it is known by a version that has a tail of that length. */
export function findFooter(source: Source, anyMagic = false): FoundFooter | undefined {
  for (const tail of TAILS) {
    const position = source.size - tail - Footer.size;
    const footer = source.startsWith(MAGIC, position) ? footerAt(source, position, tail) : undefined;
    if (footer) return footer;
  }
  for (const tail of anyMagic ? TAILS : []) {
    const footer = footerAt(source, source.size - tail - Footer.size, tail);
    const { version = 0, size = 0 } = footer?.row ?? {};
    const hasTail = tailSize(version) === tail || (version === 8 && tail === NARROW_TAIL);
    if (hasTail && version >= 1 && version <= NEWEST_VERSION && size > 0) return footer;
  }
  return undefined;
}

/** A footer that other bytes follow, as in a padded file or a version that is too new. */
export function findBuriedFooter(source: Source): FoundFooter | undefined {
  const start = Math.max(source.size - JUNK_BYTES, 0);
  const text = latin1Text(source.read(start));
  for (let at = text.lastIndexOf(MAGIC); at > 0; at = text.lastIndexOf(MAGIC, at - 1)) {
    const { version = 0 } = footerAt(source, start + at, 0)?.row ?? {};
    if (version < 1 || version > 0xff) continue;
    const fifthName = text.slice(at + Footer.size + NARROW_TAIL).slice(0, METHOD_NAME_BYTES);
    const isNarrow = version === 8 && !(fifthName.length === METHOD_NAME_BYTES && /^\w*\0+$/.test(fifthName));
    const footer = footerAt(
      source,
      start + at,
      isNarrow ? NARROW_TAIL : version > NEWEST_VERSION ? 0 : tailSize(version),
    );
    if (footer) return footer;
  }
  return undefined;
}

/** Another archive that holds a pak has the same bytes, so only a file that is said to be one is searched. */
export function isSaidToBePak({ fileName, isFormatGiven }: ReadContext): boolean {
  return isFormatGiven === true || fileName.toLowerCase().endsWith('.pak');
}

export function findFrame(source: Source, context: ReadContext): Frame | undefined {
  if (!isSaidToBePak(context)) return undefined;
  const footer = findFooter(source, context.isFormatGiven) ?? findBuriedFooter(source);
  if (!footer) return undefined;
  const after = source.size - footer.position - Footer.size - footer.tail.length;
  // Bytes on both sides more likely mean a pak inside a larger one that was cut off.
  const before = after === 0 || context.isFormatGiven ? junkBefore(source, footer) : 0;
  return before + after > 0 ? { before, after } : undefined;
}

/** The key's id and the encryption flag. */
export function bytesBeforeFooter(version: number): number {
  return (version >= 7 ? 16 : 0) + (version >= 4 ? 1 : 0);
}

/** How far the index lies behind the place that the footer gives. */
function junkBefore(source: Source, { position, row: { version, offset, size } }: FoundFooter): number {
  const gap = position - bytesBeforeFooter(version) - offset - size;
  const isEncrypted = version >= 4 && source.startsWith('\x01', position - 1);
  if (gap <= 0 || (!isEncrypted && startsIndex(source, offset, version, offset + size))) return 0;
  // Up to version 9 the index ends at the footer. Later, other indexes of unknown size lie between.
  if (version < 10) return isEncrypted || startsIndex(source, offset + gap, version, 0) ? gap : 0;
  const near = source.read(offset, Math.min(gap, JUNK_BYTES) + 4);
  for (let junk = 1; !isEncrypted && junk + 4 <= near.length; junk++) {
    const isLength = near[junk] > 0 && near[junk + 2] === 0 && near[junk + 3] === 0;
    if (isLength && startsIndex(source, offset + junk, version, offset + size)) return junk;
  }
  return 0;
}

/** An index starts with a mount point, which ends in a slash. From version 10 on it soon points to its own end. */
function startsIndex(source: Source, offset: number, version: number, end: number): boolean {
  if (!source.has(offset, 4)) return false;
  const length = viewOf(source.read(offset, 4)).getInt32(0, true);
  if (length < 0 || length > LONGEST_MOUNT_POINT) return length < 0 && length >= -LONGEST_MOUNT_POINT;
  const rest = offset + 4 + length;
  if (length < 2 || !source.startsWith('/\0', rest - 2)) return false;
  return version < 10 || (source.has(rest, 24) && new Cursor(source.read(rest + 16, 8)).u64() === end);
}
