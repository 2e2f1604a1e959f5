import { type Archive, type Entry, type Failure, globMatcher } from '../../archive/index.js';
import { formats } from '../../catalogue/index.js';
import { baseName, GrafsError, inFile, UTF8 } from '../../io/index.js';
import { isGame } from '../game.js';
import { serialiseRecord } from '../record/json.js';
import { type Extraction, RECORD_PATH } from '../record/record.js';
import { savedFile } from '../record/saved-content.js';
import type { Tree } from '../tree.js';
import { type Destination, Extractor, type ExtractorOptions } from './extractor.js';

export interface TreeExtractOptions extends ExtractorOptions {
  /** Globs. With `recursive` they also pick from inside nested archives. */
  only?: readonly string[];
  /** Exactly these entries, each written to its `path`. */
  entries?: readonly Entry[];
}

/** What has been written to a destination. The record is not among it, as the platform may have more to put in that. */
export interface Extracted {
  extraction: Extraction;
  /** Runs of saved items. */
  texts: Uint8Array[];
  /** The entries that were not written, or not converted or opened as asked. */
  failures: Failure[];
  /** A fault of the archive as a whole that left these files readable. */
  damage?: GrafsError;
  notes: string[];
  /** With `convert`: how many entries were converted, and how many of each extension were left as they are. */
  conversion?: { converted: number; raw: Record<string, number> };
}

/** Extracts a game's files or an archive's entries, on any platform. */
export async function extractTree(
  tree: Tree,
  destination: Destination,
  options: TreeExtractOptions = {},
): Promise<Extracted> {
  const { archive } = tree;
  const entries = options.entries ?? (await archive.select(options.only));
  const filter =
    options.only?.length && options.recursive ? await globMatcher(options.only, archive.entries) : undefined;
  const extractor = new Extractor(tree, destination, options);
  await extractor.extract(tree, entries, filter);
  const { converted, raw } = extractor;
  return {
    ...describe(tree.archive, extractor),
    damage: await wholeArchiveDamage(archive, entries.length === archive.entries.length),
    conversion: options.convert
      ? { converted, raw: Object.fromEntries([...raw].sort(([, a], [, b]) => b - a)) }
      : undefined,
  };
}

export function describe(archive: Archive, extractor: Extractor): Extracted {
  const { format, context, variant } = archive;
  const { separator, nested, files, texts, failures, notes } = extractor;
  const extraction: Extraction = {
    archive: baseName(context.fileName),
    isGame: isGame(archive) || undefined,
    options: {
      format: formats.holds(format) ? format.id : undefined,
      variant,
      mountPoint: archive.directory.mountPoint,
      names: context.names.length > 0 ? context.names : undefined,
      encoding: context.encoding === UTF8 ? undefined : context.encoding.name,
    },
    versions: [],
    time: Date.now(),
    separator,
    nested,
    files,
  };
  return { extraction, texts, failures, notes: [...archive.notes, ...notes] };
}

/** The files of `.grafs` for a new folder. */
export function recordFiles({ extraction, texts }: Extracted): { path: string; chunks: Iterable<Uint8Array> }[] {
  return [
    ...(texts.length > 0 ? [savedFile(texts)] : []),
    { path: RECORD_PATH, chunks: serialiseRecord([extraction]) },
  ];
}

async function wholeArchiveDamage(archive: Archive, checksSums: boolean): Promise<GrafsError | undefined> {
  try {
    archive.requireComplete();
    if (checksSums && !archive.context.ignoreChecksums) await archive.directory.check?.();
    return undefined;
  } catch (error) {
    if (error instanceof GrafsError) return inFile(error, archive.source.name) as GrafsError;
    throw error;
  }
}
