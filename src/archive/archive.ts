import {
  CHUNK_BYTES,
  concatBytes,
  copyOf,
  GrafsError,
  inFile,
  keepAll,
  LIMITS,
  MemorySource,
  type Source,
} from '../io/index.js';
import { requireText } from './arguments.js';
import { ContentReader, damageOf, type OnWrongChecksum, overrunOf, type Problem, problemOf } from './content.js';
import type { Entry, RawEntry } from './entry.js';
import {
  type Directory,
  type Format,
  type Frame,
  type Limits,
  type Operation,
  operationsOf,
  type ReadContext,
} from './format.js';
import { readFramed } from './frame.js';
import { globMatcher } from './globs.js';
import { encodingNotes } from './names.js';
import { foldPath, makeUnique, safePath } from './paths.js';
import { type JobOptions, Meter } from './progress.js';
import { TextIndex } from './text-index.js';

/** Decoded content up to this size is held in memory, and larger content in the scratch store. */
const HELD_BYTES = 16 * CHUNK_BYTES;

const UNINDEXED_LOOK_UPS = 20;

/** An entry that could not be read, while the others could. */
export interface Failure {
  path: string;
  reason: string;
  /** What the user can try next. */
  hint?: string;
  /** Where it is left out, the entry is damaged. */
  kind?: Problem['kind'];
}

/** An open archive: its directory has been read, and none of its content. */
export class Archive {
  readonly source: Source;
  readonly format: Format;
  readonly entries: readonly Entry[];
  /** What the user should know, such as that a lost table was rebuilt. */
  readonly notes: readonly string[];
  readonly directory: Directory;
  readonly context: ReadContext;
  /** Set where the file has more to it than the archive. */
  readonly frame?: Frame;
  private lookUps = 0;
  private byPath?: TextIndex<Entry>;
  private byIdentity?: Map<unknown, Entry>;
  private byName?: Map<string, Entry>;
  /** Kept between reads, as it remembers the last block that entries share. */
  private idleReader?: ContentReader;

  static async read(source: Source, format: Format, context: ReadContext, given?: Frame): Promise<Archive> {
    context.signal?.throwIfAborted();
    try {
      const frame = given ?? format.findFrame?.(source, context);
      return new Archive(source, format, await readFramed(source, format, context, frame), context, frame);
    } catch (error) {
      throw inFile(error, source.name);
    }
  }

  private constructor(source: Source, format: Format, directory: Directory, context: ReadContext, frame?: Frame) {
    const entries = directory.entries as Entry[];
    if (entries.length > LIMITS.entries) {
      throw new GrafsError('limit', `it has ${entries.length} entries; the limit is ${LIMITS.entries}`);
    }
    const paths = makeUnique(entries.map((entry) => safePath(entry.name)));
    for (let index = 0; index < entries.length; index++) entries[index].path = paths[index];
    this.source = source;
    this.format = format;
    this.entries = entries;
    this.notes = [...(directory.notes ?? []), ...encodingNotes(entries, context.encoding)];
    this.frame = frame;
    this.directory = directory;
    this.context = context;
  }

  /** Which version or kind of its format this archive is. */
  get variant(): string | undefined {
    return this.directory.variant;
  }

  /** The changes that this archive takes. */
  get operations(): readonly Operation[] {
    const { write, failure, operations } = this.directory;
    return write && !failure ? (operations ?? operationsOf(this.format)) : [];
  }

  get limits(): Limits {
    return { ...this.format.limits, ...this.directory.limits };
  }

  /** The entry that a path or stored name means, with either slash and in any letter case. */
  find(path: string): Entry | undefined {
    const slashed = requireText(path, "an entry's path").replaceAll('\\', '/');
    if (this.entries.length === 0) return this.directory.match?.(slashed) as Entry | undefined;
    // A few look-ups in a large archive are cheaper, in time and memory, than indexing it.
    const exact =
      this.lookUps++ < UNINDEXED_LOOK_UPS ? this.entries.find((entry) => entry.path === slashed) : undefined;
    if (exact) return exact;
    if (!this.byPath || !this.byName) {
      this.byPath = new TextIndex(this.entries, (entry) => foldPath(entry.path));
      this.byName = new Map();
      for (const entry of this.entries) {
        const name = entry.name === entry.path ? entry.path : entry.name.replaceAll('\\', '/');
        if (name !== entry.path && !this.byName.has(name)) this.byName.set(name, entry);
      }
    }
    const alike = this.byPath.get(foldPath(slashed));
    if (alike?.path === slashed) return alike;
    return this.byName.get(slashed) ?? alike ?? (this.directory.match?.(slashed) as Entry | undefined);
  }

  /** Like `find`, for a path known to have meant an entry: it also reaches one whose guessed name has changed since. */
  findByIdentity(path: string): Entry | undefined {
    const found = this.find(path);
    const { directory } = this;
    if (found || !directory.identity) return found;
    this.byIdentity ??= new Map(this.entries.map((entry) => [directory.identity?.(entry.name), entry]));
    const identity = directory.identity(path);
    return identity === undefined ? undefined : this.byIdentity.get(identity);
  }

  /** Like `find`, but a missing entry is an error. */
  get(target: Entry | string): Entry {
    const entry = typeof target === 'object' && target?.source ? target : this.find(target as string);
    if (entry) return entry;
    throw new GrafsError('not-found', `has no entry "${target}"`, { file: this.source.name });
  }

  /** The entries whose paths match any of the patterns; all of them if there is no pattern. */
  async select(given: string | readonly string[] = []): Promise<readonly Entry[]> {
    const patterns = [given].flat().map((pattern) => requireText(pattern, 'a pattern'));
    if (patterns.length === 0) return this.entries;
    const matches = await globMatcher(patterns, this.entries);
    const isAlias = (alias: string | undefined): boolean => alias !== undefined && matchesAlias(alias);
    // A bare name would match the last step of every alias, and so take in all its repeats.
    const withFolders = patterns.filter((pattern) => /[\\/]/.test(pattern));
    const matchesAlias = await globMatcher(this.directory.aliasOf ? withFolders : []);
    return this.entries.filter((entry) => matches(entry.path) || isAlias(this.directory.aliasOf?.(entry)));
  }

  /** These entries with all that the game needs beside them in an archive of their own, in this archive's order. */
  withCompanions(entries: readonly Entry[]): Entry[] {
    const wanted = new Set(this.directory.withCompanions?.(entries) ?? entries);
    return this.entries.filter((entry) => wanted.has(entry));
  }

  /** The format's own facts about an entry, such as a CAT entry's hash. */
  details(entry: Entry): Record<string, string | number | boolean> {
    return this.directory.details?.(entry) ?? {};
  }

  /** Why an entry cannot be read, as far as the directory shows. */
  damage(entry: Entry): string | undefined {
    return damageOf(entry);
  }

  /** Like `damage`, but it tells a locked or unsupported entry from a damaged one. */
  problem(entry: Entry): Problem | undefined {
    return problemOf(entry);
  }

  /** Whether an entry's bytes run past the end of the file. */
  isCutOff(entry: Entry): boolean {
    return overrunOf(entry) !== undefined;
  }

  /** An entry's content in chunks that are the caller's to keep. A wrong checksum shows after the last one. */
  async *stream(target: Entry | string, options: JobOptions = {}): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    const entry = this.get(target);
    const meter = new Meter('reading', entry.size, options);
    for await (const chunk of this.chunks(entry)) {
      yield copyOf(chunk);
      await meter.add(chunk.length);
    }
  }

  /**
   * Like `stream` without the copying: a chunk is valid only until the next is asked for.
   * `onWrongChecksum` is called only if the archive was opened with `ignoreChecksums`.
   */
  async *chunks(entry: Entry, onWrongChecksum: OnWrongChecksum = () => {}): AsyncGenerator<Uint8Array> {
    const reader = this.idleReader ?? new ContentReader();
    this.idleReader = undefined;
    try {
      yield* reader.chunks(entry, this.context.ignoreChecksums ? onWrongChecksum : undefined);
    } catch (error) {
      throw inFile(error, this.nameOf(entry));
    } finally {
      this.idleReader = reader;
    }
  }

  async read(target: Entry | string, options: JobOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    const entry = this.get(target);
    if (entry.size > LIMITS.bufferBytes && !damageOf(entry)) {
      const reason = `${entry.size} bytes are too many to hold in memory; the limit is ${LIMITS.bufferBytes}`;
      throw new GrafsError('limit', reason, { file: this.nameOf(entry), hint: 'Stream the entry instead.' });
    }
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    for await (const chunk of this.stream(entry, options)) chunks.push(chunk);
    return chunks.length === 1 ? chunks[0] : concatBytes(chunks);
  }

  /** Up to `length` leading bytes, without reading the rest where the codec allows. */
  async head(entry: Entry, length: number): Promise<Uint8Array> {
    let head = new Uint8Array(0);
    for await (const chunk of this.chunks(entry)) {
      head = concatBytes([head, chunk.subarray(0, length - head.length)]);
      if (head.length === length) break;
    }
    return head;
  }

  /** Random access to an entry's content. A plainly stored entry is read in place, and its checksum is not checked. */
  async content(target: Entry | string, options: JobOptions = {}): Promise<Source> {
    const entry = this.get(target);
    const name = this.nameOf(entry);
    if (isPlain(entry)) return entry.source.slice(entry.offset, entry.size, name);
    if (entry.size <= HELD_BYTES) return new MemorySource(await this.read(entry, options), name);
    return keepAll(this.context.scratch, this.stream(entry, options), name);
  }

  /** Throws if the reader stopped part-way, so that `entries` is incomplete. */
  requireComplete(): void {
    if (this.directory.failure) throw inFile(this.directory.failure, this.source.name);
  }

  /** Releases the archive's files. Nothing can be read from it afterwards. */
  close(): void {
    this.context.close?.();
  }

  /** What errors call an entry. */
  nameOf(entry: Entry): string {
    return this.directory.nameOf?.(entry) ?? `${this.source.name}: ${entry.path}`;
  }
}

/** Whether the content is the stored bytes as they are. */
export function isPlain(entry: RawEntry): boolean {
  entry.locate?.();
  const isCoded = entry.parts || entry.codec || entry.cipher || entry.window;
  return !isCoded && entry.size > 0 && entry.size <= entry.storedSize && !damageOf(entry);
}
