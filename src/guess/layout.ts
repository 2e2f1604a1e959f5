import type { NumberType } from './region.js';
import type { Column, Rows, Slot } from './rows.js';
import type { Field, Range, Subject } from './subject.js';

/** A number that a script can work out: a sum of fields and of what it already knows. */
export interface Formula {
  terms: { of: Field | 'fileSize' | 'table' | 'tableEnd' | 'count'; times: number }[];
  add: number;
  roundUpTo?: number;
}

export const constant = (add: number): Formula => ({ terms: [], add });

/** How a script knows that the rows are over. */
export type Stop =
  | { kind: 'count'; count: Formula }
  | { kind: 'end'; end: Formula }
  | { kind: 'first-data' }
  | { kind: 'blank'; of: 'name' | 'numbers' };

/** Tells rows apart by some bits of one byte. */
export interface Flag {
  column: Column;
  mask: number;
  isSet: boolean;
}

/** Rows that a search found, and the columns in them that place the entries. Its rows may be a few too many or too few. */
export interface Draft {
  kind: 'pairs' | 'offsets' | 'sizes' | 'records';
  subject: Subject;
  rows: Rows;
  first: number;
  count: number;
  offset?: Column;
  size?: Column;
  /** Where only packed entries have a size, the column that has the others'. */
  plainSize?: Column;
  /** The size column holds each entry's end. */
  sizeIsEnd?: boolean;
  /** That end is the entry's last byte, not the one after it. */
  isEndInclusive?: boolean;
  offsetUnit: number;
  sizeUnit: number;
  /** What entries start at multiples of. */
  alignment: number;
  /** The rows that are no entries, such as folders. */
  skip?: Flag;
  /** For offsets: 0 marks a free slot even in the first row, as no entry can start there. */
  isZeroFree?: boolean;
  /** For offsets: one more row holds the end of the last entry. */
  hasEndRow?: boolean;
  /** For records: whether the size is rounded up to the alignment, or the whole record. */
  pads?: 'data' | 'record';
  /** The evidence from the columns alone. */
  chainBits: number;
  /** How many entries end where the next begins. */
  joints: number;
  /** A rough total of the evidence, which decides what is looked at closely. */
  promise: number;
}

export interface Entries {
  rows: number[];
  offsets: number[];
  sizes: number[];
}

export type Names =
  /** The name that varies in length in each of these rows. */
  | { kind: 'varying'; rows: Rows }
  | { kind: 'fixed'; slot: Slot; isWide: boolean; isSpacePadded: boolean }
  | { kind: 'pool'; pointer: Column; unit: number; pool: number; length?: Column; isWide: boolean };

/** What lies between the place that an entry is given and its content. */
export type EntryHeader =
  /** It is `bytes` long, and states the content's size. */
  | { kind: 'fixed'; size: { at: number; type: NumberType }; bytes: number }
  /** It states the content's size, and takes the rest. */
  | { kind: 'varying'; size: { at: number; type: NumberType } }
  /** It is the entry's terminated name. */
  | { kind: 'name' };

export interface Packing {
  codec: string;
  /** Where the unpacked size is: in the table, or so many bytes into the entry. Below 0, that is in its header. */
  size?: Column | { inEntry: number; big: boolean };
  /** The stream starts this far into the entry. */
  skip: number;
  /** Which entries are packed. */
  when: 'always' | 'sizes-differ' | 'size-given' | Flag;
  /** How many were tried, all with success. */
  unpacked: number;
}

/** One piece of evidence: how unlikely it is by chance, and what to tell the user. */
export interface Clue {
  bits: number;
  text?: string;
  /** It shows that there are rows, but not which numbers in them place the entries. */
  isOfRows?: boolean;
  /** It counts against entries in which nothing speaks of files, and falls away if they unpack. */
  isOfStrangeness?: boolean;
  /** It comes from what the entries hold, and so bears out where they were placed. */
  isOfContent?: boolean;
}

/** A complete hypothesis, from which a script can be written. */
export interface Layout extends Draft {
  lead: number;
  /** Where the rows lie in the table's region. */
  tableRange: Range;
  start: Formula;
  stop: Stop;
  stopBits: number;
  /** What is added to each offset, or where the first entry is if there are no offsets. */
  base: number;
  /** Offsets are rounded up to this. */
  roundsTo?: number;
  baseFormula: Formula;
  /** For offsets with no end row: where the last entry ends. */
  dataEnd?: Formula;
  /** For records: where the data starts and ends, from a record's anchor and from that plus its size. */
  dataAt?: Range;
  entries: Entries;
  header?: EntryHeader;
  /** The evidence that the data begins and ends where the file has room for it. */
  fitBits?: number;
  /** Each entry has a field that agrees with the length that the table leaves it. */
  hasOwnSizes?: boolean;
  names?: Names;
  packing?: Packing;
  /** For a packed table: where its stream starts, and the fields with its two sizes. */
  stream?: { start: Formula; storedSize?: Field; size?: Field };
  /** The entries are under the table's XOR key too. */
  isDataScrambled?: boolean;
  /** Where the other rows that it reads, and the pool of names, start. */
  places: Map<Rows | 'pool', { start: Formula; lead: number }>;
  /** The share of the file that is accounted for. */
  coverage: number;
  /** A field gives the count, and nothing is left of the file but a short header and padding. */
  isExact?: boolean;
  clues: Clue[];
  /** What shows it to be wrong or a part of the truth, whatever its evidence. */
  objection?: string;
}

export function totalBits(
  { clues }: Pick<Layout, 'clues'>,
  counts: (clue: Clue) => boolean | undefined = () => true,
): number {
  return clues.reduce((total, clue) => (counts(clue) ? total + clue.bits : total), 0);
}

/** What accounts for more of the file is better, unless the other has far more evidence. */
export const rankOf = (layout: Layout): number => totalBits(layout) * layout.coverage ** 3;
