import type { Code, Stream } from './stream.js';

// Crunch keeps lists of the ends and of the selectors that its blocks use. Here both become the blocks' own bytes.

/** A list of ends or selectors, and the code in which blocks name its members. */
export interface Codebook {
  count: number;
  /** The bytes of each member. ETC's selectors have two forms, for blocks that are not flipped and those that are. */
  size: number;
  bytes: Uint8Array;
  code: Code;
}

type Members = Pick<Codebook, 'size' | 'bytes'>;

/** Selectors are stored in order of their share of the second end. These are the blocks' own numbers for them. */
const DXT_COLOUR = [0, 2, 3, 1];
const DXT_ALPHA = [0, 2, 3, 4, 5, 6, 7, 1];
const ETC_COLOUR = [3, 2, 0, 1];
const ETC_ALPHA = [3, 2, 1, 0, 4, 5, 6, 7];

function members(count: number, size: number, fill: (member: Uint8Array) => void): Members {
  const bytes = new Uint8Array(count * size);
  for (let at = 0; at < bytes.length; at += size) fill(bytes.subarray(at, at + size));
  return { size, bytes };
}

export function dxtColourEnds(stream: Stream, count: number): Members {
  const [redBlue, green] = [stream.code(), stream.code()];
  const levels = new Uint8Array(6);
  return members(count, 4, (member) => {
    for (let at = 0; at < 6; at++) levels[at] += stream.symbol(at % 3 === 1 ? green : redBlue);
    for (let end = 0; end < 2; end++) {
      const colour = ((levels[end * 3] & 31) << 11) | ((levels[end * 3 + 1] & 63) << 5) | (levels[end * 3 + 2] & 31);
      member[end * 2] = colour;
      member[end * 2 + 1] = colour >> 8;
    }
  });
}

/** Members whose bytes each add to the last one's: two levels of alpha, or ETC's red, green, blue and table. */
export function byteEnds(stream: Stream, count: number, size: number, mask: number): Members {
  const code = stream.code();
  const levels = new Uint8Array(size);
  return members(count, size, (member) => {
    for (let at = 0; at < size; at++) levels[at] = (levels[at] + stream.symbol(code)) & mask;
    member.set(levels);
  });
}

/** Sixteen selectors of `bits` each, stored in pairs as changes from the member before. */
export function selectors(stream: Stream, count: number, bits: number, isEtc: boolean, isUnity: boolean): Members {
  const code = stream.code();
  const top = (1 << bits) - 1;
  const values = new Uint8Array(16);
  return members(count, bits * 2 * (isEtc ? 2 : 1), (member) => {
    for (let at = 0; at < 16; at += 2) {
      const symbol = stream.symbol(code);
      const span = top * 2 + 1;
      values[at] = (isUnity ? values[at] ^ symbol : values[at] + (symbol % span) - top) & top;
      values[at + 1] =
        (isUnity ? values[at + 1] ^ (symbol >> bits) : values[at + 1] + Math.floor(symbol / span) - top) & top;
    }
    for (let pixel = 0; pixel < 16; pixel++) {
      const value = values[pixel];
      if (!isEtc) setBits(member, pixel * bits, (bits === 2 ? DXT_COLOUR : DXT_ALPHA)[value]);
      else {
        const place = bits === 2 ? placeEtcColour : placeEtcAlpha;
        place(member, 0, pixel, value);
        place(member, bits * 2, (pixel & 3) * 4 + (pixel >> 2), value);
      }
    }
  });
}

function setBits(member: Uint8Array, bit: number, value: number): void {
  member[bit >> 3] |= value << (bit & 7);
  if ((bit & 7) > 5) member[(bit >> 3) + 1] |= value >> (8 - (bit & 7));
}

function placeEtcColour(member: Uint8Array, start: number, place: number, value: number): void {
  const byte = start + 1 - (place >> 3);
  member[byte] |= (ETC_COLOUR[value] >> 1) << (place & 7);
  member[byte + 2] |= (ETC_COLOUR[value] & 1) << (place & 7);
}

function placeEtcAlpha(member: Uint8Array, start: number, place: number, value: number): void {
  for (let bit = 0, at = place * 3; bit < 3; bit++, at++) {
    member[start + (at >> 3)] |= ((ETC_ALPHA[value] >> (2 - bit)) & 1) << (7 - (at & 7));
  }
}
