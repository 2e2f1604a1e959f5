/**
 * What a browser can do with a folder. Arguments and results can be posted between threads, so the folder may stay with
 * the page while a worker reads its files. Failures are the browser's own errors.
 */
export interface FolderAccess {
  /** A file's present content, `folder`, or undefined if nothing is there. */
  get(path: string): Promise<File | 'folder' | undefined>;
  list(path: string): Promise<{ name: string; kind: 'file' | 'folder' }[]>;
  /** Adds to a file that is being written. It has its content once `finish` is called. */
  append(path: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  finish(path: string): Promise<void>;
  makeFolder(path: string): Promise<void>;
  move(from: string, to: string): Promise<void>;
  remove(path: string): Promise<void>;
}
