import type { Codec } from '../types.js';
import { FlagReader } from './core/bit-readers.js';
import { decoder } from './core/define.js';
import { wrongChecksum } from './failures.js';

const SPACE = 0x20;

/** Bohemia's LZSS, whose matches give a distance and not a place in a ring. The sum of the content's bytes follows it. */
export const pboLzss: Codec = decoder('clipped', (input, output) => {
  const flags = new FlagReader(input, 'lsb');
  while (output.room > 0) {
    if (flags.bit() === 1) {
      output.byte(input.byte());
      continue;
    }
    const [low, high] = [input.byte(), input.byte()];
    const distance = low | ((high >> 4) << 8) || 4096;
    const length = Math.min((high & 15) + 3, output.room);
    const beforeStart = Math.min(Math.max(distance - output.length, 0), length);
    output.fill(SPACE, beforeStart);
    if (beforeStart < length) output.match(distance, length - beforeStart);
  }
  const stated = input.littleEndian(4);
  const content = output.content();
  // Textures sum their bytes as signed numbers, and some tools do the same here.
  const sums = [
    content.reduce((sum, byte) => (sum + byte) >>> 0, 0),
    content.reduce((sum, byte) => (sum + ((byte << 24) >> 24)) >>> 0, 0),
  ];
  if (!sums.includes(stated)) throw wrongChecksum();
});
