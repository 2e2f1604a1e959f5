import { type BitCopier, ilog } from './bits.js';

/* The floors, residues and mappings of a setup header, each from after its type. */

/** Does something as often as a field says, which holds the count less one. */
export function repeat<Result>(bits: BitCopier, countBits: number, step: () => Result): Result[] {
  return Array.from({ length: bits.copy(countBits) + 1 }, step);
}

function copyFields(bits: BitCopier, count: number, width: number): number[] {
  return Array.from({ length: count }, () => bits.copy(width));
}

/** Returns the number after that of the last codebook that the floor uses. */
export function copyFloor(bits: BitCopier): number {
  const partitions = copyFields(bits, bits.copy(5), 4);
  let bookCount = 0;
  const dimensions = Array.from({ length: Math.max(-1, ...partitions) + 1 }, () => {
    const dimension = bits.copy(3) + 1;
    const subclasses = bits.copy(2);
    // The books of subclasses are stored as one more, so that 0 can mean none.
    bookCount = Math.max(bookCount, subclasses ? bits.copy(8) + 1 : 0, ...copyFields(bits, 2 ** subclasses, 8));
    return dimension;
  });
  bits.copy(2);
  const rangeBits = bits.copy(4);
  for (const partition of partitions) copyFields(bits, dimensions[partition], rangeBits);
  return bookCount;
}

export interface Residue {
  classes: number;
  classBook: number;
  books: number[];
}

/** Adds `bookShift` to the number of each codebook. */
export function copyResidue(bits: BitCopier, bookShift = 0): Residue {
  const copyBook = (): number => {
    const book = bits.read(8) + bookShift;
    bits.write(book, 8);
    return book;
  };
  copyFields(bits, 3, 24);
  const classes = bits.copy(6) + 1;
  const classBook = copyBook();
  // Each class has a bit for each pass that uses a book.
  const cascades = Array.from({ length: classes }, () => bits.copy(3) + (bits.copy(1) ? bits.copy(5) * 8 : 0));
  const books = cascades.flatMap((cascade) => Array.from(cascade.toString(2).replaceAll('0', ''), copyBook));
  return { classes, classBook, books };
}

export function copyMapping(bits: BitCopier, channels: number): void {
  const submaps = bits.copy(1) ? bits.copy(4) + 1 : 1;
  if (bits.copy(1)) copyFields(bits, 2 * (bits.copy(8) + 1), ilog(channels - 1));
  bits.copy(2);
  if (submaps > 1) copyFields(bits, channels, 4);
  copyFields(bits, 3 * submaps, 8);
}
