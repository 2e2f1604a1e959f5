import { latin1Text, type Source } from '../io/index.js';

/** How a number is stored. Every type has all four fields, which keeps the search's inner loops fast. */
export interface NumberType {
  bytes: number;
  big: boolean;
  /** The bits that count, where the others are flags. 0 is all. */
  mask: number;
  /** For a number written out in digits. 0 is binary. */
  radix: number;
}

export function numberType(bytes: number, big: boolean, mask = 0, radix = 0): NumberType {
  return { bytes, big, mask, radix };
}

/** The top bits of a 32-bit number may be flags. */
export const FLAGLESS_MASK = 0x0fffffff;

export const BYTE: NumberType = numberType(1, false);
/** 32 and 16 bits, in either byte order. */
export const USUAL_TYPES: readonly NumberType[] = [4, 2].flatMap((bytes) => [
  numberType(bytes, false),
  numberType(bytes, true),
]);

/** Counts reads, so that a search stops after the same work on any machine. */
export interface Effort {
  spent: number;
}

const PAGE_BYTES = 2 ** 15;
/** Pages overlap, so that no number lies in two. */
const OVERLAP_BYTES = 8;
const MOST_PAGES = 512;
/** Loading a page takes about as long as this many reads. */
const PAGE_EFFORT = 1500;
const DIGITS: Record<number, RegExp> = { 8: /^ *([0-7]+)[ \0]*$/, 10: /^ *(\d+)[ \0]*$/, 16: /^([\da-f]+)$/i };

/** A source that is read at scattered places, through a cache. Reading outside it is no error. */
export class Region {
  readonly source: Source;
  readonly size: number;
  readonly effort: Effort;
  private readonly pages: (DataView | undefined)[];
  private loadedPages = 0;

  constructor(source: Source, effort: Effort) {
    this.source = source;
    this.size = source.size;
    this.effort = effort;
    this.pages = new Array(Math.ceil(source.size / PAGE_BYTES)).fill(undefined);
  }

  /** -1 outside. */
  byte(at: number): number {
    if (!(at >= 0 && at < this.size)) return -1;
    this.effort.spent++;
    const index = Math.floor(at / PAGE_BYTES);
    return (this.pages[index] ?? this.load(index)).getUint8(at - index * PAGE_BYTES);
  }

  /** Infinity outside, so that the value fails any test of its range. */
  number(at: number, type: NumberType): number {
    const { bytes, big, mask } = type;
    if (!(at >= 0 && at + bytes <= this.size)) return Number.POSITIVE_INFINITY;
    this.effort.spent++;
    if (type.radix !== 0) return this.digits(at, type);
    const index = Math.floor(at / PAGE_BYTES);
    const page = this.pages[index] ?? this.load(index);
    const start = at - index * PAGE_BYTES;
    if (bytes === 4) return mask === 0 ? page.getUint32(start, !big) : page.getUint32(start, !big) & mask;
    if (bytes === 2) return page.getUint16(start, !big);
    if (bytes === 1) return page.getUint8(start);
    if (bytes === 3)
      return page.getUint8(big ? start : start + 2) * 65536 + page.getUint16(big ? start + 1 : start, !big);
    return page.getUint32(big ? start : start + 4, !big) * 2 ** 32 + page.getUint32(big ? start + 4 : start, !big);
  }

  /** As much of a range as there is. The result must not be changed. */
  read(at: number, length: number): Uint8Array {
    const start = Math.min(Math.max(at, 0), this.size);
    const count = Math.max(Math.min(at + length, this.size) - start, 0);
    const index = Math.floor(start / PAGE_BYTES);
    const inPage = start - index * PAGE_BYTES;
    this.effort.spent += 8 + count / 8;
    if (count === 0 || inPage + count > PAGE_BYTES) return this.source.read(start, count);
    const page = this.pages[index] ?? this.load(index);
    return new Uint8Array(page.buffer, page.byteOffset + inPage, count);
  }

  /** Whether a range is one byte repeated, judged by its first bytes and a sample of the rest. */
  isFiller(start: number, end: number): boolean {
    const first = this.byte(start);
    for (let at = Math.min(end, start + 24) - 1; at > start; at--) if (this.byte(at) !== first) return false;
    for (let part = end - start > 24 ? 15 : 0; part > 0; part--)
      if (this.byte(start + Math.floor(((end - start) * part) / 16) + (part & 1)) !== first) return false;
    return this.byte(end - 1) === first;
  }

  private digits(at: number, { bytes, radix }: NumberType): number {
    const first = this.byte(at);
    if (first !== 0x20 && (first < 0x30 || first > 0x39)) return Number.POSITIVE_INFINITY;
    const match = DIGITS[radix].exec(latin1Text(this.read(at, bytes)));
    return match ? Number.parseInt(match[1], radix) : Number.POSITIVE_INFINITY;
  }

  private load(index: number): DataView {
    if (++this.loadedPages > MOST_PAGES) {
      this.pages.fill(undefined);
      this.loadedPages = 1;
    }
    this.effort.spent += PAGE_EFFORT;
    const start = index * PAGE_BYTES;
    const bytes = this.source.read(start, Math.min(PAGE_BYTES + OVERLAP_BYTES, this.size - start));
    const page = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.pages[index] = page;
    return page;
  }
}
