import type { Scratch, Source } from '../../../io/index.js';
import type { EntryRecord } from '../trace/records.js';
import { type Destination, endOf, type Range, type Read, type Trace } from '../trace/trace.js';
import { ArchiveNumbers } from './archive-numbers.js';
import { loadCatalogue } from './checksum-catalogue.js';
import { EntryChecksums } from './checksums.js';
import { Claims } from './claims.js';
import { EntryNumbers } from './entry-numbers.js';
import { CERTAIN } from './evidence.js';
import { fileChecksums } from './file-checksums.js';
import { type Landmark, landmarksOf } from './landmarks.js';
import {
  checksumSuspects,
  chunkLeftovers,
  groupLeftovers,
  judgeColumn,
  judgeLoneField,
  type Leftover,
  looksRandom,
  openFields,
} from './leftovers.js';
import { extentOf, type PartKind, partsIn } from './parts.js';
import { pointerColumns } from './pointer-columns.js';
import type { NumberRule, Rule } from './rules.js';
import { type SecondTable, secondTables } from './second-tables.js';
import { locateUnlisted, type Section, sectionsOf } from './sections.js';
import { bytesAt, declared, type NumberSlot, numberSlots, rowsOf, type Slot, type Strip, slotIn } from './slots.js';
import { ArchiveState, Contents, type EntryState, unchanged } from './state.js';
import { headerStrips, loneStrip, recordStrips } from './strips.js';
import { LONGEST_FOOTER, type Mobility, mobilityOf, type StrayRow, scanForPointers } from './unaccounted.js';
import { Usage } from './usage.js';

const SAMPLES_OF_EACH_KIND = 8;
const MOST_SECTIONS = 16;
const LONGEST_HEADER = 2048;
const LONGEST_CHECKSUM_ROW = 40;
const LONGEST_CHECKSUM = 32;
const SHORTEST_UNREAD_ROWS = 8;
const EDGE_BYTES = 128;
/** The lengths of common digests and signatures. */
const DIGEST_LENGTHS = [16, 20, 32, 64, 128, 256, 512];

/** The smallest entries, which are quick to hash, those that are edited, and some from all over the archive. */
function pickSamples(entries: EntryState[], isEdited: (entry: EntryState) => boolean): EntryState[] {
  const filled = entries.filter(({ size }) => size > 0);
  const all = filled.length > 0 ? filled : entries;
  const smallest = all.filter(({ size }) => size >= 8).sort((a, b) => a.size - b.size);
  const spread = Array.from(
    { length: SAMPLES_OF_EACH_KIND + 1 },
    (_, step) => all[Math.round((step * (all.length - 1)) / SAMPLES_OF_EACH_KIND)],
  );
  const chosen = [smallest, all.filter(isEdited)].flatMap((list) => list.slice(0, SAMPLES_OF_EACH_KIND));
  return [...new Set([...chosen, ...spread])].filter(Boolean).sort((a, b) => a.index - b.index);
}

/** Works out what the bytes mean that a script ignores or skips. docs/repacking-internals.md has a worked example. */
export class Analysis {
  readonly usage: Usage;
  readonly contents: Contents;
  /** The archive as it was traced. */
  archive!: ArchiveState;
  rules: Rule[] = [];
  readonly leftovers: Leftover[] = [];
  private strips: Strip[] = [];
  partKinds: PartKind[] = [];
  readonly tables: SecondTable[] = [];
  readonly sections = new Map<Section, Mobility>();
  strayRows: StrayRow[] = [];
  private readonly trace: Trace;
  private readonly little: boolean;
  private claims!: Claims;
  private samples: EntryState[] = [];
  private landmarks: Landmark[][] = [];
  private alignment = 1;
  private explainsNumbers?: EntryNumbers;
  private explainsChecksums?: EntryChecksums;
  private readonly numbers = new Map<Strip, NumberSlot[]>();
  /** Explanations that may be chance. They count only where nothing better is found. */
  private readonly uncertain: Rule[] = [];

  private constructor(trace: Trace, contents: Contents) {
    this.trace = trace;
    this.usage = new Usage(trace);
    this.contents = contents;
    const fields = [...trace.columns.values()].flatMap(([{ field }]) => field ?? []);
    this.little = fields.filter(({ little }) => little).length * 2 >= fields.length;
  }

  /** `known` is the content that entries are meant to have, where the files may not decode to it yet. */
  static async of(
    trace: Trace,
    scratch: Scratch,
    edited: ReadonlySet<Destination>,
    known: ReadonlyMap<Destination, Source>,
  ): Promise<Analysis> {
    const analysis = new Analysis(trace, new Contents(scratch, known));
    await analysis.run(edited);
    return analysis;
  }

  private async run(edited: ReadonlySet<Destination>): Promise<void> {
    const { usage, contents } = this;
    const { listed, unlisted } = usage.records;
    const offsetRead = locateUnlisted(
      usage,
      listed.find(({ segments }) => segments[0]?.length > 0),
    );
    const measure = (): void => {
      this.archive = new ArchiveState(usage, contents, unchanged(usage));
    };
    measure();
    const chosen = pickSamples(this.archive.entries, ({ entry }) => edited.has(entry.destination as Destination));
    if (
      await contents.learnSizes(
        chosen.map(({ entry }) => entry.origin),
        listed,
      )
    )
      measure();
    this.samples = chosen.map(({ index }) => this.archive.entries[index]);
    this.claims = new Claims(usage, this.neighbourhood());
    this.rules = this.claims.rules;
    const spaces = [...usage.spaces.values()];
    this.alignment = (this.samples[0]?.space && usage.spaces.get(this.samples[0].space)?.unit) || 1;
    this.landmarks = spaces.map((own) => landmarksOf(own, []));
    this.strips = recordStrips(usage, this.samples);
    this.uncertain.push(...(await this.explainColumns(this.strips)));
    const kinds = spaces.map((own) => partsIn(usage, own, this.rules));
    this.partKinds = kinds.flat();
    const unlistedData = unlisted.flatMap((record) => record.unlistedData ?? []);
    const sections = spaces.flatMap((own, index) => sectionsOf(own, kinds[index], unlistedData));
    const foreign = sections.filter(({ isUnlistedEntry }) => !isUnlistedEntry);
    const examined =
      foreign.length > MOST_SECTIONS ? foreign.filter(({ area }) => area !== 'data').slice(0, MOST_SECTIONS) : foreign;
    for (const section of examined) await this.findTableIn(section, foreign);
    this.claims.accept(pointerColumns(usage, (read) => this.hasNoRule(read)));
    const followsUnlisted = offsetRead !== undefined && this.followUnlisted(offsetRead);
    const bounds = [...examined, ...this.tables.map(({ rows }) => rows)];
    this.landmarks = spaces.map((own) =>
      landmarksOf(
        own,
        bounds.filter(({ space }) => space === own.space),
      ),
    );
    const isTable = (section: Section): boolean => this.tables.some((table) => table.section === section);
    const lone = [
      ...spaces.flatMap((own) => headerStrips(usage, own)),
      ...examined.flatMap((section) => this.edgesOf(section)),
    ];
    await this.explainHeaders(lone);
    const unexplained = [
      ...foreign.filter((section) => !isTable(section)),
      ...lone.flatMap((strip) => (strip.reads.length > 0 ? (strip.place() as Range) : [])),
    ];
    const found = scanForPointers(this.archive, spaces, sections, unexplained, (space, offset) =>
      this.claims.has(space, offset),
    );
    this.strayRows = found.strayRows;
    const loneRules = this.rules.filter(({ slot, score }) => slot.strip.samples.length === 0 && score >= CERTAIN);
    for (const section of sections) {
      const own = section.isUnlistedEntry || !examined.includes(section) ? [] : loneRules;
      const pointer = own.find((rule): rule is NumberRule => rule.kind === 'number' && rule.target === section);
      const rules = own.filter(({ slot }) => isInside(slot.place() as Range, section));
      const isUnderstood = section.isUnlistedEntry ? followsUnlisted : isTable(section);
      // A pointer in a long stretch of unread bytes is in a row that the script does not know of.
      const isInUnreadRow = pointer && !pointer.slot.read && pointer.slot.strip.length >= SHORTEST_UNREAD_ROWS;
      if (isInUnreadRow && !isUnderstood && section.length > LONGEST_CHECKSUM) found.pointedAt.add(section);
      const isPointedAt = found.pointedAt.has(section);
      this.sections.set(section, mobilityOf(section, { pointer, rules, isUnderstood, isPointedAt }));
      if (!isUnderstood && !isPointedAt && rules.length === 0 && section.area === 'back')
        this.judgeTail(section, pointer !== undefined);
    }
    this.judgeLeftovers(
      lone.filter(
        (strip) =>
          strip.reads.length > 0 || ![...found.pointedAt].some((section) => isInside(strip.place() as Range, section)),
      ),
    );
  }

  private neighbourhood(): EntryRecord[] {
    const { entries } = this.archive;
    const inFile = entries.toSorted((a, b) => a.offset - b.offset);
    const around = (list: EntryState[], at: number): EntryState[] => list.slice(Math.max(at - 1, 0), at + 2);
    const near = this.samples.flatMap((sample) => [
      ...around(entries, sample.index),
      ...around(inFile, inFile.indexOf(sample)),
    ]);
    return [...new Set([...near, ...inFile.slice(0, 1), ...inFile.slice(-1)].map(({ entry }) => entry.origin))];
  }

  private numbersIn(strip: Strip): NumberSlot[] {
    const slots = this.numbers.get(strip) ?? numberSlots(this.trace, strip, this.little);
    this.numbers.set(strip, slots);
    return slots;
  }

  private entryNumbers(): EntryNumbers {
    this.explainsNumbers ??= new EntryNumbers(this.archive, this.samples[0], this.landmarks.flat(), this.alignment);
    return this.explainsNumbers;
  }

  /** Accepts the rules that certainly fit strips of each record, and returns those that only may. */
  private async explainColumns(strips: Strip[]): Promise<Rule[]> {
    const { claims } = this;
    const doubts = claims.accept(
      strips.flatMap((strip) => this.numbersIn(strip).map((slot) => this.entryNumbers().explain(slot))),
    );
    // What the script reads goes first, since the bytes skipped after one row are also those before the next.
    for (const strip of strips.toSorted((a, b) => b.reads.length - a.reads.length)) {
      if (!this.mayHoldChecksum(strip)) continue;
      this.explainsChecksums ??= new EntryChecksums(this.trace, this.archive, this.contents, await loadCatalogue());
      for await (const rules of this.explainsChecksums.candidates(strip)) {
        claims.accept(rules);
        if (!this.mayHoldChecksum(strip)) break;
      }
    }
    // A weak match with a part of a field is no reason for doubt.
    return doubts.filter(({ slot }) => !(slot as NumberSlot).isPartOfField);
  }

  private async findTableIn(section: Section, all: Section[]): Promise<void> {
    const tables = secondTables(section, this.archive, this.samples, this.alignment);
    const starts = new Set(all.map(({ start }) => start));
    const leadsElsewhere = ({ values }: NumberSlot): boolean =>
      new Set(values).size > 1 && values.every((value) => starts.has(value));
    // Rows that point to other sections describe other entries, even if each of those lies right behind one of ours.
    if (tables.some((table) => this.numbersIn(table).some(leadsElsewhere))) return;
    // Numbers are quicker to try than checksums.
    const hasNumbers = (table: SecondTable): boolean =>
      this.numbersIn(table).some((slot) => (this.entryNumbers().explain(slot)?.score ?? 0) >= CERTAIN);
    const numbered = tables.find(hasNumbers);
    for (const table of numbered ? [numbered] : tables.filter(({ length }) => length <= LONGEST_CHECKSUM_ROW)) {
      const doubts = await this.explainColumns([table]);
      if (!this.rules.some(({ slot }) => slot.strip === table)) continue;
      this.uncertain.push(...doubts);
      this.tables.push(table);
      return;
    }
  }

  private hasNoRule(read: Read): boolean {
    const owner = this.usage.records.ownerOf(read);
    return (
      !(owner?.destination || owner?.unlistedData) ||
      !this.rules.some(({ slot }) => slot.read?.statement === read.statement)
    );
  }

  /** Finds how to keep the offsets right in the rows that the script passes over, and says whether it did. */
  private followUnlisted(offsetRead: Read): boolean {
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
    const rule = this.entryNumbers().explain(
      declared(trace, { ...slotIn(trace, strip, 0, offsetRead.length), hint: 'offset' }, offsetRead),
    );
    if (rule && rule.score >= CERTAIN) this.rules.push({ ...rule, isForUnlisted: true });
    return rule !== undefined && rule.score >= CERTAIN;
  }

  /** Whether some byte that is still open differs from entry to entry. */
  private mayHoldChecksum(strip: Strip): boolean {
    const rows = rowsOf(strip);
    const varies = (at: number): boolean =>
      rows.some((row) => (rows.length > 1 ? row[at] !== rows[0][at] : row[at] !== 0));
    return rows[0].some((_, at) => varies(at) && this.claims.isOpen(slotIn(this.trace, strip, at, 1)));
  }

  /** The parts of a section that may be fields of a header or footer. */
  private edgesOf(section: Section): Strip[] {
    const { area, length, start, statement } = section;
    const part = (from: number, to: number, mayBeAnything: boolean): Strip[] =>
      to > from
        ? [
            {
              ...loneStrip({ space: section.space, keys: section.keys, start: from, length: to - from }, [], statement),
              mayBeAnything,
            },
          ]
        : [];
    const table = this.tables.find((each) => each.section === section);
    if (table) {
      const [first, last] = [table.rows.start, endOf(table.rows)];
      return [
        ...part(start, Math.min(first, start + EDGE_BYTES), !table.isRegular),
        ...part(Math.max(last, endOf(section) - EDGE_BYTES), endOf(section), !table.isRegular),
      ];
    }
    if (area === 'data') return [];
    if (length <= (area === 'front' ? LONGEST_HEADER : LONGEST_FOOTER)) return part(start, endOf(section), false);
    return [
      ...part(start, start + EDGE_BYTES, start > EDGE_BYTES),
      ...part(endOf(section) - EDGE_BYTES, endOf(section), true),
    ];
  }

  private async explainHeaders(strips: Strip[]): Promise<void> {
    const { claims, trace } = this;
    const slots = strips.flatMap((strip) => this.numbersIn(strip)).filter(claims.isOpen);
    const { entries } = this.archive;
    const rowCounts =
      entries[0]?.entry.origin.reads.map(({ statement }) => trace.columns.get(statement)?.length ?? 0) ?? [];
    const otherRows = [...new Set(rowCounts)].flatMap((count) =>
      count > entries.length ? count - entries.length : [],
    );
    const numbers =
      slots.length > 0 ? new ArchiveNumbers(this.archive, this.landmarks, this.alignment, otherRows) : undefined;
    const doubts = claims.accept(slots.map((slot) => numbers?.explain(slot)));
    this.uncertain.push(...doubts.filter(({ slot }) => !slot.strip.mayBeAnything));
    const suspects = strips.flatMap((strip) => checksumSuspects(trace, strip, claims.isOpen));
    if (suspects.length === 0) return;
    const measured = this.rules.flatMap((rule) => (rule.kind === 'number' && rule.span) || []);
    for (const rule of fileChecksums(trace, await loadCatalogue(), this.landmarks, measured, suspects, claims.isOpen))
      claims.accept([rule]);
  }

  /** A tail of random bytes as long as a digest, or as one for each entry, is a signature or a table of checksums. */
  private judgeTail(section: Section, hasPointer: boolean): void {
    const lengths = [1, this.archive.entries.length].flatMap((count) =>
      [4, 8, ...DIGEST_LENGTHS].map((length) => length * count),
    );
    const isJudgedByFields = section.length <= LONGEST_FOOTER && !hasPointer;
    if (isJudgedByFields || !lengths.includes(section.length)) return;
    const head = { ...section, length: Math.min(section.length, 32) };
    const slot = slotIn(this.trace, loneStrip(head, [], section.statement), 0, head.length);
    if (looksRandom(bytesAt(head) as Uint8Array))
      this.leftovers.push({ slot, dependsOn: 'content', look: 'a signature' });
  }

  /** False for skipped bytes next to a record that are rather the next one's, or a section's. */
  private isInRecord({ strip, place }: Slot): boolean {
    if (!this.strips.includes(strip)) return true;
    return strip.samples.slice(0, 3).every(({ entry: { origin } }) => {
      const range = place(origin) as Range;
      const isOwn = (kind: PartKind): boolean =>
        kind.hasMore || kind.parts.some((part) => part.record === origin && isInside(range, extentOf(part)));
      return origin.reads.some((read) => isInside(range, read)) || this.partKinds.some(isOwn);
    });
  }

  private judgeLeftovers(lone: Strip[]): void {
    const { trace, claims, little } = this;
    const empties = this.archive.entries.filter(({ size }) => size === 0).slice(0, SAMPLES_OF_EACH_KIND);
    const open = [...this.strips, ...this.tables, ...lone].filter(({ mayBeAnything }) => !mayBeAnything);
    for (const slot of open.flatMap((strip) =>
      openFields(trace, strip, (each) => claims.isOpen(each) && this.isInRecord(each)),
    )) {
      const numbers = this.numbersIn(slot.strip);
      const valuesWhenEmpty = (): Set<string> =>
        new Set(empties.flatMap(({ entry }) => bytesAt(slot.place(entry.origin))?.join() ?? []));
      const leftover =
        slot.strip.samples.length > 0
          ? judgeColumn(slot, numbers, little, valuesWhenEmpty())
          : judgeLoneField(slot, numbers, little, this.archive.entries);
      if (leftover) this.leftovers.push(leftover);
    }
    this.leftovers.push(...chunkLeftovers(this.usage, this.samples));
    this.leftovers.push(...groupLeftovers(this.usage, new Set(this.rules.map(({ slot }) => slot.read))));
    claims.accept(
      this.uncertain.filter(({ slot }) => !slot.strip.mayBeAnything && this.isInRecord(slot)),
      0,
    );
  }
}

function isInside(range: Range, outer: Range): boolean {
  return range.space === outer.space && range.start >= outer.start && range.start < endOf(outer);
}
