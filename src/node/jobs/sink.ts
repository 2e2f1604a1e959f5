import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { folderOfPath, GrafsError } from '../../io/index.js';
import type { FileWriter, Sink } from '../../road/jobs/task.js';
import { errorCode, fromSystem } from '../system-errors.js';
import { writeFully } from '../write-file.js';

/** The file system refuses this name, and would take others. */
const NAME_ERRORS = ['ENAMETOOLONG', 'EILSEQ', 'EINVAL'];

/** Writes new files below a folder. Its calls are synchronous, since waiting costs a small file more than writing it. */
export class DiskSink implements Sink {
  private readonly root: string;
  private readonly madeFolders = new Set<string>();

  constructor(root: string) {
    this.root = root;
  }

  create(path: string): FileWriter {
    try {
      this.makeFolderFor(path);
      return new DiskWriter(`${this.root}/${path}`);
    } catch (error) {
      // A GrafsError fails one entry, and any other ends the job.
      if (!NAME_ERRORS.includes(errorCode(error) ?? '')) throw error;
      throw new GrafsError('refused', (fromSystem(error) as GrafsError).reason);
    }
  }

  makeFolderFor(path: string): void {
    const folder = folderOfPath(path);
    if (this.madeFolders.has(folder)) return;
    mkdirSync(`${this.root}/${folder}`, { recursive: true });
    this.madeFolders.add(folder);
  }
}

class DiskWriter implements FileWriter {
  private readonly path: string;
  private readonly descriptor: number;
  private isOpen = true;

  constructor(path: string) {
    this.path = path;
    this.descriptor = openSync(path, 'wx');
  }

  write(chunk: Uint8Array): void {
    writeFully(this.descriptor, chunk);
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    closeSync(this.descriptor);
  }

  discard(): void {
    this.close();
    rmSync(this.path);
  }
}
