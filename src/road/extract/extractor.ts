import {
  type Entry,
  ExpansionBudget,
  type Failure,
  type JobOptions,
  type PathSet,
  usualSeparator,
} from '../../archive/index.js';
import { isBadInput, type Source, splitExtension, UTF8 } from '../../io/index.js';
import { nameFiles, takenPaths } from '../converted-names.js';
import { duplicateNameCounts } from '../duplicate-names.js';
import { containerId } from '../game.js';
import type { BatchResult, ConvertSettings, HeldFile, Remark, Runner, Task } from '../jobs/task.js';
import type { Extraction, RecordedFile } from '../record/record.js';
import { NESTED_SUFFIX, type Tree } from '../tree.js';

/** For files this large the record notes the version, which spares `update` reading them. */
const STAMPED_BYTES = 128 * 1024;
/** How much text one extraction keeps a copy of, for merging edits with a game patch. */
const SAVED_TEXT_BYTES = 24 * 2 ** 20;

/** An empty folder that is being filled, with the threads that fill it. */
export interface Destination {
  run: Runner;
  /** Gives a held file its name. */
  move(temporaryPath: string, path: string): Promise<void> | void;
  /** A file that has been written, which spares unpacking its entry again. `name` is what errors call it. */
  reopen?(path: string, name: string): Source & { close(): void };
  /** What tells this version of a written file from any later one. */
  stamp?(path: string): string | undefined;
}

export interface ExtractorOptions extends JobOptions, Omit<ConvertSettings, 'encoding'> {
  /** Writes pictures as PNG, text as PO, sounds as WAV and models as GLB. */
  convert?: boolean;
  /** With `convert`, writes nothing else. */
  onlyAssets?: boolean;
  /** Also extracts each archive inside the archive, into a folder beside it. */
  recursive?: boolean;
  /** False leaves no record for `update`. */
  record?: boolean;
}

/** Tests a path of the extracted folder. */
export type Filter = (path: string) => boolean;

/** Writes an archive's entries, and those of the archives nested in it, and gathers what the record says of them. */
export class Extractor {
  readonly files: RecordedFile[] = [];
  readonly nested: Extraction['nested'] = [];
  readonly failures: Failure[] = [];
  readonly notes: string[] = [];
  readonly texts: Uint8Array[] = [];
  readonly separator?: '\\';
  /** How many entries were converted. */
  converted = 0;
  /** With `convert`, how many entries of each extension were left as they are. */
  readonly raw = new Map<string, number>();
  private readonly destination: Destination;
  private readonly options: ExtractorOptions;
  private readonly budget: ExpansionBudget;
  private textBytesLeft = SAVED_TEXT_BYTES;

  constructor(root: Tree, destination: Destination, options: ExtractorOptions) {
    this.destination = destination;
    this.options = options;
    this.budget = new ExpansionBudget(root.archive);
    if (options.record !== false && usualSeparator(root.archive.entries, '/') === '\\') this.separator = '\\';
  }

  /** `filter` picks among the nested entries of those containers that are not among `entries`. */
  async extract(tree: Tree, entries: readonly Entry[], filter?: Filter, prefix = ''): Promise<void> {
    const { convert, recursive, signal, onProgress } = this.options;
    const task = this.taskFor(tree, prefix);
    const result = await this.destination.run({ tree, entries, task, budget: this.budget, signal, onProgress });
    for (const run of result.texts) {
      this.textBytesLeft -= run.length;
      if (this.textBytesLeft >= 0) this.texts.push(run);
    }
    if (!convert && !recursive) return this.noteFiles(tree, entries, result, new Map(), prefix);
    const taken = takenPaths([...tree.archive.entries, ...entries]);
    const held = [...result.remarks]
      .sort(([a], [b]) => a - b)
      .flatMap(([index, { files = [] }]) => files.map((file) => ({ entryPath: entries[index].path, file })));
    const paths = new Map(nameFiles(held, taken).map((path, index) => [held[index].file, prefix + path]));
    for (const [file, path] of paths) await this.destination.move(file.temporaryPath, path);
    this.noteFiles(tree, entries, result, paths, prefix);
    await this.extractNested(tree, entries, result.remarks, { filter, taken, prefix });
  }

  private taskFor({ archive }: Tree, prefix: string): Task {
    const { convert, onlyAssets, collision, text, record = true } = this.options;
    const { encoding, ignoreChecksums } = archive.context;
    return {
      write: { prefix, fingerprints: record, textBytes: this.textBytesLeft },
      convert: convert
        ? { onlyAssets, collision, text, encoding: encoding === UTF8 ? undefined : encoding.name }
        : undefined,
      container: containerId(archive),
      ignoreChecksums,
    };
  }

  private noteFiles(
    tree: Tree,
    entries: readonly Entry[],
    { sizes, hashes, remarks }: BatchResult,
    paths: ReadonlyMap<HeldFile, string>,
    prefix: string,
  ): void {
    const { convert, record = true } = this.options;
    const duplicates = record ? duplicateNameCounts(tree.archive) : undefined;
    const add = (file: RecordedFile, entry: Entry): void => {
      if (record && (file.size as number) >= STAMPED_BYTES) file.stamp = this.destination.stamp?.(file.path);
      if (duplicates?.has(entry)) file.duplicates = duplicates.get(entry);
      const usualName = this.separator ? entry.path.replaceAll('/', this.separator) : entry.path;
      if (record && prefix === '' && entry.name !== usualName) file.name = entry.name;
      this.files.push(file);
    };
    entries.forEach((entry, index) => {
      const path = prefix + entry.path;
      const remark = remarks.get(index);
      if (remark) this.report(path, remark);
      if (remark?.failure || remark?.isSkipped) return;
      if (remark?.isConverted) this.converted++;
      else if (convert) this.countRaw(remark?.files?.[0].extension ?? splitExtension(path)[1], 1);
      if (!remark?.files) add({ path, size: sizes[index], hash: hashes[index] }, entry);
      for (const file of remark?.files ?? []) {
        const asset = remark?.isConverted
          ? { size: sizes[index], hash: hashes[index], part: file.part || undefined }
          : undefined;
        add({ path: paths.get(file) as string, size: file.size, hash: file.hash, entry: path, asset }, entry);
      }
    });
  }

  private report(path: string, { failure, unconverted, warnings = [], isSkipped }: Remark): void {
    if (failure) this.failures.push({ path, ...failure });
    if (unconverted) this.failures.push({ path, reason: isSkipped ? unconverted : `${unconverted}; extracted raw` });
    for (const warning of warnings) this.notes.push(`${path}: ${warning}`);
  }

  private countRaw(extension: string, change: number): void {
    const kind = extension.toLowerCase();
    const count = (this.raw.get(kind) ?? 0) + change;
    if (count > 0) this.raw.set(kind, count);
    else this.raw.delete(kind);
  }

  private async extractNested(
    tree: Tree,
    entries: readonly Entry[],
    remarks: Map<number, Remark>,
    { filter, taken, prefix }: { filter?: Filter; taken: PathSet; prefix: string },
  ): Promise<void> {
    const { recursive, convert } = this.options;
    const indices = new Map(entries.map((entry, index) => [entry, index]));
    for (const entry of filter && recursive ? tree.archive.entries : entries) {
      const index = indices.get(entry);
      const remark = index === undefined ? undefined : remarks.get(index);
      if (remark?.failure || remark?.unconverted || remark?.isConverted || !(recursive || remark?.mayHoldAssets))
        continue;
      const path = prefix + entry.path;
      const isWritten = index !== undefined && !remark?.isSkipped;
      const content =
        isWritten && !remark?.files ? this.destination.reopen?.(path, tree.archive.nameOf(entry)) : undefined;
      try {
        const inner = await this.open(tree, entry, content, path);
        if (!inner || !(recursive || inner.archive.format.holdsAssets)) continue;
        if (convert && isWritten) this.countRaw(remark?.files?.[0].extension ?? splitExtension(path)[1], -1);
        const folder = prefix + taken.claimVariant(entry.path + NESTED_SUFFIX);
        const { entries: all, notes, directory } = inner.archive;
        const innerFilter = index === undefined ? filter : undefined;
        this.nested.push({ folder, entry: path });
        this.notes.push(...notes.map((note) => `${path}: ${note}`));
        const wanted = innerFilter ? all.filter((nested) => innerFilter(`${folder}/${nested.path}`)) : all;
        await this.extract(inner, wanted, innerFilter, `${folder}/`);
        if (directory.failure) this.failures.push({ path, reason: directory.failure.reason });
      } finally {
        content?.close();
      }
    }
  }

  private async open(tree: Tree, entry: Entry, content: Source | undefined, path: string): Promise<Tree | undefined> {
    try {
      const inner = await tree.recognise(entry, content);
      return inner?.archive.directory.isSecondary ? undefined : inner;
    } catch (error) {
      if (!isBadInput(error)) throw error;
      this.failures.push({ path, reason: `not opened as an archive: ${error.reason}` });
      return undefined;
    }
  }
}
