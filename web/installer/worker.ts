import type { Progress } from '../../src/archive/index.js';
import { BrowserFileSystem, type FolderAccess } from '../../src/files/browser/index.js';
import { installMod, type ModResult, uninstallMod } from '../../src/mods/install.js';
import { Mod } from '../../src/mods/mod-file.js';
import { connect } from './calls.js';

export interface PageCalls {
  access(method: keyof FolderAccess, args: unknown[]): Promise<unknown>;
  showProgress(progress: Progress): Promise<void>;
  askConsent(programs: string[]): Promise<boolean>;
}

export interface Job {
  folderName: string;
  key?: string;
  /** The folder has only the files that the player handed over. */
  isExcerpt?: boolean;
}

export interface WorkerCalls {
  /** Returns the game's files that the mod needs. */
  load(file: Blob): Promise<string[]>;
  install(job: Job): Promise<ModResult>;
  uninstall(job: Job): Promise<ModResult>;
}

/** Does the work. The folder stays with the page, which was given it. */
export function startWorker(): void {
  let mod: Mod;
  const onProgress = (progress: Progress): void => void page.showProgress(progress);
  const folder = ({ folderName }: Job): BrowserFileSystem => {
    const access = new Proxy({} as FolderAccess, {
      get:
        (_, method: keyof FolderAccess) =>
        (...args: unknown[]) =>
          page.access(method, args),
    });
    return new BrowserFileSystem(access, folderName);
  };
  const calls: WorkerCalls = {
    async load(file) {
      mod = await Mod.open(file, { name: 'the mod' });
      const needed = mod.manifest.operations.flatMap(({ path, before, source }) => [
        ...(before || path.length > 1 ? [path[0]] : []),
        ...(source ? [source.path[0]] : []),
      ]);
      return [...new Set(needed)];
    },
    install: (job) =>
      installMod(folder(job), mod, { ...job, onProgress, allowPrograms: (programs) => page.askConsent(programs) }),
    uninstall: (job) => uninstallMod(folder(job), mod.manifest.name, { ...job, onProgress }),
  };
  const page: PageCalls = connect(self, calls);
}
