import {
  type BigIntStats,
  chmodSync,
  chownSync,
  type Dirent,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Chunks, FileKind, FileStat, FileSystem, OpenFile, OpenFolder } from '../files/file-system.js';
import { withFile, writeWhole } from '../files/helpers.js';
import type { Source } from '../io/index.js';
import { DiskFolder } from './disk-folder.js';
import { FileSource } from './file-source.js';
import { retryWhileHeld } from './retry.js';
import { errorCode, fromSystem, ifPossible, reporting } from './system-errors.js';
import { isOwnerRunning, OWNER } from './workspace.js';
import { syncFolder, writeNewFile } from './write-file.js';

/** A folder on disk. */
export class NodeFileSystem implements FileSystem {
  readonly root: string;
  readonly owner: string = OWNER;

  constructor(root: string) {
    this.root = root;
  }

  nameOf(path: string): string {
    return join(this.root, path);
  }

  at(path: string): NodeFileSystem {
    return new NodeFileSystem(this.nameOf(path));
  }

  parent(): NodeFileSystem | undefined {
    const real = ifPossible(() => realpathSync.native(this.root));
    return real === undefined || dirname(real) === real ? undefined : new NodeFileSystem(dirname(real));
  }

  async stat(path: string): Promise<FileStat | undefined> {
    try {
      // The root was named by the user, so a link there is followed.
      const stats = (path === '' ? statSync : lstatSync)(this.nameOf(path), { bigint: true, throwIfNoEntry: false });
      if (!stats) return undefined;
      const { size, ino, mtimeNs, ctimeNs, birthtimeNs } = stats;
      return {
        kind: kindOf(stats),
        size: Number(size),
        modified: Number(mtimeNs) / 1e6,
        changed: Number(ctimeNs) / 1e6,
        created: birthtimeNs > 0 ? Number(birthtimeNs) / 1e6 : undefined,
        stamp: `${size}:${ino}:${mtimeNs}:${ctimeNs}`,
      };
    } catch (error) {
      if (errorCode(error) === 'ENOTDIR') return undefined;
      throw fromSystem(error);
    }
  }

  list(path: string): Promise<{ name: string; kind: FileKind }[]> {
    return reporting(undefined, () =>
      readdirSync(this.nameOf(path), { withFileTypes: true }).map((child) => ({
        name: child.name,
        kind: kindOf(child),
      })),
    );
  }

  async open(path: string): Promise<OpenFile> {
    return new FileSource(this.nameOf(path));
  }

  async openFolder(): Promise<OpenFolder> {
    return new DiskFolder(this.root);
  }

  async write(path: string, content: Chunks): Promise<{ durable: Promise<void> }> {
    const file = this.nameOf(path);
    const fail = (error: unknown): Promise<never> => Promise.reject(fromSystem(error, file));
    const durable = (await writeNewFile(file, content).catch(fail)).durable.catch(fail);
    // The failure is reported by whoever awaits it, which may be later.
    durable.catch(() => {});
    return { durable };
  }

  async makeFolder(path: string): Promise<void> {
    await reporting(undefined, () => mkdirSync(this.nameOf(path), { recursive: true }));
  }

  async move(from: string, to: string): Promise<void> {
    const target = this.nameOf(to);
    try {
      await retryWhileHeld(target, () => renameSync(this.nameOf(from), target));
    } catch (error) {
      if (errorCode(error) !== 'EXDEV') throw fromSystem(error, target);
      // A subfolder is on another disk.
      await withFile(this, from, (file) => writeWhole(this, to, file.chunks()));
      await this.copyAccess(from, to);
      await this.remove(from);
    }
  }

  remove(path: string): Promise<void> {
    const target = this.nameOf(path);
    return reporting(target, () => retryWhileHeld(target, () => rmSync(target, { recursive: true, force: true })));
  }

  async link(from: string, to: string, earlierLinks: number): Promise<boolean> {
    const linked = ifPossible(() => {
      if (statSync(this.nameOf(from)).nlink > 1 + earlierLinks) return false;
      linkSync(this.nameOf(from), this.nameOf(to));
      return true;
    });
    return linked ?? false;
  }

  async copyAccess(model: string | Source, path: string): Promise<void> {
    const file = this.nameOf(path);
    if (typeof model === 'string') {
      const stats = ifPossible(() => statSync(this.nameOf(model)));
      if (!stats) return;
      ifPossible(() => chownSync(file, stats.uid, stats.gid));
      ifPossible(() => chmodSync(file, stats.mode));
    } else if (model instanceof FileSource) ifPossible(() => chmodSync(file, statSync(model.path).mode | 0o200));
  }

  async versionOnThread(path: string, signal?: AbortSignal): Promise<string | undefined> {
    const [{ Worker }, { createRequire }] = await Promise.all([import('node:worker_threads'), import('node:module')]);
    const program = ifPossible(() => createRequire(import.meta.url).resolve('#hasher'));
    if (!program) return undefined;
    const worker = new Worker(program, { workerData: this.nameOf(path), execArgv: [] });
    const stop = (): void => void worker.terminate();
    signal?.addEventListener('abort', stop);
    return new Promise<string | undefined>((resolve) => {
      worker.once('message', resolve);
      // The caller then reads the file itself, and reports what is wrong with it.
      for (const event of ['error', 'exit']) worker.once(event, () => resolve(undefined));
    }).finally(() => signal?.removeEventListener('abort', stop));
  }

  async flushFolder(path: string): Promise<void> {
    syncFolder(this.nameOf(path));
  }

  async isRunning(owner: string, path: string): Promise<boolean | undefined> {
    return isOwnerRunning(owner, this.nameOf(path));
  }
}

function kindOf(item: Dirent | BigIntStats): FileKind {
  if (item.isFile()) return 'file';
  if (item.isDirectory()) return 'folder';
  return item.isSymbolicLink() ? 'link' : 'other';
}

/** A link to an archive stays a link: the file behind it is the one replaced. */
export function realLocation(path: string): string {
  return ifPossible(() => realpathSync.native(path)) ?? join(realpathSync.native(dirname(path)), basename(path));
}

/** The same for a file that is about to be written, whose folder is made if need be. */
export function outputLocation(path: string): Promise<string> {
  return reporting(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    return realLocation(path);
  });
}
