import type { Program } from '../../compile/program.js';
import { sizeOf, type Value, wrap } from '../../language/values.js';
import type { ScriptFile } from '../../runtime/file.js';
import type { Machine } from '../../runtime/machine.js';
import type { LogArguments, Transfer } from '../../runtime/tracer.js';
import { Solver } from '../solve/solver.js';
import { plain } from '../trace/numbers.js';
import { Recorder } from '../trace/recorder.js';
import type { LoopRun, Segment } from '../trace/trace.js';

/** The true arguments of a Log. */
export interface PlannedLog {
  /** Undefined where the offset means nothing, as for a Log that only creates a file. */
  offset: number | undefined;
  storedSize: number;
  size: number;
}

/** What the script must do on files whose counts and offsets are stale. The lists are by statement, in order. */
export interface Guide {
  logs: PlannedLog[];
  /** Undefined where the script's own arithmetic is to decide. */
  seeks: Map<number, (number | undefined)[]>;
  /** For the loops over records: how many turns each run makes, and the old run that it stands for. */
  runs: Map<number, { turns: number; model: LoopRun }[]>;
}

/**
 * Traces a run that is held to a planned course. Loops, GoTos and Logs go where the plan says, whatever the stale
 * fields say, so the trace tells the solver what each of those fields must become.
 */
export class GuidedRecorder extends Recorder {
  /** The segment of each planned Log. */
  logged: Segment[] = [];
  private readonly guide: Guide;
  /** Keeps the fields up to date as the run goes, for the GoTos that the plan cannot foresee. */
  private solver!: Solver;
  private readonly taken = new Map<number, number>();
  private readonly plans = new Map<LoopRun, { turns: number; model: LoopRun }>();
  private written: LogArguments | undefined;

  constructor(guide: Guide, isEdited: (index: number) => boolean) {
    super(isEdited);
    this.guide = guide;
  }

  override begin(machine: Machine, program: Program): void {
    super.begin(machine, program);
    this.solver = new Solver(this.trace, {
      positionOf: ({ offset }) => offset,
      valueInNewContent: () => undefined,
      mayWrap: true,
    });
    this.taken.clear();
    this.logged = [];
  }

  private next<Item>(lists: Map<number, Item[]>, statement: number, key: number): Item | undefined {
    const count = this.taken.get(key) ?? 0;
    this.taken.set(key, count + 1);
    return lists.get(statement)?.[count];
  }

  override beforeTurn(loop: number, wouldGoOn: boolean): boolean {
    const test = this.lastTest?.statement === this.machine.at ? this.lastTest : undefined;
    const isStart = this.machine.at === loop;
    const run = isStart ? undefined : this.turns.innermostRun();
    const plan = run ? this.plans.get(run) : this.next(this.guide.runs, loop, -1 - loop);
    const goesOn = plan && test ? (run?.turns.length ?? 0) < plan.turns : wouldGoOn;
    const old = plan?.model.lastTest;
    if (!goesOn && test && old)
      this.trace.loopEnds.push({ ...test, difference: Number(plain(old.left)) - Number(plain(old.right)) });
    super.beforeTurn(loop, goesOn);
    if (isStart && plan) this.plans.set(this.trace.runs[this.trace.runs.length - 1], plan);
    return goesOn;
  }

  redirectSeek(file: ScriptFile, target: Value): number {
    const operand = this.operand(target);
    const planned = this.plannedSeek();
    if (planned !== undefined) this.solver.prefer(operand, planned);
    const position = sizeOf(this.solver.valueOf(operand), this.machine.bits);
    return file.source ? position : Math.min(position, file.size);
  }

  /** GetDString reports a seek without asking where it leads, so the plan's index is that of the seeks recorded. */
  private plannedSeek(): number | undefined {
    return this.guide.seeks.get(this.machine.at)?.[this.taken.get(this.machine.at) ?? 0];
  }

  override seek(file: ScriptFile, target: Value): void {
    this.next(this.guide.seeks, this.machine.at, this.machine.at);
    super.seek(file, target);
  }

  redirectLog(given: LogArguments): LogArguments {
    const planned = this.guide.logs[this.logged.length];
    this.written = given;
    if (!planned) return given;
    const { solver } = this;
    if (planned.offset !== undefined) solver.prefer(this.operand(given.offset), planned.offset);
    solver.prefer(this.operand(given.storedSize), planned.storedSize);
    // A key that starts at the entry's offset was set up from the stale one.
    for (const key of given.file.scrambling ?? []) {
      const anchor = this.trace.anchors.get(key);
      if (anchor !== undefined) key.anchor = sizeOf(solver.valueOf(anchor), this.machine.bits);
    }
    const number = (value: number): number => wrap(value, this.machine.bits);
    const offset = planned.offset === undefined ? given.offset : number(planned.offset);
    return {
      ...given,
      offset,
      storedSize: number(planned.storedSize),
      size: given.size === undefined ? undefined : number(planned.size),
    };
  }

  override log(transfer: Transfer): void {
    super.log(transfer, this.written);
    const planned = this.guide.logs[this.logged.length];
    const segment = this.trace.segments[this.trace.segments.length - 1];
    this.logged.push(segment);
    if (!planned) return;
    const isCopy = segment.storedSize === segment.size && planned.storedSize === 0;
    segment.trueSizes = { storedSize: isCopy ? planned.size : planned.storedSize, size: planned.size };
  }
}
