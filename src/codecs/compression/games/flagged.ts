import { latin1Bytes, latin1Text } from '../../../io/index.js';
import type { Codec } from '../../types.js';
import { decoder, encoder } from '../core/define.js';
import {
  clippedMatch,
  type FlagWord,
  matchOverZeros,
  packFlagged,
  unpackFlagged,
  type WritableFlaggedLz,
} from '../core/flagged-lz.js';
import type { Output } from '../core/output.js';
import type { Reader } from '../core/reader.js';

const LOW_FIRST: FlagWord = { bytes: 1, order: 'lsb', match: 0 };
const HIGH_FIRST: FlagWord = { bytes: 1, order: 'msb', match: 1 };

/** A match that is one 16-bit number with a length in some of its bits and a distance in the rest. */
interface MatchWord {
  isBigEndian?: boolean;
  /** Where the length lies. It is at one end of the word. */
  lengthShift: number;
  lengthBits: number;
  minLength: number;
  /** What a stored distance of 0 means. */
  minDistance: number;
}

function wordDialect(flags: FlagWord, layout: MatchWord, unit = 1): WritableFlaggedLz {
  const { isBigEndian, lengthShift, lengthBits, minLength, minDistance } = layout;
  const distanceShift = lengthShift === 0 ? lengthBits : 0;
  const [lengthMask, distanceMask] = [(1 << lengthBits) - 1, 0xffff >> lengthBits];
  return {
    flags,
    isWide: unit === 2,
    rules: {
      maxDistance: distanceMask * unit,
      minLength: Math.max(minLength * unit, 3),
      maxLength: (minLength + lengthMask) * unit,
    },
    read(input, output) {
      const word = isBigEndian ? input.bigEndian(2) : input.littleEndian(2);
      const distance = ((word >> distanceShift) & distanceMask) + minDistance;
      return clippedMatch(output, distance * unit, (((word >> lengthShift) & lengthMask) + minLength) * unit);
    },
    write(distance, length) {
      const word = ((distance / unit - minDistance) << distanceShift) | ((length / unit - minLength) << lengthShift);
      return isBigEndian ? [word >> 8, word] : [word, word >> 8];
    },
  };
}

/** A signature and a 32-bit size that some files have before the stream. A replacement gets them if the original had. */
function codecOf(dialect: WritableFlaggedLz, signature?: string): Codec {
  const isSigned = (start: Uint8Array): boolean => latin1Text(start.subarray(0, 4)) === signature;
  return {
    ...decoder('clipped', (input, output) => {
      if (isSigned(input.bytes)) {
        input.skip(4);
        output.expect(Math.min(input.littleEndian(4), output.room));
      }
      unpackFlagged(input, output, dialect);
    }),
    ...encoder((data, output, _, original) => {
      if (original && isSigned(original)) {
        output.append(latin1Bytes(signature as string));
        output.littleEndian(data.length, 4);
      }
      packFlagged(data, output, dialect);
    }),
  };
}

export const darkstone: Codec = codecOf(
  wordDialect(LOW_FIRST, { lengthShift: 10, lengthBits: 6, minLength: 3, minDistance: 0 }),
);
export const littleBigAdventure1: Codec = codecOf(
  wordDialect(LOW_FIRST, { lengthShift: 0, lengthBits: 4, minLength: 2, minDistance: 1 }),
);
export const littleBigAdventure2: Codec = codecOf(
  wordDialect(LOW_FIRST, { lengthShift: 0, lengthBits: 4, minLength: 3, minDistance: 1 }),
);
export const yakuza: Codec = codecOf(
  wordDialect({ ...HIGH_FIRST, comesEarly: true }, { lengthShift: 0, lengthBits: 4, minLength: 3, minDistance: 1 }),
);

export const wp16: Codec = codecOf(
  {
    ...wordDialect({ ...LOW_FIRST, bytes: 4 }, { lengthShift: 0, lengthBits: 5, minLength: 2, minDistance: 0 }, 2),
    read(input, output) {
      const word = input.littleEndian(2);
      return matchOverZeros(output, (word >> 5 || 0x800) * 2, ((word & 31) + 2) * 2);
    },
  },
  'Wp16',
);

export const medalOfHonor: Codec = codecOf({
  flags: LOW_FIRST,
  rules: { maxDistance: 4095, minLength: 3, maxLength: 18 },
  read(input, output) {
    const word = input.littleEndian(2);
    return clippedMatch(output, 0x1000 - (word & 0xfff), (word >> 12) + 3);
  },
  write: (distance, length) => [-distance, ((0x1000 - distance) >> 8) | ((length - 3) << 4)],
});

/** The two lowest bits of each word of flags move bits from its matches' distances to their lengths. */
export const asobo: Codec = codecOf({
  ...wordDialect(
    { ...HIGH_FIRST, bytes: 4, count: 30 },
    { isBigEndian: true, lengthShift: 14, lengthBits: 2, minLength: 3, minDistance: 1 },
  ),
  read(input, output, flags) {
    const [word, distanceBits] = [input.bigEndian(2), 14 - (flags & 3)];
    return clippedMatch(output, (word & ((1 << distanceBits) - 1)) + 1, (word >> distanceBits) + 3);
  },
});

/** A match names a place in a ring of 4 kB, and each literal is XORed with its own place. */
export const segaLzs2: Codec = codecOf(
  {
    flags: HIGH_FIRST,
    rules: { maxDistance: 4095, minLength: 3, maxLength: 18 },
    mask: (at) => at & 0xff,
    read(input, output) {
      const word = input.bigEndian(2);
      return matchOverZeros(output, ((output.at - word - 1) & 0xfff) + 1, (word >> 12) + 3);
    },
    write: (distance, length, at) => [((length - 3) << 4) | (((at - distance) >> 8) & 15), at - distance],
  },
  'lzs2',
);

/** LZRW1's match: the top of the distance and the length share the first byte. */
function nibbleDialect(flags: FlagWord, minLength: number): WritableFlaggedLz {
  return {
    flags,
    rules: { maxDistance: 4095, minLength: 3, maxLength: minLength + 15 },
    read(input, output) {
      const first = input.byte();
      return clippedMatch(output, ((first & 0xf0) << 4) | input.byte(), (first & 15) + minLength);
    },
    write: (distance, length) => [((distance >> 8) << 4) | (length - minLength), distance],
  };
}

const LZRW_FLAGS: FlagWord = { bytes: 2, order: 'lsb', match: 1 };
export const lzrw1: Codec = codecOf(nibbleDialect(LZRW_FLAGS, 1));
export const lzrw1a: Codec = codecOf(nibbleDialect(LZRW_FLAGS, 3));

export const coreOnline: Codec = codecOf({
  ...nibbleDialect(HIGH_FIRST, 2),
  read(input, output) {
    const first = input.byte();
    return first !== 0 && matchOverZeros(output, ((first & 0xf0) << 4) | input.byte() || 4096, (first & 15) + 2);
  },
  end: [0],
});

/** tri-Ace's three methods. The second also has runs, the third works in pairs, and a distance of 0 ends each. */
export function triAce(method: 1 | 2 | 3): Codec {
  const unit = method === 3 ? 2 : 1;
  const plain = wordDialect(
    { ...LOW_FIRST, bytes: unit },
    { lengthShift: 12, lengthBits: 4, minLength: 4 - unit, minDistance: 0 },
    unit,
  );
  const read = (input: Reader, output: Output): undefined | false => {
    const [low, high] = [input.bytes[input.at], input.bytes[input.at + 1]];
    if (method !== 2 || !(high >= 0xf0)) return (low | (high & 15)) !== 0 && plain.read(input, output, 0);
    input.skip(2);
    const [value, length] = high > 0xf0 ? [low, (high & 15) + 3] : [input.byte(), low + 19];
    output.fill(value, Math.min(length, output.room));
    return undefined;
  };
  return codecOf({
    ...plain,
    read,
    rules: { ...plain.rules, maxLength: plain.rules.maxLength - Number(method === 2) },
    end: [0, 0],
  });
}
