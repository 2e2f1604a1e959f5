import { blake2b, blake2s } from '@noble/hashes/blake2.js';
import { sha3_256 } from '@noble/hashes/sha3.js';
import xxhash from 'xxhash-wasm';
import { loadChecksum } from '../../../../codecs/index.js';
import { fileHash, type Hash, morrowindHash } from '../../../../formats/bethesda-bsa/hashes.js';
import { concatBytes, NO_BYTES, viewOf } from '../../../../io/index.js';
import { digests, loadDigests } from '../../../ciphering/digests.js';
import { createCrc } from '../../../crc.js';

type Chunks = Iterable<Uint8Array>;

const LONGEST_NAME = 1024;

/** A checksum or hash that archives are known to use. */
export interface Algorithm {
  name: string;
  /** The length of its result in bytes. */
  width: number;
  /** How unusual it is, in bits. Those that cost 0 are also fast. */
  cost: number;
  /** A digest is a string of bytes, where the others are numbers with a byte order. */
  isDigest?: boolean;
  /** What it is only ever taken of. */
  onlyOf?: 'name' | 'content';
  of(chunks: Chunks): bigint;
}

/** The parameters are those of the script language's `Encryption crc`: "BITS INIT FINAL TYPE REFLECT SIDE". */
const PARAMETRISED: [name: string, polynomial: string, parameters: string, cost: number][] = [
  ['sum of bytes', '0', '32 0 0 6', 1],
  ['XOR of bytes', '0', '8 0 0 5', 1],
  ['CRC-32 from zero', '0xedb88320', '32 0 0 0', 3],
  ['CRC-32C', '0x82f63b78', '32 -1 -1 0', 2],
  ['CRC-32C from zero', '0x82f63b78', '32 0 0 0', 4],
  ['CRC-32/BZIP2', '0x04c11db7', '32 -1 -1 1 0 0', 2],
  ['CRC-32/CKSUM', '0x04c11db7', '32 0 0 1 0 0', 3],
  ['CRC-32/D', '0xd419cc15', '32 -1 -1 0', 5],
  ['CRC-32/Q', '0x814141ab', '32 0 0 1 0 0', 5],
  ['CRC-32/Koopman', '0xeb31d82e', '32 -1 -1 0', 5],
  ['CRC-24/OPENPGP', '0x864cfb', '24 0xb704ce 0 1 0 0', 5],
  ['CRC-16/ARC', '0xa001', '16 0 0 0', 2],
  ['CRC-16/MODBUS', '0xa001', '16 -1 0 0', 2],
  ['CRC-16/XMODEM', '0x1021', '16 0 0 1 0 0', 2],
  ['CRC-16/CCITT', '0x1021', '16 -1 0 1 0 0', 2],
  ['CRC-16/AUG-CCITT', '0x1021', '16 0x1d0f 0 1 0 0', 4],
  ['CRC-16/KERMIT', '0x8408', '16 0 0 0', 3],
  ['CRC-16/X-25', '0x8408', '16 -1 -1 0', 3],
  ['CRC-16/UMTS', '0x8005', '16 0 0 1 0 0', 4],
  ['CRC-16/CMS', '0x8005', '16 -1 0 1 0 0', 4],
  ['CRC-16/DNP', '0xa6bc', '16 0 -1 0', 5],
  ['CRC-8', '0x07', '8 0 0 1 0 0', 3],
  ['CRC-8/MAXIM', '0x8c', '8 0 0 0', 4],
  ['CRC-8/SAE-J1850', '0x1d', '8 -1 -1 1 0 0', 5],
  ['CRC-8/NRSC-5', '0x31', '8 -1 0 1 0 0', 5],
  ['FNV-1', '0', '32 0 0 22', 2],
  ['FNV-1a', '0', '32 0 0 38', 2],
  ['djb2', '33', '32 5381 0 16', 2],
  ['djb2 with XOR', '33', '32 5381 0 17', 3],
  ['sdbm', '0', '32 0 0 19', 3],
  ...[3, 31, 33, 37, 101, 131].map((factor): [string, string, string, number] => [
    `times ${factor} and add`,
    String(factor),
    '32 0 0 16',
    3,
  ]),
  ['BSD sum', '0', '16 0 0 3', 4],
  ['rotate left and XOR', '0', '32 0 0 11', 4],
  ['rotate left and add', '0', '32 0 0 12', 4],
  ['rotate right and XOR', '0', '32 0 0 13', 4],
  ['rotate right and add', '0', '32 0 0 14', 4],
  ['Adler-32 from zero', '0', '32 0 0 37', 3],
  ['FNV-1, 64 bits', '0x100000001b3', '64 0xcbf29ce484222325 0 17', 6],
  ['FNV-1a, 64 bits', '0x100000001b3', '64 0xcbf29ce484222325 0 18', 6],
  ['CRC-64/XZ', '0xc96c5795d7870f42', '64 -1 -1 0', 6],
  ['CRC-64/ECMA', '0x42f0e1eba9ea3693', '64 0 0 1 0 0', 6],
  ['CRC-64/ISO', '0xd800000000000000', '64 -1 -1 0', 6],
];

/** Calls `take` with each word of the data. A last, partial word is filled up with zeros. */
function eachWord(chunks: Chunks, width: number, little: boolean, take: (word: number) => void): void {
  let [word, filled] = [0, 0];
  for (const chunk of chunks) {
    for (const byte of chunk) {
      word |= byte << (8 * (little ? filled : width - 1 - filled));
      if (++filled < width) continue;
      take(word >>> 0);
      [word, filled] = [0, 0];
    }
  }
  if (filled > 0) take(word >>> 0);
}

function folding(
  name: string,
  width: number,
  wordBytes: number,
  step: (sum: number, word: number) => number,
): Algorithm[] {
  return (wordBytes > 1 ? [true, false] : [true]).map((little) => ({
    name,
    width,
    cost: 3,
    of(chunks) {
      let sum = 0;
      eachWord(chunks, wordBytes, little, (word) => {
        sum = step(sum, word) >>> 0;
      });
      return BigInt.asUintN(width * 8, BigInt(sum));
    },
  }));
}

function fletcher(bits: number): (sum: number, word: number) => number {
  const modulus = 2 ** bits - 1;
  return (sum, word) => {
    const low = ((sum & modulus) + word) % modulus;
    return ((((sum >>> bits) + low) % modulus) << bits) | low;
  };
}

function elfStep(sum: number, byte: number): number {
  const shifted = (sum << 4) + byte;
  return (shifted ^ ((shifted >>> 24) & 0xf0)) & 0x0fffffff;
}

function sumOfWholeWords(chunks: Chunks): bigint {
  let [sum, count] = [0, 0];
  let word = 0;
  eachWord(chunks, 1, true, (byte) => {
    word = (word >>> 8) | (byte << 24);
    if (++count % 4 === 0) sum = (sum + word) >>> 0;
  });
  return BigInt(sum);
}

function oneAtATime(chunks: Chunks): bigint {
  let sum = 0;
  eachWord(chunks, 1, true, (byte) => {
    sum = Math.imul(sum + byte, 1025);
    sum ^= sum >>> 6;
  });
  sum = Math.imul(sum, 9);
  return BigInt(Math.imul(sum ^ (sum >>> 11), 32769) >>> 0);
}

function murmur3(chunks: Chunks): bigint {
  const data = concatBytes(Array.from(chunks, (chunk) => chunk.slice()));
  const view = viewOf(concatBytes([data, new Uint8Array(4)]));
  let sum = 0;
  for (let at = 0; at < data.length; at += 4) {
    const word = Math.imul(view.getInt32(at, true), 0xcc9e2d51);
    sum ^= Math.imul((word << 15) | (word >>> 17), 0x1b873593);
    if (at + 4 <= data.length) sum = Math.imul((sum << 13) | (sum >>> 19), 5) + 0xe6546b64;
  }
  sum ^= data.length;
  sum = Math.imul(sum ^ (sum >>> 16), 0x85ebca6b);
  sum = Math.imul(sum ^ (sum >>> 13), 0xc2b2ae35);
  return BigInt((sum ^ (sum >>> 16)) >>> 0);
}

function streamed(
  name: string,
  width: number,
  cost: number,
  start: () => { update(data: Uint8Array): unknown; digest(): unknown },
): Algorithm {
  return {
    name,
    width,
    cost,
    isDigest: width > 8,
    of(chunks) {
      const hasher = start();
      for (const chunk of chunks) hasher.update(chunk);
      const sum = hasher.digest() as number | bigint | Uint8Array;
      return sum instanceof Uint8Array ? sum.reduce((all, byte) => (all << 8n) | BigInt(byte), 0n) : BigInt(sum);
    },
  };
}

function ofName(name: string, hash: (name: Uint8Array) => Hash): Algorithm {
  const of = ([bytes]: Chunks): bigint => {
    const { low, high } = hash(bytes?.subarray(0, LONGEST_NAME) ?? new Uint8Array());
    return (BigInt(high) << 32n) | BigInt(low);
  };
  return { name, width: 8, cost: 6, onlyOf: 'name', of };
}

let catalogue: Algorithm[] | undefined;

/** All algorithms, the commonest first. */
export async function loadCatalogue(): Promise<Algorithm[]> {
  if (catalogue) return catalogue;
  const [crc32, adler32, xx] = await Promise.all([
    loadChecksum('crc32'),
    loadChecksum('adler32'),
    xxhash(),
    loadDigests(),
  ]);
  const widths = { md5: 16, sha1: 20, sha256: 32, sha512: 64, sha224: 28, sha384: 48, ripemd160: 20 };
  const hashes = Object.entries(widths).map(([name, width], rank) =>
    streamed(name.toUpperCase(), width, rank < 3 ? 0 : 4, () => {
      const hash = digests().startDigest(name as keyof typeof widths);
      return { update: hash.update, digest: hash.soFar };
    }),
  );
  catalogue = [
    streamed('CRC-32', 4, 0, crc32),
    streamed('Adler-32', 4, 0, adler32),
    ...hashes,
    streamed('SHA3-256', 32, 5, () => sha3_256.create()),
    streamed('BLAKE2s', 32, 5, () => blake2s.create()),
    streamed('BLAKE2b', 64, 5, () => blake2b.create()),
    streamed('xxHash32', 4, 2, () => xx.create32()),
    streamed('xxHash64', 8, 2, () => xx.create64()),
    ...PARAMETRISED.map(([name, polynomial, parameters, cost]) => ({
      name,
      width: Number.parseInt(parameters, 10) / 8,
      cost,
      of: createCrc(polynomial, parameters),
    })),
    ...folding('sum of 32-bit words', 4, 4, (sum, word) => sum + word),
    ...folding('XOR of 32-bit words', 4, 4, (sum, word) => sum ^ word),
    ...folding('sum of 16-bit words', 4, 2, (sum, word) => sum + word),
    ...folding('XOR of 16-bit words', 2, 2, (sum, word) => sum ^ word),
    ...folding("ones' complement sum", 2, 2, (sum, word) => ((sum + word) & 0xffff) + ((sum + word) >>> 16)),
    ...folding('sum of signed bytes', 4, 1, (sum, byte) => sum + ((byte << 24) >> 24)),
    ...folding('Fletcher-16', 2, 1, fletcher(8)),
    ...folding('Fletcher-32', 4, 2, fletcher(16)),
    ...folding('ELF hash', 4, 1, elfStep),
    ofName('Morrowind name hash', morrowindHash),
    ofName('Oblivion name hash', fileHash),
    {
      name: 'copy of the first bytes',
      onlyOf: 'content' as const,
      width: 4,
      cost: 2,
      of: ([first]: Chunks) =>
        BigInt(viewOf(concatBytes([first?.subarray(0, 4) ?? NO_BYTES, new Uint8Array(4)])).getUint32(0)),
    },
    { name: 'sum of whole 32-bit words', width: 4, cost: 3, of: sumOfWholeWords },
    { name: 'one-at-a-time', width: 4, cost: 3, of: oneAtATime },
    { name: 'MurmurHash3', width: 4, cost: 4, of: murmur3 },
  ].sort((a, b) => a.cost - b.cost);
  return catalogue;
}
