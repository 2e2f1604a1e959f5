import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Archive } from '../archive/index.js';
import { GrafsError, stepsInside } from '../io/index.js';
import type { OpenOptions } from '../library/open.js';
import { gameLayers } from '../road/asset-files.js';
import { type GameFolderOptions, openGameFolder } from '../road/game-folder.js';
import { type FileLayer, readOnly } from '../road/layers.js';
import { Tree } from '../road/tree.js';
import { readWhole } from './file-source.js';
import { NodeFileSystem } from './file-system.js';
import { isFolder } from './inputs.js';
import { finishInterruptedUpdate, openLoaded } from './open.js';
import { DiskScratch } from './scratch.js';
import { ifPossible } from './system-errors.js';

/** A game's root may lie this far above the folder that the user named, as it does above `www/img/pictures`. */
const FOLDERS_ABOVE = 8;

/** A tree whose files are on disk. */
export interface OpenTree {
  tree: Tree;
  close(): void;
}

/** Opens a game's folder. A script among the options reads the files that no native format does. */
export async function openGameTree(
  path: string,
  options: OpenOptions,
  includes?: GameFolderOptions['includes'],
): Promise<OpenTree> {
  await finishInterruptedUpdate(path, undefined, options);
  const { format, signal } = options;
  const scratch = new DiskScratch();
  const archive = await openGameFolder(new NodeFileSystem(path), {
    ...options,
    includes,
    scratch,
    close: () => scratch.close(),
  });
  const findFormat = typeof format === 'object' ? async () => format : options.findFormat;
  // The files that were left out are still there for assets to refer to.
  const outside = async (): Promise<FileLayer[]> =>
    foldersFrom(includes ? path : dirname(resolve(path))).map(diskLayer);
  return { tree: new Tree(archive, { findFormat, signal, outside }), close: () => archive.close() };
}

/** Opens an archive or a game's folder. Close it when done. */
export async function openTree(path: string, options: OpenOptions): Promise<OpenTree> {
  if (isFolder(path)) return openGameTree(path, options);
  const archive = await openLoaded(path, options);
  const surroundings = new Surroundings(options);
  const close = (): void => {
    archive.close();
    surroundings.close();
  };
  return { tree: surroundings.treeOf(archive, path), close };
}

/** The games that archives and assets lie in, each opened when one of their assets first asks for another file. */
export class Surroundings {
  private readonly options: OpenOptions;
  private readonly games = new Map<string, Promise<OpenTree>>();
  private readonly opened: OpenTree[] = [];

  constructor(options: OpenOptions) {
    this.options = { ...options, format: undefined };
  }

  /** The folder `root` with all below it, or, for a file that the user named, only the files beside that. */
  game(root: string, isWhole: boolean): Promise<Tree> {
    const key = `${isWhole}:${resolve(root)}`;
    const open = async (): Promise<OpenTree> => {
      const game = await openGameTree(root, this.options, isWhole ? undefined : (_, isSubfolder) => !isSubfolder);
      this.opened.push(game);
      return game;
    };
    const game = this.games.get(key) ?? open();
    this.games.set(key, game);
    return game.then(({ tree }) => tree);
  }

  /** What there is for the file at `path`, which lies in the game `root` if the user named one. */
  async layersFor(path: string, root?: string): Promise<FileLayer[]> {
    try {
      const game = await this.game(root ?? dirname(path), root !== undefined);
      const below = root === undefined ? basename(path) : resolve(path).slice(resolve(root).length + 1);
      return (await gameLayers(game, game.archive.find(below)?.path ?? below)).map(readOnly);
    } catch (error) {
      // A folder that cannot be listed has nothing to offer.
      if (error instanceof GrafsError) return [];
      throw error;
    }
  }

  treeOf(archive: Archive, path: string | undefined, root?: string): Tree {
    const { findFormat, signal } = this.options;
    let layers: Promise<FileLayer[]> | undefined;
    const outside = async (): Promise<FileLayer[]> => {
      if (path !== undefined) layers ??= this.layersFor(path, root);
      return layers ?? [];
    };
    return new Tree(archive, { findFormat, signal, outside });
  }

  close(): void {
    for (const game of this.opened.splice(0)) game.close();
  }
}

function foldersFrom(path: string): string[] {
  const folders = [resolve(path)];
  for (
    let above = dirname(folders[0]);
    folders.length <= FOLDERS_ABOVE && above !== folders.at(-1);
    above = dirname(above)
  ) {
    folders.push(above);
  }
  return folders;
}

function diskLayer(root: string): FileLayer {
  return {
    list: (folder) => (stepsInside(folder) && ifPossible(() => readdirSync(join(root, folder)))) || [],
    find(path) {
      const name = join(root, path);
      const isFile = stepsInside(path) && ifPossible(() => statSync(name).isFile());
      return isFile ? { name, read: async () => readWhole(name).read() } : undefined;
    },
  };
}
