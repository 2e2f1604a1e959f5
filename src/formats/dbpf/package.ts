import { type Edit, hasNewName, type Item, Layout, type RawEntry, type Spot } from '../../archive/index.js';
import { bytes, type Content, Cursor, copyOf, record, type Source, u32, u64, viewOf } from '../../io/index.js';
import { requireDistinctKeys } from '../common/derived-names.js';
import { changesNothing } from '../common/stored-items.js';
import { keyText, type ResourceKey, requireKey } from './keys.js';

/** DBPF, little-endian: the Header, then data, an index and a table of unused Holes, in any order. */
export const Header = record({
  signature: bytes(4),
  major: u32,
  minor: u32,
  unused: bytes(20),
  indexMajor: u32,
  count: u32,
  indexOffset: u32,
  indexSize: u32,
  holeCount: u32,
  holesOffset: u32,
  holesSize: u32,
  indexMinor: u32,
  /** Version 2 has the index's offset here, and may repeat it above. */
  wideIndexOffset: u64,
  reserved: bytes(24),
});
const Hole = record({ offset: u32, size: u32 });

export interface DbpfEntry extends RawEntry {
  key: ResourceKey;
}

/** The key of each item. */
export function keysOf(items: readonly Item<DbpfEntry>[], isWide: boolean): ResourceKey[] {
  const keys = items.map((item) => (hasNewName(item) ? requireKey(item.name, isWide) : (item.entry as DbpfEntry).key));
  requireDistinctKeys(items, keys.map(keyText), 'type, group and instance');
  return keys;
}

/** Lays out the data and a new index, which is to be filled in afterwards. Holes are closed. */
export async function placePackage<E extends DbpfEntry>(
  source: Source,
  edit: Pick<Edit<E>, 'items' | 'removed'>,
  { index, count }: { index: Uint8Array; count: number },
  store: (content: Source, item: Item<E>, place: number) => Content | Promise<Content>,
): Promise<{ archive: Source; spots: Spot[] }> {
  const header = copyOf(source.read(0, Header.size));
  const old = Header.read(viewOf(header), 0);
  const isWide = old.major > 1 && old.wideIndexOffset > 0;
  const indexOffset = Math.max(isWide ? old.wideIndexOffset : old.indexOffset, Header.size);
  const layout = new Layout(source);
  layout.replace(0, Header.size, header);
  const spots = await layout.placeEntries(edit, { start: Header.size, end: indexOffset }, store);
  const indexSpot = layout.replace(indexOffset, old.indexSize, index);
  if (old.holeCount > 0 && !changesNothing(edit)) {
    const holes = source.has(old.holesOffset, old.holeCount * Hole.size)
      ? new Cursor(source, old.holesOffset).table(Hole, old.holeCount, 'the table of holes', (hole) => hole)
      : [];
    for (const { offset, size } of [...holes, { offset: old.holesOffset, size: old.holesSize }])
      if (offset >= Header.size && source.has(offset, size)) layout.drop(offset, size);
    Header.write(viewOf(header), 0, { holeCount: 0, holesOffset: 0, holesSize: 0 });
  }
  const archive = layout.settle();
  Header.write(viewOf(header), 0, {
    count,
    indexSize: index.length,
    indexOffset: old.major === 1 || old.indexOffset > 0 ? indexSpot.offset : undefined,
    wideIndexOffset: old.major > 1 ? indexSpot.offset : undefined,
  });
  return { archive, spots };
}
