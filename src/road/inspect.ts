import { type Archive, type Entry, ExpansionBudget, type Failure, globMatcher } from '../archive/index.js';
import { GrafsError, UTF8 } from '../io/index.js';
import { requireArchive } from '../library/arguments.js';
import type { SelectOptions } from '../library/diff.js';
import type { OpenOptions } from '../library/open.js';
import { containerId } from './game.js';
import { runHere } from './jobs/run-here.js';
import type { Remark, Runner, Task } from './jobs/task.js';
import { type Line, patternOf, type Query } from './search/query.js';
import { NESTED_SUFFIX, type NestedPath, Tree } from './tree.js';

export interface GrepOptions
  extends SelectOptions,
    Pick<Query, 'ignoreCase' | 'regex' | 'lines'>,
    Pick<OpenOptions, 'findFormat'> {
  /** Also searches the archives inside the archive. Files of several assets are always looked into. */
  recursive?: boolean;
}

export interface Hit {
  /** As it lies in an extracted folder. */
  path: string;
  /** The entry, through each archive that it is inside. */
  nestedPath: NestedPath;
  /** Only with `lines`. */
  lines: Line[];
}

export interface SearchResult {
  /** The archive's own entries that match, or that hold a nested entry that does. */
  matches: Entry[];
  hits: Hit[];
  failures: Failure[];
}

export interface Inspections<Options> {
  /** Decodes every entry and checks stored checksums. Damage to the archive as a whole is thrown. */
  verifyArchive(archive: Archive, options?: SelectOptions & Options): Promise<Failure[]>;
  /**
   * The entries that hold `text`, as UTF-8, as UTF-16LE or in the archive's encoding, in their own bytes or in the text
   * that they convert to.
   */
  grepArchive(
    archive: Archive | Tree,
    text: string | Uint8Array,
    options?: GrepOptions & Options,
  ): Promise<SearchResult>;
}

/** Node has a runner that uses threads. */
export function inspections<Options extends object>(
  runnerFor: (options: Partial<Options>) => Runner,
): Inspections<Options> {
  return {
    async verifyArchive(archive, options = {} as Options) {
      requireArchive(archive);
      const { only, signal, onProgress }: SelectOptions = options;
      const entries = await archive.select(only);
      const job = {
        tree: new Tree(archive),
        entries,
        task: {},
        budget: new ExpansionBudget(archive),
        signal,
        onProgress,
      };
      const { remarks } = await runnerFor(options)(job);
      archive.requireComplete();
      await archive.directory.check?.();
      return inOrder(remarks).flatMap(([index, { failure }]) =>
        failure ? { path: entries[index].path, ...failure } : [],
      );
    },
    async grepArchive(archive, text, options = {} as Options) {
      if (!(archive instanceof Tree)) requireArchive(archive);
      const tree = archive instanceof Tree ? archive : new Tree(archive, options);
      return new Grep(tree, text, options, runnerFor(options)).run();
    },
  };
}

export const { verifyArchive, grepArchive }: Inspections<object> = inspections(() => runHere());

function inOrder(remarks: Map<number, Remark>): [number, Remark][] {
  return [...remarks].sort(([a], [b]) => a - b);
}

class Grep {
  private readonly result: SearchResult = { matches: [], hits: [], failures: [] };
  private readonly root: Tree;
  private readonly query: Query;
  private readonly options: GrepOptions;
  private readonly runner: Runner;
  private readonly budget: ExpansionBudget;
  private isWanted?: (path: string) => boolean;

  constructor(root: Tree, text: string | Uint8Array, options: GrepOptions, runner: Runner) {
    const { ignoreCase, regex, lines } = options;
    const { encoding } = root.archive.context;
    if (typeof text === 'string') patternOf({ text, regex });
    else if (!(text instanceof Uint8Array))
      throw new GrafsError('usage', 'the text to find must be a string or a Uint8Array');
    this.root = root;
    this.query = { text, ignoreCase, regex, lines, encoding: encoding === UTF8 ? undefined : encoding.name };
    this.options = options;
    this.runner = runner;
    this.budget = new ExpansionBudget(root.archive);
  }

  async run(): Promise<SearchResult> {
    const { only } = this.options;
    const { archive } = this.root;
    if (only?.length && this.options.recursive) this.isWanted = await globMatcher(only, archive.entries);
    this.result.matches = await this.search(this.root, await archive.select(only), '', this.isWanted !== undefined);
    return this.result;
  }

  /** Returns the entries with a hit. With `isFiltered`, the other entries are opened too, for what is wanted in them. */
  private async search(tree: Tree, entries: readonly Entry[], prefix: string, isFiltered: boolean): Promise<Entry[]> {
    const { archive } = tree;
    const { signal, onProgress, recursive } = this.options;
    const { hits, failures } = this.result;
    const task: Task = {
      search: this.query,
      container: containerId(archive),
      ignoreChecksums: archive.context.ignoreChecksums,
    };
    const { remarks } = await this.runner({ tree, entries, task, budget: this.budget, signal, onProgress });
    const remarkOn = new Map(inOrder(remarks).map(([index, remark]) => [entries[index], remark]));
    const chosen = isFiltered ? new Set(entries) : undefined;
    const matches: Entry[] = [];
    for (const entry of chosen ? archive.entries : recursive ? entries : remarkOn.keys()) {
      const { failure, lines, mayHoldAssets } = remarkOn.get(entry) ?? {};
      const path = prefix + entry.path;
      const before = hits.length;
      if (failure) failures.push({ path, ...failure });
      const inner = !failure && (recursive || mayHoldAssets) ? await tree.recogniseIfSound(entry) : undefined;
      if (inner) {
        const folder = `${path}${NESTED_SUFFIX}/`;
        const isPartial = chosen !== undefined && !chosen.has(entry);
        const wanted = inner.archive.entries.filter((nested) => !isPartial || this.isWanted?.(folder + nested.path));
        await this.search(inner, wanted, folder, isPartial);
      }
      if (lines && hits.length === before) hits.push({ path, nestedPath: [...tree.path, entry.path], lines });
      if (hits.length > before) matches.push(entry);
    }
    return matches;
  }
}
