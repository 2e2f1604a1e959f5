import { GrafsError, type Source } from '../../io/index.js';
import { type Fingerprint, fingerprintOf } from '../fingerprint.js';
import type { FolderRecord } from '../record/folder-record.js';
import type { History } from '../record/history.js';
import type { Packed, RecordedFile } from '../record/record.js';
import type { NestedChange, StoredContents } from '../stage.js';
import { displayPath, type NestedPath, pathKey } from '../tree.js';

const CONFLICTS_SHOWN = 5;

/** What the record is to learn of one file, once it is known what its entry will hold. */
export interface PendingLine {
  history: History;
  line: RecordedFile;
  target: NestedPath;
  /** What the entry holds if the update leaves it alone. */
  content: Source;
  facts?: Pick<Packed, 'file' | 'base'>;
  reached?: NestedPath[];
}

interface Put {
  path: NestedPath;
  content: Source;
  /** The user's file that it came from. */
  origin: string;
  /** The size of the entry that it replaces. */
  sizeBefore?: number;
  /** It is not that file's own entry, but another that the edit reaches. */
  isReached?: boolean;
}

/** The edits that were found in a folder, as changes to a tree. */
export class Edits {
  readonly notes: string[] = [];
  /** Paths that both the user and something else changed, each with how. */
  readonly conflicts: string[] = [];
  readonly records: FolderRecord[] = [];
  /** The archives whose version the record knows, and should go on knowing after the update. */
  readonly knownVersions: { history: History; path: NestedPath }[] = [];
  readonly pendingLines: PendingLine[] = [];
  /** The edited files whose entries are being removed. */
  readonly removedFiles: { history: History; path: string; file: Source }[] = [];
  private readonly puts = new Map<string, Put>();
  private readonly removals = new Map<string, { path: NestedPath; sizeBefore: number }>();
  private readonly putsByContainer = new Map<string, Map<string, Source>>();

  get changes(): NestedChange[] {
    return [
      ...Array.from(this.removals.values(), ({ path }): NestedChange => ({ operation: 'remove', path })),
      ...Array.from(this.puts.values(), ({ path, content }): NestedChange => ({ operation: 'put', path, content })),
    ];
  }

  get isEmpty(): boolean {
    return this.puts.size + this.removals.size === 0;
  }

  put(put: Put): void {
    const { path, content, origin, isReached } = put;
    const other = this.putAt(path);
    if (other && !(other.isReached && isReached)) {
      const reason = `both "${other.origin}" and "${origin}" were edited, and both change ${displayPath(path)}`;
      throw new GrafsError('refused', reason, { hint: 'Undo one of the two edits, or move one of the files away.' });
    }
    this.puts.set(pathKey(path), put);
    const container = pathKey(path.slice(0, -1));
    const beside = this.putsByContainer.get(container) ?? new Map();
    this.putsByContainer.set(container, beside.set(path.at(-1), content));
  }

  putAt(path: NestedPath): Put | undefined {
    return this.puts.get(pathKey(path));
  }

  /** The new contents of one container's entries, by path. */
  putsIn(container: NestedPath): ReadonlyMap<string, Source> | undefined {
    return this.putsByContainer.get(pathKey(container));
  }

  remove(path: NestedPath, sizeBefore: number): void {
    this.removals.set(pathKey(path), { path, sizeBefore });
  }

  /** What is known of the change at a path. A removal has no content, and an addition no size before. */
  describe(path: NestedPath): Partial<Put> {
    return this.putAt(path) ?? this.removals.get(pathKey(path)) ?? {};
  }

  isRemoved(path: NestedPath): boolean {
    return this.removals.size > 0 && this.removals.has(pathKey(path));
  }

  refuseConflicts(file: string): void {
    const { conflicts } = this;
    if (conflicts.length === 0) return;
    const more = conflicts.length > CONFLICTS_SHOWN ? ` and ${conflicts.length - CONFLICTS_SHOWN} more` : '';
    const shown = conflicts.slice(0, CONFLICTS_SHOWN).join(', ');
    const hint = 'Nothing was changed. Extract into a new folder and redo those edits there, or move those files away.';
    const reason = `the archive has changed since the extraction, in conflict with ${shown}${more}`;
    throw new GrafsError('conflict', reason, { file, hint });
  }

  /** Notes in the records what the entries will hold. Save them before the swap, so that a kill leaves nothing unknown. */
  async notePacked(stored: StoredContents): Promise<void> {
    const known = new Map<Source, Fingerprint>();
    const measure = async (content: Source): Promise<Fingerprint> => {
      const fingerprint = known.get(content) ?? (await fingerprintOf(content.chunks()));
      known.set(content, fingerprint);
      return fingerprint;
    };
    for (const { history, line, target, content, facts, reached = [] } of this.pendingLines) {
      const after = stored.get(pathKey(target));
      // An entry that an earlier update renamed is still not where the record first had it.
      const step = target[target.length - 1];
      const renamedTo = after?.renamedTo ?? line.packed?.find((earlier) => earlier.renamedTo === step)?.renamedTo;
      const packed: Packed = { ...(await measure(after?.content ?? content)), ...facts, renamedTo };
      for (const path of reached) {
        const left = stored.get(pathKey(path))?.content ?? (this.putAt(path) as Put).content;
        packed.reached = [...(packed.reached ?? []), { ...(await measure(left)), path }];
      }
      history.notePacked(line, packed);
    }
  }

  /** Notes what is true only once the original files have been replaced. */
  async noteApplied(versionOf: (path: NestedPath) => string): Promise<void> {
    for (const { history, path, file } of this.removedFiles) history.noteRemoved(path, await history.measureFile(file));
    for (const { history, path } of this.knownVersions) history.noteVersion(versionOf(path));
  }
}
