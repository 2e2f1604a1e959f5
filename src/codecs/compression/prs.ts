import type { Codec } from '../types.js';
import { FlagReader } from './core/bit-readers.js';
import { BitWriter } from './core/bit-writer.js';
import { decoder, encoder } from './core/define.js';
import { clippedMatch } from './core/flagged-lz.js';
import type { BitOrder } from './core/huffman.js';
import { forEachToken } from './core/matcher.js';

/**
 * Sega's PRS. The flag 1 is a literal, 00 a near match with 2 bits of length, and 01 a far one with 13 bits of distance
 * and 3 of length, or a further byte of it. Eighting's variant has its bits and words the other way round, and no end mark.
 */
const [NEAR, FAR] = [256, 8192];

function prsCodec(order: BitOrder): Codec {
  const isSega = order === 'lsb';
  return {
    ...decoder('clipped', (input, output) => {
      const flags = new FlagReader(input, order);
      while (output.room > 0 && !input.ended) {
        const isLiteral = flags.bit();
        if (isLiteral) output.byte(input.byte());
        else if (flags.bit()) {
          const word = isSega ? input.littleEndian(2) : input.bigEndian(2);
          if (word === 0 && isSega) return;
          clippedMatch(output, FAR - (word >> 3), word & 7 ? (word & 7) + 2 : input.byte() + 1);
        } else {
          const length = flags.bits(2) + 2;
          clippedMatch(output, NEAR - input.byte(), length);
        }
      }
    }),
    ...encoder((data, output) => {
      const flags = new BitWriter(output, order);
      const writeFar = (word: number): void => {
        flags.code(0b01, 2);
        output.append(isSega ? [word, word >> 8] : [word >> 8, word]);
      };
      forEachToken(
        data,
        { maxDistance: FAR - 2, minLength: 3, maxLength: 256 },
        (byte) => {
          flags.write(1);
          output.byte(byte);
        },
        (length, distance) => {
          if (length <= 5 && distance <= NEAR) {
            flags.code(length - 2, 4);
            output.byte(NEAR - distance);
            return;
          }
          writeFar(((FAR - distance) << 3) | (length <= 9 ? length - 2 : 0));
          if (length > 9) output.byte(length - 1);
        },
      );
      if (isSega) writeFar(0);
    }),
  };
}

export const prs: Codec = prsCodec('lsb');
export const eighting: Codec = prsCodec('msb');
