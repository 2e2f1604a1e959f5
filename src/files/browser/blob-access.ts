import { baseName, folderOfPath } from '../../io/index.js';
import type { FolderAccess } from './folder-access.js';

/** Files that the user has handed over, as a folder. What is written stays in Blobs, which a browser can page to disk. */
export class BlobAccess implements FolderAccess {
  private readonly items = new Map<string, File | 'folder'>([['', 'folder']]);
  private readonly unfinished = new Map<string, Blob[]>();

  constructor(files: Iterable<readonly [path: string, file: File]>) {
    for (const [path, file] of files) {
      this.addFolders(folderOfPath(path));
      this.items.set(path, file);
    }
  }

  async get(path: string): Promise<File | 'folder' | undefined> {
    return this.items.get(path);
  }

  async list(path: string): Promise<{ name: string; kind: 'file' | 'folder' }[]> {
    return [...this.items]
      .filter(([child]) => child !== '' && folderOfPath(child) === path)
      .map(([child, item]) => ({ name: baseName(child), kind: item === 'folder' ? item : 'file' }));
  }

  async append(path: string, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
    if (!this.unfinished.has(path)) this.unfinished.set(path, []);
    this.unfinished.get(path)?.push(new Blob([bytes]));
  }

  async finish(path: string): Promise<void> {
    this.items.set(path, new File(this.unfinished.get(path) ?? [], baseName(path)));
    this.unfinished.delete(path);
  }

  async makeFolder(path: string): Promise<void> {
    this.addFolders(path);
  }

  async move(from: string, to: string): Promise<void> {
    this.items.set(to, this.items.get(from) as File);
    this.items.delete(from);
  }

  async remove(path: string): Promise<void> {
    for (const key of this.items.keys()) if (key === path || key.startsWith(`${path}/`)) this.items.delete(key);
  }

  private addFolders(path: string): void {
    for (let folder = path; !this.items.has(folder); folder = folderOfPath(folder)) this.items.set(folder, 'folder');
  }
}
