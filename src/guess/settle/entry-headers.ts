import { latin1Text } from '../../io/index.js';
import type { Clue, Draft, Entries, EntryHeader, Names } from '../layout.js';
import { nameAt } from '../names.js';
import { FLAGLESS_MASK, type NumberType, numberType, type Region } from '../region.js';
import { best, type Column, range, sampleOf } from '../rows.js';
import type { Range } from '../subject.js';
import { isTag, textAt } from '../text.js';
import { haveExtensions } from './clues.js';
import { contentEvidence } from './content.js';
import { signatureBits } from './known-files.js';

// What a table or a chain of records leads to may be a header of the entry's own, with the file behind it.

const LONGEST_HEADER = 320;
const SAMPLED_ENTRIES = 16;
/** Padding this short may hold whatever the writer's buffer did. */
const LONGEST_JUNK = 16;
/** Narrow and masked numbers match by chance, unless they come first. */
const FARTHEST_NARROW_SIZE = 8;

const SIZE_TYPES = [false, true].flatMap((big) => [
  numberType(4, big),
  numberType(4, big, FLAGLESS_MASK),
  numberType(2, big),
]);

/** A field in each entry that gives nearly its whole length. */
export interface OwnSize {
  at: number;
  type: NumberType;
  /** The least and the most by which an entry is longer. */
  slack: Range;
  bits: number;
}

export function findOwnSize(data: Region, ranges: readonly Range[], alignment: number): OwnSize | undefined {
  // The last entry may run on to the end of the file.
  const sample = sampleOf(
    ranges.slice(0, -1).filter(([start, end]) => end - start >= 24),
    SAMPLED_ENTRIES,
  ).sort((a, b) => b[1] - b[0] - (a[1] - a[0]));
  const shortest = Math.min(...sample.map(([start, end]) => end - start), LONGEST_HEADER);
  const found: OwnSize[] = [];
  for (const type of sample.length < 3 ? [] : SIZE_TYPES) {
    const farthest = type.bytes === 4 && !type.mask ? shortest : FARTHEST_NARROW_SIZE;
    for (let at = 0; at <= farthest && at + type.bytes <= shortest; at++) {
      const slackOf = ([start, end]: Range): number => end - start - data.number(start + at, type);
      const isNear = (each: Range): boolean => {
        const slack = slackOf(each);
        return slack >= 0 && slack < LONGEST_HEADER + alignment && slack < each[1] - each[0];
      };
      if (!sample.every(isNear)) continue;
      const slacks = sample.map(slackOf);
      const slack: Range = [Math.min(...slacks), Math.max(...slacks)];
      // Any small number is near the length of a small entry.
      const sizes = [...new Set(sample.map(([start]) => data.number(start + at, type)))];
      const telling = sizes
        .map((size) => Math.min(Math.log2(size / (slack[1] - slack[0] + 1)), 7))
        .filter((bits) => bits > 2);
      if (telling.length >= 3) found.push({ at, type, slack, bits: telling.reduce((sum, bits) => sum + bits, 0) });
    }
  }
  return best(
    found,
    ({ slack: [least, most], type }) => type.bytes - (most - least < alignment ? 0 : 8) - least / 1000,
  );
}

export function ownSizeClue(own: OwnSize | undefined): Clue {
  return { bits: own?.bits ?? 0, text: own && 'each entry states its own size' };
}

/** The header that is the archive's, and not the start of the file itself. */
export function findEntryHeader(data: Region, ranges: readonly Range[], alignment: number): EntryHeader | undefined {
  const own = findOwnSize(data, ranges, alignment);
  if (!own) return undefined;
  const { at, type, slack } = own;
  const [least, most] = slack;
  const sample = sampleOf(ranges, SAMPLED_ENTRIES);
  const shareOf = (test: (start: number) => boolean): number =>
    sample.filter(([start]) => test(start)).length / sample.length;
  if (least < at + type.bytes || shareOf((start) => signatureBits(data, start) > 4) > 0.2) return undefined;
  if (most - least >= alignment)
    return variesWithName(data, sample, own) ? { kind: 'varying', size: { at, type } } : undefined;
  const lengths = range(Math.max(most - alignment + 1, at + type.bytes), Math.min(least, LONGEST_HEADER) + 1);
  const signedAt = (bytes: number): number =>
    contentEvidence(
      data,
      sample.map(([start]): Range => [start + bytes, start + bytes + data.number(start + at, type)]),
      0,
    ).signedBits;
  // Padding leaves the header's length open. Where that padding begins, and the content's signatures, close it.
  const isPaddedAfter = (bytes: number): boolean =>
    sample.slice(0, -1).every(([start, end]) => {
      const filled = start + bytes + data.number(start + at, type);
      return end - filled < 2 || data.isFiller(filled, end);
    });
  const bytes = best(lengths, (each) => signedAt(each) + 8 * Number(isPaddedAfter(each)) + Number(each % 4 === 0));
  // Many a file begins with a tag, and has a size somewhere after it. A wrapper has nothing else.
  const tags = new Set(sample.map(([start]) => textAt(data, start, 4)));
  const isTagged = shareOf((start) => isTag(textAt(data, start, 4))) > 0.8 && !(bytes === 8 && tags.size === 1);
  return bytes && (!isTagged || signedAt(bytes) > sample.length)
    ? { kind: 'fixed', size: { at, type }, bytes }
    : undefined;
}

/** Whether what an entry has beyond its stated size is a header that ends soon after some text. */
function variesWithName(data: Region, sample: readonly Range[], { at, type }: OwnSize): boolean {
  const endsWithName = ([start, end]: Range): boolean => {
    const header = latin1Text(data.read(start, end - start - data.number(start + at, type)));
    return /[\w./\\-]{4}(\0*|.{0,32})$/s.test(header.slice(at + type.bytes));
  };
  return sample.filter(endsWithName).length > sample.length * 0.8;
}

/** Whether each entry begins with its file name, and the content follows the terminator at once. */
export function beginWithNames(data: Region, names: Names | undefined, { rows, offsets }: Entries): boolean {
  if (names?.kind !== 'fixed' || names.isWide || names.slot.rows.position(rows[0], names.slot.at) !== offsets[0])
    return false;
  const ends = sampleOf(range(0, rows.length), SAMPLED_ENTRIES).map(
    (index) => offsets[index] + nameAt(names, rows[index]).length + 1,
  );
  return haveExtensions(names, rows) && ends.filter((end) => data.byte(end) === 0).length < ends.length / 4;
}

/** The entries without their headers. Undefined if one does not fit, or would lose more than padding at its end. */
export function withoutHeaders(data: Region, entries: Entries, header: EntryHeader): Entries | undefined {
  const offsets: number[] = [];
  const sizes: number[] = [];
  for (const [index, start] of entries.offsets.entries()) {
    const length = entries.sizes[index];
    let [skipped, size] = [0, 0];
    if (length > 0 && header.kind === 'name') {
      skipped = textAt(data, start, length).length + 1;
      size = length - skipped;
    } else if (length > 0 && header.kind !== 'name') {
      size = data.number(start + header.size.at, header.size.type);
      skipped = header.kind === 'fixed' ? header.bytes : length - size;
    }
    const rest = length - skipped - size;
    if (!(skipped >= 0 && size >= 0 && rest >= 0)) return undefined;
    // The last entry was only taken to reach as far as it could.
    const isLast = index === entries.offsets.length - 1;
    if (!isLast && rest >= LONGEST_JUNK && !data.isFiller(start + length - rest, start + length)) return undefined;
    offsets.push(start + skipped);
    sizes.push(size);
  }
  return { rows: entries.rows, offsets, sizes };
}

/** The length of what lies between any two entries, if that is more than padding. */
export function usualGap(ranges: readonly Range[], indices: readonly number[], alignment: number): number {
  const gaps = indices.filter((index) => index > 0).map((index) => ranges[index][0] - ranges[index - 1][1]);
  const least = Math.min(...gaps);
  return gaps.length > 1 && least >= 4 && least <= LONGEST_HEADER && Math.max(...gaps) - least < alignment
    ? least - (alignment > 1 ? least % 4 : 0)
    : 0;
}

/** Whether the bytes between entries repeat the size of the one that follows, as its header would. */
export function followOwnSizes(
  { subject, size }: Draft,
  sample: readonly Range[],
  base: number,
  header: number,
): boolean {
  const type = numberType(4, (size as Column).type.big, FLAGLESS_MASK);
  return range(-header, -3).some((at) =>
    sample.every(([start, end]) => subject.data.number(start + base + at, type) === end - start),
  );
}

/** Whether entries are chunks, each with a tag and then the size of the rest. That leaves no doubt of where they start. */
export function areChunks(data: Region, sample: readonly Range[], base: number): boolean {
  const isChunk = ([start, end]: Range, big: boolean): boolean =>
    data.number(start + base + 4, numberType(4, big)) === end - start - 8 && textAt(data, start + base, 4).length === 4;
  return sample.length >= 3 && [false, true].some((big) => sample.every((each) => isChunk(each, big)));
}
