import { viewOf } from './bytes.js';
import { JoinedSource } from './joined-source.js';
import type { RecordLayout } from './record.js';
import type { Scratch } from './scratch.js';
import type { Content, Source } from './source.js';

const BUFFER_BYTES = 256 * 1024;
/** A piece up to this size is copied. A larger one is worth the memory that it takes to refer to it. */
const COPIED_BYTES = 4096;

/** Joins very many pieces into one Source, without holding an object for each small one. */
export class Appender {
  size = 0;
  private readonly scratch: Scratch;
  private readonly pieces: Source[] = [];
  private readonly buffer = new Uint8Array(BUFFER_BYTES);
  private readonly view = viewOf(this.buffer);
  private used = 0;

  constructor(scratch: Scratch) {
    this.scratch = scratch;
  }

  add(content: Content): void {
    const isBytes = content instanceof Uint8Array;
    const length = isBytes ? content.length : content.size;
    if (length > COPIED_BYTES) {
      this.flush();
      this.pieces.push(isBytes ? this.scratch.keep(content) : content);
      this.size += length;
    } else if (length > 0) {
      const at = this.reserve(length);
      if (isBytes) this.buffer.set(content, at);
      else content.readInto(this.buffer.subarray(at, at + length), 0);
    }
  }

  /** A field that is not given is zero. */
  addRecord<Row>(layout: RecordLayout<Row>, values: Partial<Row>): void {
    const at = this.reserve(layout.size);
    this.buffer.fill(0, at, at + layout.size);
    layout.write(this.view, at, values);
  }

  finish(name: string): Source {
    this.flush();
    return new JoinedSource(name, this.pieces);
  }

  private reserve(length: number): number {
    if (this.used + length > BUFFER_BYTES) this.flush();
    this.used += length;
    this.size += length;
    return this.used - length;
  }

  private flush(): void {
    if (this.used > 0) this.pieces.push(this.scratch.keep(this.buffer.subarray(0, this.used)));
    this.used = 0;
  }
}
