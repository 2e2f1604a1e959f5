import type { JobOptions } from '../archive/index.js';
import { uneditedFiles, Versions } from '../commit/index.js';
import type { FileSystem } from '../files/index.js';
import { GrafsError, type Source } from '../io/index.js';
import type { Tree } from '../road/tree.js';
import { hashed } from './content.js';
import { gameWith } from './differences.js';
import { Store } from './store.js';

/** A folder that may have a store of the game's mods. */
export interface StoreFolder {
  files: FileSystem;
  /** Turns one of the store's paths into the game's. */
  inGame(path: string): string;
}

/**
 * A modder tries edits in the game before sharing them. This is the game as players have it, without what grafs has
 * put in by updates or mods, or undefined if there is nothing of that. With `archive`, the game is just that archive.
 */
export async function asShipped(
  game: Tree,
  files: FileSystem,
  archive: string | undefined,
  stores: readonly StoreFolder[],
  closers: (() => void)[],
  job: JobOptions,
): Promise<Tree | undefined> {
  const originals = new Map<string, Source | null>();
  // Backups that cannot be told apart are no originals.
  const backups = await uneditedFiles(files, archive ?? '', job).catch((error) =>
    error instanceof GrafsError && error.code === 'refused' ? new Map<string, null>() : Promise.reject(error),
  );
  for (const [path, backup] of backups) {
    const file = backup === null ? null : await files.open(backup);
    closers.push(() => file?.close());
    originals.set(path, file);
  }

  for (const { files: home, inGame } of stores) {
    const store = await Store.open(home);
    closers.push(() => store.close());
    const versions = new Versions(home, job);
    for (const record of store.state.archives) {
      if (!record.files.some(({ path }) => game.archive.find(inGame(path)))) continue;
      const areAsLeft = await Promise.all(record.files.map(({ path, written }) => versions.is(path, written)));
      for (const { path, basis, kept } of areAsLeft.every(Boolean) ? record.files : []) {
        const isOutside = inGame(path).startsWith('../');
        if (!isOutside && (kept || basis === null)) originals.set(inGame(path), kept ? store.file(kept) : null);
      }
    }
    for (const { path, original, written } of archive === undefined ? store.state.entries : []) {
      const present = game.archive.find(inGame(path[0]));
      if (path.length > 1 || written !== (present && (await hashed(present.source, job)).sha256)) continue;
      originals.set(present?.name ?? inGame(path[0]), original === undefined ? null : store.content(original));
    }
  }
  return originals.size > 0
    ? gameWith(game, originals, archive === undefined ? [] : [await game.child(archive)])
    : undefined;
}
