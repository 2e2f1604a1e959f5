import { type CipherSpec, ciphers, codecs } from '../../codecs/index.js';
import { copyOf, expansionLimit, GrafsError, LIMITS } from '../../io/index.js';

// For tables and other pieces that a format decodes itself, in memory.

/** `what` names the piece for errors. */
export async function unpackBytes(codec: string, packed: Uint8Array, size: number, what: string): Promise<Uint8Array> {
  if (size > Math.min(LIMITS.bufferBytes, expansionLimit(packed.length))) {
    throw new GrafsError('limit', `${what} claims to unpack to ${size} bytes; the limit is ${LIMITS.bufferBytes}`);
  }
  const plain = (await codecs.load(codec)).decode(packed, size, { name: codec });
  if (plain.length === size) return plain;
  throw new GrafsError('damaged', `${what} unpacks to ${plain.length} bytes instead of ${size}`);
}

export async function packBytes(name: string, plain: Uint8Array, original?: Uint8Array): Promise<Uint8Array> {
  const codec = await codecs.load(name);
  await codec.loadEncoder?.();
  if (!codec.encode) throw new GrafsError('unsupported', `the codec "${name}" has no encoder`);
  return codec.encode(plain, { name }, original);
}

export async function decryptBytes(spec: CipherSpec, data: Uint8Array): Promise<Uint8Array> {
  return (await ciphers.load(spec.name)).decrypt(spec)(copyOf(data));
}

export async function encryptBytes(spec: CipherSpec, data: Uint8Array): Promise<Uint8Array> {
  const encrypt = (await ciphers.load(spec.name)).encrypt?.(spec);
  if (!encrypt) throw new GrafsError('unsupported', `the cipher "${spec.name}" can only decrypt`);
  return encrypt(copyOf(data));
}
