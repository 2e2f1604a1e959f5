import { safePath } from '../archive/index.js';
import { GrafsError, inFile, splitExtension } from '../io/index.js';
import type { AssetContext, AssetKind, Converter, EditContext, Kinds } from './converter.js';
import { loadMedium } from './media.js';
import type { PlainFile, StreamedFile } from './plain-file.js';

export interface ExportedFile extends PlainFile {
  /** Which part of the asset this is. An asset's only part is `''`. */
  part: string;
  /** Where the game's makers had the file, as a path in the container. */
  sourcePath?: string;
}

export type StreamedPart = Omit<ExportedFile, 'bytes'> & StreamedFile;

export interface EditedFile extends PlainFile {
  part: string;
  /** What errors call the file. */
  name: string;
}

/** An asset as files that ordinary programs open, one for each of its parts. With none, it is best left as it is. */
export async function exportAsset(
  converter: Converter,
  bytes: Uint8Array,
  context: AssetContext,
): Promise<ExportedFile[]> {
  const medium = await loadMedium(converter.kind);
  const files: ExportedFile[] = [];
  for (const { asset, name = '', sourcePath } of await converter.decode(bytes, context)) {
    files.push({ ...(await medium.export(asset, context)), part: name, sourcePath });
  }
  return files;
}

/** `exportAsset` for files that go straight to disk. `bytes` must stay as it is until they have been written. */
export async function streamAsset(
  converter: Converter,
  bytes: Uint8Array,
  context: AssetContext,
): Promise<StreamedPart[]> {
  const medium = await loadMedium(converter.kind);
  const inOneChunk = ({ extension, bytes: whole }: PlainFile): StreamedFile => ({ extension, chunks: [whole] });
  const files: StreamedPart[] = [];
  for (const { asset, name = '', sourcePath } of await converter.decode(bytes, context)) {
    const file = medium.stream?.(asset) ?? inOneChunk(await medium.export(asset, context));
    files.push({ ...file, part: name, sourcePath });
  }
  return files;
}

/**
 * Takes edited files back into the asset that they came from, or into a new one where there is no `original`.
 * If they change nothing, the result is `original` itself.
 */
export async function importAsset(
  converter: Converter,
  original: Uint8Array | undefined,
  files: readonly EditedFile[],
  context: EditContext,
): Promise<Uint8Array> {
  const medium = await loadMedium(converter.kind);
  // What the original's decoding has to say was said when it was exported.
  const parts = original && (await converter.decode(original, { ...context, warn: () => {} }));
  const assets = new Map(parts?.map(({ name = '', asset }) => [name, asset]));
  const edits = new Map<string, Kinds[AssetKind]['edit']>();
  const editedNames: string[] = [];
  for (const file of files) {
    if (original && !assets.has(file.part)) throw noSuchPart(file, context.path, [...assets.keys()]);
    const edit = await naming(file.name, async () => medium.import(file, assets.get(file.part), context));
    if (edit === undefined) continue;
    edits.set(file.part, edit);
    editedNames.push(file.name);
  }
  if (original && edits.size === 0) return original;
  return naming(editedNames.join(', '), async () => {
    if (converter.encode && (original || converter.creates)) return converter.encode(edits, original, context);
    const hint = 'Undo that edit, or replace the entry with a file in its own format.';
    throw new GrafsError('refused', `there is no way back to ${converter.title}`, { hint });
  });
}

function noSuchPart({ part, name }: EditedFile, path: string, parts: string[]): GrafsError {
  const reason = part ? `${path} has no part "${part}"` : `${path} converts to ${parts.length} files, not to one`;
  return new GrafsError('refused', reason, { file: name, hint: 'Convert it again, and edit the files that gives.' });
}

/** Runs a step whose errors are about `file`. */
export async function naming<Result>(file: string, step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    throw inFile(error, file);
  }
}

/** Where a converted file goes, unless that is taken: `sky.dds` gives `sky.png`, and its part `up` gives `sky.up.png`. */
export function convertedPath(assetPath: string, file: Omit<ExportedFile, 'bytes'>): string {
  const [stem] = splitExtension(file.sourcePath ?? assetPath);
  return safePath(`${stem}${file.part && `.${file.part.replace(/[\\/]/g, '_')}`}${file.extension}`);
}
