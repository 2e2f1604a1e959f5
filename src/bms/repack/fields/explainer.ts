import { statedUnits } from '../layout/arrangement.js';
import type { EntryRecord } from '../trace/records.js';
import type { Range, Read, Trace } from '../trace/trace.js';
import { loadCatalogue } from './checksums/catalogue.js';
import { contentsChecksums } from './checksums/contents-checksums.js';
import { EntryChecksums } from './checksums/entry-checksums.js';
import { byteSumRanges, fileChecksums } from './checksums/file-checksums.js';
import { hashesIn } from './checksums/hash-lists.js';
import { Claims } from './claims.js';
import type { Leftover } from './doubts/leftovers.js';
import { checksumSuspects } from './doubts/lone-fields.js';
import { CERTAIN, type Scale, scalesFor } from './evidence.js';
import { ArchiveNumbers } from './numbers/archive-numbers.js';
import { EntryNumbers } from './numbers/entry-numbers.js';
import { declared, numberSlots, readSlot } from './numbers/number-slots.js';
import type { NumberRule, Rule } from './rules.js';
import type { ArchiveState, Contents, EntryState } from './state.js';
import { endOfRange, type Landmark, landmarksOf } from './survey/landmarks.js';
import { neighbourhoodOf, SAMPLES_OF_EACH_KIND } from './survey/samples.js';
import { isBareList, type SecondTable, secondTables, tableAround } from './survey/second-tables.js';
import type { Section } from './survey/sections.js';
import { type NumberSlot, rowsOf, type Slot, type Strip, slotIn } from './survey/slots.js';
import { loneStrip } from './survey/strips.js';
import type { Usage } from './survey/usage.js';

const LONGEST_CHECKSUM_ROW = 40;

/** Tries every kind of explanation on strips, and enters those that hold in `claims`. */
export class Explainer {
  readonly usage: Usage;
  readonly archive: ArchiveState;
  readonly contents: Contents;
  readonly samples: EntryState[];
  readonly claims: Claims;
  /** Explanations that may be chance. They count only where nothing better is found. */
  readonly uncertain: Rule[] = [];
  /** Single bytes that match a sum of the file, which is too little to rewrite them on. */
  readonly byteSums: Leftover[] = [];
  /** Sizes in a header that the script uses, but not on their own. */
  readonly usedSizes: NumberRule[] = [];
  /** The byte order of most fields that the script reads. */
  readonly little: boolean;
  readonly alignment: number;
  private readonly scales: Scale[];
  private readonly trace: Trace;
  private readonly numbers = new Map<Strip, NumberSlot[]>();
  private entryNumbers?: EntryNumbers;
  private entryChecksums?: EntryChecksums;

  constructor(usage: Usage, archive: ArchiveState, contents: Contents, samples: EntryState[]) {
    this.usage = usage;
    this.trace = usage.trace;
    this.archive = archive;
    this.contents = contents;
    this.samples = samples;
    this.claims = new Claims(usage, neighbourhoodOf(samples, archive.entries));
    this.alignment = (samples[0]?.space && usage.spaces.get(samples[0].space)?.unit) || 1;
    const stated = samples[0]?.space ? [...statedUnits(usage.trace, samples[0].space)] : [];
    this.scales = scalesFor([this.alignment, ...stated.filter((unit) => Number.isInteger(Math.log2(unit)))]);
    const fields = [...usage.trace.columns.values()].flatMap(([{ field }]) => field ?? []);
    this.little = fields.filter(({ little }) => little).length * 2 >= fields.length;
  }

  numbersIn(strip: Strip): NumberSlot[] {
    const slots = this.numbers.get(strip) ?? numberSlots(this.trace, strip, this.little);
    this.numbers.set(strip, slots);
    return slots;
  }

  /** Explains strips that each record has. */
  async explainColumns(strips: Strip[]): Promise<void> {
    const { claims } = this;
    const doubts = claims.accept(
      strips.flatMap((strip) => this.numbersIn(strip).map((slot) => this.explainNumber(slot))),
    );
    // What the script reads goes first, since the bytes skipped after one row are also those before the next.
    for (const strip of strips.toSorted((a, b) => b.reads.length - a.reads.length)) {
      for await (const rules of this.checksumsIn(strip)) {
        claims.accept(rules);
        if (!this.mayHoldChecksum(strip)) break;
      }
    }
    // A weak match with a part of a field is no reason for doubt.
    this.uncertain.push(...doubts.filter(({ slot }) => !(slot as NumberSlot).isPartOfField));
  }

  /** Explains a section as a table with a row for each entry, if it is one. `all` are the file's sections. */
  async findTableIn(section: Section, all: Section[]): Promise<SecondTable | undefined> {
    const tables = secondTables(section, this.archive, this.samples, this.alignment);
    const starts = new Set(all.map(({ start }) => start));
    const leadsElsewhere = ({ values }: NumberSlot): boolean =>
      new Set(values).size > 1 && values.every((value) => starts.has(value));
    // Rows that point to other sections describe other entries, even if each of those lies right behind one of ours.
    if (tables.some((table) => this.numbersIn(table).some(leadsElsewhere))) return undefined;
    // Numbers are quicker to try than checksums.
    const table = this.bestByNumbers(tables) ?? (await this.bestByChecksum(tables)) ?? (await this.byHashes(section));
    if (table) await this.explainColumns([table]);
    else {
      // A bare list of small numbers cannot prove that it is a table, but may still be one.
      const lists = tables.filter(({ rows, length }) => isBareList(section, rows) && length <= 4);
      const cells = lists.flatMap((list) => this.numbersIn(list).filter(({ length }) => length === list.length));
      this.uncertain.push(...cells.flatMap((slot) => this.explainNumber(slot) ?? []));
    }
    return table;
  }

  /** Of the ways to cut a section into rows of the length that fits, the one that explains most numbers. */
  private bestByNumbers(tables: SecondTable[]): SecondTable | undefined {
    const isCertain = (slot: NumberSlot): boolean => (this.explainNumber(slot)?.score ?? 0) >= CERTAIN;
    const first = tables.find((table) => this.numbersIn(table).some(isCertain));
    const alike = tables.filter(({ length }) => length === first?.length);
    const counts = alike.map((table) => this.countNumbers(table));
    return alike[counts.indexOf(Math.max(...counts))];
  }

  /** How many sizes and offsets a table's rows hold. One number fits several widths, and counts once. */
  private countNumbers(table: SecondTable): number {
    const rules = this.numbersIn(table).flatMap((slot) => (slot.length > 1 && this.explainNumber(slot)) || []);
    const taken: NumberSlot[] = [];
    for (const { slot, score } of rules.sort((a, b) => b.score - a.score)) {
      const isFree = taken.every(({ at, length }) => slot.at >= at + length || at >= slot.at + slot.length);
      if (score >= CERTAIN * 3 && isFree) taken.push(slot);
    }
    return taken.length;
  }

  /** Rows that are cut at the wrong place still hold half of each digest, so all ways to cut them are compared. */
  private async bestByChecksum(tables: SecondTable[]): Promise<SecondTable | undefined> {
    let best: { table?: SecondTable; score: number } = { score: 0 };
    for (const table of tables.filter(({ length }) => length <= LONGEST_CHECKSUM_ROW)) {
      for await (const rules of this.checksumsIn(table)) {
        for (const { score } of rules) if (score > best.score) best = { table, score };
        if (rules.length > 0) break;
      }
    }
    return best.table;
  }

  private async byHashes(section: Section): Promise<SecondTable | undefined> {
    const places = await hashesIn(section, await loadCatalogue(), this.archive, this.contents);
    return places && tableAround(section, places, this.archive, this.samples);
  }

  /** Explains strips that occur once. `bounds` are the sections and tables that they may measure or point to. */
  async explainHeaders(strips: Strip[], bounds: Range[]): Promise<void> {
    const { claims, trace, archive } = this;
    const landmarks = this.landmarks(
      bounds,
      strips.flatMap((strip) => (strip.reads.length > 0 ? (strip.place() as Range) : [])),
    );
    const slots = strips.flatMap((strip) => this.numbersIn(strip)).filter(claims.isOpen);
    const { entries } = archive;
    const rowCounts =
      entries[0]?.entry.origin.reads.map(({ statement }) => trace.columns.get(statement)?.length ?? 0) ?? [];
    const otherRows = [...new Set(rowCounts)].flatMap((count) =>
      count > entries.length ? count - entries.length : [],
    );
    const used = this.usage.jointFields().map((read) => readSlot(trace, read));
    const numbers =
      slots.length + used.length > 0
        ? new ArchiveNumbers(archive, landmarks, this.alignment, this.scales, otherRows)
        : undefined;
    const doubts = claims.accept(slots.map((slot) => numbers?.explain(slot)));
    this.uncertain.push(...doubts.filter(({ slot }) => !slot.strip.mayBeAnything));
    const isSize = ({ span, score }: NumberRule): boolean =>
      score >= CERTAIN + 3 && span !== undefined && (span.from.offset > 0 || span.to.offset === span.to.space.size);
    this.usedSizes.push(...used.flatMap((slot) => numbers?.explain(slot) ?? []).filter(isSize));
    await this.explainChecksums(strips, landmarks);
  }

  private async explainChecksums(strips: Strip[], landmarks: Landmark[][]): Promise<void> {
    const { claims, trace, archive } = this;
    const suspects = strips.flatMap((strip) => checksumSuspects(trace, strip, claims.isOpen));
    if (suspects.length === 0) return;
    const measured = new Set([
      ...claims.rules.flatMap((rule) => (rule.kind === 'number' && rule.span ? rule.slot.values : [])),
      ...[...trace.columns.values()].flatMap((column) => (column.length === 1 ? Number(column[0].field?.int) : [])),
    ]);
    const catalogue = await loadCatalogue();
    for (const rule of fileChecksums(trace, catalogue, landmarks, measured, suspects, claims.isOpen))
      claims.accept([rule]);
    for await (const rule of contentsChecksums(
      trace,
      catalogue,
      archive,
      this.contents,
      suspects.filter(claims.isOpen),
    ))
      claims.accept([rule]);
    for (const slot of suspects.filter(claims.isOpen))
      if (byteSumRanges(slot, landmarks).length > 0)
        this.byteSums.push({ slot, dependsOn: 'content', look: 'a checksum' });
  }

  /** Finds how to keep the offsets right in the rows that the script passes over, and says whether it did. */
  followUnlisted(offsetRead: Read): boolean {
    const { archive, samples, trace } = this;
    if (archive.unlisted.length === 0) return false;
    const place = (record?: EntryRecord): Read | undefined =>
      record?.reads.find(({ statement }) => statement === offsetRead.statement);
    const all = [...samples, ...archive.unlisted.filter(({ size }) => size > 0).slice(0, SAMPLES_OF_EACH_KIND)];
    const strip = {
      ...loneStrip(offsetRead, [offsetRead], offsetRead.statement),
      place,
      samples: all.filter(({ entry }) => place(entry.origin)),
    };
    const rule = this.explainNumber(
      declared(trace, { ...slotIn(trace, strip, 0, offsetRead.length), hint: 'offset' }, offsetRead),
    );
    if (!rule || rule.score < CERTAIN) return false;
    this.claims.rules.push({ ...rule, isForUnlisted: true });
    return true;
  }

  /** Whether the first entry's field is a checksum of its content, so that the others' may run on from it. */
  async startsChain(slot: Slot): Promise<boolean> {
    return (await this.entryChecksums?.isOfFirstEntry(slot)) === true;
  }

  hasNoRule(read: Read): boolean {
    const owner = this.usage.records.ownerOf(read);
    return (
      !(owner?.destination || owner?.unlistedData) ||
      !this.claims.rules.some(({ slot }) => slot.read?.statement === read.statement)
    );
  }

  /** A header often ends with fields that the script ignores, which are `headers`. */
  private landmarks(bounds: Range[], headers: Range[] = []): Landmark[][] {
    const unlisted = this.usage.records.unlisted.flatMap((record) => record.unlistedData ?? []);
    return [...this.usage.spaces.values()].map((own) => {
      const isOwn = ({ space }: Range): boolean => space === own.space;
      return [
        ...landmarksOf(own, bounds.filter(isOwn), unlisted.filter(isOwn)),
        ...headers
          .filter(isOwn)
          .slice(0, 2)
          .map((header) => endOfRange(header, 2)),
      ];
    });
  }

  private explainNumber(slot: NumberSlot): ReturnType<EntryNumbers['explain']> {
    this.entryNumbers ??= new EntryNumbers(
      this.archive,
      this.samples[0],
      this.landmarks([]).flat(),
      this.alignment,
      this.scales,
    );
    return this.entryNumbers.explain(slot);
  }

  private async *checksumsIn(strip: Strip): AsyncGenerator<Rule[]> {
    if (!this.mayHoldChecksum(strip)) return;
    this.entryChecksums ??= new EntryChecksums(
      this.trace,
      this.archive,
      this.contents,
      await loadCatalogue(),
      this.alignment,
    );
    yield* this.entryChecksums.candidates(strip);
  }

  /** Whether some byte that is still open differs from entry to entry. */
  private mayHoldChecksum(strip: Strip): boolean {
    const rows = rowsOf(strip);
    const varies = (at: number): boolean =>
      rows.some((row) => (rows.length > 1 ? row[at] !== rows[0][at] : row[at] !== 0));
    return rows[0].some((_, at) => varies(at) && this.claims.isOpen(slotIn(this.trace, strip, at, 1)));
  }
}
