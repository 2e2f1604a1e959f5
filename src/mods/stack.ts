import type { JobOptions } from '../archive/index.js';
import { GrafsError, type Source } from '../io/index.js';
import { displayPath, type NestedPath, type Tree } from '../road/tree.js';
import { containerAt, contentAt, type Hashed } from './content.js';
import { entryKey } from './manifest.js';
import { applyOperation, factsOf, revert, type Surroundings } from './merging.js';
import type { PlacedMod } from './placed.js';
import type { EntryRecord, Store } from './store.js';

/** Why a mod cannot be laid over what is below it. */
export class Misfit extends GrafsError {
  readonly mod: PlacedMod;
  readonly path: NestedPath;

  constructor(mod: PlacedMod, path: NestedPath, reason: string, hint: string) {
    super('conflict', `the mod "${mod.name}" ${reason}`, { hint: `Nothing was changed. ${hint}` });
    this.mod = mod;
    this.path = path;
  }
}

/** One path of a game, as its content without mods and the mods that lie over that in order. */
export class Stack {
  readonly path: NestedPath;
  readonly key: string;
  /** What the game has now. */
  current?: Hashed;
  /** What it has without mods. */
  original?: Hashed;
  /** Undefined if the archive that the path leads through is gone. */
  container?: Tree;
  private readonly game: Tree;
  private readonly store: Store;
  /** The contents that mods make their own from, and that the store does not have yet. */
  private readonly sources: ReadonlyMap<string, Hashed>;

  constructor(path: NestedPath, game: Tree, store: Store, sources: ReadonlyMap<string, Hashed> = new Map()) {
    this.path = path;
    this.key = entryKey(path);
    this.game = game;
    this.store = store;
    this.sources = sources;
  }

  /**
   * Reads the path. Where something other than grafs has changed it, the mods are taken off the present content as far
   * as they are still in it. What is left is the new original, and the mods that were not found are marked as wiped.
   */
  async examine(record: EntryRecord | undefined, installed: readonly PlacedMod[], job: JobOptions): Promise<this> {
    this.container = await containerAt(this.game, this.path.slice(0, -1));
    this.current = await contentAt(this.game, this.path, job);
    if (!record) {
      this.original = this.current;
      return this;
    }
    const { original: sha256, written } = record;
    this.original = sha256 === undefined ? undefined : { sha256, source: this.store.content(sha256) };
    if (this.container && this.current?.sha256 === written) return this;

    const mods = installed.filter((mod) => mod.at(this.key));
    const states = await this.layers(mods);
    let rest = this.current;
    for (let index = mods.length - 1; index >= 0; index--) {
      const [below, above] = [states[index], states[index + 1]];
      let without = rest;
      if (this.container && rest?.sha256 === above?.sha256) without = below;
      else if (below && above && rest && rest.sha256 !== below.sha256) {
        without = (await revert(below, above, rest, this.surroundings().facts)) ?? rest;
      }
      const wasWithoutEffect = below?.sha256 === above?.sha256;
      if (without?.sha256 === rest?.sha256 && !(wasWithoutEffect && rest?.sha256 === above?.sha256))
        mods[index].wiped.add(this.key);
      rest = without;
    }
    this.original = rest;
    // What is left of a mod may no longer apply by itself. Then it has become part of the original.
    if (!(await this.fits(mods))) {
      this.original = this.current;
      for (const mod of mods) mod.wiped.add(this.key);
    }
    return this;
  }

  /** The content with these mods. Throws a Misfit for the first that does not fit. */
  async contentWith(mods: readonly PlacedMod[]): Promise<Hashed | undefined> {
    return (await this.layers(mods)).at(-1);
  }

  private async fits(mods: readonly PlacedMod[]): Promise<boolean> {
    return this.layers(mods).then(
      () => true,
      (error) => (error instanceof Misfit ? false : Promise.reject(error)),
    );
  }

  /** The original, and the content after each mod that has an operation here. */
  private async layers(mods: readonly PlacedMod[]): Promise<(Hashed | undefined)[]> {
    const states = [this.original];
    const below: PlacedMod[] = [];
    for (const mod of mods) {
      const operation = mod.at(this.key);
      if (!operation) continue;
      const outcome = await applyOperation(mod.mod, operation, states.at(-1), this.surroundings(states));
      if (!outcome.fits) throw await this.misfit(mod, below, states, outcome.key);
      states.push(outcome.content);
      below.push(mod);
    }
    return states;
  }

  private surroundings(states: readonly (Hashed | undefined)[] = []): Surroundings {
    const known = (sha256: string): Source | undefined =>
      (states.find((state) => state?.sha256 === sha256) ?? this.sources.get(sha256))?.source ??
      (this.store.state.contents[sha256] && this.store.content(sha256));
    const facts = factsOf(this.container ?? this.game, this.path[this.path.length - 1]);
    return { facts, known, scratch: this.game.archive.context.scratch };
  }

  /** Blames the first mod below over which this one no longer fits, or the game if it does not fit there either. */
  private async misfit(
    mod: PlacedMod,
    below: PlacedMod[],
    states: (Hashed | undefined)[],
    key?: string,
  ): Promise<Misfit> {
    const operation = mod.at(this.key) as NonNullable<ReturnType<PlacedMod['at']>>;
    const place = `${displayPath(this.path)}${key === undefined ? '' : `, key "${key}"`}`;
    for (let index = below.length - 1; index >= 0; index--) {
      if (!(await applyOperation(mod.mod, operation, states[index], this.surroundings(states))).fits) continue;
      const { name } = below[index];
      return new Misfit(mod, this.path, `clashes with the mod "${name}" in ${place}`, `Uninstall "${name}" to use it.`);
    }
    let why = 'differs from the version that it was made for';
    if (!this.original) why = 'is missing';
    else if (!operation.before) why = 'is there already, with other content';
    else if (operation.merge) why += ', in the same lines or keys';
    return new Misfit(
      mod,
      this.path,
      `does not fit this version of the game: ${place} ${why}`,
      'It needs a version of the mod that was made for this one.',
    );
  }
}
