import { endOf, isInside, type Range, type Trace } from '../../trace/trace.js';
import { CERTAIN } from '../evidence.js';
import type { RangeChecksumRule } from '../rules.js';
import { endOfRange, type Landmark, type Span, spansBetween, startOf } from '../survey/landmarks.js';
import { bytesAt, rowsOf, type Slot, type Strip, slotIn } from '../survey/slots.js';
import type { Algorithm } from './catalogue.js';
import { formsOf, summer, sumWith } from './forms.js';
import { evidenceOf, positionsOf, slotCost, withBlank } from './matching.js';

/** How many bytes the search may hash with the fast algorithms, beyond one pass of each over the likeliest ranges. */
const FAST_BUDGET = 2 ** 30;
const SLOW_BUDGET = 2 ** 25;
const FURTHEST_GUESS = 8;
const FURTHEST_SHORT_GUESS = 4.5;
const MOST_RANGES = 48;
const ALWAYS_TRIED = 4;
/** By a field's length: after this many guesses, one of them would too often match by chance. */
const MOST_GUESSES = [0, 8, 400];
/** The sum of a few bytes is much like a copy of them, and so matches any number that is repeated. */
const SHORTEST_RANGE = 8;
/** A sum of the whole file may leave out this much of a header. */
const LONGEST_HEADER = 64;
const LONGEST_BLANK = 2 ** 16;
const BYTE_SUM_RANGES = 6;
/** Bytes with these values are nearly always reserved, or flags. */
const PLAIN_BYTES = [0, 1, 0xff];

interface Trial extends Span {
  /** The field inside the range, and the byte that it is taken to be filled with. */
  blanked?: { field: Range; blank: number };
}

const isMostOfFile = ({ space, length }: Range): boolean => length >= space.size - LONGEST_HEADER;

/** The sum of zeros and one word is much like a copy of that word, or like the number of zeros. */
const isNearlyBlank = (range: Range): boolean =>
  range.length <= LONGEST_BLANK && (bytesAt(range) as Uint8Array).filter(Boolean).length <= 4;

function trialsFor(landmarks: Landmark[][], measured: ReadonlySet<number>, suspects: Slot[]): Trial[] {
  const fields = suspects.map((slot) => slot.place() as Range);
  const spans = landmarks.flatMap((own) => {
    const near = fields.filter(({ space }) => space === own[0].space);
    const edges = near.flatMap((field) => [
      { ...startOf(field, 0), startCost: 3 },
      { ...endOfRange(field, 3), startCost: 0 },
    ]);
    return spansBetween([...own, ...edges], [...own, ...edges]);
  });
  const trials = spans.flatMap(({ from, to, cost }): Trial[] => {
    const span = {
      from,
      to,
      cost: from.offset > 0 && measured.has(to.offset - from.offset) ? Math.min(cost, 0.5) : cost,
    };
    const inside = fields.filter(
      ({ space, start, length }) => space === to.space && start >= from.offset && start + length <= to.offset,
    );
    const blanked = inside.flatMap((field) =>
      [0, 0xff].map((blank) => ({ ...span, cost: span.cost + (blank ? 4 : 0.5), blanked: { field, blank } })),
    );
    return [{ ...span, cost: span.cost + (inside.length === fields.length ? 3 : 0) }, ...blanked];
  });
  return trials
    .filter(({ from, to }) => to.offset - from.offset >= SHORTEST_RANGE)
    .sort((a, b) => a.cost - b.cost)
    .slice(0, MOST_RANGES + suspects.length * 4);
}

/**
 * Finds checksums of a table, a header, the data or a whole file. `measured` are the numbers in headers, and a stretch
 * of such a length is tried first. `suspects` are the slots that look like one, and
 * `isOpen` says whether a slot still lacks an explanation.
 */
export function* fileChecksums(
  trace: Trace,
  catalogue: Algorithm[],
  landmarks: Landmark[][],
  measured: ReadonlySet<number>,
  suspects: Slot[],
  isOpen: (slot: Slot) => boolean,
): Generator<RangeChecksumRule> {
  const strips = new Map<Strip, Uint8Array>(suspects.map(({ strip }) => [strip, rowsOf(strip)[0]]));
  const trials = trialsFor(landmarks, measured, suspects);
  const longest = Math.max(...suspects.map(({ length }) => length));
  const widest = Math.max(...suspects.map(({ strip }) => strip.length));
  const shortest = Math.min(4, ...suspects.map(({ length }) => length));
  const pairs = catalogue
    .filter(({ cost, width, onlyOf }) => !onlyOf && (cost < 6 || width <= longest))
    .flatMap((algorithm) => trials.map((trial, rank) => ({ algorithm, trial, rank })));
  // A small number is too weak to confirm a far-fetched guess.
  const strength = (slot: Slot): number => evidenceOf(bytesAt(slot.place()) as Uint8Array) - slotCost(slot);
  const affordable = Math.min(Math.max(...suspects.map(strength)) - CERTAIN, FURTHEST_GUESS);
  const budgets = { fast: FAST_BUDGET, slow: SLOW_BUDGET };
  const containsSuspect = (range: Range): boolean => suspects.some((slot) => isInside(slot.place() as Range, range));
  const guesses = [0, 0, 0];
  for (const { algorithm, trial, rank } of pairs.sort(
    (a, b) => a.algorithm.cost + a.trial.cost - b.algorithm.cost - b.trial.cost,
  )) {
    if (!suspects.some(isOpen)) return;
    if (algorithm.cost + trial.cost > affordable) return;
    const { from, to, blanked } = trial;
    const range = { space: to.space, start: from.offset, length: to.offset - from.offset };
    const speed = algorithm.cost === 0 ? 'fast' : 'slow';
    const isOwed =
      speed === 'fast' && rank < ALWAYS_TRIED && algorithm.width <= longest && (algorithm.isDigest || longest <= 8);
    if (!isOwed && range.length > budgets[speed]) continue;
    if (!isOwed) budgets[speed] -= range.length;
    const sum = sumWith(algorithm, withBlank(range.space.content, range, blanked?.field ?? range, blanked?.blank));
    for (const form of formsOf(algorithm).filter(({ length }) => length <= widest && length >= shortest)) {
      const isByte = form.length === 1;
      // One byte can confirm only the plainest guess: a sum of all the rest of the file.
      const isOfRest = isMostOfFile(range) && (blanked || !containsSuspect(range));
      if (isByte && !(/^(sum|XOR) of bytes/.test(algorithm.name) && isOfRest)) continue;
      if (form.length < 3 && algorithm.cost + trial.cost + form.cost > FURTHEST_SHORT_GUESS) continue;
      if (form.length < 3 && ++guesses[form.length] > MOST_GUESSES[form.length]) continue;
      const bytes = form.encode(sum);
      for (const [strip, row] of strips) {
        const positions = positionsOf(bytes, row);
        // In a list of equal numbers, each is the sum or the XOR of some others.
        if (positions.length > 1 && bytes.length > 1 && /sum|XOR|Fletcher/.test(algorithm.name)) continue;
        if (positions.length > 0 && isNearlyBlank(range)) continue;
        for (const at of positions) {
          const slot = slotIn(trace, strip, at, bytes.length);
          const place = slot.place() as Range;
          const isCovered = place.space === range.space && place.start < endOf(range) && endOf(place) > range.start;
          if (isCovered !== (blanked !== undefined) || (blanked && blanked.field.start !== place.start)) continue;
          const isWhole = suspects.some(
            (suspect) => suspect.strip === strip && suspect.at === at && suspect.length === slot.length,
          );
          if (!isWhole && bytes.filter(Boolean).length < 3) continue;
          const score =
            evidenceOf(bytes) - 2 - trial.cost - algorithm.cost - form.cost - slotCost(slot) + (isWhole ? 2 : 0);
          if (score < CERTAIN || !isOpen(slot)) continue;
          if (isByte && !byteSumRanges(slot, landmarks).every(isMostOfFile)) continue;
          yield {
            kind: 'range',
            slot,
            score,
            meaning: `a ${algorithm.name} of the file or of a part of it`,
            sum: summer(algorithm, form),
            blank: blanked?.blank,
            range: (state) => ({ space: to.space, start: from.in(state), length: to.in(state) - from.in(state) }),
          };
        }
      }
    }
  }
}

/** Those of the likeliest ranges whose sum or XOR a field of one byte holds. */
export function byteSumRanges(slot: Slot, landmarks: Landmark[][]): Range[] {
  const field = slot.place() as Range;
  const [value] = bytesAt(field) as Uint8Array;
  if (slot.length > 1 || PLAIN_BYTES.includes(value)) return [];
  const trials = trialsFor(landmarks, new Set(), [slot]).slice(0, BYTE_SUM_RANGES);
  return trials.flatMap(({ from, to, blanked }) => {
    const range = { space: to.space, start: from.offset, length: to.offset - from.offset };
    if (range.length > SLOW_BUDGET) return [];
    let [sum, xor] = [0, 0];
    for (const chunk of withBlank(range.space.content, range, field, blanked?.blank).chunks()) {
      for (const byte of chunk) {
        sum = (sum + byte) & 0xff;
        xor ^= byte;
      }
    }
    return [sum, -sum & 0xff, xor].includes(value) ? range : [];
  });
}
