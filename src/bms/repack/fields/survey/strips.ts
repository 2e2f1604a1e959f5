import type { EntryRecord } from '../../trace/records.js';
import { byStart, endOf, listIn, type Range, type Read, type Trace } from '../../trace/trace.js';
import { sumOf } from '../evidence.js';
import type { EntryState } from '../state.js';
import { extentOf, type PartKind } from './parts.js';
import type { SecondTable } from './second-tables.js';
import { LONGEST_FOOTER, type Section } from './sections.js';
import { bytesAt, type Slot, type Strip, slotIn } from './slots.js';
import type { SpaceUsage, Usage } from './usage.js';

/** How far from a field or from the data skipped bytes are examined. */
const REACH = 96;
const LONGEST_STRIP = 512;
const LONGEST_HEADER = 2048;
/** How much of each end of a longer section is examined. */
const EDGE_BYTES = 128;
/** A section that is mostly zeros, as the start of a disc image is, has all its other bytes examined. */
const LONGEST_SPARSE_SECTION = 2 ** 16;
const WIDEST_INNER_ZEROS = 32;

/** One record's ignored or skipped bytes, measured from a place that every record has. */
interface Sighting {
  sample: EntryState;
  /** Negative for bytes before the anchor. */
  reach: number;
  reads: Read[];
}

type Anchor = (record: EntryRecord) => Range | undefined;

const readBy =
  (wanted: number): Anchor =>
  ({ reads }) =>
    reads.find(({ statement }) => statement === wanted);

const endAnchor =
  (anchor: Anchor): Anchor =>
  (record) => {
    const range = anchor(record);
    return range && { space: range.space, keys: range.keys, start: endOf(range), length: 0 };
  };

const firstData: Anchor = ({ segments, unlistedData }) => segments[0] ?? unlistedData;
const lastData: Anchor = ({ segments, unlistedData }) => segments.at(-1) ?? unlistedData;

/** The strips that entries' records have, next to what the script reads of them or next to their data. */
export function recordStrips(usage: Usage, samples: EntryState[]): Strip[] {
  // A field that the script uses for some entries only, such as an unpacked size, is ignored for the others.
  const ignored = new Set(
    samples.flatMap(({ entry }) => entry.origin.reads.flatMap((read) => (usage.isIgnored(read) ? read.statement : []))),
  );
  const sightings = new Map<string, Sighting[]>();
  const kinds = new Map<string, Pick<Strip, 'statement' | 'side'> & { anchor: Anchor }>();
  for (const sample of samples) {
    const { reads, segments } = sample.entry.origin;
    const note = (key: string, statement: number, anchor: Anchor, reach: number, own: Read[] = []): void => {
      const side = key.startsWith('data') ? (key.endsWith('<') ? 'header' : 'trailer') : undefined;
      if (!kinds.has(key)) kinds.set(key, { statement, anchor, side });
      listIn(sightings, key).push({ sample, reach, reads: own });
    };
    const skippedAfter = (range: Range): number =>
      usage.spaces
        .get(range.space)
        ?.touched.freeAfter(endOf(range), Math.min(range.space.size, endOf(range) + REACH)) ?? 0;
    const skippedBefore = ({ space, start }: Range): number =>
      Math.min(usage.spaces.get(space)?.touched.freeBefore(start) ?? 0, REACH);
    const firsts = [...new Map(reads.toReversed().map((read) => [read.statement, read])).values()].sort(byStart);
    const isOpen = (read: Read | undefined): boolean =>
      read !== undefined && ignored.has(read.statement) && read.length <= LONGEST_STRIP;
    for (let index = 0; index < firsts.length; index++) {
      const read = firsts[index];
      const { statement } = read;
      note(`${statement}<`, statement, readBy(statement), -skippedBefore(read));
      if (!isOpen(read)) {
        note(`${statement}>`, statement, endAnchor(readBy(statement)), skippedAfter(read));
        continue;
      }
      const run = [read];
      const follows = (next: Read, last: Read): boolean =>
        next.space === last.space && next.start === endOf(last) && last.field?.layout.width !== 0;
      while (isOpen(firsts[index + 1]) && follows(firsts[index + 1], firsts[index])) run.push(firsts[++index]);
      note(
        `${statement}`,
        statement,
        readBy(statement),
        endOf(firsts[index]) + skippedAfter(firsts[index]) - read.start,
        run,
      );
    }
    if (segments.length === 0) continue;
    note('data<', segments[0].statement, firstData, -skippedBefore(segments[0]));
    note('data>', segments[0].statement, endAnchor(lastData), skippedAfter(segments[segments.length - 1]));
  }
  return [...kinds].flatMap(([key, { anchor, statement, side }]): Strip | [] => {
    const all = sightings.get(key) as Sighting[];
    const length = Math.min(...all.map(({ reach }) => Math.abs(reach)));
    if (length === 0) return [];
    const from = all[0].reach < 0 ? -length : 0;
    const place = (record?: EntryRecord): Range | undefined => {
      const range = record && anchor(record);
      return range && { space: range.space, keys: range.keys, start: range.start + from, length };
    };
    const strip = { length, place, samples: all.map(({ sample }) => sample), reads: all[0].reads, statement, side };
    // The bytes around a single record cannot be told from a file's header or footer.
    if (all.length === 1 && all[0].reads.length === 0) return [];
    return { ...strip, mayBeAnything: strip.reads.length === 0 && isUnclearedPadding(usage, all, anchor) };
  });
}

/** Whether gaps differ in length and have other bytes than filler in their middle, as no record's own fields would. */
function isUnclearedPadding(usage: Usage, sightings: Sighting[], anchor: Anchor): boolean {
  const gaps = sightings.map(({ sample, reach }): Range => {
    const { space, start, keys } = anchor(sample.entry.origin) as Range;
    const { touched } = usage.spaces.get(space) as SpaceUsage;
    const length = reach < 0 ? touched.freeBefore(start) : touched.freeAfter(start, space.size);
    return { space, keys, start: reach < 0 ? start - length : start, length };
  });
  // The first and the last gap also hold the file's own header or footer.
  const inner = gaps.sort(byStart).slice(Number(sightings[0].reach < 0), sightings[0].reach < 0 ? undefined : -1);
  const shortest = Math.min(...inner.map(({ length }) => length));
  const longer = inner.filter(({ length }) => length >= shortest + 4);
  const isCleared = (gap: Range): boolean => {
    const bytes = bytesAt({ ...gap, length: Math.min(gap.length, 4096) }) ?? new Uint8Array();
    return bytes.filter((byte, at) => byte === bytes[at - 1]).length >= Math.min(gap.length - shortest, 2048) - 1;
  };
  return longer.some((gap) => !isCleared(gap));
}

/** A strip that occurs once. */
export function loneStrip(range: Range, reads: Read[], statement: number): Strip {
  return { length: range.length, place: () => range, samples: [], reads, statement };
}

/** All of a range that occurs once, as one slot. */
export function loneSlot(trace: Trace, range: Range, statement: number, reads: Read[] = []): Slot {
  return slotIn(trace, loneStrip(range, reads, statement), 0, range.length);
}

/** The ignored reads that belong to no entry, joined where they follow each other. */
export function headerStrips(usage: Usage, { reads }: SpaceUsage): Strip[] {
  const runs: Read[][] = [];
  for (const read of reads) {
    const isRepeated = (usage.trace.columns.get(read.statement) ?? []).some(({ start }) => start !== read.start);
    const isOpen = usage.isIgnored(read) && read.length <= LONGEST_STRIP;
    if (isRepeated || !isOpen || usage.records.ownerOf(read)?.destination) continue;
    const run = runs.at(-1);
    const last = run?.at(-1);
    if (run && last && read.start === endOf(last)) run.push(read);
    else if (!last || read.start > endOf(last)) runs.push([read]);
  }
  return runs.map((run) => {
    const { space, start, keys, statement } = run[0];
    return loneStrip({ space, start, keys, length: endOf(run[run.length - 1]) - start }, run, statement);
  });
}

/** The parts of a section that may be fields of a header or footer. `table` is the one in it, if there is one. */
export function edgeStrips(section: Section, table: SecondTable | undefined): Strip[] {
  const { space, keys, area, length, start, statement } = section;
  const end = endOf(section);
  const part = (from: number, to: number, mayBeAnything: boolean): Strip[] =>
    to > from ? [{ ...loneStrip({ space, keys, start: from, length: to - from }, [], statement), mayBeAnything }] : [];
  if (table) {
    return [
      ...part(start, Math.min(table.rows.start, start + EDGE_BYTES), !table.isRegular),
      ...part(Math.max(endOf(table.rows), end - EDGE_BYTES), end, !table.isRegular),
    ];
  }
  if (area === 'data') return [];
  const longest = area === 'front' ? LONGEST_HEADER : LONGEST_FOOTER;
  if (length <= longest) return part(start, end, false);
  const islands = length <= LONGEST_SPARSE_SECTION ? islandsIn(section) : [[start, end]];
  if (sumOf(islands, ([from, to]) => to - from) <= longest)
    return islands.flatMap(([from, to]) => part(from, to, false));
  return [...part(start, start + EDGE_BYTES, start > EDGE_BYTES), ...part(end - EDGE_BYTES, end, true)];
}

/** The stretches of a section between long runs of zeros, each with a word of them on both sides. */
function islandsIn(section: Section): [from: number, to: number][] {
  const islands: [number, number][] = [];
  for (const [at, byte] of (bytesAt(section) as Uint8Array).entries()) {
    if (byte === 0) continue;
    const word = section.start + at - (at % 4);
    const last = islands.at(-1);
    const to = Math.min(word + 8, endOf(section));
    if (last && word - last[1] < WIDEST_INNER_ZEROS) last[1] = to;
    else islands.push([Math.max(word - 4, section.start), to]);
  }
  return islands;
}

/** What seems to trail each entry may rather lead the next. Then the bytes behind the last one are a footer. */
export function lastTrailerStrips(kinds: PartKind[]): Strip[] {
  return kinds.flatMap(({ parts, trail, statement }) => {
    const last = parts[parts.length - 1];
    if (trail === 0 || endOf(extentOf(last)) !== last.space.size) return [];
    const range = { space: last.space, keys: last.keys, start: endOf(last), length: last.space.size - endOf(last) };
    return { ...loneStrip(range, [], statement), mayBeAnything: true };
  });
}
