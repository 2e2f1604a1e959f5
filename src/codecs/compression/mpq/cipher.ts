import { viewOf } from '../../../io/index.js';

/** Which 256 words of the table a hash takes. The fifth set belongs to the cipher. */
export const HASH = { slot: 0, a: 1, b: 2, key: 3 } as const;
const CIPHER_WORDS = 0x400;
const SEED = 0xeeeeeeee | 0;

const TABLE = new Int32Array(0x500);
for (let byte = 0, state = 0x100001; byte < 0x100; byte++) {
  for (let at = byte; at < TABLE.length; at += 0x100) {
    for (let half = 0; half < 2; half++) {
      state = (state * 125 + 3) % 0x2aaaab;
      TABLE[at] = (TABLE[at] << 16) | (state & 0xffff);
    }
  }
}

/** Of Latin-1 text, whatever the case of its ASCII letters. */
export function hashText(text: string, kind: number): number {
  let hash = 0x7fed7fed;
  let seed = SEED;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index) & 0xff;
    const upper = code >= 0x61 && code <= 0x7a ? code - 0x20 : code;
    hash = TABLE[kind * 0x100 + upper] ^ (hash + seed);
    seed = (upper + hash + seed + (seed << 5) + 3) | 0;
  }
  return hash >>> 0;
}

/** In place. Bytes after the last whole word stay as they are. */
function crypt(data: Uint8Array, firstKey: number, isEncrypting: boolean): Uint8Array {
  const view = viewOf(data);
  for (let at = 0, key = firstKey | 0, seed = SEED; at + 4 <= data.length; at += 4) {
    seed = (seed + TABLE[CIPHER_WORDS + (key & 0xff)]) | 0;
    const before = view.getInt32(at, true);
    const after = before ^ (key + seed);
    view.setInt32(at, after, true);
    key = ((~key << 21) + 0x11111111) | (key >>> 11);
    seed = ((isEncrypting ? before : after) + seed + (seed << 5) + 3) | 0;
  }
  return data;
}

export const decryptWords = (data: Uint8Array, key: number): Uint8Array => crypt(data, key, false);
export const encryptWords = (data: Uint8Array, key: number): Uint8Array => crypt(data, key, true);

/** The keys under which two encrypted words are `first` and one that `fits`. Only a key's low byte need be guessed. */
export function keysGiving(encrypted: Uint8Array, first: number, fits: (second: number) => boolean): number[] {
  const sum = (viewOf(encrypted).getInt32(0, true) ^ first) - SEED;
  const keys: number[] = [];
  for (let low = 0; low < 0x100; low++) {
    const key = (sum - TABLE[CIPHER_WORDS + low]) >>> 0;
    if ((key & 0xff) === low && fits(viewOf(decryptWords(Uint8Array.from(encrypted), key)).getUint32(4, true)))
      keys.push(key);
  }
  return keys;
}
