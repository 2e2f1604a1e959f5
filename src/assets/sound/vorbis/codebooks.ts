import { BitCopier, ilog } from './bits.js';
import { HEADER } from './stream.js';

/** A codebook as a setup header has it, and what the header's other parts must agree with. */
export interface Codebook {
  bytes: Uint8Array;
  bitCount: number;
  dimensions: number;
  entries: number;
  hasValues: boolean;
}

/** The codebooks of a setup header from libvorbis, and the bits after them. */
export function readCodebooks(setup: Uint8Array): { books: Codebook[]; bits: BitCopier } {
  const bits = new BitCopier(setup.subarray(HEADER.setup.length));
  const books = Array.from({ length: bits.read(8) + 1 }, () => {
    bits.copy(24);
    const dimensions = bits.copy(16);
    const entries = bits.copy(24);
    copyLengths(bits, entries);
    const hasValues = bits.copy(4) !== 0;
    if (hasValues) copyValues(bits, entries, dimensions);
    const bitCount = bits.length;
    return { bytes: bits.take(), bitCount, dimensions, entries, hasValues };
  });
  return { books, bits };
}

/** The lengths of the codewords: in rising order as counts, or one by one, where unused entries may be skipped. */
function copyLengths(bits: BitCopier, entries: number): void {
  if (bits.copy(1)) {
    bits.copy(5);
    for (let done = 0; done < entries; ) done += bits.copy(ilog(entries - done));
    return;
  }
  const isSparse = bits.copy(1);
  for (let entry = 0; entry < entries; entry++) if (!isSparse || bits.copy(1)) bits.copy(5);
}

/** A minimum, a step, and the values of one axis of a lattice, which is the only kind of table that libvorbis makes. */
function copyValues(bits: BitCopier, entries: number, dimensions: number): void {
  bits.copy(32);
  bits.copy(32);
  const width = bits.copy(4) + 1;
  bits.copy(1);
  for (let count = 1; count ** dimensions <= entries; count++) bits.copy(width);
}
