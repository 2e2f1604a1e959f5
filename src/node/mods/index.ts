import { joinPath } from '../../files/index.js';
import { GrafsError } from '../../io/index.js';
import {
  type InstalledMod,
  type InstallOptions,
  installMod,
  listMods,
  type ModResult,
  uninstallMod,
} from '../../mods/install.js';
import { Mod } from '../../mods/mod-file.js';
import type { ModOptions } from '../../mods/modded-game.js';
import { FileSource } from '../file-source.js';
import { NodeFileSystem, realLocation } from '../file-system.js';
import { requirePath, threadPool } from '../open.js';
import { DiskScratch } from '../scratch.js';
import { reporting } from '../system-errors.js';
import type { CreateModFileOptions, CreateModFileResult } from './create.js';
import { type Place, pathFrom, placeInGame, placeOfArchive, placeOfMod, placesInGame } from './stores.js';

export type { CreateModFileOptions, CreateModFileResult };

type Means = Pick<ModOptions, 'scratch' | 'pool'>;
type Work<Result> = (files: NodeFileSystem, options: Pick<ModOptions, 'archive'>) => Promise<Result>;

/** `game` is a game's folder or one archive. `work` gets the place that stands for it. */
function inGame<Result>(game: string, work: (place: Place, means: Means) => Promise<Result>): Promise<Result> {
  return reporting(undefined, async () => {
    requirePath(game);
    const location = await reporting(game, () => realLocation(game));
    const kind = (await new NodeFileSystem(location).stat(''))?.kind;
    if (!kind) throw new GrafsError('not-found', 'no such file or folder', { file: game });
    const means = { scratch: new DiskScratch(), pool: threadPool() };
    try {
      return await work(kind === 'folder' ? { folder: location } : await placeOfArchive(location), means);
    } finally {
      means.scratch.close();
    }
  });
}

/** A Unity bundle that is named alone has its checksum in a catalogue outside its folder. */
async function changing({ folder, archive }: Place, work: Work<ModResult>): Promise<ModResult> {
  const files = new NodeFileSystem(folder);
  // From a folder further up, the catalogue is a part of the game.
  if (archive === undefined || archive.includes('/')) return work(files, { archive });
  const { keepingCatalogs } = await import('../update/addressables.js');
  const notes: string[] = [];
  const result = await keepingCatalogs(
    files.nameOf(archive),
    () => work(files, { archive }),
    (note) => notes.push(note),
  );
  return { ...result, notes: [...result.notes, ...notes] };
}

/** Makes a `.grafsmod`, an installer page or an overlay from an original game or archive and an edited or extracted one. */
export async function createModFile(
  original: string,
  edited: string,
  options: CreateModFileOptions,
): Promise<CreateModFileResult> {
  return (await import('./create.js')).createModFile(original, edited, options);
}

export function installModFile(path: string, game: string, options: InstallOptions = {}): Promise<ModResult> {
  return inGame(game, async (given, means) => {
    requirePath(path);
    const source = new FileSource(path);
    try {
      const mod = await Mod.open(source, means);
      const { archive } = mod.manifest;
      const place = archive && !given.archive ? await placeInGame(given.folder, archive) : given;
      return await changing(place, (files, own) => installMod(files, mod, { ...means, ...options, ...own }));
    } finally {
      source.close();
    }
  });
}

export function uninstallModFrom(name: string, game: string, options: ModOptions = {}): Promise<ModResult> {
  return inGame(game, async (given, means) => {
    requirePath(name, "the mod's name");
    const place = given.archive ? given : await placeOfMod(given.folder, name);
    return changing(place, (files, own) => uninstallMod(files, name, { ...means, ...options, ...own }));
  });
}

/** In a game's folder, the mods that were installed into one of its archives follow the others. */
export function listModsIn(game: string, options: ModOptions = {}): Promise<InstalledMod[]> {
  return inGame(game, async (given, means) => {
    const found: InstalledMod[] = [];
    for (const { folder, archive } of given.archive ? [given] : placesInGame(given.folder)) {
      const fromGame = (path: string): string => joinPath(pathFrom(given.folder, folder), path);
      for (const mod of await listMods(new NodeFileSystem(folder), { ...means, ...options, archive }))
        found.push({ ...mod, files: mod.files.map(fromGame), wiped: mod.wiped.map(fromGame) });
    }
    return found;
  });
}
