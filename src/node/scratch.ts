import { openSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CHUNK_BYTES, MEMORY_SCRATCH, type Scratch, type Source } from '../io/index.js';
import { DescriptorSource, GROWING } from './file-source.js';
import { fromSystem } from './system-errors.js';
import { writeFully } from './write-file.js';

const MEMORY_BYTES = 8 * CHUNK_BYTES;

/** Keeps the first megabytes in memory, and the rest in a nameless temporary file that no kill can leave behind. */
export class DiskScratch implements Scratch {
  private inMemory = 0;
  private onDisk = 0;
  private file?: DescriptorSource;

  keep(bytes: Uint8Array): Source {
    if (this.inMemory + bytes.length <= MEMORY_BYTES) {
      this.inMemory += bytes.length;
      return MEMORY_SCRATCH.keep(bytes);
    }
    try {
      this.file ??= openSpillFile();
      writeFully(this.file.descriptor, bytes, this.onDisk);
    } catch (error) {
      throw fromSystem(error, tmpdir());
    }
    this.onDisk += bytes.length;
    return this.file.slice(this.onDisk - bytes.length, bytes.length);
  }

  close(): void {
    this.file?.close();
  }
}

/** Most runs never spill, and need not load `node:os`. */
function tmpdir(): string {
  return process.getBuiltinModule('node:os').tmpdir();
}

function openSpillFile(): DescriptorSource {
  const path = join(tmpdir(), `grafs-${process.pid}-${Math.random().toString(36).slice(2)}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return new DescriptorSource('a temporary file', descriptor, GROWING);
}
