import type { FileStat, FileSystem } from '../files/index.js';
import type { BackupSet, EditedState, OriginalFile } from './ledger.js';
import type { Versions } from './version.js';

/** The files that grafs replaced. `stamp` is `SIZE:INODE:MTIME:CTIME` of the version that it left, in nanoseconds. */
export type Version1Set = { path: string; stamp?: string; backup?: string }[];

/** How long the copying of a game's folder may take between one file and its backup. */
const COPYING_MS = 10 * 60_000;
/** FAT and ZIP files round times to this. */
const TIME_ROUNDING_MS = 2000;

export async function migrateSet(old: Version1Set, files: FileSystem, versions: Versions): Promise<BackupSet> {
  const originals: OriginalFile[] = [];
  const state: EditedState = [];
  let isAsLeft = true;
  const backups = await Promise.all(old.map(({ backup }) => (backup ? files.stat(backup) : undefined)));
  for (const { path, stamp, backup } of old) {
    originals.push({ path, backup, version: backup ? await versions.of(backup) : null });
    const stat = await files.stat(path);
    // A set without stamps is that of an update that was killed, and whose journal has since been finished.
    isAsLeft &&= stat !== undefined && (typeof stamp !== 'string' || isSameFile(stamp, stat, backups.find(Boolean)));
    if (isAsLeft) state.push([path, await versions.of(path)]);
  }
  return { files: originals, edits: isAsLeft ? [state] : [], isPartial: true };
}

/** Version 1 kept no hash, so the size and times must tell a copy of what grafs left from a patch. */
function isSameFile(stamp: string, file: FileStat, backup: FileStat | undefined): boolean {
  const [size, , modified, changed] = stamp.split(':').map(Number);
  if (file.size !== size) return false;
  const drift = Math.abs(file.modified - modified / 1e6);
  const isRounded = file.modified % 1000 === 0;
  if (drift < (isRounded ? TIME_ROUNDING_MS : 1)) return true;
  // A patch leaves the backup's time alone. A copy of the folder renews both.
  const wasFolderCopied = backup !== undefined && backup.modified > changed / 1e6;
  return wasFolderCopied && Math.abs(file.modified - backup.modified) < COPYING_MS;
}
