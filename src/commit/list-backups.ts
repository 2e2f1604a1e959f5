import type { JobOptions } from '../archive/index.js';
import { type FileSystem, joinPath } from '../files/index.js';
import { folderOfPath } from '../io/index.js';
import { type BackupSet, LEDGER_NAME, Ledger } from './ledger.js';
import { unlistedSets } from './unlisted-backups.js';
import { Versions } from './version.js';
import { finishInterrupted } from './workspace.js';

export interface Backup {
  archive: string;
  /** From 1, the oldest of this archive. */
  number: number;
  /** The backup of each file of the archive that was replaced. */
  files: string[];
  /** When it was made, in ISO 8601, if known. */
  time?: string;
  /**
   * `edited`: the archive is grafs's edit of this backup. `current`: it is the same as this backup.
   * `other`: it does not come from this backup. `unknown`: no ledger tells. `missing`: a file of the backup is gone.
   */
  state: 'edited' | 'current' | 'other' | 'unknown' | 'missing';
}

export interface Candidate {
  set: BackupSet;
  backup: Backup;
}

/** The backups of the archive at `path`, or with `''` of every archive and file in the folder and below. */
export async function listBackups(files: FileSystem, path: string, job: JobOptions = {}): Promise<Backup[]> {
  await finishInterrupted(files, path || undefined, job);
  return (await findCandidates(files, path, new Versions(files, job))).flat().map(({ backup }) => backup);
}

/** For each file that is now grafs's edit, the backup of what it was, or null if grafs added it. */
export async function uneditedFiles(
  files: FileSystem,
  path: string,
  job: JobOptions = {},
): Promise<Map<string, string | null>> {
  const found = new Map<string, string | null>();
  for (const { set, backup } of (await findCandidates(files, path, new Versions(files, job))).flat()) {
    if (backup.state !== 'edited' || set.isReplaced || set.edits.length === 0) continue;
    for (const file of set.files) if (file.backup || file.version === null) found.set(file.path, file.backup ?? null);
  }
  return found;
}

/** For each archive, its backups from the oldest. */
export async function findCandidates(files: FileSystem, path: string, versions: Versions): Promise<Candidate[][]> {
  const found: Candidate[][] = [];
  for (const folder of path === '' ? await foldersWithLedgers(files, '') : [folderOfPath(path)]) {
    const ledger = await Ledger.load(files, folder);
    const seen = new Set<BackupSet>();
    for (const archive of path === '' ? ledger.archives() : [path]) {
      const sets = (await ledger.setsOf([archive], versions)).filter((set) => !seen.has(set)).reverse();
      const match = await ledger.match([archive], versions);
      const candidates: Candidate[] = [];
      const add = async (set: BackupSet, state: Backup['state']): Promise<void> => {
        const kept = set.files.flatMap(({ backup }) => backup ?? []);
        const isWhole = (await Promise.all(kept.map((backup) => files.stat(backup)))).every(Boolean);
        const number = candidates.length + 1;
        const shown = isWhole || state === 'current' ? state : 'missing';
        candidates.push({ set, backup: { archive, number, files: kept, time: set.time, state: shown } });
      };
      if (path !== '') {
        for (const { set, state } of await unlistedSets(files, path, sets, versions)) await add(set, state);
      }
      for (const set of sets) {
        seen.add(set);
        await add(set, set !== match?.set ? 'other' : match.isEdited ? 'edited' : 'current');
      }
      if (candidates.length > 0) found.push(candidates);
    }
  }
  return found;
}

async function foldersWithLedgers(files: FileSystem, folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const { name, kind } of await files.list(folder)) {
    if (name === LEDGER_NAME) found.push(folder);
    else if (kind === 'folder' && !name.startsWith('.grafs')) {
      found.push(...(await foldersWithLedgers(files, joinPath(folder, name))));
    }
  }
  return found.sort();
}
