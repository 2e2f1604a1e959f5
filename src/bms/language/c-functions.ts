// The functions of C's maths library that Math takes after a `?`. Those of one argument act on the left operand.

type RealFunction = (left: number, right: number) => number;

const SAME_IN_JAVASCRIPT =
  /^(a?(sin|cos|tan)h?|atan2|exp|expm1|log|log2|log10|log1p|pow|sqrt|cbrt|hypot|ceil|floor|trunc)$/;

const roundAway = (value: number): number => Math.sign(value) * Math.round(Math.abs(value));
const roundToEven = (value: number): number =>
  Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
const scale: RealFunction = (value, exponent) => value * 2 ** exponent;
const exponentOf = (value: number): number => Math.floor(Math.log2(Math.abs(value)));

/** Exact for whole numbers. Elsewhere it is Stirling's series, after moving up to where that is accurate. */
function logGamma(value: number): number {
  if (value <= 0) return Number.NaN;
  if (value < 20) return logGamma(value + 1) - Math.log(value);
  return (
    (value - 0.5) * Math.log(value) - value + Math.log(2 * Math.PI) / 2 + 1 / (12 * value) - 1 / (360 * value ** 3)
  );
}

function gamma(value: number): number {
  if (!Number.isInteger(value) || value < 1 || value > 171) return Math.exp(logGamma(value));
  return value === 1 ? 1 : (value - 1) * gamma(value - 1);
}

/** From its series of positive terms. From 6 on, a double cannot tell it from 1. */
function erf(value: number): number {
  if (Math.abs(value) >= 6) return Math.sign(value);
  let sum = 0;
  for (let term = value, index = 1; index < 200; term *= (2 * value * value) / (2 * index++ + 1)) sum += term;
  return Math.sign(value) * Math.min(Math.abs((2 / Math.sqrt(Math.PI)) * Math.exp(-value * value) * sum), 1 - 2 ** -53);
}

const OTHERS = new Map<string, RealFunction>([
  ...['round', 'lround', 'llround'].map((name) => [name, roundAway] as const),
  ...['rint', 'lrint', 'llrint', 'nearbyint'].map((name) => [name, roundToEven] as const),
  ...['ldexp', 'scalbn', 'scalbln'].map((name) => [name, scale] as const),
  ...['logb', 'ilogb'].map((name) => [name, exponentOf] as const),
  ['fabs', Math.abs],
  ['fmax', Math.max],
  ['fmin', Math.min],
  ['exp2', (exponent) => 2 ** exponent],
  ['fmod', (left, right) => left % right],
  ['remainder', (left, right) => left - right * roundToEven(left / right)],
  ['fdim', (left, right) => Math.max(left - right, 0)],
  ['fma', (left, right) => left * right + left],
  ['copysign', (left, right) => Math.abs(left) * (right < 0 ? -1 : 1)],
  ['erf', erf],
  ['erfc', (value) => 1 - erf(value)],
  ['lgamma', logGamma],
  ['tgamma', gamma],
]);

function named(name: string): RealFunction | undefined {
  return SAME_IN_JAVASCRIPT.test(name) ? Math[name as 'atan2'] : OTHERS.get(name);
}

/** A final `f` makes it work in single precision. A final `l` changes nothing that a variable could hold. */
export function findCFunction(name: string): RealFunction | undefined {
  const exact = named(name);
  const base = exact ? undefined : /[fl]$/.test(name) && named(name.slice(0, -1));
  if (!base || name.endsWith('l')) return exact ?? (base || undefined);
  return (left, right) => Math.fround(base(Math.fround(left), Math.fround(right)));
}
