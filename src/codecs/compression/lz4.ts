import { unpackNatively } from '#platform/lz4';
import type { Codec } from '../types.js';
import { copyLiterals, copyMatch } from './core/copy.js';
import { decoder, encoder } from './core/define.js';
import { Matcher } from './core/matcher.js';
import type { Output } from './core/output.js';
import { dictionaryOf } from './core/parameter.js';
import type { Reader } from './core/reader.js';
import { cutShort } from './failures.js';

/** A token holds a count of literals and a match length, 4 bits each. Then come the literals and a 16-bit distance. */
export const WINDOW = 65535;
const MIN_MATCH = 4;
const CONTINUED = 15;
/** Fast decoders rely on a block's last match starting, and ending, at least this far from its end. */
const LAST_MATCH = { start: 12, end: 5 };

/** One byte of a block stands for at most this many. */
const MAX_EXPANSION = 255;
/** The native decoder needs a copy of its input. */
const LARGEST_NATIVE_BYTES = 2 ** 24;

/** Stops at the end of the input, or after `most` bytes. */
export function unpackBlock(input: Reader, output: Output, most: number): void {
  const { bytes, end } = input;
  const stop = output.open(Math.min(most, end * MAX_EXPANSION + 1));
  let from = 0;
  let { at } = output;
  while (at < stop) {
    if (from >= end) throw cutShort();
    const token = bytes[from++];
    let literals = token >> 4;
    for (let more = literals === CONTINUED ? 255 : 0; more === 255 && from < end; literals += more)
      more = bytes[from++];
    if (literals > stop - at) literals = stop - at;
    if (from + literals > end) throw cutShort();
    copyLiterals(input, from, output, at, literals);
    from += literals;
    at += literals;
    if (at === stop || from === end) break;

    if (from + 2 > end) throw cutShort();
    const distance = bytes[from] | (bytes[from + 1] << 8);
    from += 2;
    let length = token & CONTINUED;
    for (let more = length === CONTINUED ? 255 : 0; more === 255; length += more) {
      if (from >= end) throw cutShort();
      more = bytes[from++];
    }
    length = Math.min(length + MIN_MATCH, stop - at);
    copyMatch(output, at, distance, length);
    at += length;
  }
  if (from < end && at - output.at < most) throw output.overflow();
  output.at = at;
}

export function packBlock(data: Uint8Array, output: Output): void {
  const matcher = new Matcher(data, { maxDistance: WINDOW, minLength: MIN_MATCH, maxLength: data.length });
  const writeLiterals = (start: number, end: number, matchNibble: number): void => {
    output.byte((Math.min(end - start, CONTINUED) << 4) | matchNibble);
    writeContinuation(output, end - start);
    output.append(data.subarray(start, end));
  };
  for (const { start, at, length, distance } of matcher.sequences(0, Math.max(0, data.length - LAST_MATCH.end))) {
    if (length === 0 || at > data.length - LAST_MATCH.start) {
      writeLiterals(start, data.length, 0);
      return;
    }
    writeLiterals(start, at, Math.min(length - MIN_MATCH, CONTINUED));
    output.littleEndian(distance, 2);
    writeContinuation(output, length - MIN_MATCH);
  }
}

function writeContinuation(output: Output, length: number): void {
  if (length < CONTINUED) return;
  output.fill(255, Math.floor((length - CONTINUED) / 255));
  output.byte((length - CONTINUED) % 255);
}

const { decode } = decoder('clipped', (input, output, spec) => {
  const dictionary = dictionaryOf(spec);
  if (dictionary) output.preload(dictionary.subarray(-WINDOW));
  unpackBlock(input, output, output.room);
});

export const lz4: Codec = {
  decode(input, size, spec, spare) {
    const isPlain = !dictionaryOf(spec) && size <= Math.min(input.length * MAX_EXPANSION, LARGEST_NATIVE_BYTES);
    return (isPlain && unpackNatively(input, size)) || decode(input, size, spec, spare);
  },
  ...encoder(packBlock),
};
