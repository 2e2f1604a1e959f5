import type { RawEntry } from '../../../archive/entry.js';
import type { Source } from '../../../io/index.js';
import type { Program } from '../../compile/program.js';
import { fail } from '../../errors.js';
import type { Value } from '../../language/values.js';
import { ScriptFile } from '../../runtime/file.js';
import type { Machine } from '../../runtime/machine.js';
import { TEMPORARY_FILE } from '../../runtime/outputs.js';
import type { Transfer } from '../../runtime/tracer.js';
import { isLines } from '../content/lines.js';
import { LoopWatcher } from './loop-watcher.js';
import { type Field, pathTo, Traced } from './numbers.js';
import { AddressSpace, type Destination, type Event, endOf, type Seek, type Segment, Trace } from './trace.js';
import { TurnWatcher } from './turn-watcher.js';

/** More would not fit in the heap that Node and browsers allow by default. */
const MOST_EVENTS = 8_000_000;
const MOST_ENTRIES = 250_000;

/** The half of a Recorder that follows bytes: which files there are, and what each memory file and entry was made from. */
export abstract class SpaceRecorder {
  trace!: Trace;
  protected machine!: Machine;
  protected loops!: LoopWatcher;
  protected turns!: TurnWatcher;
  protected order = 0;
  private readonly spaces = new Map<ScriptFile | Source, AddressSpace>();
  /** Each file's last GoTo, until something is read there. */
  protected readonly pending = new Map<ScriptFile, Seek>();
  /** The GetVarChr statements of decryption loops whose working is known, and so need no more following. */
  protected readonly decrypting = new Map<number, AddressSpace>();
  private readonly isEdited: (index: number) => boolean;
  private readonly editedEntries = new Set<RawEntry>();

  /** `isEdited` tells by an entry's index whether the memory files behind it must be kept. */
  constructor(isEdited: (index: number) => boolean) {
    this.isEdited = isEdited;
  }

  begin(machine: Machine, program: Program): void {
    this.machine = machine;
    this.trace = new Trace(program.statements, program.bits);
    this.loops = new LoopWatcher(program, this.trace);
    this.turns = new TurnWatcher(program, machine, this.trace);
    this.spaces.clear();
  }

  /** Call it when the run has ended. */
  finish(): Trace {
    for (const [file, space] of this.spaces) if (file instanceof ScriptFile) this.keepSnapshot(space, file.content);
    this.turns.closeAll();
    this.trace.entries = this.machine.outputs.entries;
    this.trace.codepage = this.machine.codepage;
    return this.trace;
  }

  protected event(): Event {
    if (++this.order > MOST_EVENTS)
      fail(`the script reads more than ${MOST_EVENTS} fields, too many to follow`, 'limit');
    const { at: statement } = this.machine;
    const { order } = this;
    return { statement, order, loop: this.loops.around(statement, order), turn: this.turns.current(order) };
  }

  protected spaceOf(file: ScriptFile): AddressSpace {
    return this.spaces.get(file.source ?? file) ?? this.newSpace(file);
  }

  private newSpace(file: ScriptFile): AddressSpace {
    const space = new AddressSpace();
    space.order = this.order;
    space.turn = this.turns.current(this.order);
    if (file.source)
      Object.assign(space, { content: file.source, size: file.size, path: this.machine.inputs.get(file.source) });
    else space.destination = this.newDestination({ space });
    this.spaces.set(file.source ?? file, space);
    this.trace.spaces.push(space);
    this.pending.delete(file);
    return space;
  }

  protected newDestination(target: Pick<Destination, 'entry' | 'space'>): Destination {
    const destination = { entry: target.entry, space: target.space, order: this.order, parts: [] };
    this.trace.destinations.push(destination);
    if (target.entry) this.trace.destinationOfEntry.set(target.entry, destination);
    if (this.trace.destinationOfEntry.size > MOST_ENTRIES)
      fail(`this edit needs every record followed, and the archive has more than ${MOST_ENTRIES}`, 'limit');
    return destination;
  }

  /** A memory file is about to hold something else. */
  private keepSnapshot(space: AddressSpace, content: Source, isNeeded = false): void {
    space.size = content.size;
    const reached = ({ destination }: Segment): boolean =>
      isLines(destination) ||
      !destination.entry ||
      this.editedEntries.has(destination.entry) ||
      destination.entry.name.toUpperCase() === TEMPORARY_FILE;
    // With no segments, its numbers may still have been taken by GetVarChr.
    if (isNeeded || space.reads.length > 0 || space.segments.length === 0 || space.segments.some(reached)) {
      space.content = this.machine.context.scratch.keep(content.read());
    }
  }

  /** A memory file is about to be written to. */
  protected writeMemory(destination: ScriptFile, offset: number, length: number, value: Value): void {
    const space = this.spaceOf(destination);
    const last = space.destination?.parts.at(-1);
    if (offset < 0) {
      this.keepSnapshot(space, destination.content);
      this.newSpace(destination);
    } else if (last?.decryption && offset <= last.at + last.decoded) this.extendDecryption(last, offset, length, value);
    else if (
      last &&
      offset < last.at + last.decoded &&
      offset >= (space.destination?.parts.find(({ decoded }) => decoded > 0)?.at ?? 0)
    ) {
      // The loaded bytes are being changed in place.
      this.keepSnapshot(space, destination.content, true);
      this.extendDecryption(
        this.addDecryption(this.newSpace(destination), 0, space, 0, destination.size),
        offset,
        length,
        value,
      );
    } else if (value instanceof Traced && !last?.decoded) {
      const origin = pathTo(
        value,
        ({ read }) =>
          read.space !== space &&
          read.length === length &&
          read.statement >= (this.loops.around(this.machine.at, this.order)?.statement ?? Number.POSITIVE_INFINITY),
      )?.field.read;
      if (origin && this.trace.spaces.lastIndexOf(origin.space) < this.trace.spaces.lastIndexOf(space)) {
        const segment = this.addDecryption(space, offset, origin.space, origin.start, 0);
        segment.keys = origin.keys;
        this.extendDecryption(segment, offset, length, value);
      }
    }
  }

  private addDecryption(result: AddressSpace, at: number, space: AddressSpace, start: number, length: number): Segment {
    return Object.assign(this.addSegment(space, start, length, result.destination as Destination), {
      decryption: { result },
      at,
    });
  }

  /** Notes how a byte was made from the one at its own place, and lets a copy grow by it. */
  private extendDecryption(segment: Segment, offset: number, length: number, value: Value): void {
    const { decryption } = segment;
    const isAtEnd = offset === segment.at + segment.decoded;
    if (!decryption || !(value instanceof Traced) || (decryption.steps && !isAtEnd)) return;
    const isOrigin = ({ read }: Field): boolean =>
      read.space === decryption.result
        ? read.start === offset
        : read.space === segment.space && read.start === segment.start + offset - segment.at;
    const path = pathTo(value, isOrigin);
    decryption.steps ??= path?.steps;
    if (path?.field.read.space === decryption.result || (path && !isAtEnd))
      this.decrypting.set(path.field.read.statement, decryption.result);
    if (isAtEnd && path?.field.read.space === segment.space) {
      segment.length = endOf(path.field.read) - segment.start;
      segment.decoded += length;
    }
  }

  protected addSegment(space: AddressSpace, start: number, length: number, destination: Destination): Segment {
    const { statement, order, loop, turn } = this.event();
    const segment: Segment = {
      statement,
      order,
      loop,
      turn,
      space,
      start,
      length,
      destination,
      at: 0,
      decoded: length,
      keys: undefined,
      offset: undefined,
      storedSize: undefined,
      size: undefined,
      codec: undefined,
    };
    space.segments.push(segment);
    // A literal has no spare room, and most destinations have one part.
    if (destination.parts.length === 0) destination.parts = [segment];
    else destination.parts.push(segment);
    this.trace.segments.push(segment);
    return segment;
  }

  protected destinationFor({ given: { file }, target, appended, replaced }: Transfer): Destination {
    if (target instanceof ScriptFile) {
      if (replaced) this.keepSnapshot(this.spaceOf(target), replaced, file === target);
      return (replaced ? this.newSpace(target) : this.spaceOf(target)).destination as Destination;
    }
    const { entries } = this.machine.outputs;
    if (target && entries.at(-1) === target && this.isEdited(entries.length - 1)) this.editedEntries.add(target);
    return (appended && target && this.trace.destinationOfEntry.get(target)) || this.newDestination({ entry: target });
  }

  reopen(entry: RawEntry, file: ScriptFile): void {
    const space = this.newSpace(file);
    space.destination = this.trace.destinationOfEntry.get(entry);
    if (space.destination) space.destination.space = space;
  }
}
