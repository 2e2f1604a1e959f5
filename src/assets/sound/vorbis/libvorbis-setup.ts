import { type Codebook, readCodebooks } from './codebooks.js';
import { libvorbisSetup } from './libvorbis.js';
import { copyFloor, copyMapping, copyResidue } from './setup-parts.js';

export interface Bits {
  bytes: Uint8Array;
  bitCount: number;
}

/** A floor or a residue with its type, and the number after that of the last codebook that it uses. */
export interface SetupPart extends Bits {
  bookCount: number;
}

/** A setup header in pieces. The codebooks are in the order of their first use. */
export interface SetupParts {
  books: Codebook[];
  floors: SetupPart[];
  residues: SetupPart[];
  /** The mappings and the modes. */
  rest: Bits;
}

const parsed = new Map<string, Promise<SetupParts>>();

/** The setup header that libvorbis writes for a whole step of quality, from -1 to 10. */
export function standardSetup(channels: number, rate: number, quality: number): Promise<SetupParts> {
  const key = `${channels} ${rate} ${quality}`;
  // In the middle of the step, since rounding may put its start in the one below.
  const parts =
    parsed.get(key) ??
    libvorbisSetup(channels, rate, Math.min(quality + 0.5, 10)).then((setup) => parse(setup, channels));
  parsed.set(key, parts);
  return parts;
}

function parse(setup: Uint8Array, channels: number): SetupParts {
  const { books, bits } = readCodebooks(setup);
  const taken = (): Bits => ({ bitCount: bits.length, bytes: bits.take() });
  const readParts = (copy: () => number): SetupPart[] =>
    Array.from({ length: bits.read(6) + 1 }, () => {
      bits.copy(16);
      return { bookCount: copy(), ...taken() };
    });
  bits.read(6 + 16);
  const floors = readParts(() => copyFloor(bits));
  const residues = readParts(() => {
    const { classBook, books: used } = copyResidue(bits);
    return Math.max(classBook, ...used) + 1;
  });
  for (let mappings = bits.copy(6) + 1; mappings > 0; mappings--) {
    bits.copy(16);
    copyMapping(bits, channels);
  }
  for (let modes = bits.copy(6) + 1; modes > 0; modes--) for (const width of [1, 32, 8]) bits.copy(width);
  bits.copy(1);
  return { books, floors, residues, rest: taken() };
}
