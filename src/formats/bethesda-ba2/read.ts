import {
  type Directory,
  type Extent,
  type RawEntry,
  type ReadContext,
  totalSize,
  type Writer,
} from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import {
  bytes,
  Cursor,
  type Encoding,
  GrafsError,
  latin1Text,
  type RecordLayout,
  type RowOf,
  record,
  type Source,
  toSource,
  u8,
  u16,
  u32,
  u64,
  untilNul,
} from '../../io/index.js';
import { hexName } from '../common/bethesda-names.js';
import { ddsHeaderOf, LINEAR, Texture } from './texture.js';

/**
 * Little-endian: the Header, Starfield's additions to it, then per file a FileRow, a Texture in texture archives,
 * and its chunks' rows. The data follows, and last come the names, each after its 16-bit length.
 */
export const Header = record({ signature: bytes(4), version: u32, kind: bytes(4), count: u32, namesOffset: u64 });
export const FileRow = record({
  stemHash: u32,
  extension: bytes(4),
  folderHash: u32,
  unknown: u8,
  chunkCount: u8,
  rowSize: u16,
});
/** `packedSize` is 0 where the chunk is not compressed. */
export type Chunk = { offset: number; packedSize: number; size: number; mark: number; first?: number; last?: number };
const place = { offset: u64, packedSize: u32, size: u32 };
const GeneralChunk = record({ ...place, mark: u32 });
const TextureChunk = record({ ...place, first: u16, last: u16, mark: u32 });
export const CHUNK_MARK = 0xbaadf00d;

const EXTRA_HEADER_BYTES: Record<number, number> = { 1: 0, 2: 8, 3: 8, 7: 0, 8: 0 };
const CODECS: Record<number, CodecSpec> = { 0: { name: 'zlib' }, 3: { name: 'lz4' } };

export interface Ba2Record {
  row: RowOf<typeof FileRow>;
  texture?: Texture;
  chunks: Chunk[];
  isMalformed?: boolean;
}

export interface Ba2Entry extends RawEntry {
  recordOffset: number;
  nameOffset: number;
}

export interface Ba2File {
  source: Source;
  encoding: Encoding;
  header: RowOf<typeof Header>;
  isTextures: boolean;
  chunkLayout: RecordLayout<Chunk>;
  codec: CodecSpec;
  entries: Ba2Entry[];
  tableStart: number;
  tableEnd: number;
  namesEnd: number;
}

export function readBa2(
  source: Source,
  { encoding }: ReadContext,
  write: Writer<Ba2File, Ba2Entry>,
): Directory<Ba2Entry> {
  const cursor = new Cursor(source);
  const header = cursor.record(Header, 'the header');
  const { version, count, namesOffset } = header;
  const kind = latin1Text(header.kind);
  if (!(version in EXTRA_HEADER_BYTES)) throw new GrafsError('unsupported', `BA2 version ${version} is not supported`);
  if (kind !== 'GNRL' && kind !== 'DX10') {
    const what = kind === 'GNMF' ? 'PlayStation textures (GNMF)' : `the kind "${kind}"`;
    throw new GrafsError('unsupported', `a BA2 of ${what} is not supported`);
  }
  cursor.skip(EXTRA_HEADER_BYTES[version]);
  const method = version === 3 ? cursor.u32('the header') : 0;
  if (!CODECS[method]) throw new GrafsError('unsupported', `BA2 compression method ${method} is not supported`);
  const isTextures = kind === 'DX10';
  const file: Ba2File = {
    source,
    encoding,
    header,
    isTextures,
    chunkLayout: isTextures ? TextureChunk : GeneralChunk,
    codec: CODECS[method],
    entries: [],
    tableStart: cursor.position,
    tableEnd: 0,
    namesEnd: 0,
  };

  cursor.expect(count, FileRow.size, 'the file table');
  const names = new Cursor(source, namesOffset);
  let malformed = 0;
  const ddsHeaders = new Map<string, Extent>();
  for (let index = 0; index < count; index++) {
    const [recordOffset, nameOffset] = [cursor.position, names.position];
    const { row, texture, chunks, isMalformed } = readRecord(cursor, file);
    // After a wrong count of chunks every record is read from the wrong place.
    if (isMalformed && ++malformed > 1)
      throw new GrafsError('damaged', 'records of the file table are malformed', { offset: recordOffset });
    const name = namesOffset ? encoding.decode(names.bytes(names.u16('a name'), 'a name')) : hashedName(row);
    const parts = chunks.map((chunk) => extentOf(chunk, file));
    const { offset = 0, storedSize = 0, codec } = parts[0] ?? {};
    if (texture) parts.unshift(ddsHeaderExtent(texture, ddsHeaders));
    const size = totalSize(parts);
    const entry: Ba2Entry = { name, source, offset, storedSize, size, codec, recordOffset, nameOffset };
    if (texture || parts.length > 1) entry.parts = parts;
    // Some packers leave the field zero.
    if (texture && texture.tiling !== LINEAR && texture.tiling !== 0) {
      entry.damage = `it is tiled for the Xbox (mode ${texture.tiling}), which is not supported`;
      entry.obstacle = 'unsupported';
    }
    if (isMalformed) entry.damage = 'its record in the file table is malformed';
    file.entries.push(entry);
  }
  file.tableEnd = cursor.position;
  file.namesEnd = names.position;
  return {
    entries: file.entries,
    variant: `${isTextures ? 'textures' : 'general'}-${version}`,
    write: (edit) => write(file, edit),
  };
}

export function readRecord(cursor: Cursor, { isTextures, chunkLayout }: Ba2File): Ba2Record {
  const offset = cursor.position;
  const row = cursor.record(FileRow, 'the file table');
  const texture = isTextures ? cursor.record(Texture, 'the file table') : undefined;
  const isSized = row.rowSize === cursor.position - offset;
  const chunks = cursor.table(chunkLayout, row.chunkCount, "a file's chunks", (chunk) => chunk);
  return { row, texture, chunks, isMalformed: !isSized || chunks.some(({ mark }) => mark !== CHUNK_MARK) };
}

function extentOf({ offset, packedSize, size }: Chunk, { source, codec }: Ba2File): Extent {
  return { source, offset, storedSize: packedSize || size, size, codec: packedSize ? codec : undefined };
}

/** Most textures of an archive have one of a few headers. */
function ddsHeaderExtent(texture: Texture, known: Map<string, Extent>): Extent {
  const key = Object.values(texture).join();
  if (!known.has(key)) {
    const source = toSource(ddsHeaderOf(texture));
    known.set(key, { source, offset: 0, storedSize: source.size, size: source.size });
  }
  return known.get(key) as Extent;
}

function hashedName({ folderHash, stemHash, extension }: Ba2Record['row']): string {
  const suffix = latin1Text(untilNul(extension));
  return `${hexName(folderHash, 8)}\\${hexName(stemHash, 8)}${suffix && `.${suffix}`}`;
}
