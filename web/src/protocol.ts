import type { ErrorCode, Failure, Progress } from 'grafs';

// What the page and the worker say to each other. The page holds all state, and each call says in full what it is
// about. So a worker that is stuck in a script can be ended, and a new one takes up where it left off.

export interface DroppedFile {
  path: string;
  file: Blob;
}

export interface Script {
  name: string;
  bytes: Uint8Array;
}

export interface Settings {
  encoding?: string;
  key?: string;
  /** The text of a list of candidate names. */
  names?: string;
}

/** What the user opened. It is read as one archive whose entries are the files. */
export interface Workspace {
  name: string;
  files: DroppedFile[];
  settings: Settings;
}

/** An entry, with the content that an unsaved change gives it. */
export interface Item {
  path: string;
  content?: Blob;
}

/** An entry that is opened as an archive. The worker remembers it by `id`. */
export interface Step extends Item {
  id: number;
  script?: Script;
}

/** The way from the workspace to an archive. */
export type Place = readonly Step[];

export interface Listing {
  format: string;
  isWritable: boolean;
  size: number;
  notes: string[];
  /** One a line, which crosses threads far faster than an array does. A path holds no control characters. */
  paths: string;
  sizes: Float64Array;
  storedSizes: Float64Array;
  offsets: Float64Array;
  /** Why an entry cannot be read, by its index. */
  damage: Map<number, string>;
}

/** A dropped file that a native format reads. */
export interface Recognised {
  path: string;
  format: string;
  isModel: boolean;
}

export type Media =
  { kind: 'image' | 'audio' | 'model'; blob: Blob; title: string } | { kind: 'text'; bytes: Uint8Array; title: string };

export interface Preview {
  media?: Media;
  /** The format that opens the entry as an archive. */
  format?: string;
  convertsTo?: string;
  details: Record<string, string | number | boolean>;
  warnings: string[];
}

/** An unsaved change. Without `content` it is a removal. */
export interface Change extends Item {
  place: Place;
  kind: 'replace' | 'add' | 'remove';
  sizeBefore?: number;
  /** Which file it came from. */
  notes: string[];
}

/** Files that were dropped on an archive. */
export interface Drop {
  place: Place;
  files: DroppedFile[];
  /** The entry that the one file was dropped on. */
  onto?: string;
  /** Otherwise, the folder that new files go to, with a trailing slash. */
  into?: string;
  /** The unsaved changes at this place. A removal has no content. */
  earlier: Map<string, Blob | undefined>;
}

export interface Staged {
  changes: Change[];
  /** Such as what a format could not keep, or which files were passed over. */
  notes: string[];
  /** Set, with no changes, where the folder was extracted with another encoding than the archive is open with. */
  needsEncoding?: string;
}

export interface Download {
  name: string;
  blob: Blob;
}

export interface Saved {
  /** Undefined if the changes turn out to change nothing. */
  download?: Download;
  paths: string[];
}

export interface Extraction {
  /** The paths, one a line. */
  paths: string;
  /** Content from unsaved changes. */
  changed: Map<string, Blob>;
  convert: boolean;
  /** Also writes the record, with which `update` and the app tell the folder's edits from a game patch's. */
  record?: boolean;
  /** The name of the new folder or ZIP. A single entry without one is downloaded by itself. */
  name?: string;
  folder?: FileSystemDirectoryHandle;
}

export interface Extracted {
  count: number;
  download?: Download;
  folderName?: string;
  failures: Failure[];
  notes: string[];
}

export interface TracedRead {
  offset: number;
  length: number;
  line: number;
  variable: string;
  value: string;
  /** Set where it read a memory file or another file than the one on show. */
  elsewhere?: string;
}

export interface TracedEntry {
  name: string;
  offset: number;
  size: number;
  storedSize: number;
  /** Where its bytes lie in the file on show. */
  ranges: [offset: number, length: number][];
}

export interface Trace {
  entries: TracedEntry[];
  reads: TracedRead[];
  /** Whether later reads were left out. */
  isTruncated: boolean;
  problems: { line: number; message: string }[];
}

/** An error, in a form that survives the trip between threads. */
export interface Problem {
  message: string;
  hint?: string;
  code?: ErrorCode | 'cancelled';
}

export type Request =
  | { type: 'workspace'; workspace: Workspace }
  | { type: 'call'; id: number; method: string; input: unknown }
  | { type: 'abort'; id: number };

export type Reply = { id: number } & ({ progress: Progress } | { result: unknown } | { problem: Problem });
