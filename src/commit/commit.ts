import type { JobOptions } from '../archive/index.js';
import { changedByAnother, type FileStat, removeEmptyFolders } from '../files/index.js';
import { folderOfPath } from '../io/index.js';
import { EDITED_SUFFIX } from './backup-names.js';
import { BackupPlan } from './backups.js';
import type { Commit } from './change.js';
import { readJournal, type Step } from './journal.js';
import { Staging } from './staging.js';
import { swap } from './swap.js';
import { TargetChecker } from './targets.js';
import { Versions } from './version.js';
import type { Workspace } from './workspace.js';

export interface Committed {
  /** The new backups, by the path of the file that each was made of. */
  backups: Map<string, string>;
  /** The same, with the copies that had the replaced version already. */
  kept: Map<string, string>;
  /** The files that changed. One that has its new content already is left alone. */
  changed: string[];
}

/** Changes all the files or none. They are written to the workspace and verified, and only then swapped in. */
export async function commit(workspace: Workspace, change: Commit, job: JobOptions = {}): Promise<Committed> {
  const { files } = workspace;
  const checker = new TargetChecker(files);
  const targets = new Map<string, FileStat | undefined>();
  for (const path of [...change.writes.keys(), ...(change.deletions ?? [])])
    targets.set(path, await checker.check(path));

  const versions = change.versions ?? new Versions(files, job);
  const staging = new Staging(workspace, change, versions, job);
  try {
    await versions.readAhead(targets.keys());
    const steps = await staging.write(targets);
    await staging.verify();
    const archives = archivesOf(change, steps);
    const concerns = archives.flat();
    const newFolders = [...checker.missingFolders];
    const isShared = (folder: string): boolean =>
      folder !== '' && !checker.missingFolders.has(folder) && !folder.startsWith('.grafs');
    await workspace.reachInto([...new Set(concerns.map(folderOfPath))].filter(isShared), newFolders, job);
    const backups = await planBackups(workspace, change, archives, steps, versions);
    await Promise.all(staging.flushes);

    job.signal?.throwIfAborted();
    for (const [path, before] of [...(change.inputs ?? []), ...targets]) {
      if ((await files.stat(path))?.stamp !== before?.stamp) throw changedByAnother(files.nameOf(path));
    }
    await change.beforeSwap?.();
    try {
      for (const folder of newFolders) await files.makeFolder(folder);
      await staging.link();
      await backups.carryOut(workspace);
      for (const step of steps.length > 1 ? steps : []) {
        if (step.before) step.undo = backups.copies.get(step.path) ?? (await workspace.duplicate(step.path));
      }
      await swap(files, { version: 2, workspace: workspace.path, steps, concerns, newFolders });
    } catch (error) {
      if (!(await readJournal(files))) {
        await backups.undo();
        await removeEmptyFolders(files, newFolders);
      }
      throw error;
    }
    return { backups: backups.newCopies, kept: backups.copies, changed: steps.map(({ path }) => path) };
  } finally {
    await Promise.allSettled(staging.flushes);
    await workspace.releaseSubfolders();
  }
}

/** The files of each archive that changes, and every other changed file by itself. */
function archivesOf({ archives = [] }: Commit, steps: Step[]): (readonly string[])[] {
  const changed = new Set(steps.map(({ path }) => path));
  const members = new Set(archives.flat());
  return [
    ...archives.filter((paths) => paths.some((path) => changed.has(path))).map((paths) => [...new Set(paths)]),
    ...[...changed].filter((path) => !members.has(path)).map((path) => [path]),
  ];
}

async function planBackups(
  { files }: Workspace,
  { backups = 'foreign', entryChanges = new Map() }: Commit,
  archives: (readonly string[])[],
  steps: Step[],
  versions: Versions,
): Promise<BackupPlan> {
  const plan = new BackupPlan(files, versions);
  const next = new Map(steps.map(({ path, after }) => [path, after]));
  if (backups === 'edited') {
    for (const { path, before } of steps) if (before) await plan.keep(path, EDITED_SUFFIX);
  } else if (backups !== 'never') {
    for (const members of archives) await plan.addArchive(members, next, backups === 'foreign');
  }
  for (const [archive, changes] of entryChanges) await plan.noteEntries(archive, changes);
  return plan;
}
