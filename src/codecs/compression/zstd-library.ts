import { ZSTDDecoder } from 'zstddec/stream';

/** The reference library's own functions. Sizes below zero are its errors. */
interface Exports {
  memory: { buffer: ArrayBuffer };
  malloc(length: number): number;
  free(address: number): void;
  ZSTD_decompress(target: number, room: number, source: number, length: number): number;
}

/** It is unknown if a program started the library before grafs did. */
let started: Exports | undefined;

/** The library makes a new array for each result, and collecting those costs a tenth of the time and 60 MB a thread. */
export class ZstdLibrary extends ZSTDDecoder {
  override _init(result: Parameters<ZSTDDecoder['_init']>[0]): void {
    super._init(result);
    started = result.instance.exports as unknown as Exports;
  }

  /** Like `decode`, into `spare` if that has room. An empty result is a failure. */
  decodeInto(frames: Uint8Array, bound: number, spare?: Uint8Array): Uint8Array {
    if (!started || !spare || spare.length < bound) return this.decode(frames, bound);
    const source = started.malloc(frames.length + bound);
    const target = source + frames.length;
    new Uint8Array(started.memory.buffer).set(frames, source);
    const length = Math.max(started.ZSTD_decompress(target, bound, source, frames.length), 0);
    spare.set(new Uint8Array(started.memory.buffer, target, length));
    started.free(source);
    return spare.subarray(0, length);
  }
}
