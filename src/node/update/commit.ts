import { type JobOptions, type Plan, verifyPlan } from '../../archive/index.js';
import { commit } from '../../commit/index.js';
import { Workspace } from '../../commit/workspace.js';
import { EMPTY_FOLDER, folderOf, GrafsError, type Source, splitExtension } from '../../io/index.js';
import { DiskFolder } from '../disk-folder.js';
import { NodeFileSystem } from '../file-system.js';

export { outputLocation, realLocation } from '../file-system.js';

/** Where a new archive goes. The folder is a real path, and locked. */
export interface Destination {
  folder: string;
  fileName: string;
  workspace: string;
}

/** Commits a plan, and returns the backups made. `beforeSwap` runs when nothing but the renames is left to do. */
export async function commitPlan(
  plan: Plan,
  destination: Destination,
  options: JobOptions,
  beforeSwap?: () => void,
): Promise<string[]> {
  const { folder, fileName } = destination;
  const { original } = plan;
  const inputs = original.context.folder;
  const isInPlace = inputs instanceof DiskFolder && inputs.root === folder && original.context.fileName === fileName;
  const writes = isInPlace ? changedFiles(plan, inputs) : allFiles(plan, destination);
  const files = new NodeFileSystem(folder);
  const { backups } = await commit(
    new Workspace(files, destination.workspace),
    {
      writes,
      archives: [[fileName, ...(isInPlace ? inputs.opened.keys() : []), ...writes.keys()]],
      backups: isInPlace ? 'foreign' : 'always',
      inputs: isInPlace ? inputs.opened : [],
      accessLike: new Map([[fileName, original.source]]),
      verify(staged) {
        const archive = staged.get(fileName) ?? original.source;
        const written = { archive, fileName, folder: folderOf(staged, isInPlace ? inputs : EMPTY_FOLDER) };
        return verifyPlan(plan, written, options).catch((error) => {
          throw writes.size > 1 ? blamingName(error, original.context.fileName, fileName) : error;
        });
      },
      beforeSwap() {
        original.close();
        beforeSwap?.();
      },
    },
    options,
  );
  return [...backups.values()].map((backup) => files.nameOf(backup));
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
