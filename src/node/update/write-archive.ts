import { type JobOptions, type Plan, verifyPlan } from '../../archive/index.js';
import { type Commit, commit, type Workspace } from '../../commit/index.js';
import { EMPTY_FOLDER, folderOf, GrafsError, type Source, splitExtension } from '../../io/index.js';
import { DiskFolder } from '../disk-folder.js';

/** Where a new archive goes. The folder is a real path, and the workspace's own. */
export interface Target {
  folder: string;
  fileName: string;
}

/** Writes a plan over its archive or as a copy, verifies it and swaps it in. Returns the backups made. */
export async function writeArchive(
  workspace: Workspace,
  plan: Plan,
  target: Target,
  { beforeSwap, entryChanges }: Pick<Commit, 'beforeSwap' | 'entryChanges'>,
  options: JobOptions,
): Promise<string[]> {
  const { folder, fileName } = target;
  const { original } = plan;
  const inputs = original.context.folder;
  const isInPlace = inputs instanceof DiskFolder && inputs.root === folder && original.context.fileName === fileName;
  const writes = isInPlace ? changedFiles(plan, inputs) : allFiles(plan, target);
  const change: Commit = {
    writes,
    archives: [[fileName, ...(isInPlace ? inputs.opened.keys() : []), ...writes.keys()]],
    backups: isInPlace ? 'foreign' : 'always',
    inputs: isInPlace ? inputs.opened : [],
    entryChanges: isInPlace ? entryChanges : undefined,
    accessLike: new Map([[fileName, original.source]]),
    verify(staged) {
      const archive = staged.get(fileName) ?? original.source;
      const written = { archive, fileName, folder: folderOf(staged, isInPlace ? inputs : EMPTY_FOLDER) };
      return verifyPlan(plan, written, options).catch((error) => {
        throw writes.size > 1 ? withRenameHint(error, original.context.fileName, fileName) : error;
      });
    },
    beforeSwap() {
      // Windows cannot replace a file that is open.
      original.close();
      return beforeSwap?.();
    },
  };
  const { backups } = await commit(workspace, change, options);
  return [...backups.values()].map((backup) => workspace.files.nameOf(backup));
}

/** An archive's files find each other by name, which is the likely fault where a copy has another. */
function withRenameHint(error: unknown, oldName: string, newName: string): unknown {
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
function allFiles({ archive, siblings, original }: Plan, { folder, fileName }: Target): Map<string, Source> {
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
