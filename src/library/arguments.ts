import { Archive, wrongArgument } from '../archive/index.js';

/** The usual mistakes are a path, the file's bytes, and a missing `await`. */
export function requireArchive(value: unknown, what = 'the archive'): void {
  if (value instanceof Archive) return;
  const hint = value instanceof Promise ? 'Await it first.' : 'Open it with openArchive or openArchiveFile.';
  throw wrongArgument(what, 'an open archive', value, hint);
}

export function scriptText(value: unknown): string | Uint8Array {
  if (typeof value === 'string' || value instanceof Uint8Array) return value;
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  throw wrongArgument('the script', 'its text or its bytes', value);
}
