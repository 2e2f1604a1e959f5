import zlib from 'node:zlib';

type Decompress = (input: Uint8Array, options: zlib.ZlibOptions) => Uint8Array;

const SLACK_BYTES = 64;
const { zstdDecompressSync } = zlib as { zstdDecompressSync?: Decompress };

/** Unpacks one frame of at most `bound` bytes with Node's own zstd, which it has from version 22.15. */
export const unpackNatively: ((frame: Uint8Array, bound: number) => Uint8Array) | undefined =
  zstdDecompressSync &&
  ((frame, bound) => zstdDecompressSync(frame, { chunkSize: bound + SLACK_BYTES, maxOutputLength: bound + 1 }));
