import { concatBytes, latin1Bytes, viewOf } from '../../io/index.js';
import type { Codec } from '../types.js';
import { MsbReader } from './core/bit-readers.js';
import { BitWriter } from './core/bit-writer.js';
import { decoder, encoder } from './core/define.js';
import { forEachToken } from './core/matcher.js';
import { Reader } from './core/reader.js';
import { cutShort } from './failures.js';

/**
 * CRI's CRILAYLA: a signature, two sizes, a stream, and the content's first 256 bytes as they are. The rest of the
 * content is coded from its end to its start, and the stream runs backwards too, so that it can unpack in place.
 */
const HEADER_BYTES = 16;
const PLAIN_BYTES = 0x100;
const DISTANCE_BITS = 13;
const LEAST = 3;
/** A length is a sum of fields of these widths, then of bytes, up to the first that is not all ones. */
const LENGTH_BITS = [2, 3, 5];
const fieldBits = (field: number): number => LENGTH_BITS[field] ?? 8;

const backwards = {
  ...decoder('clipped', (input: Reader, output) => {
    const bits = new MsbReader(input);
    while (output.room > 0) {
      if (bits.bit() === 0) {
        output.byte(bits.read(8));
        continue;
      }
      const distance = bits.read(DISTANCE_BITS) + LEAST;
      let length = LEAST;
      for (let field = 0, isFull = true; isFull; field++) {
        const part = bits.read(fieldBits(field));
        length += part;
        isFull = part === (1 << fieldBits(field)) - 1;
      }
      output.match(distance, Math.min(length, output.room));
    }
  }),
  ...encoder((data, output) => {
    const bits = new BitWriter(output, 'msb');
    forEachToken(
      data,
      {
        maxDistance: 2 ** DISTANCE_BITS - 1 + LEAST,
        minLength: LEAST,
        maxLength: 0xffff,
        allows: (_, distance) => distance >= LEAST,
      },
      (byte) => bits.write(byte, 9),
      (length, distance) => {
        bits.write((1 << DISTANCE_BITS) | (distance - LEAST), 1 + DISTANCE_BITS);
        for (let field = 0, left = length - LEAST; left >= 0; field++) {
          const full = (1 << fieldBits(field)) - 1;
          bits.write(Math.min(left, full), fieldBits(field));
          left -= full;
        }
      },
    );
    // CRI's decoder reads ahead, and wants the plain bytes at a multiple of four.
    output.fill(0, 2 + ((4 - ((output.length + 2) % 4)) % 4));
  }),
};

export const crilayla: Codec = {
  decode(input, statedSize, spec) {
    const header = new Reader(input);
    header.skip(8);
    const [size, streamSize] = [header.littleEndian(4), header.littleEndian(4)];
    const streamEnd = HEADER_BYTES + streamSize;
    if (streamEnd + PLAIN_BYTES > input.length) throw cutShort();
    const rest = backwards.decode(input.subarray(HEADER_BYTES, streamEnd).toReversed(), size, spec);
    const plainBytes = size === 0 ? Math.min(statedSize, PLAIN_BYTES) : PLAIN_BYTES;
    return concatBytes([input.subarray(streamEnd, streamEnd + plainBytes), rest.reverse()]);
  },
  encode(input, spec) {
    const padding = new Uint8Array(Math.max(PLAIN_BYTES - input.length, 0));
    const stream = backwards.encode(input.subarray(PLAIN_BYTES).toReversed(), spec).reverse();
    const header = latin1Bytes('CRILAYLA'.padEnd(HEADER_BYTES, '\0'));
    viewOf(header).setUint32(8, input.length + padding.length - PLAIN_BYTES, true);
    viewOf(header).setUint32(12, stream.length, true);
    return concatBytes([header, stream, input.subarray(0, PLAIN_BYTES), padding]);
  },
};
