import { diffArrays } from 'diff';

/** The lines from `start` up to `end` give way to `lines`. An insertion has `start` equal to `end`. */
export interface Hunk<Line> {
  start: number;
  end: number;
  lines: Line[];
}

/** The comparison takes the square of this many steps. Lines that only one side has do not count. */
const MOST_MOVED_LINES = 3000;

/** What turns `before` into `after`, in order. Lines that are changed one for one make a hunk each. */
export function findHunks<Line>(before: readonly Line[], after: readonly Line[]): Hunk<Line>[] {
  const hunks: Hunk<Line>[] = [];
  let start = 0;
  let from = 0;
  for (const [end, to] of [...commonLines(before, after), [before.length, after.length]]) {
    if (end - start === to - from) {
      for (let at = 0; at < end - start; at++) {
        if (before[start + at] !== after[from + at])
          hunks.push({ start: start + at, end: start + at + 1, lines: [after[from + at]] });
      }
    } else hunks.push({ start, end, lines: after.slice(from, to) });
    start = end + 1;
    from = to + 1;
  }
  return hunks;
}

/** The positions of the lines that stay. None are found among lines that were shuffled past the limit. */
function commonLines<Line>(before: readonly Line[], after: readonly Line[]): [number, number][] {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const sharedPositions = (lines: readonly Line[], others: readonly Line[]): number[] => {
    const present = new Set(others.slice(head, others.length - tail));
    const positions: number[] = [];
    for (let at = head; at < lines.length - tail; at++) if (present.has(lines[at])) positions.push(at);
    return positions;
  };
  const pairs = Array.from({ length: head }, (_, at): [number, number] => [at, at]);
  const [left, right] = [sharedPositions(before, after), sharedPositions(after, before)];
  const runs = diffArrays(
    left.map((at) => before[at]),
    right.map((at) => after[at]),
    { maxEditLength: MOST_MOVED_LINES },
  );
  let [inLeft, inRight] = [0, 0];
  for (const { added, removed, count } of runs ?? []) {
    if (added) inRight += count;
    else if (removed) inLeft += count;
    else for (let step = 0; step < count; step++) pairs.push([left[inLeft++], right[inRight++]]);
  }
  for (let at = tail; at > 0; at--) pairs.push([before.length - at, after.length - at]);
  return pairs;
}

/**
 * Moves `theirs`, hunks of a base, to where they apply once `ours` have been applied to it. A hunk that both have is
 * dropped. Undefined if both change the same line, or insert different lines at one place.
 */
export function rebaseHunks<Line, Theirs extends Hunk<Line>>(
  ours: readonly Hunk<Line>[],
  theirs: readonly Theirs[],
): Theirs[] | undefined {
  const moved: Theirs[] = [];
  let shift = 0;
  let next = 0;
  for (const hunk of theirs) {
    for (; next < ours.length && isBefore(ours[next], hunk); next++) {
      shift += ours[next].lines.length - (ours[next].end - ours[next].start);
    }
    const rival = ours[next];
    if (!rival || isBefore(hunk, rival)) moved.push({ ...hunk, start: hunk.start + shift, end: hunk.end + shift });
    else if (!isSame(rival, hunk)) return undefined;
  }
  return moved;
}

function isBefore<Line>(one: Hunk<Line>, other: Hunk<Line>): boolean {
  if (one.end !== other.start) return one.end < other.start;
  // Beside a hunk that adds lines, an insertion may be those same lines, or belong among them.
  const isInsertion = one.start === one.end || other.start === other.end;
  return !(isInsertion && addsLines(one) && addsLines(other));
}

function addsLines<Line>({ start, end, lines }: Hunk<Line>): boolean {
  return lines.length > end - start;
}

function isSame<Line>(one: Hunk<Line>, other: Hunk<Line>): boolean {
  const hasSameLines =
    one.lines.length === other.lines.length && one.lines.every((line, at) => line === other.lines[at]);
  return one.start === other.start && one.end === other.end && hasSameLines;
}
