import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Archive, EditOptions } from '../../archive/index.js';
import { GrafsError, type Source } from '../../io/index.js';
import type { OpenOptions } from '../../library/open.js';
import { asShipped } from '../../mods/as-shipped.js';
import { stagedGame } from '../../mods/differences.js';
import { collectEdits } from '../../road/edits/collect.js';
import type { Edits } from '../../road/edits/edits.js';
import { isClutter } from '../../road/edits/folder.js';
import { openGame } from '../../road/game.js';
import { FolderRecord } from '../../road/record/folder-record.js';
import { RECORD_FOLDER } from '../../road/record/record.js';
import { NESTED_SUFFIX, Tree } from '../../road/tree.js';
import type { DiskFolder } from '../disk-folder.js';
import { DiskEditedFolder } from '../edited-folder.js';
import { NodeFileSystem, realLocation } from '../file-system.js';
import { openGameTree, Surroundings } from '../game.js';
import { isFolder } from '../inputs.js';
import { type FileOptions, loadOptions, openLoaded } from '../open.js';
import { reporting } from '../system-errors.js';
import { withRecorded } from '../update/recorded.js';
import { isInside, walk } from '../walk.js';
import { pathFrom, placeOfArchive, placesInGame } from './stores.js';

/** What a mod is made from. One archive is a game that holds nothing else but its parts. */
export interface Games {
  original: Tree;
  edited: Tree;
  archive?: string;
  isExtracted?: boolean;
  notes: string[];
}

const BUILDS_ON_CHANGES = 'The mod builds on edits or mods that are in this game, and players will need those first.';

type Options = FileOptions & EditOptions & { only?: readonly string[]; remove?: readonly string[] };

/** `outputs` are the real paths about to be written, which are no part of either game. What `closers` gets must be called afterwards. */
export async function openGames(
  originalPath: string,
  editedPath: string,
  options: Options,
  outputs: readonly string[],
  closers: (() => void)[],
): Promise<Games> {
  for (const path of [originalPath, editedPath]) {
    if (!existsSync(path)) throw new GrafsError('not-found', 'no such file or folder', { file: path });
  }
  const isGame = isFolder(originalPath);
  if (isGame && !isFolder(editedPath)) {
    throw new GrafsError('usage', 'the original is a folder, so this must be one too', { file: editedPath });
  }
  const isExtracted =
    isFolder(editedPath) && (!isGame || (await reporting(editedPath, () => looksExtracted(editedPath))));
  if (options.remove?.length && !isExtracted) {
    throw new GrafsError('usage', '--remove goes with an extracted folder', {
      hint: 'Remove it from the edited copy.',
    });
  }
  const folder = isExtracted ? new DiskEditedFolder(editedPath) : undefined;
  const record = folder && new FolderRecord(folder);
  const recorded = isGame ? undefined : record?.extractionFor(basename(originalPath))?.options;
  const loaded = await loadOptions(withRecorded(options, recorded));
  const openFolder = async (path: string): Promise<Tree> => {
    const root = realLocation(path);
    const others = [...outputs, realLocation(originalPath), realLocation(editedPath)].filter((other) =>
      isInside(root, other),
    );
    const left = new Set(others.map((other) => pathFrom(root, other)));
    const { tree, close } = await openGameTree(
      path,
      loaded,
      (each) => !left.has(each) && !isClutter(each) && !each.endsWith('.grafsmod'),
    );
    closers.push(close);
    return tree;
  };
  const openArchive = async (path: string): Promise<Archive> => {
    const archive = await openLoaded(path, loaded);
    closers.push(() => archive.close());
    return archive;
  };

  const older = isGame ? undefined : await openArchive(originalPath);
  const archive = older?.context.fileName;
  const surroundings = new Surroundings(loaded);
  closers.push(() => surroundings.close());
  const outside = (): ReturnType<Surroundings['layersFor']> => surroundings.layersFor(originalPath);
  const original = older
    ? await gameOfArchive(older, older, dirname(originalPath), loaded, outside)
    : await openFolder(originalPath);
  if (!folder) {
    const edited = older
      ? await gameOfArchive(await openArchive(editedPath), older, editedPath, loaded, outside)
      : await openFolder(editedPath);
    return { original, edited, archive, notes: [] };
  }

  for (const path of [realLocation(originalPath), ...outputs]) folder.excluded.add(path);
  const collect = async (base: Tree): Promise<Games & { edits: Edits }> => {
    const edits = await collectEdits(archive === undefined ? base : await base.child(archive), folder, {
      ...options,
      loadReading: (own) => loadOptions(withRecorded(options, own)),
    });
    const { changes, notes } = edits;
    return { original: base, edited: await stagedGame(base, changes, options), archive, isExtracted, notes, edits };
  };
  const location = realLocation(originalPath);
  const root = isGame ? location : dirname(location);
  const stores = (isGame ? placesInGame(location) : [await placeOfArchive(location)]).map(({ folder }) => ({
    files: new NodeFileSystem(folder),
    inGame: (path: string) => pathFrom(root, join(folder, path)),
  }));
  const shipped = await asShipped(original, new NodeFileSystem(root), archive, stores, closers, options);
  if (!shipped) return collect(original);
  try {
    return await collect(shipped);
  } catch (error) {
    if (!(error instanceof GrafsError) || error.code !== 'conflict') throw error;
    // The folder was extracted from the game as it had been changed, so its mod builds on that.
    const games = await collect(original);
    const hasPacked = ({ extractions }: FolderRecord): boolean =>
      extractions.some((each) => each.files.some(({ packed }) => packed));
    if (!games.edits.records.some(hasPacked)) return { ...games, notes: [...games.notes, BUILDS_ON_CHANGES] };
    throw new GrafsError(
      'conflict',
      'it has some of these edits already, and the version that they were made to is gone',
      {
        file: originalPath,
        hint: 'Run grafs restore on it, and compare it with a copy that has the edits.',
      },
    );
  }
}

/** A changed copy of a game has its archives, and an extracted folder has a record or their `_files` folders. */
function looksExtracted(path: string): boolean {
  let isFound = existsSync(join(path, RECORD_FOLDER));
  const enter = (folder: string): boolean => {
    const isUnpacked = folder.endsWith(NESTED_SUFFIX) && existsSync(join(path, folder, RECORD_FOLDER));
    // An archive that was extracted beside itself is a modder's working folder inside a copy of the game.
    isFound ||= isUnpacked && !existsSync(join(path, folder.slice(0, -NESTED_SUFFIX.length)));
    return !isFound;
  };
  for (const _ of walk(path, enter));
  return isFound;
}

/** The archive's files take the names of `model`'s, so that an edited copy under another name compares with it. */
async function gameOfArchive(
  archive: Archive,
  model: Archive,
  name: string,
  options: OpenOptions,
  outside: Tree['options']['outside'],
): Promise<Tree> {
  const [own, wanted] = [archive.context.fileName, model.context.fileName];
  let shared = 0;
  while (shared < Math.min(own.length, wanted.length) && own.at(-1 - shared) === wanted.at(-1 - shared)) shared++;
  const [oldStart, newStart] = [own, wanted].map((each) => each.slice(0, each.length - shared));
  const renamed = (path: string): string => (path.startsWith(oldStart) ? newStart + path.slice(oldStart.length) : path);
  const parts = [...(archive.context.folder as DiskFolder).opened].map(([path, file]): [string, Source] => [
    renamed(path),
    file,
  ]);
  const game = await openGame(name, parts, { ...options, scratch: model.context.scratch });
  const tree = new Tree(game, { findFormat: options.findFormat, signal: options.signal, outside });
  tree.setReading([wanted], {
    format: options.format ?? (archive.format.id === 'script' ? archive.format : undefined),
  });
  return tree;
}
