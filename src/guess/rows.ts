import { type NumberType, numberType, type Region } from './region.js';

/** How a name of no fixed length is stored. */
export interface NameCoding {
  /** The field before the name that gives its length. Without one, the name ends at `terminator`. */
  length?: { at: number; type: NumberType; countsBytes: boolean };
  terminator: number;
  /** UTF-16, little-endian. */
  isWide: boolean;
  /** The name and its terminator are padded to a multiple of this. */
  alignment: number;
  /** The padding reaches to such a place in the file, wherever the name starts. */
  alignsInFile?: boolean;
}

/**
 * A sequence of rows with the same fields. Each row has an anchor, from which fields are addressed: the start of its name
 * where names vary in length. A negative address counts back from there, and any other from the name's end.
 * Where a row starts, relative to its anchor, is called its lead, and is settled last.
 */
export class Rows {
  readonly region: Region;
  /** The bytes of a row, without a name that varies in length. */
  readonly period: number;
  readonly coding?: NameCoding;
  /** The anchor of row 0, or the number of the first listed row. */
  private readonly origin: number;
  private readonly heads?: readonly number[];
  private readonly tails?: readonly number[];

  private constructor(
    region: Region,
    period: number,
    origin: number,
    heads?: readonly number[],
    tails?: readonly number[],
    coding?: NameCoding,
  ) {
    this.region = region;
    this.period = period;
    this.origin = origin;
    this.heads = heads;
    this.tails = tails;
    this.coding = coding;
  }

  static evenlySpaced(region: Region, period: number, origin = 0): Rows {
    return new Rows(region, period, origin);
  }

  static listed(region: Region, period: number, heads: number[], tails: number[], coding?: NameCoding): Rows {
    return new Rows(region, period, 0, heads, tails, coding);
  }

  /** The same rows under numbers that are higher by `shift`, so that they can be read in step with others. */
  renumbered(shift: number): Rows {
    const origin = this.origin + (this.heads ? shift : -shift * this.period);
    return new Rows(this.region, this.period, origin, this.heads, this.tails, this.coding);
  }

  /** How many rows were listed. Evenly spaced ones go on in both directions. */
  get length(): number {
    return this.heads?.length ?? Number.POSITIVE_INFINITY;
  }

  /** NaN for a row that was not listed. */
  head(row: number): number {
    return this.heads ? (this.heads[row - this.origin] ?? Number.NaN) : this.origin + row * this.period;
  }

  tail(row: number): number {
    return this.tails ? (this.tails[row - this.origin] ?? Number.NaN) : this.origin + row * this.period;
  }

  position(row: number, at: number): number {
    return (at < 0 ? this.head(row) : this.tail(row)) + at;
  }

  start(row: number, lead: number): number {
    return this.head(row) + lead;
  }

  end(row: number, lead: number): number {
    return this.tail(row) + lead + this.period;
  }
}

/** Bytes at the same address in every row. */
export interface Slot {
  rows: Rows;
  at: number;
  bytes: number;
}

export interface Column extends Slot {
  type: NumberType;
  /** Its numbers count from their own place. */
  isSelfRelative?: boolean;
}

export function column(rows: Rows, at: number, type: NumberType): Column {
  return { rows, at, bytes: type.bytes, type };
}

/** The 32 bits whose low bytes a column reads. */
export function asWord({ rows, at, type }: Column): Column {
  return column(rows, type.big ? at + type.bytes - 4 : at, numberType(4, type.big));
}

export function valueAt({ rows, at, type, isSelfRelative }: Column, row: number): number {
  const position = rows.position(row, at);
  return rows.region.number(position, type) + (isSelfRelative ? position : 0);
}

/** The addresses at which `bytes` more fit into a row beside the slots that are known. */
export function freeAddresses(rows: Rows, known: readonly Slot[], bytes: number): number[] {
  const taken = slotsOf(rows, known);
  const [low, high] = spanOf(rows, taken);
  const addresses: number[] = [];
  for (let at = high - rows.period; at + bytes <= low + rows.period; at++) {
    const crossesName = rows.coding !== undefined && at < 0 && at + bytes > 0;
    if (!crossesName && !taken.some((slot) => at < slot.at + slot.bytes && slot.at < at + bytes)) addresses.push(at);
  }
  return addresses;
}

/** Those of the slots that lie in these rows, with the field that holds a name's length. */
export function slotsOf(rows: Rows, slots: readonly (Slot | undefined)[]): Slot[] {
  const length = rows.coding?.length;
  const own = slots.filter((slot): slot is Slot => slot?.rows === rows);
  return length ? [...own, column(rows, length.at, length.type)] : own;
}

/** The lowest and highest address that a row must include. */
export function spanOf(rows: Rows, slots: readonly Slot[]): [low: number, high: number] {
  let low = rows.coding ? 0 : Number.POSITIVE_INFINITY;
  let high = rows.coding ? 0 : Number.NEGATIVE_INFINITY;
  for (const { at, bytes } of slots) {
    low = Math.min(low, at);
    high = Math.max(high, at + bytes);
  }
  return [low, high];
}

/** At most `most` items, evenly spread, with the first and the last among them. */
export function sampleOf<Item>(items: readonly Item[], most: number): Item[] {
  if (items.length <= most) return [...items];
  return Array.from({ length: most }, (_, index) => items[Math.round((index * (items.length - 1)) / (most - 1))]);
}

export function range(from: number, to: number): number[] {
  const numbers: number[] = [];
  for (let number = from; number < to; number++) numbers.push(number);
  return numbers;
}

/** The first of the items with the highest rating. */
export function best<Item>(items: Iterable<Item>, rate: (item: Item) => number): Item | undefined {
  let found: Item | undefined;
  let highest = Number.NEGATIVE_INFINITY;
  for (const item of items) {
    const rating = rate(item);
    if (rating > highest) [found, highest] = [item, rating];
  }
  return found;
}
