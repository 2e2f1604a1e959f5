import { type Checksum, checksumOf, type RawEntry, type ReadContext } from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import {
  Cursor,
  type Encoding,
  GrafsError,
  loadEncoding,
  type RowOf,
  type Source,
  toSource,
  UTF8,
  viewOf,
} from '../../io/index.js';
import type { Trailer } from './end.js';
import {
  CENTRAL_SIGNATURE,
  CentralHeader,
  DEFLATED,
  ENCRYPTED_FLAG,
  findField,
  LOCAL_SIGNATURE,
  LocalHeader,
  OVERFLOW,
  STORED,
  UNICODE_PATH_FIELD,
  UTF8_FLAG,
  ZIP64_FIELD,
} from './structures.js';

export const CODECS: Record<number, CodecSpec | undefined> = {
  1: { name: 'shrink' },
  2: { name: 'reduce1' },
  3: { name: 'reduce2' },
  4: { name: 'reduce3' },
  5: { name: 'reduce4' },
  [DEFLATED]: { name: 'deflate' },
  9: { name: 'deflate64' },
  10: { name: 'explode' },
  12: { name: 'bzip2' },
  14: { name: 'lzmaefs' },
  93: { name: 'zstd' },
};

const IMPLODED = 6;

function codecOf({ method, flags }: CentralRecord['header']): CodecSpec | undefined {
  return method === IMPLODED ? { name: 'zip_implode', parameter: Uint8Array.of(flags) } : CODECS[method];
}

/** In the order that the ZIP64 field has them. */
export const WIDE_KEYS = ['size', 'storedSize', 'offset'] as const;
type WideKey = (typeof WIDE_KEYS)[number];

/** A record of the central directory, with its ZIP64 values folded in. */
export interface CentralRecord {
  header: RowOf<typeof CentralHeader>;
  name: Uint8Array;
  extra: Uint8Array;
  comment: Uint8Array;
  /** The values that were in the ZIP64 field. Some writers put small ones there too. */
  wideKeys: readonly WideKey[];
}

export function readCentralRecord(cursor: Cursor, signature = CENTRAL_SIGNATURE): CentralRecord {
  const what = 'the central directory';
  const offset = cursor.position;
  const header = cursor.record(CentralHeader, what);
  if (header.signature !== signature) throw new GrafsError('damaged', `${what} has a broken record`, { offset });
  const name = cursor.bytes(header.nameLength, what);
  const extra = cursor.bytes(header.extraLength, what);
  const wide = findField(extra, ZIP64_FIELD);
  const wideKeys = wide ? WIDE_KEYS.filter((key) => header[key] === OVERFLOW) : [];
  if (wide) {
    const values = new Cursor(wide.data);
    for (const key of wideKeys) header[key] = values.u64('a ZIP64 field');
  }
  return { header, name, extra, wideKeys, comment: cursor.bytes(header.commentLength, what) };
}

const localHeader = new Uint8Array(LocalHeader.size);
const localView = viewOf(localHeader);

/** The central directory is trusted. The local header is read only for its length, and only when the data is needed. */
export class ZipEntry implements RawEntry {
  readonly name: string;
  path = '';
  readonly source: Source;
  readonly headerOffset: number;
  offset: number;
  readonly storedSize: number;
  readonly size: number;
  readonly codec?: CodecSpec;
  // Few entries have these, and a field that is only declared takes no memory.
  declare damage?: string;
  declare obstacle?: 'unsupported';
  declare private readonly isDisguised?: true;
  /** Where its central record lies. */
  readonly recordOffset: number;
  /** Undefined where it was left blank. It is signed, since a larger number takes an object of its own. */
  private crc?: number;

  constructor(source: Source, name: string, { header }: CentralRecord, recordOffset: number, trailer: Trailer) {
    this.name = name;
    this.source = source;
    this.headerOffset = header.offset + trailer.shift;
    this.offset = this.headerOffset;
    this.storedSize = header.storedSize;
    this.size = header.size;
    this.codec = header.storedSize === 0 ? undefined : codecOf(header);
    this.recordOffset = recordOffset;
    this.crc = header.crc | 0;
    if (trailer.isDisguised) this.isDisguised = true;
    if (header.flags & ENCRYPTED_FLAG) this.damage = 'it is encrypted, which grafs does not support for ZIP';
    else if (header.method !== STORED && !codecOf(header)) this.damage = `ZIP method ${header.method} is not supported`;
    if (this.damage) this.obstacle = 'unsupported';
  }

  get checksum(): Checksum | undefined {
    return this.crc === undefined ? undefined : { algorithm: 'crc32', value: this.crc >>> 0 };
  }

  set checksum(checksum: Checksum | undefined) {
    this.crc = checksum && (checksum.value as number) | 0;
  }

  get isLocated(): boolean {
    return this.offset !== this.headerOffset;
  }

  locate(): void {
    if (this.isLocated) return;
    const isInside = this.source.has(this.headerOffset, LocalHeader.size);
    if (isInside) this.source.readInto(localHeader, this.headerOffset);
    if (isInside && (this.isDisguised || localView.getUint32(0, true) === LOCAL_SIGNATURE)) {
      this.offset += LocalHeader.size + localView.getUint16(26, true) + localView.getUint16(28, true);
    } else this.damage = `there is no local header at its offset ${this.headerOffset}`;
  }
}

export function isFolder({ name, size }: ZipEntry): boolean {
  return size === 0 && (name.endsWith('/') || name.endsWith('\\'));
}

/** Every record, those of folders included. Some writers let the count wrap at 65,536, so the size decides. */
export async function readDirectory(
  source: Source,
  trailer: Trailer,
  encoding: Encoding,
  shareName?: ReadContext['shareName'],
): Promise<{ records: ZipEntry[]; failure?: GrafsError }> {
  const cursor = new Cursor(source, trailer.directoryOffset);
  cursor.expect(trailer.count, CentralHeader.size, 'the central directory');
  // An array that grows leaves twice its size behind as garbage.
  const entries = new Array<ZipEntry>(trailer.count);
  let count = 0;
  const end = trailer.directoryOffset + trailer.directorySize;
  let failure: GrafsError | undefined;
  let resumedAt = 0;
  while (cursor.position < end) {
    const recordOffset = cursor.position;
    let record: CentralRecord;
    try {
      record = readCentralRecord(cursor, trailer.centralSignature);
    } catch (error) {
      if (!(error instanceof GrafsError) || error.code !== 'damaged') throw error;
      // A wrong length in the record before may have led here, so the search starts inside that one.
      failure ??= error;
      cursor.position = Math.max(resumedAt, entries[count - 1]?.recordOffset ?? 0, trailer.directoryOffset) + 1;
      while (cursor.position + 4 <= end && cursor.u32() !== trailer.centralSignature) cursor.skip(-3);
      if (cursor.position + CentralHeader.size - 4 > end) break;
      resumedAt = cursor.skip(-4).position;
      continue;
    }
    const isUtf8 = record.header.flags & UTF8_FLAG;
    let name = (isUtf8 ? UTF8 : encoding).decode(record.name);
    if (!isUtf8 && !isPlainAscii(record.name)) name = await legacyName(record, name, encoding);
    entries[count++] = new ZipEntry(source, shareName?.(name) ?? name, record, recordOffset, trailer);
  }
  entries.length = count;
  if (entries.length % 0x10000 !== trailer.count % 0x10000 && trailer.count !== 0xffff) {
    failure ??= new GrafsError(
      'damaged',
      `the central directory has ${entries.length} records, not the stated ${trailer.count}`,
    );
  }
  if (failure && entries.length === 0) throw failure;
  return { records: entries, failure };
}

/** A question mark may stand for a character that the writer's code page lacked. */
function isPlainAscii(name: Uint8Array): boolean {
  for (let at = 0; at < name.length; at++) if (name[at] < 0x20 || name[at] > 0x7e || name[at] === 0x3f) return false;
  return true;
}

/** A name without the UTF-8 flag may have a Unicode twin. Otherwise the format says code page 437, which Unix tools ignore. */
async function legacyName({ name, extra }: CentralRecord, decoded: string, encoding: Encoding): Promise<string> {
  const twin = findField(extra, UNICODE_PATH_FIELD)?.data;
  if (twin && twin.length > 5 && viewOf(twin).getUint32(1, true) === (await checksumOf(toSource(name), 'crc32'))) {
    return UTF8.decode(twin.subarray(5));
  }
  const isEscaped = encoding === UTF8 && decoded.length > name.length;
  return isEscaped ? (await loadEncoding('cp437')).decode(name) : decoded;
}
