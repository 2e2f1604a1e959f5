import { latin1Text } from '../io/index.js';
import type { Region } from './region.js';
import { hasZlibHeader } from './settle/content.js';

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

/** The codec whose header is at a place, if any. */
export function streamCodecAt(region: Region, at: number): string | undefined {
  if (hasZlibHeader(region, at)) return 'zlib';
  const head = latin1Text(region.read(at, 14));
  const codec = HEADERS.find(([start]) => head.startsWith(start))?.[1];
  // After LZMA's five bytes of settings comes either its size in eight bytes, or the stream with its leading zero.
  const hasSize = /^(.{4}\0{4}|\xff{8})\0/s.test(head.slice(5));
  return codec === 'lzma' && hasSize ? 'lzma86head' : codec;
}
