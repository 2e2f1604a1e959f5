import { foldPath } from '../../archive/index.js';
import { baseName, GrafsError } from '../../io/index.js';
import { sameFingerprint } from '../fingerprint.js';
import type { History } from '../record/history.js';
import type { Extraction } from '../record/record.js';
import type { Tree } from '../tree.js';
import { followPath } from './nested-folders.js';
import { measureEntry } from './raw-file.js';
import { addConflict, type Candidate, type Scope } from './scope.js';

/** A folder from `diff -o` that only adds files would otherwise fit any game. */
export function requireSameBase({ options }: Scope, { landmarks, archive: name }: Extraction, { archive }: Tree): void {
  if (options.force || !landmarks?.length || landmarks.some((path) => archive.findByIdentity(path))) return;
  const reason = `the folder holds changes to ${name}, and this has none of its files, such as ${landmarks[0]}`;
  throw new GrafsError('conflict', reason, { file: archive.source.name, hint: '--force applies them all the same.' });
}

/** Removes the entries that `diff -o` found gone, unless something else has changed them. */
export async function applyRemovals(scope: Scope, history: History, root: Tree): Promise<void> {
  for (const removal of history.extraction.removals ?? []) {
    const { tree, path } = await followPath(root, removal.path);
    const entry = tree.archive.findByIdentity(path);
    if (!entry) continue;
    const present = await measureEntry(history, tree.archive, entry);
    if (!present || sameFingerprint(removal, present)) scope.edits.remove([...tree.path, entry.path], entry.size);
    else addConflict(scope, removal.path, 'to be removed, and changed in the archive');
  }
}

/**
 * A folder carries its edits, not its unedited files. Whoever extracts a downloaded archive and updates their own from
 * that folder means the files, though, and must not be told that nothing changed.
 */
export async function requireEditsOrSameContent(
  { edits, options, history, files, prefix }: Scope,
  tree: Tree,
  candidates: readonly Candidate[],
): Promise<void> {
  if (!history || history.extraction.landmarks) return;
  const { extraction } = history;
  const { archive } = tree;
  const isRenamed = foldPath(extraction.archive) !== foldPath(baseName(archive.context.fileName));
  if (!isRenamed && !options.isAnotherFile?.(extraction, prefix, tree.path)) return;
  const origin = isRenamed ? extraction.archive : (extraction.location?.absolute ?? extraction.archive);
  if (!edits.isEmpty || edits.conflicts.length > 0 || candidates.some(({ line }) => line?.packed)) {
    edits.notes.push(
      `the folder came from ${origin}, so only what was edited in it since is applied; --no-record applies all of it`,
    );
    return;
  }
  const nestedFolders = extraction.nested.map(({ folder }) => `${folder}/`);
  for (const line of extraction.files) {
    if (!files.has(line.path) || nestedFolders.some((folder) => line.path.startsWith(folder))) continue;
    const entry = archive.findByIdentity(line.entry ?? line.path);
    const present = entry && (await measureEntry(history, archive, entry));
    if (present && sameFingerprint(line.asset ?? line, present)) continue;
    const reason = `the folder was extracted from ${origin} and has no edits, but ${line.path} is different here`;
    const hint = '--no-record puts in every file of the folder that differs.';
    throw new GrafsError('conflict', reason, { file: archive.source.name, hint });
  }
}
