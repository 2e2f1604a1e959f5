import type { Region } from './region.js';
import { best, range } from './rows.js';

const LONGEST_KEY = 16;
/** What choosing one byte of a key costs, in bits. */
const KEY_BYTE_BITS = 10;
const LEAST_GAIN_BITS = 24;
/** One of the few commonest bytes under each byte of the key is taken to be a filler. */
const TRIED_BYTES = 5;

/** For each byte, how many bits likelier it is in a table than in noise. Names are padded with zeros or with spaces. */
const MODELS = [
  { zero: 0.35, space: 0.004 },
  { zero: 0.1, space: 0.25 },
].map(({ zero, space }) =>
  Float64Array.from({ length: 256 }, (_, byte) => {
    const character = String.fromCharCode(byte);
    const usual = /[a-z\d./\\_]/.test(character) ? 0.008 : byte < 8 || /[A-Z]/.test(character) ? 0.004 : 0.001;
    return Math.log2(256 * (byte === 0 ? zero : byte === 0x20 ? space : usual));
  }),
);

/** How many bits likelier some bytes are as zeros, small numbers and text than as noise. Never below 0. */
export function structureBits(bytes: Uint8Array): number {
  return Math.max(...MODELS.map((model) => bytes.reduce((total, byte) => total + model[byte], 0)), 0);
}

export interface Key {
  /** It repeats from the file's first byte on. */
  key: Uint8Array;
  strength: number;
}

/** The short XOR keys under which a range reads much more like a table than it does as it is. */
export function keysIn(region: Region, start: number, end: number): Key[] {
  const bytes = region.read(start, end - start);
  const plain = structureBits(bytes);
  const options = range(1, Math.min(LONGEST_KEY, bytes.length / 8) + 1).map((length) =>
    likeliestKey(bytes, start, length),
  );
  const highest = best(options, ({ bits }) => bits);
  if (!highest || highest.bits < plain + LEAST_GAIN_BITS) return [];
  // A longer key often fits a little better, by taking in the columns that never change.
  const shortest = options.find(({ bits }) => bits > highest.bits * 0.75) ?? highest;
  return (
    [...new Set([shortest, highest])]
      .filter(({ key }) => key.filter((byte) => byte === 0).length < key.length / 3)
      // Under spaces, text and zeros only change places.
      .filter(({ key }) => key.length > 1 || key[0] !== 0x20 || plain === 0)
      .map(({ key, model }, index) => ({ key, strength: variedBits(bytes, start, key, model) / (1 + index) }))
  );
}

function likeliestKey(
  bytes: Uint8Array,
  start: number,
  length: number,
): { key: Uint8Array; bits: number; model: Float64Array } {
  const options = MODELS.map((model) => ({ key: new Uint8Array(length), bits: -KEY_BYTE_BITS * length, model }));
  for (let first = 0; first < length; first++) {
    const counts = new Uint16Array(256);
    const present: number[] = [];
    for (let at = first; at < bytes.length; at += length) if (counts[bytes[at]]++ === 0) present.push(bytes[at]);
    const commonest = present
      .filter((byte) => counts[byte] > 1)
      .sort((a, b) => counts[b] - counts[a])
      .slice(0, TRIED_BYTES);
    const tried = [0, ...commonest, ...commonest.slice(0, 1).map((byte) => byte ^ 0x20)];
    for (const option of options) {
      let highest = Number.NEGATIVE_INFINITY;
      for (const key of tried) {
        let bits = 0;
        for (const byte of present) bits += counts[byte] * option.model[byte ^ key];
        if (bits <= highest) continue;
        highest = bits;
        option.key[(start + first) % length] = key;
      }
      option.bits += highest;
    }
  }
  return options[Number(options[1].bits > options[0].bits)];
}

/** Padding of any byte is all zeros under some key, so a run counts for little more than its first byte. */
function variedBits(bytes: Uint8Array, start: number, key: Uint8Array, model: Float64Array): number {
  const plain = bytes.map((byte, at) => byte ^ key[(start + at) % key.length]);
  return Math.max(
    plain.reduce((total, byte, at) => total + model[byte] * (byte === plain[at - 1] ? 0.02 : 1), 0),
    1,
  );
}
