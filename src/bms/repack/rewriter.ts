import { sameChunks } from '../../archive/compare.js';
import type { Edit } from '../../archive/format.js';
import { equalBytes, type Source } from '../../io/index.js';
import { Witnesses } from './abridged/witnesses.js';
import { Chunker } from './content/chunks.js';
import { type ContentTools, distribute } from './content/distribute.js';
import type { DestinationEdit } from './content/edits.js';
import { Encoder } from './content/encoder.js';
import type { Analysis } from './fields/analysis.js';
import { checkUnaccounted, fixedPartsOf, hasEntryHeaders } from './fields/fixed-parts.js';
import { FieldKeeper } from './fields/keeper.js';
import { type NewChecksum, newChecksums } from './fields/new-checksums.js';
import type { Rule } from './fields/rules.js';
import type { Rebase } from './fields/state.js';
import { type Alignment, type Arrangement, alignmentsOf, ownUnitsOf } from './layout/arrangement.js';
import { assemble, fieldPatches, type Patch } from './layout/assemble.js';
import { Draft } from './layout/draft.js';
import { FileMap } from './layout/file-map.js';
import { type FixedParts, NewLayout } from './layout/new-layout.js';
import { Refusal } from './refusal.js';
import { meetConstraints } from './solve/constraints.js';
import { type AddressSpace, type Destination, listIn, type Range, type Segment, type Trace } from './trace/trace.js';

/**
 * A compressed table's size depends on the offsets in it, and they may depend on its size. If that has not settled
 * after this many rounds, the table is given spare room.
 */
const EXACT_ROUNDS = 5;
const MOST_ROUNDS = 16;

/** What `force` passes over: nothing, doubtful fields, or also the moving of bytes that the script does not read. */
export type Leniency = 'none' | 'fields' | 'fields-and-moves';

/** What one trace is to be rewritten for. */
export interface RewriteJob {
  trace: Trace;
  analysis: Analysis;
  /** From the analysed trace to `trace`. */
  rebase: Rebase;
  /** The new content of entries. */
  wanted: ReadonlyMap<Destination, Source>;
  store: Edit['store'];
}

/** What the rounds of one attempt have found so far. */
class Rounds {
  readonly edits: Map<Destination, DestinationEdit>;
  /** The content of each memory file, as last stored. */
  readonly tables = new Map<AddressSpace, Source>();
  /** Variable-length fields whose length changes, with the new length. */
  readonly resized = new Map<Range, number>();
  readonly resizedAt = new Map<AddressSpace, Map<number, Range>>();
  readonly room = new Map<Segment, number>();
  readonly checksums = new Map<Rule, Patch[]>();

  constructor(edits: ReadonlyMap<Destination, DestinationEdit>) {
    this.edits = new Map(edits);
  }

  /** Notes the patches that change a field's length, and says whether any of that is news. */
  noteLengths(space: AddressSpace, patches: Patch[]): boolean {
    const known = this.resizedAt.get(space) ?? new Map<number, Range>();
    this.resizedAt.set(space, known);
    const changed = patches.filter(
      (patch) => (this.resized.get(known.get(patch.start) ?? patch) ?? patch.length) !== patch.bytes.length,
    );
    for (const patch of changed) {
      known.set(patch.start, known.get(patch.start) ?? patch);
      this.resized.set(known.get(patch.start) as Range, patch.bytes.length);
    }
    return changed.length > 0;
  }
}

/** Works out the new files from one trace of the old ones. */
export class Rewriter {
  /** The last draft, which tells what went wrong if the script does not read the result as it should. */
  draft?: Draft;
  private readonly job: RewriteJob;
  private readonly witnesses: Witnesses | undefined;
  private readonly tools: ContentTools;
  private readonly maps = new Map<AddressSpace, FileMap>();
  private readonly fixed = new Map<AddressSpace, FixedParts>();
  private readonly alignments = new Map<AddressSpace, Alignment[]>();
  private readonly ownUnits = new Map<AddressSpace, Map<number, number>>();
  private readonly entryEdits = new Map<Destination, DestinationEdit>();
  private contentChecksums: NewChecksum[] = [];

  private constructor(job: RewriteJob) {
    const { trace, analysis, rebase, store } = job;
    this.job = job;
    this.witnesses = trace.abridgement && new Witnesses(analysis, job.wanted);
    this.tools = { trace, encoder: new Encoder(trace, store), chunker: new Chunker(trace) };
    for (const space of analysis.usage.spaces.keys())
      this.fixed.set(rebase.space(space), fixedPartsOf(analysis, rebase, space));
    for (const space of trace.spaces) {
      const extra = this.fixed.get(space)?.blocks ?? [];
      this.maps.set(space, (extra.length === 0 && analysis.usage.maps.get(space)) || new FileMap(space, extra));
    }
  }

  static async create(job: RewriteJob): Promise<Rewriter> {
    const rewriter = new Rewriter(job);
    for (const [destination, content] of job.wanted)
      rewriter.entryEdits.set(destination, await distribute(rewriter.tools, destination, content));
    rewriter.contentChecksums = await newChecksums(job.analysis, job.rebase, job.wanted);
    return rewriter;
  }

  private alignmentsIn(space: AddressSpace): Alignment[] {
    const found = this.alignments.get(space) ?? alignmentsOf(this.maps.get(space) as FileMap, this.job.trace);
    this.alignments.set(space, found);
    return found;
  }

  private ownUnitsIn(space: AddressSpace): Map<number, number> {
    const { unit = 1, base = 0 } = this.alignmentsIn(space)[0] ?? {};
    const found =
      this.ownUnits.get(space) ?? (base === 0 ? ownUnitsOf(this.maps.get(space) as FileMap, unit) : new Map());
    this.ownUnits.set(space, found);
    return found;
  }

  /** The ways to lay the files out, the best first. */
  arrangements(): Arrangement[] {
    const inputs = this.job.trace.spaces.filter(({ path, segments }) => path !== undefined && segments.length > 0);
    const edited = [...this.entryEdits.values()].flatMap(({ stored }) => [...stored.keys()].map(({ space }) => space));
    const found = [...new Set([...inputs, ...edited])].flatMap((space) =>
      this.alignmentsIn(space).map(({ unit }) => unit),
    );
    const units = [...new Set([...found, 1])].sort((a, b) => b - a);
    const mayDropGaps = !hasEntryHeaders(this.job.analysis);
    const shifts = units.flatMap((coarsest) =>
      (coarsest > 1 && mayDropGaps ? [true, false] : [true]).map(
        (keepsGaps): Arrangement => ({ method: 'shift', coarsest, keepsGaps }),
      ),
    );
    const appends = (['append-to-data', 'append-to-file'] as const).map((method) => ({
      method,
      coarsest: units[0],
      keepsGaps: true,
    }));
    const hasOwnUnits = inputs.some((space) => this.ownUnitsIn(space).size > 0);
    return [...(hasOwnUnits ? [{ ...shifts[0], keepsOwnUnits: true }] : []), ...shifts, ...appends];
  }

  /** The new content of each input that changes, by its path. Memory files are stored again until nothing changes. */
  async rewrite(arrangement: Arrangement, leniency: Leniency): Promise<Map<string, Source>> {
    const { trace, analysis, rebase, wanted } = this.job;
    const rounds = new Rounds(this.entryEdits);
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const draft = this.layOut(arrangement, rounds);
      const keeper = new FieldKeeper(analysis, rebase, draft, wanted, leniency !== 'none');
      const unsafe = leniency === 'fields-and-moves' ? undefined : checkUnaccounted(analysis, keeper.state);
      if (unsafe && trace.spaces.every(({ path }) => path !== undefined)) throw unsafe;
      const unmet = meetConstraints(draft, {
        isForced: leniency !== 'none',
        parsesNumbers: analysis.parsesNumbers,
        expected: keeper.expected(),
      });
      keeper.update(this.contentChecksums);
      const kept = new Map<AddressSpace, Patch[]>();
      for (const patch of keeper.patches) listIn(kept, patch.space).push(patch);
      const contents = new Map<AddressSpace, Source>();
      const build = (space: AddressSpace): boolean => {
        const sums = [...rounds.checksums.values()].flat().filter((patch) => patch.space === space);
        const isDropped = ({ start }: Range): boolean => draft.layouts.get(space)?.blockAt(start)?.content?.size === 0;
        const patches = [...fieldPatches(draft, space), ...(kept.get(space) ?? []), ...sums].filter(
          (patch) => !isDropped(patch),
        );
        this.witnesses?.requireUnchanged(patches);
        if (patches.length > 0 || draft.layouts.has(space)) contents.set(space, assemble(draft, space, patches));
        return !rounds.noteLengths(space, patches);
      };
      let isSettled = true;
      for (const space of trace.spaces.toReversed()) {
        if (!build(space)) isSettled = false;
        const table = space.path === undefined ? contents.get(space) : undefined;
        if (table && (await this.storeTable(draft, space, table, rounds, round >= EXACT_ROUNDS))) isSettled = false;
      }
      if (!isSettled) continue;
      const refusal = unmet ?? unsafe ?? keeper.refusal;
      if (refusal) throw refusal;
      if (this.settleChecksums(keeper, rounds, contents, build))
        return new Map(
          [...contents].flatMap(([{ path }, content]) => (path === undefined ? [] : [[path, content] as const])),
        );
    }
    throw new Refusal('the size of the table and the offsets in it keep changing each other');
  }

  private layOut({ method, coarsest, keepsGaps, keepsOwnUnits }: Arrangement, { edits, resized, room }: Rounds): Draft {
    const inOrder = [...edits].sort(([a], [b]) => a.order - b.order).map(([, edit]) => edit);
    const layouts = new Map<AddressSpace, NewLayout>();
    const padded = [...this.fixed].flatMap(([space, { endPadding }]) => (endPadding ? space : []));
    const resizedIn = [...resized.keys()].map(({ space }) => space);
    for (const [space, own] of editsBySpace(inOrder, [...padded, ...resizedIn])) {
      const alignment = this.alignmentsIn(space).find(({ unit }) => unit <= coarsest);
      const isShifted = space.path === undefined && !this.fixed.get(space)?.fixedEnd;
      const ownUnits = keepsOwnUnits ? this.ownUnitsIn(space) : undefined;
      const request = { edits: own, resized, room, alignment, ownUnits, keepsGaps, fixed: this.fixed.get(space) };
      layouts.set(
        space,
        new NewLayout(this.maps.get(space) as FileMap, { ...request, method: isShifted ? 'shift' : method }),
      );
    }
    this.draft = new Draft(this.job.trace, this.maps, layouts, inOrder);
    return this.draft;
  }

  /** Stores a memory file's new content in the segments that it was loaded from, and says whether it had changed. */
  private async storeTable(
    draft: Draft,
    space: AddressSpace,
    content: Source,
    rounds: Rounds,
    leavesRoom: boolean,
  ): Promise<boolean> {
    const old = rounds.tables.get(space) ?? space.content;
    if (old.size === content.size && (await sameChunks(old.chunks(), content.chunks()))) return false;
    if (!space.destination) throw new Refusal('it lies in data that the script made itself');
    const edit = await distribute(this.tools, space.destination, content, draft.layouts.get(space)?.editedAt);
    for (const [segment, { bytes }] of leavesRoom ? edit.stored : [])
      if (segment.codec) rounds.room.set(segment, Math.max(rounds.room.get(segment) ?? 0, bytes.size));
    rounds.tables.set(space, content);
    rounds.edits.set(space.destination, edit);
    return true;
  }

  /** Sets the checksums of stored bytes. It returns false if one lies in a memory file, which takes another round. */
  private settleChecksums(
    keeper: FieldKeeper,
    rounds: Rounds,
    contents: Map<AddressSpace, Source>,
    build: (space: AddressSpace) => boolean,
  ): boolean {
    for (const rule of keeper.rangeChecksums()) {
      const patches = keeper.rangePatches(rule, (space) => contents.get(space) ?? space.content);
      const earlier = rounds.checksums.get(rule) ?? [];
      if (patches.every(({ bytes }, index) => index < earlier.length && equalBytes(bytes, earlier[index].bytes)))
        continue;
      rounds.checksums.set(rule, patches);
      const spaces = new Set(patches.map(({ space }) => space));
      if ([...spaces].some(({ path }) => path === undefined)) return false;
      for (const space of spaces) build(space);
    }
    return true;
  }
}

/** `others` are spaces that need a new layout even if no edit lies in them. */
function editsBySpace(edits: DestinationEdit[], others: AddressSpace[]): Map<AddressSpace, DestinationEdit[]> {
  const bySpace = new Map<AddressSpace, DestinationEdit[]>(others.map((space) => [space, []]));
  for (const edit of edits) {
    const ranges = [
      ...edit.stored.keys(),
      ...edit.dropped,
      ...edit.droppedRecords,
      ...edit.added.slice(0, 1).flatMap(({ model, recordAt }) => [model, recordAt ?? model]),
    ];
    for (const space of new Set(ranges.map((range) => range.space))) listIn(bySpace, space).push(edit);
  }
  return bySpace;
}
