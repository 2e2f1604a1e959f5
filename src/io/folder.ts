import type { Source } from './source.js';

/** The files beside an archive: its data parts, or those that a script opens. Nothing above it can be reached. */
export interface Folder {
  /** Opens a file by its relative path, in any letter case. The same file always gives the same Source. */
  open(path: string): Source | undefined;
  /** The relative paths of all files, those in subfolders included, with `/` between folders. */
  list(): string[];
}

export const EMPTY_FOLDER: Folder = { open: () => undefined, list: () => [] };

/** A path's steps with `.` and `..` resolved, or undefined where it is absolute or climbs out of its folder. */
export function stepsInside(path: string): string[] | undefined {
  if (/^([\\/]|[a-z]:)|\0/i.test(path)) return undefined;
  const steps: string[] = [];
  for (const step of path.split(/[\\/]/)) {
    if (step === '..') {
      if (steps.pop() === undefined) return undefined;
    } else if (step !== '' && step !== '.') steps.push(step);
  }
  return steps;
}

/** A folder of the given files, laid over `below`. */
export function folderOf(files: Iterable<readonly [string, Source]>, below: Folder = EMPTY_FOLDER): Folder {
  const exact = new Map(files);
  const folded = new Map([...exact].map(([path, source]) => [path.toLowerCase(), source]));
  return {
    open(path) {
      const clean = stepsInside(path)?.join('/');
      return clean ? (exact.get(clean) ?? folded.get(clean.toLowerCase()) ?? below.open(clean)) : undefined;
    },
    list: () => [...new Set([...exact.keys(), ...below.list()])],
  };
}

export function folderOfPath(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function baseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** Splits `a/b.tar.gz` into `a/b.tar` and `.gz`. The extension is empty where the last step has none. */
export function splitExtension(path: string): [stem: string, extension: string] {
  const name = baseName(path);
  const dot = name.lastIndexOf('.');
  return dot > 0 ? [path.slice(0, path.length - name.length + dot), name.slice(dot)] : [path, ''];
}
