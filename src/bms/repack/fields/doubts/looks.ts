import { latin1Text, viewOf } from '../../../../io/index.js';
import { sumOf } from '../evidence.js';

// What bytes look like, where nothing explains them: a time, a float, text or a checksum.

export const UNIX_TIMES = [Date.UTC(1995, 0) / 1000, Date.UTC(2033, 0) / 1000];
const WINDOWS_TIMES = UNIX_TIMES.map((seconds) => (seconds + 11_644_473_600) * 1e7);
export const FILLER_WORDS = new Set([
  0xdeadbeef, 0xcafebabe, 0xfeedface, 0xdeadc0de, 0xbaadf00d, 0x12345678, 0xdeadcafe,
]);

const CLUSTER_BITS = 8;

export const isWithin = (value: number, [low, high]: number[]): boolean => value >= low && value <= high;

function isDosTime(value: number): boolean {
  const [year, month, day] = [value >>> 25, (value >>> 21) & 15, (value >>> 16) & 31];
  const isDate = year <= 53 && month >= 1 && month <= 12 && day >= 1;
  return isDate && ((value >>> 11) & 31) < 24 && ((value >>> 5) & 63) < 60 && (value & 31) < 30;
}

export function areTimes(values: number[]): boolean {
  const set = values.filter(Boolean);
  const scaled = (factor: number): number[] => UNIX_TIMES.map((seconds) => seconds * factor);
  const isDate = (value: number): boolean => /^(19[89]|20[0-3])\d(0[1-9]|1[0-2])[0-3]\d$/.test(String(value));
  return (
    [UNIX_TIMES, WINDOWS_TIMES, scaled(1e3), scaled(1e6)].some((range) =>
      set.every((value) => isWithin(value, range)),
    ) ||
    set.every(isDate) ||
    (set.length > 2 && set.every(isDosTime))
  );
}

/** Unix times this close together are too unlikely to be checksums, of which one in four is such a time by chance. */
export function areClustered(times: number[]): boolean {
  const spread = Math.max(...times) - Math.min(...times) + 1;
  return (times.length - 1) * Math.log2(2 ** 32 / spread) >= CLUSTER_BITS;
}

export function isFloat(bytes: Uint8Array, little: boolean): boolean {
  const magnitude = bytes.length === 4 ? Math.abs(viewOf(bytes).getFloat32(0, little)) : Number.NaN;
  return magnitude === 0 || isWithin(magnitude, [1e-3, 1e6]);
}

/** A float that a person would type, such as 0.5 or 29.97. */
export function isRoundFloat(bytes: Uint8Array, little: boolean): boolean {
  if (!isFloat(bytes, little)) return false;
  const value = viewOf(bytes).getFloat32(0, little);
  return bytes[little ? 0 : 3] === 0 || Math.fround(Number(value.toPrecision(4))) === value;
}

/** The offsets of the bytes that spell chunks' tags. */
export function tagsIn(bytes: Uint8Array): Set<number> {
  const tags = [...latin1Text(bytes).matchAll(/[A-Z]{3}[A-Z\d ]+|[A-Z]?[a-z]{4,}/g)].filter(
    ([text]) => /[g-z]/i.test(text) && text.length % 4 === 0 && !/^[A-Z][a-z]|^[a-z]{5}/.test(text),
  );
  return new Set(tags.flatMap(({ 0: text, index }) => Array.from(text, (_, at) => index + at)));
}

export const isText = (bytes: Uint8Array): boolean =>
  /^[ -~\t\r\n]*\0*$|^([ -~]\0|\0\0)+$|^(\0[ -~]|\0\0)+$/.test(latin1Text(bytes));
export const isHexDigest = (bytes: Uint8Array): boolean =>
  /^(?=.*\d)(?=.*[a-f])[\da-f]{8,}[\0\s]*$/i.test(latin1Text(bytes));

/** Whether one value has the spread of bytes that a checksum has. */
export function looksRandom(bytes: Uint8Array): boolean {
  const distinct = new Set(bytes.filter((byte) => byte !== 0 && byte !== 0xff));
  if (isText(bytes)) return isHexDigest(bytes);
  return distinct.size >= Math.min(Math.max(bytes.length * 0.7, 2), 10) && bytes.some((byte) => byte >= 0x20);
}

/** Whether a stretch has as many different bytes as digests or encrypted data have. */
export function isNoise(bytes: Uint8Array): boolean {
  return new Set(bytes).size >= 0.85 * 256 * (1 - Math.exp(-bytes.length / 256));
}

export function correlation(xs: number[], ys: number[]): number {
  const centred = (values: number[]): number[] =>
    values.map((value) => value - sumOf(values, (each) => each) / values.length);
  const [a, b] = [centred(xs), centred(ys)];
  const dot = (one: number[], other: number[]): number => sumOf(one.keys(), (at) => one[at] * other[at]);
  return Math.abs(dot(a, b)) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
}

/** How closely this many values must follow a measure for chance to do it about once in 500 times. */
export function thresholdFor(count: number): number {
  return count < 3 ? 2 : count === 3 ? 0.9995 : Math.max(Math.tanh(3.1 / Math.sqrt(count - 3)), 0.9);
}

/** Whether values differ in as many bits as checksums would. */
export function isSpread(cells: Uint8Array[], distinct: number): boolean {
  let varying = 0;
  for (const at of cells[0].keys()) {
    const differences = cells.reduce((bits, cell) => bits | (cell[at] ^ cells[0][at]), 0);
    varying += differences.toString(2).replaceAll('0', '').length;
  }
  const expected = 1 - 2 ** (1 - cells.length);
  const isNarrow = cells[0].length === 1;
  return (
    distinct * 4 > cells.length * 3 &&
    varying >= (isNarrow ? (cells.length > 3 ? 7 : 9) : 12) * expected &&
    (!isNarrow || cells.length > 3)
  );
}
