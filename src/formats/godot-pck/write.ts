import { type Edit, hasNewName, type Item, Layout, observedAlignment, type Rewrite } from '../../archive/index.js';
import {
  alignUp,
  Cursor,
  concatBytes,
  copyOf,
  equalBytes,
  GrafsError,
  JoinedSource,
  type Source,
  toSource,
  viewOf,
} from '../../io/index.js';
import { AES_BLOCK, missingKey } from '../common/aes-key.js';
import { startByTrailer } from './embedded.js';
import type { PckEntry, PckFile } from './read.js';
import {
  CIPHER,
  DirectoryPointer,
  Envelope,
  FileFlag,
  Header,
  PackFlag,
  Placement,
  ROOT,
  Row,
  Trailer,
  Word,
} from './structures.js';

const ALIGNMENT = 16;

export async function writePck(file: PckFile, edit: Edit<PckEntry>): Promise<Rewrite<PckEntry>> {
  const { source, start, section, directory, all } = file;
  const { format } = file.header;
  if (section && section.offset + section.size < source.size) {
    const hint = 'Remove the signature first, or extract the pack and create a .pck beside the program.';
    throw new GrafsError('unsupported', 'the program goes on after its pack, as a signed one does', { hint });
  }
  const items = withRemovalMarks(all, edit);
  const records = items.map((item) => recordOf(file, item));
  const table = concatBytes(records);
  const isEncrypted = (file.flags & PackFlag.encryptedDirectory) !== 0;
  const storedTable = new Uint8Array(
    Word.size + (isEncrypted ? Envelope.size + alignUp(table.length, AES_BLOCK) : table.length),
  );

  const dataStart = format >= 2 ? file.fileBase : (all[0]?.offset ?? 0);
  const alignment = all.length === 0 || observedAlignment(all, dataStart) >= ALIGNMENT ? ALIGNMENT : 1;
  const layout = new Layout(source, dataStart % ALIGNMENT);
  /** Stands in for bytes that are filled in once the layout has settled. */
  const editable = (offset: number, length: number): DataView => {
    const bytes = copyOf(source.read(offset, length, 'the header'));
    layout.replace(offset, length, bytes);
    return viewOf(bytes);
  };
  const placement = editable(start + Header.size, Placement.size + DirectoryPointer.size);
  const sectionSize = section && editable(section.sizeFieldOffset, section.sizeField.size);
  const trailer = startByTrailer(source) === start ? editable(source.size - Trailer.size, Trailer.size) : undefined;
  const baseSpot = format >= 2 ? layout.keep(file.fileBase, 0, alignment) : { offset: 0 };
  const directorySpot = layout.replace(directory.offset, directory.length, storedTable, format > 2 ? alignment : 1);

  const areaStart = format > 2 ? file.fileBase : Math.max(directory.offset + directory.length, file.fileBase);
  const areaEnd = all.reduce((end, { offset, storedSize }) => Math.max(end, offset + storedSize), areaStart);
  const area = { start: areaStart, end: Math.min(areaEnd, source.size), alignment };
  const digests: Uint8Array[] = [];
  const spots = await layout.placeEntries({ items, removed: edit.removed }, area, async (content, item, index) => {
    digests[index] = await edit.checksum(content, 'md5');
    return flagsOf(item) & FileFlag.encrypted ? seal(file, content, edit) : content;
  });
  const archive = layout.settle();

  const rows = viewOf(table);
  const rowSize = Row.size + (format >= 2 ? Word.size : 0);
  let end = 0;
  items.forEach((item, index) => {
    end += records[index].length;
    const offset = Math.max(spots[index].offset - baseSpot.offset, 0);
    Row.write(rows, end - rowSize, { offset, size: item.content?.size, md5: digests[index] });
    if (format >= 2) Word.write(rows, end - Word.size, { value: flagsOf(item) });
  });
  storedTable.set(Word.encode({ value: items.length }));
  storedTable.set(isEncrypted ? await sealTable(file, table, edit) : table, Word.size);
  if (format >= 2) Placement.write(placement, 0, { fileBase: baseSpot.offset - file.baseOrigin });
  if (format > 2) DirectoryPointer.write(placement, Placement.size, { offset: directorySpot.offset - start });
  if (trailer) Trailer.write(trailer, 0, { size: archive.size - Trailer.size - start });
  if (sectionSize) section.sizeField.write(sectionSize, 0, section.size + archive.size - source.size, 'section size');
  return { archive };
}

/** The records to write. A patch's mark that a file is removed stays, unless that file is being added. */
function withRemovalMarks(all: PckEntry[], { items }: Edit<PckEntry>): Item<PckEntry>[] {
  const added = items.filter(({ entry }) => !entry);
  const addedNames = new Set(items.filter(hasNewName).map(({ name }) => name));
  const byEntry = new Map(items.map((item) => [item.entry, item]));
  const listed = all.flatMap((entry) => {
    const isMark = entry.flags & FileFlag.removal && !addedNames.has(entry.name);
    return isMark ? { operation: 'keep' as const, name: entry.name, entry } : (byEntry.get(entry) ?? []);
  });
  return [...listed, ...added];
}

/** New content is a whole file, not a delta against an earlier pack. */
function flagsOf({ entry, content }: Item<PckEntry>): number {
  return (entry?.flags ?? 0) & (content ? ~FileFlag.delta : ~0);
}

function recordOf(file: PckFile, item: Item<PckEntry>): Uint8Array {
  const { name, entry } = item;
  const fixedSize = Word.size + Row.size + (file.header.format >= 2 ? Word.size : 0);
  const oldPathLength = entry ? new Cursor(file.records.read(entry.recordOffset, Word.size)).u32() : 0;
  const old = entry && file.records.read(entry.recordOffset, fixedSize + oldPathLength);
  if (old && !hasNewName(item)) return old;
  const path = file.context.encoding.encode(file.isRooted ? ROOT + name : name);
  const pathLength = file.header.format > 0 ? alignUp(path.length, Word.size) : path.length;
  const record = new Uint8Array(fixedSize + pathLength);
  record.set(Word.encode({ value: pathLength }));
  record.set(path, Word.size);
  if (old) record.set(old.subarray(Word.size + oldPathLength), Word.size + pathLength);
  return record;
}

/** The content's MD5 serves as the IV, so that the same edit always gives the same pack. */
async function seal({ key }: PckFile, content: Source, edit: Edit<PckEntry>): Promise<Source> {
  if (!key) throw missingKey(`"${content.name}"`);
  const md5 = await edit.checksum(content, 'md5');
  const padded = new JoinedSource(content.name, [
    content,
    new Uint8Array(alignUp(content.size, AES_BLOCK) - content.size),
  ]);
  const stored = await edit.store(padded, { cipher: { name: CIPHER, key, iv: md5 } });
  return new JoinedSource(content.name, [Envelope.encode({ md5, size: content.size, iv: md5 }), stored]);
}

async function sealTable(file: PckFile, table: Uint8Array, edit: Edit<PckEntry>): Promise<Uint8Array> {
  const { offset, length } = file.directory;
  if (equalBytes(table, file.records.read())) return file.source.read(offset + Word.size, length - Word.size);
  return (await seal(file, toSource(table), edit)).read();
}
