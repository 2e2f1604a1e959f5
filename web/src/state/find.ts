import { effect, signal } from '@preact/signals';
import {
  type Compared,
  type DroppedFile,
  type EntryTarget,
  type Found,
  type Match,
  type ProjectFiles,
  placeKey,
} from 'grafs';
import { client, type View } from './client.js';
import { failedTo, runJob } from './jobs.js';
import { reveal } from './navigate.js';
import { withoutBackups } from './open.js';
import { withoutTopFolder } from './pick.js';
import { place, screen, workspace } from './session.js';

export interface Query {
  text: string;
  ignoreCase: boolean;
  regex: boolean;
}

export const searched = signal<(Found & { query: Query }) | undefined>();
/** The differences from another version, and how to read that. */
export const comparison = signal<{ name: string; differences: Compared[]; view: View } | undefined>();
let sought: { key: string; line?: number; words?: string } | undefined;

effect(() => {
  if (workspace.value) [searched.value, comparison.value, sought] = [undefined, undefined, undefined];
});

export async function search(query: Query): Promise<void> {
  const found = await runJob(
    `Searching for ${query.text}`,
    (options) => client.call('search', query, options),
    failedTo('search'),
  );
  if (found) searched.value = { ...found, query };
}

export function showMatch({ path, number }: Match): void {
  const query = searched.value?.query;
  sought = { key: placeKey(path), line: number, words: query?.regex ? undefined : query?.text };
  reveal(path);
}

/** What the search found in an entry, if the user has come to it from there. */
export function soughtIn({ place, path }: EntryTarget): typeof sought {
  return sought?.key === placeKey([...place, path]) ? sought : undefined;
}

export async function compareWith(dropped: DroppedFile[]): Promise<void> {
  const { files, folder } = withoutTopFolder(dropped);
  const name = folder ?? files[0].path;
  const { settings } = workspace.value as ProjectFiles;
  const other = { name, files: folder ? withoutBackups(files) : files, isFolder: folder !== undefined, settings };
  const result = await runJob(
    `Comparing with ${name}`,
    (options) => client.call('compare', { place: place.value, other }, options),
    failedTo('compare'),
  );
  if (!result) return;
  const { differences, readers } = result;
  comparison.value = { name, differences, view: { files: other, edits: { changes: [], readers } } };
  screen.value = 'compare';
}
