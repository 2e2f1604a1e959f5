import { dirname, join } from 'node:path';
import { globMatcher, type JobOptions, Meter, totalSize } from '../../archive/index.js';
import { formatById } from '../../catalogue/index.js';
import { GrafsError, type Scratch, type Source } from '../../io/index.js';
import { planCreation } from '../../library/edit.js';
import { readContext } from '../../library/open.js';
import type { PathSource } from '../file-source.js';
import { isFolder } from '../inputs.js';
import { type FileOptions, loadOptions } from '../open.js';
import type { Extraction } from '../record.js';
import { DiskScratch } from '../scratch.js';
import { reporting } from '../system-errors.js';
import { commitPlan, outputLocation } from './commit.js';
import { History } from './history.js';
import type { UpdateResult } from './index.js';
import { whileLocked } from './lock.js';
import { finishedRecord, withRecorded } from './recorded.js';
import { isClutter, scanFolder } from './scan.js';

const SMALL_BYTES = 4096;

export interface CreateFileOptions extends JobOptions, Pick<FileOptions, 'names' | 'encoding' | 'key'> {
  format: string;
  /** One of the format's variants. The default is that of the archive which the folder came from, or else the first. */
  variant?: string;
  /** Globs. Only the files that match one go in. */
  only?: readonly string[];
}

/** Makes an archive of a folder's files. A file already at `path` is kept as a backup. */
export function createArchiveFile(path: string, folder: string, options: CreateFileOptions): Promise<UpdateResult> {
  return reporting(undefined, async () => {
    const format = await formatById(options.format);
    if (!isFolder(folder)) throw new GrafsError('not-found', 'no such folder', { file: folder });
    const output = await outputLocation(path);
    const [extraction] = finishedRecord(folder);
    const { names, encoding, key } = withRecorded(options, extraction);
    const variant =
      options.variant ?? (extraction?.options.format === format.id ? extraction.options.variant : undefined);
    const scratch = new DiskScratch();
    const context = await readContext(output, {
      ...(await loadOptions({ names, encoding, key })),
      scratch,
      signal: options.signal,
    });
    const ownFiles = Object.keys(format.create?.blank(context.fileName, undefined) ?? {}).map((name) =>
      join(dirname(output), name),
    );
    const { files, notes } = scanFolder(folder, { excluded: new Set([output, ...ownFiles]), holds: () => false });
    const isWanted = options.only?.length ? await globMatcher(options.only) : () => true;
    for (const name of files.keys()) if (!isWanted(name)) files.delete(name);
    const chosen = await choose(files, extraction);
    // So that each small file's source is freed once it has been read.
    files.clear();
    try {
      return await whileLocked(dirname(output), options, async (workspace) => {
        await readSmallFiles(chosen, scratch, options);
        const plan = await planCreation(format, chosen, context, { ...options, variant });
        const destination = { folder: dirname(output), fileName: plan.original.context.fileName, workspace };
        const backups = await reporting(path, () => commitPlan(plan, destination, options));
        return { replaced: [], added: plan.added, removed: [], written: path, backups, notes };
      });
    } finally {
      scratch.close();
    }
  });
}

/** Packing, summing, writing and verifying would each open a file again, which costs a small one more than its bytes. */
async function readSmallFiles(files: Map<string, Source>, scratch: Scratch, options: JobOptions): Promise<void> {
  const meter = new Meter('reading', totalSize(files.values()), options);
  for (const [path, file] of files) {
    const { size, name } = file;
    if (size <= SMALL_BYTES) files.set(path, scratch.keep(file.read()).slice(0, size, name));
    await meter.add(size);
  }
}

/** An extracted folder keeps its archive's order, which some games depend on. Other files follow. */
async function choose(
  files: Map<string, PathSource>,
  extraction: Extraction | undefined,
): Promise<Map<string, Source>> {
  const history = extraction && new History(extraction, []);
  const nestedFolders = extraction?.nested.map(([folder]) => `${folder}/`) ?? [];
  const chosen = new Map<string, Source>();
  for (const path of new Set([...(extraction?.files.map(([name]) => name) ?? []), ...files.keys()])) {
    const file = files.get(path);
    const row = history?.rowOf(path);
    if (!file || (!row && isClutter(path))) continue;
    const isNested = nestedFolders.some((folder) => path.startsWith(folder));
    if (isNested && row && (await history?.isAsExtracted(row, file))) continue;
    if (isNested || row?.[3]?.from) {
      const reason = isNested ? 'it is an edit inside a nested archive' : 'it is a converted file';
      throw new GrafsError('refused', `${reason}, which only update can pack`, {
        file: file.name,
        hint: 'Update a copy of the original archive instead.',
      });
    }
    chosen.set(path, file);
  }
  return chosen;
}
