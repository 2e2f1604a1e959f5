import { alignUp } from '../../io/index.js';
import type { Draft } from '../layout.js';
import { nameAt } from '../names.js';
import type { NumberType, Region } from '../region.js';
import { type Column, column, type NameCoding, Rows, range, sampleOf } from '../rows.js';
import { signatureBits } from '../settle/known-files.js';
import { cutNameBits } from '../settle/oddness.js';
import type { Subject } from '../subject.js';
import { isTag, isUsualInName, nameBits, nameEnd, textAt } from '../text.js';
import { closenessBits, countPromise } from './drafts.js';

/** One way to get from a record to the next: past its name if that varies, the size's worth of data, and the period. */
export interface Gait {
  coding?: NameCoding;
  at: number;
  type: NumberType;
  period: number;
  alignment: number;
  pads: 'data' | 'record';
  /** Where a name in a field of a fixed size is known to be, from the size. */
  nameAt?: number;
}

export const PADDINGS: Pick<Gait, 'alignment' | 'pads'>[] = [
  { alignment: 1, pads: 'data' },
  ...[4, 2, 16, 8, 2048, 512, 32, 64].flatMap((alignment) =>
    (['data', 'record'] as const).map((pads) => ({ alignment, pads })),
  ),
];
/** With this much, hardly any number in the content would pass for a size, so each one that does is evidence. */
const RARE_SIZE_BITS = 3;
/** Where BMP, RIFF and the sound in a WAV have their sizes. */
const OWN_SIZE_PLACES = [2, 4, 40, 42];

export function nextHead(head: number, tail: number, size: number, { period, alignment, pads }: Gait): number {
  if (pads === 'data') return tail + period + alignUp(size, alignment);
  return head + alignUp(tail - head + period + size, alignment);
}

/** Follows a gait from two records to the last. Undefined if the chain is short, or of a kind that any data has. */
export function walk(
  subject: Subject,
  start: number,
  second: number,
  gait: Gait,
  contentEnd: number,
): Draft | undefined {
  const { data } = subject;
  const { coding, at, type, period, alignment, pads, nameAt } = gait;
  const likenessOf = (heads: number[]): number => (nameAt === undefined ? likeness(data, heads, type) : 4);
  const [heads, tails, sizes]: number[][] = [[], [], []];
  // A size that includes the header reaches past the record's end by the bytes before the size.
  const limit = data.size + (coding ? -Math.max(at + type.bytes, 0) : Math.min(start, 64));
  let tiny = 0;
  for (let head = start; tiny <= 3 + (sizes.length - tiny) / 2; ) {
    const tail = coding ? nameEnd(data, head, coding) : head;
    const size = tail < 0 ? Number.NaN : data.number((at < 0 ? head : tail) + at, type);
    if (!(tail + size <= limit) || size + period === 0) break;
    if (nameAt !== undefined && !range(0, 3).every((each) => isUsualInName(data.byte(head + nameAt + each)))) break;
    if (size === 0 && !coding && data.isFiller(head - Math.min(period, 4), head + type.bytes)) {
      if (head >= contentEnd) break;
      tiny += 2;
    } else if (size < 8 && !coding) tiny++;
    // What a header points to after many records is a table, whose first numbers may lead on for a step or two.
    if (sizes.length > 4 && head > data.size / 2 && isPointedTo(subject, head, gait)) break;
    heads.push(head);
    tails.push(tail);
    sizes.push(size);
    head = head === start ? second : nextHead(head, tail, size, gait);
    // Small numbers lead on through any data that is full of them.
    const isAimless = sizes.length === 12 && !coding && (type.bytes < 4 || Math.max(...sizes.slice(1)) < 512);
    if (tiny > 1 && sizes.length === tiny + 1 && !coding && likenessOf(heads) < 2) return undefined;
    if (isAimless && likenessOf(heads) < 2) return undefined;
  }
  data.effort.spent += 20 + 4 * sizes.length;
  const count = sizes.length;
  const reached = tails[count - 1] + sizes[count - 1];
  if (count < 2 || reached < contentEnd * 0.5) return undefined;
  if (!coding && type.bytes < 4 && likenessOf(heads) < 1.5) return undefined;
  // Padding that is always as long is a part of the header, which a simpler gait finds.
  const between = (row: number): number => heads[row + 1] - tails[row] - sizes[row];
  if (alignment > 1 && range(0, count - 1).every((row) => between(row) === between(0))) return undefined;

  const isPadded = (head: number, row: number): boolean =>
    tails[row] !== nameEnd(data, head, { ...(coding as NameCoding), alignment: 1 });
  if (coding && coding.alignment > 1 && new Set(heads.slice(0, 12).map(isPadded)).size < 2) return undefined;

  // Names that are all as long are a field of a fixed size, which a simpler gait finds.
  if (
    coding &&
    count > 3 &&
    tails.every((tail, row) => tail - heads[row] === tails[0] - heads[0]) &&
    coding.length &&
    data.byte(tails[0] - 2) === 0
  )
    return undefined;

  // A tag and the zeros at the top of its size pass for a terminated name and a narrow size.
  const isTagLength = (tail: number, row: number): boolean => row === 0 || tail - heads[row] <= 5;
  if (coding && type.bytes < 4 && type.big && tails.every(isTagLength)) return undefined;

  // With too long a period, a gait goes on through the ends of the names.
  const isCut = (head: number): boolean => isUsualInName(data.byte(head - 1)) && isUsualInName(data.byte(head - 2));
  const mayBeCut = coding && coding.length?.at !== -(coding.length?.type.bytes ?? 0);
  if (mayBeCut && sampleOf(heads, 20).filter(isCut).length > Math.min(count, 20) / 4) return undefined;
  if (!coding && startsInsideRecord(data, heads, gait)) return undefined;
  const rows = Rows.listed(data, period, heads, tails, coding);
  const size = column(rows, at, type);
  if (isRunOfKnownFiles(size)) return undefined;

  const sizeBits = Math.min(Math.max(8 * type.bytes - Math.log2(data.size), 0), 5);
  const distinct = new Set(sizes.slice(1).filter((size) => size >= 24)).size;
  const inside = placesInside(size, sizes);
  // Content with zeros at even distances is alike wherever it is entered.
  const chance = nameAt === undefined && inside.length >= 8 ? likeness(data, inside, type) : 0;
  const alike = coding ? nameLikeness(rows) : Math.round(Math.max(likenessOf(heads) - chance, 0));
  // Records of one size prove as much as any, if each has a tag and is too long to be the row of a table.
  const telling =
    alike === 4 && !coding && nameAt === undefined && Math.min(...sampleOf(sizes, 8)) >= 256 ? count - 1 : distinct;
  const rarity = rarityOfSizes(size, sizes, inside);
  const chainBits =
    distinct * Math.min(sizeBits, alike + (rarity >= RARE_SIZE_BITS ? rarity : Math.min(rarity, 1))) +
    // Narrow sizes prove nothing by fitting, so there the likeness of more headers has to.
    alike * Math.max(Math.min(telling, 8), sizeBits < 1 ? Math.min(distinct, 24) : 0) +
    Math.log2(count) -
    (alignment > 1 ? 3 : 0) -
    // Within coarse padding, any length of header leads on.
    (alignment > 32 ? Math.log2(period + 1) / 2 : 0) -
    (type.bytes === 3 ? 2 : 0);
  const closing = closenessBits(Math.max(data.size - reached - period - alignment, 0) + 8, data.size / count);
  const misreading = coding ? cutNameBits(rows, sampleOf(range(0, count), 12)) : 0;
  const counted = countPromise(subject, rows, 0, count, type.big);
  const promise = (chainBits + closing + counted - misreading) * (reached / data.size) ** 2;
  const numbers = { first: 0, count, offsetUnit: 1, sizeUnit: 1, alignment, chainBits, joints: count - 1, promise };
  return { kind: 'records', subject, rows, size, pads, ...numbers };
}

/** Only a bare size is known to be where its record starts. */
function isPointedTo({ pointers }: Subject, head: number, { coding, period, type }: Gait): boolean {
  return !coding && period === type.bytes && pointers.includes(head);
}

/** Whether the first records are the chunks inside one that comes just before them, and is like those that follow. */
function startsInsideRecord(data: Region, heads: number[], gait: Gait): boolean {
  const outer = heads[0] - gait.period;
  const next = heads.indexOf(nextHead(outer, outer, data.number(outer, gait.type), gait));
  const tagOf = (head: number): string => textAt(data, head - 4, 4);
  return next > 0 && isTag(tagOf(outer)) && tagOf(outer) === tagOf(heads[next]);
}

/** Places in the records' content, a whole number of words from their sizes. */
function placesInside({ rows, at }: Column, sizes: number[]): number[] {
  const sample = sampleOf(
    range(0, sizes.length).filter((row) => sizes[row] >= 64),
    12,
  );
  return sample.flatMap((row) =>
    [0.3, 0.6].map((share) => rows.position(row, at) + alignUp(rows.period + Math.floor(sizes[row] * share), 4)),
  );
}

/** In bits, how seldom the records' own content has a number that would have passed for a size as well. */
function rarityOfSizes({ rows, type }: Column, sizes: number[], inside: number[]): number {
  const largest = sizes.reduce((most, size) => Math.max(most, size), 0);
  const passing = inside.map((at) => rows.region.number(at, type)).filter((value) => value <= largest && value > 0);
  return Math.max(-Math.log2((passing.length + 0.5) / (inside.length + 1)) - 1, 0);
}

/** Up to 4: how much what lies before each record's data reads as a name of its own. */
function nameLikeness(rows: Rows): number {
  const names = sampleOf(range(0, rows.length), 10).map((row) => nameAt({ kind: 'varying', rows }, row));
  return Math.round((4 * new Set(names.filter((name) => nameBits(name) >= 2.4)).size) / names.length);
}

/** Up to 4: how many bytes beside the size are the same in all records, or letters in all. Zeros count for little. */
function likeness(data: Region, heads: number[], type: NumberType): number {
  const sample = sampleOf(heads, 10);
  const isLetter = (byte: number): boolean => byte >= 0x30 && byte <= 0x7a;
  let alike = 0;
  for (let at = -12; at < type.bytes + 8; at++) {
    if (at >= 0 && at < type.bytes) continue;
    const first = data.byte(sample[0] + at);
    if (sample.every((head) => data.byte(head + at) === first)) alike += first === 0 ? 0.2 : 1;
    else if (sample.every((head) => isLetter(data.byte(head + at)))) alike += sample.length > 3 ? 1 : 0.5;
  }
  return Math.min(alike, 4);
}

/** WAV or BMP files that lie end to end lead from one to the next as well, but they are what a table lists, or a scan finds. */
function isRunOfKnownFiles({ rows, at }: Column): boolean {
  const data = rows.region;
  const sample = sampleOf(range(1, rows.length - 1), 4).map((row) => rows.position(row, at));
  const startsFile = (place: number): boolean => OWN_SIZE_PLACES.some((back) => signatureBits(data, place - back) > 7);
  // The first entry's own size, or those of its chunks, lead to the second record as well as its header's does.
  const first = rows.position(0, at);
  if (!rows.coding && [first - 4, first - 16].some((place) => place > 8 && signatureBits(data, place) > 7)) return true;
  return sample.length > 0 && sample.filter(startsFile).length > sample.length / 2;
}
