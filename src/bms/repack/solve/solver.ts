import { type Bits, type Int, narrow } from '../../language/values.js';
import { Refusal } from '../refusal.js';
import { Derived, Field, type Operand, Position, plain, type Step, Traced } from '../trace/numbers.js';
import type { AddressSpace, Trace } from '../trace/trace.js';
import { invert } from './inverses.js';

/** How the new files differ from the old, as far as that is already decided. */
export interface SolverContext {
  /** Whether a field may turn negative to make a sum come out, where the values are never stored. */
  mayWrap?: boolean;
  positionOf(place: Position): number;
  /** The value of a field that lies inside content that was replaced. */
  valueInNewContent(field: Field): Int | undefined;
}

/** A field's bytes in the new file. Two reads of the same bytes share one. */
export interface Cell {
  field: Field;
  value: Int;
  /** The bits that something already relies on. */
  locked: bigint;
}

interface Visit {
  node: Traced;
  /** The bits of it that reach the result. */
  need: bigint;
  parent?: Visit;
  onLeft?: boolean;
}

const ALL_BITS = -1n;
const MOST_CANDIDATES = 6;

function stepsOf(visit: Visit): Step[] {
  const steps: Step[] = [];
  for (let at = visit; at.parent; at = at.parent)
    steps.push({ node: at.parent.node as Derived, onLeft: at.onLeft as boolean });
  return steps.reverse();
}

function needOf({ operator, left, right }: Derived, need: bigint, onLeft: boolean): bigint {
  const operand = onLeft ? right : left;
  // A mask or a shift may come from the header.
  if (operand instanceof Traced && (!operand.mainField || operand.mainField.read.turn)) return ALL_BITS;
  const other = plain(operand);
  if (operator.name === '&') return need & BigInt(other);
  return operator.name === '>>' && onLeft ? need << (BigInt(other) & BigInt(operator.bits - 1)) : ALL_BITS;
}

/** What a field would read as, after `value` was written to it. */
export function truncatedToField({ layout, bits: place }: Field, value: Int, bits: Bits): Int {
  const width = place?.count ?? layout.width * 8;
  if (width === 0 || width >= bits) return value;
  return narrow((layout.signed && !place ? BigInt.asIntN : BigInt.asUintN)(width, BigInt(value)), bits);
}

/**
 * Finds the field values that make a script's numbers come out as wanted. Demands are met one at a time, and each
 * fixes all that it was computed from: so a base or a key that the first entry relies on stays for the others.
 */
export class Solver {
  readonly cells = new Map<AddressSpace, Map<number, Cell>>();
  private readonly settled = new Map<Traced, Int>();
  private readonly trace: Trace;
  private readonly context: SolverContext;

  constructor(trace: Trace, context: SolverContext) {
    this.trace = trace;
    this.context = context;
  }

  cellOf(field: Field): Cell {
    const { space, start } = field.read;
    const cells = this.cells.get(space) ?? new Map<number, Cell>();
    const key = start + (field.bits?.skipped ?? 0) / 8;
    let cell = cells.get(key);
    if (!cell) {
      const valueInNewContent = this.context.valueInNewContent(field);
      cell = { field, value: valueInNewContent ?? field.int, locked: valueInNewContent === undefined ? 0n : ALL_BITS };
      if (cells.set(key, cell).size === 1) this.cells.set(space, cells);
    }
    return cell;
  }

  /** The same bytes may also have been read at another width or in the other byte order, which is not followed. */
  private fieldValue(field: Field): Int {
    const cell = this.cellOf(field);
    return cell.field.int === field.int && cell.field.little === field.little ? cell.value : field.int;
  }

  /** The parts of an expression that are not settled, the operands of each before it. */
  private visit(root: Operand): Visit[] {
    if (!(root instanceof Traced) || this.settled.has(root)) return [];
    const visits: Visit[] = [{ node: root, need: ALL_BITS }];
    if (!(root instanceof Derived)) return visits;
    const seen = new Set<Traced>();
    for (const parent of visits) {
      const { node, need } = parent;
      if (!(node instanceof Derived)) continue;
      for (const onLeft of [true, false]) {
        const child = onLeft ? node.left : node.right;
        if (!(child instanceof Traced) || this.settled.has(child) || seen.has(child)) continue;
        seen.add(child);
        visits.push({ node: child, need: needOf(node, need, onLeft), parent, onLeft });
      }
    }
    return visits.sort((a, b) => a.node.depth - b.node.depth);
  }

  private compute(visits: Visit[]): (operand: Operand) => Int {
    const values = new Map<Traced, Int>();
    const now = (operand: Operand): Int =>
      operand instanceof Traced ? (values.get(operand) ?? (this.settled.get(operand) as Int)) : operand;
    for (const { node } of visits) {
      if (node instanceof Derived) values.set(node, node.operator.apply(now(node.left), now(node.right)));
      else
        values.set(
          node,
          node instanceof Position ? this.int(this.context.positionOf(node)) : this.fieldValue(node as Field),
        );
    }
    return now;
  }

  private int(value: number): Int {
    return this.trace.bits === 32 ? value | 0 : value;
  }

  /** A number's value with the fields as they now stand. */
  valueOf(operand: Operand): Int {
    return this.compute(this.visit(operand))(operand);
  }

  /** Whether an expression has just one field that is still open. */
  isSimple(operand: Operand): boolean {
    if (operand instanceof Field) return true;
    return (
      operand instanceof Traced &&
      operand.depth < 32 &&
      this.visit(operand).filter(({ node }) => node instanceof Field).length === 1
    );
  }

  /** Makes `operand` come out as `wanted` if it can, and returns whether it could. */
  prefer(operand: Operand, wanted: Int): boolean {
    return this.constrain(operand, wanted) === undefined;
  }

  /** The same, but where it cannot, it returns a way to say why. `what` names the number, and `statement` uses it. */
  constrain(operand: Operand, wanted: Int): ((what: string, statement: number) => Refusal) | undefined {
    const goal = typeof wanted === 'number' ? this.int(wanted) : wanted;
    const isPlain = operand instanceof Field && this.cellOf(operand).field.int === operand.int;
    if (isPlain && wanted < 2 ** 32 && this.setDirectly(operand, goal)) return undefined;
    const visits = this.visit(operand);
    let now = this.compute(visits);
    if (this.trace.bits === 32 && wanted >= 2 ** 32) {
      return (what, statement) =>
        new Refusal(`${what} would be ${wanted}, past the script's 32 bits`, statement, { isRootCause: true });
    }
    if (now(operand) !== goal) {
      const candidates = this.candidates(visits);
      if (!this.solve(operand, goal, visits, candidates))
        return (what, statement) => this.explain(operand, wanted, candidates[0], now, what, statement);
      now = this.compute(visits);
    }
    for (const { node, need } of visits) {
      if (node instanceof Field) this.cellOf(node).locked |= need;
      else this.settled.set(node, now(node));
    }
    return undefined;
  }

  /** Most numbers are used as they were read. */
  private setDirectly(field: Field, value: Int): boolean {
    const cell = this.cellOf(field);
    if (cell.value !== value && (cell.locked !== 0n || truncatedToField(field, value, this.trace.bits) !== value))
      return false;
    cell.field = field;
    cell.value = value;
    cell.locked = ALL_BITS;
    return true;
  }

  /** The fields that may change: first those of the longest column, as a base or a key is read less often than an offset. */
  private candidates(visits: Visit[]): Visit[] {
    const open = visits.filter(({ node, need }) => node instanceof Field && (need & ~this.cellOf(node).locked) !== 0n);
    const rank = (visit: Visit): number => {
      const field = visit.node as Field;
      return this.columnLength(visit) * 2 + Number(visits[visits.length - 1].node.mainField === field);
    };
    return open.length < 2 ? open : open.sort((a, b) => rank(b) - rank(a)).slice(0, MOST_CANDIDATES);
  }

  private columnLength({ node }: Visit): number {
    return this.trace.columns.get((node as Field).read.statement)?.length ?? Number.MAX_SAFE_INTEGER / 4;
  }

  private solve(operand: Operand, goal: Int, visits: Visit[], candidates: Visit[]): boolean {
    const tryField = (visit: Visit, then: () => boolean): boolean => {
      const field = visit.node as Field;
      const cell = this.cellOf(field);
      const before = { ...cell };
      const value = truncatedToField(field, invert(stepsOf(visit), goal, this.compute(visits)), this.trace.bits);
      if (((BigInt(value) ^ BigInt(cell.value)) & cell.locked) !== 0n) return false;
      // A sum can be met by wrapping around, but no game expects an offset to turn negative.
      const isSum = stepsOf(visit).every(({ node }) => node.operator.name === '+');
      if (isSum && field.int >= 0 && value < 0 && goal >= 0 && !this.context.mayWrap) return false;
      Object.assign(cell, { field, value });
      if (this.compute(visits)(operand) === goal || then()) return true;
      Object.assign(cell, before);
      return false;
    };
    const isScaled = (visit: Visit): boolean =>
      stepsOf(visit).some(({ node }) => ['*', '<<'].includes(node.operator.name));
    // Only a field as common as the first may stand in for it, and only the high and low parts of one number change together.
    const peers = candidates.filter((visit) => this.columnLength(visit) === this.columnLength(candidates[0]));
    const [first, ...others] = peers;
    const withPartner = (): boolean =>
      others.some((second) => (isScaled(first) || isScaled(second)) && tryField(second, () => false));
    return first !== undefined && tryField(first, withPartner);
  }

  private explain(
    operand: Operand,
    wanted: Int,
    best: Visit | undefined,
    now: (operand: Operand) => Int,
    what: string,
    statement: number,
  ): Refusal {
    const change = `${what} must go from ${plain(operand)} to ${wanted}`;
    if (!best) {
      const isShared = operand instanceof Traced && operand.mainField;
      return new Refusal(
        `${change}, but ${isShared ? 'its field serves something else too' : 'no field holds it'}`,
        statement,
      );
    }
    const field = best.node as Field;
    const value = invert(stepsOf(best), this.int(Number(wanted)), now);
    if (truncatedToField(field, value, this.trace.bits) !== value) {
      const width = field.bits?.count ?? field.layout.width * 8;
      return new Refusal(`${change}, which its ${width}-bit field cannot hold`, field.read.statement, {
        isRootCause: true,
      });
    }
    const step = stepsOf(best).find(({ node }) => !['+', '-', '^'].includes(node.operator.name))?.node;
    const cause = step ? `the step "${step.operator.name} ${plain(step.right)}"` : 'the arithmetic on it';
    const advice =
      step?.operator.name === '*' && what === 'the size'
        ? ` (pad the file to a multiple of ${plain(step.right)} bytes)`
        : '';
    return new Refusal(`${change}, which ${cause} cannot give${advice}`, statement);
  }
}
