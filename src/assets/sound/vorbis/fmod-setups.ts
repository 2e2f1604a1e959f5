import { crc32 } from '#platform/crc32';
import { GrafsError, hex, NO_BYTES, viewOf } from '../../../io/index.js';
import { BitCopier } from './bits.js';
import { type Bits, type SetupPart, standardSetup } from './libvorbis-setup.js';
import { copyResidue } from './setup-parts.js';
import { HEADER } from './stream.js';

/*
 * FSB5 has only the CRC-32 of a sound's setup header. FMOD encodes with libvorbis, but always in blocks of 256 and 2048,
 * so its headers have the residues of one setting of libvorbis and the floors of one for 44.1 kHz. The quality also
 * sets the frequency at which each residue ends. All of these are tried until the CRC agrees.
 */
type Recipe = [rate: number, quality: number, floorQuality: number, nextQuality?: number];

const FULL_RATE = 44100;
const FULL_RATE_RECIPES = [4, 5, 3, 2, 1, 0, 6, 7, 8, 9, 10].map((quality): Recipe => [FULL_RATE, quality, quality]);
const OTHER_RECIPES: Recipe[] = [
  [FULL_RATE, -1, 0],
  [22050, 0, 2],
  [22050, 5, 4],
  // libvorbis has one residue for this setting, and FMOD takes the second from the next.
  [22050, -1, 0, 0],
  [11025, -1, 0],
  [11025, 0, 0],
];
/** In bits: after a residue's type, and where it begins. */
const RESIDUE_END_AT = 16 + 24;
/** Where a residue may end: a multiple of this, up to half a block for each channel. */
const END_STEP = 16;
const HALF_BLOCKS = [128, 1024];

export interface FmodSetup {
  setup: Uint8Array;
  hasLongBlocks: boolean;
}

const found = new Map<string, Promise<FmodSetup | undefined>>();

export async function fmodSetup(crc: number, channels: number, rate: number): Promise<FmodSetup> {
  if (channels > 2)
    throw new GrafsError('unsupported', `its Vorbis has ${channels} channels, and grafs takes one or two`);
  const key = `${crc} ${channels}`;
  if (!found.has(key)) found.set(key, search(crc, channels, rate));
  const setup = await found.get(key);
  if (setup) return setup;
  throw new GrafsError('unsupported', `its Vorbis header, ${hex(crc)}, is not one that libvorbis makes`);
}

async function search(crc: number, channels: number, rate: number): Promise<FmodSetup | undefined> {
  const distance = ([recipeRate]: Recipe): number => Math.abs(Math.log(recipeRate / rate));
  for (const recipe of [...FULL_RATE_RECIPES, ...OTHER_RECIPES].sort((a, b) => distance(a) - distance(b))) {
    const { setup, endsAt } = await compose(channels, recipe);
    if (fitEnds(setup, endsAt, channels, crc)) return { setup, hasLongBlocks: endsAt.length > 1 };
  }
  return undefined;
}

/** Changes the ends of the residues from `index` on until the header has the CRC. */
function fitEnds(setup: Uint8Array, endsAt: number[], channels: number, crc: number, index = 0): boolean {
  if (index === endsAt.length) return crc32(setup, 0) === crc;
  const view = viewOf(setup);
  const [at, shift] = [endsAt[index] >> 3, endsAt[index] & 7];
  for (let end = HALF_BLOCKS[index] * channels; end > 0; end -= END_STEP) {
    view.setInt32(at, (view.getInt32(at, true) & ~(0xffffff << shift)) | (end << shift), true);
    if (fitEnds(setup, endsAt, channels, crc, index + 1)) return true;
  }
  return false;
}

async function compose(channels: number, recipe: Recipe): Promise<{ setup: Uint8Array; endsAt: number[] }> {
  const [rate, quality, floorQuality, nextQuality] = recipe;
  const own = await standardSetup(channels, rate, quality);
  const next = nextQuality === undefined ? undefined : await standardSetup(channels, rate, nextQuality);
  const groups = [own, ...(next ? [{ ...next, residues: next.residues.slice(0, 1) }] : [])];
  const full = await standardSetup(channels, FULL_RATE, floorQuality);
  const floors = full.floors.slice(0, (next ?? own).floors.length);
  const books = full.books.slice(0, bookCountOf(floors));
  const residues = groups.flatMap((group) => {
    const shift = books.length - bookCountOf(group.floors);
    books.push(...group.books.slice(bookCountOf(group.floors), bookCountOf(group.residues)));
    return group.residues.map((residue) => shifted(residue, shift));
  });
  const bits = new BitCopier(NO_BYTES);
  /** Returns where each part starts. */
  const writeList = (parts: Bits[], countBits: number): number[] => {
    bits.write(parts.length - 1, countBits);
    return parts.map(({ bytes, bitCount }) => {
      bits.writeBits(bytes, bitCount);
      return bits.length - bitCount;
    });
  };
  bits.writeText(HEADER.setup);
  writeList(books, 8);
  bits.write(0, 6 + 16);
  writeList(floors, 6);
  const endsAt = writeList(residues, 6).map((start) => start + RESIDUE_END_AT);
  const { rest } = next ?? own;
  bits.writeBits(rest.bytes, rest.bitCount);
  return { setup: bits.take(), endsAt };
}

function bookCountOf(parts: SetupPart[]): number {
  return Math.max(...parts.map(({ bookCount }) => bookCount));
}

function shifted({ bytes, bitCount }: Bits, bookShift: number): Bits {
  const bits = new BitCopier(bytes);
  bits.copy(16);
  copyResidue(bits, bookShift);
  return { bitCount, bytes: bits.take() };
}
