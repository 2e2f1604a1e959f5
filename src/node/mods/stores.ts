import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { foldPath } from '../../archive/index.js';
import { GrafsError } from '../../io/index.js';
import { STORE_FOLDER, type State, Store } from '../../mods/store.js';
import { NodeFileSystem } from '../file-system.js';
import { ifPossible } from '../system-errors.js';

// Mods are kept in the folder that the player named, or beside the archive that they named. They may name one today and
// the other tomorrow, and mean the same game.

const LEVELS_UP = 8;

/** A real folder that has a store, or is to get one. With `archive`, only that file below it is meant. */
export interface Place {
  folder: string;
  archive?: string;
}

export function pathFrom(folder: string, location: string): string {
  return relative(folder, location).replaceAll(sep, '/');
}

async function stateOf(folder: string): Promise<Pick<State, 'mods' | 'archives'>> {
  try {
    const store = await Store.open(new NodeFileSystem(folder));
    store.close();
    return store.state;
  } catch (error) {
    // A damaged store is reported where it is used, and not where it is passed in a search.
    if (error instanceof GrafsError) return { mods: [], archives: [] };
    throw error;
  }
}

async function hasModsIn({ folder, archive = '' }: Place): Promise<boolean> {
  const { mods, archives } = await stateOf(folder);
  const paths = [
    ...mods.flatMap(({ roots }) => roots),
    ...archives.flatMap(({ files }) => files.map(({ path }) => path)),
  ];
  return paths.some((path) => foldPath(path) === foldPath(archive));
}

/** The nearest folder whose store has mods in this archive, or else the archive's own. */
export async function placeOfArchive(location: string): Promise<Place> {
  let folder = dirname(location);
  for (let level = 0; level <= LEVELS_UP; level++, folder = dirname(folder)) {
    const place = { folder, archive: pathFrom(folder, location) };
    if (await hasModsIn(place)) return place;
  }
  return { folder: dirname(location), archive: basename(location) };
}

/** A game's folder and its subfolders, without those that were extracted, with the names of their files. */
function* foldersOf(folder: string): Generator<[string, string[]]> {
  const children = ifPossible(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  yield [folder, children.map(({ name }) => name)];
  const subfolders = children.filter((child) => child.isDirectory() && !child.name.startsWith('.grafs'));
  for (const path of subfolders.map(({ name }) => join(folder, name)).sort()) {
    if (!existsSync(join(path, '.grafs'))) yield* foldersOf(path);
  }
}

/** The game's own place, and then those of its subfolders that have a store. */
export function placesInGame(game: string): Place[] {
  return [...foldersOf(game)].flatMap(([folder, names]) =>
    folder === game || names.includes(STORE_FOLDER) ? [{ folder }] : [],
  );
}

/** Where a mod of the archive `name` goes: to the store that has that archive's other mods. */
export async function placeInGame(game: string, name: string): Promise<Place> {
  const named = [...foldersOf(game)].flatMap(([folder, names]) =>
    names.filter((each) => foldPath(each) === foldPath(name)).map((each) => join(folder, each)),
  );
  const place = named.length === 1 ? await placeOfArchive(named[0]) : undefined;
  return place && place.folder.length > game.length && (await hasModsIn(place)) ? place : { folder: game };
}

/** Where in a game the mod of this name is installed, or else the game's own place. */
export async function placeOfMod(game: string, name: string): Promise<Place> {
  for (const { folder } of placesInGame(game)) {
    const record = (await stateOf(folder)).mods.find((mod) => foldPath(mod.name) === foldPath(name));
    if (record) return { folder, archive: folder === game ? undefined : record.archive?.to };
  }
  return { folder: game };
}
