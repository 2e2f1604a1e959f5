import forge from 'node-forge/lib/forge.js';
import 'node-forge/lib/rc2.js';
import { GrafsError, latin1Bytes, latin1Text } from '../../io/index.js';
import type { BlockAlgorithm } from './block-modes.js';

const LONGEST_KEY = 128;
/** The library works on strings, and slows down on long ones. */
const PIECE_BYTES = 4096;

/** RC2 weakens any key to a number of effective bits. */
export function rc2(effectiveBits: number): BlockAlgorithm {
  return {
    blockBytes: 8,
    ecb(key, encrypting) {
      if (key.length === 0 || key.length > LONGEST_KEY) {
        throw new GrafsError('script', `RC2 needs a key of 1 to ${LONGEST_KEY} bytes, not ${key.length}`);
      }
      const cipher = forge.rc2[encrypting ? 'createEncryptionCipher' : 'createDecryptionCipher'](
        latin1Text(key),
        effectiveBits,
      );
      return (data) => {
        for (let at = 0; at < data.length; at += PIECE_BYTES) {
          cipher.start(null);
          cipher.update(forge.util.createBuffer(latin1Text(data.subarray(at, at + PIECE_BYTES))));
          data.set(latin1Bytes(cipher.output.getBytes()), at);
        }
        return data;
      };
    },
  };
}
