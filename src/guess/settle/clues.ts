import type { Clue, Draft, Names } from '../layout.js';
import { nameAt, namesBits } from '../names.js';
import type { Region } from '../region.js';
import { type Rows, range, sampleOf } from '../rows.js';
import type { Range } from '../subject.js';
import { nameBits } from '../text.js';
import { contentEvidence, paddingBits } from './content.js';
import { leftovers } from './entries.js';

const SAMPLED_ENTRIES = 40;

const outOf = (some: number, sampled: number, all: number): string =>
  `${some} of ${sampled}${sampled < all ? ' sampled' : ''}`;

/** `isShifted` says that the entries were moved a little to fit, which alone can make them start alike. */
export function contentClues(data: Region, ranges: readonly Range[], isShifted = false): Clue[] {
  const indices = sampleOf(range(0, ranges.length), SAMPLED_ENTRIES);
  const { signed, signedBits, edgeBits } = contentEvidence(
    data,
    indices.map((index) => ranges[index]),
    0,
  );
  const padding = Math.min(paddingBits(data, ranges, indices, 0), 30);
  const overlaps = ranges.filter(([start], index) => index > 0 && start < ranges[index - 1][1]).length;
  const share = outOf(signed, indices.length, ranges.length);
  return [
    // Past this much, more signatures only tell which entries happened to be sampled.
    {
      bits: Math.min(signedBits, 70 + signedBits / 12),
      text: signed > 0 ? `${share} entries start with a known signature` : undefined,
    },
    {
      bits: Math.min(edgeBits, isShifted ? 6 : 24),
      text: edgeBits >= 10 ? 'entries start alike, or where text does' : undefined,
    },
    { bits: padding, text: padding >= 10 ? 'entries end where their padding begins' : undefined },
    { bits: -4 * overlaps },
  ];
}

/** Names show that the rows are real, but not that the right numbers in them were picked, so they count only so far. */
export function nameClue(names: Names | undefined, rows: readonly number[]): Clue {
  if (!names) return { bits: 0 };
  const sample = sampleOf(rows, SAMPLED_ENTRIES);
  const bits = namesBits(names, sample);
  const readable = sample.filter((row) => nameBits(nameAt(names, row)) > 0).length;
  return {
    // Strings are everywhere, so a few of them say little, and less where a pool had to be searched for.
    bits: Math.min(bits, 14 + bits / 20, sample.length * (names.kind === 'pool' ? 2.5 : 4.5)),
    isOfRows: true,
    text: `${outOf(readable, sample.length, rows.length)} names are readable`,
  };
}

function mostNames(
  names: Names | undefined,
  rows: readonly number[],
  share: number,
  test: (name: string) => boolean,
): boolean {
  const sample = names ? sampleOf(rows, 16).map((row) => nameAt(names, row).trim()) : [];
  return sample.filter(test).length > sample.length * share;
}

export const haveExtensions = (names: Names | undefined, rows: readonly number[]): boolean =>
  mostNames(names, rows, 0.5, (name) => /\w\.(?=\d*[a-z_]|\d{3}$)\w{1,4}$/i.test(name));

export const areReadable = (names: Names | undefined, rows: readonly number[]): boolean =>
  mostNames(names, rows, 0.8, (name) => nameBits(name) > 1.5 && /[a-z\d]{2}/i.test(name));

/** Whether names have extensions, or are many and lie in the table's own rows. */
export function areFileNames(names: Names | undefined, table: Rows, rows: readonly number[]): boolean {
  const home = names?.kind === 'varying' ? names.rows : names?.kind === 'fixed' ? names.slot.rows : undefined;
  return (home === table && rows.length >= 6 && areReadable(names, rows)) || haveExtensions(names, rows);
}

/** The share of the data's file that entries, padding and a table's worth of other bytes account for. */
export function coverageOf(
  { subject, rows, alignment, count, kind, hasEndRow, chainBits }: Draft,
  ranges: Range[],
  table: Range,
  names: Names | undefined,
  hasOwnSizes: boolean,
): number {
  const { data, scrambling } = subject;
  const stored = scrambling?.kind === 'packed' ? scrambling.stored : table;
  const gaps = leftovers(subject.index === data ? [...ranges, stored] : ranges, data.size);
  const sizes = gaps.map(([start, end]) => end - start).sort((a, b) => a - b);
  // Where most entries have a gap before them, it is a header of their own.
  const header = gaps.length > ranges.length / 2 && ranges.length > 2 ? Math.min(sizes[sizes.length >> 1], 600) : 0;
  // Some writers pad with whatever their buffer held. Unless the joints are beyond doubt, that looks like missed data.
  const junkWeight = chainBits > 60 ? 0 : 0.5;
  const unknownIn = ([start, end]: Range): number => {
    const length = end - start;
    if (length < Math.min(alignment, 32) + 1.5 * header * Number(alignment < 64) || data.isFiller(start, end)) return 0;
    // Free slots may follow the last row, whose end is only roughly known.
    if (length > 256 && data.isFiller(start + 32, end)) return 32;
    return length < Math.min(alignment, 2048) + 1.5 * header ? length * junkWeight : length;
  };
  const unknown = gaps.reduce((total, gap) => total + unknownIn(gap), 0);
  // With no end given, the last entry takes all that is left, which is no credit to the layout.
  const lengths = ranges.map(([start, end]) => end - start);
  const longest = lengths.slice(0, -1).reduce((most, length) => Math.max(most, length), 0);
  const windfall =
    kind === 'offsets' && !hasEndRow && !hasOwnSizes ? Math.max(lengths[lengths.length - 1] - 4 * longest, 0) : 0;
  // Other arrays and names may lie beside a table. One column with its names in its own rows has no such excuse.
  const isSelfContained = kind !== 'pairs' && names?.kind === 'fixed' && names.slot.rows === rows;
  const allowance = Math.min(300 + count * (isSelfContained ? 8 : names ? 96 : 32), data.size * (names ? 0.5 : 0.15));
  return 1 - Math.max(unknown + windfall - (subject.index === data ? allowance : 0), 0) / data.size;
}
