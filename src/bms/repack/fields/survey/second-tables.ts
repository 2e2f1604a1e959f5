import { alignUp, viewOf } from '../../../../io/index.js';
import type { EntryRecord } from '../../trace/records.js';
import { endOf, listIn, type Range } from '../../trace/trace.js';
import { sumOf, surprise } from '../evidence.js';
import type { ArchiveState, EntryState } from '../state.js';
import { type Section, withoutPadding } from './sections.js';
import { bytesAt, type Strip } from './slots.js';

const LARGEST_TABLE = 2 ** 26;
const LONGEST_ROW = 256;
/** A table may have a signature or a count before it, or a footer after it. */
const MARGIN_LENGTHS = [0, 4, 8, 2, 12, 16, 20];
const LONGEST_MARGIN = 64;
const LEAST_EVIDENCE = 12;
/** How far-fetched it is that a section is such a table, in bits. */
const TABLE_COST = 6;

/** A section that may be a table with a row for each entry, which the script does not read. */
export interface SecondTable extends Strip {
  section: Section;
  /** From its first row to its last. */
  rows: Range;
  /** Whether all rows have one length and follow each other, so that `place` gives a whole row. */
  isRegular: boolean;
}

/** Whether rows are all of a section, but for one number or tag, or padding. */
export const isBareList = (section: Section, rows: Range): boolean =>
  section.length - rows.length <= 8 || (rows.start === section.start && endOf(withoutPadding(section)) <= endOf(rows));

function tableOf(
  section: Section,
  starts: Map<EntryRecord, number>,
  length: number,
  isRegular: boolean,
  samples: EntryState[],
): SecondTable {
  const { space, keys, statement } = section;
  const place = (record?: EntryRecord): Range | undefined => {
    const start = record && starts.get(record);
    return start === undefined ? undefined : { space, keys, start, length };
  };
  const sorted = [...starts.values()].sort((a, b) => a - b);
  const rows = { space, keys, start: sorted[0], length: sorted[sorted.length - 1] + length - sorted[0] };
  return {
    section,
    rows,
    isRegular,
    cost: TABLE_COST,
    length,
    place,
    samples: samples.filter(({ entry }) => starts.has(entry.origin)),
    reads: [],
    statement,
  };
}

/** Rows in any order, found by a number that tells the entries apart. */
function byKey(section: Section, archive: ArchiveState, samples: EntryState[], unit: number): SecondTable | undefined {
  const view = viewOf(bytesAt(section) as Uint8Array);
  const dataStart = archive.entries.reduce(
    (first, { offset, size }) => (size > 0 ? Math.min(first, offset) : first),
    2 ** 53,
  );
  const keys: ((entry: EntryState) => number)[] = [
    ({ offset }) => offset,
    ({ size }) => size,
    ({ storedSize }) => storedSize,
    ({ offset }) => offset - dataStart,
    ({ offset }) => offset / unit,
  ];
  for (const key of keys) {
    const wanted = new Map<number, EntryRecord[]>();
    for (const entry of archive.entries) if (key(entry) > 0) listIn(wanted, key(entry)).push(entry.entry.origin);
    for (const little of [true, false]) {
      const found = new Map<number, number[]>();
      for (let at = 0; at + 4 <= view.byteLength; at++) {
        const value = view.getUint32(at, little);
        if (wanted.has(value)) listIn(found, value).push(section.start + at);
      }
      const isMost = found.size > 1 && found.size * 2 > wanted.size;
      if (!isMost || sumOf(found.keys(), surprise) < LEAST_EVIDENCE) continue;
      const table = rowsAround(section, wanted, found, archive.entries.length, samples);
      if (table.samples.length > 1) return table;
    }
  }
  return undefined;
}

/** The lengths that a header before `count` rows may have. The one that leaves each column's bytes most alike is first. */
function headerLengths(section: Section, stride: number, count: number): number[] {
  const spare = section.length - stride * count;
  if (spare <= 0 || spare > LONGEST_MARGIN || stride > LONGEST_ROW) return [0];
  const bytes = bytesAt(section) as Uint8Array;
  const rows = [...new Set([0, 1, 2, count - 3, count - 2, count - 1])].filter((row) => row >= 0 && row < count);
  const variety = (header: number): number =>
    sumOf(Array(stride).keys(), (at) => new Set(rows.map((row) => bytes[header + row * stride + at])).size);
  return [spare, ...MARGIN_LENGTHS.filter((length) => length < spare)].sort((a, b) => variety(a) - variety(b));
}

function rowsAround(
  section: Section,
  wanted: Map<number, EntryRecord[]>,
  found: Map<number, number[]>,
  count: number,
  samples: EntryState[],
): SecondTable {
  const firsts = [...found.values()].map(([position]) => position).sort((a, b) => a - b);
  const steps = firsts.slice(1).map((position, index) => position - firsts[index]);
  const stride = steps.toSorted((a, b) => a - b)[(steps.length - 1) >> 1];
  const phase = firsts[steps.indexOf(stride)] % stride;
  const inStep = (position: number): boolean => position % stride === phase;
  const isRegular = stride <= LONGEST_ROW && [...found.values()].every((positions) => positions.some(inStep));
  const first = firsts.find(inStep) as number;
  const [header] = headerLengths(section, stride, count);
  const reach = Math.min(...steps, 64);
  const before = isRegular
    ? (((first - section.start - header) % stride) + stride) % stride
    : Math.min(reach >> 1, firsts[0] - section.start);
  const length = isRegular ? stride : Math.min(reach, endOf(section) - firsts[firsts.length - 1] + before);
  const starts = new Map<EntryRecord, number>();
  for (const [value, positions] of found) {
    const own = isRegular ? positions.filter(inStep) : positions;
    for (const [index, record] of (wanted.get(value) as EntryRecord[]).entries())
      if (own[index] - before + length <= endOf(section)) starts.set(record, own[index] - before);
  }
  return tableOf(section, starts, length, isRegular, samples);
}

/** The rows around one place for each entry. As their order may follow from a hash, no row can be added. */
export function tableAround(
  section: Section,
  places: Map<EntryRecord, number>,
  { entries }: ArchiveState,
  samples: EntryState[],
): SecondTable {
  const wanted = new Map([...places].map(([record, place]) => [place, [record]]));
  const found = new Map([...places.values()].map((place) => [place, [place]]));
  return { ...rowsAround(section, wanted, found, entries.length, samples), isRegular: false };
}

/** The ways in which a section may hold a row for each entry. Only a rule that fits its rows shows that it does. */
export function secondTables(
  section: Section,
  archive: ArchiveState,
  samples: EntryState[],
  unit: number,
): SecondTable[] {
  const count = archive.entries.length;
  if (count < 2 || section.length < count || section.length > LARGEST_TABLE || section.isUnlistedEntry) return [];
  const inOrder = new Map<string, SecondTable>();
  const add = (header: number, length: number): void => {
    if (inOrder.has(`${header} ${length}`)) return;
    const starts = archive.entries.map(
      ({ entry }, index) => [entry.origin, section.start + header + index * length] as const,
    );
    inOrder.set(`${header} ${length}`, tableOf(section, new Map(starts), length, true, samples));
  };
  for (const rest of MARGIN_LENGTHS) {
    const fits = (length: number): boolean => Number.isInteger(length) && length >= 1 && length <= LONGEST_ROW;
    const stride = (section.length - rest) / count;
    const ways = fits(stride) ? headerLengths(section, stride, count).map((header) => [header, stride]) : [];
    // A table of offsets may have one more row, for the end of the last entry.
    const shorter = (section.length - rest) / (count + 1);
    for (const [header, length] of fits(shorter) ? [...ways, [rest, shorter]] : ways) add(header, length);
  }
  // Padding up to the data may follow the rows.
  const own = withoutPadding(section);
  const least = Math.ceil((endOf(own) - section.start) / count);
  for (const length of endOf(own) < endOf(section) && least <= LONGEST_ROW
    ? new Set([least, alignUp(least, 2), alignUp(least, 4)])
    : [])
    if (length * count <= section.length) add(0, length);
  const keyed = byKey(section, archive, samples, unit);
  return [...inOrder.values(), ...(keyed ? [keyed] : [])];
}
