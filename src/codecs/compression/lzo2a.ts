import type { Codec } from '../types.js';
import { FlagReader } from './core/bit-readers.js';
import { BitWriter } from './core/bit-writer.js';
import { decoder, encoder } from './core/define.js';
import { forEachToken } from './core/matcher.js';
import type { Output } from './core/output.js';
import type { Reader } from './core/reader.js';
import { readCount, writeCount } from './lzo1x.js';

/** Flag 0 is a literal, 10 a short match with 2 more bits of length, 11 a long match or, at distance 0, the end. */
const SHORT = { reach: 256, minLength: 2, maxLength: 5 };
const LONG = { reach: 8191, maxInlineLength: 9 };

function unpack(input: Reader, output: Output): void {
  const flags = new FlagReader(input, 'lsb');
  for (;;) {
    const isMatch = flags.bit();
    if (!isMatch) output.byte(input.byte());
    else if (!flags.bit()) {
      const length = SHORT.minLength + flags.bit() + 2 * flags.bit();
      output.match(input.byte() + 1, length);
    } else {
      const first = input.byte();
      const distance = (first & 31) | (input.byte() << 5);
      if (distance === 0) return;
      output.match(distance, first >> 5 ? 2 + (first >> 5) : LONG.maxInlineLength + readCount(input, 0));
    }
  }
}

function pack(data: Uint8Array, output: Output): void {
  const flags = new BitWriter(output, 'lsb');
  const writeLong = (length: number, distance: number): void => {
    const lengthField = length > LONG.maxInlineLength ? 0 : length - 2;
    flags.write(0b11, 2);
    output.byte((lengthField << 5) | (distance & 31));
    if (lengthField) output.byte(distance >> 5);
    else writeCount(output, distance >> 5, length - LONG.maxInlineLength, 0);
  };
  forEachToken(
    data,
    { maxDistance: LONG.reach, minLength: 3, maxLength: data.length },
    (byte) => {
      flags.write(0);
      output.byte(byte);
    },
    (length, distance) => {
      if (length > SHORT.maxLength || distance > SHORT.reach) writeLong(length, distance);
      else {
        flags.write(((length - SHORT.minLength) << 2) | 1, 4);
        output.byte(distance - 1);
      }
    },
  );
  writeLong(3, 0);
}

export const lzo2a: Codec = { ...decoder('stated', unpack), ...encoder(pack) };
