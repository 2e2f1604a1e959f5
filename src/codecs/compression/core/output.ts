import { CHUNK_BYTES, LIMITS, viewOf } from '../../../io/index.js';
import { tooLong } from '../failures.js';
import { copyLiterals, copyMatch, STRIDE } from './copy.js';
import type { Reader } from './reader.js';

/** A buffer that grows as bytes really arrive, up to a limit, and that serves as the LZ window. */
export class Output {
  bytes: Uint8Array;
  view: DataView;
  /** Where the next byte goes in `bytes`. */
  at = 0;
  /** How much history a streaming decoder needs kept. */
  window = 0;
  private limit = 0;
  private capacity = 0;
  /** The content's position of `bytes[0]`: negative with a dictionary, positive once the window has slid. */
  private origin = 0;
  private delivered = 0;
  private pauseAt = Number.POSITIVE_INFINITY;

  /** `spare` is used if it has room for all that `limit` allows. It may hold old bytes. */
  constructor(capacity = 256, limit: number = LIMITS.bufferBytes, spare?: Uint8Array) {
    const fits = spare !== undefined && spare.length >= limit + STRIDE;
    this.limit = limit;
    this.capacity = fits ? limit : Math.min(capacity, limit);
    this.bytes = fits ? spare : new Uint8Array(this.capacity + STRIDE);
    this.view = viewOf(this.bytes);
  }

  static streaming(limit: number): Output {
    const output = new Output(2 * CHUNK_BYTES, limit);
    output.pauseAt = CHUNK_BYTES;
    return output;
  }

  /** How much content there has been. */
  get length(): number {
    return this.origin + this.at;
  }

  get room(): number {
    return this.limit - this.length;
  }

  /** A streaming decoder should now pause, for `drain`. */
  get isDue(): boolean {
    return this.at >= this.pauseAt;
  }

  /** Narrows the limit to a size that the stream's own header states. */
  expect(size: number): void {
    if (size > this.limit) throw tooLong(this.limit);
    this.limit = size;
    this.capacity = Math.min(this.capacity, size - this.origin);
  }

  /** Puts bytes before the content, for matches to reach into. */
  preload(history: Uint8Array): void {
    this.origin -= history.length;
    this.resize(this.capacity + history.length);
    this.append(history);
    this.delivered = this.at;
  }

  byte(value: number): void {
    if (this.at >= this.capacity) this.reserve(1);
    this.bytes[this.at++] = value;
  }

  littleEndian(value: number, byteCount: number): void {
    for (let index = 0; index < byteCount; index++) this.byte(Math.floor(value / 256 ** index));
  }

  bigEndian(value: number, byteCount: number): void {
    for (let index = byteCount - 1; index >= 0; index--) this.byte(Math.floor(value / 256 ** index));
  }

  append(bytes: ArrayLike<number>): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.at);
    this.at += bytes.length;
  }

  fill(value: number, count: number): void {
    this.reserve(count);
    this.bytes.fill(value, this.at, this.at + count);
    this.at += count;
  }

  literals(input: Reader, count: number): void {
    if (input.at + count > input.end) {
      this.append(input.take(count));
      return;
    }
    if (this.at + count > this.capacity) this.reserve(count);
    copyLiterals(input, input.at, this, this.at, count);
    input.at += count;
    this.at += count;
  }

  /** Repeats `count` bytes from `distance` back. The ranges may overlap. */
  match(distance: number, count: number): void {
    if (this.at + count > this.capacity) this.reserve(count);
    copyMatch(this, this.at, distance, count);
    this.at += count;
  }

  /**
   * For a decoder that keeps its position in a local variable, which is twice as fast: makes room for up to `most`
   * bytes, within the limit, and gives the position where that room ends. The decoder sets `at` when it is done.
   */
  open(most: number): number {
    const count = Math.min(most, this.room);
    this.reserve(count);
    return this.at + count;
  }

  /** The error for a decoder that has more to write than `open` made room for. */
  overflow(): Error {
    return tooLong(this.limit);
  }

  reserve(count: number): void {
    const needed = this.at + count;
    if (needed <= this.capacity) return;
    if (count > this.room) throw tooLong(this.limit);
    if (needed - Math.max(0, -this.origin) > LIMITS.bufferBytes) throw tooLong(LIMITS.bufferBytes);
    const doubled = Math.min(2 * this.capacity, this.limit - this.origin, LIMITS.bufferBytes);
    this.resize(Math.max(needed, doubled));
  }

  /** The content that has not been drained. */
  content(): Uint8Array {
    return this.bytes.subarray(this.delivered, this.at);
  }

  /** Hands over the new content, then forgets what lies outside the window. */
  *drain(): Iterable<Uint8Array> {
    if (this.at > this.delivered) yield this.content();
    const excess = this.at - this.window;
    if (excess > this.window / 2) {
      this.bytes.copyWithin(0, excess, this.at);
      this.at -= excess;
      this.origin += excess;
      this.capacity = Math.min(this.capacity, this.limit - this.origin);
    }
    this.delivered = this.at;
    this.pauseAt = this.at + CHUNK_BYTES;
  }

  private resize(capacity: number): void {
    const bytes = new Uint8Array(capacity + STRIDE);
    bytes.set(this.bytes.subarray(0, this.at));
    this.bytes = bytes;
    this.view = viewOf(bytes);
    this.capacity = capacity;
  }
}
