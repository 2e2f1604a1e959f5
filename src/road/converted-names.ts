import { type Entry, foldPath, PathSet, safePath } from '../archive/index.js';
import { convertedPath, type ExportedFile } from '../assets/index.js';
import { FILE_TYPE_HEAD_BYTES, fileTypeOf } from '../io/file-types.js';
import { splitExtension } from '../io/index.js';

export type FileKindAndPart = Omit<ExportedFile, 'bytes'>;

/** What a converted file is called: `a.png`, and `a.dds.png` where something else would be called that. */
export function convertedNames(entryPath: string, file: FileKindAndPart): [short: string, long: string] {
  const part = file.part && `.${file.part.replace(/[\\/]/g, '_')}`;
  return [convertedPath(entryPath, file), safePath(entryPath + part + file.extension)];
}

/** The extension that an entry with none gets from its content when converting, such as `.mid` for a Doom lump. */
export function missingExtension(path: string, start: Uint8Array): string | undefined {
  const type = splitExtension(path)[1] === '' ? fileTypeOf(start.subarray(0, FILE_TYPE_HEAD_BYTES)) : undefined;
  return type && `.${type.extension}`;
}

/**
 * The paths that an archive's entries have by right, whether they are being extracted or not. A converted file may
 * take the path of the entry that it stands for, as a `.wav` does.
 */
export function takenPaths(entries: readonly Entry[]): PathSet {
  const paths = entries.map((entry) => entry.path);
  const taken = new PathSet(paths);
  for (const path of paths) taken.claim(path);
  return taken;
}

/** A path of its own for each converted file. */
export function nameFiles(files: readonly { entryPath: string; file: FileKindAndPart }[], taken: PathSet): string[] {
  const names = files.map(({ entryPath, file }) => convertedNames(entryPath, file));
  const uses = new Map<string, number>();
  for (const [short] of names) uses.set(foldPath(short), (uses.get(foldPath(short)) ?? 0) + 1);
  const inPlace = new Set<string>();
  return names.map(([short, long], index) => {
    const { entryPath } = files[index];
    if (foldPath(short) === foldPath(entryPath) && !inPlace.has(entryPath)) {
      inPlace.add(entryPath);
      return entryPath;
    }
    return uses.get(foldPath(short)) === 1 && taken.claim(short) ? short : taken.claimVariant(long);
  });
}
