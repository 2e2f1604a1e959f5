import { type EditOptions, foldPath } from '../archive/index.js';
import { commit, Versions, type Workspace } from '../commit/index.js';
import { type FileSystem, removeEmptyFolders } from '../files/index.js';
import { folderOfPath, GrafsError } from '../io/index.js';
import type { OpenOptions } from '../library/open.js';
import { GameFile, openGameFolder } from '../road/game-folder.js';
import { displayPath, type NestedPath, Tree } from '../road/tree.js';
import { contentAt, type Hashed } from './content.js';
import { containersOf, entryKey } from './manifest.js';
import { Mod } from './mod-file.js';
import { PlacedMod } from './placed.js';
import { type Rebuilt, rebuild, type Target } from './rebuild.js';
import { Misfit, Stack } from './stack.js';
import { type ArchiveRecord, STORE_FOLDER, Store } from './store.js';

export interface ModOptions extends EditOptions, Pick<OpenOptions, 'key' | 'scratch' | 'pool'> {
  /** The one archive in the folder that is meant. Without it, the folder is a whole game. */
  archive?: string;
}

/** A game with its installed mods, open for one change. */
export class ModdedGame {
  readonly tree: Tree;
  readonly store: Store;
  /** In the order installed. */
  readonly installed: PlacedMod[] = [];
  /** The contents that a new mod makes its own from. */
  readonly sources = new Map<string, Hashed>();
  private readonly files: FileSystem;
  private readonly options: ModOptions;
  private readonly stacks = new Map<string, Stack>();

  static async open(files: FileSystem, options: ModOptions): Promise<ModdedGame> {
    const store = await Store.open(files);
    let game: ModdedGame | undefined;
    try {
      const roots = store.state.mods.flatMap((mod) => mod.roots);
      const includes = (path: string, isFolder: boolean): boolean =>
        !isFolder || options.archive === undefined || roots.some((root) => root.startsWith(`${path}/`));
      const tree = new Tree(await openGameFolder(files, { ...options, includes }), { signal: options.signal });
      game = new ModdedGame(files, tree, store, options);
      for (const record of store.state.mods) {
        const placed = new PlacedMod(await Mod.open(store.file(record.file), { scratch: options.scratch }), record);
        await placed.teach(tree);
        game.installed.push(placed);
      }
      return game;
    } catch (error) {
      (game ?? store).close();
      throw error;
    }
  }

  private constructor(files: FileSystem, tree: Tree, store: Store, options: ModOptions) {
    this.files = files;
    this.tree = tree;
    this.store = store;
    this.options = options;
  }

  /** The installed mods that concern the archive that was named, or all. */
  get inScope(): PlacedMod[] {
    const { archive } = this.options;
    if (archive === undefined) return this.installed;
    const isNamed = (path: string): boolean => foldPath(path) === foldPath(archive);
    // An archive in parts may be named by any of them.
    const whole = this.store.state.archives.filter(({ files }) => files.some(({ path }) => isNamed(path)));
    const roots = whole.flatMap((record) => record.roots);
    return this.installed.filter(({ record }) => record.roots.some((root) => isNamed(root) || roots.includes(root)));
  }

  /** Reads every path that mods have changed in these files of the game, and in the archives that are rebuilt with them. */
  async examine(roots: readonly string[]): Promise<void> {
    const wanted = new Set([...roots, ...this.recordsOf(roots).flatMap((record) => record.roots)].map(foldPath));
    for (const record of this.store.state.entries) {
      const key = entryKey(record.path);
      if (!wanted.has(foldPath(record.path[0])) || this.stacks.has(key)) continue;
      const stack = new Stack(record.path, this.tree, this.store, this.sources);
      this.stacks.set(key, await stack.examine(record, this.installed, this.options));
    }
  }

  /** Call `examine` for the path's file first. */
  async stackAt(path: NestedPath): Promise<Stack> {
    const key = entryKey(path);
    const stack =
      this.stacks.get(key) ??
      (await new Stack(path, this.tree, this.store, this.sources).examine(undefined, [], this.options));
    this.stacks.set(key, stack);
    return stack;
  }

  /** Works out the game with `mods` in place of those installed. Throws a Misfit for the first that does not fit. */
  async plan(mods: readonly PlacedMod[]): Promise<{ targets: Target[]; rebuilt: Rebuilt; versions: Versions }> {
    requireSeparateLevels(mods);
    const targets: Target[] = [];
    for (const stack of this.stacks.values()) targets.push({ stack, content: await stack.contentWith(mods) });
    const records = this.recordsOf(targets.map(({ stack }) => stack.path[0]));
    const versions = new Versions(this.files, this.options);
    // A path that no mod has any more needs no force to go back to what it was.
    const options = { ...this.options, force: this.options.force || mods.length < this.installed.length };
    return { targets, versions, rebuilt: await rebuild(this.tree, this.store, records, targets, versions, options) };
  }

  /** Changes the game and the store together. */
  async commit(
    workspace: Workspace,
    mods: readonly PlacedMod[],
    plan: Awaited<ReturnType<ModdedGame['plan']>>,
  ): Promise<string[]> {
    const { store, files } = this;
    const { state } = store;
    const { rebuilt, targets, versions } = plan;
    state.entries = state.entries.filter(({ path }) => !this.stacks.has(entryKey(path)));
    for (const { stack, content } of targets) {
      const { path, key, original } = stack;
      const isLoose = path.length === 1;
      // A basis from after a patch may still have a mod's content, which must be taken out at each rebuild.
      if (!mods.some((mod) => mod.at(key)) && (isLoose || !rebuilt.differing.has(key))) continue;
      const file = isLoose && original === stack.current ? this.tree.archive.find(path[0])?.name : undefined;
      if (original) store.keep(original, file);
      const written = isLoose ? content : await contentAt(rebuilt.result, path, this.options);
      if (content && !written) {
        throw new GrafsError('refused', `${displayPath(path)} would be stored under another name`, {
          hint: 'Nothing was changed.',
        });
      }
      state.entries.push({ path, original: original?.sha256, written: written?.sha256 });
    }
    for (const source of this.sources.values()) store.keep(source);
    state.mods = mods.map(({ record, wiped }) => ({ ...record, wiped: [...wiped] }));
    const folders = new Set(state.folders);
    for (const path of rebuilt.writes.keys()) {
      for (let folder = folderOfPath(path); folder && !(await files.stat(folder)); folder = folderOfPath(folder))
        folders.add(folder);
    }
    state.folders = [...folders];

    const own = store.changes(rebuilt.finish);
    const touched = [...rebuilt.writes.keys(), ...rebuilt.deletions, ...(rebuilt.archives ?? []).flat()];
    const inputs = touched.flatMap((path) => {
      const source = this.tree.archive.find(path)?.source;
      return source instanceof GameFile ? [[source.path, source] as const] : [];
    });
    const change = {
      ...rebuilt,
      writes: new Map([...rebuilt.writes, ...own.writes]),
      deletions: [...rebuilt.deletions, ...own.deletions],
      backups: 'never' as const,
      inputs,
      versions,
      beforeSwap: () => this.close(),
    };
    const { changed } = await commit(workspace, change, this.options);
    await removeEmptyFolders(files, [...folders, STORE_FOLDER]);
    return changed.filter((path) => !path.startsWith(STORE_FOLDER));
  }

  close(): void {
    this.tree.archive.close();
    this.store.close();
  }

  private recordsOf(roots: readonly string[]): ArchiveRecord[] {
    const wanted = new Set(roots.map(foldPath));
    return this.store.state.archives.filter((record) => record.roots.some((root) => wanted.has(foldPath(root))));
  }
}

/** One mod cannot change an entry of an archive that another replaces as a whole. */
function requireSeparateLevels(mods: readonly PlacedMod[]): void {
  const owners = new Map<string, PlacedMod>();
  for (const mod of mods) for (const key of mod.operations.keys()) if (mod.at(key)) owners.set(key, mod);
  for (const mod of mods) {
    for (const [key, { path }] of mod.operations) {
      const around = mod.at(key) && containersOf(path).find((container) => owners.has(entryKey(container)));
      if (!around) continue;
      const other = owners.get(entryKey(around)) as PlacedMod;
      const [first, second] = mods.indexOf(mod) < mods.indexOf(other) ? [mod, other] : [other, mod];
      const reason = `clashes with the mod "${first.name}" in ${displayPath(path)}, as one of them brings the whole archive`;
      throw new Misfit(second, path, reason, `Uninstall "${first.name}" to use it.`);
    }
  }
}
