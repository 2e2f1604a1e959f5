import { equalBytes, latin1Bytes } from './bytes.js';
import { GrafsError } from './errors.js';
import { CHUNK_BYTES, LIMITS } from './limits.js';

/** A run of bytes in a source. */
export interface Span {
  source: Source;
  offset: number;
  length: number;
}

/** Synchronous random access to bytes. A subclass supplies `fill`; every bound is checked here. */
export abstract class Source {
  readonly size: number;
  private readonly givenName: string;

  constructor(name: string, size: number) {
    this.givenName = name;
    this.size = size;
  }

  /** What errors call it: a file's path, or an archive's name and an entry's path. */
  get name(): string {
    return this.givenName;
  }

  protected abstract fill(target: Uint8Array, offset: number): void;

  has(offset: number, length: number): boolean {
    return offset >= 0 && length >= 0 && offset + length <= this.size;
  }

  /** Throws unless the range lies inside the source. `what` names the thing being read. */
  require(offset: number, length: number, what = 'data'): void {
    if (this.has(offset, length)) return;
    const reason = `${what} needs ${length} bytes, but the file ends at ${this.size}`;
    throw new GrafsError('damaged', reason, { file: this.name, offset, hint: 'The file may be cut off or damaged.' });
  }

  readInto(target: Uint8Array, offset: number): void {
    this.require(offset, target.length);
    if (target.length > 0) this.fill(target, offset);
  }

  /** The result may be a view of the source's own memory: use `copyOf` before changing it. */
  read(offset = 0, length: number = this.size - offset, what = 'data'): Uint8Array {
    this.require(offset, length, what);
    const bytes = allocate(length, what, this.name);
    if (length > 0) this.fill(bytes, offset);
    return bytes;
  }

  /** The first `length` bytes, or all that there are. */
  head(length: number): Uint8Array {
    return this.read(0, Math.min(length, this.size));
  }

  startsWith(signature: string, offset = 0): boolean {
    return (
      this.has(offset, signature.length) && equalBytes(this.read(offset, signature.length), latin1Bytes(signature))
    );
  }

  slice(offset: number, length: number = this.size - offset, name: string = this.name): Source {
    this.require(offset, length);
    return new SliceSource(name, this, offset, length);
  }

  /** A range in pieces that share one buffer, the caller's or a new one. Each may be modified, and is valid until the next. */
  *chunks(offset = 0, length: number = this.size - offset, borrowed?: Uint8Array): Generator<Uint8Array> {
    this.require(offset, length);
    const buffer = borrowed ?? new Uint8Array(Math.min(length, CHUNK_BYTES));
    for (let done = 0; done < length; done += buffer.length) {
      const chunk = length - done < buffer.length ? buffer.subarray(0, length - done) : buffer;
      this.fill(chunk, offset + done);
      yield chunk;
    }
  }

  /** Where a range really lies, seen through slices and joins. */
  spans(offset = 0, length: number = this.size - offset): Span[] {
    return [{ source: this, offset, length }];
  }
}

/** A zeroed buffer of a size that came from a file, refused when past the limit. */
export function allocate(length: number, what: string, file?: string): Uint8Array<ArrayBuffer> {
  requireAllocatable(length, what, file);
  return new Uint8Array(length);
}

export function requireAllocatable(length: number, what: string, file?: string): void {
  if (length >= 0 && length <= LIMITS.bufferBytes) return;
  const reason = `${what} needs ${length} bytes in memory at once; the limit is ${LIMITS.bufferBytes}`;
  throw new GrafsError('limit', reason, { file });
}

export class MemorySource extends Source {
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array, name = 'memory') {
    super(name, bytes.length);
    // A Node Buffer becomes a plain view, so that readers see one kind of array.
    this.bytes =
      bytes.constructor === Uint8Array ? bytes : new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  protected fill(target: Uint8Array, offset: number): void {
    target.set(this.bytes.subarray(offset, offset + target.length));
  }

  override read(offset = 0, length: number = this.size - offset, what = 'data'): Uint8Array {
    this.require(offset, length, what);
    return this.bytes.subarray(offset, offset + length);
  }
}

class SliceSource extends Source {
  private readonly parent: Source;
  private readonly start: number;

  constructor(name: string, parent: Source, start: number, size: number) {
    super(name, size);
    this.parent = parent;
    this.start = start;
  }

  protected fill(target: Uint8Array, offset: number): void {
    this.parent.readInto(target, this.start + offset);
  }

  override slice(offset: number, length: number = this.size - offset, name: string = this.name): Source {
    this.require(offset, length);
    return new SliceSource(name, this.parent, this.start + offset, length);
  }

  override spans(offset = 0, length: number = this.size - offset): Span[] {
    return this.parent.spans(this.start + offset, length);
  }
}

/** Bytes in memory or anywhere else. */
export type Content = Source | Uint8Array;

/** What the library takes from its callers as content. A string stands for its UTF-8. */
export type GivenContent = Content | ArrayBufferView | ArrayBuffer | string;

export function toSource(content: GivenContent, name?: string): Source {
  if (content instanceof Source) return content;
  if (content instanceof Uint8Array) return new MemorySource(content, name);
  if (typeof content === 'string') return new MemorySource(new TextEncoder().encode(content), name);
  if (content instanceof ArrayBuffer) return new MemorySource(new Uint8Array(content), name);
  if (ArrayBuffer.isView(content)) {
    return new MemorySource(new Uint8Array(content.buffer, content.byteOffset, content.byteLength), name);
  }
  const given = content === null || content === undefined ? content : (content as object).constructor?.name;
  throw new GrafsError('usage', `content must be bytes, a string or a Source, not ${given}`, { file: name });
}
