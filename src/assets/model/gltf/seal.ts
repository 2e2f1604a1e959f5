import { crc32 } from '#platform/crc32';
import { concatBytes, equalBytes, latin1Bytes, viewOf } from '../../../io/index.js';

// A GLB outlives the texture that it was made with. The seal tells a picture that nobody touched from an edit, so that
// an old GLB does not undo a later change to the texture's file. Editors pass an untouched PNG on byte for byte.

const END_CHUNK_BYTES = 12;
const LABEL = 'tEXtgrafs\0';
const SEAL_BYTES = 4 + LABEL.length + 8 + 4;

function sealOf(content: Uint8Array): Uint8Array {
  const chunk = latin1Bytes(`....${LABEL}${crc32(content).toString(16).padStart(8, '0')}....`);
  viewOf(chunk).setUint32(0, SEAL_BYTES - 12);
  viewOf(chunk).setUint32(SEAL_BYTES - 4, crc32(chunk.subarray(4, -4)));
  return chunk;
}

/** Adds a text chunk with the checksum of all that comes before it. */
export function sealPng(png: Uint8Array): Uint8Array {
  const content = png.subarray(0, -END_CHUNK_BYTES);
  return concatBytes([content, sealOf(content), png.subarray(-END_CHUNK_BYTES)]);
}

export function isSealed(png: Uint8Array): boolean {
  const start = png.length - END_CHUNK_BYTES - SEAL_BYTES;
  return start > 0 && equalBytes(png.subarray(start, -END_CHUNK_BYTES), sealOf(png.subarray(0, start)));
}
