import { type Edit, type Item, Layout, type RawEntry, type Spot } from '../../archive/index.js';
import { copyOf, type Source } from '../../io/index.js';
import type { TableEntry } from './flat-table.js';

/** All that comes before an archive's data, with the places of the entries still to be filled in. */
export interface LeadingIndex<E extends RawEntry> {
  bytes: Uint8Array;
  /** In the order that the archive will list them. */
  order: Item<E>[];
  /** Where each one's row is in `bytes`. */
  rowOffsets: number[];
}

/** The old index, for an edit that changes only content. */
export function copiedIndex<E extends TableEntry>(source: Source, dataStart: number, edit: Edit<E>): LeadingIndex<E> {
  return {
    bytes: copyOf(source.read(0, dataStart, 'the file table')),
    order: edit.items,
    rowOffsets: edit.items.map(({ entry }) => (entry as E).rowOffset),
  };
}

/** Puts a new index in the place of the old one, and lays out the data after it. The spots follow `order`. */
export async function placeAfterIndex<E extends RawEntry>(
  source: Source,
  { dataStart, alignment = 1 }: { dataStart: number; alignment?: number },
  { bytes, order }: Pick<LeadingIndex<E>, 'bytes' | 'order'>,
  removed: E[],
  store?: Parameters<typeof Layout.prototype.placeEntries<E>>[2],
): Promise<{ archive: Source; spots: Spot[] }> {
  const layout = new Layout(source);
  layout.replace(0, dataStart, bytes);
  const area = { start: dataStart, end: source.size, alignment };
  const spots = await layout.placeEntries({ items: order, removed }, area, store);
  layout.keepEndAligned(alignment);
  return { archive: layout.settle(), spots };
}

/** Collects NUL-ended names, and says where each one lands. */
export class NamePool {
  size = 0;
  private readonly names: [offset: number, name: Uint8Array][] = [];

  add(name: Uint8Array, alignment = 1): number {
    const offset = this.size;
    this.names.push([offset, name]);
    this.size += Math.ceil((name.length + 1) / alignment) * alignment;
    return offset;
  }

  /** `target` must hold zeros there. */
  writeInto(target: Uint8Array, start: number): void {
    for (const [offset, name] of this.names) target.set(name, start + offset);
  }
}
