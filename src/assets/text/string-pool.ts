import { concatBytes } from '../../io/index.js';

export interface PooledString {
  /** Where it was in the old pool. */
  offset: number;
  /** As it is to be stored, with any length and terminator. */
  bytes: Uint8Array;
  isChanged: boolean;
}

/** Lays strings out again in their old order. Those that shared their place, and did not change, still do. */
export function packStrings(strings: readonly PooledString[]): { pool: Uint8Array; offsets: number[] } {
  const order = strings.map((_, index) => index).sort((a, b) => strings[a].offset - strings[b].offset);
  const offsets = new Array<number>(strings.length);
  const kept = new Map<string, number>();
  const parts: Uint8Array[] = [];
  let size = 0;
  for (const index of order) {
    const { offset, bytes, isChanged } = strings[index];
    const place = `${offset}+${bytes.length}`;
    const shared = isChanged ? undefined : kept.get(place);
    offsets[index] = shared ?? size;
    if (shared !== undefined) continue;
    if (!isChanged) kept.set(place, size);
    parts.push(bytes);
    size += bytes.length;
  }
  return { pool: concatBytes(parts), offsets };
}
