import { type EditOptions, foldPath } from '../archive/index.js';
import type { Commit, CopyOf, Version, Versions } from '../commit/index.js';
import type { Source } from '../io/index.js';
import type { NestedChange } from '../road/stage.js';
import { type StagedGame, stageGame } from '../road/stage-game.js';
import type { Tree } from '../road/tree.js';
import { containerAt, contentAt, type Hashed } from './content.js';
import { gameWith, treesAround } from './differences.js';
import type { Stack } from './stack.js';
import type { ArchiveRecord, Store } from './store.js';

/** Stands for a file's present version until the commit, which reads it while it writes. */
const UNREAD = 'unread';

/** What a path is to hold. */
export interface Target {
  stack: Stack;
  content: Hashed | undefined;
}

export interface Rebuilt extends Pick<Commit, 'verify' | 'archives'> {
  writes: Map<string, Source | CopyOf>;
  deletions: string[];
  notes: string[];
  /** The keys of the paths whose target is not what the basis has. */
  differing: Set<string>;
  /** What the game will be. */
  result: Tree;
  /** Completes the store's records of the archives. */
  finish(written: ReadonlyMap<string, Version>): Promise<void>;
}

/**
 * Lays out the game's new files. An archive that is as grafs left it is rebuilt from its basis, the version from before
 * any mod, so that it does not depend on what was installed in between, and is that version again when the last mod goes.
 * For any other archive, the present version becomes the basis.
 */
export async function rebuild(
  game: Tree,
  store: Store,
  records: readonly ArchiveRecord[],
  targets: readonly Target[],
  versions: Versions,
  options: EditOptions,
): Promise<Rebuilt> {
  const bases = new Map<string, ArchiveRecord['files'][number]>();
  for (const record of records) {
    if (await isIntact(record, store, versions)) for (const file of record.files) bases.set(file.path, file);
  }
  const replaced = new Map<string, Source | null>();
  for (const { path, basis, kept, written } of bases.values()) {
    if (basis !== written) replaced.set(path, kept ? store.file(kept) : null);
  }
  const reachable = targets.filter(({ stack }) => stack.container);
  const trees = await treesAround(
    game,
    reachable.map(({ stack }) => stack.path),
  );
  const basis = replaced.size > 0 ? await gameWith(game, replaced, trees) : game;

  const changes: NestedChange[] = [];
  const differing = new Set<string>();
  for (const { stack, content } of reachable) {
    const { path } = stack;
    const present = basis === game || path.length === 1 ? stack.current : await contentAt(basis, path, options);
    if (present?.sha256 === content?.sha256) continue;
    differing.add(stack.key);
    // A name that is only guessed may have changed since the mod was made.
    const entry = (await containerAt(basis, path.slice(0, -1)))?.archive.findByIdentity(path[path.length - 1]);
    const own = entry ? [...path.slice(0, -1), entry.path] : path;
    changes.push(
      content ? { operation: 'put', path: own, content: content.source } : { operation: 'remove', path: own },
    );
  }
  const staged = await stageGame(basis, changes, options);

  const writes = new Map<string, Source | CopyOf>(staged.writes);
  const deletions = [...staged.deletions];
  for (const [path, source] of replaced) {
    if (writes.has(path) || deletions.includes(path)) continue;
    if (source) writes.set(path, { copyOf: store.pathOf(bases.get(path)?.kept as string) });
    else deletions.push(path);
  }
  const loose = new Map(
    targets.filter(({ stack }) => stack.path.length === 1).map((target) => [target.stack.key, target]),
  );
  for (const path of writes.keys()) {
    // A loose file that is put back whole gets its permissions back too.
    const kept = store.wholeFile(loose.get(foldPath(path))?.content?.sha256 ?? '');
    if (kept) writes.set(path, { copyOf: kept });
  }

  const groups = await regroup(store, records, staged, loose, bases, versions);
  const files = new Map([...replaced, ...staged.writes, ...staged.deletions.map((path) => [path, null] as const)]);
  return {
    writes,
    deletions,
    archives: groups.map((group) => group.files.map(({ path }) => path)),
    verify: staged.verify,
    notes: staged.summary.notes,
    differing,
    result: await gameWith(game, files, trees),
    async finish(written) {
      for (const file of groups.flatMap((group) => group.files)) {
        if (file.basis === UNREAD) file.basis = file.written = await versions.of(file.path);
        if (written.has(file.path)) file.written = written.get(file.path) as Version;
        else if (deletions.includes(file.path)) file.written = null;
      }
    },
  };
}

async function isIntact({ files }: ArchiveRecord, store: Store, versions: Versions): Promise<boolean> {
  await versions.readAhead(files.flatMap(({ kept }) => (kept ? store.pathOf(kept) : [])));
  for (const { path, basis, kept, written } of files) {
    if (!(await versions.is(path, written)) || (kept && !(await versions.is(store.pathOf(kept), basis)))) return false;
  }
  return true;
}

/** Replaces `records` in the store by those of the archives that now differ from their bases. */
async function regroup(
  store: Store,
  records: readonly ArchiveRecord[],
  staged: StagedGame,
  loose: ReadonlyMap<string, unknown>,
  bases: ReadonlyMap<string, ArchiveRecord['files'][number]>,
  versions: Versions,
): Promise<ArchiveRecord[]> {
  const changed = new Set([...staged.writes.keys(), ...staged.deletions]);
  const members = new Set(staged.archives.flat());
  // A file that changes along with the archives, such as a catalogue of their checksums, ties them together.
  const followers = [...changed].filter((path) => !members.has(path) && !loose.has(foldPath(path)));
  let others = store.state.archives.filter((record) => !records.includes(record));
  const groups: ArchiveRecord[] = [];
  for (const paths of staged.archives) {
    const group: ArchiveRecord = { roots: [paths[0]], files: [] };
    const wanted = new Set([...paths, ...followers]);
    for (const other of others.filter(({ files }) => files.some(({ path }) => wanted.has(path)))) {
      group.roots.push(...other.roots);
      group.files.push(...other.files);
      others = others.filter((record) => record !== other);
    }
    for (const path of wanted) {
      let file = group.files.find((known) => known.path === path);
      if (!file) {
        const written = (await versions.is(path, null)) ? null : UNREAD;
        file = { ...(bases.get(path) ?? { path, basis: written, written }) };
        group.files.push(file);
      }
      if (!changed.has(path) && bases.has(path)) Object.assign(file, { kept: undefined, written: file.basis });
      else if (changed.has(path) && file.basis !== null) file.kept ??= store.add({ copyOf: path });
    }
    others.push(group);
    groups.push(group);
  }
  store.state.archives = others;
  return groups.filter((group) => others.includes(group));
}
