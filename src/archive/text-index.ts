/** Chosen anew in each run, so that no archive can be made whose names all collide. */
const SEED = (Math.random() * 2 ** 32) | 0;

/** Finds items by a text of theirs. It keeps only hashes, in a third of the memory that a Map would take. */
export class TextIndex<Item> {
  private readonly items: readonly Item[];
  private readonly keyOf: (item: Item) => string;
  /** Pairs of a hash and an item's index plus one. */
  private readonly slots: Int32Array;

  /** Of items with the same key, the last is found. Items that are added later are not. */
  constructor(items: readonly Item[], keyOf: (item: Item) => string) {
    this.items = items;
    this.keyOf = keyOf;
    this.slots = new Int32Array(2 * 2 ** Math.ceil(Math.log2(items.length * 1.5 + 2)));
    items.forEach((item, index) => {
      const key = keyOf(item);
      const hash = hashOf(key);
      const slot = this.slotOf(key, hash);
      this.slots[slot] = hash;
      this.slots[slot + 1] = index + 1;
    });
  }

  get(key: string): Item | undefined {
    const index = this.indexOf(key);
    return index < 0 ? undefined : this.items[index];
  }

  /** The item's place in the list, or -1. */
  indexOf(key: string): number {
    return this.slots[this.slotOf(key, hashOf(key)) + 1] - 1;
  }

  /** Where the key is, or else the free slot where it would go. */
  private slotOf(key: string, hash: number): number {
    const { slots } = this;
    for (let slot = (hash * 2) & (slots.length - 1); ; slot = (slot + 2) & (slots.length - 1)) {
      if (slots[slot + 1] === 0 || (slots[slot] === hash && this.keyOf(this.items[slots[slot + 1] - 1]) === key))
        return slot;
    }
  }
}

function hashOf(text: string): number {
  let hash = SEED;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}
