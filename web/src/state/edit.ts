import { computed } from '@preact/signals';
import {
  baseName,
  type Drop,
  type DroppedFile,
  freshId,
  type JobOptions,
  type Operation,
  type PendingChange,
  placeKey,
  type Staged,
} from 'grafs';
import { count } from '../format.js';
import type { Problem } from '../protocol.js';
import { after, changesAt, inEffect, pending, record, travel } from './changes.js';
import { client } from './client.js';
import { failedTo, inTurn, type Notice, notice, runJob, tell } from './jobs.js';
import { applySettings } from './open.js';
import { folder, type Row, rows } from './rows.js';
import { activeRow, select, shownPart } from './selection.js';
import { levels, place, workspace } from './session.js';

/** An edit has to be packed back through every archive around it. */
const operations = computed((): readonly Operation[] => {
  const isPackable = levels.value.slice(0, -1).every(({ listing }) => listing.operations.includes('replace'));
  return (isPackable && levels.value.at(-1)?.listing.operations) || [];
});

export const isEditable = computed(() => operations.value.length > 0);

export function can(operation: Operation): boolean {
  return operations.value.includes(operation);
}

type Proposal = Partial<Staged>;

/** Every edit goes this way: it is made, checked with all that is pending, and only then recorded. */
export function edit(
  what: string,
  propose: (options: JobOptions, force: boolean) => Proposal | Promise<Proposal>,
  { force = false, isQuiet = false } = {},
): Promise<Proposal | undefined> {
  const files = workspace.value?.files;
  const work = async (options: JobOptions): Promise<Proposal> => {
    if (workspace.value?.files !== files) throw { message: 'Other files were opened meanwhile' } satisfies Problem;
    const proposal = await propose(options, force);
    const { reverts = [], notes = [] } = proposal;
    const changes = (proposal.changes ?? []).map((change) => (force ? { ...change, isForced: true } : change));
    if (changes.length > 0) {
      const all = inEffect(after({ changes, reverts }));
      await client.call('check', { changes: all, fresh: changes.map(({ id }) => id) }, options);
    }
    if (changes.length + reverts.length > 0) record({ changes, reverts });
    if (notice.value?.title === `Could not ${what}`) tell(undefined);
    if (notes.length > 0) tell({ tone: 'warning', title: 'Not everything went in as it was', details: notes });
    return proposal;
  };
  const explain = (problem: Problem): Omit<Notice, 'tone'> => {
    const insist = { label: 'Do it all the same', run: () => void edit(what, propose, { force: true }) };
    return { ...failedTo(what)(problem), actions: !force && problem.hint?.includes('--force') ? [insist] : [] };
  };
  return runJob('Checking the change', work, explain, isQuiet);
}

/** New content keeps the new name that its entry has, and takes the place of an addition that differs only in case. */
export function onTopOfPending(staged: Staged, isPart = false): Staged {
  const keyOf = ({ place, path }: PendingChange): string => placeKey([...place, path]).toLowerCase();
  const earlier = new Map(pending.value.map((change) => [keyOf(change), change]));
  const notes = [...staged.notes];
  const changes = staged.changes.map((change) => {
    const before = earlier.get(keyOf(change));
    if (before?.kind === 'add' && change.kind === 'add' && before.path !== change.path) {
      notes.push(
        `${change.path} replaced ${before.path}, which you added before: the names differ only in letter case.`,
      );
      return { ...change, path: before.path };
    }
    if (before?.content && !before.origin && change.origin && !isPart) {
      notes.push(`${change.origin} took the place of what you typed into ${before.path}. Undo brings that back.`);
    }
    return before?.path === change.path && change.content ? { ...change, to: before.to } : change;
  });
  return { ...staged, changes, notes };
}

async function stage(drop: Pick<Drop, 'files' | 'onto' | 'part' | 'into'>, what: string): Promise<void> {
  const here = place.value;
  const staged = await edit(what, async (options, force) =>
    onTopOfPending(await client.call('stage', { ...drop, place: here, force }, options), drop.part !== undefined),
  );
  if (!staged) return;
  const { changes = [], notes: details, needsEncoding: encoding } = staged;
  if (encoding && pending.value.length > 0) {
    const text = `It was extracted with the encoding ${encoding}. Choose that in the reading options, and drop it again.`;
    tell({ tone: 'error', title: 'Could not add the folder', text });
  } else if (encoding) {
    await applySettings({ ...workspace.value?.settings, encoding });
    if (workspace.value?.settings.encoding === encoding && placeKey(place.value) === placeKey(here))
      await stage(drop, what);
  } else if (changes.length === 0) {
    tell({ tone: 'done', title: 'Nothing changed', text: 'The archive already holds that content.', details });
  } else select(drop.onto ?? changes[0].place[here.length] ?? changes[0].path);
}

export function replace({ path }: Row, file: DroppedFile): Promise<void> {
  const part = path === activeRow.value?.path ? shownPart.value : undefined;
  return stage({ files: [file], onto: path, part }, `replace ${baseName(path)}`);
}

/**
 * Adds files to the chosen folder. One with an entry's name replaces that entry, and a folder that the archive was
 * extracted to stands for the archive itself.
 */
export async function add(files: DroppedFile[]): Promise<void> {
  if (files.length > 0) await stage({ files, into: folder.value }, 'add the files');
}

export function remove(targets: Row[]): void {
  const here = place.value;
  const kept = targets.filter(({ change }) => change?.kind !== 'add' && change?.kind !== 'remove');
  edit(`remove ${targets.length === 1 ? baseName(targets[0].path) : 'the entries'}`, () => ({
    reverts: targets.flatMap(({ change }) => (change?.kind === 'add' ? change.id : [])),
    changes: kept.map(({ path, size, change }) => {
      return { id: freshId(), place: here, kind: 'remove', path, sizeBefore: change?.sizeBefore ?? size };
    }),
  }));
}

/** Renames an entry, or with a trailing slash all that is in a folder. */
export async function rename(from: string, typed: string): Promise<void> {
  const here = place.value;
  const isFolder = from.endsWith('/');
  const clean = typed.trim().replaceAll('\\', '/').replace(/\/+$/, '');
  const to = isFolder && clean ? `${clean}/` : clean;
  if (to === from) return;
  const moving = rows.value.filter(
    ({ shownPath, change }) =>
      change?.kind !== 'remove' && (isFolder ? shownPath.startsWith(from) : shownPath === from),
  );
  const renamed = await edit(`rename ${from}`, () => {
    const added = new Set(changesAt(here).flatMap(({ kind, path }) => (kind === 'add' ? path : [])));
    const changes = moving.flatMap(({ path, shownPath, size, change }): PendingChange[] => {
      const next = to + shownPath.slice(from.length);
      if (change?.kind === 'add' && (added.has(next) || rows.value.some((row) => row.shownPath === next))) {
        throw { message: `There is an entry "${next}" already` } satisfies Problem;
      }
      if (change?.kind === 'add') return [{ ...change, id: freshId(), path: next }];
      if (change?.content) return [{ ...change, to: next === path ? undefined : next }];
      return next === path ? [] : [{ id: freshId(), place: here, path, kind: 'rename', to: next, sizeBefore: size }];
    });
    return { changes, reverts: moving.flatMap(({ change }) => change?.id ?? []) };
  });
  if (renamed && isFolder) folder.value = to;
  else if (renamed) select(renamed.changes?.[0]?.path ?? moving[0].path);
}

export function revert(changes: PendingChange[]): void {
  inTurn(() => record({ reverts: changes.map(({ id }) => id) }));
}

/** Says what it did where that cannot be seen. */
function step(direction: 'undo' | 'redo'): void {
  const touched = travel(direction);
  const unseen = touched.filter((change) => placeKey(change.place) !== placeKey(place.value));
  if (unseen.length === 0 || unseen.length < touched.length) return;
  const paths = [...new Set(unseen.map((change) => [...change.place, change.path].join(' › ')))];
  tell({
    tone: 'warning',
    title: `${direction === 'undo' ? 'Undid' : 'Redid'} ${count(paths.length, 'change')} in another archive`,
    details: paths,
    actions: [direction === 'undo' ? { label: 'Put it back', run: redo } : { label: 'Undo it again', run: undo }],
  });
}

export function undo(): void {
  inTurn(() => step('undo'));
}

export function redo(): void {
  inTurn(() => step('redo'));
}
