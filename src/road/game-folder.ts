import type { Archive } from '../archive/index.js';
import type { FileStat, FileSystem, OpenFile, OpenFolder } from '../files/file-system.js';
import { bestEffort, changedByAnother, joinPath } from '../files/helpers.js';
import { Source } from '../io/index.js';
import { type GameOptions, isKeptVersion, openGame } from './game.js';

/** A game can have more files than a process may have open. */
const OPEN_AT_ONCE = 64;

export interface GameFolderOptions extends GameOptions {
  /** Whether to take a file, or to go into a folder. */
  includes?(path: string, isFolder: boolean): boolean;
}

/** Opens a game's folder. Backups, links, grafs's own files and extracted folders are no part of the game. */
export async function openGameFolder(files: FileSystem, options: GameFolderOptions = {}): Promise<Archive> {
  const folder = await files.openFolder();
  const pool = new FilePool(folder);
  const found: [string, Source][] = [];
  const visit = async (above: string): Promise<void> => {
    const children = (await (above === '' ? files.list(above) : bestEffort(files.list(above)))) ?? [];
    const names = new Set(children.map(({ name }) => name));
    if (above !== '' && names.has('.grafs')) return;
    for (const { name, kind } of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = joinPath(above, name);
      if (name.startsWith('.grafs') || options.includes?.(path, kind === 'folder') === false) continue;
      if (kind === 'folder') await visit(path);
      const stat = kind === 'file' && !isKeptVersion(name, (other) => names.has(other)) && (await files.stat(path));
      if (stat) found.push([path, new GameFile(files.nameOf(path), path, stat, pool)]);
    }
    options.signal?.throwIfAborted();
  };
  await visit('');
  const close = (): void => {
    folder.close();
    options.close?.();
  };
  return openGame(files.nameOf(''), found, { ...options, close });
}

/** A file of a game, which is opened when it is read. */
export class GameFile extends Source {
  readonly path: string;
  readonly stamp: string;
  /** In milliseconds. */
  readonly modified: number;
  private readonly pool: FilePool;

  constructor(name: string, path: string, { size, stamp, modified }: FileStat, pool: FilePool) {
    super(name, size);
    this.path = path;
    this.stamp = stamp;
    this.modified = modified;
    this.pool = pool;
  }

  protected fill(target: Uint8Array, offset: number): void {
    const file = this.pool.open(this.path);
    if (file?.stamp !== this.stamp) throw changedByAnother(this.name);
    file.readInto(target, offset);
  }
}

class FilePool {
  private readonly folder: OpenFolder & { release?(path: string): void };
  private readonly files = new Map<string, OpenFile | undefined>();

  constructor(folder: OpenFolder) {
    this.folder = folder;
  }

  open(path: string): OpenFile | undefined {
    if (this.files.has(path)) return this.files.get(path);
    if (this.files.size === OPEN_AT_ONCE) {
      const [oldest] = this.files.keys();
      this.files.delete(oldest);
      this.folder.release?.(oldest);
    }
    return this.files.set(path, this.folder.open(path)).get(path);
  }
}
