import type { ReadContext } from '../archive/format.js';
import type { Source } from '../io/index.js';
import { compileProgram, type Program } from './compile/program.js';
import type { Bits } from './language/values.js';
import type { RunOptions } from './runtime/machine.js';
import { type Run, runProgram } from './runtime/run.js';
import type { Tracer } from './runtime/tracer.js';
import { type ParsedScript, type ParseOptions, parseScript } from './syntax/parse.js';

export interface ScriptOptions extends ParseOptions, RunOptions {
  /** QuickBMS's options that a script can also set itself, such as `-N`. */
  switches?: readonly string[];
}

/** A parsed script, compiled once for each width of variables that it is run with. */
export class Script {
  readonly options: ScriptOptions;
  readonly parsed: ParsedScript;
  private readonly programs = new Map<Bits | undefined, Program>();

  constructor(text: Uint8Array | string, options: ScriptOptions = {}) {
    this.options = options;
    this.parsed = parseScript(text, options);
    for (const name of options.switches ?? []) this.parsed.switches.add(name);
  }

  get isEmpty(): boolean {
    return this.parsed.statements.length + this.parsed.problems.length === 0;
  }

  compile(bits: Bits | undefined = this.options.bits): Program {
    const program = this.programs.get(bits) ?? compileProgram(this.parsed, bits);
    this.programs.set(bits, program);
    return program;
  }

  /** `isSilent` is for runs after the first, whose Print would only repeat it. */
  run(
    source: Source,
    context: ReadContext,
    { tracer, isSilent, mostEntries }: { tracer?: Tracer; isSilent?: boolean; mostEntries?: number } = {},
  ): Promise<Run> {
    const options = { ...this.options };
    if (isSilent) options.print = undefined;
    if (mostEntries !== undefined) options.limits = { ...options.limits, entries: mostEntries };
    return runProgram((bits) => this.compile(bits), source, context, options, tracer);
  }
}
