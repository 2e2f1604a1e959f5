import { latin1Text } from '../io/index.js';
import { type Layout, rankOf } from './layout.js';
import { type Column, range, sampleOf, valueAt } from './rows.js';

/**
 * Whether `better` explains all that `other` does, and more. Their evidence is then mostly the same evidence, and the
 * small difference in it says nothing.
 */
export function supersedes(better: Layout, other: Layout): boolean {
  if (outcounts(other, better) || namesHalf(other, better) || listsNamesToo(better, other)) return false;
  if (namesHalf(better, other) || listsNamesToo(other, better)) return true;
  const [count, otherCount] = [better, other].map((layout) => ends(layout).length);
  if (better.kind === 'pairs' && other.kind === 'offsets' && better.joints >= count * 0.8 - 1)
    return (
      count >= otherCount - 1 &&
      // Ends pass for offsets too, and then each entry has the name of the one before.
      (shareOf(storedOffsets(other), storedOffsets(better)) > 0.9 || shareOf(storedOffsets(other), ends(better)) > 0.9)
    );
  // Entries that state their own sizes pass for records. A table of the same entries says more.
  const saysMore = better.names !== undefined || (better.hasOwnSizes && !other.names);
  if (other.kind === 'records' && !other.rows.coding && better.offset && saysMore && count >= otherCount)
    return (
      shareOf(
        startsOf(other),
        storedOffsets(better).map((offset) => offset + better.base),
      ) > 0.9
    );
  if (rankOf(better) < rankOf(other) * 0.6) return false;
  if (better.kind === 'records' && other.kind === 'records') {
    if ((count === otherCount && wraps(better, other)) || isPaddedRightly(better, other)) return true;
  }
  if (count < otherCount || shareOf(ends(other), ends(better)) < 0.98) return false;
  if (count > otherCount)
    return (
      !isCounted(other, better) &&
      better.alignment <= other.alignment &&
      (better.kind === 'records' || better.names !== undefined || dividesRows(better, other))
    );
  return better.names !== undefined && other.names === undefined && other.kind !== 'pairs';
}

const storedOffsets = ({ entries, offset, offsetUnit }: Layout): number[] =>
  entries.rows.map((row) => valueAt(offset as Column, row) * offsetUnit);

const startsOf = ({ rows, entries, lead }: Layout): number[] => entries.rows.map((row) => rows.start(row, lead));

/**
 * Whether two layouts read nearly the same rows, and only `counted` has as many as a field says. The other has then
 * taken a header for a row, or lost a row at one end.
 */
export function outcounts(counted: Layout, other: Layout): boolean {
  const isStated = ({ stop, hasEndRow }: Layout): boolean =>
    stop.kind === 'count' && stop.count.terms.length > 0 && (stop.count.add === 0 || Boolean(hasEndRow));
  const [[start, end], [otherStart, otherEnd]] = [counted.tableRange, other.tableRange];
  const isSameRows = counted.subject === other.subject && start < otherEnd && otherStart < end;
  const isNear = counted.count !== other.count && Math.abs(counted.count - other.count) <= 2 && counted.count > 4;
  const bytesOf = ({ entries }: Layout): number => entries.sizes.reduce((total, size) => total + size, 0);
  return (
    isSameRows &&
    isNear &&
    isStated(counted) &&
    !isStated(other) &&
    (counted.kind === other.kind || (other.chainBits < 60 && counted.count > other.count)) &&
    rankOf(counted) > rankOf(other) * 0.4 &&
    bytesOf(counted) >= bytesOf(other) - 32
  );
}

/** A name's place and length tile a pool as an offset and a size tile the data, so they pass for rows of their own. */
function listsNamesToo(bare: Layout, { names, entries }: Layout): boolean {
  const pool = names?.kind === 'pool' && !bare.names ? new Set(bare.entries.offsets) : undefined;
  return (
    names?.kind === 'pool' &&
    pool !== undefined &&
    sampleOf(entries.rows, 12).every((row) => pool.has(names.pool + valueAt(names.pointer, row) * names.unit))
  );
}

/**
 * Whether two chains go through the same sizes, one with padding and one without, and the first is the likelier. The
 * wrong one of two makes up for its padding with a longer header, or by cutting the first letters off some names.
 */
function isPaddedRightly(better: Layout, other: Layout): boolean {
  const sizesAt = ({ rows, size, entries }: Layout): number[] =>
    entries.rows.map((row) => rows.position(row, size?.at ?? 0));
  if (better.alignment > 1 === other.alignment > 1 || shareOf(sizesAt(other), sizesAt(better)) < 1) return false;
  if (!better.rows.coding || !other.rows.coding)
    return better.alignment === 1 && better.rows.period < other.rows.period;
  const lost = range(1, other.count).map((row) =>
    latin1Text(better.rows.region.read(better.rows.head(row), other.rows.head(row) - better.rows.head(row))),
  );
  const isCutToo = range(1, other.count).some((row) => other.rows.head(row) < better.rows.head(row));
  return !isCutToo && /^[\w./\\]+$/.test(lost.join(''));
}

/** A name with its length before it passes for a record too, so a chain with no names may have twice as many. */
function namesHalf(named: Layout, bare: Layout): boolean {
  const isChains = named.kind === 'records' && bare.kind === 'records' && Math.abs(bare.count - 2 * named.count) <= 3;
  return isChains && named.names?.kind === 'varying' && !bare.names && shareOf(ends(named), ends(bare)) > 0.9;
}

const dividesRows = (finer: Layout, other: Layout): boolean =>
  finer.rows.period < other.rows.period && other.rows.period % finer.rows.period === 0 && !other.rows.coding;

/** Chunks that each hold one other chunk lead on through the inner sizes too, with the outer header taken for a part of theirs. */
function wraps(outer: Layout, inner: Layout): boolean {
  const [[outerStart, outerEnd], [innerStart, innerEnd]] = [outer.tableRange, inner.tableRange];
  const isInside = innerStart >= outer.entries.offsets[0] && outerStart < innerStart && outerEnd >= innerEnd;
  return isInside && inner.rows.period > outer.rows.period;
}

export const endsAlike = (a: Layout, b: Layout): boolean =>
  Math.min(shareOf(ends(a), ends(b)), shareOf(ends(b), ends(a))) > 0.9;

function ends({ entries: { offsets, sizes } }: Layout): number[] {
  return offsets.flatMap((offset, index) => (sizes[index] > 0 ? offset + sizes[index] : []));
}

/** Whether a field gives a layout's count, and is not just some bytes of the longer one's rows. */
function isCounted({ stop }: Layout, { tableRange: [start, end] }: Layout): boolean {
  const field = stop.kind === 'count' && stop.count.add === 0 ? stop.count.terms[0]?.of : undefined;
  return typeof field === 'object' && (field.at < start || field.at >= end);
}

function shareOf(some: readonly number[], among: readonly number[]): number {
  const all = new Set(among);
  return some.filter((each) => all.has(each)).length / some.length;
}
