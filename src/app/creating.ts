import type { JobOptions } from '../archive/index.js';
import { formatById, formats } from '../catalogue/index.js';
import { GrafsError } from '../io/index.js';
import { BLOB_SCRATCH } from '../library/blobs.js';
import { createArchive } from '../library/edit.js';
import { filesToPack, originOf, wantedVariant } from '../road/create.js';
import { folderOfFiles } from '../road/edits/folder.js';
import { type Project, sourcesOf } from './project.js';
import { bundle, type Saved } from './saving.js';
import type { DroppedFile } from './state.js';

export interface KnownFormat {
  id: string;
  title: string;
  extension: string;
  /** Undefined if it cannot be created. */
  variants?: readonly string[];
}

export async function knownFormats(): Promise<KnownFormat[]> {
  return (await formats.loadAll())
    .map(({ id, title, extensions, create }) => {
      return { id, title, extension: extensions[0] ?? '', variants: create ? (create.variants ?? []) : undefined };
    })
    .sort((a, b) => a.title.localeCompare(b.title));
}

export interface Creation {
  files: DroppedFile[];
  name: string;
  format: string;
  /** By default that of the archive that the files were extracted from, or else the format's own. */
  variant?: string;
}

/** A new, verified archive, as `grafs create` makes it. */
export async function create(_: Project, { files, name, format, variant }: Creation, job: JobOptions): Promise<Saved> {
  const folder = folderOfFiles('', sourcesOf(files));
  const definition = await formatById(format);
  const origin = originOf(folder, definition);
  const { additions, notes } = await filesToPack(folder, origin);
  if (additions.length === 0) throw new GrafsError('refused', 'there are no files to pack');
  const made = await createArchive(additions, {
    ...job,
    name,
    format,
    variant: wantedVariant(definition, variant, origin)?.name,
    mountPoint: origin.recorded?.mountPoint,
    encoding: origin.extraction?.options.encoding,
    scratch: BLOB_SCRATCH,
  });
  const written = new Map([[made.archive.name || name, made.archive], ...made.siblings]);
  return { download: await bundle(written, '', job), paths: [...written.keys()], notes: [...notes, ...made.notes] };
}
