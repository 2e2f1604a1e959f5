import { ContentReader, type RawEntry, type ReadContext } from '../../archive/index.js';
import { keysGiving } from '../../codecs/compression/mpq/cipher.js';
import { FLAG, isCompressed, mpqCodec, sectorTableSize } from '../../codecs/compression/mpq/spec.js';
import { GrafsError, LIMITS, latin1Bytes, latin1Text } from '../../io/index.js';
import { withBackslashes } from '../common/stored-items.js';
import type { BlockRow, SlotRow, Tables } from './header.js';
import {
  hashesOf,
  keyFor,
  LISTFILE,
  nameKeyFrom,
  nameKeyOf,
  parseListfile,
  slotKey,
  USUAL_NAMES,
  unknownName,
} from './names.js';

export interface MpqEntry extends RawEntry {
  slot: SlotRow;
  block: BlockRow;
  /** Undefined where no list has it. */
  storedName?: string;
  /** The part of its key that comes from its name, where that is known or could be worked out. */
  nameKey?: number;
}

const RIFF = 0x46464952;

/** A file's content as Latin-1 text, or undefined where it cannot be read. */
export async function readText(entry: RawEntry | undefined): Promise<string | undefined> {
  if (!entry || entry.size > LIMITS.bufferBytes / 4) return undefined;
  try {
    let text = '';
    for await (const chunk of new ContentReader().chunks(entry)) text += latin1Text(chunk);
    return text;
  } catch (error) {
    if (error instanceof GrafsError && error.code !== 'system') return undefined;
    throw error;
  }
}

/** In the order of their blocks. */
export async function readEntries(tables: Tables, { names, encoding }: ReadContext): Promise<MpqEntry[]> {
  const { blocks } = tables;
  const used = tables.slots
    .filter(({ block }) => block < blocks.length && blocks[block].flags & FLAG.exists)
    .sort((a, b) => a.block - b.block || a.hashA - b.hashA || a.locale - b.locale);
  const listKey = slotKey(hashesOf(LISTFILE));
  const listSlot = used.find((slot) => slotKey(slot) === listKey);
  const listed = parseListfile((await readText(listSlot && entryOf(tables, listSlot, LISTFILE))) ?? '');
  const given = names.map((name) => latin1Text(encoding.encode(withBackslashes(name))));
  const known = new Map([...USUAL_NAMES, ...given, ...listed].map((name) => [slotKey(hashesOf(name)), name]));
  return used.map((slot) => {
    const entry = entryOf(tables, slot, known.get(slotKey(slot)));
    if (entry.storedName !== undefined) entry.name = encoding.decode(latin1Bytes(entry.storedName));
    return entry;
  });
}

function entryOf(tables: Tables, slot: SlotRow, storedName: string | undefined): MpqEntry {
  const { source, base, sectorSize } = tables;
  const block = tables.blocks[slot.block];
  const { flags, size } = block;
  const storedSize = isCompressed(flags) || flags & FLAG.patch ? block.storedSize : size;
  const entry: MpqEntry = {
    name: unknownName(slot.block),
    source,
    offset: base + block.offset,
    storedSize,
    size,
    slot,
    block,
    storedName,
  };
  if (storedName !== undefined) entry.nameKey = nameKeyOf(storedName);
  if (flags & FLAG.patch)
    return { ...entry, damage: 'it is a patch to a file of another archive', obstacle: 'unsupported' };
  if (size === 0 || !(isCompressed(flags) || flags & FLAG.encrypted)) return entry;
  if (flags & FLAG.encrypted) entry.nameKey ??= recoverNameKey(entry, sectorSize);
  if (flags & FLAG.encrypted && entry.nameKey === undefined) {
    return { ...entry, damage: 'it is encrypted with its name, which --names can give', obstacle: 'locked' };
  }
  return {
    ...entry,
    codec: mpqCodec({ flags, sectorSize, key: flags & FLAG.encrypted ? keyFor(entry.nameKey as number, block) : 0 }),
  };
}

/** The cipher gives up its key to two known words: those of a table of sectors, or of a WAV file. */
function recoverNameKey({ source, offset, storedSize, block }: MpqEntry, sectorSize: number): number | undefined {
  if (storedSize < 8 || !source.has(offset, 8)) return undefined;
  const head = source.read(offset, 8);
  const { flags, size } = block;
  if (!isCompressed(flags) || flags & FLAG.singleUnit) {
    const [key] = keysGiving(head, RIFF, (second) => second === size - 8);
    return key === undefined ? undefined : nameKeyFrom(key, block);
  }
  const tableSize = sectorTableSize({ flags, sectorSize }, size);
  const [key] = keysGiving(
    head,
    tableSize,
    (second) => second > tableSize && second <= Math.min(tableSize + sectorSize, storedSize),
  );
  return key === undefined ? undefined : nameKeyFrom((key + 1) >>> 0, block);
}
