import { closeSync, fdatasync, fsyncSync, openSync, writeFileSync, writeSync } from 'node:fs';
import type { Chunks } from '../files/file-system.js';
import { CHUNK_BYTES } from '../io/index.js';
import { ifPossible } from './system-errors.js';

/** The disk is set to work on what has been written each time this much more has gathered. */
const FLUSH_BYTES = 64 * CHUNK_BYTES;

export function writeFully(descriptor: number, bytes: Uint8Array, position?: number): void {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position === undefined ? null : position + done);
  }
}

/**
 * Writes a new file. The caller gets on with reading it back while the disk catches up, and awaits `durable`
 * before relying on it.
 */
export async function writeNewFile(path: string, content: Chunks): Promise<{ durable: Promise<void> }> {
  const descriptor = openSync(path, 'wx');
  const flush = (): Promise<void> =>
    new Promise((resolve, reject) => fdatasync(descriptor, (error) => (error ? reject(error) : resolve())));
  let flushing = Promise.resolve();
  const queueFlush = (): Promise<void> => {
    flushing = flushing.then(flush);
    // The failure is reported by whoever awaits the last flush.
    flushing.catch(() => {});
    return flushing;
  };
  try {
    let unflushed = 0;
    for await (const chunk of content) {
      writeFully(descriptor, chunk);
      unflushed += chunk.length;
      if (unflushed >= FLUSH_BYTES) {
        unflushed = 0;
        queueFlush();
      }
    }
  } catch (error) {
    await flushing.catch(() => {});
    closeSync(descriptor);
    throw error;
  }
  const durable = queueFlush().finally(() => closeSync(descriptor));
  durable.catch(() => {});
  return { durable };
}

export function writePieces(path: string, pieces: Iterable<string | Uint8Array>): void {
  const descriptor = openSync(path, 'wx');
  try {
    for (const piece of pieces) writeFileSync(descriptor, piece);
  } finally {
    closeSync(descriptor);
  }
}

export function syncFile(path: string): void {
  // Windows flushes only what is open for writing, and elsewhere a read-only file cannot be opened so.
  const descriptor = ifPossible(() => openSync(path, 'r+')) ?? openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Makes renames in a folder survive a power cut, on the systems that can and need to. */
export function syncFolder(path: string): void {
  ifPossible(() => syncFile(path));
}
