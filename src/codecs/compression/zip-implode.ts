import type { Codec } from '../types.js';
import { LsbReader } from './core/bit-readers.js';
import { decoder } from './core/define.js';
import { HuffmanTable } from './core/huffman.js';
import type { Reader } from './core/reader.js';
import { damaged } from './failures.js';

/** ZIP's method 6: LZ77 with two or three Shannon-Fano codes. Its parameter is one byte, the entry's flags. */
const Flag = { largeWindow: 2, codedLiterals: 4 };
const LONGEST_CODED_LENGTH = 63;

/** Code lengths in runs: a count of bytes, each with a length in its low half and a repeat in its high half. */
function readCode(input: Reader, symbols: number): HuffmanTable {
  const lengths = new Uint8Array(symbols);
  let filled = 0;
  for (let runs = input.byte() + 1; runs > 0; runs--) {
    const run = input.byte();
    lengths.fill((run & 15) + 1, filled, filled + (run >> 4) + 1);
    filled += (run >> 4) + 1;
  }
  if (filled !== symbols) throw damaged(`a code has ${filled} lengths instead of ${symbols}`);
  return new HuffmanTable(lengths, 'lsb');
}

export const zipImplode: Codec = decoder('clipped', (input, output, { parameter }) => {
  const flags = parameter?.[0] ?? 0;
  const literals = flags & Flag.codedLiterals ? readCode(input, 256) : undefined;
  const [lengths, distances] = [readCode(input, 64), readCode(input, 64)];
  const lowBits = flags & Flag.largeWindow ? 7 : 6;
  const bits = new LsbReader(input);
  // The codes are canonical Huffman codes with every bit inverted.
  const inverted = { bit: (): number => bits.bit() ^ 1 };
  // Matches may reach before the start, where all is zero.
  output.preload(new Uint8Array(64 << lowBits));
  while (output.room > 0) {
    if (bits.bit()) {
      output.byte(literals ? literals.walk(inverted) : bits.read(8));
      continue;
    }
    const distance = 1 + bits.read(lowBits) + (distances.walk(inverted) << lowBits);
    const length = lengths.walk(inverted);
    const extra = length === LONGEST_CODED_LENGTH ? bits.read(8) : 0;
    output.match(distance, Math.min(length + extra + (literals ? 3 : 2), output.room));
  }
});
