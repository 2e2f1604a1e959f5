import { baseName, folderOfPath } from '../../io/index.js';
import type { FolderAccess } from './folder-access.js';

type MovableHandle = FileSystemFileHandle & { move?(folder: FileSystemDirectoryHandle, name: string): Promise<void> };

/** For a call that fails where a name is missing, is of the other kind, or is one that the browser hides. */
function unlessMissing<Result>(call: Promise<Result>): Promise<Result | undefined> {
  const isMissing = (error: Error): boolean => ['NotFoundError', 'TypeMismatchError', 'TypeError'].includes(error.name);
  return call.catch((error) => (isMissing(error) ? undefined : Promise.reject(error)));
}

/** A folder that the user has opened for writing, through the File System Access API. */
export class HandleAccess implements FolderAccess {
  private readonly folders = new Map<string, FileSystemDirectoryHandle>();
  private readonly streams = new Map<string, FileSystemWritableFileStream>();

  constructor(root: FileSystemDirectoryHandle) {
    this.folders.set('', root);
  }

  async get(path: string): Promise<File | 'folder' | undefined> {
    const parent = path === '' ? undefined : await unlessMissing(this.folder(folderOfPath(path)));
    if (!parent) return path === '' ? 'folder' : undefined;
    const file = await unlessMissing(parent.getFileHandle(baseName(path)));
    if (file) return unlessMissing(file.getFile());
    return (await unlessMissing(parent.getDirectoryHandle(baseName(path)))) && 'folder';
  }

  async list(path: string): Promise<{ name: string; kind: 'file' | 'folder' }[]> {
    const children: { name: string; kind: 'file' | 'folder' }[] = [];
    for await (const { name, kind } of (await this.folder(path)).values()) {
      children.push({ name, kind: kind === 'file' ? 'file' : 'folder' });
    }
    return children;
  }

  async append(path: string, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
    await (await this.stream(path)).write(bytes);
  }

  async finish(path: string): Promise<void> {
    const stream = await this.stream(path);
    this.streams.delete(path);
    await stream.close();
  }

  async makeFolder(path: string): Promise<void> {
    await this.folder(path, true);
  }

  async move(from: string, to: string): Promise<void> {
    const file: MovableHandle = await (await this.folder(folderOfPath(from))).getFileHandle(baseName(from));
    const folder = await this.folder(folderOfPath(to));
    // Not every browser can move a file. Whatever else made the move fail makes the copy fail too.
    if (
      await file.move?.(folder, baseName(to)).then(
        () => true,
        () => false,
      )
    )
      return;
    const isNew = !(await this.get(to));
    try {
      // The browser writes to a hidden file, and swaps that in when the stream is closed.
      await (await this.stream(to)).write(await file.getFile());
      await this.finish(to);
    } catch (error) {
      await this.abort(to);
      if (isNew) await this.remove(to);
      throw error;
    }
    await this.remove(from);
  }

  async remove(path: string): Promise<void> {
    const isGone = (other: string): boolean => other === path || other.startsWith(`${path}/`);
    for (const open of [...this.streams.keys()].filter(isGone)) await this.abort(open);
    for (const folder of [...this.folders.keys()].filter(isGone)) this.folders.delete(folder);
    const parent = await unlessMissing(this.folder(folderOfPath(path)));
    if (parent) await unlessMissing(parent.removeEntry(baseName(path), { recursive: true }));
  }

  private async abort(path: string): Promise<void> {
    await this.streams
      .get(path)
      ?.abort()
      .catch(() => {});
    this.streams.delete(path);
  }

  private async stream(path: string): Promise<FileSystemWritableFileStream> {
    if (!this.streams.has(path)) {
      const file = await (await this.folder(folderOfPath(path))).getFileHandle(baseName(path), { create: true });
      this.streams.set(path, await file.createWritable());
    }
    return this.streams.get(path) as FileSystemWritableFileStream;
  }

  private async folder(path: string, create = false): Promise<FileSystemDirectoryHandle> {
    const known = this.folders.get(path);
    if (known && (!create || path === '')) return known;
    const folder = await (await this.folder(folderOfPath(path), create)).getDirectoryHandle(baseName(path), { create });
    this.folders.set(path, folder);
    return folder;
  }
}
