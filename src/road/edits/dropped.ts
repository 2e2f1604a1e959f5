import { holds } from '../../archive/index.js';
import { GrafsError, isBadInput, MemorySource, NO_BYTES, type Source, UTF8 } from '../../io/index.js';
import { isGame } from '../game.js';
import { FolderRecord } from '../record/folder-record.js';
import { RECORD_PATH } from '../record/record.js';
import { NESTED_SUFFIX, pathKey, type Tree } from '../tree.js';
import { collectEdits } from './collect.js';
import { Edits } from './edits.js';
import { folderOfFiles } from './folder.js';
import { partMeant, replacementFor } from './replacement.js';
import type { CollectOptions } from './scope.js';

type NamedFile = readonly [path: string, content: Source];

export interface DropOptions extends CollectOptions {
  /** The entry that the one file is to replace, whatever its name. */
  onto?: string;
  /** Where that entry converts to several files, the part that a file of no telling name is to replace. */
  part?: string;
  /** Otherwise, the folder that the files go to, ending in `/`. */
  into?: string;
  /** By path, the changes to this container that have not been saved. A removal has no content. */
  unsaved?: ReadonlyMap<string, Source | undefined>;
}

export interface Dropped {
  edits: Edits;
  /** Set, with no edits, where the folder was extracted with another encoding than the archive is open with. */
  needsEncoding?: string;
}

/**
 * The edits in files and folders that the user handed over together, as by dropping them on the app. A folder that the
 * container was extracted to stands for the container itself, and is read with its record.
 */
export async function collectDropped(
  tree: Tree,
  files: readonly NamedFile[],
  options: DropOptions = {},
): Promise<Dropped> {
  const { archive } = tree;
  const { onto, into = '', unsaved } = options;
  if (onto !== undefined) return { edits: await replacing(tree, onto, files[0][1], options) };
  const paths = new Set(files.map(([path]) => path));
  const topOf = (path: string): string => path.slice(0, path.indexOf('/') + 1);
  const ownName = archive.context.fileName + NESTED_SUFFIX;
  // In a game, a folder that is named after one of its archives stands for that one.
  const isArchiveFolder = (top: string): boolean =>
    isGame(archive) &&
    top.endsWith(`${NESTED_SUFFIX}/`) &&
    archive.find(top.slice(0, -NESTED_SUFFIX.length - 1)) !== undefined;
  const recordedTops = new Set(
    [...paths]
      .filter((path) => path.endsWith(`/${RECORD_PATH}`))
      .flatMap((path) => (isGame(archive) || path === topOf(path) + RECORD_PATH ? topOf(path) : [])),
  );
  const isExtracted = (top: string): boolean =>
    !isArchiveFolder(top) && (recordedTops.has(top) || top.startsWith(ownName));
  if ([...recordedTops].filter(isExtracted).length > 1) {
    throw new GrafsError('refused', 'these are several extracted folders', { hint: 'Add them one at a time.' });
  }
  const placed = files.map(([path, content]): NamedFile => {
    if (paths.has(RECORD_PATH)) return [path, content];
    return [isExtracted(topOf(path)) ? path.slice(topOf(path).length) : into + path, content];
  });
  const folder = folderOfFiles('', placed);
  const record = new FolderRecord(folder);
  const extraction = isGame(archive) ? undefined : record.extractionFor(archive.context.fileName);
  const encoding = extraction?.options.encoding ?? UTF8.name;
  if (extraction && encoding !== archive.context.encoding.name) return { edits: new Edits(), needsEncoding: encoding };
  const gone = new Set(
    [...(unsaved ?? [])].flatMap(([path, content]) => (content ? [] : pathKey([...tree.path, path]))),
  );
  return { edits: await collectEdits(tree, folder, { ...options, isGone: (path) => gone.has(pathKey(path)) }, record) };
}

async function replacing(
  tree: Tree,
  path: string,
  file: Source,
  { unsaved, part: chosen }: DropOptions,
): Promise<Edits> {
  const { archive } = tree;
  const entry = archive.find(path);
  // A damaged entry is no picture any more, and a good file repairs it.
  const stored = await (entry && archive.content(entry))?.catch((error) => {
    if (!isBadInput(error)) throw error;
  });
  const present = stored ?? unsaved?.get(path) ?? new MemorySource(NO_BYTES);
  const facts = { path, size: present.size, hint: entry?.hint };
  const part = await partMeant(tree, facts, present, file.name, chosen);
  // The other parts keep their unsaved edits.
  const base = (part !== undefined && unsaved?.get(path)) || present;
  const { content, reached, warnings } = await replacementFor(tree, { ...facts, size: base.size }, base, file, part);
  const edits = new Edits();
  const origin = file.name;
  if (!entry || unsaved?.has(path) || !(await holds(archive, entry, content))) {
    edits.put({ path: [...tree.path, path], content, origin, sizeBefore: entry?.size });
  }
  for (const other of reached) edits.put({ ...other, origin, isReached: true });
  edits.notes.push(...warnings.map((warning) => `${path}: ${warning}`));
  return edits;
}
