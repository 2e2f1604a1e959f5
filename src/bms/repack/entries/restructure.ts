import type { Edit } from '../../../archive/format.js';
import { MemorySource, type Source } from '../../../io/index.js';
import { sizeOf } from '../../language/values.js';
import { Chunker } from '../content/chunks.js';
import { distribute } from '../content/distribute.js';
import type { Stored } from '../content/edits.js';
import { Encoder, unscrambled } from '../content/encoder.js';
import type { Analysis } from '../fields/analysis.js';
import type { CurrentEntry, Rebase } from '../fields/state.js';
import { fieldPatch } from '../layout/assemble.js';
import { isBlank } from '../layout/file-map.js';
import { Refusal } from '../refusal.js';
import { baseOf } from '../solve/bases.js';
import { Solver } from '../solve/solver.js';
import { type Operand, plain, Traced } from '../trace/numbers.js';
import type { EntryRecord } from '../trace/records.js';
import { type AddressSpace, type LoopRun, listIn, type Segment, type Trace } from '../trace/trace.js';
import type { Guide, PlannedLog } from './guided-recorder.js';
import type { RecordPlan } from './plan.js';
import { Schedule, type Scheduled } from './schedule.js';
import { type Replacement, SplicedFile, type SpliceStyle } from './spliced-file.js';

/**
 * The first step of adding, removing and renaming: the files with records copied, cut out and renamed, and the guide
 * that takes the script through them although their offsets are stale.
 */
export class Restructured {
  /** The inputs that change, by path. */
  readonly files = new Map<string, Source>();
  private readonly analysis: Analysis;
  private readonly plan: RecordPlan;
  private readonly schedule: Schedule;
  private readonly spliced = new Map<AddressSpace, SplicedFile>();
  /** The new stored form of the tables that are loaded into memory files. */
  private readonly stored = new Map<Segment, Stored>();
  private readonly logs: Scheduled<Segment>[];

  private constructor(analysis: Analysis, plan: RecordPlan) {
    this.analysis = analysis;
    this.plan = plan;
    this.schedule = new Schedule(plan);
    this.logs = this.schedule.of(analysis.usage.trace.segments.filter(({ line, decryption }) => !line && !decryption));
  }

  /** `earlier` is a guided run over an earlier try, which shows how a loop in the script decrypts a longer table. */
  static async create(
    analysis: Analysis,
    plan: RecordPlan,
    style: SpliceStyle,
    store: Edit['store'],
    earlier?: Trace,
  ): Promise<Restructured> {
    const result = new Restructured(analysis, plan);
    await result.splice(style, store, earlier);
    return result;
  }

  private async splice(style: SpliceStyle, store: Edit['store'], earlier: Trace | undefined): Promise<void> {
    const { trace, spaces } = this.analysis.usage;
    const decrypted = ({ segments }: Trace): Segment[] => segments.filter(({ decryption }) => decryption);
    const shown = earlier ? decrypted(earlier) : [];
    const keyStreams = new Map(this.schedule.of(decrypted(trace)).map(({ event }, index) => [event, shown[index]]));
    const tools = { trace, encoder: new Encoder(trace, store, keyStreams), chunker: new Chunker(trace) };
    // Counts and the sizes of tables are set now, since the script may test them in ways that no guide can steer.
    const solver = new Solver(trace, { positionOf: ({ offset }) => offset, valueInNewContent: () => undefined });
    for (const [run, growth] of this.schedule.growth) setCount(solver, run, growth);
    const tables: Replacement[] = [];
    for (const own of [...spaces.values()].reverse()) {
      const { space } = own;
      const fields = [...(solver.cells.get(space)?.values() ?? [])].flatMap(({ field, value }): Replacement | [] => {
        if (value === field.int) return [];
        const { mask, bytes, ...range } = fieldPatch(field, value, trace.bits);
        return {
          ...range,
          content: new MemorySource(
            mask ? unscrambled(range).map((byte, at) => (byte & ~mask[at]) | bytes[at]) : bytes,
          ),
        };
      });
      const file = new SplicedFile(this.analysis, own, this.plan, [...tables, ...fields], style);
      this.spliced.set(space, file);
      if (!file.isChanged) continue;
      if (space.path !== undefined) this.files.set(space.path, file.content);
      if (!space.destination) continue;
      const edit = await distribute(tools, space.destination, file.content, file.editedAt);
      if (edit.changesChunkCount)
        throw new Refusal('the table would need another number of chunks', space.destination.parts[0].statement);
      for (const [segment, form] of edit.stored) {
        this.stored.set(segment, form);
        tables.push({ ...segment, content: form.bytes });
        const loop = segment.decryption && segment.turn?.run;
        if (loop?.turns.length === segment.length) setCount(solver, loop, form.size - segment.length);
        if (solver.isSimple(segment.storedSize ?? 0)) solver.prefer(segment.storedSize ?? 0, form.storedSize);
        if (segment.codec && solver.isSimple(segment.size ?? 0)) solver.prefer(segment.size ?? 0, form.size);
      }
    }
  }

  /** Whether a table grows past the part of its key stream that the old run showed. */
  get outgrowsKey(): boolean {
    return [...this.stored].some(([{ decryption, length }, { size }]) => decryption && size > length);
  }

  guide(): Guide {
    const { trace, records } = this.analysis.usage;
    const guide: Guide = { logs: this.logs.map((log) => this.plannedLog(log)), seeks: new Map(), runs: new Map() };
    const events = this.schedule.of(
      [...trace.seeks, ...trace.spaces.flatMap(({ reads }) => reads)].sort((a, b) => a.order - b.order),
    );
    const waiting = new Map<AddressSpace, (position: number) => void>();
    for (const { event, copy } of events) {
      if ('target' in event) {
        const list = listIn(guide.seeks, event.statement);
        // An offset that leads to no read, as that of an entry with no chunks, still has to follow its place.
        const { target, isRead, position, space } = event;
        const isOffset =
          !isRead && target instanceof Traced && !target.isRelative && position > 0 && position <= space.size;
        const file = isOffset ? this.spliced.get(space) : undefined;
        const isInData = this.analysis.usage.maps.get(space)?.data.overlaps(position, 1);
        const index = list.push(copy || isInData ? file?.byte(position, copy) : file?.start(position)) - 1;
        waiting.set(event.space, (position) => list.splice(index, 1, position));
      } else {
        waiting.get(event.space)?.(this.spliced.get(event.space)?.byte(event.start, copy) ?? event.start);
        waiting.delete(event.space);
      }
    }
    const guided = new Set<number>();
    for (const { turns } of records.listed)
      for (const turn of turns)
        for (let run: LoopRun | undefined = turn.run; run && !guided.has(run.statement); run = run.turn?.run)
          guided.add(run.statement);
    for (const { event: model, copy } of this.schedule.of(trace.runs)) {
      const turns = model.turns.length + (copy ? 0 : (this.schedule.growth.get(model) ?? 0));
      if (guided.has(model.statement)) listIn(guide.runs, model.statement).push({ turns, model });
    }
    return guide;
  }

  private plannedLog({ event: segment, copy }: Scheduled<Segment>): PlannedLog {
    const { trace, maps, records } = this.analysis.usage;
    const old = (operand: Operand | undefined): number => sizeOf(plain(operand ?? 0), trace.bits);
    const { storedSize = old(segment.storedSize), size = old(segment.size) } = this.stored.get(segment) ?? {};
    const file = this.spliced.get(segment.space);
    const hasPlace = !isBlank(segment) && !maps.get(segment.space)?.unplaced.has(segment);
    const offset = hasPlace ? (file?.dataStart(segment, records.ownerOf(segment), copy) ?? segment.start) : undefined;
    // A Clog whose stored size is 0 copies its bytes, and the trace has its one size twice.
    const isCopy = !segment.codec && segment.size !== undefined && segment.size === segment.storedSize;
    return { offset, storedSize: isCopy ? 0 : storedSize, size };
  }

  /** Where each record's offset is added to a number from the header, that number follows what it points to. */
  private followBases(trace: Trace, spaceFor: (old: AddressSpace) => AddressSpace): void {
    const firstUses = ({
      segments,
      seeks,
    }: Trace): Map<number, { space: AddressSpace; operand: Operand | undefined }> =>
      new Map([
        ...segments.map(({ statement, space, offset }) => [statement, { space, operand: offset }] as const).reverse(),
        ...seeks.map(({ statement, space, target }) => [statement, { space, operand: target }] as const).reverse(),
      ]);
    const now = firstUses(trace);
    for (const [statement, { space, operand }] of firstUses(this.analysis.usage.trace)) {
      const [old, target] = [baseOf(operand), baseOf(now.get(statement)?.operand)];
      const position = old && this.spliced.get(space)?.start(Number(old.int));
      if (target && position) trace.bases.push({ space: spaceFor(space), target, position });
    }
  }

  /** Connects the analysed trace with that of the guided run. `logged` are the segments of the guide's Logs. */
  rebase(trace: Trace, logged: Segment[]): Rebase {
    const { usage } = this.analysis;
    const { entries } = this.plan;
    if (trace.entries.length !== entries.length || logged.length !== this.logs.length) {
      const [run] = this.schedule.growth.keys();
      throw new Refusal(
        `the script would then list ${trace.entries.length} entries instead of ${entries.length}`,
        run?.statement,
      );
    }
    const spaces = new Map<AddressSpace, AddressSpace>();
    const inputs = new Map(trace.spaces.map((space) => [space.path, space]));
    const memory = trace.spaces.filter(({ path }) => path === undefined);
    for (const [index, { event, copy }] of this.schedule
      .of(usage.trace.spaces.filter(({ path }) => path === undefined))
      .entries())
      if (!copy) spaces.set(event, memory[index]);
    const segments = new Map<CurrentEntry | EntryRecord, Segment[]>();
    for (const [index, { event, copy }] of this.logs.entries()) {
      const owner = usage.records.ownerOf(event);
      if (owner?.segments.includes(event)) listIn(segments, copy ?? owner).push(logged[index]);
    }
    for (const [index, entry] of entries.entries()) {
      entry.destination = trace.destinationOfEntry.get(trace.entries[index]);
      entry.segments = segments.get(entry.neighbour ? entry : entry.origin) ?? [];
    }
    const space = (old: AddressSpace): AddressSpace =>
      (old.path === undefined ? spaces.get(old) : inputs.get(old.path)) ?? old;
    this.followBases(trace, space);
    return {
      entries,
      space,
      start: (space, offset) => this.spliced.get(space)?.start(offset) ?? offset,
      end: (space, offset) => this.spliced.get(space)?.end(offset) ?? offset,
      byte: (space, offset, entry) => this.spliced.get(space)?.byte(offset, entry) ?? offset,
    };
  }
}

/** Moves the bound of a loop that counts its turns. Other loops get their end from the guided run. */
function setCount(solver: Solver, { firstTest, lastTest, turns }: LoopRun, growth: number): void {
  if (!lastTest || lastTest.left instanceof Traced || !(lastTest.right instanceof Traced) || growth === 0) return;
  const step =
    firstTest && turns.length > 0 ? (Number(lastTest.left) - Number(plain(firstTest.left))) / turns.length : 1;
  if (Number.isInteger(step)) solver.prefer(lastTest.right, Number(lastTest.right.int) + growth * step);
}
