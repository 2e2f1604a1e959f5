import type { RawEntry } from '../../../../archive/entry.js';
import { alignUp, latin1Text } from '../../../../io/index.js';
import { type AddressSpace, listIn, type Range } from '../../trace/trace.js';
import { positionsOf } from '../checksums/matching.js';
import { FILLER_WORDS } from '../doubts/looks.js';
import { CERTAIN, mayMeasure, POSSIBLE, type Quantity, type Scale, sumOf, surprise, withHint } from '../evidence.js';
import type { NumberRule } from '../rules.js';
import type { ArchiveState, EntryState } from '../state.js';
import { endOfRange, type Landmark, type Span, spansBetween, startOf } from '../survey/landmarks.js';
import { bytesAt, integerAt, isWholeFooter, type NumberSlot, rowsOf } from '../survey/slots.js';

/** Something about the archive as a whole that a field may hold. */
interface Measure {
  meaning: string;
  quantity: Quantity;
  cost: number;
  space?: AddressSpace;
  span?: Span;
  target?: Range | undefined;
  /** From this value on it is too likely to be left stale without a word, although one match proves nothing. */
  suspectFrom?: number | undefined;
  of(archive: ArchiveState): number;
}

/** A number this near to a file's size is probably that size less some header. */
const NEAR_BYTES = 64;
const TAG_BYTES = 4;
const MOST_COPIES = 4;
/** How much likelier a number is to be the length of what follows it, if it follows a tag. */
const TAG_BITS = 3;
const ENTRY_COUNT = 'the number of entries';
/** An explanation that scores within this many bits of the best is as good. */
const RIVAL_BITS = 1;
/** A number up to this is rather a version or a flag than the file's size in some unit that nothing else shows. */
const HIGHEST_USUAL_VERSION = 4;
/** A footer that is one number is seldom a constant, so it may be any measure that costs no more than this. */
const COSTLIEST_FOOTER = 9;

function spanMeasure(span: Span): Measure {
  const { from, to, cost } = span;
  const isOffset = from.offset === 0 && to.offset < to.space.size;
  return {
    meaning: isOffset ? 'the offset of a part of the file' : 'the size of the file or of a part of it',
    quantity: isOffset ? 'offset' : 'size',
    // A pointer leads to the start of something.
    cost: isOffset ? Math.min(cost, to.startCost) : cost,
    space: to.space,
    span,
    target: to.bounds?.start === to.offset && from.bounds !== to.bounds ? to.bounds : undefined,
    of: (archive) => to.in(archive) - from.in(archive),
  };
}

function measureOfOne(
  { entry: { origin } }: EntryState,
  property: 'offset' | 'size' | 'storedSize',
  cost: number,
): Measure {
  const quantity = property === 'offset' ? 'offset' : 'size';
  const of = ({ entries }: ArchiveState): number =>
    entries.find(({ entry }) => entry.origin === origin && !entry.isAdded)?.[property] ?? Number.NaN;
  return { meaning: `the ${quantity} of "${origin.name}"`, quantity, cost, of };
}

type Sized = EntryState | RawEntry;

const most = (all: Sized[], measure: (entry: Sized) => number): number =>
  all.reduce((largest, entry) => Math.max(largest, measure(entry)), 0);

const everyEntry = new WeakMap<ArchiveState, Sized[]>();

function everyEntryOf(archive: ArchiveState): Sized[] {
  if (!everyEntry.has(archive)) everyEntry.set(archive, (archive.entries as Sized[]).concat(archive.others));
  return everyEntry.get(archive) as Sized[];
}

/** A chain of records may be entered from its end. */
function linksToLast({ entries }: ArchiveState): Measure[] {
  const of = (state: ArchiveState): number => {
    const { entry } = state.entries.at(-1) ?? {};
    const read = entry?.origin.reads[0];
    return read ? state.byte(read.space, read.start, entry) : 0;
  };
  if (entries.length <= 2) return [];
  const toData = (state: ArchiveState): number => state.entries.at(-1)?.offset ?? 0;
  const links: Measure[] = [
    { meaning: 'the offset of the last record', quantity: 'offset', cost: 0.1, of },
    { meaning: 'the offset of the last entry', quantity: 'offset', cost: 1.5, of: toData },
  ];
  // An empty entry's offset is also that of whatever follows it.
  return entries.at(-1)?.size ? links : links.slice(0, 1);
}

/** `otherRows` are the numbers of rows, such as those of folders, that tables have besides the entries' own. */
function totalsOver(alignment: number, otherRows: number[]): Measure[] {
  const total = (meaning: string, quantity: Quantity, cost: number, of: (all: Sized[]) => number): Measure => ({
    meaning,
    quantity,
    cost,
    of: (archive) => of(everyEntryOf(archive)),
  });
  const nameBytes = (each: Sized): number => ('entry' in each ? each.entry.storedName : each.name).length;
  const padded = ({ storedSize }: Sized): number => Math.ceil(storedSize / alignment) * alignment;
  return [
    total(ENTRY_COUNT, 'count', 0, (all) => all.length),
    ...otherRows.map((others) => total('the number of rows', 'count', 0.5, (all) => all.length + others)),
    ...[1, -1].map((more) => total(ENTRY_COUNT, 'count', 3, (all) => all.length + more)),
    total("the sum of the entries' sizes", 'size', 1.5, (all) => sumOf(all, ({ size }) => size)),
    total("the sum of the entries' stored sizes", 'size', 1.6, (all) => sumOf(all, (each) => each.storedSize)),
    total("the sum of the entries' padded sizes", 'size', 3, (all) => sumOf(all, padded)),
    ...[4, 16, 2048].map((unit) =>
      total("the sum of the entries' padded sizes", 'size', 4, (all) => sumOf(all, ({ size }) => alignUp(size, unit))),
    ),
    ...[4, 16, 2048].map((unit) =>
      total("the largest entry's padded size", 'largest', unit === 2048 ? 2 : 4, (all) =>
        alignUp(
          most(all, ({ size }) => size),
          unit,
        ),
      ),
    ),
    total("the sum of the entries' offsets", 'size', 4, (all) => sumOf(all, ({ offset }) => offset)),
    total("the entries' sizes, XORed", 'size', 4, (all) => all.reduce((bits, { size }) => (bits ^ size) >>> 0, 0)),
    total("the largest entry's size", 'largest', 2.5, (all) => most(all, ({ size }) => size)),
    total("the largest entry's stored size", 'largest', 2.6, (all) => most(all, (each) => each.storedSize)),
    total("the smallest entry's size", 'size', 5, (all) =>
      all.reduce((least, { size }) => Math.min(least, size), 2 ** 53),
    ),
    total('the length of all names', 'size', 2, (all) => sumOf(all, nameBytes) + all.length),
    total('the length of all names', 'size', 3, (all) => sumOf(all, nameBytes)),
    total("the longest name's length", 'largest', 5, (all) => most(all, nameBytes)),
  ];
}

/** From which value on a measure in some scale is likely enough to stop an edit on one match. */
function leastSuspect(
  { quantity, cost, space }: Measure,
  value: number,
  scale: Scale,
  isPlain: boolean,
): number | undefined {
  const isInSectors = scale.divides && scale.sector === 'up';
  if (quantity === 'largest' && cost < 3) {
    if (isInSectors && scale.cost === 0) return 1;
    return isPlain || (scale.roundsUp && scale.cost < 4) ? 2 : undefined;
  }
  if (!isInSectors || value !== space?.size) return undefined;
  return scale.cost === 0 ? 2 : HIGHEST_USUAL_VERSION + 1;
}

/** Explains the numbers that occur once in an archive, as in its header. */
export class ArchiveNumbers {
  private readonly archive: ArchiveState;
  private readonly landmarks: Landmark[];
  private readonly byValue = new Map<number, Measure[]>();

  constructor(archive: ArchiveState, landmarks: Landmark[][], alignment: number, scales: Scale[], otherRows: number[]) {
    this.archive = archive;
    this.landmarks = landmarks.flat();
    const spans = landmarks.flatMap((own) => spansBetween(own, own)).map(spanMeasure);
    for (const measure of [...spans, ...totalsOver(alignment, otherRows), ...linksToLast(archive)]) {
      const value = measure.of(archive);
      for (const [rank, scale] of (measure.quantity === 'count' ? scales.slice(0, 1) : scales).entries()) {
        // One number is weak evidence for a unit that nothing else in the archive shows.
        const cost =
          measure.cost + (rank === 0 ? 0 : scale.cost + (scale.cost < 1 ? (alignment >= 512 ? 0.5 : 1.5) : 3));
        const quantity = scale.divides && measure.quantity === 'size' ? 'sectors' : measure.quantity;
        const of = (state: ArchiveState): number => scale.apply(measure.of(state));
        const suspectFrom = leastSuspect(measure, value, scale, rank === 0);
        listIn(this.byValue, scale.apply(value)).push({
          ...measure,
          cost,
          quantity,
          suspectFrom,
          of,
          span: rank === 0 ? measure.span : undefined,
        });
      }
    }
  }

  /** The best explanation of a slot, if any is worth considering. */
  explain(slot: NumberSlot): NumberRule | undefined {
    const [value] = slot.values;
    const place = slot.place() as Range;
    // A number that a strip has many times over is a column of flags, whatever it happens to equal.
    if (positionsOf(bytesAt(place) as Uint8Array, rowsOf(slot.strip)[0]).length > MOST_COPIES) return undefined;
    const found: NumberRule[] = [];
    const consider = (
      { meaning, quantity, cost, space, span, target, suspectFrom, of }: Measure,
      ceiling = Number.POSITIVE_INFINITY,
    ): void => {
      const isElsewhere = space !== undefined && space !== place.space;
      const evidence = surprise(value) - cost - slot.cost - Number(isElsewhere) / 2;
      // The numbers 1 and 2 are versions and flags far more often than anything else.
      const doubt = value < 3 && slot.hint !== quantity ? 2 : 0;
      const isNamedSo = (quantity === 'count' || quantity === 'sectors') && slot.hint === quantity;
      const bonus = isNamedSo || (quantity === 'sectors' && slot.hint === 'blocks') ? 2 : 0;
      const earned = Math.min(withHint(evidence - doubt + bonus, slot.hint, quantity), ceiling);
      const least =
        isWholeFooter(slot) && cost <= COSTLIEST_FOOTER ? HIGHEST_USUAL_VERSION + 1 : Number.POSITIVE_INFINITY;
      // Among the many small numbers of a longer header, one is bound to fit.
      const isAlone = slot.length >= 4 && (slot.read !== undefined || slot.length === slot.strip.length);
      const isSuspect =
        value >= (suspectFrom ?? least) &&
        (isAlone || value > HIGHEST_USUAL_VERSION) &&
        slot.isPlain &&
        (mayMeasure(slot.hint) || slot.hint === quantity);
      const score = isSuspect ? Math.max(earned, POSSIBLE) : earned;
      if (score >= POSSIBLE) found.push({ kind: 'number', slot, score, meaning, span, target, value: of });
    };
    for (const measure of this.byValue.get(value) ?? []) consider(measure);
    // A chunk's size may count from the tag before it.
    const tag = { ...place, start: Math.max(place.start - TAG_BYTES, 0), length: Math.min(place.start, TAG_BYTES) };
    const own = [startOf(place, 2.5), endOfRange(place, 1.8), startOf(tag, 3)];
    const bonus =
      place.length >= 4 && /^[A-Za-z][A-Za-z\d]{2}[A-Za-z\d ]$/.test(latin1Text(bytesAt(tag) as Uint8Array))
        ? TAG_BITS
        : 0;
    const spans = [
      ...spansBetween(own, this.landmarks).map((span) => ({ ...span, cost: span.cost - bonus })),
      ...spansBetween(this.landmarks, own),
    ];
    for (const span of spans)
      if (span.to.offset - span.from.offset === value && span.from.offset > 0) consider(spanMeasure(span));
    const key = (value ^ place.space.size) >>> 0;
    if (key > 0 && value < 2 ** 32 && (key === (key & 0xff) * 0x01010101 || FILLER_WORDS.has(key))) {
      const of = (state: ArchiveState): number => (state.sizeOf(place.space) ^ key) >>> 0;
      consider({ meaning: 'the size of the file under a key', quantity: 'size', cost: 20, of });
    }
    for (const measure of this.rowOfOneEntry(slot)) consider(measure);
    if (!found.some(({ score }) => score >= CERTAIN)) {
      const ceiling = slot.hint === 'size' || slot.hint === 'offset' ? Number.POSITIVE_INFINITY : CERTAIN - 1;
      for (const measure of this.weakMeasures(value, place.space))
        consider(measure, measure.cost < 9 ? ceiling : CERTAIN - 1);
    }
    const [best, ...others] = found.sort((a, b) => b.score - a.score);
    // Two stretches with the same length differ only in which side of a gap they end on.
    const isAsGood = ({ score, span }: NumberRule): boolean => score > best.score - RIVAL_BITS && (!span || !best.span);
    // A number that equals the count of entries is that count, sooner than any measure that is as doubtful.
    const rivals = best?.score < CERTAIN && best.meaning !== ENTRY_COUNT ? others : others.filter(isAsGood);
    return best && { ...best, rivals };
  }

  /** A header may repeat the offset and size of one entry, such as the program to start. */
  private *rowOfOneEntry(slot: NumberSlot): Generator<Measure> {
    const [value] = slot.values;
    const place = slot.place() as Range;
    const beside = [-1, 1].flatMap((side) => {
      const bytes = bytesAt({ ...place, start: Math.max(place.start + side * place.length, 0) });
      return bytes ? [integerAt(bytes, true), integerAt(bytes, false)] : [];
    });
    for (const [own, other] of [
      ['offset', 'storedSize'],
      ['storedSize', 'offset'],
    ] as const) {
      const entry = this.archive.entries.find(
        (each) => each[own] === value && each.size > 0 && beside.includes(each[other]),
      );
      if (entry && entry.index > 0) yield measureOfOne(entry, own, -4);
    }
  }

  /** Matches that could easily be chance: with one entry's offset or size, or nearly with a size of the whole. */
  private *weakMeasures(value: number, space: AddressSpace): Generator<Measure> {
    const { archive } = this;
    for (const property of ['offset', 'size', 'storedSize'] as const) {
      const entry = archive.entries.find((each) => each[property] === value);
      if (entry) yield measureOfOne(entry, property, 3 + Math.log2(archive.entries.length));
    }
    // A part of the file may end with any entry, as a program's code segment does.
    for (const from of [() => 0, ({ entries }: ArchiveState) => entries[0]?.offset ?? 0]) {
      const limit = value + from(archive);
      const { origin } = archive.entries.find(({ end }) => end === limit)?.entry ?? {};
      const inside = new Set(origin && archive.entries.flatMap(({ entry, end }) => (end <= limit ? entry.origin : [])));
      const of = (state: ArchiveState): number =>
        state.entries.reduce((last, { entry, end }) => (inside.has(entry.origin) ? Math.max(last, end) : last), 0) -
        from(state);
      if (origin)
        yield {
          meaning: `the length up to the end of "${origin.name}"`,
          quantity: 'size',
          cost: 4 + Math.log2(archive.entries.length),
          of,
        };
    }
    const record = archive.entries
      .flatMap(({ entry }) => entry.origin.reads.slice(0, 1))
      .find(({ start }) => start === value);
    if (record?.space === space) {
      const of = (state: ArchiveState): number => state.byte(space, value);
      yield { meaning: 'the offset of a record', quantity: 'offset', cost: 3 + Math.log2(archive.entries.length), of };
    }
    const near: [meaning: string, cost: number, of: Measure['of']][] = [
      ['the size of the file less a header', 3, (state) => state.sizeOf(space)],
      [
        "the largest entry's size with a header",
        5,
        (state) => most(everyEntryOf(state), ({ storedSize }) => storedSize),
      ],
      ["the first entry's size with a header", 5, ({ entries }) => entries[0]?.storedSize ?? 0],
    ];
    for (const [meaning, cost, measure] of near) {
      const distance = value - measure(archive);
      const of = (state: ArchiveState): number => measure(state) + distance;
      if (Math.abs(distance) <= NEAR_BYTES && value > NEAR_BYTES * 8) {
        const suspectFrom = distance > 0 && distance % 4 === 0 && distance <= 16 && surprise(value) > 6 ? 0 : undefined;
        yield { meaning, quantity: 'size', cost: cost + surprise(distance), suspectFrom, of };
      }
    }
  }
}
