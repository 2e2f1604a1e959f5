import type { Codec } from '../types.js';
import { MsbReader } from './core/bit-readers.js';
import { decoder } from './core/define.js';
import { clippedMatch, unpackFlagged } from './core/flagged-lz.js';
import { HuffmanTable } from './core/huffman.js';
import type { Output } from './core/output.js';
import type { Reader } from './core/reader.js';
import { damaged } from './failures.js';

/**
 * LHA's methods 4 to 7, which differ only in their window. A block has a count of symbols, a code for code lengths, a
 * code for literals and match lengths, and one for the bit counts of distances.
 */
const SYMBOLS = 510;
const LENGTH_SYMBOLS = 19;
const LONGEST_CODE = 16;
const SPACE = 0x20;

type NextSymbol = () => number;

/** A table with no lengths stands for one symbol, which takes no bits. */
function readCode(bits: MsbReader, countBits: number, most: number, fill: (lengths: Uint8Array) => void): NextSymbol {
  const count = bits.read(countBits);
  const only = count === 0 ? bits.read(countBits) : 0;
  if (count > most || only >= most) throw damaged('a Huffman table is too long');
  if (count === 0) return () => only;
  const lengths = new Uint8Array(count);
  fill(lengths);
  const table = new HuffmanTable(lengths, 'msb');
  return () => bits.symbol(table);
}

/** Lengths of 3 bits, continued in unary. After `zerosAfter` of them comes a count of zeros. */
function readSmallCode(bits: MsbReader, countBits: number, most: number, zerosAfter?: number): NextSymbol {
  return readCode(bits, countBits, most, (lengths) => {
    for (let at = 0; at < lengths.length; ) {
      let length = bits.read(3);
      if (length === 7) while (bits.bit()) if (++length > LONGEST_CODE) throw damaged('a code is too long');
      lengths[at++] = length;
      if (at === zerosAfter) at += bits.read(2);
    }
  });
}

export function unpackLha(input: Reader, output: Output, windowBits: number): void {
  const bits = new MsbReader(input);
  while (output.room > 0) {
    const count = bits.read(16) || 0x10000;
    const nextLength = readSmallCode(bits, 5, LENGTH_SYMBOLS, 3);
    const nextSymbol = readCode(bits, 9, SYMBOLS, (lengths) => {
      for (let at = 0; at < lengths.length; ) {
        const code = nextLength();
        if (code > 2) lengths[at++] = code - 2;
        else at += code === 0 ? 1 : code === 1 ? bits.read(4) + 3 : bits.read(9) + 20;
      }
    });
    const nextDistance = readSmallCode(bits, windowBits > 13 ? 5 : 4, Math.max(windowBits, 13) + 1);
    for (let left = count; left > 0 && output.room > 0; left--) {
      const symbol = nextSymbol();
      if (symbol < 256) {
        output.byte(symbol);
        continue;
      }
      const size = nextDistance();
      const distance = 1 + (size < 2 ? size : (1 << (size - 1)) + bits.read(size - 1));
      // The window starts out as spaces.
      const spaces = Math.max(Math.min(distance - output.at, symbol - 253, output.room), 0);
      output.fill(SPACE, spaces);
      if (spaces < symbol - 253 && output.room > 0) clippedMatch(output, distance, symbol - 253 - spaces);
    }
  }
}

export function lhaCodec(windowBits: number): Codec {
  return decoder('clipped', (input, output) => unpackLha(input, output, windowBits));
}

/** LArc's window starts with 13 of each byte, every byte upwards and downwards, zeros, and spaces. */
function larcWindow(): Uint8Array {
  const ring = new Uint8Array(4096);
  for (let byte = 0; byte < 256; byte++) {
    ring.fill(byte, byte * 13, byte * 13 + 13);
    ring[3328 + byte] = byte;
    ring[3839 - byte] = byte;
  }
  ring.fill(SPACE, 3968, 4078);
  // Writing starts 18 bytes before the ring's end.
  return Uint8Array.from(ring, (_, at) => ring[(at + 4078) & 0xfff]);
}

export const larc: Codec = decoder('clipped', (input, output) => {
  output.preload(larcWindow());
  unpackFlagged(input, output, {
    flags: { bytes: 1, order: 'lsb', match: 0 },
    read() {
      const [low, high] = [input.byte(), input.byte()];
      return clippedMatch(output, ((output.at + 4078 - (low | ((high >> 4) << 8)) - 1) & 0xfff) + 1, (high & 15) + 3);
    },
  });
});
