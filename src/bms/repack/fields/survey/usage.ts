import { alignUp, lastAtOrBelow } from '../../../../io/index.js';
import { alignmentsOf } from '../../layout/arrangement.js';
import { FileMap } from '../../layout/file-map.js';
import { Derived, Field, type Operand, Traced } from '../../trace/numbers.js';
import { RangeSet } from '../../trace/range-set.js';
import { Records } from '../../trace/records.js';
import { type AddressSpace, listIn, type Read, type Trace } from '../../trace/trace.js';

/** The reads whose numbers lead to an offset, a size, a GoTo or a loop's end. The solver keeps these right. */
function readsInUse({ segments, seeks, runs }: Trace): Set<Read> {
  const reads = new Set<Read>();
  const seen = new Set<Traced>();
  const visit = (root: Operand | undefined): void => {
    for (const stack = [root]; stack.length > 0; ) {
      const node = stack.pop();
      if (node instanceof Field) reads.add(node.read);
      else if (node instanceof Derived && !seen.has(node)) {
        seen.add(node);
        stack.push(node.left, node.right);
      }
    }
  };
  for (const { offset, storedSize, size, blockSize } of segments) {
    for (const operand of [offset, storedSize, size, blockSize]) visit(operand);
  }
  for (const { target } of seeks) if (target instanceof Traced) visit(target);
  for (const { lastTest } of runs) for (const side of [lastTest?.left, lastTest?.right]) visit(side);
  return reads;
}

/** What a script makes use of in one file, and so what it leaves open. */
export interface SpaceUsage {
  space: AddressSpace;
  map: FileMap;
  /** In the order of the file, and without those inside entries' data. */
  reads: Read[];
  /** The bytes that were read or logged, or that a row which the script passes over points to. */
  touched: RangeSet;
  /** The bytes of the reads that the script relies on. */
  used: RangeSet;
  /** The coarsest alignment that its data has, or 1. */
  unit: number;
  /** The offset that the alignment counts from. */
  base: number;
}

/** Where the padding ends that follows data which ends at `end`. */
export const paddedEnd = ({ unit, base }: SpaceUsage, end: number): number => alignUp(end - base, unit) + base;

/** A trace, sorted into what the script relies on and what it reads in vain or skips. */
export class Usage {
  readonly trace: Trace;
  readonly maps: Map<AddressSpace, FileMap>;
  readonly records: Records;
  /** The input files, and the memory files that hold a table or several entries. */
  readonly spaces = new Map<AddressSpace, SpaceUsage>();
  private seekOrders?: number[];
  private readonly inUse: Set<Read>;
  /** The bytes that GetVarChr took from longer reads. */
  private readonly picked = new Map<AddressSpace, RangeSet>();

  constructor(trace: Trace) {
    this.trace = trace;
    this.maps = new Map(trace.spaces.map((space) => [space, new FileMap(space)]));
    this.inUse = readsInUse(trace);
    const picks = new Map<AddressSpace, Read[]>();
    for (const read of this.inUse) if (!read.field) listIn(picks, read.space).push(read);
    for (const [space, list] of picks) this.picked.set(space, new RangeSet(list));
    const readsIn = new Map<AddressSpace, Read[]>();
    for (const [space, { data }] of this.maps) {
      const all = [...space.reads, ...(picks.get(space) ?? []).filter(({ index }) => index === undefined)];
      readsIn.set(
        space,
        all.filter(({ start, length }) => !data.overlaps(start, length)).sort((a, b) => a.start - b.start),
      );
    }
    const isData = new Set([...this.maps.values()].flatMap(({ segments }) => segments));
    const inOrder = [...readsIn.values()].flat().sort((a, b) => a.order - b.order);
    this.records = new Records(trace, inOrder, (segment) => isData.has(segment));
    for (const { nameReads } of this.records.listed) for (const read of nameReads) this.inUse.add(read);
    for (const [space, map] of this.maps) {
      const isStored = space.path !== undefined || space.destination?.parts.some(({ length }) => length > 0);
      const reads = readsIn.get(space) as Read[];
      const isUsed = reads.length + map.segments.length > 0 && space.content.size === space.size;
      if (!isStored || !isUsed || this.records.isPrivate(space)) continue;
      const { unit = 1, base = 0 } = alignmentsOf(map, trace)[0] ?? {};
      const used = new RangeSet(reads.filter((read) => this.inUse.has(read)));
      this.spaces.set(space, {
        space,
        map,
        reads,
        used,
        touched: new RangeSet([...reads, ...map.segments]),
        unit,
        base,
      });
    }
  }

  /** Whether the script reads something of a fixed length, and finds no entry by it. */
  isIgnored(read: Read): boolean {
    const { command } = this.trace.statements[read.statement];
    const isFixed = command === 'getdstring' ? !(read.givenLength instanceof Traced) : !read.text || read.field;
    if (command === 'idstring' || read.isAbridged || this.inUse.has(read) || !this.spaces.has(read.space)) return false;
    return Boolean(isFixed) && !this.spaces.get(read.space)?.used.contains(read.start, read.length);
  }

  /** The fields that are read once and used, but never alone for an offset or a size, so that no Log or GoTo fixes them. */
  jointFields(): Read[] {
    const { columns, seeks, segments } = this.trace;
    const lone = new Set(
      [...columns.values()].flatMap(([read, again]) =>
        !again && read.field && this.inUse.has(read) && this.spaces.has(read.space) ? read : [],
      ),
    );
    const drop = (operand: Operand | undefined): unknown => operand instanceof Field && lone.delete(operand.read);
    for (const { target } of seeks) drop(target);
    for (const { offset, storedSize, size } of segments)
      for (const operand of [offset, storedSize, size]) drop(operand);
    return [...lone];
  }

  /** The index of the first seek after an event. */
  firstSeekAfter(order: number): number {
    this.seekOrders ??= this.trace.seeks.map((seek) => seek.order);
    return lastAtOrBelow(this.seekOrders, order) + 1;
  }

  /** Whether GetVarChr took a number that the script relies on from these bytes. */
  isPicked(space: AddressSpace, start: number, length: number): boolean {
    return this.picked.get(space)?.overlaps(start, length) === true;
  }
}
