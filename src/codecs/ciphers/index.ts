import { type Registration, Registry } from '../registry.js';
import type { Cipher } from '../types.js';
import type { BlockAlgorithm, Mode } from './block-modes.js';

const cipher = (name: string, load: () => Promise<Cipher>): Registration<Cipher> => ({
  names: [name],
  writes: true,
  load,
});

/** One cipher for each mode, named as in `aes_128_cbc`. */
function inModes(name: string, modes: readonly Mode[], load: () => Promise<BlockAlgorithm>): Registration<Cipher>[] {
  return modes.map((mode) =>
    cipher(`${name}_${mode}`, async () => (await import('./block-modes.js')).blockCipher(await load(), mode)),
  );
}

const MODES: readonly Mode[] = ['ecb', 'cbc', 'cfb', 'cfb1', 'cfb8', 'ofb', 'ctr'];

export const ciphers: Registry<Cipher> = new Registry('cipher', () => [
  cipher('xor', async () => (await import('./repeating-key.js')).xor),
  cipher('rot', async () => (await import('./repeating-key.js')).rot),
  cipher('rc4', async () => (await import('./stateful.js')).rc4),
  cipher('zipcrypto', async () => (await import('./stateful.js')).zipcrypto),
  cipher('grf', async () => (await import('./grf.js')).grf),
  cipher('rgss', async () => (await import('./rgss.js')).rgss),
  cipher('sequence', async () => (await import('./sequence.js')).sequence),
  cipher('charset', async () => (await import('./rearranging.js')).charset),
  cipher('swap', async () => (await import('./rearranging.js')).swap),
  cipher('rotate', async () => (await import('./rearranging.js')).rotate),
  cipher('reverse', async () => (await import('./rearranging.js')).reverse),
  cipher('neighbour', async () => (await import('./rearranging.js')).neighbour),
  cipher('tea', async () => (await import('./tea.js')).tea),
  cipher('xtea', async () => (await import('./tea.js')).xtea),
  cipher('xxtea', async () => (await import('./tea.js')).xxtea),
  ...[16, 24, 32].flatMap((keyBytes) =>
    inModes(`aes_${keyBytes * 8}`, [...MODES, 'ctrle'], async () =>
      (await import('./standard-blocks.js')).aes(keyBytes),
    ),
  ),
  ...inModes('des', MODES, async () => (await import('./standard-blocks.js')).des(8)),
  ...inModes('des_ede', MODES, async () => (await import('./standard-blocks.js')).des(16)),
  ...inModes('des_ede3', MODES, async () => (await import('./standard-blocks.js')).des(24)),
  ...inModes('bf', MODES, async () => (await import('./blowfish.js')).blowfish(false)),
  ...inModes('bf_le', ['ecb'], async () => (await import('./blowfish.js')).blowfish(true)),
  ...inModes('cast5', MODES, async () => (await import('./cast5.js')).cast5),
  ...inModes('rc2', MODES, async () => (await import('./rc2.js')).rc2(128)),
  ...[40, 64].flatMap((bits) => inModes(`rc2_${bits}`, ['cbc'], async () => (await import('./rc2.js')).rc2(bits))),
  ...inModes('ice', ['ecb'], async () => (await import('./ice.js')).ice),
  ...inModes('twofish', MODES, async () => (await import('./twofish.js')).twofish),
]);
