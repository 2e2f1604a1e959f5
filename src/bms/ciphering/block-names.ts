import { fitted, requireKeyLength } from '../../codecs/ciphers/keys.js';
import type { CipherSpec } from '../../codecs/index.js';
import { concatBytes } from '../../io/index.js';
import { type Algorithm, type Encryption, immediate, running } from './algorithm.js';

interface Family {
  pattern: RegExp;
  /** The registered names without their mode. Where there are several, the key's length picks one. */
  variants: Record<number, string> | string;
  blockBytes: number;
  /** The mode when the name has none. By default an IV means CBC and no IV means ECB. */
  mode?: string;
}

const FAMILIES: Family[] = [
  { pattern: /^(aes|rijndael)$/, variants: { 16: 'aes_128', 24: 'aes_192', 32: 'aes_256' }, blockBytes: 16 },
  { pattern: /^aes_?128$/, variants: { 16: 'aes_128' }, blockBytes: 16, mode: 'cbc' },
  { pattern: /^aes_?192$/, variants: { 24: 'aes_192' }, blockBytes: 16, mode: 'cbc' },
  { pattern: /^aes_?256$/, variants: { 32: 'aes_256' }, blockBytes: 16, mode: 'cbc' },
  { pattern: /^des$/, variants: { 8: 'des' }, blockBytes: 8 },
  { pattern: /^(3des_?112|3des2|des_ede2?)$/, variants: { 16: 'des_ede' }, blockBytes: 8 },
  { pattern: /^(3des(_?168)?|tripledes|des_ede3)$/, variants: { 24: 'des_ede3' }, blockBytes: 8 },
  { pattern: /^des3$/, variants: { 24: 'des_ede3' }, blockBytes: 8, mode: 'cbc' },
  { pattern: /^(bf|blowfish)$/, variants: 'bf', blockBytes: 8, mode: 'cbc' },
  { pattern: /^(cast5|cast_128)$/, variants: 'cast5', blockBytes: 8 },
  { pattern: /^cast$/, variants: 'cast5', blockBytes: 8, mode: 'cbc' },
  { pattern: /^rc2$/, variants: 'rc2', blockBytes: 8 },
  { pattern: /^rc2_40$/, variants: { 5: 'rc2_40' }, blockBytes: 8, mode: 'cbc' },
  { pattern: /^rc2_64$/, variants: { 8: 'rc2_64' }, blockBytes: 8, mode: 'cbc' },
  { pattern: /^twofish$/, variants: 'twofish', blockBytes: 16, mode: 'ecb' },
];

const MODE_ALIASES: Record<string, string> = { cfb64: 'cfb', cfb128: 'cfb', ncfb: 'cfb', nofb: 'ofb', gcm: 'ctr' };
const NAME =
  /^(?:(cipherfinal|decryptfinal|encryptfinal)_)?(?:(mcrypt|tomcrypt|bcrypt)_)?(.+?)(?:_(ecb|cbc|n?cfb|cfb(?:1|8|64|128)|n?ofb|ctr|gcm))?(_block_padding)?$/;

/** Drops PKCS #7 padding after decrypting, and adds it before encrypting. The content keeps at most its length. */
export function padded(spec: CipherSpec, blockBytes: number, restarts = false): Encryption {
  let inner = running(spec);
  return immediate((data) => {
    if (restarts) inner = running(spec);
    const tail = data.length % blockBytes;
    if (spec.inverse) {
      const padding = new Uint8Array(blockBytes - tail).fill(blockBytes - tail);
      return inner.apply(concatBytes([data, padding])).subarray(0, data.length);
    }
    const plain = inner.apply(data).subarray(0, data.length - tail);
    const count = plain[plain.length - 1];
    const valid = count >= 1 && count <= blockBytes && plain.subarray(-count).every((byte) => byte === count);
    return valid ? plain.subarray(0, -count) : plain;
  });
}

/** The block ciphers, under their short names and those of OpenSSL, mcrypt, LibTomCrypt and BCrypt. */
export function findBlockCipher(name: string): Algorithm | undefined {
  const [, final, library, written, suffix, padding] = NAME.exec(name) ?? [];
  const family = FAMILIES.find(({ pattern }) => pattern.test(written === 'rijndael_128' ? 'aes' : written));
  if (!family) return undefined;
  const { variants, blockBytes } = family;
  if (suffix === 'gcm' && blockBytes !== 16) return undefined;
  // mcrypt's plain CFB and OFB feed back one byte at a time.
  if (library === 'mcrypt' && suffix === 'ofb') return undefined;
  const named = library === 'mcrypt' && suffix === 'cfb' ? 'cfb8' : (MODE_ALIASES[suffix] ?? suffix);
  const fixedMode = named ?? (library ? 'ecb' : family.mode);
  const stems = typeof variants === 'string' ? [variants] : Object.values(variants);
  return {
    ciphers: stems.flatMap((stem) => (fixedMode ? [fixedMode] : ['ecb', 'cbc']).map((mode) => `${stem}_${mode}`)),
    start({ algorithm, key, ivec, mode }) {
      if (typeof variants !== 'string') requireKeyLength(algorithm, key, Object.keys(variants).map(Number));
      const stem = typeof variants === 'string' ? variants : variants[key.length];
      const chaining = fixedMode ?? (ivec.length > 0 ? 'cbc' : 'ecb');
      // GCM's content is CTR from a nonce of 12 bytes and the count 2. No script passes its tag.
      const iv =
        suffix === 'gcm' ? concatBytes([fitted(ivec, 15).fill(0, 12), Uint8Array.of(2)]) : fitted(ivec, blockBytes);
      const spec = { name: `${stem}_${chaining}`, key, iv, inverse: mode !== 0 };
      const pads = (final || padding) && (chaining === 'ecb' || chaining === 'cbc');
      return pads ? padded(spec, blockBytes) : running(spec);
    },
  };
}
