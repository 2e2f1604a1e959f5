import { GrafsError, messageOf } from './errors.js';
import { Source } from './source.js';

declare const FileReaderSync: (new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer }) | undefined;

/** Each read of a Blob costs about as much as moving this many bytes, so small reads share one. */
const WINDOW_BYTES = 512 * 1024;
/** The window doubles up to this while a file is read straight through. */
const LARGEST_WINDOW_BYTES = 4 * 2 ** 20;

/** A Blob or File, read in place. Browsers allow synchronous reads only inside a worker. */
export class BlobSource extends Source {
  readonly blob: Blob;
  private window = new Uint8Array(0);
  private windowStart = 0;

  constructor(blob: Blob, name: string = (blob as File).name ?? 'blob') {
    super(name, blob.size);
    this.blob = blob;
  }

  protected fill(target: Uint8Array, offset: number): void {
    if (offset < this.windowStart || offset + target.length > this.windowStart + this.window.length) {
      const isOnward = offset > this.windowStart && offset <= this.windowStart + this.window.length;
      const ahead = Math.max(isOnward ? Math.min(this.window.length * 2, LARGEST_WINDOW_BYTES) : 0, WINDOW_BYTES);
      const bytes = this.load(offset, Math.max(target.length, ahead));
      if (target.length > LARGEST_WINDOW_BYTES) {
        target.set(bytes);
        return;
      }
      this.window = bytes;
      this.windowStart = offset;
    }
    const start = offset - this.windowStart;
    target.set(this.window.subarray(start, start + target.length));
  }

  private load(offset: number, length: number): Uint8Array<ArrayBuffer> {
    if (typeof FileReaderSync === 'undefined') {
      const hint = 'Call grafs from a worker, or pass the bytes as a Uint8Array.';
      throw new GrafsError('usage', 'a Blob can be read only inside a Web Worker', { file: this.name, hint });
    }
    try {
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(this.blob.slice(offset, offset + length)));
    } catch (cause) {
      throw unreadable(this.name, cause);
    }
  }
}

/** A range as a slice of the Blob that it lies in, if it lies in one. Nothing is read. */
export function blobRange(source: Source, offset: number, length: number): Blob | undefined {
  const [span] = source.spans(offset, length);
  if (!(span.source instanceof BlobSource) || span.length < length) return undefined;
  return span.source.blob.slice(span.offset, span.offset + length);
}

/**
 * A long range of one Blob as a stream, which the browser reads ahead in another process while the caller works.
 * Undefined for any other range.
 */
export function readAhead(source: Source, offset: number, length: number): AsyncIterable<Uint8Array> | undefined {
  const blob = length > LARGEST_WINDOW_BYTES ? blobRange(source, offset, length) : undefined;
  return blob && blobChunks(blob, source.name);
}

async function* blobChunks(blob: Blob, name: string): AsyncGenerator<Uint8Array> {
  const reader = blob.stream().getReader();
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
  } catch (cause) {
    throw unreadable(name, cause);
  } finally {
    // A stream that has failed rejects this too.
    await reader.cancel().catch(() => {});
  }
}

function unreadable(file: string, cause: unknown): GrafsError {
  const hint = 'If another program changed or moved the file, open it again.';
  return new GrafsError('system', `cannot be read: ${messageOf(cause)}`, { file, hint, cause });
}
