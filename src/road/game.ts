import { Archive, type Format, type RawEntry } from '../archive/index.js';
import { MemorySource, NO_BYTES, type Source } from '../io/index.js';
import { type OpenOptions, readContext } from '../library/open.js';

const FOLDER_ID = 'folder';

export interface GameOptions extends Omit<OpenOptions, 'name' | 'format' | 'findFormat' | 'folder'> {
  /** Releases the files. */
  close?(): void;
}

/**
 * A game's folder as an archive whose entries are its files, so that all that works on archives works on it too.
 * An entry's `name` is its file's real path, and errors call it by its source's name.
 */
export async function openGame(
  name: string,
  files: Iterable<readonly [path: string, content: Source]>,
  options: GameOptions = {},
): Promise<Archive> {
  const entries = Array.from(files, ([path, source]): RawEntry => {
    return { name: path, path, source, offset: 0, size: source.size, storedSize: source.size };
  });
  const format: Format = {
    id: FOLDER_ID,
    title: 'Folder',
    games: [],
    extensions: [],
    updates: false,
    detect: () => 'no',
    read: () => ({ entries, nameOf: (entry) => entry.source.name }),
  };
  const context = { ...(await readContext(name, options)), close: options.close };
  return Archive.read(new MemorySource(NO_BYTES, name), format, context);
}

export function isGame(archive: Archive): boolean {
  return archive.format.id === FOLDER_ID;
}

/** What `update` and `restore` keep beside a file. `exists` tests a path of the same folder. */
export function isKeptVersion(path: string, exists: (path: string) => boolean): boolean {
  const original = path.replace(/\.(bak|edited)\d*$/, '');
  return original !== path && exists(original);
}

/** What converters know a container by. A loose file has none. */
export function containerId(archive: Archive): string | undefined {
  return isGame(archive) ? undefined : archive.format.id;
}
