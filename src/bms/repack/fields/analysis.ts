import type { Scratch, Source } from '../../../io/index.js';
import { Traced } from '../trace/numbers.js';
import { type Destination, endOf, isInside, type Range, type Read, type Segment, type Trace } from '../trace/trace.js';
import { tarChecksum } from './checksums/tar-checksum.js';
import { findLeftovers } from './doubts/leftover-search.js';
import type { Leftover } from './doubts/leftovers.js';
import {
  type Mobility,
  mobilityOf,
  type StrayRow,
  scanForPointers,
  sectionsOfColumns,
  sectionsSteppedOver,
} from './doubts/mobility.js';
import { blockBitmaps, rankings, scrambledNames, sortedColumns, withChains } from './doubts/patterns.js';
import { judgeUnread } from './doubts/unread-sections.js';
import { CERTAIN, POSSIBLE } from './evidence.js';
import { Explainer } from './explainer.js';
import { groupRules } from './numbers/group-numbers.js';
import { pointerColumns } from './numbers/pointer-columns.js';
import { containerRows, spanningRows } from './numbers/unlisted-numbers.js';
import type { NumberRule, Rule } from './rules.js';
import { ArchiveState, Contents, type EntryState, unchanged } from './state.js';
import { areMoreRows, type PartKind, partsIn, wholeExtents } from './survey/parts.js';
import { pickSamples } from './survey/samples.js';
import type { SecondTable } from './survey/second-tables.js';
import { type Section, sectionsOf } from './survey/sections.js';
import type { Strip } from './survey/slots.js';
import { edgeStrips, headerStrips, lastTrailerStrips, recordStrips } from './survey/strips.js';
import { locateSummed, locateUnlisted } from './survey/unlisted.js';
import { Usage } from './survey/usage.js';

const MOST_SECTIONS = 16;
const LONGEST_CHECKSUM = 32;
const SHORTEST_UNREAD_ROWS = 8;

/** What the bytes mean that a script ignores or skips. docs/internals/repack.md has a worked example. */
export class Analysis {
  readonly usage: Usage;
  readonly contents: Contents;
  /** The archive as it was traced. */
  archive!: ArchiveState;
  /** The fields that are explained, and so can be kept right. */
  rules: Rule[] = [];
  /** The fields that are not explained, and seem to depend on something that an edit changes. */
  readonly leftovers: Leftover[] = [];
  /** Sizes in the header that the script uses, but not on their own. */
  usedSizes: NumberRule[] = [];
  /** Whether the script gets entries' sizes or offsets from digits in their records, for which there are rules. */
  parsesNumbers = false;
  partKinds: PartKind[] = [];
  readonly tables: SecondTable[] = [];
  readonly sections = new Map<Section, Mobility>();
  strayRows: StrayRow[] = [];

  private constructor(trace: Trace, contents: Contents) {
    this.usage = new Usage(trace);
    this.contents = contents;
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
    analysis.parsesNumbers = analysis.hasParsedNumbers();
    return analysis;
  }

  private hasParsedNumbers(): boolean {
    const isUntraced = ({ offset, storedSize }: Segment): boolean =>
      !(offset instanceof Traced && storedSize instanceof Traced);
    return (
      this.rules.some(
        (rule) =>
          rule.kind === 'number' && rule.slot.isText && rule.slot.strip.reads.length > 0 && rule.score >= CERTAIN,
      ) && this.usage.records.listed.some(({ segments }) => segments.some(isUntraced))
    );
  }

  private async run(edited: ReadonlySet<Destination>): Promise<void> {
    const { usage } = this;
    const spaces = [...usage.spaces.values()];
    const unlistedOffset = locateUnlisted(usage);
    const areUnlistedSummed = !unlistedOffset && locateSummed(usage);
    const samples = await this.measureEntries(edited);
    const explainer = new Explainer(usage, this.archive, this.contents, samples);
    this.rules = explainer.claims.rules;

    // 1. The fields of each entry's record. Their rules show how far a record reaches.
    const columns = recordStrips(usage, samples);
    explainer.claims.accept([tarChecksum(usage.trace, samples)]);
    await explainer.explainColumns(columns);
    const kinds = spaces.map((own) => partsIn(usage, own, this.rules));
    this.partKinds = kinds.flat();

    // 2. What lies outside all records. It may be a second table, or describe a folder.
    const unlistedData = usage.records.unlisted.flatMap((record) => record.unlistedData ?? []);
    const sections = spaces.flatMap((own, index) => sectionsOf(own, kinds[index], unlistedData));
    const foreign = sections.filter(({ isUnlistedEntry }) => !isUnlistedEntry);
    const examined =
      foreign.length > MOST_SECTIONS ? foreign.filter(({ area }) => area !== 'data').slice(0, MOST_SECTIONS) : foreign;
    for (const section of examined) {
      const table = await explainer.findTableIn(section, foreign);
      if (table) this.tables.push(table);
    }
    const ofGroups = [...groupRules(usage, this.archive), ...spanningRows(usage), ...containerRows(usage)];
    explainer.uncertain.push(...explainer.claims.accept(ofGroups).filter(({ score }) => score >= POSSIBLE));
    const pointers = pointerColumns(usage, (read) => explainer.hasNoRule(read));
    explainer.claims.accept(pointers);
    // Each of those rules is for one place in the file, so a copy of a record would have none.
    const ofEntries = pointers.filter(({ slot }) => usage.records.ownerOf(slot.read as Read)?.destination);
    if (ofEntries.length >= this.archive.entries.length && ofEntries.length > 0)
      this.leftovers.push({ slot: ofEntries[0].slot, dependsOn: 'count', look: 'an offset or a length' });
    const followsUnlisted = unlistedOffset ? explainer.followUnlisted(unlistedOffset) : areUnlistedSummed;

    // 3. The fields that occur once, in headers and footers.
    const lone = [
      ...spaces.flatMap((own) => headerStrips(usage, own)),
      ...examined.flatMap((section) => edgeStrips(section, this.tableIn(section))),
      ...lastTrailerStrips(this.partKinds),
    ];
    await explainer.explainHeaders(lone, [
      ...examined,
      ...this.tables.map(({ rows }) => rows),
      ...wholeExtents(this.partKinds),
    ]);
    this.usedSizes = explainer.usedSizes;

    // 4. What may move, and which of the remaining fields stand in the way of an edit.
    const pointedAt = this.findPointers(explainer, sections, columns, lone);
    const steppedOver = sectionsSteppedOver(usage.trace, sections);
    for (const section of sections)
      this.judgeSection(section, explainer, pointedAt, {
        isExamined: examined.includes(section),
        isSteppedOver: steppedOver.has(section),
        followsUnlisted,
      });
    const isForeignData = (strip: Strip): boolean => {
      const place = strip.place() as Range;
      return (
        strip.reads.length === 0 &&
        ([...pointedAt].some((section) => isInside(place, section)) ||
          (pointedAt.size > 0 && areMoreRows(place, this.partKinds)))
      );
    };
    const open = [...this.tables, ...lone.filter((strip) => !isForeignData(strip))];
    this.leftovers.push(
      ...(await withChains(explainer, findLeftovers(explainer, this.partKinds, columns, open))),
      ...explainer.byteSums,
      ...[...columns, ...this.tables].flatMap((strip) => scrambledNames(explainer, strip)),
      ...this.tables.flatMap((table) => sortedColumns(explainer, table)),
      ...rankings(explainer, examined),
      ...blockBitmaps(
        explainer,
        examined.filter((section) => section.area !== 'data' && !this.tableIn(section)),
      ),
    );
  }

  /** Sets `archive`, and returns the entries to test explanations on. */
  private async measureEntries(edited: ReadonlySet<Destination>): Promise<EntryState[]> {
    const { usage, contents } = this;
    const measure = (): ArchiveState => new ArchiveState(usage, contents, unchanged(usage));
    this.archive = measure();
    const samples = pickSamples(this.archive.entries, ({ entry }) => edited.has(entry.destination as Destination));
    const records = new Set(samples.map(({ entry }) => entry.origin));
    if (await contents.learnSizes([...records], usage.records.listed)) this.archive = measure();
    return this.archive.entries.filter(({ entry }) => records.has(entry.origin));
  }

  private tableIn(section: Section): SecondTable | undefined {
    return this.tables.find((table) => table.section === section);
  }

  /** The sections that a number which nothing explains points into. It also sets `strayRows`. */
  private findPointers(explainer: Explainer, sections: Section[], columns: Strip[], lone: Strip[]): Set<Section> {
    const { claims } = explainer;
    const unexplained = [
      ...sections.filter((section) => !section.isUnlistedEntry && !this.tableIn(section)),
      ...lone.flatMap((strip) => (strip.reads.length > 0 ? (strip.place() as Range) : [])),
    ];
    const found = scanForPointers(explainer, sections, unexplained, (section) => this.tableIn(section) !== undefined);
    this.strayRows = found.strayRows;
    const numbers = [...columns, ...this.tables].flatMap((strip) => explainer.numbersIn(strip));
    return new Set([...found.pointedAt, ...sectionsOfColumns(numbers.filter(claims.isOpen), sections)]);
  }

  private judgeSection(
    section: Section,
    explainer: Explainer,
    pointedAt: Set<Section>,
    { isExamined, isSteppedOver, followsUnlisted }: Record<'isExamined' | 'isSteppedOver' | 'followsUnlisted', boolean>,
  ): void {
    const own = isExamined
      ? this.rules.filter(({ slot, score }) => slot.strip.samples.length === 0 && score >= CERTAIN)
      : [];
    const pointers = own.filter((rule): rule is NumberRule => rule.kind === 'number' && rule.target === section);
    // A chunk's length leads to the next chunk wherever that lies.
    const isLength = ({ slot, span }: NumberRule): boolean => span?.from.offset === endOf(slot.place() as Range);
    const pointer = pointers.find((rule) => !isLength(rule));
    const rules = own.filter(({ slot }) => isInside(slot.place() as Range, section));
    const isUnderstood = section.isUnlistedEntry
      ? followsUnlisted
      : this.tableIn(section) !== undefined || explainer.claims.covers(section);
    // A pointer in a long stretch of unread bytes is in a row that the script does not know of.
    const isInUnreadRow = pointer && !pointer.slot.read && pointer.slot.strip.length >= SHORTEST_UNREAD_ROWS;
    const isOwnPointer = pointer !== undefined && rules.includes(pointer);
    if (isInUnreadRow && !isOwnPointer && !isUnderstood && section.length > LONGEST_CHECKSUM) pointedAt.add(section);
    const isPointedAt = pointedAt.has(section);
    this.sections.set(
      section,
      mobilityOf(section, {
        pointer,
        rules,
        isUnderstood,
        isPointedAt,
        isSteppedOver: isSteppedOver || pointers.some(isLength),
      }),
    );
    // Where unread rows point among the data, what they point to elsewhere is an entry too.
    const isEntry = isPointedAt && [...pointedAt].some(({ area }) => area === 'data');
    if (isUnderstood || isEntry || !isExamined) return;
    const isPartlyKnown = isPointedAt || rules.length > 0;
    this.leftovers.push(...judgeUnread(explainer, section, { isPartlyKnown, hasPointer: pointer !== undefined }));
  }
}
