import { equalBytes } from '../../../../io/index.js';
import type { Trace } from '../../trace/trace.js';
import { CERTAIN, sumOf } from '../evidence.js';
import type { ChecksumRule, RangeChecksumRule } from '../rules.js';
import type { ArchiveState, Contents, EntryState } from '../state.js';
import { bytesAt, rowsOf, type Slot, type Strip, slotIn } from '../survey/slots.js';
import type { Algorithm } from './catalogue.js';
import { formsOf, type Sum, summer, sumWith } from './forms.js';
import { keyedForms } from './keyed-forms.js';
import { evidenceOf, type Placement, positionsOf, slotCost } from './matching.js';
import { contentSubjects, nameSubjects, type Subject, storedSubjects } from './subjects.js';

/** Past this size only the fast algorithms are tried. */
const LARGEST_SLOW_INPUT = 2 ** 21;
const MOST_SAMPLES = 6;
/** One value must be this unlikely for its match with any algorithm of the catalogue to count. */
const CHAIN_BITS = 13;
/** Unusual subjects are tried only with the usual algorithms. */
const COSTLIEST_FOR_RARE = 2;

/** Finds the checksums of content and the hashes of names in entries' records. */
export class EntryChecksums {
  private readonly trace: Trace;
  private readonly archive: ArchiveState;
  private readonly catalogue: Algorithm[];
  /** The whole content comes first. */
  private readonly ofContent: Subject[];
  private readonly alignment: number;
  private readonly sums = new Map<Subject, Map<EntryState, Map<Algorithm, Sum>>>();

  constructor(trace: Trace, archive: ArchiveState, contents: Contents, catalogue: Algorithm[], alignment: number) {
    this.trace = trace;
    this.archive = archive;
    this.catalogue = catalogue;
    this.alignment = alignment;
    this.ofContent = contentSubjects(contents);
  }

  /** The candidates for a strip, from one subject after another, so that the caller can stop when all is explained. */
  async *candidates(strip: Strip): AsyncGenerator<(ChecksumRule | RangeChecksumRule)[]> {
    const rows = rowsOf(strip);
    const bySize = strip.samples
      .map((sample, index) => ({ sample, row: rows[index] }))
      .sort((a, b) => a.sample.size - b.sample.size);
    // The sums of a few bytes are alike in many algorithms.
    const telling = [
      ...bySize.filter(({ sample }) => sample.size >= 8),
      ...bySize.filter(({ sample }) => sample.size < 8),
    ];
    const quick = telling.filter(({ sample }, rank) => rank < 2 || sample.size < LARGEST_SLOW_INPUT);
    // Only a long entry tells sums apart that differ in where they wrap around.
    const longest = quick.toSorted((a, b) => a.sample.size - b.sample.size).slice(-1);
    const samples = [...new Set([...quick.slice(0, MOST_SAMPLES - 1), ...longest])];
    const subjects = [
      ...this.ofContent,
      ...storedSubjects(this.archive, strip, this.alignment),
      ...nameSubjects(strip.samples),
    ];
    for (const subject of subjects.sort((a, b) => a.cost - b.cost)) {
      if (subject.isShownBy?.(samples.map(({ sample }) => sample)) === false) continue;
      const matches = async (isFast: boolean): Promise<(ChecksumRule | RangeChecksumRule)[]> => {
        const rules = [];
        for (const algorithm of this.catalogue) {
          const isTried =
            (algorithm.cost === 0) === isFast && (!subject.isRare || algorithm.cost <= COSTLIEST_FOR_RARE);
          if (isTried && (algorithm.onlyOf ?? subject.kind) === subject.kind)
            rules.push(...(await this.match(strip, samples, subject, algorithm)));
        }
        return rules;
      };
      const fast = await matches(true);
      // Half of an Adler-32 is much like a plain sum, so short matches wait for their rivals.
      yield fast.filter(({ slot }) => slot.length >= 4);
      // A long row in a section that may be anything is not worth the slow algorithms.
      const slow = strip.cost && strip.length > 16 ? [] : await matches(false);
      yield [...fast.filter(({ slot }) => slot.length < 4), ...slow];
    }
  }

  /** Whether a slot in the first entry's record holds a known checksum of that entry. */
  async isOfFirstEntry(slot: Slot): Promise<boolean> {
    const [first] = slot.strip.samples;
    const cell = bytesAt(slot.place(first.entry.origin));
    if (!cell || evidenceOf(cell) < CHAIN_BITS) return false;
    for (const algorithm of this.catalogue) {
      const sum = await this.sumOf(this.ofContent[0], first, algorithm, true);
      const forms = formsOf(algorithm).filter(({ length }) => length === cell.length);
      if (sum !== undefined && forms.some((form) => equalBytes(form.encode(sum), cell))) return true;
    }
    return false;
  }

  private async sumOf(
    subject: Subject,
    sample: EntryState,
    algorithm: Algorithm,
    isSearch: boolean,
  ): Promise<Sum | undefined> {
    const bySample = this.sums.get(subject) ?? new Map();
    const known: Map<Algorithm, Sum> = bySample.get(sample) ?? new Map();
    this.sums.set(subject, bySample.set(sample, known));
    if (known.has(algorithm)) return known.get(algorithm);
    const input = await subject.bytesOf(sample);
    if (!input || (isSearch && input.size * algorithm.cost > LARGEST_SLOW_INPUT * 6)) return undefined;
    return known.set(algorithm, sumWith(algorithm, input)).get(algorithm);
  }

  private async match(
    strip: Strip,
    samples: { sample: EntryState; row: Uint8Array }[],
    subject: Subject,
    algorithm: Algorithm,
  ): Promise<(ChecksumRule | RangeChecksumRule)[]> {
    const sums = [];
    for (const { sample } of samples.slice(0, 2)) sums.push(await this.sumOf(subject, sample, algorithm, true));
    const rows = samples.slice(0, 2).map(({ row }) => row);
    const guesses = plainForms(algorithm, sums, rows);
    if (sums.length === 2 && !sums.includes(undefined)) guesses.push(...keyedForms(algorithm, sums as Sum[], rows));
    const rules = [];
    for (const { form, at } of guesses) {
      const slot = slotIn(this.trace, strip, at, form.length);
      if (subject.includes?.(slot, samples[0].sample)) continue;
      const matched = new Map<string, number>();
      const missed: EntryState[] = [];
      for (const { sample, row } of samples) {
        const found = row.subarray(at, at + slot.length);
        const sum = await this.sumOf(subject, sample, algorithm, false);
        const news = form.isFitted ? found.map((byte, index) => byte ^ rows[0][at + index]) : found;
        if (sum !== undefined && equalBytes(form.encode(sum), found)) matched.set(found.join(), evidenceOf(news));
        else if (found.some(Boolean) && missed.push(sample) > 1) break;
      }
      if (!slot.read && matched.size * 2 <= new Set(samples.map(({ row }) => row.join())).size) continue;
      // The sum of bytes that are the same in every record is no checksum.
      if (matched.size === 1 && subject.kind === 'stored' && samples.length > 2) continue;
      // One entry may be damaged, or may have been edited by a tool that left its checksum alone.
      if (missed.length > (slot.length >= 4 && matched.size > 1 ? 1 : 0)) continue;
      // If that is the longest one, the checksum may rather stop after so many bytes.
      if (missed.some((odd) => samples.every(({ sample }) => sample === odd || sample.size < odd.size))) continue;
      const cost = 3 + subject.cost + algorithm.cost + form.cost + slotCost(slot) + missed.length * 24;
      const score = sumOf(matched.values(), (bits) => bits) - cost;
      if (score >= CERTAIN) rules.push({ ...subject.rule(slot, summer(algorithm, form), algorithm.name), score });
    }
    return rules;
  }
}

/** The forms and places in which the first samples' rows hold their sums. */
function plainForms(algorithm: Algorithm, sums: (Sum | undefined)[], rows: Uint8Array[]): Placement[] {
  return formsOf(algorithm).flatMap((form) => {
    if (form.length > rows[0].length) return [];
    const places = sums.map((sum, index) => (sum ? positionsOf(form.encode(sum), rows[index]) : []));
    // A byte or two match in one row by chance, so they count only where the other row agrees or holds none.
    const holds = (at: number): boolean =>
      form.length >= 4 ||
      places.every((own, index) => own.includes(at) || !rows[index].subarray(at, at + form.length).some(Boolean));
    return [...new Set(places.flat())].filter(holds).map((at) => ({ form, at }));
  });
}
