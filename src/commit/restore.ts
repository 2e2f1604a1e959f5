import type { JobOptions } from '../archive/index.js';
import type { FileSystem } from '../files/index.js';
import { GrafsError } from '../io/index.js';
import type { CopyOf } from './change.js';
import { commit } from './commit.js';
import type { BackupSet } from './ledger.js';
import { type Candidate, findCandidates } from './list-backups.js';
import { requireReadable } from './unlisted-backups.js';
import { Versions } from './version.js';
import { withWorkspace } from './workspace.js';

export interface RestoreOptions extends JobOptions {
  /** Which backup: its number in `listBackups`, or the name of one of its files. By default the one that fits. */
  backup?: number | string;
  /** Also replaces a version that grafs did not write, such as a game's patch. */
  force?: boolean;
}

export interface Restored {
  path: string;
  /** Absent for a file that grafs had added, and has now taken away. */
  backup?: string;
  /** Where the version that was replaced is kept. */
  edited?: string;
}

export interface RestoreResult {
  restored: Restored[];
  /** In a game folder, the archives that were left as they are, since something else has changed them. */
  skipped: string[];
}

/** Puts back what grafs's edits replaced, in one archive or with `''` in a whole game. Backups and edited versions are kept. */
export function restore(files: FileSystem, path: string, options: RestoreOptions = {}): Promise<RestoreResult> {
  return withWorkspace(files, options, async (workspace) => {
    const versions = new Versions(files, options);
    const archives = await findCandidates(files, path, versions);
    if (archives.length === 0) throw new GrafsError('not-found', 'it has no backup', { file: files.nameOf(path) });
    if (path === '' && options.backup !== undefined) {
      throw new GrafsError('usage', 'a backup can be chosen only for one archive, not for a folder');
    }
    const chosen = archives.map((candidates) => choose(files, candidates, options));
    const skipped = archives.filter((_, index) => !chosen[index]).map(([{ backup }]) => backup.archive);
    if (skipped.length === archives.length) throw notOurs(files, archives[0]);
    const sets = chosen.flatMap((candidate) => candidate?.set ?? []);

    const restored: Restored[] = [];
    const inputs: [string, { stamp: string }][] = [];
    for (const set of sets) restored.push(...(await filesToRestore(files, set, versions, inputs)));
    const writes = new Map<string, CopyOf>();
    for (const { path, backup } of restored) if (backup) writes.set(path, { copyOf: backup });
    const members = (set: BackupSet): string[] => set.files.map((file) => file.path);
    const { kept } = await commit(
      workspace,
      {
        writes,
        deletions: restored.filter(({ backup }) => !backup).map((file) => file.path),
        archives: sets.map(members),
        backups: 'edited',
        inputs,
        async verify(written) {
          // The hashes of a complete set prove that these files were once together. A partial one has to be read.
          for (const set of sets) if (set.isPartial) await requireReadable(files, members(set), written, options);
        },
      },
      options,
    );
    for (const file of restored) file.edited = kept.get(file.path);
    return { restored, skipped };
  });
}

/** Undefined where restoring might undo what another program did. */
function choose(files: FileSystem, candidates: Candidate[], options: RestoreOptions): Candidate | undefined {
  const fits = ({ backup }: Candidate): boolean => backup.state === 'edited' || backup.state === 'current';
  if (options.backup === undefined) {
    const missing = candidates.findLast(({ backup }) => backup.state === 'missing');
    const newest = candidates[candidates.length - 1];
    return candidates.findLast(fits) ?? (options.force || missing === newest ? newest : undefined);
  }
  const wanted = String(options.backup).toLowerCase();
  const named = candidates.findLast(
    ({ backup }) => String(backup.number) === wanted || backup.files.some((name) => name.toLowerCase() === wanted),
  );
  if (named) return fits(named) || options.force ? named : undefined;
  throw new GrafsError('not-found', `it has no backup "${options.backup}"`, {
    file: files.nameOf(candidates[0].backup.archive),
    hint: 'List its backups with --list.',
  });
}

function notOurs(files: FileSystem, candidates: Candidate[]): GrafsError {
  const reason = candidates.every(({ backup }) => backup.state === 'unknown')
    ? 'no ledger says that grafs wrote this version, so the backup may be older than a patch of the game'
    : 'grafs did not write this version from that backup, so restoring it could undo a patch of the game or a mod';
  return new GrafsError('refused', reason, {
    file: files.nameOf(candidates[0].backup.archive),
    hint: 'Nothing was changed. --list shows the backups, and --force puts one back all the same.',
  });
}

async function filesToRestore(
  files: FileSystem,
  set: BackupSet,
  versions: Versions,
  inputs: [string, { stamp: string }][],
): Promise<Restored[]> {
  const restored: Restored[] = [];
  for (const { path, version, backup } of set.files) {
    const stat = await files.stat(path);
    if (stat) inputs.push([path, stat]);
    if (backup && !(await files.stat(backup)) && !(version && (await versions.is(path, version)))) {
      throw new GrafsError('not-found', 'this backup is missing', { file: files.nameOf(backup) });
    }
    if (await versions.is(path, version)) continue;
    if (version !== null && !backup) {
      throw new GrafsError('refused', 'it has changed since the backup of the other parts, which would not fit it', {
        file: files.nameOf(path),
        hint: 'Nothing was changed. Let the game repair its files.',
      });
    }
    if (backup && !(await versions.is(backup, version))) {
      const context = { file: files.nameOf(backup), hint: 'Nothing was changed.' };
      throw new GrafsError('damaged', 'this backup has changed since grafs made it', context);
    }
    restored.push({ path, backup });
  }
  return restored;
}
