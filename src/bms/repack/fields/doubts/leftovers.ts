import { latin1Text } from '../../../../io/index.js';
import type { Range, Trace } from '../../trace/trace.js';
import { sumOf, surprise } from '../evidence.js';
import type { ArchiveState, EntryState } from '../state.js';
import {
  bytesAt,
  integerAt,
  isWholeFooter,
  type NumberSlot,
  recordsOf,
  rowsOf,
  type Slot,
  type Strip,
  slotIn,
} from '../survey/slots.js';
import {
  areClustered,
  areTimes,
  correlation,
  FILLER_WORDS,
  isFloat,
  isHexDigest,
  isSpread,
  isText,
  isWithin,
  looksRandom,
  UNIX_TIMES,
} from './looks.js';

/**
 * What a field that no rule explains seems to follow from. A serial number only has to be unique. An unknown checksum may
 * be of `anything` in its record: the content, or the row with the offset in it.
 */
export type Dependence = 'anything' | 'content' | 'position' | 'name' | 'count' | 'serial';

export interface Leftover {
  slot: Slot;
  dependsOn: Dependence;
  /** What it looks like, to follow "looks like". */
  look: string;
  /** How to read and write it, if it is a number. */
  number?: NumberSlot;
  /** Where it is known which edits make it stale: whether the one that leads to `state` does. */
  isStaleIn?(state: ArchiveState): boolean;
}

/** Bytes that end a file and mean nothing else. */
const END_MARKS = [0, 1, 0x0a, 0x1a, 0xff];
/** In a longer stretch of skipped bytes, some number is bound to be near the archive's size. */
const LONGEST_ODD_HEADER = 32;

/** Cuts the open part of a strip into the fields that the script reads, and the rest into stretches without filler. */
export function openFields(trace: Trace, strip: Strip, isOpen: (slot: Slot) => boolean): Slot[] {
  const rows = rowsOf(strip);
  const first = (strip.place(recordsOf(strip)[0]) as Range).start;
  const fields: Slot[] = [];
  for (let at = 0; at < strip.length; ) {
    const read = strip.reads.find(({ start }) => start === first + at);
    const whole = read && slotIn(trace, strip, at, Math.min(read.length, strip.length - at));
    let length =
      whole && (read.field || rows.every((row) => isText(row.subarray(at, at + read.length)))) && isOpen(whole)
        ? whole.length
        : 0;
    const stop = (strip.reads.find(({ start }) => start > first + at)?.start ?? first + strip.length) - first;
    if (length === 0) while (length < 4 && at + length < stop && isOpen(slotIn(trace, strip, at + length, 1))) length++;
    if (length > 0) fields.push(slotIn(trace, strip, at, length));
    at += Math.max(length, 1);
  }
  return fields;
}

function numberFor({ at, length }: Slot, numbers: NumberSlot[]): NumberSlot | undefined {
  return numbers.filter((each) => each.at === at && each.length === length).sort((a, b) => a.cost - b.cost)[0];
}

/** Whether a field's bytes, or those of the word that it starts or ends, are a time. */
function isTime(slot: Slot, rows: Uint8Array[], little: boolean): boolean {
  const ranges = [
    [slot.at, slot.length],
    [slot.at, 8],
    [slot.at - 4, 8],
  ];
  return ranges.some(([at, length]) => {
    const fits = at >= 0 && at + length <= slot.strip.length && length >= 4;
    const values = fits ? rows.map((row) => integerAt(row.subarray(at, at + length), little)) : [];
    return values.some(Boolean) && areTimes(values);
  });
}

/** Next to the data, a checksum of one byte may have padding beside it. */
function withoutPadding(cells: Uint8Array[]): Uint8Array[] {
  return cells.map((cell) => cell.filter((_, at) => cells.some((other) => other[at] !== 0)));
}

/** Whether what looks like Unix times may do so by chance. */
function mayBeChecksums({ length }: Slot, values: number[]): boolean {
  const areUnix = length === 4 && values.every((value) => isWithin(value, UNIX_TIMES));
  return areUnix && values.some((value) => value % 100 !== 0) && !areClustered(values);
}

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
  if (hint === 'size' || hint === 'largest' || hint === 'offset')
    return value > sumOf([...entries, ...others], ({ size }) => size) / 4 && surprise(value) > 8 && hint !== 'offset'
      ? leftover('a size')
      : undefined;
  const isSignature = (slot.place() as Range).start < 4 || read?.field?.isCompared || FILLER_WORDS.has(value);
  const { start, space } = slot.place() as Range;
  const endsFile = start + slot.length === space.size;
  const isRoundFloat = isFloat(bytes, little) && bytes[little ? 0 : 3] === 0;
  // Versions and flags are small or round, where a 16-bit checksum is seldom either.
  const isOddShort = slot.length === 2 && surprise(value) > 11 && !/^[\w \r\n]+$/.test(latin1Text(bytes));
  if (hint || isSignature || isRoundFloat || (slot.length < 4 && !endsFile && !isOddShort)) return undefined;
  const digests = [...latin1Text(rows[0]).matchAll(/[\da-f]{32,}/gi)].filter(([text]) => /\d.*[a-f]/i.test(text));
  if (digests.some(({ 0: text, index }) => index <= slot.at && slot.at < index + text.length))
    return leftover('a checksum');
  if (slot.length === 1)
    return slot.strip.length === 1 && !END_MARKS.includes(bytes[0]) ? leftover('a checksum') : undefined;
  const around = latin1Text(rows[0].subarray(Math.max(slot.at - 3, 0), slot.at + slot.length + 3));
  const isWords =
    /^[A-Z][\w !]{3}$|^[a-z ]{2}[a-z\d _]{2}$/.test(latin1Text(bytes)) || /^[ -~\t\r\n\0]{7,}$/.test(around);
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
  if (looksRandom(bytes) || isOddFooter || (isOddShort && (read || slot.strip.length === 2)))
    return leftover('a checksum');
  // An odd number of the order of the archive's own size is more often a total of some kind than a constant.
  const isTotal = slot.length === 4 && isWithin(value, [space.size / 2, space.size * 4]) && surprise(value) > 8;
  return isTotal && (read !== undefined || slot.strip.length <= LONGEST_ODD_HEADER) ? leftover('a size') : undefined;
}

/** Judges a field that each entry's record has. `empties` are its values for entries with no content. */
export function judgeColumn(
  slot: Slot,
  numbers: NumberSlot[],
  little: boolean,
  empties: Set<string>,
): Leftover | undefined {
  const { samples } = slot.strip;
  const rows = rowsOf(slot.strip);
  const cells = rows.map((row) => row.subarray(slot.at, slot.at + slot.length));
  const number = numberFor(slot, numbers);
  const values = number?.values ?? cells.map((cell) => integerAt(cell.subarray(0, 6), false));
  const distinct = new Set<unknown>(slot.read?.field ? values : cells.map((cell) => cell.join())).size;
  const { hint } = slot;
  const leftover = (dependsOn: Dependence, look: string): Leftover => ({ slot, dependsOn, look, number });
  if (hint === 'key' || hint === 'time' || !values.some(Boolean) || (distinct === 1 && samples.length > 1))
    return undefined;
  if (hint === 'name-hash') return leftover('name', 'a hash of the name');
  if (
    cells.every(isText) &&
    cells.some((cell) => cell.filter(Boolean).length > 1) &&
    !cells.some(isHexDigest) &&
    !cells.every((cell) => /^[\d\s\0]+$/.test(latin1Text(cell)))
  )
    return undefined;
  const follows = (measure: (sample: EntryState) => number): number => correlation(values, samples.map(measure));
  const threshold = [0.9995, 0.995, 0.98][samples.length - 3] ?? (samples.length < 3 ? 2 : 0.95);
  const withSizes = Math.max(
    follows(({ size }) => size),
    follows((each) => each.storedSize),
  );
  const withIndex = follows(({ rank }) => rank) + 1e-9;
  const mayFollow = distinct > 2 && hint !== 'id' && hint !== 'constant';
  if (mayFollow && withSizes > Math.max(threshold, withIndex)) return leftover('content', 'a size or a sum');
  const isAscending = values.every((value, at) => at === 0 || value > values[at - 1]);
  const withOffsets = follows(({ offset }) => offset);
  if (mayFollow && withOffsets > Math.max(threshold, 0.999, withIndex)) return leftover('position', 'an offset');
  // Even a 16-bit checksum would be larger than this for some entry.
  const isSmall = slot.read !== undefined && slot.length > 1 && samples.length > 3 && Math.max(...values) < 2 ** 14;
  const isNearOffset = (value: number, at: number): boolean =>
    Math.abs(value - samples[at].offset) <= samples[at].storedSize * 2 && surprise(value) > 6;
  if (mayFollow && !hint && samples.length > 3 && values.every(isNearOffset)) return leftover('position', 'an offset');
  const isRandom =
    samples.length === 1
      ? slot.length >= 4 && looksRandom(cells[0])
      : isSpread(slot.strip.side ? withoutPadding(cells) : cells, distinct) && !isSmall;
  const isFloats = samples.length > 1 && cells.every((cell) => isFloat(cell, little));
  const isTimes = isTime(slot, rows, little) && !mayBeChecksums(slot, values.filter(Boolean));
  if (hint !== 'checksum' && hint !== 'hash' && (isTimes || isFloats)) return undefined;
  // A simple hash of names that count up counts up too.
  const steps = new Set(values.slice(1).map((value, at) => (value - values[at]) | 0));
  const isIndependent =
    empties.size > 1 || (samples.length > 2 && steps.size === 1) || (isAscending && samples.length > 3);
  if (hint === 'checksum' || hint === 'hash' || (isRandom && hint !== 'constant')) {
    const isOfName = isIndependent || hint === 'id';
    return isOfName ? leftover('name', 'a hash of the name') : leftover('anything', 'a checksum');
  }
  if ((hint === 'size' || hint === 'sectors') && distinct > 1) return leftover('content', 'a size');
  const isSerial =
    distinct === samples.length && (hint === 'id' || (isAscending && samples.length > 2 && hint !== 'constant'));
  return isSerial ? leftover('serial', 'a serial number') : undefined;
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
  const fields = strip.mayBeAnything || endsSignature ? [] : openFields(trace, strip, isOpen);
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
  return [...fields, ...halves, ...last].filter((slot) => start + slot.at >= 2 && isOpen(slot) && isSuspect(slot));
}
