import {
  bytes,
  Cursor,
  GrafsError,
  type RowOf,
  record,
  type Source,
  u8,
  u16,
  u32,
  u64,
  viewOf,
} from '../../io/index.js';
import { COUNTER_MODE, IV_BYTES, methodNames } from '../common/unreal-methods.js';

/**
 * A `.utoc`, little-endian: the Header, the chunks' ids, their places, a perfect hash of the ids, the blocks, their
 * IVs, the names of the compression methods, signatures, the directory, and the chunks' hashes. A chunk's place counts
 * in the stream of all blocks decoded, each taking the full block size. A block's offset counts across the `.ucas` files.
 */
const Header = record({
  signature: bytes(16),
  version: u8,
  reserved: bytes(3),
  headerSize: u32,
  chunkCount: u32,
  blockCount: u32,
  blockRowSize: u32,
  methodCount: u32,
  methodNameBytes: u32,
  blockSize: u32,
  directorySize: u32,
  partitionCount: u32,
  containerId: bytes(8),
  keyId: bytes(16),
  flags: u8,
  encryptionMethod: u8,
  reservedToo: u16,
  seedCount: u32,
  partitionSize: u64,
  unhashedCount: u32,
});
export const Flag = { encrypted: 2, signed: 4, indexed: 8 } as const;
const Version = { partitions: 3, perfectHash: 4, overflow: 5, shortHashes: 8, encryptionMethod: 10 } as const;
const ID_BYTES = 12;
const PLACE_BYTES = 10;
const BLOCK_BYTES = 12;
const HASH_BYTES = 20;

export interface Block {
  offset: number;
  storedSize: number;
  size: number;
  method: number;
}

export class Toc {
  readonly header: RowOf<typeof Header>;
  readonly methodNames: string[];
  readonly partitionSize: number;
  /** As stored. */
  readonly directory: Uint8Array;
  private readonly ids: Uint8Array;
  private readonly places: DataView;
  private readonly blocks: DataView;
  private readonly ivs?: Uint8Array;
  private readonly hashes: Source;

  constructor(source: Source) {
    const cursor = new Cursor(source);
    const header = cursor.record(Header, 'the header');
    const { version, chunkCount, blockCount, flags } = header;
    if (version < 1 || version > Version.encryptionMethod)
      throw new GrafsError('unsupported', `IoStore version ${version} is not supported`);
    if (
      header.blockRowSize !== BLOCK_BYTES ||
      header.methodCount > 0xff ||
      (blockCount > 0 && header.blockSize === 0)
    ) {
      throw new GrafsError('damaged', 'its header is malformed, or the game changed it');
    }
    cursor.position = header.headerSize;
    cursor.expect(chunkCount, ID_BYTES + PLACE_BYTES, 'the table of chunks');
    this.header = header;
    this.ids = cursor.bytes(chunkCount * ID_BYTES);
    this.places = viewOf(cursor.bytes(chunkCount * PLACE_BYTES));
    if (version >= Version.perfectHash) cursor.skip(4 * header.seedCount);
    if (version >= Version.overflow) cursor.skip(4 * header.unhashedCount);
    this.blocks = viewOf(cursor.bytes(blockCount * BLOCK_BYTES, 'the table of blocks'));
    if (version >= Version.encryptionMethod && header.encryptionMethod === COUNTER_MODE) {
      this.ivs = cursor.bytes((blockCount + (flags & Flag.indexed ? 1 : 0)) * IV_BYTES, 'the IVs');
    }
    this.methodNames = methodNames(
      cursor.bytes(header.methodCount * header.methodNameBytes, 'the methods'),
      header.methodNameBytes,
    );
    if (flags & Flag.signed) cursor.skip(2 * cursor.u32('the signatures') + blockCount * HASH_BYTES);
    this.directory = cursor.bytes(flags & Flag.indexed ? header.directorySize : 0, 'the directory');
    this.hashes = source.slice(cursor.position);
    this.partitionSize = version >= Version.partitions && header.partitionSize > 0 ? header.partitionSize : 2 ** 64;
  }

  id(chunk: number): Uint8Array {
    return this.ids.subarray(chunk * ID_BYTES, (chunk + 1) * ID_BYTES);
  }

  /** Two big-endian numbers of five bytes. */
  place(chunk: number): { start: number; size: number } {
    const number = (at: number): number => this.places.getUint8(at) * 2 ** 32 + this.places.getUint32(at + 1);
    return { start: number(chunk * PLACE_BYTES), size: number(chunk * PLACE_BYTES + 5) };
  }

  block(index: number): Block {
    const at = index * BLOCK_BYTES;
    const [low, middle, high] = [0, 4, 8].map((field) => this.blocks.getUint32(at + field, true));
    return {
      offset: low + (middle & 0xff) * 2 ** 32,
      storedSize: middle >>> 8,
      size: high & 0xffffff,
      method: high >>> 24,
    };
  }

  /** Of a block, or past the last of those, of the directory. */
  iv(index: number): Uint8Array | undefined {
    return this.ivs?.subarray(index * IV_BYTES, (index + 1) * IV_BYTES);
  }

  /** The hash of a chunk's content, unless it was left out. */
  hash(chunk: number): Uint8Array | undefined {
    const offset = chunk * (this.header.version >= Version.shortHashes ? 24 : 33);
    const hash = this.hashes.has(offset, HASH_BYTES) ? this.hashes.read(offset, HASH_BYTES) : undefined;
    return hash?.some(Boolean) ? hash : undefined;
  }
}
