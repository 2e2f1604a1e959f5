import { type Int, narrow } from '../../language/values.js';
import type { Operand, Step } from '../trace/numbers.js';

/** From the wanted result, the other operand and this one's present value, to its new value. Unused bits stay. */
type Inverse = (wanted: bigint, other: bigint, present: bigint, bits: number) => bigint;

const below = (count: bigint): bigint => (1n << count) - 1n;

const EITHER_SIDE: Record<string, Inverse> = {
  '+': (wanted, other) => wanted - other,
  '^': (wanted, other) => wanted ^ other,
  '*': (wanted, other, present, bits) => (other ? BigInt.asUintN(bits, wanted) / other : present),
  '&': (wanted, other, present) => (present & ~other) | (wanted & other),
  '|': (wanted, other, present) => (present & other) | (wanted & ~other),
};

const LEFT: Record<string, Inverse> = {
  ...EITHER_SIDE,
  '-': (wanted, other) => wanted + other,
  '/': (wanted, other, present) => (other ? wanted * other + (present % other) : present),
  '%': (wanted, other, present) => (other ? present - (present % other) + wanted : present),
  '<<': (wanted, other, present, bits) => {
    const count = other & BigInt(bits - 1);
    return (present & ~below(BigInt(bits) - count)) | (BigInt.asUintN(bits, wanted) >> count);
  },
  '>>': (wanted, other, present, bits) =>
    (wanted << (other & BigInt(bits - 1))) | (present & below(other & BigInt(bits - 1))),
  x: (wanted) => wanted,
  y: (wanted, other, present) => (other ? wanted + (present % other) : wanted),
};

const RIGHT: Record<string, Inverse> = {
  ...EITHER_SIDE,
  '-': (wanted, other) => other - wanted,
  a: (wanted, _, present) => (present < 0n ? -wanted : wanted),
};

/**
 * The value for a path's field that should make its result `wanted`. The caller checks that it does, since a product
 * or a shift cannot give every result. `now` gives each operand's present value.
 */
export function invert(steps: readonly Step[], wanted: Int, now: (operand: Operand) => Int): Int {
  return steps.reduce((result, { node: { operator, left, right }, onLeft }) => {
    const [own, other] = onLeft ? [now(left), now(right)] : [now(right), now(left)];
    const inverse = (onLeft ? LEFT : RIGHT)[operator.name];
    if (inverse) return narrow(inverse(BigInt(result), BigInt(other), BigInt(own), operator.bits), operator.bits);
    if (operator.name === 'l' || operator.name === 'r') return operator.apply(result, -Number(other));
    // Of the rest, negating and the swaps undo themselves.
    return onLeft ? operator.apply(result, other) : operator.apply(other, result);
  }, wanted);
}
