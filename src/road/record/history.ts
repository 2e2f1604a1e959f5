import { foldPath, TextIndex } from '../../archive/index.js';
import type { Source } from '../../io/index.js';
import { type Fingerprint, fingerprintOf, sameFingerprint } from '../fingerprint.js';
import type { Extraction, Packed, RecordedFile } from './record.js';
import type { SavedContent } from './saved-content.js';

/** How many of a file's packed contents, and of an archive's versions, are remembered. */
const REMEMBERED = 16;

/** What the record of one extraction says of each file, and what an update adds to it. */
export class History {
  readonly extraction: Extraction;
  readonly saved: SavedContent;
  isChanged = false;
  private readonly byPath: TextIndex<RecordedFile>;
  private readonly added = new Map<string, RecordedFile>();
  private readonly foreign: Set<string>;
  private readonly needsCrc: boolean;
  private readonly measured = new WeakMap<Source, Fingerprint>();
  private byFoldedPath?: TextIndex<RecordedFile>;
  private packedByEntry?: Map<string, RecordedFile[]>;

  /** `others` came from other archives into the same folder. */
  constructor(extraction: Extraction, others: readonly Extraction[], saved: SavedContent) {
    this.extraction = extraction;
    this.saved = saved;
    this.byPath = new TextIndex(extraction.files, ({ path }) => path);
    this.foreign = new Set(others.flatMap(({ files }) => files.map(({ path }) => path)));
    this.needsCrc = extraction.files.some(({ crc, packed }) => crc !== undefined || packed?.[0]?.crc !== undefined);
  }

  /** A file system may have changed the case or the Unicode form of a name. */
  lineOf(path: string): RecordedFile | undefined {
    const exact = this.byPath.get(path) ?? this.added.get(path);
    if (exact) return exact;
    this.byFoldedPath ??= new TextIndex(this.extraction.files, (file) => foldPath(file.path));
    return this.byFoldedPath.get(foldPath(path));
  }

  /** The converted files of an entry that updates have taken back into it. */
  packedPartsOf(entry: string): readonly RecordedFile[] {
    if (!this.packedByEntry) {
      this.packedByEntry = new Map();
      for (const file of this.extraction.files) {
        if (!file.packed || !file.asset || !file.entry) continue;
        if (!this.packedByEntry.get(file.entry)?.push(file)) this.packedByEntry.set(file.entry, [file]);
      }
    }
    return this.packedByEntry.get(entry) ?? [];
  }

  /** Where the file with this very path was in the order of extraction, or -1. */
  placeOf(path: string): number {
    return this.byPath.indexOf(path);
  }

  cameFromAnotherArchive(path: string): boolean {
    return this.foreign.has(path) && !this.byPath.get(path) && !this.added.has(path);
  }

  /** A fingerprint that can be compared with all of this record's. */
  measure(chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<Fingerprint> {
    return fingerprintOf(chunks, this.needsCrc);
  }

  async measureFile(file: Source): Promise<Fingerprint> {
    const fingerprint = this.measured.get(file) ?? (await this.measure(file.chunks()));
    this.measured.set(file, fingerprint);
    return fingerprint;
  }

  async isAsExtracted(line: RecordedFile, file: Source): Promise<boolean> {
    return file.size === line.size && sameFingerprint(line, await this.measureFile(file));
  }

  /** Whether the file is still what an update made an entry of. */
  async isAsPacked(line: RecordedFile, file: Source): Promise<boolean> {
    return packedAs(line, await this.measureFile(file)) !== undefined;
  }

  /** `line` holds what is known of a file that the record has no line for yet. */
  notePacked(line: RecordedFile, packed: Packed): void {
    const kept = this.ensure(line);
    kept.packed = [...(kept.packed ?? []).filter((known) => !sameFingerprint(known, packed)), packed].slice(
      -REMEMBERED,
    );
  }

  noteVersion(version: string): void {
    this.extraction.versions = [...this.extraction.versions, version].slice(-REMEMBERED);
    this.isChanged = true;
  }

  /** The file's entry was removed on purpose. As it stands it counts as unedited, so that it is not brought back. */
  noteRemoved(path: string, { size, hash }: Fingerprint): void {
    Object.assign(this.ensure({ path }), { size, hash, crc: undefined, stamp: undefined, packed: undefined });
  }

  private ensure(line: RecordedFile): RecordedFile {
    this.isChanged = true;
    const known = this.lineOf(line.path);
    if (known) return known;
    this.extraction.files.push(line);
    this.added.set(line.path, line);
    return line;
  }
}

/** The update that left an entry with this content, if one did. */
export function packedAs({ packed }: RecordedFile, content: Fingerprint): Packed | undefined {
  return packed?.findLast((known) => sameFingerprint(known, content));
}
