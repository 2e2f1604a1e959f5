import type { RawEntry } from '../../archive/entry.js';
import type { ReadContext } from '../../archive/format.js';
import { ciphers } from '../../codecs/index.js';
import { GrafsError, type Source } from '../../io/index.js';
import type { Program } from '../compile/program.js';
import { printable, ScriptError } from '../errors.js';
import { splitWords } from '../language/text-operators.js';
import { type Bits, isText, textOf } from '../language/values.js';
import { SCRIPT_LIMITS } from '../limits.js';
import { byteString } from '../syntax/tokens.js';
import { EndOfData } from './file.js';
import { Machine, type RunOptions, STOP } from './machine.js';
import { Pending } from './pending.js';
import type { Tracer } from './tracer.js';

/** Between slices the runner checks the limits and lets other work, such as an abort, have its turn. */
const SLICE_STEPS = 2_000_000;
const PAUSE_EVERY_MS = 100;
export const LARGEST_32_BIT_FILE: number = 2 ** 32 - 1;

/** Thrown where a run with 32-bit variables opens a file that needs 64. */
export const WIDEN: unique symbol = Symbol('widen');

export interface Run {
  machine: Machine;
  program: Program;
  entries: RawEntry[];
  /** What stopped the script. The entries before it are good. */
  failure?: GrafsError;
}

/** Runs a script to its end. Only an abort or a bug is thrown. */
export async function runProgram(
  compile: (bits: Bits | undefined) => Program,
  source: Source,
  context: ReadContext,
  options: RunOptions,
  tracer?: Tracer,
): Promise<Run> {
  const program = compile(options.bits ?? (source.size > LARGEST_32_BIT_FILE ? 64 : undefined));
  const machine = new Machine(source, context, program.bits, program.switches, options, tracer);
  const run: Run = { machine, program, entries: machine.outputs.entries, failure: program.fatal };
  if (run.failure) return run;
  try {
    await execute(program, machine);
  } catch (error) {
    if (error === WIDEN) return runProgram(compile, source, context, { ...options, bits: 64 }, tracer);
    if (error instanceof EndOfData && error.exact && program.endsAtEndOfData(machine)) return run;
    if (error instanceof GrafsError) run.failure = explain(error, program, machine);
    else if (error !== STOP) throw error;
  }
  return run;
}

async function execute(program: Program, machine: Machine): Promise<void> {
  const { options, context, tracer } = machine;
  const step = program.instantiate(machine);
  if (options.args) {
    machine.assign('quickbms_arg', byteString(options.args.join(' ')));
    const words = options.args.flatMap((text) => splitWords(byteString(text)));
    for (const [index, word] of words.entries()) machine.assign(`quickbms_arg${index + 1}`, word);
  }
  machine.assign('quickbms_reimport', 0);
  if (program.usesKeys) await Promise.all([ciphers.load('xor'), ciphers.load('rot')]);
  tracer?.begin(machine, program);
  let steps = 0;
  let paused = Date.now();
  for (let label = 0; label >= 0; ) {
    machine.fuel = Math.min(SLICE_STEPS, options.limits?.steps ?? SLICE_STEPS);
    steps += machine.fuel;
    try {
      while (label >= 0 && machine.fuel >= 0) label = step(label);
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
      await error.promise;
      label = program.labelOf(machine.at);
    }
    steps -= machine.fuel;
    if (label >= 0) checkSteps(machine, steps);
    if (label >= 0 && Date.now() - paused > PAUSE_EVERY_MS) {
      await new Promise((resolve) => setTimeout(resolve));
      paused = Date.now();
    }
    context.signal?.throwIfAborted();
  }
}

function checkSteps({ inputs, options }: Machine, steps: number): void {
  const input = [...inputs.keys()].reduce((sum, { size }) => sum + size, 0);
  const limit = options.limits?.steps ?? SCRIPT_LIMITS.steps + input * SCRIPT_LIMITS.stepsPerInputByte;
  if (steps <= limit) return;
  throw new GrafsError('limit', `the script is still running after ${limit} steps`, {
    hint: 'A loop may have no end.',
  });
}

/** Adds the line, the place in the archive and the values of the line's variables. */
function explain(error: GrafsError, program: Program, machine: Machine): ScriptError {
  if (error instanceof ScriptError) return error;
  const statement = program.statements[machine.at];
  const values = machine.variables.all();
  const shown = new Set<string>();
  for (const { text } of statement.args) {
    const value = values[machine.variables.names.get(text.toLowerCase()) ?? -1];
    if (value === undefined || value === text) continue;
    shown.add(`${printable(text)} = ${isText(value) ? `"${printable(textOf(value))}"` : textOf(value)}`);
  }
  const { current } = machine;
  return new ScriptError(error.code, error.reason, statement, {
    file: error.file ?? (current.source ?? [...machine.inputs.keys()][0]).name,
    offset: error.offset ?? (current.source && current.position),
    hint: error.hint,
    cause: error.cause,
    values: [...shown].join(', '),
  });
}
