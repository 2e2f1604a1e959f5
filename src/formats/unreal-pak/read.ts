import type { Directory, Objection, ReadContext } from '../../archive/index.js';
import { Cursor, GrafsError, type Source, splitExtension } from '../../io/index.js';
import { wrongKey } from '../common/aes-key.js';
import { NARROW_VARIANT } from './blank.js';
import { PakEntry } from './entry.js';
import { type IndexPart, loadIndex, matchesHash, methodOf, openPak, type PakFile } from './file.js';
import { LONGEST_MOUNT_POINT } from './footer.js';
import { type HashedIndex, readHashedIndex } from './hashed-index.js';
import { keyFitsData } from './key-check.js';
import { Flag, readRecord, recordSize, Version, Word } from './records.js';
import { readString } from './strings.js';

export interface PakIndex {
  primary: IndexPart;
  /** With the records that only mark a file as deleted. */
  all: PakEntry[];
  hashed?: HashedIndex;
}

/** The index starts with the folder that all paths are below, and a count. Up to version 9, names and records follow. */
export async function readPak(source: Source, context: ReadContext): Promise<Directory<PakEntry>> {
  const file = await openPak(source, context);
  const primary = await loadIndex(file, file.footer.row, file.ivs?.primary);
  const { content } = primary;
  const cursor = new Cursor(content);
  if (file.isIndexEncrypted && Math.abs(new Cursor(content).i32('the index')) > LONGEST_MOUNT_POINT) throw wrongKey();
  const mountPoint = readString(cursor, context.encoding);
  const count = cursor.u32('the index');
  const hashed = file.version >= Version.pathHashes ? await readHashedIndex(file, cursor) : undefined;
  const all = hashed?.entries ?? readPlainIndex(file, cursor, count);
  const index: PakIndex = { primary: { ...primary, used: cursor.position }, all, hashed };

  const entries = all.filter(({ record }) => !(record.flags & Flag.deleted));
  const keyFits = file.isIndexEncrypted || (await keyFitsData(file, entries));
  if (keyFits === false) throw wrongKey();
  return {
    entries,
    variant: file.hasNarrowMethod ? NARROW_VARIANT : String(file.version),
    mountPoint,
    objection: () => objectToSigned(context),
    notes: keyFits ? [] : ['nothing in this pak can confirm the key; if it is wrong, the files come out as noise'],
    details: ({ record: { method, flags } }) => ({
      mountPoint,
      compression: method === 0 ? 'none' : methodOf(file, method).name,
      encrypted: (flags & Flag.encrypted) !== 0,
    }),
    async check() {
      for (const part of [index.primary, hashed?.hashes, hashed?.folders]) {
        if (!part || (await matchesHash(part.content, part.pointer))) continue;
        const place = { file: source.name, offset: part.pointer.offset };
        throw new GrafsError('damaged', 'the stored SHA-1 of the index does not match', place);
      }
    },
    readOnlyReason: `its index has no record of its own for "${hashed?.repeated}"`,
    write:
      hashed?.repeated === undefined
        ? async (edit) => (await import('./write.js')).writePak(file, index, edit)
        : undefined,
  };
}

/** Only the game's makers can sign a pak. */
function objectToSigned({ fileName, folder }: ReadContext): Objection | undefined {
  const signature = `${splitExtension(fileName)[0]}.sig`;
  if (!folder.open(signature)) return undefined;
  return {
    reason: `it is signed by ${signature}, so the game would reject it once it is changed`,
    hint: 'Such a game loads changed paks only where a mod loader turns the check off.',
  };
}

function readPlainIndex(file: PakFile, cursor: Cursor, count: number): PakEntry[] {
  cursor.expect(count, Word.size + recordSize(file, 0, 0), 'the index');
  return Array.from({ length: count }, () => {
    const location = cursor.position;
    const name = readString(cursor, file.context.encoding);
    return new PakEntry(file, name, readRecord(cursor, file), location);
  });
}
