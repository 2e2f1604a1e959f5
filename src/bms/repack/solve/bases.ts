import { Derived, type Operand, pathTo, Traced } from '../trace/numbers.js';
import type { Base, Trace, Turn } from '../trace/trace.js';

/** A pool may start with its length or with an empty name. */
const FURTHEST_FIRST = 16;

const depthOf = (turn: Turn | undefined): number => (turn ? depthOf(turn.run.turn) + 1 : 0);
const depthOfField = (side: Operand): number => (side instanceof Traced ? depthOf(side.mainField?.read.turn) : 0);

/** In a sum of something that a loop read and something that was read outside that loop: the latter. */
export function baseOf(operand: Operand | undefined): Traced | undefined {
  if (!(operand instanceof Derived) || operand.operator.name !== '+') return undefined;
  const { left, right } = operand;
  const depth = Math.max(depthOfField(left), depthOfField(right), 1);
  const isOfRecord = (side: Operand): boolean => pathTo(side, ({ read }) => depthOf(read.turn) >= depth) !== undefined;
  const [own, base] = isOfRecord(left) ? [left, right] : [right, left];
  if (!isOfRecord(own) || isOfRecord(base)) return undefined;
  return base instanceof Traced && base.mainField ? base : baseOf(own);
}

/**
 * The numbers that records' offsets count from, where only a few bytes lie between one and the first thing that it leads
 * to. A game may load a pool of names or a folder's data from there, so the number must move with it, although the
 * offsets could make up for that.
 */
export function basesIn({ segments, seeks }: Trace): Base[] {
  const bases = new Map<Traced, Base>();
  const note = (space: Base['space'], operand: Operand | undefined, start: number): void => {
    const isNear = (side: Operand): boolean =>
      side instanceof Traced && side.int > 0 && side.int <= start && start - Number(side.int) <= FURTHEST_FIRST;
    const target =
      operand instanceof Derived && [operand.left, operand.right].some(isNear) ? baseOf(operand) : undefined;
    if (target && isNear(target)) bases.set(target, { space, target, position: Number(target.int) });
  };
  for (const { space, offset, start } of segments) note(space, offset, start);
  for (const { space, target, position } of seeks) note(space, target, position);
  return [...bases.values()];
}
