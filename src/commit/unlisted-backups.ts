import { type Archive, type JobOptions, Meter, totalSize } from '../archive/index.js';
import { type FileSystem, joinPath } from '../files/index.js';
import { baseName, type Folder, folderOf, folderOfPath, GrafsError, type Source } from '../io/index.js';
import { readContext, recognise } from '../library/open.js';
import { BACKUP_SUFFIX, NumberedCopies } from './backup-names.js';
import type { BackupSet, OriginalFile } from './ledger.js';
import type { Versions } from './version.js';

type State = 'edited' | 'current' | 'unknown';

/**
 * Backups that the ledger does not know: it was lost, or is of version 1, which kept only the newest set.
 * Each backup of a single file is a set. The backups of several files make one only if there is no choice among them.
 */
export async function unlistedSets(
  files: FileSystem,
  path: string,
  listed: readonly BackupSet[],
  versions: Versions,
): Promise<{ set: BackupSet; state: State }[]> {
  const known = new Set(listed.flatMap((set) => set.files.map(({ backup }) => backup)));
  const copies = new NumberedCopies(files);
  const members = listed.some((set) => !set.isPartial)
    ? [...new Set(listed.flatMap((set) => set.files.map((file) => file.path)))]
    : await partsOf(files, path);
  const kept: OriginalFile[][] = [];
  for (const member of members) {
    const backups: OriginalFile[] = [];
    for (const backup of await copies.existing(member, BACKUP_SUFFIX)) {
      const version = known.has(backup) ? null : await versions.of(backup);
      if (version) backups.push({ path: member, backup, version });
    }
    if (backups.length > 0) kept.push(backups);
  }
  if (kept.length === 0 || (members.length > 1 && listed.length > 0)) return [];
  if (members.length > 1 && kept.some((backups) => backups.length > 1)) {
    throw new GrafsError(
      'refused',
      'without .grafs-backups.json, nothing tells which backups of its parts go together',
      {
        file: files.nameOf(path),
        hint: 'Nothing was changed. Bring that file back from the folder that this one was copied from.',
      },
    );
  }
  const groups = members.length > 1 ? [kept.flat()] : kept[0].map((file) => [file]);
  const found: { set: BackupSet; state: State }[] = [];
  for (const group of groups) {
    const isNewest = listed.length === 0 && group === groups.at(-1);
    const unchanged = members.filter((member) => !group.some((file) => file.path === member));
    const others = await Promise.all(unchanged.map(async (path) => ({ path, version: await versions.of(path) })));
    const set: BackupSet = { files: [...group, ...others], edits: [], isPartial: true };
    found.push({ set, state: isNewest ? await stateByTimes(files, set, versions) : 'unknown' });
  }
  return found;
}

/**
 * grafs turns the old file into a backup after it has written the new one. So a file that is younger than that moment is
 * another's work, and a backup that is no older than the file is a copy, whose times prove nothing.
 */
async function stateByTimes(files: FileSystem, set: BackupSet, versions: Versions): Promise<State> {
  let isCurrent = true;
  let isCopy = false;
  let lastWritten = 0;
  let lastBackedUp = 0;
  for (const { path, version, backup } of set.files) {
    isCurrent &&= await versions.is(path, version);
    const written = (await files.stat(path))?.modified;
    lastWritten = Math.max(lastWritten, written ?? 0);
    const stat = backup ? await files.stat(backup) : undefined;
    lastBackedUp = Math.max(lastBackedUp, stat?.changed ?? stat?.modified ?? 0);
    if (stat && written) isCopy ||= Math.max(stat.modified, stat.created ?? 0) >= written;
  }
  if (isCurrent) return 'current';
  return !isCopy && lastWritten <= lastBackedUp ? 'edited' : 'unknown';
}

async function partsOf(files: FileSystem, path: string): Promise<string[]> {
  const folder = await files.at(folderOfPath(path)).openFolder();
  try {
    await open(folder, baseName(path));
    return [...new Set([path, ...[...folder.opened.keys()].map((part) => joinPath(folderOfPath(path), part))])];
  } finally {
    folder.close();
  }
}

async function open(folder: Folder, name: string): Promise<{ archive?: Archive; error?: GrafsError }> {
  const source = folder.open(name);
  if (!source) return {};
  return recognise(source, await readContext(name, { folder }));
}

/** Throws if an archive of several files would be damaged with `written` in place of some of them. */
export async function requireReadable(
  files: FileSystem,
  members: readonly string[],
  written: ReadonlyMap<string, Source>,
  job: JobOptions,
): Promise<void> {
  const root = folderOfPath(members[0]);
  const relative = (path: string): string => (root === '' ? path : path.slice(root.length + 1));
  const present = await files.at(root).openFolder();
  try {
    const restored = members.flatMap((path) => (written.has(path) ? [[relative(path), written.get(path)]] : []));
    const folder = folderOf(restored as [string, Source][], present);
    for (const path of members) {
      const { archive, error } = await open(folder, relative(path));
      if (error?.code === 'damaged' && members.length > 1) throw error;
      if (!archive) continue;
      // The backup of a single file is what it is, and may have been damaged all along.
      if (members.length > 1 || present.opened.size > 0) await readAll(archive, job);
      return;
    }
  } catch (error) {
    if (!(error instanceof GrafsError) || error.code !== 'damaged') throw error;
    throw new GrafsError('verification', `the backups do not fit its other files: ${error.message}`, {
      file: files.nameOf(members[0]),
      hint: 'Nothing was changed.',
      cause: error,
    });
  } finally {
    present.close();
  }
}

async function readAll(archive: Archive, job: JobOptions): Promise<void> {
  archive.requireComplete();
  const meter = new Meter('verifying', totalSize(archive.entries), job);
  for (const entry of archive.entries) for await (const chunk of archive.chunks(entry)) await meter.add(chunk.length);
  await archive.directory.check?.();
}
