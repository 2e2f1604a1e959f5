import { GrafsError } from '../../../io/index.js';
import { BitCopier, ilog } from './bits.js';
import type { Codebook } from './codebooks.js';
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
  const repeat = (countBits: number, step: () => void): void => {
    for (let count = bits.copy(countBits) + 1; count > 0; count--) step();
  };
  bits.writeText(HEADER.setup);
  const books: Codebook[] = [];
  for (let count = bits.copy(8) + 1; count > 0; count--) {
    const book = await wwiseCodebook(bits.read(10));
    bits.writeBits(book.bytes, book.bitCount);
    books.push(book);
  }
  // One transform in the time domain, of type 0.
  bits.write(0, 6 + 16);
  repeat(6, () => copyFloor(bits));
  repeat(6, () => copyResidue(bits, books));
  repeat(6, () => copyMapping(bits, channels));
  const modes: boolean[] = [];
  repeat(6, () => {
    modes.push(bits.copy(1) === 1);
    bits.write(0, 32);
    bits.copy(8);
  });
  bits.write(1, 1);
  return { setup: bits.take(), modes };
}

function copyFields(bits: BitCopier, count: number, width: number): number[] {
  return Array.from({ length: count }, () => bits.copy(width));
}

function copyFloor(bits: BitCopier): void {
  bits.write(1, 16);
  const partitions = copyFields(bits, bits.copy(5), 4);
  const dimensions = Array.from({ length: Math.max(-1, ...partitions) + 1 }, () => {
    const dimension = bits.copy(3) + 1;
    const subclasses = bits.copy(2);
    copyFields(bits, (subclasses ? 1 : 0) + 2 ** subclasses, 8);
    return dimension;
  });
  bits.copy(2);
  const rangeBits = bits.copy(4);
  for (const partition of partitions) copyFields(bits, dimensions[partition], rangeBits);
}

function copyResidue(bits: BitCopier, books: readonly Codebook[]): void {
  bits.copy(2, 16);
  copyFields(bits, 3, 24);
  const classes = bits.copy(6) + 1;
  const classBook = books[bits.copy(8)];
  const cascades = Array.from({ length: classes }, () => bits.copy(3) + (bits.copy(1) ? bits.copy(5) * 8 : 0));
  const bookCount = cascades.map((cascade) => cascade.toString(2).replaceAll('0', '').length).reduce((a, b) => a + b);
  const haveValues = copyFields(bits, bookCount, 8).every((index) => books[index]?.hasValues);
  // Nothing in a file says which numbering of the codebooks it uses, but those of the older one do not fit.
  if (!haveValues || !classBook || classes ** classBook.dimensions !== classBook.entries) {
    throw new GrafsError('unsupported', 'its Vorbis needs the codebooks of Wwise before 2012');
  }
}

function copyMapping(bits: BitCopier, channels: number): void {
  bits.write(0, 16);
  const submaps = bits.copy(1) ? bits.copy(4) + 1 : 1;
  if (bits.copy(1)) copyFields(bits, 2 * (bits.copy(8) + 1), ilog(channels - 1));
  bits.copy(2);
  if (submaps > 1) copyFields(bits, channels, 4);
  copyFields(bits, 3 * submaps, 8);
}
