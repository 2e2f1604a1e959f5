import { endOf, type Read } from '../../trace/trace.js';
import { CERTAIN, sumOf, surprise } from '../evidence.js';
import type { NumberRule } from '../rules.js';
import type { ArchiveState } from '../state.js';
import type { SpaceUsage, Usage } from '../survey/usage.js';
import { readSlot } from './number-slots.js';

/** What one match with any boundary in the file costs, in bits. */
const BOUNDARY_COST = 3;

/**
 * Explains an ignored column that belongs to no single entry, such as a field of each folder: every value is the
 * offset of something that the script reads, or the length from the field to the end of something.
 */
export function pointerColumns(usage: Usage, isOpen: (read: Read) => boolean): NumberRule[] {
  const { trace } = usage;
  const boundaries = new Map<SpaceUsage, { starts: Set<number>; ends: Set<number> }>();
  const boundariesOf = (own: SpaceUsage): { starts: Set<number>; ends: Set<number> } => {
    const ranges = boundaries.has(own) ? [] : [...own.reads, ...own.map.segments];
    const found = boundaries.get(own) ?? {
      starts: new Set(ranges.map(({ start }) => start)),
      ends: new Set(ranges.map(endOf)),
    };
    boundaries.set(own, found);
    return found;
  };
  return [...trace.columns.values()].flatMap((column): NumberRule[] => {
    const open =
      column.length > 1 && column[0].field ? column.filter((read) => usage.isIgnored(read) && isOpen(read)) : [];
    const numberIn = ({ field }: Read): number => Number(field?.int) >>> 0;
    const evidence =
      open.length > 0
        ? sumOf(new Set(column.map(numberIn).filter(Boolean)), (value) => surprise(value) - BOUNDARY_COST)
        : 0;
    if (evidence < CERTAIN) return [];
    const rulesBy = (meaning: string, value: (read: Read, archive: ArchiveState) => number): NumberRule[] =>
      open.map((read) => {
        return {
          kind: 'number',
          slot: readSlot(trace, read),
          score: evidence,
          meaning,
          value: (archive) => (numberIn(read) ? value(read, archive) : 0),
        };
      });
    const holds = (test: (read: Read) => boolean): boolean =>
      column.every((read) => numberIn(read) === 0 || test(read));
    for (const target of usage.spaces.values()) {
      const { space } = target;
      if (holds((read) => boundariesOf(target).starts.has(numberIn(read))))
        return rulesBy('an offset', (read, archive) => archive.start(space, numberIn(read)));
      for (const back of column[0].space === space ? [0, column[0].length, column[0].length + 4] : []) {
        const from = (read: Read): number => endOf(read) - back;
        const ends = (offset: number): boolean =>
          boundariesOf(target).ends.has(offset) || boundariesOf(target).starts.has(offset);
        if (holds((read) => ends(from(read) + numberIn(read))))
          return rulesBy(
            "a group's length",
            (read, archive) =>
              archive.end(space, from(read) + numberIn(read)) - archive.byte(space, from(read) - 1) - 1,
          );
      }
    }
    return [];
  });
}
