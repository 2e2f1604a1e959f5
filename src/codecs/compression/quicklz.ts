import type { Codec } from '../types.js';
import { decoder, encoder } from './core/define.js';
import { clippedMatch, type FlaggedLz, unpackFlagged } from './core/flagged-lz.js';
import type { Output } from './core/output.js';
import type { Reader } from './core/reader.js';
import { cutShort, damaged, unsupported } from './failures.js';

/** QuickLZ 1.5 and Doboz have the same words of 31 flags, and matches whose lowest bits tell their size. */
const FLAGS: FlaggedLz['flags'] = { bytes: 4, order: 'lsb', count: 31, match: 1 };
const QUICKLZ = { packed: 1, wideSizes: 2, usual: 0x44 };
const DOBOZ_STORED = 0x80;

/** The bytes of a match, the shift of its distance, and the shift, mask and base of its length. */
type Spelling = [bytes: number, distanceShift: number, lengthShift: number, lengthMask: number, minLength: number];

const SHORT_MATCHES: Spelling[] = [
  [1, 2, 0, 0, 3],
  [2, 2, 0, 0, 3],
  [2, 6, 2, 15, 3],
];

function spelled(longMatch: (first: number) => Spelling): FlaggedLz {
  return {
    flags: FLAGS,
    read(input, output) {
      const first = input.bytes[input.at];
      const [bytes, distanceShift, lengthShift, lengthMask, minLength] = SHORT_MATCHES[first & 3] ?? longMatch(first);
      const word = input.littleEndian(bytes);
      return clippedMatch(output, word >>> distanceShift, ((word >>> lengthShift) & lengthMask) + minLength);
    },
  };
}

const LEVEL_3 = spelled((first) => ((first & 127) === 3 ? [4, 15, 7, 255, 3] : [3, 7, 2, 31, 2]));
const DOBOZ = spelled((first) => (first & 4 ? [4, 11, 3, 255, 3] : [3, 8, 3, 31, 3]));

/** At level 1 a match names the hash of its first three bytes, so the decoder keeps the encoder's table. */
function level1(): FlaggedLz {
  const places = new Int32Array(4096).fill(-1);
  let hashed = 0;
  const hashUpTo = ({ bytes }: Output, end: number): void => {
    for (; hashed < end; hashed++) {
      const three = bytes[hashed] | (bytes[hashed + 1] << 8) | (bytes[hashed + 2] << 16);
      places[(three ^ (three >> 12)) & 4095] = hashed;
    }
  };
  return {
    flags: FLAGS,
    read(input, output) {
      const start = output.at;
      hashUpTo(output, start - 2);
      const word = input.littleEndian(2);
      const length = word & 15 ? (word & 15) + 2 : input.byte();
      if (length < 3) throw damaged('a match is too short');
      clippedMatch(output, start - places[word >> 4], length);
      hashUpTo(output, start + 1);
      hashed = output.at;
      return undefined;
    },
  };
}

function unpackBody(input: Reader, output: Output, size: number, dialect: FlaggedLz | undefined): void {
  output.expect(size);
  if (dialect) unpackFlagged(input, output, dialect);
  else output.literals(input, size);
  if (output.room > 0) throw cutShort();
}

export const quickLz: Codec = {
  ...decoder('own', (input, output) => {
    const flags = input.byte();
    const sizeBytes = flags & QUICKLZ.wideSizes ? 4 : 1;
    const level = (flags >> 2) & 3;
    input.skip(sizeBytes);
    if (flags & QUICKLZ.packed && level !== 1 && level !== 3) throw unsupported(`QuickLZ level ${level}`);
    unpackBody(
      input,
      output,
      input.littleEndian(sizeBytes),
      flags & QUICKLZ.packed ? (level === 1 ? level1() : LEVEL_3) : undefined,
    );
  }),
  // A game is built for one level, and every level reads stored content.
  ...encoder((data, output, _, original) => {
    output.byte(((original?.[0] ?? QUICKLZ.usual) | QUICKLZ.wideSizes) & ~QUICKLZ.packed);
    output.littleEndian(data.length + 9, 4);
    output.littleEndian(data.length, 4);
    output.append(data);
  }),
};

export const doboz: Codec = decoder('own', (input, output) => {
  const flags = input.byte();
  const sizeBytes = ((flags >> 3) & 7) + 1;
  const size = input.littleEndian(sizeBytes);
  input.skip(sizeBytes);
  unpackBody(input, output, size, flags & DOBOZ_STORED ? undefined : DOBOZ);
});
