import type { Program } from '../../compile/program.js';
import type { Machine } from '../../runtime/machine.js';
import type { Comparison, LoopRun, Trace, Turn } from './trace.js';

/** Follows which turn of which loop a script is in. An entry's record is what one turn of a loop reads. */
export class TurnWatcher {
  private readonly program: Program;
  private readonly machine: Machine;
  private readonly trace: Trace;
  /** The loops under way, each with the number of function calls around it. */
  private readonly open: { run: LoopRun; depth: number }[] = [];

  constructor(program: Program, machine: Machine, trace: Trace) {
    this.program = program;
    this.machine = machine;
    this.trace = trace;
  }

  /** The innermost turn, which now reaches at least to `order`. */
  current(order: number): Turn | undefined {
    const turn = this.innermostRun()?.turns.at(-1);
    if (turn) turn.to = order;
    return turn;
  }

  /** Break and function returns are not reported, so a loop is closed when the script is seen outside it. */
  innermostRun(): LoopRun | undefined {
    const { at, frames } = this.machine;
    for (let top = this.open.at(-1); top; top = this.open.at(-1)) {
      const { run, depth } = top;
      const statement = depth === frames.length ? at : (frames[depth]?.caller ?? -1);
      if (statement > run.statement && statement <= this.program.links[run.statement].partner) return run;
      this.close();
    }
    return undefined;
  }

  /** The run whose turn has just begun. */
  running(): LoopRun {
    return this.open[this.open.length - 1].run;
  }

  endsLoop(statement: number, run: LoopRun | undefined): boolean {
    return run !== undefined && this.program.links[run.statement].partner === statement;
  }

  tested(loop: number, goesOn: boolean, order: number, test: Comparison | undefined): void {
    let run = this.innermostRun();
    if (run?.statement !== loop || this.machine.at === loop) {
      run = { statement: loop, order: order - 1, turn: this.current(order), turns: [], firstTest: test };
      this.trace.runs.push(run);
      this.open.push({ run, depth: this.machine.frames.length });
    }
    const last = run.turns.at(-1);
    if (last) last.to = order - 1;
    if (goesOn) run.turns.push({ run, from: order, to: order });
    else {
      run.lastTest = test;
      this.close();
    }
  }

  /** Call it when the run has ended. */
  closeAll(): void {
    while (this.open.length > 0) this.close();
  }

  private close(): void {
    const { turn: outer, turns } = (this.open.pop() as { run: LoopRun }).run;
    if (outer) outer.to = Math.max(outer.to, turns.at(-1)?.to ?? 0);
  }
}
