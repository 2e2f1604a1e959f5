import type { BitOrder } from './huffman.js';
import { forEachToken, type MatchRules } from './matcher.js';
import type { Output } from './output.js';
import type { Reader } from './reader.js';

/** A word of flags that says of each of the next items whether it is a literal or a match. */
export interface FlagWord {
  bytes: 1 | 2 | 4;
  /** With `msb` the first item's flag is the highest bit, and the word is big-endian. */
  order: BitOrder;
  /** How many of its bits are flags, if not all. */
  count?: number;
  /** The flag that marks a match. */
  match: 0 | 1;
  /** The next word comes before the last item of this one. */
  comesEarly?: boolean;
}

/** The most common kind of compression in games. Its dialects differ in their flags and in how a match is spelled. */
export interface FlaggedLz {
  flags: FlagWord;
  /** Literals are pairs of bytes. */
  isWide?: boolean;
  /** Reads one match and copies it. `false` marks the end of the stream. `word` is the present word of flags. */
  read(input: Reader, output: Output, word: number): undefined | false;
  /** For a dialect that scrambles its literals. It is its own inverse. */
  mask?(at: number): number;
}

export interface WritableFlaggedLz extends FlaggedLz {
  rules: MatchRules;
  /** The bytes of a match. */
  write(distance: number, length: number, at: number): number[];
  /** What follows a match's flag to end the stream. */
  end?: number[];
}

/** Copies as much of a match as the stated size has room for. */
export function clippedMatch(output: Output, distance: number, length: number): undefined {
  output.match(distance, Math.min(length, output.room));
}

/** The same, where the window starts out as zeros. */
export function matchOverZeros(output: Output, distance: number, length: number): undefined {
  const zeros = Math.max(Math.min(distance - output.at, length, output.room), 0);
  output.fill(0, zeros);
  if (zeros < length && output.room > 0) clippedMatch(output, distance, length - zeros);
}

/** Fills `output` to its limit, or stops where the input does. */
export function unpackFlagged(input: Reader, output: Output, { flags, isWide, read, mask }: FlaggedLz): void {
  const { bytes, order, count = bytes * 8, match, comesEarly } = flags;
  const nextWord = (): number =>
    input.ended ? 0 : order === 'msb' ? input.bigEndian(bytes) : input.littleEndian(bytes);
  const mirror = order === 'msb' ? bytes * 8 - 1 : 0;
  for (let word = 0, used = count; output.room > 0; ) {
    if (used === count) {
      word = nextWord();
      used = 0;
    }
    const present = word;
    const isMatch = ((word >>> (used++ ^ mirror)) & 1) === match;
    if (comesEarly && used === count) {
      word = nextWord();
      used = 0;
    }
    if (input.ended) return;
    if (isMatch) {
      if (read(input, output, present) === false) return;
    } else if (isWide) output.literals(input, Math.min(2, output.room));
    else output.byte(mask ? input.byte() ^ mask(output.at) : input.byte());
  }
}

export function packFlagged(data: Uint8Array, output: Output, dialect: WritableFlaggedLz): void {
  const { flags, isWide, rules, write, mask, end } = dialect;
  const { bytes, order, count = bytes * 8, match, comesEarly } = flags;
  let place = 0;
  let used = count;
  const startWord = (): void => {
    [place, used] = [output.at, 0];
    output.fill(0, bytes);
  };
  const flag = (bit: number): void => {
    if (used === count) startWord();
    output.bytes[place + (used >> 3)] |= bit << (order === 'msb' ? 7 - (used & 7) : used & 7);
    if (++used === count && comesEarly) startWord();
  };
  const writeMatch = (item: number[]): void => {
    flag(match);
    output.append(item);
  };
  let at = 0;
  const literal = (): void => {
    flag(1 - match);
    output.byte(mask ? data[at] ^ mask(at) : data[at]);
    if (isWide) output.byte(data[at + 1] ?? 0);
    at += isWide ? 2 : 1;
  };
  const unit = isWide ? 2 : 1;
  const allows = (length: number, distance: number): boolean =>
    distance % unit === 0 && rules.allows?.(length, distance) !== false;
  forEachToken(
    data,
    { ...rules, allows },
    () => {},
    (length, distance, start) => {
      while (at < start) literal();
      // A wide match starts and ends between pairs.
      const usable = Math.floor((start + length - at) / unit) * unit;
      if (usable < rules.minLength) return;
      writeMatch(write(distance, usable, at));
      at += usable;
    },
  );
  while (at < data.length) literal();
  if (end) writeMatch(end);
}
