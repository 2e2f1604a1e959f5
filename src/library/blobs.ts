import { BlobSource, copyOf, MemorySource, type Scratch, Source } from '../io/index.js';
import { toBlob } from './edit.js';

const OPEN_AT_ONCE = 16;
const WORTH_A_BLOB = 256 * 1024;

const COPIED_BYTES = 64 * 2 ** 20;

const readers = new Map<Blob, BlobSource>();

/** A Blob among thousands. Only the few that were opened last keep a read buffer. */
export class PooledBlob extends Source {
  private readonly blob: Blob;

  constructor(blob: Blob, name: string) {
    super(name, blob.size);
    this.blob = blob;
  }

  protected fill(target: Uint8Array, offset: number): void {
    this.reader().readInto(target, offset);
  }

  override spans(offset?: number, length?: number): ReturnType<Source['spans']> {
    return new BlobSource(this.blob, this.name).spans(offset, length);
  }

  private reader(): BlobSource {
    const known = readers.get(this.blob);
    if (known) return known;
    const reader = new BlobSource(this.blob, this.name);
    readers.set(this.blob, reader);
    if (readers.size > OPEN_AT_ONCE) readers.delete(readers.keys().next().value as Blob);
    return reader;
  }
}

/** Makes the next read of each Blob go to the file. */
export function forgetBuffers(): void {
  readers.clear();
}

/** Keeps large decoded content in Blobs, which the browser can move to disk. */
export const BLOB_SCRATCH: Scratch = {
  keep: (bytes) =>
    bytes.length < WORTH_A_BLOB ? new MemorySource(copyOf(bytes)) : new PooledBlob(blobOf(bytes), 'scratch'),
};

export function blobOf(bytes: Uint8Array, type?: string): Blob {
  return new Blob([bytes as Uint8Array<ArrayBuffer>], { type });
}

/** A Blob that stays readable when the user goes on working on the file behind it, unless it is too large to copy. */
export async function snapshotOf(content: Source): Promise<Blob> {
  return content.size <= COPIED_BYTES ? new Blob([await toBlob(content).arrayBuffer()]) : toBlob(content);
}
