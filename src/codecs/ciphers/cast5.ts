import { latin1Bytes, viewOf } from '../../io/index.js';
import type { BlockAlgorithm } from './block-modes.js';
import { CAST5_BOXES } from './cast5-boxes.js';
import { fitted, rememberLast, requireKeyLength } from './keys.js';

// CAST-128, as RFC 2144 describes it.
const boxBytes = viewOf(latin1Bytes(atob(CAST5_BOXES)));
const BOXES = Int32Array.from({ length: 2048 }, (_, index) => boxBytes.getInt32(index * 4, true));
const KEY_LENGTHS = Array.from({ length: 12 }, (_, index) => index + 5);
const SHORT_KEY_BYTES = 10;

// The key schedule works on 32 bytes: the RFC's x, numbered here from 0 to f, and its z, from g to v. A step names
// the word that it starts from, a byte for each of the boxes 5 to 8, and a fifth byte for one of those boxes.
const TO_Z = ['0dfce8', '8gihja', 'cnmlk9', '4qprob'];
const TO_X = ['olnkmg', 'g0213i', 'k7654h', 'sa9b8j'];
const FIFTH_BOXES = [6, 7, 4, 5];
const SUBKEYS = [
  'opnmi qrlkm stjip uvhgs',
  '32cd8 10efd 76893 54ab7',
  'jistp hguvs nmopi lkqrm',
  '89763 ab547 cd328 ef10d',
];

const schedule = rememberLast((key) => {
  requireKeyLength('CAST5', key, KEY_LENGTHS);
  const state = fitted(key, 32);
  const words = viewOf(state);
  const placeOf = (digit: string): number => Number.parseInt(digit, 32);
  const mixed = (digits: string, fifthBox: number): number =>
    [...digits].reduce((sum, digit, at) => sum ^ BOXES[(at < 4 ? at + 4 : fifthBox) * 256 + state[placeOf(digit)]], 0);
  const subkeys: number[] = [];
  for (let group = 0; group < 8; group++) {
    const [steps, target] = group % 2 ? [TO_X, 0] : [TO_Z, 16];
    for (const [at, step] of steps.entries()) {
      words.setInt32(target + at * 4, words.getInt32(placeOf(step[0])) ^ mixed(step.slice(1), FIFTH_BOXES[at]));
    }
    subkeys.push(...SUBKEYS[group % 4].split(' ').map((digits, at) => mixed(digits, at + 4)));
  }
  return subkeys;
});

function mix(half: number, round: number, subkeys: number[]): number {
  const [kind, mask, turn] = [round % 3, subkeys[round], subkeys[round + 16]];
  const masked = kind === 0 ? mask + half : kind === 1 ? mask ^ half : mask - half;
  const word = (masked << turn) | (masked >>> -turn);
  const a = BOXES[word >>> 24];
  const b = BOXES[256 + ((word >> 16) & 255)];
  const c = BOXES[512 + ((word >> 8) & 255)];
  const d = BOXES[768 + (word & 255)];
  return kind === 0 ? (a ^ b) - c + d : kind === 1 ? (a - b + c) ^ d : ((a + b) ^ c) - d;
}

export const cast5: BlockAlgorithm = {
  blockBytes: 8,
  ecb(key, encrypting) {
    const subkeys = schedule(key);
    const rounds = key.length <= SHORT_KEY_BYTES ? 12 : 16;
    return (data) => {
      const view = viewOf(data);
      for (let at = 0; at < data.length; at += 8) {
        let left = view.getInt32(at);
        let right = view.getInt32(at + 4);
        for (let step = 0; step < rounds; step += 2) {
          left ^= mix(right, encrypting ? step : rounds - 1 - step, subkeys);
          right ^= mix(left, encrypting ? step + 1 : rounds - 2 - step, subkeys);
        }
        view.setInt32(at, right);
        view.setInt32(at + 4, left);
      }
      return data;
    };
  },
};
