import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isEmptyChange, nameSharer, requireObject } from '../../archive/index.js';
import { removedEntries, type Workspace, withWorkspace } from '../../commit/index.js';
import { collectEdits } from '../../road/edits/collect.js';
import { FolderRecord } from '../../road/record/folder-record.js';
import type { Extraction } from '../../road/record/record.js';
import { stageArchive } from '../../road/stage.js';
import { DiskFolder } from '../disk-folder.js';
import { DiskEditedFolder } from '../edited-folder.js';
import { versionOf } from '../file-source.js';
import { NodeFileSystem, outputLocation, realLocation } from '../file-system.js';
import { Surroundings } from '../game.js';
import { isFolder } from '../inputs.js';
import { loadOptions, openLoaded, requirePath } from '../open.js';
import { DiskScratch } from '../scratch.js';
import { ifPossible, reporting } from '../system-errors.js';
import { contentsInBackups } from './from-backups.js';
import { givenChanges, type UpdateOptions, type UpdateResult } from './options.js';
import { withRecorded } from './recorded.js';
import { writeArchive } from './write-archive.js';

export type { UpdateOptions, UpdateResult };

/**
 * Edits an archive, or a game's folder, on disk. Files are replaced only once all have been verified, and a version
 * that grafs did not write is kept.
 */
export function updateArchiveFile(path: string, given: UpdateOptions = {}): Promise<UpdateResult> {
  return reporting(undefined, async () => {
    requirePath(path);
    // A folder's path in place of the options would otherwise be an update that changes nothing.
    requireObject(given, 'the options, such as { folder },');
    for (const name of ['folder', 'output'] as const) {
      if (given[name] !== undefined) requirePath(given[name], `the option "${name}"`);
    }
    const options = {
      ...given,
      only: given.only && [given.only].flat(),
      remove: given.remove && [given.remove].flat(),
    };
    const input = await reporting(path, () => realLocation(path));
    const folder = options.folder === undefined ? undefined : new DiskEditedFolder(options.folder);
    if (isFolder(input)) return (await import('./game.js')).updateGame(path, folder, options);
    if (options.dryRun || !existsSync(input)) return update({ name: path, input, output: input, folder }, options);
    const output = options.output === undefined ? input : await outputLocation(options.output);
    return withWorkspace(new NodeFileSystem(dirname(output)), options, (workspace) =>
      update({ name: path, input, output, folder }, options, workspace),
    );
  });
}

/** Renames an entry, or a folder of them, by the same safe road. */
export function renameInArchiveFile(
  path: string,
  from: string,
  to: string,
  options: UpdateOptions = {},
): Promise<UpdateResult> {
  for (const name of [from, to]) requirePath(name, "an entry's path");
  return updateArchiveFile(path, { ...options, rename: [[from, to]] });
}

interface Request {
  /** What messages call the archive. */
  name: string;
  /** Real paths. */
  input: string;
  output: string;
  folder?: DiskEditedFolder;
}

/** With no workspace it stops before writing. */
async function update(
  { name, input, output, folder }: Request,
  options: UpdateOptions,
  workspace?: Workspace,
): Promise<UpdateResult> {
  const record = folder && options.record !== false ? new FolderRecord(folder) : undefined;
  const extraction = record?.extractionFor(basename(name));
  const loaded = await loadOptions(withRecorded(options, extraction?.options));
  const shareName = nameSharer((index) => extraction?.files[index]?.path);
  const archive = await openLoaded(input, loaded, name, shareName);
  const surroundings = new Surroundings(loaded);
  const recordScratch = new DiskScratch();
  try {
    const tree = surroundings.treeOf(archive, input);
    const { folder: parts, fileName } = archive.context;
    for (const path of [input, output]) folder?.excluded.add(path);
    if (parts instanceof DiskFolder)
      for (const path of parts.opened.keys()) folder?.excluded.add(join(parts.root, path));
    const removed = await removedEntries(new NodeFileSystem(dirname(input)), fileName);
    const edits = await collectEdits(
      tree,
      folder,
      {
        ...options,
        name: basename(name),
        versionOf: () => versionOf(input),
        inBackups: (path) => contentsInBackups(input, path, loaded),
        removedFrom: async () => removed,
        isAnotherFile: (each) => isFromAnotherFile(each, input, options.folder as string),
      },
      record,
    );
    const changes = [...edits.changes, ...(await givenChanges(tree, options))];
    const { plan, summary, stored } = await stageArchive(tree, changes, options);
    const result: UpdateResult = { ...summary, backups: [], notes: [...archive.notes, ...edits.notes] };
    result.notes.push(...summary.notes);
    if (!workspace || (isEmptyChange(plan) && output === input)) return result;

    await edits.notePacked(stored);
    // Verifying needs the memory, and only a removal changes a line after this.
    if (edits.removedFiles.length === 0) record?.park(recordScratch);
    const beforeSwap = (): void => {
      surroundings.close();
      folder?.save(edits.records);
    };
    const target = { folder: dirname(output), fileName: basename(output) };
    const entryChanges = new Map([[fileName, summary]]);
    result.written = options.output ?? name;
    const write = (): Promise<string[]> => writeArchive(workspace, plan, target, { beforeSwap, entryChanges }, options);
    result.backups = await reporting(result.written, async () => {
      if (archive.format.id !== 'unityfs') return write();
      const { keepingCatalogs } = await import('./addressables.js');
      return keepingCatalogs(output, write, (note) => result.notes.push(note), workspace);
    });
    if (output === input) {
      await edits.noteApplied(() => versionOf(input));
      folder?.save(edits.records);
    }
    return result;
  } finally {
    archive.close();
    surroundings.close();
    recordScratch.close();
  }
}

/** A game that has been moved or copied, with or without the extracted folder, is still the same file. */
function isFromAnotherFile({ location, versions }: Extraction, input: string, folder: string): boolean {
  if (!location) return false;
  const isInput = (path: string): boolean => ifPossible(() => realLocation(path)) === input;
  if (isInput(location.absolute) || isInput(resolve(folder, location.relative))) return false;
  return versions.includes(ifPossible(() => versionOf(location.absolute)) ?? '');
}
