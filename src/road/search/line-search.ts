import { concatBytes, copyOf, type Encoding, UTF8 } from '../../io/index.js';
import type { Line } from './query.js';

const BLOCK_BYTES = 4 * 2 ** 20;
/** A line longer than a block is cut, and this much of it is searched again with the next block. */
const OVERLAP_BYTES = 4096;
const SHOWN_CHARACTERS = 300;

const utf8 = new TextDecoder();
const utf16 = new TextDecoder('utf-16le');

/** One way to read bytes as text, and how many lines that has given so far. */
interface Reading {
  decode(block: Uint8Array): string;
  linesBefore: number;
}

/** Matches a pattern against the lines of content that arrives in chunks, in each encoding that it may be in. */
export class LineSearch {
  readonly lines: Line[] = [];
  private readonly pattern: RegExp;
  private readonly wantsAll: boolean;
  private readonly readings: Reading[];
  private pending: Uint8Array[] = [];
  private pendingBytes = 0;

  /** `pattern` must be global. Without `wantsAll` the search ends at the first line. */
  constructor(pattern: RegExp, encoding: Encoding, wantsAll: boolean) {
    this.pattern = pattern;
    this.wantsAll = wantsAll;
    // Text in UTF-16 has zero bytes in its spaces and line ends, and may start at an odd offset of a binary file.
    const wide = (start: number) => (block: Uint8Array) =>
      block.includes(0) ? utf16.decode(block.subarray(start)) : '';
    const decoders = [(block: Uint8Array) => utf8.decode(block), wide(0), wide(1)];
    if (encoding !== UTF8) decoders.unshift((block) => encoding.decode(block));
    this.readings = decoders.map((decode) => ({ decode, linesBefore: 0 }));
  }

  add(chunk: Uint8Array): void {
    if (this.isDone) return;
    this.pending.push(copyOf(chunk));
    this.pendingBytes += chunk.length;
    if (this.pendingBytes < BLOCK_BYTES) return;
    const block = concatBytes(this.pending);
    const lineEnd = block.lastIndexOf(0x0a, block.length - 2) + 1;
    const isCut = block.length - lineEnd > BLOCK_BYTES / 2;
    const end = isCut ? block.length : lineEnd + Number(block[lineEnd] === 0);
    this.search(block.subarray(0, end));
    this.pending = [block.subarray(isCut ? end - OVERLAP_BYTES : end)];
    this.pendingBytes = this.pending[0].length;
  }

  finish(): Line[] {
    if (!this.isDone) this.search(this.pending.length === 1 ? this.pending[0] : concatBytes(this.pending));
    return this.lines;
  }

  private get isDone(): boolean {
    return this.lines.length > 0 && !this.wantsAll;
  }

  private search(block: Uint8Array): void {
    // A line of ASCII matches in several encodings, and is given once.
    const seen = new Set<number>();
    for (const reading of this.readings) {
      if (this.isDone) return;
      for (const line of this.linesOf(reading.decode(block), reading)) {
        if (!seen.has(line.number)) this.lines.push(line);
        seen.add(line.number);
        if (!this.wantsAll) break;
      }
    }
  }

  private *linesOf(text: string, reading: Reading): Generator<Line> {
    const { pattern } = this;
    let counted = 0;
    const countUpTo = (end: number): void => {
      for (let at = text.indexOf('\n', counted); at >= 0 && at < end; at = text.indexOf('\n', at + 1))
        reading.linesBefore++;
      counted = end;
    };
    for (let from = 0; from < text.length; ) {
      pattern.lastIndex = from;
      const match = pattern.exec(text);
      if (!match || (match.index === text.length && text.endsWith('\n'))) break;
      const start = match.index === 0 ? 0 : text.lastIndexOf('\n', match.index - 1) + 1;
      const next = text.indexOf('\n', match.index);
      const end = next < 0 ? text.length : next;
      const line = text.slice(start, end).replace(/\r$/, '');
      from = end + 1;
      // A pattern such as `[^x]*` can run on into the next line, where it must not.
      const column = line.search(pattern);
      if (column < 0) continue;
      countUpTo(start);
      yield { number: reading.linesBefore + 1, text: excerpt(line, column) };
    }
    if (this.wantsAll) countUpTo(text.length);
  }
}

/** A line of text as it is, and of binary data or a very long line only the readable run around the match. */
function excerpt(line: string, column: number): string {
  const start = line.length > SHOWN_CHARACTERS ? Math.max(column - SHOWN_CHARACTERS / 3, 0) : 0;
  const before = line.slice(start, column).replace(/^.*[^\P{Cc}\t]/su, '');
  return before + line.slice(column, start + SHOWN_CHARACTERS).replace(/(?!^)[^\P{Cc}\t].*$/su, '');
}
