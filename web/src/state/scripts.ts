import { signal } from '@preact/signals';
import { baseName, type DroppedFile, freshId, type UserScript } from 'grafs';
import { typeOf } from './rows.js';

/** Larger files beside a script are taken for a game's own, which it would not include. */
const INCLUDED_BYTES = 16 * 2 ** 20;

/** All the scripts that were dropped. They stay for later files, and are searched for one that no format reads. */
export const scripts = signal<readonly UserScript[]>([]);
/** The script that was handed over last by itself. It is tried first on the next file. */
export const givenScript = signal<UserScript | undefined>();

export function isScript({ path }: { path: string }): boolean {
  return typeOf(path) === 'bms';
}

/** Loads the scripts among some files. One takes the place of an earlier script of its name. */
export async function loadScripts(files: readonly DroppedFile[]): Promise<UserScript[]> {
  const includable = files.filter(
    ({ path, file }) => /\.(bms|txt|inc|lst)$/i.test(path) && file.size <= INCLUDED_BYTES,
  );
  const earlier = scripts.value
    .slice(-50)
    .map(({ name, bytes }) => ({ path: name, file: new Blob([bytes as BlobPart]) }));
  const besides = new Map<string, DroppedFile[]>();
  const besideOf = (folder: string): DroppedFile[] => {
    const below = (): DroppedFile[] =>
      includable.flatMap(({ path, file }) =>
        path.startsWith(folder) ? { path: path.slice(folder.length), file } : [],
      );
    if (!besides.has(folder)) besides.set(folder, [...earlier, ...below()]);
    return besides.get(folder) as DroppedFile[];
  };
  const loaded = await Promise.all(
    files.filter(isScript).map(async ({ path, file }): Promise<UserScript> => {
      const name = baseName(path);
      const bytes = new Uint8Array(await file.arrayBuffer());
      return { id: freshId(), name, bytes, beside: besideOf(path.slice(0, -name.length)) };
    }),
  );
  const names = new Set(loaded.map(({ name }) => name));
  scripts.value = [...scripts.value.filter(({ name }) => !names.has(name)), ...loaded];
  if (givenScript.value && names.has(givenScript.value.name)) givenScript.value = undefined;
  return loaded;
}

/** Of scripts that came together, the one that no other includes, if there is just one. */
export function mainScript(loaded: readonly UserScript[]): UserScript | undefined {
  const texts = loaded.map(({ bytes }) => new TextDecoder('latin1').decode(bytes).toLowerCase());
  const included = texts.flatMap((text) =>
    Array.from(text.matchAll(/^\s*include\s+"?([^"\r\n]+)/gm), (found) => baseName(found[1].trim())),
  );
  const mains = loaded.filter(({ name }) => !included.includes(name.toLowerCase()));
  return mains.length === 1 ? mains[0] : undefined;
}

export function unloadScripts(): void {
  scripts.value = [];
  givenScript.value = undefined;
}

export function giveScript(script: UserScript): void {
  scripts.value = [...scripts.value.filter(({ name }) => name !== script.name), script];
  givenScript.value = script;
}
