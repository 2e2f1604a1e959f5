import { foldPath } from '../archive/index.js';
import { finishInterrupted, withWorkspace } from '../commit/index.js';
import type { FileSystem } from '../files/index.js';
import { expansionLimit, GrafsError, Source } from '../io/index.js';
import { displayPath } from '../road/tree.js';
import { containerAt, contentAt, hashed } from './content.js';
import { requireSameGame } from './landmarks.js';
import { containersOf, entryKey } from './manifest.js';
import type { Mod } from './mod-file.js';
import { ModdedGame, type ModOptions } from './modded-game.js';
import { locateArchive, PlacedMod } from './placed.js';
import { type Consent, holdsProgram, isProgram, requireConsent } from './programs.js';
import type { Rebuilt, Target } from './rebuild.js';
import { Misfit } from './stack.js';

export interface InstallOptions extends ModOptions {
  /** Needed for a mod that adds or changes a program or library. */
  allowPrograms?: Consent;
  /** The folder has only the files that the mod needs, and not the whole game. */
  isExcerpt?: boolean;
}

export interface ModResult {
  name: string;
  /** The game's files that changed. */
  files: string[];
  /** The paths where the mod was merged with a patch or another mod. */
  merged: string[];
  /** The paths where a patch or an edit had overwritten the mod. Uninstalling leaves them as they are. */
  wiped: string[];
  /** Whether it took the place of an installed mod of the same name. */
  wasInstalled: boolean;
  notes: string[];
}

export interface InstalledMod {
  name: string;
  description?: string;
  /** The game's files that it changes. */
  files: string[];
  /** How many files and entries it changes. */
  changes: number;
  /** The paths where a patch or an edit has overwritten it. Installing it again brings it back there. */
  wiped: string[];
}

async function withGame<Result>(
  files: FileSystem,
  options: ModOptions,
  work: (game: ModdedGame) => Promise<Result>,
): Promise<Result> {
  const game = await ModdedGame.open(files, options);
  try {
    return await work(game);
  } finally {
    game.close();
  }
}

/** Checks that a mod fits, and then changes all its files or none. A mod of the same name is replaced. */
export function installMod(files: FileSystem, mod: Mod, options: InstallOptions = {}): Promise<ModResult> {
  return withWorkspace(files, options, (workspace) =>
    withGame(files, options, async (game) => {
      const { name, description } = mod.manifest;
      const archive = locateArchive(mod, game.tree, options.archive);
      const { sha256 } = await hashed(mod.source, options);
      const placed = new PlacedMod(mod, {
        name,
        description,
        file: '',
        sha256,
        archive,
        roots: [],
        wiped: [],
        sources: [],
      });
      const { record } = placed;
      record.roots = [...new Set([...placed.operations.values()].map(({ path }) => path[0]))];
      await placed.teach(game.tree);
      const older = game.inScope.find((other) => other.name === name);
      await requireArchives(game, placed);
      await game.examine([...record.roots, ...(older?.record.roots ?? [])]);
      await gather(game, placed, options);

      const mods = older
        ? game.installed.map((other) => (other === older ? placed : other))
        : [...game.installed, placed];
      const plan = await game.plan(mods).catch(async (error) => {
        throw error instanceof Misfit && error.mod === placed ? await blameGame(game, placed, error) : error;
      });
      await requireConsent(await programsOf(placed, plan.targets, plan.rebuilt), options.allowPrograms, name);
      record.file = older?.record.sha256 === sha256 ? older.record.file : game.store.add(mod.source, '.grafsmod');
      const isMerged = ({ stack, content }: Target): boolean =>
        Boolean(placed.at(stack.key)) && placed.at(stack.key)?.after !== content?.sha256;
      return {
        name,
        merged: plan.targets.filter(isMerged).map(({ stack }) => displayPath(stack.path)),
        wiped: older ? wipedPaths(older) : [],
        wasInstalled: Boolean(older),
        notes: plan.rebuilt.notes,
        files: await game.commit(workspace, mods, plan),
      };
    }),
  );
}

/** Takes one mod off and leaves the others. What a patch has overwritten since stays as the patch left it. */
export function uninstallMod(files: FileSystem, name: string, options: ModOptions = {}): Promise<ModResult> {
  return withWorkspace(files, options, (workspace) =>
    withGame(files, options, async (game) => {
      const exact = game.inScope.filter((mod) => mod.name === name);
      const leaving = exact.length > 0 ? exact : game.inScope.filter((mod) => foldPath(mod.name) === foldPath(name));
      if (leaving.length === 0) {
        const names = game.inScope.map((mod) => `"${mod.name}"`).join(', ');
        const context = { file: files.nameOf(options.archive ?? ''), hint: names ? `It has ${names}.` : undefined };
        throw new GrafsError('not-found', `no mod "${name}" is installed`, context);
      }
      const mods = game.installed.filter((mod) => !leaving.includes(mod));
      await game.examine((mods.length > 0 ? leaving : game.installed).flatMap(({ record }) => record.roots));
      if (mods.length === 0) await game.examine(game.store.state.entries.map(({ path }) => path[0]));
      const plan = await game.plan(mods).catch((error) => {
        if (!(error instanceof Misfit)) throw error;
        const reason = `the mod "${error.mod.name}" builds on "${name}" in ${displayPath(error.path)}`;
        throw new GrafsError('conflict', reason, { hint: `Nothing was changed. Uninstall "${error.mod.name}" first.` });
      });
      const result = {
        name: leaving[0].name,
        merged: [],
        wiped: leaving.flatMap(wipedPaths),
        wasInstalled: true,
        notes: [],
      };
      return { ...result, files: await game.commit(workspace, mods, plan) };
    }),
  );
}

/** The installed mods, in the order installed. */
export async function listMods(files: FileSystem, options: ModOptions = {}): Promise<InstalledMod[]> {
  await finishInterrupted(files, undefined, options);
  return withGame(files, options, async (game) => {
    const found: InstalledMod[] = [];
    for (const mod of game.inScope) {
      const { name, description, roots } = mod.record;
      // An archive may need a key, and its mod is listed without one too.
      await game.examine(roots).catch((error) => (error instanceof GrafsError ? undefined : Promise.reject(error)));
      found.push({ name, description, files: roots, changes: mod.operations.size, wiped: wipedPaths(mod) });
    }
    return found;
  });
}

function wipedPaths({ wiped, operations }: PlacedMod): string[] {
  return [...operations].filter(([key]) => wiped.has(key)).map(([, { path }]) => displayPath(path));
}

function anotherGame({ tree }: ModdedGame, { name }: PlacedMod, why: string): GrafsError {
  return new GrafsError('refused', `the mod "${name}" is for another game: ${why}`, {
    file: tree.archive.source.name,
    hint: "Nothing was changed. Check that this is the game's own folder, and not one above or below it.",
  });
}

async function requireArchives(game: ModdedGame, mod: PlacedMod): Promise<void> {
  const containers = new Map(
    [...mod.operations.values()].flatMap(({ path }) => containersOf(path)).map((path) => [entryKey(path), path]),
  );
  for (const path of containers.values()) {
    const found = await containerAt(game.tree, path).catch((error) => {
      // The mod has named the format, so the fault is not in the player's call.
      if (error instanceof GrafsError && error.code === 'usage')
        throw new GrafsError('unsupported', error.reason, { file: mod.mod.source.name, hint: error.hint });
      throw error instanceof GrafsError && error.code === 'unknown-format'
        ? anotherGame(game, mod, `${displayPath(path)} is no archive here`)
        : error;
    });
    if (!found) throw anotherGame(game, mod, `there is no ${displayPath(path)} here`);
  }
}

/** Reads what the mod needs of the game, and checks what can be checked before any of its content is unpacked. */
async function gather(game: ModdedGame, placed: PlacedMod, options: InstallOptions): Promise<void> {
  const { manifest, source: file } = placed.mod;
  const bases = new Map<string | undefined, number | undefined>();
  let total = 0;
  if (manifest.landmarks && !options.force) {
    const landmarks = manifest.landmarks
      .map((each) => ({ ...each, path: placed.place(each.path) }))
      .filter(({ path }) => !options.isExcerpt || placed.record.roots.includes(path[0]));
    // Other mods may have changed much of a small game, and they were installed because it is the same one.
    const isKnown = game.installed.some(
      ({ mod }) => JSON.stringify(mod.manifest.landmarks) === JSON.stringify(manifest.landmarks),
    );
    if (!isKnown) await requireSameGame(game.tree, landmarks, placed.name);
  }
  for (const { path, source, after, size = 0 } of placed.operations.values()) {
    const { original, current } = await game.stackAt(path);
    bases.set(original?.sha256, original?.source.size);
    total += size;
    if (!source) continue;
    const { sha256 } = source;
    const base = game.store.state.contents[sha256]
      ? { sha256, source: game.store.content(sha256) }
      : await contentAt(game.tree, source.path, options);
    if (base?.sha256 === sha256) {
      game.sources.set(sha256, base);
      bases.set(sha256, base.source.size);
      placed.record.sources.push(sha256);
    } else if (current?.sha256 !== after) {
      const reason = `does not fit this version of the game: it makes ${displayPath(path)} from ${displayPath(source.path)}, which ${base ? 'differs' : 'is missing'}`;
      throw new Misfit(placed, path, reason, 'It needs a version of the mod that was made for this one.');
    }
  }
  const limit = [...bases.values()].reduce((sum: number, size = 0) => sum + 2 * size, expansionLimit(file.size));
  if (total > limit)
    throw new GrafsError('limit', `it would write ${total} bytes; the limit for its size is ${limit}`, {
      file: file.name,
    });
}

/** A game that has none of the files that a mod changes is another game, not another version. */
async function blameGame(game: ModdedGame, mod: PlacedMod, misfit: Misfit): Promise<GrafsError> {
  const changed = [...mod.operations.values()].filter(({ before }) => before);
  for (const { path } of changed) if ((await game.stackAt(path)).original) return misfit;
  const isMissing = changed.some(({ path }) => entryKey(path) === entryKey(misfit.path));
  return isMissing
    ? anotherGame(game, mod, `it has none of the files that the mod changes, such as ${displayPath(misfit.path)}`)
    : misfit;
}

async function programsOf(mod: PlacedMod, targets: readonly Target[], { writes }: Rebuilt): Promise<string[]> {
  const programs = new Set<string>();
  for (const { stack, content } of targets) {
    if (!mod.at(stack.key) || !content) continue;
    const name = stack.path[stack.path.length - 1];
    const isRisky = isProgram(name, content.source) || isProgram(name, stack.current?.source);
    if (isRisky || (await holdsProgram(name, content.source))) programs.add(displayPath(stack.path));
  }
  // An archive may lie inside the game's program, and a script may write to any file beside its archive.
  for (const [path, content] of writes) if (content instanceof Source && isProgram(path, content)) programs.add(path);
  return [...programs];
}
