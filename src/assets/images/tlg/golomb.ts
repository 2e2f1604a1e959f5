import { damaged } from '../picture.js';

// TLG6's entropy code: runs of zeros and of other values in turn, read from each byte's lowest bit. A run's length is
// a gamma code. A value is a Golomb code, whose width follows the sizes of the last few values.

/** For each place in a group of four values, how many sums take each width from 0 up. */
const WIDTH_RUNS = [
  [3, 7, 15, 27, 63, 108, 223, 448, 130],
  [3, 5, 13, 24, 51, 95, 192, 384, 257],
  [2, 5, 12, 21, 39, 86, 155, 320, 384],
  [2, 3, 9, 18, 33, 61, 129, 258, 511],
];
const SUMS = 1024;
const WIDTHS = Uint8Array.from(WIDTH_RUNS.flatMap((runs) => runs.flatMap((count, width) => Array(count).fill(width))));
/** Where zeros fill the rest of this many bytes, the next byte holds their count instead. */
const ESCAPE_BYTES = 4;

/** The bits from `position` to the end of the fourth byte. */
function peek(bytes: Uint8Array, position: number): number {
  const at = position >> 3;
  return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> (position & 7);
}

const trailingZeros = (bits: number): number => 31 - Math.clz32(bits & -bits);

export function decodeGolomb(bytes: Uint8Array, values: Uint8Array): void {
  values.fill(0);
  let position = 1;
  let sum = 0;
  let place = 3;
  for (let out = 0, isZero = !(bytes[0] & 1); out < values.length; isZero = !isZero) {
    const lengthBits = trailingZeros(peek(bytes, position));
    if (lengthBits < 0 || lengthBits > 24) throw damaged('a band of the TLG is not valid');
    position += lengthBits + 1;
    const end = Math.min(out + (1 << lengthBits) + (peek(bytes, position) & ((1 << lengthBits) - 1)), values.length);
    position += lengthBits;
    if (isZero) out = end;
    for (; out < end; out++) {
      const width = WIDTHS[place * SUMS + (sum & (SUMS - 1))];
      let high = trailingZeros(peek(bytes, position));
      if (high >= 0) position += high + 1;
      else {
        high = bytes[(position >> 3) + ESCAPE_BYTES];
        position = ((position >> 3) + ESCAPE_BYTES + 1) * 8;
      }
      const code = (high << width) | (peek(bytes, position) & ((1 << width) - 1));
      position += width;
      values[out] = code & 1 ? (code >> 1) + 1 : ~(code >> 1);
      sum += code >> 1;
      if (place === 0) sum >>= 1;
      place = (place - 1) & 3;
    }
  }
}

/** Gives the bytes, and how many bits of them count. */
export function encodeGolomb(values: Int8Array): [Uint8Array, bits: number] {
  const bytes = new Uint8Array(values.length * 7 + 16);
  let position = 0;
  const put = (value: number, bits: number): void => {
    for (let bit = 0; bit < bits; bit++, position++) bytes[position >> 3] |= ((value >> bit) & 1) << (position & 7);
  };
  put(values[0] ? 1 : 0, 1);
  let sum = 0;
  let place = 3;
  for (let at = 0; at < values.length; ) {
    const isZero = values[at] === 0;
    let end = at + 1;
    while (end < values.length && (values[end] === 0) === isZero) end++;
    const lengthBits = 31 - Math.clz32(end - at);
    position += lengthBits;
    put(((end - at) << 1) | 1, lengthBits + 1);
    if (isZero) at = end;
    for (; at < end; at++) {
      const width = WIDTHS[place * SUMS + sum];
      const code = values[at] > 0 ? values[at] * 2 - 1 : -values[at] * 2 - 2;
      const escapeAt = ((position >> 3) + ESCAPE_BYTES) * 8;
      const isEscaped = position + (code >> width) >= escapeAt;
      position = isEscaped ? escapeAt : position + (code >> width);
      if (isEscaped) put(code >> width, 8);
      else put(1, 1);
      put(code, width);
      sum += code >> 1;
      if (place === 0) sum >>= 1;
      place = (place - 1) & 3;
    }
  }
  return [bytes.slice(0, Math.ceil(position / 8)), position];
}
