import {
  type Archive,
  ContentReader,
  damageOf,
  type Entry,
  hasAlgorithms,
  isPlain,
  type JobOptions,
  loadAlgorithms,
  type ReadContext,
  sameChunks,
} from '../archive/index.js';
import {
  baseName,
  type Folder,
  folderOfPath,
  GrafsError,
  JoinedSource,
  LIMITS,
  loadEncoding,
  type Source,
  stepsInside,
} from '../io/index.js';
import { requireArchive } from './arguments.js';
import { type OpenOptions, openInContext, type Recognition, recognise } from './open.js';

/** `encoding` and `names` are those of the outer archive unless they are given. */
export interface NestedOptions extends JobOptions, Pick<OpenOptions, 'format' | 'findFormat' | 'encoding' | 'names'> {
  /** The entry's content, where the caller has it already or wants to stand another in. */
  content?: Source;
  /** New content for entries of the outer archive, by path, which the inner one reads in place of the stored. */
  replaced?: ReadonlyMap<string, Source>;
}

const parents = new WeakMap<Archive, Archive>();
const withAlgorithms = new WeakSet<Archive>();

/** Opens an entry as an archive of its own. It stays readable while the outer one is open. */
export async function openNested(
  outer: Archive,
  target: Entry | string,
  options: NestedOptions = {},
): Promise<Archive> {
  requireArchive(outer);
  const { content, context, choice } = await nestedInput(outer, target, options);
  return adopt(outer, await openInContext(content, context, choice));
}

/** Like `openNested`, for an entry that may be anything. */
export async function recogniseNested(outer: Archive, entry: Entry, options: NestedOptions = {}): Promise<Recognition> {
  const { content, context, choice } = await nestedInput(outer, entry, options);
  const found = await recognise(content, context, choice);
  if (found.archive) await adopt(outer, found.archive);
  return found;
}

/** An entry's bytes and the files beside it, as a format is given them. */
export async function nestedInput(
  outer: Archive,
  target: Entry | string,
  options: NestedOptions,
): Promise<{ content: Source; context: ReadContext; choice: NestedOptions }> {
  const entry = typeof target === 'string' ? outer.find(target) : target;
  const path = entry?.path ?? (target as string);
  const content = options.content ?? options.replaced?.get(path) ?? (await outer.content(target, options));
  if (!withAlgorithms.has(outer)) {
    // A folder opens files synchronously. An algorithm that is missing fails only the entries that use it.
    for (const sibling of outer.entries) if (!hasAlgorithms(sibling)) await loadAlgorithms(sibling).catch(() => {});
    withAlgorithms.add(outer);
  }
  const context: ReadContext = {
    ...outer.context,
    fileName: baseName(path),
    folder: new EntryFolder(outer, folderOfPath(path), options.replaced),
    encoding: options.encoding ? await loadEncoding(options.encoding) : outer.context.encoding,
    names: options.names ?? outer.context.names,
    isFormatGiven: undefined,
    close: undefined,
  };
  const choice = { ...options, container: outer.format.id, hint: entry?.hint };
  return { content, context, choice };
}

async function adopt(outer: Archive, inner: Archive): Promise<Archive> {
  const file = inner.source.name;
  let depth = 0;
  for (let above: Archive | undefined = outer; above; above = parents.get(above)) {
    // A game's folder has no bytes of its own, and is no level of nesting.
    if (above.source.size === 0) continue;
    if (++depth > LIMITS.nesting)
      throw new GrafsError('limit', `archives are nested more than ${LIMITS.nesting} deep`, { file });
    if (above.source.size === inner.source.size && (await sameChunks(above.source.chunks(), inner.source.chunks()))) {
      throw new GrafsError('limit', 'the archive contains itself', { file });
    }
  }
  parents.set(inner, outer);
  return inner;
}

/** The entries below a folder of an archive, as the files beside an archive that is nested in it. */
export class EntryFolder implements Folder {
  /** What has been opened, by its path in the outer archive. */
  readonly opened = new Map<string, Source>();
  private readonly archive: Archive;
  private readonly prefix: string;
  private readonly replaced?: ReadonlyMap<string, Source>;

  constructor(archive: Archive, folder: string, replaced?: ReadonlyMap<string, Source>) {
    this.archive = archive;
    this.prefix = folder && `${folder}/`;
    this.replaced = replaced;
  }

  open(relative: string): Source | undefined {
    const steps = stepsInside(relative);
    if (!steps?.length) return undefined;
    const entry = this.archive.find(this.prefix + steps.join('/'));
    const path = entry?.path ?? this.prefix + steps.join('/');
    const source = this.opened.get(path) ?? this.replaced?.get(path) ?? (entry && contentNow(this.archive, entry));
    if (source) this.opened.set(path, source);
    return source;
  }

  list(): string[] {
    const { archive, prefix } = this;
    return archive.entries.filter(({ path }) => path.startsWith(prefix)).map(({ path }) => path.slice(prefix.length));
  }
}

function contentNow(archive: Archive, entry: Entry): Source {
  const name = archive.nameOf(entry);
  if (isPlain(entry)) return entry.source.slice(entry.offset, entry.size, name);
  const damage = damageOf(entry) ?? (hasAlgorithms(entry) ? undefined : 'its codec is not supported');
  if (damage) throw new GrafsError('damaged', damage, { file: name });
  const reader = new ContentReader();
  return new JoinedSource(
    name,
    (entry.parts ?? [entry]).map((part) => archive.context.scratch.keep(reader.decode(part))),
  );
}
