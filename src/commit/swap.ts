import { bestEffort, copyFile, type FileSystem, joinPath, removeEmptyFolders } from '../files/index.js';
import { folderOfPath, GrafsError, messageOf } from '../io/index.js';
import { BACKUP_SUFFIX, NumberedCopies } from './backup-names.js';
import { type Journal, readJournal, removeJournal, type Step, type Version1Journal, writeJournal } from './journal.js';
import { TargetChecker } from './targets.js';
import { Versions } from './version.js';

/** Takes the steps. If one fails, those before it are undone. One step needs no journal, since a move is atomic. */
export async function swap(files: FileSystem, journal: Journal): Promise<void> {
  const needsJournal = journal.steps.length > 1;
  const taken: Step[] = [];
  try {
    if (needsJournal) await writeJournal(files, journal);
    for (const step of journal.steps) {
      await take(files, step);
      taken.push(step);
    }
  } catch (error) {
    if (needsJournal) await bestEffort(writeJournal(files, { ...journal, isAbandoned: true }));
    await rollBack(files, journal, taken).catch((cause) => {
      throw new GrafsError('system', `a change is half done, and undoing it failed too: ${messageOf(cause)}`, {
        file: files.nameOf(''),
        hint: 'Do not start the game. Close whatever has its files open and run grafs on it again, which undoes the rest.',
        cause: error,
      });
    });
    throw error;
  }
  await flush(files, journal.steps);
  if (needsJournal) await removeJournal(files, journal);
}

/** Finishes or undoes the commit whose journal is in this folder. The caller holds the lock. */
export async function recover(files: FileSystem): Promise<void> {
  const journal = await readJournal(files);
  if (!journal) return;
  if (journal.version === 1) return recoverVersion1(files, journal);
  const checker = new TargetChecker(files);
  const versions = new Versions(files);
  const taken: Step[] = [];
  const pending: Step[] = [];
  let canFinish = !journal.isAbandoned;
  for (const step of journal.steps) {
    for (const path of [step.path, step.staged, step.undo]) if (path) await checker.check(path);
    if (await versions.is(step.path, step.after)) taken.push(step);
    else if (await isUntouched(files, step, versions)) {
      pending.push(step);
      if (step.staged && !(await versions.is(step.staged, step.after))) canFinish = false;
    } else if (step.staged && (await files.stat(step.staged))) {
      // A patch has replaced a file that was still waiting. It was made for the old files, and it stands.
      canFinish = false;
    } else if (pending.length > 0 || (await hasWaitingFiles(files, journal))) canFinish = false;
  }
  if (!canFinish) {
    for (const step of taken) await requireUndo(files, step, versions);
    return rollBack(files, journal, taken);
  }
  for (const step of pending) {
    await files.makeFolder(folderOfPath(step.path));
    await take(files, step);
  }
  await flush(files, pending);
  await removeJournal(files, journal);
}

function take(files: FileSystem, { path, staged }: Step): Promise<void> {
  return staged ? files.move(staged, path) : files.remove(path);
}

/** A browser that cannot move files makes a new one empty, and fills it afterwards. */
async function isUntouched(files: FileSystem, step: Step, versions: Versions): Promise<boolean> {
  return (await versions.is(step.path, step.before)) || (!step.before && (await files.stat(step.path))?.size === 0);
}

async function hasWaitingFiles(files: FileSystem, { steps }: Journal): Promise<boolean> {
  const last = steps[steps.length - 1];
  return (await files.stat(last.staged ?? last.path)) !== undefined;
}

async function requireUndo(files: FileSystem, { path, before, undo }: Step, versions: Versions): Promise<void> {
  if (before === null || (undo && (await versions.is(undo, before)))) return;
  throw new GrafsError('damaged', 'a change to it was interrupted, and the files to finish or undo it are gone', {
    file: files.nameOf(path),
    hint: 'Copy the folder again with its hidden .grafs files, or repair the game and delete .grafs-commit.json.',
  });
}

async function rollBack(files: FileSystem, journal: Journal, taken: Step[]): Promise<void> {
  for (const { path, undo } of taken.toReversed()) {
    if (!undo) await files.remove(path);
    else if (folderOfPath(undo) === journal.workspace) await files.move(undo, path);
    else {
      const copy = joinPath(journal.workspace, 'undo');
      await files.makeFolder(journal.workspace);
      await files.remove(copy);
      await copyFile(files, undo, copy);
      await files.move(copy, path);
    }
  }
  await flush(files, taken);
  await removeEmptyFolders(files, journal.newFolders);
  await removeJournal(files, journal);
}

async function flush(files: FileSystem, steps: Step[]): Promise<void> {
  for (const folder of new Set(steps.map(({ path }) => folderOfPath(path)))) await files.flushFolder?.(folder);
}

/** Version 1 kept neither hashes nor old content, so its commits can only be finished. */
async function recoverVersion1(files: FileSystem, { workspace, swaps }: Version1Journal): Promise<void> {
  const checker = new TargetChecker(files);
  const pending: Step[] = [];
  let isPatched = false;
  for (const swap of swaps) {
    const staged = joinPath(workspace, swap.staged);
    if (!(await checker.check(staged))) continue;
    pending.push({ path: swap.target, staged, before: null, after: null });
    const target = await checker.check(swap.target);
    const [size, , modified] = String(swap.replaces).split(':').map(Number);
    if (!target || swap.replaces === null) isPatched ||= Boolean(target) || swap.replaces !== null;
    else if (target.size !== size) isPatched = true;
    else if (Math.abs(target.modified - modified / 1e6) >= 1)
      isPatched ||= !(await wasCopied(files, swap.target, staged));
  }
  if (!isPatched) for (const step of pending) await take(files, step);
  await flush(files, pending);
  await removeJournal(files);
}

/** Whether a file with a new time got it from a copy of the folder: it equals a backup, or the staged file is as new. */
async function wasCopied(files: FileSystem, path: string, staged: string): Promise<boolean> {
  const versions = new Versions(files);
  const backup = (await new NumberedCopies(files).existing(path, BACKUP_SUFFIX)).at(-1);
  if (backup && (await versions.is(backup, await versions.of(path)))) return true;
  const [file, waiting] = [await files.stat(path), await files.stat(staged)];
  return Boolean(file && waiting && waiting.modified >= file.modified);
}
