import { inflate } from '#platform/zlib';
import { latin1Text, viewOf } from '../../../io/index.js';
import type { Codec, CodecSpec } from '../../types.js';
import { decoder } from '../core/define.js';
import { type FlaggedLz, unpackFlagged } from '../core/flagged-lz.js';
import { Output } from '../core/output.js';
import { Reader } from '../core/reader.js';
import { crilayla } from '../crilayla.js';
import { damaged, unsupported } from '../failures.js';
import { unpackLha } from '../lha.js';
import { unpackBlock } from '../lz4.js';
import { lzf } from '../lzf.js';
import { lzmaCodec } from '../lzma/index.js';
import { nrv2b, nrv2d, nrv2e } from '../nrv2.js';

// Small wrappers that cut content into blocks of another method.

const MSZIP_BLOCK = 32_768;
const LZ4_LEGACY = { magic: 0x184c2102, blockBytes: 8 << 20 };
const UCL_SIGNATURE = '\x00\xe9UCL\xff\x01\x1a';
const UCL_METHODS: Record<number, Codec> = { 43: nrv2b, 45: nrv2d, 46: nrv2e };
const SFL_STORED = 0x80;

function expectSignature(input: Reader, signature: string): void {
  if (latin1Text(input.take(signature.length)) !== signature) throw damaged('a block lacks its signature');
}

/** Cabinet's: `CK` and a deflate stream for each 32 kB, which may refer to the block before. */
export const mszip: Codec = decoder('clipped', (input, output) => {
  while (output.room > 0 && !input.ended) {
    expectSignature(input, 'CK');
    const dictionary = output.at > 0 ? output.content().subarray(-MSZIP_BLOCK) : undefined;
    const block = inflate(input.bytes.subarray(input.at), {
      wrapper: 'raw',
      dictionary,
      capacity: MSZIP_BLOCK,
      limit: MSZIP_BLOCK,
    });
    input.skip(block.consumed);
    output.append(block.output.subarray(0, output.room));
  }
});

/** Digital Extremes': big-endian packed and unpacked sizes, then LZF. */
export const darkSector: Codec = decoder('stated', (input, output, spec) => {
  while (input.end - input.at >= 8) {
    const [packed, size] = [input.bigEndian(4), input.bigEndian(4)];
    output.append(lzf.decode(input.take(packed), Math.min(size, output.room), spec));
  }
});

/** LZ4's legacy frame. */
export const lz4Legacy: Codec = decoder('clipped', (input, output) => {
  while (output.room > 0 && !input.ended) {
    const packed = input.littleEndian(4);
    if (packed !== LZ4_LEGACY.magic)
      unpackBlock(new Reader(input.take(packed)), output, Math.min(LZ4_LEGACY.blockBytes, output.room));
  }
});

const BARE_LZMA = lzmaCodec({ version: 1, bare: true });

/** One member of an lzip file: a version and a dictionary size, then LZMA with the usual settings. */
export const lzip: Codec = decoder('stated', (input, output, { name }) => {
  expectSignature(input, 'LZIP');
  output.append(BARE_LZMA.decode(input.bytes.subarray(6), output.room, { name }));
});

export const uclPack: Codec = decoder('stated', (input, output, spec) => {
  expectSignature(input, UCL_SIGNATURE);
  const method = UCL_METHODS[input.take(10)[4]];
  for (let size = input.bigEndian(4); size > 0; size = input.ended ? 0 : input.bigEndian(4)) {
    const block = input.take(input.bigEndian(4));
    if (block.length < size && !method) throw unsupported('this method of UCL');
    output.append(block.length < size ? method.decode(block, Math.min(size, output.room), spec) : block);
  }
});

/** Traveller's Tales': a signature and two sizes, then LHA's fifth method. */
export const lz2k: Codec = decoder('clipped', (input, output) => {
  const isSigned = latin1Text(input.bytes.subarray(0, 4)) === 'LZ2K';
  if (!isSigned) return unpackLha(input, output, 13);
  while (output.room > 0 && !input.ended) {
    expectSignature(input, 'LZ2K');
    const block = new Output(0, Math.min(input.littleEndian(4), output.room));
    unpackLha(new Reader(input.take(input.littleEndian(4))), block, 13);
    output.append(block.content());
  }
});

/** iMatix's Standard Function Library: a distance of 0 starts a run. */
const SFL: FlaggedLz = {
  flags: { bytes: 2, order: 'msb', match: 1 },
  read(input, output) {
    const word = input.bigEndian(2);
    if (word >> 4) output.match(word >> 4, (word & 15) + 3);
    else {
      const length = (word << 8) + input.byte() + 16;
      output.fill(input.byte(), length);
    }
    return undefined;
  },
};

function unpackSfl(input: Reader, output: Output): void {
  if (input.byte() === SFL_STORED) output.literals(input, input.end - input.at);
  else unpackFlagged(input, output, SFL);
}

export const sflBlock: Codec = decoder('stated', unpackSfl);
export const sflChunks: Codec = decoder('stated', (input, output) => {
  while (output.room > 0 && !input.ended) {
    const packed = input.littleEndian(2);
    if (packed === 0) return;
    unpackSfl(new Reader(input.take(packed)), output);
  }
});

const CRILAYLA = { signature: 'CRILAYLA', headerBytes: 16, storedStart: 256 };

/** CRILAYLA, which scripts pass with or without its header. */
export const cpk: Codec = {
  decode(input: Uint8Array, size: number, spec: CodecSpec) {
    const { signature, headerBytes, storedStart } = CRILAYLA;
    if (latin1Text(input.subarray(0, 8)) === signature) return crilayla.decode(input, size, spec);
    if (Math.min(input.length, size) < storedStart) throw damaged('it is too short');
    const whole = new Uint8Array(headerBytes + input.length);
    whole.set(new TextEncoder().encode(signature));
    whole.set(input, headerBytes);
    viewOf(whole).setUint32(8, size - storedStart, true);
    viewOf(whole).setUint32(12, input.length - storedStart, true);
    return crilayla.decode(whole, size, spec);
  },
};
