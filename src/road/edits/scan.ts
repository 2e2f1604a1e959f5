import type { Source } from '../../io/index.js';
import { folderOfPath } from '../../io/index.js';
import { RECORD_PATH } from '../record/record.js';
import { type EditedFolder, isGitPath } from './folder.js';

/** No name has this in it. */
const SEPARATOR = '/';

/** Files by their paths below a scanned folder. */
export interface Files {
  /** In sorted order. */
  paths(): Iterable<string>;
  /** Undefined for anything but a file that may be packed. */
  open(path: string): Source | undefined;
  /** Whether there is such a file, in this very spelling. */
  has(path: string): boolean;
}

/** What lies below a folder. There may be millions of files, so it keeps only their names, joined by the folder. */
export class Scan implements Files {
  /** The subfolders that have a record of their own, and were not entered. */
  readonly extracted: string[] = [];
  private readonly folder: EditedFolder;
  private readonly prefix: string;
  /** Runs of files with no subfolder between them. */
  private readonly runs: { above: string; names: string }[] = [];
  /** The same names by their folder. */
  private readonly listings = new Map<string, string>();
  private readonly indexed = new Map<string, Set<string>>();

  /** `holds` says whether the archive has entries below a folder, which makes that content whatever it looks like. */
  constructor(folder: EditedFolder, prefix: string, holds: (folder: string) => boolean) {
    this.folder = folder;
    this.prefix = prefix;
    this.visit('', folder.list(prefix.slice(0, -1)), holds);
  }

  *paths(): Generator<string> {
    for (const { above, names } of this.runs) for (const name of names.split(SEPARATOR)) yield above + name;
  }

  open(path: string): Source | undefined {
    return this.folder.open(this.prefix + path);
  }

  has(path: string): boolean {
    const folder = folderOfPath(path);
    const names = this.indexed.get(folder) ?? new Set(this.listings.get(folder)?.split(SEPARATOR));
    this.indexed.set(folder, names);
    return names.has(path.slice(folder === '' ? 0 : folder.length + 1)) && this.open(path) !== undefined;
  }

  /** Only some of the files. */
  filter(isWanted: (path: string) => boolean): Files {
    return {
      paths: () => [...this.paths()].filter(isWanted),
      open: (path) => this.open(path),
      has: (path) => isWanted(path) && this.has(path),
    };
  }

  private visit(above: string, children: ReturnType<EditedFolder['list']>, holds: (folder: string) => boolean): void {
    const { folder, prefix } = this;
    const names: string[] = [];
    const own: string[] = [];
    const endRun = (): void => {
      if (names.length === 0) return;
      own.push(names.splice(0).join(SEPARATOR));
      this.runs.push({ above, names: own[own.length - 1] });
    };
    for (const { name, isFolder } of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (name.startsWith('.grafs')) continue;
      if (!isFolder) {
        names.push(name);
        continue;
      }
      const path = above + name;
      if (isGitPath(name) && !holds(path)) continue;
      endRun();
      const inside = folder.list(prefix + path);
      const hasRecord =
        inside.some((child) => child.name === '.grafs') && folder.open(`${prefix}${path}/${RECORD_PATH}`);
      if (hasRecord && !holds(path)) this.extracted.push(path);
      else this.visit(`${path}/`, inside, holds);
    }
    endRun();
    this.listings.set(above.slice(0, -1), own.join(SEPARATOR));
  }
}
