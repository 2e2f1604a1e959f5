import type { ChangeSummary } from '../archive/index.js';
import { bestEffort, type FileSystem, readFile, writeWhole } from '../files/index.js';
import { folderOfPath } from '../io/index.js';
import { BACKUP_SUFFIX, NumberedCopies } from './backup-names.js';
import { type BackupSet, type EditedState, Ledger, type OriginalFile } from './ledger.js';
import { sizeOfVersion, type Version, type Versions } from './version.js';
import type { Workspace } from './workspace.js';

/** Works out, and then makes, the backups and ledger entries that one commit needs. */
export class BackupPlan {
  /** By the path of the file that is to be copied, the name that the copy gets. */
  readonly newCopies = new Map<string, string>();
  /** The same for copies old and new. */
  readonly copies = new Map<string, string>();
  private readonly files: FileSystem;
  private readonly versions: Versions;
  private readonly names: NumberedCopies;
  private readonly ledgers = new Map<string, Ledger>();
  private readonly changedLedgers = new Set<Ledger>();
  private readonly undoSteps: (() => Promise<void>)[] = [];

  constructor(files: FileSystem, versions: Versions) {
    this.files = files;
    this.versions = versions;
    this.names = new NumberedCopies(files);
  }

  /**
   * Plans for one archive or loose file. `members` are all its files, and `next` has the new versions of those that change.
   * An edit of a version that grafs wrote needs no new backup.
   */
  async addArchive(members: readonly string[], next: ReadonlyMap<string, Version>, isEdit: boolean): Promise<void> {
    const ledger = await this.ledgerOf(members[0]);
    const match = isEdit ? await ledger.match(members, this.versions) : undefined;
    const continued = match && (await this.hasItsBackups(match.set, match.isEdited)) ? match.set : undefined;
    const set: BackupSet = continued ?? {
      files: [],
      edits: [],
      time: new Date().toISOString(),
      isReplaced: isEdit ? undefined : true,
    };
    for (const path of members) {
      if (!set.files.some((file) => file.path === path))
        set.files.push({ path, version: await this.versions.of(path) });
    }
    if (!isEdit && set.files.every(({ version }) => version === null)) return;
    const state: EditedState = [];
    for (const file of set.files) {
      const version = next.has(file.path) ? (next.get(file.path) as Version) : await this.versions.of(file.path);
      if (version === file.version) continue;
      state.push([file.path, version]);
      if (file.version !== null) file.backup ??= await this.keep(file.path, BACKUP_SUFFIX);
    }
    ledger.noteEdit(set, state);
    if (!continued) ledger.sets.push(set);
    this.changedLedgers.add(ledger);
  }

  /** Plans a copy of a file's present version, unless one of its copies has that version already. Returns its name. */
  async keep(path: string, suffix: string): Promise<string> {
    const version = await this.versions.of(path);
    for (const copy of (await this.names.existing(path, suffix)).reverse()) {
      if (!(await this.versions.is(copy, version))) continue;
      this.copies.set(path, copy);
      return copy;
    }
    const name = await this.names.nextFree(path, suffix);
    this.newCopies.set(path, name);
    this.copies.set(path, name);
    return name;
  }

  async noteEntries(archive: string, changes: Omit<ChangeSummary, 'replaced'>): Promise<void> {
    const ledger = await this.ledgerOf(archive);
    if (ledger.noteEntries(archive, changes)) this.changedLedgers.add(ledger);
  }

  /** Comes before the swap. A ledger that tells of an edit which never happened does no harm, as versions go by content. */
  async carryOut(workspace: Workspace): Promise<void> {
    for (const [path, name] of this.newCopies) {
      await this.files.move(await workspace.duplicate(path), name);
      // A backup that is still a link to the file in use would change along with it.
      this.undoSteps.push(() => this.files.remove(name));
    }
    for (const ledger of this.changedLedgers) {
      const previous = await readFile(this.files, ledger.path);
      await ledger.save();
      this.undoSteps.push(() =>
        previous ? writeWhole(this.files, ledger.path, [previous]) : this.files.remove(ledger.path),
      );
    }
  }

  /** Only for when every file is as it was before the commit. */
  async undo(): Promise<void> {
    for (const step of this.undoSteps.reverse()) await bestEffort(step());
  }

  private async ledgerOf(path: string): Promise<Ledger> {
    const folder = folderOfPath(path);
    if (!this.ledgers.has(folder)) this.ledgers.set(folder, await Ledger.load(this.files, folder));
    return this.ledgers.get(folder) as Ledger;
  }

  /** Where the originals themselves are about to be replaced, their backups are read in full. */
  private async hasItsBackups(set: BackupSet, isEdited: boolean): Promise<boolean> {
    const isThere = async ({ backup, version }: OriginalFile): Promise<boolean> => {
      if (!backup) return true;
      if (version === null) return false;
      if (!isEdited) return this.versions.is(backup, version);
      return (await this.files.stat(backup))?.size === sizeOfVersion(version);
    };
    for (const file of set.files) if (!(await isThere(file))) return false;
    return true;
  }
}
