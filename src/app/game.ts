import type { JobOptions } from '../archive/index.js';
import { type Backup, commit, listBackups, restore, withWorkspace } from '../commit/index.js';
import { BrowserFileSystem, type FolderAccess, HandleAccess } from '../files/browser/index.js';
import { joinPath } from '../files/index.js';
import { baseName, folderOfPath, GrafsError } from '../io/index.js';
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
import type { StagedGame } from '../road/stage-game.js';
import { Project } from './project.js';
import { catalogNotes, editOptions, hasBundle, stageAll } from './saving.js';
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
  const touched = touchedBy(staged);
  if (touched.size === 0) return { written: [], deleted: [], backups: [], notes: [] };
  const { files: own } = project.given;
  const known = own.filter(({ path }) => touched.has(path));
  const access = new HandleAccess(folder);
  const root = await findRoot(access, known.length > 0 ? known : own.slice(0, 1), folder.name);
  const catalogs = hasBundle(staged) ? await unopenedCatalogs(access, root, own) : [];
  if (catalogs.length === 0) {
    const saved = await write(project, staged, folder, root, job);
    return { ...saved, notes: [...saved.notes, ...(root === '' ? catalogNotes(project, staged) : [])] };
  }
  const prefix = root && `${root}/`;
  const whole = movedBelow(project, prefix, catalogs);
  const saved = await write(whole, await stageAll(whole, job), folder, '', job);
  const isOwn = (path: string): boolean => !catalogs.some((catalog) => catalog.path === path);
  return {
    ...saved,
    written: saved.written.flatMap(({ path, file }) => (isOwn(path) ? { path: path.slice(prefix.length), file } : [])),
    deleted: [...staged.deletions],
  };
}

function touchedBy({ archives, writes, deletions }: StagedGame): Set<string> {
  return new Set([...archives.flat(), ...writes.keys(), ...deletions]);
}

/** Unity's catalogues of checksums at and above `root`, which must change with a bundle that was opened without them. */
async function unopenedCatalogs(access: FolderAccess, root: string, own: DroppedFile[]): Promise<DroppedFile[]> {
  const { catalogsAbove } = await import('../road/addressables/index.js');
  const opened = new Set(own.map(({ path }) => joinPath(root, path)));
  const fileNames = async (folder: string): Promise<string[]> => (await access.list(folder)).map(({ name }) => name);
  const found: DroppedFile[] = [];
  for (const path of await catalogsAbove(root, { parentOf: folderOfPath, join: joinPath, fileNames })) {
    const file = !opened.has(path) && (await access.get(path));
    if (file instanceof Blob) found.push({ path, file });
  }
  return found;
}

/** The same work as seen from a folder further up, which holds `others` too. */
function movedBelow({ given, edits }: Project, prefix: string, others: DroppedFile[]): Project {
  const files = given.files.map(({ path, file }) => ({ path: prefix + path, file }));
  const moved = new Project({ ...given, files: [...files, ...others] });
  moved.setEdits({
    readers: new Map(Array.from(edits.readers, ([key, reader]) => [prefix + key, reader])),
    changes: edits.changes.map((change) => {
      const { place, path, to } = change;
      if (place.length > 0) return { ...change, place: [prefix + place[0], ...place.slice(1)] };
      return { ...change, path: prefix + path, to: to && prefix + to };
    }),
  });
  return moved;
}

async function write(
  project: Project,
  staged: StagedGame,
  folder: FileSystemDirectoryHandle,
  root: string,
  job: JobOptions,
): Promise<SavedIntoGame> {
  const touched = touchedBy(staged);
  const known = new Map(project.given.files.map(({ path, file }) => [path, file]));
  const access = new HandleAccess(folder);
  const files = new BrowserFileSystem(access, folder.name).at(root);
  const { backups, changed } = await withWorkspace(files, job, async (workspace) => {
    const inputs: [string, { stamp: string }][] = [];
    for (const path of touched) {
      const stat = await files.stat(path);
      const opened = known.get(path);
      if (stat && !(opened && isSameFile(await access.get(joinPath(root, path)), opened))) {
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
  const archive = isOfOneArchive && folderOfPath(first) === '' ? first : undefined;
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
