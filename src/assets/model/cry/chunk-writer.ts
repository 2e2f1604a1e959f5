import { latin1Bytes, viewOf } from '../../../io/index.js';

/** Writes the little-endian values that chunks are made of, over a copy of `start`. It grows as needed. */
export class ChunkWriter {
  private buffer: Uint8Array;
  private view: DataView;
  private position = 0;
  private length: number;

  constructor(start: Uint8Array = new Uint8Array(0)) {
    this.buffer = new Uint8Array(start);
    this.view = viewOf(this.buffer);
    this.length = start.length;
  }

  seek(position: number): this {
    this.position = position;
    return this;
  }

  u8(...values: number[]): this {
    const at = this.advance(values.length);
    this.buffer.set(values, at);
    return this;
  }

  i32(...values: number[]): this {
    return this.words('setInt32', values);
  }

  f32(...values: number[]): this {
    return this.words('setFloat32', values);
  }

  /** A field of `size` bytes, padded with NULs. */
  text(text: string, size: number): this {
    const at = this.advance(size);
    this.buffer.fill(0, at, at + size).set(latin1Bytes(text), at);
    return this;
  }

  finish(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  private words(set: 'setInt32' | 'setFloat32', values: number[]): this {
    const at = this.advance(values.length * 4);
    for (const [index, value] of values.entries()) this.view[set](at + index * 4, value, true);
    return this;
  }

  private advance(bytes: number): number {
    const start = this.position;
    this.position += bytes;
    this.length = Math.max(this.length, this.position);
    if (this.length > this.buffer.length) {
      const grown = new Uint8Array(this.length * 2);
      grown.set(this.buffer);
      this.buffer = grown;
      this.view = viewOf(grown);
    }
    return start;
  }
}
