import { type Layout, rankOf } from './layout.js';

/**
 * Whether `better` explains all that `other` does, and more. Their evidence is then mostly the same evidence, and the
 * small difference in it says nothing.
 */
export function supersedes(better: Layout, other: Layout): boolean {
  const [count, otherCount] = [better, other].map((layout) => ends(layout).length);
  const stored = ({ entries, base }: Layout): number[] => entries.offsets.map((offset) => offset - base);
  if (better.kind === 'pairs' && other.kind === 'offsets' && better.joints >= count * 0.8 - 1)
    return count >= otherCount - 1 && shareOf(stored(other), stored(better)) > 0.9;
  if (rankOf(better) < rankOf(other) * 0.6) return false;
  if (better.kind === 'records' && other.kind === 'records' && count === otherCount && wraps(better, other))
    return true;
  if (count < otherCount || shareOf(ends(other), ends(better)) < 1) return false;
  if (count > otherCount)
    return (
      !isCounted(other, better) &&
      better.alignment <= other.alignment &&
      (better.kind === 'records' || better.names !== undefined)
    );
  return better.names !== undefined && other.names === undefined && other.kind !== 'pairs';
}

/** Chunks that each hold one other chunk lead on through the inner sizes too, with the outer header taken for a part of theirs. */
function wraps(outer: Layout, inner: Layout): boolean {
  const [[outerStart, outerEnd], [innerStart, innerEnd]] = [outer.tableRange, inner.tableRange];
  const isInside = innerStart >= outer.entries.offsets[0] && outerStart < innerStart && outerEnd >= innerEnd;
  return isInside && inner.rows.period > outer.rows.period;
}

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
