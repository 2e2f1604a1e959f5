import { assemble } from './assemble.js';

/** Setting a kernel up costs as much as unpacking this much without it. */
const WORTH_STARTING_BYTES = 2_000_000;
/** Its memory never shrinks. This also keeps a length that every byte adds 255 to within 32 bits. */
const LARGEST_BYTES = 2 ** 24;
const PAGE_BYTES = 0x10000;
/** Copies move this many bytes at once. */
const VECTOR = 16;
/** Memory starts with a row for each distance up to VECTOR, which spreads that many bytes over a whole vector. */
const INPUT_START = (VECTOR + 1) * VECTOR;
/** The input is followed by bytes that end a continued length in any of the formats. */
const STOPPER = { bytes: 2 * VECTOR, value: 1 };
/** After the room for the output, for copies that run over. */
const SLACK_BYTES = 1024;

/** For a stream that is not plainly sound. */
export const GIVE_UP = '(return -1)';

/** Repeats `$length` bytes from `$distance` back. Both have been checked. */
export const COPY_MATCH = `
  (v128.store $at (i8x16.swizzle
    (v128.load (sub $at $distance))
    (v128.load (shl (select $distance 16 (lt_u $distance 16)) 4))))
  (set $to (add $at 16))
  (set $at (add $at $length))
  (if (lt_u $to $at)
    ;; A multiple of the distance gives the same bytes, and one of at least 16 lets whole vectors move.
    (if (lt_u $distance 16) (set $distance (mul $distance (add (div_u 15 $distance) 1))))
    (loop $copy
      (v128.store $to (v128.load (sub $to $distance)))
      (set $to (add $to 16))
      (br_if $copy (lt_u $to $at))))`;

/** The same for a match that may not fit, or may point outside the content. */
export const CHECK_AND_COPY_MATCH: string = `
  (if (ge_u (sub $distance 1) (sub $at $start)) ${GIVE_UP})
  (if (gt_u (add $at $length) $stop) ${GIVE_UP})
  ${COPY_MATCH}`;

/** Copies `$literals` bytes, which are at most 16. They may run past either end, which the caller checks afterwards. */
export const COPY_FEW_LITERALS = `
  (v128.store $at (v128.load $from))
  (set $at (add $at $literals))
  (set $from (add $from $literals))`;

/** Copies `$literals` bytes, which are no more than the output has room for. */
export const COPY_LITERALS: string = `
  (if (gt_u (add $from $literals) $end) ${GIVE_UP})
  (set $done 0)
  (loop $copy
    (v128.store (add $at $done) (v128.load (add $from $done)))
    (set $done (add $done 16))
    (br_if $copy (lt_u $done $literals)))
  (set $at (add $at $literals))
  (set $from (add $from $literals))`;

/** The part of the WebAssembly API that is used, which Node's types leave out. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Exports };
};

interface Exports {
  run(...parameters: number[]): number;
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
}

/**
 * A decoder's loop in WebAssembly, which copies 16 bytes at once where JavaScript copies 4. It reads from `$from` to
 * `$end`, writes from `$start` up to `$stop` at most, and returns where the content ends. It takes only plainly sound
 * streams: the decoder in JavaScript has the last word on all others, and says what is wrong with them.
 */
export class Kernel {
  private readonly text: string;
  private readonly settings: readonly string[];
  private readonly historyBytes: number;
  private offeredBytes = 0;
  private exports?: Exports | null;
  private memory = new Uint8Array(0);

  /** `settings` name its further parameters. It may use `historyBytes` before `$start`. */
  constructor(text: string, settings: readonly string[] = [], historyBytes = 0) {
    this.text = text;
    this.settings = settings;
    this.historyBytes = historyBytes;
  }

  /** Like a codec's `decode`, but undefined where the kernel is not worth starting, or gives up. */
  offer(input: Uint8Array, size: number, spare?: Uint8Array, settings?: readonly number[]): Uint8Array | undefined {
    const content = this.lend(input, size, settings);
    if (!content || !spare || spare.length < content.length) return content?.slice();
    spare.set(content);
    return spare.subarray(0, content.length);
  }

  /** The same, with a result that is valid only until the next call. */
  lend(input: Uint8Array, size: number, settings?: readonly number[]): Uint8Array | undefined {
    this.offeredBytes += size;
    return this.offeredBytes < WORTH_STARTING_BYTES ? undefined : this.run(input, size, settings);
  }

  /** The same, however little there has been to do. */
  run(input: Uint8Array, size: number, settings: readonly number[] = []): Uint8Array | undefined {
    if (input.length === 0 || Math.max(input.length, size) > LARGEST_BYTES) return undefined;
    if (this.exports === undefined) this.exports = this.instantiate();
    if (!this.exports) return undefined;
    const end = INPUT_START + input.length;
    const start = end + STOPPER.bytes + this.historyBytes;
    const lacking = start + size + SLACK_BYTES - this.memory.length;
    if (lacking > 0) {
      this.exports.memory.grow(Math.ceil(lacking / PAGE_BYTES));
      this.memory = new Uint8Array(this.exports.memory.buffer);
    }
    this.memory.set(input, INPUT_START);
    this.memory.fill(STOPPER.value, end, end + STOPPER.bytes);
    const reached = this.exports.run(INPUT_START, end, start, start + size, ...settings);
    return reached < 0 ? undefined : this.memory.subarray(start, reached);
  }

  private instantiate(): Exports | null {
    const code = assemble(['$from', '$end', '$start', '$stop', ...this.settings], `(set $at $start) ${this.text}`);
    let exports: Exports;
    try {
      exports = new WebAssembly.Instance(new WebAssembly.Module(code)).exports;
    } catch {
      // A page's policy may forbid WebAssembly, and an old browser has no vectors.
      return null;
    }
    this.memory = new Uint8Array(exports.memory.buffer);
    for (let at = VECTOR; at < INPUT_START; at++) this.memory[at] = (at % VECTOR) % Math.floor(at / VECTOR);
    return exports;
  }
}
