import { type Folder, GrafsError, inFile, isBadInput, type Source } from '../io/index.js';
import { type Chores, plainEntry, unproved } from './chores.js';
import { StoredComparer, sameChunks } from './compare.js';
import { ContentReader } from './content.js';
import type { Entry, RawEntry } from './entry.js';
import { type Directory, hasNewName, type Item } from './format.js';
import { readFramed } from './frame.js';
import { nameSharer } from './names.js';
import { foldPath } from './paths.js';
import type { Plan } from './plan.js';
import { type JobOptions, Meter, totalSize } from './progress.js';

/** Roughly, in microseconds. */
const COST = { keptEntry: 2, newEntry: 12, byte: 0.0004, decodedByte: 0.003 };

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
  const shareName = nameSharer((index) => expected[index]?.name);
  const context = { ...original.context, fileName, folder, signal: options.signal, shareName };
  try {
    // The entries' paths follow from their names, which are compared, so the directory alone is read.
    const reread = await readFramed(written.archive, original.format, context, original.frame);
    if (reread.failure) throw reread.failure;
    const reader = new ContentReader();
    if (reread.entries.length !== expected.length) {
      throw new GrafsError('verification', `it lists ${reread.entries.length} entries instead of ${expected.length}`);
    }
    const meter = new Meter('verifying', totalSize(reread.entries), options);
    expected.forEach((item, index) => {
      const { name } = reread.entries[index];
      if (!sameName(reread, reread.entries[index], item))
        throw new GrafsError('verification', `it lists "${name}" instead of "${item.name}"`);
    });
    const comparer = new StoredComparer();
    // What the threads could not prove is looked at again here, to say what is wrong.
    for (const index of await unproved(comparison(expected, reread.entries, meter), context.threads)) {
      const item = expected[index];
      const entry = reread.entries[index];
      if (!item.content && (await comparer.same(item.entry as Entry, entry, meter))) continue;
      const wanted = item.content?.chunks() ?? original.chunks(item.entry as Entry);
      const isSame = await sameChunks(reader.chunks(entry), wanted, meter).catch((error) =>
        Promise.reject(inFile(error, entry.name)),
      );
      if (!isSame) throw new GrafsError('verification', `"${entry.name}" does not read back as it should`);
    }
    await reread.check?.();
  } catch (error) {
    if (!isBadInput(error)) throw error;
    const reason = `the new archive failed verification: ${error.message.replace(`${written.archive.name}: `, '')}`;
    throw new GrafsError('verification', reason, {
      file: original.source.name,
      hint: 'Nothing was changed.',
      cause: error,
    });
  }
}

function comparison(expected: Item[], entries: readonly RawEntry[], meter: Meter): Omit<Chores, 'collect'> {
  return {
    chore: { chore: 'compare', decodes: true },
    count: entries.length,
    costOf(index) {
      const { size, storedSize, codec, cipher, parts } = entries[index];
      if (!expected[index].content) return COST.keptEntry + storedSize * COST.byte;
      return COST.newEntry + size * (codec || cipher || parts ? COST.decodedByte : COST.byte);
    },
    entriesOf(index) {
      const { content, entry } = expected[index];
      return [entries[index], content ? plainEntry(content) : (entry as Entry)];
    },
    meter,
  };
}

function sameName(directory: Directory, entry: RawEntry, item: Item): boolean {
  if (entry.name === item.name) return true;
  if (directory.identity) return directory.identity(entry.name) === directory.identity(item.name);
  // A format may store a new name in its own letter case and with its own separator.
  return hasNewName(item) && foldPath(entry.name.replaceAll('\\', '/')) === foldPath(item.name.replaceAll('\\', '/'));
}
