import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Archive, type Entry, type Failure, globMatcher } from '../../archive/index.js';
import { formats } from '../../catalogue/index.js';
import { GrafsError, inFile, UTF8 } from '../../io/index.js';
import { converterFor } from '../../library/convert.js';
import { FileSource } from '../file-source.js';
import type { FileOptions } from '../open.js';
import {
  type Extraction,
  ensureRecordFolder,
  RECORD_FILE,
  RECORD_FOLDER,
  type RecordedOptions,
  readRecord,
  serialiseRecord,
  UNFINISHED_FILE,
  versionOf,
  writeRecord,
} from '../record.js';
import { reporting } from '../system-errors.js';
import { writePieces } from '../write-file.js';
import { Filler, type FillOptions } from './fill.js';
import { below, merged } from './merge.js';
import { type Existing, Stage } from './stage.js';

export interface ExtractOptions extends FillOptions, Pick<FileOptions, 'script' | 'scripts' | 'bits' | 'names'> {
  /** Globs. With `recursive` they also pick from inside nested archives. */
  only?: readonly string[];
  /** Exactly these entries, each written to its `path`. */
  entries?: readonly Entry[];
  /** What to do about a file that is already there and differs. The default is `refuse`: it is kept and reported. */
  existing?: Existing;
}

export interface ExtractResult {
  folder: string;
  files: number;
  bytes: number;
  /** The entries that were not written, or not converted or opened as asked. */
  failures: Failure[];
  /** A fault of the archive as a whole that left these files readable. */
  damage?: GrafsError;
  notes: string[];
}

/** Writes entries below `folder`. Nothing is written outside it, and no file appears there before it is whole. */
export function extractArchive(archive: Archive, folder: string, options: ExtractOptions = {}): Promise<ExtractResult> {
  return reporting(folder, async () => {
    const filter = options.only?.length ? await globMatcher(options.only, archive.entries) : undefined;
    const entries =
      options.entries ?? (filter ? archive.entries.filter((entry) => filter(entry.path)) : archive.entries);
    const stage = new Stage(folder);
    try {
      const filler = new Filler(stage.path, archive, options);
      await filler.fill(archive, entries, filter);
      const { failures } = filler;
      const damage = await wholeArchiveDamage(archive, entries.length === archive.entries.length);
      const extraction = options.record === false ? undefined : describe(archive, filler, options);
      // With nothing to show for it, no folder is left behind.
      const isFruitless = filler.files.length === 0 && (failures.length > 0 || damage || filter);
      const blocked = isFruitless ? [] : await publish(stage, extraction, options.existing ?? 'refuse');
      const isBlocked = below(blocked);
      const written = blocked.length > 0 ? filler.files.filter(([path]) => !isBlocked(path)) : filler.files;
      const bytes = written.reduce((total, row) => total + row[1], 0);
      const notes = [...archive.notes, ...filler.notes];
      if (options.convert && (await converterFor(archive.source)))
        notes.push('its chunks were extracted; grafs convert makes a GLB of the model itself');
      return { folder, files: written.length, bytes, failures: [...failures, ...blocked], damage, notes };
    } finally {
      stage.discard();
    }
  });
}

async function wholeArchiveDamage(archive: Archive, checksSums: boolean): Promise<GrafsError | undefined> {
  try {
    archive.requireComplete();
    if (checksSums) await archive.directory.check?.();
    return undefined;
  } catch (error) {
    if (error instanceof GrafsError) return inFile(error, archive.source.name) as GrafsError;
    throw error;
  }
}

function describe(
  archive: Archive,
  { files, nested }: Filler,
  { script, scripts, bits, names }: ExtractOptions,
): Extraction {
  const { format, context, source, directory } = archive;
  const options: RecordedOptions = {
    format: formats.holds(format) ? format.id : undefined,
    variant: directory.variant,
    script: script && resolve(script),
    scripts: scripts && resolve(scripts),
    bits,
    names: typeof names === 'string' ? resolve(names) : context.names.length > 0 ? context.names : undefined,
    encoding: context.encoding === UTF8 ? undefined : context.encoding.name,
  };
  const versions = source instanceof FileSource ? [versionOf(source.path)] : [];
  return { archive: context.fileName, options, versions, time: Date.now(), nested, files };
}

async function publish(stage: Stage, extraction: Extraction | undefined, existing: Existing): Promise<Failure[]> {
  if (extraction && stage.isFresh) {
    mkdirSync(join(stage.path, RECORD_FOLDER));
    writePieces(join(stage.path, RECORD_FOLDER, RECORD_FILE), serialiseRecord([extraction]));
  }
  if (stage.becomeTarget()) return [];
  const placement = await stage.plan(existing);
  if (!extraction) stage.move(placement);
  else {
    const unfinished = join(ensureRecordFolder(stage.target), UNFINISHED_FILE);
    const extractions = merged(readRecord(stage.target), extraction, placement);
    rmSync(unfinished, { force: true });
    writeFileSync(unfinished, '', { flag: 'wx' });
    stage.move(placement);
    writeRecord(stage.target, extractions);
    rmSync(unfinished);
  }
  return placement.blocked;
}
