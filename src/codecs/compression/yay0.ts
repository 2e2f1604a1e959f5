import { alignUp, latin1Bytes } from '../../io/index.js';
import type { Codec } from '../types.js';
import { FlagReader } from './core/bit-readers.js';
import { BitWriter } from './core/bit-writer.js';
import { decoder, encoder } from './core/define.js';
import { forEachToken } from './core/matcher.js';
import { Output } from './core/output.js';
import { Reader } from './core/reader.js';

/** Nintendo's Yay0, with its header: the coding of Yaz0, with the flags, the matches and the bytes in three streams. */
const HEADER_BYTES = 16;
const LONG_MATCH = 0x12;

export const yay0File: Codec = {
  ...decoder('own', (input, output) => {
    input.skip(4);
    output.expect(input.bigEndian(4));
    const [matches, bytes] = [input.bigEndian(4), input.bigEndian(4)].map(
      (start) => new Reader(input.bytes.subarray(start)),
    );
    const flags = new FlagReader(input, 'msb');
    while (output.room > 0) {
      if (flags.bit() === 1) output.byte(bytes.byte());
      else {
        const word = matches.bigEndian(2);
        output.match(
          (word & 0xfff) + 1,
          Math.min(word >> 12 ? (word >> 12) + 2 : bytes.byte() + LONG_MATCH, output.room),
        );
      }
    }
  }),
  ...encoder((data, output) => {
    const [flags, matches, bytes] = [new Output(), new Output(), new Output()];
    const bits = new BitWriter(flags, 'msb');
    forEachToken(
      data,
      { maxDistance: 4096, minLength: 3, maxLength: LONG_MATCH + 0xff },
      (byte) => {
        bits.write(1);
        bytes.byte(byte);
      },
      (length, distance) => {
        bits.write(0);
        matches.bigEndian((length < LONG_MATCH ? (length - 2) << 12 : 0) | (distance - 1), 2);
        if (length >= LONG_MATCH) bytes.byte(length - LONG_MATCH);
      },
    );
    flags.fill(0, alignUp(flags.length, 4) - flags.length);
    output.append(latin1Bytes('Yay0'));
    for (const word of [data.length, HEADER_BYTES + flags.length, HEADER_BYTES + flags.length + matches.length])
      output.bigEndian(word, 4);
    for (const stream of [flags, matches, bytes]) output.append(stream.content());
  }),
};
