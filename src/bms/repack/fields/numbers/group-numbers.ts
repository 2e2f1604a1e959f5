import type { EntryRecord } from '../../trace/records.js';
import { endOf, listIn, type Range, type Read, type Turn } from '../../trace/trace.js';
import { CERTAIN, sumOf, surprise } from '../evidence.js';
import type { NumberRule } from '../rules.js';
import type { ArchiveState, EntryState } from '../state.js';
import type { NumberSlot } from '../survey/slots.js';
import { loneStrip } from '../survey/strips.js';
import { paddedEnd, type Usage } from '../survey/usage.js';
import { readSlot, wordIn } from './number-slots.js';

/** A field that each folder or other group of entries has, and that the script ignores or skips. */
export interface GroupColumn {
  slots: NumberSlot[];
  /** The turn in which the script read, or skipped, each of them. */
  turns: (Turn | undefined)[];
  /** Whether those turns also log entries, which are then the group's members. */
  hasMembers: boolean;
  groups: EntryRecord[][];
}

const LONGEST_SKIP = 32;
/** What it costs to pick one of the measures below, in bits. */
const MEASURE_COST = 4;

const most = (members: EntryState[], measure: (entry: EntryState) => number): number =>
  members.reduce((largest, member) => Math.max(largest, measure(member)), 0);
const firstOffset = (members: EntryState[]): number =>
  members.reduce((first, { offset }) => Math.min(first, offset), members[0]?.offset ?? 0);

const MEASURES: [meaning: string, of: (members: EntryState[]) => number][] = [
  ["the sum of a folder's sizes", (members) => sumOf(members, ({ size }) => size)],
  ["the sum of a folder's stored sizes", (members) => sumOf(members, ({ storedSize }) => storedSize)],
  ["the length of a folder's data", (members) => most(members, ({ end }) => end) - firstOffset(members)],
  ["the offset of a folder's data", firstOffset],
  ["the end of a folder's data", (members) => most(members, ({ end }) => end)],
  ["a folder's largest size", (members) => most(members, ({ size }) => size)],
  ["the number of a folder's entries", (members) => members.length],
];

/** The turns of outer loops, each with the records that are logged during it. */
function membersByTurn({ records }: Usage): Map<Turn | undefined, EntryRecord[]> {
  const members = new Map<Turn | undefined, EntryRecord[]>();
  for (const record of records.listed)
    for (let turn = record.turns[0]?.run.turn; turn; turn = turn.run.turn) listIn(members, turn).push(record);
  return members;
}

export function groupColumns(usage: Usage): GroupColumn[] {
  const { trace, records, spaces } = usage;
  const members = membersByTurn(usage);
  return [...trace.columns.values()].flatMap((column): GroupColumn[] => {
    const isOfGroups = (read: Read): boolean => spaces.has(read.space) && !records.ownerOf(read)?.destination;
    if (column.length < 2 || !column.every(isOfGroups)) return [];
    const turns = column.map(({ turn }) => turn);
    const hasMembers = turns.some((turn) => members.has(turn));
    const groups = turns.map((turn) => members.get(turn) ?? []);
    const columns: NumberSlot[][] = [];
    if (column.every((read) => usage.isIgnored(read))) {
      const slotOf = (read: Read): NumberSlot => readSlot(trace, read);
      columns.push(column.map((read) => (read.field ? slotOf(read) : { ...slotOf(read), place: () => read })));
    }
    const skipped = column.reduce(
      (least, read) => Math.min(least, spaces.get(read.space)?.touched.freeAfter(endOf(read), read.space.size) ?? 0),
      hasMembers ? LONGEST_SKIP : 0,
    );
    const wordAfter = ({ space, keys, statement, field, ...read }: Read, at: number): NumberSlot => {
      const range: Range = { space, keys, start: endOf(read) + at, length: 4 };
      return wordIn(trace, loneStrip(range, [], statement), field?.little ?? true);
    };
    for (let at = 0; at + 4 <= skipped; at += 4) columns.push(column.map((read) => wordAfter(read, at)));
    return columns.map((slots) => ({ slots, turns, hasMembers, groups }));
  });
}

/** Explains the numbers of each folder: its size, its place, or how many entries it has. */
export function groupRules(usage: Usage, archive: ArchiveState): NumberRule[] {
  const byRecord = (all: EntryState[]): Map<EntryRecord, EntryState[]> => {
    const states = new Map<EntryRecord, EntryState[]>();
    // A new entry is in the folder of the record that it is a copy of.
    for (const state of all) listIn(states, state.entry.origin).push(state);
    return states;
  };
  const statesOf = (state: ArchiveState, group: EntryRecord[]): EntryState[] =>
    group.flatMap((record) => state.total(byRecord).get(record) ?? []);
  const explain = (slots: NumberSlot[], groups: EntryRecord[][]): NumberRule[] => {
    const values = slots.map(({ values: [value] }) => value);
    const score = sumOf(new Set(values), surprise) - MEASURE_COST + (slots[0].hint === 'count' ? CERTAIN : 0);
    const fits = (of: (members: EntryState[]) => number): boolean =>
      groups.some(({ length }) => length > 0) &&
      groups.every((group, at) => group.length === 0 || of(statesOf(archive, group)) === values[at]);
    const fitting = MEASURES.filter(([, of]) => fits(of));
    return slots.flatMap((slot, at): NumberRule | [] => {
      const [best, ...rivals] = fitting.map(
        ([meaning, of]): NumberRule => ({
          kind: 'number',
          slot,
          score,
          meaning,
          value: (state) => of(statesOf(state, groups[at])),
        }),
      );
      return best && groups[at].length > 0 ? { ...best, rivals } : [];
    });
  };
  return groupColumns(usage).flatMap(({ slots, turns, hasMembers, groups: logged }) => {
    const groups = hasMembers ? logged : runsThatAddUp(slots, archive);
    const explained = explain(slots, groups);
    if (explained.length > 0) return explained;
    const starts = [
      slots.map((slot) => slot.place()),
      ...readsInEach(usage, turns),
      groups.map((group) => group[0]?.segments[0]),
    ];
    // Lengths that fit with the last padding and without it are taken to include it.
    const lengths = [true, false].flatMap((isPadded) =>
      starts.map((places) => lengthsToGroupEnd(usage, slots, groups, places, isPadded)),
    );
    return lengths.sort((a, b) => (b[0]?.score ?? 0) - (a[0]?.score ?? 0))[0];
  });
}

/** In a table of folders apart from the entries: the runs of entries whose sizes add up to each value in turn. */
function runsThatAddUp(slots: NumberSlot[], { entries }: ArchiveState): EntryRecord[][] {
  let next = 0;
  const groups = slots.map(({ values: [value] }) => {
    const group: EntryRecord[] = [];
    for (let sum = 0; sum < value && next < entries.length; sum += entries[next++].storedSize)
      group.push(entries[next].entry.origin);
    return group;
  });
  return next === entries.length ? groups : slots.map(() => []);
}

/** The columns that have one read in each of these turns. */
function readsInEach({ trace }: Usage, turns: (Turn | undefined)[]): Read[][] {
  return [...trace.columns.values()].filter(
    (column) => column.length === turns.length && column.every(({ turn }, at) => turn === turns[at]),
  );
}

/** A group whose data follows `places` may hold the length from there, give or take a header. */
function lengthsToGroupEnd(
  { spaces }: Usage,
  slots: NumberSlot[],
  groups: EntryRecord[][],
  places: (Range | undefined)[],
  isPadded: boolean,
): NumberRule[] {
  const lengths = groups.map((group, at) => {
    const [from, last] = [places[at], group.at(-1)?.segments.at(-1)];
    const own = from && last?.space === from.space ? spaces.get(from.space) : undefined;
    if (!from || !last || !own) return undefined;
    const padded = (end: number): number => (isPadded ? paddedEnd(own, end) : end);
    return {
      excess: slots[at].values[0] - (padded(endOf(last)) - from.start),
      in: (state: ArchiveState): number =>
        padded(state.end(from.space, endOf(last))) - state.byte(from.space, from.start),
    };
  });
  const [header = Number.NaN, ...others] = new Set(lengths.map((length) => length?.excess));
  if (others.length > 0 || !(Math.abs(header) <= LONGEST_SKIP)) return [];
  const score = sumOf(new Set(slots.map(({ values }) => values[0])), surprise) - MEASURE_COST - surprise(header);
  return slots.map((slot, at) => {
    const value = (state: ArchiveState): number => (lengths[at]?.in(state) ?? Number.NaN) + header;
    return { kind: 'number', slot, score, meaning: "a folder's length", value };
  });
}
