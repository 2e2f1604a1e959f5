import type { RawEntry } from '../../../archive/entry.js';
import type { Program } from '../../compile/program.js';
import type { IntegerLayout } from '../../language/integers.js';
import type { Bytes, Int, Value } from '../../language/values.js';
import { ScriptFile } from '../../runtime/file.js';
import type { Machine } from '../../runtime/machine.js';
import type { RunningKey } from '../../runtime/scrambling.js';
import type { Line, Transfer } from '../../runtime/tracer.js';
import { Refusal } from '../refusal.js';
import { RangeSet } from '../trace/range-set.js';
import { Recorder } from '../trace/recorder.js';
import type { AddressSpace, LoopRun, Trace } from '../trace/trace.js';
import { Coverage } from './coverage.js';

/** How many events a selected entry may take, and how many there may be besides, before abridging saves too little. */
const EVENTS_EACH = 64;
const OTHER_EVENTS = 100_000;

/** What the records that were passed over take up in one file. */
interface PassedOver {
  all: Coverage;
  data: Coverage;
  /** Some of the data is under a FileXor or FileRot key, which may depend on where it lies. */
  hasKeys: boolean;
}

/**
 * Traces only the selected entries of a large archive. Of the others it notes which bytes they take up, and enters
 * those in the trace as a few long reads and segments. It refuses a script whose turns are not one entry each.
 */
export class AbridgingRecorder extends Recorder {
  private readonly selected: ReadonlySet<number>;
  private readonly listed: readonly RawEntry[];
  private readonly passedOver = new Map<AddressSpace, PassedOver>();
  /** The loops whose turns have been seen to log an entry. */
  private readonly entryLoops = new Set<number>();
  /** The turn that is being passed over: its run, and the index of the entry that it must log. */
  private silent: { run: LoopRun; index: number } | undefined;

  /** `listed` are the entries of an earlier run over the same files. */
  constructor(listed: readonly RawEntry[], selected: ReadonlySet<number>, isEdited: (index: number) => boolean) {
    super(isEdited);
    this.listed = listed;
    this.selected = selected;
  }

  override begin(machine: Machine, program: Program): void {
    super.begin(machine, program);
    this.passedOver.clear();
    this.silent = undefined;
  }

  private get isSilent(): boolean {
    if (this.silent && this.turns.innermostRun() !== this.silent.run) this.endSilence();
    return this.silent !== undefined;
  }

  private endSilence(): void {
    if (this.silent && this.machine.outputs.entries.length !== this.silent.index + 1) this.giveUp();
    this.silent?.run.turns.pop();
    this.silent = undefined;
  }

  private giveUp(): never {
    throw new Refusal('the records are not alike enough to follow only some', this.machine.at);
  }

  override beforeTurn(loop: number, goesOn: boolean): boolean {
    if (this.isSilent && loop !== this.silent?.run.statement) return goesOn;
    this.endSilence();
    super.beforeTurn(loop, goesOn);
    const index = this.machine.outputs.entries.length;
    if (goesOn && this.entryLoops.has(loop) && !this.selected.has(index)) {
      this.silent = { run: this.turns.running(), index };
      // Such a turn has no events, so it takes no numbers either.
      this.order -= 2;
    }
    if (this.order > this.selected.size * EVENTS_EACH + OTHER_EVENTS) this.giveUp();
    return goesOn;
  }

  private passOver(file: ScriptFile, start: number, length: number): PassedOver {
    const space = this.spaceOf(file);
    const own = this.passedOver.get(space) ?? { all: new Coverage(), data: new Coverage(), hasKeys: false };
    this.passedOver.set(space, own);
    own.all.add(start, length);
    return own;
  }

  private passOverRead(file: ScriptFile, start: number, value: Value): Value {
    this.passOver(file, start, file.position - start);
    const seek = this.pending.get(file);
    if (seek) seek.isRead = this.pending.delete(file);
    return value;
  }

  override read(file: ScriptFile, start: number, value: Value, layout?: IntegerLayout, length?: Value): Value {
    return this.isSilent ? this.passOverRead(file, start, value) : super.read(file, start, value, layout, length);
  }

  override readBits(file: ScriptFile, start: number, skipped: number, count: number, value: Int): Value {
    return this.isSilent ? this.passOverRead(file, start, value) : super.readBits(file, start, skipped, count, value);
  }

  override pick(holder: ScriptFile | Bytes, offset: number, value: Int, layout: IntegerLayout): Value {
    return this.isSilent ? value : super.pick(holder, offset, value, layout);
  }

  override write(holder: ScriptFile | Bytes, offset: number, length: number, value?: Value): void {
    if (holder instanceof ScriptFile && this.isSilent) this.giveUp();
    super.write(holder, offset, length, value);
  }

  override seek(file: ScriptFile, target: Value): void {
    if (this.isSilent) this.pending.delete(file);
    else super.seek(file, target);
  }

  override anchor(key: RunningKey, position: Value): void {
    if (!this.isSilent) super.anchor(key, position);
  }

  override compare(left: Value, right: Value, outcome: (left: Value, right: Value) => boolean): void {
    const { at } = this.machine;
    if (!this.isSilent || this.turns.endsLoop(at, this.silent?.run)) super.compare(left, right, outcome);
  }

  override log(transfer: Transfer): void {
    const { target, appended, given, offset, storedSize } = transfer;
    const isEntry = target !== undefined && !(target instanceof ScriptFile);
    if (isEntry && appended) this.giveUp();
    if (this.isSilent) {
      if (!isEntry) this.giveUp();
      const own = this.passOver(given.file, offset, storedSize);
      own.data.add(offset, storedSize);
      own.hasKeys ||= given.file.scrambling !== undefined;
      return;
    }
    super.log(transfer);
    const run = isEntry ? this.turns.innermostRun() : undefined;
    if (run) this.entryLoops.add(run.statement);
  }

  override line(_: Line): void {
    this.giveUp();
  }

  override finish(): Trace {
    this.endSilence();
    const trace = super.finish();
    const isTraced = (index: number, all = this.machine.outputs.entries): boolean =>
      trace.destinationOfEntry.has(all[index]);
    const indices = [...trace.entries.keys()].filter((index) => isTraced(index));
    trace.abridgement = { indices, listed: this.listed, others: this.listed.filter((_, index) => !isTraced(index)) };
    trace.entries = indices.map((index) => trace.entries[index]);
    for (const [space, own] of this.passedOver) this.enterStretches(space, own);
    return trace;
  }

  private enterStretches(space: AddressSpace, { all, data, hasKeys }: PassedOver): void {
    const known = new RangeSet([...space.reads, ...space.segments]);
    const withData = new RangeSet(data.stretches(known));
    const [statement] = this.entryLoops;
    for (const { start, length } of all.stretches(known)) {
      const common = { statement, order: ++this.order, loop: undefined, space, start, length, isAbridged: true };
      if (!withData.overlaps(start, length)) {
        space.reads.push({ ...common, index: space.reads.length });
        continue;
      }
      const destination = this.newDestination({});
      // A constant offset pins it to its place.
      const segment = { ...common, destination, at: 0, decoded: length, offset: hasKeys ? start : undefined };
      for (const list of [space.segments, destination.parts, this.trace.segments]) list.push(segment);
    }
  }
}
