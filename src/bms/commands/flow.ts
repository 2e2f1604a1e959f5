import type { Code, Command, Generator } from '../compile/generator.js';
import { fail, printable } from '../errors.js';
import { type Condition, findCondition } from '../language/conditions.js';
import { operator } from '../language/operators.js';
import { detach, type Value } from '../language/values.js';
import { SCRIPT_LIMITS } from '../limits.js';
import type { Machine } from '../runtime/machine.js';
import type { Token } from '../syntax/tokens.js';
import { compileMath } from './math.js';

function compare(machine: Machine, condition: Condition, left: Value, right: Value, quoted: boolean): boolean {
  machine.fuel -= 20;
  machine.tracer?.compare?.(left, right, (a, b) => condition.values(a, b, quoted));
  return condition.values(left, right, quoted);
}

/** Terms joined by `&&` and `||`, which have one rank and fold from the left. */
function condition(generator: Generator, args: Token[]): Code {
  if (args.length > 400) fail('the condition is too long', 'limit');
  let code = '';
  for (let at = 0; ; at += 4) {
    const [left, test, right, joint] = args.slice(at, at + 4);
    if (!right) fail('a condition needs two values with a comparison between them');
    const found = findCondition(test.text, generator.bits);
    if (!found) {
      generator.defer(`"${printable(test.text)}" is not a comparison`, 'script');
      return 'false';
    }
    const quoted = generator.isLiteral(left) || generator.isLiteral(right);
    const term = generator.onNumbers(
      generator.value(left),
      generator.value(right),
      (a, b) => generator.pure(found.numbers, a, b),
      (a, b) => generator.pure(compare, 'm', generator.constant(found), a, b, String(quoted)),
    );
    code = code ? `(${code}${term})` : term;
    const word = joint?.text.toLowerCase();
    if (word === '&&' || word === 'and') code += '&&';
    else if (word === '||' || word === 'or') code += '||';
    // Anything else, such as MultiEx's Then, ends the condition.
    else return code;
  }
}

/** Goes on to an If's next branch. */
function toNextBranch(generator: Generator): Code {
  const { partner } = generator.links[generator.index];
  const isBranch = ['elif', 'else'].includes(generator.statements[partner]?.command) && !generator.links[partner].stray;
  return generator.jump(partner, isBranch);
}

function branch(generator: Generator, args?: Token[]): void {
  const { end, stray } = generator.links[generator.index];
  generator.emit(generator.jump(end));
  if (stray) return;
  generator.emit('@branch@');
  if (args) generator.emit(`if(!${condition(generator, args)})${toNextBranch(generator)}`);
}

function loopTest(generator: Generator, args: Token[]): Code | undefined {
  return args.length < 5 ? undefined : condition(generator, [args[0], ...args.slice(3, 5)]);
}

function beforeTurn(machine: Machine, loop: number, goesOn: boolean): boolean {
  return machine.tracer?.beforeTurn === undefined ? goesOn : machine.tracer.beforeTurn(loop, goesOn);
}

/** A loop's test, shown to the tracer if the loop may be walking through an archive's records. */
function watched(generator: Generator, loop: number, test: Code = 'true'): Code {
  return generator.links[loop].usesFiles ? generator.pure(beforeTurn, 'm', String(loop), test) : test;
}

function afterPartner(generator: Generator, start: number): Code {
  const { partner } = generator.links[start];
  return generator.jump(partner < 0 ? -1 : partner + 1);
}

function next(step: '+' | '-'): Command[1] {
  return (generator, args) => {
    const { partner } = generator.links[generator.index];
    if (args.length >= 3) compileMath(generator, args);
    else if (args.length > 0) {
      generator.assign(args[0], generator.arithmetic(operator(step, generator.bits), generator.value(args[0]), '1'));
    }
    if (partner < 0) {
      generator.emit(generator.jump(-1));
      return;
    }
    const opening = generator.statements[partner].args;
    // A faulty test has been reported at the For.
    const test = findCondition(opening[3]?.text ?? '', generator.bits) && loopTest(generator, opening);
    generator.emit(`if(${watched(generator, partner, test)})${generator.jump(partner + 1)}`);
  };
}

const places = new WeakMap<Generator, Map<string, number>>();

/** The index of the Label or StartFunction with a name. */
function findPlace(generator: Generator, command: string, { text }: Token): number | undefined {
  let found = places.get(generator);
  if (!found) {
    const named = generator.statements.map(
      ({ command, args }, index) => [`${command} ${args[0]?.text.toLowerCase()}`, index] as const,
    );
    found = new Map(named.reverse());
    places.set(generator, found);
  }
  return found.get(`${command} ${text.toLowerCase()}`);
}

function leave(toLoopEnd: (generator: Generator, loop: number) => Code): Command[1] {
  return (generator, [name]) => {
    const { loop, owner } = generator.links[generator.index];
    const label = name && findPlace(generator, 'label', name);
    if (label !== undefined) generator.emit(generator.jump(label));
    else if (name && loop < 0) generator.defer(`there is no label "${printable(name.text)}"`, 'script');
    else if (loop >= 0) generator.emit(toLoopEnd(generator, loop));
    // Outside a loop, it ends the function or the script.
    else generator.emit(generator.jump(generator.links[owner]?.partner ?? -1));
  };
}

function enter(machine: Machine, returnTo: number, saved?: Value[]): void {
  const depth = machine.frames.push({ returnTo, caller: machine.at, saved });
  if (depth > SCRIPT_LIMITS.callDepth)
    fail(`functions call each other more than ${SCRIPT_LIMITS.callDepth} deep`, 'limit');
  if (saved) machine.charge(saved.reduce<number>((sum, value) => sum + ((value as string).length ?? 16), 0));
}

function callFunction(generator: Generator, [name, keep, ...args]: Token[]): void {
  const start = findPlace(generator, 'startfunction', name);
  if (start === undefined) {
    generator.defer(`there is no function "${printable(name.text)}"`, 'script');
    return;
  }
  const { index } = generator;
  const parameters = args.map((_, at) => ({ text: `${name.text}_ARG${at + 1}` }));
  const saved = keep && generator.number(keep) ? undefined : 'save()';
  generator.emit(generator.call(enter, generator.label(index, true), saved));
  if (args.length > 0) {
    const targets = parameters.map((parameter) => generator.target(parameter, true));
    generator.emit(`[${targets}]=[${args.map((arg) => generator.pure(detach, generator.value(arg)))}]`);
  }
  generator.cost += (generator.links[start].partner - start) * 10 || 1;
  generator.emit(`p=${generator.label(start + 1)};if(--m.fuel<0)return p;continue`);
  generator.emit('@branch@');
  // Arguments are copied back, even where all else is restored.
  const copied = args.flatMap((arg, at) =>
    arg.quote || generator.number(arg) !== undefined ? [] : [[arg, parameters[at]]],
  );
  if (copied.length > 0)
    generator.emit(`t1=[${copied.map(([, from]) => generator.pure(detach, generator.value(from)))}]`);
  generator.emit('t0=m.frames.pop().saved;if(t0)restore(t0)');
  for (const [at, [arg]] of copied.entries()) generator.assign(arg, `t1[${at}]`);
}

const stop: Command[1] = (generator) => generator.emit(generator.jump(-1));

export const FLOW_COMMANDS: Record<string, Command> = {
  if: [3, (generator, args) => generator.emit(`if(!${condition(generator, args)})${toNextBranch(generator)}`)],
  elif: [3, branch],
  else: [0, (generator) => branch(generator)],
  endif: [0, (generator, args) => generator.links[generator.index].stray && stop(generator, args)],
  for: [
    0,
    (generator, args) => {
      if (args.length >= 3) compileMath(generator, args);
      const test = watched(generator, generator.index, loopTest(generator, args));
      generator.emit(`if(!${test})${afterPartner(generator, generator.index)}`);
    },
  ],
  next: [0, next('+')],
  prev: [0, next('-')],
  do: [0, (generator) => generator.emit(watched(generator, generator.index))],
  while: [
    3,
    (generator, args) => {
      const { partner } = generator.links[generator.index];
      generator.emit(
        partner < 0
          ? generator.jump(-1)
          : `if(${watched(generator, partner, condition(generator, args))})${generator.jump(partner + 1)}`,
      );
    },
  ],
  break: [0, leave(afterPartner)],
  continue: [0, leave((generator, loop) => generator.jump(generator.links[loop].partner))],
  label: [1, () => {}],
  cleanexit: [0, stop],
  startfunction: [1, (generator) => generator.emit(afterPartner(generator, generator.index))],
  endfunction: [0, (generator) => generator.emit('t0=m.frames;p=t0.length?t0[t0.length-1].returnTo:-1;continue')],
  callfunction: [1, callFunction],
};
