import type { NestedPath } from '../road/tree.js';

// What a page knows of the user's work, in a form that can be posted to a worker and kept in a browser's database.
// A posted Blob is a new object each time, so whatever holds one has an `id` to be known by.

export interface DroppedFile {
  path: string;
  file: Blob;
}

export interface ReadingSettings {
  encoding?: string;
  key?: string;
  /** The text of a list of candidate names. */
  names?: string;
  /** The width of scripts' variables. */
  bits?: 64;
  ignoreChecksums?: boolean;
}

/** What the user opened. It is read as one archive whose entries are the files. */
export interface ProjectFiles {
  name: string;
  files: DroppedFile[];
  /** They are all the files of one folder, such as a game's. */
  isFolder?: boolean;
  settings: ReadingSettings;
}

export interface UserScript {
  id: string;
  name: string;
  bytes: Uint8Array;
  /** The files that it may include, by their paths from its own folder. */
  beside?: DroppedFile[];
}

/** What reads an archive in place of the format that its content suggests: a script, or a format's id. */
export type Reader = UserScript | string;

/** An unsaved change. */
export interface PendingChange {
  id: string;
  /** The archive that it is in. */
  place: NestedPath;
  path: string;
  kind: 'replace' | 'add' | 'remove' | 'rename';
  content?: Blob;
  /** The entry's new path. A replaced entry may have one too. */
  to?: string;
  sizeBefore?: number;
  /** The user's file that it came from. */
  origin?: string;
  /** The user has been told that the game may reject it. */
  isForced?: boolean;
}

export interface ProjectEdits {
  changes: PendingChange[];
  /** By `placeKey`. */
  readers: ReadonlyMap<string, Reader>;
}

/** An entry as the unsaved changes leave it, or with `isStored` as it was before its own. */
export interface EntryTarget {
  place: NestedPath;
  path: string;
  isStored?: boolean;
  /** Which of the files that it converts to. By default the first. */
  part?: string;
}

export interface Download {
  name: string;
  blob: Blob;
}

/** Names an archive or an entry across nested archives. It starts with the key of each archive around it. */
export function placeKey(path: NestedPath): string {
  return path.map((step) => `${step}\n`).join('');
}

/** `randomUUID` is missing on pages that are served without HTTPS. */
export function freshId(): string {
  return crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
}
