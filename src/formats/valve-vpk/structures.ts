import { Cursor, record, type Source, u16, u32 } from '../../io/index.js';

/**
 * Little-endian: the Header, in version 2 the Sections, the tree, and data that is in no numbered part.
 * Version 2 goes on with hashes of the data, three MD5s of the file itself, and an RSA signature.
 */
export const MAGIC = 0x55aa1234;
export const SIGNATURE = '\x34\x12\xaa\x55';
export const Header = record({ magic: u32, version: u32, treeSize: u32 });
export const Sections = record({ dataSize: u32, chunkHashesSize: u32, sumsSize: u32, signatureSize: u32 });
/** Newer files have this as their signature section, even when unsigned. The key and the signature follow the section. */
export const SignatureHead = record({ magic: u32, type: u32, keySize: u32, signatureSize: u32, reserved: u32 });

/** Where a signature that starts at `start` ends, if the header gives its section `size` bytes. */
export function signatureEnd(source: Source, start: number, size: number): number {
  const hasHead = size === SignatureHead.size && source.has(start, size) && source.startsWith(SIGNATURE, start);
  const head = hasHead ? new Cursor(source, start).record(SignatureHead, 'the signature') : undefined;
  return start + size + (head ? head.keySize + head.signatureSize : 0);
}

/** It follows the entry's name in the tree, and is followed by the entry's first `preload` bytes. */
export const Row = record({ crc: u32, preload: u16, part: u16, offset: u32, length: u32, terminator: u16 });
export const TERMINATOR = 0xffff;
/** The part number of the data in the directory file itself. */
export const EMBEDDED = 0x7fff;
/** The tree's word for no folder, no name or no extension, since an empty string ends a list. */
export const NOTHING = ' ';
