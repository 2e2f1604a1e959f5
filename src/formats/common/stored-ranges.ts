import type { Edit, Item, RawEntry } from '../../archive/index.js';

type Range = Pick<RawEntry, 'offset' | 'storedSize'>;
type Placing<E extends RawEntry> = Pick<Edit<E>, 'items' | 'removed'>;

/** An edit for `Layout.placeEntries`, where an entry takes up other bytes than its content: a header before it, say. */
export function withRanges<E extends RawEntry>(edit: Placing<E>, rangeOf: (entry: E) => Range): Placing<E> {
  const moved = (entry: E): E => ({ ...entry, ...rangeOf(entry) });
  return {
    items: edit.items.map((item): Item<E> => (item.operation === 'add' ? item : { ...item, entry: moved(item.entry) })),
    removed: edit.removed.map(moved),
  };
}
