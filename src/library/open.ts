import {
  Archive,
  type Bid,
  bidOf,
  type Format,
  type ReadContext,
  SCORE,
  type Threads,
  wrongArgument,
} from '../archive/index.js';
import { formatById, formats, MAGIC_BYTES } from '../catalogue/index.js';
import {
  BlobSource,
  baseName,
  type Content,
  EMPTY_FOLDER,
  type Folder,
  GrafsError,
  loadEncoding,
  MEMORY_SCRATCH,
  type Scratch,
  Source,
  toSource,
  UTF8,
} from '../io/index.js';

/** A Blob or File is read in place, which browsers allow only inside a worker. */
export type Input = Content | ArrayBuffer | Blob;

export interface OpenOptions {
  /** The archive's file name, for messages and for finding its other parts. */
  name?: string;
  /** A format's id, or a format made by `loadScript`. By default the content decides. */
  format?: string | Format;
  /** Asked for a format when no native one reads the file. */
  findFormat?(source: Source, context: ReadContext): Promise<Format | undefined>;
  /** Candidate names, for formats that store only hashes. */
  names?: readonly string[];
  /** The encoding of stored names, such as `shift_jis`. The default is UTF-8. */
  encoding?: string;
  /** The user's own key for an encrypted archive. */
  key?: string;
  /** Gives out content whose stored checksum is wrong. */
  ignoreChecksums?: boolean;
  /** The files beside the archive. */
  folder?: Folder;
  scratch?: Scratch;
  /** The platform's threads, on which edits are packed and verified. */
  pool?: Threads;
  signal?: AbortSignal;
}

export function inputSource(input: Input, name?: string): Source {
  if (input instanceof Blob) return new BlobSource(input, name);
  if (input instanceof Source) return input;
  if (input instanceof ArrayBuffer) return toSource(new Uint8Array(input), name);
  if (ArrayBuffer.isView(input))
    return toSource(new Uint8Array(input.buffer, input.byteOffset, input.byteLength), name);
  const hint = typeof input === 'string' ? "To open a path, use openArchiveFile from 'grafs/node'." : undefined;
  throw wrongArgument('the archive', 'bytes, a Blob or a Source', input, hint);
}

/** Reads an archive's directory. No content is decoded until it is asked for. */
export async function openArchive(input: Input, options: OpenOptions = {}): Promise<Archive> {
  const source = inputSource(input, options.name);
  return openInContext(source, await readContext(options.name ?? source.name, options), options);
}

export async function readContext(name: string, options: OpenOptions): Promise<ReadContext> {
  return {
    fileName: baseName(name),
    folder: options.folder ?? EMPTY_FOLDER,
    encoding: options.encoding ? await loadEncoding(options.encoding) : UTF8,
    names: [options.names ?? []].flat(),
    key: options.key,
    ignoreChecksums: options.ignoreChecksums,
    scratch: options.scratch ?? MEMORY_SCRATCH,
    threads: options.pool,
    signal: options.signal,
  };
}

interface Choice extends Pick<OpenOptions, 'format' | 'findFormat'> {
  /** The user asked for this very file, so it is worth a longer search for a header. */
  isThorough?: boolean;
  /** For an entry of an archive: that archive's format, and what it knows of the entry. */
  container?: string;
  hint?: { type: string };
}

export async function openInContext(source: Source, context: ReadContext, choice: Choice = {}): Promise<Archive> {
  const { archive, error } = await recognise(source, context, { ...choice, isThorough: true });
  if (archive) return archive;
  throw error ?? (await (await import('./explain.js')).explainUnknown(source, context));
}

/** What became of trying to read a file. A format with an error is one that is sure of the file, but cannot read it. */
export interface Recognition {
  format?: Format;
  archive?: Archive;
  error?: GrafsError;
  /** Why the format was tried, where the content decided. */
  bid?: Bid;
}

export async function recognise(source: Source, outer: ReadContext, choice: Choice = {}): Promise<Recognition> {
  // A nested archive's context is a copy of its container's, but these two hold for one file only.
  const context = { ...outer, isFormatGiven: typeof choice.format === 'string', variant: undefined };
  if (typeof choice.format === 'string') return readAs(await formatById(choice.format), source, context);
  if (choice.format) return attempt(source, choice.format, context);
  const best = await tryBidders(source, context, choice);
  if (best.format || source.size === 0) return best;
  const found = await choice.findFormat?.(source, context);
  if (found) return attempt(source, found, context);
  const archive = await (await import('./salvage.js')).behindJunk(source, context, choice.isThorough ?? false);
  if (!archive) return best;
  const reason = `its header follows ${archive.frame?.before} other bytes`;
  return { format: archive.format, archive, bid: { score: SCORE.likely, reason } };
}

/**
 * Tries the formats from the highest bid down. So that few need load, one that is certain is tried at once, and a
 * likely one that the file's start or name points to comes before those that are tried on any file.
 */
async function tryBidders(
  source: Source,
  context: ReadContext,
  { container, hint }: Choice = {},
): Promise<Recognition> {
  const clues = { head: source.head(MAGIC_BYTES), path: context.fileName, container, hint };
  const lastMatching = formats.matching(clues).at(-1);
  let guesses: { format: Format; bid: Bid }[] = [];
  let failed: Recognition | undefined;
  let guessFailed: Recognition | undefined;
  const tryGuesses = async (least: number): Promise<Recognition | undefined> => {
    const due = guesses.filter(({ bid }) => bid.score >= least).sort((a, b) => b.bid.score - a.bid.score);
    guesses = guesses.filter((guess) => !due.includes(guess));
    for (const { format, bid } of due) {
      const result = await attempt(source, format, context);
      if (result.archive) return { ...result, bid };
      guessFailed ??= { error: result.error };
    }
    return undefined;
  };
  for (const descriptor of formats.candidates(clues)) {
    const format = await formats.load(descriptor);
    const bid = bidOf(format, source, context);
    if (bid.score >= SCORE.certain) {
      const result = { ...(await attempt(source, format, context)), bid };
      if (result.archive) return result;
      failed ??= result;
    } else if (bid.score > 0) guesses.push({ format, bid });
    const early = descriptor === lastMatching && !descriptor.isPlugin && (await tryGuesses(SCORE.likely));
    if (early) return early;
  }
  // A guess from structure alone must not turn a damaged or locked archive into one of another kind.
  return (await tryGuesses(failed ? SCORE.likely : 0)) ?? failed ?? guessFailed ?? {};
}

/** Reads a file as the format that the user named, past junk and past a changed signature. */
async function readAs(format: Format, source: Source, context: ReadContext): Promise<Recognition> {
  const isClaimed = bidOf(format, source, context).score > 0;
  const direct = isClaimed || format.hasSignature === false ? await attempt(source, format, context) : undefined;
  const isFinal = direct?.archive || (direct?.error && !['damaged', 'unknown-format'].includes(direct.error.code));
  if (direct && (isFinal || isClaimed)) return direct;
  // With its signature replaced, a sound archive of a kindred format could pass for this one.
  const { format: other, archive: otherArchive } = await tryBidders(source, { ...context, isFormatGiven: false });
  const archive = otherArchive ? undefined : await (await import('./salvage.js')).salvageAs(format, source, context);
  if (archive) return { format, archive };
  return direct && !other
    ? direct
    : { error: (await import('./explain.js')).notOfFormat(source, context, format, other) };
}

async function attempt(source: Source, format: Format, context: ReadContext): Promise<Recognition> {
  try {
    return { format, archive: await Archive.read(source, format, context) };
  } catch (error) {
    if (error instanceof GrafsError) return { format, error };
    throw error;
  }
}

/** The format that reads a file, or undefined. */
export async function identify(input: Input, options: OpenOptions = {}): Promise<Format | undefined> {
  const source = inputSource(input, options.name);
  return (
    await recognise(source, await readContext(options.name ?? source.name, options), { ...options, isThorough: true })
  ).format;
}
