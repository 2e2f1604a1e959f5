import { basename, dirname } from 'node:path';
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
import { requirePath } from '../open.js';
import { DiskScratch } from '../scratch.js';
import { reporting } from '../system-errors.js';
import type { CreateModFileOptions, CreateModFileResult } from './create.js';

export type { CreateModFileOptions, CreateModFileResult };

/** `game` is a game's folder or one archive. */
function inGame<Result>(
  game: string,
  work: (files: NodeFileSystem, options: Required<Pick<ModOptions, 'scratch'>> & ModOptions) => Promise<Result>,
): Promise<Result> {
  return reporting(undefined, async () => {
    requirePath(game);
    const location = await reporting(game, () => realLocation(game));
    const kind = (await new NodeFileSystem(location).stat(''))?.kind;
    if (!kind) throw new GrafsError('not-found', 'no such file or folder', { file: game });
    const scratch = new DiskScratch();
    try {
      if (kind === 'folder') return await work(new NodeFileSystem(location), { scratch });
      return await work(new NodeFileSystem(dirname(location)), { scratch, archive: basename(location) });
    } finally {
      scratch.close();
    }
  });
}

/** A Unity bundle that is named alone has its checksum in a catalogue outside its folder. */
function changingGame(game: string, work: Parameters<typeof inGame<ModResult>>[1]): Promise<ModResult> {
  return inGame(game, async (files, options) => {
    if (options.archive === undefined) return work(files, options);
    const { keepingCatalogs } = await import('../update/addressables.js');
    const notes: string[] = [];
    const result = await keepingCatalogs(
      files.nameOf(options.archive),
      () => work(files, options),
      (note) => notes.push(note),
    );
    return { ...result, notes: [...result.notes, ...notes] };
  });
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
  return changingGame(game, async (files, place) => {
    requirePath(path);
    const source = new FileSource(path);
    try {
      return await installMod(files, await Mod.open(source, place), { ...options, ...place });
    } finally {
      source.close();
    }
  });
}

export function uninstallModFrom(name: string, game: string, options: ModOptions = {}): Promise<ModResult> {
  return changingGame(game, (files, place) => {
    requirePath(name, "the mod's name");
    return uninstallMod(files, name, { ...options, ...place });
  });
}

export function listModsIn(game: string, options: ModOptions = {}): Promise<InstalledMod[]> {
  return inGame(game, (files, place) => listMods(files, { ...options, ...place }));
}
