import { lstatSync, mkdirSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { GrafsError } from '../io/index.js';
import { type EditedFolder, isClutter } from '../road/edits/folder.js';
import type { FolderRecord } from '../road/record/folder-record.js';
import { RECORD_FOLDER } from '../road/record/record.js';
import { PathSource, stampOf } from './file-source.js';
import { isFolder } from './inputs.js';
import { requirePath } from './open.js';
import { ifPossible } from './system-errors.js';
import { isInside } from './walk.js';
import { replaceFile } from './workspace.js';

/** File times come from a coarse clock, so a file saved just after the extraction may seem this much older than it. */
const CLOCK_TICK_MS = 20;

/** What `join` puts before a plain relative path in this folder. */
function prefixOf(folder: string): string {
  return join(folder, '_').slice(0, -1);
}

function withOwnSeparator(path: string): string {
  return sep === '/' ? path : path.replaceAll('/', sep);
}

/** There may be millions, so each shares its path with whoever asked for it and makes its full name on demand. */
class FileInFolder extends PathSource {
  private readonly prefix: string;

  constructor(prefix: string, path: string, { size, mtimeMs }: Stats) {
    super(path, size, mtimeMs);
    this.prefix = prefix;
  }

  override get name(): string {
    return this.prefix + withOwnSeparator(super.name);
  }
}

/** A folder of the user's files on disk. */
export class DiskEditedFolder implements EditedFolder {
  /** Real paths of files and folders to leave out: the archive or the game may lie in the folder. */
  readonly excluded = new Set<string>();
  readonly realPath: string;
  private readonly path: string;
  private readonly prefix: string;
  private readonly realPrefix: string;

  constructor(path: string) {
    requirePath(path, 'the folder');
    if (!isFolder(path)) throw new GrafsError('not-found', 'no such folder', { file: path });
    this.path = path;
    this.realPath = realpathSync.native(path);
    this.prefix = prefixOf(path);
    this.realPrefix = prefixOf(this.realPath);
  }

  nameOf(path: string): string {
    return join(this.path, path);
  }

  list(folder: string): { name: string; isFolder: boolean }[] {
    const location = join(this.realPath, folder);
    if (folder !== '' && (this.excluded.has(location) || !isFolder(location))) return [];
    return readdirSync(location, { withFileTypes: true }).map((child) => ({
      name: child.name,
      isFolder: child.isDirectory(),
    }));
  }

  open(path: string): PathSource | undefined {
    const location = this.realPrefix + withOwnSeparator(path);
    if (this.excluded.has(location)) return undefined;
    let stats = ifPossible(() => lstatSync(location, { throwIfNoEntry: false }));
    if (!stats && path.includes('\uFFFD')) {
      const hint = 'Rename it. --encoding says how a name is to be stored in the archive.';
      throw new GrafsError('refused', 'its name is not valid UTF-8', { file: this.nameOf(path), hint });
    }
    if (stats?.isSymbolicLink()) {
      if (isClutter(path)) return undefined;
      this.requireHarmlessLink(location, path);
      stats = statSync(location);
    }
    return stats?.isFile() ? new FileInFolder(this.prefix, path, stats) : undefined;
  }

  isUnchanged({ name, modified }: PathSource, stamp: string, time: number): boolean {
    // An unchanged stamp is proof only on a clock fine enough that a later edit could not have had the same time.
    return time - modified > CLOCK_TICK_MS && modified % 10 !== 0 && stampOf(name) === stamp;
  }

  /** A folder that cannot be written to makes a later update more cautious, and no less safe. */
  save(records: readonly FolderRecord[]): void {
    for (const record of records) {
      try {
        const writes = record.takeWrites();
        if (writes.length > 0) ensureRecordFolder(this.nameOf(record.prefix));
        for (const { path, chunks } of writes) replaceFile(this.nameOf(path), chunks);
      } catch (error) {
        if (!(error instanceof GrafsError || (error as NodeJS.ErrnoException).syscall)) throw error;
      }
    }
  }

  /** A link in a downloaded folder could otherwise pull a private file into an archive that is then shared. */
  private requireHarmlessLink(location: string, path: string): void {
    const target = ifPossible(() => realpathSync.native(location));
    if (target && isInside(this.realPath, target) && statSync(target).isFile()) return;
    throw new GrafsError('refused', 'it is a link to something other than a file in the same folder', {
      file: this.nameOf(path),
      hint: 'Copy the file in instead.',
    });
  }
}

/** Makes the record's folder if need be. A link in its place is never followed. */
export function ensureRecordFolder(folder: string): void {
  const path = join(folder, RECORD_FOLDER);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) mkdirSync(path, { recursive: true });
  else if (!stats.isDirectory())
    throw new GrafsError('refused', 'it is a link or a file, not a folder', { file: path });
}
