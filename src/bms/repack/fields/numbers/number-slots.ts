import { latin1Bytes, latin1Text, viewOf } from '../../../../io/index.js';
import { fixedLayout } from '../../../language/integers.js';
import { fieldPatch } from '../../layout/assemble.js';
import { truncatedToField } from '../../solve/solver.js';
import type { Field } from '../../trace/numbers.js';
import type { EntryRecord } from '../../trace/records.js';
import type { Read, Trace } from '../../trace/trace.js';
import {
  bytesAt,
  integerAt,
  type NumberSlot,
  recordsOf,
  rowsOf,
  type Slot,
  type Strip,
  slotIn,
} from '../survey/slots.js';
import { loneSlot } from '../survey/strips.js';

interface NumberFormat {
  decode(bytes: Uint8Array): number;
  encode(value: number): Uint8Array;
  limit: number;
}

function binary(width: number, little: boolean): NumberFormat {
  return {
    decode: (bytes) => integerAt(bytes, little),
    encode: (value) => Uint8Array.from(fixedLayout(width).encode(BigInt(value), little)),
    limit: 256 ** width,
  };
}

function float(little: boolean): NumberFormat {
  return {
    decode: (bytes) => viewOf(bytes).getFloat32(0, little),
    encode(value) {
      const bytes = new Uint8Array(4);
      viewOf(bytes).setFloat32(0, value, little);
      return bytes;
    },
    limit: 2 ** 24,
  };
}

/** A place on a CD as minutes, seconds and frames, each in two decimal digits, which is a count of sectors. */
const DISC_TIME: NumberFormat = {
  decode: (bytes) => bytes.reduce((sum, byte, at) => sum * [1, 60, 75][at] + Number(byte.toString(16)), 0),
  encode: (value) =>
    Uint8Array.from([value / 4500, (value / 75) % 60, value % 75], (part) =>
      Number.parseInt(String(Math.floor(part)), 16),
    ),
  limit: 100 * 4500,
};

/** Digits in a field of a fixed width, as tar, ar and cpio have them. `example` shows the padding. */
function digits(example: string, radix: number): NumberFormat {
  const [, lead, number, tail] = /^( *)([\da-f]*)(.*)$/is.exec(example) as string[];
  const isLeftAligned = lead === '' && tail.length > 1 && !number.startsWith('0');
  const label = number.startsWith('0') ? lead : '';
  const width = isLeftAligned ? example.length : lead.length + number.length - label.length;
  return {
    decode: (bytes) => Number.parseInt(latin1Text(bytes), radix),
    encode(value) {
      const text = /[A-F]/.test(number) ? value.toString(radix).toUpperCase() : value.toString(radix);
      return latin1Bytes(
        isLeftAligned ? text.padEnd(width, tail[0]) : label + text.padStart(width, lead === label ? '0' : ' ') + tail,
      );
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

/** A strip of four bytes, as one number. */
export function wordIn(trace: Trace, strip: Strip, little: boolean): NumberSlot {
  return formatted(slotIn(trace, strip, 0, 4), rowsOf(strip), binary(4, little), 0);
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
    isPlain: true,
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

/** The number that one read gave, as a field of its own. */
export function readSlot(trace: Trace, read: Read): NumberSlot {
  return declared(trace, loneSlot(trace, read, read.statement, [read]), read);
}

const isInText = (row: Uint8Array, at: number, width: number): boolean =>
  /(?!(..)\1)[ -~]{4}/.test(latin1Text(row.subarray(Math.max(at - 3, 0), at + width + 3))) && row[at] >= 0x20;

const WIDTH_COSTS = new Map([
  [4, 0],
  [8, 0.5],
  [2, 1],
  [3, 3],
  [1, 3],
]);

/** How many bits of a word may be flags: the lowest ones for a positive count, and the highest for a negative one. */
const FLAG_BITS = [1, 2, 4, -1, -2, -4];

/** The number that a 32-bit word holds beside some flag bits, which stay as they are. */
function withoutFlags(word: NumberSlot, count: number): NumberSlot {
  const limit = 2 ** (32 - Math.abs(count));
  const unit = 2 ** Math.max(count, 0);
  const numberIn = (value: number): number => Math.floor(value / unit) % limit;
  return {
    ...word,
    cost: word.cost + 4,
    hasFlags: true,
    isPlain: false,
    limit,
    values: word.values.map(numberIn),
    valueIn: (record) => numberIn(word.valueIn(record) ?? Number.NaN),
    patch(record, value) {
      const old = word.valueIn(record) ?? 0;
      return value >= 0 && value < limit ? word.patch(record, old + (value - numberIn(old)) * unit) : undefined;
    },
  };
}

/** Digits that follow each other are one number, unless the script reads them as several. */
function textSlots(trace: Trace, strip: Strip, rows: Uint8Array[], first: number): NumberSlot[] {
  const row = latin1Text(rows[0]);
  const runs = [...row.matchAll(/ *[\da-f]+(?: +|\0)?/gi)];
  const starts = new Set([...runs.map(({ index }) => index), ...strip.reads.map(({ start }) => start - first)]);
  return [...starts].flatMap((at) => {
    const read = strip.reads.find(({ start }) => start === first + at);
    const [example = ''] = /^ *[\da-f]+(?: +|\0)?/i.exec(row.slice(at, read && at + read.length)) ?? [];
    if (example.length < 4 || read?.field) return [];
    // The smallest number shows best how they are padded.
    const cells = rows.map((each) => latin1Text(each.subarray(at, at + example.length)));
    const [shortest] = cells
      .filter((cell) => /^ *[\da-f]/i.test(cell))
      .sort((a, b) => Number.parseInt(a, 16) - Number.parseInt(b, 16));
    const slot = { ...slotIn(trace, strip, at, example.length), isText: true };
    return [10, 8, 16].map((radix) => formatted(slot, rows, digits(shortest, radix), radix === 10 ? 1 : 2));
  });
}

/** The integer of `width` bytes at an offset in a strip, in each byte order that the script has not read it in. */
function binarySlots(
  trace: Trace,
  strip: Strip,
  rows: Uint8Array[],
  { at, width, first, little }: { at: number; width: number; first: number; little: boolean },
): NumberSlot[] {
  const isColumn = strip.samples.length > 1;
  if (at + width > strip.length || !rows.some((row) => row.subarray(at, at + width).some(Boolean))) return [];
  // Two bytes of text or of packed data match some size sooner or later.
  if (width < 4 && !isColumn && (strip.mayBeAnything || isInText(rows[0], at, width))) return [];
  const cut = strip.reads.filter(
    ({ start, length, field }) => field && start < first + at + width && start + length > first + at,
  );
  if (cut.some(({ isEncrypted }) => isEncrypted)) return [];
  const field = cut.length === 1 && cut[0].start === first + at && cut[0].length === width ? cut[0].field : undefined;
  const widthCost = WIDTH_COSTS.get(width) as number;
  const isAligned = [at, strip.length - at].some((distance) => distance % Math.min(width, 4) === 0);
  // The longer the strip, the more places there are for a match by chance.
  const places = strip.samples.length > 0 ? strip.length / 8 : width < 4 ? strip.length / 16 : 0;
  const skippedCost = 0.5 + widthCost * (isColumn ? 1 : 2) + (isAligned ? 0 : 2) + Math.log2(1 + places);
  const cost = field ? 0 : cut.length > 0 ? 6 + widthCost : skippedCost + (strip.cost ?? 0);
  const slot = { ...slotIn(trace, strip, at, width), isPartOfField: cut.length > 0 && !field };
  if (width === 1) return field ? [] : [formatted(slot, rows, binary(1, true), cost)];
  // A number that is huge as the script reads it may well be in the other byte order.
  const otherOrderCost = field && Math.abs(Number(field.int)) >= 2 ** 24 ? 0.3 : 1.5;
  const integers = [true, false]
    .filter((order) => order !== field?.little)
    .map((order) => ({
      ...formatted(slot, rows, binary(width, order), cost + (order === little ? 0 : otherOrderCost)),
      isPlain: order === little && cut.length === 0 && (width === strip.length || (width >= 4 && isAligned)),
    }));
  if (width === 3 && isColumn && at % 4 === 0)
    integers.push({ ...formatted(slot, rows, DISC_TIME, cost + 2), isPlain: false });
  return width === 4 && isAligned ? [...integers, formatted(slot, rows, float(little), cost + 3)] : integers;
}

/** Every way to take a number from a strip. `little` is the script's usual byte order. */
export function numberSlots(trace: Trace, strip: Strip, little: boolean): NumberSlot[] {
  const rows = rowsOf(strip);
  const first = strip.place(recordsOf(strip)[0])?.start ?? 0;
  const slots = [
    ...strip.reads.flatMap((read) =>
      read.field ? declared(trace, slotIn(trace, strip, read.start - first, read.length), read) : [],
    ),
    ...textSlots(trace, strip, rows, first),
  ];
  for (let at = 0; at < strip.length; at++)
    for (const width of WIDTH_COSTS.keys())
      slots.push(...binarySlots(trace, strip, rows, { at, width, first, little }));
  const flagged = slots.flatMap((word) => {
    const mayHaveFlags = word.limit === 2 ** 32 && word.at % 4 === 0 && !word.isPartOfField;
    const vary = (count: number): boolean =>
      new Set(word.values.map((value) => (count > 0 ? value % 2 ** count : value >>> (32 + count)))).size > 1;
    const numbers = mayHaveFlags ? FLAG_BITS.filter(vary).map((count) => withoutFlags(word, count)) : [];
    // Flags alone would leave zeros, or one or two values.
    return numbers.filter(({ values }) => new Set(values.filter(Boolean)).size > Math.max(values.length / 2, 2));
  });
  return [...slots, ...flagged].filter(({ values }) => values.every((value) => Number.isInteger(value)));
}
