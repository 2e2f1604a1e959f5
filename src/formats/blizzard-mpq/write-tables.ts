import type { Edit } from '../../archive/index.js';
import { encryptWords } from '../../codecs/compression/mpq/cipher.js';
import { concatBytes, GrafsError, NO_BYTES, type Source, toSource } from '../../io/index.js';
import { Block, type BlockRow, HEADER_SIZES, Header, Slot, type SlotRow, TABLE_KEYS, type Tables } from './header.js';
import type { MpqEntry } from './read.js';
import type { Space } from './space.js';

export const DIGEST_BYTES = 16;
/** Blizzard's signature of the whole archive, which follows it. No edit can keep it valid. */
const STRONG_SIGNATURE = { tag: 'NGIS', size: 260 };

/** Puts the tables at the end, and returns the header. HET and BET tables repeat these two, and are left out. */
export async function placeTables(
  { source, base, header }: Tables,
  space: Space,
  slots: SlotRow[],
  blocks: BlockRow[],
  edit: Edit<MpqEntry>,
): Promise<Uint8Array> {
  const split = (offset: number): [low: number, high: number] => [
    offset >>> 0,
    Math.max(Math.floor(offset / 2 ** 32), 0),
  ];
  const isLarge = space.end + (slots.length + blocks.length) * Slot.size >= 2 ** 32;
  if (isLarge && header.version === 0)
    throw new GrafsError('limit', 'it would pass 4 GiB, which the first version of MPQ cannot');
  const place = async (table: Uint8Array): Promise<{ offset: number; size: number; digest: Uint8Array }> => {
    const offset = space.reserveAtEnd(table.length);
    space.put(offset, table);
    return table.length > 0
      ? { offset, size: table.length, digest: await edit.checksum(toSource(table), 'md5') }
      : { offset, size: 0, digest: NO_BYTES };
  };
  const slotTable = await place(encryptWords(concatBytes(slots.map((slot) => Slot.encode(slot))), TABLE_KEYS.slots));
  const blockTable = await place(
    encryptWords(
      concatBytes(blocks.map((block) => Block.encode({ ...block, offset: block.offset >>> 0 }))),
      TABLE_KEYS.blocks,
    ),
  );
  const highWords = await place(
    Uint8Array.from(isLarge ? blocks.flatMap(({ offset }) => [split(offset)[1], split(offset)[1] >> 8]) : []),
  );
  const [[slotsOffset, slotsOffsetHigh], [blocksOffset, blocksOffsetHigh]] = [
    split(slotTable.offset),
    split(blockTable.offset),
  ];
  const size = HEADER_SIZES[header.version];
  const encoded = Header.encode(
    {
      ...{
        archiveSize: space.end >>> 0,
        wideArchiveSize: space.end,
        slotCount: slots.length,
        blockCount: blocks.length,
      },
      ...{ slotsOffset, slotsOffsetHigh, slotsSize: slotTable.size, slotsDigest: slotTable.digest },
      ...{ blocksOffset, blocksOffsetHigh, blocksSize: blockTable.size, blocksDigest: blockTable.digest },
      ...{
        highWordsOffset: isLarge ? highWords.offset : 0,
        highWordsSize: highWords.size,
        highWordsDigest: highWords.digest,
      },
      ...{ hetOffset: 0, hetSize: 0, hetDigest: NO_BYTES, betOffset: 0, betSize: 0, betDigest: NO_BYTES },
    },
    source.read(base, size),
  );
  const digested = encoded.subarray(0, Header.size - DIGEST_BYTES);
  encoded.set(await edit.checksum(toSource(digested), 'md5'), digested.length);
  return encoded.subarray(0, size);
}

/** What follows the archive in its file. */
export function trailerOf(
  { source, base, header, slots, blocks, slotsOffset, blocksOffset }: Tables,
  entries: MpqEntry[],
): Source {
  const ends = [
    slotsOffset + (header.slotsSize || slots.length * Slot.size),
    blocksOffset + (header.blocksSize || blocks.length * Block.size),
  ];
  const stated = base + Math.max(header.wideArchiveSize || header.archiveSize, ...ends);
  const end = Math.min(
    entries.reduce((most, { offset, storedSize }) => Math.max(most, offset + storedSize), stated),
    source.size,
  );
  return source.slice(
    source.startsWith(STRONG_SIGNATURE.tag, end) ? Math.min(end + STRONG_SIGNATURE.size, source.size) : end,
  );
}
