import { GrafsError } from '../../../io/index.js';
import { BitCopier } from './bits.js';
import type { Codebook } from './codebooks.js';
import { copyFloor, copyMapping, copyResidue, type Residue, repeat } from './setup-parts.js';
import { HEADER } from './stream.js';
import { wwiseCodebook } from './wwise-codebooks.js';

/**
 * Wwise's setup header has numbers for codebooks, and leaves out every field that is always the same.
 * Gives the standard header, and for each mode whether its blocks are long.
 */
export async function expandSetup(
  packed: Uint8Array,
  channels: number,
): Promise<{ setup: Uint8Array; modes: boolean[] }> {
  const bits = new BitCopier(packed);
  bits.writeText(HEADER.setup);
  const books: Codebook[] = [];
  for (const id of repeat(bits, 8, () => bits.read(10))) books.push(await wwiseCodebook(id));
  for (const { bytes, bitCount } of books) bits.writeBits(bytes, bitCount);
  // One transform in the time domain, of type 0.
  bits.write(0, 6 + 16);
  repeat(bits, 6, () => {
    bits.write(1, 16);
    copyFloor(bits);
  });
  repeat(bits, 6, () => {
    bits.copy(2, 16);
    checkBooks(copyResidue(bits), books);
  });
  repeat(bits, 6, () => {
    bits.write(0, 16);
    copyMapping(bits, channels);
  });
  const modes = repeat(bits, 6, () => {
    const isLong = bits.copy(1) === 1;
    bits.write(0, 32);
    bits.copy(8);
    return isLong;
  });
  bits.write(1, 1);
  return { setup: bits.take(), modes };
}

/** Nothing in a file says which numbering of the codebooks it uses, but those of the older one do not fit. */
function checkBooks(residue: Residue, books: readonly Codebook[]): void {
  const classBook = books[residue.classBook];
  const classifies = classBook && residue.classes ** classBook.dimensions === classBook.entries;
  if (classifies && residue.books.every((index) => books[index]?.hasValues)) return;
  throw new GrafsError('unsupported', 'its Vorbis needs the codebooks of Wwise before 2012');
}
