import { type Failure, GrafsError } from 'grafs';

/** A browser spends most of each small write waiting. */
const WRITES_AT_ONCE = 16;

/** Fills an empty folder. */
export class FolderWriter {
  readonly name: string;
  /** The files that the browser would not write. It bars some names, such as `.lnk`. */
  readonly failures: Failure[] = [];
  private readonly folders = new Map<string, Promise<FileSystemDirectoryHandle>>();
  private readonly writes = new Set<Promise<void>>();
  private isDiskFull = false;

  constructor(root: FileSystemDirectoryHandle) {
    this.name = root.name;
    this.folders.set('', Promise.resolve(root));
  }

  /** Resolves when there is room for the next file. */
  async add(path: string, content: Uint8Array | Blob): Promise<void> {
    const write = this.write(path, content)
      .catch((error: Error) => {
        this.isDiskFull ||= error.name === 'QuotaExceededError';
        this.failures.push({ path, reason: `the browser did not write it: ${error.message}` });
      })
      .finally(() => this.writes.delete(write));
    this.writes.add(write);
    if (this.writes.size >= WRITES_AT_ONCE) await Promise.race(this.writes);
    if (this.isDiskFull) throw new GrafsError('system', 'the disk is full', { file: this.name });
  }

  async finish(): Promise<void> {
    await Promise.all(this.writes);
  }

  private async write(path: string, content: Uint8Array | Blob): Promise<void> {
    const [folder, name] = await this.parentOf(path);
    const file = await folder.getFileHandle(name, { create: true });
    try {
      const stream = await file.createWritable();
      await stream.write(content as BlobPart);
      await stream.close();
    } catch (error) {
      // An empty file under the entry's name could later be taken for an edit.
      await folder.removeEntry(name);
      throw error;
    }
  }

  private async parentOf(path: string): Promise<[FileSystemDirectoryHandle, string]> {
    const slash = path.lastIndexOf('/');
    const parent = path.slice(0, Math.max(slash, 0));
    const folder =
      this.folders.get(parent) ??
      this.parentOf(parent).then(([above, name]) => above.getDirectoryHandle(name, { create: true }));
    this.folders.set(parent, folder);
    return [await folder, path.slice(slash + 1)];
  }
}
