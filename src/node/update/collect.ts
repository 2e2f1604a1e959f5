import {
  type Archive,
  type ChangeSummary,
  type Entry,
  folderOfPath,
  holds,
  isEmptyChange,
  type JobOptions,
  Meter,
  sameChunks,
  totalSize,
} from '../../archive/index.js';
import { GrafsError, MemorySource, type Source } from '../../io/index.js';
import { convertBack, convertEntry, converterFor } from '../../library/convert.js';
import { updateArchive } from '../../library/edit.js';
import { openNested } from '../../library/nested.js';
import type { OpenOptions } from '../../library/open.js';
import { NESTED_SUFFIX } from '../extract/fill.js';
import type { PathSource } from '../file-source.js';
import type { FileRow } from '../record.js';
import { Containers } from './containers.js';
import { fingerprintOf, type History } from './history.js';
import { Matcher } from './matcher.js';
import { isClutter } from './scan.js';

export interface CollectOptions extends JobOptions, Pick<OpenOptions, 'findFormat'> {
  /** Absent where the folder has no record, and content alone decides. */
  history?: History;
  /** The archive differs from the extracted one by this folder's edits at most. */
  isSameVersion: boolean;
  /** The paths that earlier updates removed from this archive on purpose. */
  removedBefore: ReadonlySet<string>;
  /** Whether to remove an entry, by its path below the folder. `prefix` is its nested archive's folder. */
  removes(path: string, prefix: string): boolean;
}

/** One archive's share of the folder. */
interface Level {
  archive: Archive;
  /** The path of its folder, ending in `/`; empty for the outermost. */
  prefix: string;
  put: Map<string, Source>;
  remove: Set<Entry>;
  /** Which file each replacement came from. */
  origins: Map<Entry, string>;
}

/** Works out which of a folder's files are the user's edits, and turns them into changes to the archive. */
export class Collector {
  readonly notes: string[] = [];
  /** Paths that both the user and something else changed, with how. */
  readonly conflicts: string[] = [];
  /** What happens inside nested archives. */
  readonly nested: ChangeSummary = { replaced: [], added: [], removed: [] };
  /** What the record should learn once the update has been verified, and once the archive itself has been replaced. */
  readonly lessons = { packed: new Map<string, Source>(), removed: new Map<string, Source>() };
  private readonly options: CollectOptions;
  private readonly meter: Meter;

  constructor(files: ReadonlyMap<string, PathSource>, options: CollectOptions) {
    this.options = options;
    this.meter = new Meter('comparing', totalSize(files.values()), options);
  }

  async collect(
    archive: Archive,
    files: ReadonlyMap<string, PathSource>,
    prefix = '',
  ): Promise<Pick<Level, 'put' | 'remove'>> {
    const remove = new Set(archive.entries.filter(({ path }) => this.options.removes(prefix + path, prefix)));
    const level: Level = { archive, prefix, put: new Map(), remove, origins: new Map() };
    const { own, nested } = await this.partition(level, files);
    const { history } = this.options;
    const matcher = new Matcher(archive, own, prefix, history);
    for (const [path, file] of own) {
      const row = history?.rowOf(prefix + path);
      const { entry, isConverted } = await matcher.entryOf(path, row);
      if (entry && remove.has(entry)) this.lessons.removed.set(prefix + path, file);
      else if (row && (await history?.isUntouched(row, file))) await this.meter.add(file.size);
      else if (history?.cameFromAnotherArchive(prefix + path)) continue;
      else if (!entry) await this.considerAdding(level, path, file, row);
      else if (row && matcher.hasLostNamesakes(entry, row)) {
        if (await history?.isAsExtracted(row, file)) continue;
        this.conflicts.push(`${prefix}${path} (edited here, and another entry of that name has gone)`);
      } else {
        const content = isConverted ? await this.unconverted(level, entry, file, row) : file;
        await this.considerReplacing(level, entry, path, content, file, row);
      }
    }
    for (const [folder, group] of nested) await this.repackNested(level, folder, group);
    return level;
  }

  private async considerAdding(level: Level, path: string, file: PathSource, row: FileRow | undefined): Promise<void> {
    const { history, removedBefore } = this.options;
    const full = level.prefix + path;
    if (!row && isClutter(path)) return;
    if (row && row[1] >= 0) {
      if (!(await history?.isAsExtracted(row, file)))
        this.conflicts.push(`${full} (edited here, but no longer in the archive)`);
    } else if (row && removedBefore.has(full) && (await history?.isAsPacked(row, file))) {
      this.notes.push(`${full} has been removed from the archive, and is not added again until you edit it`);
    } else {
      level.put.set(path, file);
      this.lessons.packed.set(full, file);
    }
  }

  private async considerReplacing(
    level: Level,
    entry: Entry,
    path: string,
    content: Source | undefined,
    file: PathSource,
    row: FileRow | undefined,
  ): Promise<void> {
    const { history, isSameVersion } = this.options;
    const full = level.prefix + path;
    if (!content || (await holds(level.archive, entry, content, this.meter))) return;
    if (history && !(row ? await this.isOursToReplace(level.archive, entry, row) : isSameVersion)) {
      if (row && (await history.isAsExtracted(row, file))) return;
      this.conflicts.push(
        `${full} (${row ? 'edited here, and changed in the archive' : 'not extracted here, and the archive has changed'})`,
      );
      return;
    }
    const other = level.origins.get(entry);
    if (other)
      throw new GrafsError('refused', `both "${other}" and "${full}" were edited, and they are the same entry`, {
        file: level.archive.source.name,
      });
    level.origins.set(entry, full);
    level.put.set(entry.path, content);
    this.lessons.packed.set(full, content);
  }

  private async isOursToReplace(archive: Archive, entry: Entry, row: FileRow): Promise<boolean> {
    try {
      return (this.options.history as History).accountsFor(row, await fingerprintOf(archive.chunks(entry)));
    } catch (error) {
      // A damaged entry is nobody's edit, and the file repairs it.
      if (error instanceof GrafsError && error.code === 'damaged') return true;
      throw error;
    }
  }

  /** A converted file in its entry's own format; undefined if it shows no edit. */
  private async unconverted(
    { archive }: Level,
    entry: Entry,
    file: PathSource,
    row: FileRow | undefined,
  ): Promise<Source | undefined> {
    if (row && !row[3]?.packed && (await this.options.history?.isAsExtracted(row, file))) return undefined;
    const original = new MemorySource(await archive.read(entry), archive.nameOf(entry));
    if (!row && !(await converterFor(original))?.encode) {
      const { bytes } = await convertEntry(archive, entry);
      if (await sameChunks([bytes], file.chunks())) return undefined;
    }
    const warn = (message: string): void => void this.notes.push(`${entry.path}: ${message}`);
    return archive.context.scratch.keep(await convertBack(file, original, warn));
  }

  /** Splits off the files that lie in the folders of nested archives. */
  private async partition(
    level: Level,
    files: ReadonlyMap<string, PathSource>,
  ): Promise<{ own: ReadonlyMap<string, PathSource>; nested: Map<string, Group> }> {
    const nested = new Map<string, Group>();
    if (![...files.keys()].some((path) => path.includes(NESTED_SUFFIX))) return { own: files, nested };
    const own = new Map<string, PathSource>();
    const { history, findFormat, signal } = this.options;
    const containers = new Containers(level.archive, level.prefix, history?.extraction.nested ?? [], {
      findFormat,
      signal,
    });
    for (const [path, file] of files) {
      const found = path.includes(NESTED_SUFFIX) ? await containers.around(path) : undefined;
      if (!found) own.set(path, file);
      else {
        const group = nested.get(found.folder) ?? { path: found.path, files: new Map() };
        nested.set(found.folder, group);
        group.files.set(path.slice(found.folder.length + 1), file);
      }
    }
    return { own, nested };
  }

  /** The nested folder's edits go on top of the container: the user's own version of it, or else the archive's. */
  private async repackNested(level: Level, folder: string, { path, files }: Group): Promise<void> {
    const { archive, prefix, put } = level;
    const { history, findFormat, signal } = this.options;
    const innerPrefix = `${prefix}${folder}/`;
    const entry = archive.find(path);
    if (entry && level.remove.has(entry)) return;
    if (!entry) {
      for (const [inner, file] of files) {
        const row = history?.rowOf(innerPrefix + inner);
        if (row ? await history?.isAsExtracted(row, file) : isClutter(inner)) continue;
        this.conflicts.push(`${innerPrefix}${inner} (edited here, but ${path} is no longer in the archive)`);
      }
      return;
    }
    const edited = put.get(entry.path);
    const inner = await openNested(archive, entry, { content: edited, findFormat, signal });
    const result = await updateArchive(inner, await this.collect(inner, files, innerPrefix), this.options);
    if (isEmptyChange(result)) return;
    // Repacking would put a fresh checksum over damage that was there before.
    if (!edited && entry.checksum) await fingerprintOf(archive.chunks(entry));
    put.set(entry.path, result.archive);
    // The result holds the user's own version of the container, if there is one, and is then theirs to replace.
    const row = history?.rowOf(prefix + path);
    if (edited || (row?.[3]?.packed && (await this.isOursToReplace(archive, entry, row)))) {
      this.lessons.packed.set(level.origins.get(entry) ?? prefix + path, result.archive);
    }
    const beside = folderOfPath(entry.path);
    for (const [name, content] of result.siblings) put.set(beside ? `${beside}/${name}` : name, content);
    for (const kind of ['replaced', 'added', 'removed'] as const) {
      for (const changed of result[kind]) this.nested[kind].push(innerPrefix + changed);
    }
  }
}

/** The files in a nested archive's folder, and the path of that archive's entry. */
interface Group {
  path: string;
  files: Map<string, PathSource>;
}
