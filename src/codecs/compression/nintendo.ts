import { hex, latin1Text } from '../../io/index.js';
import type { Codec } from '../types.js';
import { decoder, encoder } from './core/define.js';
import { clippedMatch, packFlagged, unpackFlagged, type WritableFlaggedLz } from './core/flagged-lz.js';
import { Matcher, writeCountedLiterals } from './core/matcher.js';
import type { Output } from './core/output.js';
import { numbersOf } from './core/parameter.js';
import type { Reader } from './core/reader.js';
import { damaged, unsupported } from './failures.js';

/** The methods of the GBA, DS and Wii. Each fills `output` to its limit, or stops where the input does. */
interface Method {
  unpack(input: Reader, output: Output): void;
  pack?(data: Uint8Array, output: Output): void;
}

const WINDOW = 4096;

const word16 = (input: Reader): number => (input.byte() << 8) | input.byte();
const copy = (output: Output, word: number, length: number): undefined =>
  clippedMatch(output, (word & 0xfff) + 1, length);
const bigEndian = (value: number, count: number): number[] =>
  [value >> 24, value >> 16, value >> 8, value].slice(-count);

/** LZ with a byte of flags, highest first, before each eight items. A match ends with 12 bits of distance. */
function lz(match: 0 | 1, maxLength: number, coding: Pick<WritableFlaggedLz, 'read' | 'write'>): Required<Method> {
  const dialect: WritableFlaggedLz = {
    ...coding,
    flags: { bytes: 1, order: 'msb', match },
    // Unpacking into video memory goes 16 bits at a time, and cannot see the byte just before.
    rules: { maxDistance: WINDOW, minLength: 3, maxLength, allows: (_, distance) => distance > 1 },
  };
  return {
    unpack: (input, output) => unpackFlagged(input, output, dialect),
    pack: (data, output) => packFlagged(data, output, dialect),
  };
}

const LZ10 = lz(1, 18, {
  read(input, output) {
    const word = word16(input);
    return copy(output, word, (word >> 12) + 3);
  },
  write: (distance, length) => bigEndian(((length - 3) << 12) | (distance - 1), 2),
});

/** A first nibble of 0 or 1 announces 8 or 16 bits of length. */
const LZ11 = lz(1, 0x10110, {
  read(input, output) {
    const word = word16(input);
    const form = word >> 12;
    const whole = form > 1 ? word : form === 0 ? (word << 8) | input.byte() : ((word & 0xfff) << 16) | word16(input);
    return copy(output, whole, (whole >> 12) + (form > 1 ? 1 : form === 0 ? 0x11 : 0x111));
  },
  write(distance, length) {
    const offset = distance - 1;
    if (length < 0x11) return bigEndian(((length - 1) << 12) | offset, 2);
    if (length < 0x111) return bigEndian(((length - 0x11) << 12) | offset, 3);
    return bigEndian((1 << 28) | ((length - 0x111) << 12) | offset, 4);
  },
});

const YAZ0 = lz(0, 0x111, {
  read(input, output) {
    const word = word16(input);
    return copy(output, word, word >> 12 ? (word >> 12) + 2 : input.byte() + 0x12);
  },
  write(distance, length) {
    const offset = distance - 1;
    if (length < 0x12) return bigEndian(((length - 2) << 12) | offset, 2);
    return bigEndian((offset << 8) | (length - 0x12), 3);
  },
});

const RUN_FLAG = 0x80;

const RUN_LENGTH: Required<Method> = {
  unpack(input, output) {
    while (output.room > 0 && !input.ended) {
      const control = input.byte();
      if (control & RUN_FLAG) output.fill(input.byte(), Math.min(output.room, control - RUN_FLAG + 3));
      else output.literals(input, Math.min(output.room, control + 1));
    }
  },
  pack(data, output) {
    const runs = new Matcher(data, { maxDistance: 1, minLength: 3, maxLength: 130 });
    for (const { start, at, length } of runs.sequences()) {
      writeCountedLiterals(output, data.subarray(start, at), RUN_FLAG);
      if (length > 0) output.append([RUN_FLAG + length - 3, data[at]]);
    }
  },
};

/** A tree of bytes, each with the offset of its pair of children and which are leaves. Bits come in 32-bit words. */
function huffman(symbolBits: number): Method {
  return {
    unpack(input, output) {
      const tree = input.take(2 * (input.bytes[input.at] ?? 0) + 2);
      let node = 1;
      let pending = 0;
      let pendingBits = 0;
      while (output.room > 0 && !input.ended) {
        for (let word = input.littleEndian(4), shift = 31; shift >= 0 && output.room > 0; shift--) {
          const bit = (word >>> shift) & 1;
          const isLeaf = tree[node] & (0x80 >> bit);
          node = (node & ~1) + 2 * (tree[node] & 0x3f) + 2 + bit;
          if (node >= tree.length) throw damaged('its Huffman tree is invalid');
          if (!isLeaf) continue;
          pending |= tree[node] << pendingBits;
          pendingBits = (pendingBits + symbolBits) & 7;
          node = 1;
          if (pendingBits > 0) continue;
          output.byte(pending);
          pending = 0;
        }
      }
    },
  };
}

const STORED: Method = {
  unpack: (input, output) => output.literals(input, output.room),
  pack: (data, output) => output.append(data),
};

const METHODS = new Map<number, Method>([
  [0x00, STORED],
  [0x10, LZ10],
  [0x11, LZ11],
  [0x24, huffman(4)],
  [0x28, huffman(8)],
  [0x30, RUN_LENGTH],
]);
const DEFAULT_TYPE = 0x10;

/** The length of the signature that some files have before the header. */
function signatureLength(start: Uint8Array): number {
  return /^(LZ77|CMPR)$/.test(latin1Text(start.subarray(0, 4))) ? 4 : 0;
}

function methodOf(type: number): Method {
  const method = METHODS.get(type);
  if (!method) throw unsupported(`Nintendo compression of type ${hex(type)}`);
  return method;
}

/** The header is a type and a 24-bit size. If that is 0, a 32-bit one follows. */
export const lz77wii: Codec = {
  ...decoder('own', (input, output) => {
    input.skip(signatureLength(input.bytes));
    const method = methodOf(input.byte());
    output.expect(input.littleEndian(3) || (input.ended ? 0 : input.littleEndian(4)));
    method.unpack(input, output);
  }),
  ...encoder((data, output, spec, original) => {
    if (original) output.append(original.subarray(0, signatureLength(original)));
    const type = original?.[output.length] ?? numbersOf(spec)[0] ?? DEFAULT_TYPE;
    const { pack } = methodOf(type);
    if (!pack) throw unsupported("writing Nintendo's Huffman compression");
    const isExtended = data.length === 0 || data.length >= 2 ** 24;
    output.littleEndian(type, isExtended ? 4 : 1);
    output.littleEndian(data.length, isExtended ? 4 : 3);
    pack(data, output);
  }),
};

const headerless = ({ unpack, pack }: Required<Method>): Codec => ({ ...decoder('clipped', unpack), ...encoder(pack) });

export const raw10: Codec = headerless(LZ10);
export const raw11: Codec = headerless(LZ11);
export const raw30: Codec = headerless(RUN_LENGTH);
export const yaz0: Codec = headerless(YAZ0);
export const raw28: Codec = decoder('clipped', huffman(8).unpack);
