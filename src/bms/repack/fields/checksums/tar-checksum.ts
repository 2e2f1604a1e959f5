import { latin1Bytes, latin1Text } from '../../../../io/index.js';
import type { EntryRecord } from '../../trace/records.js';
import type { Range, Trace } from '../../trace/trace.js';
import { sumOf } from '../evidence.js';
import type { RangeChecksumRule } from '../rules.js';
import type { EntryState } from '../state.js';
import { bytesAt, slotIn } from '../survey/slots.js';

const HEADER_BYTES = 512;
const FIELD = { at: 148, length: 8 };
const SPACE = 0x20;

/**
 * Many games' archives are tar files under another name. The header before each entry holds the sum of its own bytes
 * as octal digits, which look like neither a number nor a checksum to the other searches.
 */
export function tarChecksum(trace: Trace, samples: EntryState[]): RangeChecksumRule | undefined {
  const inHeader = (record: EntryRecord | undefined, at: number, length: number): Range | undefined => {
    const data = record?.segments[0];
    return data?.start ? { space: data.space, start: data.start - HEADER_BYTES + at, length } : undefined;
  };
  const holds = ({ entry, offset }: EntryState): boolean => {
    const header = offset >= HEADER_BYTES ? bytesAt(inHeader(entry.origin, 0, HEADER_BYTES))?.slice() : undefined;
    const field = header?.subarray(FIELD.at, FIELD.at + FIELD.length);
    if (!header || !field) return false;
    const stored = Number.parseInt(latin1Text(field), 8);
    field.fill(SPACE);
    return stored === sumOf(header, (byte) => byte);
  };
  if (samples.length === 0 || !samples.every(holds)) return undefined;
  const place = (record?: EntryRecord): Range | undefined => inHeader(record, FIELD.at, FIELD.length);
  const { statement } = samples[0].entry.origin.segments[0];
  return {
    kind: 'range',
    slot: slotIn(trace, { length: FIELD.length, place, samples, reads: [], statement }, 0, FIELD.length),
    score: Number.POSITIVE_INFINITY,
    meaning: "a tar header's checksum",
    blank: SPACE,
    range: (_, { space, offset }) => ({ space, start: offset - HEADER_BYTES, length: HEADER_BYTES }) as Range,
    sum(header) {
      const sum = sumOf(header.read(), (byte) => byte);
      return latin1Bytes(`${sum.toString(8).padStart(6, '0')}\0 `);
    },
  };
}
