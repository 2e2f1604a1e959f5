import type { JobOptions } from '../archive/index.js';
import { type Backup, commit, listBackups, restore, withWorkspace } from '../commit/index.js';
import { BrowserFileSystem, type FolderAccess, HandleAccess } from '../files/browser/index.js';
import { joinPath, parentPath } from '../files/index.js';
import { baseName, GrafsError } from '../io/index.js';
import { BLOB_SCRATCH, blobOf, PooledBlob } from '../library/blobs.js';
import { toBlob } from '../library/edit.js';
import {
  createMod,
  type InstalledMod,
  installerPage,
  installMod,
  listMods,
  Mod,
  type ModResult,
  stagedGame,
  uninstallMod,
} from '../mods/index.js';
import type { Project } from './project.js';
import { editOptions, stageAll } from './saving.js';
import { nestedChanges } from './staging.js';
import type { Download, DroppedFile } from './state.js';

/** How many folders are looked through for the files that the user has open. */
const MOST_FOLDERS = 2000;

interface InFolder {
  folder: FileSystemDirectoryHandle;
}

function fileSystemOf(folder: FileSystemDirectoryHandle): BrowserFileSystem {
  return new BrowserFileSystem(new HandleAccess(folder), folder.name);
}

export interface SavedIntoGame {
  /** The user's files that were written, as they now are. */
  written: DroppedFile[];
  deleted: string[];
  backups: string[];
  notes: string[];
}

/** Writes the unsaved changes over the user's files, with the verification and the backups of `grafs update`. */
export async function saveIntoGame(project: Project, { folder }: InFolder, job: JobOptions): Promise<SavedIntoGame> {
  const staged = await stageAll(project, job);
  const touched = new Set([...staged.archives.flat(), ...staged.writes.keys(), ...staged.deletions]);
  if (touched.size === 0) return { written: [], deleted: [], backups: [], notes: [] };
  const { files: own } = project.given;
  const known = own.filter(({ path }) => touched.has(path));
  const access = new HandleAccess(folder);
  const root = await findRoot(access, known.length > 0 ? known : own.slice(0, 1), folder.name);
  const files = new BrowserFileSystem(access, folder.name).at(root);
  const { backups, changed } = await withWorkspace(files, job, async (workspace) => {
    const inputs: [string, { stamp: string }][] = [];
    for (const path of touched) {
      const stat = await files.stat(path);
      const opened = known.find((each) => each.path === path);
      if (stat && !(opened && isSameFile(await access.get(joinPath(root, path)), opened.file))) {
        const hint = 'Nothing was written. Open the folder again.';
        throw new GrafsError('conflict', 'it is not the file that you opened', { file: files.nameOf(path), hint });
      }
      if (stat) inputs.push([path, stat]);
    }
    return commit(workspace, { ...staged, inputs }, job);
  });
  const written: DroppedFile[] = [];
  for (const path of changed) {
    const file = await access.get(joinPath(root, path));
    if (file instanceof Blob) written.push({ path, file });
  }
  return { written, deleted: [...staged.deletions], backups: [...backups.values()], notes: staged.summary.notes };
}

function isSameFile(found: File | 'folder' | undefined, opened: Blob): boolean {
  return found instanceof File && found.size === opened.size && found.lastModified === (opened as File).lastModified;
}

/** The one folder, at or below the chosen one, from which these files were opened. */
async function findRoot(access: FolderAccess, opened: readonly DroppedFile[], name: string): Promise<string> {
  const folders = [''];
  const found: string[] = [];
  for (const folder of folders) {
    let holdsAll = true;
    for (const { path, file } of opened) holdsAll &&= isSameFile(await access.get(joinPath(folder, path)), file);
    if (holdsAll && folder === '') return folder;
    if (holdsAll) found.push(folder);
    for (const child of folders.length < MOST_FOLDERS ? await access.list(folder) : []) {
      if (child.kind === 'folder' && !child.name.startsWith('.')) folders.push(joinPath(folder, child.name));
    }
  }
  if (found.length === 1) return found[0];
  const what = baseName(opened[0].path);
  const reason = found.length > 1 ? `it holds several copies of ${what}` : `it does not hold ${what} as you opened it`;
  const hint = 'Nothing was written. Choose the folder that you opened it from.';
  throw new GrafsError('refused', reason, { file: name, hint });
}

export interface ModRequest {
  name: string;
  description?: string;
  /** The template of the installer page, where that is wanted in place of the `.grafsmod`. */
  template?: string;
}

/** A mod of the unsaved changes. */
export async function makeMod(
  project: Project,
  { name, description, template }: ModRequest,
  job: JobOptions,
): Promise<{ download: Download; notes: string[] }> {
  const { changes } = project.edits;
  const tops = new Set(changes.map(({ place, path }) => place[0] ?? path));
  await project.requireUnchanged(tops);
  const options = editOptions(project, job);
  const edited = await stagedGame(await project.openStored(), nestedChanges(changes), options);
  const [first] = tops;
  const isOfOneArchive = !project.given.isFolder && tops.size === 1 && changes[0].place.length > 0;
  const archive = isOfOneArchive && parentPath(first) === '' ? first : undefined;
  const mod = await createMod(await project.openStored(), edited, { ...options, name, description, archive });
  const { file, manifest, notes } = mod;
  if (template === undefined) return { download: { name: `${name}.grafsmod`, blob: toBlob(file) }, notes };
  const blob = new Blob(Array.from(installerPage(template, file, manifest), (piece) => blobOf(piece)));
  return { download: { name: `${name}.html`, blob }, notes };
}

export interface GameState {
  mods: InstalledMod[];
  backups: Backup[];
}

function modOptions({ given }: Project, job: JobOptions): JobOptions & Parameters<typeof listMods>[1] {
  return { ...job, key: given.settings.key, scratch: BLOB_SCRATCH };
}

export async function gameState(project: Project, { folder }: InFolder, job: JobOptions): Promise<GameState> {
  const files = fileSystemOf(folder);
  return { mods: await listMods(files, modOptions(project, job)), backups: await listBackups(files, '', job) };
}

export async function install(
  project: Project,
  { folder, mod, allowPrograms }: InFolder & { mod: DroppedFile; allowPrograms: boolean },
  job: JobOptions,
): Promise<ModResult> {
  const opened = await Mod.open(new PooledBlob(mod.file, mod.path), { name: mod.path, scratch: BLOB_SCRATCH });
  return installMod(fileSystemOf(folder), opened, { ...modOptions(project, job), allowPrograms });
}

export function uninstall(
  project: Project,
  { folder, name }: InFolder & { name: string },
  job: JobOptions,
): Promise<ModResult> {
  return uninstallMod(fileSystemOf(folder), name, modOptions(project, job));
}

/** Returns the paths of the files that were put back. */
export async function restoreArchive(
  _: Project,
  { folder, archive }: InFolder & { archive: string },
  job: JobOptions,
): Promise<string[]> {
  return (await restore(fileSystemOf(folder), archive, job)).restored.map(({ path }) => path);
}
