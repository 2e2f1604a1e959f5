import type { Source } from '../../../io/index.js';
import type { Patch } from '../layout/assemble.js';
import type { Draft } from '../layout/draft.js';
import { Refusal } from '../refusal.js';
import type { Field } from '../trace/numbers.js';
import type { EntryRecord } from '../trace/records.js';
import { type AddressSpace, type Destination, isInside, type Range } from '../trace/trace.js';
import type { Analysis } from './analysis.js';
import { withBlank } from './checksums/matching.js';
import type { Leftover } from './doubts/leftovers.js';
import { CERTAIN, sumOf } from './evidence.js';
import { isUnset, type NewChecksum } from './new-checksums.js';
import type { NumberRule, RangeChecksumRule, Rule } from './rules.js';
import { ArchiveState, type CurrentEntry, type EntryState, type Rebase } from './state.js';
import { type Slot, statementOf } from './survey/slots.js';

/** Brings the fields that a script ignores or skips up to date with one draft of the new archive. */
export class FieldKeeper {
  readonly state: ArchiveState;
  readonly patches: Patch[] = [];
  /** Why this draft cannot be used. */
  refusal: Refusal | undefined;
  private readonly analysis: Analysis;
  private readonly draft: Draft;
  private readonly isForced: boolean;
  private readonly before: Map<EntryRecord, EntryState>;

  constructor(
    analysis: Analysis,
    rebase: Rebase,
    draft: Draft,
    wanted: ReadonlyMap<Destination, Source>,
    isForced: boolean,
  ) {
    const { usage, contents, archive } = analysis;
    this.analysis = analysis;
    this.draft = draft;
    this.isForced = isForced;
    this.state = new ArchiveState(usage, contents, rebase, { draft, wanted });
    this.before = new Map([...archive.entries, ...archive.unlisted].map((each) => [each.entry.origin, each]));
  }

  /** Call it after the solver has set the fields that the script uses. */
  update(checksums: readonly NewChecksum[]): void {
    for (const rule of this.analysis.rules)
      if (rule.kind === 'number') for (const entry of this.entriesOf(rule)) this.updateNumber(rule, entry);
    for (const { patch, entry } of checksums) this.patches.push(...this.rebased(patch, entry));
    for (const rule of this.analysis.rules)
      if (rule.kind === 'range' && rule.slot.strip.samples.length === 0) this.checkGaps(rule);
    for (const leftover of this.analysis.leftovers) this.checkLeftover(leftover);
  }

  /** The values that the sizes in the header should get, which the script uses only together with other fields. */
  expected(): [Field, number][] {
    return this.analysis.usedSizes.flatMap(({ slot, value }) => {
      const [read] = this.draft.trace.columns.get(statementOf(slot)) ?? [];
      return read?.field ? [[read.field, value(this.state, this.state.entries[0])]] : [];
    });
  }

  /** The checksums of stored bytes, in an order in which each comes after those that it covers. */
  rangeChecksums(): RangeChecksumRule[] {
    const { rules, archive } = this.analysis;
    const all = rules.filter((rule) => rule.kind === 'range');
    const covers = (rule: RangeChecksumRule, { slot }: RangeChecksumRule): boolean =>
      slot.strip.samples.length === 0 && isInside(slot.place() as Range, rule.range(archive, archive.entries[0]));
    // Those of records come first, and of them those of data, which a row's own checksum may cover.
    const inOrder = all
      .filter(({ slot }) => slot.strip.samples.length > 0)
      .sort((a, b) => Number(b.isOfData) - Number(a.isOfData));
    const seen = new Set(inOrder);
    const visit = (rule: RangeChecksumRule): void => {
      if (seen.has(rule)) return;
      seen.add(rule);
      for (const other of all) if (covers(rule, other)) visit(other);
      inOrder.push(rule);
    };
    for (const rule of all) visit(rule);
    return inOrder;
  }

  /** `contentOf` gives the new bytes of a space of the current trace. */
  rangePatches(rule: RangeChecksumRule, contentOf: (space: AddressSpace) => Source): Patch[] {
    const { state } = this;
    return this.entriesOf(rule).flatMap((entry) => {
      const place = rule.slot.place(entry?.entry.origin);
      const range = rule.range(state, entry as EntryState);
      if (
        !place ||
        !range.space ||
        (entry && !this.mayDiffer(rule, entry)) ||
        (entry && isUnset(place, entry.entry, this.analysis))
      )
        return [];
      const content = contentOf(state.rebase.space(range.space));
      if (!content.has(range.start, range.length)) return [];
      const field = { start: state.byte(place.space, place.start, entry?.entry), length: place.length };
      return this.rebased({ ...place, bytes: rule.sum(withBlank(content, range, field, rule.blank)) }, entry?.entry);
    });
  }

  /** Hashing all entries again would be slow, and the data of most is as it was. */
  private mayDiffer({ isOfData }: RangeChecksumRule, { newContent, entry }: EntryState): boolean {
    return !isOfData || newContent !== undefined || entry.segments.some(({ keys }) => keys);
  }

  private entriesOf(rule: Rule): (EntryState | undefined)[] {
    const { entries, unlisted } = this.state;
    if (rule.kind === 'number' && rule.isForUnlisted) return unlisted;
    if (rule.slot.strip.samples.length === 0) return [undefined];
    return rule.kind === 'number' ? [...entries, ...unlisted] : entries;
  }

  private updateNumber(rule: NumberRule, entry: EntryState | undefined): void {
    const { slot, meaning } = rule;
    const record = entry?.entry.origin;
    const earlier = (record && this.before.get(record)) as EntryState;
    const value = rule.value(this.state, entry as EntryState);
    const explained = rule.value(this.analysis.archive, earlier);
    const rival = rule.rivals?.find((other) => other.value(this.state, entry as EntryState) !== value);
    // Among doubtful explanations, one that sees no change does not clear the others.
    const isDisputed = rival !== undefined && (rival.score >= CERTAIN || rule.score < CERTAIN);
    if (value === explained && !entry?.newContent && !isDisputed) return;
    const stored = slot.valueIn(record);
    const place = slot.place(record);
    if (!place || (stored === value && !isDisputed) || this.isSolved(place, entry?.entry)) return;
    const isException = stored !== explained;
    // Zero beside content means "none", and an empty entry's fields may hold anything.
    if (isException && (earlier.size > 0 ? stored === 0 || value === explained : !entry?.newContent)) return;
    const patch = slot.patch(record, value);
    if (isException && earlier.size > 0)
      this.doubt(slot, `is ${meaning} for other entries, but not for "${record?.name}"`);
    else if (rule.score < CERTAIN || Number.isNaN(value))
      this.doubt(
        slot,
        `holds ${stored}, which may be ${value === stored ? rival?.meaning : meaning} or may equal it by chance`,
      );
    else if (rival?.meaning === meaning)
      this.doubt(slot, `holds ${stored}, which may be ${meaning} in more than one way`);
    else if (rival) this.doubt(slot, `holds ${stored}, which may be ${meaning} or may be ${rival.meaning}`);
    else if (patch) this.patches.push(...this.rebased(patch, entry?.entry));
    else
      this.refusal ??= new Refusal(
        `${meaning} would be ${value}, which ${describe(slot)} cannot hold`,
        statementOf(slot),
        { isRootCause: true },
      );
  }

  /** Where entries lie end to end, a checksum of their area is also one of their contents. A gap would tell the two apart. */
  private checkGaps({ slot, range }: RangeChecksumRule): void {
    const isFilled = (state: ArchiveState): boolean =>
      range(state, state.entries[0]).length ===
      sumOf([...state.entries, ...state.others], ({ storedSize }) => storedSize);
    if (isFilled(this.analysis.archive) && !isFilled(this.state))
      this.doubt(slot, 'is a checksum of the data, which may or may not include the gap that this edit would leave');
  }

  private checkLeftover({ slot, dependsOn, look, number, isStaleIn }: Leftover): void {
    if (isStaleIn) {
      if (isStaleIn(this.state)) this.doubt(slot, `looks like ${look}, which this edit would make wrong`);
      return;
    }
    const { entries } = this.state;
    const isLone = slot.strip.samples.length === 0;
    if (dependsOn === 'count' && entries.length === this.analysis.archive.entries.length) return;
    if (dependsOn === 'serial') {
      const added = entries.filter(({ entry }) => entry.isAdded);
      const records = added.length > 0 ? [...this.before.keys()] : [];
      const highest = records.reduce((most, record) => Math.max(most, number?.valueIn(record) ?? 0), 0);
      for (const [index, { entry }] of added.entries()) {
        const patch = number?.patch(entry.origin, highest + 1 + index);
        if (patch) this.patches.push(...this.rebased(patch, entry));
        else this.doubt(slot, `looks like ${look}, and the next one is not known`);
      }
      return;
    }
    const isAffected = ({ entry, newContent, offset }: EntryState): boolean => {
      if (!slot.place(entry.origin)) return false;
      const hasMoved = offset !== this.before.get(entry.origin)?.offset;
      if (dependsOn === 'position') return hasMoved;
      if (entry.isAdded || (entry.isRenamed && slot.hint !== 'id')) return true;
      if (dependsOn === 'anything' && hasMoved) return true;
      return (dependsOn === 'content' || dependsOn === 'anything') && newContent !== undefined;
    };
    if (isLone || entries.some(isAffected)) this.doubt(slot, `looks like ${look} that grafs cannot work out`);
  }

  private doubt(slot: Slot, problem: string): void {
    if (!this.isForced)
      this.refusal ??= new Refusal(`${describe(slot)} ${problem}`, statementOf(slot), { yieldsToForce: true });
  }

  /** Whether the script relies on this entry's field after all, so that the solver has set it. */
  private isSolved({ space, start }: Range, entry: CurrentEntry | undefined): boolean {
    const { rebase } = this.state;
    return Boolean(this.draft.solver.cells.get(rebase.space(space))?.get(rebase.byte(space, start, entry))?.locked);
  }

  /** Nothing is left of a patch for a record that has been removed. */
  private rebased(patch: Patch, entry: CurrentEntry | undefined): Patch[] {
    const { rebase } = this.state;
    const start = rebase.byte(patch.space, patch.start, entry);
    if (
      rebase.byte(patch.space, patch.start + patch.length - 1, entry) === start + patch.length - 1 ||
      patch.length === 0
    )
      return [{ ...patch, space: rebase.space(patch.space), start }];
    return [];
  }
}

function describe(slot: Slot): string {
  const { strip, read, length } = slot;
  if (read) return 'a field that the script ignores';
  const place =
    strip.samples.length > 0
      ? strip.side
        ? "next to each entry's data"
        : 'in each record'
      : `at offset ${slot.place()?.start}`;
  return `a field of ${length} byte${length === 1 ? '' : 's'} that the script skips ${place}`;
}
