import { equalBytes, latin1Bytes } from '../../../../io/index.js';
import { positionsOf } from '../checksums/matching.js';
import type { Explainer } from '../explainer.js';
import type { ArchiveState, EntryState } from '../state.js';
import type { SecondTable } from '../survey/second-tables.js';
import type { Section } from '../survey/sections.js';
import { bytesAt, integerAt, rowsOf, type Strip, slotIn } from '../survey/slots.js';
import { loneSlot, loneStrip } from '../survey/strips.js';
import type { Leftover } from './leftovers.js';

// Patterns across records, which no single field shows. grafs recognises them and does not write them.

const SHORTEST_NAME = 4;
const SHORTEST_RANKING = 4;
const SMALLEST_BLOCK = 16;
const LARGEST_BITMAP = 2 ** 20;

/** Recognises the unexplained checksums that may each run on from the one before, so that a removal spoils all later ones. */
export async function withChains(explainer: Explainer, leftovers: Leftover[]): Promise<Leftover[]> {
  const all: Leftover[] = [];
  const isStaleIn = ({ entries }: ArchiveState): boolean =>
    entries.some(({ entry }, index) => entry.origin !== explainer.archive.entries[index]?.entry.origin);
  for (const leftover of leftovers) {
    const { slot, dependsOn } = leftover;
    const isOfContent = (dependsOn === 'anything' || dependsOn === 'content') && slot.strip.samples.length > 1;
    if (isOfContent && (await explainer.startsChain(slot)))
      all.push({ ...leftover, dependsOn: 'content' }, { ...leftover, look: 'a running checksum', isStaleIn });
    else all.push(leftover);
  }
  return all;
}

/** A copy of each entry's name with one byte XORed or added to it, as in a scrambled spare table. */
export function scrambledNames({ usage }: Explainer, strip: Strip): Leftover[] {
  const names = strip.samples.map(({ entry }) => latin1Bytes(entry.storedName));
  if (names.length < 2 || names.some(({ length }) => length < SHORTEST_NAME)) return [];
  const rows = rowsOf(strip);
  for (let at = 0; at + names[0].length <= strip.length; at++) {
    for (const keyOf of [(a: number, b: number) => a ^ b, (a: number, b: number) => (a - b) & 0xff]) {
      const key = keyOf(rows[0][at], names[0][0]);
      const holdsName = (row: Uint8Array, index: number): boolean =>
        row.subarray(at, at + names[index].length).every((byte, place) => keyOf(byte, names[index][place]) === key);
      if (key === 0 || !rows.every(holdsName)) continue;
      const slot = slotIn(usage.trace, strip, at, names[0].length);
      return [{ slot, dependsOn: 'name', look: 'a scrambled copy of the name' }];
    }
  }
  return [];
}

/** The columns by which a second table is sorted, where that is not the order of the listing. A game may bisect them. */
export function sortedColumns({ archive, claims }: Explainer, table: SecondTable): Leftover[] {
  const inRowOrder = (state: ArchiveState): EntryState[] =>
    state.entries
      .flatMap((each) => {
        const row = table.place(each.entry.origin);
        return row ? { each, start: state.byte(row.space, row.start, each.entry) } : [];
      })
      .sort((a, b) => a.start - b.start)
      .map(({ each }) => each);
  const rows = inRowOrder(archive);
  if (rows.length < 3 || rows.every(({ index }, at) => at === 0 || index > rows[at - 1].index)) return [];
  return claims.rules.flatMap((rule): Leftover | [] => {
    if (rule.kind !== 'number' || rule.slot.strip !== table) return [];
    const directionsIn = (state: ArchiveState): number[] => {
      const values = inRowOrder(state).map((entry) => rule.value(state, entry));
      return [...new Set(values.slice(1).map((value, at) => Math.sign(value - values[at])))].filter(Boolean);
    };
    const directions = directionsIn(archive);
    if (directions.length !== 1) return [];
    const isStaleIn = (state: ArchiveState): boolean => directionsIn(state).includes(-directions[0]);
    return { slot: rule.slot, dependsOn: 'position', look: "the key to a second table's order", isStaleIn };
  });
}

/** Lists of the entries' indices in the order of their sizes or offsets, which a game may bisect. */
export function rankings({ usage, archive }: Explainer, sections: Section[]): Leftover[] {
  const { length } = archive.entries;
  const orderBy = ({ entries }: ArchiveState, key: 'size' | 'offset'): number[] =>
    entries.toSorted((a, b) => a[key] - b[key]).map(({ index }) => index);
  return sections.flatMap((section) => {
    const width = section.length / length;
    if (length < SHORTEST_RANKING || ![1, 2, 4].includes(width)) return [];
    const bytes = bytesAt(section) as Uint8Array;
    const lists = [true, false].map((little) =>
      Array.from({ length }, (_, at) => integerAt(bytes.subarray(at * width, (at + 1) * width), little)),
    );
    return (['size', 'offset'] as const).flatMap((key): Leftover | [] => {
      const order = orderBy(archive, key);
      if (!lists.some((list) => [order, order.toReversed()].some((each) => each.join() === list.join()))) return [];
      const slot = loneSlot(usage.trace, section, section.statement);
      return {
        slot,
        dependsOn: 'position',
        look: `a list of the entries by ${key}`,
        isStaleIn: (state) => orderBy(state, key).join() !== order.join(),
      };
    });
  });
}

interface BitmapStyle {
  /** Which blocks have their bit set: each entry's first, all that hold data, or the header's too. */
  marks: 'starts' | 'data' | 'all';
  /** Whether the first bit stands for the first block of data, or for that of the file. */
  isFromData: boolean;
  isHighBitFirst: boolean;
}

const BITMAP_STYLES = (['starts', 'data', 'all'] as const).flatMap((marks) =>
  [false, true].flatMap((isFromData) =>
    [false, true].map((isHighBitFirst): BitmapStyle => ({ marks, isFromData, isHighBitFirst })),
  ),
);

/** A bit for each block, up to the last that is set. */
function bitmapOf({ entries, others }: ArchiveState, unit: number, style: BitmapStyle): Uint8Array {
  const runs = [...entries, ...others]
    .filter(({ storedSize }) => storedSize > 0)
    .map(({ offset, storedSize }) => [offset, offset + (style.marks === 'starts' ? 0 : storedSize - 1)])
    .map((run) => run.map((offset) => Math.floor(offset / unit)));
  const first = runs.reduce((least, [from]) => Math.min(least, from), runs[0]?.[0] ?? 0);
  if (style.marks === 'all') runs.push([0, first]);
  const base = style.isFromData ? first : 0;
  const bitmap = new Uint8Array(((runs.reduce((last, [, to]) => Math.max(last, to), base) - base) >> 3) + 1);
  for (const [from, to] of runs)
    for (let bit = Math.max(from - base, 0); bit <= to - base; bit++)
      bitmap[bit >> 3] |= style.isHighBitFirst ? 0x80 >> (bit & 7) : 1 << (bit & 7);
  return bitmap;
}

/** Bitmaps of the blocks in use, in sections that nothing explains. */
export function blockBitmaps({ usage, archive, alignment, samples }: Explainer, sections: Section[]): Leftover[] {
  const blocks = (samples[0]?.space?.size ?? 0) / alignment;
  const roomy = sections.filter(({ length }) => length * 16 >= blocks && length <= LARGEST_BITMAP);
  if (alignment < SMALLEST_BLOCK || roomy.length === 0) return [];
  // One byte would match by chance.
  const bitmaps = BITMAP_STYLES.map((style) => ({ style, bits: bitmapOf(archive, alignment, style) })).filter(
    ({ bits }) => bits.filter(Boolean).length > 1,
  );
  return roomy.flatMap((section) => {
    const bytes = bytesAt(section) as Uint8Array;
    return bitmaps.flatMap(({ style, bits }): Leftover | [] => {
      const at = positionsOf(bits, bytes).find((start) => !bytes[start + bits.length] && bytes[start - 1] !== 0xff);
      if (at === undefined) return [];
      const slot = slotIn(usage.trace, loneStrip(section, [], section.statement), at, bits.length);
      const isStaleIn = (state: ArchiveState): boolean => !equalBytes(bitmapOf(state, alignment, style), bits);
      return { slot, dependsOn: 'position', look: 'a bitmap of used blocks', isStaleIn };
    });
  });
}
