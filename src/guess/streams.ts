import { inflate } from '#platform/zlib';
import type { Inflated } from '../codecs/compression/zlib-options.js';
import { GrafsError, latin1Text } from '../io/index.js';
import { numberType, type Region } from './region.js';

export const MOST_UNPACKED_BYTES = 2 ** 26;
/** A packed table of no stated size is given room for this many times its length. */
export const MOST_TABLE_RATIO = 64;

/** How the streams of the codecs that have a header begin. */
const HEADERS: [start: string, codec: string][] = [
  ['\x1f\x8b\x08', 'gzip'],
  ['\x28\xb5\x2f\xfd', 'zstd'],
  ['\x04\x22\x4d\x18', 'lz4f'],
  ['BZh', 'bzip2'],
  ['\x10\xfb', 'refpack'],
  ['\x5d\0\0', 'lzma'],
  ['\0\x06', 'explode'],
];

const FIRST_BYTES = new Set([0x78, 0x58, ...HEADERS.map(([start]) => start.charCodeAt(0))]);

export const mayStartStream = (byte: number): boolean => byte > 0 && FIRST_BYTES.has(byte);

function hasZlibHeader(region: Region, at: number): boolean {
  const [method, flags] = [region.byte(at), region.byte(at + 1)];
  return (method === 0x78 || method === 0x58) && (method * 256 + flags) % 31 === 0 && (flags & 0x20) === 0;
}

/** The codec whose header is at a place, if any. */
export function streamCodecAt(region: Region, at: number): string | undefined {
  if (hasZlibHeader(region, at)) return 'zlib';
  if (!FIRST_BYTES.has(region.byte(at))) return undefined;
  const head = latin1Text(region.read(at, 14));
  const codec = HEADERS.find(([start]) => head.startsWith(start))?.[1];
  if (codec !== 'lzma') return codec;
  const dictionary = region.number(at + 1, numberType(4, false));
  if (dictionary > 2 ** 28 || !/^11?0+$/.test(dictionary.toString(2))) return undefined;
  // After LZMA's five bytes of settings comes either its size in eight bytes, or the stream with its leading zero.
  const hasSize = /^(.{4}\0{4}|\xff{8})\0/s.test(head.slice(5));
  return hasSize ? 'lzma86head' : head[5] === '\0' ? codec : undefined;
}

/** Undefined where the bytes turn out to be no such stream. */
export function attempt<Result>(unpack: () => Result): Result | undefined {
  try {
    return unpack();
  } catch (error) {
    if (error instanceof GrafsError) return undefined;
    throw error;
  }
}

const GZIP = { header: 10, trailer: 8 };

/** Unpacks the stream at a place, if it ends within `room` bytes. */
export function inflateAt(region: Region, at: number, room: number, codec: 'zlib' | 'gzip'): Inflated | undefined {
  // As gzip, the streams that follow would be taken for further parts of this one.
  const isBare = codec === 'gzip' && region.byte(at + 3) === 0;
  const input = region.source.read(at, room).subarray(isBare ? GZIP.header : 0);
  const options = { wrapper: isBare ? 'raw' : codec, limit: MOST_UNPACKED_BYTES, capacity: 2 ** 14 } as const;
  const found = attempt(() => inflate(input, options));
  region.effort.spent += 2000 + (found?.output.length ?? 0) / 4;
  return found && { ...found, consumed: found.consumed + (isBare ? GZIP.header + GZIP.trailer : 0) };
}
