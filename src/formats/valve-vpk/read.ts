import type { Directory, RawEntry, ReadContext } from '../../archive/index.js';
import { Cursor, GrafsError, type RowOf, type Source } from '../../io/index.js';
import { dropBlankChecksums } from '../common/blank-checksums.js';
import { inMissingFile } from '../common/damaged-rows.js';
import { VpkFile } from './file.js';
import { EMBEDDED, NOTHING, Row, TERMINATOR } from './structures.js';
import { checkSums } from './sums.js';

/** The tree lists extensions, under each its folders, and under each of those its files. */
export interface Branch {
  extension: Uint8Array;
  folder: Uint8Array;
}

export interface VpkEntry extends RawEntry {
  branch: Branch;
  /** Where its name starts in the tree. */
  nameOffset: number;
  part: number;
}

export function readVpk(source: Source, context: ReadContext): Directory<VpkEntry> {
  const file = new VpkFile(source, context);
  const cursor = new Cursor(file.tree);
  const textOf = (bytes: Uint8Array, before = '', after = ''): string => {
    const text = context.encoding.decode(bytes);
    return text === NOTHING ? '' : before + text + after;
  };
  const entries: VpkEntry[] = [];
  let badMarks = 0;
  for (let extension = cursor.untilNul(); extension.length > 0; extension = cursor.untilNul()) {
    const suffix = textOf(extension, '.');
    for (let folder = cursor.untilNul(); folder.length > 0; folder = cursor.untilNul()) {
      const branch = { extension, folder };
      const prefix = textOf(folder, '', '/');
      for (let stem = cursor.untilNul(); stem.length > 0; stem = cursor.untilNul()) {
        const name = prefix + textOf(stem) + suffix;
        const nameOffset = cursor.position - stem.length - 1;
        const row = cursor.record(Row, 'the directory tree');
        const preloadOffset = file.treeStart + cursor.position;
        // A wrong length or a lost place in the tree spoils every mark after it. With only one bad
        // mark, the entry's CRC says whether it is sound.
        if (row.terminator !== TERMINATOR && ++badMarks > 1)
          throw new GrafsError('damaged', `the record of "${name}" has no end mark`, { offset: preloadOffset - 2 });
        cursor.skip(row.preload);
        const { crc: value, part, length: size } = row;
        const checksum = { algorithm: 'crc32', value } as const;
        const entry: VpkEntry = { name, source, offset: 0, storedSize: size, size, checksum, branch, nameOffset, part };
        pointAtData(entry, file, row, preloadOffset);
        entries.push(entry);
      }
    }
  }
  const treeEnd = cursor.position;
  return {
    entries,
    notes: dropBlankChecksums(entries),
    variant: String(file.version),
    details: ({ part, checksum }) => ({
      crc32: (checksum?.value ?? 0) as number,
      ...(part === EMBEDDED ? {} : { part }),
    }),
    check: () => checkSums(file),
    write: async (edit) => (await import('./write.js')).writeVpk(file, entries, treeEnd, edit),
  };
}

function pointAtData(entry: VpkEntry, file: VpkFile, row: RowOf<typeof Row>, preloadOffset: number): void {
  const { preload, part, length } = row;
  const source = part === EMBEDDED ? file.source : file.part(part);
  const head = { source: file.source, offset: preloadOffset, storedSize: preload, size: preload };
  if (length === 0) Object.assign(entry, head);
  else if (source) {
    const offset = row.offset + (part === EMBEDDED ? file.dataStart : 0);
    entry.source = source;
    entry.offset = offset;
    if (preload > 0) entry.parts = [head, { source, offset, storedSize: length, size: length }];
  } else {
    entry.storedSize = 0;
    Object.assign(entry, inMissingFile(file.partName(part)));
  }
  entry.size = preload + length;
}
