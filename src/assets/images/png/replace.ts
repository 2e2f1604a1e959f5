import { concatBytes } from '../../../io/index.js';
import { PNG_SIGNATURE } from '../detect.js';
import { pictureEdit } from '../edit.js';
import { readChunks, writeChunks } from './chunks.js';
import { decodePng } from './decode.js';

/** The signature and the header chunk. */
const START_BYTES = 33;

/**
 * For a game that takes PNGs as they are: the saved file once it has been checked, or the original if it looks the
 * same. A sprite's offsets are put back where the editor dropped them.
 */
export function replacementPng(saved: Uint8Array, original: Uint8Array): Uint8Array {
  const picture = decodePng(saved);
  if (!pictureEdit(picture, decodePng(original), () => {})) return original;
  const offsets = picture.origin ? [] : readChunks(original).filter(([type]) => type === 'grAb');
  return concatBytes([
    saved.subarray(0, START_BYTES),
    writeChunks(offsets).subarray(PNG_SIGNATURE.length),
    saved.subarray(START_BYTES),
  ]);
}
