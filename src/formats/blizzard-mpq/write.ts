import { type Edit, hasNewName, type Item, type ReadContext, type Rewrite } from '../../archive/index.js';
import { changeKey, FLAG, isCompressed, mpqCodec } from '../../codecs/compression/mpq/spec.js';
import { concatBytes, copyOf, GrafsError, JoinedSource, latin1Bytes, latin1Text, type Source } from '../../io/index.js';
import { changesNothing, dataOf, keepsNames, withBackslashes } from '../common/stored-items.js';
import { updatedAttributes, updatedListfile } from './bookkeeping.js';
import { type BlockRow, HEADER_SIZES, type SlotRow, type Tables } from './header.js';
import { ATTRIBUTES, hashesOf, keyFor, LISTFILE, nameKeyOf, slotKey, USUAL_NAMES } from './names.js';
import { type MpqEntry, readText } from './read.js';
import { arrangeSlots, type Slotted } from './slots.js';
import { Space } from './space.js';
import { DIGEST_BYTES, placeTables, trailerOf } from './write-tables.js';

interface File extends Slotted {
  item: Item<MpqEntry>;
}

const UNUSED_BLOCK: BlockRow = { offset: 0, storedSize: 0, size: 0, flags: 0 };

export async function writeMpq(
  tables: Tables,
  entries: MpqEntry[],
  edit: Edit<MpqEntry>,
  context: ReadContext,
): Promise<Rewrite<MpqEntry>> {
  const { source, base, header, sectorSize } = tables;
  if (changesNothing(edit)) return { archive: source };
  const files = assignBlocks(await withListfile(edit, context), context);
  const blockCount = files.reduce((count, { block }) => Math.max(count, block + 1), 0);
  await updateAttributes(files, tables.blocks.length, blockCount, edit);

  const digestsSize = (storedSize: number): number =>
    header.digestedBytes > 0 ? Math.ceil(storedSize / header.digestedBytes) * DIGEST_BYTES : 0;
  const digestsOf = async (stored: Source): Promise<Uint8Array> => {
    const digests: Uint8Array[] = [];
    for (let at = 0; header.digestedBytes > 0 && at < stored.size; at += header.digestedBytes)
      digests.push(await edit.checksum(stored.slice(at, Math.min(header.digestedBytes, stored.size - at)), 'md5'));
    return concatBytes(digests);
  };
  const kept = files.flatMap(({ item }) => (isRewritten(item) ? [] : (item.entry as MpqEntry)));
  if (kept.some(({ block, storedSize }) => storedSize > 0 && block.offset < 0))
    throw new GrafsError('unsupported', 'it is protected: some of its files lie before its header');
  const headerSize = HEADER_SIZES[header.version];
  const space = new Space(source.slice(base), [
    { offset: 0, size: headerSize },
    ...kept.map(({ block, storedSize }) => ({ offset: block.offset, size: storedSize + digestsSize(storedSize) })),
  ]);
  const blocks = Array.from({ length: blockCount }, () => UNUSED_BLOCK);
  const usualMethod = entries.some(({ block }) => block.flags & FLAG.imploded) ? FLAG.imploded : FLAG.compressed;
  for (const { item, name, block } of files) {
    const { entry, content } = item;
    if (!isRewritten(item)) {
      blocks[block] = (entry as MpqEntry).block;
      continue;
    }
    const nameKey = name === undefined ? entry?.nameKey : nameKeyOf(name);
    let flags = entry?.block.flags ?? (FLAG.exists | usualMethod) >>> 0;
    if (content) flags = (flags & ~(FLAG.sectorSums | FLAG.patch | FLAG.deletion)) >>> 0;
    if (flags & FLAG.encrypted && (nameKey === undefined || (!content && entry?.nameKey === undefined))) {
      throw new GrafsError('refused', `"${entry?.name}" is encrypted with its name, which is not known`, {
        hint: 'Give it with --names.',
      });
    }
    const size = content?.size ?? (entry as MpqEntry).size;
    // Diablo and StarCraft have no zlib. PKWARE's method is the one that every game reads.
    const codec = mpqCodec({
      flags: flags & ~FLAG.encrypted,
      sectorSize,
      key: 0,
      implodes: header.version === 0 && !hasZlib(source, context),
    });
    let stored = content && size > 0 && isCompressed(flags) ? await edit.store(content, { codec }) : dataOf(item);
    const offset = space.reserve(stored.size + digestsSize(stored.size));
    blocks[block] = { offset, storedSize: stored.size, size, flags };
    if (flags & FLAG.encrypted && size > 0) {
      const oldKey = content ? undefined : keyFor(entry?.nameKey as number, (entry as MpqEntry).block);
      const file = { flags, sectorSize, key: keyFor(nameKey as number, blocks[block]) };
      stored = context.scratch.keep(changeKey(copyOf(stored.read()), size, file, oldKey));
    }
    space.put(offset, new JoinedSource(item.name, [stored, await digestsOf(stored)]));
  }

  const staying = new Set(files.map(({ old }) => old));
  const leaving = new Set(
    tables.slots.filter((slot) => slot.block < Math.max(tables.blocks.length, blockCount) && !staying.has(slot)),
  );
  const newHeader = await placeTables(tables, space, arrangeSlots(tables.slots, leaving, files), blocks, edit);
  const body = space.join(source.name);
  const archive = new JoinedSource(source.name, [
    source.slice(0, base),
    newHeader,
    body.slice(headerSize),
    trailerOf(tables, entries),
  ]);
  const hashA = ({ name, old }: File): number => old?.hashA ?? hashesOf(name as string).hashA;
  return {
    archive,
    order: files
      .sort((a, b) => a.block - b.block || hashA(a) - hashA(b) || a.locale - b.locale)
      .map(({ item }) => item),
  };
}

/** A renamed file that is encrypted needs a new key. */
const isRewritten = ({ operation, entry, content }: Item<MpqEntry>): boolean =>
  content !== undefined || (operation === 'rename' && (entry.block.flags & FLAG.encrypted) !== 0);

const hasZlib = (source: Source, { fileName }: ReadContext): boolean =>
  source.startsWith('HM3W') || /\.w3[mxn]$/i.test(fileName);
const storedNameOf = (item: Item<MpqEntry>, { encoding }: ReadContext): string | undefined =>
  hasNewName(item) ? latin1Text(encoding.encode(withBackslashes(item.name))) : item.entry?.storedName;

/** The items with `(listfile)` brought up to date. One is added if a new name would otherwise be lost. */
async function withListfile(edit: Edit<MpqEntry>, context: ReadContext): Promise<Item<MpqEntry>[]> {
  const { items } = edit;
  if (keepsNames(edit)) return items;
  const renamed = items.flatMap((item) => (hasNewName(item) && item.entry ? item.entry : []));
  const gone = [...edit.removed, ...renamed].flatMap(({ storedName }) => storedName ?? []);
  const added = items
    .filter(hasNewName)
    .map((item) => storedNameOf(item, context) as string)
    .filter((name) => name !== LISTFILE);
  const list = items.find((item) => storedNameOf(item, context)?.toLowerCase() === LISTFILE);
  if (list) {
    const old = list.content ? latin1Text(list.content.read()) : ((await readText(list.entry)) ?? '');
    return items.map((item) => (item === list ? { ...item, content: updatedListfile(old, gone, added) } : item));
  }
  const known = new Set([...USUAL_NAMES, ...context.names].map((name) => slotKey(hashesOf(withBackslashes(name)))));
  if (added.every((name) => known.has(slotKey(hashesOf(name))))) return items;
  const names = items.flatMap((item) => storedNameOf(item, context) ?? []);
  return [...items, { operation: 'add', name: LISTFILE, content: updatedListfile('', [], names) }];
}

/** Files keep their blocks, which number those without a name. One that shared its block and changes gets its own. */
function assignBlocks(items: Item<MpqEntry>[], context: ReadContext): File[] {
  const taken = new Set(items.flatMap((item) => (item.entry && !isRewritten(item) ? item.entry.slot.block : [])));
  const keeping = new Set(
    items.filter(
      (item) =>
        item.entry && (!isRewritten(item) || (!taken.has(item.entry.slot.block) && taken.add(item.entry.slot.block))),
    ),
  );
  let free = 0;
  return items.map((item) => {
    const slot = item.entry?.slot;
    if (!keeping.has(item)) while (taken.has(free)) free++;
    const block = keeping.has(item) ? (slot as SlotRow).block : free++;
    return {
      item,
      name: storedNameOf(item, context),
      old: hasNewName(item) ? undefined : slot,
      locale: slot?.locale ?? 0,
      block,
    };
  });
}

/** Warcraft III refuses a map whose files do not have the checksums that `(attributes)` lists. */
async function updateAttributes(files: File[], before: number, after: number, edit: Edit<MpqEntry>): Promise<void> {
  const file = files.find(({ name }) => name?.toLowerCase() === ATTRIBUTES);
  const old = await readText(file?.item.entry);
  if (!file || old === undefined) return;
  const contents = new Map<number, Source | undefined>(edit.removed.map(({ slot }) => [slot.block, undefined]));
  for (const { item, block } of files) {
    if (item.content && item !== file.item) contents.set(block, item.content);
    else if (!item.content) contents.delete(block);
  }
  file.item = { ...file.item, content: await updatedAttributes(latin1Bytes(old), { before, after }, contents, edit) };
}
