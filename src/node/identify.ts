import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { type Identity, identityOf } from '../identify/identity.js';
import { IDENTIFIED_BYTES } from '../identify/plain.js';
import { GrafsError, NO_BYTES } from '../io/index.js';
import { inputFiles } from './inputs.js';
import { type FileOptions, loadOptions, recogniseFile } from './open.js';
import { ifPossible } from './system-errors.js';

/** Says what each file is: which format or script reads it, or else its type. Folders are walked. */
export async function* identifyFiles(paths: readonly string[], options: FileOptions = {}): AsyncGenerator<Identity> {
  const loaded = await loadOptions(options);
  const buffer = new Uint8Array(IDENTIFIED_BYTES);
  for (const { path, isNamed } of inputFiles(paths)) {
    options.signal?.throwIfAborted();
    // The search behind junk is long, and is spent only on a file that the user asked about.
    const choice = { ...loaded, isThorough: isNamed };
    try {
      // A file that cannot be read is left to the usual opening, which says why.
      const { size, head } = ifPossible(() => startOf(path, buffer, isNamed)) ?? { size: 0, head: NO_BYTES };
      yield await identityOf(path, { size, head: () => head }, choice, () => recogniseFile(path, choice));
    } catch (error) {
      if (!(error instanceof GrafsError) || error.code === 'usage') throw error;
      yield { path, size: 0, format: null, problem: error.reason, isUnreadable: true };
    }
  }
}

/** Most of a game's files are known from this one read. Opening a pipe would wait for a writer. */
function startOf(path: string, buffer: Uint8Array, isNamed: boolean): { size: number; head: Uint8Array } | undefined {
  if (isNamed && !statSync(path).isFile()) return undefined;
  const descriptor = openSync(path, 'r');
  try {
    const length = readSync(descriptor, buffer, 0, buffer.length, 0);
    return { size: length < buffer.length ? length : fstatSync(descriptor).size, head: buffer.subarray(0, length) };
  } finally {
    closeSync(descriptor);
  }
}
