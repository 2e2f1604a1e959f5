import type { JobOptions } from '../../archive/index.js';
import { finishInterrupted, withWorkspace } from '../../commit/index.js';
import { NodeFileSystem } from '../file-system.js';

export function whileLocked<Result>(
  folder: string,
  options: JobOptions,
  work: (workspace: string) => Promise<Result>,
): Promise<Result> {
  return withWorkspace(new NodeFileSystem(folder), options, (workspace) => work(workspace.path));
}

/** Called before reading `fileName`, so that a multi-file archive is never seen half old and half new. */
export function finishInterruptedUpdate(folder: string, options: JobOptions, fileName?: string): Promise<void> {
  return finishInterrupted(new NodeFileSystem(folder), fileName, options);
}
