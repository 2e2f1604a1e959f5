import type { Format } from '../archive/index.js';
import { formats } from '../catalogue/index.js';
import { fileTypeOf } from '../io/file-types.js';
import { baseName, type Source } from '../io/index.js';
import {
  type Input,
  inputSource,
  type OpenOptions,
  type Recognition,
  readContext,
  recognise,
} from '../library/open.js';
import { engineOf } from './engines.js';
import { describePlain, IDENTIFIED_BYTES, isPlainlyItself, type PlainFile } from './plain.js';

/** What a file is. */
export interface Identity extends Partial<PlainFile> {
  path: string;
  size: number;
  /** A format's id or a script's name; null if nothing reads the file as an archive. */
  format: string | null;
  /** The script's path, if it is one. */
  script?: string;
  entries?: number;
  /** Which version or kind of its format the archive is. */
  variant?: string;
  /** Why it was taken for that format. */
  reason?: string;
  /** The game engine that the file gives away. */
  engine?: string;
  /** Why a file that is of that format cannot be read, or why the file could not be opened at all. */
  problem?: string;
  isUnreadable?: boolean;
}

/** Says what a file is: an archive, an asset or an ordinary type of file. With no `format` and no `type`, it is unknown. */
export async function describeFile(input: Input, options: OpenOptions = {}): Promise<Identity> {
  const source = inputSource(input, options.name);
  const path = options.name ?? source.name;
  const context = await readContext(path, options);
  return identityOf(path, source, options, () => recognise(source, context, { ...options, isThorough: true }));
}

/** `read` tries the file as an archive. It is called only if the file may be one. */
export async function identityOf(
  path: string,
  source: Pick<Source, 'size' | 'head'>,
  options: OpenOptions & { isThorough?: boolean },
  read: () => Promise<Recognition>,
): Promise<Identity> {
  const { size } = source;
  const head = source.head(IDENTIFIED_BYTES);
  const type = fileTypeOf(head);
  const mayBeArchive =
    options.format ||
    !isPlainlyItself(head, type, path, size, options.isThorough ?? true) ||
    formats.matching({ head, path }).length > 0;
  const { format, archive, error, bid }: Recognition = mayBeArchive ? await read() : {};
  archive?.close();
  if (format && (archive || !options.format)) {
    const named = nameOf(archive?.format ?? format);
    const facts = {
      entries: archive?.entries.length,
      variant: archive?.variant,
      reason: bid?.reason,
      problem: archive ? undefined : error?.reason,
    };
    return {
      path,
      size,
      ...named,
      kind: 'archive',
      ...facts,
      engine: engineOf(path, named.script ? undefined : named.format),
    };
  }
  const plain = await describePlain(head, path, size, type);
  return { path, size, format: null, ...plain, engine: engineOf(path, plain?.converter) };
}

function nameOf(format: Format): Pick<Identity, 'format' | 'script'> {
  return formats.holds(format) ? { format: format.id } : { format: baseName(format.title), script: format.title };
}
