import { grouped } from '../../../formats/common/grouped.js';

/** A group with more possible pairs than this is paired in order, since comparing all would take too long. */
const MOST_COMPARISONS = 250_000;

/** Finds, in several passes, which of the exported things each edited one is. */
export class Pairing<Item> {
  /** The exported item of each edited one. */
  readonly pairs: Map<Item, Item> = new Map();
  readonly added: Set<Item>;
  readonly missing: Set<Item>;

  constructor(edited: Iterable<Item>, exported: Iterable<Item>) {
    this.added = new Set(edited);
    this.missing = new Set(exported);
  }

  /** Pairs what is left by a key. Among several with one key, the pairs that differ least go first. */
  by(keyOf: (item: Item) => unknown, difference: (edited: Item, exported: Item) => number = () => 0): this {
    const exportedByKey = grouped(this.missing, keyOf);
    for (const [key, edited] of grouped(this.added, keyOf)) {
      const exported = exportedByKey.get(key);
      if (key === undefined || !exported) continue;
      const choices =
        edited.length * exported.length > MOST_COMPARISONS
          ? edited.slice(0, exported.length).map((item, index) => [item, exported[index]])
          : edited.flatMap((item) => exported.map((other) => [item, other]));
      const ranked = choices.map(([item, other]) => ({ item, other, cost: difference(item, other) }));
      for (const { item, other, cost } of ranked.sort((left, right) => left.cost - right.cost || 0)) {
        if (cost < Infinity && this.added.has(item) && this.missing.has(other)) this.join(item, other);
      }
    }
    return this;
  }

  join(edited: Item, exported: Item): void {
    this.pairs.set(edited, exported);
    this.added.delete(edited);
    this.missing.delete(exported);
  }
}
