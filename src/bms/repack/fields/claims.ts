import type { EntryRecord } from '../trace/records.js';
import { type AddressSpace, endOf, type Range } from '../trace/trace.js';
import { CERTAIN } from './evidence.js';
import type { Rule } from './rules.js';
import { recordsOf, type Slot } from './survey/slots.js';
import type { Usage } from './survey/usage.js';

/** The rules that have been accepted, and the bytes that they explain. */
export class Claims {
  readonly rules: Rule[] = [];
  private readonly bytes = new Map<AddressSpace, Set<number>>();
  private readonly usage: Usage;
  private readonly records: readonly EntryRecord[];

  /** Only the bytes of `records` are noted: the samples and their neighbours, whose strips may overlap theirs. */
  constructor(usage: Usage, records: readonly EntryRecord[]) {
    this.usage = usage;
    this.records = records;
  }

  has(space: AddressSpace, offset: number): boolean {
    return this.bytes.get(space)?.has(offset) === true || this.usage.isPicked(space, offset, 1);
  }

  readonly isOpen = (slot: Slot): boolean => {
    const places = recordsOf(slot.strip)
      .slice(0, 7)
      .flatMap((record) => slot.place(record) ?? []);
    return places.filter((place) => this.overlaps(place)).length * 2 < Math.max(places.length, 1);
  };

  overlaps(range: Range): boolean {
    for (let offset = range.start; offset < endOf(range); offset++) if (this.has(range.space, offset)) return true;
    return false;
  }

  /** Whether every byte of a range is explained. */
  covers(range: Range): boolean {
    for (let offset = range.start; offset < endOf(range); offset++) if (!this.has(range.space, offset)) return false;
    return true;
  }

  /** Takes the best of competing rules first. Those that are not certain are passed over, and returned. */
  accept(candidates: readonly (Rule | undefined)[]): Rule[] {
    const rules = candidates.filter((rule) => rule !== undefined).sort((a, b) => b.score - a.score);
    for (const rule of rules) {
      if (rule.score < CERTAIN || !(this.isOpen(rule.slot) || this.displace(rule))) continue;
      this.rules.push(rule);
      this.noteAll(rule);
    }
    return rules.filter(({ score }) => score < CERTAIN);
  }

  /** Takes rules that may be chance, where no certain one holds. They only stop edits, so only a clearly better one displaces another. */
  acceptDoubts(rules: readonly Rule[]): void {
    const open = rules.filter(({ slot }) => this.isOpen(slot)).sort((a, b) => b.score - a.score);
    let taken = 0;
    for (const rule of open) {
      for (; open[taken].score >= rule.score + 1; taken++)
        if (this.rules.includes(open[taken])) this.noteAll(open[taken]);
      if (this.isOpen(rule.slot)) this.rules.push(rule);
    }
    for (const rule of open.slice(taken)) if (this.rules.includes(rule)) this.noteAll(rule);
  }

  /** The upper half of a sum of bytes goes with the size, so a checksum takes the place of a weaker number inside it. */
  private displace({ kind, slot, score }: Rule): boolean {
    const overlaps = ({ slot: other }: Rule): boolean =>
      other.strip === slot.strip && other.at < slot.at + slot.length && slot.at < other.at + other.length;
    const [number, another] = kind === 'checksum' ? this.rules.filter(overlaps) : [];
    if (number?.kind !== 'number' || another || number.slot.length >= slot.length || number.score >= score)
      return false;
    this.rules.splice(this.rules.indexOf(number), 1);
    return true;
  }

  private noteAll(rule: Rule): void {
    for (const record of rule.slot.strip.samples.length > 0 ? this.records : [undefined])
      this.note(rule.slot.place(record));
  }

  private note(range: Range | undefined): void {
    if (!range) return;
    const bytes = this.bytes.get(range.space) ?? new Set<number>();
    for (let offset = range.start; offset < endOf(range); offset++) bytes.add(offset);
    this.bytes.set(range.space, bytes);
  }
}
