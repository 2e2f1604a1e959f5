import type { crc32 } from '#platform/crc32';

const BATCH_BYTES = 4 * 2 ** 20;
const OVERFLOW = 0xffffffff;
const ZIP64_VERSION = 45;
const UTF8_FLAG = 0x800;
/** `unzip` takes the names of a ZIP that was made on FAT for a DOS code page, whatever the flag says. */
const MADE_ON_UNIX = 3 << 8;
const REGULAR_FILE = 0o100644 * 2 ** 16;

const encoder = new TextEncoder();

/** Little-endian bytes gathered into Blobs of a few megabytes: a Blob for each small entry would be far slower. */
class BlobBuilder {
  size = 0;
  private readonly parts: Blob[] = [];
  private readonly batch = new Uint8Array(BATCH_BYTES);
  private readonly view = new DataView(this.batch.buffer);
  private filled = 0;

  u16(value: number): this {
    this.view.setUint16(this.claim(2), value, true);
    return this;
  }

  u32(value: number): this {
    this.view.setUint32(this.claim(4), value, true);
    return this;
  }

  u64(value: number): this {
    return this.u32(value % 2 ** 32).u32(Math.floor(value / 2 ** 32));
  }

  add(content: Uint8Array | Blob): this {
    if (content instanceof Blob || content.length > BATCH_BYTES) {
      const blob = new Blob([content as Blob | Uint8Array<ArrayBuffer>]);
      this.flush();
      this.parts.push(blob);
      this.size += blob.size;
    } else this.batch.set(content, this.claim(content.length));
    return this;
  }

  finish(): Blob {
    this.flush();
    return new Blob(this.parts);
  }

  private claim(length: number): number {
    if (this.filled + length > BATCH_BYTES) this.flush();
    this.filled += length;
    this.size += length;
    return this.filled - length;
  }

  private flush(): void {
    if (this.filled > 0) this.parts.push(new Blob([this.batch.subarray(0, this.filled)]));
    this.filled = 0;
  }
}

/**
 * An uncompressed ZIP for downloads. Unlike the ZIP libraries, it refers to a Blob instead of copying it, so that
 * gigabytes of stored entries go from the archive to the download without being held anywhere.
 */
export class ZipWriter {
  private readonly body = new BlobBuilder();
  private readonly directory = new BlobBuilder();
  private readonly modified = dosTime(new Date());
  private readonly name = new Uint8Array(2 ** 16);
  private count = 0;
  private crc32?: typeof crc32;

  /** A `crc` that is known already saves a pass over the content. */
  async add(path: string, content: Uint8Array | Blob, signal?: AbortSignal, crc?: number): Promise<void> {
    this.crc32 ??= (await import('#platform/crc32')).crc32;
    if (!(content instanceof Blob)) this.write(path, content, content.length, crc ?? this.crc32(content));
    else this.write(path, content, content.size, crc ?? (await crcOf(content, this.crc32, signal)));
  }

  private write(path: string, content: Uint8Array | Blob, size: number, crc: number): void {
    const { body, directory } = this;
    const name = this.name.subarray(0, encoder.encodeInto(path, this.name).written);
    const offset = body.size;
    const isWide = size >= OVERFLOW || offset >= OVERFLOW;
    const narrow = (value: number): number => (isWide ? OVERFLOW : value);
    const shared = (out: BlobBuilder): BlobBuilder => {
      out
        .u16(isWide ? ZIP64_VERSION : 10)
        .u16(UTF8_FLAG)
        .u16(0)
        .u32(this.modified);
      return out.u32(crc).u32(narrow(size)).u32(narrow(size)).u16(name.length);
    };
    shared(body.u32(0x04034b50))
      .u16(isWide ? 20 : 0)
      .add(name);
    if (isWide) body.u16(1).u16(16).u64(size).u64(size);
    body.add(content);
    shared(directory.u32(0x02014b50).u16(MADE_ON_UNIX | ZIP64_VERSION)).u16(isWide ? 28 : 0);
    // No comment, the first disk, no internal attributes.
    directory.u16(0).u16(0).u16(0).u32(REGULAR_FILE).u32(narrow(offset)).add(name);
    if (isWide) directory.u16(1).u16(24).u64(size).u64(size).u64(offset);
    this.count++;
  }

  finish(): Blob {
    const { body, directory, count } = this;
    const start = body.size;
    body.add(directory.finish());
    if (count >= 0xffff || body.size >= OVERFLOW) {
      const end = body.size;
      body.u32(0x06064b50).u64(44).u16(ZIP64_VERSION).u16(ZIP64_VERSION).u32(0).u32(0);
      body.u64(count).u64(count).u64(directory.size).u64(start);
      body.u32(0x07064b50).u32(0).u64(end).u32(1);
    }
    const listed = Math.min(count, 0xffff);
    body.u32(0x06054b50).u32(0).u16(listed).u16(listed);
    return body.u32(Math.min(directory.size, OVERFLOW)).u32(Math.min(start, OVERFLOW)).u16(0).finish();
  }
}

/** The browser reads a stream ahead, in another process, while the sum is being made. */
async function crcOf(blob: Blob, update: typeof crc32, signal?: AbortSignal): Promise<number> {
  let crc = 0;
  const write = (chunk: Uint8Array): void => {
    crc = update(chunk, crc);
  };
  await blob.stream().pipeTo(new WritableStream({ write }), { signal });
  return crc;
}

function dosTime(date: Date): number {
  const day = ((date.getFullYear() - 1980) << 9) | ((date.getMonth() + 1) << 5) | date.getDate();
  return (day << 16) | (date.getHours() << 11) | (date.getMinutes() << 5) | (date.getSeconds() >> 1);
}
