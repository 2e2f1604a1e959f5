import { listedResolver, type Resolver } from '../assets/index.js';
import { converters } from '../catalogue/index.js';
import { joinPath } from '../files/helpers.js';
import { folderOfPath, GrafsError, splitExtension } from '../io/index.js';
import { pathsOf } from '../library/convert.js';
import { isGame } from './game.js';
import type { FileLayer, LayerFile } from './layers.js';
import type { Tree } from './tree.js';

/** A resolver for all the assets of one archive. */
export type SharedFiles = Omit<Resolver, 'path'>;

const views = new WeakMap<Tree, AssetFiles>();
const gameArchives = new WeakMap<Tree, Promise<Tree[]>>();

/**
 * The files that the assets of one archive can refer to, laid over each other as a game mounts them. Of several with
 * one path, the nearest counts: the archive's own, those of the archives around it, the game's loose files, and last
 * those of the game's other archives. The game is looked through only once an asset asks for a file.
 */
export class AssetFiles implements SharedFiles {
  private readonly tree: Tree;
  private readonly listings = new Map<string, Promise<readonly string[]>>();
  private layers?: Promise<FileLayer[]>;

  static of(tree: Tree): AssetFiles {
    const view = views.get(tree) ?? new AssetFiles(tree);
    views.set(tree, view);
    return view;
  }

  private constructor(tree: Tree) {
    this.tree = tree;
  }

  list = (folder: string): Promise<readonly string[]> => {
    const listing = this.listings.get(folder) ?? this.merge(folder);
    this.listings.set(folder, listing);
    return listing;
  };

  read = async (path: string): Promise<Uint8Array> => {
    const file = await this.find(path);
    if (!file) throw new GrafsError('not-found', `"${path}" was not found`);
    return file.read();
  };

  async find(path: string): Promise<LayerFile | undefined> {
    for (const layer of await this.load()) {
      const file = layer.find(path);
      if (file) return file;
    }
    return undefined;
  }

  private async merge(folder: string): Promise<readonly string[]> {
    const listings = (await this.load()).map((layer) => layer.list(folder)).filter((names) => names.length > 0);
    return listings.length === 1 ? listings[0] : [...new Set(listings.flat())];
  }

  private load(): Promise<FileLayer[]> {
    this.layers ??= layersAround(this.tree);
    return this.layers;
  }
}

async function layersAround(tree: Tree): Promise<FileLayer[]> {
  const { root } = tree;
  const layers = [layerOf(tree, '')];
  for (let inner = tree; inner.parent; inner = inner.parent) {
    layers.push(...layersAbove(inner.parent, inner.path.at(-1) as string));
  }
  if (isGame(root.archive)) layers.push(...(await otherArchives(root, tree.path[0] ?? '')));
  return [...layers, ...((await root.options.outside?.()) ?? [])];
}

/** What a game holds for the archive at `path`, when that has been opened by itself. */
export async function gameLayers(game: Tree, path: string): Promise<FileLayer[]> {
  return [
    ...layersAbove(game, path),
    ...(await otherArchives(game, path)),
    ...((await game.options.outside?.()) ?? []),
  ];
}

/** The folder that holds an entry, and each folder above that. */
function layersAbove(tree: Tree, path: string): FileLayer[] {
  const folder = folderOfPath(path);
  return [layerOf(tree, folder), ...(folder === '' ? [] : layersAbove(tree, folder))];
}

function layerOf(tree: Tree, root: string): FileLayer {
  const { archive } = tree;
  const listed = listedResolver('', pathsOf(archive), (path) => archive.read(path));
  return {
    list: (folder) => listed.list(joinPath(root, folder)) as readonly string[],
    find(path) {
      const entry = archive.find(joinPath(root, path));
      return (
        entry && {
          read: () => archive.read(entry),
          name: archive.nameOf(entry),
          size: entry.size,
          path: [...tree.path, entry.path],
        }
      );
    },
  };
}

/** Those in the same folder come first. Engines let a later name override an earlier one, so the last is first. */
async function otherArchives(game: Tree, path: string): Promise<FileLayer[]> {
  const opening = gameArchives.get(game) ?? archivesOf(game);
  gameArchives.set(game, opening);
  const others = (await opening).filter((other) => other.path[0] !== path);
  const isBeside = (other: Tree): number => Number(folderOfPath(other.path[0]) === folderOfPath(path));
  return others.sort((a, b) => isBeside(b) - isBeside(a)).map((other) => layerOf(other, ''));
}

async function archivesOf(game: Tree): Promise<Tree[]> {
  const assetExtensions = new Set(converters.descriptors.flatMap(({ extensions = [] }) => extensions));
  const found: Tree[] = [];
  for (const entry of game.archive.entries) {
    game.options.signal?.throwIfAborted();
    if (entry.size === 0 || assetExtensions.has(splitExtension(entry.path)[1].toLowerCase())) continue;
    // A file that cannot be read only has nothing to offer.
    const inner = await game.recognise(entry).catch((error) => {
      if (!(error instanceof GrafsError)) throw error;
    });
    if (inner && !inner.archive.format.holdsAssets && !inner.archive.directory.isSecondary) found.push(inner);
  }
  return found.reverse();
}
