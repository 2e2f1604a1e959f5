import type { Extent, RawEntry } from '../../archive/index.js';
import { codecs } from '../../codecs/index.js';
import { Cursor, concatBytes, GrafsError, LIMITS, type Source, viewOf } from '../../io/index.js';
import { judgeEncryption, tryChecksum } from './encryption.js';
import { SIGNATURE } from './locate.js';
import {
  ADLER,
  type Chunk,
  chunksIn,
  FILE,
  findChunk,
  INFO,
  Info,
  METHOD_MASK,
  METHOD_ZLIB,
  SEGMENTS,
  Segment,
  ZLIB,
} from './structures.js';

/**
 * Kirikiri `.xp3`, little-endian: the signature, a pointer to the index, the data, the index. An index is a flag byte,
 * its sizes and its chunks; with CONTINUES set, a pointer to one more follows it. Offsets count from the signature.
 */
const CONTINUES = 0x80;
const PROTECTED = 0x80000000;
const ADLER_MODULUS = 65521;
/** Opening an archive decodes no larger file than this to try its checksum. */
const PROBED_BYTES = 2 ** 20;
/** Packers put a notice first to trip up tools. The game never opens it, and its sizes and sum may be nonsense. */
const NOTICE = '$$$ This is a protected archive. $$$';
const MAX_INDEXES = 16;
const VERSION_2_INDEX = 0x17;
const VERSION_2_POINTER = 0x20;

export interface Xp3Entry extends RawEntry {
  /** The body of its `File` chunk in the index. */
  chunkStart: number;
  isProtected: boolean;
  /** Its chunk lacks a part that every file needs. */
  isMalformed?: boolean;
}

export interface Xp3File {
  source: Source;
  base: number;
  variant: string;
  /** Where the pointer to the first index that matters is. */
  pointerStart: number;
  /** The chunks of all indexes, unpacked and joined. */
  index: Uint8Array;
  /** The last index as it is stored. */
  stored: StoredIndex;
  entries: Xp3Entry[];
  /** Notices that are not listed. An edit keeps them. */
  decoys: Xp3Entry[];
  notes: string[];
  isEncrypted: boolean;
}

interface StoredIndex {
  start: number;
  end: number;
  flags: number;
  bytes: Uint8Array;
}

export async function readXp3(source: Source, base: number, takesAsIs = false): Promise<Xp3File> {
  const isVersion2 = hasVersion2Header(source, base);
  const pointerStart = base + (isVersion2 ? VERSION_2_POINTER : SIGNATURE.length);
  const indexes: StoredIndex[] = [];
  for (let pointer = pointerStart; ; ) {
    const start = base + new Cursor(source, pointer).u64("the index's offset");
    if (start < pointerStart + 8 || indexes.length === MAX_INDEXES || indexes.some((index) => index.start === start)) {
      throw new GrafsError('damaged', 'the pointer to its index is not valid', { offset: pointer });
    }
    const next = await readIndex(source, start);
    indexes.push(next);
    if (!(next.flags & CONTINUES)) break;
    pointer = next.end;
  }
  const stored = indexes[indexes.length - 1];
  const index = indexes.length === 1 ? stored.bytes : concatBytes(indexes.map(({ bytes }) => bytes));
  const view = viewOf(index);
  const chunks = chunksIn(view, 0, index.length);
  if (chunks.some(({ isCut }) => isCut)) {
    throw new GrafsError('damaged', 'its index is damaged, or encrypted by its game', { offset: stored.start });
  }
  const all = chunks.filter(({ tag }) => tag === FILE).map((chunk) => readEntry(source, base, view, chunk));
  const isNotice = ({ name }: Xp3Entry): boolean => name.startsWith(NOTICE);
  const decoys: Xp3Entry[] = [];
  for (const entry of all.filter(isNotice).slice(0, MAX_INDEXES)) {
    if (entry.size > PROBED_BYTES || (await tryChecksum(entry)) !== 'met') decoys.push(entry);
  }
  const entries = decoys.length > 0 ? all.filter((entry) => !decoys.includes(entry)) : all;

  const files = entries.filter((entry) => !isNotice(entry));
  const isEncrypted = (await judgeEncryption(files, PROBED_BYTES)) === 'encrypted';
  const hasFlags = files.some(({ isProtected }) => isProtected);
  for (const entry of isEncrypted && !takesAsIs ? files : []) {
    if (entry.damage || entry.size === 0 || (hasFlags && !entry.isProtected)) continue;
    entry.damage = "it is encrypted with its game's own cipher, which is not supported";
    entry.obstacle = 'unsupported';
  }
  const unchecked = entries.filter(({ checksum, size }) => !checksum && size > 0).length;
  const notes = unchecked > 0 ? [`${unchecked} of its entries have no usable checksum, so they are not checked`] : [];
  if (isEncrypted && takesAsIs) notes.push("it is encrypted with its game's own cipher, and its files come out so");
  const variant = isVersion2 ? '2' : '1';
  return { source, base, variant, pointerStart, index, stored, entries, decoys, notes, isEncrypted };
}

/** The engine never checks the sum, so some writers fill in any number. One that no such content has is not a sum. */
function couldBeAdler(value: number, size: number): boolean {
  return value >>> 16 < ADLER_MODULUS && (value & 0xffff) < Math.min(ADLER_MODULUS, 2 + size * 255);
}

/** Some writers get the empty index of version 2 wrong, so it is known by the fields around it. */
function hasVersion2Header(source: Source, base: number): boolean {
  if (!source.has(base, VERSION_2_POINTER + 8)) return false;
  const cursor = new Cursor(source, base + SIGNATURE.length);
  if (cursor.u64() !== VERSION_2_INDEX) return false;
  const [version, flags, size, pointer] = [cursor.u32(), cursor.u8(), cursor.u64(), cursor.u64()];
  return flags === CONTINUES ? size === 0 : flags === 0 && version === 1 && pointer < source.size;
}

async function readIndex(source: Source, start: number): Promise<StoredIndex> {
  const what = 'the index';
  const cursor = new Cursor(source, start);
  const flags = cursor.u8(what);
  const method = flags & METHOD_MASK;
  if (method > METHOD_ZLIB)
    throw new GrafsError('unsupported', `its index is packed with the unknown method ${method}`);
  const storedSize = cursor.u64(what);
  const size = method === METHOD_ZLIB ? cursor.u64(what) : storedSize;
  const packed = source.read(cursor.position, storedSize, what);
  if (size > LIMITS.bufferBytes) throw new GrafsError('limit', `its index claims to unpack to ${size} bytes`);
  const bytes = method === METHOD_ZLIB ? (await codecs.load(ZLIB.name)).decode(packed, size, ZLIB) : packed;
  if (bytes.length !== size) throw new GrafsError('damaged', 'its index is shorter than it says', { offset: start });
  return { start, end: cursor.position + storedSize, flags, bytes };
}

const utf16 = new TextDecoder('utf-16le', { ignoreBOM: true });

function readEntry(source: Source, base: number, view: DataView, file: Chunk): Xp3Entry {
  const chunks = chunksIn(view, file.start, file.end);
  const info = findChunk(chunks, INFO, Info.size);
  const blank = {
    source,
    offset: 0,
    storedSize: 0,
    size: 0,
    chunkStart: file.start,
    isProtected: false,
    isMalformed: true,
  };
  if (!info) return { ...blank, name: '', damage: 'its row in the index has no name' };
  const { flags, nameLength } = Info.read(view, info.start);
  const nameStart = info.start + Info.size;
  const nameSize = Math.min(nameLength * 2, file.end - nameStart);
  const name = utf16.decode(new Uint8Array(view.buffer, view.byteOffset + nameStart, nameSize));

  const segments = findChunk(chunks, SEGMENTS, 0);
  if (!segments) return { ...blank, name, damage: 'its row in the index has no segments' };
  const { start, end } = segments;
  const parts: Extent[] = [];
  let damage: string | undefined;
  let size = 0;
  for (let at = start; at + Segment.size <= end; at += Segment.size) {
    const segment = Segment.read(view, at);
    const method = segment.flags & METHOD_MASK;
    // The method's bits are all set in archives from writers that take the mask for the flag.
    const isPacked = method === METHOD_ZLIB || method === METHOD_MASK;
    if (method !== 0 && !isPacked) damage = `it is packed with the unknown method ${method}`;
    const storedSize = isPacked ? segment.storedSize : segment.size;
    const codec = isPacked && storedSize > 0 ? ZLIB : undefined;
    parts.push({ source, offset: base + segment.offset, storedSize, size: segment.size, codec });
    size += segment.size;
  }

  const adler = chunks.find(({ tag, start, end }) => tag === ADLER && end - start >= 4);
  const value = adler && view.getUint32(adler.start, true);
  const { offset = 0, storedSize = 0, codec } = parts[0] ?? {};
  return {
    name,
    source,
    offset,
    storedSize,
    size,
    codec,
    parts: parts.length === 1 ? undefined : parts,
    checksum: value && couldBeAdler(value, size) ? { algorithm: 'adler32', value } : undefined,
    damage,
    obstacle: damage ? 'unsupported' : undefined,
    chunkStart: file.start,
    isProtected: (flags & PROTECTED) !== 0,
  };
}
