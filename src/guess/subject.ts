import { BYTE, type NumberType, numberType, type Region, USUAL_TYPES } from './region.js';

/** A number outside the table, such as a header's count. */
export interface Field {
  region: Region;
  at: number;
  type: NumberType;
  value: number;
  /** What the field's place is fixed against. */
  from: 'start' | 'end' | 'table' | 'tableEnd';
  /** In bits: the more fields there are like it, the less a match with it means. */
  doubt: number;
}

export type Range = [start: number, end: number];

/** How the region that holds the table was made from the bytes of a file. */
export type Scrambling = { kind: 'xor'; key: Uint8Array } | { kind: 'packed'; codec: string; stored: Range };

const HEADER_BYTES = 400;
const FOOTER_BYTES = 96;
const LONG_TYPES = [numberType(8, false), numberType(8, true)];

/** What one search looks at: where a table may be, and where its entries would be. */
export class Subject {
  readonly table: Region;
  readonly data: Region;
  /** The file that the table is in, as stored. */
  readonly index: Region;
  readonly scrambling?: Scrambling;
  /** Whether places in the table's region are also places in the data's. */
  readonly isOneSpace: boolean;
  /** The numbers near either end of the files, the least doubtful first. */
  readonly fields: Field[];
  /** The places past the header that the least doubtful of the wide fields may point to. */
  readonly pointers: number[];
  private readonly byValue = new Map<number, Field[]>();

  constructor(index: Region, data: Region, table: Region = index, scrambling?: Scrambling) {
    this.table = table;
    this.data = data;
    this.index = index;
    this.scrambling = scrambling;
    this.isOneSpace = index === data && scrambling?.kind !== 'packed';
    this.fields = [...new Set([index, table])]
      .flatMap((region) => [
        ...fieldsIn(region, [0, HEADER_BYTES], 'start', 0),
        ...fieldsIn(region, [Math.max(region.size - FOOTER_BYTES, 0), region.size], 'end', region.size),
      ])
      .sort((a, b) => a.doubt - b.doubt);
    const pointers = this.fields.filter(({ type, doubt }) => type.bytes >= 4 && doubt < 4.5);
    this.pointers = [...new Set(pointers.map(({ value }) => value))].filter((at) => at > 256 && at < table.size);
    for (const field of this.fields) {
      const equals = this.byValue.get(field.value);
      if (equals) equals.push(field);
      else this.byValue.set(field.value, [field]);
    }
  }

  /** Whether a pointer leads to a place, or to less than `reach` bytes before it. */
  pointsNear(at: number, reach: number): boolean {
    return this.pointers.some((place) => at >= place && at < place + reach);
  }

  fieldsWith(value: number): readonly Field[] {
    return this.byValue.get(value) ?? [];
  }
}

/** Every reading of a range as numbers. They are the more doubtful the farther they lie from `landmark`. */
export function fieldsIn(region: Region, [start, end]: Range, from: Field['from'], landmark: number): Field[] {
  const types = region.size < 2 ** 32 ? [...USUAL_TYPES, BYTE] : [...LONG_TYPES, ...USUAL_TYPES, BYTE];
  const fields: Field[] = [];
  // A title or reserved zeros in a header are one field, however long, so they hardly make the next ones doubtful.
  let [run, passed] = [0, 0];
  for (let at = Math.max(start, 0); at < end; at++) {
    const byte = from === 'start' ? region.byte(at - 1) : -1;
    run = byte === 0 || (byte >= 0x20 && byte < 0x7f) ? run + 1 : 0;
    if (run > 24) passed++;
    for (const type of types) {
      const value = at + type.bytes <= end ? region.number(at, type) : 0;
      if (value === 0 || value > 2 ** 48) continue;
      const distance = at < landmark ? landmark - at - type.bytes : at - landmark;
      // One byte of a signature equals some count every so often.
      const narrowness = type.bytes === 1 ? (at < 4 ? 10 : 6) : Number(type.bytes === 2);
      const misalignment = distance % Math.min(type.bytes, 4) === 0 ? 0 : 1.5;
      const doubt = Math.log2((distance - passed * 0.9) / 8 + 1) + narrowness + misalignment + (from === 'end' ? 1 : 0);
      fields.push({ region, at, type, value, from, doubt });
    }
  }
  return fields;
}
