import { latin1Text, NO_BYTES, type Source } from '../io/index.js';

const WINDOW_BYTES = 2 ** 14;

/** Reads a file that may start at some place in a source. Numbers past the source's end are NaN, which fails every test. */
export class Peek {
  /** How many bytes there are from the start on. */
  readonly room: number;
  /** How much has been read from the source. */
  loadedBytes = 0;
  private readonly source: Source;
  private readonly start: number;
  private window: Uint8Array;
  private windowAt = 0;

  /** `head` is what the caller has already read from `start` on. */
  constructor(source: Source, start: number, head: Uint8Array = NO_BYTES) {
    this.source = source;
    this.start = start;
    this.room = source.size - start;
    this.window = head;
  }

  /** As many of these bytes as there are. */
  bytes(at: number, length: number): Uint8Array {
    const count = Math.min(length, this.room - at);
    if (!(at >= 0 && count > 0)) return NO_BYTES;
    if (at < this.windowAt || at + count > this.windowAt + this.window.length) {
      this.window = this.source.read(this.start + at, Math.min(Math.max(count, WINDOW_BYTES), this.room - at));
      this.windowAt = at;
      this.loadedBytes += this.window.length;
    }
    return this.window.subarray(at - this.windowAt, at - this.windowAt + count);
  }

  byte(at: number): number {
    return this.window[at - this.windowAt] ?? this.bytes(at, 1)[0] ?? Number.NaN;
  }

  little(at: number, bytes = 4): number {
    let value = 0;
    for (let index = 0; index < bytes; index++) value += this.byte(at + index) * 256 ** index;
    return value;
  }

  big(at: number, bytes = 4): number {
    let value = 0;
    for (let index = 0; index < bytes; index++) value = value * 256 + this.byte(at + index);
    return value;
  }

  text(at: number, length: number): string {
    return latin1Text(this.bytes(at, length));
  }

  /** Whether four letters, digits or spaces are there, as a chunk's tag has. */
  hasTag(at: number): boolean {
    return /^[\w ]{4}$/.test(this.text(at, 4));
  }

  /** The first place from `at` on that has a byte. NaN if none does. */
  find(byte: number, at: number): number {
    for (let from = at; from < this.room; from += WINDOW_BYTES) {
      const held = from >= this.windowAt ? this.window.indexOf(byte, from - this.windowAt) : -1;
      if (held >= 0) return this.windowAt + held;
      const found = this.bytes(from, WINDOW_BYTES).indexOf(byte);
      if (found >= 0) return from + found;
    }
    return Number.NaN;
  }
}

/** A type of file whose length follows from its own structure. */
export interface Measure {
  /** What it starts with, or has `at` that far in. As Latin-1 text. */
  magic: string[];
  at?: number;
  /** Whether many other files have those bytes too, so that only the structure tells. */
  isHint?: boolean;
  /** For a type that the table of file types does not know. */
  extension?: string;
  /** NaN where the bytes are not such a file. The caller checks that it fits. */
  lengthOf(file: Peek): number;
}

export const NO: number = Number.NaN;
