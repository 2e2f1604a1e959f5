import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { JobOptions } from '../../archive/index.js';
import { type Backup, listBackups, type Restored, type RestoreOptions, restore } from '../../commit/index.js';
import { NodeFileSystem, realLocation } from '../file-system.js';
import { requirePath } from '../open.js';
import { reporting } from '../system-errors.js';

export type { Backup, Restored, RestoreOptions };

export interface RestoreFileOptions extends RestoreOptions {
  /** Told of each archive in a game folder that is left as it is, since something else has changed it. */
  onSkip?(path: string): void;
}

function locate(path: string): [files: NodeFileSystem, archive: string] {
  requirePath(path);
  const location = realLocation(path);
  return statSync(location, { throwIfNoEntry: false })?.isDirectory()
    ? [new NodeFileSystem(location), '']
    : [new NodeFileSystem(dirname(location)), basename(location)];
}

/** Puts back what grafs's edits replaced, in an archive or a game folder. The backups stay, and so do the edited versions. */
export function restoreArchiveFile(path: string, options: RestoreFileOptions = {}): Promise<Restored[]> {
  return reporting(path, async () => {
    const [files, archive] = locate(path);
    const backup = typeof options.backup === 'string' ? basename(options.backup) : options.backup;
    const { restoringWithCatalogs } = await import('./addressables.js');
    const run = (): ReturnType<typeof restore> => restore(files, archive, { ...options, backup });
    const { restored, skipped } = await restoringWithCatalogs(realLocation(path), run);
    for (const left of skipped) options.onSkip?.(files.nameOf(left));
    return restored.map(({ path, backup, edited }) => ({
      path: files.nameOf(path),
      backup: backup && files.nameOf(backup),
      edited: edited && files.nameOf(edited),
    }));
  });
}

/** The backups of an archive, or of everything in a game folder. */
export function listBackupFiles(path: string, options: JobOptions = {}): Promise<Backup[]> {
  return reporting(path, async () => {
    const [files, archive] = locate(path);
    return (await listBackups(files, archive, options)).map((backup) => ({
      ...backup,
      archive: files.nameOf(backup.archive),
      files: backup.files.map((file) => files.nameOf(file)),
    }));
  });
}
