import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';

/** Loading the optional native package costs as much as unpacking this much without it. */
const WORTH_LOADING_BYTES = 4_000_000;
const SIZE_BYTES = 4;
/** Its results wait to be collected, some 40 MB on each thread. More threads would break the promise on memory. */
const MOST_CORES = 2;

let unpackedBytes = 0;
let library: { uncompressSync(data: Uint8Array): Uint8Array } | null | undefined;
let framed = Buffer.alloc(0);

function load(): typeof library {
  if (availableParallelism() > MOST_CORES) return null;
  try {
    return createRequire(import.meta.url)('lz4-napi');
  } catch {
    return null;
  }
}

/** A block that holds exactly `size` bytes, where native code is at hand. Any other is left to our own decoder. */
export function unpackNatively(block: Uint8Array, size: number): Uint8Array | undefined {
  unpackedBytes += size;
  if (library === undefined && unpackedBytes >= WORTH_LOADING_BYTES) library = load();
  if (!library) return undefined;
  if (framed.length < block.length + SIZE_BYTES) framed = Buffer.allocUnsafe(block.length * 2 + SIZE_BYTES);
  framed.writeUInt32LE(size);
  framed.set(block, SIZE_BYTES);
  try {
    const content = library.uncompressSync(framed.subarray(0, block.length + SIZE_BYTES));
    return content.length === size ? content : undefined;
  } catch {
    return undefined;
  }
}
