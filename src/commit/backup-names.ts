import { type FileSystem, joinPath } from '../files/index.js';
import { baseName, folderOfPath } from '../io/index.js';

export const BACKUP_SUFFIX = '.bak';
export const EDITED_SUFFIX = '.edited';

/** Up to four digits, so that a user's own `FILE.bak20270104` is not taken for one of grafs's. */
const NUMBERED = /^(.+\.(?:bak|edited))([1-9]\d{0,3})?$/i;

export function isBackupName(path: string, backup: unknown): boolean {
  const start = path + BACKUP_SUFFIX;
  return typeof backup === 'string' && backup.startsWith(start) && /^\d*$/.test(backup.slice(start.length));
}

/** The copies that lie beside files: `FILE.bak` is number 1, then come `FILE.bak2` and so on. Each folder is listed once. */
export class NumberedCopies {
  private readonly files: FileSystem;
  private readonly folders = new Map<string, Map<string, { number: number; name: string }[]>>();

  constructor(files: FileSystem) {
    this.files = files;
  }

  /** Oldest first. */
  async existing(path: string, suffix: string): Promise<string[]> {
    return (await this.copiesOf(path, suffix)).map(({ name }) => joinPath(folderOfPath(path), name));
  }

  async nextFree(path: string, suffix: string): Promise<string> {
    for (let number = ((await this.copiesOf(path, suffix)).at(-1)?.number ?? 0) + 1; ; number++) {
      const name = `${path}${suffix}${number === 1 ? '' : number}`;
      if (!(await this.files.stat(name))) return name;
    }
  }

  private async copiesOf(path: string, suffix: string): Promise<{ number: number; name: string }[]> {
    const folder = folderOfPath(path);
    let copies = this.folders.get(folder);
    if (!copies) {
      copies = new Map();
      for (const { name } of (await this.files.stat(folder)) ? await this.files.list(folder) : []) {
        const [, stem, number = 1] = NUMBERED.exec(name.toLowerCase()) ?? [];
        if (stem) copies.set(stem, [...(copies.get(stem) ?? []), { number: Number(number), name }]);
      }
      this.folders.set(folder, copies);
    }
    return (copies.get((baseName(path) + suffix).toLowerCase()) ?? []).sort((a, b) => a.number - b.number);
  }
}
