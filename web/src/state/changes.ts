import { batch, computed, signal } from '@preact/signals';
import { type NestedPath, type PendingChange, placeKey } from 'grafs';

/** One thing that the user did. `reverts` are the ids of unsaved changes that it takes back. */
export interface Action {
  changes?: PendingChange[];
  reverts?: string[];
}

/** The changes by `keyOf`, with those inside an archive that has since been replaced or removed. */
export type Ledger = ReadonlyMap<string, PendingChange>;

interface Step {
  action: Action;
  ledger: Ledger;
}

const EMPTY: Ledger = new Map();
const done = signal<Step[]>([]);
const undone = signal<Step[]>([]);
/** What the last download holds. */
const saved = signal<Ledger | undefined>();
export const ledger = computed(() => done.value.at(-1)?.ledger ?? EMPTY);

/**
 * Names a place together with the version of each archive on the way to it. A change is filed under that, so it goes
 * out of sight when an archive around it is replaced, and returns when that is taken back.
 */
function groundIn(changes: Ledger, place: NestedPath): string {
  let ground = '';
  for (const step of place) {
    const change = changes.get(ground + step);
    ground += `${step}\n${change && change.kind !== 'rename' ? change.id : ''}\n`;
  }
  return ground;
}

function keyOf(changes: Ledger, { place, path }: PendingChange): string {
  return groundIn(changes, place) + path;
}

export function groundOf(place: NestedPath): string {
  return groundIn(ledger.value, place);
}

export function inEffect(changes: Ledger): PendingChange[] {
  return [...changes].flatMap(([key, change]) => (key === keyOf(changes, change) ? change : []));
}

/** The ledger as an action would leave it. */
export function after({ changes = [], reverts = [] }: Action): Ledger {
  const gone = new Set(reverts);
  const next = new Map([...ledger.value].filter(([, { id }]) => !gone.has(id)));
  for (const change of changes.toSorted((a, b) => a.place.length - b.place.length))
    next.set(keyOf(next, change), change);
  return next;
}

export const pending = computed(() => inEffect(ledger.value));
export const canUndo = computed(() => done.value.length > 0);
export const canRedo = computed(() => undone.value.length > 0);
export const hasUnsaved = computed(() => pending.value.length > 0 && ledger.value !== saved.value);

export function changesAt(place: NestedPath): PendingChange[] {
  const key = placeKey(place);
  return pending.value.filter((change) => placeKey(change.place) === key);
}

/** The changes in the archive at `place`, and in those inside it. */
export function changesBelow(place: NestedPath): PendingChange[] {
  const key = placeKey(place);
  return pending.value.filter((change) => placeKey(change.place).startsWith(key));
}

export function record(action: Action): void {
  batch(() => {
    done.value = [...done.value, { action, ledger: after(action) }];
    undone.value = [];
  });
}

/** Returns the changes that came or went. */
export function travel(direction: 'undo' | 'redo'): PendingChange[] {
  const [from, to] = direction === 'undo' ? [done, undone] : [undone, done];
  const before = new Set(ledger.value.values());
  batch(() => {
    to.value = [...to.value, ...from.value.slice(-1)];
    from.value = from.value.slice(0, -1);
  });
  const now = new Set(ledger.value.values());
  return [...new Set([...before, ...now])].filter((change) => before.has(change) !== now.has(change));
}

export function markSaved(): void {
  saved.value = ledger.value;
}

/** Starts the history again from the given changes. */
export function resetChanges(start: Ledger = EMPTY): void {
  batch(() => {
    done.value = start.size > 0 ? [{ action: {}, ledger: start }] : [];
    undone.value = [];
  });
}

/** Takes the changes inside an archive out of the whole history, as another reader would not know their paths. */
export function forgetBelow(place: NestedPath): void {
  const isOutside = (change: PendingChange): boolean => !placeKey(change.place).startsWith(placeKey(place));
  const wasSaved = !hasUnsaved.value;
  const clean = (steps: Step[]): Step[] =>
    steps
      .filter(({ action }) => action.changes?.some(isOutside) ?? true)
      .map((step) => ({ ...step, ledger: new Map([...step.ledger].filter(([, change]) => isOutside(change))) }));
  batch(() => {
    done.value = clean(done.value);
    undone.value = clean(undone.value);
    if (wasSaved) markSaved();
  });
}
