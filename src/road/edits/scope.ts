import type { JobOptions, Meter } from '../../archive/index.js';
import type { ConvertOptions } from '../../assets/index.js';
import type { Source } from '../../io/index.js';
import type { History } from '../record/history.js';
import type { Extraction, RecordedFile, RecordedOptions } from '../record/record.js';
import type { NestedPath, Reading } from '../tree.js';
import type { Edits } from './edits.js';
import type { Files } from './scan.js';

export interface CollectOptions extends JobOptions, Pick<ConvertOptions, 'force' | 'encoding'> {
  /** Globs. Only the files that match one are looked at. */
  only?: readonly string[];
  /** Globs of entries to remove. Each must match something. */
  remove?: readonly string[];
  /** False ignores the folder's record and goes by content alone. */
  record?: boolean;
  /** False passes over the files that match no entry, instead of adding them. */
  add?: boolean;
  /** Passes over the files that would add or replace loose files of a game, unless they were converted from one. */
  onlyRecordedLooseFiles?: boolean;
  /** The name that the user knows the archive by, where that is a link's. */
  name?: string;
  /** The entries that the user has removed already, for which a new file therefore cannot stand. */
  isGone?(path: NestedPath): boolean;
  /** The `SIZE:TIME` of the file that holds the archive at a path of the tree, if it is a file of its own. */
  versionOf?(path: NestedPath): string | undefined;
  /** The entries that earlier updates removed on purpose from the archive at a path of the tree. */
  removedFrom?(path: NestedPath): Promise<ReadonlySet<string>>;
  /** Whether the extraction was made from another file than the archive at `path`, which is still there as it was. */
  isAnotherFile?(extraction: Extraction, prefix: string, path: NestedPath): boolean;
  /** What the backups have at a path of the tree, for an original of which the folder has no copy. */
  inBackups?(path: NestedPath): AsyncIterable<Uint8Array>;
  /** Loads the script and the name list that one of a game's archives was extracted with. */
  loadReading?(options: RecordedOptions): Promise<Reading>;
}

/** The files that came from one extraction, or those of a folder that has no record. */
export interface Scope {
  edits: Edits;
  options: CollectOptions;
  meter: Meter;
  history?: History;
  /** Every file, edited or not, by its path in the record. */
  files: Files;
  /** What messages put before such a path. */
  prefix: string;
  /** The archive differs from the extracted one by this folder's edits at most. */
  isSameVersion: boolean;
  /** The new files that were passed over as clutter. */
  clutter: string[];
}

/** A file that may be an edit. */
export interface Candidate {
  /** As the record has it, from the extracted folder's root. */
  path: string;
  file: Source;
  line?: RecordedFile;
}

export function addConflict({ edits, prefix }: Scope, path: string, how: string): void {
  edits.conflicts.push(`${prefix}${path} (${how})`);
}
