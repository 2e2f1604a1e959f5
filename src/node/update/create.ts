import { readdirSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import type { BlankOptions, EditOptions, Format, ReadContext } from '../../archive/index.js';
import { formatById } from '../../catalogue/index.js';
import { withWorkspace } from '../../commit/index.js';
import { GrafsError } from '../../io/index.js';
import { planCreation } from '../../library/edit.js';
import { type OpenOptions, readContext } from '../../library/open.js';
import { type Addition, filesToPack, originOf, wantedVariant } from '../../road/create.js';
import { DiskEditedFolder } from '../edited-folder.js';
import { NodeFileSystem, outputLocation } from '../file-system.js';
import { type FileOptions, loadOptions, recogniseFile, requirePath } from '../open.js';
import { DiskScratch } from '../scratch.js';
import { reporting } from '../system-errors.js';
import type { UpdateResult } from './options.js';
import { withRecorded } from './recorded.js';
import { writeArchive } from './write-archive.js';

const NEIGHBOURS_TRIED = 20;

export interface CreateFileOptions
  extends EditOptions,
    BlankOptions,
    Pick<FileOptions, 'names' | 'encoding' | 'key' | 'plugins' | 'threads'> {
  format: string;
  /** One of the format's variants. The default is that of the archive which the folder came from, or else of those beside the new one. */
  variant?: string;
  /** Globs. Only the files that match one go in. */
  only?: readonly string[];
}

export interface CreateResult extends UpdateResult {
  /** For a format that has several: which was written, and why. */
  variant?: { name: string; reason: string; mountPoint?: string };
}

/** Makes an archive of a folder's files. A file already at `path` is kept as a backup. */
export function createArchiveFile(path: string, folderPath: string, options: CreateFileOptions): Promise<CreateResult> {
  return reporting(undefined, async () => {
    requirePath(path);
    requirePath(folderPath, 'the folder');
    requirePath(options?.format, 'the format');
    await loadOptions({ plugins: options.plugins });
    const format = await formatById(options.format);
    const folder = new DiskEditedFolder(folderPath);
    const output = await outputLocation(path);
    const scratch = new DiskScratch();
    const { additions, notes, context, chosen, mountPoint } = await gather(format, folder, output, scratch, options);
    try {
      return await withWorkspace(new NodeFileSystem(dirname(output)), options, async (workspace) => {
        const plan = await planCreation(format, additions, context, { ...options, variant: chosen?.name, mountPoint });
        // Verifying needs the memory.
        additions.length = 0;
        const target = { folder: dirname(output), fileName: plan.original.context.fileName };
        const backups = await reporting(path, () => writeArchive(workspace, plan, target, {}, options));
        const name = plan.original.variant ?? format.create?.variants?.[0];
        const variant =
          chosen ?? (name && format.create?.variants?.length ? { name, reason: 'the default' } : undefined);
        return {
          replaced: [],
          added: plan.added,
          removed: [],
          written: path,
          backups,
          notes: [...notes, ...plan.notes],
          variant,
        };
      });
    } finally {
      scratch.close();
    }
  });
}

interface Gathered {
  additions: Addition[];
  notes: string[];
  context: ReadContext;
  chosen: CreateResult['variant'];
  mountPoint?: string;
}

/** All that the folder and its record say. The record may be large, and is not kept. */
async function gather(
  format: Format,
  folder: DiskEditedFolder,
  output: string,
  scratch: DiskScratch,
  options: CreateFileOptions,
): Promise<Gathered> {
  const origin = originOf(folder, format);
  const { extraction, recorded } = origin;
  const { names, encoding } = extraction?.options ?? {};
  const loaded = await loadOptions({ ...withRecorded({ ...options, format: undefined }, { names, encoding }) });
  const chosen: Gathered['chosen'] =
    wantedVariant(format, options.variant, origin) ?? (await neighboursVariant(format, output, loaded));
  const context = await readContext(output, { ...loaded, scratch });
  const ownFiles = Object.keys(format.create?.blank(context.fileName, undefined, options) ?? {});
  for (const name of [basename(output), ...ownFiles]) folder.excluded.add(join(dirname(output), name));
  const mountPoint = options.mountPoint ?? (recorded ? recorded.mountPoint : chosen?.mountPoint);
  const files = await filesToPack(folder, origin, options.only);
  return { ...files, context, chosen, mountPoint };
}

/** A game loads only its own variant, so the default is the last resort. */
async function neighboursVariant(
  format: Format,
  output: string,
  options: OpenOptions,
): Promise<CreateResult['variant']> {
  const variants = format.create?.variants ?? [];
  if (variants.length === 0) return undefined;
  const extensions = [extname(output).toLowerCase(), ...format.extensions];
  const neighbours = readdirSync(dirname(output)).filter((name) => extensions.includes(extname(name).toLowerCase()));
  // The game's own archives are larger than any mod, and more likely right.
  const found: { name: string; variant: string; size: number; mountPoint?: string }[] = [];
  for (const name of neighbours.sort().slice(0, NEIGHBOURS_TRIED)) {
    const { archive } = await recogniseFile(join(dirname(output), name), options).catch((error) => {
      if (!(error instanceof GrafsError)) throw error;
      return { archive: undefined };
    });
    archive?.close();
    // What is made beside a game's archive is laid over it, as a PWAD is over an IWAD.
    const variant = archive?.directory.overlayVariant ?? archive?.variant;
    if (archive?.format.id !== format.id || !variant || !variants.includes(variant)) continue;
    found.push({ name, variant, size: archive.source.size, mountPoint: archive.directory.mountPoint });
  }
  const [largest] = found.sort((a, b) => b.size - a.size);
  return largest && { name: largest.variant, reason: `like ${largest.name} beside it`, mountPoint: largest.mountPoint };
}
