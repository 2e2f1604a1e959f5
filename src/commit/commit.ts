import { type ChangeSummary, type JobOptions, Meter } from '../archive/index.js';
import {
  bestEffort,
  changedByAnother,
  type FileStat,
  type OpenFile,
  parentPath,
  removeEmptyFolders,
  withFile,
} from '../files/index.js';
import { GrafsError, Source } from '../io/index.js';
import { EDITED_SUFFIX } from './backup-names.js';
import { BackupPlan } from './backups.js';
import { readJournal, type Step } from './journal.js';
import { swap } from './swap.js';
import { TargetChecker } from './targets.js';
import { Versions, versionHasher } from './version.js';
import { lock, type Workspace } from './workspace.js';

const FLUSHES_AT_ONCE = 32;
const OPEN_AT_ONCE = 128;

/** Content that lies in the folder already. A file that the same commit replaces or deletes is linked, not copied. */
export interface CopyOf {
  copyOf: string;
}

/** All paths are those of the workspace's file system. */
export interface Commit {
  writes: ReadonlyMap<string, Source | CopyOf>;
  deletions?: readonly string[];
  /**
   * The files of each archive that changes, whether or not they change themselves, with the main one first.
   * They are backed up and restored together. Any other path stands alone.
   */
  archives?: readonly (readonly string[])[];
  /**
   * What becomes of the files that are replaced or deleted.
   * - `foreign`, the default, is for edits: a version that grafs did not write is kept as `FILE.bak`.
   * - `always` is for content that does not derive from the file that it replaces.
   * - `edited` keeps each as `FILE.edited`, and `never` keeps none.
   */
  backups?: 'foreign' | 'always' | 'edited' | 'never';
  /** Reads the written files back, by their paths to be, and throws if they are wrong. */
  verify?(written: Map<string, Source>): Promise<void>;
  /** The stamps of the files that the new content was made from. Nothing is swapped if one has changed. */
  inputs?: Iterable<readonly [path: string, file: { stamp: string }]>;
  /** Runs when only the swap is left. Close the inputs here: Windows cannot replace an open file. */
  beforeSwap?(): unknown;
  /** By archive, the entries added and removed, for `removedEntries`. */
  entryChanges?: ReadonlyMap<string, Omit<ChangeSummary, 'replaced'>>;
  /** By path, an open file whose permissions a new file takes. One that replaces a file takes that file's. */
  accessLike?: ReadonlyMap<string, Source>;
}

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

  const versions = new Versions(files, job);
  const flushes: Promise<void>[] = [];
  const subfolderLocks: string[] = [];
  try {
    const staged = await stage(workspace, change, targets, versions, flushes, job);
    await verify(workspace, change, staged);
    const steps = staged.filter(({ before, after }) => before !== after);
    const archives = archivesOf(change, steps);
    const concerns = archives.flat();
    for (const folder of [...new Set(concerns.map(parentPath))].sort()) {
      const isShared = folder !== '' && !checker.missingFolders.has(folder) && !folder.startsWith('.grafs');
      if (isShared) subfolderLocks.push(await lock(files, folder, job));
    }
    const backups = await planBackups(workspace, change, archives, steps, versions);
    await Promise.all(flushes);

    job.signal?.throwIfAborted();
    for (const [path, before] of [...(change.inputs ?? []), ...targets]) {
      if ((await files.stat(path))?.stamp !== before?.stamp) throw changedByAnother(files.nameOf(path));
    }
    await change.beforeSwap?.();
    const newFolders = [...checker.missingFolders];
    try {
      for (const folder of newFolders) await files.makeFolder(folder);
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
    await Promise.allSettled(flushes);
    for (const path of subfolderLocks) await bestEffort(files.remove(path));
  }
}

/** Writes the new files into the workspace. The disk catches up in the background, until `flushes` resolve. */
async function stage(
  workspace: Workspace,
  { writes, deletions = [], accessLike }: Commit,
  targets: ReadonlyMap<string, FileStat | undefined>,
  versions: Versions,
  flushes: Promise<void>[],
  job: JobOptions,
): Promise<Step[]> {
  const { files } = workspace;
  const total = [...writes.values()].reduce((sum, content) => sum + (content instanceof Source ? content.size : 0), 0);
  const meter = new Meter('writing', total, job);
  const write = async (staged: string, content: Source): Promise<string> => {
    const hasher = await versionHasher();
    async function* chunks(): AsyncGenerator<Uint8Array> {
      for (const chunk of content.chunks()) {
        hasher.update(chunk);
        yield chunk;
        await meter.add(chunk.length);
      }
    }
    flushes.push((await files.write(staged, chunks())).durable);
    // Each flush holds a file open.
    await flushes.at(-FLUSHES_AT_ONCE);
    return hasher.version();
  };
  const steps: Step[] = [];
  for (const [path, content] of writes) {
    const staged = workspace.newPath();
    let after: Step['after'];
    try {
      if (content instanceof Source) after = await write(staged, content);
      else if (targets.has(content.copyOf) && (await files.link?.(content.copyOf, staged))) {
        after = await versions.of(content.copyOf);
      } else after = await withFile(files, content.copyOf, (file) => write(staged, file));
    } catch (error) {
      throw renamed(error, files.nameOf(staged), files.nameOf(path));
    }
    const model = targets.get(path) ? path : content instanceof Source ? accessLike?.get(path) : content.copyOf;
    if (model) await files.copyAccess?.(model, staged);
    steps.push({ path, staged, before: null, after });
  }
  for (const path of deletions) steps.push({ path, before: null, after: null });
  for (const step of steps) step.before = await versions.of(step.path);
  return steps;
}

/** The user knows the file that a staged one is to become. */
function renamed(error: unknown, staged: string, target: string): unknown {
  if (!(error instanceof GrafsError) || error.file !== staged) return error;
  return new GrafsError(error.code, error.reason, { file: target, hint: error.hint, cause: error.cause });
}

async function verify({ files }: Workspace, change: Commit, steps: Step[]): Promise<void> {
  if (!change.verify) return;
  const opened: OpenFile[] = [];
  try {
    const written = new Map<string, Source>();
    const archiveFiles = change.archives && new Set(change.archives.flat());
    for (const { path, staged, after } of steps) {
      if (!staged) continue;
      const file = await files.open(staged);
      opened.push(file);
      const name = files.nameOf(path);
      // More loose files may change than a process can have open. One that has the right version equals its source.
      if (opened.length > OPEN_AT_ONCE && !archiveFiles?.has(path)) {
        (opened.pop() as OpenFile).close();
        const content = change.writes.get(path);
        if (!(await new Versions(files).is(staged, after))) throw changedByAnother(files.nameOf(staged));
        if (content instanceof Source) written.set(path, content);
      } else written.set(path, file.slice(0, file.size, name));
    }
    await change.verify(written);
  } finally {
    for (const file of opened) file.close();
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
