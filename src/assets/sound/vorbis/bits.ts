import { LsbReader } from '../../../codecs/compression/core/bit-readers.js';
import { BitWriter } from '../../../codecs/compression/core/bit-writer.js';
import { Output } from '../../../codecs/compression/core/output.js';
import { Reader } from '../../../codecs/compression/core/reader.js';
import { latin1Bytes } from '../../../io/index.js';

/** How many bits it takes to write `value`. */
export function ilog(value: number): number {
  return value > 0 ? 32 - Math.clz32(value) : 0;
}

/** Reads Vorbis's fields, which have up to 32 bits, and writes others. */
export class BitCopier {
  private readonly reader: LsbReader;
  private readonly output = new Output();
  private readonly writer = new BitWriter(this.output, 'lsb');
  /** How many bits have been written. */
  length = 0;

  constructor(input: Uint8Array) {
    this.reader = new LsbReader(new Reader(input));
  }

  read(count: number): number {
    return count <= 16 ? this.reader.read(count) : this.reader.read(16) + this.reader.read(count - 16) * 2 ** 16;
  }

  write(value: number, count: number): void {
    this.writer.write(value, count);
    this.length += count;
  }

  /** Copies a field, which may be wider in the output, and returns its value. */
  copy(count: number, writtenCount: number = count): number {
    const value = this.read(count);
    this.write(value, writtenCount);
    return value;
  }

  writeBits(bytes: Uint8Array, count: number): void {
    for (let done = 0; done < count; done += 8) this.write(bytes[done >> 3], Math.min(count - done, 8));
  }

  writeText(text: string): void {
    this.writeBits(latin1Bytes(text), text.length * 8);
  }

  /** Gives what has been written, and starts again. */
  take(): Uint8Array {
    const bytes = this.output.bytes.slice(this.output.at - Math.ceil(this.length / 8), this.output.at);
    this.write(0, -this.length & 7);
    this.length = 0;
    return bytes;
  }
}
