import { type Archive, foldPath } from '../../archive/index.js';
import { baseName, folderOfPath, type Source } from '../../io/index.js';

/** A folder of the user's files, on disk or dropped on the app. Paths have `/` between folders, and the root is `''`. */
export interface EditedFolder {
  /** What messages call a path. */
  nameOf(path: string): string;
  list(folder: string): { name: string; isFolder: boolean }[];
  /** Undefined if there is no such file, or it is not to be packed, as the archive itself is not. */
  open(path: string): Source | undefined;
  /** Proves without reading it that a file is the one that an extraction wrote and stamped, and finished at `time`. */
  isUnchanged?(file: Source, stamp: string, time: number): boolean;
}

/** A folder of files that are all known beforehand. */
export function folderOfFiles(name: string, files: Iterable<readonly [path: string, content: Source]>): EditedFolder {
  const byPath = new Map(files);
  const listings = new Map<string, Map<string, boolean>>();
  for (const path of byPath.keys()) {
    for (let below = path; below !== ''; below = folderOfPath(below)) {
      const listing = listings.get(folderOfPath(below)) ?? new Map();
      listings.set(folderOfPath(below), listing.set(baseName(below), below !== path));
    }
  }
  return {
    nameOf: (path) => [name, path].filter(Boolean).join('/'),
    list: (folder) => [...(listings.get(folder) ?? [])].map(([child, isFolder]) => ({ name: child, isFolder })),
    open: (path) => byPath.get(path),
  };
}

/** What systems and editors leave in folders. Such a file still updates an entry of that name, but is never added. */
const CLUTTER =
  /^(?:thumbs\.db|desktop\.ini|\.ds_store|\._.*|~\$.*|\.~lock\..*|.*\.kate-swp|\.#.*|#.*#|.*~|\..*\.sw[a-p]|.*\.(?:bak\d*|edited\d*|blend\d))$/i;
const GIT_STEP = /(?:^|\/)\.git(?:\/|$)/i;
const CLUTTER_SHOWN = 10;

export function isGitPath(path: string): boolean {
  return GIT_STEP.test(path);
}

export function isClutter(path: string): boolean {
  return CLUTTER.test(baseName(path)) || isGitPath(path);
}

export function clutterNotes(paths: readonly string[]): string[] {
  if (paths.length === 0) return [];
  const more = paths.length > CLUTTER_SHOWN ? ` and ${paths.length - CLUTTER_SHOWN} more` : '';
  return [
    `not added, being named like a backup or a temporary file: ${paths.slice(0, CLUTTER_SHOWN).join(', ')}${more}`,
  ];
}

export function leftOutNote(folder: string): string {
  return `${folder} was extracted by itself and is left out; update its own archive from it first`;
}

/** Tests whether an archive has entries below a folder. */
export function folderTest({ entries }: Archive): (folder: string) => boolean {
  let folders: Set<string> | undefined;
  return (folder) => {
    if (!folders) {
      folders = new Set();
      for (const { path } of entries) {
        let above = foldPath(folderOfPath(path));
        for (; above !== '' && !folders.has(above); above = folderOfPath(above)) folders.add(above);
      }
    }
    return folders.has(foldPath(folder));
  };
}
