import { Archive, type Format, type ReadContext } from '../archive/index.js';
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
  type Source,
  splitExtension,
  toSource,
  UTF8,
} from '../io/index.js';

/** A Blob or File is read in place, which browsers allow only inside a worker. */
export type Input = Content | Blob;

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
  /** The files beside the archive. */
  folder?: Folder;
  scratch?: Scratch;
  signal?: AbortSignal;
}

export function inputSource(input: Input, name?: string): Source {
  return input instanceof Blob ? new BlobSource(input, name) : toSource(input, name);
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
    names: options.names ?? [],
    key: options.key,
    scratch: options.scratch ?? MEMORY_SCRATCH,
    signal: options.signal,
  };
}

type Choice = Pick<OpenOptions, 'format' | 'findFormat'>;

export async function openInContext(source: Source, context: ReadContext, choice: Choice = {}): Promise<Archive> {
  const { archive, error } = await recognise(source, context, choice);
  if (archive) return archive;
  throw error ?? (await unknownFormat(source, context.fileName));
}

/** What became of trying to read a file. A format with an error is one that is sure of the file, but cannot read it. */
export interface Recognition {
  format?: Format;
  archive?: Archive;
  error?: GrafsError;
}

export async function recognise(source: Source, context: ReadContext, choice: Choice = {}): Promise<Recognition> {
  if (choice.format) {
    const format = typeof choice.format === 'string' ? await formatById(choice.format) : choice.format;
    const isForeign =
      typeof choice.format === 'string' && format.hasSignature !== false && format.detect(source, context) === 'no';
    if (!isForeign) return attempt(source, format, context);
    const reason = source.size === 0 ? 'the file is empty' : `not a ${format.title} archive`;
    return { error: new GrafsError('unknown-format', reason, { file: source.name }) };
  }
  const guesses: Format[] = [];
  for (const descriptor of formats.candidates({ head: source.head(MAGIC_BYTES), path: context.fileName })) {
    const format = await formats.load(descriptor);
    const confidence = format.detect(source, context);
    if (confidence === 'certain') return attempt(source, format, context);
    if (confidence === 'likely') guesses.push(format);
  }
  let error: GrafsError | undefined;
  for (const format of guesses) {
    const result = await attempt(source, format, context);
    if (result.archive) return result;
    error ??= result.error;
  }
  const found = source.size > 0 ? await choice.findFormat?.(source, context) : undefined;
  return found ? attempt(source, found, context) : { error };
}

async function attempt(source: Source, format: Format, context: ReadContext): Promise<Recognition> {
  try {
    return { format, archive: await Archive.read(source, format, context) };
  } catch (error) {
    if (error instanceof GrafsError) return { format, error };
    throw error;
  }
}

async function unknownFormat(source: Source, fileName: string): Promise<GrafsError> {
  if (source.size === 0) return new GrafsError('unknown-format', 'the file is empty', { file: source.name });
  const extension = splitExtension(fileName)[1].toLowerCase();
  const namesakes = (await formats.loadAll()).filter((format) => format.extensions.includes(extension));
  const hint =
    namesakes.length === 1
      ? `If it is a damaged ${namesakes[0].title}, --format ${namesakes[0].id} says what is wrong. Otherwise try a BMS script with --script.`
      : 'A BMS script may read it: try --script FILE or --scripts DIR.';
  return new GrafsError('unknown-format', 'not an archive of any known format', { file: source.name, hint });
}

/** The format that reads a file, or undefined. */
export async function identify(input: Input, options: OpenOptions = {}): Promise<Format | undefined> {
  const source = inputSource(input, options.name);
  return (await recognise(source, await readContext(options.name ?? source.name, options), options)).format;
}
