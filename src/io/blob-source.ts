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
      const hint = 'If another program changed or moved the file, open it again.';
      throw new GrafsError('system', `cannot be read: ${messageOf(cause)}`, { file: this.name, hint, cause });
    }
  }
}
