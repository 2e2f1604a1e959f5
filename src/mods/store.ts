import type { Archive } from '../archive/index.js';
import type { CopyOf, Derived, Version } from '../commit/index.js';
import { type FileSystem, isPlainPath, joinPath, readJson } from '../files/index.js';
import { GrafsError, JoinedSource, MemorySource, type Source } from '../io/index.js';
import { openGameFolder } from '../road/game-folder.js';
import type { NestedPath } from '../road/tree.js';
import type { Hashed } from './content.js';

export const STORE_FOLDER = '.grafs-mods';
const STATE_NAME = 'installed.json';
const STATE_VERSION = 1;

export interface InstalledRecord {
  name: string;
  description?: string;
  /** The store's copy of the mod. */
  file: string;
  sha256: string;
  /** For a mod of one archive: what the mod calls it, and its path in this game. */
  archive?: { from: string; to: string };
  /** The game's files that its operations start from. */
  roots: string[];
  /** The keys of the paths where something else has overwritten it. */
  wiped: string[];
  /** The hashes of the other files that its new content is made from. */
  sources: string[];
}

/** A path that mods change. Contents are given by SHA-256, and absent where there is no such file. */
export interface EntryRecord {
  path: NestedPath;
  /** Without any mod. */
  original?: string;
  /** As grafs left it, which may have padding that the mods' content lacks. */
  written?: string;
}

/** Archives, with their parts, that are rebuilt together from the versions that they had before any mod. */
export interface ArchiveRecord {
  roots: string[];
  /** `kept` is the store's copy of `basis`. There is none while the file has not changed. */
  files: { path: string; basis: Version; kept?: string; written: Version }[];
}

export interface State {
  version: typeof STATE_VERSION;
  /** In the order installed. */
  mods: InstalledRecord[];
  entries: EntryRecord[];
  archives: ArchiveRecord[];
  /** By SHA-256, where the store has a content. */
  contents: Record<string, [file: string, offset: number, size: number]>;
  /** The folders that mods have made. */
  folders: string[];
  /** For naming the store's next file. */
  lastNumber: number;
}

type Writes = Map<string, Source | CopyOf | Derived>;

/** `GAME/.grafs-mods`: the installed mods, and what they replaced. It changes only in the same commit as the game. */
export class Store {
  readonly state: State;
  /** New files, by their paths in the game. */
  readonly writes: Writes = new Map();
  private readonly folder: Archive | undefined;
  private readonly unpacked: Source[] = [];
  private pack?: { name: string; size: number };

  static async open(files: FileSystem): Promise<Store> {
    const path = joinPath(STORE_FOLDER, STATE_NAME);
    if ((await files.stat(STORE_FOLDER))?.kind !== 'folder' || !(await files.stat(path))) {
      return new Store({ version: 1, mods: [], entries: [], archives: [], contents: {}, folders: [], lastNumber: 0 });
    }
    const state = (await readJson(files, path)) as State | undefined;
    const file = files.nameOf(path);
    if (Number(state?.version) > STATE_VERSION) {
      throw new GrafsError('unsupported', 'a newer release of grafs wrote it', { file, hint: 'Upgrade grafs.' });
    }
    if (!isSound(state)) {
      const hint = `Let the game repair its files, and delete the folder ${STORE_FOLDER}.`;
      throw new GrafsError('damaged', 'the list of installed mods is damaged', { file, hint });
    }
    return new Store(state, await openGameFolder(files.at(STORE_FOLDER)));
  }

  private constructor(state: State, folder?: Archive) {
    this.state = state;
    this.folder = folder;
  }

  pathOf(name: string): string {
    return joinPath(STORE_FOLDER, name);
  }

  file(name: string): Source {
    const source = this.folder?.find(name)?.source;
    if (source) return source;
    const hint = 'Copy the game again with its hidden folders, or let it repair its files and delete this folder.';
    throw new GrafsError('not-found', 'it is missing, and mods cannot be taken off without it', {
      file: this.pathOf(name),
      hint,
    });
  }

  content(sha256: string): Source {
    const [name, offset, size] = this.state.contents[sha256] ?? [sha256];
    return this.file(name).slice(offset, size);
  }

  /** The path of the store's file that has just this content. */
  wholeFile(sha256: string): string | undefined {
    const [name] = this.state.contents[sha256] ?? [];
    return name?.endsWith('.kept') ? this.pathOf(name) : undefined;
  }

  add(content: Source | CopyOf, extension = '.kept'): string {
    const name = `${++this.state.lastNumber}${extension}`;
    this.writes.set(this.pathOf(name), content);
    return name;
  }

  /** Keeps a content. One that is the game's file `path` is kept as that file; the others of a commit share one. */
  keep({ source, sha256 }: Hashed, path?: string): void {
    if (this.state.contents[sha256]) return;
    if (path !== undefined) {
      this.state.contents[sha256] = [this.add({ copyOf: path }), 0, source.size];
      return;
    }
    this.pack ??= { name: `${++this.state.lastNumber}.pack`, size: 0 };
    this.state.contents[sha256] = [this.pack.name, this.pack.size, source.size];
    this.pack.size += source.size;
    this.unpacked.push(source);
  }

  /** The writes and deletions that save the state. `finish` fills in what is known only once the game's files are written. */
  changes(finish: (versions: ReadonlyMap<string, Version>) => Promise<void>): { writes: Writes; deletions: string[] } {
    const { state } = this;
    if (state.mods.length === 0) {
      return { writes: new Map(), deletions: this.folder?.entries.map(({ name }) => this.pathOf(name)) ?? [] };
    }
    const wanted = new Set([
      ...state.entries.map(({ original }) => original),
      ...state.mods.flatMap(({ sources }) => sources),
    ]);
    state.contents = Object.fromEntries(Object.entries(state.contents).filter(([sha256]) => wanted.has(sha256)));
    const used = new Set([
      STATE_NAME,
      ...state.mods.map(({ file }) => file),
      ...state.archives.flatMap(({ files }) => files.map(({ kept }) => kept)),
      ...Object.values(state.contents).map(([file]) => file),
    ]);
    if (this.pack) this.writes.set(this.pathOf(this.pack.name), new JoinedSource(this.pack.name, this.unpacked));
    this.writes.set(this.pathOf(STATE_NAME), async (versions) => {
      await finish(versions);
      return new MemorySource(new TextEncoder().encode(JSON.stringify(state)));
    });
    const unused = this.folder?.entries.filter(({ name }) => !used.has(name)) ?? [];
    return {
      writes: this.writes,
      deletions: unused.map(({ name }) => this.pathOf(name)).filter((path) => !this.writes.has(path)),
    };
  }

  close(): void {
    this.folder?.close();
  }
}

function isSound(state: State | undefined): state is State {
  const all = <Item>(list: Item[] | undefined, test: (item: Item) => boolean): boolean =>
    Array.isArray(list) && list.every((item) => item && test(item));
  return (
    state?.version === STATE_VERSION &&
    Number.isSafeInteger(state.lastNumber) &&
    all(state.folders, isPlainPath) &&
    all(Object.values(state.contents ?? [0]), (place) => Array.isArray(place) && isPlainPath(place[0])) &&
    all(state.entries, ({ path }) => all(path as string[], isPlainPath)) &&
    all(state.archives, ({ roots, files }) => all(roots, isPlainPath) && all(files, ({ path }) => isPlainPath(path))) &&
    all(
      state.mods,
      (mod) =>
        typeof mod.name === 'string' &&
        [[mod.file], mod.roots, mod.wiped, mod.sources].every((list) => all(list, (text) => typeof text === 'string')),
    )
  );
}
