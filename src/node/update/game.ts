import { join, relative, sep } from 'node:path';
import { isEmptyChange } from '../../archive/index.js';
import { commit, removedEntries, type Workspace, withWorkspace } from '../../commit/index.js';
import { GrafsError } from '../../io/index.js';
import { collectEdits } from '../../road/edits/collect.js';
import { stageGame } from '../../road/stage-game.js';
import type { NestedPath } from '../../road/tree.js';
import type { DiskEditedFolder } from '../edited-folder.js';
import { versionOf } from '../file-source.js';
import { NodeFileSystem, realLocation } from '../file-system.js';
import { openGameTree } from '../game.js';
import { loadOptions } from '../open.js';
import { reporting } from '../system-errors.js';
import { isInside } from '../walk.js';
import { contentsInBackups } from './from-backups.js';
import { givenChanges, type UpdateOptions, type UpdateResult } from './options.js';
import { withRecorded } from './recorded.js';

/** Puts a folder's edits back into a game's archives and loose files, all of them or none. */
export function updateGame(
  path: string,
  folder: DiskEditedFolder | undefined,
  options: UpdateOptions,
): Promise<UpdateResult> {
  if (options.output !== undefined) {
    throw new GrafsError('usage', 'a game folder is updated in place', {
      file: path,
      hint: 'Copy the game, and update the copy.',
    });
  }
  if (options.dryRun) return update(path, folder, options);
  return withWorkspace(new NodeFileSystem(realLocation(path)), options, (workspace) =>
    update(path, folder, options, workspace),
  );
}

/** With no workspace it stops before writing. */
async function update(
  path: string,
  folder: DiskEditedFolder | undefined,
  options: UpdateOptions,
  workspace?: Workspace,
): Promise<UpdateResult> {
  const root = realLocation(path);
  const files = new NodeFileSystem(root);
  const folderInGame =
    folder && isInside(root, folder.realPath) ? relative(root, folder.realPath).replaceAll(sep, '/') : undefined;
  // A folder that holds the game, as the current one may, also holds much that is no part of it.
  const holdsGame = folder !== undefined && isInside(folder.realPath, root);
  folder?.excluded.add(root);
  const loaded = await loadOptions(options);
  const { tree, close } = await openGameTree(path, loaded, folderInGame ? (each) => each !== folderInGame : undefined);
  try {
    const realPath = ([step]: NestedPath): string => tree.archive.find(step)?.name ?? step;
    const version = (nested: NestedPath): string => versionOf(join(root, realPath(nested)));
    const removed = new Map<string, Promise<Set<string>>>();
    const edits = await collectEdits(tree, folder, {
      ...options,
      onlyRecordedLooseFiles: holdsGame,
      versionOf: version,
      inBackups: (nested) => contentsInBackups(join(root, realPath(nested)), nested.slice(1), loaded),
      removedFrom(nested) {
        const entries = removed.get(nested[0]) ?? removedEntries(files, realPath(nested));
        removed.set(nested[0], entries);
        return entries;
      },
      loadReading: (recorded) => loadOptions(withRecorded(options, recorded)),
    });
    const staged = await stageGame(tree, [...edits.changes, ...(await givenChanges(tree, options))], options);
    const result: UpdateResult = { ...staged.summary, backups: [], notes: [...edits.notes, ...staged.summary.notes] };
    if (!workspace || isEmptyChange(staged.summary)) return result;

    await edits.notePacked(staged.stored);
    const beforeSwap = (): void => {
      close();
      folder?.save(edits.records);
    };
    const { backups } = await reporting(path, () => commit(workspace, { ...staged, beforeSwap }, options));
    await edits.noteApplied(version);
    folder?.save(edits.records);
    return { ...result, written: path, backups: [...backups.values()].map((backup) => files.nameOf(backup)) };
  } finally {
    close();
  }
}
