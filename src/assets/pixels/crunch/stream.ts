import { canonicalCodes } from '../../../codecs/compression/core/huffman.js';
import { damaged } from '../../images/picture.js';

const MAX_SYMBOLS = 8192;
const LONGEST_CODE = 16;
/** The order in which the lengths of the code for code lengths are stored. */
const LENGTH_ORDER = [17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16];
/** For the symbols from 17 on: the extra bits and least length of a run, of zeros and then of the last length. */
const RUNS = [
  [3, 3],
  [7, 11],
  [2, 3],
  [6, 7],
];

/** A Huffman code: by the next `bits` of the stream, a symbol above five bits of its length. */
export interface Code {
  bits: number;
  lookup: Int32Array;
}

function codeOf(lengths: Uint8Array): Code {
  const bits = lengths.reduce((longest, length) => Math.max(longest, length), 1);
  const lookup = new Int32Array(1 << bits);
  for (const [symbol, code] of canonicalCodes(lengths).entries()) {
    const spare = bits - lengths[symbol];
    if (lengths[symbol]) lookup.fill((symbol << 5) | lengths[symbol], code << spare, (code + 1) << spare);
  }
  return { bits, lookup };
}

/** One section of a Crunch file, read from each byte's highest bit. */
export class Stream {
  private readonly bytes: Uint8Array;
  private position = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  symbol({ bits, lookup }: Code): number {
    const found = lookup[this.peek(bits)];
    this.position += found & 31;
    if (found === 0 || this.position > this.bytes.length * 8 + 32) throw damaged('the Crunch data is not valid');
    return found >> 5;
  }

  code(): Code {
    const lengths = new Uint8Array(Math.min(this.read(14), MAX_SYMBOLS));
    if (lengths.length === 0) return codeOf(lengths);
    const lengthLengths = new Uint8Array(LENGTH_ORDER.length);
    for (const symbol of LENGTH_ORDER.slice(0, this.read(5))) lengthLengths[symbol] = this.read(3);
    const lengthCode = codeOf(lengthLengths);
    for (let at = 0; at < lengths.length; ) {
      const symbol = this.symbol(lengthCode);
      if (symbol <= LONGEST_CODE) lengths[at++] = symbol;
      else {
        const [extraBits, least] = RUNS[symbol - LONGEST_CODE - 1];
        const end = at + this.read(extraBits) + least;
        lengths.fill(symbol < 19 ? 0 : lengths[at - 1], at, end);
        at = end;
      }
    }
    return codeOf(lengths);
  }

  private read(bits: number): number {
    const value = this.peek(bits);
    this.position += bits;
    return value;
  }

  /** Bits past the end are zero. */
  private peek(bits: number): number {
    const { bytes, position } = this;
    const at = position >> 3;
    return (((bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8)) << (position & 7)) >>> (32 - bits);
  }
}
