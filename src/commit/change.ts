import type { ChangeSummary } from '../archive/index.js';
import type { Source } from '../io/index.js';
import type { Version, Versions } from './version.js';

/** Content that lies in the folder already. A file that the same commit replaces or deletes is linked, not copied. */
export interface CopyOf {
  copyOf: string;
}

/** Content that depends on the new versions of the files that come before it in `writes`. */
export type Derived = (versions: ReadonlyMap<string, Version>) => Promise<Source>;

/** All paths are those of the workspace's file system. */
export interface Commit {
  writes: ReadonlyMap<string, Source | CopyOf | Derived>;
  deletions?: readonly string[];
  /**
   * The files of each archive that changes, whether or not they change themselves, with the main one first.
   * They are backed up and restored together. Any other path stands alone.
   */
  archives?: readonly (readonly string[])[];
  /**
   * What becomes of the files that are replaced or deleted.
   * - `foreign`, the default, is for edits: a version that grafs did not write is kept as `FILE.bak`.
   * - `always` is for content that does not derive from the file that it replaces.
   * - `edited` keeps each as `FILE.edited`, and `never` keeps none.
   */
  backups?: 'foreign' | 'always' | 'edited' | 'never';
  /** Reads the written files back, by their paths to be, and throws if they are wrong. */
  verify?(written: Map<string, Source>): Promise<void>;
  /** The stamps of the files that the new content was made from. Nothing is swapped if one has changed. */
  inputs?: Iterable<readonly [path: string, file: { stamp: string }]>;
  /** Runs when only the swap is left. Close the inputs here: Windows cannot replace an open file. */
  beforeSwap?(): unknown;
  /** By archive, the entries added and removed, for `removedEntries`. */
  entryChanges?: ReadonlyMap<string, Omit<ChangeSummary, 'replaced'>>;
  /** The versions that the caller has read already, since `inputs` were opened. */
  versions?: Versions;
  /** By path, an open file whose permissions a new file takes. One that replaces a file takes that file's. */
  accessLike?: ReadonlyMap<string, Source>;
}
