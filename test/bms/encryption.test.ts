import { createCipheriv, createHash, createHmac, pbkdf2Sync } from 'node:crypto';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { createCrc } from '../../src/bms/crc.js';
import { loadEncryption, startEncryption, supportsEncryption } from '../../src/bms/encryption.js';
import { ciphers } from '../../src/codecs/index.js';
import { concatBytes, copyOf, GrafsError, latin1Bytes, latin1Text, MemorySource } from '../../src/io/index.js';
import { quickbms, runQuickBms } from '../support/quickbms.js';

const KEY = '0123456789abcdefghijklmnopqrstuv';
const [K8, K16, K24] = [8, 16, 24].map((length) => KEY.slice(0, length));
const DATA = Uint8Array.from({ length: 200 }, (_, index) => index * index + 7);
const hex = (bytes) => Buffer.from(bytes).toString('hex');

function start(algorithm, key = '', ivec = '', mode = 0) {
  const variables: Record<string, Uint8Array | bigint> = {};
  const host = {
    set: (name, value) => Object.assign(variables, { [name]: value }),
    formula: () => (byte) => byte * 3 + 1,
  };
  return { variables, ...startEncryption({ algorithm, key: latin1Bytes(key), ivec: latin1Bytes(ivec), mode }, host) };
}

/** Name, key and IV. */
const CIPHERS = [
  ['xor', 'abcde'],
  ['rot', 'abc'],
  ['rc4', 'moth'],
  ['rc4', K16],
  ['rc4_40', 'abcdefg'],
  ['rc4_nokey', latin1Text(Uint8Array.from({ length: 256 }, (_, index) => index * 7 + 1))],
  ['zipcrypto', 'secret'],
  ['aes', K16],
  ['AES', KEY, K16],
  ['rijndael', K24, K16],
  ['aes-128-cbc', K16],
  ['aes128', K16, K16],
  ['aes_256_ecb', KEY],
  ['aes_192_cfb128', K24, K16],
  ['aes_128_cfb1', K16, K16],
  ['des_cfb1', K8, K8],
  ['aes_128_cfb8', K16, K16],
  ['aes_128_ofb', K16, K16],
  ['aes_128_gcm', K16, K16],
  ['ZIP_AES128', 'password', K8],
  ['ZIP_AES256', 'password', K16],
  ['des', K8],
  ['des', K8, K8],
  ['des_cfb64', K8, K8],
  ['3des-112', K16],
  ['3des2', K16, K8],
  ['3des-168', K24],
  ['des_ede3', K24],
  ['des_ede3_ofb', K24, K8],
  ['des3', K24],
  ['blowfish', 'odd key'],
  ['bf_ecb', K16],
  ['bf_cbc', K16, K8],
  ['bf_cfb64', K16, K8],
  ['bf_ofb', K16, K8],
  ['ice', K8],
  ['twofish', K16],
  ['mcrypt_twofish_cbc', KEY.slice(0, 20), K16],
  ['mcrypt_rijndael-128_cfb', K16, K16],
  ['mcrypt blowfish', K16],
  ['tea', K16],
  ['tea', K16, '0xa390a694 0xce842bec 0 31'],
  ['tea', K16, '0x61c88647 0xc6ef3720 0 32 1'],
  ['xtea', K16],
  ['xtea', K16, '0x12345678 0 16'],
  ['xtea', K16, '0x12345678 0 16 1'],
  ['xxtea', K16],
  ['xxtea', K16, '0x9e3779b9 0'],
  ['xxtea', K16, '0x12345678 0 3'],
  ['xxtea', K16, '0x12345678 0 0 1'],
  ['incremental xor', '7', '3'],
  ['incremental xor', '0'],
  ['incremental xor', '0x107', '3'],
  ['incremental xor', '7', '-300'],
  ['incremental xor', '0x86ACD572', '0x5742AF69'],
  ['incremental xor 32', '7', '1'],
  ['incremental rot', '0x12345', '0x11223344'],
  ['incremental rot16', '7', '3'],
  ['random', '5 1 0x7fff0000'],
  ['random', '-5 99 0x7fff0000', '16'],
  ['random', '0 0x12345678', '32'],
  ['swap', '2'],
  ['swap', '32'],
  ['swap', '64'],
  ['reverselong', ''],
  ['reverse', ''],
  ['flip', '8'],
  ['rotate', '3'],
  ['rotate', '4', '16'],
  ['rotate', '11', '32'],
  ['rotate', '21', '64'],
  ['charset', latin1Text(Uint8Array.from({ length: 256 }, (_, index) => index * 5 + 9))],
  ['charset2', latin1Text(Uint8Array.from({ length: 256 }, (_, index) => index * 5 + 9))],
  ['math', '^ 0xAC54DF34 1', '32'],
  ['math', '+ 0xff', '16'],
  ['xmath', '(#INPUT# * 3) + 1', '8'],
  ...['xor_prev', 'xor_prev2', 'xor_next', 'xor_next2'].flatMap((name) => [
    [name, '^ 0x8e'],
    [name, '+ 3'],
    [name, '-'],
  ]),
].map(([name, key, ivec = '']) => ({ name, key, ivec }));

beforeAll(() => loadEncryption());

describe('running state', () => {
  it.each(CIPHERS)('$name decodes the same later as now, and encodes back', ({ name, key, ivec }) => {
    const pieces = fc.array(fc.uint8Array({ maxLength: 70, size: 'max' }), { maxLength: 4 });
    const property = fc.property(pieces, fc.integer({ min: 0, max: 1 }), (stored, mode) => {
      const [now, later] = [start(name, key, ivec, mode), start(name, key, ivec, mode)];
      for (const piece of stored) {
        const { cipher: spec } = later.defer(new MemorySource(piece), 0, piece.length);
        const cipher = ciphers.ready(spec.name);
        const content = cipher.decrypt(structuredClone(spec))(copyOf(piece));
        expect(hex(content)).toBe(hex(now.apply(copyOf(piece))));
        expect(hex(cipher.encrypt(spec)(content))).toBe(hex(piece));
      }
    });
    fc.assert(property, { numRuns: 10 });
  });

  it.each(['cfb128', 'cfb8', 'ofb', 'ctr'])('aes_128_%s runs on across ragged pieces as OpenSSL does', (mode) => {
    const stored = createCipheriv(`aes-128-${mode.replace('128', '')}`, K16, K16).update(DATA);
    for (const [direction, input, output] of [
      [0, stored, DATA],
      [1, DATA, stored],
    ] as const) {
      const { apply } = start(`aes_128_${mode}`, K16, K16, direction);
      const pieces = [0, 5, 7, 39, 48, 200].map((from, index, cuts) =>
        apply(copyOf(input.subarray(from, cuts[index + 1]))),
      );
      expect(hex(concatBytes(pieces))).toBe(hex(output));
    }
  });
});

describe.skipIf(!quickbms)('beside QuickBMS [with QUICKBMS]', () => {
  const quoted = (text) => `"${text.replace(/[^\w #*+^()-]/g, (char) => `\\x${hex(latin1Bytes(char))}`)}"`;
  // QuickBMS forgets to flip the last byte, and with a current OpenSSL it pads RC4's key to 16 bytes.
  const comparable = CIPHERS.filter(({ name, key }) => name !== 'flip' && !(name === 'rc4' && key.length !== 16));
  it.for(comparable)('$name $ivec', ({ name, key, ivec }, { skip }) => {
    const lines = (mode) => `encryption "${name}" ${quoted(key)} ${quoted(ivec)} ${mode}`;
    // Its OpenSSL ciphers hold the last block back when decrypting, so that block is read but not kept.
    const script = `${lines(0)}\nlog plain 0 48 0 64\n${lines(1)}\nlog first 0 48\nlog second 48 35`;
    const { files, stderr } = runQuickBms(script, { 'input.bin': DATA });
    skip(name.startsWith('mcrypt') && stderr.includes('unsupported encryption'), 'QuickBMS was built without mcrypt');
    expect(hex(start(name, key, ivec).apply(DATA.slice(0, 64)).subarray(0, 48))).toBe(hex(files.plain));
    const { apply } = start(name, key, ivec, 1);
    expect(hex(apply(DATA.slice(0, 48)))).toBe(hex(files.first));
    expect(hex(apply(DATA.slice(48, 83)))).toBe(hex(files.second));
  });

  it('sums as its crc does', () => {
    const types = [0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 22, 37, 38];
    const settings = types.flatMap((type) => [`32 7 0 ${type} 0 1`, `32 -1 -1 ${type} 1 0`, `16 5 3 ${type} 0 0`]);
    const lines = settings.map(
      (text) => `encryption crc 0x1021 "${text}"\nlog MEMORY_FILE 0 40\nprint "%QUICKBMS_CRC|x%"`,
    );
    const { stdout } = runQuickBms(lines.join('\n'), { 'input.bin': DATA });
    const theirs = stdout.match(/^0x\w{8}$/gm).map((sum, index) => `${settings[index]}: ${BigInt(sum)}`);
    expect(settings.map((text) => `${text}: ${createCrc('0x1021', text)(DATA.subarray(0, 40))}`)).toEqual(theirs);
  });
});

describe('hashes', () => {
  it.each(['md5', 'sha1', 'sha256', 'sha512', 'ripemd160'])('%s covers the key and then all that is logged', (name) => {
    const { variables, apply, defer } = start(name, 'abc');
    expect(hex(variables.QUICKBMS_HASH)).toBe(createHash(name).update('abc').digest('hex'));
    expect(apply(DATA)).toBe(DATA);
    expect(defer(new MemorySource(DATA), 1, 2)).toEqual({});
    const expected = createHash(name).update('abc').update(DATA).update(DATA.subarray(1, 3)).digest('hex');
    expect(latin1Text(variables.QUICKBMS_HEXHASHL as Uint8Array)).toBe(expected);
    expect(latin1Text(variables.QUICKBMS_HEXHASH as Uint8Array)).toBe(expected.toUpperCase());
  });

  it('computes HMAC and PBKDF2', () => {
    expect(hex(start('hmac sha1', 'k', 'data').variables.QUICKBMS_HASH)).toBe(
      createHmac('sha1', 'k').update('data').digest('hex'),
    );
    expect(hex(start('PKCS5_PBKDF2_HMAC_sha256', 'pw', 'salt', 2).variables.QUICKBMS_HASH)).toBe(
      hex(pbkdf2Sync('pw', 'salt', 2, 80, 'sha256')),
    );
  });

  it.each([
    ['', '', 0xcbf43926n],
    ['0x82f63b78', '', 0xe3069283n],
    ['0xa001', '16 0 0 0 0 1', 0xbb3dn],
    ['0x1021', '16 0 0 1 0 0', 0x31c3n],
    ['0x04c11db7', '32 -1 -1 1 0 0', 0xfc891918n],
    ['0x42f0e1eba9ea3693', '64 -1 -1 1 0 0', 0x62ec59e3f1a4f00an],
    ['0', '0 0 0 38 0 1', 0xbb86b11cn],
  ])('crc "%s" "%s" gives the published check value', (polynomial, parameters, expected) => {
    const { variables, apply } = start('crc', polynomial, parameters);
    apply(latin1Bytes('123456789'));
    expect(variables.QUICKBMS_CRC).toBe(expected);
  });
});

describe('algorithms that change the length', () => {
  it('drops padding under CipherFinal', () => {
    const cipher = createCipheriv('aes-256-cbc', KEY, K16);
    const stored = concatBytes([cipher.update('twenty bytes of text'), cipher.final()]);
    expect(latin1Text(start('CipherFinal aes-256-cbc', KEY, K16).apply(stored))).toBe('twenty bytes of text');
  });

  it('cuts the ZipCrypto header, and replaces text', () => {
    expect(start('zipcrypto', 'a', '1').apply(copyOf(DATA))).toEqual(
      start('zipcrypto', 'a').apply(copyOf(DATA)).subarray(12),
    );
    expect(latin1Text(start('replace', 'ab', 'x').apply(latin1Bytes('abcababd')))).toBe('xcxxd');
  });
});

it('derives CryptDecrypt keys from the hash of the password', () => {
  const md5 = latin1Text(createHash('md5').update('password').digest());
  const decode = (...given) => hex(start(given[0], given[1], given[2]).apply(copyOf(DATA)));
  expect(decode('CryptDecrypt', 'password', 'CALG_MD5 CALG_RC4')).toBe(decode('rc4', md5));
  expect(decode('CryptDecrypt', 'password', '0x8003 0x6601')).toBe(decode('CipherFinal des_cbc', md5.slice(0, 8)));
});

it('refuses what it lacks by name, and survives any arguments', () => {
  for (const name of ['calldll', 'execute', 'seed_cbc', 'mcrypt_rijndael-256_cbc', 'aes_ige', 'constructor', ' '])
    expect(supportsEncryption(name), name).toBe(false);
  expect(() => start('ice2')).toThrow('"ice2" is not supported');
  expect(() => start('aes', 'short')).toThrow('16 or 24 or 32 bytes, not 5');
  const argument = fc.oneof(
    fc.string(),
    fc.array(fc.integer()).map((numbers) => numbers.join(' ')),
  );
  const names = fc.constantFrom(...CIPHERS.map(({ name }) => name), 'crc', 'replace', 'cryptdecrypt');
  const property = fc.property(names, argument, argument, (name, key, ivec) => {
    try {
      start(name, key, ivec).apply(copyOf(DATA));
    } catch (error) {
      expect(error).toBeInstanceOf(GrafsError);
    }
  });
  fc.assert(property, { numRuns: 1000 });
});

it.each(['rc4', 'arc4', 'arcfour'])('runs standard RC4 under the name %s, however short the key', async (algorithm) => {
  await loadEncryption(algorithm);
  const given = { algorithm, key: latin1Bytes('Key'), ivec: new Uint8Array(), mode: 0 };
  const stream = startEncryption(given, undefined).apply(latin1Bytes('Plaintext'));
  expect(Buffer.from(stream).toString('hex')).toBe('bbf316e8d940af0ad3');
});
