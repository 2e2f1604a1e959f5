import { batch, computed, signal } from '@preact/signals';
import { type Row, rows, visible } from './rows.js';

/** The path that the keyboard is on, and that the preview shows. */
const activePath = signal<string | undefined>();
export const selectedPaths = signal<ReadonlySet<string>>(new Set());
/** Where the active entry converts to several files, the one that the preview shows. */
export const shownPart = signal<string | undefined>();
let anchorPath: string | undefined;

export const activeRow = computed(() => {
  const active = activePath.value;
  return active === undefined ? undefined : rows.value.find(({ path }) => path === active);
});

export const activeIndex = computed(() => (activeRow.value ? visible.value.indexOf(activeRow.value) : -1));

/** Only what is on show counts, so that a filter never hides part of what an action is about to touch. */
export const selected = computed((): Row[] => {
  const paths = selectedPaths.value;
  return paths.size === 0 ? [] : visible.value.filter(({ path }) => paths.has(path));
});

export type SelectMode = 'only' | 'toggle' | 'extend' | 'move';

export function select(path: string | undefined, mode: SelectMode = 'only'): void {
  batch(() => {
    activePath.value = path;
    if (path === undefined) selectedPaths.value = new Set();
    else if (mode === 'only') selectedPaths.value = new Set([path]);
    else if (mode === 'toggle') {
      const paths = new Set(selectedPaths.value);
      if (!paths.delete(path)) paths.add(path);
      selectedPaths.value = paths;
    } else if (mode === 'extend') selectedPaths.value = new Set(pathsBetween(anchorPath ?? path, path));
    if (mode === 'only' || mode === 'toggle') anchorPath = path;
  });
}

function pathsBetween(first: string, last: string): string[] {
  const paths = visible.value.map(({ path }) => path);
  const [from, to] = [paths.indexOf(first), paths.indexOf(last)];
  return from < 0 ? [last] : paths.slice(Math.min(from, to), Math.max(from, to) + 1);
}

export function selectAll(): void {
  selectedPaths.value = new Set(visible.value.map(({ path }) => path));
}
