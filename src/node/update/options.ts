import { type ChangeSummary, type Changes, type EditOptions, putEntries } from '../../archive/index.js';
import { GrafsError } from '../../io/index.js';
import { followPath } from '../../road/edits/nested-folders.js';
import type { CollectOptions } from '../../road/edits/scope.js';
import type { NestedChange } from '../../road/stage.js';
import { displayPath, type Tree } from '../../road/tree.js';
import type { FileOptions } from '../open.js';

export interface UpdateOptions
  extends FileOptions,
    EditOptions,
    Pick<CollectOptions, 'only' | 'remove' | 'record' | 'add'> {
  /** A folder whose files replace or join the entries. */
  folder?: string;
  /** Content by path, applied after the folder's. `a.zip_files/b.txt` is an entry of the nested `a.zip`. */
  put?: Changes['put'];
  /** New paths by old paths, of entries or of folders. */
  rename?: Changes['rename'];
  /** Writes the new archive here, and leaves the old one alone. */
  output?: string;
  /** Works out the changes and writes nothing. */
  dryRun?: boolean;
}

export interface UpdateResult extends ChangeSummary {
  /** The archive or game that was written, if any. */
  written?: string;
  backups: string[];
  notes: string[];
}

/** The changes that the caller gave outright. */
export async function givenChanges(root: Tree, { put = [], rename = [] }: UpdateOptions): Promise<NestedChange[]> {
  const changes: NestedChange[] = [];
  for (const [given, content] of putEntries(put)) {
    const { tree, path } = await followPath(root, given);
    changes.push({ operation: 'put', path: [...tree.path, path], content });
  }
  for (const [from, to] of putEntries(rename)) {
    const [source, target] = [await followPath(root, from), await followPath(root, to)];
    // The new path of a nested entry may be given with or without the folder of its archive.
    if (target.tree !== source.tree && target.tree !== root) {
      const reason = `"${from}" cannot be moved into another archive, ${displayPath(target.tree.path)}`;
      throw new GrafsError('refused', reason, { file: root.archive.source.name });
    }
    changes.push({ operation: 'rename', path: [...source.tree.path, source.path], to: target.path });
  }
  return changes;
}
