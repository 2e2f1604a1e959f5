import { constants, deflateSync } from 'node:zlib';

/** A zlib stream of PNG rows. `runsOnly` skips the search for matches, which finds little in a filtered photograph. */
export function deflatePixels(rows: Uint8Array, level: number, runsOnly: boolean): Uint8Array {
  const strategy = runsOnly ? constants.Z_RLE : constants.Z_DEFAULT_STRATEGY;
  // Clearing zlib's full tables would take longer than packing a sprite.
  const windowBits = Math.max(9, Math.min(15, 33 - Math.clz32(rows.length)));
  return deflateSync(rows, { level, strategy, windowBits, memLevel: windowBits - 7, chunkSize: rows.length + 1024 });
}
