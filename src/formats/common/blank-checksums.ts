import type { RawEntry } from '../../archive/index.js';

/** Few engines check a CRC, so some packers leave them all zero. One zero among real ones is damage, so a writer keeps to the habit. */
export function dropBlankChecksums(entries: readonly RawEntry[]): string[] {
  if (entries.some(({ checksum }) => checksum?.value !== 0) || entries.filter(({ size }) => size > 0).length < 2)
    return [];
  for (const entry of entries) entry.checksum = undefined;
  return ['its checksums were left blank, so its entries are not checked'];
}

export function hasBlankChecksums(entries: readonly RawEntry[]): boolean {
  return entries.length > 0 && entries[0].checksum === undefined;
}
