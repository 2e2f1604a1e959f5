import { baseName, type EntryTarget, placeKey, type StringRow } from 'grafs';
import { client } from './client.js';
import { edit, onTopOfPending } from './edit.js';
import { typed } from './session.js';

const QUIETLY = { isQuiet: true };

export function typedKey({ place, path, part }: EntryTarget): string {
  return placeKey(part ? [...place, path, part] : [...place, path]);
}

export function setTyped(target: EntryTarget, text: string | undefined): void {
  const next = new Map(typed.value);
  if (text === undefined) next.delete(typedKey(target));
  else next.set(typedKey(target), text);
  typed.value = next;
}

/** Makes a change of what was typed into an entry. Returns whether nothing is left over. */
export async function applyTyped(target: EntryTarget, encoding: string): Promise<boolean> {
  const text = typed.value.get(typedKey(target));
  if (text === undefined) return true;
  const applied = await edit(
    `change ${baseName(target.path)}`,
    async (options) => onTopOfPending(await client.call('writeText', { ...target, encoding, text }, options)),
    QUIETLY,
  );
  if (applied && typed.value.get(typedKey(target)) === text) setTyped(target, undefined);
  return applied !== undefined;
}

export async function translate(target: EntryTarget, { part, key }: StringRow, text: string): Promise<boolean> {
  const applied = await edit(
    `change ${key}`,
    async (options) => onTopOfPending(await client.call('writeString', { ...target, part, key, text }, options)),
    QUIETLY,
  );
  return applied !== undefined;
}
