import { type BigIntStats, closeSync, constants, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { changedByAnother } from '../files/helpers.js';
import { GrafsError, MemorySource, NO_BYTES, Source } from '../io/index.js';
import { fromSystem } from './system-errors.js';

const WINDOW_BYTES = 128 * 1024;
/** Reads smaller than this, and no further than this from the last, are worth serving from one window. */
const SMALL_BYTES = 4096;

/** A time that was worked out from nanoseconds may differ from Node's own by this much. */
const TIME_ROUNDING_MS = 0.001;

/** The size of a file that is still being written. No window is read ahead in one. */
export const GROWING: number = Number.MAX_SAFE_INTEGER;

/** An open file. Threads share descriptors, so a worker can read through the same one. */
export class DescriptorSource extends Source {
  readonly descriptor: number;
  private buffer = NO_BYTES;
  private windowStart = 0;
  private windowEnd = 0;
  private lastEnd = Number.NEGATIVE_INFINITY;
  private isClosed = false;

  constructor(name: string, descriptor: number, size: number) {
    super(name, size);
    this.descriptor = descriptor;
  }

  protected fill(target: Uint8Array, offset: number): void {
    if (this.isClosed) throw new GrafsError('usage', 'it has been closed', { file: this.name });
    const end = offset + target.length;
    const isNear = target.length < SMALL_BYTES && Math.abs(offset - this.lastEnd) < SMALL_BYTES;
    this.lastEnd = end;
    if (offset < this.windowStart || end > this.windowEnd) {
      if (!isNear || this.size === GROWING) {
        readFully(this.name, this.descriptor, target, offset);
        return;
      }
      const length = Math.min(WINDOW_BYTES, this.size - offset);
      if (this.buffer.length < length) this.buffer = new Uint8Array(Math.min(WINDOW_BYTES, this.size));
      this.windowEnd = 0;
      readFully(this.name, this.descriptor, this.buffer.subarray(0, length), offset);
      this.windowStart = offset;
      this.windowEnd = offset + length;
    }
    target.set(this.buffer.subarray(offset - this.windowStart, end - this.windowStart));
  }

  close(): void {
    if (!this.isClosed) closeSync(this.descriptor);
    this.isClosed = true;
  }
}

export class FileSource extends DescriptorSource {
  readonly path: string;
  /** Which version of the file was opened. */
  readonly stamp: string;

  /** `name` is what errors call the file. */
  constructor(path: string, name: string = path) {
    let descriptor: number;
    try {
      // Without the flag, opening a named pipe would wait for a writer.
      descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    } catch (error) {
      throw fromSystem(error, name);
    }
    const stats = fstatSync(descriptor, { bigint: true });
    if (!stats.isFile()) {
      closeSync(descriptor);
      throw new GrafsError(
        'unknown-format',
        stats.isDirectory() ? 'it is a folder, not a file' : 'not a regular file',
        { file: name },
      );
    }
    super(name, descriptor, Number(stats.size));
    this.path = path;
    this.stamp = stampFrom(stats);
  }
}

/** A file that is opened for each read, so that a job can hold more of them than the system has descriptors. */
export class PathSource extends Source {
  readonly modified: number;

  constructor(path: string, size: number, modified: number) {
    super(path, size);
    this.modified = modified;
  }

  protected fill(target: Uint8Array, offset: number): void {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(this.name, 'r');
      const { size, mtimeMs } = fstatSync(descriptor);
      if (size !== this.size || Math.abs(mtimeMs - this.modified) > TIME_ROUNDING_MS) throw changedByAnother(this.name);
      readFully(this.name, descriptor, target, offset);
    } catch (error) {
      throw fromSystem(error, this.name);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}

function readFully(name: string, descriptor: number, target: Uint8Array, offset: number): void {
  for (let done = 0, count = 0; done < target.length; done += count) {
    try {
      count = readSync(descriptor, target, done, target.length - done, offset + done);
    } catch (error) {
      throw fromSystem(error, name);
    }
    if (count === 0) throw changedByAnother(name);
  }
}

/** The change time is part of it, since no program can set that back. */
function stampFrom({ size, ino, mtimeNs, ctimeNs }: BigIntStats): string {
  return `${size}:${ino}:${mtimeNs}:${ctimeNs}`;
}

/** Identifies the present version of a file; undefined if there is none. */
export function stampOf(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && stampFrom(stats);
}

/** Tells versions of a file apart, and survives moving it. Browsers know as much of a file. */
export function versionOf(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return `${size}:${Math.floor(mtimeMs)}`;
}

/** A file's content in memory, with nothing left open. */
export function readWhole(path: string): Source {
  const file = new FileSource(path);
  try {
    return new MemorySource(file.read(0, file.size, 'the file'), path);
  } finally {
    file.close();
  }
}
