import type { Range, Trace } from '../../trace/trace.js';
import type { ArchiveState } from '../state.js';
import { integerAt, type NumberSlot, recordsOf, rowsOf, type Slot, type Strip, slotIn } from '../survey/slots.js';
import { areClustered, areTimes, isText, isWithin, tagsIn, UNIX_TIMES } from './looks.js';

/**
 * What a field that no rule explains seems to follow from. A serial number only has to be unique. An unknown checksum may
 * be of `anything` in its record: the content, or the row with the offset in it.
 */
export type Dependence = 'anything' | 'content' | 'position' | 'name' | 'count' | 'serial';

export interface Leftover {
  slot: Slot;
  dependsOn: Dependence;
  /** What it looks like, to follow "looks like". */
  look: string;
  /** How to read and write it, if it is a number. */
  number?: NumberSlot;
  /** Where it is known which edits make it stale: whether the one that leads to `state` does. */
  isStaleIn?(state: ArchiveState): boolean;
}

/** Cuts the open part of a strip into the fields that the script reads, and the rest into stretches without filler. */
export function openFields(trace: Trace, strip: Strip, isOpen: (slot: Slot) => boolean, heedsTags = true): Slot[] {
  const rows = rowsOf(strip);
  const first = (strip.place(recordsOf(strip)[0]) as Range).start;
  // A tag that the script skips shows where the numbers beside it start.
  const tags = heedsTags && strip.samples.length === 0 && strip.reads.length === 0 ? tagsIn(rows[0]) : undefined;
  const isNumber = (at: number): boolean => !tags?.has(at) && isOpen(slotIn(trace, strip, at, 1));
  const fields: Slot[] = [];
  for (let at = 0; at < strip.length; ) {
    const read = strip.reads.find(({ start }) => start === first + at);
    const whole = read && slotIn(trace, strip, at, Math.min(read.length, strip.length - at));
    let length =
      whole && (read.field || rows.every((row) => isText(row.subarray(at, at + read.length)))) && isOpen(whole)
        ? whole.length
        : 0;
    const stop = (strip.reads.find(({ start }) => start > first + at)?.start ?? first + strip.length) - first;
    if (length === 0) while (length < 4 && at + length < stop && isNumber(at + length)) length++;
    if (length > 0) fields.push(slotIn(trace, strip, at, length));
    at += Math.max(length, 1);
  }
  return fields;
}

export function numberFor({ at, length }: Slot, numbers: NumberSlot[]): NumberSlot | undefined {
  return numbers.filter((each) => each.at === at && each.length === length).sort((a, b) => a.cost - b.cost)[0];
}

/** Whether a field's bytes, or those of the word that it starts or ends, are a time. */
export function isTime(slot: Slot, rows: Uint8Array[], little: boolean): boolean {
  const ranges = [
    [slot.at, slot.length],
    [slot.at, 8],
    [slot.at - 4, 8],
  ];
  return ranges.some(([at, length]) => {
    const fits = at >= 0 && at + length <= slot.strip.length && length >= 4;
    const values = fits ? rows.map((row) => integerAt(row.subarray(at, at + length), little)) : [];
    return values.some(Boolean) && areTimes(values);
  });
}

/** Whether what looks like Unix times may do so by chance. */
export function mayBeChecksums({ length }: Slot, values: number[]): boolean {
  const areUnix = length === 4 && values.every((value) => isWithin(value, UNIX_TIMES));
  return areUnix && values.some((value) => value % 100 !== 0) && !areClustered(values);
}
