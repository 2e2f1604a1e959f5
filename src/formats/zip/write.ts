import { type Edit, Layout, type Rewrite, type Spot, spelling, usualSeparator } from '../../archive/index.js';
import {
  Appender,
  Cursor,
  concatBytes,
  type Encoding,
  GrafsError,
  JoinedSource,
  MEMORY_SCRATCH,
  NO_BYTES,
  type RowOf,
  type Scratch,
  type Source,
  viewOf,
} from '../../io/index.js';
import { hasBlankChecksums } from '../common/blank-checksums.js';
import { type CentralRecord, CODECS, readCentralRecord, WIDE_KEYS, type ZipEntry } from './directory.js';
import { encodeTrailer, type Trailer, ZIP64_VERSION } from './end.js';
import { movedFolders, nameFlag, renamedLocal, renameRecord } from './rename.js';
import {
  CENTRAL_SIGNATURE,
  CentralHeader,
  DEFLATED,
  DESCRIPTOR_FLAG,
  DESCRIPTOR_SIGNATURE,
  ENCRYPTED_FLAG,
  findField,
  LOCAL_SIGNATURE,
  LocalHeader,
  OVERFLOW,
  STORED,
  UTF8_FLAG,
  withZip64Field,
  ZIP64_FIELD,
} from './structures.js';

const DEFLATE_VERSION = 20;
/** 1980-01-01, the first DOS date. */
const EARLIEST_DATE = 0x00210000;

export interface ZipFile {
  source: Source;
  trailer: Trailer;
  /** Folders' records too. */
  records: ZipEntry[];
  encoding: Encoding;
  scratch: Scratch;
}

/** Unchanged entries are copied with their local headers. Only the central directory is written anew. */
export async function writeZip(file: ZipFile, edit: Edit<ZipEntry>): Promise<Rewrite<ZipEntry>> {
  const { source, trailer, records } = file;
  const layout = new Layout(source);
  const cursor = new Cursor(source);
  const removed = new Set(edit.removed);
  const replacements = new Map<ZipEntry, Source>();
  for (const { entry, content } of edit.items) if (entry && content) replacements.set(entry, content);
  const separator = usualSeparator(records, '/');
  const newNames = movedFolders(records, edit.items);
  for (const { operation, entry, name } of edit.items) if (operation === 'rename') newNames.set(entry, name);
  /** The records that differ from the stored ones in more than their offset. */
  const changed = new Map<ZipEntry, { record: CentralRecord; spot: Spot }>();
  /** Unchanged entries that follow each other are kept as one run, which spares an object for each. */
  const runs: { first: number; start: number; end: number }[] = [];
  let newest = EARLIEST_DATE;

  for (const [index, entry] of records.entries()) {
    cursor.position = entry.recordOffset;
    const record = readCentralRecord(cursor);
    newest = Math.max(newest, record.header.modified);
    const length = storedLength(entry, record);
    const content = replacements.get(entry);
    if (removed.has(entry)) {
      if (length > 0) layout.drop(entry.headerOffset, length);
      continue;
    }
    const newName = newNames.get(entry);
    if (newName !== undefined) renameRecord(record, spelling({ name: newName }, separator), file.encoding);
    const { headerOffset: start } = entry;
    if (!content && newName) {
      const spot =
        length > 0 ? layout.replace(start, length, renamedLocal(entry, length, record)) : layout.keep(start, 0);
      changed.set(entry, { record, spot });
    } else if (!content) {
      const run = runs.at(-1);
      if (run?.end === start && run.end > run.start && length > 0 && start + length <= trailer.directoryOffset)
        run.end += length;
      else runs.push({ first: index, start, end: start + length });
    } else if (record.header.flags & ENCRYPTED_FLAG) {
      throw new GrafsError('unsupported', `"${entry.name}" is encrypted, and would lose its encryption`);
    } else {
      const { local, extra, data } = await pack(file, record, content, edit);
      const head = MEMORY_SCRATCH.keep(concatBytes([LocalHeader.encode(local), record.name, extra]));
      const stored = new JoinedSource(content.name, [head, data]);
      const spot = length > 0 ? layout.replace(start, length, stored) : layout.insert(trailer.directoryOffset, stored);
      changed.set(entry, { record, spot });
    }
  }

  const spots = runs.map(({ start, end }) => layout.keep(start, end - start));
  layout.drop(trailer.directoryOffset, source.size - trailer.directoryOffset);
  const body = new Appender(file.scratch);
  const directory = new Appender(file.scratch);
  body.add(layout.settle());
  let run = 0;
  records.forEach((entry, index) => {
    if (removed.has(entry)) return;
    if (runs[run + 1]?.first === index) run++;
    const own = changed.get(entry);
    const offset = own ? own.spot.offset : spots[run].offset + entry.headerOffset - runs[run].start;
    cursor.position = entry.recordOffset;
    addCentral(directory, own?.record ?? readCentralRecord(cursor), offset - trailer.shift);
  });

  const isAllStored = records.some((entry) => entry.size > 0) && records.every((entry) => !entry.codec);
  let count = records.length - removed.size;
  for (const item of edit.items) {
    if (item.operation !== 'add') continue;
    const record = newRecord(spelling(item, separator), file.encoding, newest, isAllStored ? STORED : DEFLATED);
    const { local, extra, data } = await pack(file, record, item.content, edit, true);
    addCentral(directory, record, body.size - trailer.shift);
    body.addRecord(LocalHeader, local);
    for (const piece of [record.name, extra, data]) body.add(piece);
    count++;
  }

  const end = encodeTrailer(trailer, count, body.size - trailer.shift, directory.size);
  const pieces = [body.finish(source.name), directory.finish(source.name), end, source.slice(trailer.commentOffset)];
  return { archive: new JoinedSource(source.name, pieces) };
}

/** From the local header to the end of the data and of its descriptor; 0 where the header is missing. */
function storedLength(entry: ZipEntry, { header }: CentralRecord): number {
  entry.locate();
  const { source, headerOffset, offset, storedSize } = entry;
  if (!entry.isLocated) return 0;
  let end = offset + storedSize;
  if (header.flags & DESCRIPTOR_FLAG && source.has(end, 4)) {
    const local = source.read(headerOffset, offset - headerOffset);
    const extra = local.subarray(LocalHeader.size + LocalHeader.read(viewOf(local), 0).nameLength);
    const isWide = findField(extra, ZIP64_FIELD) || Math.max(header.size, storedSize) >= OVERFLOW;
    end += (viewOf(source.read(end, 4)).getUint32(0, true) === DESCRIPTOR_SIGNATURE ? 4 : 0) + (isWide ? 20 : 12);
  }
  return end - headerOffset;
}

function newRecord(name: string, encoding: Encoding, modified: number, method: number): CentralRecord {
  const encoded = encoding.encode(name);
  const header = {
    signature: CENTRAL_SIGNATURE,
    versionMadeBy: DEFLATE_VERSION,
    versionNeeded: DEFLATE_VERSION,
    flags: nameFlag(name, encoding),
    method,
    modified,
    crc: 0,
    storedSize: 0,
    size: 0,
    nameLength: encoded.length,
    extraLength: 0,
    commentLength: 0,
    disk: 0,
    internalAttributes: 0,
    externalAttributes: 0,
    offset: 0,
  };
  return { header, name: encoded, extra: NO_BYTES, comment: NO_BYTES, wideKeys: [] };
}

/** Brings `record` up to date with `content`, and returns what goes before and after the name in its local entry. */
async function pack(
  file: ZipFile,
  record: CentralRecord,
  content: Source,
  edit: Edit<ZipEntry>,
  mayStore = false,
): Promise<{ local: RowOf<typeof LocalHeader>; extra: Uint8Array; data: Source }> {
  const { header } = record;
  let stored = header.method === STORED ? content : await edit.store(content, { codec: CODECS[DEFLATED] });
  if (mayStore && stored.size >= content.size) stored = content;
  const isWide = Math.max(content.size, stored.size) >= OVERFLOW;
  Object.assign(header, {
    versionNeeded: isWide ? ZIP64_VERSION : DEFLATE_VERSION,
    flags: header.flags & UTF8_FLAG,
    method: stored === content ? STORED : DEFLATED,
    crc: hasBlankChecksums(file.records) ? 0 : await edit.checksum(content, 'crc32'),
    storedSize: stored.size,
    size: content.size,
  });
  const extra = withZip64Field(NO_BYTES, isWide ? [content.size, stored.size] : []);
  const local = { ...header, signature: LOCAL_SIGNATURE, extraLength: extra.length };
  if (isWide) Object.assign(local, { size: OVERFLOW, storedSize: OVERFLOW });
  return { local, extra, data: stored };
}

function addCentral(
  directory: Appender,
  { header, name, extra, comment, wideKeys }: CentralRecord,
  offset: number,
): void {
  const fields = { ...header, offset, disk: 0 };
  const wide: number[] = [];
  for (const key of WIDE_KEYS) {
    if (fields[key] >= OVERFLOW) fields.versionNeeded = Math.max(fields.versionNeeded, ZIP64_VERSION);
    else if (!wideKeys.includes(key)) continue;
    wide.push(fields[key]);
    fields[key] = OVERFLOW;
  }
  const newExtra = withZip64Field(extra, wide);
  fields.extraLength = newExtra.length;
  directory.addRecord(CentralHeader, fields);
  for (const piece of [name, newExtra, comment]) directory.add(piece);
}
