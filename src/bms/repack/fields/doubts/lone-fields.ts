import { latin1Text } from '../../../../io/index.js';
import type { Range, Trace } from '../../trace/trace.js';
import { sumOf, surprise } from '../evidence.js';
import type { ArchiveState } from '../state.js';
import { bytesAt, isWholeFooter, type NumberSlot, rowsOf, type Slot, type Strip, slotIn } from '../survey/slots.js';
import { isTime, type Leftover, mayBeChecksums, numberFor, openFields } from './leftovers.js';
import { areClustered, FILLER_WORDS, isHexDigest, isRoundFloat, isText, isWithin, looksRandom } from './looks.js';

/** Bytes that end a file and mean nothing else. */
const END_MARKS = [0, 1, 0x0a, 0x1a, 0xff];
/** In a longer stretch of skipped bytes, some number is bound to be near the archive's size. */
const LONGEST_ODD_HEADER = 32;
/** Years, builds and language codes stay below this. */
const LARGEST_ODD_CONSTANT = 2100;

const largestOf = ({ entries, others }: Pick<ArchiveState, 'entries' | 'others'>): number =>
  [...entries, ...others].reduce((largest, { size }) => Math.max(largest, size), 0);

/** Judges a field that occurs once. */
export function judgeLoneField(
  slot: Slot,
  numbers: NumberSlot[],
  little: boolean,
  { entries, others }: ArchiveState,
): Leftover | undefined {
  const rows = rowsOf(slot.strip);
  const bytes = rows[0].subarray(slot.at, slot.at + slot.length);
  const { hint, read } = slot;
  const number = numberFor(slot, numbers);
  const value = number?.values[0] ?? 0;
  const leftover = (look: string): Leftover => ({ slot, dependsOn: 'content', look });
  // A hash that a loop reads is rather of a folder's name than of the archive.
  if (hint === 'checksum' || (hint === 'hash' && !read?.turn))
    return bytes.some((byte) => byte !== 0 && byte !== 0xff) ? leftover('a checksum') : undefined;
  if (hint === 'count')
    return value >= entries.length + others.length && value > 2 && !read?.turn
      ? { slot, dependsOn: 'count', look: 'a count' }
      : undefined;
  if (hint === 'sectors' || hint === 'blocks')
    return value > 1 && value * 256 <= (slot.place() as Range).space.size ? leftover('a size') : undefined;
  if (hint === 'largest' && value >= largestOf({ entries, others }))
    return { ...leftover('the size of a buffer'), isStaleIn: (state) => largestOf(state) > value };
  // No table or section starts in the middle of an entry, so the script has named something else an offset.
  if (hint === 'offset')
    return surprise(value) > 8 &&
      [...entries, ...others].some(({ offset, storedSize }) => offset < value && value < offset + storedSize)
      ? leftover('a size')
      : undefined;
  if (hint === 'size' || hint === 'largest')
    return value > sumOf([...entries, ...others], ({ size }) => size) / 4 && surprise(value) > 8
      ? leftover('a size')
      : undefined;
  // Many signatures have a line end in them, to show a transfer as text.
  const isInSignature = (slot.place() as Range).start < 12 && latin1Text(rows[0].subarray(0, 8)).includes('\r\n');
  const isSignature =
    (slot.place() as Range).start < 4 || isInSignature || read?.field?.isCompared || FILLER_WORDS.has(value);
  const { start, space } = slot.place() as Range;
  const endsFile = start + slot.length === space.size;
  // Versions and flags are small or round, where a 16-bit checksum is seldom either.
  const isOddShort = slot.length === 2 && surprise(value) > 11 && !/^[\w \r\n]+$/.test(latin1Text(bytes));
  if (hint || isSignature || isRoundFloat(bytes, little) || (slot.length < 4 && !endsFile && !isOddShort))
    return undefined;
  const digests = [...latin1Text(rows[0]).matchAll(/[\da-f]{32,}/gi)].filter(([text]) => /\d.*[a-f]/i.test(text));
  if (digests.some(({ 0: text, index }) => index <= slot.at && slot.at < index + text.length))
    return leftover('a checksum');
  if (slot.length === 1)
    return slot.strip.length === 1 && !END_MARKS.includes(bytes[0]) ? leftover('a checksum') : undefined;
  const around = latin1Text(rows[0].subarray(Math.max(slot.at - 3, 0), slot.at + slot.length + 3));
  const isWords =
    /^[A-Z][\w !]{3}$|^[A-Z]{3}|^[a-z ]{2}[a-z\d _]{2}$/.test(latin1Text(bytes)) || /^[ -~\t\r\n\0]{7,}$/.test(around);
  const words = [...latin1Text(rows[0]).matchAll(/[\w ./\\-]{3,}\0+/g)];
  if (
    words.some(({ 0: text, index }) => index <= slot.at && slot.at + slot.length <= index + text.length) &&
    !isHexDigest(bytes)
  )
    return undefined;
  if (isWords && bytes.filter(Boolean).length > 2 && !isHexDigest(bytes)) return undefined;
  if (isTime(slot, rows, little)) {
    const beside = numbers.filter(
      ({ at, length, cost }) => length === 4 && Math.abs(at - slot.at) === 4 && cost <= (number?.cost ?? 0),
    );
    const isProven = !mayBeChecksums(slot, [value]) || beside.some(({ values }) => areClustered([value, ...values]));
    return isProven ? undefined : leftover('a time or a checksum');
  }
  const isOddFooter =
    isWholeFooter(slot) && slot.length === 2 && !isText(bytes) && bytes.every((byte) => !END_MARKS.includes(byte));
  // One checksum in fifty is all printable.
  const isGibberish = /^(?![a-z\d .]{4})[!-~]{4}$/.test(latin1Text(bytes));
  if (looksRandom(bytes) || isGibberish || isOddFooter || (isOddShort && (read || slot.strip.length === 2)))
    return leftover('a checksum');
  // An odd number of the order of the archive's own size is more often a total of some kind than a constant.
  const least = Math.min(space.size / 2, Math.max(space.size / 16, LARGEST_ODD_CONSTANT));
  const isTotal = slot.length === 4 && isWithin(value, [least, space.size * 4]) && surprise(value) > 8;
  return isTotal && (read !== undefined || slot.strip.length <= LONGEST_ODD_HEADER) ? leftover('a size') : undefined;
}

/** The fields of a strip that occurs once which may be a checksum of some part of the file. */
export function checksumSuspects(trace: Trace, strip: Strip, isOpen: (slot: Slot) => boolean): Slot[] {
  const [row] = rowsOf(strip);
  const { space, start } = strip.place() as Range;
  const isSuspect = ({ at, length, hint }: Slot): boolean => {
    const bytes = row.subarray(at, at + length);
    if (hint) return (hint === 'checksum' || hint === 'hash') && bytes.some(Boolean);
    const isInText =
      isText(bytes) &&
      (length > 4 ||
        /[ -~]{6}|^[ -~]+\0/.test(latin1Text(row.subarray(Math.max(at - 2, 0), at + length + 2)).replace(/^\0+/, '')));
    return bytes.filter(Boolean).length >= Math.min(length, 2) && (!isInText || isHexDigest(bytes));
  };
  // What is left of a signature's field behind its NUL is often never cleared.
  const endsSignature =
    trace.statements[strip.statement].command === 'idstring' &&
    strip.length < 4 &&
    bytesAt({ space, start: start - 1, length: 1 })?.[0] === 0;
  // A checksum may spell a tag by chance.
  const cuts = [true, false].flatMap((heedsTags) => openFields(trace, strip, isOpen, heedsTags));
  const withAndWithoutTags = [...new Map(cuts.map((slot) => [`${slot.at} ${slot.length}`, slot])).values()];
  const fields = strip.mayBeAnything || endsSignature ? [] : withAndWithoutTags;
  const endsFile = start + strip.length === space.size;
  const last = endsFile
    ? [4, 16, 20, 32].flatMap((length) =>
        length <= strip.length ? slotIn(trace, strip, strip.length - length, length) : [],
      )
    : [];
  // Where the script skips a 16-bit sum, the padding behind it looks like the upper half of a longer number.
  const halves = fields.flatMap(({ at, length }) =>
    strip.reads.length === 0 && length > 2 && !row.subarray(at + 2).some(Boolean) ? slotIn(trace, strip, at, 2) : [],
  );
  // A digest of the file that it lies in counts as blank over its whole length.
  const digests = (strip.reads.length > 0 ? strip.reads : [{ start, length: strip.length }]).flatMap((range) =>
    fields.length > 0 && [16, 20, 32].includes(range.length)
      ? slotIn(trace, strip, range.start - start, range.length)
      : [],
  );
  return [...digests, ...fields, ...halves, ...last].filter(
    (slot) => start + slot.at >= 2 && isOpen(slot) && isSuspect(slot),
  );
}
