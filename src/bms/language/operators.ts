import { findCFunction } from './c-functions.js';
import { type Bits, Boxed, type Int, narrow, operandOf, type Value } from './values.js';

/** One of Math's operators, for variables of one width. */
export interface Operator {
  /** Its main spelling, without `u`. */
  name: string;
  bits: Bits;
  /** It ignores its left operand. */
  unary: boolean;
  /** In steps. */
  cost: number;
  apply(left: Int, right: Int): Int;
  real?(left: number, right: number): number;
}

type Exact = (a: bigint, b: bigint, bits: number) => bigint;

const unsigned = BigInt.asUintN;
const countOf = (b: bigint, bits: number): bigint => b & BigInt(bits - 1);
const widthOf = (b: bigint, bits: number): number => Number(b < 0n || b > bits ? bits : b);
const keepingAbove = (a: bigint, width: number, low: bigint): bigint => a - unsigned(width, a) + unsigned(width, low);

function rotateLeft(a: bigint, count: bigint, width: number): bigint {
  const low = unsigned(width, a);
  const by = countOf(count, width);
  return keepingAbove(a, width, (low << by) | (low >> (BigInt(width) - by)));
}

/** Reverses the order of the groups of `unit` bits within the low `width` bits. */
function mirror(a: bigint, width: number, unit: number): bigint {
  let low = 0n;
  for (let at = 0; at + unit <= width; at += unit) low = (low << BigInt(unit)) | unsigned(unit, a >> BigInt(at));
  return keepingAbove(a, width, low);
}

function power(a: bigint, b: bigint, bits: number): bigint {
  let result = 1n;
  for (let base = a, rest = unsigned(bits, b); rest > 0n; rest >>= 1n, base = unsigned(bits, base * base)) {
    if (rest & 1n) result = unsigned(bits, result * base);
  }
  return result;
}

function root(a: bigint, degree: bigint): bigint {
  if (a <= 0n || degree <= 0n) return 0n;
  if (degree === 1n) return a;
  if (degree > 64n) return 1n;
  const near = BigInt(Math.round(Number(a) ** (1 / Number(degree))));
  return near ** degree > a ? near - 1n : near;
}

function swapHalves(a: bigint, b: bigint, bits: number): bigint {
  const width = widthOf(b, bits);
  return (unsigned(width, a) << BigInt(width)) | unsigned(width, a >> BigInt(width));
}

/** Every operator, at any width. Under `u`, and for those in ALWAYS_UNSIGNED, the operands arrive unsigned. */
const EXACT: Record<string, Exact> = {
  '=': (_, b) => b,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b ? a / b : 0n),
  '%': (a, b) => (b ? a % b : 0n),
  '%%': (a, b) => (a * b) / 100n,
  '^': (a, b) => a ^ b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '!': (_, b) => (b ? 0n : 1n),
  '~': (_, b) => ~b,
  '<<': (a, b, bits) => a << countOf(b, bits),
  '>>': (a, b, bits) => a >> countOf(b, bits),
  l: rotateLeft,
  r: (a, b, bits) => rotateLeft(a, -b, bits),
  s: (a, b, bits) => mirror(a, widthOf(b * 8n, bits), 8),
  w: (a, b, bits) => mirror(a, widthOf(b, bits), 1),
  n: (_, b) => -b,
  a: (_, b) => (b < 0n ? -b : b),
  v: root,
  p: power,
  x: (a, b) => (b && a % b ? a + b - (a % b) : a),
  y: (a, b) => (b ? a - (a % b) : a),
  z: swapHalves,
  mul: (a, b, bits) => (a * b) >> BigInt(bits),
  imul: (a, b, bits) => (BigInt.asIntN(bits, a) * BigInt.asIntN(bits, b)) >> BigInt(bits),
  reverseshort: (_, b) => mirror(unsigned(16, b), 16, 8),
  reversethreebyte: (_, b) => mirror(unsigned(24, b), 24, 8),
  reverselong: (_, b) => mirror(unsigned(32, b), 32, 8),
  reverselonglong: (_, b, bits) => mirror(unsigned(bits, b), 64, 8),
};
const ALWAYS_UNSIGNED = ['x', 'y', 'mul'];

/** The operators that decryption loops use, in a form that V8 inlines. A test holds them equal to EXACT. */
const QUICK_32: Record<string, (a: number, b: number) => number> = {
  '=': (_, b) => b,
  '+': (a, b) => (a + b) | 0,
  '-': (a, b) => (a - b) | 0,
  '*': (a, b) => Math.imul(a, b),
  '/': (a, b) => (b ? (a / b) | 0 : 0),
  'u/': (a, b) => (b ? ((a >>> 0) / (b >>> 0)) | 0 : 0),
  '%': (a, b) => (b ? (a % b) | 0 : 0),
  'u%': (a, b) => (b ? ((a >>> 0) % (b >>> 0)) | 0 : 0),
  '^': (a, b) => a ^ b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '~': (_, b) => ~b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  'u>>': (a, b) => (a >>> b) | 0,
  l: (a, b) => (a << b) | (a >>> -b),
  r: (a, b) => (a >>> b) | (a << -b),
  n: (_, b) => -b | 0,
  '!': (_, b) => (b ? 0 : 1),
  y: (a, b) => (b ? (a - ((a >>> 0) % (b >>> 0))) | 0 : a),
  reverseshort: (_, b) => ((b & 0xff) << 8) | ((b >> 8) & 0xff),
  reverselong: (_, b) => (b << 24) | ((b & 0xff00) << 8) | ((b >> 8) & 0xff00) | (b >>> 24),
  x: (a, b) => (b && (a >>> 0) % (b >>> 0) ? (a + b - ((a >>> 0) % (b >>> 0))) | 0 : a),
};

/** For 64-bit runs: right for operands from 0 to 2^53, wherever they give a safe integer. */
const QUICK_64: Record<string, (a: number, b: number) => number> = {
  '=': (_, b) => b,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '%': (a, b) => a % b,
  '&': (a, b) => (a < 2 ** 32 || b < 2 ** 32 ? (a & b) >>> 0 : Number.NaN),
  '^': (a, b) => (a < 2 ** 32 && b < 2 ** 32 ? (a ^ b) >>> 0 : Number.NaN),
  '|': (a, b) => (a < 2 ** 32 && b < 2 ** 32 ? (a | b) >>> 0 : Number.NaN),
  '<<': (a, b) => a * 2 ** (b & 63),
  '>>': (a, b) => Math.floor(a / 2 ** (b & 63)),
};

const REAL: Record<string, (a: number, b: number) => number> = {
  '=': (_, b) => b,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b ? a / b : 0),
  n: (_, b) => -b,
  a: (_, b) => Math.abs(b),
  p: (a, b) => a ** b,
};

const SPELLINGS: Record<string, string> = {
  '=': 'equal long',
  '+': 'add sum',
  '-': 'sub',
  '*': 'multiply *-',
  '/': 'div',
  '%': 'mod',
  '^': 'xor',
  '&': 'and',
  '|': 'or ||',
  '!': 'not',
  '~': 'com complement',
  '<<': '< shl',
  '>>': '> shr',
  l: '<<< rol',
  r: '>>> ror',
  s: 'swap byteswap',
  w: 'bitswap',
  n: 'neg',
  a: 'abs',
  v: '// root radix',
  p: '** power',
  x: '&& align',
  z: '<>',
};
const NAMES = new Map([
  ...Object.keys(EXACT).map((name) => [name, name] as const),
  ...Object.entries(SPELLINGS).flatMap(([name, others]) => others.split(' ').map((other) => [other, name] as const)),
]);

/** The operator computed the slow way, with no shortcuts. */
export function exactOperator(name: string, bits: Bits, isUnsigned: boolean, exact: Exact = EXACT[name]): Operator {
  const widen = isUnsigned || ALWAYS_UNSIGNED.includes(name) ? (int: Int) => unsigned(bits, BigInt(int)) : BigInt;
  return {
    name,
    bits,
    cost: name === 'p' || name === 'w' ? 3000 : 300,
    unary: /^([=!~na]|reverse.*)$/.test(name),
    real: REAL[name],
    apply: (a, b) => narrow(exact(widen(a), widen(b), bits), bits),
  };
}

function quickOperator(name: string, bits: Bits, isUnsigned: boolean): Operator {
  const operator = exactOperator(name, bits, isUnsigned);
  if (bits === 32) {
    const quick = (isUnsigned ? QUICK_32[`u${name}`] : undefined) ?? QUICK_32[name];
    return quick ? { ...operator, cost: 0, apply: quick as Operator['apply'] } : operator;
  }
  const quick = QUICK_64[name];
  const apply = (a: Int, b: Int): Int => {
    const result = typeof a === 'number' && typeof b === 'number' && a >= 0 && b >= 0 ? quick(a, b) : Number.NaN;
    return Number.isSafeInteger(result) ? result : operator.apply(a, b);
  };
  return Object.hasOwn(QUICK_64, name) ? { ...operator, cost: 3, apply } : operator;
}

function namedOperator(word: string, bits: Bits, isUnsigned: boolean): Operator | undefined {
  const name = NAMES.get(word);
  if (name) return quickOperator(name, bits, isUnsigned);
  const sized = /^ro([lr])(8|16|32|64)$/.exec(word);
  if (sized) {
    const width = Math.min(Number(sized[2]), bits);
    return exactOperator(sized[1], bits, false, (a, b) => rotateLeft(a, sized[1] === 'l' ? b : -b, width));
  }
  const real = findCFunction(word);
  if (!real) return undefined;
  const exact: Exact = (a, b) => {
    const result = Math.trunc(real(Number(a), Number(b)));
    return Number.isFinite(result) ? BigInt(result) : 0n;
  };
  return { ...exactOperator(word, bits, isUnsigned, exact), real };
}

/** Looks up an operator as a script spells it: `+`, `+=`, `u>>`, `>>u`, `?align`. */
export function findOperator(spelling: string, bits: Bits, isUnsigned = false): Operator | undefined {
  const word = spelling.toLowerCase().replace(/^(u?)\?/, '$1');
  const bare = word.replace(/(?<=[^u]|.u)=+(?=u?$)/, '');
  const signless = bare.replace(/^u|u$/, '');
  return namedOperator(bare, bits, isUnsigned) ?? namedOperator(signless, bits, true);
}

export function operator(spelling: string, bits: Bits): Operator {
  return findOperator(spelling, bits) as Operator;
}

/** Applies an operator to any two values. */
export function calculate(operator: Operator, leftValue: Value, rightValue: Value): Int | Boxed {
  const right = operandOf(rightValue, operator.bits);
  if (operator.name === '=') return right;
  const left = operandOf(leftValue, operator.bits);
  const result = operator.apply(left instanceof Boxed ? left.int : left, right instanceof Boxed ? right.int : right);
  if (left instanceof Boxed) return left.derive(operator, left, right, result);
  return right instanceof Boxed ? right.derive(operator, left, right, result) : result;
}
