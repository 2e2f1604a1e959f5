import { type CipherSpec, ciphers, codecs } from '../../codecs/index.js';
import { copyOf, GrafsError, latin1Bytes } from '../../io/index.js';

export const AES_BLOCK = 16;
const KEY_HINT = "Give the game's AES key with --key, as hex or base64.";
/** The fields of an entry that only a key would open. */
export const LOCKED = { damage: "it is encrypted, and needs the game's AES key (--key)", obstacle: 'locked' } as const;

/** A 256-bit key as people paste it: hex with or without `0x`, or base64. */
export async function parseAesKey(typed: string): Promise<Uint8Array> {
  const text = typed.replace(/[\s"']/g, '');
  const digits = /^(?:0x)?([\da-f]{64})$/i.exec(text)?.[1];
  if (!digits && !/^[\da-z+/]{43}=?$/i.test(text)) {
    const hint = 'It takes 64 hex digits, with or without 0x, or 44 characters of base64.';
    throw new GrafsError('usage', 'the key is not a 256-bit AES key', { hint });
  }
  const name = digits ? 'hex' : 'base64';
  return copyOf((await codecs.load(name)).decode(latin1Bytes(digits ?? text), 32, { name }));
}

export function wrongKey(): GrafsError {
  return new GrafsError('refused', 'the key is wrong: it does not decrypt this archive', { hint: KEY_HINT });
}

export function missingKey(what: string): GrafsError {
  return new GrafsError('refused', `${what} is encrypted, and no key was given`, { hint: KEY_HINT });
}

export async function decrypted(stored: Uint8Array, spec: CipherSpec): Promise<Uint8Array> {
  return (await ciphers.load(spec.name)).decrypt(spec)(copyOf(stored));
}
