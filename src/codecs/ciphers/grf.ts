import des from 'des.js';
import { viewOf } from '../../io/index.js';
import type { CipherSpec, CipherStream } from '../types.js';
import { type TwoWayCipher, twoWay } from './two-way.js';

/**
 * Ragnarok Online's cipher: one round of DES with a key of zeros, which is its own inverse, on the first 20 blocks.
 * With a cycle as its setting, it also takes every so many of the later blocks, and shuffles each seventh of the rest.
 */
interface DesSteps {
  ip(left: number, right: number, out: number[], at: number): void;
  rip(left: number, right: number, out: number[], at: number): void;
  expand(half: number, out: number[], at: number): void;
  substitute(left: number, right: number): number;
  permute(half: number): number;
}

const { utils } = des as unknown as { utils: DesSteps };
const BLOCK_BYTES = 8;
const FIRST_BLOCKS = 20;
const SHUFFLE_PERIOD = 7;
/** Where each of the first seven plain bytes is stored. The eighth stays, and some of its values swap in pairs. */
const STORED_PLACES = [3, 4, 6, 0, 1, 2, 5];
const SWAPPED_PAIRS = [0x00, 0x2b, 0x01, 0x68, 0x48, 0x77, 0x60, 0xff, 0x6c, 0x80, 0xb9, 0xc0, 0xeb, 0xfe];

function round(block: Uint8Array): void {
  const view = viewOf(block);
  const words = [0, 0, 0, 0];
  utils.ip(view.getUint32(0), view.getUint32(4), words, 0);
  utils.expand(words[1], words, 2);
  utils.rip((words[0] ^ utils.permute(utils.substitute(words[2], words[3]))) >>> 0, words[1], words, 0);
  view.setUint32(0, words[0]);
  view.setUint32(4, words[1]);
}

function shuffle(block: Uint8Array, isEncrypting: boolean): void {
  const old = Uint8Array.from(block);
  for (const [plain, stored] of STORED_PLACES.entries())
    block[isEncrypting ? stored : plain] = old[isEncrypting ? plain : stored];
  const pair = SWAPPED_PAIRS.indexOf(old[7]);
  if (pair >= 0) block[7] = SWAPPED_PAIRS[pair ^ 1];
}

function start({ settings: [cycle] = [] }: CipherSpec, isEncrypting: boolean): CipherStream {
  return (data) => {
    const count = Math.min(Math.floor(data.length / BLOCK_BYTES), cycle ? Number.POSITIVE_INFINITY : FIRST_BLOCKS);
    const blockAt = (number: number): Uint8Array => data.subarray(number * BLOCK_BYTES, (number + 1) * BLOCK_BYTES);
    for (let number = 0, passed = 0; number < count; number++) {
      if (number < FIRST_BLOCKS || number % cycle === 0) round(blockAt(number));
      else if (passed++ % SHUFFLE_PERIOD === 0 && passed > 1) shuffle(blockAt(number), isEncrypting);
    }
    return data;
  };
}

export const grf: TwoWayCipher = twoWay(start, { whole: true });
