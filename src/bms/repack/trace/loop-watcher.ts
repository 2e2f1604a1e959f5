import type { Program } from '../../compile/program.js';
import type { ScriptFile } from '../../runtime/file.js';
import type { Machine } from '../../runtime/machine.js';
import type { Statement } from '../../syntax/tokens.js';
import { plain } from './numbers.js';
import type { Comparison, Loop, Trace } from './trace.js';

/** Tells the runs of each loop apart by the tests that it makes, which is what shows an entry's chunks. */
export class LoopWatcher {
  private readonly program: Program;
  private readonly trace: Trace;
  private readonly running = new Map<number, Loop>();

  constructor(program: Program, trace: Trace) {
    this.program = program;
    this.trace = trace;
  }

  /** The run of the innermost loop around a statement. */
  around(statement: number, order: number): Loop | undefined {
    const start = this.program.links[statement].loop;
    return start < 0 ? undefined : (this.running.get(start) ?? this.start(start, order));
  }

  private start(statement: number, order: number): Loop {
    const loop: Loop = { statement, order, parent: this.around(statement, order), bounds: [] };
    this.running.set(statement, loop);
    return loop;
  }

  /** Notes a comparison. It returns true if that was a loop's test, and the loop goes on. */
  test(
    { statement, left, right, outcome }: Comparison,
    order: number,
    describe: (offsetName?: string) => Loop['nextTurn'],
  ): boolean {
    const { command } = this.program.statements[statement];
    if (command === 'if' || command === 'elif') return false;
    const loop = command === 'for' ? this.start(statement, order) : this.around(statement, order);
    if (!loop) return false;
    const goesOn = outcome(plain(left), plain(right));
    if (loop.bounds.length === 0) loop.bounds = [right, left];
    if (goesOn) return true;
    this.running.delete(loop.statement);
    if (command === 'for') {
      loop.nextTurn = describe(
        this.bodyOf(statement).find((each) => each.command === 'clog' || each.command === 'log')?.args[1].text,
      );
      this.trace.loops.push(loop);
    }
    return false;
  }

  /** The file from which a loop's first Get reads. */
  fileReadIn(statement: number, machine: Machine): ScriptFile {
    const name = this.bodyOf(statement).find(({ command }) => command === 'get')?.args[2]?.text ?? '0';
    const number = machine.fileNumber(/^(-?\d|memory_file)/i.test(name) ? name : machine.lookUp(name));
    return (number !== 0 && machine.files.get(number)) || machine.current;
  }

  private bodyOf(statement: number): readonly Statement[] {
    return this.program.statements.slice(statement + 1, Math.max(this.program.links[statement].partner, 0));
  }
}
