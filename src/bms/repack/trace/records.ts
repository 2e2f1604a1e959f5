import { cleanName } from '../../runtime/names.js';
import { type Operand, Traced } from './numbers.js';
import {
  type AddressSpace,
  type Destination,
  type Event,
  listIn,
  type Range,
  type Read,
  type Segment,
  type Trace,
  type Turn,
} from './trace.js';

/** All that the script read for one entry, in every table. */
export interface EntryRecord {
  /** Undefined for a row that the script read and did not extract. */
  destination?: Destination;
  name: string;
  /** The turn that logs it, then one of each other loop that reads something of it. */
  turns: Turn[];
  reads: Read[];
  /** The reads that its name is made of, the longest first. */
  nameReads: Read[];
  /** Its stored data. */
  segments: Segment[];
  /** For a row that was not extracted: where its offset field points. */
  unlistedData?: Range;
}

/** Deeper arithmetic is a running sum, whose first field belongs to another entry. */
const DEEPEST_OWN_FIELD = 3;

/** Groups a trace's reads by the entry that they describe. */
export class Records {
  /** In the order of the entries. */
  readonly listed: EntryRecord[];
  readonly unlisted: EntryRecord[] = [];
  private readonly trace: Trace;
  /** More than one where a turn logs several entries. */
  private readonly owners = new Map<Turn, EntryRecord[]>();
  /** Turns of outer loops, such as one over folders. */
  private readonly enclosing = new Set<Turn>();

  /** `reads` are all of the trace's, and `isData` says which segments count. */
  constructor(trace: Trace, reads: readonly Read[], isData: (segment: Segment) => boolean) {
    this.trace = trace;
    this.listed = trace.entries.map((entry) => newRecord(entry.name, trace.destinationOfEntry.get(entry)));
    for (const record of this.listed) this.claimMainTurn(record);
    for (const segment of trace.segments) {
      const owner = this.ownerOf(segment);
      const isOwn = segment.destination === owner?.destination || !segment.destination.entry;
      if (isOwn && isData(segment) && !this.isPrivate(segment.space)) owner?.segments.push(segment);
    }
    for (const record of this.listed)
      if (record.turns.length === 0) record.segments = record.destination?.parts.filter(isData) ?? [];
    this.claimByField(({ offset }) => offset);
    this.claimByName(reads);
    this.claimByRank();
    this.claimByField(({ storedSize }) => storedSize);
    for (const read of reads) if (!this.isPrivate(read.space)) this.ownerOf(read)?.reads.push(read);
    for (const record of this.listed) record.nameReads = this.nameReadsOf(record);
  }

  ownerOf({ turn, order }: Pick<Event, 'turn' | 'order'>): EntryRecord | undefined {
    for (let at = turn; at; at = at.run.turn) {
      const owners = this.owners.get(at);
      if (owners?.length === 1) return owners[0];
      if (owners) return owners.find(({ destination }) => (destination?.order ?? 0) >= order - 1) ?? owners.at(-1);
    }
    return undefined;
  }

  sharesTurn({ turns }: EntryRecord): boolean {
    return (this.owners.get(turns[0])?.length ?? 0) > 1;
  }

  /** Whether a memory file only holds one entry's data on its way out. */
  isPrivate(space: AddressSpace): boolean {
    return space.path === undefined && this.ownerOf(space)?.destination !== undefined;
  }

  private claimMainTurn(record: EntryRecord): void {
    const { destination } = record;
    const [first, last] = [destination?.parts[0], destination?.parts.at(-1)];
    if (!first || !last || first.line) return;
    let turn = first.turn;
    const isChunkLoop = first.loop?.destination === destination && turn?.run.turn !== undefined;
    if (isChunkLoop) turn = turn?.run.turn;
    while (turn && turn.to < last.order) turn = turn.run.turn;
    if (!turn) return;
    record.turns.push(turn);
    listIn(this.owners, turn).push(record);
    for (let outer = turn.run.turn; outer && !this.enclosing.has(outer); outer = outer.run.turn)
      this.enclosing.add(outer);
  }

  private isFree(turn: Turn): boolean {
    return !this.enclosing.has(turn) && !this.ownerOf({ turn, order: 0 });
  }

  private claim(record: EntryRecord | undefined, turn: Turn | undefined): void {
    if (!record || !turn || !this.isFree(turn)) return;
    record.turns.push(turn);
    this.owners.set(turn, [record]);
  }

  /** A table that is read in a loop of its own: the turn that read an entry's offset or size is that entry's. */
  private claimByField(operandOf: (segment: Segment) => Operand | undefined): void {
    const claims = new Map<Turn, EntryRecord[]>();
    for (const record of this.listed) {
      const operand = record.segments[0] && operandOf(record.segments[0]);
      const isOwn = operand instanceof Traced && operand.depth <= DEEPEST_OWN_FIELD;
      const turn = isOwn ? operand.mainField?.read.turn : undefined;
      if (turn && !record.turns.some(({ run }) => run === turn.run)) listIn(claims, turn).push(record);
    }
    if (claims.size * 2 <= this.listed.length) return;
    for (const [turn, [record, ...rivals]] of claims) if (rivals.length === 0) this.claim(record, turn);
  }

  /** A turn that reads an entry's name, as in a ZIP's central directory, is that entry's. */
  private claimByName(reads: readonly Read[]): void {
    const named = reads.filter(({ text, turn }) => text && turn && this.isFree(turn));
    if (named.length === 0) return;
    const byName = new Map<string, EntryRecord[]>();
    for (const record of this.listed) listIn(byName, record.name).push(record);
    const seen = new Map<string, number>();
    for (const { text, turn, statement } of named) {
      const name = cleanName(text as string, this.trace.codepage);
      const key = `${statement} ${name}`;
      const repeats = seen.get(key) ?? 0;
      seen.set(key, repeats + 1);
      this.claim(byName.get(name)?.[repeats], turn);
    }
  }

  /** A loop with as many turns as there are rows reads one more thing about each. One more turn is an end marker. */
  private claimByRank(): void {
    const turnsByLoop = new Map<number, Turn[]>();
    for (const { statement, turns } of this.trace.runs)
      for (const turn of turns) if (!this.enclosing.has(turn)) listIn(turnsByLoop, statement).push(turn);
    const mainLoops = new Set(this.listed.flatMap(({ turns }) => turns[0]?.run.statement ?? []));
    const rows: EntryRecord[] = [];
    for (const turn of [...mainLoops].flatMap((loop) => turnsByLoop.get(loop) ?? [])) {
      if (this.isFree(turn)) this.claim(this.unlisted[this.unlisted.push(newRecord('')) - 1], turn);
      const owner = this.owners.get(turn)?.[0];
      if (owner?.turns[0] === turn) rows.push(owner);
    }
    for (const [loop, turns] of turnsByLoop) {
      const isCounted = turns.length > 2 || turns[0].run.lastTest !== undefined;
      const records = [rows, this.listed].find(({ length }) => turns.length === length || turns.length === length + 1);
      if (mainLoops.has(loop) || !isCounted || !records) continue;
      for (const [index, record] of records.entries())
        if (!record.turns.some(({ run }) => run.statement === loop)) this.claim(record, turns[index]);
    }
  }

  private nameReadsOf({ reads, name }: EntryRecord): Read[] {
    const isPart = ({ text, statement }: Read): boolean => {
      const part = text && cleanName(text, this.trace.codepage);
      return Boolean(part) && name.includes(part as string) && this.trace.statements[statement].command !== 'idstring';
    };
    return reads.filter(isPart).sort((a, b) => (b.text as string).length - (a.text as string).length);
  }
}

function newRecord(name: string, destination?: Destination): EntryRecord {
  return { destination, name, turns: [], reads: [], nameReads: [], segments: [] };
}
