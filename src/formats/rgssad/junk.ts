import { nextRgssKey } from '../../codecs/ciphers/rgss-key.js';
import { type Source, viewOf } from '../../io/index.js';
import { NAME_BYTES } from './keys.js';

const LARGEST_JUNK = 16 * 2 ** 20;
/** Each file uses up a key for each byte of its name and two more, so this reaches past some hundred lost files. */
const KEYS_AHEAD = 4096;
/** The bits of a word that a name's length leaves as the key has them. */
const LENGTH_BITS = 11;
const EXTENSION = /\.[a-z0-9]{2,}$/i;
/** How the names in RPG Maker's four folders start. */
const FOLDER = /^(Data|Grap|Audi|Font)/i;

/**
 * Whether the rest of a version 1 archive is junk, and not a damaged file with more files after it. Files would show
 * by names that read well under the keys that come next. `key` is the one for `start`.
 */
export function isJunk(source: Source, start: number, key: number): boolean {
  const size = source.size - start;
  if (size > LARGEST_JUNK || mayBeLength(source.read(start, Math.min(size, 4)), key)) return false;
  const rest = source.read(start);
  // Where only the length is wrong, the name is still in its place.
  if (FOLDER.test(nameAt(rest, 4, 4, key))) return false;
  const keys = new Map<number, number[]>();
  for (let [step, ahead] = [0, key]; step < KEYS_AHEAD; step++, ahead = nextRgssKey(ahead))
    keys.set(ahead >>> LENGTH_BITS, [...(keys.get(ahead >>> LENGTH_BITS) ?? []), ahead]);
  const view = viewOf(rest);
  for (let at = 1; at + 4 <= size; at++) {
    const word = view.getInt32(at, true);
    const hasName = (ahead: number): boolean => EXTENSION.test(nameAt(rest, at + 4, word ^ ahead, ahead));
    if (keys.get(word >>> LENGTH_BITS)?.some(hasName)) return false;
  }
  return true;
}

/** One byte tells nothing, and is more often a line feed than a cut. */
function mayBeLength(bytes: Uint8Array, key: number): boolean {
  const length = bytes.reduce((sum, byte, at) => sum + (byte ^ ((key >>> (at * 8)) & 0xff)) * 256 ** at, 0);
  return bytes.length > 1 && length <= NAME_BYTES;
}

/** The name that follows a length under `key`, or nothing if it would have control characters. */
function nameAt(bytes: Uint8Array, start: number, length: number, key: number): string {
  let name = '';
  let next = key;
  for (const byte of bytes.subarray(start, start + length)) {
    next = nextRgssKey(next);
    const code = (byte ^ next) & 0xff;
    if (code < 0x20) return '';
    name += String.fromCharCode(code);
  }
  return name;
}
