import { decryptWords, HASH, hashText } from '../../codecs/compression/mpq/cipher.js';
import { type MpqFile, mpqCodec } from '../../codecs/compression/mpq/spec.js';
import { codecs } from '../../codecs/index.js';
import {
  bytes,
  Cursor,
  copyOf,
  GrafsError,
  LIMITS,
  type RowOf,
  record,
  type Source,
  u16,
  u32,
  u64,
  viewOf,
} from '../../io/index.js';

/**
 * MPQ, little-endian: a Header at a multiple of 512 bytes, from which all offsets count, then files, a table of Slots
 * that finds a name's block by its hashes, and a table of Blocks. Both tables are encrypted. Each version has a longer
 * header than the last; the fields that a version lacks read as 0.
 */
export const Header = record({
  signature: bytes(4),
  headerSize: u32,
  archiveSize: u32,
  version: u16,
  sectorShift: u16,
  slotsOffset: u32,
  blocksOffset: u32,
  slotCount: u32,
  blockCount: u32,
  highWordsOffset: u64,
  slotsOffsetHigh: u16,
  blocksOffsetHigh: u16,
  wideArchiveSize: u64,
  betOffset: u64,
  hetOffset: u64,
  slotsSize: u64,
  blocksSize: u64,
  highWordsSize: u64,
  hetSize: u64,
  betSize: u64,
  /** Each file is followed by the MD5 of every so many of its stored bytes. */
  digestedBytes: u32,
  blocksDigest: bytes(16),
  slotsDigest: bytes(16),
  highWordsDigest: bytes(16),
  betDigest: bytes(16),
  hetDigest: bytes(16),
  headerDigest: bytes(16),
});
export const HEADER_SIZES: readonly number[] = [32, 44, 68, Header.size];
export const Slot = record({ hashA: u32, hashB: u32, locale: u16, platform: u16, block: u32 });
export const Block = record({ offset: u32, storedSize: u32, size: u32, flags: u32 });
export type SlotRow = RowOf<typeof Slot>;
export type BlockRow = RowOf<typeof Block>;
export const FREE = 0xffffffff;
/** A search goes on past a slot that was once used. */
export const VACATED = 0xfffffffe;
export const TABLE_KEYS = { slots: hashText('(hash table)', HASH.key), blocks: hashText('(block table)', HASH.key) };
export const SIGNATURE = 'MPQ\x1a';
const USER_DATA = 'MPQ\x1b';
const HEADER_ALIGNMENT = 512;
const SEARCHED_BYTES = 4 * 2 ** 20;
const COMPRESSED_UNIT = 0x01000200;

export interface Tables {
  source: Source;
  base: number;
  header: RowOf<typeof Header>;
  sectorSize: number;
  slots: SlotRow[];
  /** With their whole offsets. */
  blocks: BlockRow[];
  /** Where the tables lie, from `base`. */
  slotsOffset: number;
  blocksOffset: number;
}

/** A map's own header, a replay's, or an installer may come first. */
export function findHeader(source: Source): number | undefined {
  if (source.startsWith(USER_DATA) && source.size >= 12) {
    const offset = viewOf(source.read(8, 4)).getUint32(0, true);
    if (source.startsWith(SIGNATURE, offset)) return offset;
  }
  for (let offset = 0; offset < Math.min(source.size, SEARCHED_BYTES); offset += HEADER_ALIGNMENT)
    if (source.startsWith(SIGNATURE, offset)) return offset;
  return undefined;
}

export async function readTables(source: Source): Promise<Tables> {
  const base = findHeader(source) ?? 0;
  const stated = new Cursor(source, base).record(
    record({ start: bytes(4), headerSize: u32, size: u32, version: u16 }),
    'the header',
  );
  // Warcraft III ignores the version and the sizes, so map protectors fill them with junk.
  const isSound = !source.startsWith('HM3W') && stated.headerSize >= HEADER_SIZES[stated.version];
  const version = isSound ? stated.version : 0;
  const header = {
    ...Header.read(viewOf(Header.encode({}, source.read(base, HEADER_SIZES[version], 'the header'))), 0),
    version,
  };
  if (header.slotCount === 0 && header.hetOffset > 0)
    throw new GrafsError('unsupported', 'an MPQ with only HET and BET tables is not supported');
  const offsetOf = (low: number, high: number): number =>
    version === 0 ? ((base + low) % 2 ** 32) - base : low + high * 2 ** 32;
  const slotsOffset = offsetOf(header.slotsOffset, header.slotsOffsetHigh);
  const blocksOffset = offsetOf(header.blocksOffset, header.blocksOffsetHigh);

  const readTable = async (
    offset: number,
    count: number,
    storedSize: number,
    key: number,
    what: string,
  ): Promise<Cursor> => {
    const size = count * Slot.size;
    if (count > LIMITS.entries)
      throw new GrafsError('limit', `${what} has ${count} entries; the limit is ${LIMITS.entries}`);
    const isPacked = storedSize > 0 && storedSize < size;
    const table = decryptWords(copyOf(source.read(base + offset, isPacked ? storedSize : size, what)), key);
    const unit: MpqFile = { flags: COMPRESSED_UNIT, key: 0, sectorSize: size };
    return new Cursor(isPacked ? (await codecs.load('mpq_file')).decode(table, size, mpqCodec(unit)) : table);
  };
  const slotTable = await readTable(
    slotsOffset,
    header.slotCount,
    header.slotsSize,
    TABLE_KEYS.slots,
    'the hash table',
  );
  const slots = slotTable.table(Slot, header.slotCount, 'the hash table', (slot) => slot);
  // Protectors also overstate the number of blocks.
  const room = Math.floor((source.size - base - blocksOffset) / Block.size);
  const needed = slots.reduce((most, { block }) => (block < header.blockCount ? Math.max(most, block + 1) : most), 0);
  const blockCount = version === 0 && header.blockCount > room ? needed : header.blockCount;
  const blockTable = await readTable(blocksOffset, blockCount, header.blocksSize, TABLE_KEYS.blocks, 'the block table');
  const highWords = header.highWordsOffset > 0 ? new Cursor(source, base + header.highWordsOffset) : undefined;
  const blocks = blockTable.table(Block, blockCount, 'the block table', (block) => ({
    ...block,
    offset: offsetOf(block.offset, highWords?.u16('the block table') ?? 0),
  }));
  if (header.sectorShift % 256 > 22) throw new GrafsError('damaged', 'its header has an impossible sector size');
  return {
    source,
    base,
    header,
    sectorSize: 512 * 2 ** (header.sectorShift % 256),
    slots,
    blocks,
    slotsOffset,
    blocksOffset,
  };
}
