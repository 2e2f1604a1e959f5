import { batch, computed, effect, signal } from '@preact/signals';
import type { AssetKind, PendingChange, Problem } from 'grafs';
import { changesAt, changesBelow } from './changes.js';
import { client } from './client.js';
import { level, place } from './session.js';

export interface Row {
  /** As the archive has it, or as it was added. */
  path: string;
  /** After an unsaved rename. */
  shownPath: string;
  size: number;
  storedSize?: number;
  offset?: number;
  asset?: AssetKind;
  problem?: Problem;
  change?: PendingChange;
  /** It is an archive with unsaved changes inside it. */
  holdsEdits?: boolean;
}

export type Column = 'path' | 'type' | 'size' | 'storedSize' | 'offset';

export const layout = signal<'table' | 'gallery'>('table');
/** With a trailing slash, or empty for the whole archive. */
export const folder = signal('');
export const filter = signal('');
export const sorting = signal<{ column: Column; isDescending: boolean } | undefined>();

export const stored = computed((): Row[] => {
  const listing = level.value?.listing;
  if (!listing || listing.sizes.length === 0) return [];
  const { sizes, storedSizes, offsets, kinds, problems } = listing;
  return listing.paths.split('\n').map((path, index) => ({
    path,
    shownPath: path,
    size: sizes[index],
    storedSize: storedSizes[index],
    offset: offsets[index],
    asset: kinds[index],
    problem: problems.get(index),
  }));
});

/** The entries as the unsaved changes leave them. Removed ones stay, so that they can be seen and put back. */
export const rows = computed((): Row[] => {
  const here = place.value;
  const below = changesBelow(here);
  if (below.length === 0) return stored.value;
  const changes = new Map(changesAt(here).map((change) => [change.path, change]));
  const edited = new Set(below.map((change) => change.place[here.length]));
  const added = [...changes.values()].flatMap(({ kind, path }) =>
    kind === 'add' ? { path, shownPath: path, size: 0 } : [],
  );
  return [...stored.value, ...added].map((row: Row) => {
    const [change, holdsEdits] = [changes.get(row.path), edited.has(row.path)];
    if (!change && !holdsEdits) return row;
    const kept = change?.content ? { path: row.path, size: change.content.size, asset: row.asset } : row;
    return { ...kept, shownPath: change?.to ?? row.path, change, holdsEdits };
  });
});

export function typeOf(path: string): string {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') + 1 ? path.slice(dot + 1).toLowerCase() : '';
}

const order = signal<{ indices: Uint32Array; column: Column; of: unknown } | undefined>();
const sortColumn = computed(() => sorting.value?.column);

effect(() => {
  const [all, column, of] = [rows.value, sortColumn.value, stored.value];
  if (!column) return undefined;
  const values =
    column === 'path' || column === 'type'
      ? all.map(({ shownPath: path }) => (column === 'path' ? path : typeOf(path))).join('\n')
      : Float64Array.from(all, (row) => row[column] ?? -1);
  let isWanted = true;
  client.call('sort', values).then(
    (indices) => {
      if (isWanted) order.value = { indices, column, of };
    },
    // The rows then stay in the archive's order.
    () => {},
  );
  return () => {
    isWanted = false;
  };
});

const lowerPaths = computed(() => rows.value.map(({ shownPath }) => shownPath.toLowerCase()));

/** Each word must occur in the path. A word with `*` must match up to the path's end, as in `*.dds`. */
function matcher(text: string): (path: string) => boolean {
  const tests = text
    .toLowerCase()
    .replaceAll('\\', '/')
    .split(/\s+/)
    .filter(Boolean)
    .map((word): ((path: string) => boolean) => {
      if (!word.includes('*')) return (path) => path.includes(word);
      const pieces = word.split('*');
      const last = pieces.pop() as string;
      return (path) => {
        let at = 0;
        for (const piece of pieces) {
          at = path.indexOf(piece, at);
          if (at < 0) return false;
          at += piece.length;
        }
        return path.endsWith(last) && at <= path.length - last.length;
      };
    });
  return (path) => tests.every((test) => test(path));
}

/** The rows on show: those below the chosen folder that pass the filter, in the chosen order. */
export const visible = computed((): Row[] => {
  const [all, prefix] = [rows.value, folder.value];
  const known = order.value;
  const indices = sorting.value && known?.of === stored.value && known.indices.length === all.length && known.indices;
  if (!indices && prefix === '' && filter.value === '') return all;
  const [paths, matches] = [lowerPaths.value, matcher(filter.value)];
  const shown: Row[] = [];
  for (let at = 0; at < all.length; at++) {
    const index = indices ? indices[at] : at;
    if (all[index].shownPath.startsWith(prefix) && matches(paths[index])) shown.push(all[index]);
  }
  return indices && sorting.value?.isDescending ? shown.reverse() : shown;
});

/** Ascending, then descending, then the archive's own order. */
export function sortBy(column: Column): void {
  const now = sorting.value;
  if (now?.column !== column) sorting.value = { column, isDescending: false };
  else sorting.value = now.isDescending ? undefined : { column, isDescending: true };
}

export function showEverything(): void {
  batch(() => {
    folder.value = '';
    filter.value = '';
  });
}
