import { computed, effect, signal } from '@preact/signals';
import type { Listing, NestedPath, ProjectEdits, ProjectFiles, Reader, Recognised } from 'grafs';
import { groundOf, pending } from './changes.js';

/** An open archive, or at depth 0 the dropped files. */
export interface Level {
  place: NestedPath;
  listing: Listing;
  /** Which version of the archive was listed. */
  ground: string;
}

export const workspace = signal<ProjectFiles | undefined>();
export const recognised = signal<ReadonlyMap<string, Recognised>>(new Map());
/** Which script reads which archive, by `placeKey`. It holds for the list, previews, edits and saving alike. */
export const readers = signal<ReadonlyMap<string, Reader>>(new Map());
export const edits = computed((): ProjectEdits => ({ changes: pending.value, readers: readers.value }));
/** By entry, text that has been typed and is no change yet, as when its encoding cannot hold it. */
export const typed = signal<ReadonlyMap<string, string>>(new Map());
/** The game's folder, once the browser has given access to it. */
export const gameFolder = signal<FileSystemDirectoryHandle | undefined>();

/** From the dropped files down to the archive on show. */
export const levels = signal<readonly Level[]>([]);
export const level = computed(() => levels.value.at(-1));
export const place = computed((): NestedPath => level.value?.place ?? []);

export const screen = signal<'browse' | 'search' | 'compare' | 'workbench'>('browse');
export type DialogName = 'create' | 'extract' | 'game' | 'key' | 'mod' | 'rename' | 'review' | 'settings';
export const dialog = signal<DialogName | undefined>();

export function openDialog(name: DialogName | undefined): void {
  dialog.value = name;
}

/** What the user wants to do at some cost, until they have confirmed it. */
export interface Question {
  title: string;
  text: string;
  yes: string;
  no: string;
  run(): void;
}
export const question = signal<Question | undefined>();

// An undo can take the ground from under an archive that is open.
effect(() => {
  const stale = levels.value.findIndex((open) => open.ground !== groundOf(open.place));
  if (stale >= 0) levels.value = levels.value.slice(0, stale);
});
