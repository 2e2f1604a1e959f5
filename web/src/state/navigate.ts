import { batch, signal } from '@preact/signals';
import {
  baseName,
  type EntryTarget,
  type JobOptions,
  type Listing,
  type NestedPath,
  placeKey,
  type Reader,
} from 'grafs';
import { count } from '../format.js';
import type { Problem } from '../protocol.js';
import { changesBelow, forgetBelow, groundOf, hasUnsaved } from './changes.js';
import { client } from './client.js';
import { expanded } from './folders.js';
import { inWords, type Notice, type Offer, runJob } from './jobs.js';
import { kindOf } from './kinds.js';
import { filter, folder, layout, showEverything, sorting, stored } from './rows.js';
import { givenScript, scripts } from './scripts.js';
import { select } from './selection.js';
import { type Level, level, levels, openDialog, question, readers, screen } from './session.js';
import { openWorkbench, workOut } from './workbench.js';

/** The file that last failed to open. A key, a script or a missing part that comes next is meant for it. */
export const unopened = signal<{ place: NestedPath; reader?: Reader; missingParts: string[] } | undefined>();

/** How each open archive was being looked at, for when the user returns to it. */
const views = new WeakMap<Level, () => void>();

function captureView(): () => void {
  const [paths, chosen, words, shape, order] = [
    expanded.value,
    folder.value,
    filter.value,
    layout.value,
    sorting.value,
  ];
  return () => {
    [expanded.value, folder.value, filter.value, layout.value, sorting.value] = [paths, chosen, words, shape, order];
  };
}

function freshView(isRoot: boolean): void {
  expanded.value = new Set(['']);
  showEverything();
  const sample = stored.value.slice(0, 500);
  const pictures = sample.filter((row) => kindOf(row) === 'picture');
  layout.value = pictures.length > 3 && pictures.length > sample.length * 0.8 ? 'gallery' : 'table';
  // An archive's own order can matter to its game. That of dropped files or of hashed names tells nothing.
  sorting.value = isRoot || layout.value === 'gallery' ? { column: 'path', isDescending: false } : undefined;
}

/** Makes the given archives the way to the one on show. */
export function show(next: readonly Level[], active?: string): void {
  batch(() => {
    if (level.value) views.set(level.value, captureView());
    levels.value = next;
    screen.value = 'browse';
    unopened.value = undefined;
    const restore = level.value && views.get(level.value);
    if (restore) restore();
    else freshView(next.length === 1);
    select(active);
  });
}

export function goUpTo(depth: number): void {
  if (depth >= 0) show(levels.value.slice(0, depth + 1), levels.value[depth + 1]?.place.at(-1));
}

export function isSound({ sizes, failure, problems }: Listing): boolean {
  return sizes.length > 0 && !failure && problems.size === 0;
}

/** Lists an archive with its reader, or else with the loaded script that fits it. */
async function listWithScripts(place: NestedPath, options: JobOptions): Promise<[Listing, Reader?]> {
  try {
    return [await client.call('list', { place }, options), readers.value.get(placeKey(place))];
  } catch (problem) {
    if ((problem as Problem).code !== 'unknown-format' || scripts.value.length === 0) throw problem;
    const request = { ...targetOf(place), scripts: [...scripts.value] };
    const id = await client.call('findScript', request, options);
    const found = scripts.value.find((script) => script.id === id);
    const reader = found ?? givenScript.value;
    const listing = reader && (await client.call('list', { place, reader }, options).catch(() => undefined));
    if (listing && (found || isSound(listing))) return [listing, reader];
    throw problem;
  }
}

export function targetOf(place: NestedPath): EntryTarget {
  return { place: place.slice(0, -1), path: place[place.length - 1] };
}

function setReader(place: NestedPath, reader: Reader | undefined): void {
  const key = placeKey(place);
  if (reader === readers.value.get(key)) return;
  forgetBelow(place);
  const next = new Map([...readers.value].filter(([other]) => !other.startsWith(key)));
  readers.value = reader ? next.set(key, reader) : next;
}

/** Shows the archive at a place. It is for use inside a job. A `reader` of null is the native format. */
export async function goTo(
  place: NestedPath,
  options: JobOptions,
  reader?: Reader | null,
  active?: string,
): Promise<void> {
  const next = levels.value.slice(0, 1);
  for (const depth of place.keys()) {
    const here = place.slice(0, depth + 1);
    const isChosen = depth === place.length - 1 && reader !== undefined;
    const open = levels.value[depth + 1];
    if (!isChosen && open && placeKey(open.place) === placeKey(here)) next.push(open);
    else {
      const [listing, used] = isChosen
        ? [await client.call('list', { place: here, reader }, options), reader ?? undefined]
        : await listWithScripts(here, options);
      if (listing.place.at(-1) === here.at(-1)) setReader(here, used);
      next.push({ place: listing.place, listing, ground: groundOf(listing.place) });
    }
  }
  show(next, active);
}

/** Opens the archive at a place. With a `reader`, that reads it from now on. */
export async function enter(place: NestedPath, reader?: Reader | null): Promise<boolean> {
  const name = baseName(place[place.length - 1]);
  const open = async (): Promise<boolean> =>
    (await runJob(
      `Opening ${name}`,
      (options) => goTo(place, options, reader).then(() => true),
      (problem) => whyNotOpen(problem, place, reader ?? undefined),
    )) ?? false;
  // Unsaved changes name entries as the reader that they were made with lists them.
  const isAnother = reader !== undefined && (reader ?? undefined) !== readers.value.get(placeKey(place));
  const lost = isAnother && hasUnsaved.value ? changesBelow(place).length : 0;
  if (lost === 0) return open();
  question.value = {
    title: `Discard ${count(lost, 'unsaved change')} in ${name}?`,
    text: 'They were made while it was read in another way. Save them first to keep them.',
    yes: 'Discard',
    no: 'Keep editing',
    run: open,
  };
  return false;
}

/** Shows an entry at any depth. */
export function reveal(path: NestedPath): void {
  const work = async (options: JobOptions): Promise<void> => {
    await goTo(path.slice(0, -1), options, undefined, path.at(-1));
    showEverything();
  };
  runJob(`Opening ${baseName(path[0])}`, work, (problem) => whyNotOpen(problem, path.slice(0, -1)));
}

export const ENTER_KEY: Offer = { label: 'Enter a key', run: () => openDialog('key') };

/** What can be done with a file that no format reads. */
export function waysIn(place: NestedPath): Offer[] {
  return [
    { label: 'Work it out', run: () => workOut(targetOf(place)) },
    { label: 'Scan for files', run: () => enter(place, 'scan') },
  ];
}

/** The cause, and the next thing to try. */
export function whyNotOpen(problem: Problem, place: NestedPath, reader?: Reader): Omit<Notice, 'tone'> {
  const target = targetOf(place);
  const { message, hint = '', code, missingFile } = problem;
  const isUnknown = code === 'unknown-format';
  const missingParts = missingFile ? [missingFile] : [];
  unopened.value = { place, reader, missingParts };
  const title = `Could not open ${baseName(target.path)}`;
  const text = inWords(problem, target.path);
  const study = { label: 'Open the workbench', run: () => openWorkbench(target) };
  if (hint.includes('--key')) return { title, text, actions: [ENTER_KEY] };
  if (hint.includes('--bits'))
    return { title, text, actions: [{ label: 'Use 64-bit numbers', run: () => openDialog('settings') }] };
  if (typeof reader === 'object') return { title, text, actions: [study] };
  if (missingFile) return { title, text: `It needs ${missingFile}. Drop that file here to join it.` };
  if (/cut off/.test(`${message} ${hint}`))
    return { title, text: INCOMPLETE, details: [inWords({ message }, target.path)] };
  if (!isUnknown || !hint || reader) return { title, text };
  return { title, text: `${text} Drop a BMS script for it, or try one of these.`, actions: [...waysIn(place), study] };
}

export const INCOMPLETE =
  'The file is incomplete or damaged, as when a download or a copy was cut off. Copy it again, or have the game’s launcher verify its files.';
