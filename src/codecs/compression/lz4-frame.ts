import xxhash, { type XXHash } from 'xxhash-wasm';
import type { Codec } from '../types.js';
import { encoder, streamingDecoder } from './core/define.js';
import type { Output } from './core/output.js';
import { Reader } from './core/reader.js';
import { damaged, unlessDamaged, unsupported, wrongChecksum } from './failures.js';
import { packBlock, unpackBlock, WINDOW } from './lz4.js';

/** The signature, flags, the block size, optional fields and their checksum; sized blocks; a zero size; a checksum. */
const SIGNATURE = 0x184d2204;
const FLAG = { dictionary: 1, contentChecksum: 4, contentSize: 8, blockChecksums: 16, independent: 32, version: 64 };
const STORED = 2 ** 31;

interface Settings {
  flags: number;
  /** Blocks hold at most 4 ** (4 + this) bytes. */
  sizeCode: number;
}

const DEFAULT_SETTINGS: Settings = { flags: FLAG.version | FLAG.independent, sizeCode: 4 };

/** Returns a function that starts an XXH32 sum. */
type StartSum = () => XXHash<number>;

const blockBytes = ({ sizeCode }: Settings): number => 4 ** (4 + sizeCode);
const descriptorCheck = (startSum: StartSum, bytes: Uint8Array): number =>
  (startSum().update(bytes).digest() >> 8) & 0xff;

function readHeader(input: Reader, startSum: StartSum): Settings {
  if (input.littleEndian(4) !== SIGNATURE) throw damaged('it has no LZ4 frame signature');
  const [flags, sizeByte] = input.take(2);
  if (flags >> 6 !== 1 || sizeByte < 0x40 || sizeByte > 0x70) throw damaged('its LZ4 frame header is invalid');
  if (flags & FLAG.dictionary) throw unsupported('an LZ4 frame with a dictionary');
  const descriptor = Uint8Array.of(flags, sizeByte, ...input.take(flags & FLAG.contentSize ? 8 : 0));
  if (input.byte() !== descriptorCheck(startSum, descriptor)) throw wrongChecksum();
  return { flags, sizeCode: sizeByte >> 4 };
}

function* unpack(input: Reader, output: Output, startSum: StartSum): Iterable<void> {
  const settings = readHeader(input, startSum);
  const contentSum = settings.flags & FLAG.contentChecksum ? startSum() : undefined;
  output.window = WINDOW;
  for (let word = input.littleEndian(4); word !== 0; word = input.littleEndian(4)) {
    if (word % STORED > blockBytes(settings)) throw damaged('a block is larger than its frame allows');
    const block = input.take(word % STORED);
    const start = output.at;
    const blockSum = settings.flags & FLAG.blockChecksums ? startSum().update(block).digest() : undefined;
    if (word >= STORED) output.append(block);
    else unpackBlock(new Reader(block), output, blockBytes(settings));
    if (blockSum !== undefined && blockSum !== input.littleEndian(4)) throw wrongChecksum();
    contentSum?.update(output.bytes.subarray(start, output.at));
    if (output.isDue) yield;
  }
  if (contentSum && contentSum.digest() !== input.littleEndian(4)) throw wrongChecksum();
}

function pack(data: Uint8Array, output: Output, settings: Settings, startSum: StartSum): void {
  const { flags } = settings;
  const contentSum = startSum();
  output.littleEndian(SIGNATURE, 4);
  output.append([flags, settings.sizeCode << 4]);
  if (flags & FLAG.contentSize) output.littleEndian(data.length, 8);
  output.byte(descriptorCheck(startSum, output.content().subarray(4)));
  for (let from = 0; from < data.length; from += blockBytes(settings)) {
    const plain = data.subarray(from, from + blockBytes(settings));
    const packed = encoder(packBlock).encode(plain, { name: 'lz4' });
    const block = packed.length < plain.length ? packed : plain;
    output.littleEndian(block.length + (block === plain ? STORED : 0), 4);
    output.append(block);
    if (flags & FLAG.blockChecksums) output.littleEndian(startSum().update(block).digest(), 4);
    contentSum.update(plain);
  }
  output.littleEndian(0, 4);
  if (flags & FLAG.contentChecksum) output.littleEndian(contentSum.digest(), 4);
}

export async function loadLz4Frame(): Promise<Codec> {
  const { create32: startSum } = await xxhash();
  return {
    ...streamingDecoder('own', (input, output) => unpack(input, output, startSum)),
    ...encoder((data, output, _, original) => {
      const kept = original && unlessDamaged(() => readHeader(new Reader(original), startSum));
      pack(data, output, kept ?? DEFAULT_SETTINGS, startSum);
    }),
  };
}
