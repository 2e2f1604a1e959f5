import type { IntegerLayout } from '../../language/integers.js';
import type { Operator } from '../../language/operators.js';
import { Boxed, type Int } from '../../language/values.js';
import type { AddressSpace, Read } from './trace.js';

/** A number as a traced run sees it: one that knows where it came from, or a constant. */
export type Operand = Int | Traced;

/** Longer chains are checksums and key streams, which no offset comes from, and would fill the memory. */
const LONGEST_SUM = 2_000_000;
const LONGEST_MIX = 48;
const SUMMING = new Set(['+', '-', 'x']);

export function plain(operand: Int | Boxed): Int {
  return operand instanceof Boxed ? operand.int : operand;
}

function operandOf(value: Int | Boxed): Operand {
  return value instanceof Traced ? value : plain(value);
}

export abstract class Traced extends Boxed {
  /** How many steps lie between it and the file, and how many of those are not sums. */
  depth = 0;
  mixing = 0;
  /** Whether it counts from a position that the script came to. */
  isRelative = false;
  /** The field that it most directly comes from. */
  mainField: Field | undefined = undefined;

  derive(operator: Operator, left: Int | Boxed, right: Int | Boxed, result: Int): Int | Boxed {
    // A counter or a rolling key gets a constant added millions of times, which makes one step.
    const isCounting = operator.name === '+' && left instanceof Derived && left.operator.name === '+';
    if (isCounting && !(right instanceof Boxed) && !(left.right instanceof Traced)) {
      return new Derived(operator, left.left, operator.apply(left.right, right), result);
    }
    const derived = new Derived(operator, operator.unary ? 0 : operandOf(left), operandOf(right), result);
    return derived.depth === 0 || derived.depth > LONGEST_SUM || derived.mixing > LONGEST_MIX ? result : derived;
  }
}

/** A number that was read from a file. */
export class Field extends Traced {
  readonly read: Read;
  readonly layout: IntegerLayout;
  readonly little: boolean;
  /** For GetBits: its place within the bytes that were read. */
  readonly bits: { skipped: number; count: number } | undefined;
  /** Whether the script's course depends on it. */
  isCompared = false;

  constructor(int: Int, read: Read, layout: IntegerLayout, little: boolean, bits?: Field['bits']) {
    super(int);
    this.read = read;
    this.layout = layout;
    this.little = little;
    this.bits = bits;
    this.mainField = this;
  }
}

/** A position that the script did not read but came to: just after a byte, at one, or at the end of a file. */
export class Position extends Traced {
  readonly space: AddressSpace;
  readonly offset: number;
  readonly side: 'after' | 'at' | 'end';

  constructor(int: Int, space: AddressSpace, offset: number, side: Position['side']) {
    super(int);
    this.space = space;
    this.offset = offset;
    this.side = side;
    this.isRelative = true;
  }
}

export class Derived extends Traced {
  readonly operator: Operator;
  readonly left: Operand;
  readonly right: Operand;

  constructor(operator: Operator, left: Operand, right: Operand, int: Int) {
    super(int);
    this.operator = operator;
    this.left = left;
    this.right = right;
    for (const operand of [right, left]) {
      if (!(operand instanceof Traced)) continue;
      this.depth = Math.max(this.depth, operand.depth + 1);
      this.mixing = Math.max(this.mixing, operand.mixing + (SUMMING.has(operator.name) ? 0 : 1));
      this.mainField = operand.mainField ?? this.mainField;
      this.isRelative ||= operand.isRelative;
    }
  }
}

/** One operation on the way from a field to a result, and the side on which the field's value enters it. */
export interface Step {
  node: Derived;
  onLeft: boolean;
}

/** The steps from `root` down to the nearest field that `accepts` takes, the left operand first. */
export function pathTo(root: Operand, accepts: (field: Field) => boolean): { field: Field; steps: Step[] } | undefined {
  const queue = [{ node: root, steps: [] as Step[] }];
  for (const { node, steps } of queue) {
    if (node instanceof Field && accepts(node)) return { field: node, steps };
    if (!(node instanceof Derived) || queue.length > 200) continue;
    queue.push({ node: node.left, steps: [...steps, { node, onLeft: true }] });
    queue.push({ node: node.right, steps: [...steps, { node, onLeft: false }] });
  }
  return undefined;
}

/** What the steps would have made of another value of their field. */
export function follow(steps: readonly Step[], value: Int): Int {
  return steps.reduceRight(
    (result, { node: { operator, left, right }, onLeft }) =>
      onLeft ? operator.apply(result, plain(right)) : operator.apply(plain(left), result),
    value,
  );
}
