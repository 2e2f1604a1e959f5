import { recordOf } from '../content/chunks.js';
import type { ChunkMeasure, DestinationEdit, Stored } from '../content/edits.js';
import type { Draft } from '../layout/draft.js';
import { Refusal } from '../refusal.js';
import { type Field, type Operand, pathTo, plain, Traced } from '../trace/numbers.js';
import { type AddressSpace, endOf, type LoopEnd, type Seek, type Segment } from '../trace/trace.js';

/** Games tend to read a 32-bit offset or size as signed. */
const SIGNED_LIMIT = 2 ** 31;

/** A number that the script computes, and the value that it must have in the new file. */
interface Constraint {
  operand: Operand;
  wanted: number;
  what: string;
  space: AddressSpace;
  segment?: Segment;
  statement: number;
  order: number;
}

function sizeConstraints(segment: Segment, stored: Stored | undefined, isChunk: boolean): Constraint[] {
  const { storedSize, size, blockSize, statement, order, codec, space, trueSizes } = segment;
  const constraints: Constraint[] = [];
  const add = (operand: Operand | undefined, wanted: number | undefined, what: string): void => {
    if (operand === undefined) return;
    const old = Number(plain(operand));
    constraints.push({
      operand,
      wanted: wanted ?? (old < 0 ? old >>> 0 : old),
      what,
      space,
      segment,
      statement,
      order,
    });
  };
  add(storedSize, (stored ?? trueSizes)?.storedSize, codec ? 'the stored size' : 'the size');
  // Clog's unpacked size needs no field: scripts pass a constant upper bound, or the stored size again. For a chunk
  // they may pass what remains of the entry's size, which only counts if the chunk's own record holds it.
  const isStated =
    size instanceof Traced &&
    size.mainField !== undefined &&
    size !== storedSize &&
    (size.mainField !== (storedSize as Traced).mainField || !codec);
  const record = isChunk && isStated ? recordOf(segment) : undefined;
  const isOwn =
    !isChunk ||
    (record &&
      size instanceof Traced &&
      size.mainField?.read.space === record.space &&
      size.mainField.read.start >= record.start &&
      size.mainField.read.start < endOf(record));
  if (isStated && isOwn) add(size, (stored ?? trueSizes)?.size, 'the size');
  if (blockSize instanceof Traced)
    add(blockSize, stored?.bytes.size ?? (trueSizes && segment.length), 'the padded size');
  return constraints;
}

/** Sets the bounds of a loop over chunks. Those that are an end are returned, as the start that they count from must be set first. */
function meetBounds(draft: Draft, { chunks, added, stored }: DestinationEdit): [Operand, number][] {
  if (!chunks) return [];
  const { kept, bounds, origin, size } = chunks;
  const all = [...kept.map((chunk) => stored.get(chunk) as Stored), ...added];
  const layout = draft.layouts.get((kept[0] ?? added[0]?.model)?.space);
  const spots = [
    ...kept.map((chunk) => layout?.spots.get(chunk)),
    ...added.map((chunk) => layout?.newData.get(chunk)?.spot),
  ];
  const records =
    all.length * (kept[0] ? inlineLength(kept[0]) : added[0] && !added[0].recordAt ? added[0].record.length : 0);
  const storedSize = all.reduce((sum, { bytes }) => sum + bytes.size, 0);
  const end = spots.at(-1);
  const values: Partial<Record<ChunkMeasure, number>> = {
    count: all.length,
    size,
    storedSize,
    span: storedSize + records,
  };
  for (const [operand, measure] of bounds)
    if (values[measure] !== undefined) draft.solver.prefer(operand, values[measure]);
  const ends = bounds.flatMap(([operand, measure]): [Operand, number][] =>
    measure === 'end' && end ? [[operand, end.offset + end.length]] : [],
  );
  if (!origin) return ends;
  const [first] = added;
  const record = draft.layouts.get(first.recordAt?.space ?? first.model.space)?.newRecords.get(first);
  if (record) draft.solver.prefer(origin.position, record.spot.offset);
  if (origin.offset !== undefined && spots[0]) draft.solver.prefer(origin.offset, spots[0].offset);
  return ends;
}

function inlineLength(chunk: Segment): number {
  const record = recordOf(chunk);
  return record?.space === chunk.space && endOf(record) === chunk.start ? record.length : 0;
}

export interface Allowances {
  isForced: boolean;
  /** The script takes numbers from text, which a trace cannot follow and rules keep right. */
  parsesNumbers: boolean;
  /** Fields whose meaning is known, where the script's arithmetic alone would let another one make up for them. */
  expected: [Field, number][];
}

/**
 * Sets every field from which the script gets an offset, a size or a place to read. It returns the first constraint that
 * cannot be met, which counts only once the memory files behind the draft have settled.
 */
export function meetConstraints(draft: Draft, { isForced, parsesNumbers, expected }: Allowances): Refusal | undefined {
  let refusal: Refusal | undefined;
  const { trace, maps, layouts, edits, solver } = draft;
  const dropped = new Set(edits.flatMap((edit) => [...edit.dropped]));
  const chunks = new Set(edits.flatMap((edit) => edit.chunks?.kept ?? []));
  // Where chunks come or go, the old run's sums over them mean nothing, and only running the script again can tell.
  const isLenient = parsesNumbers || edits.some(({ changesChunkCount }) => changesChunkCount);
  const meet = (constraint: Constraint, isEssential = !isLenient): void => {
    const { operand, wanted, what, statement, segment } = constraint;
    const explain = solver.constrain(operand, wanted);
    const problem = explain ? isEssential && explain(what, statement) : !isForced && signProblem(constraint);
    if (!problem || refusal) return;
    refusal = problem;
    refusal.details.destination = segment?.destination;
  };
  // A count goes first, since the offset of the data may be computed from it.
  const isCount = ({ left, right }: LoopEnd): boolean => !(left instanceof Traced && right instanceof Traced);
  for (const end of trace.loopEnds) if (isCount(end)) endLoop(draft, end);
  const constraints: Constraint[] = [];
  const peeks: Seek[] = [];
  for (const [space, map] of [...maps].reverse()) {
    const layout = layouts.get(space);
    for (const segment of new Set([...map.segments, ...(layout?.stored.keys() ?? [])])) {
      const stored = layout?.stored.get(segment);
      const sizes = sizeConstraints(segment, stored, chunks.has(segment));
      if (dropped.has(segment)) {
        if (segment.codec) for (const { operand } of sizes) solver.prefer(operand, solver.valueOf(operand));
        continue;
      }
      const { offset, statement, order } = segment;
      if (offset !== undefined && (stored || !map.unplaced.has(segment))) {
        constraints.push({
          operand: offset,
          wanted: draft.offsetOf(segment),
          what: 'the offset',
          space,
          segment,
          statement,
          order,
        });
      }
      // A size with one field goes first, as sequential offsets are sums of such sizes.
      for (const constraint of sizes) {
        if (solver.isSimple(constraint.operand)) meet(constraint, stored !== undefined || !isLenient);
        else constraints.push(constraint);
      }
    }
  }
  for (const { space, target, position } of trace.bases) solver.prefer(target, draft.startOf(space, position));
  for (const [field, value] of expected) solver.prefer(field, value);
  const ends = edits.flatMap((edit) => meetBounds(draft, edit));
  for (const seek of trace.seeks) {
    const { space, target, position, statement, order } = seek;
    if (!seek.isRead || maps.get(space)?.data.overlaps(position, 1)) peeks.push(seek);
    else
      constraints.push({
        operand: target,
        wanted: draft.at(space, position),
        what: 'the place of a table or a header',
        space,
        statement,
        order,
      });
  }
  for (const constraint of constraints.sort((a, b) => a.order - b.order)) meet(constraint);
  for (const [operand, end] of ends) solver.prefer(operand, end);
  for (const end of trace.loopEnds) if (!isCount(end)) endLoop(draft, end);
  keepEqual(draft);
  for (const { space, target, position } of peeks)
    if (position <= space.size && target instanceof Traced && !target.isRelative)
      solver.prefer(target, draft.at(space, position));
  return refusal;
}

/** Two numbers that the script found equal stay equal, as a stored size and a size, or the last offset and a form's length. */
function keepEqual({ trace, solver }: Draft): void {
  for (const { left, right } of trace.comparisons) {
    if (!(left instanceof Traced && right instanceof Traced) || left.int !== right.int || left === right) continue;
    const [a, b] = [solver.valueOf(left), solver.valueOf(right)];
    if (a === b) for (const side of [left, right]) solver.prefer(side, a);
    else if ((a === left.int || !solver.prefer(right, a)) && b !== right.int) solver.prefer(left, b);
  }
}

function endLoop({ solver }: Draft, { left, right, difference }: LoopEnd): void {
  solver.prefer(right, Number(solver.valueOf(left)) - difference);
  solver.prefer(left, Number(solver.valueOf(right)) + difference);
}

/** An archive that was below 2 GiB shows nothing of whether the game takes its 32-bit fields as unsigned. */
function signProblem({ operand, wanted, what, space, statement }: Constraint): Refusal | undefined {
  if (wanted < SIGNED_LIMIT || space.size >= SIGNED_LIMIT) return undefined;
  const isUnscaled = pathTo(operand, () => true)?.steps.every(({ node }) => !['*', '<<'].includes(node.operator.name));
  if (pathTo(operand, ({ layout }) => layout.width > 4) || isUnscaled === false) return undefined;
  const reason = `${what} would be ${wanted}, past 2 GiB, which a game may read from a 32-bit field as negative`;
  return new Refusal(reason, statement, { isRootCause: true, yieldsToForce: true });
}
