import { latin1Text } from '../../../../io/index.js';
import { listIn, type Range } from '../../trace/trace.js';
import { positionsOf } from '../checksums/matching.js';
import { FILLER_WORDS } from '../doubts/looks.js';
import { CERTAIN, mayMeasure, POSSIBLE, type Scale, surprise, withHint } from '../evidence.js';
import type { NumberRule } from '../rules.js';
import type { ArchiveState } from '../state.js';
import { endOfRange, type Landmark, spansBetween, startOf } from '../survey/landmarks.js';
import { bytesAt, isWholeFooter, type NumberSlot, rowsOf } from '../survey/slots.js';
import { ENTRY_COUNT, linksToLast, type Measure, spanMeasure, totalsOver } from './archive-measures.js';
import { rowOfOneEntry, weakMeasures } from './single-entry-measures.js';

const TAG_BYTES = 4;
const MOST_COPIES = 4;
/** How much likelier a number is to be the length of what follows it, if it follows a tag. */
const TAG_BITS = 3;
/** An explanation that scores within this many bits of the best is as good. */
const RIVAL_BITS = 1;
/** A number up to this is rather a version or a flag than the file's size in some unit that nothing else shows. */
const HIGHEST_USUAL_VERSION = 4;
/** A footer that is one number is seldom a constant, so it may be any measure that costs no more than this. */
const COSTLIEST_FOOTER = 9;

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
    for (const measure of rowOfOneEntry(this.archive, slot)) consider(measure);
    if (!found.some(({ score }) => score >= CERTAIN)) {
      const ceiling = slot.hint === 'size' || slot.hint === 'offset' ? Number.POSITIVE_INFINITY : CERTAIN - 1;
      for (const measure of weakMeasures(this.archive, value, place.space))
        consider(measure, measure.cost < 9 ? ceiling : CERTAIN - 1);
    }
    const [best, ...others] = found.sort((a, b) => b.score - a.score);
    // Two stretches with the same length differ only in which side of a gap they end on.
    const isAsGood = ({ score, span }: NumberRule): boolean => score > best.score - RIVAL_BITS && (!span || !best.span);
    // A number that equals the count of entries is that count, sooner than any measure that is as doubtful.
    const rivals = best?.score < CERTAIN && best.meaning !== ENTRY_COUNT ? others : others.filter(isAsGood);
    return best && { ...best, rivals };
  }
}
