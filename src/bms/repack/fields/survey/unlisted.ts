import { sizeOf } from '../../../language/values.js';
import { isEntry } from '../../layout/file-map.js';
import { follow, pathTo, Traced } from '../../trace/numbers.js';
import { RangeSet } from '../../trace/range-set.js';
import type { EntryRecord } from '../../trace/records.js';
import { endOf, type Range, type Read, type Segment } from '../../trace/trace.js';
import { LONGEST_ENTRY_HEADER } from './sections.js';
import type { SpaceUsage, Usage } from './usage.js';

function touchUnlisted({ records }: Usage, own: SpaceUsage): void {
  const unlisted = records.unlisted.flatMap((each) => each.unlistedData ?? []);
  own.touched = new RangeSet([...own.reads, ...own.map.segments, ...unlisted]);
}

/**
 * Gives the rows that the script passes over, such as those of a type that it ignores, the place of their data.
 * It returns the read that gives a row its offset, if there is one.
 */
export function locateUnlisted(usage: Usage): Read | undefined {
  const example = usage.records.listed.find(({ segments }) => segments[0]?.length > 0);
  const segment = example?.segments[0];
  const own = segment && usage.spaces.get(segment.space);
  if (!example || !segment || !own || usage.records.unlisted.length === 0) return undefined;
  const seek = usage.trace.seeks.findLast(
    ({ order, isRead }) => isRead && order < segment.order && order > example.turns[0].from,
  );
  const pathOf = (operand: Segment['offset']): ReturnType<typeof pathTo> =>
    operand === undefined ? undefined : pathTo(operand, ({ read }) => example.reads.includes(read));
  const size = pathOf(segment.storedSize);
  const offset = pathOf(segment.offset) ?? pathOf(seek?.target);
  if (!offset || offset.field === size?.field) return undefined;
  const valueIn = ({ reads }: EntryRecord, path: typeof size): number | undefined => {
    const field = reads.find(({ statement }) => statement === path?.field.read.statement)?.field;
    return field && path && sizeOf(follow(path.steps, field.int), usage.trace.bits);
  };
  // The example's arithmetic must fit another entry too. It does not where offsets are sums of the sizes before them.
  const other = usage.records.listed.findLast((record) => record !== example && record.segments[0]?.length > 0);
  const distance = (record: EntryRecord): number => record.segments[0].start - (valueIn(record, offset) ?? Number.NaN);
  const isSummed = offset.steps.some(({ node }) => node.isRelative);
  if (
    other
      ? !(Math.abs(distance(other) - distance(example)) <= (pathOf(segment.offset) ? 0 : LONGEST_ENTRY_HEADER))
      : isSummed
  )
    return undefined;
  const { space, touched, map } = own;
  const firstData = map.blocks.find(isEntry)?.start ?? 0;
  const starts = new Set(map.blocks.map(({ start }) => start));
  for (const record of usage.records.unlisted) {
    const start = valueIn(record, offset);
    if (!start || start > space.size) continue;
    const room = touched.freeAfter(start, space.size);
    const length = Math.min(valueIn(record, size) ?? room, room);
    // In a folder's row the same field may be an index, which leads into the table or into other data.
    if (length > 0 || (start >= firstData && (room > 0 || starts.has(start) || start === space.size)))
      record.unlistedData = { space, start, length };
  }
  touchUnlisted(usage, own);
  return offset.field.read;
}

/**
 * The same where data lies end to end, and the script adds up the sizes of the rows that it passes over too. It says
 * whether there are such rows. Their data may move, as no field holds its offset.
 */
export function locateSummed(usage: Usage): boolean {
  const { listed, unlisted } = usage.records;
  const example = listed.find(({ segments }) => segments.length === 1)?.segments[0];
  const own = example && usage.spaces.get(example.space);
  const sizeRead = example?.storedSize instanceof Traced ? example.storedSize.mainField?.read : undefined;
  if (!own || !sizeRead || unlisted.length === 0) return false;
  const found = new Map<EntryRecord, Range>();
  let end: number | undefined;
  for (const row of [...listed, ...unlisted].sort((a, b) => a.turns[0]?.from - b.turns[0]?.from)) {
    const [segment] = row.segments;
    if (row.destination && (!segment || (end !== undefined && segment.start !== end))) return false;
    if (row.destination) end = endOf(segment);
    else if (end !== undefined) {
      const read = row.reads.find(({ statement }) => statement === sizeRead.statement);
      const length = Number(read?.field?.int ?? 0);
      if (length < 0 || own.touched.freeAfter(end, own.space.size) < length) return false;
      if (length > 0) found.set(row, { space: own.space, start: end, length });
      end += length;
    }
  }
  for (const [row, range] of found) row.unlistedData = range;
  touchUnlisted(usage, own);
  return found.size > 0;
}
