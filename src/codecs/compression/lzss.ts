import type { Codec, CodecSpec } from '../types.js';
import { BitWriter } from './core/bit-writer.js';
import { copyMatch } from './core/copy.js';
import { decoder, encoder } from './core/define.js';
import { forEachToken } from './core/matcher.js';
import type { Output } from './core/output.js';
import { numbersOf } from './core/parameter.js';
import type { Reader } from './core/reader.js';
import { unsupported } from './failures.js';

/** Okumura's LZSS: a byte of flags, lowest first, then for each a literal (1) or a place in a ring and a length (0). */
interface Ring {
  size: number;
  lengthBits: number;
  minLength: number;
  /** Where in the ring the first byte goes. */
  start: number;
  /** What the ring holds before that. */
  filler: number;
}

/** The parameter is "position bits, length bits, longest length not coded, offset of the start, filler". */
function ringOf(spec: CodecSpec, usualFiller: number, usualOffset: number): Ring {
  const numbers = numbersOf(spec);
  const [positionBits = 12, lengthBits = 4, threshold = 2, startOffset = usualOffset, filler = usualFiller] = numbers;
  if (
    numbers.some((number) => number < 0 || number > 255) ||
    lengthBits >= positionBits ||
    lengthBits > 8 ||
    positionBits > 16
  ) {
    throw unsupported(`LZSS with the settings "${numbers.join(' ')}"`);
  }
  const size = 1 << positionBits;
  return { size, lengthBits, minLength: threshold + 1, start: size - (1 << lengthBits) - startOffset, filler };
}

function unpack(input: Reader, output: Output, { size, lengthBits, minLength, start, filler }: Ring): void {
  const { bytes, end } = input;
  const lengthMask = (1 << lengthBits) - 1;
  const stop = output.open(end * (lengthMask + minLength));
  const target = output.bytes;
  let at = 0;
  for (let from = 0, flags = 1; at < stop; flags >>= 1) {
    if (flags === 1 && from < end) flags = bytes[from++] | 0x100;
    if (flags & 1) {
      if (from >= end) break;
      target[at++] = bytes[from++];
      continue;
    }
    if (from + 1 >= end) break;
    const high = bytes[from + 1];
    const distance = ((start + at - (bytes[from] | ((high >> lengthBits) << 8)) - 1) & (size - 1)) + 1;
    let length = Math.min(stop - at, (high & lengthMask) + minLength);
    for (; distance > at && length > 0; length--) target[at++] = filler;
    if (length > 0) copyMatch(output, at, distance, length);
    from += 2;
    at += length;
  }
  output.at = at;
}

function pack(data: Uint8Array, output: Output, { size, lengthBits, minLength, start }: Ring): void {
  const flags = new BitWriter(output, 'lsb');
  const maxLength = minLength + (1 << lengthBits) - 1;
  forEachToken(
    data,
    {
      maxDistance: Math.max(1, size - maxLength),
      minLength: Math.max(3, minLength),
      maxLength,
      // Settings that ask for more than 16 bits leave part of the ring out of reach.
      allows: () => size << lengthBits <= 0x10000,
    },
    (byte) => {
      flags.write(1);
      output.byte(byte);
    },
    (length, distance, at) => {
      const place = (start + at - distance) & (size - 1);
      flags.write(0);
      output.append([place, ((place >> 8) << lengthBits) | (length - minLength)]);
    },
  );
}

function lzssCodec(filler: number, startOffset = 2): Codec {
  return {
    ...decoder('clipped', (input, output, spec) => unpack(input, output, ringOf(spec, filler, startOffset))),
    ...encoder((data, output, spec) => pack(data, output, ringOf(spec, filler, startOffset))),
  };
}

export const lzss: Codec = lzssCodec(0x20);
export const lzss0: Codec = lzssCodec(0);
/** That of Microsoft's `compress.exe`. */
export const szdd: Codec = lzssCodec(0x20, 0);
