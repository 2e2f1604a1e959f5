import { type Folder, GrafsError, inFile, type Source } from '../io/index.js';
import { StoredComparer, sameChunks } from './compare.js';
import { ContentReader } from './content.js';
import type { Entry, RawEntry } from './entry.js';
import { type Directory, hasNewName, type Item } from './format.js';
import { readFramed } from './frame.js';
import { foldPath } from './paths.js';
import type { Plan } from './plan.js';
import { type JobOptions, Meter, totalSize } from './progress.js';

/** Where a plan was written: the archive, under `fileName` in a folder that holds its other files. */
export interface Written {
  archive: Source;
  fileName: string;
  folder: Folder;
}

/** Opens the written archive afresh and compares every entry, changed or not, with what was asked for. */
export async function verifyPlan(plan: Plan, written: Written, options: JobOptions = {}): Promise<void> {
  const { original, expected } = plan;
  const { fileName, folder } = written;
  const context = { ...original.context, fileName, folder, signal: options.signal };
  try {
    // The entries' paths follow from their names, which are compared, so the directory alone is read.
    const reread = await readFramed(written.archive, original.format, context, original.frame);
    if (reread.failure) throw reread.failure;
    const reader = new ContentReader();
    if (reread.entries.length !== expected.length) {
      throw new GrafsError('verification', `it lists ${reread.entries.length} entries instead of ${expected.length}`);
    }
    const meter = new Meter('verifying', totalSize(reread.entries), options);
    const comparer = new StoredComparer();
    for (let index = 0; index < expected.length; index++) {
      const item = expected[index];
      const entry = reread.entries[index];
      if (!sameName(reread, entry, item)) {
        throw new GrafsError('verification', `it lists "${entry.name}" instead of "${item.name}"`);
      }
      if (!item.content && (await comparer.same(item.entry as Entry, entry, meter))) continue;
      const wanted = item.content?.chunks() ?? original.chunks(item.entry as Entry);
      const isSame = await sameChunks(reader.chunks(entry), wanted, meter).catch((error) =>
        Promise.reject(inFile(error, entry.name)),
      );
      if (!isSame) throw new GrafsError('verification', `"${entry.name}" does not read back as it should`);
    }
    await reread.check?.();
  } catch (error) {
    if (!(error instanceof GrafsError) || error.code === 'system') throw error;
    const reason = `the new archive failed verification: ${error.message.replace(`${written.archive.name}: `, '')}`;
    throw new GrafsError('verification', reason, {
      file: original.source.name,
      hint: 'Nothing was changed.',
      cause: error,
    });
  }
}

function sameName(directory: Directory, entry: RawEntry, item: Item): boolean {
  if (entry.name === item.name) return true;
  if (directory.identity) return directory.identity(entry.name) === directory.identity(item.name);
  // A format may store a new name in its own letter case and with its own separator.
  return hasNewName(item) && foldPath(entry.name.replaceAll('\\', '/')) === foldPath(item.name.replaceAll('\\', '/'));
}
