import { concatBytes, NO_BYTES, type Source, viewOf } from '../../io/index.js';
import { type Fingerprint, hashOf, loadHashing } from '../fingerprint.js';
import { RECORD_FOLDER } from './record.js';

// A merge with a game patch needs a text as it was extracted, and a second edit of a picture should start from the
// original, not from the first edit's lossy result. Such contents are kept in files `.grafs/saved-*`, each a run of
// items: the size and the hash as 64-bit floats, then the bytes. Losing them loses no edit.

export const SAVED_PREFIX = 'saved-';
const HEADER_BYTES = 16;

/** Gathers items into one buffer, since a buffer of its own costs a small text more than copying it. */
export class SavedRun {
  /** The size of all the contents that were ever added. */
  total = 0;
  private buffer = NO_BYTES;
  private view = viewOf(NO_BYTES);
  private used = 0;

  add(bytes: Uint8Array, hash: number): void {
    const end = this.used + HEADER_BYTES + bytes.length;
    if (end > this.buffer.length) {
      const grown = new Uint8Array(Math.max(end, this.buffer.length * 2));
      grown.set(this.buffer.subarray(0, this.used));
      this.buffer = grown;
      this.view = viewOf(grown);
    }
    this.view.setFloat64(this.used, bytes.length, true);
    this.view.setFloat64(this.used + 8, hash, true);
    this.buffer.set(bytes, this.used + HEADER_BYTES);
    this.used = end;
    this.total += bytes.length;
  }

  /** The items added since the last call, as one run or none. */
  take(): Uint8Array[] {
    const runs = this.used > 0 ? [this.buffer.slice(0, this.used)] : [];
    this.used = 0;
    return runs;
  }
}

/** A file of runs of items. Its name follows from what it holds, in any order, so that a repeated job leaves one file. */
export function savedFile(runs: readonly Uint8Array[]): { path: string; chunks: readonly Uint8Array[] } {
  let sum = 0;
  for (const run of runs) {
    const view = viewOf(run);
    for (let at = 0; at < run.length; at += HEADER_BYTES + view.getFloat64(at, true)) {
      sum = (sum + (view.getFloat64(at + 8, true) % 2 ** 52)) % 2 ** 52;
    }
  }
  const isSmall = runs.length > 1 && runs.every((run) => run.length < 4096);
  return { path: `${RECORD_FOLDER}/${SAVED_PREFIX}${sum.toString(36)}`, chunks: isSmall ? [concatBytes(runs)] : runs };
}

/** The contents that a folder keeps, and those that an update is adding. */
export class SavedContent {
  readonly added: SavedRun = new SavedRun();
  private readonly files: () => Source[];
  private byHash?: Map<number, Source>;

  constructor(files: () => Source[]) {
    this.files = files;
  }

  async find({ hash }: Partial<Fingerprint>): Promise<Uint8Array | undefined> {
    await loadHashing();
    const bytes = hash === undefined ? undefined : this.index().get(hash)?.read();
    return bytes && hashOf(bytes) === hash ? bytes : undefined;
  }

  async add(bytes: Uint8Array): Promise<void> {
    await loadHashing();
    const hash = hashOf(bytes);
    if (!(await this.find({ hash }))) this.added.add(bytes, hash);
  }

  private index(): Map<number, Source> {
    if (this.byHash) return this.byHash;
    this.byHash = new Map();
    for (const file of this.files()) {
      for (let at = 0; file.has(at, HEADER_BYTES); ) {
        const header = viewOf(file.read(at, HEADER_BYTES));
        const size = header.getFloat64(0, true);
        at += HEADER_BYTES;
        if (!Number.isInteger(size) || !file.has(at, size)) break;
        this.byHash.set(header.getFloat64(8, true), file.slice(at, size));
        at += size;
      }
    }
    return this.byHash;
  }
}
