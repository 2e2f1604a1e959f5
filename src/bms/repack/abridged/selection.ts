import type { RawEntry } from '../../../archive/entry.js';

/** How many entries are picked from all over the archive, in the order of the table and in that of the data. */
const SPREAD = 12;
/** How many on each side of a pick are followed with it. Their records show how far the pick's own reaches. */
const NEIGHBOURS = 2;

/** The indices of the entries whose records an abridged trace follows: the edited ones, and some witnesses. */
export function selectEntries(entries: readonly RawEntry[], edited: Iterable<number>): Set<number> {
  const selected = new Set<number>();
  const inTable = Uint32Array.from(entries.keys());
  const inFile = inTable.toSorted((a, b) => entries[a].offset - entries[b].offset);
  const picks = new Set([...edited, inTable.reduce((most, at) => (entries[at].size > entries[most].size ? at : most))]);
  for (const order of [inTable, inFile])
    for (let step = 0; step <= SPREAD; step++) picks.add(order[Math.round((step * (order.length - 1)) / SPREAD)]);
  for (const order of [inTable, inFile]) {
    for (const [at, index] of order.entries()) {
      if (!picks.has(index)) continue;
      for (const near of order.subarray(Math.max(at - NEIGHBOURS, 0), at + NEIGHBOURS + 1)) selected.add(near);
    }
  }
  return selected;
}
