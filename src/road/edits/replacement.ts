import { convertedPath, HEAD_BYTES, outputExtensions } from '../../assets/index.js';
import { fileTypeOf } from '../../io/file-types.js';
import { baseName, GrafsError, isBadInput, MemorySource, type Source, splitExtension } from '../../io/index.js';
import { type AssetEntry, converterOf, exportEntry, type Imported, importEntry } from '../entry-assets.js';
import type { Tree } from '../tree.js';

export interface Replacement extends Omit<Imported, 'bytes'> {
  /** The file itself, unless it had to be converted. */
  content: Source;
}

/**
 * Which part of an asset of several files is meant: the one that converts to a file of this name, or else `chosen`.
 * The name `sky.up.png` has two dots, so a name with fewer spares the conversion.
 */
export async function partMeant(
  tree: Tree,
  entry: AssetEntry,
  present: Source,
  fileName: string,
  chosen?: string,
): Promise<string | undefined> {
  const name = baseName(fileName).toLowerCase();
  const converter = /\..*\./.test(name) && (await converterOf(tree, entry, present.head(HEAD_BYTES)));
  if (!converter || converter.kind === 'model') return chosen;
  const { files } = await exportEntry(tree, entry, present.read()).catch((error) => {
    // A damaged asset has no parts, and a good file repairs it.
    if (!isBadInput(error)) throw error;
    return { files: [] };
  });
  const named = files.find((file) => baseName(convertedPath(entry.path, file)).toLowerCase() === name);
  return files.length > 1 && named ? named.part : chosen;
}

/**
 * What a file of any name puts in the place of an entry whose content is `present`. An asset must stay of its format,
 * so a file of another is converted to that, or refused.
 */
export async function replacementFor(
  tree: Tree,
  entry: AssetEntry,
  present: Source,
  file: Source,
  part = '',
): Promise<Replacement> {
  const head = file.head(HEAD_BYTES);
  const wanted = await converterOf(tree, entry, present.head(HEAD_BYTES));
  const [, extension] = splitExtension(file.name.toLowerCase());
  const common = wanted && outputExtensions(wanted.kind);
  const type = fileTypeOf(head);
  const ending = type ? `.${type.extension}` : extension;
  const given = await converterOf(tree, { path: file.name, size: file.size }, head);
  // A format with no signature is known by the entry's place, where a PNG must not be taken for it.
  const inPlace = common?.includes(ending) ? given : await converterOf(tree, { ...entry, size: file.size }, head);
  if (!wanted || inPlace === wanted) return { content: file, reached: [], warnings: [] };

  let files = [{ part, extension: ending, bytes: file.read() }];
  if (given?.kind === wanted.kind && !common?.includes(ending)) {
    ({ files } = await exportEntry(tree, { path: file.name, size: file.size }, file.read()));
    if (files.length === 1) files = [{ ...files[0], part }];
  } else if (wanted.kind !== 'file' && !common?.includes(ending)) {
    const what = file.size === 0 ? 'an empty file' : type ? `a ${type.title}` : 'this file';
    const reason = `${what} cannot be converted to the format of ${baseName(entry.path)}`;
    const hint = `Save the ${wanted.kind} as a ${common?.[0].slice(1).toUpperCase()}.`;
    throw new GrafsError('refused', reason, { file: file.name, hint });
  }
  const edited = files.map((each) => ({ ...each, name: file.name }));
  const { bytes, ...rest } = await importEntry(tree, entry, present.read(), edited);
  return { ...rest, content: new MemorySource(bytes, file.name) };
}
