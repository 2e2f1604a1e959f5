import { latin1Bytes, NO_BYTES, viewOf } from '../../io/index.js';
import { Bytes, type Value } from '../language/values.js';
import { ScriptFile } from '../runtime/file.js';
import type { Machine } from '../runtime/machine.js';
import type { Code, Generator } from './generator.js';

/** The commands that can run on plain integers alone. */
const INTEGER_COMMANDS =
  /^(x?math|set|reverse\w+|(get|put)varchr|if|elif|else|endif|break|continue|next|prev|while|do)$/;
const MOST_STATEMENTS = 200;
/** Longer text is not turned into bytes each time that the loop is entered. */
const LONGEST_TEXT = 4096;

let lastText = { text: '', bytes: NO_BYTES };

/** The bytes that the fast loop may use directly. Where there are none, each access falls back on the ordinary code. */
function reachable(machine: Machine, holder: ScriptFile | Value, writes: boolean): Uint8Array {
  if (machine.tracer) return NO_BYTES;
  if (holder instanceof ScriptFile) return holder.bytes.subarray(0, holder.size);
  if (holder instanceof Bytes) return holder.content;
  if (writes || typeof holder !== 'string' || holder.length > LONGEST_TEXT) return NO_BYTES;
  if (lastText.text !== holder) lastText = { text: holder, bytes: latin1Bytes(holder) };
  return lastText.bytes;
}

/**
 * A second compilation of an innermost loop that only does arithmetic, as decryption loops do. It keeps its variables
 * in locals and tests no types. The ordinary code enters it at the end of a turn, if all those variables hold plain
 * numbers, and takes over again at any statement that needs more.
 */
export class IntegerLoop {
  private readonly generator: Generator;
  private readonly first: number;
  private readonly last: number;
  /** Of the statements compiled so far. */
  private cost = 0;
  private readonly targets = new Set<string>();
  private readonly holders = new Map<Code, { name: Code; writes: boolean; isWide: boolean }>();

  private constructor(generator: Generator, first: number, last: number) {
    this.generator = generator;
    this.first = first;
    this.last = last;
  }

  /**
   * The fast form of the loop that ends at statement `last`: its function, and the test for entering it.
   * `compile` compiles one statement with the same generator.
   */
  static build(
    generator: Generator,
    last: number,
    compile: (index: number) => Code,
  ): { test: Code; code: Code } | undefined {
    const first = generator.links[last].partner + 1;
    const body = generator.statements.slice(first, last + 1);
    const isInnermost = generator.links.slice(first, last + 1).every(({ loop }) => loop === first - 1);
    if (
      generator.bits !== 32 ||
      body.length > MOST_STATEMENTS ||
      !isInnermost ||
      !body.every(({ command }) => INTEGER_COMMANDS.test(command))
    )
      return undefined;
    const fast = new IntegerLoop(generator, first, last);
    generator.integerLoop = fast;
    try {
      const lines = body.map((_, at) => {
        const code = compile(first + at);
        fast.cost += generator.cost;
        return code;
      });
      return fast.join(lines);
    } finally {
      generator.integerLoop = undefined;
    }
  }

  /** Leaves the fast loop for a statement's ordinary code. */
  leave(statement: number, branch = false): Code {
    return `{p=${this.generator.label(statement, branch)};break fast}`;
  }

  jump(statement: number, branch: boolean): Code {
    const { index } = this.generator;
    if (statement < this.first - 1 || statement > this.last || (statement <= index && index < this.last))
      return this.leave(statement, branch);
    if (statement <= index)
      return `{if((fuel-=${this.cost + this.generator.cost})<0)${this.leave(this.first)}continue fast}`;
    const target = `to${statement}${branch ? 'b' : ''}`;
    this.targets.add(target);
    return `{break ${target}}`;
  }

  /** Code for an element of a memory file or a variable, after emitting the test that it is there. */
  element(holder: Code, offset: Code, width: number, writes: boolean): Code {
    const known = this.holders.get(holder) ?? { name: `b${this.holders.size}`, writes, isWide: false };
    this.holders.set(holder, { ...known, writes: known.writes || writes, isWide: known.isWide || width > 1 });
    this.generator.emit(`if(!(${offset}>=0&&${offset}<=${known.name}n-${width}))${this.leave(this.generator.index)}`);
    return width === 1 ? known.name : `${known.name}w`;
  }

  /** Forward jumps leave blocks that all open at the top of the loop. */
  private join(lines: Code[]): { test: Code; code: Code } | undefined {
    const { generator, first } = this;
    const opened: string[] = [];
    const close = (target: string): Code => {
      if (!this.targets.has(target)) return '';
      opened.unshift(`${target}:{`);
      return '}';
    };
    const body = lines
      .map((line, at) => close(`to${first + at}`) + line.replace('@branch@', () => close(`to${first + at}b`)))
      .join('\n');
    if (/\(m[,)]|m\.cell/.test(body)) return undefined;
    const variables = [...new Set(body.match(/\bv\d+\b/g))];
    const holders = [...this.holders].map(([holder, { name, writes, isWide }]) => {
      const view = isWide ? `,${name}w=${generator.pure(viewOf, name)}` : '';
      return `var ${name}=${generator.pure(reachable, 'm', holder, String(writes))},${name}n=${name}.length|0${view};`;
    });
    const code = [
      `function(){var p,t0,t1,t2,fuel=m.fuel|0${variables.map((name) => `,l${name}=${name}|0`).join('')};${holders.join('')}`,
      `fast:for(;;){${opened.join('')}${body.replace(/\bv\d+\b/g, 'l$&')}${this.leave(this.last + 1)}}`,
      `${variables.map((name) => `${name}=l${name};`).join('')}m.fuel=fuel;return p}`,
    ].join('\n');
    return { code, test: variables.map((name) => `typeof ${name}==="number"`).join('&&') || 'true' };
  }
}
