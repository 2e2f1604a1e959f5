import { Derived, type Operand, Traced } from '../trace/numbers.js';
import { type AddressSpace, listIn, type Trace } from '../trace/trace.js';
import { type FileMap, isEntry } from './file-map.js';

/** How one space's blocks are aligned. */
export interface Alignment {
  unit: number;
  base: number;
  /** The kinds of block that it applies to. */
  kinds: Set<number>;
}

/** One way to make room for edits. */
export interface Arrangement {
  /**
   * `shift` moves all that follows an edit. The other two leave the data where it is, and put an entry that has
   * outgrown its place behind the last entry (moving only tables and footers) or at the very end of the file.
   */
  method: 'shift' | 'append-to-data' | 'append-to-file';
  /** No alignment coarser than this is kept. */
  coarsest: number;
  /** Whether bytes in the padding that are not filler stay. They may be the next entry's header. */
  keepsGaps: boolean;
  /** Whether a block that is aligned more coarsely than the rest stays so. */
  keepsOwnUnits?: boolean;
}

const POWERS_OF_TWO = Array.from({ length: 16 }, (_, index) => 2 ** (index + 1));
const LIKELY_UNITS = 4096;
/** Offsets are taken for aligned by design where chance would do it this rarely, as a power of two. */
const CONVINCING_BITS = 12;

/** The multipliers and alignments that the script applies to offsets. */
export function statedUnits(trace: Trace, space: AddressSpace): Set<number> {
  const units = new Set<number>();
  const look = (operand: Operand | undefined, depth: number): void => {
    if (!(operand instanceof Derived) || depth === 0) return;
    const { operator, left, right } = operand;
    const constant = Number(right instanceof Traced ? right.int : right);
    if (operator.name === '*' || operator.name === 'x') units.add(constant);
    else if (operator.name === '<<') units.add(2 ** constant);
    look(left, depth - 1);
    look(right, depth - 1);
  };
  for (const { offset } of space.segments.slice(0, 1000)) look(offset, 4);
  for (const { target } of trace.seeks.filter((seek) => seek.space === space).slice(0, 1000)) look(target, 4);
  return new Set([...units].filter((unit) => unit > 1 && unit <= 2 ** 24).slice(0, 16));
}

/**
 * The alignments of single blocks by their offsets, where padding shows that some need more than all have. If most
 * entries have padding, those without may lack it by chance, and keep their alignment too.
 */
export function ownUnitsOf(map: FileMap, unit: number): Map<number, number> {
  const unitAt = (start: number): number => Math.min(start & -start || LIKELY_UNITS, LIKELY_UNITS);
  const entries = map.blocks.filter(isEntry).map(({ start }) => start);
  const isPadding = ({ start, length }: { start: number; length: number }): boolean =>
    map.space.content
      .read(start, Math.min(length, LIKELY_UNITS))
      .every((byte, _, all) => byte === (length > 3 ? all[0] : 0));
  const gaps = [...map.gaps()].filter(({ start }) => start > entries[0]);
  const inner = gaps.filter(({ next }) => next && isEntry(next));
  // The same gap between all entries, or one with something in it, is a header or a trailer.
  const areEqual = inner.length >= entries.length - 1 && inner.every(({ length }) => length === inner[0].length);
  const units = new Map<number, number>();
  if ((inner.length > 0 && areEqual) || inner.some((gap) => gap.length < LIKELY_UNITS && !isPadding(gap))) return units;
  const padded: number[] = [];
  for (const { start, length, next } of gaps) {
    if (!next || length >= unitAt(next.start) || !isPadding({ start, length })) continue;
    if (isEntry(next) && length >= unit && map.data.overlaps(start - 1, 1)) padded.push(next.start);
    // A table gets no more than its padding shows, as a game may work out where it lies.
    else if (
      !isEntry(next) &&
      start >= map.dataEnd &&
      unitAt(next.start) >= 4 &&
      (unit === 1 || next.start % unit !== 0)
    )
      units.set(next.start, Math.max(2 ** Math.ceil(Math.log2(length + 1)), 4));
  }
  for (const start of padded.length * 2 > entries.length ? entries : padded) units.set(start, unitAt(start));
  return units;
}

/** The alignments that a space's writer may have kept, the coarsest first. */
export function alignmentsOf(map: FileMap, trace: Trace): Alignment[] {
  const stated = statedUnits(trace, map.space);
  const starts = new Map<number, number[]>();
  const widestGap = new Map<number, number>();
  for (const { kind, start } of map.blocks) if (listIn(starts, kind).at(-1) !== start) listIn(starts, kind).push(start);
  for (const { length, next } of map.gaps())
    if (next) widestGap.set(next.kind, Math.max(widestGap.get(next.kind) ?? 0, length));
  const first = map.blocks.find(isEntry)?.start ?? 0;
  const isData = new Set(map.blocks.flatMap(({ kind, segment }) => (segment ? kind : [])));
  // Rows of one length look aligned, and show nothing about the data. A header before each entry does.
  const beforeData = new Map<number, number>();
  for (const [index, { kind }] of map.blocks.entries())
    if (map.blocks[index + 1]?.segment) beforeData.set(kind, (beforeData.get(kind) ?? 0) + 1);
  return [...new Set([...stated, ...POWERS_OF_TWO])]
    .sort((a, b) => b - a)
    .flatMap((unit) => {
      for (const base of new Set([0, first % unit])) {
        const aligned = [...starts].filter(([, list]) => list.every((start) => start % unit === base));
        const isShown = ([kind, list]: [number, number[]]): boolean => {
          const count = list.filter((start) => start > 0).length - Math.sign(base);
          const gap = widestGap.get(kind) ?? 0;
          // The first entry tends to look aligned anyway, behind a table of whole words.
          const isUnlikely =
            count * Math.log2(unit) >= CONVINCING_BITS * (base ? 2 : 1) ||
            (base === 0 && unit >= 4 && count > 2 && (count - 1) * Math.log2(unit) >= CONVINCING_BITS / 2);
          const isHeader = count >= 2 && (beforeData.get(kind) ?? 0) * 2 > list.length;
          if (!isData.has(kind) && !isHeader && !stated.has(unit)) return false;
          if (stated.has(unit)) return isData.has(kind) || list.some((start) => start > first);
          if (unit > LIKELY_UNITS && gap * 2 < unit) return false;
          return isUnlikely || (gap > 0 && count > (base ? 1 : 0));
        };
        if (aligned.some(isShown)) return { unit, base, kinds: new Set(aligned.map(([kind]) => kind)) };
      }
      return [];
    });
}
