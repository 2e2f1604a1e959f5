import { alignUp, viewOf } from '../../../../io/index.js';
import { Traced } from '../../trace/numbers.js';
import type { EntryRecord } from '../../trace/records.js';
import { byStart, type Event, endOf, type Range, type Read, type Segment, type Turn } from '../../trace/trace.js';
import type { Rule } from '../rules.js';
import { bytesAt } from './slots.js';
import { paddedEnd, type SpaceUsage, type Usage } from './usage.js';

/** What the parts of one kind, such as all rows or all entries' data, have in common. */
export interface PartKind {
  /** How many skipped bytes before and after the known ones belong to each part. */
  lead: number;
  trail: number;
  /** The line that reads or logs it. */
  statement: number;
  /** Whether the gaps between the parts hold more than their lead, their trail and filler. */
  hasMore: boolean;
  parts: Part[];
}

/** One unbroken stretch of an entry's record: its row, its name in a pool, or its data with any header. */
export interface Part extends Range {
  record: EntryRecord;
  kind: PartKind;
  hasData: boolean;
}

/** A part with the skipped bytes that belong to it. */
export function extentOf({ space, keys, start, length, kind: { lead, trail } }: Part): Range {
  const from = Math.max(start - lead, 0);
  return { space, keys, start: from, length: Math.min(start + length + trail, space.size) - from };
}

/** The tables and data areas whose parts have skipped bytes, with those of the first and the last. */
export function wholeExtents(kinds: PartKind[]): Range[] {
  return kinds.flatMap(({ parts, lead, trail }) => {
    const [first, last] = [parts[0], parts[parts.length - 1]].map(extentOf);
    return lead + trail > 0 ? { ...first, length: endOf(last) - first.start } : [];
  });
}

/** Whether bytes follow a table and are as long as some more of its rows. */
export function areMoreRows({ space, start, length }: Range, kinds: PartKind[]): boolean {
  return kinds.some(({ parts }) => {
    const last = extentOf(parts[parts.length - 1]);
    return !parts[0].hasData && last.space === space && endOf(last) === start && length % last.length === 0;
  });
}

interface Item {
  range: Range & Partial<Event>;
  record?: EntryRecord;
  /** A statement's index, or a negative number for data or for a field that only a rule shows. */
  kind: number;
}

const DATA = -1;
const WIDEST_INNER_GAP = 512;
const MOST_SAMPLES = 16;

/** Whether bytes are all the same, as padding is. A few such bytes may be a field, unless they are a usual filler or the archive's `own`. */
export function isFiller(bytes: Uint8Array = new Uint8Array(), own = 0): boolean {
  return (
    bytes.every((byte) => byte === bytes[0]) && (bytes.length > 3 || !bytes[0] || bytes[0] === own || bytes[0] >= 0xcc)
  );
}

function itemsIn(usage: Usage, { space, reads, map, touched }: SpaceUsage, rules: readonly Rule[]): Item[] {
  const { records } = usage;
  const items: Item[] = [];
  const ownerOf = (read: Read): EntryRecord | undefined => {
    const owner = records.ownerOf(read);
    return owner?.destination || owner?.unlistedData ? owner : undefined;
  };
  // A script may look ahead at the next row. The record whose own line reads the bytes first in the text owns them.
  for (let index = 0, next = 0; index < reads.length; index = next) {
    while (reads[next]?.start === reads[index].start) next++;
    const same = reads.slice(index, next).sort((a, b) => a.statement - b.statement);
    const isShared = same.length > 2 && same[0].statement === same[2].statement;
    const range = (!isShared && same.find(ownerOf)) || same[0];
    const record = isShared ? undefined : ownerOf(range);
    // A look at the first record before the loop, to tell the version, does not divide that record.
    const previous = items.at(-1);
    if (record || !previous?.record || range.start >= endOf(previous.range))
      items.push({ range, record, kind: range.statement });
  }
  const owned = new Set<Segment>();
  for (const record of [...records.listed, ...records.unlisted]) {
    for (const range of record.unlistedData ? [record.unlistedData] : record.segments) {
      owned.add(range as Segment);
      if (range.space === space && !map.unplaced.has(range as Segment)) items.push({ range, record, kind: DATA });
    }
    for (const [index, { slot }] of record.destination || record.unlistedData ? rules.entries() : []) {
      const range = slot.strip.samples.length > 0 ? slot.place(record) : undefined;
      if (range?.space === space && !touched.overlaps(range.start, range.length))
        items.push({ range, record, kind: DATA - 1 - index });
    }
  }
  for (const range of map.segments) if (!owned.has(range)) items.push({ range, kind: DATA });
  return items.sort((a, b) => byStart(a.range, b.range) || Math.sign(a.range.length) - Math.sign(b.range.length));
}

/** Whether the script gets from one item to the next by an offset, so that they may be neighbours only by chance. */
function isJump(before: Item, after: Item, pointedTo: ReadonlySet<number>): boolean {
  if (before.kind < DATA || after.kind < DATA || (before.kind === DATA && after.kind === DATA)) return false;
  const mainTurn = ({ range }: Item): Turn | undefined =>
    before.record?.turns.find(({ from, to }) => from <= (range.order ?? 0) && (range.order ?? 0) <= to);
  if (mainTurn(before) !== mainTurn(after)) return true;
  if (after.kind !== DATA)
    return (after.range.order ?? 0) < (before.range.order ?? 0) || pointedTo.has(after.range.start);
  const { offset } = after.range as Segment;
  return !(offset instanceof Traced && offset.isRelative);
}

/** The parts of all records in one file, by kind. `rules` show where records have fields that the script skips. */
export function partsIn(usage: Usage, own: SpaceUsage, rules: readonly Rule[]): PartKind[] {
  const { space } = own;
  const items = itemsIn(usage, own, rules);
  const pointedTo = new Set<number>();
  for (const { space: where, target, position } of usage.trace.seeks) {
    const field = where === space && target instanceof Traced && !target.isRelative ? target.mainField : undefined;
    if (field && usage.records.ownerOf(field.read)) pointedTo.add(position);
  }
  const pairOf = (index: number): string | undefined => {
    const [before, after] = [items[index - 1], items[index]];
    const isNear =
      before?.record &&
      before.record === after.record &&
      after.range.start - endOf(before.range) <= WIDEST_INNER_GAP + own.unit;
    return isNear ? `${before.kind} ${after.kind}` : undefined;
  };
  const seenIn = new Map<string, EntryRecord | 'several'>();
  for (const [index, { record }] of items.entries()) {
    const pair = pairOf(index);
    if (pair && record) seenIn.set(pair, (seenIn.get(pair) ?? record) === record ? record : 'several');
  }
  const stretches: { first: Item; end: number; hasData: boolean; before: number }[] = [];
  let end = 0;
  for (const [index, item] of items.entries()) {
    const pair = pairOf(index);
    const joins = pair && (seenIn.get(pair) === 'several' || !isJump(items[index - 1], item, pointedTo));
    if (!joins) stretches.push({ first: item, end: 0, hasData: false, before: Math.max(item.range.start - end, 0) });
    const stretch = stretches[stretches.length - 1];
    stretch.end = Math.max(stretch.end, endOf(item.range));
    stretch.hasData ||= item.kind === DATA;
    end = Math.max(end, stretch.end);
  }
  const byKind = new Map<string, PartKind>();
  const rooms = new Map<PartKind, { before: number[]; after: number[] }>();
  for (const [index, { first, end, hasData, before }] of stretches.entries()) {
    const { range, record } = first;
    if (!record) continue;
    const key = `${first.kind} ${hasData}`;
    const statement = range.statement ?? record.segments[0]?.statement ?? 0;
    const kind = byKind.get(key) ?? { lead: 0, trail: 0, statement, hasMore: false, parts: [] };
    const room = rooms.get(kind) ?? { before: [], after: [] };
    byKind.set(key, kind);
    rooms.set(kind, room);
    kind.parts.push({ space, keys: range.keys, start: range.start, length: end - range.start, record, kind, hasData });
    room.before.push(before);
    room.after.push(Math.max((stretches[index + 1]?.first.range.start ?? space.size) - end, 0));
  }
  const firstData = stretches.find(({ hasData }) => hasData);
  const unread = [
    { space, start: (firstData?.first.range.start ?? 0) - (firstData?.before ?? 0), length: firstData?.before ?? 0 },
    { space, start: end, length: space.size - end },
  ];
  for (const [kind, { before, after }] of rooms) {
    if (kind.parts[0].hasData && areGapsPointedAt(usage, own, kind.parts, after, unread)) continue;
    if (kind.parts.length > 1) shareOutGaps(kind, before, after, own);
    else kind.trail = skippedByScript(usage, kind.parts[0], after[0]);
  }
  return [...byKind.values()];
}

/** Decides how much of the gap between two parts trails the first, and how much leads the second. */
function shareOutGaps(kind: PartKind, before: number[], after: number[], { unit, touched, map }: SpaceUsage): void {
  const { parts } = kind;
  const filler = map.filler(unit);
  const least = (values: number[]): number =>
    values.reduce((low, value) => Math.min(low, value), Number.POSITIVE_INFINITY);
  const inner = parts.flatMap((part, at) => (parts[at + 1]?.start === endOf(part) + after[at] ? at : []));
  if (inner.length === 0) return;
  const between = Math.min(least(inner.map((at) => after[at])), WIDEST_INNER_GAP * 2);
  const step = Math.ceil(parts.length / MOST_SAMPLES);
  const samples = parts.filter((_, at) => at % step === 0 || at === parts.length - 1);
  const [room, roomAfter] = [Math.min(least(before), between), Math.min(least(after), between)];
  const leading = samples.map(
    (part) => bytesAt({ ...part, start: part.start - room, length: room })?.reverse() ?? new Uint8Array(room),
  );
  const trailing = samples.map(
    (part) => bytesAt({ ...part, start: endOf(part), length: roomAfter }) ?? new Uint8Array(roomAfter),
  );
  const isAligned = unit > 1 && parts[0].hasData;
  /** How far the rows are other than filler: the same in all samples if `mustAgree`, and otherwise in any. */
  const reach = (rows: Uint8Array[], mustAgree: boolean): number => {
    const isOwn = (byte: number, at: number): boolean =>
      mustAgree ? byte !== 0 && rows.every((row) => row[at] === byte) : rows.some((row) => row[at] !== 0);
    if (!mustAgree && rows.filter((row) => row.subarray(0, 16).some(Boolean)).length * 2 <= rows.length) return 0;
    const length = rows.every((row) => isFiller(row.subarray(0, 4), filler)) ? 0 : rows[0].findLastIndex(isOwn) + 1;
    return isAligned && length > 0 && !rows[0].subarray(0, 16).some(isOwn) ? 0 : length;
  };
  const hasJunk = (at: number, lead: number, trail: number): boolean => {
    const length = Math.min(after[at] - lead - trail, WIDEST_INNER_GAP);
    return length > 0 && !isFiller(bytesAt({ ...parts[at], start: endOf(parts[at]) + trail, length }), filler);
  };
  kind.lead = reach(leading, true);
  if (isAligned) {
    kind.trail = Math.min(reach(trailing, true), between - kind.lead);
    // The upper half of a 64-bit number looks like padding.
    const endsInField = parts[0].record.segments.every((segment) => endOf(segment) < endOf(parts[0]));
    const hasZerosAfter = trailing.every((row) => !row.subarray(0, 4).some(Boolean));
    if (endsInField && hasZerosAfter && Math.min(between - kind.lead, roomAfter) >= 4) kind.trail ||= 4;
    const startsInSkippedField = !touched.overlaps(parts[0].start, 1) && parts[0].length > 0;
    const hasZerosBefore = room >= 4 && leading.every((row) => !row.subarray(0, 4).some(Boolean));
    if (startsInSkippedField && hasZerosBefore && between - kind.trail >= 4) kind.lead ||= 4;
    for (const side of ['lead', 'trail'] as const) {
      const longer = {
        ...kind,
        [side]: Math.min(
          reach(side === 'lead' ? leading : trailing, false),
          between - (side === 'lead' ? kind.trail : kind.lead),
        ),
      };
      if (
        longer[side] > kind[side] &&
        !inner.slice(0, MOST_SAMPLES).some((at) => hasJunk(at, longer.lead, longer.trail))
      )
        kind[side] = longer[side];
    }
    // A small number's zero bytes look like padding too.
    if (kind.trail > 0)
      kind.trail = Math.max(Math.min(alignUp(kind.trail, 4), between - kind.lead, roomAfter), kind.trail);
    if (kind.lead > 0) kind.lead = Math.max(Math.min(alignUp(kind.lead, 4), between - kind.trail, room), kind.lead);
  } else {
    kind.trail = Math.min(between - kind.lead, roomAfter);
    kind.lead = Math.min(between - kind.trail, room);
  }
  const checked = inner.filter((_, at) => at % step === 0);
  kind.hasMore = checked.filter((at) => hasJunk(at, kind.lead, kind.trail)).length > Math.max(checked.length * 0.6, 1);
}

/** With one record there is no gap to go by. Then its end is where the script goes for the next one. */
function skippedByScript(usage: Usage, part: Part, room: number): number {
  const ends = part.record.turns.map(({ from, to }) => {
    const seek = usage.trace.seeks[usage.firstSeekAfter(to) - 1];
    return seek?.order >= from && seek.space === part.space ? seek.position - endOf(part) : 0;
  });
  return ends.find((length) => length > 0 && length <= Math.min(room, WIDEST_INNER_GAP) && !part.hasData) ?? 0;
}

/** Whether the gaps between entries are other entries, as rows that the script skips or passes over say. */
function areGapsPointedAt(usage: Usage, own: SpaceUsage, parts: Part[], after: number[], unread: Range[]): boolean {
  const starts = parts.flatMap((part, at) => {
    const start = paddedEnd(own, endOf(part));
    return start < endOf(part) + after[at] ? start : [];
  });
  if (starts.length < 2) return false;
  const words = new Set(usage.records.unlisted.flatMap(({ reads }) => reads.map(({ field }) => Number(field?.int))));
  for (const range of unread) {
    const view = viewOf(
      bytesAt({ ...range, length: Math.min(Math.max(range.length, 0), 2 ** 16) }) ?? new Uint8Array(),
    );
    for (let at = 0; at + 4 <= view.byteLength; at++) words.add(view.getUint32(at, true)).add(view.getUint32(at));
  }
  return starts.filter((start) => words.has(start)).length * 2 > starts.length;
}
