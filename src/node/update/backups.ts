import { constants, copyFileSync, linkSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { ChangeSummary } from '../../archive/index.js';
import { ifPossible } from '../system-errors.js';
import { replaceFile, temporaryName } from '../workspace.js';
import { syncFile } from '../write-file.js';

export const BACKUP_SUFFIX = '.bak';

/** The entries that updates removed from the archives of a folder. */
export class Ledger {
  private readonly path: string;
  private readonly stored: { version: number; removed?: [string, string[]][] };

  constructor(folder: string) {
    this.path = join(folder, '.grafs-backups.json');
    try {
      this.stored = { ...JSON.parse(readFileSync(this.path, 'utf8')) };
    } catch {
      this.stored = { version: 2 };
    }
  }

  removedFrom(archive: string): Set<string> {
    return new Set(new Map(this.stored.removed).get(archive));
  }

  noteChanges(archive: string, { added, removed }: Omit<ChangeSummary, 'replaced'>): void {
    const paths = this.removedFrom(archive);
    if (added.filter((path) => paths.delete(path)).length + removed.length === 0) return;
    this.stored.removed = [...new Map(this.stored.removed).set(archive, [...new Set([...paths, ...removed])])];
    replaceFile(this.path, [JSON.stringify(this.stored)]);
  }
}

/** `FILE.bak` is number 1, then come `FILE.bak2` and so on. */
function numbered(path: string, suffix: string, number: number): string {
  return `${path}${suffix}${number === 1 ? '' : number}`;
}

function highestNumber(path: string, suffix: string): number {
  const start = (basename(path) + suffix).toLowerCase();
  return readdirSync(dirname(path)).reduce((highest, name) => {
    const rest = name.toLowerCase().startsWith(start) ? name.slice(start.length) : undefined;
    return rest !== undefined && /^([1-9]\d{0,8})?$/.test(rest) ? Math.max(highest, Number(rest || 1)) : highest;
  }, 0);
}

/**
 * Keeps the present version of a file that is about to be replaced, under the next free number, and returns that name.
 * A second link to it costs no time or space. A file that has other links is copied, since it could change through them.
 */
export function setAside(path: string, suffix: string, workspace: string): string {
  const name = numbered(path, suffix, highestNumber(path, suffix) + 1);
  if (statSync(path).nlink === 1 && ifPossible(() => linkSync(path, name) ?? true)) return name;
  renameSync(copyInto(workspace, path), name);
  return name;
}

export function copyInto(workspace: string, path: string): string {
  const copy = join(workspace, temporaryName('file'));
  copyFileSync(path, copy, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  syncFile(copy);
  return copy;
}
