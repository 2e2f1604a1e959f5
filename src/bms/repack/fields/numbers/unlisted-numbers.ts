import { Field, Traced } from '../../trace/numbers.js';
import { endOf, type Read } from '../../trace/trace.js';
import { CERTAIN, POSSIBLE } from '../evidence.js';
import type { NumberRule } from '../rules.js';
import type { ArchiveState } from '../state.js';
import { paddedEnd, type Usage } from '../survey/usage.js';
import { readSlot } from './number-slots.js';

// The sizes in rows that the script passes over, where those rows hold entries.

/** A row that the script passes over may be a folder, whose offset and size span the data of the entries in it. */
export function spanningRows(usage: Usage): NumberRule[] {
  const { trace, records } = usage;
  const example = records.listed.find(({ segments }) => segments.length === 1)?.segments[0];
  const [offsetLine, sizeLine] = [example?.offset, example?.storedSize].map((operand) =>
    operand instanceof Field ? operand.read.statement : -1,
  );
  if (!example || records.unlisted.length === 0) return [];
  const { space } = example;
  const data = usage.maps.get(space)?.segments ?? [];
  const [starts, ends] = [new Set(data.map(({ start }) => start)), new Set(data.map(endOf))];
  return records.unlisted.flatMap(({ reads }): NumberRule | [] => {
    const [offset, size] = [offsetLine, sizeLine].map((line) => reads.find(({ statement }) => statement === line));
    const [start, length] = [Number(offset?.field?.int), Number(size?.field?.int)];
    if (!size || !(length > 0) || !starts.has(start) || !ends.has(start + length)) return [];
    const slot = readSlot(trace, size);
    const value = (state: ArchiveState): number => state.end(space, start + length) - state.start(space, start);
    return { kind: 'number', slot, score: CERTAIN, meaning: "the length of a folder's data", value };
  });
}

/** In a tree of chunks, a script may step into a list and ignore its size, which spans the chunks in it. */
export function containerRows(usage: Usage): NumberRule[] {
  const { trace, records, spaces } = usage;
  const example = records.listed.find(({ segments }) => segments.length === 1)?.segments[0];
  const own = example && spaces.get(example.space);
  const model = example?.storedSize instanceof Traced ? example.storedSize.mainField : undefined;
  if (
    !own ||
    !model ||
    model.read.space !== own.space ||
    !(example.offset instanceof Traced && example.offset.isRelative)
  )
    return [];
  const { space, map, reads } = own;
  // A list's size counts from the same place as an entry's does.
  const lead = endOf(example) - Number(model.int) - model.read.start;
  const endOfList = ({ start, field }: Read): number => start + lead + Number(field?.int);
  const sizes = records.unlisted
    .flatMap((record) => record.reads)
    .filter((read) => read.statement === model.read.statement && usage.isIgnored(read) && read.field?.int !== 0);
  if (sizes.length === 0) return [];
  const boundaries = new Set([...reads.map(({ start }) => start), ...map.segments.map(endOf), space.size]);
  const isPadded = sizes.every((size) => paddedEnd(own, endOfList(size)) === endOfList(size));
  return sizes.flatMap((size): NumberRule | [] => {
    const end = endOfList(size);
    if (end > space.size || end <= endOf(size)) return [];
    const value = (state: ArchiveState): number => {
      const now = state.end(space, end);
      return (isPadded ? paddedEnd(own, now) : now) - lead - state.byte(space, size.start);
    };
    const score = boundaries.has(end) ? CERTAIN : POSSIBLE;
    return { kind: 'number', slot: readSlot(trace, size), score, meaning: "a list's length", value };
  });
}
