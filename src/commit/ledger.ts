import type { ChangeSummary } from '../archive/index.js';
import { type FileSystem, isPlainPath, joinPath, readJson, writeJson } from '../files/index.js';
import { baseName, folderOfPath, GrafsError } from '../io/index.js';
import { isBackupName } from './backup-names.js';
import { migrateSet, type Version1Set } from './ledger-version1.js';
import { isVersion, type Version, type Versions } from './version.js';

export const LEDGER_NAME = '.grafs-backups.json';
const LEDGER_VERSION = 2;
const REMEMBERED_REMOVALS = 10_000;
const REMEMBERED_EDITS = 100;

/** One of an archive's files before grafs changed the archive. */
export interface OriginalFile {
  path: string;
  version: Version;
  /** The copy of that version. Absent while grafs has not replaced the file, and for a file that grafs added. */
  backup?: string;
}

/** The files that differ from the originals, with their versions. */
export type EditedState = [path: string, version: Version][];

/** The files of one archive as they once were together, and each state that grafs has made of them since. */
export interface BackupSet {
  files: OriginalFile[];
  edits: EditedState[];
  /** When the set was made, in ISO 8601. */
  time?: string;
  /** The first of `edits` is other content, as from `create`, and no edit of `files`. */
  isReplaced?: boolean;
  /** From a version 1 ledger, which named only the files that changed. */
  isPartial?: boolean;
}

export interface Match {
  set: BackupSet;
  /** False where the files are the set's originals. */
  isEdited: boolean;
}

/** What grafs knows of the backups in one folder. In memory its paths are those of the FileSystem; on disk, the folder's. */
export class Ledger {
  /** Oldest first. */
  sets: BackupSet[] = [];
  /** Sets are migrated one by one when their archive is next touched, as that means reading it. */
  private version1Sets: Version1Set[] = [];
  private removed = new Map<string, string[]>();
  private readonly files: FileSystem;
  readonly folder: string;

  static async load(files: FileSystem, folder: string): Promise<Ledger> {
    const ledger = new Ledger(files, folder);
    const stored = (await readJson(files, ledger.path)) as Record<string, unknown> | undefined;
    if (Number(stored?.version) > LEDGER_VERSION) {
      const context = { file: files.nameOf(ledger.path), hint: 'Upgrade grafs.' };
      throw new GrafsError('unsupported', 'a newer release of grafs wrote it', context);
    }
    const inFolder = (path: string): string => joinPath(folder, path);
    const isVersion1 = stored?.version === 1;
    ledger.sets = listOf(isVersion1 ? [] : stored?.sets, isSoundSet).map((set) => withSetPaths(set, inFolder));
    ledger.version1Sets = listOf(isVersion1 ? stored.sets : stored?.version1Sets, hasSoundFiles).map((set) =>
      withPaths(set as Version1Set, inFolder),
    );
    ledger.removed = new Map(listOf(stored?.removed, isRemovalList));
    return ledger;
  }

  private constructor(files: FileSystem, folder: string) {
    this.files = files;
    this.folder = folder;
  }

  get path(): string {
    return joinPath(this.folder, LEDGER_NAME);
  }

  /** The first file of every set. */
  archives(): string[] {
    return [...new Set([...this.version1Sets, ...this.sets.map((set) => set.files)].map(([{ path }]) => path))];
  }

  /** The sets that have any of these files, newest first. */
  async setsOf(paths: readonly string[], versions: Versions): Promise<BackupSet[]> {
    const isWanted = ({ path }: { path: string }): boolean => paths.includes(path);
    for (const old of this.version1Sets.filter((set) => set.some(isWanted))) {
      this.sets.unshift(await migrateSet(old, this.files, versions));
      this.version1Sets = this.version1Sets.filter((set) => set !== old);
    }
    return this.sets.filter((set) => set.files.some(isWanted)).reverse();
  }

  /** The set that these files, as they are now, are an edit of. Failing that, the one whose originals they are. */
  async match(paths: readonly string[], versions: Versions): Promise<Match | undefined> {
    const sets = await this.setsOf(paths, versions);
    for (const set of sets) {
      for (const state of set.edits) if (await isInState(set, state, versions)) return { set, isEdited: true };
    }
    for (const set of sets) if (await isInState(set, [], versions)) return { set, isEdited: false };
    return undefined;
  }

  noteEdit(set: BackupSet, state: EditedState): void {
    const others = set.edits.filter((other) => JSON.stringify(other) !== JSON.stringify(state));
    if (state.length > 0) set.edits = [state, ...others].slice(0, REMEMBERED_EDITS);
  }

  removedFrom(archive: string): Set<string> {
    return new Set(this.removed.get(baseName(archive)));
  }

  /** Returns whether there was anything to note. */
  noteEntries(archive: string, { added, removed }: Omit<ChangeSummary, 'replaced'>): boolean {
    const paths = this.removedFrom(archive);
    const returned = added.filter((path) => paths.delete(path));
    if (returned.length + removed.length === 0) return false;
    this.removed.set(baseName(archive), [...new Set([...paths, ...removed])].slice(-REMEMBERED_REMOVALS));
    return true;
  }

  save(): Promise<void> {
    const relative = (path: string): string => (this.folder === '' ? path : path.slice(this.folder.length + 1));
    return writeJson(this.files, this.path, {
      version: LEDGER_VERSION,
      sets: this.sets.map((set) => withSetPaths(set, relative)),
      version1Sets: this.version1Sets.map((set) => withPaths(set, relative)),
      removed: [...this.removed],
    });
  }
}

/** The entries that updates have removed from an archive. A folder that once added such an entry does not add it again. */
export async function removedEntries(files: FileSystem, archive: string): Promise<Set<string>> {
  return (await Ledger.load(files, folderOfPath(archive))).removedFrom(archive);
}

async function isInState(set: BackupSet, state: EditedState, versions: Versions): Promise<boolean> {
  const expected = new Map([...set.files.map(({ path, version }) => [path, version] as const), ...state]);
  for (const [path, version] of expected) if (!(await versions.is(path, version))) return false;
  return true;
}

function withPaths<File extends { path: string; backup?: string }>(
  files: File[],
  change: (path: string) => string,
): File[] {
  return files.map((file) => ({ ...file, path: change(file.path), backup: file.backup && change(file.backup) }));
}

function withSetPaths(set: BackupSet, change: (path: string) => string): BackupSet {
  const edits = set.edits.map((state): EditedState => state.map(([path, version]) => [change(path), version]));
  return { ...set, files: withPaths(set.files, change), edits };
}

/** A ledger may come with a downloaded game, so whatever grafs could not have written is dropped. */
function listOf<Item>(value: unknown, isSound: (item: Item) => boolean): Item[] {
  return Array.isArray(value) ? value.filter((item) => item && isSound(item)) : [];
}

function hasSoundFiles(files: { path: string; backup?: string }[]): boolean {
  const isSound = (file: { path: string; backup?: string }): boolean =>
    isPlainPath(file?.path) && (file.backup === undefined || isBackupName(file.path, file.backup));
  return Array.isArray(files) && files.length > 0 && files.every(isSound);
}

function isSoundSet({ files, edits }: BackupSet): boolean {
  if (!hasSoundFiles(files) || !files.every(({ version }) => isVersion(version)) || !Array.isArray(edits)) return false;
  const isSoundRow = (row: EditedState[number]): boolean => isPlainPath(row?.[0]) && isVersion(row[1]);
  return edits.every((state) => Array.isArray(state) && state.every(isSoundRow));
}

function isRemovalList(row: [string, string[]]): boolean {
  return Array.isArray(row) && Array.isArray(row[1]);
}
