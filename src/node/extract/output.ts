import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Failure } from '../../archive/index.js';
import type { GrafsError } from '../../io/index.js';
import { folderOfPath } from '../../io/index.js';
import { type Extracted, recordFiles } from '../../road/extract/extract.js';
import type { Destination } from '../../road/extract/extractor.js';
import { HELD_PREFIX } from '../../road/jobs/task.js';
import { parseRecord, serialiseRecord } from '../../road/record/json.js';
import { mergeRecords } from '../../road/record/merge.js';
import { type Extraction, RECORD_FOLDER, RECORD_PATH, UNFINISHED_PATH } from '../../road/record/record.js';
import { savedFile } from '../../road/record/saved-content.js';
import { FileSource, readWhole, stampOf } from '../file-source.js';
import { onThreads, type ThreadOptions } from '../jobs/run.js';
import { DiskSink } from '../jobs/sink.js';
import { renameWithRetry } from '../retry.js';
import { reporting } from '../system-errors.js';
import { replaceFile } from '../workspace.js';
import { writePieces } from '../write-file.js';
import { type Existing, Stage } from './stage.js';

export interface OutputOptions extends ThreadOptions {
  /** What to do about a file that is already there and differs. The default is `refuse`: it is kept and reported. */
  existing?: Existing;
  /** False leaves no record for `update`. */
  record?: boolean;
}

export interface ExtractResult extends Pick<Extracted, 'conversion'> {
  folder: string;
  files: number;
  bytes: number;
  /** The entries that were not written, or not converted or opened as asked. */
  failures: Failure[];
  /** A fault of the archive as a whole that left these files readable. */
  damage?: GrafsError;
  notes: string[];
}

/**
 * Has `fill` write into a temporary folder, and moves the result to `folder`. Nothing is written outside that, and no
 * file appears there before it is whole. With `isOptional`, no folder is made for no files.
 */
export function writeOutput(
  folder: string,
  options: OutputOptions & { isOptional: boolean },
  fill: (destination: Destination) => Promise<Extracted>,
): Promise<ExtractResult> {
  return reporting(folder, async () => {
    const stage = new Stage(folder);
    try {
      const extracted = await fill(destinationIn(stage.path, options));
      if (extracted.conversion) rmSync(join(stage.path, HELD_PREFIX), { recursive: true, force: true });
      const { extraction, failures, damage, notes, conversion } = extracted;
      const isFruitless = extraction.files.length === 0 && (failures.length > 0 || damage || options.isOptional);
      const blocked = isFruitless ? [] : await publish(stage, extracted, options);
      const isBlocked = below(blocked);
      const written = blocked.length > 0 ? extraction.files.filter(({ path }) => !isBlocked(path)) : extraction.files;
      const bytes = written.reduce((total, { size = 0 }) => total + size, 0);
      return { folder, files: written.length, bytes, failures: [...failures, ...blocked], damage, notes, conversion };
    } finally {
      stage.discard();
    }
  });
}

function destinationIn(root: string, options: ThreadOptions): Destination {
  const sink = new DiskSink(root);
  return {
    run: onThreads(options, root),
    move(from, to) {
      sink.makeFolderFor(to);
      renameWithRetry(join(root, from), join(root, to));
    },
    reopen: (path, name) => new FileSource(join(root, path), name),
    stamp: (path) => stampOf(join(root, path)),
  };
}

/** What a folder's record says, whether or not its last extraction finished. */
export function recordedIn(folder: string): Extraction[] {
  const path = join(folder, RECORD_PATH);
  return existsSync(path) ? parseRecord(readWhole(path)) : [];
}

async function publish(
  stage: Stage,
  extracted: Extracted,
  { record = true, existing = 'refuse' }: OutputOptions,
): Promise<Failure[]> {
  const { target } = stage;
  if (record && stage.isFresh) {
    mkdirSync(join(stage.path, RECORD_FOLDER));
    for (const { path, chunks } of recordFiles(extracted)) writePieces(join(stage.path, path), chunks);
  }
  if (stage.becomeTarget()) return [];
  const placement = await stage.plan(existing);
  if (!record) {
    stage.move(placement);
    return placement.blocked;
  }
  (await import('../edited-folder.js')).ensureRecordFolder(target);
  const merged = mergeRecords(
    recordedIn(target),
    extracted.extraction,
    below([...placement.blocked, ...placement.kept]),
  );
  const unfinished = join(target, UNFINISHED_PATH);
  rmSync(unfinished, { force: true });
  writeFileSync(unfinished, '', { flag: 'wx' });
  stage.move(placement);
  if (extracted.texts.length > 0) {
    const { path, chunks } = savedFile(extracted.texts);
    rmSync(join(target, path), { force: true });
    writePieces(join(target, path), chunks);
  }
  replaceFile(join(target, RECORD_PATH), serialiseRecord(merged));
  rmSync(unfinished);
  return placement.blocked;
}

/** Tests whether a path is one of the given ones or lies in one. */
function below(given: readonly { path: string }[]): (path: string) => boolean {
  const paths = new Set(given.map(({ path }) => path));
  return (path) => {
    let above = path;
    while (above !== '' && !paths.has(above)) above = folderOfPath(above);
    return above !== '';
  };
}
