import type { Codec } from '../types.js';
import { decoder } from './core/define.js';
import { numbersOf } from './core/parameter.js';
import { damaged } from './failures.js';

const CLEAR = 256;
const FIRST_WIDTH = 9;
const BLOCK_MODE = 0x80;
const USUAL_SETTINGS = BLOCK_MODE | 16;

/** The LZW of `.Z` files. Codes come in groups of eight, and the rest of a group is skipped when their width changes. */
export const unixCompress: Codec = decoder('own', (input, output, spec) => {
  const hasHeader = input.bytes[0] === 0x1f && input.bytes[1] === 0x9d;
  const settings = hasHeader ? input.take(3)[2] : (numbersOf(spec)[0] ?? USUAL_SETTINGS) | BLOCK_MODE;
  const widest = settings & 31;
  if (widest < FIRST_WIDTH || widest > 16) throw damaged(`it has codes of ${widest} bits`);
  const firstFree = settings & BLOCK_MODE ? CLEAR + 1 : CLEAR;
  // Every string in the table is somewhere in the output already.
  const [starts, lengths] = [new Int32Array(1 << widest), new Int32Array(1 << widest)];
  let [width, free, previous] = [FIRST_WIDTH, firstFree, -1];
  while (!input.ended) {
    const group = input.upTo(width);
    for (let bit = 0; bit + width <= group.length * 8; bit += width) {
      const at = bit >> 3;
      const code = ((group[at] | (group[at + 1] << 8) | (group[at + 2] << 16)) >> (bit & 7)) & ((1 << width) - 1);
      if (code === CLEAR && settings & BLOCK_MODE) {
        [width, free, previous] = [FIRST_WIDTH, firstFree, -1];
        break;
      }
      if (previous >= 0 && free < starts.length) [starts[free], lengths[free++]] = [previous, output.at - previous + 1];
      previous = output.at;
      if (code >= free) throw damaged('it has a code that stands for nothing');
      if (code < CLEAR) output.byte(code);
      else output.match(output.at - starts[code], lengths[code]);
      if (free >= 1 << width && width < widest) {
        width++;
        break;
      }
    }
  }
});
