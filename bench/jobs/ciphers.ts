import { evenly, extraction, LOG } from './scripts.js';

const KEY = '"0123456789abcdef"';
const TABLE = Array.from({ length: 256 }, (_, byte) => `\\x${((byte * 5 + 9) & 255).toString(16).padStart(2, '0')}`);
/** By title: the arguments of Encryption. */
const CIPHERS = {
  xor: 'xor "secret!"',
  rot: 'rot "secret!"',
  'AES-CBC': `aes ${KEY} ${KEY}`,
  MD5: 'md5 ""',
  'CRC-32': 'crc ""',
  Blowfish: `blowfish ${KEY}`,
  RC4: `rc4 ${KEY}`,
  'incremental xor': '"incremental xor" 7 3',
  swap: 'swap 2',
  ZipCrypto: 'zipcrypto "secret!"',
  rotate: 'rotate 3',
  XXTEA: `xxtea ${KEY} "0x9e3779b9 0"`,
  xmath: 'xmath "0xff - #INPUT#" 8',
  charset: `charset "${TABLE.join('')}"`,
  TEA: `tea ${KEY}`,
  XTEA: `xtea ${KEY}`,
  DES: 'des "01234567"',
  '3DES': `3des-112 ${KEY}`,
  reverse: 'reverse ""',
  Twofish: `twofish ${KEY}`,
  ICE: 'ice "01234567"',
};

// The last block is read but not kept, since QuickBMS on Linux leaves it encrypted.
export default Object.entries(CIPHERS).map(([title, encryption]) => {
  // QuickBMS parses a formula again for every byte.
  const count = title === 'xmath' ? 500 : 5000;
  const perEntry = `encryption ${encryption}\nmath SIZE - 16\n${LOG} 0 ZSIZE`;
  return extraction(
    `cipher: ${title}, ${count.toLocaleString('en')} entries of 20 kB`,
    1,
    evenly(count, 20_000),
    perEntry,
    false,
  );
});
