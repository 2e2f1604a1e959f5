import { viewOf } from '../../io/index.js';
import { expand } from '../pixels/blocks.js';
import { rgba } from './picture.js';

// What TIM and TIM2 share.

/** Five bits each of red, green and blue, from the lowest. */
export function colour15(word: number, alpha: number): number {
  return rgba(expand(word & 31, 5), expand((word >> 5) & 31, 5), expand((word >> 10) & 31, 5), alpha);
}

export function wordsOf(bytes: Uint8Array): Uint16Array {
  const view = viewOf(bytes);
  return Uint16Array.from({ length: bytes.length >> 1 }, (_, index) => view.getUint16(index * 2, true));
}

/** The left pixel of each pair is in the low bits. */
export function splitNibbles(bytes: Uint8Array, count: number): Uint8Array {
  const indices = new Uint8Array(count);
  for (let at = 0; at < count; at++) indices[at] = (bytes[at >> 1] >> ((at & 1) * 4)) & 15;
  return indices;
}
