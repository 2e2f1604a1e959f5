import type { Fingerprint } from '../fingerprint.js';
import type { NestedPath } from '../tree.js';

export const RECORD_FOLDER = '.grafs';
export const RECORD_PATH: string = `${RECORD_FOLDER}/record.json`;
/** Present while files are being moved into an existing folder, when the record and the files may disagree. */
export const UNFINISHED_PATH: string = `${RECORD_FOLDER}/unfinished`;

/** One file of an extracted folder. Its fingerprint is that of the file as extracted, and a new file has none. */
export interface RecordedFile extends Partial<Fingerprint> {
  /** Relative to the extracted folder, as all paths in a record are. */
  path: string;
  /** Its entry's path, where that is not the file's. */
  entry?: string;
  /** Its entry's stored name, where that does not follow from the path. */
  name?: string;
  /** For a converted file: the entry's content at the time, and which of its parts this is. */
  asset?: Fingerprint & { part?: string };
  /** The file's size, inode and times when it was written, for files large enough that reading them again would cost. */
  stamp?: string;
  /** How many entries had this one's name, if more than one. */
  duplicates?: number;
  /** The last few contents that updates made of this file, by which they tell their own work from a game patch's. */
  packed?: Packed[];
}

/** An entry's content after an update. */
export interface Packed extends Fingerprint {
  /** The user's file at the time, if it was converted back, or merged with a patch. */
  file?: Fingerprint;
  /** The content that a converted file's edits were applied to. */
  base?: Fingerprint;
  /** Its path in its archive afterwards, where the format names an entry after its content. */
  renamedTo?: string;
  /** The other files that the edit changed, as it left them. */
  reached?: (Fingerprint & { path: NestedPath })[];
}

/** The options that `update` and `create` need again. Never a key or a plug-in. */
export interface RecordedOptions {
  format?: string;
  variant?: string;
  mountPoint?: string;
  script?: string;
  scripts?: string;
  bits?: 32 | 64;
  names?: string | readonly string[];
  encoding?: string;
}

/** What came out of one archive, or of one game's loose files. Several may share a folder. */
export interface Extraction {
  /** The name of the archive, or of the game's folder. */
  archive: string;
  isGame?: boolean;
  /** Where the archive was: its full path, and its path from the extracted folder. */
  location?: { absolute: string; relative: string };
  options: RecordedOptions;
  /** The versions of the archive, as `SIZE:TIME`, that differ from the extracted one only by this folder's edits. */
  versions: string[];
  /** When it finished, in milliseconds since 1970. */
  time: number;
  /** What stands between folders in most stored names, if it is not `/`. */
  separator?: '\\';
  /** Each nested archive's folder, and the entry that it came from. */
  nested: { folder: string; entry: string }[];
  files: RecordedFile[];
  /** From `diff -o`: the entries to remove, as the older version had them. */
  removals?: (Fingerprint & { path: string })[];
  /** From `diff -o`: some paths of the older version, by which another game is told from it. */
  landmarks?: string[];
}

/** The name that a file's entry is stored under. */
export function storedNameOf({ name, entry, path }: RecordedFile, { separator }: Extraction): string {
  return name ?? (separator ? (entry ?? path).replaceAll('/', separator) : (entry ?? path));
}
