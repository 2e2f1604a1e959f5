import { BlobSource, copyOf, folderOfPath, GrafsError } from '../../io/index.js';
import type { Chunks, FileKind, FileStat, FileSystem, OpenFile, OpenFolder } from '../file-system.js';
import { joinPath, listedFolder, walkFiles } from '../helpers.js';
import type { FolderAccess } from './folder-access.js';

const FETCHED_AT_ONCE = 64;

const HINTS: Record<string, string | undefined> = {
  QuotaExceededError: 'The disk is full. Free some space and try again.',
  NotAllowedError: 'Allow the page to edit the folder, and try again.',
  NoModificationAllowedError: 'Close the game and any other program that has it open, and try again.',
  InvalidStateError: 'Close the game and any other program that has it open, and try again.',
  TypeError: 'Browsers do not write files of some types, such as .dll and .ini. The command line can.',
};

let owner: string | undefined;

/** A name for this tab or worker. It holds a lock of that name for as long as it lives, so that others can tell. */
function ownName(): string {
  if (!owner) {
    owner = `0-${Math.random().toString(36).slice(2)}0`;
    navigator.locks?.request(`grafs-${owner}`, () => new Promise(() => {})).catch(() => {});
  }
  return owner;
}

function stampOf({ size, lastModified }: File): string {
  return `${size}:${lastModified}`;
}

/** A folder in a browser. Use it in a worker, as only there can files be read synchronously. It has no hard links. */
export class BrowserFileSystem implements FileSystem {
  readonly owner: string = ownName();
  private readonly access: FolderAccess;
  private readonly name: string;
  private readonly root: string;
  /** Asking a browser for a file is slow, so the walk that follows `openFolder` is answered from its files. */
  private readonly justFetched = new Map<string, File>();

  /** `name` is what messages call the folder. */
  constructor(access: FolderAccess, name = '', root = '') {
    this.access = access;
    this.name = name;
    this.root = root;
  }

  nameOf(path: string): string {
    return joinPath(this.name, this.root, path);
  }

  at(path: string): BrowserFileSystem {
    return new BrowserFileSystem(this.access, this.name, joinPath(this.root, path));
  }

  parent(): BrowserFileSystem | undefined {
    return this.root === '' ? undefined : new BrowserFileSystem(this.access, this.name, folderOfPath(this.root));
  }

  async stat(path: string): Promise<FileStat | undefined> {
    const item = this.justFetched.get(path) ?? (await this.call(path, (full) => this.access.get(full)));
    this.justFetched.delete(path);
    if (item === 'folder') return { kind: 'folder', size: 0, modified: 0, stamp: '' };
    return item && { kind: 'file', size: item.size, modified: item.lastModified, stamp: stampOf(item) };
  }

  list(path: string): Promise<{ name: string; kind: FileKind }[]> {
    return this.call(path, (full) => this.access.list(full));
  }

  async open(path: string): Promise<OpenFile> {
    const file = await this.call(path, (full) => this.access.get(full));
    if (file && file !== 'folder') return this.opened(path, file);
    throw new GrafsError('not-found', 'no such file', { file: this.nameOf(path) });
  }

  async openFolder(): Promise<OpenFolder> {
    const paths: string[] = [];
    for await (const { path } of walkFiles(this)) paths.push(path);
    const openers = new Map<string, () => OpenFile>();
    const fetch = async (path: string): Promise<void> => {
      const file = await this.call(path, (full) => this.access.get(full));
      if (!file || file === 'folder') return;
      this.justFetched.set(path, file);
      openers.set(path, () => this.opened(path, file));
    };
    for (let at = 0; at < paths.length; at += FETCHED_AT_ONCE)
      await Promise.all(paths.slice(at, at + FETCHED_AT_ONCE).map(fetch));
    return listedFolder(openers);
  }

  async write(path: string, content: Chunks): Promise<{ durable: Promise<void> }> {
    this.justFetched.clear();
    for await (const chunk of content) await this.call(path, (full) => this.access.append(full, copyOf(chunk)));
    await this.call(path, (full) => this.access.finish(full));
    return { durable: Promise.resolve() };
  }

  makeFolder(path: string): Promise<void> {
    return this.call(path, (full) => this.access.makeFolder(full));
  }

  move(from: string, to: string): Promise<void> {
    this.justFetched.clear();
    return this.call(to, (full) => this.access.move(joinPath(this.root, from), full));
  }

  remove(path: string): Promise<void> {
    this.justFetched.clear();
    return this.call(path, (full) => this.access.remove(full));
  }

  async isRunning(other: string): Promise<boolean | undefined> {
    if (other === this.owner) return true;
    const locks = await navigator.locks?.query().catch(() => undefined);
    return locks?.held?.some(({ name }) => name === `grafs-${other}`) || undefined;
  }

  private opened(path: string, file: File): OpenFile {
    return Object.assign(new BlobSource(file, this.nameOf(path)), { stamp: stampOf(file), close() {} });
  }

  private async call<Result>(path: string, step: (fullPath: string) => Promise<Result>): Promise<Result> {
    try {
      return await step(joinPath(this.root, path));
    } catch (cause) {
      const { name, message } = cause as Error;
      const context = { file: this.nameOf(path), hint: HINTS[name], cause };
      throw new GrafsError(name === 'NotFoundError' ? 'not-found' : 'system', message, context);
    }
  }
}
