import { createHash } from 'node:crypto';
import { bytesOf } from '../../support/bytes.js';

// The builders in this folder follow the formats' descriptions, and use none of the code in src.

export const padding = (length, alignment, fill = 0) =>
  new Uint8Array((alignment - (length % alignment)) % alignment).fill(fill);
export const padded = (bytes, alignment, fill = 0) => bytesOf(bytes, padding(bytes.length, alignment, fill));
export const digest = (algorithm, bytes) => createHash(algorithm).update(bytes).digest();
export const sortedBy = (files, keyOf) =>
  files.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : Number(keyOf(a) > keyOf(b))));
export const byLowerName = (files) => sortedBy(files, ({ name }) => name.toLowerCase().replaceAll('/', '\\'));
export const backslashed = (name) => name.replaceAll('/', '\\');

/** The pieces one after another, each padded, and where each lies if the first is at `start`. */
export function laidOut(pieces, start = 0, alignment = 1) {
  let end = start;
  const offsets = pieces.map(({ length }) => {
    end += length + padding(length, alignment).length;
    return end - length - padding(length, alignment).length;
  });
  return { offsets, end, data: bytesOf(pieces.map((piece) => padded(piece, alignment))) };
}

export const contentsOf = (files) => files.map(({ content }) => content);

/** Throws unless the keys rise, as a binary search needs. */
export function requireSorted(keys) {
  if (keys.some((key, index) => index > 0 && keys[index - 1] >= key))
    throw new Error(`the game would not find all of ${keys}`);
}

export const cString = (file, at) => file.toString('latin1', at, file.indexOf(0, at));

/** LZ with a byte of flags before each eight items, all of them literals. */
export const literalsOnly = (bytes, flags) =>
  bytesOf(
    Array.from({ length: Math.ceil(bytes.length / 8) }, (_, group) => [
      Uint8Array.of(flags),
      bytes.subarray(8 * group, 8 * group + 8),
    ]),
  );
