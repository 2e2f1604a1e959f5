import type { Directory, Edit, Item, Rewrite } from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import { Cursor, concatBytes, type RowOf, record, type Source, toSource, u32, viewOf } from '../../io/index.js';
import { changesNothing, dataOf, storedEntry } from '../common/stored-items.js';
import { DIRECTORY_TYPE, keyName, keyText, type ResourceKey } from './keys.js';
import { type DbpfEntry, type Header, keysOf, placePackage } from './package.js';

/** The index does not say what is compressed. An entry of its own, the directory, lists those keys with their sizes. */
function structures(isWide: boolean) {
  const narrow = { type: u32, group: u32, instance: u32 };
  const key = isWide ? { ...narrow, instanceHigh: u32 } : narrow;
  return {
    Row: record<ResourceKey & { offset: number; size: number }>({ ...key, offset: u32, size: u32 }),
    DirectoryRow: record<ResourceKey & { size: number }>({ ...key, size: u32 }),
  };
}

const REFPACK: CodecSpec = { name: 'refpack' };
/** The stored size, RefPack's mark, and a big-endian size of 24 bits. */
const STREAM_HEADER_BYTES = 9;
const MAX_PACKED_SIZE = 2 ** 24 - 1;

export function readVersion1(source: Source, header: RowOf<typeof Header>): Directory<DbpfEntry> & { isWide: boolean } {
  const { count, indexOffset, indexSize, indexMinor } = header;
  const isWide = count > 0 && indexSize % count === 0 ? indexSize / count === 24 : indexMinor === 2;
  const { Row, DirectoryRow } = structures(isWide);
  const entries = new Cursor(source, indexOffset).table(Row, count, 'the index', ({ offset, size, ...key }) => ({
    ...storedEntry(keyName(key), source, offset, size),
    key,
  }));
  const directory = entries.find(({ key }) => key.type === DIRECTORY_TYPE);
  const listed = directory
    ? new Cursor(source, directory.offset).table(
        DirectoryRow,
        Math.floor(directory.size / DirectoryRow.size),
        'the directory',
        keyText,
      )
    : [];
  const packedKeys = new Set(listed);
  for (const entry of entries) {
    // Keys repeat, with only one copy compressed, and tools leave wrong sizes in the directory. The stream decides.
    if (
      !packedKeys.has(keyText(entry.key)) ||
      entry.size < STREAM_HEADER_BYTES ||
      !source.has(entry.offset, entry.size)
    )
      continue;
    const head = source.read(entry.offset, STREAM_HEADER_BYTES);
    if (head[4] === 0x10 && head[5] === 0xfb)
      Object.assign(entry, { size: viewOf(head).getUint32(5) & MAX_PACKED_SIZE, codec: REFPACK });
  }

  async function write(edit: Edit<DbpfEntry>): Promise<Rewrite<DbpfEntry>> {
    const stored = new Map<Item<DbpfEntry>, Source>();
    for (const item of edit.items) {
      const { entry, content } = item;
      if (!content || !entry?.codec || content.size > MAX_PACKED_SIZE) continue;
      const packed = await edit.store(
        content,
        { codec: REFPACK },
        dataOf({ ...item, entry, operation: 'keep', content: undefined }),
      );
      if (packed.size < content.size) stored.set(item, packed);
    }
    const keys = keysOf(edit.items, isWide);
    const rows = edit.items.flatMap((item, place) => {
      const isPacked = item.content ? stored.has(item) : item.entry?.codec;
      return isPacked ? DirectoryRow.encode({ ...keys[place], size: (item.content ?? item.entry)?.size }) : [];
    });
    const isDirectory = (_: unknown, place: number): boolean => keys[place].type === DIRECTORY_TYPE;
    const order = edit.items.map((item, place) =>
      isDirectory(item, place) && !changesNothing(edit) ? { ...item, content: toSource(concatBytes(rows)) } : item,
    );
    // Without it the game would take compressed entries for plain ones.
    if (directory && rows.length > 0 && !order.some(isDirectory)) {
      order.push({ operation: 'add', name: directory.name, content: toSource(concatBytes(rows)) });
      keys.push(directory.key);
    }
    const index = new Uint8Array(order.length * Row.size);
    const { archive, spots } = await placePackage(
      source,
      { ...edit, items: order },
      { index, count: order.length },
      (content, item) => stored.get(item) ?? content,
    );
    for (const [place, { offset, length }] of spots.entries())
      Row.write(viewOf(index), place * Row.size, { ...keys[place], offset, size: length });
    return { archive, order };
  }

  return {
    entries,
    isWide,
    write,
    objection({ operation, entry }) {
      if (entry !== directory || !entry || operation === 'replace' || !entries.some(({ codec }) => codec))
        return undefined;
      return {
        reason: `"${entry.name}" tells the game which entries are compressed`,
        hint: 'Leave it: it is kept up to date.',
      };
    },
  };
}
