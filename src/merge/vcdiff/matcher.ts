import { sameBytes } from '#platform/bytes';
import { NO_BYTES, type Source, viewOf } from '../../io/index.js';

/** A run of the target that the source has too. `at` counts from the start of the target's window. */
export interface Copy {
  at: number;
  from: number;
  length: number;
}

const HASHED_BYTES = 16;
/** A copy that carries on where the last one would have is cheap to address, so it may be short. */
const SHORTEST_RESUMED = 6;
const MOST_INDEXED_BLOCKS = 2 ** 22;
/** A source up to this size is held in memory. A larger one is read a page at a time. */
const HELD_BYTES = 32 * 2 ** 20;
const PAGE_BYTES = 64 * 1024;
const COMPARED_AT_ONCE = 4096;
const SMALL_EDITS = [0, 16, 192];

function hashAt(view: DataView, at: number): number {
  let hash = 0;
  for (let word = at; word < at + HASHED_BYTES; word += 4) {
    hash = Math.imul(hash ^ view.getInt32(word, true), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

/** Finds the runs that a target shares with a source of any size, in bounded memory. */
export class Matcher {
  private readonly source: Source;
  /** Every this many bytes of the source, a block is indexed. */
  private readonly stride: number;
  /** Pairs of a block's hash and its number plus one, made on first use. */
  private index?: Int32Array;
  private page = NO_BYTES;
  private pageStart = 0;
  /** From a position in the target to the same one in the source, as of the last copy. */
  private displacement = 0;
  private readonly displacementAtEnd: number;

  constructor(source: Source, targetSize: number) {
    this.displacementAtEnd = source.size - targetSize;
    this.source = source;
    this.stride = 2 ** Math.max(2, Math.ceil(Math.log2(source.size / MOST_INDEXED_BLOCKS)));
    if (source.size <= HELD_BYTES) this.page = source.read();
  }

  /** Call it for each window in turn. `start` is the window's position in the target. */
  copiesIn(window: Uint8Array, start: number): Copy[] {
    const view = viewOf(window);
    const copies: Copy[] = [];
    let covered = 0;
    for (let at = 0; at < window.length; ) {
      let from = start + at + this.displacement;
      let length = this.forward(window, at, from);
      const resumed =
        length < COMPARED_AT_ONCE && !this.index ? this.afterSmallEdit(window, at + length, start) : undefined;
      if (resumed && length < SHORTEST_RESUMED) ({ at, from, length } = resumed);
      else if (!resumed && length < COMPARED_AT_ONCE && at + HASHED_BYTES <= window.length) {
        const found = this.lookUp(hashAt(view, at));
        const other = found < 0 || found === from ? 0 : this.forward(window, at, found);
        if (other >= length + HASHED_BYTES) [from, length] = [found, other];
      }
      if (length < SHORTEST_RESUMED) {
        // Long stretches of new data are crossed in odd steps, which still meet the source's blocks.
        at += Math.min((at - covered) >> 12, 15) | 1;
        continue;
      }
      const end = at + length;
      const earlier = this.backward(window, at, from);
      at -= earlier;
      from -= earlier;
      while (copies.length > 0 && copies[copies.length - 1].at >= at) copies.pop();
      const last = copies.at(-1);
      const overlap = last ? Math.max(0, last.at + last.length - at) : 0;
      copies.push({ at: at + overlap, from: from + overlap, length: end - at - overlap });
      this.displacement = from - start - at;
      at = covered = end;
    }
    return copies;
  }

  /** A long copy that starts soon after `at`, in line with the last one or with the end. A few small edits need no index. */
  private afterSmallEdit(window: Uint8Array, at: number, start: number): Copy | undefined {
    for (const ahead of SMALL_EDITS) {
      for (const displacement of [this.displacement, this.displacementAtEnd]) {
        const from = start + at + ahead + displacement;
        const length = this.forward(window, at + ahead, from);
        if (length >= COMPARED_AT_ONCE) return { at: at + ahead, from, length };
      }
    }
    return undefined;
  }

  private lookUp(hash: number): number {
    this.index ??= this.buildIndex();
    const slot = (hash << 1) & (this.index.length - 1);
    return this.index[slot] === hash ? (this.index[slot + 1] - 1) * this.stride : -1;
  }

  private buildIndex(): Int32Array {
    const { source, stride } = this;
    const index = new Int32Array(
      2 * 2 ** Math.ceil(Math.log2(Math.min((2 * source.size) / stride + 1, MOST_INDEXED_BLOCKS))),
    );
    let start = 0;
    for (const chunk of source.chunks()) {
      const view = viewOf(chunk);
      for (let at = 0; at + HASHED_BYTES <= chunk.length; at += stride) {
        const hash = hashAt(view, at);
        const slot = (hash << 1) & (index.length - 1);
        // The first of several equal blocks starts the longest copy of a run.
        if (index[slot + 1] !== 0) continue;
        index[slot] = hash;
        index[slot + 1] = (start + at) / stride + 1;
      }
      start += chunk.length;
    }
    return index;
  }

  /** Makes `page` hold a position of the source, and returns where. */
  private seek(position: number): number {
    if (position < this.pageStart || position >= this.pageStart + this.page.length) {
      this.pageStart = position - (position % PAGE_BYTES);
      const length = Math.min(PAGE_BYTES, this.source.size - this.pageStart);
      if (this.page.length !== length) this.page = new Uint8Array(length);
      this.source.readInto(this.page, this.pageStart);
    }
    return position - this.pageStart;
  }

  /** How many bytes are equal from these positions on. */
  private forward(window: Uint8Array, at: number, from: number): number {
    const limit = from < 0 ? 0 : Math.min(window.length - at, this.source.size - from);
    let length = 0;
    while (length < limit) {
      const offset = this.seek(from + length) - length;
      const { page } = this;
      const end = Math.min(limit, page.length - offset, length + COMPARED_AT_ONCE);
      const isLongRun =
        length >= COMPARED_AT_ONCE &&
        sameBytes(page.subarray(offset + length, offset + end), window.subarray(at + length, at + end));
      if (isLongRun) length = end;
      for (; length < end; length++) if (page[offset + length] !== window[at + length]) return length;
    }
    return length;
  }

  /** The same for the bytes before these positions. The limit keeps repetitive data from taking quadratic time. */
  private backward(window: Uint8Array, at: number, from: number): number {
    const limit = Math.min(at, from, this.stride * 64);
    let length = 0;
    while (length < limit) {
      const offset = this.seek(from - length - 1);
      if (this.page[offset] !== window[at - length - 1]) break;
      length++;
    }
    return length;
  }
}
