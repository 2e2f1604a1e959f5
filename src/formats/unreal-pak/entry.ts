import type { Checksum, Extent, RawEntry } from '../../archive/index.js';
import type { CipherSpec } from '../../codecs/index.js';
import type { Source } from '../../io/index.js';
import { LOCKED } from '../common/aes-key.js';
import { aesCipher, beforePadding } from '../common/unreal-methods.js';
import { methodOf, type PakFile } from './file.js';
import { Flag, HASH_BYTES, hashOffset, type PakRecord, paddedSize, recordSize } from './records.js';

/** Its own extent is the stored data, which the SHA-1 covers. The recipe is made only when it is needed. */
export class PakEntry implements RawEntry {
  readonly name: string;
  readonly source: Source;
  readonly offset: number;
  readonly storedSize: number;
  readonly size: number;
  readonly record: PakRecord;
  /** Up to version 9, the offset of its name in the index. Later, the number by which the indexes refer to it. */
  readonly location: number;
  parts?: Extent[];
  checksum?: Checksum;
  damage?: string;
  obstacle?: RawEntry['obstacle'];
  private file?: PakFile;

  constructor(file: PakFile, name: string, record: PakRecord, location: number) {
    const { method, flags } = record;
    this.name = name;
    this.source = file.source;
    this.offset = record.offset + recordSize(file, method, record.blocks.length);
    this.storedSize = record.storedSize;
    this.size = record.size;
    this.record = record;
    this.location = location;
    this.file = file;
    const lack = method !== 0 && methodOf(file, method).lack;
    if (lack) Object.assign(this, { damage: lack, obstacle: 'unsupported' });
    else if (flags & Flag.encrypted && !file.key) Object.assign(this, LOCKED);
  }

  locate(): void {
    const { file, source, record } = this;
    if (!file || this.damage || !source.has(this.offset, this.storedSize)) return;
    this.file = undefined;
    if (record.method !== 0) this.parts = this.blocks(file);
    else if (record.flags & Flag.encrypted) {
      const storedSize = paddedSize(this.storedSize, record.flags);
      this.parts = [{ source, offset: this.offset, storedSize, size: this.size, cipher: cipherOf(file, record) }];
    }
    const value = record.hash ?? source.read(record.offset + hashOffset(file), HASH_BYTES);
    // Some packers leave the hash zero.
    if (value.some(Boolean)) this.checksum = { algorithm: 'sha1', value, ofStored: this.parts !== undefined };
  }

  private blocks(file: PakFile): Extent[] {
    const { source, size, record } = this;
    const { offset, flags } = record;
    const { codec } = methodOf(file, record.method);
    const cipher = cipherOf(file, record);
    if (size === 0) return [];
    // The first versions compress a file in one piece.
    if (record.blocks.length === 0)
      return [{ source, offset: this.offset, storedSize: this.storedSize, size, cipher, codec }];
    const blockSize = record.blocks.length === 1 ? size : record.blockSize;
    if (Math.ceil(size / blockSize) !== record.blocks.length)
      this.damage = `${record.blocks.length} blocks of ${blockSize} bytes do not make its ${size} bytes`;
    return record.blocks.map(({ start, end }, index) => ({
      source,
      offset: offset + start,
      storedSize: paddedSize(end - start, flags),
      size: Math.min(blockSize, size - index * blockSize),
      cipher: record.iv ? cipherOf(file, record, start - record.blocks[0].start) : cipher,
      codec: beforePadding(codec, paddedSize(end - start, flags) - (end - start)),
    }));
  }
}

/** The cipher of a file's data from `position` on, if it is encrypted and the key is known. */
export function cipherOf({ key }: PakFile, { flags, iv }: PakRecord, position = 0): CipherSpec | undefined {
  return key && flags & Flag.encrypted ? aesCipher(key, iv, position) : undefined;
}
