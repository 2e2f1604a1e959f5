import { latin1Text, viewOf } from '../../../../io/index.js';
import { Derived, type Operand, Position } from '../../trace/numbers.js';
import { endOf, type Range, type Trace } from '../../trace/trace.js';
import { sumOf, surprise } from '../evidence.js';
import type { Explainer } from '../explainer.js';
import type { NumberRule, Rule } from '../rules.js';
import type { ArchiveState, EntryState } from '../state.js';
import { LONGEST_FOOTER, type Section, sectionFinder, withoutPadding } from '../survey/sections.js';
import { bytesAt, type NumberSlot } from '../survey/slots.js';

/**
 * What may happen to a section. A `fixed` one keeps its offset, since something unknown may point to it. A `footer`
 * stays at the file's end. For a tail that may be either, both hold: it stays, and a copy of it ends the file.
 */
export type Mobility = 'movable' | 'fixed' | 'footer' | 'fixed-and-footer';

const LONGEST_HEADER_GAP = 1024;
const LONGEST_TABLE_SIGNATURE = 32;
const LONGEST_REPEATED_TAIL = 2 ** 16;
const SCAN_BYTES_EACH = 2 ** 20;
const SCAN_BYTES = 2 ** 23;
/** Rounder or smaller numbers are everywhere. */
const TELLING_BITS = 8;
const ROW_REACH = 16;
/** How many operations may lie between a position and the GoTo that leads on from it. */
const LONGEST_STEP = 6;

/** Bytes that hold an entry's offset next to its size, in no table that is understood. */
export interface StrayRow {
  section: Section;
  entry: EntryState;
}

/** A manifest: text with a line that has an entry's name and its size, or what looks like a checksum. */
function textRowsIn(section: Section, { entries }: ArchiveState): StrayRow[] {
  const text = latin1Text(bytesAt(section) as Uint8Array);
  if (!/^[ -~\t\r\n]+\0*$/.test(text)) return [];
  const byName = new Map(entries.map((entry) => [entry.entry.storedName, entry]));
  const words = text.split(/[\s\0,;:=|"'<>]+/);
  return words.flatMap((word, at) => {
    const entry = byName.get(word);
    const describes = (other: string): boolean => other === String(entry?.size) || /^[\da-f]{8,}$/i.test(other);
    return entry && words.slice(Math.max(at - 2, 0), at + 5).some(describes) ? { section, entry } : [];
  });
}

/** The sections into which all values of a column point, as when each row has the offset of a comment. */
export function sectionsOfColumns(columns: NumberSlot[], sections: Section[]): Section[] {
  const finders = [...new Set(sections.map(({ space }) => space))].map((space) =>
    sectionFinder(sections.filter((section) => section.space === space && section.area !== 'front')),
  );
  return columns.flatMap(({ values, length, isPartOfField }) => {
    const distinct = [...new Set(values.filter(Boolean))];
    if (length < 4 || isPartOfField || sumOf(distinct, surprise) < TELLING_BITS) return [];
    return finders.flatMap((find) => (distinct.every(find) ? (distinct.map(find) as Section[]) : []));
  });
}

/** Searches the bytes that nothing explains for numbers that point into a section or describe an entry. */
export function scanForPointers(
  { archive, usage, claims, little: isUsuallyLittle }: Explainer,
  sections: Section[],
  unexplained: (Range | Section)[],
  isTable: (section: Section) => boolean,
): { pointedAt: Set<Section>; strayRows: StrayRow[] } {
  const pointedAt = new Set<Section>();
  const strayRows: StrayRow[] = [];
  const byOffset = new Map(
    archive.entries
      .filter(({ offset, size }) => size > 0 && surprise(offset) + surprise(size) > TELLING_BITS * 2)
      .map((entry) => [entry.offset, entry]),
  );
  const targets = [...usage.spaces.values()].map(({ space, unit }) => ({
    space,
    unit,
    find: sectionFinder(sections.filter((section) => section.space === space)),
    dataStart: archive.entries.reduce(
      (first, entry) => (entry.space === space && entry.size > 0 ? Math.min(first, entry.offset) : first),
      space.size,
    ),
  }));
  const largest = Math.max(...targets.map(({ space }) => space.size));
  let budget = SCAN_BYTES;
  for (const range of sections.length > 0 ? unexplained.toSorted((a, b) => a.length - b.length) : []) {
    const length = Math.min(range.length, SCAN_BYTES_EACH, budget);
    const view = viewOf(bytesAt({ ...range, length }) ?? new Uint8Array());
    budget -= length;
    if ('area' in range && length === range.length) strayRows.push(...textRowsIn(range, archive));
    for (let at = 0; at + 4 <= view.byteLength; at++) {
      for (const little of [true, false]) {
        const value = view.getUint32(at, little);
        if (value === 0 || value > largest || claims.has(range.space, range.start + at + (little ? 0 : 3))) continue;
        for (const { find, unit, dataStart } of targets) {
          // Nearly any long header has some four bytes that lead into a section, so that counts only for a likely number.
          const hit = surprise(value) >= TELLING_BITS && little === isUsuallyLittle ? find(value) : undefined;
          const inside = hit && !isTable(hit) ? hit : undefined;
          const atStart = [value, value + dataStart, value * unit].flatMap((offset) =>
            find(offset)?.start === offset && value > 2 ? (find(offset) as Section) : [],
          );
          for (const section of inside ? [inside] : atStart) pointedAt.add(section);
        }
        const entry = byOffset.get(value);
        if (!entry || !('area' in range)) continue;
        for (let near = Math.max(at - ROW_REACH, 0); near <= Math.min(at + ROW_REACH, view.byteLength - 4); near++)
          if (near !== at && view.getUint32(near, little) === entry.storedSize)
            strayRows.push({ section: range, entry });
      }
    }
  }
  return { pointedAt, strayRows };
}

/** The position that a script adds something to, to get past a chunk. */
function originOf(operand: Operand, depth: number = LONGEST_STEP): Position | undefined {
  if (operand instanceof Position) return operand.side === 'end' ? undefined : operand;
  if (!(operand instanceof Derived && operand.isRelative) || depth === 0) return undefined;
  return originOf(operand.left, depth - 1) ?? originOf(operand.right, depth - 1);
}

/** The sections that a loop gets past by counting on from their start, as it does with chunks that it has no use for. */
export function sectionsSteppedOver({ seeks }: Trace, sections: Section[]): Set<Section> {
  const stepped = new Set<Section>();
  for (const space of new Set(sections.map((section) => section.space))) {
    const find = sectionFinder(sections.filter((section) => section.space === space));
    for (const { space: where, target, position } of seeks) {
      const from = where === space ? originOf(target)?.offset : undefined;
      const section = from === undefined || from >= position ? undefined : (find(from) ?? find(position - 1));
      if (section && section.start >= (from as number) && endOf(section) <= position) stepped.add(section);
    }
  }
  return stepped;
}

export interface SectionFacts {
  isSteppedOver: boolean;
  /** The rule of a field that holds its offset. */
  pointer: NumberRule | undefined;
  /** Whether a number that nothing explains points into it. */
  isPointedAt: boolean;
  /** Whether it is a second table, or the data of a row whose offset is kept right. */
  isUnderstood: boolean;
  /** The rules of the fields in it. */
  rules: Rule[];
}

export function mobilityOf(
  section: Section,
  { pointer, isPointedAt, isUnderstood, isSteppedOver, rules }: SectionFacts,
): Mobility {
  const { area, length } = section;
  const isLast =
    endOf(section) === section.space.size &&
    !section.space.segments.some(({ start }) => start === endOf(section) && area === 'front');
  if (section.isUnlistedEntry) return isUnderstood ? 'movable' : 'fixed';
  if (isLast && rules.some(({ kind }) => kind === 'range')) return 'footer';
  // A tail that holds its own offset is found from the file's end.
  if (isLast && pointer && rules.includes(pointer) && !isPointedAt) return 'footer';
  if (isPointedAt) return 'fixed';
  if (isLast && length <= LONGEST_FOOTER) return 'footer';
  if (pointer?.slot.read || (pointer && isUnderstood)) return 'movable';
  if (isUnderstood || (isSteppedOver && !pointer)) return isLast ? 'footer' : 'movable';
  if (area === 'front') return length <= LONGEST_HEADER_GAP ? 'movable' : 'fixed';
  if (area === 'back' && !isLast && withoutPadding(section).length <= LONGEST_TABLE_SIGNATURE) return 'movable';
  if (!isLast || pointer || length > LONGEST_REPEATED_TAIL) return 'fixed';
  const isComment = /^[ -~\t\r\n]*\0*$/.test(latin1Text(bytesAt(section) as Uint8Array));
  return isComment || rules.length > 0 ? 'footer' : 'fixed-and-footer';
}
