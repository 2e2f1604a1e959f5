import { JoinedSource, type Source } from '../../../../io/index.js';
import { endOf, type Range } from '../../trace/trace.js';
import { surprise } from '../evidence.js';
import { integerAt, isWholeFooter, rowsOf, type Slot } from '../survey/slots.js';
import type { Form } from './forms.js';

/** A guess that a strip holds a sum in this form at this offset. */
export interface Placement {
  form: Form;
  at: number;
}

/** How unlikely it is that a field has these bytes by chance. */
export function evidenceOf(bytes: Uint8Array): number {
  if (bytes.length > 4) return bytes.filter((byte) => byte !== 0 && byte !== 0xff).length * 7;
  const inverted = bytes.map((byte) => ~byte);
  return Math.min(
    ...[bytes, inverted].flatMap((each) => [true, false].map((little) => surprise(integerAt(each, little)) + 1)),
  );
}

/** What it costs to take a slot for a checksum, given how the script reads it and what it calls it. */
export function slotCost(slot: Slot): number {
  const { read, length, hint, strip } = slot;
  // A few bytes that are all that follows the data are seldom anything else.
  if (isWholeFooter(slot) && (length < 4 || evidenceOf(rowsOf(strip)[0]) > 16)) return -4;
  const fit = read?.length === length ? 0 : strip.reads.length === 0 || length > 4 ? 2 : 5;
  return fit + (strip.cost ?? 0) + (hint === 'checksum' || hint === 'hash' || hint === 'name-hash' ? -4 : hint ? 2 : 0);
}

export function positionsOf(bytes: Uint8Array, row: Uint8Array): number[] {
  const positions: number[] = [];
  for (let at = 0; at + bytes.length <= row.length; at++) {
    let same = 0;
    while (same < bytes.length && row[at + same] === bytes[same]) same++;
    if (same === bytes.length) positions.push(at);
  }
  return positions;
}

/** A range's bytes, with those of a checksum field inside it taken as `blank`. */
export function withBlank(
  content: Source,
  range: Range,
  field: Pick<Range, 'start' | 'length'>,
  blank?: number,
): Source {
  if (blank === undefined) return content.slice(range.start, range.length);
  const before = content.slice(range.start, field.start - range.start);
  const after = content.slice(endOf(field), endOf(range) - endOf(field));
  return new JoinedSource(content.name, [before, new Uint8Array(field.length).fill(blank), after]);
}
