import { type Archive, type Entry, holds } from '../../archive/index.js';
import { GrafsError, MemorySource, type Source } from '../../io/index.js';
import { mergeLines } from '../../merge/index.js';
import { type Fingerprint, fingerprintOf, sameFingerprint } from '../fingerprint.js';
import { isGame } from '../game.js';
import { type History, packedAs } from '../record/history.js';
import type { RecordedFile } from '../record/record.js';
import { displayPath, type Tree } from '../tree.js';
import { isClutter } from './folder.js';
import { addConflict, type Candidate, type Scope } from './scope.js';

const MERGED_BYTES = 16 * 2 ** 20;

/** Decides on a file that matches no entry. `path` is the one it would have in the archive. */
export async function considerAdding(scope: Scope, tree: Tree, path: string, candidate: Candidate): Promise<void> {
  const { edits, history, options } = scope;
  const { file, line } = candidate;
  if (!line && isClutter(path)) {
    scope.clutter.push(scope.prefix + candidate.path);
    return;
  }
  if (history && line?.size !== undefined) {
    if (await history.isAsExtracted(line, file)) return;
    addConflict(scope, candidate.path, 'edited here, but no longer in the archive');
    return;
  }
  const target = [...tree.path, path];
  const depth = isGame(tree.root.archive) ? 1 : 0;
  const removed = line && target.length > depth ? await options.removedFrom?.(target.slice(0, depth)) : undefined;
  if (line && removed?.has(displayPath(target.slice(depth))) && (await history?.isAsPacked(line, file))) {
    const name = scope.prefix + candidate.path;
    edits.notes.push(`${name} has been removed from the archive, and is not added again until you edit it`);
  } else if (options.add !== false) put(scope, { path: target }, candidate, file);
}

/** Decides on a file that is in its entry's own format. */
export async function considerReplacing(scope: Scope, tree: Tree, entry: Entry, candidate: Candidate): Promise<void> {
  const { history, isSameVersion } = scope;
  const { path, file, line } = candidate;
  const target = { path: [...tree.path, entry.path], sizeBefore: entry.size };
  if (await holds(tree.archive, entry, file, scope.meter)) return;
  if (!history || (!line && isSameVersion)) return put(scope, target, candidate, file);
  if (!line) return addConflict(scope, path, 'not extracted here, and the archive has changed');

  const present = await measureEntry(history, tree.archive, entry);
  // A damaged entry is nobody's edit, and the file repairs it.
  if (!present) return put(scope, target, candidate, file);
  const packed = packedAs(line, present);
  const isAsExtracted = await history.isAsExtracted(line, file);
  if (isAsExtracted && !packed && sameFingerprint(line, present) && !isSameVersion) {
    // The file and the entry differ, and yet both have the CRC that a record of version 1 knows them by.
    return addConflict(scope, path, 'it differs from its entry, and the record is too old to tell which has changed');
  }
  if (packed ? !packed.file : sameFingerprint(line, present)) return put(scope, target, candidate, file);
  if (packed?.file ? sameFingerprint(packed.file, await history.measureFile(file)) : isAsExtracted) return;

  // After an earlier merge, the entry is the user's text of that time with the patch in it.
  const merged = await mergeWithPatch(history, packed?.file ?? line, file, tree.archive, entry);
  if (!merged) return addConflict(scope, path, 'edited here, and changed in the archive');
  if (await holds(tree.archive, entry, merged)) return;
  scope.edits.notes.push(`${scope.prefix}${path} was merged line by line with the changes that the archive has had`);
  await history.saved.add(file.read());
  put(scope, target, candidate, merged, await fingerprintOf(file.chunks()));
}

function put(
  scope: Scope,
  target: { path: string[]; sizeBefore?: number },
  { path, line }: Candidate,
  content: Source,
  file?: Fingerprint,
): void {
  const { edits, history } = scope;
  edits.put({ ...target, content, origin: scope.prefix + path });
  if (history)
    edits.pendingLines.push({ history, line: line ?? { path }, target: target.path, content, facts: { file } });
}

/** Undefined if the entry is damaged. */
export async function measureEntry(history: History, archive: Archive, entry: Entry): Promise<Fingerprint | undefined> {
  try {
    return await history.measure(archive.chunks(entry));
  } catch (error) {
    if (error instanceof GrafsError && error.code === 'damaged') return undefined;
    throw error;
  }
}

async function mergeWithPatch(
  history: History,
  base: Fingerprint | RecordedFile,
  file: Source,
  archive: Archive,
  entry: Entry,
): Promise<Source | undefined> {
  const original = Math.max(file.size, entry.size) <= MERGED_BYTES ? await history.saved.find(base) : undefined;
  if (!original) return undefined;
  const merged = await mergeLines(original, file.read(), await archive.read(entry));
  return merged && new MemorySource(merged, file.name);
}
