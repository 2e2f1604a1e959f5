import { checkChange, foldPath, holds, type JobOptions, planUpdate } from '../archive/index.js';
import { GrafsError, type Source } from '../io/index.js';
import { PooledBlob, snapshotOf } from '../library/blobs.js';
import { collectDropped } from '../road/edits/dropped.js';
import type { NestedChange } from '../road/stage.js';
import { stageGame } from '../road/stage-game.js';
import type { NestedPath, Tree } from '../road/tree.js';
import { Project, sourcesOf } from './project.js';
import { type DroppedFile, type EntryTarget, freshId, type PendingChange, placeKey } from './state.js';

/** Up to these, laying the archive out is quick, and finds all that saving would refuse. */
const TRIAL = { entries: 20_000, archiveBytes: 64 * 2 ** 20, newBytes: 4 * 2 ** 20 };

/** Files that were dropped on an archive. */
export interface Drop {
  place: NestedPath;
  files: DroppedFile[];
  /** The entry that the one file was dropped on. */
  onto?: string;
  /** The part of it that is on show. */
  part?: string;
  /** Otherwise, the folder that new files go to, with a trailing slash. */
  into?: string;
  force?: boolean;
}

export interface Staged {
  changes: PendingChange[];
  /** The ids of the earlier changes that this puts an end to. */
  reverts: string[];
  /** Such as what a format could not keep, or which files were passed over. */
  notes: string[];
  /** Set, with no changes, where the folder was extracted with another encoding than the archive is open with. */
  needsEncoding?: string;
}

/** Turns dropped files into changes, as `grafs update` would. */
export async function stage(project: Project, { place, files, ...drop }: Drop, job: JobOptions): Promise<Staged> {
  await project.requireUnchanged(place.slice(0, 1));
  const tree = await project.open(place);
  const earlier = project.changesAt(place).filter(({ kind }) => kind !== 'rename');
  const contents = project.contentsAt(place);
  const { edits, needsEncoding } = await collectDropped(tree, sourcesOf(files), {
    ...job,
    ...drop,
    encoding: project.given.settings.encoding,
    unsaved: new Map(earlier.map(({ path }) => [path, contents.get(path)])),
    versionOf: (path) => (path.length === 1 ? project.versionOf(path[0]) : undefined),
  });
  const changes: PendingChange[] = [];
  for (const { path } of edits.changes) {
    const { origin, sizeBefore, content } = edits.describe(path);
    changes.push({
      id: freshId(),
      place: path.slice(0, -1),
      path: path[path.length - 1],
      kind: !content ? 'remove' : sizeBefore === undefined ? 'add' : 'replace',
      content: content && (await snapshotOf(content)),
      sizeBefore,
      origin,
    });
  }
  return { changes, reverts: [], notes: edits.notes, needsEncoding };
}

/** Gives an entry new content. Where that is what the archive holds, its earlier change is taken back. */
export async function stageContent(project: Project, { place, path }: EntryTarget, content: Source): Promise<Staged> {
  const { archive } = await project.open(place);
  const entry = archive.find(path);
  const earlier = project.changesAt(place).find((change) => change.path === path);
  if (entry && !earlier?.to && (await holds(archive, entry, content))) {
    return { changes: [], reverts: earlier ? [earlier.id] : [], notes: [] };
  }
  const change = { id: freshId(), place, path, content: await snapshotOf(content), sizeBefore: entry?.size };
  return { changes: [{ ...change, kind: entry ? 'replace' : 'add' }], reverts: [], notes: [] };
}

export function nestedChanges(changes: readonly PendingChange[]): NestedChange[] {
  return changes.flatMap(({ place, path: name, kind, content, to }): NestedChange[] => {
    const path = [...place, name];
    if (kind === 'remove') return [{ operation: 'remove', path }];
    const put =
      content && ({ operation: 'put', path: [...place, to ?? name], content: new PooledBlob(content, name) } as const);
    return [...(to === undefined ? [] : [{ operation: 'rename', path, to } as const]), ...(put ? [put] : [])];
  });
}

/** Throws unless the `fresh` ones among `changes`, which are all that would be pending, can be saved. */
export async function check(
  now: Project,
  { changes, fresh }: { changes: PendingChange[]; fresh: string[] },
  job: JobOptions,
): Promise<void> {
  const ids = new Set(fresh);
  const made = changes.filter(({ id }) => ids.has(id));
  await now.requireUnchanged(made.map(({ place, path }) => place[0] ?? path));
  const next = new Project(now.given);
  next.setEdits({ ...now.edits, changes });
  requireNoEditInRenamed(changes);
  const force = changes.some(({ isForced }) => isForced);
  for (const place of new Map(made.map((change) => [placeKey(change.place), change.place])).values()) {
    const isInNewContent = made.some((change) => placeKey(place).startsWith(placeKey([...change.place, change.path])));
    const tree = await (isInNewContent ? next : now).open(place);
    const own = next.changesAt(place);
    if (!tree.parent) await stageGame(tree, nestedChanges(own), job);
    else if (isQuickToLayOut(tree, own)) await layOut(tree, own, { ...job, force });
    else for (const change of own.filter(({ id }) => ids.has(id))) requireOffered(tree, change, own, force);
  }
}

function requireNoEditInRenamed(changes: readonly PendingChange[]): void {
  const edited = new Set(changes.flatMap(({ place }) => place.map((_, depth) => placeKey(place.slice(0, depth + 1)))));
  const both = changes.find(({ place, path, to }) => to !== undefined && edited.has(placeKey([...place, path])));
  if (!both) return;
  const hint = 'Save one of the two changes first.';
  throw new GrafsError('refused', `"${both.path}" cannot be both renamed and edited inside`, { hint });
}

function isQuickToLayOut({ archive }: Tree, changes: readonly PendingChange[]): boolean {
  const newBytes = changes.reduce((sum, { content }) => sum + (content?.size ?? 0), 0);
  return (
    archive.entries.length <= TRIAL.entries && archive.source.size <= TRIAL.archiveBytes && newBytes <= TRIAL.newBytes
  );
}

async function layOut(
  { archive }: Tree,
  changes: readonly PendingChange[],
  options: JobOptions & { force: boolean },
): Promise<void> {
  const put = new Map<string, Source>();
  const [remove, rename]: [string[], [string, string][]] = [[], []];
  for (const change of nestedChanges(changes)) {
    const path = change.path[change.path.length - 1];
    if (change.operation === 'put') put.set(path, change.content as Source);
    else if (change.operation === 'remove') remove.push(path);
    else rename.push([path, change.to]);
  }
  await planUpdate(archive, { put, remove, rename }, options);
}

function requireOffered(
  { archive }: Tree,
  change: PendingChange,
  others: readonly PendingChange[],
  force: boolean,
): void {
  const { path, kind, to, content } = change;
  // `checkChange` sees one change alone, and would take a name that another has freed for one that is in use.
  const isFreed = (name: string): boolean =>
    others.some((other) => (other.kind === 'remove' || other.to) && foldPath(other.path) === foldPath(name));
  const operation = to !== undefined && !isFreed(to) ? 'rename' : kind === 'rename' ? undefined : kind;
  const refusal = operation && checkChange(archive, { operation, path, to, size: content?.size }, { force });
  if (refusal) throw refusal;
}
