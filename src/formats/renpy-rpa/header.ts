import { GrafsError, latin1Text, type Source } from '../../io/index.js';

/** The first line: a version, where the index is, and a key that offsets and lengths are XORed with. */
export interface Header {
  version: string;
  indexOffset: number;
  /** Where the digits of the index's offset are. */
  pointerStart: number;
  /** The keys that the line may mean, the likeliest first. */
  keys: number[];
}

export const POINTER_DIGITS = 16;
const ALT_KEY = 0xdabe8df0;

export function readHeader(source: Source): Header {
  const line = latin1Text(source.head(80));
  const version = line.slice(0, Math.max(line.indexOf(' '), 0));
  const number = (start: number, digits: number): number => {
    const text = line.slice(start, start + digits);
    if (text.length === digits && /^[0-9a-f]+$/i.test(text)) return Number.parseInt(text, 16);
    throw new GrafsError('damaged', 'its first line is cut off or malformed', { offset: start });
  };
  const header = (pointerStart: number, keys: number[]): Header => ({
    version,
    pointerStart,
    indexOffset: number(pointerStart, POINTER_DIGITS),
    keys,
  });
  const pointerEnd = version.length + 1 + POINTER_DIGITS;
  switch (version) {
    case 'RPA-2.0':
      return header(8, [0]);
    case 'RPA-3.0':
    case 'RPA-3.2':
    case 'RPA-4.0':
      return header(8, keysOf(line.slice(24)));
    case 'ALT-1.0':
      return header(17, [number(8, 8) ^ ALT_KEY]);
    default:
      if (/^ZiX-/.test(version) || !/^[0-9a-f]{16}/i.test(line.slice(version.length + 1))) {
        throw new GrafsError('unsupported', `the version ${version} is not supported`);
      }
      // Only the word is the game's own. Version 2.0 has no key after the offset.
      return header(version.length + 1, line[pointerEnd] === ' ' ? keysOf(line.slice(pointerEnd)) : [0]);
  }
}

/** Ren'Py writes one key. Games with a loader of their own put a decoy before it, or split it into several. */
function keysOf(rest: string): number[] {
  const words = /^(?: [0-9a-f]{1,8})+/i.exec(rest)?.[0].trim().split(' ');
  if (!words) throw new GrafsError('damaged', 'its first line has no key', { offset: 24 });
  const keys = words.map((word) => Number.parseInt(word, 16));
  const combined = (from: number): number => keys.slice(from).reduce((key, part) => key ^ part, 0);
  return keys.length === 1 ? keys : [keys[0], combined(1), combined(0)];
}

/** The key touches only the low 32 bits. */
export function xorKey(value: number, key: number): number {
  return value - (value >>> 0) + ((value ^ key) >>> 0);
}
