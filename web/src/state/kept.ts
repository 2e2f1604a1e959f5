import { batch, effect, signal } from '@preact/signals';
import {
  type DroppedFile,
  freshId,
  type NestedPath,
  type ProjectFiles,
  type Reader,
  type ReadingSettings,
} from 'grafs';
import { del, set, values } from 'idb-keyval';
import { count } from '../format.js';
import { hasUnsaved, type Ledger, ledger, pending, resetChanges } from './changes.js';
import { type Notice, tell } from './jobs.js';
import { readers, typed, workspace } from './session.js';

/** Unsaved changes in the browser's database. The user's files are not in it, so they must be opened again. */
export interface Kept {
  id: string;
  time: number;
  /** The folder, or else the first file with changes. */
  name: string;
  isFolder?: boolean;
  /** It is one of the app's own examples. */
  isExample: boolean;
  count: number;
  /** The size and time of each file that has changes. A new file has none. */
  versions: Map<string, string | undefined>;
  ledger: Ledger;
  typed: ReadonlyMap<string, string>;
  readers: ReadonlyMap<string, Reader>;
  settings: ReadingSettings;
}

/** What closed tabs have left. */
export const kept = signal<Kept[]>([]);

let own: { id: string; release(): void } | undefined;
let hasWarned = false;

/** While a tab holds the lock of an id, no other offers those changes. */
function claim(id: string): NonNullable<typeof own> {
  const controller = new AbortController();
  const released = new Promise((release) => controller.signal.addEventListener('abort', release));
  navigator.locks?.request(`grafs ${id}`, () => released).catch(() => {});
  return { id, release: () => controller.abort() };
}

function versionOf({ file }: DroppedFile): string {
  return `${file.size}:${file instanceof File ? file.lastModified : ''}`;
}

/** A browser that blocks storage throws, where one that has run out of it rejects. */
async function tryStorage<Result>(work: () => Promise<Result>): Promise<Result | 'failed'> {
  try {
    return await work();
  } catch {
    return 'failed';
  }
}

export async function refreshKept(): Promise<void> {
  const found = await tryStorage(async () => {
    const held = new Set((await navigator.locks?.query())?.held?.map(({ name }) => name));
    const all = (await values<Kept>()).filter((each) => each?.ledger instanceof Map);
    return all.filter(({ id }) => !held.has(`grafs ${id}`) && id !== own?.id).sort((a, b) => b.time - a.time);
  });
  kept.value = found === 'failed' ? [] : found;
}

export async function dropKept({ id }: Pick<Kept, 'id'>): Promise<void> {
  await tryStorage(() => del(id));
  await refreshKept();
}

/** For when the user has saved their changes, or given them up. */
export function leaveKept(): void {
  const left = own;
  own = undefined;
  if (left) dropKept(left).then(left.release);
}

function snapshot({ name, files, isFolder, settings }: ProjectFiles, id: string): Kept {
  const tops = new Set(pending.value.map(({ place, path }) => place[0] ?? path));
  for (const key of typed.value.keys()) tops.add(key.split('\n')[0]);
  const versions: Kept['versions'] = new Map(Array.from(tops, (path) => [path, undefined]));
  for (const file of files) if (tops.has(file.path)) versions.set(file.path, versionOf(file));
  return {
    id,
    time: Date.now(),
    name: isFolder ? name : [...tops][0],
    isFolder,
    isExample: !(files[0].file instanceof File),
    count: pending.value.length + typed.value.size,
    versions,
    ledger: ledger.value,
    typed: typed.value,
    readers: readers.value,
    settings: { ...settings, key: undefined },
  };
}

effect(() => {
  if ((!hasUnsaved.value && typed.value.size === 0) || !workspace.value) return leaveKept();
  own ??= claim(freshId());
  const state = snapshot(workspace.value, own.id);
  tryStorage(() => set(state.id, state)).then((outcome) => {
    if (outcome !== 'failed' || hasWarned) return;
    hasWarned = true;
    const text = 'The browser’s storage is full or blocked. Save before you close or reload this page.';
    tell({ tone: 'warning', title: 'Your changes will not survive a reload', text });
  });
});

function adopt(found: Kept): void {
  batch(() => {
    own = claim(found.id);
    const now = workspace.value as ProjectFiles;
    workspace.value = { ...now, settings: { ...found.settings, key: now.settings.key } };
    readers.value = found.readers;
    resetChanges(found.ledger);
    typed.value = found.typed;
  });
}

/** Brings back the changes that were made to these very files. Those made to another version of them are offered. */
export async function offerKept(
  { files, name }: ProjectFiles,
  afterDiscarding: (action: () => void) => void,
): Promise<{ place?: NestedPath; notice: Notice } | undefined> {
  await refreshKept();
  const versions = new Map(files.map((file) => [file.path, versionOf(file)]));
  const related = kept.value.filter((each) =>
    each.isFolder ? each.name === name : [...each.versions.keys()].every((path) => versions.has(path)),
  );
  const same = related.find((each) => [...each.versions].every(([path, version]) => versions.get(path) === version));
  if (same) {
    adopt(same);
    const title = `Brought back ${count(same.count, 'unsaved change')}`;
    return { place: pending.value[0]?.place, notice: { tone: 'done', title } };
  }
  const [other] = related;
  if (!other) return undefined;
  const run = (): void => afterDiscarding(() => adopt(other));
  const title = `${count(other.count, 'unsaved change')} to another version of ${other.name}`;
  const text = 'It has changed since. Each entry that you replaced would lose what has changed in it.';
  return { notice: { tone: 'warning', title, text, actions: [{ label: 'Apply them to this one', run }] } };
}
