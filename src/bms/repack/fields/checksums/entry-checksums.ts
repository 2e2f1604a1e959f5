import {
  baseName,
  equalBytes,
  JoinedSource,
  latin1Bytes,
  type Source,
  splitExtension,
  viewOf,
} from '../../../../io/index.js';
import { foldCase, upperCase } from '../../../language/values.js';
import { endOf, type Range, type Trace } from '../../trace/trace.js';
import { CERTAIN, sumOf, surprise } from '../evidence.js';
import type { ChecksumRule, RangeChecksumRule, Summer } from '../rules.js';
import type { ArchiveState, Contents, CurrentEntry, EntryState } from '../state.js';
import { bytesAt, integerAt, rowsOf, type Slot, type Strip, slotIn } from '../survey/slots.js';
import type { Algorithm } from './catalogue.js';
import { binaryForm, type Form, formsOf } from './forms.js';

/** Past this size only the fast algorithms are tried. */
const LARGEST_SLOW_INPUT = 2 ** 21;
const MOST_SAMPLES = 6;
/** One value must be this unlikely for its match with any algorithm of the catalogue to count. */
const CHAIN_BITS = 13;

export const summer =
  (algorithm: Algorithm, form: Form): Summer =>
  (chunks) =>
    form.encode(algorithm.of(chunks));

/** How unlikely it is that a field has these bytes by chance. */
export function evidenceOf(bytes: Uint8Array): number {
  if (bytes.length > 4) return bytes.filter((byte) => byte !== 0 && byte !== 0xff).length * 7;
  const inverted = bytes.map((byte) => ~byte);
  return Math.min(
    ...[bytes, inverted].flatMap((each) => [true, false].map((little) => surprise(integerAt(each, little)) + 1)),
  );
}

/** What it costs to take a slot for a checksum, given how the script reads it and what it calls it. */
export function slotCost({ read, length, hint, strip }: Slot): number {
  const place = strip.samples.length === 0 ? strip.place() : undefined;
  // A few bytes that are all that follows the data are seldom anything else.
  const isFooter = place && strip.length === length && endOf(place) === place.space.size;
  if (isFooter && (length < 4 || evidenceOf(rowsOf(strip)[0]) > 16)) return -4;
  const fit = read?.length === length ? 0 : strip.reads.length === 0 || length > 4 ? 2 : 5;
  return fit + (strip.cost ?? 0) + (hint === 'checksum' || hint === 'hash' || hint === 'name-hash' ? -4 : hint ? 2 : 0);
}

export function positionsOf(bytes: Uint8Array, row: Uint8Array): number[] {
  const positions: number[] = [];
  for (let at = 0; at + bytes.length <= row.length; at++) {
    let same = 0;
    while (same < bytes.length && row[at + same] === bytes[same]) same++;
    if (same === bytes.length) positions.push(at);
  }
  return positions;
}

/** A range's bytes, with those of a checksum field inside it taken as `blank`. */
export function withBlank(
  content: Source,
  range: Range,
  field: Pick<Range, 'start' | 'length'>,
  blank?: number,
): Source {
  if (blank === undefined) return content.slice(range.start, range.length);
  const before = content.slice(range.start, field.start - range.start);
  const after = content.slice(endOf(field), endOf(range) - endOf(field));
  return new JoinedSource(content.name, [before, new Uint8Array(field.length).fill(blank), after]);
}

/** What a record's checksum may be taken of. */
interface Subject {
  cost: number;
  bytesOf(sample: EntryState): Promise<Source | Uint8Array | undefined>;
  rule(slot: Slot, sum: Summer, algorithm: string): Omit<ChecksumRule, 'score'> | Omit<RangeChecksumRule, 'score'>;
}

const NAME_FORMS: [cost: number, (entry: CurrentEntry) => string][] = [
  [0, ({ storedName }) => storedName],
  [1, ({ name }) => name],
  [2, ({ storedName }) => storedName.replaceAll('\\', '/')],
  [2, ({ name }) => name.replaceAll('/', '\\')],
  [3, ({ name }) => baseName(name)],
  [3, ({ storedName }) => splitExtension(storedName)[0]],
  [3, ({ storedName }) => `${storedName}\0`],
  [4, ({ storedName }) => storedName.replace(/./gs, '$&\0')],
];

function nameSubjects(samples: EntryState[]): Subject[] {
  const seen = new Set<string>();
  return NAME_FORMS.flatMap(([cost, form]) =>
    [(text: string) => text, foldCase, upperCase].flatMap((inCase): Subject | [] => {
      // Where the names do not tell two forms apart, the plainer one stands.
      const key = samples.map(({ entry }) => inCase(form(entry))).join('\n');
      if (seen.has(key)) return [];
      seen.add(key);
      const nameBytes = (entry: CurrentEntry): Uint8Array => latin1Bytes(inCase(form(entry)));
      return {
        cost: cost + 1,
        bytesOf: async ({ entry }) => nameBytes(entry),
        rule: (slot, sum, name) => ({ kind: 'checksum', slot, sum, nameBytes, meaning: `a ${name} of the name` }),
      };
    }),
  );
}

/** The stored data, and the record's own bytes up to the strip or to a field in it. */
function storedSubjects(archive: ArchiveState, strip: Strip): Subject[] {
  const subject = (cost: number, range: RangeChecksumRule['range']): Subject => ({
    cost,
    async bytesOf(sample) {
      const { space, start, length } = range(archive, sample);
      return space?.content.has(start, length) ? space.content.slice(start, length) : undefined;
    },
    rule: (slot, sum, name) => ({
      kind: 'range',
      slot,
      sum,
      range,
      isOfData: cost < 1,
      meaning: `a ${name} of the stored entry`,
    }),
  });
  const { origin } = strip.samples[0].entry;
  const own = strip.place(origin) as Range;
  const isEncoded = strip.samples.some(({ entry }) =>
    entry.segments.some((each) => each.codec || each.cipher || each.keys),
  );
  const data = subject(0.1, (_, { space, offset, end }) => ({ space, start: offset, length: end - offset }) as Range);
  const before = origin.reads.filter(({ space, start }) => space === own.space && start < own.start).slice(0, 3);
  const ends = strip.reads.length > 0 ? strip.reads.map(({ start }) => start - own.start) : [0];
  const rows = before.flatMap(({ statement }) =>
    ends.slice(-2).map((at) =>
      subject(4, (state, { entry }) => {
        const from = entry.origin.reads.find((read) => read.statement === statement);
        const to = strip.place(entry.origin);
        if (!from || !to) return { space: own.space, start: 0, length: -1 };
        const start = state.byte(from.space, from.start, entry);
        return { space: from.space, start, length: state.byte(to.space, to.start + at, entry) - start };
      }),
    ),
  );
  // A checksum that starts its row is of the rest of the row.
  const rest = subject(4, (state, { entry }) => {
    const field = strip.place(entry.origin);
    const last = entry.origin.reads.findLast(({ space, start }) => space === field?.space && start >= field.start);
    if (!field || !last) return { space: own.space, start: 0, length: -1 };
    const start = state.byte(field.space, endOf(field) - 1, entry) + 1;
    return { space: field.space, start, length: state.byte(last.space, endOf(last) - 1, entry) + 1 - start };
  });
  return [...(isEncoded ? [data] : []), ...rows, ...(before.length === 0 && strip.reads.length > 0 ? [rest] : [])];
}

/** Finds the checksums of content and the hashes of names in entries' records. */
export class EntryChecksums {
  private readonly trace: Trace;
  private readonly archive: ArchiveState;
  private readonly catalogue: Algorithm[];
  private readonly content: Subject;
  private readonly sums = new Map<Subject, Map<EntryState, Map<Algorithm, bigint | undefined>>>();

  constructor(trace: Trace, archive: ArchiveState, contents: Contents, catalogue: Algorithm[]) {
    this.trace = trace;
    this.archive = archive;
    this.catalogue = catalogue;
    this.content = {
      cost: 0,
      bytesOf: ({ entry }) => contents.of(entry.origin),
      rule: (slot, sum, name) => ({ kind: 'checksum', slot, sum, meaning: `a ${name} of the entry` }),
    };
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
    const subjects = [this.content, ...storedSubjects(this.archive, strip), ...nameSubjects(strip.samples)];
    for (const subject of subjects.sort((a, b) => a.cost - b.cost)) {
      const matches = async (isFast: boolean): Promise<(ChecksumRule | RangeChecksumRule)[]> => {
        const rules = [];
        for (const algorithm of this.catalogue)
          if ((algorithm.cost === 0) === isFast) rules.push(...(await this.match(strip, samples, subject, algorithm)));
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
      const sum = await this.sumOf(this.content, first, algorithm, true);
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
  ): Promise<bigint | undefined> {
    const bySample = this.sums.get(subject) ?? new Map();
    const known: Map<Algorithm, bigint | undefined> = bySample.get(sample) ?? new Map();
    this.sums.set(subject, bySample.set(sample, known));
    if (known.has(algorithm)) return known.get(algorithm);
    const input = await subject.bytesOf(sample);
    const chunks = input instanceof Uint8Array ? [input] : input?.chunks();
    const isSlow =
      isSearch && !(input instanceof Uint8Array) && (input?.size ?? 0) * algorithm.cost > LARGEST_SLOW_INPUT * 6;
    if (!chunks || isSlow) return undefined;
    return known.set(algorithm, algorithm.of(chunks)).get(algorithm);
  }

  private async match(
    strip: Strip,
    samples: { sample: EntryState; row: Uint8Array }[],
    subject: Subject,
    algorithm: Algorithm,
  ): Promise<(ChecksumRule | RangeChecksumRule)[]> {
    const sums = [];
    for (const { sample } of samples.slice(0, 2)) sums.push(await this.sumOf(subject, sample, algorithm, true));
    const guesses = plainForms(algorithm, sums, samples);
    if (sums.length === 2 && !sums.includes(undefined))
      guesses.push(...seededForms(algorithm, sums as bigint[], samples));
    const rules = [];
    for (const { form, at } of guesses) {
      const slot = slotIn(this.trace, strip, at, form.length);
      const matched = new Map<string, number>();
      let misses = 0;
      for (const { sample, row } of samples) {
        const found = row.subarray(at, at + slot.length);
        const sum = await this.sumOf(subject, sample, algorithm, false);
        if (sum !== undefined && equalBytes(form.encode(sum), found)) matched.set(found.join(), evidenceOf(found));
        else if (found.some(Boolean) && ++misses > 1) break;
      }
      if (!slot.read && matched.size * 2 <= new Set(samples.map(({ row }) => row.join())).size) continue;
      // One entry may be damaged, or may have been edited by a tool that left its checksum alone.
      if (misses > (slot.length >= 4 && matched.size > 1 ? 1 : 0)) continue;
      const cost = 3 + subject.cost + algorithm.cost + form.cost + slotCost(slot) + misses * 24;
      const score = sumOf(matched.values(), (bits) => bits) - cost;
      if (score >= CERTAIN) rules.push({ ...subject.rule(slot, summer(algorithm, form), algorithm.name), score });
    }
    return rules;
  }
}

/** The forms and places in which the first samples' rows hold their sums. */
function plainForms(
  algorithm: Algorithm,
  sums: (bigint | undefined)[],
  samples: { row: Uint8Array }[],
): { form: Form; at: number }[] {
  return formsOf(algorithm).flatMap((form) => {
    if (form.length > samples[0].row.length) return [];
    const places = sums.map((sum, index) =>
      sum === undefined ? [] : positionsOf(form.encode(sum), samples[index].row),
    );
    // A byte or two match in one row by chance, so they count only where the other row agrees or holds none.
    const holds = (at: number): boolean =>
      form.length >= 4 ||
      places.every(
        (own, index) => own.includes(at) || !samples[index].row.subarray(at, at + form.length).some(Boolean),
      );
    return [...new Set(places.flat())].filter(holds).map((at) => ({ form, at }));
  });
}

/** A known sum with a constant XORed or added, which two samples show. */
function* seededForms(
  { width }: Algorithm,
  sums: bigint[],
  samples: { row: Uint8Array }[],
): Generator<{ form: Form; at: number }> {
  if (width > 4 || sums[0] === sums[1]) return;
  const views = samples.slice(0, 2).map(({ row }) => viewOf(row));
  for (const length of [4, 2].filter((each) => each <= width)) {
    const modulus = 256 ** length;
    const [one, other] = sums.map((sum) => Number(sum) % modulus);
    const read = (view: DataView, at: number, little: boolean): number =>
      length === 4 ? view.getUint32(at, little) : view.getUint16(at, little);
    for (let at = 0; at + length <= samples[0].row.length; at++) {
      for (const little of [true, false]) {
        const first = read(views[0], at, little);
        const second = read(views[1], at, little);
        const cost = length * 8 + 6;
        if (first === one) continue;
        if ((first ^ one) === (second ^ other))
          yield { at, form: binaryForm(length, little, cost, (sum) => sum ^ BigInt((first ^ one) >>> 0)) };
        if ((first - one - second + other) % modulus === 0)
          yield { at, form: binaryForm(length, little, cost, (sum) => sum + BigInt(first - one)) };
      }
    }
  }
}
