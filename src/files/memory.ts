import {
  baseName,
  type Content,
  copyOf,
  folderOfPath,
  GrafsError,
  JoinedSource,
  type Source,
  toSource,
} from '../io/index.js';
import type { Chunks, FileKind, FileStat, FileSystem, OpenFile, OpenFolder } from './file-system.js';
import { joinPath, listedFolder, walkFiles } from './helpers.js';

/** A folder has no content. */
interface Item {
  content?: Source;
  stamp: string;
  modified: number;
}

let lastStamp = 0;

function newItem(content?: Source): Item {
  return { content, stamp: String(++lastStamp), modified: Date.now() };
}

/** Files in memory: for tests, and for a browser that is handed files but may not write to their folder. */
export class MemoryFileSystem implements FileSystem {
  readonly owner = '0-memory';
  private items = new Map<string, Item>([['', newItem()]]);
  private root = '';

  constructor(files: Iterable<readonly [string, Content]> = []) {
    for (const [path, content] of files) {
      this.addFolders(folderOfPath(path));
      this.items.set(path, newItem(toSource(content, path)));
    }
  }

  nameOf(path: string): string {
    return this.full(path) || '.';
  }

  at(path: string): MemoryFileSystem {
    return this.rootedAt(this.full(path));
  }

  parent(): MemoryFileSystem | undefined {
    return this.root === '' ? undefined : this.rootedAt(folderOfPath(this.root));
  }

  async stat(path: string): Promise<FileStat | undefined> {
    const item = this.items.get(this.full(path));
    return item && { kind: kindOf(item), size: item.content?.size ?? 0, modified: item.modified, stamp: item.stamp };
  }

  async list(path: string): Promise<{ name: string; kind: FileKind }[]> {
    this.require(path, 'folder');
    const folder = this.full(path);
    return [...this.items]
      .filter(([child]) => child !== '' && folderOfPath(child) === folder)
      .map(([child, item]) => ({ name: baseName(child), kind: kindOf(item) }));
  }

  async open(path: string): Promise<OpenFile> {
    return this.openNow(path);
  }

  async openFolder(): Promise<OpenFolder> {
    const openers = new Map<string, () => OpenFile>();
    for await (const { path } of walkFiles(this)) openers.set(path, () => this.openNow(path));
    return listedFolder(openers);
  }

  async write(path: string, content: Chunks): Promise<{ durable: Promise<void> }> {
    this.require(folderOfPath(path), 'folder');
    if (this.items.has(this.full(path))) throw new GrafsError('system', 'it exists', { file: this.nameOf(path) });
    const chunks: Uint8Array[] = [];
    for await (const chunk of content) chunks.push(copyOf(chunk));
    this.items.set(this.full(path), newItem(new JoinedSource(path, chunks)));
    return { durable: Promise.resolve() };
  }

  async makeFolder(path: string): Promise<void> {
    this.addFolders(this.full(path));
    this.require(path, 'folder');
  }

  async move(from: string, to: string): Promise<void> {
    await this.link(from, to);
    this.items.delete(this.full(from));
  }

  async link(from: string, to: string): Promise<boolean> {
    this.require(folderOfPath(to), 'folder');
    this.items.set(this.full(to), this.require(from, 'file'));
    return true;
  }

  async remove(path: string): Promise<void> {
    const gone = this.full(path);
    for (const key of this.items.keys()) if (key === gone || key.startsWith(`${gone}/`)) this.items.delete(key);
  }

  async isRunning(owner: string): Promise<boolean> {
    return owner === this.owner;
  }

  private full(path: string): string {
    return joinPath(this.root, path);
  }

  private rootedAt(root: string): MemoryFileSystem {
    const view = new MemoryFileSystem();
    view.items = this.items;
    view.root = root;
    return view;
  }

  private addFolders(fullPath: string): void {
    for (let folder = fullPath; !this.items.has(folder); folder = folderOfPath(folder))
      this.items.set(folder, newItem());
  }

  private require(path: string, kind: FileKind): Item {
    const item = this.items.get(this.full(path));
    if (item && kindOf(item) === kind) return item;
    throw new GrafsError('not-found', `no such ${kind}`, { file: this.nameOf(path) });
  }

  private openNow(path: string): OpenFile {
    const { content, stamp } = this.require(path, 'file') as Required<Item>;
    return Object.assign(content.slice(0, content.size, this.nameOf(path)), { stamp, close() {} });
  }
}

function kindOf(item: Item): FileKind {
  return item.content ? 'file' : 'folder';
}
