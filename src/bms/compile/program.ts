import { GrafsError } from '../../io/index.js';
import { findCommand } from '../commands/index.js';
import { fail, printable, ScriptError } from '../errors.js';
import { type Bits, detach } from '../language/values.js';
import type { Machine } from '../runtime/machine.js';
import type { ParsedScript } from '../syntax/parse.js';
import type { Statement } from '../syntax/tokens.js';
import type { Links } from './blocks.js';
import { type Code, Generator } from './generator.js';
import { IntegerLoop } from './integer-loop.js';

/** V8 optimises only functions of modest size, so a long script is cut into several, between loops where it can be. */
const STATEMENTS_PER_FUNCTION = 60;
const MOST_STATEMENTS_PER_FUNCTION = 300;

/** A compiled script. */
export interface Program {
  statements: readonly Statement[];
  links: readonly Links[];
  bits: Bits;
  switches: ReadonlySet<string>;
  /** All that is wrong or unsupported, in the order of the lines. */
  problems: ScriptError[];
  /** The first problem that stops the script from starting. */
  fatal?: ScriptError;
  usesKeys: boolean;
  /** Returns a function that runs from a label until its fuel or its code ends, and gives the next label or -1. */
  instantiate(machine: Machine): (label: number) => number;
  labelOf(statement: number): number;
  /** Whether the machine is directly inside a For that has no condition. */
  endsAtEndOfData(machine: Machine): boolean;
}

interface Compiled {
  code: Code;
  /** The cost of all statements up to and including this one. */
  costSoFar: number;
  integerLoop?: { test: Code; code: Code };
}

export function compileProgram(parsed: ParsedScript, width?: Bits): Program {
  const { statements, switches } = parsed;
  const bits = width ?? (switches.has('-64') ? 64 : 32);
  const generator = new Generator(statements, bits, switches);
  const fatal = [...parsed.problems];
  let costSoFar = 0;
  let lastFaulty = -1;
  const compiled = statements.map((statement, index): Compiled => {
    const faults = fatal.length + generator.problems.length;
    try {
      compileStatement(generator, index);
    } catch (error) {
      if (!(error instanceof GrafsError)) throw error;
      fatal.push(new ScriptError(error.code, error.reason, statement, { hint: error.hint }));
    }
    costSoFar += generator.cost;
    const code = generator.lines.join('');
    const endsLoop = ['next', 'prev', 'while'].includes(statement.command) && generator.links[index].partner >= 0;
    if (fatal.length + generator.problems.length > faults) lastFaulty = index;
    const isSound = lastFaulty < generator.links[index].partner;
    return {
      code,
      costSoFar,
      integerLoop:
        endsLoop && isSound ? IntegerLoop.build(generator, index, (at) => compileStatement(generator, at)) : undefined,
    };
  });
  const { links } = generator;
  let linked: ReturnType<typeof link> | undefined;
  const ready = (): ReturnType<typeof link> => {
    linked ??= link(generator, compiled);
    return linked;
  };
  return {
    statements,
    links,
    bits,
    switches,
    problems: [...fatal, ...generator.problems].sort((a, b) => a.line - b.line),
    fatal: fatal[0],
    usesKeys: statements.some(({ command }) => command === 'filexor' || command === 'filerot'),
    instantiate: (machine) => ready().instantiate(machine),
    labelOf: (statement) => ready().numbers.get(`@${statement}@`) as number,
    endsAtEndOfData({ at, frames }) {
      const loop = [at, ...frames.map(({ caller }) => caller).reverse()]
        .map((index) => links[index].loop)
        .find((start) => start >= 0);
      return loop !== undefined && statements[loop].command === 'for' && statements[loop].args.length < 5;
    },
  };
}

function compileStatement(generator: Generator, index: number): Code {
  const statement = generator.statements[index];
  Object.assign(generator, { index, lines: [], cost: 1 });
  const [arity, compile] = findCommand(statement) ?? fail(`"${printable(statement.command)}" is not a command`);
  if (statement.args.length < arity) fail(`the command needs at least ${arity} argument${arity > 1 ? 's' : ''}`);
  compile(generator, statement.args);
  return generator.lines.join('');
}

/** Joins the statements into functions of the form `for (;;) switch (p) { case 0: ... }`, which share the variables. */
function link(
  generator: Generator,
  compiled: Compiled[],
): { numbers: Map<string, number>; instantiate: Program['instantiate'] } {
  const { links, labels, initial, slots } = generator;
  const numbers = new Map([[`@${compiled.length}@`, -1]]);
  const functionOfLabel: number[] = [];
  const bodies: Code[][] = [];
  const place = (key: string): Code => {
    numbers.set(key, functionOfLabel.push(bodies.length - 1) - 1);
    return `case ${numbers.get(key)}:`;
  };
  for (const [index, { code, costSoFar, integerLoop }] of compiled.entries()) {
    const key = `@${index}@`;
    const length = bodies.at(-1)?.length ?? Number.POSITIVE_INFINITY;
    const isCut = length >= (links[index].loop < 0 ? STATEMENTS_PER_FUNCTION : MOST_STATEMENTS_PER_FUNCTION);
    if (isCut) {
      bodies.at(-1)?.push(`return ${key};`);
      bodies.push([]);
    }
    const head = `${isCut || labels.has(key) ? place(key) : ''}${/\bm\b/.test(code.replaceAll('m.fuel', '').replaceAll('m.at', '')) ? `m.at=${index};` : ''}`;
    const body = code
      .replace('@integerLoop@', integerLoop ? `if(${integerLoop.test})p=integerLoop${index}();` : '')
      .replace('@branch@', () => `${place(`@${index}b@`)}m.at=${index}`)
      .replace(/@cost(\d+)@/g, (_, from) => String(costSoFar - (compiled[from - 1]?.costSoFar ?? 0)));
    bodies[bodies.length - 1].push(head + body);
  }
  const functions = bodies.map(
    (body) => `function(p){var t0,t1,t2;for(;;)switch(p){default:return p;\n${body.join('\n')}\nreturn -1}}`,
  );
  const variables = initial.map((_, slot) => `v${slot}`);
  const restored = [...generator.assignedInFunctions].map((slot) => `v${slot}`);
  const copy = generator.constant(detach);
  const source = [
    '"use strict";',
    ...[...generator.constants.values()].map((name, index) => `const ${name}=constants[${index}];`),
    ...[...generator.memoryFiles].map((number) => `const f${number}=m.memoryFile(${number});`),
    ...variables.map((name, slot) => `var ${name}=initial[${slot}];`),
    ...compiled.flatMap(({ integerLoop }, index) =>
      integerLoop ? `const integerLoop${index}=${integerLoop.code};` : [],
    ),
    `const save=()=>[${restored.map((name) => `${copy}(${name})`)}],restore=(s)=>{${restored.map((name, index) => `${name}=s[${index}];`).join('')}};`,
    `return{all:()=>[${variables}],set(s,v){switch(s){${variables.map((name, slot) => `case ${slot}:${name}=v;break;`).join('')}}},`,
    `functions:[${functions.join(',\n')}]};`,
  ]
    .join('\n')
    .replace(/@\d+b?@/g, (key) => String(numbers.get(key)));
  const build = new Function('m', 'constants', 'initial', source);
  const constants = [...generator.constants.keys()];
  return {
    numbers,
    instantiate(machine) {
      const built = build(machine, constants, initial);
      machine.variables = { names: slots, all: built.all, set: built.set };
      return (label) => built.functions[functionOfLabel[label]]?.(label) ?? -1;
    },
  };
}
