import type { Codec } from '../types.js';
import { copyLiterals, copyMatch } from './core/copy.js';
import { decoder, encoder } from './core/define.js';
import { Matcher, type Sequence } from './core/matcher.js';
import type { Output } from './core/output.js';
import { dictionaryOf } from './core/parameter.js';
import type { Reader } from './core/reader.js';
import { cutShort } from './failures.js';

/**
 * LZO1X and its siblings. An instruction's first byte picks its kind: from 64 a near match, from 32 a middle one, from
 * 16 a far one or the end. Below that it is a run of literals, or a tiny match if literals came just before.
 * Each match ends with 2 bits that count up to 3 literals after it.
 */
interface Dialect {
  nearReach: number;
  /** How many distance bits a near match has in its first byte. */
  nearBits: number;
  /** LZO1Z has distances in the other byte order, and can repeat the last. */
  isZ?: boolean;
}

const KIND = { far: 16, middle: 32, near: 64 };
const MIDDLE_REACH = 0x4000;
const FAR_REACH = 0xbfff;
/** A first byte above this counts literals. */
const FIRST_RUN = 17;
const END = [KIND.far | 1, 0, 0];
const REPEATED_DISTANCE = 0x1c;
/** One byte stands for at most this many. */
const MAX_EXPANSION = 255;

/** A zero field is continued by further bytes: each zero adds 255. */
export function readCount(input: Reader, base: number): number {
  let count = base;
  for (let byte = input.byte(); ; byte = input.byte()) {
    if (byte !== 0) return count + byte;
    count += 255;
  }
}

export function writeCount(output: Output, kind: number, count: number, mask: number): void {
  output.byte(count > mask ? kind : kind | count);
  if (count <= mask) return;
  const zeros = Math.floor((count - mask - 1) / 255);
  output.fill(0, zeros);
  output.byte(count - mask - zeros * 255);
}

function unpack(input: Reader, output: Output, { nearReach, nearBits, isZ = false }: Dialect): void {
  const { bytes, view, end } = input;
  const stop = output.open(end * MAX_EXPANSION);
  const target = output.view;
  const nearMask = (1 << nearBits) - 1;
  const nearLengthBase = nearBits === 3 ? 1 : -1;
  let { at } = output;
  let from = bytes[0] > FIRST_RUN ? 1 : 0;
  let literals = from > 0 ? bytes[0] - FIRST_RUN : 0;
  for (let distance = 0; ; ) {
    // Every instruction is followed by at least the end mark, so its fixed bytes need no check of their own.
    if (from + literals + END.length > end) throw cutShort();
    if (at + literals > stop) throw output.overflow();
    // Up to 3 literals follow a match, and copying them unasked is cheaper than guessing whether there are any.
    if (literals <= 4 && from + 4 <= end) target.setInt32(at, view.getInt32(from, true), true);
    else copyLiterals(input, from, output, at, literals);
    from += literals;
    at += literals;
    const first = bytes[from++];
    let length: number;
    let last = first;
    if (first >= KIND.near) {
      length = (first >> (nearBits + 2)) + nearLengthBase;
      if (!isZ) distance = 1 + ((first >> 2) & nearMask) + (bytes[from++] << nearBits);
      else if ((first & 0x1f) < REPEATED_DISTANCE) {
        last = bytes[from++];
        distance = 1 + ((first & 0x1f) << 6) + (last >> 2);
      }
    } else if (first < KIND.far && literals > 0) {
      const second = bytes[from++];
      if (isZ) last = second;
      length = literals > 3 ? 3 : 2;
      distance =
        1 + (isZ ? (first << 6) + (second >> 2) : (first >> 2) + (second << 2)) + (literals > 3 ? nearReach : 0);
    } else {
      const mask = first >= KIND.middle ? 31 : first >= KIND.far ? 7 : 15;
      let count = first & mask;
      if (count === 0) {
        input.at = from;
        count = readCount(input, mask);
        from = input.at;
      }
      if (first < KIND.far) {
        literals = 3 + count;
        continue;
      }
      if (from + 2 > end) throw cutShort();
      length = 2 + count;
      last = isZ ? (bytes[from] << 8) | bytes[from + 1] : bytes[from] | (bytes[from + 1] << 8);
      from += 2;
      distance = (last >> 2) + (first >= KIND.middle ? 1 : MIDDLE_REACH + ((first & 8) << 11));
      if (first < KIND.middle && distance === MIDDLE_REACH) break;
    }
    if (at + length > stop) throw output.overflow();
    copyMatch(output, at, distance, length);
    at += length;
    literals = last & 3;
  }
  output.at = at;
}

function pack(data: Uint8Array, output: Output, dialect: Dialect): void {
  const matcher = new Matcher(data, {
    maxDistance: FAR_REACH,
    minLength: 3,
    maxLength: data.length,
    allows: (length, distance) => length > 3 || distance <= dialect.nearReach,
  });
  for (const sequence of matcher.sequences()) {
    const { start, at } = sequence;
    const literals = at - start;
    if (start === 0 && literals > 0 && literals <= 255 - FIRST_RUN) output.byte(FIRST_RUN + literals);
    else if (literals > 3) writeCount(output, 0, literals - 3, 15);
    else if (literals > 0) output.bytes[output.at - (dialect.isZ ? 1 : 2)] |= literals;
    output.append(data.subarray(start, at));
    if (sequence.length > 0) writeMatch(output, sequence, dialect);
  }
  output.append(END);
}

function writeMatch(output: Output, { length, distance }: Sequence, { nearReach, nearBits, isZ }: Dialect): void {
  const nearLength = (length - (nearBits === 3 ? 1 : -1)) << (nearBits + 2);
  if (length < 16 && nearLength < 256 && distance <= nearReach) {
    const offset = distance - 1;
    if (isZ) output.append([nearLength | (offset >> 6), offset << 2]);
    else output.append([nearLength | ((offset & ((1 << nearBits) - 1)) << 2), offset >> nearBits]);
    return;
  }
  const offset = distance - (distance <= MIDDLE_REACH ? 1 : MIDDLE_REACH);
  if (distance <= MIDDLE_REACH) writeCount(output, KIND.middle, length - 2, 31);
  else writeCount(output, KIND.far | ((offset >> 11) & 8), length - 2, 7);
  if (isZ) output.bigEndian(offset << 2, 2);
  else output.littleEndian(offset << 2, 2);
}

function lzoCodec(dialect: Dialect): Codec {
  return {
    ...decoder('stated', (input, output, spec) => {
      const dictionary = dictionaryOf(spec);
      if (dictionary) output.preload(dictionary.subarray(-FAR_REACH));
      unpack(input, output, dialect);
    }),
    ...encoder((data, output) => pack(data, output, dialect)),
  };
}

export const lzo1x: Codec = lzoCodec({ nearReach: 0x800, nearBits: 3 });
export const lzo1y: Codec = lzoCodec({ nearReach: 0x400, nearBits: 2 });
export const lzo1z: Codec = lzoCodec({ nearReach: 0x700, nearBits: 3, isZ: true });
