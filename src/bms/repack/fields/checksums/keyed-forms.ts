import { viewOf } from '../../../../io/index.js';
import type { Algorithm } from './catalogue.js';
import { binaryForm, type Sum } from './forms.js';
import type { Placement } from './matching.js';

/** A way to mix a secret number into a sum. */
interface Keying {
  /** The key by which a field would hold `stored`. */
  keyOf(stored: number, sum: number, length: number): number;
  apply(key: number, sum: number, length: number): number;
}

const CRC_POLYNOMIAL = 0xedb88320;
/** CRC-32's register is back where it began after this many zero bits. */
const CRC_PERIOD = 2 ** 32 - 1;

/** Multiplies two polynomials in CRC-32's bit order, modulo its own. */
function multiply(one: number, other: number): number {
  let product = 0;
  for (let [rest, term] = [one, other]; rest !== 0; rest <<= 1) {
    if (rest & 0x80000000) product ^= term;
    term = (term >>> 1) ^ (term & 1 ? CRC_POLYNOMIAL : 0);
  }
  return product;
}

/** What a change to CRC-32's start value does to the sum of `length` bytes. A negative length leads back. */
function carried(change: number, length: number): number {
  let [result, power] = [change, 0x40000000];
  for (let bits = (((length * 8) % CRC_PERIOD) + CRC_PERIOD) % CRC_PERIOD; bits > 0; bits >>>= 1) {
    if (bits & 1) result = multiply(result, power);
    power = multiply(power, power);
  }
  return result;
}

const AFTERWARDS: Keying[] = [
  { keyOf: (stored, sum) => stored ^ sum, apply: (key, sum) => sum ^ key },
  { keyOf: (stored, sum) => stored - sum, apply: (key, sum) => sum + key },
];

/** A CRC-32 that starts from another value, with or without its last inversion. A fixed prefix has the same effect. */
const SEEDS: Keying[] = [0, -1].map((inversion) => ({
  keyOf: (stored, sum, length) => carried(stored ^ inversion ^ sum, -length),
  apply: (key, sum, length) => sum ^ inversion ^ carried(key, length),
}));

/** A known sum with a key, which two samples show. The key is a constant, or the length of the data. */
export function* keyedForms({ name, width }: Algorithm, sums: Sum[], rows: Uint8Array[]): Generator<Placement> {
  if (width > 4 || sums[0].value === sums[1].value) return;
  const views = rows.map(viewOf);
  for (const bytes of [4, 2].filter((each) => each <= width)) {
    const mask = -1 >>> (32 - bytes * 8);
    const keyings = name === 'CRC-32' && bytes === 4 ? [...AFTERWARDS, ...SEEDS] : AFTERWARDS;
    for (let at = 0; at + bytes <= rows[0].length; at++) {
      for (const little of [true, false]) {
        const stored = views.map((view) => (bytes === 4 ? view.getUint32(at, little) : view.getUint16(at, little)));
        if (stored[0] === stored[1]) continue;
        for (const { keyOf, apply } of keyings) {
          const keys = sums.map(({ value, length }, index) => keyOf(stored[index], Number(value), length) & mask);
          const placed = (cost: number, key: (length: number) => number, isFitted = false): Placement => ({
            at,
            form: {
              ...binaryForm(bytes, little, cost, ({ value, length }) =>
                BigInt(apply(key(length), Number(value), length)),
              ),
              isFitted,
            },
          });
          if (keys[0] !== 0 && keys[0] === keys[1]) yield placed(6, () => keys[0], true);
          for (const inversion of [0, -1])
            if (sums.every(({ length }, index) => keys[index] === ((length ^ inversion) & mask)))
              yield placed(6, (length) => length ^ inversion);
        }
      }
    }
  }
}
