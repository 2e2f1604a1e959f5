import { latin1Text } from '../../../io/index.js';
import type { Codec } from '../../types.js';
import { decoder, type Sizing } from '../core/define.js';
import { clippedMatch } from '../core/flagged-lz.js';
import type { Output } from '../core/output.js';
import type { Reader } from '../core/reader.js';

// Methods in which each instruction starts with a byte that says what it is.

type Step = (code: number, input: Reader, output: Output) => void;

/** `start` reads any header, and gives the step, which may keep state of its own. */
function stepwise(start: (input: Reader) => Step, sizing: Sizing = 'clipped'): Codec {
  return decoder(sizing, (input, output) => {
    const step = start(input);
    while (output.room > 0 && !input.ended) step(input.byte(), input, output);
  });
}

const literals = (input: Reader, output: Output, count: number): void =>
  output.literals(input, Math.min(count, output.room));
const run = (output: Output, value: number, count: number): void => output.fill(value, Math.min(count, output.room));

/** DX Library archives, known from Wolf RPG Editor. Two sizes are followed by the byte that starts a match. */
export const dxLibrary: Codec = stepwise((header) => {
  const marker = header.take(9)[8];
  return (code, input, output) => {
    const second = code === marker ? input.byte() : marker;
    if (second === marker) return output.byte(code);
    const fields = second > marker ? second - 1 : second;
    const length = 4 + (fields >> 3) + (fields & 4 ? input.byte() << 5 : 0);
    clippedMatch(output, input.littleEndian((fields & 3) + 1) + 1, length);
  };
});

/** Traveller's Tales' variant of RefPack. */
export const rfpk: Codec = stepwise(() => (code, input, output) => {
  if (code >= 0xe0) return literals(input, output, code >= 0xfc ? code & 3 : ((code & 31) + 1) * 4);
  const rest = input.bigEndian(code < 0x80 ? 1 : 2);
  const [count, distance, length] =
    code < 0x80
      ? [(code >> 2) & 3, ((code & 3) << 8) | rest, (code >> 4) + 3]
      : code < 0xc0
        ? [rest >> 14, rest & 0x3fff, (code & 63) + 4]
        : [(code >> 3) & 3, rest, ((code & 7) << 7) + input.byte() + 5];
  literals(input, output, count);
  clippedMatch(output, distance + 1, length);
});

/** Nippon Ichi's YKCMP, method 4. */
export const ykcmp: Codec = stepwise((header) => {
  if (latin1Text(header.bytes.subarray(0, 8)) === 'YKCMP_V1') header.skip(20);
  return (code, input, output) => {
    if (code < 0x80) literals(input, output, code);
    else if (code < 0xc0) clippedMatch(output, (code & 15) + 1, ((code >> 4) & 3) + 1);
    else if (code < 0xe0) clippedMatch(output, input.byte() + 1, (code & 31) + 2);
    else {
      const rest = input.bigEndian(2);
      clippedMatch(output, (rest & 0xfff) + 1, ((code & 31) << 4) + (rest >> 12) + 3);
    }
  };
});

/** Spike Chunsoft's, from Danganronpa. A match can be continued. */
export const danganronpa: Codec = stepwise(() => {
  let distance = 0;
  return (code, input, output) => {
    const count = (bits: number): number =>
      code & (1 << bits) ? ((code & ((1 << bits) - 1)) << 8) | input.byte() : code & ((1 << bits) - 1);
    if (code < 0x40) literals(input, output, count(5));
    else if (code < 0x60) {
      const length = count(4) + 4;
      run(output, input.byte(), length);
    } else {
      if (code >= 0x80) distance = ((code & 31) << 8) | input.byte();
      clippedMatch(output, distance, code >= 0x80 ? ((code >> 5) & 3) + 4 : code & 31);
    }
  };
});

/** Ridge Racer's. A second byte of 0xFF makes the first a count of literals. */
export const ridgeRacer: Codec = stepwise(() => (code, input, output) => {
  const high = input.byte();
  if (high === 0xff) literals(input, output, code + 1);
  else clippedMatch(output, Math.min(((high << 3) | (code >> 5)) + 1, output.at), (code & 31) + 3);
});

/** PackBits, in which 0x80 is a run as well. */
export const packBits: Codec = stepwise(
  () => (code, input, output) =>
    code < 0x80 ? output.literals(input, code + 1) : output.fill(input.byte(), 0x101 - code),
  'stated',
);

/** Runs of 16-bit words. The stream's first byte is the high byte that marks one. */
export const wordRuns: Codec = stepwise((header) => {
  const [marker] = header.take(2);
  return (low, input, output) => {
    const high = input.byte();
    const word = high === marker ? input.littleEndian(2) : low | (high << 8);
    for (let left = high === marker && low !== 0xff ? low + 3 : 1; left > 0; left--) output.littleEndian(word, 2);
  };
}, 'stated');

/** HuneX's MZX0, which works in 16-bit words: repeat the last, copy earlier ones, take a recent literal, or new ones. */
export const mzx: Codec = stepwise(() => {
  const recent = new Uint16Array(64);
  let [next, last, untilReset] = [0, 0, 0];
  return (code, input, output) => {
    const [kind, count] = [code & 3, (code >> 2) + 1];
    if (untilReset <= 0) [untilReset, last] = [0x1000, 0];
    untilReset -= kind === 2 ? 1 : count;
    if (kind === 1) {
      clippedMatch(output, (input.byte() + 1) * 2, count * 2);
      last = output.view.getUint16(Math.max(output.at - 2, 0), true);
      return;
    }
    for (let left = kind === 2 ? 1 : count; left > 0 && output.room > 0; left--) {
      if (kind === 2) last = recent[count - 1];
      else if (kind === 3) {
        last = input.littleEndian(2);
        recent[next++ & 63] = last;
      }
      output.littleEndian(last, Math.min(2, output.room));
    }
  };
});

/** Yappy has a code for some lengths at each 256 bytes of distance: a geometric series that gets sparser further back. */
function yappyCodes(): [length: number, page: number][] {
  const codes: [number, number][] = [];
  for (let page = 0, ratio = 65_536; page < 16; page++) {
    ratio = Math.floor((ratio * 67_537) / 65_536);
    const lengths = new Set<number>();
    for (let value = 65_535; value < 29 * 65_536; value = Math.floor((value * ratio) / 65_536))
      lengths.add(4 + (value >> 16));
    for (const length of lengths) codes.push([length, page]);
  }
  return codes.sort(([left], [right]) => left - right);
}

let yappyTable: ReturnType<typeof yappyCodes> | undefined;

export const yappy: Codec = stepwise(() => (code, input, output) => {
  if (code < 32) return literals(input, output, code + 1);
  yappyTable ??= yappyCodes();
  const [length, page] = yappyTable[code - 32];
  clippedMatch(output, (page << 8) | input.byte(), length);
});

/** EA's JDLZ has two streams of flags: whether an item is a match, and whether that is near and long or far and short. */
export const jdlz: Codec = decoder('clipped', (input, output) => {
  if (latin1Text(input.bytes.subarray(0, 4)) === 'JDLZ') input.skip(16);
  for (let items = 1, kinds = 1; output.room > 0 && !input.ended; items >>= 1) {
    if (items === 1) items = input.byte() | 0x100;
    if (kinds === 1) kinds = input.byte() | 0x100;
    if (!(items & 1)) {
      output.byte(input.byte());
      continue;
    }
    const [first, second] = [input.byte(), input.byte()];
    if (kinds & 1) clippedMatch(output, (first & 15) + 1, (((first & 0xf0) << 4) | second) + 3);
    else clippedMatch(output, (((first & 0xe0) << 3) | second) + 17, (first & 31) + 3);
    kinds >>= 1;
  }
});
