import { type Edit, hasNewName, Layout, type Rewrite } from '../../archive/index.js';
import { type CodecSpec, codecs } from '../../codecs/index.js';
import {
  alignUp,
  Cursor,
  concatBytes,
  copyOf,
  equalBytes,
  JoinedSource,
  NO_BYTES,
  type Source,
  viewOf,
} from '../../io/index.js';
import { AES_BLOCK, missingKey } from '../common/aes-key.js';
import { withRanges } from '../common/stored-ranges.js';
import { aesCipher, IV_BYTES } from '../common/unreal-methods.js';
import { cipherOf, type PakEntry } from './entry.js';
import { type IndexPart, methodOf, type PakFile } from './file.js';
import { ENCRYPTION_OFFSET, Encryption, Footer } from './footer.js';
import { isStray } from './hashed-index.js';
import type { PakIndex } from './read.js';
import { blocksOf, encodeRecord, Flag, type PakRecord, paddedSize, recordSize, Version, Word } from './records.js';
import { encodeString, storedString } from './strings.js';
import { encodeHashedIndex, type Planned, type Seal, type Sealed } from './write-hashed-index.js';

/** The engine's default, and a size that every version's compact record can hold. */
const BLOCK_BYTES = 64 * 1024;

export async function writePak(file: PakFile, index: PakIndex, edit: Edit<PakEntry>): Promise<Rewrite<PakEntry>> {
  const { source, footer } = file;
  const indexParts = [index.primary, index.hashed?.hashes, index.hashed?.folders].flatMap((part) => part ?? []);
  const dataEnd = Math.min(...indexParts.map(({ pointer }) => pointer.offset));
  const indexEnd = Math.max(...indexParts.map(({ pointer }) => pointer.offset + pointer.size));
  const model = modelRecord(file, index.all);
  const planned = edit.items.map(
    (item): Planned => ({ item, record: { ...(isStray(item.entry) ? model : (item.entry?.record ?? model)) } }),
  );

  // Before version 5 the record in front of compressed data has absolute offsets, which change when it moves.
  const items = edit.items.map((item) => {
    const { entry, content } = item;
    const isAbsolute = file.version < Version.relativeBlocks && entry && entry.record.blocks.length > 0;
    return isAbsolute && !content ? { ...item, content: source.slice(entry.offset, dataSize(entry)) } : item;
  });
  const headers: Uint8Array[] = [];
  const layout = new Layout(source.slice(0, dataEnd));
  const placing = withRanges({ items, removed: edit.removed }, (entry) => {
    const { offset } = entry.record;
    if (isStray(entry)) return { offset: dataEnd, storedSize: 0 };
    return { offset, storedSize: entry.offset - offset + dataSize(entry) };
  });
  const spots = await layout.placeEntries(placing, { start: 0, end: dataEnd }, async (content, _, at) => {
    const { item, record } = planned[at];
    const stored = item.content ? await pack(file, planned[at], content, edit) : content;
    headers[at] = new Uint8Array(recordSize(file, record.method, record.blocks.length));
    return new JoinedSource(content.name, [headers[at], stored]);
  });
  const data = layout.settle();
  planned.forEach(({ record }, at) => {
    record.offset = spots[at].offset;
    headers[at]?.set(encodeRecord(record, file, false));
  });

  const seal: Seal = (old, content) => sealIndex(file, old, content, edit);
  const rows = withDeletionMarks(index.all, planned);
  const { primary, hashes, folders, order } = index.hashed
    ? await encodeHashedIndex(file, index, rows, data.size, seal)
    : {
        primary: await seal(index.primary, encodePlainIndex(file, index, rows)),
        hashes: undefined,
        folders: undefined,
        order: rows,
      };
  const newFooter = Footer.encode({ ...footer.row, offset: data.size, size: primary.size, hash: primary.hash });
  const others = [hashes, folders].flatMap((part) => part?.stored ?? []);
  const tail = copyOf(footer.tail);
  if (file.ivs)
    Encryption.write(viewOf(tail), ENCRYPTION_OFFSET, {
      primary: primary.iv,
      hashes: hashes?.iv,
      folders: folders?.iv,
    });
  const gap = source.slice(indexEnd, footer.position - indexEnd);
  return {
    archive: new JoinedSource(source.name, [data, primary.stored, ...others, gap, newFooter, tail]),
    order: order.filter(({ record }) => !(record.flags & Flag.deleted)).map(({ item }) => item),
  };
}

function dataSize({ record }: PakEntry): number {
  return paddedSize(record.storedSize, record.flags);
}

/** A new file is compressed if any is, and encrypted if all are. */
function modelRecord(file: PakFile, all: PakEntry[]): PakRecord {
  const records = all
    .flatMap((entry) => (isStray(entry) ? [] : entry.record))
    .filter(({ flags }) => !(flags & Flag.deleted));
  const method = records.find(({ method }) => encoderOf(file, method))?.method ?? 0;
  const isEncrypted = records.length > 0 && records.every(({ flags }) => flags & Flag.encrypted);
  return {
    offset: 0,
    storedSize: 0,
    size: 0,
    method,
    blocks: [],
    flags: isEncrypted ? Flag.encrypted : 0,
    blockSize: 0,
  };
}

/** A patch's mark that a file is deleted stays, unless that file is being added. */
function withDeletionMarks(all: PakEntry[], planned: Planned[]): Planned[] {
  const added = planned.filter(({ item }) => !item.entry);
  const addedNames = new Set(planned.flatMap(({ item }) => (hasNewName(item) ? item.name.toLowerCase() : [])));
  const byEntry = new Map(planned.map((plan) => [plan.item.entry, plan]));
  const listed = all.flatMap((entry): Planned | [] => {
    const { name, record } = entry;
    const isMark = record.flags & Flag.deleted && !addedNames.has(name.toLowerCase());
    return isMark ? { item: { operation: 'keep', name, entry }, record } : (byEntry.get(entry) ?? []);
  });
  return [...listed, ...added];
}

/** A file's stored data. Its record is brought up to date. With no encoder for its method, it is left uncompressed. */
async function pack(file: PakFile, { item, record }: Planned, content: Source, edit: Edit<PakEntry>): Promise<Source> {
  const isEncrypted = record.flags & Flag.encrypted;
  if (isEncrypted && !file.key) throw missingKey(`"${item.name}"`);
  const codec = content.size > 0 && file.version >= Version.blocks ? encoderOf(file, record.method) : undefined;
  const pieces = codec ? [] : [content];
  for (let offset = 0; codec && offset < content.size; offset += BLOCK_BYTES)
    pieces.push(await edit.store(content.slice(offset, Math.min(BLOCK_BYTES, content.size - offset)), { codec }));
  const joined = new JoinedSource(content.name, isEncrypted ? pieces.map(padded) : pieces);
  if (file.hasIvs) record.iv = await ivFor(joined, edit);
  const stored = isEncrypted ? await edit.store(joined, { cipher: cipherOf(file, record) }) : joined;

  record.size = content.size;
  record.storedSize = codec ? stored.size : content.size;
  record.method = codec ? record.method : 0;
  record.blockSize = codec ? BLOCK_BYTES : 0;
  record.blocks = blocksOf(codec ? pieces.map(({ size }) => size) : [], record, file);
  record.hash = await edit.checksum(stored.slice(0, record.storedSize), 'sha1');
  return stored;
}

function encoderOf(file: PakFile, method: number): CodecSpec | undefined {
  const { codec } = methodOf(file, method);
  return codec && codecs.find(codec.name)?.writes ? codec : undefined;
}

/** Counter mode must not use an IV for two contents. One made from the content also makes an edit repeatable. */
async function ivFor(content: Source, edit: Edit<PakEntry>): Promise<Uint8Array> {
  return (await edit.checksum(content, 'sha256')).subarray(0, IV_BYTES);
}

/** The engine fills the last AES block by repeating the first bytes. */
function padded(content: Source): Source {
  const head = content.head(AES_BLOCK);
  const length = alignUp(content.size, AES_BLOCK) - content.size;
  return new JoinedSource(content.name, [content, Uint8Array.from({ length }, (_, at) => head[at % head.length])]);
}

async function sealIndex(file: PakFile, old: IndexPart, content: Uint8Array, edit: Edit<PakEntry>): Promise<Sealed> {
  const rest = old.content.read(old.used);
  const isStalePadding = file.isIndexEncrypted && rest.length < AES_BLOCK && content.length !== old.used;
  const whole = new JoinedSource(file.source.name, [content, isStalePadding ? NO_BYTES : rest]);
  const plain = file.isIndexEncrypted ? padded(whole) : whole;
  const hash = await edit.checksum(plain, 'sha1');
  const iv = old.iv && file.isIndexEncrypted && !equalBytes(hash, old.pointer.hash) ? await ivFor(plain, edit) : old.iv;
  const stored =
    file.isIndexEncrypted && file.key ? await edit.store(plain, { cipher: aesCipher(file.key, iv) }) : plain;
  return { stored, size: stored.size, hash, iv };
}

function encodePlainIndex(file: PakFile, { primary }: PakIndex, rows: Planned[]): Uint8Array {
  const cursor = new Cursor(primary.content);
  const pieces = [storedString(cursor), Word.encode({ value: rows.length })];
  for (const { item, record } of rows) {
    cursor.position = item.entry?.location ?? 0;
    const name = hasNewName(item) ? encodeString(item.name, file.context.encoding) : storedString(cursor);
    pieces.push(name, encodeRecord(record, file, true));
  }
  return concatBytes(pieces);
}
