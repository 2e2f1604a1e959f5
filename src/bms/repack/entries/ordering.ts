import { MemorySource, NO_BYTES } from '../../../io/index.js';
import { foldCase, upperCase } from '../../language/values.js';
import type { Analysis } from '../fields/analysis.js';
import { type CurrentEntry, currentEntry } from '../fields/state.js';
import { integerAt } from '../fields/survey/slots.js';
import type { EntryRecord } from '../trace/records.js';

export type SortKey = (entry: CurrentEntry) => string | number;

const hex = (bytes: Uint8Array): string => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');

/** What a table may be sorted by, so that a game can search it: a hash of the name, or the name. */
export function sortKeys({ rules }: Analysis): SortKey[] {
  const byHash = rules.flatMap((rule): SortKey[] => {
    if (rule.kind !== 'checksum' || rule.coversContent) return [];
    const { sum, input } = rule;
    const orders: ((bytes: Uint8Array) => string | number)[] = [
      (bytes) => hex(bytes.toReversed()),
      hex,
      (bytes) =>
        bytes.length === 4
          ? integerAt(bytes, true) | 0
          : hex(bytes.subarray(0, 4).toReversed()) + hex(bytes.subarray(4).toReversed()),
    ];
    return orders.map((order) => (entry) => order(sum(input(entry, new MemorySource(NO_BYTES)))));
  });
  const byName = [(text: string) => text, foldCase, upperCase].map(
    (inCase): SortKey =>
      ({ storedName }) =>
        inCase(storedName),
  );
  return [...byHash, ...byName];
}

/** A table whose order is kept. */
export class SortedTable {
  readonly key: SortKey | undefined;
  private readonly records: readonly EntryRecord[];
  private readonly keys: (string | number)[] = [];

  /** `keys` are the candidates. A table of one row shows no order. */
  constructor(records: readonly EntryRecord[], keys: readonly SortKey[]) {
    this.records = records;
    this.key = keys.find((key) => {
      this.keys.length = 0;
      const isSorted = records.every(
        (record, at) => this.keys.push(key(currentEntry(record))) === 1 || this.keys[at] >= this.keys[at - 1],
      );
      return isSorted && this.keys[0] !== this.keys[this.keys.length - 1];
    });
  }

  /** The row that a new one follows, or the first if it goes before all. Undefined if the table is not sorted. */
  placeFor(entry: CurrentEntry): Neighbour | undefined {
    if (!this.key) return undefined;
    const key = this.key(entry);
    let [low, high] = [0, this.keys.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.keys[middle] <= key) low = middle + 1;
      else high = middle;
    }
    return { record: this.records[Math.max(low - 1, 0)], side: low === 0 ? 'before' : 'after', key };
  }
}

/** Where a new record goes. Those that go to one place are ordered by `key`. */
export interface Neighbour {
  record: EntryRecord;
  side: 'before' | 'after';
  key?: string | number;
}

export function compareKeys({ key: a = 0 }: Neighbour, { key: b = 0 }: Neighbour): number {
  return a < b ? -1 : Number(a > b);
}
