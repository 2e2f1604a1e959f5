import type { Codec } from '../types.js';
import { decoder, encoder } from './core/define.js';
import { lzss } from './lzss.js';

/** Fallout's blocks: a big-endian length, whose top bit says that the block is stored, and LZSS with a fresh ring. */
const STORED = 0x8000;
/** The game unpacks into a buffer of this size, and expects it filled. */
const BLOCK_BYTES = 0x4000;
/** Two bytes of LZSS stand for at most 18. */
const MAX_EXPANSION = 9;
const LZSS = { name: 'lzss' };

export const falloutLzss: Codec = {
  ...decoder('clipped', (input, output) => {
    while (output.room > 0 && !input.ended) {
      const word = input.bigEndian(2);
      const length = word & ~STORED;
      if (word & STORED) output.literals(input, Math.min(length, output.room));
      else output.append(lzss.decode(input.take(length), Math.min(output.room, length * MAX_EXPANSION), LZSS));
    }
  }),
  ...encoder((data, output) => {
    for (let at = 0; at < data.length; at += BLOCK_BYTES) {
      const plain = data.subarray(at, at + BLOCK_BYTES);
      const packed = (lzss as Required<Codec>).encode(plain, LZSS);
      const isPacked = packed.length < plain.length;
      output.bigEndian(isPacked ? packed.length : STORED | plain.length, 2);
      output.append(isPacked ? packed : plain);
    }
  }),
};
