import { relative } from 'node:path';
import type { UpdateResult } from '../node/update/index.js';
import { isInside } from '../node/walk.js';
import { reportNotes } from './report.js';
import { outputEach, print, printable } from './terminal.js';

/** Prints what an update replaced, added, removed and renamed. */
export function printUpdate(archive: string, result: UpdateResult, isDryRun: boolean): void {
  reportNotes(archive, result.notes);
  const kinds = ['replaced', 'added', 'removed'] as const;
  for (const kind of kinds) outputEach(result[kind], (path) => `${kind.padEnd(8)} ${printable(path)}\n`);
  const { renamed = [] } = result;
  outputEach(renamed, ({ from, to }) => `renamed  ${printable(from)} -> ${printable(to)}\n`);
  const counts = kinds.filter((kind) => result[kind].length > 0).map((kind) => `${result[kind].length} ${kind}`);
  if (renamed.length > 0) counts.push(`${renamed.length} renamed`);
  const isCopy = result.written !== undefined && result.written !== archive;
  const outcome = counts.join(', ') || (isCopy ? `written as an exact copy of ${archive}` : 'nothing changed');
  print(isDryRun ? `${archive}: dry run, nothing written: ${outcome}` : `${result.written ?? archive}: ${outcome}`);
  printBackups(result.backups);
}

/** A real path, made relative if it lies below the current folder. */
export function nearby(path: string): string {
  return isInside(process.cwd(), path) ? relative(process.cwd(), path) : path;
}

export function printBackups(backups: readonly string[]): void {
  for (const backup of backups) print(`kept the previous version as ${nearby(backup)}`);
}
