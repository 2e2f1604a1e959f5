import {
  Archive,
  type BlankOptions,
  type Change,
  type ChangeSummary,
  type Changes,
  type EditOptions,
  type Format,
  isEmptyChange,
  type Plan,
  planUpdate,
  type ReadContext,
  requireText,
  verifyPlan,
} from '../archive/index.js';
import { formatById } from '../catalogue/index.js';
import { BlobSource, folderOf, type GivenContent, GrafsError, MemorySource, type Source } from '../io/index.js';
import { requireArchive } from './arguments.js';
import { type OpenOptions, readContext } from './open.js';

/** A verified new archive. Its sources copy from the old one as they are read, so that must stay open and unchanged. */
export interface Edited extends Required<ChangeSummary>, Pick<Plan, 'readBack' | 'notes'> {
  archive: Source;
  /** Which variant of its format it is. */
  variant?: string;
  /** The other files that change, by their path beside the archive. */
  siblings: Map<string, Source>;
}

export interface CreateOptions
  extends EditOptions,
    BlankOptions,
    Omit<OpenOptions, 'format' | 'findFormat' | 'folder'> {
  format: string;
  /** One of the format's variants, such as `0x746`. */
  variant?: string;
}

/** Content by path, or additions. */
export type Files = NonNullable<Changes<GivenContent>['put']> | readonly Change[];

/** Applies changes, reads the result back and compares every entry with what was asked for. It writes nothing. */
export async function updateArchive(
  archive: Archive,
  changes: Changes<GivenContent> | readonly Change[],
  options: EditOptions = {},
): Promise<Edited> {
  requireArchive(archive);
  return verified(await planUpdate(archive, changes, options), options);
}

/** A new, verified archive of the given files. */
export async function createArchive(files: Files, options: CreateOptions): Promise<Edited> {
  const format = await formatById(requireText(options?.format, 'the option "format"'));
  const name = options.name ?? `archive${format.extensions[0]}`;
  return verified(await planCreation(format, files, await readContext(name, options), options), options);
}

/** Creating is adding to an empty archive. */
export async function planCreation(
  format: Format,
  files: Files,
  context: ReadContext,
  options: EditOptions & BlankOptions & { variant?: string },
): Promise<Plan> {
  if (!format.create) throw new GrafsError('unsupported', `${format.title} archives cannot be created`);
  const { variants = [] } = format.create;
  const variant = variants.find((name) => name.toLowerCase() === options.variant?.toLowerCase());
  if (options.variant !== undefined && variant === undefined) {
    const hint = variants.length > 0 ? `Its variants are ${variants.join(', ')}.` : undefined;
    throw new GrafsError('usage', `${format.title} has no variant "${options.variant}"`, { hint });
  }
  const blanks = Object.entries(format.create.blank(context.fileName, variant, options)).map(
    ([name, bytes]): [string, Source] => [name, new MemorySource(bytes, name)],
  );
  const [[fileName, source], ...others] = blanks;
  const blank = await Archive.read(source, format, { ...context, variant, fileName, folder: folderOf(blanks) });
  const isExplicit = Array.isArray(files) && files.some((file) => !Array.isArray(file));
  const plan = await planUpdate(
    blank,
    isExplicit ? (files as Change[]) : { put: files as Changes<GivenContent>['put'] },
    {
      ...options,
      isBlank: true,
    },
  );
  return { ...plan, siblings: new Map([...others, ...plan.siblings]) };
}

async function verified(plan: Plan, options: EditOptions): Promise<Edited> {
  const { original, expected: _, ...edited } = plan;
  const { archive, siblings } = plan;
  const { fileName, folder } = original.context;
  if (!isEmptyChange(plan)) {
    await verifyPlan(
      plan,
      { archive, fileName, folder: folderOf([[fileName, archive], ...siblings], folder) },
      options,
    );
  }
  return { ...edited, variant: original.variant };
}

/** A source as a Blob. The parts that lie in other Blobs are referred to, not copied. */
export function toBlob(source: Source): Blob {
  const parts: Blob[] = [];
  let loose: Uint8Array<ArrayBuffer>[] = [];
  const gather = (): void => {
    if (loose.length > 0) parts.push(new Blob(loose));
    loose = [];
  };
  for (const span of source.spans()) {
    if (span.source instanceof BlobSource) {
      gather();
      parts.push(span.source.blob.slice(span.offset, span.offset + span.length));
    } else for (const chunk of span.source.chunks(span.offset, span.length)) loose.push(new Uint8Array(chunk));
  }
  gather();
  return new Blob(parts);
}
