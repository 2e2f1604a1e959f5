import { latin1Bytes, latin1Text } from '../../../io/index.js';
import { fixedLayout } from '../../language/integers.js';
import { unscrambled } from '../content/encoder.js';
import { fieldPatch, type Patch } from '../layout/assemble.js';
import { truncatedToField } from '../solve/solver.js';
import type { Field } from '../trace/numbers.js';
import type { EntryRecord } from '../trace/records.js';
import { endOf, type Range, type Read, type Trace } from '../trace/trace.js';
import { type Hint, hintOf } from './evidence.js';
import type { EntryState } from './state.js';

/** Bytes that the script ignores or skips: once in the file, or at the same place in each entry's record. */
export interface Strip {
  length: number;
  place(record?: EntryRecord): Range | undefined;
  /** The entries to test explanations on. A strip that occurs once has none. */
  samples: EntryState[];
  /** The reads that lie in it, in the first sample. */
  reads: Read[];
  /** The nearest line of the script. */
  statement: number;
  /** For bytes right before or right after each entry's data. */
  side?: 'header' | 'trailer';
  /** How far-fetched it is that these bytes are fields at all, in bits. */
  cost?: number;
  /** It may be padding that the archive's writer never cleared, or an entry that the script does not list. */
  mayBeAnything?: boolean;
}

/** A part of a strip that may hold one value. */
export interface Slot {
  strip: Strip;
  /** Its offset in the strip. */
  at: number;
  length: number;
  /** The read that starts here, if one does. */
  read?: Read;
  hint?: Hint;
  place(record?: EntryRecord): Range | undefined;
}

export interface NumberSlot extends Slot {
  /** How far-fetched it is to read these bytes in this way, in bits. */
  cost: number;
  /** Its value in each of the strip's samples, or its only value. */
  values: number[];
  /** The script reads these bytes as a part of a wider number, or of two. */
  isPartOfField?: boolean;
  /** One more than the largest value that it holds. */
  limit: number;
  valueIn(record?: EntryRecord): number | undefined;
  patch(record: EntryRecord | undefined, value: number): Patch | undefined;
}

export function bytesAt(range: Range | undefined): Uint8Array | undefined {
  return range?.space.content.has(range.start, range.length) ? unscrambled(range) : undefined;
}

/** The records to test a strip on. */
export function recordsOf({ samples }: Strip): (EntryRecord | undefined)[] {
  return samples.length > 0 ? samples.map(({ entry }) => entry.origin) : [undefined];
}

/** A strip's bytes in each of its samples. */
export function rowsOf(strip: Strip): Uint8Array[] {
  return recordsOf(strip).map((record) => bytesAt(strip.place(record)) ?? new Uint8Array(strip.length));
}

export function slotIn(trace: Trace, strip: Strip, at: number, length: number): Slot {
  const start = (strip.place(recordsOf(strip)[0])?.start ?? 0) + at;
  const read = strip.reads.find((each) => each.start <= start && start < endOf(each));
  return {
    strip,
    at,
    length,
    read: read?.start === start ? read : undefined,
    hint: read && hintOf(trace.statements, read.statement),
    place(record) {
      const range = strip.place(record);
      return range && { space: range.space, keys: range.keys, start: range.start + at, length };
    },
  };
}

/** The line to name for a slot: the one that reads it, or else the nearest. */
export function statementOf({ strip, at }: Slot): number {
  const start = (strip.place(recordsOf(strip)[0])?.start ?? 0) + at;
  return strip.reads.findLast((read) => read.start <= start)?.statement ?? strip.statement;
}

interface NumberFormat {
  decode(bytes: Uint8Array): number;
  encode(value: number): Uint8Array;
  limit: number;
}

export function integerAt(bytes: Uint8Array, little: boolean): number {
  return little
    ? bytes.reduceRight((sum, byte) => sum * 256 + byte, 0)
    : bytes.reduce((sum, byte) => sum * 256 + byte, 0);
}

function binary(width: number, little: boolean): NumberFormat {
  return {
    decode: (bytes) => integerAt(bytes, little),
    encode: (value) => Uint8Array.from(fixedLayout(width).encode(BigInt(value), little)),
    limit: 256 ** width,
  };
}

/** Digits in a field of a fixed width, as tar, ar and cpio have them. `example` shows the padding. */
function digits(example: string, radix: number): NumberFormat {
  const [, lead, number, tail] = /^( *)([\da-f]*)(.*)$/is.exec(example) as string[];
  const isLeftAligned = lead === '' && tail.length > 1 && !number.startsWith('0');
  const width = isLeftAligned ? example.length : lead.length + number.length;
  return {
    decode: (bytes) => Number.parseInt(latin1Text(bytes), radix),
    encode(value) {
      const text = /[A-F]/.test(number) ? value.toString(radix).toUpperCase() : value.toString(radix);
      return latin1Bytes(isLeftAligned ? text.padEnd(width, tail[0]) : text.padStart(width, lead[0] ?? '0') + tail);
    },
    limit: radix ** width,
  };
}

function formatted(slot: Slot, rows: Uint8Array[], format: NumberFormat, cost: number): NumberSlot {
  return {
    ...slot,
    cost,
    limit: format.limit,
    values: rows.map((row) => format.decode(row.subarray(slot.at, slot.at + slot.length))),
    valueIn(record) {
      const bytes = bytesAt(slot.place(record));
      return bytes && format.decode(bytes);
    },
    patch(record, value) {
      const range = slot.place(record);
      return range && value >= 0 && value < format.limit ? { ...range, bytes: format.encode(value) } : undefined;
    },
  };
}

/** A number as the script reads it, which also covers encrypted and variable-length ones. */
export function declared(trace: Trace, slot: Slot, example: Read): NumberSlot {
  const fieldIn = (record?: EntryRecord): Field | undefined =>
    (record ? record.reads.find(({ statement }) => statement === example.statement) : example)?.field;
  const width = example.field?.layout.width || 8;
  const valueIn = (record?: EntryRecord): number | undefined => {
    const int = fieldIn(record)?.int;
    return int === undefined ? int : int >= 0 ? Number(int) : Number(BigInt.asUintN(width * 8, BigInt(int)));
  };
  const limit = 2 ** Math.min(width * 8, trace.bits);
  return {
    ...slot,
    cost: 0,
    limit,
    values: recordsOf(slot.strip).map((record) => valueIn(record) ?? 0),
    valueIn,
    place: (record) => fieldIn(record)?.read,
    patch(record, value) {
      const field = fieldIn(record);
      const int = trace.bits === 32 ? value | 0 : value;
      const fits = field && value >= 0 && value < limit && truncatedToField(field, int, trace.bits) === int;
      return fits ? fieldPatch(field, int, trace.bits) : undefined;
    },
  };
}

const isInText = (row: Uint8Array, at: number, width: number): boolean =>
  /[ -~]{4}/.test(latin1Text(row.subarray(Math.max(at - 3, 0), at + width + 3))) && row[at] >= 0x20;

const WIDTH_COSTS = new Map([
  [4, 0],
  [8, 0.5],
  [2, 1],
  [3, 3],
  [1, 3],
]);

/** Every way to take a number from a strip. `little` is the script's usual byte order. */
export function numberSlots(trace: Trace, strip: Strip, little: boolean): NumberSlot[] {
  const rows = rowsOf(strip);
  const first = strip.place(recordsOf(strip)[0])?.start ?? 0;
  const slots: NumberSlot[] = [];
  // The longer the strip, the more places there are for a match by chance.
  const searchCost = (strip.cost ?? 0) + (strip.samples.length > 0 ? Math.log2(1 + strip.length / 8) : 0);
  for (const read of strip.reads) {
    const slot = slotIn(trace, strip, read.start - first, read.length);
    if (read.field) slots.push(declared(trace, slot, read));
  }
  for (const { 0: text, index } of latin1Text(rows[0]).matchAll(/ *[\da-f]+(?: +|\0)?/gi)) {
    const read = strip.reads.find(({ start }) => start === first + index);
    const example = text.slice(0, read?.length);
    if (example.length < 4 || read?.field) continue;
    const slot = slotIn(trace, strip, index, example.length);
    for (const radix of [10, 8, 16]) slots.push(formatted(slot, rows, digits(example, radix), radix === 10 ? 1 : 2));
  }
  for (let at = 0; at < strip.length; at++) {
    for (const [width, widthCost] of WIDTH_COSTS) {
      if (at + width > strip.length || !rows.some((row) => row.subarray(at, at + width).some(Boolean))) continue;
      if (width < 4 && strip.samples.length < 2 && isInText(rows[0], at, width)) continue;
      const cut = strip.reads.filter(
        ({ start, length, field }) => field && start < first + at + width && start + length > first + at,
      );
      if (cut.some(({ isEncrypted }) => isEncrypted)) continue;
      const isWhole = cut.length === 1 && cut[0].start === first + at && cut[0].length === width;
      const isAligned = [at, strip.length - at].some((distance) => distance % Math.min(width, 4) === 0);
      const cost = isWhole
        ? 0
        : cut.length > 0
          ? 6 + widthCost
          : 0.5 + widthCost * (strip.samples.length > 1 ? 1 : 2) + (isAligned ? 0 : 2) + searchCost;
      const slot = { ...slotIn(trace, strip, at, width), isPartOfField: cut.length > 0 && !isWhole };
      for (const order of width === 1 ? [true] : [true, false]) {
        if (isWhole && (width === 1 || order === cut[0].field?.little)) continue;
        slots.push(
          formatted(
            slot,
            rows,
            binary(width, order),
            cost +
              (order === little || width === 1
                ? 0
                : isWhole && Math.abs(Number(cut[0].field?.int)) >= 2 ** 24
                  ? 0.3
                  : 1.5),
          ),
        );
      }
    }
  }
  return slots.filter((slot) => slot.values.every((value) => Number.isFinite(value)));
}
