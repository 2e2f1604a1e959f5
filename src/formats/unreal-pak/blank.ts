import { concatBytes, latin1Bytes, NO_BYTES, UTF8, viewOf } from '../../io/index.js';
import { bytesBeforeFooter, ENCRYPTION_OFFSET, Footer, MAGIC, NARROW_TAIL, tailSize } from './footer.js';
import { Pointer, Version, Word } from './records.js';
import { encodeString } from './strings.js';

/** The folder above the engine's and the game's own, as the running game reaches it. */
export const GAME_ROOT = '../../../';
/** Version 8 as engine 4.22 wrote it. */
export const NARROW_VARIANT = '8a';
export const FLAT_MAGIC = 0x50464451;
const FLAT_RESTART_INTERVAL = 16;

const words = (...values: number[]): Uint8Array => concatBytes(values.map((value) => Word.encode({ value })));

/** A mount point as people type it: with either slash, and perhaps without its way up or its last slash. */
function normalised(typed: string): string {
  const path = typed
    .trim()
    .replaceAll('\\', '/')
    .replace(/(?<=[^/])$/, '/');
  return /^(\.\.)?\//.test(path) ? path : GAME_ROOT + path;
}

/** A pak of no files. Its hashes are left for the writer. */
export function blankPak(variant: string, mountPoint: string): Uint8Array {
  const version = Number.parseInt(variant, 10);
  const head = concatBytes([encodeString(normalised(mountPoint), UTF8), words(0)]);
  const hashes = words(0, 0);
  const folders =
    version < Version.flatFolders ? words(0) : words(FLAT_MAGIC, 0, 0, FLAT_RESTART_INTERVAL, 0, 0, 0, 0, 0, 0, 0);
  const isHashed = version >= Version.pathHashes;
  // After the count: the seed, two pointers with their flags, and the two empty lists of records.
  const size = head.length + (isHashed ? 8 + 2 * (Word.size + Pointer.size) + 2 * Word.size : 0);
  const hashedRest = [
    words(0, 0, 1),
    Pointer.encode({ offset: size, size: hashes.length }),
    words(1),
    Pointer.encode({ offset: size + hashes.length, size: folders.length }),
    words(0, 0),
    hashes,
    folders,
  ];
  const tail = new Uint8Array(variant === NARROW_VARIANT ? NARROW_TAIL : tailSize(version));
  // A chunk number of -1 makes the engine take it from the file's name. The method 1 is the usual AES.
  if (version >= Version.chunkNumber) tail.fill(0xff, ENCRYPTION_OFFSET - Word.size, ENCRYPTION_OFFSET);
  if (version >= Version.encryptionMethod) tail[ENCRYPTION_OFFSET] = 1;
  const magic = viewOf(latin1Bytes(MAGIC)).getUint32(0, true);
  const footer = Footer.encode({ magic, version, size });
  return concatBytes([
    head,
    ...(isHashed ? hashedRest : [NO_BYTES]),
    new Uint8Array(bytesBeforeFooter(version)),
    footer,
    tail,
  ]);
}
