export { MERGE_LIMIT_BYTES } from './text-lines.js';

/**
 * Applies to `ours` the changes that turned `base` into `theirs`, line by line, keeping line ends and the encoding.
 * Undefined if one of them is not text, or if both changed the same line differently.
 */
export async function mergeLines(
  base: Uint8Array,
  ours: Uint8Array,
  theirs: Uint8Array,
): Promise<Uint8Array | undefined> {
  return (await import('./lines.js')).mergeTexts(base, ours, theirs);
}
