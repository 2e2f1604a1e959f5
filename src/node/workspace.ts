import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { dirname, join } from 'node:path';
import { type Purpose, parseTemporaryName, temporaryNameFor } from '../files/helpers.js';
import { renameWithRetry } from './retry.js';
import { ifPossible } from './system-errors.js';
import { syncFile, writePieces } from './write-file.js';

const tidied = new Set<string>();

/** The start time tells our own work from that of an earlier process with the same id. */
export const OWNER: string = `${process.pid}-${Math.round(Date.now() - process.uptime() * 1000).toString(36)}`;

function temporaryName(purpose: Purpose): string {
  return temporaryNameFor(OWNER, purpose);
}

export function createWorkspace(folder: string, purpose: Purpose): string {
  const path = join(folder, temporaryName(purpose));
  mkdirSync(path);
  return path;
}

export function removeTree(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

/** The unfinished work in a folder, and whether each owner still runs. */
function workspacesIn(folder: string): { path: string; purpose: Purpose; isLive: boolean }[] {
  return (ifPossible(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const parsed = parseTemporaryName(name);
    if (!parsed) return [];
    const path = join(folder, name);
    return { path, purpose: parsed.purpose, isLive: isOwnerRunning(parsed.owner, path) ?? true };
  });
}

/** Undefined for the work of a browser. */
export function isOwnerRunning(owner: string, path: string): boolean | undefined {
  const pid = Number.parseInt(owner, 10);
  if (pid === 0) return undefined;
  if (pid === process.pid) return owner === OWNER;
  const modified = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const clockSlack = 60_000;
  if (modified < Date.now() - uptime() * 1000 - clockSlack) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Removes what killed runs left. An update's workspace may hold half of a commit, and is left to the next update. */
export function clearAbandoned(folder: string): void {
  // Extracting a thousand archives into one folder should list it once.
  if (tidied.has(folder)) return;
  tidied.add(folder);
  setTimeout(() => tidied.delete(folder), 1000).unref();
  for (const { path, purpose, isLive } of workspacesIn(folder))
    if (!isLive && purpose !== 'update') ifPossible(() => removeTree(path));
}

/** Writes a file whole or not at all. */
export function replaceFile(path: string, content: Iterable<string | Uint8Array>): void {
  clearAbandoned(dirname(path));
  const temporary = join(dirname(path), temporaryName('file'));
  try {
    writePieces(temporary, content);
    syncFile(temporary);
    renameWithRetry(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
