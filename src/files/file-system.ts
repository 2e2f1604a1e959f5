import type { Folder, Source } from '../io/index.js';

export type FileKind = 'file' | 'folder' | 'link' | 'other';

export interface FileStat {
  kind: FileKind;
  size: number;
  /** In milliseconds. Some systems round it to two seconds. */
  modified: number;
  /** When the file last got a name or other attributes, on systems that say so. */
  changed?: number;
  /** When the file was made, on systems that say so. A copy is made anew, whatever times it keeps. */
  created?: number;
  /** Differs once the file has been written to. It does not survive a copy, so it is no use beyond one job. */
  stamp: string;
}

export interface OpenFile extends Source {
  /** The file's stamp when it was opened. */
  readonly stamp: string;
  close(): void;
}

/** The synchronous view of a folder that formats read an archive's parts through. */
export interface OpenFolder extends Folder {
  /** The files opened so far, by their paths as spelt on disk. */
  readonly opened: ReadonlyMap<string, OpenFile>;
  open(path: string): OpenFile | undefined;
  /** How an existing path is spelt on disk. */
  locate(path: string): string | undefined;
  close(): void;
}

/** A chunk is valid only until the next is asked for. */
export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/**
 * A folder and everything below it, on a disk, in a browser or in memory. Paths are relative to it, with `/` between
 * folders, and `''` is the folder itself. Every failure is a GrafsError; a missing file has the code `not-found`.
 */
export interface FileSystem {
  /** What messages call a path. */
  nameOf(path: string): string;
  /** The file system of a subfolder. */
  at(path: string): FileSystem;
  /** The file system of the folder above, if it can be reached. */
  parent(): FileSystem | undefined;

  /** Undefined if nothing is there. A link is reported and not followed. */
  stat(path: string): Promise<FileStat | undefined>;
  /** A folder's children, in no particular order. */
  list(path: string): Promise<{ name: string; kind: FileKind }[]>;
  /** Close the file before it is replaced: Windows cannot replace an open one. */
  open(path: string): Promise<OpenFile>;
  openFolder(): Promise<OpenFolder>;

  /** Writes a new file in an existing folder. It can be read at once, and has reached the disk when `durable` resolves. */
  write(path: string, content: Chunks): Promise<{ durable: Promise<void> }>;
  /** Makes a folder and those above it, unless they exist. */
  makeFolder(path: string): Promise<void>;
  /** Moves a file. One at `to` is replaced in a single step. It waits for a while if another program holds either. */
  move(from: string, to: string): Promise<void>;
  /** Removes a file, or a folder with all in it. A missing one is no error. */
  remove(path: string): Promise<void>;

  /**
   * Gives a file a further name. False if it cannot, or if the file could change through other names than the
   * `earlierLinks` that the caller has made.
   */
  link?(from: string, to: string, earlierLinks: number): Promise<boolean>;
  /** Gives `path` the owner and permissions of the file `model`, or, for a copy of an open file, its permissions. */
  copyAccess?(model: string | Source, path: string): Promise<void>;
  /** Reads a file's version, as `src/commit` defines it, on another thread. Undefined if that did not work. */
  versionOnThread?(path: string, signal?: AbortSignal): Promise<string | undefined>;
  /** Makes the moves into a folder survive a power cut. */
  flushFolder?(path: string): Promise<void>;

  /** Names this process or tab in temporary files, as `PID-START`. A browser's PID is 0. */
  readonly owner: string;
  /** Whether the owner of a temporary file is still at work. Undefined if that cannot be told from here. */
  isRunning(owner: string, path: string): Promise<boolean | undefined>;
}
