import { type Change, globMatcher } from '../archive/index.js';
import { GrafsError, type Source } from '../io/index.js';
import { clutterNotes, type EditedFolder, isClutter, leftOutNote, scanFolder } from './edits/folder.js';
import type { History } from './record/history.js';
import { storedNameOf } from './record/record.js';

export type Addition = Extract<Change, { content: unknown }> & { content: Source };

/**
 * A folder's files as the entries of a new archive. An extracted folder keeps its archive's order, which some games
 * depend on, and with `keepsNames` the names as they were stored. Other files follow.
 */
export async function filesToPack(
  folder: EditedFolder,
  history: History | undefined,
  { only, keepsNames }: { only?: readonly string[]; keepsNames: boolean },
): Promise<{ additions: Addition[]; notes: string[] }> {
  const { files, extracted } = scanFolder(folder, '', () => false);
  const isWanted = only?.length ? await globMatcher(only) : undefined;
  const nestedFolders = history?.extraction.nested.map((each) => `${each.folder}/`) ?? [];
  const additions: Addition[] = [];
  const clutter: string[] = [];
  const take = async (path: string): Promise<void> => {
    const content = files.get(path);
    const line = history?.lineOf(path);
    files.delete(path);
    if (!content || isWanted?.(path) === false) return;
    if (!line && isClutter(path)) return void clutter.push(path);
    const isNested = nestedFolders.some((nested) => path.startsWith(nested));
    if (isNested && line && (await history?.isAsExtracted(line, content))) return;
    if (isNested || line?.asset) {
      const reason = isNested ? 'it is an edit inside a nested archive' : 'it is a converted file';
      const hint = 'Update a copy of the original archive instead.';
      throw new GrafsError('refused', `${reason}, which only update can pack`, { file: content.name, hint });
    }
    const storedName = keepsNames && history ? storedNameOf(line ?? { path }, history.extraction) : undefined;
    const isKnown = line !== undefined || history?.extraction.separator !== undefined;
    additions.push({
      operation: 'add',
      path: line?.entry ?? path,
      content,
      storedName: isKnown ? storedName : undefined,
    });
  };
  for (const { path } of history?.extraction.files ?? []) await take(path);
  for (const path of files.keys()) await take(path);
  return { additions, notes: [...extracted.map(leftOutNote), ...clutterNotes(clutter)] };
}
