import { concatBytes, copyOf, GrafsError, latin1Text } from '../../io/index.js';
import type { Resolver } from '../converter.js';
import { Finder } from '../finder.js';

/** RPG Maker MV and MZ put a 16-byte header before a picture or sound, and XOR its first 16 bytes with the game's key. */
const MASK_SIGNATURE = 'RPGMV\0\0\0';
export const HEADER_BYTES = 16;
export const KEY_BYTES = 16;

export function isMasked(head: Uint8Array): boolean {
  return head.length >= HEADER_BYTES + KEY_BYTES && latin1Text(head.subarray(0, 8)) === MASK_SIGNATURE;
}

export function unmask(file: Uint8Array, key: Uint8Array): Uint8Array {
  return xorStart(copyOf(file.subarray(HEADER_BYTES)), 0, key);
}

/** `original` gives the header, which a game may have changed. */
export function mask(plain: Uint8Array, key: Uint8Array, original: Uint8Array): Uint8Array {
  return xorStart(concatBytes([original.subarray(0, HEADER_BYTES), plain]), HEADER_BYTES, key);
}

/** The key under which `file` holds content that starts with these 16 bytes. */
export function keyFromStart(file: Uint8Array, plainStart: Uint8Array): Uint8Array {
  return unmask(file.subarray(0, HEADER_BYTES + KEY_BYTES), plainStart);
}

/** The key in the game's `data/System.json`, if that is there and readable. Some games scramble it. */
export async function keyFromSystem(files: Resolver): Promise<Uint8Array | undefined> {
  const finder = new Finder(files);
  const path = await finder.nearest('data/System.json');
  const digits = path && /"encryptionKey"\s*:\s*"([0-9a-f]{32})/i.exec(latin1Text(await finder.read(path)))?.[1];
  return digits ? Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16)) : undefined;
}

export function missingKey(): GrafsError {
  const hint = "Convert it inside the game's folder.";
  return new GrafsError('not-found', 'its key, which is in data/System.json, was not found', { hint });
}

function xorStart(bytes: Uint8Array, start: number, key: Uint8Array): Uint8Array {
  for (let index = 0; index < KEY_BYTES && start + index < bytes.length; index++) bytes[start + index] ^= key[index];
  return bytes;
}
