import type { Transform } from 'node:stream';

/** zlib leaves its fast loop this close to the end of its buffer, and Node allocates again if the buffer fills. */
export const SLACK_BYTES = 272;

/** The parts of a stream that Node's own synchronous calls use. They are not documented, so they may be missing. */
interface Unpacker extends Transform {
  reset(): void;
  _handle?: { writeSync?(flush: number, ...buffers: (Uint8Array | number)[]): void };
  _writeState?: Uint32Array;
}

/**
 * Node sets up a stream and an output buffer for each call, which costs as much as unpacking several kilobytes. This
 * uses one again and again. Packing cannot do the same, as its output would depend on the entry before.
 */
export class ReusedStream {
  private readonly create: () => Unpacker;
  private readonly finish: number;
  private stream?: Unpacker;

  /** `finish` is the library's way of saying that no more input follows. */
  constructor(create: () => Unpacker, finish: number) {
    this.create = create;
    this.finish = finish;
  }

  /** Anything but plain success is undefined, and is left to the documented call. */
  unpack(input: Uint8Array, limit: number, spare?: Uint8Array): { output: Uint8Array; consumed: number } | undefined {
    const stream = this.stream ?? this.create().on('error', () => {});
    const { _handle: handle, _writeState: state } = stream;
    if (input.length === 0 || !handle?.writeSync || state?.length !== 2) return undefined;
    const room = limit + SLACK_BYTES;
    const output = spare && spare.length >= room ? spare : Buffer.allocUnsafe(room);
    stream.reset();
    handle.writeSync(this.finish, input, 0, input.length, output, 0, room);
    this.stream = stream.destroyed ? undefined : stream;
    if (stream.destroyed || state[0] < SLACK_BYTES) return undefined;
    return { output: output.subarray(0, room - state[0]), consumed: input.length - state[1] };
  }
}
