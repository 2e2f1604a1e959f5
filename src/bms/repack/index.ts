import { sameRecipe } from '../../archive/compare.js';
import { ContentReader } from '../../archive/content.js';
import type { RawEntry } from '../../archive/entry.js';
import { type Edit, hasNewName, type Item, type ReadContext, type Rewrite } from '../../archive/format.js';
import { lastAtOrBelow, type Source } from '../../io/index.js';
import { SCRIPT_LIMITS } from '../limits.js';
import type { Run } from '../runtime/run.js';
import type { Script } from '../script.js';
import { AbridgingRecorder } from './abridged/abridging-recorder.js';
import { selectEntries } from './abridged/selection.js';
import { recordOf } from './content/chunks.js';
import { canonicalLines, isLines } from './content/lines.js';
import { GuidedRecorder } from './entries/guided-recorder.js';
import { RecordPlanner } from './entries/plan.js';
import { Restructured } from './entries/restructure.js';
import { Analysis } from './fields/analysis.js';
import { unchanged } from './fields/state.js';
import type { Draft } from './layout/draft.js';
import { holds, holdsAll, requireSameList } from './read-back.js';
import { firstThatWorks, Refusal } from './refusal.js';
import { reported } from './report.js';
import { type Leniency, type RewriteJob, Rewriter } from './rewriter.js';
import { basesIn } from './solve/bases.js';
import { Recorder } from './trace/recorder.js';
import type { Destination, Trace } from './trace/trace.js';
import { contentOf, runOver, type Version } from './versions.js';

/** A pass is repeated when the script reads the new files in a new way: it takes another branch, or a key has moved. */
const MOST_PASSES = 24;

/** An archive as a script has listed it. */
export interface ScriptedArchive {
  script: Script;
  source: Source;
  context: ReadContext;
  entries: readonly RawEntry[];
}

/** A new version of the files, and the script's run over it. */
interface Outcome {
  files: Version;
  run: Run;
}

/** Repacks an archive through the script that extracts it. docs/internals/repack.md follows one edit through it. */
class Repacker {
  private readonly script: Script;
  private readonly source: Source;
  private readonly context: ReadContext;
  private readonly edit: Edit;
  /** The entries that the edit refers to. */
  private readonly entries: readonly RawEntry[];
  /** What the new archive must list, in order. */
  private items: Item[];
  /** The content of each entry that has to be stored anew, by its index in `items`. */
  private wanted = new Map<number, Source>();
  /** The entries whose sizes and checksums are those of the content that they should have. */
  private readonly stored = new Set<number>();

  constructor({ script, source, context, entries }: ScriptedArchive, edit: Edit) {
    this.entries = entries;
    this.script = script;
    this.source = source;
    this.context = context;
    this.edit = edit;
    this.items = edit.items;
  }

  async run(): Promise<Rewrite> {
    const changesRecords = this.edit.removed.length > 0 || this.items.some(hasNewName);
    this.wanted = contentsOf(this.items);
    let outcome = changesRecords
      ? await this.changeRecords()
      : ((await this.replaceInAbridged()) ?? (await this.replace(new Map(), [...this.wanted.keys()], 0)));
    for (let pass = 1; ; pass++) {
      const wrong = await this.wrongEntries(outcome.run);
      if (wrong.length === 0) break;
      outcome = await this.replace(outcome.files, wrong, pass);
    }
    const siblings = new Map(outcome.files);
    siblings.delete(this.context.fileName);
    const order = this.items.map((item, index) =>
      item.content ? { ...item, content: this.wanted.get(index) as Source } : item,
    );
    return { archive: outcome.files.get(this.context.fileName), siblings, order };
  }

  /** A wrong offset may send the script round in circles, which ends as soon as it lists far too much. */
  private runOver(files: Version, tracer?: Recorder): Promise<Run> {
    const mostEntries = 2 * (this.entries.length + this.items.length) + 10;
    return runOver(this.script, this.source, this.context, files, { tracer, mostEntries });
  }

  private async trace(files: Version, recorder: Recorder): Promise<Trace> {
    const { failure } = await this.runOver(files, recorder);
    if (failure) throw failure;
    return recorder.finish();
  }

  /**
   * A whole trace takes some kilobytes for each entry. For a large archive a trace of few entries is tried first, with
   * which an entry that outgrows its place goes to the end if the others' records would otherwise have to change.
   */
  private async replaceInAbridged(): Promise<Outcome | undefined> {
    const { entries, wanted } = this;
    if (entries.length <= (this.script.options.limits?.tracedEntries ?? SCRIPT_LIMITS.tracedEntries)) return undefined;
    const selected = selectEntries(entries, wanted.keys());
    if (selected.size * 2 > entries.length) return undefined;
    try {
      const trace = await this.trace(new Map(), new AbridgingRecorder(entries, selected, (index) => wanted.has(index)));
      const outcome = await this.rewrite(new Map(), await this.jobFor(trace, [...wanted.keys()]), 'none');
      if (await holdsAll(this.items, outcome.run)) return outcome;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    this.stored.clear();
    return undefined;
  }

  private async jobFor(trace: Trace, indices: number[]): Promise<RewriteJob> {
    const known = this.wantedIn(trace, [...this.stored]);
    const wanted = this.wantedIn(trace, indices);
    const analysis = await Analysis.of(trace, this.context.scratch, new Set(wanted.keys()), known);
    trace.bases = basesIn(trace);
    return { trace, analysis, rebase: unchanged(analysis.usage), wanted, store: this.edit.store };
  }

  /** Traces one version of the files, and stores the entries at `indices` anew. */
  private async replace(files: Version, indices: number[], pass: number): Promise<Outcome> {
    const trace = await this.trace(files, new Recorder((index) => this.wanted.has(index)));
    return this.explaining(trace, async () => {
      const job = await this.jobFor(trace, indices);
      const [destination] = job.wanted.keys();
      if (pass === MOST_PASSES)
        throw new Refusal('the script would not read it back as it was given', destination.parts.at(-1)?.statement, {
          destination,
        });
      return this.withLeastLeniency((leniency) => this.rewrite(files, job, leniency));
    });
  }

  /** Copies, drops and renames records, traces the script through the result, and goes on as for new content. */
  private async changeRecords(): Promise<Outcome> {
    const { context, edit } = this;
    const changed = new Set(edit.items.flatMap(({ entry, content }) => (content && entry) || []));
    const old = await this.trace(new Map(), new Recorder((index) => changed.has(this.entries[index])));
    return this.explaining(old, async () => {
      const edited = old.entries.flatMap(
        (entry, index) => (changed.has(this.entries[index]) && old.destinationOfEntry.get(entry)) || [],
      );
      const analysis = await Analysis.of(old, context.scratch, new Set(edited), new Map());
      const plan = new RecordPlanner(analysis, edit.force === true).plan(edit, this.entries);
      this.items = plan.entries.map(({ item }) => item);
      this.wanted = contentsOf(this.items);
      const isAligned = [...analysis.usage.spaces.values()].some(({ unit }) => unit > 1);
      const styles = (isAligned ? [true, false] : [true]).flatMap((keepsAlignment) =>
        [true, false].map((movesData) => ({ movesData, keepsAlignment })),
      );
      return this.withLeastLeniency((leniency) =>
        firstThatWorks(styles, async (style, refusals) => {
          const risk = refusals.find(({ details }) => details.yieldsToForce);
          if (risk && !style.keepsAlignment) throw risk;
          const attempt = async (earlier?: Trace) => {
            const restructured = await Restructured.create(analysis, plan, style, edit.store, earlier);
            const recorder = new GuidedRecorder(restructured.guide(), (index) => this.wanted.has(index));
            const { failure } = await this.runOver(restructured.files, recorder);
            return { restructured, logged: recorder.logged, failure, trace: recorder.finish() };
          };
          const first = await attempt();
          const { restructured, logged, failure, trace } = first.restructured.outgrowsKey
            ? await attempt(first.trace)
            : first;
          if (failure) throw new Refusal(`the script would then fail: ${failure.reason}`);
          const rebase = restructured.rebase(trace, logged);
          // Where content is cut into chunks, the solver cannot also cope with stale fields, so that waits a pass.
          const hasChunks = old.segments.some((segment) => segment.loop?.destination && recordOf(segment));
          const wanted = this.wantedIn(trace, hasChunks ? [] : [...this.wanted.keys()]);
          return this.rewrite(restructured.files, { trace, analysis, rebase, wanted, store: edit.store }, leniency);
        }),
      );
    });
  }

  private wantedIn({ entries, destinationOfEntry, abridgement }: Trace, indices: number[]): Map<Destination, Source> {
    const wanted = new Map<Destination, Source>();
    for (const index of indices) {
      const destination = destinationOfEntry.get(
        entries[abridgement ? lastAtOrBelow(abridgement.indices, index) : index],
      ) as Destination;
      if (isLines(destination)) this.wanted.set(index, canonicalLines(destination, this.wanted.get(index) as Source));
      this.stored.add(index);
      wanted.set(destination, this.wanted.get(index) as Source);
    }
    return wanted;
  }

  /** Even with `force`, a way to make the edit that takes no risk comes first. */
  private async withLeastLeniency(attempt: (leniency: Leniency) => Promise<Outcome>): Promise<Outcome> {
    const levels: Leniency[] = this.edit.force ? ['none', 'fields', 'fields-and-moves'] : ['none'];
    return firstThatWorks(levels, attempt, (refusals) => refusals[refusals.length - 1]);
  }

  private readonly rewriters = new WeakMap<RewriteJob, Rewriter>();

  /** Takes the first arrangement that the script lists as it should. */
  private async rewrite(before: Version, job: RewriteJob, leniency: Leniency): Promise<Outcome> {
    const rewriter = this.rewriters.get(job) ?? (await Rewriter.create(job));
    this.rewriters.set(job, rewriter);
    return firstThatWorks(rewriter.arrangements(), async (arrangement, refusals) => {
      this.context.signal?.throwIfAborted();
      // Giving up some alignment is no cure for a risk, even where the numbers happen to work out.
      const risk = refusals.find(({ details }) => details.yieldsToForce);
      if (risk && arrangement.method === 'shift') throw risk;
      const written = await rewriter.rewrite(arrangement, leniency);
      const files = new Map([...before, ...written]);
      const run = await this.runOver(files);
      requireSameList(this.items, run, rewriter.draft as Draft);
      return { files, run };
    });
  }

  /**
   * The entries that do not read back as they should. An untouched one is among them where its key depends on its
   * offset or on the entries before it.
   */
  private async wrongEntries({ entries, machine }: Run): Promise<number[]> {
    const wrong: number[] = [];
    for (const [index, entry] of entries.entries()) {
      const content = this.wanted.get(index);
      const original = this.items[index].entry as RawEntry;
      const isAsBefore = (parts = entry.parts ?? [entry], oldParts = original.parts ?? [original]): boolean =>
        parts.every((part, at) => machine.inputs.has(part.source) && oldParts[at] && sameRecipe(part, oldParts[at]));
      if (!content && isAsBefore()) continue;
      if (await holds(entry, content?.chunks() ?? new ContentReader().chunks(original))) continue;
      if (!content) this.wanted.set(index, await contentOf(original, this.context.scratch));
      if (!content) this.stored.add(index);
      wrong.push(index);
    }
    return wrong;
  }

  private async explaining(trace: Trace, work: () => Promise<Outcome>): Promise<Outcome> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw reported(error, this.edit, trace);
    }
  }
}

function contentsOf(items: readonly Item[]): Map<number, Source> {
  return new Map(items.flatMap(({ content }, index) => (content ? [[index, content] as const] : [])));
}

export function repack(archive: ScriptedArchive, edit: Edit): Promise<Rewrite> {
  return new Repacker(archive, edit).run();
}
