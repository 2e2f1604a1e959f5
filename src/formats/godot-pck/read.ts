import { checksumOf, type Directory, type RawEntry, type ReadContext } from '../../archive/index.js';
import {
  alignUp,
  Cursor,
  equalBytes,
  GrafsError,
  type RowOf,
  type Source,
  toSource,
  untilNul,
} from '../../io/index.js';
import { AES_BLOCK, decrypted, LOCKED, missingKey, parseAesKey, wrongKey } from '../common/aes-key.js';
import { findPack, type Place } from './embedded.js';
import { redirects } from './redirects.js';
import {
  CIPHER,
  Envelope,
  FileFlag,
  Header,
  PackFlag,
  Placement,
  RESERVED_BYTES,
  ROOT,
  Row,
  Word,
} from './structures.js';

const NEWEST_FORMAT = 4;

export interface PckEntry extends RawEntry {
  /** Where its record starts among the directory's records. */
  recordOffset: number;
  flags: number;
}

export interface PckFile extends Place {
  source: Source;
  context: ReadContext;
  header: RowOf<typeof Header>;
  flags: number;
  /** What the stored file base counts from. */
  baseOrigin: number;
  /** What the entries' offsets count from. */
  fileBase: number;
  key?: Uint8Array;
  /** From its count to its end, as stored. */
  directory: { offset: number; length: number };
  /** The directory after its count, decrypted. */
  records: Source;
  /** With those that only mark a file as removed. */
  all: PckEntry[];
  /** Whether paths are stored with `res://`. */
  isRooted: boolean;
}

export async function readPck(
  source: Source,
  context: ReadContext,
): Promise<{ directory: Directory<PckEntry>; format: number }> {
  const place = findPack(source);
  if (!place) throw new GrafsError('unknown-format', 'it holds no Godot pack');
  const cursor = new Cursor(source, place.start);
  const header = cursor.record(Header, 'the header');
  const { format, major, minor } = header;
  if (format > NEWEST_FORMAT)
    throw new GrafsError('unsupported', `pack format ${format} (Godot ${major}.${minor}) is not supported`);
  const { flags, fileBase } = format >= 2 ? cursor.record(Placement, 'the header') : { flags: 0, fileBase: 0 };
  if (flags & PackFlag.sparse)
    throw new GrafsError('unsupported', 'a sparse pack is not supported: its files lie beside it, not in it');
  const baseOrigin = format > 2 || flags & PackFlag.relativeBase ? place.start : 0;
  const offset = format > 2 ? place.start + cursor.u64('the header') : cursor.position + RESERVED_BYTES;
  cursor.position = offset;
  const count = cursor.u32('the directory');
  const key = context.key && format >= 2 ? await parseAesKey(context.key) : undefined;
  const isEncrypted = (flags & PackFlag.encryptedDirectory) !== 0;
  if (isEncrypted && !key) throw missingKey('the directory');
  const records = isEncrypted ? await openEnvelope(cursor, key as Uint8Array) : source.slice(cursor.position);
  const file: PckFile = {
    ...place,
    source,
    context,
    header,
    flags,
    baseOrigin,
    fileBase: baseOrigin + fileBase,
    key,
    directory: { offset, length: cursor.position - offset },
    records,
    all: [],
    isRooted: major < 4 || (major === 4 && minor < 4),
  };
  const recordsLength = readRecords(file, count);
  if (!isEncrypted) file.directory.length += recordsLength;

  const entries = file.all.filter((entry) => !(entry.flags & FileFlag.removal));
  if (key && !isEncrypted) await checkKey(entries, key);
  const directory: Directory<PckEntry> = {
    entries,
    ...redirects(entries),
    match: (path) => (path.startsWith(ROOT) ? entries.find(({ name }) => name === path.slice(ROOT.length)) : undefined),
    write: async (edit) => (await import('./write.js')).writePck(file, edit),
  };
  return { directory, format };
}

/** Fills `file.all`, and returns how many bytes the records take. */
function readRecords(file: PckFile, count: number): number {
  const { source, key } = file;
  const cursor = new Cursor(file.records);
  const what = 'the directory';
  cursor.expect(count, Word.size + Row.size, what);
  for (let index = 0; index < count; index++) {
    const recordOffset = cursor.position;
    const path = file.context.encoding.decode(untilNul(cursor.bytes(cursor.u32(what), what)));
    const { offset, size, md5 } = cursor.record(Row, what);
    const flags = file.header.format >= 2 ? cursor.u32(what) : 0;
    const isRooted = path.startsWith(ROOT);
    if (index === 0) file.isRooted = isRooted;
    const entry: PckEntry = {
      name: isRooted ? path.slice(ROOT.length) : path,
      source,
      offset: file.fileBase + offset,
      storedSize: size,
      size,
      // The engine's PCKPacker class long wrote zeros here.
      checksum: md5.some(Boolean) ? { algorithm: 'md5', value: md5 } : undefined,
      recordOffset,
      flags,
    };
    if (flags & FileFlag.encrypted) {
      entry.storedSize = Envelope.size + alignUp(size, AES_BLOCK);
      if (key) entry.locate = () => unwrap(entry, key);
      else Object.assign(entry, LOCKED);
    }
    file.all.push(entry);
  }
  return cursor.position;
}

function unwrap(entry: PckEntry, key: Uint8Array): void {
  const { source, offset, storedSize, size } = entry;
  if (entry.parts || !source.has(offset, storedSize)) return;
  const { iv } = new Cursor(source.read(offset, Envelope.size)).record(Envelope);
  const cipher = { name: CIPHER, key, iv };
  entry.parts = [{ source, offset: offset + Envelope.size, storedSize: storedSize - Envelope.size, size, cipher }];
}

async function openEnvelope(cursor: Cursor, key: Uint8Array): Promise<Source> {
  const { md5, size, iv } = cursor.record(Envelope, 'the encrypted data');
  const stored = cursor.bytes(alignUp(size, AES_BLOCK), 'the encrypted data');
  const plain = toSource((await decrypted(stored, { name: CIPHER, key, iv })).subarray(0, size), cursor.source.name);
  if (!equalBytes((await checksumOf(plain, 'md5')) as Uint8Array, md5)) throw wrongKey();
  return plain;
}

/** Tries the key on the smallest encrypted entry, so that a wrong one is not reported as damage to each. */
async function checkKey(entries: PckEntry[], key: Uint8Array): Promise<void> {
  const [smallest] = entries
    .filter(({ locate, size, source, offset, storedSize }) => locate && size > 0 && source.has(offset, storedSize))
    .sort((a, b) => a.size - b.size);
  if (smallest) await openEnvelope(new Cursor(smallest.source, smallest.offset), key);
}
