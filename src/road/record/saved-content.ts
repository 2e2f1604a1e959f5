import { concatBytes, type Source, viewOf } from '../../io/index.js';
import { type Fingerprint, hashOf, loadHashing } from '../fingerprint.js';
import { RECORD_FOLDER } from './record.js';

// A merge with a game patch needs a text as it was extracted, and a second edit of a picture should start from the
// original, not from the first edit's lossy result. Such contents are kept in files `.grafs/saved-*`, each a run of
// items: the size and the hash as 64-bit floats, then the bytes. Losing them loses no edit.

export const SAVED_PREFIX = 'saved-';
const HEADER_BYTES = 16;

/** One item of such a file. It is a copy, so `bytes` may be reused. */
export function savedItem(bytes: Uint8Array, hash: number = hashOf(bytes)): Uint8Array {
  const item = new Uint8Array(HEADER_BYTES + bytes.length);
  const view = viewOf(item);
  view.setFloat64(0, bytes.length, true);
  view.setFloat64(8, hash, true);
  item.set(bytes, HEADER_BYTES);
  return item;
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
  readonly added: Uint8Array[] = [];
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
    if (!(await this.find({ hash }))) this.added.push(savedItem(bytes, hash));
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
