import zlib from 'node:zlib';
import { ReusedStream, SLACK_BYTES } from './reused-stream.node.js';

/** Node has these from version 22.15. */
interface OwnZstd {
  createZstdDecompress(): zlib.Inflate;
  zstdDecompressSync(input: Uint8Array, options: zlib.ZlibOptions): Uint8Array;
}

const END_OF_INPUT = 2;
const own = zlib as unknown as OwnZstd;
const reused = new ReusedStream(() => own.createZstdDecompress(), END_OF_INPUT);

function unpack(frame: Uint8Array, bound: number, spare?: Uint8Array): Uint8Array {
  const quick = reused.unpack(frame, bound, spare);
  if (quick?.consumed === frame.length) return quick.output;
  return own.zstdDecompressSync(frame, { chunkSize: bound + SLACK_BYTES, maxOutputLength: bound + 1 });
}

/** Unpacks one whole frame of at most `bound` bytes with Node's own zstd, where it has that. */
export const unpackNatively: typeof unpack | undefined = 'zstdDecompressSync' in zlib ? unpack : undefined;

/** The library would fetch its own embedded code if it could, and Node takes longer to load `fetch` than to start. */
export function startLibrary(start: () => Promise<void>): Promise<void> {
  const descriptor = Object.getOwnPropertyDescriptor(globalThis, 'fetch');
  if (!descriptor?.configurable) return start();
  Reflect.deleteProperty(globalThis, 'fetch');
  try {
    return start();
  } finally {
    Object.defineProperty(globalThis, 'fetch', descriptor);
  }
}
