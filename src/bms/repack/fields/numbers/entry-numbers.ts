import { alignUp } from '../../../../io/index.js';
import { endOf, listIn, type Range } from '../../trace/trace.js';
import { mayMeasure, POSSIBLE, type Quantity, type Scale, sumOf, surprise, withHint } from '../evidence.js';
import type { NumberRule } from '../rules.js';
import type { ArchiveState, EntryState } from '../state.js';
import type { Landmark } from '../survey/landmarks.js';
import type { NumberSlot } from '../survey/slots.js';

/** Something about one entry that a field of its record may hold. */
interface Measure {
  meaning: string;
  quantity: Quantity;
  cost: number;
  /** Whether it may also be counted in sectors, or rounded. */
  scales?: boolean;
  /** It is the length of the entry's name. */
  isOfName?: boolean;
  of(archive: ArchiveState, entry: EntryState): number;
}

interface Candidate {
  measure: Measure;
  scale: Scale;
  /** The measure of each sample. */
  measured: number[];
}

/** A padded size often includes a small header of the entry's own. */
const ENTRY_HEADER_LENGTHS = [1, 4, 8, 12, 16, 32];
const SMALLEST_TELLING_NUMBER = 16;
const MOST_BASES = 8;
const MOST_REPEAT_BITS = 12;
/** A smaller number is rather a type or a flag, even if all names have that length. */
const SHORTEST_TELLING_NAME = 5;

const next = (archive: ArchiveState, { index }: EntryState): EntryState | undefined =>
  index < 0 ? undefined : archive.entries[index + 1];
const previous = (archive: ArchiveState, { index }: EntryState): EntryState | undefined => archive.entries[index - 1];

/** For each entry, the sum of the sizes before it, each rounded up to `unit`. */
const paddedSums =
  (unit: number) =>
  (entries: EntryState[]): number[] => {
    const sums = [0];
    for (const { size } of entries) sums.push(sums[sums.length - 1] + alignUp(size, unit));
    return sums;
  };

function sizeMeasures(alignment: number): Measure[] {
  const size = (meaning: string, cost: number, of: Measure['of'], scales = true): Measure => ({
    meaning,
    quantity: 'size',
    cost,
    scales,
    of,
  });
  return [
    size("the entry's size", 0, (_, entry) => entry.size),
    size("the entry's stored size", 0.1, (_, entry) => entry.storedSize),
    size("the entry's stored size", 1, (_, { offset, end }) => end - offset),
    ...ENTRY_HEADER_LENGTHS.map((header) =>
      size("the entry's padded size", 5, (_, entry) => entry.storedSize + header),
    ),
    size('the sum of the sizes before the entry', 3, (_, { sizeBefore }) => sizeBefore, false),
    size('the sum of the sizes up to the entry', 3, (_, entry) => entry.sizeBefore + entry.size, false),
    ...[...new Set([4, 16, 2048, alignment])]
      .map(paddedSums)
      .map((sums) =>
        size(
          'the sum of the padded sizes before the entry',
          5,
          (archive, { index }) => archive.total(sums)[index] ?? Number.NaN,
          false,
        ),
      ),
    ...[previous, next].map((neighbour) =>
      size(
        "a neighbouring entry's size",
        4,
        (archive, entry) => neighbour(archive, entry)?.storedSize ?? Number.NaN,
        false,
      ),
    ),
    // In a ring, the first entry follows the last.
    ...[-1, 1].map((side) =>
      size(
        "a neighbouring entry's size",
        5,
        ({ entries }, { index }) => entries.at((index + side) % entries.length)?.storedSize ?? 0,
        false,
      ),
    ),
    size(
      'the room up to the next entry',
      3,
      (archive, entry) =>
        (next(archive, entry)?.offset ?? (entry.space ? archive.sizeOf(entry.space) : 0)) - entry.offset,
      false,
    ),
    size('what packing saves', 3, (_, entry) => entry.size - entry.storedSize, false),
    size("the entry's offset and size, XORed", 6, (_, entry) => (entry.offset ^ entry.storedSize) >>> 0, false),
    { ...size("the name's length", 1, (_, { entry }) => entry.storedName.length), isOfName: true },
    size("the record's length", 3, (_, { entry, storedSize }) => entry.storedName.length + storedSize),
    {
      meaning: 'the distance from the entry to the end of the file',
      quantity: 'offset',
      cost: 4,
      of: (archive, { space, offset }) => (space ? archive.sizeOf(space) - offset : Number.NaN),
    },
    { meaning: "the entry's index", quantity: 'count', cost: 0, of: (_, { rank }) => rank },
  ];
}

/** The places of an entry that its record may point to: its data, and each of its reads. */
function placeMeasures(example: EntryState): (Measure & { space: Range['space'] | undefined })[] {
  const offset = { quantity: 'offset', scales: true, space: example.space } as const;
  const places = [
    { ...offset, meaning: "the entry's offset", cost: 0, of: (_: ArchiveState, entry: EntryState) => entry.offset },
    { ...offset, meaning: "the entry's end", cost: 1, of: (_: ArchiveState, entry: EntryState) => entry.end },
  ];
  const { reads } = example.entry.origin;
  const starts = reads.filter(
    (read, at) => read.text || read.start !== endOf(reads[at - 1] ?? { start: -1, length: 0 }),
  );
  for (const { statement, space } of starts.slice(0, MOST_BASES)) {
    const of = (archive: ArchiveState, { entry }: EntryState): number => {
      const read = entry.origin.reads.find((each) => each.statement === statement);
      return read ? archive.byte(read.space, read.start, entry) : Number.NaN;
    };
    places.push({ ...offset, space, meaning: "the offset of the entry's header or name", cost: 0.5, of });
  }
  // The first entry's link back is zero, and the last one's link onward is zero or its own end.
  const links = [
    [next, false],
    [next, true],
    [previous, false],
  ] as const;
  const ofNeighbours = links.flatMap(([neighbour, endsAtData]) =>
    places.map((place) => ({
      ...place,
      meaning: "a neighbouring entry's offset",
      cost: place.cost + 3,
      of(archive: ArchiveState, entry: EntryState) {
        const other = neighbour(archive, entry);
        return other ? place.of(archive, other) : endsAtData ? entry.end : Number.NaN;
      },
    })),
  );
  return [...places, ...ofNeighbours];
}

/** Whether a slot's value takes the same step from each entry to the next. */
function countsUp({ values, strip: { samples } }: NumberSlot): boolean {
  const step = values.length > 2 ? (values[1] - values[0]) / (samples[1].rank - samples[0].rank) : 1;
  return step !== 0 && values.every((value, at) => value - values[0] === step * (samples[at].rank - samples[0].rank));
}

/** Explains the numbers that each entry's record has. */
export class EntryNumbers {
  private readonly archive: ArchiveState;
  private readonly measures: Measure[];
  private readonly scales: Scale[];
  private readonly measured = new Map<string, Candidate[]>();
  private readonly scaled = new Map<string, Map<number, Candidate[]>>();

  constructor(archive: ArchiveState, example: EntryState, landmarks: Landmark[], alignment: number, scales: Scale[]) {
    this.archive = archive;
    this.scales = scales;
    this.measures = sizeMeasures(alignment);
    for (const place of placeMeasures(example)) {
      const bases = landmarks.filter(({ space, bounds }) => space === place.space && bounds);
      this.measures.push(place);
      for (const base of bases.sort((a, b) => a.startCost - b.startCost).slice(0, MOST_BASES)) {
        const of: Measure['of'] = (state, entry) => place.of(state, entry) - base.in(state);
        this.measures.push({ ...place, cost: place.cost + base.startCost + 1, of });
      }
    }
  }

  /** The best explanation of a slot, if any is worth considering. */
  explain(slot: NumberSlot): NumberRule | undefined {
    const { samples } = slot.strip;
    // An id that happens to count up with the entries stays with its entry.
    if (slot.hint === 'id' && countsUp(slot)) return undefined;
    const key = samples.map(({ index, offset }) => `${index}:${offset}`).join();
    const [plain] = this.scales;
    const candidate = (measure: Measure): Candidate => ({
      measure,
      scale: plain,
      measured: samples.map((each) => measure.of(this.archive, each)),
    });
    const unscaled = this.measured.get(key) ?? this.measures.map(candidate);
    this.measured.set(key, unscaled);
    // An offset may count from the field that holds it.
    const fromField: Measure = {
      meaning: 'the distance to the entry',
      quantity: 'offset',
      cost: 3,
      of(archive, { entry, offset }) {
        const range = slot.place(entry.origin);
        return range ? offset - archive.byte(range.space, range.start, entry) : Number.NaN;
      },
    };
    let best: NumberRule | undefined;
    for (const each of [...unscaled, candidate(fromField), ...this.scaledFor(slot, key, unscaled)]) {
      const rule = ruleFor(slot, each);
      if (rule && rule.score > (best?.score ?? 0)) best = rule;
    }
    return best;
  }

  /** Trying every unit on every slot would be slow, so they are looked up by the step between two samples. */
  private scaledFor({ values }: NumberSlot, samplesKey: string, unscaled: Candidate[]): Candidate[] {
    const first = values.findIndex(Boolean);
    const second = values.findIndex((value) => value !== 0 && value !== values[first]);
    if (first < 0) return [];
    const stepOf = (at: (index: number) => number): number => at(first) - (second < 0 ? 0 : at(second));
    const key = `${samplesKey} ${first} ${second}`;
    let byStep = this.scaled.get(key);
    if (!byStep) {
      byStep = new Map();
      for (const { measure, measured } of unscaled) {
        for (const scale of measure.scales ? this.scales.slice(1) : []) {
          const step = stepOf((index) => scale.apply(measured[index]));
          if (step) listIn(byStep, step).push({ measure, scale, measured });
        }
      }
      this.scaled.set(key, byStep);
    }
    return byStep.get(stepOf((index) => values[index])) ?? [];
  }
}

interface Adjustment {
  /** `first` and `value` are the first sample's measure and stored value, which show any constant. */
  apply(measured: number, first: number, value: number, limit: number): number;
  cost(first: number, value: number, limit: number): number;
}

const PLUS_CONSTANT: Adjustment = {
  apply: (measured, first, value) => measured + value - first,
  cost: (first, value) => 3 + surprise(value - first),
};

/** How a stored value may follow from a measure: as it is, plus a constant, cut short, XORed, or subtracted. */
const ADJUSTMENTS: Adjustment[] = [
  { apply: (measured) => measured, cost: () => 0 },
  PLUS_CONSTANT,
  { apply: (measured, _, __, limit) => measured % limit, cost: () => 3 },
  { apply: (measured, first, value) => (measured ^ first ^ value) >>> 0, cost: (_, __, limit) => 3 + Math.log2(limit) },
  { apply: (measured, first, value) => value + first - measured, cost: (first, value) => 5 + surprise(value + first) },
];

/**
 * Whether a match in every record stands in the way of an edit, although its numbers are too small to prove anything.
 * Even a column of ones may count sectors, if every entry fits into a CD's one. Single bytes are rather flags.
 */
function isSuspect(slot: NumberSlot, measure: Measure, { sector, cost, divides }: Scale): boolean {
  const { values, hint, length, isPlain } = slot;
  if (!mayMeasure(hint) || slot.isPartOfField || values.length < 2) return false;
  if (measure.isOfName) return cost < 0 && Math.min(...values) >= SHORTEST_TELLING_NAME;
  if (measure.cost >= 0.5 || sector !== (measure.quantity === 'size' ? 'up' : 'down')) return false;
  return new Set(values).size > 1 || (isPlain === true && (cost === 0 || (cost <= 1 && length > (divides ? 1 : 3))));
}

function ruleFor(slot: NumberSlot, { measure, scale, measured }: Candidate): NumberRule | undefined {
  const { values, limit, hint } = slot;
  // Zero often stands for "none", as the unpacked size of a stored entry or the link after the last.
  let first = 0;
  while (first < values.length && (values[first] === 0 || Number.isNaN(measured[first]))) first++;
  if (first === values.length) return undefined;
  const example = scale.apply(measured[first]);
  // Nearly every guess fails on the last sample, and a long row has millions of them.
  const last = values.length - 1;
  const [lastValue, lastMeasure] = [values[last], scale.apply(measured[last])];
  for (let rank = 0; rank < (scale.cost < 0 ? ADJUSTMENTS.length : 2); rank++) {
    const adjustment = ADJUSTMENTS[rank];
    if (lastValue !== 0 && adjustment.apply(lastMeasure, example, values[first], limit) !== lastValue) continue;
    const predict = (quantity: number): number =>
      Number.isNaN(quantity) ? 0 : adjustment.apply(scale.apply(quantity), example, values[first], limit);
    if (values.some((value, at) => value !== 0 && predict(measured[at]) !== value)) continue;
    const cost = adjustment.cost(example, values[first], limit);
    // With a constant to choose, rows of one length fit any even steps in some unit, and any base fits an offset.
    const isContrived =
      (scale.cost > 1 && (slot.hasFlags || countsUp(slot))) || (example < 0 && values[first] - example !== limit);
    if (adjustment === PLUS_CONSTANT && isContrived) continue;
    const matched = values.flatMap((value, at) => (predict(measured[at]) === value ? at : []));
    // Skipped bytes that are mostly zero are padding, into which a neighbour's field reaches now and then.
    if (!slot.read && matched.length < values.length - (values.length > 3 ? 1 : 0)) return undefined;
    // The zero that stands for no neighbour speaks for a link, but says nothing about the other values.
    const telling = matched.filter((at) => !Number.isNaN(measured[at]));
    const ofZero = telling.length < matched.length ? 4 : 0;
    const evidence = ofZero + evidenceIn(telling.map((at) => values[at])) - (values.length - matched.length);
    const quantity = scale.divides && measure.quantity === 'size' ? 'sectors' : measure.quantity;
    const stretch = cost + measure.cost + scale.cost;
    // Of the thousands of far-fetched guesses, some fit any column of small numbers.
    const excess =
      Math.max(...values) < SMALLEST_TELLING_NUMBER &&
      stretch > 3 &&
      measure.cost >= 1 &&
      measure.quantity !== 'count' &&
      !measure.isOfName
        ? stretch
        : 0;
    const earned = withHint(evidence - stretch - excess - slot.cost, hint, quantity);
    const isExact = cost === 0 && matched.length === values.length;
    const score = isExact && isSuspect(slot, measure, scale) ? Math.max(earned, POSSIBLE) : earned;
    if (score < POSSIBLE) return undefined;
    const value: NumberRule['value'] = (archive, entry) => predict(measure.of(archive, entry));
    return { kind: 'number', slot, score, meaning: measure.meaning, value };
  }
  return undefined;
}

/**
 * How unlikely it is to predict these values by chance. It is the same for every explanation that fits them, so that
 * the plainest one wins. The steps between them count, since a constant added to all makes them no more telling.
 */
function evidenceIn(values: number[]): number {
  const least = Math.min(...values);
  const steps = new Set(values.map((value) => value - least).filter(Boolean));
  if (steps.size === 0) return surprise(least);
  const widest = Math.max(...steps);
  const ofValues = Math.min(Math.log2(widest + 1), surprise(widest) + 4) + sumOf(steps, (step) => surprise(step) + 2);
  // Where values repeat, it is also unlikely to predict which entry has which.
  const counts = values.map((value) => values.filter((other) => other === value).length);
  const ofRepeats = sumOf(counts, (count) => (count > 1 ? Math.log2(values.length / count) : 0));
  return ofValues + Math.min(ofRepeats * 0.6, MOST_REPEAT_BITS);
}
