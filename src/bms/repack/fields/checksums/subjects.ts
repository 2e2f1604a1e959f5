import {
  alignUp,
  baseName,
  JoinedSource,
  latin1Bytes,
  MemorySource,
  type Source,
  splitExtension,
} from '../../../../io/index.js';
import { foldCase, upperCase } from '../../../language/values.js';
import { endOf, isInside, type Range } from '../../trace/trace.js';
import type { ChecksumRule, RangeChecksumRule, Summer } from '../rules.js';
import type { ArchiveState, Contents, CurrentEntry, EntryState } from '../state.js';
import type { Slot, Strip } from '../survey/slots.js';

/** What a record's checksum may be taken of. */
export interface Subject {
  kind: 'content' | 'name' | 'stored';
  cost: number;
  /** Few formats sum this. */
  isRare?: boolean;
  /** Whether these entries can tell it from a plainer subject. */
  isShownBy?(samples: EntryState[]): boolean;
  /** Whether a slot is itself among the bytes that are summed. */
  includes?(slot: Slot, sample: EntryState): boolean;
  bytesOf(sample: EntryState): Promise<Source | undefined>;
  rule(slot: Slot, sum: Summer, algorithm: string): Omit<ChecksumRule, 'score'> | Omit<RangeChecksumRule, 'score'>;
}

/** To stay quick, some games check only the start of each entry. */
const HEAD_LENGTHS = [16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 65_536];

/** An entry's content: whole, which comes first, or its start, or joined to its name. */
export function contentSubjects(contents: Contents): Subject[] {
  const subject = (cost: number, of: string, input: ChecksumRule['input'], coversName = false): Subject => ({
    kind: 'content',
    cost,
    isRare: cost > 0,
    bytesOf: async ({ entry }) => input(entry, await contents.of(entry.origin)),
    rule: (slot, sum, name) => ({
      kind: 'checksum',
      slot,
      sum,
      input,
      coversName,
      coversContent: true,
      meaning: `a ${name} of ${of}`,
    }),
  });
  const withName = (cost: number, join: (name: Uint8Array, content: Source) => (Uint8Array | Source)[]): Subject =>
    subject(
      cost,
      'the name and the entry',
      ({ storedName }, content) => new JoinedSource(content.name, join(latin1Bytes(storedName), content)),
      true,
    );
  return [
    subject(0, 'the entry', (_, content) => content),
    withName(5, (name, content) => [name, content]),
    withName(6, (name, content) => [name, new Uint8Array(1), content]),
    withName(6, (name, content) => [content, name]),
    ...HEAD_LENGTHS.map((length) => ({
      ...subject(7, "the entry's start", (_, content) => content.slice(0, Math.min(content.size, length))),
      isShownBy: (samples: EntryState[]) => samples.some(({ size }) => size > length),
    })),
  ];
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

export function nameSubjects(samples: EntryState[]): Subject[] {
  const seen = new Set<string>();
  return NAME_FORMS.flatMap(([cost, form]) =>
    [(text: string) => text, foldCase, upperCase].flatMap((inCase): Subject | [] => {
      // Where the names do not tell two forms apart, the plainer one stands.
      const key = samples.map(({ entry }) => inCase(form(entry))).join('\n');
      if (seen.has(key)) return [];
      seen.add(key);
      const input = (entry: CurrentEntry): Source => new MemorySource(latin1Bytes(inCase(form(entry))));
      return {
        kind: 'name',
        cost: cost + 1,
        bytesOf: async ({ entry }) => input(entry),
        rule: (slot, sum, name) => ({
          kind: 'checksum',
          slot,
          sum,
          input,
          coversName: true,
          coversContent: false,
          meaning: `a ${name} of the name`,
        }),
      };
    }),
  );
}

/** The stored data, and the record's own bytes up to the strip or to a field in it. */
export function storedSubjects(archive: ArchiveState, strip: Strip, alignment: number): Subject[] {
  const subject = (cost: number, range: RangeChecksumRule['range']): Subject => ({
    kind: 'stored',
    cost,
    includes: (slot, sample) => isInside(slot.place(sample.entry.origin) as Range, range(archive, sample)),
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
  const padded = subject(
    0.9,
    (_, { space, offset, end }) => ({ space, start: offset, length: alignUp(end - offset, alignment) }) as Range,
  );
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
  // A checksum near the start of its row is of the rest of the row.
  const fieldEnds = strip.reads.length > 0 ? strip.reads.slice(0, 2).map((read) => endOf(read) - own.start) : [];
  const rests = (before.length < 3 ? [...new Set([...fieldEnds, strip.length])] : []).map((at) =>
    subject(4, (state, { entry }) => {
      const field = strip.place(entry.origin);
      const last = entry.origin.reads.findLast(({ space, start }) => space === field?.space && start >= field.start);
      if (!field || !last) return { space: own.space, start: 0, length: -1 };
      const start = state.byte(field.space, field.start + at - 1, entry) + 1;
      return { space: field.space, start, length: state.byte(last.space, endOf(last) - 1, entry) + 1 - start };
    }),
  );
  return [...(isEncoded ? [data] : []), ...(alignment > 1 ? [{ ...padded, isRare: true }] : []), ...rows, ...rests];
}
