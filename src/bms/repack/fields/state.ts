import type { RawEntry } from '../../../archive/entry.js';
import { GrafsError, type Scratch, type Source } from '../../../io/index.js';
import type { Draft } from '../layout/draft.js';
import { Traced } from '../trace/numbers.js';
import type { EntryRecord } from '../trace/records.js';
import { type AddressSpace, type Destination, endOf, type Segment } from '../trace/trace.js';
import { contentOf } from '../versions.js';
import type { Usage } from './survey/usage.js';

/** An entry in the trace that is being rewritten. */
export interface CurrentEntry {
  /** Its record in the analysed trace, or the record that it is a copy of. */
  origin: EntryRecord;
  name: string;
  /** The text of the record's longest name field. */
  storedName: string;
  isAdded?: boolean;
  isRenamed?: boolean;
  destination?: Destination;
  segments: Segment[];
}

/**
 * Leads from the trace that was analysed to the one that is being rewritten. They differ once records have been
 * added, removed or renamed, because the files in between have stale fields and cannot be analysed.
 */
export interface Rebase {
  entries: CurrentEntry[];
  space(analysed: AddressSpace): AddressSpace;
  /** Where a table or a data area that started at `offset` now starts. */
  start(space: AddressSpace, offset: number): number;
  /** Where one that ended at `offset` now ends. */
  end(space: AddressSpace, offset: number): number;
  /** Where a byte now lies: for a byte of an entry's record, in that entry's own copy. */
  byte(space: AddressSpace, offset: number, entry?: CurrentEntry): number;
}

export function currentEntry(origin: EntryRecord): CurrentEntry {
  const { name, nameReads, destination, segments } = origin;
  return {
    origin,
    name,
    storedName: (!nameReads[0]?.isEncrypted && nameReads[0]?.text) || name,
    destination,
    segments,
  };
}

export function unchanged({ records }: Usage): Rebase {
  const same = (_: AddressSpace, offset: number): number => offset;
  return { entries: records.listed.map(currentEntry), space: (space) => space, start: same, end: same, byte: same };
}

/** What an entry measures in one version of the archive. */
export interface EntryState {
  entry: CurrentEntry;
  /** Its position in the listing, or -1 for a row that the script does not extract. */
  index: number;
  /** The same, counting the entries too that an abridged trace leaves out. */
  rank: number;
  /** The space of its data, as analysed. */
  space: AddressSpace | undefined;
  offset: number;
  end: number;
  storedSize: number;
  size: number;
  /** The sizes of the entries before it, added up. */
  sizeBefore: number;
  newContent?: Source;
}

/** Decoding more than this only to learn sizes takes too long. */
const MOST_DECODED_BYTES = 2 ** 26;

/** The entries' contents and true sizes as analysed. */
export class Contents {
  private readonly sizes = new Map<EntryRecord, number>();
  private readonly decoded = new Map<EntryRecord, Source>();
  private readonly known: ReadonlyMap<Destination, Source>;
  private readonly scratch: Scratch;

  /** `known` is what entries are meant to hold, where an earlier pass may have stored them under the wrong key. */
  constructor(scratch: Scratch, known: ReadonlyMap<Destination, Source>) {
    this.scratch = scratch;
    this.known = known;
  }

  async of(record: EntryRecord): Promise<Source> {
    const entry = record.destination?.entry as Parameters<typeof contentOf>[0];
    const content =
      this.decoded.get(record) ??
      this.known.get(record.destination as Destination) ??
      (await contentOf(entry, this.scratch).catch((error) => {
        if (error instanceof GrafsError && error.code !== 'system') return entry.source.slice(0, 0);
        throw error;
      }));
    this.decoded.set(record, content);
    return content;
  }

  sizeOf(record: EntryRecord): number {
    return this.sizes.get(record) ?? record.destination?.entry?.size ?? record.unlistedData?.length ?? 0;
  }

  /** Decodes the entries whose Clog is given no true size: `first`, and as many others as is quick. Says whether any was. */
  async learnSizes(first: readonly EntryRecord[], others: readonly EntryRecord[]): Promise<boolean> {
    const isBound = ({ codec, size, storedSize }: Segment): boolean =>
      codec !== undefined && (!(size instanceof Traced) || size.mainField === (storedSize as Traced).mainField);
    let bytes = 0;
    for (const [index, record] of [...first, ...others].entries()) {
      if (index >= first.length && bytes > MOST_DECODED_BYTES) break;
      if (this.sizes.has(record) || !record.destination?.parts.some(isBound)) continue;
      this.sizes.set(record, (await this.of(record)).size);
      bytes += this.sizeOf(record);
    }
    return this.sizes.size > 0;
  }
}

/** Where things lie and how large they are: as analysed, or in a draft of the new archive. */
export class ArchiveState {
  /** The listed entries. */
  readonly entries: EntryState[];
  readonly unlisted: EntryState[];
  /** The entries that an abridged trace leaves out. No edit changes their sizes. */
  readonly others: readonly RawEntry[];
  readonly rebase: Rebase;
  private readonly draft: Draft | undefined;
  private readonly totals = new Map<unknown, unknown>();

  constructor(
    { records, trace }: Usage,
    contents: Contents,
    rebase: Rebase,
    edited?: { draft: Draft; wanted: ReadonlyMap<Destination, Source> },
  ) {
    this.rebase = rebase;
    this.draft = edited?.draft;
    const { indices, listed = [], others = [] } = trace.abridgement ?? {};
    this.others = others;
    let [sizeBefore, rank] = [0, -1];
    this.entries = rebase.entries.map((entry, index) => {
      const stored = edited?.draft.storedRanges(entry.segments) ?? entry.segments;
      const newContent = entry.destination && edited?.wanted.get(entry.destination);
      const size = newContent?.size ?? contents.sizeOf(entry.origin);
      const offset = stored[0]?.start ?? 0;
      const end = stored.reduce((last, range) => Math.max(last, endOf(range)), offset);
      const storedSize = stored.reduce((sum, { length }) => sum + length, 0);
      while (++rank < (indices?.[index] ?? 0)) sizeBefore += listed[rank].size;
      sizeBefore += size;
      const space = entry.origin.segments[0]?.space;
      return { entry, index, rank, space, offset, end, storedSize, size, sizeBefore: sizeBefore - size, newContent };
    });
    this.unlisted = records.unlisted.flatMap((record) => {
      if (!record.unlistedData) return [];
      const { space, start, length: size } = record.unlistedData;
      const offset = this.byte(space, start);
      const entry = currentEntry(record);
      return { entry, index: -1, rank: -1, space, offset, end: offset + size, storedSize: size, size, sizeBefore: 0 };
    });
  }

  start(space: AddressSpace, offset: number): number {
    return this.draft?.at(this.rebase.space(space), this.rebase.start(space, offset)) ?? offset;
  }

  end(space: AddressSpace, offset: number): number {
    return this.draft?.after(this.rebase.space(space), this.rebase.end(space, offset)) ?? offset;
  }

  byte(space: AddressSpace, offset: number, entry?: CurrentEntry): number {
    return this.draft?.at(this.rebase.space(space), this.rebase.byte(space, offset, entry)) ?? offset;
  }

  sizeOf(space: AddressSpace): number {
    return this.draft?.sizeOf(this.rebase.space(space)) ?? space.size;
  }

  /** A figure over all entries, which is worked out once. */
  total<Figure>(compute: (entries: EntryState[]) => Figure): Figure {
    if (!this.totals.has(compute)) this.totals.set(compute, compute(this.entries));
    return this.totals.get(compute) as Figure;
  }
}
