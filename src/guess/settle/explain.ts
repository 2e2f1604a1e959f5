import { alignUp } from '../../io/index.js';
import { constant, type Formula, type Stop } from '../layout.js';
import { best, range } from '../rows.js';
import { countBits } from '../search/drafts.js';
import { HEAD_BYTES } from '../search/places.js';
import type { Field, Range } from '../subject.js';

/** A way for a script to arrive at a number, and the evidence that it is no coincidence. */
export interface Explanation<Way> {
  way: Way;
  bits: number;
}

export const ofField = (field: Field, add = 0, times = 1): Formula => ({ terms: [{ of: field, times }], add });

const likeliest = <Way>(options: Explanation<Way>[]): Explanation<Way> =>
  best(options, ({ bits }) => bits) ?? options[0];

/** A header's size may be added to a pointer, and a count or a tag may be where it leads. */
const MOST_ADDED = 64;
const SECTORS = [2048, 512, 16, 4];

/** A constant is fine for a place in the header. Farther on it fits this file alone. */
export function isOnlyThisFile({ terms, add }: Formula): boolean {
  return terms.length === 0 && add > HEAD_BYTES && !(add <= 2 ** 16 && add % 2048 === 0);
}

/** The ways in which `fields` may point to a place, in a file of `size` bytes. They may count from the entries' `base`. */
function pointersTo(place: number, fields: readonly Field[], size: number, base = 0): Explanation<Formula>[] {
  const options: Explanation<Formula>[] = [];
  const rarity = (value: number): number => Math.min(Math.log2(value) + 1, 16);
  const addedCost = (add: number): number => (add === 0 ? 0 : 3 + Math.log2(Math.abs(add)) / 2 + Number(add % 4 !== 0));
  for (const field of fields) {
    const { value, type } = field;
    // Half of a wider pointer would do for this file, and not for a larger one.
    const doubt = field.doubt + Number(type.bytes === 2);
    if (type.bytes < 2) continue;
    const add = place - value;
    if (add === 0 || (add > 0 && value > 128 && (add <= MOST_ADDED || add === base || add === field.at + type.bytes)))
      options.push({ way: ofField(field, add), bits: rarity(value) - doubt - addedCost(add) });
    if (SECTORS.includes(place / value))
      options.push({ way: ofField(field, 0, place / value), bits: rarity(value) - doubt - 2 });
    const fromEnd = place - (size - value);
    if (
      value > 32 &&
      fromEnd >= -MOST_ADDED &&
      fromEnd <= 8 &&
      (place > size / 8 || (fromEnd === 0 && type.bytes >= 4))
    ) {
      const terms = [
        { of: 'fileSize' as const, times: 1 },
        { of: field, times: -1 },
      ];
      options.push({ way: { terms, add: fromEnd }, bits: rarity(value) - doubt - 1 - addedCost(fromEnd) / 2 });
    }
  }
  return options;
}

export function explainStart(place: number, fields: readonly Field[], size: number, base = 0): Explanation<Formula> {
  const fixed = constant(place);
  const bits = isOnlyThisFile(fixed) ? -6 : Math.max(4 - Math.log2(place / 32 + 1), 0);
  return likeliest([{ way: fixed, bits }, ...pointersTo(place, fields, size, base)]);
}

/** For a place other than the table's start, which may also be given by where the table is. */
export function explainPlace(
  place: number,
  fields: readonly Field[],
  size: number,
  table?: Range,
  { count, alignment } = { count: 0, alignment: 1 },
): Formula {
  const options = [explainStart(place, fields, size)];
  if (place === 0) return constant(0);
  // A short header, or the first sector, ends in the same place in every archive, whatever number happens to equal it.
  const isFixed = place <= 128 || (place <= 4096 && Number.isInteger(Math.log2(place)));
  if (isFixed && (!table || place < table[0])) options.push({ way: constant(place), bits: 8.5 });
  if (table) {
    const [start, end] = table;
    const after = (add: number, roundUpTo?: number): Formula => ({
      terms: [{ of: 'tableEnd', times: 1 }],
      add,
      roundUpTo,
    });
    const gap = place - end;
    // A constant place behind the table would not survive a longer table.
    if (gap >= 0 && options[0].way.terms.length === 0) options[0].bits = -6;
    if (place === start) options.push({ way: { terms: [{ of: 'table', times: 1 }], add: 0 }, bits: 5 });
    if (gap >= 0 && gap <= HEAD_BYTES) options.push({ way: after(gap), bits: gap === 0 ? 9 : 3 - Math.log2(gap) / 2 });
    const step = [4096, 2048, 512, 256, 128, 64, 32, 16, 8, 4].find((each) => alignUp(end, each) === place);
    if (step && gap > 0)
      options.push({ way: after(0, step === 4096 && gap < 2048 ? 2048 : step), bits: step > 8 ? 5 : 2 });
    for (const add of count > 2 ? [0, 4, 8] : []) {
      const times = (gap - add) / count;
      if (Number.isInteger(times) && times > 0 && times <= 600)
        options.push({
          way: { terms: [...after(0).terms, { of: 'count', times }], add },
          bits: Math.log2(count) - add / 4,
        });
    }
    if (count > 2 && place < start && (start - place) % count === 0) {
      const terms: Formula['terms'] = [
        { of: 'table', times: 1 },
        { of: 'count', times: (place - start) / count },
      ];
      options.push({ way: { terms, add: 0 }, bits: Math.log2(count) });
    }
    // A field may give the size of what follows the rows, or of that together with them.
    for (const [of, from] of [
      ['tableEnd', end],
      ['table', start],
    ] as const) {
      for (const field of fields) {
        const add = place - from - field.value;
        if (field.type.bytes < 2 || field.value < 16 || add < 0) continue;
        const terms = [
          { of, times: 1 },
          { of: field, times: 1 },
        ];
        const bits = Math.min(Math.log2(field.value), 12) - field.doubt;
        if (add <= 16) options.push({ way: { terms, add }, bits: bits - (add > 0 ? 3 : 0) });
        if (add > 0 && add < alignment && place % alignment === 0 && field.type.bytes >= 4)
          options.push({ way: { terms, add: 0, roundUpTo: alignment }, bits: bits - Math.log2(alignment) / 4 - 1 });
      }
    }
  }
  return likeliest(options).way;
}

/**
 * Where rows follow other arrays, they start so many bytes an entry after a pointer or the header. `first` is where
 * the earliest array starts that is known.
 */
export function explainStartAfterArrays(
  place: number,
  stop: Stop,
  fields: readonly Field[],
  first: number,
): Formula | undefined {
  const counted = stop.kind === 'count' && stop.count.add === 0 ? stop.count.terms[0]?.of : undefined;
  if (typeof counted !== 'object' || counted.from === 'table') return undefined;
  const pointers = fields.filter(({ type, value, doubt }) => type.bytes >= 4 && doubt < 4.5 && value > HEAD_BYTES);
  const headerEnd = counted.at + counted.type.bytes;
  const headers = first < place && first <= MOST_ADDED * 2 ? [first] : range(headerEnd, headerEnd + MOST_ADDED);
  const anchors = [
    ...pointers.flatMap((field) => [0, 4].map((add) => ({ at: field.value + add, way: ofField(field, add) }))),
    ...(counted.from === 'start' ? headers.map((at) => ({ at, way: constant(at) })) : []),
  ];
  const bytesEach = (at: number): number => (place - at) / counted.value;
  const anchor = anchors.find(({ at }) => Number.isInteger(bytesEach(at)) && bytesEach(at) > 0 && bytesEach(at) <= 600);
  return anchor && { ...anchor.way, terms: [...anchor.way.terms, { of: counted, times: bytesEach(anchor.at) }] };
}

/** What is known about the end of some rows. */
export interface Ending {
  count: number;
  range: Range;
  /** One more row follows them, which a count may include. */
  hasEndRow: boolean;
  regionSize: number;
  /** What the next row lacks, if anything. */
  blank?: 'name' | 'numbers';
  meetsData: boolean;
}

export function explainStop(ending: Ending, fieldsWith: (value: number) => Field[]): Explanation<Stop> {
  const { count, range, hasEndRow, regionSize, blank, meetsData } = ending;
  const [start, end] = range;
  const options: Explanation<Stop>[] = [{ way: { kind: 'count', count: constant(count) }, bits: 0 }];
  const offer = (value: number, bits: number, way: (field: Field) => Stop): void => {
    const field = best(fieldsWith(value), ({ doubt }) => -doubt);
    if (field) options.push({ way: way(field), bits: bits - field.doubt });
  };
  const counted =
    (add: number) =>
    (field: Field): Stop => ({ kind: 'count', count: ofField(field, add) });
  offer(count, countBits(count), counted(0));
  offer(count + 1, countBits(count) - (hasEndRow ? 0.5 : 5), counted(-1));
  offer(count - 1, countBits(count) - 6, counted(1));
  if (!hasEndRow) {
    for (const add of [0, -4, -8]) {
      offer(end - start - add, countBits(count) - 0.5 + add / 2, (field) => {
        return {
          kind: 'end',
          end: {
            terms: [
              { of: 'table', times: 1 },
              { of: field, times: 1 },
            ],
            add,
          },
        };
      });
    }
    // A field may give where the data starts, after a mark that ends the rows.
    for (const mark of [0, 1, 2, 4])
      offer(end + mark, countBits(count) - 3 - mark / 2, (field) => ({ kind: 'end', end: ofField(field, -mark) }));
    if (regionSize - end <= 32) {
      const way: Stop = { kind: 'end', end: { terms: [{ of: 'fileSize', times: 1 }], add: end - regionSize } };
      options.push({ way, bits: end === regionSize ? 3 : 1.8 });
    }
  }
  if (meetsData) options.push({ way: { kind: 'first-data' }, bits: 2.5 });
  if (blank) options.push({ way: { kind: 'blank', of: blank }, bits: 2 });
  return likeliest(options);
}
