import { COMBINE, fitted } from '../../codecs/ciphers/keys.js';
import type { CipherSpec } from '../../codecs/index.js';
import { NO_BYTES } from '../../io/index.js';
import {
  type Algorithm,
  type EncryptionArguments,
  immediate,
  numbersIn,
  running,
  textOf,
  UNCHANGED,
} from './algorithm.js';
import { elementBytes, flipBits, formula, incremental, random, replace, tableOf } from './elements.js';

const ZIP_HEADER_BYTES = 12;

/** An algorithm that is one of `names`, set up by `specOf`, and that MODE reverses. */
function plain(names: string[], specOf: (given: EncryptionArguments) => Partial<CipherSpec> = () => ({})): Algorithm {
  return {
    ciphers: names,
    start: (given) => running({ name: names[0], key: given.key, inverse: given.mode !== 0, ...specOf(given) }),
  };
}

function teaSettings([delta, bigEndian = 1, cycles, inverted]: number[], sum?: number): Partial<CipherSpec> {
  if (delta === undefined) return {};
  const settings = [inverted ? -delta : delta, bigEndian];
  if (cycles !== undefined || sum !== undefined) settings.push(cycles ?? 32);
  if (sum !== undefined) settings.push(sum);
  return { settings };
}

function charset(inverted: boolean): Algorithm {
  return plain(['charset'], ({ key, mode }) => ({
    ...tableOf((byte) =>
      inverted === (mode !== 0) ? (key[byte] ?? 0) : key.includes(byte) ? key.indexOf(byte) : byte,
    ),
    inverse: false,
  }));
}

function swap(width: (given: EncryptionArguments) => number): Algorithm {
  return plain(['swap'], (given) => ({ settings: [width(given)] }));
}

function neighbour(side: number, decrypted: number): Algorithm {
  return plain(['neighbour'], ({ key }) => {
    const [, operator] = /^\s*([-+^]?)/.exec(textOf(key)) ?? [];
    const combine = operator === '+' ? COMBINE.add : operator === '-' ? COMBINE.subtract : COMBINE.xor;
    const [edge = 0] = numbersIn(key.subarray(textOf(key).indexOf(operator) + operator.length));
    return { settings: [side, decrypted, combine, edge] };
  });
}

const rotate = plain(['rotate', 'charset'], ({ key, ivec }) => {
  const [count = 0] = numbersIn(key);
  const width = elementBytes(numbersIn(ivec)[0], 8);
  return width === 1 ? tableOf((byte) => (byte * 0x101) >> (count & 7)) : { settings: [width, count] };
});

/** The program `icecrypt` leaves out the top bit of each character of a password. */
function packSevenBits(password: Uint8Array): Uint8Array {
  const bits = [...password].map((byte) => (byte & 0x7f).toString(2).padStart(7, '0')).join('');
  return password.map((_, at) => Number.parseInt(bits.slice(at * 8, at * 8 + 8).padEnd(8, '0'), 2));
}

const zipcrypto: Algorithm = {
  ciphers: ['zipcrypto'],
  start({ key, ivec, mode }) {
    const cipher = running({ name: 'zipcrypto', key, inverse: mode !== 0 });
    return numbersIn(ivec)[0] ? immediate((data) => cipher.apply(data).subarray(ZIP_HEADER_BYTES)) : cipher;
  },
};

const NAMES: [RegExp, Algorithm][] = [
  [/^xor$/, plain(['xor'])],
  [/^rot(13)?$/, plain(['rot'])],
  [/^(a?rc4|(mcrypt_)?arcfour(_stream)?)$/, plain(['rc4'])],
  [/^rc4_40$/, plain(['rc4'], ({ key }) => ({ key: fitted(key, 5) }))],
  [/^rc4_nokey$/, plain(['rc4'], ({ key }) => ({ key: NO_BYTES, iv: fitted(key.subarray(0, 256), 258) }))],
  [/^blowfish$/, plain(['bf_le_ecb'])],
  [/^ice$/, plain(['ice_ecb'])],
  [/^icecrypt$/, plain(['ice_ecb'], ({ key }) => ({ key: packSevenBits(key) }))],
  [/^zipcrypto$/, zipcrypto],
  [
    /^tea$/,
    plain(['tea'], ({ ivec, mode }) => {
      const [delta, sum, ...rest] = numbersIn(ivec);
      return teaSettings([delta, ...rest], mode === 0 ? sum : undefined);
    }),
  ],
  [/^(xtea|mcrypt_xtea(_ecb)?)$/, plain(['xtea'], ({ ivec }) => teaSettings(numbersIn(ivec)))],
  [/^xxtea$/, plain(['xxtea'], ({ ivec }) => teaSettings(numbersIn(ivec)))],
  [/^swap$/, swap(({ key }) => elementBytes(numbersIn(key)[0], 8))],
  [/^reverseshort$/, swap(() => 2)],
  [/^reverselong$/, swap(() => 4)],
  [/^reverse$/, plain(['reverse'])],
  [/^(rotate|ror|rol)$/, rotate],
  [/^charset$/, charset(false)],
  [/^charset2$/, charset(true)],
  [/^xor_prev$/, neighbour(-1, 0)],
  [/^xor_prev2$/, neighbour(1, 1)],
  [/^xor_next$/, neighbour(-1, 1)],
  [/^xor_next2$/, neighbour(1, 0)],
  [/^random$/, plain(['sequence'], (given) => ({ ...random(given), inverse: false }))],
  [/^flip$/, { ciphers: ['charset', 'swap'], start: ({ key }) => flipBits(elementBytes(numbersIn(key)[0], 8)) }],
  [/^math$/, { ciphers: ['sequence', 'charset'], start: (given, host) => formula('math', given, host) }],
  [/^xmath$/, { ciphers: ['charset'], start: (given, host) => formula('xmath', given, host) }],
  [/^replace$/, { start: replace }],
  [/^(enc_null|md_null)$/, { start: () => UNCHANGED }],
];

/** Ciphers that have no chaining mode. */
export function findSimpleCipher(name: string): Algorithm | undefined {
  if (/^incremental(_(xor|rot|add|sub))?(_?\d+)?$/.test(name))
    return plain(['sequence'], (given) => incremental(name, given));
  return NAMES.find(([pattern]) => pattern.test(name))?.[1];
}
