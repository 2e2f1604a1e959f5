import { chmodSync, chownSync, existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { type JobOptions, type Plan, sameChunks, verifyPlan } from '../../archive/index.js';
import { EMPTY_FOLDER, folderOf, GrafsError, type Source, splitExtension, stepsInside } from '../../io/index.js';
import { DiskFolder } from '../disk-folder.js';
import { changedWhileRead, FileSource, stampOf } from '../file-source.js';
import { ifPossible, reporting } from '../system-errors.js';
import { isInside } from '../walk.js';
import { writeNewFile } from '../write-file.js';
import { BACKUP_SUFFIX, Ledger, newestBackup, type Replaced, setAside } from './backups.js';
import { swapIn } from './lock.js';

/** Where a new archive goes. The folder is a real path, and locked. */
export interface Destination {
  folder: string;
  fileName: string;
  workspace: string;
}

/** A link to an archive stays a link: the file behind it is the one replaced. */
export function realLocation(path: string): string {
  return ifPossible(() => realpathSync.native(path)) ?? join(realpathSync.native(dirname(path)), basename(path));
}

/** The same for a file that is about to be written, whose folder is made if need be. */
export function outputLocation(path: string): Promise<string> {
  return reporting(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    return realLocation(path);
  });
}

/**
 * Writes a plan to the workspace, reads it back, and only then swaps it in. Returns the backups made.
 * `beforeSwap` runs when nothing but the renames is left to do.
 */
export async function commitPlan(
  plan: Plan,
  destination: Destination,
  options: JobOptions,
  beforeSwap?: () => void,
): Promise<string[]> {
  const { folder, fileName, workspace } = destination;
  const inputs = plan.original.context.folder;
  const isInPlace =
    inputs instanceof DiskFolder && inputs.root === folder && plan.original.context.fileName === fileName;
  const outputs = isInPlace ? changedFiles(plan, inputs) : allFiles(plan, destination);
  const before = new Map([...outputs.keys()].map((target) => [target, requireReplaceable(folder, target)]));

  const swaps = [...outputs.keys()].map((target, index) => ({ staged: String(index), target }));
  const staged = new Map<string, FileSource>();
  const flushes: Promise<void>[] = [];
  try {
    for (const swap of swaps) {
      const path = join(workspace, swap.staged);
      flushes.push((await writeNewFile(path, (outputs.get(swap.target) as Source).chunks())).durable);
      staged.set(swap.target, new FileSource(path, join(folder, swap.target)));
      inheritAccess(
        path,
        join(folder, swap.target),
        isInPlace || swap.target !== fileName ? undefined : plan.original.source,
      );
    }
    const archive = staged.get(fileName) ?? plan.original.source;
    const written = { archive, fileName, folder: folderOf(staged, isInPlace ? inputs : EMPTY_FOLDER) };
    await verifyPlan(plan, written, options).catch((error) => {
      throw outputs.size > 1 ? blamingName(error, plan.original.context.fileName, fileName) : error;
    });
    await Promise.all(flushes);
  } finally {
    await Promise.allSettled(flushes);
    for (const source of staged.values()) source.close();
  }

  options.signal?.throwIfAborted();
  const parts = inputs instanceof DiskFolder ? [...inputs.opened.values()] : [];
  const changed = [
    ...parts.filter(({ path, stamp }) => stampOf(path) !== stamp).map(({ name }) => name),
    ...[...before].flatMap(([target, stamp]) => (stampOf(join(folder, target)) === stamp ? [] : join(folder, target))),
  ];
  if (changed.length > 0) throw changedWhileRead(changed[0]);
  // Windows cannot replace a file that is open.
  plan.original.close();
  beforeSwap?.();
  const members = isInPlace ? [...inputs.opened.keys(), ...outputs.keys()] : [...outputs.keys()];
  return replaceWithBackups(destination, swaps, members);
}

/** An archive's files find each other by name, which is the likely fault where a copy has another. */
function blamingName(error: unknown, oldName: string, newName: string): unknown {
  if (oldName === newName || !(error instanceof GrafsError) || error.code !== 'verification') return error;
  const hint = `Nothing was changed. Its files find each other by name: call the copy ${oldName}, in another folder.`;
  return new GrafsError(error.code, error.reason, { file: error.file, hint, cause: error });
}

function changedFiles({ archive, siblings, original }: Plan, inputs: DiskFolder): Map<string, Source> {
  const files = new Map([...siblings].map(([path, content]) => [inputs.locate(path) ?? path, content]));
  if (archive !== original.source) files.set(original.context.fileName, archive);
  return files;
}

/** A copy needs every part, changed or not, each named after the copy as it was after the original. */
function allFiles({ archive, siblings, original }: Plan, { folder, fileName }: Destination): Map<string, Source> {
  const { folder: inputs, fileName: oldName } = original.context;
  const disk = inputs instanceof DiskFolder ? inputs : undefined;
  const parts = new Map<string, Source>(disk?.opened);
  for (const [path, content] of siblings) parts.set(disk?.locate(path) ?? path, content);
  parts.delete(oldName);
  const files = new Map<string, Source>();
  for (const [path, content] of parts) {
    const target = renamedLike(path, oldName, fileName);
    if (target === fileName || (disk?.root === folder && disk.opened.has(target))) {
      const reason = `the copy's part "${target}" would take the place of another file of the archive`;
      throw new GrafsError('refused', reason, {
        file: original.source.name,
        hint: 'Write the copy into another folder.',
      });
    }
    files.set(target, content);
  }
  return files.set(fileName, archive);
}

/** With `a_dir.vpk` copied to `b_dir.vpk`, `a_000.vpk` becomes `b_000.vpk`. */
function renamedLike(part: string, oldName: string, newName: string): string {
  let [oldStem] = splitExtension(oldName);
  let [newStem] = splitExtension(newName);
  const startsPart = (stem: string): boolean => part.toLowerCase().startsWith(stem.toLowerCase());
  while (!startsPart(oldStem) && oldStem.length > 1 && oldStem.at(-1) === newStem.at(-1)) {
    [oldStem, newStem] = [oldStem.slice(0, -1), newStem.slice(0, -1)];
  }
  return startsPart(oldStem) ? newStem + part.slice(oldStem.length) : part;
}

/** Returns the target's stamp. A reader, which may be a stranger's script, cannot send a file elsewhere. */
function requireReplaceable(folder: string, target: string): string | undefined {
  const path = join(folder, target);
  if (stepsInside(target)?.length) mkdirSync(dirname(path), { recursive: true });
  if (!stepsInside(target)?.length || !isInside(folder, realpathSync.native(dirname(path)))) {
    throw new GrafsError('refused', "it lies outside the archive's folder", { file: path });
  }
  if (existsSync(path) && !statSync(path).isFile())
    throw new GrafsError('refused', 'it exists and is not a regular file', { file: path });
  return stampOf(path);
}

/** An archive may be a program, or private. A new copy follows the original. */
function inheritAccess(staged: string, target: string, original: Source | undefined): void {
  const model = existsSync(target) ? target : original instanceof FileSource ? original.path : undefined;
  if (!model) return;
  const { mode, uid, gid } = statSync(model);
  if (model === target) ifPossible(() => chownSync(staged, uid, gid));
  ifPossible(() => chmodSync(staged, model === target ? mode : mode | 0o200));
}

/** `members` are all the archive's files, changed or not. */
async function replaceWithBackups(
  { folder, workspace }: Destination,
  swaps: { staged: string; target: string }[],
  members: string[],
): Promise<string[]> {
  const ledger = new Ledger(folder);
  const set: Replaced[] = [...(ledger.intactSetOf(members) ?? [])];
  const made: string[] = [];
  try {
    for (const { target } of swaps) {
      if (set.some(({ path }) => path === target)) continue;
      const path = join(folder, target);
      let backup = existsSync(path) ? await identicalBackup(path) : undefined;
      if (!backup && existsSync(path)) {
        backup = setAside(path, BACKUP_SUFFIX, workspace);
        made.push(backup);
      }
      set.push({ path: target, backup: backup && relative(folder, backup).replaceAll(sep, '/') });
    }
    // Saved first too, so that after a kill `restore` still knows which backups belong together.
    if (made.length > 0 && set.length > 1) ledger.save(set, members);
    swapIn(folder, workspace, swaps);
  } catch (error) {
    // A backup that is still a link to the archive in use would change along with it.
    if (existsSync(join(workspace, swaps[0].staged))) for (const backup of made) rmSync(backup, { force: true });
    throw error;
  }
  if (set.some(({ backup }) => backup)) {
    // The archive is in place. Without the ledger the next update merely makes one more backup.
    ifPossible(() =>
      ledger.save(
        set.map((file) => ({ ...file, stamp: stampOf(join(folder, file.path)) })),
        members,
      ),
    );
  }
  return made;
}

/** After a restore, or a run that was killed, the newest backup holds this version already. */
async function identicalBackup(path: string): Promise<string | undefined> {
  const backup = newestBackup(path);
  const kept = backup && ifPossible(() => new FileSource(backup));
  if (!kept) return undefined;
  const present = new FileSource(path);
  try {
    return kept.size === present.size && (await sameChunks(kept.chunks(), present.chunks())) ? backup : undefined;
  } finally {
    kept.close();
    present.close();
  }
}
