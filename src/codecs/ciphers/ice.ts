import { viewOf } from '../../io/index.js';
import type { BlockAlgorithm } from './block-modes.js';
import { rememberLast, requireKeyLength } from './keys.js';

// Matthew Kwan's ICE, with the constants of his paper "The Design of the ICE Encryption Algorithm".
const MODULI = [333, 313, 505, 369, 379, 375, 319, 391, 361, 445, 451, 397, 397, 425, 395, 505];
const OFFSETS = [0x83, 0x85, 0x9b, 0xcd, 0xcc, 0xa7, 0xad, 0x41, 0x4b, 0x2e, 0xd4, 0x33, 0xea, 0xcb, 0x2e, 0x04];
const PERMUTATION = [
  0, 7, 10, 13, 19, 21, 24, 30, 3, 5, 8, 14, 16, 23, 26, 29, 2, 4, 9, 15, 17, 22, 27, 28, 1, 6, 11, 12, 18, 20, 25, 31,
];
const KEY_ROTATIONS = [0, 1, 2, 3, 2, 1, 3, 0, 1, 3, 2, 0, 3, 1, 0, 2];

/** Multiplies in GF(2^8). `modulus` includes its ninth bit. */
function multiply(left: number, right: number, modulus: number): number {
  let product = 0;
  for (let term = left, bits = right; bits > 0; bits >>= 1) {
    if (bits & 1) product ^= term;
    term = term & 0x80 ? (term << 1) ^ modulus : term << 1;
  }
  return product;
}

function power(base: number, exponent: number, modulus: number): number {
  let result = 1;
  for (let count = 0; count < exponent; count++) result = multiply(result, base, modulus);
  return result;
}

/** Four boxes of 1,024 words, with the permutation applied. */
const BOXES = Int32Array.from({ length: 4096 }, (_, index) => {
  const box = index >> 10;
  const row = box * 4 + ((index & 1) | ((index >> 8) & 2));
  const word = power(((index >> 1) & 255) ^ OFFSETS[row], 7, MODULI[row]) << (24 - box * 8);
  return PERMUTATION.reduce((permuted, target, bit) => permuted | (((word >>> bit) & 1) << target), 0);
});

/** As in QuickBMS, 8 bytes choose Thin-ICE, and each 16 bytes one level, which takes its key from the first half. */
const KEY_LENGTHS = [8, ...Array.from({ length: 16 }, (_, level) => (level + 1) * 16)];

/** Three subkeys of 20 bits for each round. Each 8 bytes of key make 8 rounds at the start, and 8 at the end. */
const schedule = rememberLast((key) => {
  requireKeyLength('ICE', key, KEY_LENGTHS);
  const rounds = key.length;
  const subkeys = new Int32Array(rounds * 3);
  for (let start = 0; start < rounds / 2; start += 8) {
    const parts = [6, 4, 2, 0].map((at) => viewOf(key).getUint16(start + at));
    for (const [index, rotation] of KEY_ROTATIONS.slice(0, rounds).entries()) {
      const round = index < 8 ? start + index : rounds - 16 - start + index;
      for (let step = 0; step < 60; step++) {
        const [at, part] = [round * 3 + ((step >> 2) % 3), (rotation + step) & 3];
        const bit = parts[part] & 1;
        subkeys[at] = (subkeys[at] << 1) | bit;
        parts[part] = (parts[part] >> 1) | ((bit ^ 1) << 15);
      }
    }
  }
  return subkeys;
});

function mix(half: number, subkeys: Int32Array, at: number): number {
  const left = ((half >>> 16) & 0x3ff) | (((half >>> 14) | (half << 18)) & 0xffc00);
  const right = (half & 0x3ff) | ((half << 2) & 0xffc00);
  const swapped = subkeys[at + 2] & (left ^ right);
  const high = swapped ^ left ^ subkeys[at];
  const low = swapped ^ right ^ subkeys[at + 1];
  return BOXES[high >> 10] | BOXES[1024 + (high & 0x3ff)] | BOXES[2048 + (low >> 10)] | BOXES[3072 + (low & 0x3ff)];
}

export const ice: BlockAlgorithm = {
  blockBytes: 8,
  ecb(key, encrypting) {
    const subkeys = schedule(key);
    const [first, step] = encrypting ? [0, 3] : [subkeys.length - 3, -3];
    return (data) => {
      const view = viewOf(data);
      for (let at = 0; at < data.length; at += 8) {
        let left = view.getInt32(at);
        let right = view.getInt32(at + 4);
        for (let round = 0; round < subkeys.length / 3; round += 2) {
          left ^= mix(right, subkeys, first + round * step);
          right ^= mix(left, subkeys, first + (round + 1) * step);
        }
        view.setInt32(at, right);
        view.setInt32(at + 4, left);
      }
      return data;
    };
  },
};
