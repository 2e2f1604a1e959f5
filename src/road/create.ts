import { type Change, type Format, globMatcher } from '../archive/index.js';
import { GrafsError, type Source } from '../io/index.js';
import { clutterNotes, type EditedFolder, isClutter, leftOutNote } from './edits/folder.js';
import { Scan } from './edits/scan.js';
import { FolderRecord } from './record/folder-record.js';
import type { History } from './record/history.js';
import { type Extraction, type RecordedFile, type RecordedOptions, storedNameOf } from './record/record.js';

export type Addition = Extract<Change, { content: unknown }> & { content: Source };

/** What a folder's record says of the archive to make of it. */
export interface Origin {
  extraction?: Extraction;
  history?: History;
  /** The options of that extraction, if it was of the same format. Only then do stored names and variants carry over. */
  recorded?: RecordedOptions;
}

export function originOf(folder: EditedFolder, format: Format): Origin {
  const record = new FolderRecord(folder);
  const same = record.extractions.find(({ options }) => options.format === format.id);
  const extraction = same ?? record.extractions[0];
  return { extraction, history: extraction && record.historyOf(extraction), recorded: same?.options };
}

/** The variant that was asked for, or else the record's. A game loads only its own, so no other may stand in for that. */
export function wantedVariant(
  format: Format,
  given: string | undefined,
  { extraction, recorded }: Origin,
): { name: string; reason: string } | undefined {
  if (given !== undefined) return { name: given, reason: 'as given' };
  const [name, variants] = [recorded?.variant, format.create?.variants ?? []];
  if (name === undefined || variants.length === 0) return undefined;
  if (variants.includes(name)) return { name, reason: `like ${extraction?.archive}` };
  const hint = `Update a copy of it instead, or choose another variant. For --variant there are ${variants.join(', ')}.`;
  const reason = `${extraction?.archive} is of the variant "${name}", which cannot be created`;
  throw new GrafsError('unsupported', reason, { hint });
}

/**
 * A folder's files as the entries of a new archive. An extracted folder keeps its archive's order, which some games
 * depend on, and in the same format the names as they were stored. Other files follow.
 */
export async function filesToPack(
  folder: EditedFolder,
  { history, recorded }: Origin,
  only?: readonly string[],
): Promise<{ additions: Addition[]; notes: string[] }> {
  const files = new Scan(folder, '', () => false);
  const isWanted = only?.length ? await globMatcher(only) : undefined;
  const nestedFolders = history?.extraction.nested.map((each) => `${each.folder}/`) ?? [];
  const additions: Addition[] = [];
  const clutter: string[] = [];
  const nested: [line: RecordedFile | undefined, file: Source][] = [];
  const take = (path: string): void => {
    const content = isWanted?.(path) === false ? undefined : files.open(path);
    const line = history?.lineOf(path);
    if (!content) return;
    if (!line && isClutter(path)) return void clutter.push(path);
    if (nestedFolders.some((above) => path.startsWith(above))) return void nested.push([line, content]);
    if (line?.asset) throw onlyForUpdate('it is a converted file', content);
    const storedName = recorded && history ? storedNameOf(line ?? { path }, history.extraction) : undefined;
    const isKnown = line !== undefined || history?.extraction.separator !== undefined;
    additions.push({
      operation: 'add',
      path: line?.entry ?? path,
      content,
      storedName: isKnown ? storedName : undefined,
    });
  };
  const lines = history?.extraction.files ?? [];
  const isPresent = new Uint8Array(lines.length);
  const others: string[] = [];
  for (const path of files.paths()) {
    const place = history?.placeOf(path) ?? -1;
    if (place < 0) others.push(path);
    else isPresent[place] = 1;
  }
  for (const [place, { path }] of lines.entries()) if (isPresent[place]) take(path);
  for (const path of others) take(path);
  for (const [line, file] of nested) {
    if (!line || !(await history?.isAsExtracted(line, file)))
      throw onlyForUpdate('it is an edit inside a nested archive', file);
  }
  return { additions, notes: [...files.extracted.map(leftOutNote), ...clutterNotes(clutter)] };
}

function onlyForUpdate(reason: string, { name }: Source): GrafsError {
  const hint = 'Update a copy of the original archive instead.';
  return new GrafsError('refused', `${reason}, which only update can pack`, { file: name, hint });
}
