import { latin1Text, viewOf } from '../../../io/index.js';
import { listIn, type Range, type Read, type Trace } from '../trace/trace.js';
import { hintOf, sumOf, surprise } from './evidence.js';
import { bytesAt, integerAt, type NumberSlot, recordsOf, rowsOf, type Slot, type Strip, slotIn } from './slots.js';
import type { EntryState } from './state.js';
import { loneStrip } from './strips.js';
import type { Usage } from './usage.js';

/** What a field that no rule explains seems to follow from. A serial number only has to be unique. */
export type Dependence = 'content' | 'position' | 'name' | 'count' | 'serial';

export interface Leftover {
  slot: Slot;
  dependsOn: Dependence;
  /** What it looks like, to follow "looks like". */
  look: string;
  /** How to read and write it, if it is a number. */
  number?: NumberSlot;
}

const UNIX_TIMES = [Date.UTC(1995, 0) / 1000, Date.UTC(2033, 0) / 1000];
const WINDOWS_TIMES = UNIX_TIMES.map((seconds) => (seconds + 11_644_473_600) * 1e7);
const FILLER_WORDS = new Set([0xdeadbeef, 0xcafebabe, 0xfeedface, 0xdeadc0de, 0xbaadf00d, 0x12345678, 0xdeadcafe]);

const isWithin = (value: number, [low, high]: number[]): boolean => value >= low && value <= high;

function isDosTime(value: number): boolean {
  const [year, month, day] = [value >>> 25, (value >>> 21) & 15, (value >>> 16) & 31];
  const isDate = year <= 53 && month >= 1 && month <= 12 && day >= 1;
  return isDate && ((value >>> 11) & 31) < 24 && ((value >>> 5) & 63) < 60 && (value & 31) < 30;
}

function areTimes(values: number[]): boolean {
  const set = values.filter(Boolean);
  const scaled = (factor: number): number[] => UNIX_TIMES.map((seconds) => seconds * factor);
  const isDate = (value: number): boolean => /^(19[89]|20[0-3])\d(0[1-9]|1[0-2])[0-3]\d$/.test(String(value));
  return (
    [UNIX_TIMES, WINDOWS_TIMES, scaled(1e3), scaled(1e6)].some((range) =>
      set.every((value) => isWithin(value, range)),
    ) ||
    set.every(isDate) ||
    (set.length > 2 && set.every(isDosTime))
  );
}

function isFloat(bytes: Uint8Array, little: boolean): boolean {
  const magnitude = bytes.length === 4 ? Math.abs(viewOf(bytes).getFloat32(0, little)) : Number.NaN;
  return magnitude === 0 || isWithin(magnitude, [1e-3, 1e6]);
}

const isText = (bytes: Uint8Array): boolean =>
  /^[ -~\t\r\n]*\0*$|^([ -~]\0|\0\0)+$|^(\0[ -~]|\0\0)+$/.test(latin1Text(bytes));
const isHexDigest = (bytes: Uint8Array): boolean => /^(?=.*\d)(?=.*[a-f])[\da-f]{8,}[\0\s]*$/i.test(latin1Text(bytes));

/** Whether one value has the spread of bytes that a checksum has. */
export function looksRandom(bytes: Uint8Array): boolean {
  const distinct = new Set(bytes.filter((byte) => byte !== 0 && byte !== 0xff));
  if (isText(bytes)) return isHexDigest(bytes);
  return distinct.size >= Math.min(Math.max(bytes.length * 0.7, 2), 10) && bytes.some((byte) => byte >= 0x20);
}

function correlation(xs: number[], ys: number[]): number {
  const centred = (values: number[]): number[] =>
    values.map((value) => value - sumOf(values, (each) => each) / values.length);
  const [a, b] = [centred(xs), centred(ys)];
  const dot = (one: number[], other: number[]): number => sumOf(one.keys(), (at) => one[at] * other[at]);
  return Math.abs(dot(a, b)) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
}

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

/** Judges a field that occurs once. */
export function judgeLoneField(
  slot: Slot,
  numbers: NumberSlot[],
  little: boolean,
  entries: EntryState[],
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
    return value >= entries.length && value > 2 && !read?.turn
      ? { slot, dependsOn: 'count', look: 'a count' }
      : undefined;
  if (hint === 'size' || hint === 'largest' || hint === 'offset')
    return value > sumOf(entries, ({ size }) => size) / 4 && surprise(value) > 8 && hint !== 'offset'
      ? leftover('a size')
      : undefined;
  const isSignature = (slot.place() as Range).start < 4 || read?.field?.isCompared || FILLER_WORDS.has(value);
  const isShort =
    bytes.length < 4 &&
    (bytes.length < 2 || (slot.place() as Range).start + bytes.length < (slot.place() as Range).space.size);
  const isRoundFloat = isFloat(bytes, little) && bytes[little ? 0 : 3] === 0;
  if (hint || isSignature || isShort || isRoundFloat || isTime(slot, rows, little)) return undefined;
  return looksRandom(bytes) ? leftover('a checksum') : undefined;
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
  const withIndex = follows(({ index }) => index) + 1e-9;
  const mayFollow = distinct > 2 && hint !== 'id' && hint !== 'constant';
  if (mayFollow && withSizes > Math.max(threshold, withIndex)) return leftover('content', 'a size or a sum');
  const isAscending = values.every((value, at) => at === 0 || value > values[at - 1]);
  const withOffsets = follows(({ offset }) => offset);
  if (mayFollow && withOffsets > Math.max(threshold, 0.999, withIndex)) return leftover('position', 'an offset');
  const isRandom = samples.length === 1 ? slot.length >= 4 && looksRandom(cells[0]) : isSpread(cells, distinct);
  const isFloats = samples.length > 1 && cells.every((cell) => isFloat(cell, little));
  if (hint !== 'checksum' && hint !== 'hash' && (isTime(slot, rows, little) || isFloats)) return undefined;
  const isIndependent = empties.size > 1 || (isAscending && samples.length > 3);
  if (hint === 'checksum' || hint === 'hash' || (isRandom && hint !== 'constant')) {
    const isOfName = isIndependent || hint === 'id';
    return isOfName ? leftover('name', 'a hash of the name') : leftover('content', 'a checksum');
  }
  if ((hint === 'size' || hint === 'sectors') && distinct > 1) return leftover('content', 'a size');
  const isSerial =
    distinct === samples.length && (hint === 'id' || (isAscending && samples.length > 2 && hint !== 'constant'));
  return isSerial ? leftover('serial', 'a serial number') : undefined;
}

/** Whether values differ in as many bits as checksums would. */
function isSpread(cells: Uint8Array[], distinct: number): boolean {
  let varying = 0;
  for (const at of cells[0].keys()) {
    const differences = cells.reduce((bits, cell) => bits | (cell[at] ^ cells[0][at]), 0);
    varying += differences.toString(2).replaceAll('0', '').length;
  }
  const expected = 1 - 2 ** (1 - cells.length);
  const isNarrow = cells[0].length === 1;
  return (
    distinct * 4 > cells.length * 3 &&
    varying >= (isNarrow ? (cells.length > 3 ? 7 : 9) : 12) * expected &&
    (!isNarrow || cells.length > 3)
  );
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
  const fields = strip.mayBeAnything ? [] : openFields(trace, strip, isOpen);
  const endsFile = start + strip.length === space.size;
  const last = endsFile
    ? [4, 16, 20, 32].flatMap((length) =>
        length <= strip.length ? slotIn(trace, strip, strip.length - length, length) : [],
      )
    : [];
  return [...fields, ...last].filter((slot) => start + slot.at >= 2 && isOpen(slot) && isSuspect(slot));
}

/** The ignored fields that each chunk of an entry has. No rule covers them, so those that vary stand in the way. */
export function chunkLeftovers(usage: Usage, samples: EntryState[]): Leftover[] {
  const columns = new Map<number, Read[]>();
  const repeated = new Set<number>();
  for (const { entry } of samples) {
    const seen = new Set<number>();
    for (const read of entry.origin.segments.length > 1 ? entry.origin.reads : []) {
      if (!usage.isIgnored(read)) continue;
      if (seen.has(read.statement)) repeated.add(read.statement);
      seen.add(read.statement);
      listIn(columns, read.statement).push(read);
    }
  }
  return [...repeated].flatMap((statement): Leftover | [] => {
    const reads = (columns.get(statement) as Read[]).slice(0, 64);
    const cells = reads.map((read) => bytesAt(read) ?? new Uint8Array(read.length));
    const slot = slotIn(usage.trace, loneStrip(reads[0], [reads[0]], statement), 0, reads[0].length);
    const distinct = new Set(cells.map((cell) => cell.join())).size;
    const isSize = reads.every(({ field }) =>
      usage.trace.segments.some((each) => each.decoded === field?.int || each.length === field?.int),
    );
    const isSuspect = slot.hint ? /checksum|hash|size/.test(slot.hint) : isSize || isSpread(cells, distinct);
    return distinct > 1 && isSuspect && !reads[0].field?.isCompared
      ? { slot, dependsOn: 'content', look: "a chunk's size or checksum" }
      : [];
  });
}

/** The checksums that each folder or other group of entries has. No rule covers them. */
export function groupLeftovers(usage: Usage, explained: ReadonlySet<Read | undefined>): Leftover[] {
  const { trace, records } = usage;
  return [...trace.columns].flatMap(([statement, column]): Leftover | [] => {
    const isOfGroups = column.length > 1 && !explained.has(column[0]) && column.every((read) => !records.ownerOf(read));
    const read =
      isOfGroups &&
      hintOf(trace.statements, statement) === 'checksum' &&
      column.find((each) => usage.isIgnored(each) && bytesAt(each)?.some(Boolean));
    return read
      ? {
          slot: slotIn(trace, loneStrip(read, [read], statement), 0, read.length),
          dependsOn: 'content',
          look: 'a checksum',
        }
      : [];
  });
}
