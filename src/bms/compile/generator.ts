import { type ErrorCode, GrafsError, latin1Bytes } from '../../io/index.js';
import { fail, ScriptError } from '../errors.js';
import { calculate, type Operator } from '../language/operators.js';
import { type Bits, Bytes, bytesOf, type Int, narrow, parseInteger, type Value } from '../language/values.js';
import type { ScriptFile } from '../runtime/file.js';
import { type Machine, memoryFileNumber } from '../runtime/machine.js';
import { fill } from '../runtime/writing.js';
import { unescapeC } from '../syntax/escapes.js';
import type { Statement, Token } from '../syntax/tokens.js';
import { type Links, linkBlocks } from './blocks.js';
import type { IntegerLoop } from './integer-loop.js';

/** A piece of JavaScript. It is made of fixed text, numbers and generated names: never of a script's text. */
export type Code = string;

/** Compiles one statement. `arity` is the least number of arguments. */
export type Command = [arity: number, compile: (generator: Generator, args: Token[]) => void];

/** A place to jump to. It is numbered once all are known. */
export interface Label {
  statement: number;
  /** The test of an Elif or the body of an Else, which the branch before it must not fall into. */
  branch: boolean;
}

const NUMBER = /^(-?\d|\$[\da-f])/i;
const INDEXED = /^([^[\]]+)((?:\[[^[\]]+\])+)$/;

/** MultiEx's variables, which hold these until a script assigns them. */
const BUILT_IN = new Map<string, (machine: Machine) => Value>([
  ['extrcnt', (machine) => machine.outputs.count],
  ['bytesread', (machine) => machine.positionOf(machine.current)],
  ['noteof', ({ current }) => Number(current.position < current.size)],
  ['sof', () => 0],
  ['eof', (machine) => machine.sizeOfFile(machine.current)],
]);

/** Collects the code, constants and variables of one script. In the code, `m` is the Machine. */
export class Generator {
  readonly statements: readonly Statement[];
  readonly links: readonly Links[];
  readonly bits: Bits;
  readonly switches: ReadonlySet<string>;
  /** What fails only if it is reached. */
  readonly problems: ScriptError[] = [];
  readonly constants = new Map<unknown, Code>();
  /** Each variable's slot, by its name in lower case unless `-I` is set. */
  readonly slots = new Map<string, number>();
  /** Each slot's first value: its name, as first spelt. */
  readonly initial: string[] = [];
  readonly memoryFiles = new Set<number>();
  /** The slots that functions assign, which a call may have to restore. */
  readonly assignedInFunctions = new Set<number>();
  readonly labels = new Map<string, Label>();
  index = 0;
  lines: Code[] = [];
  /** The statement's cost in steps. */
  cost = 1;
  /** Set while a loop is compiled for the second time. */
  integerLoop: IntegerLoop | undefined;
  private readonly assigned = new Set<number>();
  private readonly bareNumbers = new Set<string>();

  constructor(statements: readonly Statement[], bits: Bits, switches: ReadonlySet<string>) {
    this.statements = statements;
    this.links = linkBlocks(statements);
    this.bits = bits;
    this.switches = switches;
  }

  emit(code: Code): void {
    this.lines.push(`${code};`);
  }

  constant(value: unknown): Code {
    if (typeof value === 'number' && Number.isSafeInteger(value)) return value < 0 ? `(${value})` : String(value);
    const name = this.constants.get(value) ?? `k${this.constants.size}`;
    this.constants.set(value, name);
    return name;
  }

  /** Calls a function that is cheap and cannot fail. */
  pure(target: (...args: never[]) => unknown, ...args: Code[]): Code {
    return `${this.constant(target)}(${args.join(',')})`;
  }

  /** Calls a function with the machine and `args`. */
  call(target: (machine: Machine, ...args: never[]) => unknown, ...args: (Code | undefined)[]): Code {
    this.cost += 20;
    return this.pure(target, 'm', ...args.map((arg) => arg ?? 'void 0'));
  }

  /** Stands for a label's number. */
  label(statement: number, branch = false): Code {
    const key = `@${statement < 0 ? this.statements.length : statement}${branch ? 'b' : ''}@`;
    this.labels.set(key, { statement, branch });
    return key;
  }

  /** Lets the statement throw Pending. */
  resumable(): void {
    this.label(this.index);
  }

  /** Jumps to a statement, or to the end for -1. A jump back pays for the statements that it will repeat. */
  jump(statement: number, branch = false): Code {
    if (this.integerLoop) return this.integerLoop.jump(statement, branch);
    const label = this.label(statement, branch);
    if (statement < 0 || statement > this.index) return `{p=${label};continue}`;
    return `{p=${label};if((m.fuel-=@cost${statement}@)<0){m.at=${this.index};return p}@integerLoop@continue}`;
  }

  /** Records a problem for `check`, and makes the statement fail when it is reached. */
  defer(reason: string, code: ErrorCode = 'unsupported', hint?: string): void {
    this.problems.push(new ScriptError(code, reason, this.statements[this.index], { hint }));
    this.emit(this.call(() => fail(reason, code, hint)));
  }

  /** Compiles something whose faults count only when it is reached. */
  deferring(compile: () => void): void {
    try {
      compile();
    } catch (error) {
      if (!(error instanceof GrafsError)) throw error;
      this.defer(error.reason, error.code);
    }
  }

  private key(name: string): string {
    return this.switches.has('-I') ? name : name.toLowerCase();
  }

  private slot(name: string): number {
    const key = this.key(name);
    if (!this.slots.has(key)) this.slots.set(key, this.initial.push(name) - 1);
    return this.slots.get(key) as number;
  }

  /** Whether the token names a variable that some earlier line assigns. */
  isAssigned({ text }: Token): boolean {
    return this.assigned.has(this.slots.get(this.key(text)) ?? -1) || /^quickbms_/i.test(text) || INDEXED.test(text);
  }

  /** The number that a token is, if it is one. Quoted digits are text, unless the same digits came bare before. */
  number({ text, quote }: Token): Int | undefined {
    if (quote === "'") {
      const codes = latin1Bytes(unescapeC(text, 'lenient'));
      return narrow(
        codes.reduce((sum, code) => BigInt.asUintN(64, (sum << 8n) | BigInt(code)), 0n),
        this.bits,
      );
    }
    if (!NUMBER.test(text) || (quote && !this.bareNumbers.has(text.toLowerCase()))) return undefined;
    this.bareNumbers.add(text.toLowerCase());
    return parseInteger(text, this.bits);
  }

  /** Whether a token is text that stands for itself. A quoted word that names an earlier variable is that variable. */
  isLiteral(token: Token): boolean {
    return (
      token.quote === '"' &&
      this.number(token) === undefined &&
      !this.assigned.has(this.slots.get(this.key(token.text)) ?? -1)
    );
  }

  value(token: Token): Code {
    const number = this.number(token);
    if (number !== undefined) return this.constant(number);
    if (!this.isLiteral(token)) return this.variable(token.text);
    return this.constant(
      this.switches.has('-J') ? unescapeC(token.text, 'lenient') : token.text.replaceAll('\\"', '"'),
    );
  }

  optional(token: Token | undefined): Code | undefined {
    return token && this.value(token);
  }

  variable(name: string): Code {
    const indexed = INDEXED.exec(name);
    if (indexed) {
      const indices = indexed[2].slice(1, -1).split('][');
      this.cost += 100;
      return `m.cell(${this.constant(name)},${indices.map((text) => this.value({ text })).join(',')}).value`;
    }
    const slot = this.slot(name);
    const builtIn = BUILT_IN.get(name.toLowerCase());
    return builtIn
      ? `(v${slot}===${this.constant(this.initial[slot])}?${this.pure(builtIn, 'm')}:v${slot})`
      : `v${slot}`;
  }

  /** An argument that takes C escapes when it is a literal, a memory file's content, or else a variable's value. */
  cString(token: Token, mode: 'strict' | 'pattern' | 'lenient' = 'lenient'): Code {
    const memory = this.memoryFile(token);
    if (memory) return this.call(contentOf, memory);
    const isText = this.isLiteral(token) || (!token.quote && token.text.includes('\\'));
    return isText ? this.constant(unescapeC(token.text, mode)) : this.value(token);
  }

  /** Something that can stand before `=`. */
  target({ text }: Token, inFunction: boolean = this.links[this.index].owner >= 0): Code {
    if (INDEXED.test(text)) return this.variable(text);
    const slot = this.slot(text);
    this.assigned.add(slot);
    if (inFunction) this.assignedInFunctions.add(slot);
    return `v${slot}`;
  }

  assign(token: Token, code: Code): void {
    this.emit(`${this.target(token)}=${code}`);
  }

  /** Like `assign`, for commands that can also fill a memory file. */
  store(token: Token, code: Code): void {
    const memory = this.memoryFile(token);
    if (memory) this.emit(this.call(fillWith, memory, code));
    else this.assign(token, code);
  }

  /** The memory file that a token names, if it names one. */
  memoryFile({ text }: Token): Code | undefined {
    const number = memoryFileNumber(text);
    if (number === undefined) return undefined;
    this.memoryFiles.add(number);
    return `f${number}`;
  }

  /** A FILENUM argument, as a ScriptFile. */
  file(token: Token | undefined): Code {
    if (!token || token.text === '' || this.number(token) === 0) return 'm.current';
    return this.memoryFile(token) ?? `m.file(${this.value(token)})`;
  }

  /** Chooses `quick` where both operands are plain numbers, and `general` otherwise. */
  onNumbers(left: Code, right: Code, quick: (a: Code, b: Code) => Code, general: (a: Code, b: Code) => Code): Code {
    const unknown = [left, right].filter((operand) => !/^\(?-?\d+\)?$/.test(operand));
    if (unknown.length === 0) return quick(left, right);
    if (!unknown.every((operand) => /^[vt]\d+$/.test(operand))) return general(left, right);
    if (this.integerLoop) return quick(left, right);
    const test = unknown.map((operand) => `typeof ${operand}==="number"`).join('&&');
    return `(${test}?${quick(left, right)}:${general(left, right)})`;
  }

  arithmetic(operator: Operator, left: Code, right: Code): Code {
    this.cost += operator.cost;
    return this.onNumbers(
      operator.name === '=' ? '0' : left,
      right,
      (a, b) => this.pure(operator.apply, a, b),
      (a, b) => this.pure(calculate, this.constant(operator), a, b),
    );
  }
}

function contentOf(machine: Machine, file: ScriptFile): Value {
  machine.charge(file.size);
  return new Bytes(file.bytes.subarray(0, file.size));
}

function fillWith(machine: Machine, file: ScriptFile, value: Value): void {
  fill(machine, file, bytesOf(value));
}
