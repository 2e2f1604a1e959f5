import { hexToBytes } from '@noble/hashes/utils.js';
import { latin1Bytes, type Source } from '../../../../io/index.js';
import type { Summer } from '../rules.js';
import type { Algorithm } from './catalogue.js';

/** An algorithm's result for data of this length. */
export interface Sum {
  value: bigint;
  length: number;
}

export const sumWith = (algorithm: Algorithm, data: Source): Sum => ({
  value: algorithm.of(data.chunks()),
  length: data.size,
});

/** A way to store an algorithm's result. */
export interface Form {
  /** How unusual it is, in bits. */
  cost: number;
  length: number;
  /** It was made to fit the first sample, so that only the differences from that one are evidence. */
  isFitted?: boolean;
  encode(sum: Sum): Uint8Array;
}

export const summer =
  (algorithm: Algorithm, form: Form): Summer =>
  (data) =>
    form.encode(sumWith(algorithm, data));

const hexOf = (value: bigint, length: number): string =>
  BigInt.asUintN(length * 8, value)
    .toString(16)
    .padStart(length * 2, '0');

/** The low `length` bytes of a sum, after `change`. */
export function binaryForm(
  length: number,
  little: boolean,
  cost: number,
  change = ({ value }: Sum): bigint => value,
): Form {
  const encode = (sum: Sum): Uint8Array => {
    if (length > 4)
      return little ? hexToBytes(hexOf(change(sum), length)).reverse() : hexToBytes(hexOf(change(sum), length));
    const word = Number(BigInt.asUintN(32, change(sum)));
    const bytes = new Uint8Array(length);
    for (let at = 0; at < length; at++) bytes[little ? at : length - 1 - at] = word >>> (8 * at);
    return bytes;
  };
  return { cost, length, encode };
}

const known = new Map<Algorithm, Form[]>();

/** Whole or cut short, in either byte order, inverted or negated, or as hexadecimal text. */
export function formsOf(algorithm: Algorithm): Form[] {
  const forms = known.get(algorithm) ?? listForms(algorithm);
  known.set(algorithm, forms);
  return forms;
}

function listForms({ width, isDigest }: Algorithm): Form[] {
  const forms: Form[] = [];
  for (const inCase of width < 2 ? [] : (['toLowerCase', 'toUpperCase'] as const))
    forms.push({ cost: 2, length: width * 2, encode: ({ value }) => latin1Bytes(hexOf(value, width)[inCase]()) });
  const lengths = [width, ...[16, 8, 4, 2, 1].filter((length) => length < width && (!isDigest || length >= 4))];
  for (const length of lengths) {
    const cost = length === width ? 0 : 1.5;
    for (const little of length > 1 ? [true, false] : [true]) {
      if (isDigest) {
        forms.push(
          binaryForm(length, little, cost + (little ? 3 : 0), ({ value }) => value >> BigInt(8 * (width - length))),
        );
        forms.push(binaryForm(length, little, cost + 4));
      } else {
        forms.push(
          binaryForm(length, little, cost),
          binaryForm(length, little, cost + 1.5, ({ value }) => ~value),
        );
        forms.push(binaryForm(length, little, cost + 2.5, ({ value }) => -value));
      }
    }
  }
  return forms;
}
