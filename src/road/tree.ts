import type { Archive, Entry, ReadContext } from '../archive/index.js';
import { GrafsError, type Source } from '../io/index.js';
import { EntryFolder, type NestedOptions, nestedInput, openNested, recogniseNested } from '../library/nested.js';
import type { FileLayer } from './layers.js';

/** The way to an entry through the archives around it, such as `['data/a.pak', 'ui.zip', 'menu.txt']`. */
export type NestedPath = readonly string[];

/** An archive's entries are extracted to a folder of its name with this ending. */
export const NESTED_SUFFIX = '_files';

/** A nested path as it lies in an extracted folder: `data/a.pak_files/ui.zip_files/menu.txt`. */
export function displayPath(path: NestedPath): string {
  return path.join(`${NESTED_SUFFIX}/`);
}

/** For maps. No step holds a control character. */
export function pathKey(path: NestedPath): string {
  return path.join('\n');
}

export interface TreeOptions extends Pick<NestedOptions, 'findFormat' | 'signal'> {
  /** The files outside the tree among which assets look for their palettes, keys and textures. */
  outside?(): Promise<FileLayer[]>;
}

/** How one nested archive is read, where its content and the archive around it do not say. */
export type Reading = Pick<NestedOptions, 'format' | 'findFormat' | 'encoding' | 'names'>;

/** A game's folder or an archive, with the archives nested in it at any depth. Each is opened on first use. */
export class Tree {
  readonly archive: Archive;
  readonly options: TreeOptions;
  readonly parent?: Tree;
  /** From the outermost container, whose own is empty. */
  readonly path: NestedPath;
  private readonly readings: Map<string, Reading>;
  private readonly children = new Map<string, Tree>();

  constructor(archive: Archive, options: TreeOptions = {}, place?: { parent: Tree; step: string }) {
    this.archive = archive;
    this.options = options;
    this.parent = place?.parent;
    this.path = place ? [...place.parent.path, place.step] : [];
    this.readings = place?.parent.readings ?? new Map();
  }

  get root(): Tree {
    return this.parent?.root ?? this;
  }

  /** The entries of the archive around this one that it was read from, besides its own: data parts or an index. */
  get parts(): string[] {
    const { folder } = this.archive.context;
    return folder instanceof EntryFolder ? [...folder.opened.keys()].filter((path) => path !== this.path.at(-1)) : [];
  }

  /** Says how the archive at a path below this one is to be read. It holds from the next time that is opened. */
  setReading(path: NestedPath, reading: Reading): void {
    this.readings.set(pathKey([...this.path, ...path]), reading);
    this.children.delete(path[0]);
  }

  /** Opens an entry as an archive, as it would be with the `replaced` contents in place of the stored ones. */
  async child(given: string, replaced?: ReadonlyMap<string, Source>): Promise<Tree> {
    const step = this.archive.find(given)?.path ?? given;
    const known = this.children.get(step);
    if (known && ![step, ...known.parts].some((path) => replaced?.has(path))) return known;
    const child = this.adopt(step, await openNested(this.archive, step, { ...this.readingOf(step), replaced }));
    if (!replaced?.size) this.children.set(step, child);
    return child;
  }

  /**
   * Opens an entry that may be anything, without keeping it. Undefined if it is no archive; one that is damaged throws.
   * `content` is the entry's, where the caller has it unpacked already.
   */
  async recognise(entry: Entry, content?: Source): Promise<Tree | undefined> {
    const options = { ...this.readingOf(entry.path), content };
    const { format, archive, error } = await recogniseNested(this.archive, entry, options);
    if (format && error && error.code !== 'unknown-format') throw error;
    return archive && this.adopt(entry.path, archive);
  }

  /** Like `recognise`, for callers to whom a damaged archive is a file like any other. */
  async recogniseIfSound(entry: Entry): Promise<Tree | undefined> {
    try {
      return await this.recognise(entry);
    } catch (error) {
      if (error instanceof GrafsError && error.code !== 'system' && error.code !== 'usage') return undefined;
      throw error;
    }
  }

  /** An entry's bytes and the files beside it, as a format or a script is given them. */
  input(path: string, content?: Source): Promise<{ content: Source; context: ReadContext }> {
    return nestedInput(this.archive, path, { ...this.readingOf(path), content });
  }

  /** The archive at a path below this one. */
  async open(path: NestedPath): Promise<Tree> {
    return path.length === 0 ? this : (await this.child(path[0])).open(path.slice(1));
  }

  /** The content of the entry at a path below this archive; undefined if it, or an archive on the way, is missing. */
  async content([step, ...rest]: NestedPath): Promise<Source | undefined> {
    const entry = this.archive.findByIdentity(step);
    if (!entry) return undefined;
    return rest.length === 0 ? this.archive.content(entry) : (await this.child(entry.path)).content(rest);
  }

  private readingOf(step: string): NestedOptions {
    const { findFormat, signal } = this.options;
    const reading = this.readings.get(pathKey([...this.path, step]));
    const inherited = this.parent?.readingOf(this.path.at(-1) as string).findFormat;
    return { ...reading, findFormat: reading?.findFormat ?? inherited ?? findFormat, signal };
  }

  private adopt(step: string, archive: Archive): Tree {
    return new Tree(archive, this.options, { parent: this, step });
  }
}
