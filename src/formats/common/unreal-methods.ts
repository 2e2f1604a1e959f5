import { type CipherSpec, type CodecSpec, codecs } from '../../codecs/index.js';
import { concatBytes, GrafsError, latin1Text, untilNul } from '../../io/index.js';

const CODEC_NAMES = ['zlib', 'gzip', 'zstd', 'lz4', 'oodle'];
/** The value of an "encryption method" field that means AES in counter mode. Anything else is AES in ECB mode. */
export const COUNTER_MODE = 2;
export const IV_BYTES = 12;

/** A compression method, by the name that the engine gives it. */
export interface Method {
  name: string;
  codec?: CodecSpec;
  /** Why there is no codec. */
  lack?: string;
}

export function methodNames(table: Uint8Array, nameBytes: number): string[] {
  const count = nameBytes > 0 ? Math.floor(table.length / nameBytes) : 0;
  return Array.from({ length: count }, (_, at) =>
    latin1Text(untilNul(table.subarray(at * nameBytes, (at + 1) * nameBytes))),
  );
}

export function unknownMethod(name: string): Method {
  return { name, lack: `it is compressed with ${name}, which is not supported` };
}

/** Oodle is loaded at once, so that a listing can say whether its entries can be read. */
export async function loadMethod(name: string): Promise<Method> {
  const codec = { name: name.toLowerCase() };
  if (!CODEC_NAMES.includes(codec.name)) return unknownMethod(name);
  try {
    if (codec.name === 'oodle') await codecs.load(codec.name);
    return { name, codec };
  } catch (error) {
    if (error instanceof GrafsError) return { name, lack: error.reason };
    throw error;
  }
}

const PADDED_OODLE = Array.from({ length: 16 }, (_, padding) => ({ name: 'oodle', parameter: Uint8Array.of(padding) }));

/** The codec for a block that a cipher's padding follows. The others stop at the end of their stream by themselves. */
export function beforePadding(codec: CodecSpec | undefined, padding: number): CodecSpec | undefined {
  return codec?.name === 'oodle' ? PADDED_OODLE[padding] : codec;
}

/** AES in counter mode where there is an IV, and in ECB mode otherwise. `position` counts from where the IV applies. */
export function aesCipher(key: Uint8Array, iv?: Uint8Array, position = 0): CipherSpec {
  if (!iv) return { name: 'aes_256_ecb', key };
  return { name: 'aes_256_ctr', key, iv: concatBytes([iv, new Uint8Array(4)]), position };
}
